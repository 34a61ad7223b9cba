// What flesh and its coverings are, and how wounds, hits and generated levels go through them.
#include "cut_fixture.h"

#include "base/random.h"
#include "measure.h"
#include "watertight.h"

#define SKIN_WIDTH 0.2
#define SPOT D(0, 1.5, SKIN_WIDTH / 2)

// One of some tubes that lie inside each other.
typedef struct layer {
    const char *name; // Of its material, whose index is `material`.
    size_t material;
    double width;
    bool is_open; // At both ends.
} layer;

static const layer SKIN = {"Skin", 0, SKIN_WIDTH, false}, SHIRT = {"N00_Tops_01", 1, 0.21, true},
                   COAT = {"winterCoat", 2, 0.23, true}, PLATE = {"Armor", 3, 0.25, false};

static void dress(const layer *layers, uint32_t count)
{
    sunder_mesh *meshes = xcalloc(count, sizeof *meshes);
    sunder_skinned_mesh *skins = xcalloc(count, sizeof *skins);
    const sunder_part_info *tube = NULL;
    for (uint32_t i = 0; i < count; i++) {
        tube = INFO(create_tube((tube_options){.width = layers[i].width}));
        meshes[i] = *tube->mesh;
        meshes[i].indices = (const uint32_t *)meshes[i].indices + 12 * layers[i].is_open;
        meshes[i].index_count -= 12 * layers[i].is_open;
        meshes[i].render_material = (uint32_t)layers[i].material;
        meshes[i].render_material_name = layers[i].name;
        skins[i] = (sunder_skinned_mesh){&meshes[i], tube->joints, tube->joint_count,
                                         .weights = {{tube->weights, 0}}};
        float(*own)[4] = xcalloc(tube->mesh->vertex_count, sizeof *own);
        for (uint32_t k = 0; k < tube->mesh->vertex_count; k++)
            own[k][0] = tube->joint_indices[4 * k];
        skins[i].joint_indices[0].data = own;
    }
    sunder_part *part = NULL;
    assert_ok(sunder_part_create(test.context, tube->skeleton, skins, count, &part));
    for (uint32_t i = 0; i < count; i++)
        free((void *)skins[i].joint_indices[0].data);
    free(meshes);
    free(skins);
    character_test.desc.leader = keep_part(part);
    new_character();
}

static uint32_t covering_of(uint32_t material)
{
    return sunder_character_asset_get_covering(character_test.asset, material);
}

// What a character shows, with its wounds carved.
static struct shown {
    sunder_part *part;
    const sunder_vec3 *points;
    const uint32_t *indices;
} shown;

static void show(void)
{
    sunder_part_destroy(shown.part);
    assert_ok(sunder_character_copy_part(test.context, character_test.character, &shown.part));
    shown.points = INFO(shown.part)->mesh->positions.data;
    shown.indices = INFO(shown.part)->mesh->indices;
}

static void forget_shown(void)
{
    sunder_part_destroy(shown.part);
    shown.part = NULL;
}

// The material that is seen from +Z at a point, or SUNDER_CORE - 1 if none is.
static uint32_t seen_at(double x, double y)
{
    uint32_t seen = SUNDER_CORE - 1;
    double nearest = -DBL_MAX;
    for (uint32_t i = 0; i < INFO(shown.part)->section_count; i++) {
        const sunder_section *section = &INFO(shown.part)->sections[i];
        for (uint32_t k = section->first_index; k < section->first_index + section->index_count; k += 3) {
            double weights[3], total = 0, z = 0;
            for (uint32_t j = 0; j < 3; j++) {
                sunder_vec3 a = shown.points[shown.indices[k + (j + 1) % 3]],
                            b = shown.points[shown.indices[k + (j + 2) % 3]];
                total += weights[j] = orient2d((dvec2){a.x, a.y}, (dvec2){b.x, b.y}, (dvec2){x, y});
                z += weights[j] * shown.points[shown.indices[k + j]].z;
            }
            if (minimum(weights[0], minimum(weights[1], weights[2])) >= 0 && total > 0 &&
                z / total > nearest) {
                nearest = z / total;
                seen = section->render_material;
            }
        }
    }
    return seen;
}

static double area_of(uint32_t material)
{
    double area = 0;
    for (uint32_t i = 0; i < INFO(shown.part)->section_count; i++) {
        const sunder_section *section = &INFO(shown.part)->sections[i];
        for (const uint32_t *at = shown.indices + section->first_index;
             section->render_material == material &&
             at < shown.indices + section->first_index + section->index_count;
             at += 3)
            area += length(area_normal(to_dvec3(shown.points[at[0]]), to_dvec3(shown.points[at[1]]),
                                       to_dvec3(shown.points[at[2]]))) /
                    2;
    }
    return area;
}

static bool is_shown_closed(void)
{
    uint64_t balance = 0;
    for (const uint32_t *at = shown.indices; at < shown.indices + INFO(shown.part)->mesh->index_count;
         at += 3)
        balance += triangle_balance(to_dvec3(shown.points[at[0]]), to_dvec3(shown.points[at[1]]),
                                    to_dvec3(shown.points[at[2]]));
    return !balance;
}

static void shoot(dvec3 at, double radius, bool carves)
{
    sunder_wound shot = sphere_wound(D(at.x, at.y, 1), radius, carves);
    shot.reach = D(0, 0, -1);
    assert_true(wound(shot));
}

static uint32_t list_wounds(sunder_wound_shape shapes[SUNDER_MAX_WOUNDS])
{
    return sunder_character_get_wounds(character_test.character, NULL, shapes);
}

static double distance_in_wound(const sunder_wound_shape *listed, dvec3 point)
{
    point = inverse_transform_point(&sunder_character_get_info(character_test.character)->transform, point);
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += square(dot(load3(listed->from_pose[i]), point) + listed->from_pose[i][3]);
    return sqrt(sum);
}

TEST(names_and_metalness_tell_coverings_unless_the_user_does)
{
    const layer layers[] = {SKIN, SHIRT, {"Wolf3D_Hair", 2, 0.6, true}, {"Mat.004", 3, 1, false}};
    dress(layers, 4);
    assert_true(covering_of(0) == SUNDER_COVERING_FLESH && covering_of(1) == SUNDER_COVERING_CLOTH &&
                covering_of(2) == SUNDER_COVERING_HAIR && covering_of(3) == SUNDER_COVERING_FLESH);
    sunder_covering given = {SUNDER_COVERING_FLESH, SHIRT.name};
    character_test.desc.coverings = &given;
    character_test.desc.covering_count = character_test.desc.metal_material_count = 1;
    character_test.desc.metal_materials = (uint32_t[]){3};
    new_character();
    assert_true(covering_of(1) == SUNDER_COVERING_FLESH && covering_of(3) == SUNDER_COVERING_ARMOUR);

    sunder_character_asset *copy = NULL;
    assert_ok(sunder_character_asset_copy(test.context, character_test.asset, &copy));
    assert_int_equal(sunder_character_asset_get_covering(copy, 3), SUNDER_COVERING_ARMOUR);
    assert_string_equal(sunder_character_asset_get_info(copy)->settings->coverings->name, SHIRT.name);
    sunder_character_asset_destroy(copy);
    assert_int_equal(sunder_character_asset_get_covering(NULL, 0), SUNDER_COVERING_FLESH);
    given.name = "Skim";
    assert_refused(sunder_character_asset_create(test.context, &character_test.desc, &copy),
                   SUNDER_INVALID_ARGUMENT, "did you mean \"Skin\"");
}

TEST(with_one_material_for_all_the_outer_shell_is_a_covering)
{
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    dress((layer[]){{"atlas", 0, SKIN_WIDTH, false}, {"atlas", 0, 0.24, true}}, 2);
    shoot(SPOT, 0.04, false);
    assert_int_equal(list_wounds(shapes), 1);
    assert_near(distance_in_wound(shapes, SPOT), 0, 1e-3);
    assert_close(shapes->unused[0], 0.02 / 0.04, 1e-3);
}

TEST(each_layer_has_a_wider_ragged_hole_and_only_flesh_has_tissue)
{
    for (int carves = 0; carves < 2; carves++) {
        const double radius = 0.035;
        dress((layer[]){COAT, SKIN, SHIRT}, 3);
        shoot(SPOT, radius, carves);
        show();
        double holes[3];
        for (uint32_t i = 0; i < 3; i++)
            holes[i] =
                (double[]){16 * SKIN_WIDTH + 2 * square(SKIN_WIDTH), 16 * SHIRT.width, 16 * COAT.width}[i] -
                area_of(i);
        assert_close(holes[0], PI * square(radius), 0.1);
        assert_true(holes[1] > 1.3 * holes[0] && holes[2] > 1.15 * holes[1] && holes[2] < 3 * holes[0]);
        assert_true(area_of(SUNDER_INTERIOR) + area_of(SUNDER_CORE) < 1.4 * 2 * PI * square(radius));

        // A circle of the wound's own radius crosses a ragged rim again and again.
        uint32_t crossings = 0;
        for (int i = 0, was_skin = 0; i <= 90; i++) {
            int is_skin =
                seen_at(radius * cos(i * PI / 45), SPOT.y + radius * sin(i * PI / 45)) < SUNDER_CORE - 1;
            crossings += i && is_skin != was_skin;
            was_skin = is_skin;
        }
        assert_true(crossings >= 6);
        assert_true(seen_at(0, SPOT.y) == SUNDER_INTERIOR || seen_at(0, SPOT.y) == SUNDER_CORE);
    }
    forget_shown();
}

TEST(the_specks_at_a_ragged_edge_are_no_limbs)
{
    random_stream rng = {3};
    dress((layer[]){SKIN, SHIRT, COAT}, 3);
    for (int i = 0; i < 24; i++) {
        dvec3 point = SPOT;
        point.x = random_between(&rng, -0.08, 0.08);
        point.y += random_between(&rng, -0.04, 0.04);
        if (i % 2 == 0)
            assert_ok(sunder_character_reset(test.context, character_test.character, 0));
        wound(sphere_wound(point, random_between(&rng, 0.02, 0.03), true));
        assert_int_equal(loose.count, 0);
    }
}

TEST(clothes_with_no_skin_under_them_still_hold_a_body)
{
    dress(&SHIRT, 1);
    shoot(SPOT, 0.03, true);
    show();
    assert_int_equal(seen_at(0, SPOT.y), SUNDER_INTERIOR);
    assert_true(area_of(SUNDER_CORE) > PI * square(0.03));
    forget_shown();
}

TEST(hair_and_thin_armour_do_not_bleed)
{
    const layer dry[] = {{"hair", 0, SKIN_WIDTH, false}, {"Sword", 0, 0.05, false}};
    character_test.rules[0].generated_levels = 3;
    for (size_t i = 0; i < COUNT_OF(dry); i++) {
        dress(&dry[i], 1);
        double whole = measure_body().volume;
        assert_ok(sunder_character_set_level(test.context, character_test.character, "upper", 3));
        shoot(D(0, 2.5, 0), 0.02, true);
        surface_sums after = measure_body();
        assert_true(after.interior_area == 0 && after.volume < whole);
        assert_near(after.bounds.max.z, dry[i].width / 2, 1e-4);
    }
}

TEST(each_generated_level_shows_more_flesh_from_the_front_and_a_closed_figure_stays_so)
{
    character_test.rules[0].generated_levels = 3;
    for (character_test.desc.seed = 0; character_test.desc.seed < 4; character_test.desc.seed++) {
        bool is_closed = character_test.desc.seed % 2;
        dress((layer[]){SKIN, is_closed ? PLATE : SHIRT}, 2);
        for (uint32_t level = 1, before = 0; level <= 3; level++) {
            assert_ok(sunder_character_set_level(test.context, character_test.character, "upper", level));
            show();
            uint32_t flesh = 0; // Of 20 by 50 samples of the bone's front.
            for (int i = 0; i < 1000; i++)
                flesh += seen_at(SKIN_WIDTH * ((i % 20 + 0.5) / 20 - 0.5),
                                 1 + (floor(i / 20.0) + 0.5) / 50) >= SUNDER_CORE;
            assert_true(flesh > before && flesh > 50 * level);
            assert_true(!is_closed || is_shown_closed());
            before = flesh;
        }
    }
    forget_shown();
}

// The default tube, with a thin upright strip of hair, material 1, before the whole of "upper".
static void hang_lock_of_hair(void)
{
    const sunder_part_info *tube = INFO(tube_part());
    sunder_vec3 points[42];
    uint32_t indices[120];
    for (uint32_t i = 0; i < COUNT_OF(points); i++)
        points[i] = V(i % 2 ? 0.01 : -0.01, 1.05 + 0.045 * floor(i / 2.0), 0.12);
    for (uint32_t i = 0; i < COUNT_OF(indices); i++)
        indices[i] = i / 6 * 2 + (uint32_t[]){0, 1, 2, 1, 3, 2}[i % 6];
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = points;
    mesh.vertex_count = COUNT_OF(points);
    mesh.indices = indices;
    mesh.index_count = COUNT_OF(indices);
    mesh.render_material = 1;
    mesh.render_material_name = "Hair";
    sunder_part *lock = NULL, *merged = NULL;
    assert_ok(sunder_part_create(test.context, tube->skeleton,
                                 &(sunder_skinned_mesh){&mesh, &tube->joints[1], .joint_count = 1}, 1,
                                 &lock));
    const sunder_merge_item items[] = {{.part = tube_part()}, {.part = keep_part(lock)}};
    assert_ok(sunder_merge(test.context, items, 2, NULL, &merged));
    character_test.desc.leader = keep_part(merged);
}

TEST(a_level_that_cuts_through_a_lock_of_hair_leaves_none_of_it_floating)
{
    uint32_t cut_locks = 0;
    character_test.rules[0].generated_levels = 3;
    hang_lock_of_hair();
    for (character_test.desc.seed = 0; character_test.desc.seed < 4; character_test.desc.seed++) {
        new_character();
        assert_ok(sunder_character_set_level(test.context, character_test.character, "upper", 3));
        show();
        bool has_ended = false;
        for (int i = 0; i < 20; i++) {
            bool is_hair = seen_at(0.001, 1.93 - 0.045 * i) == 1;
            assert_false(is_hair && has_ended);
            has_ended |= !is_hair;
        }
        cut_locks += has_ended;
    }
    assert_true(cut_locks > 0);
    forget_shown();
}

TEST(a_face_is_stored_once_however_many_levels_show_it)
{
    uint32_t shown_indices = 0;
    character_test.rules[0].generated_levels = 8;
    bake_character();
    for (uint32_t level = 0; level <= 8; level++) {
        assert_ok(sunder_character_set_level(test.context, character_test.character, "upper", level));
        show();
        shown_indices += INFO(shown.part)->mesh->index_count;
    }
    uint32_t with_levels =
        INFO(sunder_character_asset_get_info(character_test.asset)->part)->mesh->index_count;
    character_test.rules[0].generated_levels = 0;
    bake_character();
    assert_true(with_levels -
                    INFO(sunder_character_asset_get_info(character_test.asset)->part)->mesh->index_count <
                shown_indices / 2);
    forget_shown();
}

static void hit_at(sunder_context *context, sunder_hit hit)
{
    uint32_t bone;
    assert_ok(sunder_character_hit(context, character_test.character, &hit, &bone));
    assert_int_not_equal(bone, SUNDER_NONE);
}

TEST(the_first_hit_wounds_where_it_meets_the_posed_skin)
{
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    size_t size;
    new_character();
    set_bent_pose(PI / 2, translation(D(5, 0, 0)), 0);
    const dvec3 spot = D(3.5, 2.03, 0.1);
    sunder_hit hit = {D(spot.x, spot.y, 3), D(0, 0, -6), .amount = 1, .leaves_no_wound = true};
    hit_at(test.context, hit);
    assert_int_equal(list_wounds(shapes), 0);
    hit.leaves_no_wound = false;
    hit.wound_radius = 0.03f;
    hit_at(test.context, hit);
    assert_int_equal(list_wounds(shapes), 1);
    assert_near(distance_in_wound(shapes, spot), 0, 1e-3);
    assert_near(distance_in_wound(shapes, add(spot, D(0.03, 0, 0))), 1, 1e-3);

    // A second hit there widens it, and a point beside the skin wounds that.
    hit.wound_radius = 0;
    hit_at(test.context, hit);
    assert_true(list_wounds(shapes) == 1 && distance_in_wound(shapes, add(spot, D(0.03, 0, 0))) < 0.9);
    hit_at(test.context, (sunder_hit){D(5.15, 1.4, 0), .radius = 0.1, .amount = 1});
    assert_true(list_wounds(shapes) == 2 && distance_in_wound(&shapes[1], D(5.1, 1.4, 0)) < 0.1);

    sunder_part *plain = NULL;
    assert_ok(sunder_character_copy_uncarved_part(test.context, character_test.character, &plain));
    assert_int_equal(INFO(plain)->section_count, 1);
    sunder_part_destroy(plain);

    void *saved = save_character(&size);
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    assert_ok(sunder_character_restore(test.context, character_test.character, saved, size));
    assert_true(list_wounds(shapes) == 2 && distance_in_wound(shapes, spot) < 1e-3);
    free(saved);
    hit.wound_radius = -1;
    assert_refused(sunder_character_hit(test.context, character_test.character, &hit, NULL),
                   SUNDER_INVALID_ARGUMENT, "wound_radius");
}

TEST(hits_after_the_first_allocate_nothing_even_past_the_limit_of_wounds)
{
    tally counts = {0};
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    sunder_context *context = tallied_context(&counts);
    sunder_character *character = NULL;
    new_character();
    assert_ok(sunder_character_create(context, &(sunder_character_desc){.asset = character_test.asset},
                                      &character));
    size_t calls = counts.calls + 1;
    for (int i = 0; i < 2 * SUNDER_MAX_WOUNDS; i++)
        assert_ok(sunder_character_hit(
            context, character, &(sunder_hit){D(0, 0.1 + 0.12 * i, 1), D(0, 0, -2), .amount = 1}, NULL));
    assert_true(counts.calls == calls &&
                sunder_character_get_wounds(character, NULL, shapes) == SUNDER_MAX_WOUNDS);
    sunder_character_destroy(character);
    sunder_context_destroy(context);
}

RUN_IN_EACH_COMBINE_MODE()
