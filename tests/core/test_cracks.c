// Which edges of a surface show as cracks.
#include "structure_fixture.h"

#include "measure.h"

typedef struct crack_totals {
    double length, area, most_wear;
} crack_totals;

static sunder_cracks *cracks_of(const sunder_breakable *breakable)
{
    sunder_cracks *cracks = NULL;
    assert_ok(sunder_cracks_create(test.context, breakable, &cracks));
    return cracks;
}

// Also asserts that each quad faces along its normal.
static crack_totals measure_cracks(sunder_cracks *cracks, uint32_t first_chunk)
{
    assert_ok(sunder_cracks_update(test.context, cracks, structure_test.structure, first_chunk));
    const sunder_cracks_info *info = sunder_cracks_get_info(cracks);
    crack_totals sum = {0};
    for (uint32_t i = 0; i < info->edge_count; i++) {
        const sunder_crack *edge = &info->edges[i];
        dvec3 corners[4];
        for (int k = 0; k < 4; k++)
            corners[k] = to_dvec3(edge->corners[k]);
        double area =
            dot(cross(sub(corners[2], corners[0]), sub(corners[3], corners[1])), to_dvec3(edge->normal)) / 2;
        assert_true(area > -1e-7);
        sum.length += length(sub(corners[1], corners[0]));
        sum.area += area;
        sum.most_wear = maximum(sum.most_wear, edge->wear);
    }
    return sum;
}

// A wall of 1 m cubes of concrete, whose bonds break under 3 MN.
static void build_wall(int columns, int rows)
{
    add_box(0, 0, 0, columns, rows, 1);
    add_grid_sites((box){{0, 0, 0}, {columns, rows, 1}}, columns, rows, 1);
    fracture_model();
    structure_test.graph_desc.stress = false;
    build_structure(blocks_from_breakable(test.breakable));
}

TEST(a_crack_follows_a_worn_bond_and_widens_until_its_chunks_part)
{
    build_wall(2, 2);
    sunder_cracks *cracks = cracks_of(test.breakable);
    assert_int_equal(structure_test.info->wear_version, 0);
    assert_true(measure_cracks(cracks, 0).length == 0);

    // The bond meets the front, the back and the bottom, and each of its two chunks has a side of the crack.
    double area = 0;
    for (int hits = 1; hits <= 4; hits++) {
        hit_bond(bond_at(D(1, 0.5, 0.5)), hits < 4 ? 0.75e6 : SUNDER_BREAK);
        update_to_rest();
        crack_totals now = measure_cracks(cracks, 0);
        assert_close(now.length, 6, 1e-5);
        assert_close(now.most_wear, 0.25 * hits, 1e-5);
        assert_true(now.area > area && now.area < 0.02 * now.length);
        area = now.area;
    }
    uint32_t version = sunder_cracks_get_info(cracks)->version;
    update_to_rest();
    measure_cracks(cracks, 0);
    assert_int_equal(sunder_cracks_get_info(cracks)->version, version);

    hit_bond(bond_at(D(1, 1.5, 0.5)), SUNDER_BREAK);
    update_to_rest();
    assert_true(measure_cracks(cracks, 0).length == 0);
    assert_refused(sunder_cracks_update(test.context, cracks, structure_test.structure, 1),
                   SUNDER_INVALID_ARGUMENT, "first_chunk");
    sunder_cracks_destroy(cracks);
}

TEST(a_crack_outlasts_the_split_of_its_chunk_and_a_snapshot)
{
    build_wall(2, 1);
    hit_bond(0, 1.5e6);
    sunder_impact_desc impact = sunder_impact_desc_default();
    impact.point = sunder_breakable_get_chunk(test.breakable, 0)->centre;
    impact.chunk_count = 6;
    assert_ok(
        sunder_structure_fracture(test.context, structure_test.structure, test.breakable, &impact, NULL));
    update_to_rest();
    const sunder_split split = *sunder_structure_get_split(structure_test.structure, 0);
    sunder_cracks *whole = cracks_of(test.breakable), *pieces = cracks_of(split.pieces);
    assert_close(measure_cracks(whole, 0).length, 4, 1e-5);
    assert_close(measure_cracks(pieces, split.first_chunk).length, 4, 0.01);
    assert_close(measure_cracks(pieces, split.first_chunk).most_wear, 0.5, 1e-5);

    for (uint32_t i = 0; i < sunder_breakable_get_info(split.pieces)->bond_count; i++)
        hit_bond(split.first_bond + i, 1);
    assert_true(measure_cracks(pieces, split.first_chunk).length > 6);

    size_t size;
    void *snapshot = save_structure(structure_test.structure, &size);
    sunder_structure *loaded = NULL;
    assert_ok(sunder_structure_load(test.context, structure_test.graph, snapshot, size, &loaded));
    assert_int_not_equal(sunder_structure_get_info(loaded)->wear_version, 0);
    sunder_structure_destroy(loaded);
    free(snapshot);
    sunder_cracks_destroy(whole);
    sunder_cracks_destroy(pieces);
}

// The length of the edges that a chunk's outer triangles do not share with each other.
static double outer_boundary(uint32_t chunk)
{
    sunder_mesh mesh = sunder_mesh_default();
    sunder_breakable_get_section(test.breakable,
                                 sunder_breakable_get_chunk(test.breakable, chunk)->first_section, &mesh);
    double sum = 0;
    for (uint32_t i = 0; mesh.render_material != SUNDER_INTERIOR && i < mesh.index_count; i++) {
        dvec3 from = section_point(&mesh, i), to = section_point(&mesh, i - i % 3 + (i + 1) % 3);
        bool is_shared = false;
        for (uint32_t k = 0; k < mesh.index_count; k++)
            is_shared |= same_point(section_point(&mesh, k), to) &&
                         same_point(section_point(&mesh, k - k % 3 + (k + 1) % 3), from);
        sum += is_shared ? 0 : length(sub(to, from));
    }
    return sum;
}

TEST(with_every_bond_worn_the_cracks_outline_every_chunk_of_any_material)
{
    add_box(50, 0, 0, 52, 1.2, 0.3);
    structure_test.graph_desc.stress = false;
    const char *name;
    for (uint32_t i = 0; (name = sunder_material_preset_name(i)); i++) {
        sunder_material material;
        assert_ok(sunder_material_preset(test.context, name, &material));
        test.desc.materials = &material;
        test.desc.material_count = 1;
        test.desc.chunk_count = 20;
        test.desc.seed = i;
        fracture_model();
        build_structure(blocks_from_breakable(test.breakable));
        double expected = 0;
        for (uint32_t chunk = 0; chunk < test.info->chunk_count; chunk++)
            expected += outer_boundary(chunk);
        for (uint32_t bond = 0; bond < test.info->bond_count; bond++)
            hit_bond(bond, 1e-3);
        sunder_cracks *cracks = cracks_of(test.breakable);
        assert_close(measure_cracks(cracks, 0).length, expected, 0.01);
        sunder_cracks_destroy(cracks);
    }
}

RUN_TESTS(set_up_structure, tear_down_structure)
