// Skeletons, skinning, and the two ways to combine parts.
#include "part_fixture.h"

#include "measure.h"
#include "scalar.h"

static float random_signed(random_stream *rng)
{
    return (float)random_between(rng, -1, 1);
}

static void pose_at_random(const sunder_part *part, uint64_t seed)
{
    random_stream rng = {seed};
    part_pose_free(&part_test.current);
    part_pose_sample(&part_test.current, part, NULL, 0);
    for (uint32_t i = 0; i < BONES(part)->bone_count; i++)
        part_test.current.pose[i].rotation =
            unit_quat(D(random_signed(&rng), random_signed(&rng), random_signed(&rng)), 1.5);
    sunder_skeleton_pose(INFO(part)->skeleton, part_test.current.pose, part_test.current.matrices);
}

TEST(skinning_is_the_weighted_sum_of_eight_joints_with_the_scalar_builds_bits)
{
    enum {
        COUNT = 37
    };
    random_stream rng = {5};
    sunder_matrix palette[9];
    uint16_t joints[8 * COUNT];
    float weights[8 * COUNT], inputs[SKIN_STREAMS][4 * COUNT], results[2][SKIN_STREAMS][4 * COUNT] = {0};
    for (int i = 0; i < 9 * 16; i++)
        palette[i / 16].columns[i / 4 % 4][i % 4] = random_signed(&rng);
    for (int i = 0; i < 8 * COUNT; i++) {
        joints[i] = (uint16_t)(random_bits(&rng) % 9);
        weights[i] = fabsf(random_signed(&rng)) / 4;
    }
    for (int i = 0; i < SKIN_STREAMS * 4 * COUNT; i++)
        inputs[i % SKIN_STREAMS][i / SKIN_STREAMS] = random_signed(&rng);
    for (uint32_t count = COUNT - 1; count <= COUNT; count++) {
        for (size_t influences = 4; influences <= 8; influences += 4) {
            for (int k = 0; k < 2; k++)
                (k ? su_skin : scalar_skin)(&(skin_job){palette,
                                                        joints,
                                                        weights,
                                                        (uint32_t)influences,
                                                        count,
                                                        {inputs[0], inputs[1], inputs[2]},
                                                        {results[k][0], results[k][1], results[k][2]}});
            assert_memory_equal(results[0], results[1], sizeof results[0]);
            for (size_t v = 0; v < count; v++) {
                dvec3 position = splat(0), normal = splat(0), tangent = splat(0);
                for (size_t i = influences * v; i < influences * (v + 1); i++) {
                    affine m = affine_from_matrix(&palette[joints[i]]);
                    position = add_scaled(position, affine_point(&m, load3(inputs[0] + 3 * v)), weights[i]);
                    normal =
                        add_scaled(normal, matrix_apply(&m.linear, load3(inputs[1] + 3 * v)), weights[i]);
                    tangent =
                        add_scaled(tangent, matrix_apply(&m.linear, load3(inputs[2] + 4 * v)), weights[i]);
                }
                assert_at(load3(results[1][0] + 3 * v), position, 1e-5);
                assert_at(load3(results[1][1] + 3 * v), normalize(normal), 1e-4);
                assert_at(load3(results[1][2] + 4 * v), normalize(tangent), 1e-4);
                assert_true(results[1][2][4 * v + 3] == inputs[2][4 * v + 3]);
            }
        }
    }
}

TEST(a_cross_fade_rotates_at_a_constant_rate)
{
    sunder_bone_pose from = {V(0, 0, 0), QUAT_IDENTITY, V(1, 1, 1)},
                     to = {V(4, 0, 0), {0, sinf(1), 0, cosf(1)}, V(3, 3, 3)};
    sunder_pose_blend(&from, &to, 1, 0.25f, &from);
    assert_near(from.rotation.y, sin(0.25), 1e-6);
    assert_near(from.translation.x, 1, 1e-6);
    assert_near(from.scale.z, 1.5, 1e-6);
}

TEST(unpose_recovers_the_pose_from_its_matrices)
{
    const sunder_part *body = garment_part(GARMENT_BODY);
    sunder_bone_pose found[32];
    for (uint64_t seed = 0; seed < 20; seed++) {
        pose_at_random(body, seed);
        sunder_skeleton_unpose(INFO(body)->skeleton, part_test.current.matrices, found);
        for (uint32_t i = 0; i < BONES(body)->bone_count; i++) {
            assert_at(rotate(found[i].rotation, D(1, 2, 3)),
                      rotate(part_test.current.pose[i].rotation, D(1, 2, 3)), 1e-5);
            assert_at(to_dvec3(found[i].translation), to_dvec3(part_test.current.pose[i].translation), 1e-5);
        }
    }
}

TEST(skeletons_unite_by_name_and_materials_share_a_section)
{
    const sunder_part *all =
        merge_parts(NULL, box_on_bone("a,b", 1, 0, 7), box_on_bone("b,tail,tip", 1, 2, 3),
                    box_on_bone("a,b,tail", 1, 2, 7), NULL);
    assert_int_equal(BONES(all)->bone_count, 4);
    assert_int_equal(BONES(all)->bones[BONE(all, "tail")].parent, BONE(all, "b"));
    assert_int_equal(INFO(all)->section_count, 2);
    assert_int_equal(INFO(all)->sections[0].render_material, 7);
    assert_int_equal(INFO(all)->sections[0].index_count, 72);
    assert_int_equal(INFO(all)->ranges[2].first_vertex, 72);
    // The second part's box was from 2 to 3 m up, and its root is the leader's second bone.
    sunder_vec3 *points = skin_positions(all, NULL, NULL);
    for (int i = 36; i < 72; i++)
        assert_near(fabs(points[i].y - 3.5), 0.5, 1e-6);
    free(points);
}

TEST(merging_and_following_give_the_same_vertices_whatever_the_proportions)
{
    const sunder_part *parts[3] = {box_on_bone("a,b,c", 1, 1, 0), box_on_bone("a,b,c,d", 0.6f, 3, 0),
                                   box_on_bone("a,b,c", 1.7f, 1, 1)};
    const sunder_part *all = merge_parts(NULL, parts[0], parts[1], parts[2], NULL);
    for (uint64_t seed = 0; seed < 10; seed++) {
        pose_at_random(all, seed);
        part_test.current.pose[3] = BONES(all)->rest_pose[3];
        sunder_skeleton_pose(INFO(all)->skeleton, part_test.current.pose, part_test.current.matrices);
        sunder_vec3 *together = skin_positions(all, part_test.current.matrices, NULL);
        for (size_t k = 0; k < 3; k++) {
            sunder_bone_link links[4];
            sunder_matrix matrices[4];
            assert_ok(sunder_skeleton_link(test.context, INFO(parts[k])->skeleton, INFO(parts[0])->skeleton,
                                           links));
            sunder_skeleton_follow(INFO(parts[k])->skeleton, links, part_test.current.matrices, NULL,
                                   matrices);
            sunder_vec3 *apart = skin_positions(parts[k], matrices, NULL);
            for (size_t i = 0; i < 36; i++)
                assert_at(to_dvec3(apart[i]), to_dvec3(together[36 * k + i]), 1e-5);
            free(apart);
        }
        free(together);
    }
    // The third box began at its own second joint, and so now begins at the leader's.
    sunder_vec3 *points = skin_positions(all, NULL, NULL);
    for (int i = 72; i < 108; i++)
        assert_near(fabs(points[i].y - 1.85), 0.85, 1e-6);
    free(points);
}

TEST(a_part_with_an_incompatible_skeleton_is_refused_with_the_bones_name)
{
    static const char *const CASES[3][2] = {
        {"x,y", "no bone \"x\""},
        {"a,c,b", "bone \"c\" hangs from \"a\", but in the leader from \"b\""},
        {"a,other,c", "bone \"c\" hangs from \"other\""}};
    for (int i = 0; i < 3; i++) {
        sunder_part *result = NULL;
        sunder_merge_item items[2] = {{box_on_bone("a,b,c", 1, 0, 0), .removed = NULL},
                                      {box_on_bone(CASES[i][0], 1, 1, 0), .removed = NULL}};
        assert_refused(sunder_merge(test.context, items, 2, NULL, &result), SUNDER_INVALID_ARGUMENT,
                       CASES[i][1]);
        assert_null(result);
    }
}

// One triangle, whose morph targets move its first vertex along X.
static sunder_part *morphing_part(const char *first, const char *second, bool painted)
{
    static const float POINTS[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0}, OFFSETS[9] = {1}, COLORS[12] = {0.5f};
    const sunder_part_info *rig = INFO(box_on_bone("a", 1, 0, 0));
    sunder_mesh mesh = sunder_mesh_default();
    sunder_part *part = NULL;
    mesh.vertex_count = 3;
    mesh.positions.data = POINTS;
    mesh.colors[0].data = painted ? COLORS : NULL;
    mesh.uvs[1].data = painted ? NULL : POINTS;
    sunder_morph_source morphs[2] = {{first, .positions.data = OFFSETS}, {second, .positions.data = OFFSETS}};
    assert_ok(sunder_part_create(test.context, rig->skeleton,
                                 &(sunder_skinned_mesh){&mesh, rig->joints, 1, .morphs = morphs, 2}, 1,
                                 &part));
    return keep_part(part);
}

static void add_key(sunder_part *part, const char *clip, uint32_t target, uint32_t property,
                    const float *value)
{
    sunder_clip_channel channel = {
        target, property, {(float[]){0}, value, 1, .width = property == SUNDER_PROPERTY_MORPH ? 1 : 3}};
    assert_ok(sunder_part_add_clip(test.context, part, &(sunder_clip){clip, 1, &channel, 1}));
}

TEST(morph_targets_unite_by_name_and_attributes_survive)
{
    sunder_part *second = morphing_part("frown", "smile", true);
    add_key(second, "scowl", 0, SUNDER_PROPERTY_MORPH, (float[]){0.75f});
    const sunder_part *all = merge_parts(NULL, morphing_part("smile", "blink", false), second, NULL);
    assert_int_equal(INFO(all)->morph_count, 3);
    part_pose_sample(&part_test.current, all, INFO(all)->clips, 0);
    part_test.current.morph_weights[0] = 0.125f;
    sunder_vec3 *points = skin_positions(all, NULL, part_test.current.morph_weights);
    assert_near(points[0].x, 0.125, 1e-7);
    assert_near(points[3].x, 0.875, 1e-7);
    free(points);
    const float *colors = INFO(all)->mesh->colors[0].data, *uvs = INFO(all)->mesh->uvs[1].data;
    assert_true(colors[0] == 1 && colors[12] == 0.5f && uvs[3] == 1 && uvs[9] == 0);
}

TEST(clips_of_one_name_merge_and_the_leaders_channels_win)
{
    sunder_part *leader = box_on_bone("a,b", 1, 0, 0), *tail = box_on_bone("b,tail", 1, 1, 0),
                *rival = box_on_bone("a,b", 1, 1, 0);
    add_key(leader, "walk", 1, SUNDER_PROPERTY_TRANSLATION, (float[]){5, 0, 0});
    add_key(rival, "walk", 1, SUNDER_PROPERTY_TRANSLATION, (float[]){9, 0, 0});
    add_key(tail, "walk", 1, SUNDER_PROPERTY_TRANSLATION, (float[]){0, 0, 2});
    add_key(tail, "wag", 0, SUNDER_PROPERTY_SCALE, (float[]){2, 2, 2});
    const sunder_part *all = merge_parts(NULL, leader, rival, tail, NULL);
    assert_int_equal(INFO(all)->clip_count, 2);
    assert_int_equal(INFO(all)->clips[1].channels[0].target, BONE(all, "b"));
    part_pose_sample(&part_test.current, all, INFO(all)->clips, 0);
    assert_at(load3(part_test.current.matrices[BONE(all, "tail")].columns[3]), D(5, 0, 2), 1e-6);
    assert_int_equal(INFO(merge_parts(&(sunder_merge_desc){0}, leader, NULL))->clip_count, 0);
}

TEST(a_clip_keeps_its_pose_on_a_leader_that_lacks_a_bone_in_between)
{
    sunder_part *necked = box_on_bone("a,neck,head", 1, 2, 0);
    add_key(necked, "nod", 2, SUNDER_PROPERTY_TRANSLATION, (float[]){0, 1, 0.5f});
    const sunder_part *all = merge_parts(NULL, box_on_bone("a,head", 2, 0, 0), necked, NULL);
    part_pose_sample(&part_test.current, all, INFO(all)->clips, 0);
    assert_at(load3(part_test.current.matrices[BONE(all, "head")].columns[3]), D(0, 2, 0.5), 1e-6);
}

static uint32_t count_set(const bool *flags, uint32_t count)
{
    uint32_t set = 0;
    while (count-- > 0)
        set += flags[count];
    return set;
}

TEST(a_mask_or_a_clipping_mesh_removes_faces)
{
    const sunder_part *pole = box_on_bone("a", 1, 0, 0);
    bool removed[12] = {0};
    shape_add_box(&test.other, V(-1, 0.9, -1), V(1, 2, 1));
    sunder_mesh volume = shape_mesh(&test.other);
    assert_ok(sunder_mesh_find_inside(test.context, INFO(pole)->mesh, &volume, removed));
    // Only the top is wholly inside.
    assert_true(count_set(removed, 12) == 2 && removed[6] && removed[7]);
    sunder_part *result = NULL;
    assert_ok(sunder_merge(test.context, &(sunder_merge_item){pole, .removed = removed}, 1, NULL, &result));
    assert_int_equal(INFO(keep_part(result))->mesh->index_count, 30);
    assert_int_equal(((const uint32_t *)INFO(result)->mesh->indices)[18], 24);
}

TEST(covered_skin_is_found_and_bare_skin_is_not)
{
    const sunder_part *body = garment_part(GARMENT_BODY), *boots = garment_part(GARMENT_BOOTS),
                      *all = merge_parts(NULL, body, boots, NULL);
    const sunder_mesh *mesh = INFO(all)->mesh;
    uint32_t body_triangles = INFO(body)->mesh->index_count / 3;
    bool *removed = xcalloc(mesh->index_count, 1), *at_rest = xcalloc(body_triangles, 1);
    assert_ok(sunder_part_find_covered(test.context, all, (bool[]){false, true}, 0.04, removed));
    assert_int_equal(count_set(removed, body_triangles), 0);
    assert_ok(sunder_part_find_covered(test.context, all, NULL, 0.04, removed));
    assert_ok(sunder_mesh_find_covered(test.context, INFO(body)->mesh, INFO(boots)->mesh, 0.04, at_rest));
    // The boots reach up to 0.38 m.
    for (size_t i = 0; i < mesh->index_count / 3; i++) {
        float y = ((const sunder_vec3 *)mesh->positions.data)[((const uint32_t *)mesh->indices)[3 * i]].y;
        assert_true(i >= body_triangles || y > 0.39f ? !removed[i]
                                                     : y < 0.17f || y > 0.27f || (removed[i] && at_rest[i]));
    }
    free(removed);
    free(at_rest);
}

TEST(a_blob_restores_a_part_and_a_damaged_one_is_refused)
{
    sunder_part *dressed = NULL, *loaded = NULL;
    size_t size, again;
    assert_ok(mannequin_dress(test.context, 1u << GARMENT_CAPE, &dressed));
    char *blob = save_part(keep_part(dressed), &size);
    assert_ok(sunder_part_load(test.context, blob, size, &loaded));
    assert_true(INFO(keep_part(loaded))->physics && INFO(loaded)->cloth_count && INFO(loaded)->clip_count);
    char *second = save_part(loaded, &again);
    assert_int_equal(again, size);
    assert_memory_equal(blob, second, size);
    assert_refused(sunder_part_load(test.context, blob, size - 1, &loaded), SUNDER_INVALID_DATA, "cut off");
    blob[size / 2] ^= 1;
    assert_refused(sunder_part_load(test.context, blob, size, &loaded), SUNDER_INVALID_DATA, "checksum");
    free(blob);
    free(second);
}

TEST(running_out_of_memory_anywhere_in_a_merge_leaks_nothing)
{
    sunder_merge_item items[3] = {{garment_part(GARMENT_BODY), .removed = NULL},
                                  {garment_part(GARMENT_CAPE), .removed = NULL},
                                  {box_on_bone("head,horn", 1, 1, 0), .removed = NULL}};
    assert_ok(sunder_part_generate_physics(test.context, part_test.parts[2], 0));
    for (size_t failing = 2, done = 0; !done; failing++) {
        tally counts = {.failing_call = failing};
        sunder_context *context = tallied_context(&counts);
        sunder_part *result = NULL;
        sunder_result outcome = sunder_merge(
            context, items, 3, &(sunder_merge_desc){.clips = true, .physics = true, .cloth = true}, &result);
        done = counts.calls < failing;
        assert_int_equal(outcome, done ? SUNDER_OK : SUNDER_OUT_OF_MEMORY);
        sunder_part_destroy(result);
        sunder_context_destroy(context);
        assert_int_equal(counts.bytes, 0);
    }
}

RUN_TESTS(set_up_parts, tear_down_parts)
