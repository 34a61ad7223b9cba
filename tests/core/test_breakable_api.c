// Copying a breakable, and adding colliders to one that has none.
#include "check.h"

// Two unit cubes, each with children.
static void bake_two_cubes(uint32_t max_colliders)
{
    add_box(0, 0, 0, 2, 1, 1);
    add_site(0.5, 0.5, 0.5);
    add_site(1.5, 0.5, 0.5);
    test.desc.depth = 3;
    test.desc.children_per_chunk = 3;
    test.desc.max_colliders = max_colliders;
    sunder_mesh mesh = shape_mesh(&test.model);
    assert_ok(sunder_fracture(test.context, &mesh, 1, &test.desc, &test.breakable));
}

static void assert_saves_as(const sunder_breakable *breakable, const void *expected, size_t expected_size)
{
    size_t size;
    void *blob = save_breakable(breakable, &size);
    assert_int_equal(size, expected_size);
    assert_memory_equal(blob, expected, size);
    free(blob);
}

static double hull_volume(const sunder_collider *hull)
{
    double volume = 0;
    for (const uint8_t *corners = hull->indices; corners < hull->indices + hull->index_count; corners += 3)
        volume += dot(to_dvec3(hull->vertices[corners[0]]),
                      cross(to_dvec3(hull->vertices[corners[1]]), to_dvec3(hull->vertices[corners[2]]))) /
                  6;
    return volume;
}

// The cells of a box are convex, so each hull has its chunk's volume. Returns the number of levels.
static uint32_t assert_hulls_fill_chunks(const sunder_breakable *breakable)
{
    uint32_t levels = 1, count = sunder_breakable_get_info(breakable)->chunk_count;
    assert_int_equal(sunder_breakable_get_info(breakable)->collider_count, count);
    for (uint32_t i = 0; i < count; i++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(breakable, i);
        const sunder_breakable *children = sunder_breakable_get_children(breakable, i);
        assert_int_equal(chunk->collider_count, 1);
        assert_close(hull_volume(sunder_breakable_get_collider(breakable, chunk->first_collider)),
                     chunk->volume, 1e-3);
        if (children)
            levels = max_u32(levels, 1 + assert_hulls_fill_chunks(children));
    }
    return levels;
}

TEST(a_copy_is_exact_and_outlives_its_source)
{
    bake_two_cubes(4);
    size_t size, children_size;
    const sunder_breakable *children = sunder_breakable_get_children(test.breakable, 1);
    void *blob = save_breakable(test.breakable, &size),
         *children_blob = save_breakable(children, &children_size);
    sunder_breakable *copy, *children_copy;
    assert_ok(sunder_breakable_copy(test.context, test.breakable, &copy));
    assert_ok(sunder_breakable_copy(test.context, children, &children_copy));
    assert_ptr_not_equal(sunder_breakable_get_material(copy, 0)->name,
                         sunder_breakable_get_material(test.breakable, 0)->name);
    assert_ptr_not_equal(sunder_breakable_get_collider(copy, 0)->vertices,
                         sunder_breakable_get_collider(test.breakable, 0)->vertices);
    sunder_breakable_destroy(test.breakable);
    test.breakable = copy;
    assert_saves_as(copy, blob, size);
    assert_saves_as(children_copy, children_blob, children_size);
    sunder_breakable_destroy(children_copy);
    free(children_blob);
    free(blob);
}

TEST(every_level_gets_the_hulls_of_its_chunks)
{
    bake_two_cubes(0);
    sunder_breakable *copy;
    assert_ok(sunder_breakable_add_colliders(test.context, test.breakable, &copy));
    assert_int_equal(assert_hulls_fill_chunks(copy), 3);
    assert_int_equal(sunder_breakable_get_info(test.breakable)->collider_count, 0);
    sunder_breakable_destroy(copy);
}

TEST(colliders_that_are_there_are_kept)
{
    shape_add_torus(&test.model, V(0, 0, 0), 1, 0.2f, 16);
    test.desc.chunk_count = 2;
    fracture_model();
    assert_true(test.info->collider_count > test.info->chunk_count);
    size_t size;
    void *blob = save_breakable(test.breakable, &size);
    sunder_breakable *copy;
    assert_ok(sunder_breakable_add_colliders(test.context, test.breakable, &copy));
    assert_saves_as(copy, blob, size);
    sunder_breakable_destroy(copy);
    free(blob);
}

TEST(children_can_split_a_structure_once_they_have_hulls)
{
    bake_two_cubes(0);
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_bond_graph *graph;
    sunder_structure *structure;
    sunder_breakable *copy;
    sunder_breakable_describe(test.breakable, &desc);
    assert_ok(sunder_bond_graph_create(test.context, &desc, &graph));
    assert_ok(sunder_structure_create(test.context, graph, NULL, &structure));
    sunder_impact_desc impact = sunder_impact_desc_default();
    bool changed = false;
    assert_refused(sunder_structure_fracture(test.context, structure, test.breakable, &impact, &changed),
                   SUNDER_INVALID_ARGUMENT, "sunder_breakable_add_colliders");
    assert_ok(sunder_breakable_add_colliders(test.context, test.breakable, &copy));
    assert_ok(sunder_structure_fracture(test.context, structure, copy, &impact, &changed));
    assert_true(changed);
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
    sunder_breakable_destroy(copy);
}

TEST(null_is_refused)
{
    sunder_breakable *copy = NULL;
    assert_refused(sunder_breakable_copy(test.context, NULL, &copy), SUNDER_INVALID_ARGUMENT, "NULL");
    assert_refused(sunder_breakable_add_colliders(test.context, NULL, &copy), SUNDER_INVALID_ARGUMENT,
                   "NULL");
    assert_null(copy);
}

RUN_TESTS(set_up, tear_down)
