// The fixture of the tests of limbs in a world: mannequins of one asset.
#pragma once

#include "part_fixture.h"
#include "world_fixture.h"

static struct {
    sunder_character_asset_desc desc;
    sunder_character_asset *asset;
    sunder_character *characters[20];
    sunder_character_id ids[20];
    uint32_t count;
} crowd;

static inline int set_up_crowd(void **state)
{
    memset(&crowd, 0, sizeof crowd);
    crowd.desc = sunder_character_asset_desc_default();
    crowd.desc.damage_levels = false;
    return set_up_world(state);
}

static inline int tear_down_crowd(void **state)
{
    while (crowd.count)
        sunder_character_destroy(crowd.characters[--crowd.count]);
    sunder_character_asset_destroy(crowd.asset);
    return tear_down_world(state);
}

static inline sunder_character *add_character(dvec3 at)
{
    if (!crowd.asset) {
        create_world();
        crowd.desc.leader = crowd.desc.leader ? crowd.desc.leader : garment_part(GARMENT_BODY);
        assert_ok(sunder_character_asset_create(test.context, &crowd.desc, &crowd.asset));
    }
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    assert_ok(sunder_character_create(test.context, &(sunder_character_desc){.asset = crowd.asset},
                                      &desc.character));
    desc.transform = translation(at);
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &crowd.ids[crowd.count]));
    return crowd.characters[crowd.count++] = desc.character;
}

static inline void sever_bone(sunder_character *character, const char *bone, sunder_vec3 velocity)
{
    assert_ok(
        sunder_character_sever(test.context, character, bone, &(sunder_kick){.linear = velocity}, NULL));
}

static inline sunder_limb_view limb_at(uint32_t index)
{
    assert_non_null(sunder_world_get_limb(world_test.world, index));
    return *sunder_world_get_limb(world_test.world, index);
}

static inline bool slice_at(dvec3 point, dvec3 normal)
{
    bool changed = false;
    assert_ok(sunder_world_slice(test.context, world_test.world, 0,
                                 &(sunder_blade){point, normal, .parting_speed = 1}, 0, &changed));
    return changed;
}

static inline double mass_of_limbs(uint32_t *count)
{
    double mass = 0;
    for (*count = 0; sunder_world_get_limb(world_test.world, *count); ++*count)
        mass += limb_at(*count).limb->mass.mass;
    return mass;
}
