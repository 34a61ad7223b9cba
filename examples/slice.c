// Slices a character through the chest. Nothing is baked for the cut, so the blade may go anywhere.
#include "dummy.h"

int main(void)
{
    sunder_context *context = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    sunder_part *body = make_dummy(context);
    sunder_character_asset_desc asset_desc = sunder_character_asset_desc_default();
    asset_desc.leader = body;
    sunder_character_asset *asset = NULL;
    check(context, sunder_character_asset_create(context, &asset_desc, &asset));

    // What comes off is kept in a pool, here of 8 pieces and 1 MB.
    sunder_character_desc desc = sunder_character_desc_default();
    desc.asset = asset;
    check(context, sunder_limb_pool_create(context, 8, 1 << 20, &desc.pool));
    sunder_character *character = NULL;
    check(context, sunder_character_create(context, &desc, &character));

    // A game would first pass on its animation, with sunder_character_set_pose().
    sunder_blade blade = sunder_blade_default();
    blade.point = (sunder_dvec3){0, 1.25, 0};
    blade.normal = (sunder_dvec3){0.3, 1, 0};
    check(context, sunder_character_slice(context, character, &blade, NULL));

    // The side with the root stays skinned, in a mesh of its own that a renderer must upload.
    const sunder_part *remainder = sunder_character_get_info(character)->part;
    printf("%u triangles remain\n", sunder_part_get_info(remainder)->mesh->index_count / 3);

    uint32_t piece_count = 0;
    sunder_character_event event;
    while (sunder_character_take_events(character, &event, 1)) {
        if (event.kind != SUNDER_CHARACTER_CUT_OFF)
            continue;
        // Here an engine makes a rigid body from the limb's mesh, shapes, mass and velocity.
        printf("a piece of %.1f kg and %u hulls comes off\n", event.limb->mass.mass, event.limb->shape_count);
        sunder_limb_release(event.limb);
        piece_count++;
    }

    sunder_character_destroy(character);
    sunder_limb_pool_destroy(desc.pool);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(body);
    sunder_context_destroy(context);
    return piece_count != 1;
}
