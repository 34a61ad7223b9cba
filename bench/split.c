// Times the split of one chunk, in a small structure and in a large one.
#include "measure.h"
#include "shared/backends.h"
#include "shared/common.h"
#include "shared/shapes.h"

#define EDGE 0.5

enum {
    RUNS = 5,
    HITS = 16, // In each run, on chunks that do not touch.
    PIECES = 20
};

// A square wall of cubes, so that the chunk that is hit is the same at any size.
static sunder_breakable *make_wall(sunder_context *context, uint32_t side)
{
    shape model = {0};
    shape_add_box(&model, (sunder_vec3){0, 0, 0},
                  (sunder_vec3){(float)(side * EDGE), (float)(side * EDGE), EDGE});
    sunder_mesh mesh = shape_mesh(&model);
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    dvec3 *sites = xcalloc((size_t)side * side, sizeof *sites);
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++)
            sites[desc.site_count++] = scale((dvec3){column + 0.5, row + 0.5, 0.5}, EDGE);
    desc.sites = sites;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    sunder_breakable *wall = NULL;
    must(context, sunder_fracture(context, &mesh, 1, &desc, &wall));
    shape_free(&model);
    free(sites);
    return wall;
}

// The hits are spread over the whole wall.
static sunder_damage make_hit(const sunder_breakable *wall, uint32_t side, uint32_t number)
{
    uint32_t row = number / 4, stride = side / 5;
    dvec3 centre = scale((dvec3){(number % 4 + 1) * stride + 0.5, (row + 1) * stride + 0.5, 0.5}, EDGE);
    sunder_damage hit = sunder_damage_default();
    hit.kind = SUNDER_DAMAGE_IMPACT;
    for (hit.chunk = 0;
         length(add_scaled(sunder_breakable_get_chunk(wall, hit.chunk)->centre, centre, -1)) > EDGE / 4;)
        hit.chunk++;
    hit.point = add_scaled(centre, (dvec3){0.1, 0.2, 0.5}, EDGE);
    hit.impulse.z = -20;
    hit.duration = 1e-4;
    hit.local = true;
    return hit;
}

static void time_structure(sunder_context *context, const sunder_breakable *wall, uint32_t side,
                           double *times_ms)
{
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_breakable_describe(wall, &desc);
    sunder_bond_graph *graph = NULL;
    sunder_structure *structure = NULL;
    must(context, sunder_bond_graph_create(context, &desc, &graph));
    must(context, sunder_structure_create(context, graph, NULL, &structure));
    double start = now_ms();
    must(context, sunder_structure_reserve(context, structure, 32, 256));
    times_ms[HITS] = now_ms() - start;
    for (uint32_t i = 0; i < HITS; i++) {
        sunder_damage hit = make_hit(wall, side, i);
        sunder_impact_desc impact = {hit.chunk, hit.point, PIECES, .seed = i};
        start = now_ms();
        must(context, sunder_structure_fracture(context, structure, wall, &impact, NULL));
        must(context, sunder_structure_update(context, structure, 0));
        times_ms[i] = now_ms() - start;
    }
    if (!sunder_structure_get_split(structure, HITS - 1))
        abort();
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
}

// Each hit is timed with the step that follows it, in which the stress gets no budget.
static void time_world(sunder_context *context, const char *backend, const sunder_breakable *wall,
                       uint32_t side, double *times_ms)
{
    sunder_physics *physics = NULL;
    sunder_world *world = NULL;
    must(context, create_physics(context, backend, NULL, &physics));
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = physics;
    desc.stress_budget = 0;
    desc.afterlife = SUNDER_AFTERLIFE_REMOVE;
    desc.max_awake = 0;
    must(context, sunder_world_create(context, &desc, &world));
    sunder_asset_desc asset = sunder_asset_desc_default();
    asset.breakable = wall;
    asset.impact_chunks = PIECES;
    asset.impact_depth = 1;
    sunder_instance_desc instance = sunder_instance_desc_default();
    sunder_instance_id id = 0;
    must(context, sunder_world_add_asset(context, world, &asset, &instance.asset));
    must(context, sunder_world_add_instance(context, world, &instance, &id));
    must(context, sunder_world_step(context, world));
    for (uint32_t i = 0; i < HITS; i++) {
        sunder_damage hit = make_hit(wall, side, i);
        double start = now_ms();
        must(context, sunder_world_damage(context, world, id, &hit));
        must(context, sunder_world_step(context, world));
        times_ms[i] = now_ms() - start;
    }
    if (!sunder_structure_get_split(sunder_world_get_instance(world, id)->structure, HITS - 1))
        abort();
    sunder_world_destroy(world);
    physics->destroy(physics->self);
}

// Without a backend it measures a structure alone.
static void print_row(sunder_context *context, const char *backend, sunder_breakable *const walls[2],
                      const uint32_t sides[2])
{
    double all[2][RUNS * HITS], firsts[2][RUNS], reserving[2][RUNS], times_ms[HITS + 1] = {0};
    for (size_t run = 0; run < 2 * (size_t)RUNS; run++) {
        if (backend)
            time_world(context, backend, walls[run % 2], sides[run % 2], times_ms);
        else
            time_structure(context, walls[run % 2], sides[run % 2], times_ms);
        memcpy(all[run % 2] + run / 2 * HITS, times_ms, HITS * sizeof *times_ms);
        firsts[run % 2][run / 2] = times_ms[0];
        reserving[run % 2][run / 2] = times_ms[HITS];
    }
    for (int first = 0; first < 2; first++) {
        double small = first ? quantile(firsts[0], RUNS, 0.5) : quantile(all[0], (size_t)RUNS * HITS, 0.5),
               large = first ? quantile(firsts[1], RUNS, 0.5) : quantile(all[1], (size_t)RUNS * HITS, 0.5);
        printf("| %s, %s | %.2f | %.2f |", backend ? backend : "No world", first ? "first hit" : "all hits",
               small, large);
        print_ratio(large / small, 0, 2);
        putchar('\n');
    }
    if (!backend)
        printf("| Reserving, once | %.2f | %.2f | |\n", quantile(reserving[0], RUNS, 0.5),
               quantile(reserving[1], RUNS, 0.5));
}

void bench_split(sunder_context *context)
{
    static const uint32_t SIDES[2] = {10, 100};
    sunder_breakable *walls[2] = {make_wall(context, SIDES[0]), make_wall(context, SIDES[1])};
    print_heading("Breaking one chunk into 20 at an impact",
                  "Median | Of 100 chunks, ms | Of 10,000, ms | Ratio");
    print_row(context, NULL, walls, SIDES);
    for (uint32_t i = 0; get_backend_name(i); i++)
        print_row(context, get_backend_name(i), walls, SIDES);
    sunder_breakable_destroy(walls[0]);
    sunder_breakable_destroy(walls[1]);
}
