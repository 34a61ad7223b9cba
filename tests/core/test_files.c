// Slicing the real props of the corpus repeatedly, and reading baked hierarchies back from glTF.
#include "corpus.h"
#include "cuts.h"

#include <sunder/io.h>

#include <stdio.h>
#include <unistd.h>

enum {
    CUTS = 50,
    MOST_PIECES = 4096,
    MOST_QUICK_TRIANGLES = 1000
};

typedef struct loose_chunk {
    const sunder_breakable *breakable;
    uint32_t index;
} loose_chunk;

static void slice_repeatedly(const char *path, uint64_t seed)
{
    sunder_model *model;
    assert_ok(sunder_model_load(test.context, path, NULL, &model));
    use_blade(splat(1e6), unit_axis(0), 0);
    double whole =
        fracture_meshes(sunder_model_get_info(model)->meshes, sunder_model_get_info(model)->mesh_count)
            .volume;
    sunder_model_destroy(model);
    assert_int_equal(test.info->chunk_count, 1);

    static loose_chunk pieces[MOST_PIECES];
    sunder_breakable *results[CUTS] = {0};
    uint32_t count = 1;
    pieces[0] = (loose_chunk){test.breakable, 0};
    random_stream random = {seed};
    for (int cut = 0; cut < CUTS && count; cut++) {
        loose_chunk *chosen = &pieces[random_bits(&random) % count];
        use_blade(sunder_breakable_get_chunk(chosen->breakable, chosen->index)->centre,
                  random_direction(&random), 0);
        results[cut] = break_and_check(chosen->breakable, chosen->index);
        *chosen = pieces[--count];
        assert_true(count + count_chunks(results[cut]) <= MOST_PIECES);
        for (uint32_t i = 0; i < count_chunks(results[cut]); i++)
            pieces[count++] = (loose_chunk){results[cut], i};
    }
    double volume = 0;
    for (uint32_t i = 0; i < count; i++)
        volume += measure_one_chunk(pieces[i].breakable, pieces[i].index).volume;
    assert_close(volume, whole, 1e-5);
    assert_true(count > CUTS);
    for (int cut = 0; cut < CUTS; cut++)
        sunder_breakable_destroy(results[cut]);
}

TEST(every_prop_survives_fifty_cuts)
{
    visit_corpus("props/", MOST_QUICK_TRIANGLES, slice_repeatedly);
}

// The source's ids are not the file's, so each section must be found by its name.
static uint32_t check_level(const sunder_breakable *saved, const sunder_breakable *read,
                            const sunder_model *model)
{
    sunder_mesh before = sunder_mesh_default(), after = before;
    assert_int_equal(count_chunks(read), count_chunks(saved));
    for (uint32_t i = 0; sunder_breakable_get_section(saved, i, &before); i++) {
        assert_true(sunder_breakable_get_section(read, i, &after));
        assert_int_equal(after.index_count, before.index_count);
        if (before.render_material == SUNDER_INTERIOR)
            assert_true(after.render_material == SUNDER_INTERIOR);
        else
            assert_string_equal(sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, after.render_material),
                                before.render_material_name);
    }
    uint32_t leaves = 0;
    for (uint32_t i = 0; i < count_chunks(saved); i++) {
        const sunder_breakable *children = sunder_breakable_get_children(read, i);
        assert_int_equal(children != NULL, sunder_breakable_get_children(saved, i) != NULL);
        leaves += children ? check_level(sunder_breakable_get_children(saved, i), children, model) : 1;
    }
    return leaves;
}

TEST(children_come_back_from_gltf_with_its_materials)
{
    add_box(0, 0, 0, 1, 1, 1);
    sunder_mesh meshes[2] = {shape_mesh(&test.model), shape_mesh(&test.model)};
    for (uint32_t i = 0; i < 2; i++) {
        meshes[i].vertex_count = 18;
        meshes[i].positions.data = &test.model.vertices[18 * i].position;
        meshes[i].render_material = 70 - i;
        meshes[i].render_material_name = i ? "paint" : "plaster";
    }
    test.desc.chunk_count = test.desc.depth = test.desc.children_per_chunk = 3;
    fracture_meshes(meshes, 2);

    char path[64];
    snprintf(path, sizeof path, "hierarchy_%d.glb", (int)getpid());
    sunder_model *model;
    sunder_breakable *read;
    assert_ok(sunder_breakable_export(test.context, test.breakable, NULL, path));
    assert_ok(sunder_model_load(test.context, path, NULL, &model));
    remove(path);
    assert_ok(sunder_model_breakable(test.context, model, &read));
    assert_int_equal(check_level(test.breakable, read, model), 27);
    sunder_breakable_destroy(read);
    sunder_model_destroy(model);
}

RUN_TESTS(set_up, tear_down)
