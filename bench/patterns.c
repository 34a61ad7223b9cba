// Compares each preset's own pattern with plain cells, on the same model and count.
#include "measure.h"
#include "shared/common.h"
#include "shared/shapes.h"

#include <stdio.h>

// A preset's pattern may take this many times the time and the triangles.
#define MAX_TIME_RATIO 3
#define MAX_TRIANGLE_RATIO 4

#define RUNS 9

typedef struct pattern_case {
    const char *material, *model;
    sunder_vec3 size;
    uint32_t planks;        // Side by side, with two rails behind them; or 0 for one box.
    uint32_t ring_segments; // Above 0, it is a ring in place of a box.
} pattern_case;

static const pattern_case CASES[] = {
    {"concrete", "wall", {4, 3, 0.25f}, 0, 0},  {"stone", "block", {1, 1, 1}, 0, 0},
    {"stone", "ring", {0, 0, 0}, 0, 160},       {"plaster", "board", {2.4f, 2.4f, 0.02f}, 0, 0},
    {"brick", "wall", {8, 3, 0.225f}, 0, 0},    {"wood", "beam", {3, 0.2f, 0.15f}, 0, 0},
    {"wood", "fence", {2, 1.5f, 0.02f}, 12, 0}, {"glass", "pane", {2, 1.5f, 0.006f}, 0, 0}};

static void make_model(const pattern_case *entry, shape *model)
{
    sunder_vec3 size = entry->size;
    if (entry->ring_segments)
        shape_add_torus(model, (sunder_vec3){0, 0, 0}, 1, 0.35f, entry->ring_segments);
    else if (!entry->planks)
        shape_add_box(model, (sunder_vec3){0, 0, 0}, size);
    for (uint32_t i = 0; i < entry->planks; i++) {
        float width = size.x / (float)entry->planks, left = width * (float)i;
        shape_add_box(model, (sunder_vec3){left, 0, 0}, (sunder_vec3){left + 0.9f * width, size.y, size.z});
    }
    for (int rail = 0; entry->planks && rail < 2; rail++) {
        float height = size.y * (rail ? 0.75f : 0.2f);
        shape_add_box(model, (sunder_vec3){0, height, -0.04f}, (sunder_vec3){size.x, height + 0.08f, 0});
    }
}

// Returns the time in milliseconds, and writes the number of triangles.
static double time_fracture(sunder_context *context, const sunder_solid *solid,
                            const sunder_fracture_desc *desc, double *triangles)
{
    sunder_breakable *breakable = NULL;
    double start = now_ms();
    must(context, sunder_fracture_solid(context, solid, desc, &breakable));
    double elapsed = now_ms() - start;
    *triangles += sunder_breakable_get_info(breakable)->index_count / 3.0;
    sunder_breakable_destroy(breakable);
    return elapsed;
}

static void compare_with_plain_cells(sunder_context *context, const pattern_case *entry,
                                     const sunder_solid *solid, uint32_t count)
{
    sunder_material material;
    must(context, sunder_material_preset(context, entry->material, &material));
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = count;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    desc.materials = &material;
    desc.material_count = 1;
    double times_ms[2][RUNS], triangles[2] = {0, 0};
    for (uint32_t run = 0; run < 2 * RUNS; run++) {
        desc.seed = run / 2;
        desc.pattern = run % 2 ? SUNDER_PATTERN_MATERIAL : SUNDER_PATTERN_UNIFORM;
        times_ms[run % 2][run / 2] = time_fracture(context, solid, &desc, &triangles[run % 2]);
    }
    double plain = quantile(times_ms[0], RUNS, 0.25), own = quantile(times_ms[1], RUNS, 0.25);
    printf("| %s | %s | %u | %.2f | %.2f |", entry->material, entry->model, count, plain, own);
    print_ratio(own / plain, 0, MAX_TIME_RATIO);
    print_ratio(triangles[1] / triangles[0], 0, MAX_TRIANGLE_RATIO);
    putchar('\n');
}

void bench_patterns(sunder_context *context)
{
    print_heading("Each preset's pattern beside plain cells",
                  "Preset|Model|Chunks|Plain, ms|Its own, ms|Time|Triangles");
    for (const pattern_case *entry = CASES; entry < CASES + COUNT_OF(CASES); entry++) {
        shape model = {0};
        make_model(entry, &model);
        sunder_mesh mesh = shape_mesh(&model);
        sunder_solid *solid = NULL;
        must(context, sunder_solid_create(context, &mesh, 1, NULL, &solid));
        compare_with_plain_cells(context, entry, solid, 50);
        compare_with_plain_cells(context, entry, solid, 500);
        sunder_solid_destroy(solid);
        shape_free(&model);
    }
}
