// The radial and brick patterns. Each lays a grid over the material group, and tunes its resolution until
// about the wanted number of its cells are occupied.
#include "fracture/patterns.h"

#include "geometry/ray_grid.h"

enum {
    SAMPLES_PER_CHUNK = 8,
    MIN_SAMPLES = 2048,
    TUNING_STEPS = 10,
    BRICK_BITS = 21, // For each coordinate in a brick's key.
    BRICK_MASK = (1 << BRICK_BITS) - 1
};

// A brick is two half-bricks long and one deep. Its height is this fraction of a half-brick.
#define COURSE_HEIGHT 0.8

typedef struct pattern_grid {
    plane_axes axes;
    dvec3 origin;
    box bounds;         // Of the group, in those axes.
    uint32_t counts[3]; // Half-bricks, courses and rows; or spokes and rings.
    dvec2 *spokes;
    double reach; // The radius of the outermost ring.
    void (*set_resolution)(struct pattern_grid *grid, double resolution);
    uint64_t (*cell_of)(const struct pattern_grid *grid, dvec3 point);
} pattern_grid;

static sunder_result list_occupied_cells(site_placer *placer, const pattern_grid *grid, const dvec3 *samples,
                                         uint32_t count, map *seen, key_value_array *cells)
{
    TRY(map_reset(placer->scratch, seen, 0));
    cells->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t cell = grid->cell_of(grid, to_axes_coords(&grid->axes, sub(samples[i], grid->origin)));
        TRY(map_reserve(placer->scratch, seen, 1));
        if (map_add(seen, cell))
            TRY(PUSH(placer->scratch, cells, (key_value){cell, 0}));
    }
    return SUNDER_OK;
}

// Finds the resolution, in cells along a side, that gives the wanted count. Lists the occupied cells, sorted.
static sunder_result tune_grid_resolution(site_placer *placer, pattern_grid *grid, key_value_array *cells)
{
    uint32_t wanted = placer->plan->target_count, count = SAMPLES_PER_CHUNK * wanted + MIN_SAMPLES;
    dvec3 *samples;
    map seen = {0};
    TRY(su_sample_inside(placer, count, &samples));
    double resolution = sqrt(wanted), best = resolution, min_error = DBL_MAX;
    for (int step = 0; step < TUNING_STEPS && min_error > 0.02; step++) {
        grid->set_resolution(grid, resolution);
        TRY(list_occupied_cells(placer, grid, samples, count, &seen, cells));
        double ratio = (double)wanted / cells->count, error = maximum(ratio, 1 / ratio) - 1;
        if (error < min_error) {
            min_error = error;
            best = resolution;
        }
        resolution = minimum(resolution * sqrt(ratio), 1e6);
    }
    grid->set_resolution(grid, best);
    TRY(list_occupied_cells(placer, grid, samples, count, &seen, cells));
    return su_sort(placer->scratch, cells->items, cells->count);
}

static void set_ring_count(pattern_grid *grid, double resolution)
{
    grid->counts[1] = (uint32_t)maximum(resolution + 0.5, 1);
}

// Rings widen outwards, as the cracks in glass do.
static double ring_radius(const pattern_grid *grid, double ring)
{
    double fraction = ring / grid->counts[1];
    return grid->reach * fraction * (0.25 + 0.75 * fraction);
}

// The key of the cell that holds a point: its ring and its spoke.
static uint64_t radial_cell(const pattern_grid *grid, dvec3 point)
{
    // Hill-climbs to the nearest spoke, in strides that halve.
    uint32_t spokes = grid->counts[0], best = 0;
    for (uint32_t stride = spokes / 3 + 1, moved = 0; stride; stride = moved ? stride : stride / 2) {
        moved = 0;
        const uint32_t candidates[2] = {(best + stride) % spokes, (best + spokes - stride) % spokes};
        for (int i = 0; i < 2; i++) {
            dvec2 candidate = grid->spokes[candidates[i]], current = grid->spokes[best];
            if (candidate.x * point.x + candidate.y * point.y > current.x * point.x + current.y * point.y) {
                best = candidates[i];
                moved = 1;
            }
        }
    }
    double fraction = (sqrt(0.0625 + 3 * sqrt(square(point.x) + square(point.y)) / grid->reach) - 0.25) / 1.5;
    return pair_key((uint32_t)(fraction * grid->counts[1]), best);
}

sunder_result su_place_radial_sites(site_placer *placer)
{
    pattern_grid grid = {.set_resolution = set_ring_count, .cell_of = radial_cell};
    grid.axes = su_group_principal_axes(placer, false, &grid.origin);
    if (placer->state->desc.impact) {
        dvec2 offset = to_plane_coords(&grid.axes, sub(*placer->state->desc.impact, grid.origin));
        grid.origin = add(grid.origin, from_plane_coords(&grid.axes, offset));
    }
    grid.bounds = su_bounds_in_axes(placer, &grid.axes, grid.origin);
    dvec3 farthest = box_including(grid.bounds, negate(grid.bounds.min)).max;
    grid.reach = sqrt(square(farthest.x) + square(farthest.y));

    uint32_t wanted = placer->plan->target_count;
    uint32_t spokes = grid.counts[0] = max_u32(min_u32(wanted, (uint32_t)sqrt(2.5 * wanted)), 1);
    double sector = 2 * PI / spokes, start = sector * random_unit(&placer->random);
    TRY(ALLOCATE(placer->scratch, grid.spokes, spokes));
    for (uint32_t i = 0; i < spokes; i++)
        grid.spokes[i] = su_unit_circle(start + sector * (i + random_between(&placer->random, -0.3, 0.3)));

    key_value_array cells = {0};
    TRY(tune_grid_resolution(placer, &grid, &cells));
    for (uint32_t i = 0; i < cells.count; i++) {
        double ring = (double)(cells.items[i].key >> 32), radius = ring_radius(&grid, ring + 0.5);
        double jitter =
            0.15 * minimum(radius * sector, ring_radius(&grid, ring + 1) - ring_radius(&grid, ring));
        radius += random_between(&placer->random, -jitter, jitter);
        dvec3 direction = from_plane_coords(&grid.axes, grid.spokes[(uint32_t)cells.items[i].key]);
        TRY(su_try_add_site(placer, add_scaled(grid.origin, direction, radius)));
    }
    return SUNDER_OK;
}

static void set_brick_counts(pattern_grid *grid, double resolution)
{
    dvec3 extent = box_extent(grid->bounds);
    double half = max_component(extent) / resolution;
    grid->counts[0] = (uint32_t)maximum(extent.x / half + 0.5, 1);
    grid->counts[1] = (uint32_t)maximum(extent.y / (half * COURSE_HEIGHT) + 0.5, 1);
    grid->counts[2] = (uint32_t)maximum(extent.z / half + 0.25, 1);
}

// The key of the brick that holds a half-brick. Each course and row is offset by half a brick.
static uint64_t brick_key(uint32_t half, uint32_t course, uint32_t row)
{
    return ((uint64_t)course << BRICK_BITS | row) << BRICK_BITS | (half + (course + row) % 2) / 2;
}

// The key of the brick that holds a point.
static uint64_t brick_cell(const pattern_grid *grid, dvec3 point)
{
    dvec3 offset = sub(point, grid->bounds.min), extent = box_extent(grid->bounds);
    uint32_t at[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        double fraction = component(offset, axis) / component(extent, axis);
        at[axis] = (uint32_t)clamp(fraction * grid->counts[axis], 0, grid->counts[axis] - 1);
    }
    return brick_key(at[0], at[1], at[2]);
}

// The Voronoi cells of a staggered grid would be hexagons, so a brick is two cells of a square grid.
static sunder_result add_brick_sites(site_placer *placer, const pattern_grid *grid, uint64_t brick,
                                     index_array *regions)
{
    uint32_t course = (uint32_t)(brick >> 2 * BRICK_BITS), row = brick >> BRICK_BITS & BRICK_MASK;
    uint32_t region = placer->sites.count,
             second = 2 * (uint32_t)(brick & BRICK_MASK) + 1 - (course + row) % 2;
    dvec3 extent = box_extent(grid->bounds);
    dvec3 size = {extent.x / grid->counts[0], extent.y / grid->counts[1], extent.z / grid->counts[2]};
    for (uint32_t half = second ? second - 1 : 0; half <= second && half < grid->counts[0]; half++) {
        dvec3 point = add(grid->bounds.min, mul(size, (dvec3){half + 0.5, course + 0.5, row + 0.5}));
        TRY(PUSH(placer->state->memory, &placer->sites,
                 add(grid->origin, from_axes_coords(&grid->axes, point))));
        TRY(PUSH(placer->state->memory, regions, region));
    }
    return SUNDER_OK;
}

// Lists every brick, unless the group is sparse, so that slivers that no sample hit are cut square too.
static sunder_result add_unsampled_bricks(site_placer *placer, const pattern_grid *grid,
                                          key_value_array *bricks)
{
    const uint32_t *counts = grid->counts;
    if ((double)counts[0] * counts[1] * counts[2] >
        minimum(16.0 * bricks->count + 4096, 2 * SUNDER_MAX_SITES))
        return SUNDER_OK;
    bricks->count = 0;
    for (uint32_t line = 0; line < counts[1] * counts[2]; line++) {
        uint32_t course = line / counts[2], row = line % counts[2];
        for (uint64_t brick = brick_key(0, course, row); brick <= brick_key(counts[0] - 1, course, row);
             brick++)
            TRY(PUSH(placer->scratch, bricks, (key_value){brick, 0}));
    }
    return SUNDER_OK;
}

sunder_result su_place_brick_sites(site_placer *placer)
{
    pattern_grid grid = {.set_resolution = set_brick_counts, .cell_of = brick_cell};
    plane_axes principal = su_group_principal_axes(placer, true, &grid.origin);
    dvec3 along = fabs(principal.u.y) < 0.5 ? principal.u : principal.v, up = unit_axis(1);
    grid.axes = (plane_axes){along, up, cross(along, up)};
    grid.bounds = su_bounds_in_axes(placer, &grid.axes, grid.origin);

    key_value_array bricks = {0};
    index_array regions = {0};
    TRY(tune_grid_resolution(placer, &grid, &bricks));
    TRY(add_unsampled_bricks(placer, &grid, &bricks));
    for (uint32_t i = 0; i < bricks.count; i++)
        TRY(add_brick_sites(placer, &grid, bricks.items[i].key, &regions));
    placer->plan->regions = regions.items;
    placer->plan->has_aligned_sites = true;
    return SUNDER_OK;
}
