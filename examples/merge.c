// Dresses a character: merges its parts into one skinned mesh, with a physics asset and without hidden faces.
#include "dummy.h"

enum {
    SKIN,
    STEEL
};

static uint32_t triangle_count(const sunder_part *part)
{
    return sunder_part_get_info(part)->mesh->index_count / 3;
}

int main(void)
{
    sunder_context *context = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    sunder_part *body = make_dummy(context);
    sunder_part *helmet = box_part(context, HEAD, (sunder_vec3){-0.11f, 1.49f, -0.11f},
                                   (sunder_vec3){0.11f, 1.81f, 0.11f}, STEEL);

    // The first item is the leader. The others' bones are matched to its bones by name.
    sunder_merge_item items[2] = {sunder_merge_item_default(), sunder_merge_item_default()};
    items[0].part = body;
    items[1].part = helmet;
    sunder_merge_desc desc = sunder_merge_desc_default();
    desc.generate_physics = true;
    desc.hide_covered = true;
    sunder_part *knight = NULL;
    check(context, sunder_merge(context, items, 2, &desc, &knight));

    // A renderer uploads the info's mesh once, and makes one draw call for each section.
    const sunder_part_info *info = sunder_part_get_info(knight);
    for (uint32_t i = 0; i < info->section_count; i++)
        printf("%s: %u triangles\n", info->sections[i].render_material == SKIN ? "skin" : "steel",
               info->sections[i].index_count / 3);
    uint32_t hidden = triangle_count(body) + triangle_count(helmet) - triangle_count(knight);
    printf("%u hidden triangles were removed; the ragdoll has %u bodies\n", hidden,
           sunder_physics_asset_get_desc(info->physics)->body_count);

    sunder_part_destroy(knight);
    sunder_part_destroy(helmet);
    sunder_part_destroy(body);
    sunder_context_destroy(context);
    return hidden < 10; // The head's top and sides.
}
