// Slices and wounds of a character. It is a tube, so geometry gives the volumes and areas.
#include "cut_fixture.h"

#include "measure.h"

#define VOLUME (4 * TUBE_AREA)

static surface_sums measure_all(void)
{
    surface_sums sums = measure_body();
    for (uint32_t i = 0; i < loose.count; i++) {
        surface_sums limb_sums = measure_limb(loose.items[i]);
        assert_true(limb_sums.volume > 0 && loose.items[i]->section_count <= 3 &&
                    loose.items[i]->shape_count);
        sums.volume += limb_sums.volume;
        sums.skin_area += limb_sums.skin_area;
    }
    return sums;
}

static const sunder_part *body_part(void)
{
    return sunder_character_get_info(character_test.character)->part;
}

static double bone_mass(const char *bone)
{
    const sunder_physics_asset_desc *physics = sunder_physics_asset_get_desc(INFO(body_part())->physics);
    double mass = 0;
    for (uint32_t i = 0; i < physics->body_count; i++)
        mass += !bone || strcmp(bone, physics->bodies[i].bone) == 0 ? physics->bodies[i].mass : 0;
    return mass;
}

static void use_model(void)
{
    sunder_mesh mesh = shape_mesh(&test.model);
    sunder_skinned_mesh rigid = sunder_skinned_mesh_default();
    sunder_part *part;
    rigid.mesh = &mesh;
    rigid.joints = &(sunder_joint){0, affine_to_matrix(AFFINE_IDENTITY)};
    rigid.joint_count = 1;
    assert_ok(sunder_part_create(test.context, INFO(character_test.desc.leader)->skeleton, &rigid, 1, &part));
    character_test.desc.leader = keep_part(part);
    character_test.desc.rule_count = 0;
    new_character();
}

TEST(a_slanted_plane_leaves_the_root_side_and_caps_both)
{
    new_character();
    double mass = bone_mass(NULL), lower = bone_mass("lower");
    sunder_blade blade = blade_at(D(0, 2.5, 0), D(-3, -4, 0), 0);
    blade.parting_speed = 2;
    assert_true(slice(blade));
    assert_int_equal(loose.count, 1);
    surface_sums stays = measure_body(), goes = measure_limb(*loose.items);
    assert_close(stays.volume, 2.5 * TUBE_AREA, 1e-5);
    assert_close(goes.volume, 1.5 * TUBE_AREA, 1e-5);
    assert_close(length(stays.opening), TUBE_AREA / 0.8, 1e-5);
    assert_close(length(goes.opening), TUBE_AREA / 0.8, 1e-5);
    assert_at(to_dvec3((*loose.items)->velocity), D(1.2, 1.6, 0), 1e-5);
    assert_near((*loose.items)->transform.position.y, 3.25, 0.05);
    assert_close((*loose.items)->mass.mass, mass * 1.5 / 4, 0.1);
    assert_close(bone_mass("lower"), lower / 2, 0.1);
    assert_true(sunder_character_is_gone(character_test.character, 3) &&
                !sunder_character_is_gone(character_test.character, 2));

    uint32_t bone;
    sunder_hit hit = sunder_hit_default();
    hit.point = D(0, 2.9, 1);
    hit.reach = D(0, 0, -2);
    assert_ok(sunder_character_hit(test.context, character_test.character, &hit, &bone));
    assert_int_equal(bone, NONE);

    // The stump bends with its bone.
    set_bent_pose(PI / 2, AT_ORIGIN, 0);
    assert_near(measure_body().skin_bounds.min.x, -0.575, 1e-4);
}

TEST(a_plane_is_the_same_wherever_its_point_lies_on_it)
{
    for (int exponent = 0; exponent <= 48; exponent += 4) {
        double far = ldexp(1, exponent);
        new_character();
        assert_true(slice(blade_at(D(4 * far, 2.5 - 3 * far, 0), D(3, 4, 0), 0)));
        assert_near(measure_body().volume, 2.5 * TUBE_AREA, 1e-6 + 8 * DBL_EPSILON * far * TUBE_AREA);
    }
}

TEST(morph_targets_move_what_a_blade_leaves_also_after_a_snapshot)
{
    character_test.desc.leader = create_tube((tube_options){0.2, .swells = true});
    new_character();
    assert_true(slice(blade_at(D(0, 2.25, 0), D(0, 1, 0), 0)));
    assert_close(measure_limb(*loose.items).volume, 1.75 * 4 * TUBE_AREA, 1e-5);
    size_t size = sunder_character_snapshot_size(character_test.character);
    void *snapshot = malloc(size);
    assert_ok(sunder_character_save(test.context, character_test.character, snapshot, size));
    new_character();
    assert_ok(sunder_character_restore(test.context, character_test.character, snapshot, size));
    assert_close(measure_body().volume, 2.25 * 4 * TUBE_AREA, 1e-5);
    free(snapshot);
}

TEST(a_cut_through_a_bent_joint_lies_on_its_plane)
{
    new_character();
    set_bent_pose(1, (transform){{5, 0, -2}, unit_quat(D(0, 1, 0), 1), 2}, 0);
    double volume = measure_body().volume;
    assert_true(slice(blade_at(D(0, 3.9, 0), D(0, 1, 0), 0)));
    assert_near(measure_body().skin_bounds.max.y, 3.9, 1e-5);
    assert_near(measure_limb(*loose.items).skin_bounds.min.y, 3.9, 1e-5);
    assert_close(measure_all().volume, volume, 1e-5);
}

TEST(a_limb_that_crosses_the_plane_again_is_cut_twice_unless_the_blade_is_short)
{
    for (int ends = 0; ends < 2; ends++) {
        new_character();
        set_bent_pose(2.6, AT_ORIGIN, 0);
        assert_true(slice(blade_at(D(0, 1, 0), D(0, 1, 0), ends ? 0.3 : 0)));
        assert_int_equal(loose.count, ends ? 1 : 2);
        assert_close(measure_body().volume, TUBE_AREA, 1e-5);
        double caps = fabs(measure_body().opening.y);
        for (uint32_t i = 0; i < loose.count; i++)
            caps += fabs(measure_limb(loose.items[i]).opening.y);
        assert_close(caps, 2 * TUBE_AREA * (ends ? 1 : 1 - 1 / cos(2.6)), 1e-4);
    }
}

TEST(a_miss_changes_nothing_and_bad_blades_and_wounds_are_refused)
{
    new_character();
    uint32_t version = sunder_character_get_info(character_test.character)->version;
    assert_false(slice(blade_at(D(0, 5, 0), D(0, 1, 0), 0)));
    assert_false(slice(blade_at(D(0, 4, 0), D(0, -1, 0), 0)));
    assert_false(slice(blade_at(D(0.1, 0, 0), D(1, 0, 0), 0)));
    assert_false(slice(blade_at(D(0, 2.5, 0), D(0, 1, 0), 0.12)));
    assert_false(wound(sphere_wound(D(0.3, 1, 0), 0.1, true)));
    assert_int_equal(sunder_character_get_info(character_test.character)->version, version);
    sunder_blade flat = blade_at(D(0, 1, 0), D(0, 0, 0), 0);
    assert_refused(sunder_character_slice(test.context, character_test.character, &flat, NULL),
                   SUNDER_INVALID_ARGUMENT, "normal is zero");
    sunder_wound point = sphere_wound(D(0, 1, 0), 0, true);
    assert_refused(sunder_character_wound(test.context, character_test.character, &point, NULL),
                   SUNDER_INVALID_ARGUMENT, "radii");

    sunder_blade swept = blade_at(D(-1, 2.5, 0), D(0, 1, 0), 0.12);
    swept.sweep = D(2, 7, 0);
    assert_true(slice(swept));
    assert_false(slice(swept));
    const sunder_limb *pieces;
    assert_ok(sunder_limb_slice(test.context, *loose.items, &(*loose.items)->transform, &swept, &pieces));
    assert_null(pieces);
}

TEST(caps_leave_cavities_open_and_loose_shells_stay_on_their_side)
{
    shape_free(&test.model);
    add_box(-1, -1, -1, 1, 1, 1);
    add_box(-0.5, -0.5, -0.5, 0.5, 0.5, 0.5);
    flip_triangles(12, 12);
    add_box(0.9, -0.8, -0.1, 1.3, 0.8, 0.1);
    add_box(-0.1, 1.5, -0.1, 0.1, 1.7, 0.1);
    add_box(-0.1, -1.7, -0.1, 0.1, -1.5, 0.1);
    use_model();
    assert_true(slice(blade_at(D(0, 0.25, 0), D(0, 1, 0), 0)));
    assert_int_equal(loose.count, 1);
    assert_close(measure_body().opening.y, 4 - 1 + 0.4 * 0.2, 1e-5);
    assert_close(measure_limb(*loose.items).volume, 3 - 0.25 + 0.08 * 0.55 + 0.008, 1e-5);
}

static double section_area(const sunder_mesh *mesh, const sunder_section *section)
{
    const sunder_vec3 *points = mesh->positions.data;
    const uint32_t *corners = (const uint32_t *)mesh->indices + section->first_index;
    double area = 0;
    for (uint32_t i = 0; i < section->index_count; i += 3)
        area += length(area_normal(to_dvec3(points[corners[i]]), to_dvec3(points[corners[i + 1]]),
                                   to_dvec3(points[corners[i + 2]]))) /
                2;
    return area;
}

// The signed area that the last two of three sections have, seen from above.
static double tissue_area_along_y(const sunder_mesh *mesh, const sunder_section *sections)
{
    double area = 0;
    for (uint32_t i = sections[1].first_index; i < sections[2].first_index + sections[2].index_count; i += 3)
        area +=
            area_normal(section_point(mesh, i), section_point(mesh, i + 1), section_point(mesh, i + 2)).y / 2;
    return area;
}

TEST(an_open_shell_is_capped_as_if_closed_and_neither_it_nor_a_sheet_gains_skin)
{
    shape_free(&test.model);
    add_box(-1, -1, -1, 1, 1, 1);
    remove_triangles(0, 1);
    shape_add_quad(&test.model, V(-1, -1, 1.005), V(1, -1, 1.005), V(1, 1, 1.005), V(-1, 1, 1.005));
    use_model();
    assert_true(slice(blade_at(D(0, 0.5, 0), D(0, 1, 0), 0)));
    assert_int_equal(loose.count, 1);
    const sunder_part_info *body = INFO(body_part());
    const sunder_limb *top = *loose.items;
    assert_true(body->section_count == 3 && top->section_count == 3);
    // The box has five sides and a half, and the sheet one.
    assert_close(section_area(body->mesh, &body->sections[0]) + section_area(top->mesh, &top->sections[0]),
                 26, 1e-5);
    assert_close(tissue_area_along_y(body->mesh, body->sections), 4, 1e-5);
    assert_close(tissue_area_along_y(top->mesh, top->sections), -4, 1e-5);
}

TEST(fifty_cuts_keep_every_piece_closed_and_the_volume_and_mass)
{
    random_stream rng = {8};
    new_character();
    set_bent_pose(0.7, AT_ORIGIN, 0);
    surface_sums whole = measure_body();
    for (int cut = 0; cut < 50; cut++) {
        uint32_t chosen = cut % 3 && loose.count ? (uint32_t)(random_bits(&rng) % loose.count) : NONE;
        box bounds = chosen == NONE ? measure_body().bounds : measure_limb(loose.items[chosen]).bounds;
        dvec3 normal = {random_between(&rng, -1, 1), random_between(&rng, -1, 1),
                        random_between(&rng, -1, 1)};
        sunder_blade blade =
            blade_at(lerp(bounds.min, bounds.max, random_between(&rng, 0.4, 0.9)), normal, 0);
        if (chosen == NONE) {
            slice(blade);
            continue;
        }
        const sunder_limb *pieces, *limb = loose.items[chosen];
        double mass = limb->mass.mass;
        assert_ok(sunder_limb_slice(test.context, limb, &limb->transform, &blade, &pieces));
        for (const sunder_limb *piece = pieces; piece; piece = piece->next) {
            loose.items[piece == pieces ? chosen : loose.count++] = piece;
            mass -= piece->mass.mass;
        }
        assert_true(!pieces || fabs(mass) < 1e-3);
    }
    assert_true(loose.count > 30 && INFO(body_part())->section_count == 3);
    assert_close(measure_all().volume, whole.volume, 1e-4);
    assert_close(measure_all().skin_area, whole.skin_area, 1e-4);
}

TEST(a_bone_still_severs_after_a_cut_along_it)
{
    new_character();
    assert_true(slice(blade_at(D(0.05, 0, 0), D(1, 0, 0), 0)));
    const sunder_limb *limb = sever("lower", NULL);
    assert_false(limb->is_piece);
    assert_close(measure_limb(limb).volume + measure_body().volume, 0.75 * VOLUME, 1e-5);
    assert_near(measure_limb(limb).bounds.max.y, 4, 1e-5);
    assert_true(sunder_character_is_gone(character_test.character, 2));
    assert_null(sever("tip", NULL));
}

TEST(a_carved_wound_is_ragged_and_takes_out_its_volume)
{
    new_character();
    assert_true(wound(sphere_wound(D(0.1, 0.5, 0), 0.02, true)));
    assert_close(VOLUME - measure_body().volume, 2 * PI / 3 * pow(0.02, 3), 0.03);
    // Of all cavities with that volume, a half sphere has the least wall.
    double wall = measure_body().interior_area / (2 * PI * square(0.02));
    assert_true(wall > 1.03 && wall < 1.3);
    assert_int_equal(INFO(body_part())->section_count, 3);

    // Half of two cones on one base.
    double before = measure_body().volume;
    sunder_wound slash = sphere_wound(D(1, 2.5, 0), 1, true);
    slash.kind = SUNDER_WOUND_SLASH;
    slash.reach = D(-2, 0, 0);
    slash.along = D(0, 1, 0);
    slash.radii = V(0.3, 0.03, 0.1);
    assert_true(wound(slash));
    assert_close(before - measure_body().volume, PI / 3 * 0.3 * 0.03 * 0.1, 0.03);
    assert_int_equal(INFO(body_part())->section_count, 3);
    assert_true(!loose.count && !sunder_character_get_wounds(character_test.character, NULL,
                                                             (sunder_wound_shape[SUNDER_MAX_WOUNDS]){0}));
}

static double scaled_distance(float rows[3][4], dvec3 point)
{
    return length((dvec3){dot(load3(rows[0]), point) + rows[0][3], dot(load3(rows[1]), point) + rows[1][3],
                          dot(load3(rows[2]), point) + rows[2][3]});
}

TEST(a_shader_wound_moves_with_the_skin_and_leaves_with_a_limb)
{
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    new_character();
    set_bent_pose(PI / 2, AT_ORIGIN, 0);
    sunder_wound shot = sphere_wound(D(-1.5, 2, 5), 0.04, false);
    shot.reach = D(0, 0, -10);
    assert_true(wound(shot));
    assert_ptr_equal(body_part(), sunder_character_asset_get_info(character_test.asset)->part);
    assert_int_equal(sunder_character_get_wounds(character_test.character, NULL, shapes), 1);
    assert_near(scaled_distance(shapes->from_pose, D(-1.5, 2, 0.1)), 0, 1e-3);
    assert_near(scaled_distance(shapes->from_rest, D(0, 3.52, 0.1)), 0.5, 1e-3);
    set_bent_pose(0, AT_ORIGIN, 0);
    sunder_character_get_wounds(character_test.character, NULL, shapes);
    assert_near(scaled_distance(shapes->from_pose, D(0, 3.5, 0.1)), 0, 1e-3);

    const sunder_limb *limb = sever("tip", NULL);
    assert_true(limb->wound_count == 1 &&
                !sunder_character_get_wounds(character_test.character, NULL, shapes));
    *shapes = *limb->wounds;
    assert_near(scaled_distance(shapes->from_rest, inverse_transform_point(&limb->transform, D(0, 3.5, 0.1))),
                0, 1e-3);
}

TEST(a_carved_copy_of_a_limb_lacks_the_volume_of_its_shader_wounds)
{
    for (int is_sliced = 0; is_sliced < 2; is_sliced++) {
        sunder_limb *copy;
        new_character();
        assert_true(wound(sphere_wound(D(0.1, 3.5, 0), 0.04, false)) &&
                    wound(sphere_wound(D(0, 2.6, -0.1), 0.04, false)));
        set_bent_pose(0.5, translation(D(3, 0, 1)), 0);
        assert_true(!is_sliced || slice(blade_at(D(3, 1.5, 1), D(0, 1, 0), 0)));
        const sunder_limb *limb = is_sliced ? *loose.items : sever("lower", NULL);
        assert_ok(sunder_limb_copy_carved(test.context, limb, &copy));
        assert_close(measure_limb(limb).volume - measure_limb(copy).volume, 4 * PI / 3 * 0.04 * 0.04 * 0.04,
                     0.2);
        assert_true(limb->wound_count == 2 && !copy->wound_count && copy->mass.mass == limb->mass.mass &&
                    copy->serial == limb->serial && copy->shape_count == limb->shape_count);
        sunder_limb_copy_destroy(copy);
    }
}

TEST(past_the_limit_the_nearest_wounds_merge_and_cover_both)
{
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    new_character();
    for (int i = 0; i <= SUNDER_MAX_WOUNDS; i++)
        assert_true(
            wound(sphere_wound(D(0, i < SUNDER_MAX_WOUNDS ? 0.1 + 0.2 * i : 0.56, 0.1), 0.02, false)));
    assert_int_equal(sunder_character_get_wounds(character_test.character, NULL, shapes), SUNDER_MAX_WOUNDS);
    for (int i = 0; i < SUNDER_MAX_WOUNDS; i++)
        assert_near(scaled_distance(shapes[i].from_rest, D(0, i == 2 ? 0.53 : 0.1 + 0.2 * i, 0.1)), 0, 1e-3);
    assert_true(scaled_distance(shapes[2].from_rest, D(0, 0.5, 0.1)) < 1 &&
                scaled_distance(shapes[2].from_rest, D(0, 0.56, 0.1)) < 1);
}

TEST(carved_and_shader_wounds_sever_when_they_go_through)
{
    for (int carves = 0; carves < 2; carves++) {
        new_character();
        assert_true(wound(sphere_wound(D(0.07, 2.5, 0), 0.15, carves)));
        assert_int_equal(loose.count, 0);
        assert_true(wound(sphere_wound(D(-0.07, 2.5, 0), 0.15, carves)));
        assert_int_equal(loose.count, 1);
        assert_true(measure_body().bounds.max.y < 2.5 && measure_limb(*loose.items).bounds.min.y > 2.5);
        assert_true(sunder_character_is_gone(character_test.character, 3) && !(*loose.items)->wound_count);
    }
}

TEST(a_shader_wound_severs_anywhere_along_a_bone)
{
    for (int i = 0; i < 10; i++) {
        new_character();
        assert_true(wound(sphere_wound(D(0, 2 + 0.1 * i, 0), 0.2, false)));
        assert_int_equal(loose.count, 1);
    }
}

TEST(a_wound_does_not_join_limbs_that_the_pose_has_pushed_into_each_other)
{
    new_character();
    set_bent_pose(PI - 0.06, AT_ORIGIN, 0);
    assert_true(wound(sphere_wound(D(-0.2, 0.22, 0), 0.24, true)));
    assert_int_equal(loose.count, 1);
    double posed = measure_body().longest_edge;
    set_bent_pose(0, AT_ORIGIN, 0);
    assert_true(measure_body().longest_edge < 1.5 * posed);
}

TEST(a_job_and_a_snapshot_give_the_same_bits_as_a_direct_cut)
{
    size_t sizes[2];
    sunder_blade blade = blade_at(D(0, 1.7, 0), D(1, 1, 0.3), 0);
    new_character();
    set_bent_pose(0.5, AT_ORIGIN, 0);
    assert_true(wound(sphere_wound(D(0.1, 0.5, 0), 0.05, true)) &&
                wound(sphere_wound(D(0.1, 0.2, 0), 0.03, false)));
    void *before = save_character(&sizes[0]);
    assert_true(slice(blade));
    void *after = save_character(&sizes[1]);

    sunder_job *jobs[2];
    bool changed, done = false;
    new_character();
    set_bent_pose(0.5, AT_ORIGIN, 0);
    assert_ok(sunder_character_restore(test.context, character_test.character, before, sizes[0]));
    for (int i = 0; i < 2; i++)
        assert_ok(sunder_character_begin_slice(test.context, character_test.character, &blade, &jobs[i]));
    set_bent_pose(0.5, translation(D(10, 0, 0)), 0);
    while (!done) {
        assert_ok(sunder_job_step(test.context, jobs[0], &done));
        assert_state(before, sizes[0]);
    }
    for (int i = 0; i < 2; i++) {
        assert_ok(sunder_job_apply(test.context, jobs[i], &changed));
        assert_true(changed == !i && collect_limbs() == !i);
        assert_state(after, sizes[1]);
        sunder_job_destroy(jobs[i]);
    }
    assert_near(measure_limb(*loose.items).bounds.max.x, 10.1, 0.02);
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    assert_close(measure_body().skin_area, 3.28, 0.02);
    free(before);
    free(after);
}

TEST(a_cut_through_a_bone_scaled_to_almost_nothing_can_be_restored)
{
    for (int exponent = 0; exponent < 50; exponent += 4) {
        size_t size;
        transform here = AT_ORIGIN;
        new_character();
        set_bent_pose(0, AT_ORIGIN, 0);
        character_test.matrices[2].columns[0][0] = powf(10, (float)-exponent);
        assert_ok(sunder_character_set_pose(test.context, character_test.character, &here,
                                            character_test.matrices, NULL, 0));
        wound(sphere_wound(D(0, 2.15, 0.1), 0.03, false));
        wound(sphere_wound(D(0, 2.05, -0.1), 0.03, true));
        assert_true(slice(blade_at(D(0, 2.3, 0), D(0, 1, 0), 0)));
        void *saved = save_character(&size);
        assert_ok(sunder_character_restore(test.context, character_test.character, saved, size));
        assert_state(saved, size);
        free(saved);
    }
}

TEST(a_cut_that_runs_out_of_memory_changes_nothing)
{
    tally counts = {0};
    sunder_context *failing_context = tallied_context(&counts);
    sunder_blade blade = blade_at(D(0, 1.7, 0), D(1, 1, 0.3), 0);
    size_t size;
    new_character();
    void *before = save_character(&size);
    for (size_t call = 1;; call++) {
        counts.failing_call = counts.calls + call;
        sunder_result result =
            sunder_character_slice(failing_context, character_test.character, &blade, NULL);
        if (result == SUNDER_OK)
            break;
        assert_true(result == SUNDER_OUT_OF_MEMORY);
        assert_state(before, size);
    }
    assert_int_equal(collect_limbs(), 1);
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    sunder_context_destroy(failing_context);
    assert_int_equal(counts.bytes, 0);
    free(before);
}

RUN_IN_EACH_COMBINE_MODE()
