// The guarantees of the public API: errors, memory, threads and blobs.
#include "check.h"
#include "measure.h"
#include "shared/pool.h"

#include <stdio.h>

static sunder_result try_fracture(const sunder_mesh *mesh)
{
    sunder_breakable *untouched = NULL;
    sunder_result result = sunder_fracture(test.context, mesh, 1, &test.desc, &untouched);
    assert_null(untouched);
    return result;
}

// A model that takes most code paths: holes, a sheet, a cavity, doubled faces, contacts, a tie and anchors.
static sunder_mesh add_awkward_model(uint32_t segments)
{
    add_box(0, 0, 0, 2, 1, 2);
    add_box(0.5, 0.2, 0.5, 1, 0.8, 1);
    flip_triangles(12, 12);
    copy_triangles(0, 1);
    remove_triangles(4, 2);
    shape_add_torus(&test.model, V(1, 1.2, 1), 1, 0.3f, segments);
    shape_add_quad(&test.model, V(0, 2, 0), V(2, 2, 0), V(2, 3, 0), V(0, 3, 0));
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM;
    return shape_mesh(&test.model);
}

static void assert_same_blob(const sunder_breakable *other, bool expected)
{
    size_t size, other_size;
    void *blob = save_breakable(test.breakable, &size), *other_blob = save_breakable(other, &other_size);
    bool same = size == other_size && memcmp(blob, other_blob, size) == 0;
    free(blob);
    free(other_blob);
    assert_int_equal(same, expected);
}

TEST(a_bad_mesh_is_refused_by_name)
{
    add_box(0, 0, 0, 1, 1, 1);
    sunder_mesh mesh = shape_mesh(&test.model);
    mesh.indices = (uint32_t[]){0, 1, 36};
    mesh.index_count = 3;
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "index 2 is 36");
    mesh.indices = (uint32_t[]){0, 1, 1};
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "any area");
    mesh.index_count = 0;
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "no triangles");
    mesh = shape_mesh(&test.model);
    mesh.material = 1;
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "material_count");
    test.model.vertices[5].position.y = NAN;
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "position of vertex 5");
    assert_refused(try_fracture(&(sunder_mesh){0}), SUNDER_INVALID_ARGUMENT, "sunder_mesh_default");
    assert_int_equal(sunder_fracture(NULL, &mesh, 1, NULL, NULL), SUNDER_INVALID_ARGUMENT);
}

TEST(a_bad_option_is_refused_by_name)
{
    add_box(0, 0, 0, 1, 1, 1);
    sunder_mesh mesh = shape_mesh(&test.model);
    test.desc.chunk_count = 0;
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "chunk_count");
    add_site(0, INFINITY, 0);
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "sites[0]");

    sunder_material material = sunder_material_default();
    assert_refused(sunder_material_preset(test.context, "cheese", &material), SUNDER_INVALID_ARGUMENT,
                   "concrete, brick");
    test.desc = sunder_fracture_desc_default();
    test.desc.materials = &material;
    test.desc.material_count = 1;
    material.chunk_size = 1e-4f;
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "chunk_size");
    material.density = -1;
    assert_refused(try_fracture(&mesh), SUNDER_INVALID_ARGUMENT, "density");
}

TEST(a_concave_face_is_split_into_triangles_that_keep_its_winding_and_area)
{
    sunder_vec3 corners[] = {{0, 0, 1}, {2, 0, 1}, {2, 1, 1}, {1, 1, 1}, {1, 2, 1}, {0, 2, 1}};
    uint32_t indices[12];
    double area = 0;
    assert_ok(sunder_triangulate_face(test.context, corners, 6, indices));
    for (const uint32_t *at = indices; at < indices + 12; at += 3) {
        double triangle_area =
            area_normal(to_dvec3(corners[at[0]]), to_dvec3(corners[at[1]]), to_dvec3(corners[at[2]])).z / 2;
        assert_true(triangle_area >= 0);
        area += triangle_area;
    }
    assert_near(area, 3, 1e-12);
    assert_refused(sunder_triangulate_face(test.context, corners, 2, indices), SUNDER_INVALID_ARGUMENT,
                   "three corners");
    corners[4].x = NAN;
    assert_refused(sunder_triangulate_face(test.context, corners, 6, indices), SUNDER_INVALID_ARGUMENT,
                   "corner 4");
}

TEST(the_headers_have_the_librarys_version)
{
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", SUNDER_VERSION / 10000, SUNDER_VERSION / 100 % 100,
             SUNDER_VERSION % 100);
    assert_string_equal(sunder_version(), text);
}

static void run_backwards(void *user, sunder_task *task, void *data, uint32_t count)
{
    (void)user;
    while (count--)
        task(data, count);
}

TEST(bytes_depend_on_the_seed_and_not_on_threads)
{
    sunder_mesh mesh = add_awkward_model(160);
    test.desc.chunk_count = 600;
    fracture_model();
    for (uint32_t round = 0; round < 4; round++) {
        sunder_context_desc desc = sunder_context_desc_default();
        desc.run_tasks = run_backwards;
#ifndef SUNDER_TESTS_ALONE
        desc.run_tasks = round ? pool_run : run_backwards;
        desc.tasks_user = pool_create(1 + round);
#endif
        sunder_context *context;
        sunder_breakable *other;
        test.desc.seed = round == 3;
        assert_int_equal(sunder_context_create(&desc, &context), SUNDER_OK);
        assert_int_equal(sunder_fracture(context, &mesh, 1, &test.desc, &other), SUNDER_OK);
        sunder_context_destroy(context);
#ifndef SUNDER_TESTS_ALONE
        pool_destroy(desc.tasks_user);
#endif
        assert_same_blob(other, round < 3);
        sunder_breakable_destroy(other);
    }
}

LONG_TEST(each_failed_allocation_is_an_error_without_a_leak)
{
    sunder_mesh mesh = add_awkward_model(8);
    test.desc.chunk_count = 5;
    fracture_model();
    size_t size;
    void *blob = save_breakable(test.breakable, &size);
    tally heap = {0};
    sunder_context *context = tallied_context(&heap);
    size_t idle = heap.bytes;

    for (int loading = 0; loading < 2; loading++) {
        sunder_breakable *breakable = NULL;
        for (size_t failing = 1; !breakable; failing++) {
            heap.failing_call = heap.calls + failing;
            sunder_result result = loading ? sunder_breakable_load(context, blob, size, &breakable)
                                           : sunder_fracture(context, &mesh, 1, &test.desc, &breakable);
            assert_int_equal(result, heap.calls >= heap.failing_call ? SUNDER_OUT_OF_MEMORY : SUNDER_OK);
            assert_true(breakable ||
                        (heap.bytes == idle && strcmp(sunder_error_message(context), "out of memory") == 0));
        }
        assert_same_blob(breakable, true);
        sunder_breakable_destroy(breakable);
    }
    sunder_context_destroy(context);
    free(blob);
    assert_int_equal(heap.bytes, 0);
}

TEST(a_cut_off_or_changed_blob_is_refused)
{
    add_box(0, 0, 0, 1, 1, 1);
    test.desc.chunk_count = 2;
    fracture_model();
    size_t size;
    uint8_t *blob = save_breakable(test.breakable, &size);
    sunder_breakable *loaded = NULL;
    assert_refused(sunder_breakable_save(test.context, test.breakable, blob, size - 1),
                   SUNDER_INVALID_ARGUMENT, "capacity");
    for (size_t i = 1; i < size; i++) {
        assert_refused(sunder_breakable_load(test.context, blob, i, &loaded), SUNDER_INVALID_DATA, "cut off");
        blob[i] ^= 0x10;
        assert_int_equal(sunder_breakable_load(test.context, blob, size, &loaded), SUNDER_INVALID_DATA);
        blob[i] ^= 0x10;
    }
    blob[12] = 4;
    assert_refused(sunder_breakable_load(test.context, blob, size, &loaded), SUNDER_INVALID_DATA,
                   "version 4");
    assert_null(loaded);
    free(blob);
}

RUN_TESTS(set_up, tear_down)
