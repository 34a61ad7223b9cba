// Shoots a character in the head until it comes off, and lists what a renderer draws at each damage level.
#include "dummy.h"

// A renderer does this whenever the character's version changes. The vertices stay as they were uploaded.
static uint32_t count_drawn_triangles(const sunder_character *character)
{
    const sunder_character_asset *asset = sunder_character_get_info(character)->asset;
    sunder_index_range *ranges = malloc(sunder_character_asset_get_info(asset)->max_ranges * sizeof *ranges);
    uint32_t range_count = sunder_character_get_ranges(character, ranges), index_count = 0;
    for (uint32_t i = 0; i < range_count; i++)
        index_count += ranges[i].index_count;
    free(ranges);
    return index_count / 3;
}

int main(void)
{
    sunder_context *context = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    sunder_part *body = make_dummy(context);

    // Sunder makes the levels here. An artist's meshes would go in the rule's `levels`.
    sunder_bone_rule head = sunder_bone_rule_default();
    head.bone = "head";
    head.generated_levels = 3;
    head.health = 100;
    head.severs = true;
    sunder_character_asset_desc asset_desc = sunder_character_asset_desc_default();
    asset_desc.leader = body;
    asset_desc.rules = &head;
    asset_desc.rule_count = 1;
    sunder_character_asset *asset = NULL;
    check(context, sunder_character_asset_create(context, &asset_desc, &asset));

    sunder_character_desc desc = sunder_character_desc_default();
    desc.asset = asset;
    sunder_character *character = NULL;
    check(context, sunder_character_create(context, &desc, &character));

    sunder_hit hit = sunder_hit_default();
    hit.point = (sunder_dvec3){0, 1.65, 2};
    hit.reach = (sunder_dvec3){0, 0, -4};
    hit.amount = 25;
    uint32_t level = 0;
    for (int shot = 0; shot < 4; shot++) {
        check(context, sunder_character_get_level(context, character, "head", &level));
        printf("level %u: health %.0f, %u triangles\n", level, sunder_character_get_health(character, HEAD),
               count_drawn_triangles(character));
        check(context, sunder_character_hit(context, character, &hit, NULL));
    }
    bool lost_head = sunder_character_is_gone(character, HEAD);
    printf("the head is %s\n", lost_head ? "gone" : "still on");

    sunder_character_destroy(character);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(body);
    sunder_context_destroy(context);
    return !(level == 3 && lost_head);
}
