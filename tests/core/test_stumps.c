// The layers of stumps and slices. The characters are prisms up the Y axis, along which their bones run.
#include "cut_fixture.h"

#include "geometry/polygon.h"
#include "measure.h"
#include "watertight.h"

#define MOST_SIDES 40

// A prism up the Y axis, on the tube's bones.
typedef struct prism_shape {
    double radius;
    uint32_t sides;
    double roughness; // Its corners lie up to this fraction of the radius further in.
    double bottom, top, x;
    bool is_open; // At both ends.
} prism_shape;

static sunder_part *create_shaped_prism(const char *name, uint32_t material, prism_shape prism)
{
    static const float HEIGHTS[6] = {0, 0.125f, 0.375f, 0.625f, 0.875f, 1};
    const uint32_t sides = prism.sides;
    sunder_vec3 points[6 * MOST_SIDES + 2] = {V(prism.x, prism.bottom, 0), V(prism.x, prism.top, 0)};
    float joint_indices[COUNT_OF(points)][4] = {{0}}, weights[COUNT_OF(points)][4] = {{1}, {1}};
    uint32_t indices[36 * MOST_SIDES], count = 0;
    sunder_joint joints[4];
    random_stream rng = {sides};
    for (uint32_t i = 0; i < 4; i++)
        joints[i] =
            (sunder_joint){i, affine_to_matrix((affine){AFFINE_IDENTITY.linear, D(0, -(double)i, 0)})};
    for (uint32_t i = 0; i < sides; i++) {
        double reach = prism.radius * (1 - prism.roughness * random_unit(&rng)), angle = 2 * PI * i / sides;
        uint32_t here = 2 + 6 * i, next = 2 + 6 * ((i + 1) % sides);
        for (uint32_t k = 0; k < 6; count += k < 5 || !prism.is_open ? 6 : 0, k++) {
            double height = prism.bottom + HEIGHTS[k] * (prism.top - prism.bottom);
            points[here + k] = V(prism.x + reach * cos(angle), height, reach * sin(angle));
            joint_indices[here + k][0] = (float)floor(minimum(height, prism.top - 0.01));
            weights[here + k][0] = 1;
            memcpy(indices + count,
                   k < 5
                       ? (uint32_t[]){here + k, here + k + 1, next + k + 1, here + k, next + k + 1, next + k}
                       : (uint32_t[]){0, here, next, 1, next + 5, here + 5},
                   6 * sizeof *indices);
        }
    }
    joint_indices[0][0] = joint_indices[2][0];
    joint_indices[1][0] = joint_indices[7][0];
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = points;
    mesh.vertex_count = 2 + 6 * sides;
    mesh.indices = indices;
    mesh.index_count = count;
    mesh.render_material = material;
    mesh.render_material_name = name;
    sunder_skinned_mesh skin = {&mesh, joints, 4, {{joint_indices, 0}}, .weights = {{weights, 0}}};
    sunder_part *part = NULL;
    assert_ok(sunder_part_create(test.context, INFO(character_test.desc.leader)->skeleton, &skin, 1, &part));
    return keep_part(part);
}

// A closed one that is as long as the tube.
static sunder_part *create_prism(const char *name, uint32_t material, double radius, uint32_t sides,
                                 double roughness)
{
    return create_shaped_prism(name, material, (prism_shape){radius, sides, roughness, .top = 4});
}

typedef enum cut_way {
    BY_SEVER,
    BY_SLICE,
    BY_SEVER_AFTER_SLICE,
    BY_SLICE_OF_LIMB,
    CUT_WAYS
} cut_way;

// Cuts a new character across at a height of 2 m, or just under that with a blade. Returns what is above.
static const sunder_limb *cut_across(cut_way way, const char *tag)
{
    sunder_blade blade = blade_at(D(0, 1.99, 0), D(0, 1, 0), 0);
    new_character();
    if (way == BY_SLICE)
        return slice(blade) ? *loose.items : NULL;
    if (way == BY_SEVER_AFTER_SLICE)
        assert_true(slice(blade_at(D(0, 3.8, 0), D(0, 1, 0), 0)));
    const sunder_limb *limb = sever(way == BY_SLICE_OF_LIMB ? "upper" : "lower", &(sunder_kick){.tag = tag});
    if (way != BY_SLICE_OF_LIMB)
        return limb;
    assert_ok(sunder_limb_slice(test.context, limb, &limb->transform, &blade, &limb));
    return limb->transform.position.y > 2 ? limb : limb->next;
}

static dvec3 limb_corner(const sunder_limb *limb, uint32_t corner)
{
    return transform_point(&limb->transform, section_point(limb->mesh, corner));
}

typedef struct seen_point {
    uint32_t material;
    double height;
    dvec3 color; // Of one corner of the face.
} seen_point;

// What an eye sees of a limb from straight below.
static seen_point look_from_below(const sunder_limb *limb, double x, double z)
{
    seen_point seen = {NONE, DBL_MAX, splat(0)};
    const plane_axes up = axes_from_normal(D(0, 1, 0));
    for (const sunder_section *at = limb->sections; at < limb->sections + limb->section_count; at++) {
        for (uint32_t i = at->first_index; i < at->first_index + at->index_count; i += 3) {
            const dvec3 corners[3] = {limb_corner(limb, i), limb_corner(limb, i + 1),
                                      limb_corner(limb, i + 2)};
            double height;
            if (su_intersect_line(&up, D(x, 0, z), corners, &height) && height < seen.height)
                seen = (seen_point){at->render_material, height,
                                    load3(section_attribute(limb->mesh, limb->mesh->colors[0], i))};
        }
    }
    return seen;
}

static void assert_watertight(const sunder_limb *limb)
{
    uint64_t balance = 0;
    for (uint32_t i = 0; i < limb->mesh->index_count; i += 3)
        balance += triangle_balance(section_point(limb->mesh, i), section_point(limb->mesh, i + 1),
                                    section_point(limb->mesh, i + 2));
    assert_int_equal(balance, 0);
}

TEST(every_kind_of_cut_shows_skin_and_fat_round_muscle_round_a_bone_with_marrow)
{
    character_test.desc.leader = create_prism("skin", 0, 0.1, 32, 0);
    for (cut_way way = 0; way < CUT_WAYS; way++) {
        const sunder_limb *limb = cut_across(way, "blade");
        seen_point skin = look_from_below(limb, 0.098, 1e-4), fat = look_from_below(limb, 0.094, 1e-4),
                   muscle = look_from_below(limb, 0.05, 1e-4), bone = look_from_below(limb, 0.015, 1e-4),
                   marrow = look_from_below(limb, 0.002, 1e-4);
        assert_true(skin.material == SUNDER_CORE && fat.material == SUNDER_CORE &&
                    muscle.material == SUNDER_INTERIOR);
        assert_true(bone.material == SUNDER_CORE && marrow.material == SUNDER_CORE);
        assert_true(bone.color.y > 3 * marrow.color.y && bone.height < skin.height - 0.02 &&
                    muscle.height > skin.height - 0.005);
        assert_watertight(limb);
    }
}

TEST(a_bone_stands_out_along_itself_and_not_across_the_blade)
{
    character_test.desc.leader = create_prism("skin", 0, 0.1, 32, 0);
    new_character();
    assert_true(slice(blade_at(D(0, 2.5, 0), D(0.6, 0.8, 0), 0)));
    const sunder_limb *limb = *loose.items;
    uint32_t standing = 0;
    for (uint32_t i = 0; i < limb->mesh->index_count; i++) {
        dvec3 point = limb_corner(limb, i);
        if (0.6 * point.x + 0.8 * (point.y - 2.5) > -0.015)
            continue;
        standing++;
        assert_true(hypot(point.x, point.z) < 0.025);
    }
    assert_true(standing > 0);
}

TEST(a_cut_along_a_bone_lays_its_length_bare)
{
    new_character();
    assert_true(slice(blade_at(D(0.001, 0, 0), D(1, 0, 0), 0)));
    const sunder_limb *limb = *loose.items;
    const sunder_section *core = &limb->sections[limb->section_count - 1];
    core -= core->render_material != SUNDER_CORE;
    double area = 0;
    for (uint32_t i = core->first_index; i < core->first_index + core->index_count; i += 3)
        if (fabs(limb_corner(limb, i).z) < 0.04)
            area -=
                area_normal(limb_corner(limb, i), limb_corner(limb, i + 1), limb_corner(limb, i + 2)).x / 2;
    // A strip of at least 3 m by 3 cm.
    assert_true(area > 3 * 0.03 && area < 4 * 0.08);
}

TEST(a_blast_or_a_bullet_tears_the_skin_and_a_blade_does_not)
{
    static const char *const TAGS[] = {NULL, "blade", "blast", "Big_Bullet"};
    for (uint32_t i = 0; i < 2 * COUNT_OF(TAGS); i++) {
        surface_sums limb = measure_limb(cut_across(i % 2 ? BY_SEVER_AFTER_SLICE : BY_SEVER, TAGS[i / 2])),
                     body = measure_body();
        bool tears = i / 2 >= 2;
        assert_true(tears ? body.skin_bounds.max.y > 2.02 && limb.skin_bounds.min.y < 1.98
                          : body.skin_bounds.max.y < 2.00001 && limb.skin_bounds.min.y > 1.99999);
        assert_close(body.volume, 2 * TUBE_AREA, 1e-5);
        assert_close(limb.volume, (i % 2 ? 1.8 : 2) * TUBE_AREA, 1e-5);
    }
}

TEST(a_hit_tears_and_its_stump_stays_torn_in_a_snapshot_and_in_a_copy)
{
    size_t size;
    sunder_character *other;
    sunder_hit hit = {D(0, 2.5, 0), .radius = 0.2, .amount = 100, .leaves_no_wound = true};
    new_character();
    assert_ok(sunder_character_hit(test.context, character_test.character, &hit, NULL));
    double height = measure_body().skin_bounds.max.y;
    assert_true(height > 2.02 && height < 2.1);
    void *saved = save_character(&size);
    assert_ok(sunder_character_create(test.context, &(sunder_character_desc){.asset = character_test.asset},
                                      &other));
    assert_ok(sunder_character_restore(test.context, other, saved, size));
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    assert_ok(sunder_character_copy_damage(test.context, character_test.character, other));
    assert_near(measure_body().skin_bounds.max.y, height, 0);
    sunder_character_destroy(other);
    free(saved);
}

TEST(a_sleeve_and_hair_are_closed_with_their_own_material_behind_the_flesh)
{
    const sunder_covering coverings[] = {
        {SUNDER_COVERING_FLESH, "a"}, {SUNDER_COVERING_CLOTH, "b"}, {SUNDER_COVERING_HAIR, "c"}};
    character_test.desc.leader =
        merge_parts(NULL, create_prism("a", 0, 0.1, 16, 0), create_prism("b", 1, 0.12, 16, 0),
                    create_prism("c", 2, 0.14, 16, 0), NULL);
    character_test.desc.coverings = coverings;
    character_test.desc.covering_count = COUNT_OF(coverings);
    for (cut_way way = 0; way < CUT_WAYS; way++) {
        const sunder_limb *limb = cut_across(way, NULL);
        assert_true(look_from_below(limb, 0.05, 1e-4).material == SUNDER_INTERIOR &&
                    look_from_below(limb, 0.115, 1e-4).material == 1 &&
                    look_from_below(limb, 0.135, 1e-4).material == 2);
        assert_watertight(limb);
        double length = way == BY_SEVER ? 2 : way == BY_SEVER_AFTER_SLICE ? 1.8 : 2.01;
        assert_close(measure_limb(limb).volume, length * 8 * sin(PI / 8) * (0.01 + 0.0144 + 0.0196), 1e-5);
    }
}

TEST(a_sleeve_with_no_skin_under_it_holds_the_flesh)
{
    character_test.desc.leader =
        merge_parts(NULL, create_prism("shirt", 0, 0.1, 16, 0), create_prism("coat", 1, 0.12, 16, 0), NULL);
    character_test.desc.coverings =
        (const sunder_covering[]){{SUNDER_COVERING_CLOTH, "shirt"}, {SUNDER_COVERING_CLOTH, "coat"}};
    character_test.desc.covering_count = 2;
    for (cut_way way = 0; way < CUT_WAYS; way++) {
        const sunder_limb *limb = cut_across(way, NULL);
        assert_true(look_from_below(limb, 0.05, 1e-4).material == SUNDER_INTERIOR &&
                    look_from_below(limb, 0.115, 1e-4).material == 1);
    }
}

// A part with this one above a closed prism that ends at 1.75 m, and below one that begins at 2.25 m.
static sunder_part *put_between_prisms(sunder_part *middle)
{
    return merge_parts(NULL, create_shaped_prism("skin", 0, (prism_shape){0.1, 16, .top = 1.75}), middle,
                       create_shaped_prism("skin", 0, (prism_shape){0.1, 16, .bottom = 2.25, .top = 4}),
                       NULL);
}

// Slices a new character at a slant, through both ends of a sleeve round the joint at 2 m.
static seen_point look_into_sliced_sleeve(double z)
{
    new_character();
    assert_true(slice(blade_at(D(0, 2.01, 0), D(-1.5, 1, 0), 0)));
    seen_point seen = {NONE, DBL_MAX, splat(0)};
    for (uint32_t i = 0; seen.height == DBL_MAX && i < loose.count; i++)
        seen = look_from_below(loose.items[i], 1e-3, z);
    return seen;
}

TEST(a_sleeve_that_is_a_sheet_holds_flesh_when_a_slice_runs_through_its_ends)
{
    // Its two holes have half of its area.
    const prism_shape sleeve = {0.3, 16, .bottom = 1.7, .top = 2.3, .is_open = true};
    character_test.desc.leader = put_between_prisms(create_shaped_prism("sleeve", 1, sleeve));
    seen_point muscle = look_into_sliced_sleeve(0.2);
    assert_true(muscle.material == SUNDER_INTERIOR && muscle.height < 2.1);

    // Round an arm it stays open.
    character_test.desc.leader = merge_parts(NULL, create_prism("skin", 0, 0.2, 16, 0),
                                             create_shaped_prism("sleeve", 1, sleeve), NULL);
    assert_true(look_into_sliced_sleeve(0.1).height < 2.1);
    assert_true(look_into_sliced_sleeve(0.25).height == DBL_MAX);
}

TEST(a_joint_between_two_closed_shells_has_a_stump_on_each)
{
    character_test.desc.leader =
        merge_parts(NULL, create_shaped_prism("skin", 0, (prism_shape){0.1, 16, .top = 2}),
                    create_shaped_prism("skin", 0, (prism_shape){0.09, 15, .bottom = 2.001, .top = 4}), NULL);
    for (int is_torn = 0; is_torn < 2; is_torn++) {
        new_character();
        surface_sums whole = measure_body();
        assert_near(whole.interior_area, 0, 0);
        const sunder_limb *limb = sever("lower", &(sunder_kick){.tag = is_torn ? "blast" : NULL});
        seen_point muscle = look_from_below(limb, 0.04, 1e-4);
        assert_true(muscle.material == SUNDER_INTERIOR && muscle.height < 2.001);
        assert_int_equal(look_from_below(limb, 0.002, 1e-4).material, SUNDER_CORE);
        assert_watertight(limb);
        surface_sums body = measure_body();
        assert_true(body.interior_area > PI * 0.05 * 0.05 && body.bounds.max.y > 2.02);
        assert_close(body.volume + measure_limb(limb).volume, whole.volume, 1e-5);
    }
}

static void assert_pouch_has_no_flesh(double radius)
{
    const prism_shape pouch = {radius, 8, .bottom = 1.9, .top = 2.1, .x = 0.25 + radius};
    character_test.desc.leader =
        merge_parts(NULL, create_prism("atlas", 0, 0.1, 16, 0), create_shaped_prism("atlas", 0, pouch), NULL);
    new_character();
    assert_true(slice(blade_at(D(0, 1.99, 0), D(0, 1, 0), 0)));
    uint32_t seen = NONE;
    for (uint32_t i = 0; i < loose.count; i++)
        seen = min_u32(seen, look_from_below(loose.items[i], 0.29, 1e-4).material);
    assert_int_equal(seen, 0);
}

TEST(a_pouch_or_a_large_pack_with_no_bone_in_it_has_no_flesh)
{
    assert_pouch_has_no_flesh(0.03);
    assert_pouch_has_no_flesh(0.3);
}

TEST(a_slice_through_a_hidden_hole_leaves_no_open_edge)
{
    const prism_shape buried = {0.05, 9, .bottom = 0.1, .top = 3.9, .is_open = true};
    character_test.desc.leader =
        merge_parts(NULL, create_prism("skin", 0, 0.1, 16, 0), create_shaped_prism("skin", 0, buried), NULL);
    new_character();
    assert_true(slice(blade_at(D(0.01, 0, 0), D(1, 0, 0), 0)) && loose.count > 0);
    for (uint32_t i = 0; i < loose.count; i++)
        assert_watertight(loose.items[i]);
}

TEST(a_cap_of_cloth_has_an_area_in_its_texture)
{
    character_test.desc.leader =
        merge_parts(NULL, create_prism("skin", 0, 0.1, 16, 0), create_prism("coat", 1, 0.12, 16, 0), NULL);
    for (cut_way way = 0; way < CUT_WAYS; way++) {
        const sunder_limb *limb = cut_across(way, NULL);
        uint32_t count = 0;
        for (uint32_t i = 0; i < limb->mesh->index_count; i += 3) {
            dvec3 uvs[3], normal = area_normal(limb_corner(limb, i), limb_corner(limb, i + 1),
                                               limb_corner(limb, i + 2));
            if (normal.y > -1e-4)
                continue;
            for (uint32_t k = 0; k < 3; k++) {
                const float *uv = section_attribute(limb->mesh, limb->mesh->uvs[0], i + k);
                uvs[k] = D(uv[0], uv[1], 0);
            }
            assert_true(length(area_normal(uvs[0], uvs[1], uvs[2])) > 0);
            count++;
        }
        assert_true(count > 0);
    }
}

TEST(a_machine_is_grey_and_has_coloured_wires)
{
    character_test.desc.interior = SUNDER_INTERIOR_MACHINE;
    for (cut_way way = 0; way < CUT_WAYS; way++) {
        const sunder_limb *limb = cut_across(way, NULL);
        uint32_t blue = 0;
        for (uint32_t i = 0; i < limb->mesh->index_count; i++) {
            const float *color = section_attribute(limb->mesh, limb->mesh->colors[0], i);
            blue += color[2] > 4 * color[0] && limb_corner(limb, i).y < 1.98;
        }
        assert_true(blue > 0);
        assert_watertight(limb);
    }
    const float *color = sunder_character_asset_get_info(character_test.asset)->settings->interior_color;
    assert_close(color[0], color[2], 0.2);
    character_test.desc.interior = 2;
    assert_refused(
        sunder_character_asset_create(test.context, &character_test.desc, &(sunder_character_asset *){0}),
        SUNDER_INVALID_ARGUMENT, "sunder_interior_kind");
}

TEST(stumps_of_any_outline_are_closed_and_keep_the_volume)
{
    random_stream rng = {5};
    for (uint32_t sides = 3; sides <= MOST_SIDES; sides += 3) {
        character_test.desc.leader = create_prism("skin", 0, random_between(&rng, 0.02, 0.3), sides, 0.85);
        character_test.desc.interior = sides / 3 % 2;
        new_character();
        double volume = measure_body().volume;
        const sunder_limb *torn = sever("tip", &(sunder_kick){.tag = "blast"});
        double slope = random_between(&rng, -1, 1);
        assert_true(slice(blade_at(D(0, 1.6, 0), D(slope, 1, 0.2), 0)) && loose.count == 1);
        assert_watertight(torn);
        assert_watertight(*loose.items);
        assert_close(measure_body().volume + measure_limb(*loose.items).volume + measure_limb(torn).volume,
                     volume, 1e-5);
    }
}

// Asserts that nineteen in twenty parts of the tissue's area have UVs of the one density, within a fifth.
static void assert_even_tissue_uvs(const sunder_limb *limb)
{
    double total = 0, even = 0;
    for (const sunder_section *at = limb->sections; at < limb->sections + limb->section_count; at++) {
        for (uint32_t i = at->first_index;
             at->render_material >= SUNDER_CORE && i < at->first_index + at->index_count; i += 3) {
            dvec3 uvs[3];
            for (uint32_t k = 0; k < 3; k++) {
                const float *uv = section_attribute(limb->mesh, limb->mesh->uvs[0], i + k);
                uvs[k] = D(uv[0], uv[1], 0);
            }
            double area = length(
                       area_normal(limb_corner(limb, i), limb_corner(limb, i + 1), limb_corner(limb, i + 2))),
                   density = sqrt(length(area_normal(uvs[0], uvs[1], uvs[2])) / area);
            total += area;
            even += fabs(density / SUNDER_INTERIOR_REPEATS - 1) < 0.2 ? area : 0;
        }
    }
    assert_true(total > 0 && even > 0.95 * total);
}

TEST(caps_levels_and_wounds_have_one_density_of_uvs)
{
    for (cut_way way = 0; way < CUT_WAYS; way++)
        assert_even_tissue_uvs(cut_across(way, "blast"));
    character_test.rules[1].generated_levels = 3;
    for (int is_wounded = 0; is_wounded < 2; is_wounded++) {
        new_character();
        assert_ok(
            sunder_character_set_level(test.context, character_test.character, "lower", is_wounded ? 0 : 3));
        for (int i = 0; is_wounded && i < 4; i++)
            assert_true(wound(sphere_wound(D(0.1, 2.3 + 0.3 * i, 0), 0.02 * (i + 1), true)));
        assert_even_tissue_uvs(sever("lower", NULL));
    }
}

TEST(a_saved_asset_is_smaller_than_its_vertices_and_indices)
{
    for (int i = 0; i < 3; i++)
        character_test.rules[i].generated_levels = 2;
    character_test.desc.combine = SUNDER_COMBINE_MERGE;
    bake_character();
    const sunder_part *part = sunder_character_asset_get_info(character_test.asset)->part;
    assert_true((double)sunder_character_asset_blob_size(character_test.asset) <
                0.7 * (double)sunder_part_blob_size(part));
}

RUN_IN_EACH_COMBINE_MODE()
