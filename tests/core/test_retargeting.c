// Parts and clips from other files: namespaces, proportions, bone axes, clashing names and root motion.
#include "part_fixture.h"

enum {
    ROOT,
    HIPS,
    CHEST,
    ARM,
    HAND,
    THIGH,
    SHIN,
    FOOT,
    FIGURE_BONES
};

// The joints' places, in a figure whose hips are 1 m up.
static const struct {
    const char *name;
    uint32_t parent;
    dvec3 at;
} FIGURE[FIGURE_BONES] = {{"root", SUNDER_NONE, {0, 0, 0}}, {"Hips", ROOT, {0, 1, 0}},
                          {"Chest", HIPS, {0, 1.4, 0}},     {"Arm", CHEST, {0.2, 1.4, 0}},
                          {"Hand", ARM, {0.7, 1.4, 0}},     {"Thigh", HIPS, {0.1, 1, 0}},
                          {"Shin", THIGH, {0.1, 0.5, 0}},   {"Foot", SHIN, {0.1, 0, 0}}};

typedef struct figure_desc {
    const char *prefix;
    double size;        // 0 stands for 1.
    double unit;        // Of the bones, in metres. 0 stands for 1.
    uint64_t axes_seed; // Unless 0, each bone has random axes.
    bool has_no_mesh, has_no_root, faces_back;
} figure_desc;

static affine figure_bone(const figure_desc *desc, uint32_t bone)
{
    random_stream rng = {desc->axes_seed + bone};
    transform place = {scale(FIGURE[bone].at, desc->size > 0 ? desc->size : 1), QUAT_IDENTITY,
                       desc->unit > 0 ? desc->unit : 1};
    if (desc->axes_seed)
        place.rotation = unit_quat(D(random_between(&rng, -1, 1), random_between(&rng, -1, 1), 0.5), 0.2);
    place = transform_mul(&(transform){D(0, 0, 0), desc->faces_back ? (quat){0, 1, 0, 0} : QUAT_IDENTITY, 1},
                          &place);
    return affine_from_transform(&place);
}

// A figure with a triangle at each joint but the root.
static sunder_part *figure(figure_desc desc)
{
    char names[FIGURE_BONES][64];
    sunder_bone bones[FIGURE_BONES];
    sunder_joint joints[FIGURE_BONES];
    sunder_vec3 points[FIGURE_BONES][3];
    sunder_mesh *meshes = calloc(FIGURE_BONES, sizeof *meshes);
    sunder_skinned_mesh *skinned = calloc(FIGURE_BONES, sizeof *skinned);
    uint32_t first = desc.has_no_root;
    for (uint32_t i = first; i < FIGURE_BONES; i++) {
        affine world = figure_bone(&desc, i),
               parent = i == first ? AFFINE_IDENTITY : figure_bone(&desc, FIGURE[i].parent);
        snprintf(names[i], sizeof names[i], "%s%s", desc.prefix ? desc.prefix : "", FIGURE[i].name);
        bones[i] = (sunder_bone){names[i], i == first ? SUNDER_NONE : FIGURE[i].parent - first,
                                 affine_to_pose(affine_mul(affine_inverse(parent), world)), false};
        joints[i] = (sunder_joint){i - first, affine_to_matrix(affine_inverse(world))};
        for (unsigned k = 0; k < 3; k++)
            points[i][k] = to_vec3(add_scaled(world.offset, unit_axis(k), 0.1));
        meshes[i] = sunder_mesh_default();
        meshes[i].positions.data = points[i];
        meshes[i].vertex_count = 3;
        skinned[i] = (sunder_skinned_mesh){&meshes[i], &joints[i], .joint_count = 1};
    }
    sunder_skeleton *skeleton = NULL;
    sunder_part *part = NULL;
    assert_ok(sunder_skeleton_create(test.context, bones + first, FIGURE_BONES - first, &skeleton));
    assert_ok(sunder_part_create(test.context, skeleton, skinned + 1, desc.has_no_mesh ? 0 : FIGURE_BONES - 1,
                                 &part));
    sunder_skeleton_destroy(skeleton);
    free(meshes);
    free(skinned);
    return keep_part(part);
}

static const float SECOND[2] = {0, 1};

static sunder_clip_channel slide(uint32_t bone, const sunder_vec3 keys[2])
{
    return (sunder_clip_channel){
        bone, SUNDER_PROPERTY_TRANSLATION, {SECOND, (const float *)keys, 2, .width = 3}};
}

static sunder_clip_channel turn(uint32_t bone, const quat keys[2])
{
    return (sunder_clip_channel){
        bone, SUNDER_PROPERTY_ROTATION, {SECOND, (const float *)keys, 2, 4, .is_rotation = true}};
}

static const quat RAISE[2] = {{0, 0, 0, 1}, {0, 0, 0.70710678f, 0.70710678f}},
                  LOWER[2] = {{0, 0, 0, 1}, {0, 0, -0.70710678f, 0.70710678f}};

static sunder_part *with_clip(sunder_part *part, const char *name, const sunder_clip_channel *channels,
                              uint32_t count)
{
    assert_ok(sunder_part_add_clip(test.context, part, &(sunder_clip){name, 1, channels, count}));
    return part;
}

static dvec3 joint_at(const sunder_part *part, uint32_t clip, double time, const char *bone)
{
    part_pose_free(&part_test.current);
    part_pose_sample(&part_test.current, part, &INFO(part)->clips[clip], time);
    return load3(part_test.current.matrices[BONE(part, bone)].columns[3]);
}

TEST(namespaces_are_seen_through_in_parts_clips_and_typed_names)
{
    static const char *const PREFIXES[] = {"",           "mixamorig:", "mixamorig7:", "mixamorig",
                                           "mixamorig_", "a:b:",       "Rig|"};
    sunder_clip_channel raise = turn(ARM, RAISE);
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        const char *other = PREFIXES[(i + 1) % COUNT_OF(PREFIXES)];
        const sunder_part *all =
            merge_parts(NULL, figure((figure_desc){.prefix = PREFIXES[i]}),
                        with_clip(figure((figure_desc){.prefix = other}), "wave", &raise, 1), NULL);
        assert_int_equal(BONES(all)->bone_count, FIGURE_BONES);
        assert_int_equal(BONE(all, "other:Hand"), HAND);
        assert_at(joint_at(all, 0, 1, "Hand"), D(0.2, 1.9, 0), 1e-5);
    }
}

TEST(a_name_that_two_namespaces_have_is_found_only_in_full)
{
    const sunder_part *all =
        merge_parts(NULL, box_on_bone("a,b", 1, 0, 0), box_on_bone("b,left:tail", 1, 1, 0),
                    box_on_bone("a,right:tail", 1, 1, 0), NULL);
    assert_int_equal(BONE(all, "tail"), SUNDER_NONE);
    assert_int_equal(BONES(all)->bones[BONE(all, "left:tail")].parent, 1);
    assert_int_equal(BONES(all)->bones[BONE(all, "right:tail")].parent, 0);
}

TEST(bodies_in_two_namespaces_unite_on_one_bone)
{
    sunder_part *parts[2] = {box_on_bone("a", 1, 0, 0), box_on_bone("rig:a", 1, 0, 0)};
    for (int i = 0; i < 2; i++)
        assert_ok(sunder_part_generate_physics(test.context, parts[i], 1));
    const sunder_part *all = merge_parts(&(sunder_merge_desc){.physics = true}, parts[0], parts[1], NULL);
    assert_int_equal(sunder_physics_asset_get_desc(INFO(all)->physics)->body_count, 1);
}

TEST(different_clips_of_one_name_are_kept_apart_and_copies_are_not)
{
    sunder_clip_channel raise = turn(ARM, RAISE), lower = turn(ARM, LOWER);
    for (int has_no_mesh = 0; has_no_mesh < 2; has_no_mesh++) {
        figure_desc desc = {.has_no_mesh = has_no_mesh};
        const sunder_part *down = with_clip(figure(desc), "take", &lower, 1);
        sunder_merge_item items[4] = {{.part = with_clip(figure((figure_desc){0}), "take", &raise, 1)},
                                      {down, .name = has_no_mesh ? "down" : NULL},
                                      {.part = with_clip(figure(desc), "take", &raise, 1)},
                                      {.part = down}};
        sunder_part *all = NULL;
        assert_ok(sunder_merge(test.context, items, 4, NULL, &all));
        assert_int_equal(INFO(keep_part(all))->clip_count, 2);
        assert_string_equal(INFO(all)->clips[1].name, has_no_mesh ? "down" : "take.2");
        assert_at(joint_at(all, 0, 1, "Hand"), D(0.2, 1.9, 0), 1e-5);
        assert_at(joint_at(all, 1, 1, "Hand"), D(0.2, 0.9, 0), 1e-5);
    }
}

TEST(a_clip_gives_its_rotations_and_scaled_travel_but_not_its_bone_lengths)
{
    random_stream rng = {3};
    for (int i = 0; i < 8; i++) {
        figure_desc desc = {.size = random_between(&rng, 0.3, 3),
                            .unit = i & 2 ? 0.01 : 1,
                            .has_no_mesh = i & 1,
                            .faces_back = i & 4};
        sunder_part *source = figure(desc);
        sunder_vec3 keys[FIGURE_BONES][2];
        sunder_clip_channel channels[FIGURE_BONES + 1] = {[FIGURE_BONES] = turn(ARM, RAISE)};
        for (uint32_t bone = 0; bone < FIGURE_BONES; bone++) {
            keys[bone][0] = keys[bone][1] = BONES(source)->rest_pose[bone].translation;
            channels[bone] = slide(bone, keys[bone]);
        }
        // A stride of twice the hips' height.
        keys[HIPS][1].z = 2 * keys[HIPS][1].y;
        with_clip(source, "walk", channels, FIGURE_BONES + 1);
        assert_at(to_dvec3(INFO(source)->root_motions->translation), D(0, 0, (i & 4 ? -2 : 2) * desc.size),
                  1e-4);
        const sunder_part *all = merge_parts(NULL, figure((figure_desc){0}), source, NULL);
        assert_at(joint_at(all, 0, 1, "Hand"), D(0.2, 1.9, 2), 1e-4);
        assert_at(joint_at(all, 0, 0.5, "Foot"), D(0.1, 0, 1), 1e-4);
        assert_int_equal(INFO(all)->root_motions->bone, HIPS);
        assert_at(to_dvec3(INFO(all)->root_motions->translation), D(0, 0, 2), 1e-4);
    }
}

TEST(a_file_of_clips_may_have_other_lengths_in_its_keys_than_at_rest)
{
    // The keys are for a long arm, and for legs of half the length, on which the hips crouch by a fifth.
    const sunder_vec3 hand[2] = {V(0.9, 0, 0), V(0.9, 0, 0)}, leg[2] = {V(0, -0.25, 0), V(0, -0.25, 0)},
                      hips[2] = {V(0, 0.4, 0), V(0, 0.4, 0)};
    sunder_clip_channel channels[] = {slide(HAND, hand), slide(SHIN, leg), slide(FOOT, leg),
                                      slide(HIPS, hips)};
    const sunder_part *all =
        merge_parts(NULL, figure((figure_desc){0}),
                    with_clip(figure((figure_desc){.has_no_mesh = true}), "crouch", channels, 4), NULL);
    assert_at(joint_at(all, 0, 0, "Hips"), D(0, 0.8, 0), 1e-5);
    assert_at(joint_at(all, 0, 0, "Hand"), D(0.7, 1.2, 0), 1e-5);
    assert_int_equal(INFO(all)->root_motions->bone, SUNDER_NONE);
}

TEST(the_hips_take_over_the_motion_of_a_root_that_the_leader_lacks)
{
    const sunder_vec3 path[2] = {V(0, 0, 0), V(0, 0, 6)};
    const quat about[2] = {QUAT_IDENTITY, {0, 0.70710678f, 0, 0.70710678f}};
    sunder_clip_channel channels[] = {slide(ROOT, path), turn(ROOT, about)};
    const sunder_part *all = merge_parts(
        NULL, figure((figure_desc){.has_no_root = true}),
        with_clip(figure((figure_desc){.size = 2, .has_no_mesh = true}), "run", channels, 2), NULL);
    assert_int_equal(BONES(all)->bone_count, FIGURE_BONES - 1);
    assert_at(joint_at(all, 0, 1, "Hand"), D(0, 1.4, 3 - 0.7), 1e-5);
    assert_at(to_dvec3(INFO(all)->root_motions->translation), D(0, 0, 3), 1e-5);
}

TEST(a_key_that_overflows_on_the_leader_is_refused)
{
    const sunder_vec3 far[2] = {V(0, 0, 0), V(0, 0, 3e38)};
    sunder_clip_channel channel = slide(HIPS, far);
    sunder_merge_item items[2] = {{.part = figure((figure_desc){.size = 2})},
                                  {.part = with_clip(figure((figure_desc){0}), "leap", &channel, 1)}};
    sunder_part *all = NULL;
    assert_refused(sunder_merge(test.context, items, 2, NULL, &all), SUNDER_INVALID_ARGUMENT,
                   "clip \"leap\"");
}

TEST(a_reaching_hand_and_a_fall_are_not_root_motion)
{
    const sunder_vec3 reach[2] = {V(0.5, 0, 0), V(2, 0, 0)}, fall[2] = {V(0, 1, 0), V(0, 0.1, -0.8)};
    sunder_clip_channel channels[] = {slide(HAND, reach), slide(HIPS, fall)};
    const sunder_part *part =
        with_clip(with_clip(figure((figure_desc){0}), "reach", channels, 1), "fall", channels + 1, 1);
    for (int i = 0; i < 2; i++)
        assert_int_equal(INFO(part)->root_motions[i].bone, SUNDER_NONE);
}

TEST(a_part_with_other_bone_axes_keeps_its_shape_and_its_motion)
{
    for (uint64_t seed = 100; seed <= 600; seed += 100) {
        sunder_part *leader = figure((figure_desc){0}), *other = figure((figure_desc){.axes_seed = seed});
        // The arm turns by 90 degrees about the model's Z axis.
        quat to_chest = quat_conjugate(rigid_part_of_matrix(&BONES(other)->rest_matrices[CHEST]).rotation),
             arm = rigid_part_of_matrix(&BONES(other)->rest_matrices[ARM]).rotation,
             keys[2] = {quat_mul(to_chest, arm), quat_mul(to_chest, quat_mul(RAISE[1], arm))};
        sunder_clip_channel raise = turn(ARM, keys);
        const sunder_part *all = merge_parts(NULL, leader, with_clip(other, "wave", &raise, 1), NULL);
        assert_at(joint_at(all, 0, 1, "Hand"), D(0.2, 1.9, 0), 1e-4);
        sunder_bone_link links[FIGURE_BONES];
        sunder_matrix matrices[FIGURE_BONES];
        assert_ok(sunder_skeleton_link(test.context, INFO(other)->skeleton, INFO(leader)->skeleton, links));
        sunder_skeleton_follow(INFO(other)->skeleton, links, part_test.current.matrices, NULL, matrices);
        sunder_vec3 *merged = skin_positions(all, part_test.current.matrices, NULL),
                    *following = skin_positions(other, matrices, NULL);
        for (uint32_t i = 0, count = INFO(leader)->mesh->vertex_count; i < count; i++) {
            assert_at(to_dvec3(merged[count + i]), to_dvec3(merged[i]), 1e-4);
            assert_at(to_dvec3(following[i]), to_dvec3(merged[i]), 1e-4);
        }
        free(merged);
        free(following);
    }
}

TEST(extra_bones_of_one_name_do_not_pull_a_part_out_of_shape)
{
    const sunder_part *all =
        merge_parts(NULL, box_on_bone("head", 1, 0, 0), box_on_bone("head,hair", 1, 1, 0),
                    box_on_bone("head,hair", 3, 1, 0), NULL);
    sunder_vec3 *points = skin_positions(all, NULL, NULL);
    for (int i = 72; i < 108; i++)
        assert_near(fabs(points[i].y - 4.5), 1.5, 1e-5);
    free(points);
}

// One triangle, whose morph target "wide" moves its first vertex 1 m along X.
static sunder_part *belt(float weight)
{
    static const float POINTS[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0}, OFFSETS[9] = {1};
    const sunder_part_info *rig = INFO(box_on_bone("a", 1, 0, 0));
    sunder_mesh mesh = sunder_mesh_default();
    sunder_part *part = NULL;
    mesh.vertex_count = 3;
    mesh.positions.data = POINTS;
    sunder_morph_source morph = {"wide", weight, .positions.data = OFFSETS};
    assert_ok(sunder_part_create(test.context, rig->skeleton,
                                 &(sunder_skinned_mesh){&mesh, rig->joints, 1, .morphs = &morph, 1}, 1,
                                 &part));
    return keep_part(part);
}

TEST(morph_targets_keep_their_default_weights_and_still_move_together)
{
    sunder_clip_channel channel = {0, SUNDER_PROPERTY_MORPH, {SECOND, (float[]){0, 0.5f}, 2, .width = 1}};
    const sunder_part *all =
        merge_parts(NULL, with_clip(belt(0), "eat", &channel, 1), belt(1), belt(1), NULL);
    assert_int_equal(INFO(all)->morph_count, 2);
    assert_string_equal(INFO(all)->morphs[1].name, "wide.2");
    part_pose_sample(&part_test.current, all, INFO(all)->clips, 1);
    sunder_vec3 *rest = skin_positions(all, NULL, NULL),
                *fed = skin_positions(all, NULL, part_test.current.morph_weights);
    for (size_t i = 0; i < 3; i++) {
        assert_near(rest[3 * i].x, i > 0, 1e-7);
        assert_near(fed[3 * i].x, 0.5, 1e-7);
    }
    free(rest);
    free(fed);
}

RUN_TESTS(set_up_parts, tear_down_parts)
