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

// Cells for each chunk, how many times that will do, and the fewest for which standard bricks are kept.
#define CELLS_PER_CHUNK 1.7
#define CELL_ALLOWANCE 1.15
#define MIN_CELLS_PER_BRICK_CHUNK 1.1

// Cells of several courses are this much taller than a brick's proportions. A hit takes out each chunk that
// it touches, so long ones would make its hole much wider.
#define TALL_CELLS 1.3

// A wall is about this many times as thick as its volume over its area.
#define WALL_THICKNESS 2.4

// A cell gets a site if it has this many samples. Along a side that they span more than this much of, the
// site is in the cell's middle.
#define MIN_CELL_SAMPLES 3
#define SPANNED_SIDE 0.55

// Sites are moved in plan by this fraction of a cell, since ties take exact arithmetic, which is slow.
#define COURSE_JITTER 1e-3

// A bed joint that runs less than this fraction of a course inside a level face, such as a sill or the
// underside of a lintel, would shave a wafer off it. So it is moved out of that face, by the second fraction
// of a course and by several times its own unevenness.
#define MIN_LAYER 0.1
#define JOINT_CLEARANCE 0.01
#define UNEVENNESS_CLEARANCE 2

// For that, sites leave the middle of their course by at most this fraction of a cell's height.
#define MAX_COURSE_OFFSET 0.3

enum {
    SAMPLES_PER_CELL = 10,
    COURSE_TUNING_STEPS = 5,
    // A chunk that holds fewer bricks breaks like stone.
    MIN_BRICKS = 3
};

typedef struct course_grid {
    plane_axes axes; // Along the longest wall, up, and across.
    dvec3 origin;
    double depth;         // Of the group.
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
    uint64_t whole = level % 2 * (bricks / 3) + mix_bits(grid->seed + level) % (bricks / 4 + 2);
    double shift = (double)(2 * whole + level % 2) / grid->half_bricks;
    return (dvec3){shift, 0, grid->has_rows ? shift : 0};
}

// Sizes the cells as whole numbers of bricks, so that the group holds about `count`. Bricks have the standard
// size, or with `is_miniature` any.
static void size_cells(const material_group *group, double count, bool is_miniature, course_grid *grid)
{
    double volume = fabs(group->volume),
           thickness = minimum(WALL_THICKNESS * volume / group->area, grid->depth);
    double aspect = BRICK_LENGTH / BRICK_HEIGHT, cell = volume / count;
    double height = maximum(sqrt(cell / (aspect * thickness)), su_cube_root(cell / square(aspect)));
    double unit = is_miniature ? height / BRICK_HEIGHT : 1;
    double courses = height / (unit * BRICK_HEIGHT);
    height = unit * BRICK_HEIGHT * (courses < 1.5 ? 1 : floor(TALL_CELLS * courses + 0.5));
    double run = maximum(cell / (height * thickness), sqrt(cell / height));
    grid->half_bricks = 2 * (uint32_t)clamp(run / (unit * BRICK_LENGTH) + 0.6, 1, 1e6);
    run = unit * BRICK_LENGTH * grid->half_bricks / 2;
    grid->has_rows = grid->depth > 1.5 * run;
    grid->size = (dvec3){run, height, grid->has_rows ? run : grid->depth};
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

// Replaces the sites by one for each cell that the samples occupy.
static sunder_result add_course_sites(site_placer *placer, const course_grid *grid, const dvec3 *samples,
                                      uint32_t sample_count)
{
    ARRAY(course_cell) cells = {0};
    map found = {0};
    dvec3 per_metre = {1 / grid->size.x, 1 / grid->size.y, 1 / grid->size.z};
    for (uint32_t i = 0; i < sample_count; i++) {
        dvec3 point = mul(to_axes_coords(&grid->axes, sub(samples[i], grid->origin)), per_metre);
        point = add(point, course_shift(grid, point.y));
        dvec3 index = floor_vector(point);
        TRY(map_reserve(placer->scratch, &found, 1));
        uint32_t slot = *map_at_or(&found, hash_point(index), cells.count);
        TRY(slot >= cells.count ? PUSH(placer->scratch, &cells, (course_cell){index, empty_box(), 0})
                                : SUNDER_OK);
        cells.items[slot].samples = box_including(cells.items[slot].samples, sub(point, index));
        cells.items[slot].count++;
    }
    placer->sites.count = 0;
    for (uint32_t i = 0; i < cells.count; i++)
        if (cells.items[i].count >= MIN_CELL_SAMPLES)
            TRY(add_course_site(placer, grid, &cells.items[i]));
    su_free(placer->scratch, cells.items);
    su_free(placer->scratch, found.entries);
    return SUNDER_OK;
}

// Sizes the cells again until there are enough, and not too many. The first guess suits an upright wall. A
// chunk that breaks further keeps the standard bricks, however few those are.
static sunder_result fit_course_sites(site_placer *placer, course_grid *grid)
{
    double chunks = placer->plan->target_count, wanted = CELLS_PER_CHUNK * chunks, count = wanted;
    uint32_t sample_count = SAMPLES_PER_CELL * (uint32_t)(wanted + 4);
    dvec3 *samples;
    bool is_miniature = false;
    TRY(su_sample_inside(placer, sample_count, &samples));
    for (int step = 0; step < COURSE_TUNING_STEPS; step++) {
        size_cells(placer->group, count, is_miniature, grid);
        TRY(add_course_sites(placer, grid, samples, sample_count));
        bool is_short = placer->sites.count < MIN_CELLS_PER_BRICK_CHUNK * chunks,
             is_finest = !is_miniature && grid->half_bricks == 2 && grid->size.y < 1.5 * BRICK_HEIGHT;
        if (is_short ? is_finest && placer->state->parent : placer->sites.count < CELL_ALLOWANCE * wanted)
            break;
        is_miniature |= is_short && is_finest;
        // Whole bricks make the count jump, so each step aims lower.
        count *= is_short && is_finest ? 1 : wanted * (1 - 0.06 * step) / maximum(placer->sites.count, 1);
    }
    return SUNDER_OK;
}

// The level faces that are near one bed joint.
typedef struct bed_joint {
    double lowest, highest; // Over the joint.
    double upward_area;     // Less the area that faces down.
    double site_offset;     // Of the course above it.
    bool has_faces;
} bed_joint;

static void find_faces_at_joints(const site_placer *placer, const course_grid *grid, double reach,
                                 bed_joint *joints, uint32_t count)
{
    const sunder_solid *solid = placer->state->solid;
    for (uint32_t i = 0; i < placer->group->triangle_count; i++) {
        dvec3 p[3];
        load_corners(solid->positions.items,
                     solid->triangles.items[placer->group->first_triangle + i].vertices, p);
        double index = round((p[0].y - grid->origin.y) / grid->size.y),
               level = grid->origin.y + index * grid->size.y;
        box bounds = box_of_points(p, 3);
        if (index < 1 || index >= count || maximum(bounds.max.y - level, level - bounds.min.y) > reach)
            continue;
        dvec3 normal = area_normal(p[0], p[1], p[2]);
        if (square(normal.y) <= 0.99 * length_squared(normal))
            continue;
        bed_joint *joint = &joints[(uint32_t)index];
        joint->lowest = minimum(joint->has_faces ? joint->lowest : reach, bounds.min.y - level);
        joint->highest = maximum(joint->has_faces ? joint->highest : -reach, bounds.max.y - level);
        joint->upward_area += normal.y;
        joint->has_faces = true;
    }
}

// Moves bed joints off the level faces that they graze. A joint is halfway between the sites of two courses,
// so each course mirrors the one below. Where faces look both ways, the smaller keeps a layer like mortar.
static sunder_result move_joints_off_faces(site_placer *placer, const course_grid *grid, double height)
{
    uint32_t count = (uint32_t)minimum(height / grid->size.y + 1, SAMPLES_PER_CELL * placer->sites.count);
    double course = minimum(grid->size.y, BRICK_HEIGHT);
    double unevenness = square(grid->size.x * COURSE_STRETCH) / grid->size.y,
           clearance = JOINT_CLEARANCE * course + UNEVENNESS_CLEARANCE * unevenness;
    bed_joint *joints;
    TRY(ALLOCATE_ZERO(placer->scratch, joints, count));
    find_faces_at_joints(placer, grid, maximum(MIN_LAYER * course, clearance), joints, count);
    for (bed_joint *joint = joints + 1; joint < joints + count; joint++) {
        double shift = !joint->has_faces        ? 0
                       : joint->upward_area > 0 ? maximum(joint->highest + clearance, 0)
                                                : minimum(joint->lowest - clearance, 0);
        joint->site_offset = clamp(2 * shift - joint[-1].site_offset, -MAX_COURSE_OFFSET * grid->size.y,
                                   MAX_COURSE_OFFSET * grid->size.y);
    }
    for (dvec3 *site = placer->sites.items; site < END_OF(placer->sites); site++)
        site->y +=
            joints[(uint32_t)clamp((site->y - grid->origin.y) / grid->size.y, 0, count - 1)].site_offset;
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
    grid.depth = box_extent(bounds).z;
    if (placer->group->volume > 0 && grid.depth > 0)
        TRY(fit_course_sites(placer, &grid));
    if (placer->sites.count < (placer->state->parent ? MIN_BRICKS : 2)) {
        placer->sites.count = 0;
        placer->plan->pattern = SUNDER_PATTERN_RUBBLE;
        return su_place_rubble_sites(placer);
    }
    TRY(move_joints_off_faces(placer, &grid, box_extent(bounds).y));
    placer->plan->joins_cells = true;
    placer->plan->sites.grain = up;
    placer->plan->sites.stretch = COURSE_STRETCH;
    return SUNDER_OK;
}
