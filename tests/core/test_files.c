// Breaking further what comes from files: the real props, where the corpus is, and baked hierarchies.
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
    const sunder_breakable *of;
    uint32_t index;
} loose_chunk;

static void cut_to_bits(const char *path, uint64_t seed)
{
    sunder_model *model;
    assert_int_equal(sunder_model_load(the.context, path, NULL, &model), SUNDER_OK);
    aim(splat(1e6), unit_axis(0), 0);
    double whole =
        fracture_meshes(sunder_model_get_info(model)->meshes, sunder_model_get_info(model)->mesh_count)
            .volume;
    sunder_model_destroy(model);
    assert_int_equal(the.info->chunk_count, 1);

    static loose_chunk bits[MOST_PIECES];
    sunder_breakable *results[CUTS] = {0};
    uint32_t count = 1;
    bits[0] = (loose_chunk){the.breakable, 0};
    random_stream random = {seed};
    for (int cut = 0; cut < CUTS && count; cut++) {
        loose_chunk *chosen = &bits[random_bits(&random) % count];
        aim(sunder_breakable_get_chunk(chosen->of, chosen->index)->centre, random_direction(&random), 0);
        results[cut] = break_soundly(chosen->of, chosen->index);
        *chosen = bits[--count];
        assert_true(count + chunks_in(results[cut]) <= MOST_PIECES);
        for (uint32_t i = 0; i < chunks_in(results[cut]); i++)
            bits[count++] = (loose_chunk){results[cut], i};
    }
    double volume = 0;
    for (uint32_t i = 0; i < count; i++)
        volume += measure_one_chunk(bits[i].of, bits[i].index).volume;
    assert_close(volume, whole, 1e-5);
    assert_true(count > CUTS);
    for (int cut = 0; cut < CUTS; cut++)
        sunder_breakable_destroy(results[cut]);
}

TEST(every_prop_survives_fifty_cuts)
{
    visit_corpus("props/", MOST_QUICK_TRIANGLES, cut_to_bits);
}

// The source's ids are not the file's, so each section must be found by its name.
static uint32_t check_level(const sunder_breakable *saved, const sunder_breakable *read,
                            const sunder_model *model)
{
    sunder_mesh before = sunder_mesh_default(), after = before;
    assert_int_equal(chunks_in(read), chunks_in(saved));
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
    for (uint32_t i = 0; i < chunks_in(saved); i++) {
        const sunder_breakable *children = sunder_breakable_get_children(read, i);
        assert_int_equal(children != NULL, sunder_breakable_get_children(saved, i) != NULL);
        leaves += children ? check_level(sunder_breakable_get_children(saved, i), children, model) : 1;
    }
    return leaves;
}

TEST(children_come_back_from_gltf_with_its_materials)
{
    add_box(0, 0, 0, 1, 1, 1);
    sunder_mesh meshes[2] = {shape_mesh(&the.model), shape_mesh(&the.model)};
    for (uint32_t i = 0; i < 2; i++) {
        meshes[i].vertex_count = 18;
        meshes[i].positions.data = &the.model.vertices[18 * i].position;
        meshes[i].render_material = 70 - i;
        meshes[i].render_material_name = i ? "paint" : "plaster";
    }
    the.desc.chunk_count = the.desc.depth = the.desc.children_per_chunk = 3;
    fracture_meshes(meshes, 2);

    char path[64];
    snprintf(path, sizeof path, "hierarchy_%d.glb", (int)getpid());
    sunder_model *model;
    sunder_breakable *read;
    assert_int_equal(sunder_breakable_export(the.context, the.breakable, NULL, path), SUNDER_OK);
    assert_int_equal(sunder_model_load(the.context, path, NULL, &model), SUNDER_OK);
    remove(path);
    assert_int_equal(sunder_model_breakable(the.context, model, &read), SUNDER_OK);
    assert_int_equal(check_level(the.breakable, read, model), 27);
    sunder_breakable_destroy(read);
    sunder_model_destroy(model);
}

RUN(CASE(every_prop_survives_fifty_cuts), CASE(children_come_back_from_gltf_with_its_materials))
