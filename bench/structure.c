// Times the stress solver against CHOLMOD, the evenness of budgeted updates, and the cost of a hit.
#include "cholmod_peer.h"
#include "measure.h"

#include <math.h>
#include <stdio.h>

enum {
    MODEL_COUNT = 4,
    RUNS = 5,
    BUDGET = 1000,
    MAX_UPDATES = 1000,
    HITS = 400
};

static const char *const NAMES[MODEL_COUNT] = {"wall 100x100, half its base gone", "tower 10x100x10",
                                               "cantilever 100x10x10", "irregular building"};

static blocks make_model(sunder_context *context, int model_index)
{
    blocks model = model_index == 0   ? blocks_grid(100, 100, 1, 0.5, SUNDER_ANCHOR_BOTTOM)
                   : model_index == 1 ? blocks_grid(10, 100, 10, 0.5, SUNDER_ANCHOR_BOTTOM)
                   : model_index == 2 ? blocks_grid(100, 10, 10, 0.5, SUNDER_ANCHOR_LEFT)
                                      : blocks_building(context, 9000);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < model.bond_count; i++)
        if (model_index != 0 || model.bonds[i].b != SUNDER_GROUND || model.bonds[i].centroid.x < 25)
            model.bonds[kept++] = model.bonds[i];
    model.bond_count = kept;
    return model;
}

// The graph has no gravity, so a structure that is given some starts its solve cold.
static sunder_bond_graph *weightless_graph(sunder_context *context, const blocks *model, bool stress)
{
    sunder_bond_graph_desc desc = blocks_desc(model);
    desc.gravity.y = 0;
    desc.stress = stress;
    sunder_bond_graph *graph = NULL;
    must(context, sunder_bond_graph_create(context, &desc, &graph));
    return graph;
}

static sunder_structure *unsolved_structure(sunder_context *context, const sunder_bond_graph *graph)
{
    sunder_structure_desc desc = sunder_structure_desc_default();
    desc.strength = 1e6;
    sunder_structure *structure = NULL;
    must(context, sunder_structure_create(context, graph, &desc, &structure));
    must(context, sunder_structure_set_gravity(context, structure, (sunder_dvec3){0, -9.81, 0}));
    return structure;
}

static double timed_update(sunder_context *context, sunder_structure *structure, uint32_t budget)
{
    double start = now_ms();
    must(context, sunder_structure_update(context, structure, budget));
    return now_ms() - start;
}

void bench_solve(sunder_context *context)
{
    print_heading("A cold solve beside CHOLMOD",
                  "Model | Chunks | Bonds | CHOLMOD, ms | Sunder, ms | Faster | Worst force | Worst moment");
    for (int model_index = 0; model_index < MODEL_COUNT; model_index++) {
        blocks model = make_model(context, model_index);
        sunder_bond_graph *graph = weightless_graph(context, &model, true);
        double ours[RUNS], theirs[2][RUNS];
        comparison last;
        for (int run = 0; run < RUNS; run++) {
            sunder_structure *structure = unsolved_structure(context, graph);
            ours[run] = timed_update(context, structure, SUNDER_UNLIMITED);
            for (int whole_blocks = 0; whole_blocks < 2; whole_blocks++) {
                last = compare_with_cholmod(&model, structure, whole_blocks);
                theirs[whole_blocks][run] = last.milliseconds;
            }
            sunder_structure_destroy(structure);
        }
        double peer = fmin(quantile(theirs[0], RUNS, 0.5), quantile(theirs[1], RUNS, 0.5));
        printf("| %s | %u | %u | %.0f | %.1f |", NAMES[model_index], model.chunk_count, model.bond_count,
               peer, quantile(ours, RUNS, 0.5));
        print_ratio(peer / quantile(ours, RUNS, 0.5), model_index == 3 ? 3 : 8, 0);
        printf(" %.3f%% | %.3f%% |\n", 100 * last.force_error, 100 * last.moment_error);
        sunder_bond_graph_destroy(graph);
        blocks_free(&model);
    }
}

// Each update does the same work in every run, so its median over the runs leaves out the machine's hiccups.
void bench_budget(sunder_context *context)
{
    print_heading("That solve in updates with a budget of 1,000",
                  "Model | Updates | Usual, ms | Longest, ms | Longer");
    for (int model_index = 0; model_index < MODEL_COUNT; model_index++) {
        blocks model = make_model(context, model_index);
        sunder_bond_graph *graph = weightless_graph(context, &model, true);
        static double times[MAX_UPDATES][RUNS], updates[MAX_UPDATES];
        size_t count = 0;
        for (int run = 0; run < RUNS; run++) {
            sunder_structure *structure = unsolved_structure(context, graph);
            for (count = 0; count < MAX_UPDATES && !sunder_structure_get_info(structure)->at_rest; count++)
                times[count][run] = timed_update(context, structure, BUDGET);
            sunder_structure_destroy(structure);
        }
        for (size_t i = 0; i < count; i++)
            updates[i] = quantile(times[i], RUNS, 0.5);
        double usual = quantile(updates, count, 0.5), longest = quantile(updates, count, 1);
        printf("| %s | %zu | %.2f | %.2f |", NAMES[model_index], count, usual, longest);
        print_ratio(longest / usual, 0, 2);
        puts("");
        sunder_bond_graph_destroy(graph);
        blocks_free(&model);
    }
}

// Frees two by two chunks of a wall, each time in a place that no hit has touched.
static double time_hits(sunder_context *context, uint32_t width, uint32_t height)
{
    blocks model = blocks_grid(width, height, 1, 1, SUNDER_ANCHOR_BOTTOM);
    sunder_bond_graph *graph = weightless_graph(context, &model, false);
    sunder_structure *structure = NULL;
    sunder_damage damage = sunder_damage_default();
    damage.radius = 1.2;
    double times[HITS];
    for (uint32_t i = 0; i < HITS; i++) {
        const uint32_t columns = 8, rows = 5, cell = i % (columns * rows), column = cell % columns,
                       row = cell / columns;
        const uint32_t step_x = width / columns, step_y = height / rows;
        if (cell == 0) {
            sunder_structure_destroy(structure);
            must(context, sunder_structure_create(context, graph, NULL, &structure));
        }
        damage.point = (sunder_dvec3){2 + column * step_x, 2 + row * step_y, 0.5};
        double start = now_ms();
        must(context, sunder_structure_damage(context, structure, &damage));
        must(context, sunder_structure_update(context, structure, 0));
        times[i] = 1e3 * (now_ms() - start);
        if (sunder_structure_get_info(structure)->island_count != 1 + 4 * (cell + 1))
            must(context,
                 sunder_context_fail(context, SUNDER_INVALID_DATA, "a hit did not free four chunks"));
    }
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
    blocks_free(&model);
    return quantile(times, HITS, 0.5);
}

static void print_memory(sunder_context *context, int model_index)
{
    blocks model = make_model(context, model_index);
    sunder_bond_graph *graph = weightless_graph(context, &model, false);
    tally counts = {0};
    sunder_context *counted = tallied_context(&counts);
    sunder_structure *structure = NULL;
    size_t before = counts.bytes;
    must(counted, sunder_structure_create(counted, graph, NULL, &structure));
    printf("| %s | %.1f |", NAMES[model_index], (double)(counts.bytes - before) / model.chunk_count);
    sunder_damage damage = sunder_damage_default();
    damage.kind = SUNDER_DAMAGE_CHUNK;
    for (damage.chunk = 0; damage.chunk < model.chunk_count; damage.chunk += 50)
        must(counted, sunder_structure_damage(counted, structure, &damage));
    must(counted, sunder_structure_update(counted, structure, 0));
    sunder_structure_trim(structure);
    printf(" %.1f |\n", (double)(counts.bytes - before) / model.chunk_count);
    sunder_structure_destroy(structure);
    sunder_context_destroy(counted);
    sunder_bond_graph_destroy(graph);
    blocks_free(&model);
}

void bench_hit(sunder_context *context)
{
    print_heading("A hit that frees four chunks", "Of 1,000, µs | Of 100,000, µs | Longer");
    double small[RUNS], large[RUNS];
    for (int run = 0; run < RUNS; run++) {
        small[run] = time_hits(context, 40, 25);
        large[run] = time_hits(context, 400, 250);
    }
    printf("| %.2f | %.2f |", quantile(small, RUNS, 0.5), quantile(large, RUNS, 0.5));
    print_ratio(quantile(large, RUNS, 0.5) / quantile(small, RUNS, 0.5), 0, 2);
    puts("");
    print_heading("Bytes a chunk in a structure without stress",
                  "Model | Intact | One chunk in 50 freed, trimmed");
    for (int model_index = 0; model_index < MODEL_COUNT; model_index++)
        print_memory(context, model_index);
}
