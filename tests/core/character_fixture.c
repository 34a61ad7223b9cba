// Builds the tube character, poses it, and measures its body and limbs.
#include "character_fixture.h"

struct character_fixture character_test;
static uint32_t combine;

sunder_part *tube_part(void)
{
    return create_tube((tube_options){.width = 0.2});
}

sunder_part *create_tube(tube_options options)
{
    static const float HEIGHTS[6] = {0, 0.5f, 1.5f, 2.5f, 3.5f, 4}, BONES_OF_RINGS[6] = {0, 0, 1, 2, 3, 3};
    sunder_vec3 points[24], swelling[24];
    float joint_indices[24][4] = {{0}}, weights[24][4] = {{0}};
    uint32_t indices[132] = {0, 1, 2, 0, 2, 3, 20, 22, 21, 20, 23, 22};
    uint32_t index_count = 12;
    double half = options.width / 2;
    sunder_joint joints[4];
    for (uint32_t i = 0; i < 24; i++) {
        uint32_t next = i / 4 * 4 + (i + 1) % 4;
        points[i] = V((i + 1) & 2 ? half : -half, HEIGHTS[i / 4], i & 2 ? half : -half);
        swelling[i] = V(points[i].x, 0, points[i].z);
        joint_indices[i][0] = BONES_OF_RINGS[i / 4];
        weights[i][0] = 1;
        joints[i % 4] = (sunder_joint){
            i % 4, affine_to_matrix((affine){AFFINE_IDENTITY.linear, D(0, -(double)(i % 4), 0)})};
        if (i >= 20 || (options.is_slit && i % 4 == 1))
            continue;
        memcpy(&indices[index_count], (uint32_t[]){i, i + 4, next + 4, i, next + 4, next},
               6 * sizeof *indices);
        index_count += 6;
    }
    for (uint32_t i = 0; options.is_inside_out && i < index_count; i += 3)
        SWAP(uint32_t, indices[i], indices[i + 1]);
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = points;
    mesh.vertex_count = COUNT_OF(points);
    mesh.indices = indices;
    mesh.index_count = index_count;
    sunder_skinned_mesh skin = {&mesh, joints, 4, {{joint_indices, 0}}, .weights = {{weights, 0}}};
    sunder_morph_source morph = {"swell", 1, .positions = {swelling, 0}};
    skin.morphs = &morph;
    skin.morph_count = options.swells;
    sunder_part *part = NULL;
    assert_ok(
        sunder_part_create(test.context, INFO(box_on_bone(TUBE_BONES, 1, 0, 0))->skeleton, &skin, 1, &part));
    return keep_part(part);
}

void use_authored_parts(void)
{
    static const sunder_part *levels[3][3];
    character_test.desc.leader = box_on_bone(TUBE_BONES, 1, 0, 0);
    for (uint32_t i = 0; i < 3; i++) {
        character_test.rules[i].levels = levels[i];
        character_test.rules[i].level_count = i < 2 ? 3 : 1;
        for (uint32_t level = 0; level < character_test.rules[i].level_count; level++)
            levels[i][level] = box_on_bone(TUBE_BONES, 1, i + 1, 10 * (i + 1) + level);
    }
}

int set_up_character(void **state)
{
    int status = set_up_parts(state);
    character_test = (struct character_fixture){.desc = sunder_character_asset_desc_default()};
    for (uint32_t i = 0; i < 3; i++) {
        character_test.rules[i] = sunder_bone_rule_default();
        character_test.rules[i].bone = (const char *[]){"upper", "lower", "tip"}[i];
        character_test.rules[i].severs = true;
    }
    character_test.desc.leader = tube_part();
    character_test.desc.rules = character_test.rules;
    character_test.desc.rule_count = 3;
    character_test.desc.automatic = false;
    character_test.desc.combine = combine;
    return status;
}

static void destroy_character(void)
{
    sunder_character_destroy(character_test.character);
    sunder_limb_pool_destroy(character_test.pool);
    sunder_character_asset_destroy(character_test.asset);
}

int tear_down_character(void **state)
{
    destroy_character();
    return tear_down_parts(state);
}

int run_in_each_combine_mode(void)
{
    int failures = 0;
    for (combine = SUNDER_COMBINE_MERGE; combine <= SUNDER_COMBINE_LEADER_POSE; combine++)
        failures += run_all_tests(combine ? "leader pose" : "merge", set_up_character, tear_down_character);
    return failures;
}

void bake_character(void)
{
    destroy_character();
    assert_ok(sunder_character_asset_create(test.context, &character_test.desc, &character_test.asset));
    assert_ok(sunder_limb_pool_create(
        test.context, 32, 32 * sunder_character_asset_get_info(character_test.asset)->limb_bytes + 1,
        &character_test.pool));
    assert_ok(sunder_character_create(test.context,
                                      &(sunder_character_desc){character_test.asset, character_test.pool, 1},
                                      &character_test.character));
}

void set_bent_pose(double angle, transform at, double seconds)
{
    sunder_bone_pose pose[4];
    memcpy(pose, BONES(character_test.desc.leader)->rest_pose, sizeof pose);
    pose[2].rotation = unit_quat(D(0, 0, sin(angle / 2)), cos(angle / 2));
    sunder_skeleton_pose(INFO(character_test.desc.leader)->skeleton, pose, character_test.matrices);
    assert_ok(sunder_character_set_pose(test.context, character_test.character, &at, character_test.matrices,
                                        NULL, seconds));
}

const sunder_limb *sever(const char *bone, const sunder_kick *kick)
{
    const sunder_limb *limb = NULL;
    assert_ok(sunder_character_sever(test.context, character_test.character, bone, kick, NULL));
    for (sunder_character_event event = {0};
         sunder_character_take_events(character_test.character, &event, 1);)
        limb = event.limb ? event.limb : limb;
    return limb;
}

uint32_t level_of(const char *bone)
{
    uint32_t level = 0;
    assert_ok(sunder_character_get_level(test.context, character_test.character, bone, &level));
    return level;
}

// For a closed surface the volume is the same from any apex, and the area vectors sum to zero.
typedef struct surface_totals {
    surface_sums sums;
    dvec3 areas;
} surface_totals;

static void add_triangles(surface_totals *totals, const sunder_vec3 *points, const uint32_t *indices,
                          uint32_t count, uint32_t material, const transform *at)
{
    bool is_tissue = material == SUNDER_INTERIOR || material == SUNDER_CORE;
    for (uint32_t i = 0; i < count; i += 3) {
        dvec3 corners[3];
        for (uint32_t k = 0; k < 3; k++) {
            corners[k] = transform_point(at, to_dvec3(points[indices[i + k]]));
            totals->sums.bounds = box_including(totals->sums.bounds, corners[k]);
            if (!is_tissue)
                totals->sums.skin_bounds = box_including(totals->sums.skin_bounds, corners[k]);
        }
        for (int k = 0; k < 3; k++)
            totals->sums.longest_edge =
                maximum(totals->sums.longest_edge, length(sub(corners[k], corners[(k + 1) % 3])));
        dvec3 area = scale(area_normal(corners[0], corners[1], corners[2]), 0.5);
        totals->areas = add(totals->areas, area);
        totals->sums.volume += dot(area, sub(corners[0], at->position)) / 3;
        totals->sums.opening = add_scaled(totals->sums.opening, area, is_tissue);
        *(is_tissue ? &totals->sums.interior_area : &totals->sums.skin_area) += length(area);
        totals->sums.materials |= material < 64 ? 1ull << material : 0;
    }
}

surface_sums measure_body(void)
{
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(character_test.asset);
    const sunder_character_info *info = sunder_character_get_info(character_test.character);
    sunder_index_range *ranges = xcalloc(asset->max_ranges, sizeof *ranges);
    surface_totals totals = {.sums = {.bounds = empty_box(), .skin_bounds = empty_box()}};
    for (uint32_t i = 0, count = sunder_character_get_ranges(character_test.character, ranges); i < count;
         i++) {
        const sunder_part *layer = ranges[i].layer == NONE ? info->part : asset->layers[ranges[i].layer];
        sunder_vec3 *points = skin_positions(layer, info->matrices, NULL);
        add_triangles(&totals, points, (const uint32_t *)INFO(layer)->mesh->indices + ranges[i].first_index,
                      ranges[i].index_count, ranges[i].render_material, &info->transform);
        free(points);
    }
    free(ranges);
    assert_near(length(totals.areas), 0, 1e-5);
    return totals.sums;
}

surface_sums measure_limb(const sunder_limb *limb)
{
    surface_totals totals = {.sums = {.bounds = empty_box(), .skin_bounds = empty_box()}};
    assert_non_null(limb);
    for (const sunder_section *at = limb->sections; at < limb->sections + limb->section_count; at++)
        add_triangles(&totals, limb->mesh->positions.data,
                      (const uint32_t *)limb->mesh->indices + at->first_index, at->index_count,
                      at->render_material, &limb->transform);
    assert_near(length(totals.areas), 0, 1e-5);
    return totals.sums;
}
