// Input whose values are each valid, but contradict one another.
#include "character_fixture.h"

#include "character/runtime/character.h"

static void cut_at(double height)
{
    sunder_blade blade = {D(0, height, 0), .normal = D(0, 1, 0)};
    assert_ok(sunder_character_slice(test.context, character_test.character, &blade, NULL));
}

TEST(a_layer_with_more_bones_than_its_asset_is_refused)
{
    character_test.desc.combine = SUNDER_COMBINE_LEADER_POSE;
    bake_character();
    sunder_part *other = box_on_bone(TUBE_BONES ",extra", 1, 0, 0);
    sunder_character_asset *loaded = NULL;
    SWAP(sunder_skeleton *, character_test.asset->layers.items[0]->skeleton, other->skeleton);
    size_t size = sunder_character_asset_blob_size(character_test.asset);
    void *blob = malloc(size);
    assert_ok(sunder_character_asset_save(test.context, character_test.asset, blob, size));
    assert_refused(sunder_character_asset_load(test.context, blob, size, &loaded), SUNDER_INVALID_DATA,
                   "valid");
    free(blob);
}

TEST(a_cut_body_with_more_sections_than_max_ranges_is_refused)
{
    bake_character();
    cut_at(3.9);
    sunder_part *body = cut_mesh_of(character_test.character)->part;
    uint32_t count = body->indices.count / 3;
    assert_true(count > sunder_character_asset_get_info(character_test.asset)->max_ranges);
    assert_ok(RESIZE(&body->memory, &body->sections, count));
    for (uint32_t i = 0; i < count; i++)
        body->sections.items[i] = (sunder_section){i, 3 * i, 3, ""};
    size_t size = sunder_character_snapshot_size(character_test.character);
    void *snapshot = malloc(size);
    assert_ok(sunder_character_save(test.context, character_test.character, snapshot, size));
    assert_int_equal(sunder_character_restore(test.context, character_test.character, snapshot, size),
                     SUNDER_INVALID_DATA);
    free(snapshot);
}

TEST(a_limb_with_too_high_a_weld_count_is_still_cut_correctly)
{
    bake_character();
    const sunder_limb *limb = sever("upper", NULL), *pieces = NULL;
    sunder_blade blade = {D(0, 2, 0), .normal = D(0, 1, 0)};
    ((limb_slot *)limb)->weld_count = MAX_LIMB_WELDS;
    assert_ok(sunder_limb_slice(test.context, limb, &limb->transform, &blade, &pieces));
    assert_close(measure_limb(pieces).volume + measure_limb(pieces->next).volume, 3 * TUBE_AREA, 1e-4);
}

TEST(skin_that_overflows_at_rest_is_refused)
{
    sunder_part *part = tube_part();
    sunder_character_asset *asset = NULL;
    part->positions[0] = FLT_MAX;
    part->joints.items[0].inverse_bind.columns[0][0] = 2;
    character_test.desc.leader = part;
    assert_refused(sunder_part_generate_physics(test.context, part, 0), SUNDER_INVALID_ARGUMENT, "at rest");
    assert_refused(sunder_character_asset_create(test.context, &character_test.desc, &asset),
                   SUNDER_INVALID_ARGUMENT, "at rest");
}

RUN_TESTS(set_up_character, tear_down_character)
