// What a merge does with physics assets and cloth.
#include "part_fixture.h"

static const sunder_merge_desc WITH_ALL = {.clips = true, .physics = true, .cloth = true};

#define ASSET(part) sunder_physics_asset_get_desc(INFO(part)->physics)

// Gives the part a capsule of 1 m on each of two bones. They get a constraint if `limit` is above 0, and
// otherwise are an ignored pair.
static sunder_part *with_bodies(sunder_part *part, const char *first, const char *second, float mass,
                                float limit)
{
    sunder_bone_shape capsule = {SUNDER_SHAPE_CAPSULE, 0.1f, V(0, 0.4, 0), .position = V(0, 0.5, 0),
                                 .rotation = QUAT_IDENTITY};
    sunder_bone_body bodies[2] = {{first, &capsule, 1, .mass = mass}, {second, &capsule, 1, .mass = mass}};
    sunder_bone_constraint link = {
        {0, 1}, {V(0, 1, 0)}, {QUAT_IDENTITY, QUAT_IDENTITY}, V(-limit, 0, 0), V(limit, 0, 0)};
    sunder_physics_asset_desc desc = {
        bodies, &link, &(sunder_body_pair){{1, 0}}, 2, limit > 0, limit == 0, (uint32_t)mass, 1};
    sunder_physics_asset *asset = NULL;
    assert_ok(sunder_physics_asset_create(test.context, &desc, &asset));
    assert_ok(sunder_part_set_physics(test.context, part, asset));
    sunder_physics_asset_destroy(asset);
    return part;
}

static sunder_part *chain_part(void)
{
    return box_on_bone("a,b,c,d", 1, 0, 0);
}

TEST(by_default_a_merge_keeps_the_leaders_asset_and_no_cloth)
{
    const sunder_part *leader = with_bodies(chain_part(), "a", "b", 5, 1),
                      *other = with_bodies(chain_part(), "c", "d", 5, 1);
    assert_ptr_equal(INFO(merge_parts(NULL, leader, other, NULL))->physics, INFO(leader)->physics);
    assert_null(INFO(merge_parts(NULL, chain_part(), other, NULL))->physics);
    assert_int_equal(INFO(merge_parts(NULL, garment_part(GARMENT_CAPE), NULL))->cloth_count, 0);
}

TEST(a_lone_asset_is_shared_unless_a_shape_changes)
{
    sunder_part *owner = with_bodies(chain_part(), "a", "b", 5, 1), *twin = chain_part();
    assert_ok(sunder_part_set_physics(test.context, twin, INFO(owner)->physics));
    assert_ptr_equal(INFO(merge_parts(&WITH_ALL, chain_part(), owner, twin, NULL))->physics,
                     INFO(owner)->physics);
    const sunder_physics_asset_desc *fitted =
        ASSET(merge_parts(&WITH_ALL, box_on_bone("a,b,c,d", 1.5f, 0, 0), owner, NULL));
    assert_ptr_not_equal(fitted, ASSET(owner));
    assert_near(fitted->bodies[0].shapes[0].position.y, 0.75, 1e-6);
    assert_near(fitted->bodies[0].shapes[0].half_extents.y, 0.6, 1e-6);
    assert_near(fitted->constraints[0].positions[0].y, 1.5, 1e-6);
}

TEST(bodies_on_different_bones_add_up_with_their_pairs)
{
    const sunder_physics_asset_desc *all =
        ASSET(merge_parts(&WITH_ALL, with_bodies(chain_part(), "a", "b", 5, 1),
                          with_bodies(chain_part(), "c", "d", 9, 0), NULL));
    assert_true(all->body_count == 4 && all->constraint_count == 1 && all->ignored_pair_count == 1 &&
                all->iterations == 5);
    assert_string_equal(all->bodies[all->ignored_pairs[0].bodies[0]].bone, "d");
    assert_true(all->bodies[3].mass == 9 && !part_test.warning_count);
}

TEST(the_first_part_wins_conflicts_of_bodies_and_constraints_with_a_warning)
{
    const sunder_part *leader = with_bodies(chain_part(), "a", "b", 5, 1);
    const sunder_physics_asset_desc *all =
        ASSET(merge_parts(&WITH_ALL, leader, with_bodies(chain_part(), "a", "b", 5, 1), NULL));
    assert_true(all->body_count == 2 && all->bodies[1].shape_count == 2 && all->constraint_count == 1 &&
                !part_test.warning_count);
    all = ASSET(merge_parts(&WITH_ALL, leader, with_bodies(chain_part(), "b", "c", 9, 1), NULL));
    assert_true(all->body_count == 3 && all->bodies[1].mass == 5 && all->constraints[1].bodies[1] == 2 &&
                part_test.warning_count == 1);
    assert_non_null(strstr(part_test.warning, "\"b\" differ in mass"));
    all = ASSET(merge_parts(&WITH_ALL, leader, with_bodies(chain_part(), "a", "b", 5, 0.5f), NULL));
    assert_true(all->constraint_count == 1 && all->constraints[0].highest.x == 1);
    assert_non_null(strstr(part_test.warning, "differ in their limits"));
}

TEST(a_wrong_asset_is_refused_by_its_bone)
{
    sunder_part *part = box_on_bone("a,bb", 1, 0, 0);
    assert_refused(
        sunder_part_set_physics(test.context, part, INFO(with_bodies(chain_part(), "a", "b", 5, 1))->physics),
        SUNDER_INVALID_ARGUMENT, "no bone \"b\"; did you mean");
    assert_null(INFO(part)->physics);
    sunder_physics_asset_desc desc = *ASSET(part_test.parts[1]);
    sunder_physics_asset *asset = NULL;
    desc.bodies = (sunder_bone_body[]){desc.bodies[0], {"b", desc.bodies[1].shapes, 1, .mass = NAN}};
    assert_refused(sunder_physics_asset_create(test.context, &desc, &asset), SUNDER_INVALID_ARGUMENT,
                   "\"b\": its mass");
}

TEST(a_generated_asset_is_one_tree_with_knees_that_bend_backwards)
{
    const sunder_part *body = garment_part(GARMENT_BODY);
    const sunder_physics_asset_desc *asset = ASSET(body);
    double mass = 0;
    int hinges = 0;
    for (uint32_t i = 0; i < asset->body_count; i++)
        mass += asset->bodies[i].mass;
    assert_near(mass, 75, 1e-3);
    assert_int_equal(asset->constraint_count, asset->body_count - 1);
    for (const sunder_bone_constraint *link = asset->constraints;
         link < asset->constraints + asset->constraint_count; link++) {
        const char *bone = asset->bodies[link->bodies[1]].bone;
        if (link->highest.x < 1.5f)
            continue;
        hinges++;
        assert_true(strncmp(bone, "shin", 4) == 0 || strncmp(bone, "forearm", 7) == 0);
        // A turn about +X swings a hanging limb towards -Z.
        assert_true(rotate(link->rotations[0], unit_axis(0)).x * (*bone == 's' ? 1 : -1) > 0.9);
    }
    assert_int_equal(hinges, 4);
    assert_ok(sunder_part_generate_physics(test.context, box_on_bone("a", 2, 0, 0), 0));
    assert_close(ASSET(part_test.parts[1])->bodies[0].mass, 1000 * 0.2 * 0.2 * 2, 1e-3);
}

// Adds a cloth of three triangles in a row. The first drives the box's left side, the second its right side,
// and the last nothing. The box's vertex 6 has five bindings to the second.
static sunder_part *with_cloth(sunder_part *part, uint32_t iterations)
{
    sunder_cloth_vertex vertices[7];
    for (uint32_t i = 0; i < 7; i++)
        vertices[i] = (sunder_cloth_vertex){V(i, i % 2, 0), i, (float)i, 1};
    sunder_cloth cloth = {
        INFO(part)->sections[0].render_material,
        vertices,
        (uint32_t[]){0, 1, 2, 2, 3, 4, 4, 5, 6},
        (sunder_cloth_edge[]){{{0, 1}, 0}, {{1, 2}, 0}, {{2, 3}, 0}, {{5, 6}, 7}},
        (sunder_cloth_binding[]){
            {0, 0, 1}, {6, 1, 0.2f}, {6, 1, 0.2f}, {6, 1, 0.2f}, {6, 1, 0.2f}, {6, 1, 0.2f}},
        7,
        9,
        4,
        6,
        1,
        0.01f,
        iterations,
        1};
    assert_ok(sunder_part_add_cloth(test.context, part, &cloth));
    return part;
}

TEST(removing_faces_removes_only_the_simulation_triangles_that_drove_them)
{
    sunder_part *result = NULL;
    sunder_merge_item items[2] = {{chain_part(), .removed = NULL},
                                  {with_cloth(chain_part(), 4), .removed = (bool[12]){true, true}}};
    assert_ok(sunder_merge(test.context, items, 2, &WITH_ALL, &result));
    const sunder_cloth *cloth = INFO(keep_part(result))->cloths;
    assert_true(cloth->vertex_count == 5 && cloth->index_count == 6 && cloth->edge_count == 2 &&
                cloth->binding_count == 5);
    assert_memory_equal(cloth->indices, ((uint32_t[]){0, 1, 2, 2, 3, 4}), 6 * sizeof(uint32_t));
    assert_true(cloth->vertices[0].max_distance == 2 && cloth->vertices[0].skin_vertex == 38);
    assert_true(cloth->edges[1].vertices[0] == 3 && cloth->edges[1].compliance == 7);
    assert_true(cloth->bindings[4].vertex == 42 && cloth->bindings[4].triangle == 0);
}

TEST(cloths_of_one_material_merge_and_all_use_the_first_solver_settings)
{
    const sunder_part_info *all =
        INFO(merge_parts(&WITH_ALL, with_cloth(chain_part(), 4), with_cloth(box_on_bone("a", 1, 0, 1), 9),
                         with_cloth(chain_part(), 4), NULL));
    assert_true(all->section_count == 2 && all->cloth_count == 2 && all->cloth_vertex_count == 21);
    assert_true(all->cloths[0].index_count == 18 && all->cloths[0].bindings[11].vertex == 78 &&
                all->cloths[0].bindings[11].triangle == 4);
    assert_true(all->cloths[1].iterations == 4 && part_test.warning_count == 1);
    assert_non_null(strstr(part_test.warning, "9 iterations"));
}

TEST(generated_cloth_hangs_from_its_top_and_carries_its_render_vertices_rigidly)
{
    const sunder_part *cape = garment_part(GARMENT_CAPE);
    const sunder_cloth *cloth = INFO(cape)->cloths;
    sunder_matrix palette[32];
    sunder_vec3 targets[400], moved[400], *points = skin_positions(cape, NULL, NULL);
    const transform swing = {D(1, 2, 3), unit_quat(D(1, 0.5, 0), 1), 1};
    uint32_t pins = 0;
    assert_in_range(cloth->vertex_count, 40, 400);
    sunder_part_palette(cape, BONES(cape)->rest_matrices, palette);
    sunder_part_skin_cloth(cape, palette, targets);
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        pins += cloth->vertices[i].max_distance == 0;
        assert_true(cloth->vertices[i].max_distance > 0 || targets[i].y > 1.35f);
        moved[i] = to_vec3(transform_point(&swing, to_dvec3(targets[i])));
    }
    assert_true(pins >= 3);
    sunder_part_drape(cape, targets, moved, points, NULL);
    for (uint32_t i = 0; i < INFO(cape)->mesh->vertex_count; i++)
        assert_at(
            to_dvec3(points[i]),
            transform_point(&swing, to_dvec3(((const sunder_vec3 *)INFO(cape)->mesh->positions.data)[i])),
            1e-4);
    free(points);
}

RUN_TESTS(set_up_parts, tear_down_parts)
