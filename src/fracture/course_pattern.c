// Brickwork. Each cell is a run of bricks in one course, and a few cells that rest on each other are a chunk,
// so cracks step along the joints.
//
// Heights count many times more than distances in plan, so the cells of each course fill a level slab, and
// their sides are upright, whichever way the walls run.
#include "fracture/patterns.h"

// A standard brick with its mortar, in metres.
#define BRICK_LENGTH 0.225
#define BRICK_HEIGHT 0.075

// The bed joints are level to the square of this. A power of two keeps the lattice exact.
#define COURSE_STRETCH 0x1p-6

#define CELLS_PER_CHUNK 2.0

// A cell gets a site if it has this many samples. Along a side that they span more than this much of, the
// site is in the cell's middle.
#define MIN_CELL_SAMPLES 3
#define SPANNED_SIDE 0.55

// Sites are moved in plan by this fraction of a cell, since ties take exact arithmetic, which is slow.
#define COURSE_JITTER 1e-3

enum {
    SAMPLES_PER_CELL = 10,
    // A chunk that holds fewer bricks breaks like stone.
    MIN_BRICKS = 3
};

typedef struct course_grid {
    plane_axes axes; // Along the longest wall, up, and across.
    dvec3 origin;
    dvec3 size;           // Of a cell.
    uint32_t half_bricks; // In a cell's length.
    bool has_rows;        // It is more than one cell deep.
    uint64_t seed;
} course_grid;

typedef struct course_cell {
    dvec3 index;
    box samples; // In cells, from its lowest corner.
    uint32_t count;
} course_cell;

// How far a course is shifted in plan, in cells: by whole bricks, and every other one by half a brick more.
static dvec3 course_shift(const course_grid *grid, double course)
{
    uint64_t level = (uint64_t)maximum(course, 0), bricks = grid->half_bricks / 2;
    double halves =
        (double)(2 * (level % 2 * (bricks / 2) + mix_bits(grid->seed + level) % (bricks / 3 + 1)) +
                 level % 2);
    return (dvec3){halves / grid->half_bricks, 0, grid->has_rows ? halves / grid->half_bricks : 0};
}

// Sizes the cells as whole numbers of real bricks, or as smaller bricks if there are too few of those.
// Returns how many cells the group holds.
static double size_cells(const site_placer *placer, double depth, course_grid *grid)
{
    double volume = fabs(placer->group->volume),
           thickness = minimum(2.4 * volume / placer->group->area, depth);
    double aspect = BRICK_LENGTH / BRICK_HEIGHT, wanted = placer->plan->target_count,
           cell = volume / (CELLS_PER_CHUNK * wanted);
    double height = maximum(sqrt(cell / (aspect * thickness)), su_cube_root(cell / square(aspect)));
    double bricks = volume / (BRICK_LENGTH * BRICK_HEIGHT * minimum(thickness, BRICK_LENGTH));
    double unit = placer->state->parent || bricks > 1.15 * wanted ? 1 : 1.2 * height / BRICK_HEIGHT;
    height = unit * BRICK_HEIGHT * floor(maximum(height / (unit * BRICK_HEIGHT) + 0.4, 1));
    double run = maximum(cell / (height * thickness), sqrt(cell / height));
    grid->half_bricks = 2 * (uint32_t)clamp(run / (unit * BRICK_LENGTH) + 0.7, 1, 1e6);
    run = unit * BRICK_LENGTH * grid->half_bricks / 2;
    grid->has_rows = depth > 1.5 * run;
    grid->size = (dvec3){run, height, grid->has_rows ? run : depth};
    return volume / (run * height * minimum(thickness, run));
}

static dvec3 floor_vector(dvec3 v)
{
    return add((dvec3){floor(v.x), floor(v.y), floor(v.z)}, splat(0));
}

static sunder_result add_course_site(site_placer *placer, const course_grid *grid, const course_cell *cell)
{
    dvec3 span = box_extent(cell->samples), middle = box_centre(cell->samples);
    dvec3 within = {span.x > SPANNED_SIDE || span.x * grid->size.x > span.z * grid->size.z || !grid->has_rows
                        ? 0.5
                        : middle.x,
                    0.5, span.z > SPANNED_SIDE || !grid->has_rows ? 0.5 : middle.z};
    within.x += random_between(&placer->random, -COURSE_JITTER, COURSE_JITTER);
    within.z += random_between(&placer->random, -COURSE_JITTER, COURSE_JITTER);
    dvec3 point = mul(sub(add(cell->index, within), course_shift(grid, cell->index.y)), grid->size);
    return PUSH(placer->state->memory, &placer->sites,
                add(grid->origin, from_axes_coords(&grid->axes, point)));
}

// Samples the group, and adds a site for each cell that it occupies.
static sunder_result add_course_sites(site_placer *placer, const course_grid *grid, uint32_t sample_count)
{
    ARRAY(course_cell) cells = {0};
    map found = {0};
    dvec3 *samples, per_metre = {1 / grid->size.x, 1 / grid->size.y, 1 / grid->size.z};
    TRY(su_sample_inside(placer, sample_count, &samples));
    for (uint32_t i = 0; i < sample_count; i++) {
        dvec3 point = mul(to_axes_coords(&grid->axes, sub(samples[i], grid->origin)), per_metre);
        point = add(point, course_shift(grid, point.y));
        dvec3 index = floor_vector(point);
        TRY(map_reserve(placer->scratch, &found, 1));
        uint32_t slot = *map_at_or(&found, hash_point(index), cells.count);
        TRY(slot == cells.count ? PUSH(placer->scratch, &cells, (course_cell){index, empty_box(), 0})
                                : SUNDER_OK);
        cells.items[slot].samples = box_including(cells.items[slot].samples, sub(point, index));
        cells.items[slot].count++;
    }
    for (uint32_t i = 0; i < cells.count; i++)
        if (cells.items[i].count >= MIN_CELL_SAMPLES)
            TRY(add_course_site(placer, grid, &cells.items[i]));
    return SUNDER_OK;
}

sunder_result su_place_course_sites(site_placer *placer)
{
    dvec3 centre, up = unit_axis(1);
    plane_axes principal = su_group_principal_axes(placer, true, &centre);
    dvec3 along = fabs(principal.u.y) < 0.5 ? principal.u : principal.v;
    along = along.x + along.z < 0 ? negate(along) : along;
    course_grid grid = {{along, up, cross(along, up)}, .seed = random_bits(&placer->random)};
    box bounds = su_bounds_in_axes(placer, &grid.axes, centre);
    grid.origin = add(centre, from_axes_coords(&grid.axes, bounds.min));
    double cells = size_cells(placer, box_extent(bounds).z, &grid);
    if (!(cells >= (placer->state->parent ? MIN_BRICKS : 1))) {
        placer->plan->pattern = SUNDER_PATTERN_RUBBLE;
        return su_place_rubble_sites(placer);
    }
    placer->plan->joins_cells = true;
    placer->plan->sites.grain = up;
    placer->plan->sites.stretch = COURSE_STRETCH;
    return add_course_sites(placer, &grid,
                            SAMPLES_PER_CELL * (uint32_t)minimum(cells + 4, 4.0 * SUNDER_MAX_SITES));
}
