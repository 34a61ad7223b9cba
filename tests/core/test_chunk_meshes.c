// Patterns, and the attributes of the chunks' meshes.
#include "check.h"

static dvec3 chunk_extent(uint32_t index)
{
    const sunder_collider *hull = sunder_breakable_get_collider(
        test.breakable, sunder_breakable_get_chunk(test.breakable, index)->first_collider);
    box bounds = empty_box();
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        bounds = box_including(bounds, to_dvec3(hull->vertices[i]));
    return box_extent(bounds);
}

static void add_ladder(void)
{
    add_box(0, 0, 0, 0.05, 3, 0.05);
    add_box(0.45, 0, 0, 0.5, 3, 0.05);
    for (int rung = 1; rung < 10; rung++)
        add_box(0.04, 0.3 * rung, 0.01, 0.46, 0.3 * rung + 0.03, 0.04);
}

TEST(every_pattern_gives_about_the_count_asked_for)
{
    for (int kind = 0; kind < 3; kind++) {
        test.model.count = 0;
        if (kind == 0)
            add_box(0, 0, 0, 4, 3, 0.3);
        else if (kind == 1)
            shape_add_torus(&test.model, V(0, 0, 0), 2, 0.1f, 32);
        else
            add_ladder();
        for (uint32_t round = 0; round < 10; round++) {
            test.desc.pattern = round % 5;
            test.desc.chunk_count = round < 5 ? 20 : 200;
            fracture_model();
            assert_close(test.info->chunk_count, test.desc.chunk_count, test.desc.pattern ? 0.3 : 0.15);
        }
    }
}

TEST(bricks_are_boxes_in_running_bond)
{
    add_box(0, 0, 0, 4, 3, 0.2);
    test.desc.pattern = SUNDER_PATTERN_BRICKS;
    test.desc.chunk_count = 100;
    fracture_model();
    dvec3 brick = chunk_extent(0);
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        dvec3 extent = chunk_extent(i);
        const sunder_chunk *chunk = sunder_breakable_get_chunk(test.breakable, i);
        assert_close(chunk->volume, extent.x * extent.y * extent.z, 1e-4);
        assert_close(extent.y, brick.y, 1e-4);
        double left = (chunk->centre.x - extent.x / 2) / brick.x + floor(chunk->centre.y / brick.y) / 2;
        if (chunk->centre.x > brick.x)
            assert_near(left, round(left), 1e-3);
    }
    assert_true(brick.x > 2 * brick.y);
}

TEST(splinters_are_long_along_the_grain)
{
    add_box(0, 0, 0, 2, 2, 2);
    test.desc.pattern = SUNDER_PATTERN_SPLINTER;
    test.desc.chunk_count = 200;
    test.desc.grain = V(0, 0, 3);
    fracture_model();
    dvec3 sum = splat(0);
    for (uint32_t i = 0; i < test.info->chunk_count; i++)
        sum = add(sum, chunk_extent(i));
    assert_true(sum.z > 3 * sum.x && sum.z > 3 * sum.y);
}

TEST(radial_chunks_are_smallest_at_the_impact)
{
    add_box(0, 0, 0, 2, 2, 0.01);
    test.desc.pattern = SUNDER_PATTERN_RADIAL;
    test.desc.chunk_count = 200;
    test.desc.impact = &(dvec3){0.5, 1.5, 7};
    fracture_model();
    uint32_t near = 0;
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        near +=
            length(sub(sunder_breakable_get_chunk(test.breakable, i)->centre, (dvec3){0.5, 1.5, 0})) < 0.25;
        assert_close(chunk_extent(i).z, 0.01, 1e-4);
    }
    assert_true(near > 4 * 200 * PI * 0.25 * 0.25 / 4);
}

static double volume_spread(void)
{
    double total = fracture_model().chunk_volume, squares = 0;
    for (uint32_t i = 0; i < test.info->chunk_count; i++)
        squares += square(
            sunder_breakable_get_chunk(test.breakable, i)->volume * test.info->chunk_count / total - 1);
    return sqrt(squares / test.info->chunk_count);
}

TEST(clustered_chunks_vary_more_than_uniform_ones)
{
    add_box(0, 0, 0, 4, 3, 0.3);
    test.desc.chunk_count = 200;
    double uniform = volume_spread();
    test.desc.pattern = SUNDER_PATTERN_CLUSTERED;
    assert_true(volume_spread() > 2 * uniform);
}

TEST(attributes_are_carried_across_cuts)
{
    shape_add_sphere(&test.model, V(0, 0, 0), 1, 24);
    float(*tangents)[4] = malloc(test.model.count * sizeof *tangents),
    (*colors)[4] = malloc(test.model.count * sizeof *colors);
    for (uint32_t i = 0; i < test.model.count; i++) {
        sunder_vec3 p = test.model.vertices[i].position;
        memcpy(tangents[i], (float[]){0, 0, 1, 1}, sizeof *tangents);
        memcpy(colors[i], (float[]){p.x, p.y, p.z, 1}, sizeof *colors);
    }
    sunder_mesh mesh = shape_mesh(&test.model), section = sunder_mesh_default();
    mesh.tangents.data = tangents;
    mesh.colors[0].data = colors;
    mesh.uvs[1] = mesh.positions;
    mesh.render_material = 7;
    mesh.render_material_name = "skin";
    mesh.transform[0] = -1;
    fracture_meshes(&mesh, 1);
    free(tangents);
    free(colors);

    for (uint32_t i = 0; sunder_breakable_get_section(test.breakable, i, &section); i++) {
        for (uint32_t k = 0; section.render_material != SUNDER_INTERIOR && k < section.index_count; k++) {
            dvec3 point = add(section_point(&section, k),
                              (dvec3){section.transform[12], section.transform[13], section.transform[14]});
            dvec3 source = {-point.x, point.y, point.z};
            assert_int_equal(section.render_material, 7);
            assert_string_equal(section.render_material_name, "skin");
            assert_near(length(sub(load3(section_attribute(&section, section.normals, k)), normalize(point))),
                        0, 1e-5);
            assert_near(length(sub(load3(section_attribute(&section, section.colors[0], k)), source)), 0,
                        1e-5);
            assert_near(section_attribute(&section, section.uvs[1], k)[0], source.x, 1e-5);
            assert_near(section_attribute(&section, section.tangents, k)[3], -1, 0);
        }
    }
}

TEST(missing_normals_are_smooth_except_at_creases)
{
    shape_add_sphere(&test.model, V(0, 0, 0), 1, 32);
    add_box(2, -1, -1, 4, 1, 1);
    sunder_mesh mesh = sunder_mesh_default(), section = sunder_mesh_default();
    mesh.positions = shape_mesh(&test.model).positions;
    mesh.vertex_count = test.model.count;
    test.desc.chunk_count = 1;
    fracture_meshes(&mesh, 1);
    for (uint32_t i = 0; sunder_breakable_get_section(test.breakable, i, &section); i++) {
        bool is_box = section.transform[12] > 2;
        assert_null(section.uvs[0].data);
        assert_int_equal(section.vertex_count, is_box ? 24 : 32 * 15 + 2);
        for (uint32_t k = 0; k < section.index_count; k++)
            assert_near(
                dot(load3(section_attribute(&section, section.normals, k)), section_point(&section, k)), 1,
                0.005);
    }
}

// Returns the UVs' repeats per metre, after checking that it is the same along every edge.
static double interior_density(box *uv_bounds)
{
    sunder_mesh section = sunder_mesh_default();
    double density = 0;
    *uv_bounds = empty_box();
    for (uint32_t i = 0; sunder_breakable_get_section(test.breakable, i, &section); i++) {
        for (uint32_t k = 0; section.render_material == SUNDER_INTERIOR && k < section.index_count; k += 3) {
            const float *a = section_attribute(&section, section.uvs[0], k),
                        *b = section_attribute(&section, section.uvs[0], k + 1);
            dvec3 from = section_point(&section, k), to = section_point(&section, k + 1);
            dvec3 facing = area_normal(from, to, section_point(&section, k + 2));
            *uv_bounds = box_including(*uv_bounds, (dvec3){a[0], a[1], 0});
            if (length(facing) < 1e-2)
                continue;
            double edge_density = hypot((double)a[0] - b[0], (double)a[1] - b[1]) / length(sub(from, to));
            density = density > 0 ? density : edge_density;
            assert_close(edge_density, density, 1e-3);
            assert_near(dot(normalize(facing), load3(section_attribute(&section, section.normals, k))), 1,
                        1e-4);
        }
    }
    return density;
}

TEST(interior_uvs_are_even_and_stay_in_their_region)
{
    add_box(0, 0, 0, 3, 2, 1);
    remove_triangles(0, 2);
    sunder_material material = sunder_material_default();
    material.interior_uv_scale = 2;
    test.desc.materials = &material;
    test.desc.material_count = 1;
    box bounds;
    fracture_model();
    assert_close(interior_density(&bounds), 2, 1e-3);

    memcpy(material.interior_region, (float[]){0.5f, 0.25f, 0.25f, 0.125f}, sizeof material.interior_region);
    fracture_model();
    assert_true(interior_density(&bounds) > 0.02);
    assert_true(box_contains((box){{0.5, 0.25, 0}, {0.75, 0.375, 0}}, bounds));
}

RUN_TESTS(set_up, tear_down)
