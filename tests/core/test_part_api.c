// Copying a part, and the options with which sunder_merge() generates cloth and physics and hides triangles.
#include "part_fixture.h"

#include "measure.h"

static uint32_t triangle_count(const sunder_part *part)
{
    return INFO(part)->mesh->index_count / 3;
}

static void assert_same_part(const sunder_part *a, const sunder_part *b)
{
    size_t sizes[2];
    void *blobs[2] = {save_part(a, &sizes[0]), save_part(b, &sizes[1])};
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(blobs[0], blobs[1], sizes[0]);
    free(blobs[0]);
    free(blobs[1]);
}

TEST(a_copy_equals_its_source_and_outlives_it)
{
    const sunder_merge_desc desc = {.clips = true, .cloth = true};
    const sunder_part *source =
        merge_parts(&desc, garment_part(GARMENT_BODY), garment_part(GARMENT_CAPE), NULL);
    sunder_part *first = NULL, *second = NULL;
    assert_ok(sunder_part_copy(test.context, source, &first));
    assert_ok(sunder_part_copy(test.context, first, &second));
    keep_part(second);
    sunder_part_destroy(first);
    assert_true(INFO(second)->clip_count && INFO(second)->cloth_count && INFO(second)->physics);
    assert_same_part(source, second);
    assert_ok(sunder_part_add_clip(test.context, second, &(sunder_clip){.name = "idle"}));
    assert_ok(sunder_part_set_physics(test.context, second, NULL));
    assert_true(INFO(source)->clip_count == 1 && INFO(source)->physics);
    assert_refused(sunder_part_copy(test.context, NULL, &first), SUNDER_INVALID_ARGUMENT, "NULL");
}

TEST(generated_bodies_hang_from_the_leaders_bodies)
{
    const sunder_merge_desc desc = {.generate_physics = true};
    sunder_part *lower = box_on_bone("a,b", 1, 0, 0), *upper = box_on_bone("a,b", 1, 1, 0);
    // First neither part has an asset, and then only the leader has one. Each box is 0.04 m^3 of water.
    for (int leader_has_asset = 0; leader_has_asset < 2; leader_has_asset++) {
        if (leader_has_asset)
            assert_ok(sunder_part_generate_physics(test.context, lower, 7));
        const sunder_physics_asset_desc *asset =
            sunder_physics_asset_get_desc(INFO(merge_parts(&desc, lower, upper, NULL))->physics);
        assert_true(asset->body_count == 2 && asset->constraint_count == 1);
        assert_close(asset->bodies[0].mass, leader_has_asset ? 7 : 40, 1e-3);
        assert_close(asset->bodies[1].mass, 40, 1e-3);
        assert_null(INFO(upper)->physics);
    }
}

TEST(a_recipe_makes_cloth_in_the_result_and_not_in_the_input)
{
    sunder_cloth_recipe recipes[2] = {sunder_cloth_recipe_default(), sunder_cloth_recipe_default()};
    sunder_part *body = garment_part(GARMENT_BODY), *tabard = garment_part(GARMENT_TABARD), *result = NULL;
    sunder_merge_item items[2] = {{.part = body},
                                  {tabard, .cloth_recipes = recipes, .cloth_recipe_count = 2}};
    assert_refused(sunder_merge(test.context, items, 2, NULL, &result), SUNDER_INVALID_ARGUMENT,
                   "part 2, cloth recipe 2: some of it is cloth already");
    assert_null(result);
    items[1].cloth_recipe_count = 1;
    assert_ok(sunder_merge(test.context, items, 2, NULL, &result));
    assert_true(INFO(keep_part(result))->cloth_count == 1 && INFO(tabard)->cloth_count == 0);
    assert_ok(sunder_part_generate_cloth(test.context, tabard, NULL));
    assert_same_part(result,
                     merge_parts(&(sunder_merge_desc){.clips = true, .cloth = true}, body, tabard, NULL));
}

// Returns a cube about the origin, rigid on one bone.
static sunder_part *cube_part(double half_size, uint32_t material)
{
    sunder_part *part = NULL;
    const sunder_part_info *rig = INFO(box_on_bone("a", 1, 0, 0));
    shape_free(&test.model);
    shape_add_box(&test.model, V(-half_size, -half_size, -half_size), V(half_size, half_size, half_size));
    sunder_mesh mesh = shape_mesh(&test.model);
    mesh.render_material = material;
    assert_ok(sunder_part_create(test.context, rig->skeleton,
                                 &(sunder_skinned_mesh){&mesh, rig->joints, .joint_count = 1}, 1, &part));
    return keep_part(part);
}

TEST(a_cube_is_hidden_by_a_near_and_opaque_cover_only)
{
    // The default distance is 6% of the height: 0.126 m with the near cover, and 0.144 m with the far one.
    const sunder_part *cube = cube_part(1, 0), *near = cube_part(1.05, 5), *far = cube_part(1.2, 5);
    sunder_merge_desc desc = {.hide_covered = true};
    assert_int_equal(triangle_count(merge_parts(&desc, cube, near, NULL)), 12);
    assert_int_equal(triangle_count(merge_parts(&desc, cube, far, NULL)), 24);
    desc.cover_distance = 0.25;
    assert_int_equal(triangle_count(merge_parts(&desc, cube, far, NULL)), 12);
    desc.see_through_materials = (const uint32_t[]){3, 5};
    desc.see_through_material_count = 2;
    assert_int_equal(triangle_count(merge_parts(&desc, cube, far, NULL)), 24);
}

TEST(bad_options_are_refused_by_name)
{
    sunder_merge_item item = {.part = box_on_bone("a", 1, 0, 0)};
    sunder_part *result = NULL;
    assert_refused(sunder_merge(test.context, &item, 1, &(sunder_merge_desc){.cover_distance = -1}, &result),
                   SUNDER_INVALID_ARGUMENT, "cover_distance");
    assert_refused(
        sunder_merge(test.context, &item, 1, &(sunder_merge_desc){.see_through_material_count = 1}, &result),
        SUNDER_INVALID_ARGUMENT, "see_through_materials");
    item.cloth_recipe_count = 1;
    assert_refused(sunder_merge(test.context, &item, 1, NULL, &result), SUNDER_INVALID_ARGUMENT,
                   "part 1: cloth_recipes");
}

TEST(running_out_of_memory_with_every_option_leaks_nothing)
{
    const sunder_cloth_recipe recipe = sunder_cloth_recipe_default();
    const sunder_merge_desc desc = {.clips = true, .generate_physics = true, .hide_covered = true};
    sunder_part *leader = box_on_bone("a,b,c", 1, 0, 0);
    assert_ok(sunder_part_generate_physics(test.context, leader, 0));
    const sunder_merge_item items[2] = {{leader, .cloth_recipes = &recipe, .cloth_recipe_count = 1},
                                        {.part = box_on_bone("a,b,c", 1, 1, 0)}};
    for (size_t failing = 2, done = 0; !done; failing++) {
        tally counts = {.failing_call = failing};
        sunder_context *context = tallied_context(&counts);
        sunder_part *result = NULL;
        sunder_result outcome = sunder_merge(context, items, 2, &desc, &result);
        done = counts.calls < failing;
        assert_int_equal(outcome, done ? SUNDER_OK : SUNDER_OUT_OF_MEMORY);
        assert_int_equal(result != NULL, done);
        sunder_part_destroy(result);
        sunder_context_destroy(context);
        assert_int_equal(counts.bytes, 0);
    }
}

RUN_TESTS(set_up_parts, tear_down_parts)
