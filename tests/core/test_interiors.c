// The textures, colours and UVs of cut faces.
#include "check.h"

enum {
    SIDE = 128
};

static uint8_t colors[SIDE][SIDE][4], normals[SIDE][SIDE][4];

// The mean difference in green between column or row `at` and the next, which wraps around.
static double step_across(uint8_t image[SIDE][SIDE][4], bool is_along_u, int at)
{
    double sum = 0;
    for (int i = 0, next = (at + 1) % SIDE; i < SIDE; i++)
        sum +=
            is_along_u ? abs(image[i][at][1] - image[i][next][1]) : abs(image[at][i][1] - image[next][i][1]);
    return sum / SIDE;
}

static double largest_inner_step(uint8_t image[SIDE][SIDE][4], bool is_along_u)
{
    double largest = 0;
    for (int at = 0; at + 1 < SIDE; at++)
        largest = maximum(largest, step_across(image, is_along_u, at));
    return largest;
}

TEST(each_preset_has_textures_that_tile_with_unit_normals_that_average_to_flat)
{
    const char *name;
    for (uint32_t i = 0; (name = sunder_material_preset_name(i)); i++) {
        sunder_material material;
        assert_ok(sunder_material_preset(test.context, name, &material));
        assert_string_equal(sunder_interior_get_info(material.interior_kind)->name, name);
        assert_ok(sunder_interior_make_textures(test.context, material.interior_kind, SIDE, &colors[0][0][0],
                                                &normals[0][0][0]));
        for (int is_along_u = 0; is_along_u < 2; is_along_u++) {
            assert_true(largest_inner_step(colors, is_along_u) > 0);
            assert_true(step_across(colors, is_along_u, SIDE - 1) <
                        1.2 * largest_inner_step(colors, is_along_u));
            assert_true(step_across(normals, is_along_u, SIDE - 1) <
                        1.2 * largest_inner_step(normals, is_along_u));
        }
        dvec3 mean = splat(0);
        for (int k = 0; k < SIDE * SIDE; k++) {
            const uint8_t *pixel = normals[k / SIDE][k % SIDE];
            dvec3 normal = sub(scale((dvec3){pixel[0], pixel[1], pixel[2]}, 1 / 127.5), splat(1));
            assert_near(length(normal), 1, 0.01);
            mean = add_scaled(mean, normal, 1.0 / (SIDE * SIDE));
        }
        assert_true(fabs(mean.x) + fabs(mean.y) < 0.02 && mean.z > 0.8);
        if (material.interior_kind == SUNDER_TEXTURE_WOOD)
            assert_true(4 * largest_inner_step(colors, true) < largest_inner_step(colors, false));
    }
    uint8_t pixel[4];
    assert_refused(sunder_interior_make_textures(test.context, 1000, 1, pixel, pixel),
                   SUNDER_INVALID_ARGUMENT, "kind");
    assert_refused(sunder_interior_make_textures(test.context, 1, 0, pixel, pixel), SUNDER_INVALID_ARGUMENT,
                   "size");
}

static sunder_material the_material;

static void use_preset(const char *name)
{
    assert_ok(sunder_material_preset(test.context, name, &the_material));
    test.desc.materials = &the_material;
    test.desc.material_count = 1;
}

// The colour inside the middle one of 27 cubes, which has no surface of its own, under a surface of one
// colour.
static dvec3 inside_of(dvec3 surface)
{
    sunder_vec3 tints[27];
    sunder_albedo albedo = sunder_albedo_default();
    store3(albedo.color, surface);
    fracture_model();
    assert_ok(sunder_breakable_tint_interiors(test.context, test.breakable, &albedo, 1, tints));
    return to_dvec3(tints[sunder_breakable_find_chunk(test.breakable, splat(1.5), 0)]);
}

TEST(an_inside_takes_after_a_bare_surface_and_not_after_paint)
{
    const dvec3 oak = {0.07, 0.04, 0.02}, sandstone = {0.55, 0.38, 0.2};
    const dvec3 paints[] = {{0.02, 0.1, 0.6}, {0.6, 0.02, 0.02}, {0.05, 0.4, 0.08}};
    add_box(0, 0, 0, 3, 3, 3);
    add_grid_sites((box){splat(0), splat(3)}, 3, 3, 3);
    use_preset("wood");
    assert_true(inside_of(oak).x > oak.x && inside_of(oak).x < 3 * oak.x);
    use_preset("stone");
    assert_true(dot(normalize(inside_of(sandstone)), normalize(sandstone)) > 0.999);
    static const char *const NAMES[] = {"wood", "stone", "brick", "concrete", "plaster"};
    for (size_t i = 0; i < COUNT_OF(NAMES) * COUNT_OF(paints); i++) {
        use_preset(NAMES[i / COUNT_OF(paints)]);
        assert_true(same_point(inside_of(paints[i % COUNT_OF(paints)]), load3(the_material.interior_color)));
    }
    use_preset("wood");
    the_material.interior_color[1] = 0.1f;
    assert_true(same_point(inside_of(oak), load3(the_material.interior_color)));
}

TEST(each_chunk_is_tinted_by_its_own_part_of_an_atlas)
{
    static const uint8_t DARK_AND_PALE[] = {60, 42, 26, 255, 230, 195, 140, 255};
    add_box(0, 0, 0, 2, 1, 1);
    add_grid_sites((box){splat(0), {2, 1, 1}}, 2, 1, 1);
    for (shape_vertex *vertex = test.model.vertices; vertex < test.model.vertices + test.model.count;
         vertex++)
        vertex->uv[0] = 0.01f + 0.49f * vertex->position.x;
    use_preset("wood");
    fracture_model();
    sunder_albedo albedo = sunder_albedo_default();
    albedo.pixels = DARK_AND_PALE;
    albedo.width = 2;
    sunder_vec3 tints[2];
    assert_refused(sunder_breakable_tint_interiors(test.context, test.breakable, &albedo, 1, tints),
                   SUNDER_INVALID_ARGUMENT, "height");
    albedo.height = 1;
    assert_ok(sunder_breakable_tint_interiors(test.context, test.breakable, &albedo, 1, tints));
    uint32_t left = sunder_breakable_find_chunk(test.breakable, splat(0), 0);
    assert_true(tints[left].x < 0.2f && tints[1 - left].x > 0.7f);
}

static dvec3 uv_at(const sunder_mesh *section, unsigned set, uint32_t corner)
{
    const float *uv = section_attribute(section, section->uvs[set], corner);
    return (dvec3){uv[0], uv[1], 0};
}

TEST(the_fibres_of_wood_run_along_the_beam)
{
    add_box(0, 0, 0, 0.2, 0.25, 3);
    use_preset("wood");
    test.desc.chunk_count = 12;
    fracture_model();
    sunder_mesh section = sunder_mesh_default();
    uint32_t checked = 0;
    for (uint32_t i = 0; sunder_breakable_get_section(test.breakable, i, &section); i++) {
        for (uint32_t k = 0; section.render_material == SUNDER_INTERIOR && k < section.index_count; k += 3) {
            dvec3 a = sub(section_point(&section, k + 1), section_point(&section, k)),
                  b = sub(section_point(&section, k + 2), section_point(&section, k)),
                  normal = normalize(cross(a, b));
            if (length(cross(a, b)) < 1e-3 || fabs(normal.z) > 0.9)
                continue;
            // V stays the same along this direction.
            dvec3 fibres = sub(scale(a, uv_at(&section, 0, k + 2).y - uv_at(&section, 0, k).y),
                               scale(b, uv_at(&section, 0, k + 1).y - uv_at(&section, 0, k).y));
            assert_true(fabs(dot(normalize(fibres), normalize(project_on_plane(unit_axis(2), normal)))) >
                        0.99);
            checked++;
        }
    }
    assert_true(checked > 10);
}

// Draws each triangle of a chunk into a lightmap, and asserts that no texel is drawn twice.
static void assert_lightmap_is_unique(const sunder_breakable *breakable, uint32_t index)
{
    static bool is_taken[SIDE][SIDE];
    memset(is_taken, 0, sizeof is_taken);
    const sunder_chunk *chunk = sunder_breakable_get_chunk(breakable, index);
    sunder_mesh section = sunder_mesh_default();
    double interior_area = 0;
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        sunder_breakable_get_section(breakable, chunk->first_section + i, &section);
        assert_true(section.uvs[1].data && section.tangents.data);
        for (uint32_t k = 0; k < section.index_count; k += 3) {
            dvec3 corners[3] = {uv_at(&section, 1, k), uv_at(&section, 1, k + 1), uv_at(&section, 1, k + 2)};
            box bounds = box_of_points(corners, 3);
            assert_true(box_contains((box){splat(0), splat(1)}, bounds));
            assert_near(length(load3(section_attribute(&section, section.tangents, k))), 1, 1e-5);
            double area = area_normal(corners[0], corners[1], corners[2]).z;
            interior_area += section.render_material == SUNDER_INTERIOR ? fabs(area) / 2 : 0;
            for (int y = (int)(bounds.min.y * SIDE); y < bounds.max.y * SIDE; y++) {
                for (int x = (int)(bounds.min.x * SIDE); x < bounds.max.x * SIDE; x++) {
                    dvec3 point = {(x + 0.43) / SIDE, (y + 0.57) / SIDE, 0};
                    bool is_inside = true;
                    for (int edge = 0; edge < 3; edge++)
                        is_inside &= area_normal(corners[edge], corners[(edge + 1) % 3], point).z * area > 0;
                    assert_false(is_inside && is_taken[y][x]);
                    is_taken[y][x] |= is_inside;
                }
            }
        }
    }
    assert_true(interior_area > 0.02);
}

TEST(added_faces_get_tangents_and_lightmap_uvs_that_overlap_nothing_of_their_chunk)
{
    // The cube's sides fill a lightmap of three by two squares.
    float lightmap[36][2], tangents[36][4] = {{0}};
    add_box(0, 0, 0, 1, 1, 1);
    for (unsigned i = 0; i < 36; i++) {
        unsigned side = i / 6, row = side / 3, axis = side / 2;
        dvec3 position = to_dvec3(test.model.vertices[i].position);
        lightmap[i][0] = (float)((side % 3 + component(position, (axis + 1) % 3)) / 3);
        lightmap[i][1] = (float)((row + component(position, (axis + 2) % 3)) / 2);
        tangents[i][(axis + 1) % 3] = tangents[i][3] = 1;
    }
    sunder_mesh mesh = shape_mesh(&test.model);
    mesh.uvs[1].data = lightmap;
    mesh.tangents.data = tangents;
    static const char *const NAMES[] = {"concrete", "wood", "ice"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        use_preset(NAMES[i]);
        test.desc.chunk_count = 10;
        fracture_meshes(&mesh, 1);
        for (uint32_t chunk = 0; chunk < test.info->chunk_count; chunk++)
            assert_lightmap_is_unique(test.breakable, chunk);
        sunder_breakable *pieces = NULL;
        test.desc.chunk_count = 3;
        assert_ok(sunder_fracture_chunk(test.context, test.breakable, 0, &test.desc, &pieces));
        assert_lightmap_is_unique(pieces, 0);
        sunder_breakable_destroy(pieces);
    }
}

RUN_TESTS(set_up, tear_down)
