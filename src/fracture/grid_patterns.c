// Patterns on a grid: rings and spokes, and courses of bricks. The grid's fineness is tuned until about
// the wanted number of its cells hold part of the lot.
#include "fracture/patterns.h"

#include "geometry/columns.h"

enum {
    SAMPLES_PER_CHUNK = 8,
    LEAST_SAMPLES = 2048,
    TUNING_STEPS = 10
};

// A brick is two half-bricks long, one deep, and this share of one high.
#define COURSE_HEIGHT 0.8

typedef struct pattern_grid {
    plane_axes axes;
    dvec3 origin;
    box bounds;         // Of the lot, in those axes.
    uint32_t counts[3]; // Half-bricks, courses and rows; or spokes and rings.
    dvec2 *spokes;
    double reach;
    void (*set_fineness)(struct pattern_grid *grid, double fineness);
    uint64_t (*cell_of)(const struct pattern_grid *grid, dvec3 place);
} pattern_grid;

static sunder_result list_occupied(sowing *sow, const pattern_grid *grid, const dvec3 *samples,
                                   uint32_t count, map *seen, key_value_array *cells)
{
    TRY(map_reset(sow->scratch, seen, 0));
    cells->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t cell = grid->cell_of(grid, in_axes(&grid->axes, sub(samples[i], grid->origin)));
        TRY(map_reserve(sow->scratch, seen, 1));
        if (map_add(seen, cell))
            TRY(PUSH(sow->scratch, cells, (key_value){cell, 0}));
    }
    return SUNDER_OK;
}

// Fineness is about the number of cells along one side. Leaves the occupied cells in order.
static sunder_result tune(sowing *sow, pattern_grid *grid, key_value_array *cells)
{
    uint32_t wanted = sow->plan->wanted, count = SAMPLES_PER_CHUNK * wanted + LEAST_SAMPLES;
    dvec3 *samples;
    map seen = {0};
    TRY(su_sample_inside(sow, count, &samples));
    double fineness = sqrt(wanted), best = fineness, least_miss = DBL_MAX;
    for (int step = 0; step < TUNING_STEPS && least_miss > 0.02; step++) {
        grid->set_fineness(grid, fineness);
        TRY(list_occupied(sow, grid, samples, count, &seen, cells));
        double ratio = (double)wanted / cells->count, miss = maximum(ratio, 1 / ratio) - 1;
        if (miss < least_miss) {
            least_miss = miss;
            best = fineness;
        }
        fineness = minimum(fineness * sqrt(ratio), 1e6);
    }
    grid->set_fineness(grid, best);
    TRY(list_occupied(sow, grid, samples, count, &seen, cells));
    return su_sort(sow->scratch, cells->items, cells->count);
}

static void set_rings(pattern_grid *grid, double fineness)
{
    grid->counts[1] = (uint32_t)maximum(fineness + 0.5, 1);
}

// Rings widen outwards, as the cracks in glass do.
static double ring_radius(const pattern_grid *grid, double ring)
{
    double share = ring / grid->counts[1];
    return grid->reach * share * (0.25 + 0.75 * share);
}

static uint64_t radial_cell(const pattern_grid *grid, dvec3 place)
{
    // Climbs to the nearest spoke in strides that halve.
    uint32_t spokes = grid->counts[0], best = 0;
    for (uint32_t stride = spokes / 3 + 1, moved = 0; stride; stride = moved ? stride : stride / 2) {
        moved = 0;
        const uint32_t rivals[2] = {(best + stride) % spokes, (best + spokes - stride) % spokes};
        for (int i = 0; i < 2; i++) {
            dvec2 rival = grid->spokes[rivals[i]], held = grid->spokes[best];
            if (rival.x * place.x + rival.y * place.y > held.x * place.x + held.y * place.y) {
                best = rivals[i];
                moved = 1;
            }
        }
    }
    double share = (sqrt(0.0625 + 3 * sqrt(square(place.x) + square(place.y)) / grid->reach) - 0.25) / 1.5;
    return pair_key((uint32_t)(share * grid->counts[1]), best);
}

sunder_result su_sow_radial(sowing *sow)
{
    dvec3 centre, axes[3];
    su_main_axes(sow, false, &centre, axes);
    pattern_grid grid = {.axes = {axes[0], axes[1], axes[2]},
                         .origin = centre,
                         .set_fineness = set_rings,
                         .cell_of = radial_cell};
    if (sow->work->desc.impact)
        grid.origin =
            add(centre, from_plane_coords(&grid.axes,
                                          to_plane_coords(&grid.axes, sub(*sow->work->desc.impact, centre))));
    grid.bounds = su_bounds_in_axes(sow, &grid.axes, grid.origin);
    box around = {absolute(grid.bounds.min), absolute(grid.bounds.max)};
    grid.reach =
        sqrt(square(maximum(around.min.x, around.max.x)) + square(maximum(around.min.y, around.max.y)));

    uint32_t spokes = grid.counts[0] =
        max_u32(min_u32(sow->plan->wanted, (uint32_t)sqrt(2.5 * sow->plan->wanted)), 1);
    double sector = 2 * PI / spokes, start = sector * random_unit(&sow->random);
    TRY(ALLOCATE(sow->scratch, grid.spokes, spokes));
    for (uint32_t i = 0; i < spokes; i++)
        grid.spokes[i] = su_unit_circle(start + sector * (i + random_between(&sow->random, -0.3, 0.3)));

    key_value_array cells = {0};
    TRY(tune(sow, &grid, &cells));
    for (uint32_t i = 0; i < cells.count; i++) {
        double ring = (double)(cells.items[i].key >> 32), radius = ring_radius(&grid, ring + 0.5);
        double play =
            0.15 * minimum(radius * sector, ring_radius(&grid, ring + 1) - ring_radius(&grid, ring));
        radius += random_between(&sow->random, -play, play);
        dvec3 direction = from_plane_coords(&grid.axes, grid.spokes[(uint32_t)cells.items[i].key]);
        TRY(su_offer_site(sow, add_scaled(grid.origin, direction, radius)));
    }
    return SUNDER_OK;
}

static void set_bricks(pattern_grid *grid, double fineness)
{
    dvec3 extent = box_extent(grid->bounds);
    double half = max_component(extent) / fineness;
    grid->counts[0] = (uint32_t)maximum(extent.x / half + 0.5, 1);
    grid->counts[1] = (uint32_t)maximum(extent.y / (half * COURSE_HEIGHT) + 0.5, 1);
    grid->counts[2] = (uint32_t)maximum(extent.z / half + 0.25, 1);
}

enum {
    BRICK_BITS = 21,
    BRICK_MASK = (1 << BRICK_BITS) - 1
};

static uint64_t brick_at(uint32_t half, uint32_t course, uint32_t row)
{
    return ((uint64_t)course << BRICK_BITS | row) << BRICK_BITS | (half + (course + row) % 2) / 2;
}

static uint64_t brick_cell(const pattern_grid *grid, dvec3 place)
{
    uint32_t at[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        double share =
            component(sub(place, grid->bounds.min), axis) / component(box_extent(grid->bounds), axis);
        at[axis] = (uint32_t)clamp(share * grid->counts[axis], 0, grid->counts[axis] - 1);
    }
    return brick_at(at[0], at[1], at[2]);
}

// The cells of a staggered grid are hexagons, so a brick is two cells of a square one.
static sunder_result add_brick(sowing *sow, const pattern_grid *grid, uint64_t brick, index_array *blocks)
{
    uint32_t course = (uint32_t)(brick >> 2 * BRICK_BITS), row = brick >> BRICK_BITS & BRICK_MASK;
    uint32_t block = sow->sites.count, second = 2 * (uint32_t)(brick & BRICK_MASK) + 1 - (course + row) % 2;
    dvec3 extent = box_extent(grid->bounds);
    dvec3 size = {extent.x / grid->counts[0], extent.y / grid->counts[1], extent.z / grid->counts[2]};
    for (uint32_t half = second ? second - 1 : 0; half <= second && half < grid->counts[0]; half++) {
        dvec3 place = add(grid->bounds.min, mul(size, (dvec3){half + 0.5, course + 0.5, row + 0.5}));
        dvec3 offset =
            add_scaled(from_plane_coords(&grid->axes, (dvec2){place.x, place.y}), grid->axes.normal, place.z);
        TRY(PUSH(sow->work->memory, &sow->sites, add(grid->origin, offset)));
        TRY(PUSH(sow->work->memory, blocks, block));
    }
    return SUNDER_OK;
}

// Lays bricks in the gaps too, unless the lot is sparse. A sliver that no sample found is then cut square.
static sunder_result fill_gaps(sowing *sow, const pattern_grid *grid, key_value_array *bricks)
{
    const uint32_t *counts = grid->counts;
    if ((double)counts[0] * counts[1] * counts[2] >
        minimum(16.0 * bricks->count + 4096, 2 * SUNDER_MAX_SITES))
        return SUNDER_OK;
    bricks->count = 0;
    for (uint32_t line = 0; line < counts[1] * counts[2]; line++) {
        uint32_t course = line / counts[2], row = line % counts[2];
        for (uint64_t brick = brick_at(0, course, row); brick <= brick_at(counts[0] - 1, course, row);
             brick++)
            TRY(PUSH(sow->scratch, bricks, (key_value){brick, 0}));
    }
    return SUNDER_OK;
}

sunder_result su_sow_bricks(sowing *sow)
{
    dvec3 centre, axes[3], up = unit_axis(1);
    su_main_axes(sow, true, &centre, axes);
    dvec3 along = fabs(axes[0].y) < 0.5 ? axes[0] : axes[1];
    pattern_grid grid = {.axes = {along, up, cross(along, up)},
                         .origin = centre,
                         .set_fineness = set_bricks,
                         .cell_of = brick_cell};
    grid.bounds = su_bounds_in_axes(sow, &grid.axes, grid.origin);

    key_value_array bricks = {0};
    index_array blocks = {0};
    TRY(tune(sow, &grid, &bricks));
    TRY(fill_gaps(sow, &grid, &bricks));
    for (uint32_t i = 0; i < bricks.count; i++)
        TRY(add_brick(sow, &grid, bricks.items[i].key, &blocks));
    sow->plan->blocks = blocks.items;
    sow->plan->regular = true;
    return SUNDER_OK;
}
