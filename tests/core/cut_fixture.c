// Slices, wounds and saves the character of the fixture.
#include "cut_fixture.h"

#include "measure.h"

struct loose_limbs loose;

void new_character(void)
{
    bake_character();
    sunder_character_destroy(character_test.character);
    sunder_limb_pool_destroy(character_test.pool);
    assert_ok(sunder_limb_pool_create(test.context, MOST_PIECES, 8 << 20, &character_test.pool));
    assert_ok(sunder_character_create(test.context,
                                      &(sunder_character_desc){character_test.asset, character_test.pool, 0},
                                      &character_test.character));
    set_bent_pose(0, AT_ORIGIN, 0);
    loose.count = 0;
}

uint32_t collect_limbs(void)
{
    uint32_t before = loose.count;
    for (sunder_character_event event = {0};
         sunder_character_take_events(character_test.character, &event, 1);)
        if (event.limb)
            loose.items[loose.count++] = event.limb;
    return loose.count - before;
}

bool slice(sunder_blade blade)
{
    bool changed;
    assert_ok(sunder_character_slice(test.context, character_test.character, &blade, &changed));
    collect_limbs();
    return changed;
}

bool wound(sunder_wound desc)
{
    bool changed;
    assert_ok(sunder_character_wound(test.context, character_test.character, &desc, &changed));
    collect_limbs();
    return changed;
}

sunder_wound sphere_wound(dvec3 point, double radius, bool carves)
{
    sunder_wound desc = sunder_wound_default();
    desc.point = point;
    desc.radii = V(radius, radius, radius);
    desc.carves = carves;
    return desc;
}

void *save_character(size_t *size)
{
    void *bytes = malloc(*size = sunder_character_snapshot_size(character_test.character));
    assert_ok(sunder_character_save(test.context, character_test.character, bytes, *size));
    return bytes;
}

void assert_state(const void *expected, size_t expected_size)
{
    size_t size;
    void *bytes = save_character(&size);
    assert_int_equal(size, expected_size);
    assert_memory_equal(bytes, expected, size);
    free(bytes);
}
