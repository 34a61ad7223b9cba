// Helpers of the site patterns: sampling a material group, its principal axes, and keeping sites apart.
#include "fracture/patterns.h"

#include "geometry/ray_grid.h"

// A ladder or a ring fills little of its box, so the grid of rays is refined until enough spans lie inside.
enum {
    MIN_SPANS = 256,
    MIN_QUICK_SPANS = 16,
    MAX_QUICK_RAYS_PER_SPAN = 256,
    MAX_RAYS = 1 << 23
};

// A tilt of the main axes below this is noise, or not meant.
#define NOTICEABLE_TILT 0.1

typedef struct ray_cast_pass {
    const site_placer *placer;
    ray_grid *grid;
} ray_cast_pass;

static sunder_result intersect_triangle_batch(void *data, batch *task)
{
    const ray_cast_pass *cast = data;
    ray_grid batch_grid = {.memory = &task->kept, .layout = cast->grid->layout};
    for (uint32_t i = task->begin; i < task->end; i++) {
        dvec3 corners[3];
        load_group_triangle(cast->placer, i, corners);
        TRY(su_add_triangle_to_rays(&batch_grid, corners, false));
    }
    KEEP(task, 0, batch_grid.hits);
    return SUNDER_OK;
}

static sunder_result gather_ray_hits(void *data, parallel_loop *loop)
{
    ray_grid *grid = ((ray_cast_pass *)data)->grid;
    TRY(GATHER(loop, 0, grid->memory, &grid->hits));
    return su_find_ray_grid_spans(grid);
}

// Casts parallel rays through the group, until at least `wanted` spans lie inside it.
static sunder_result cast_ray_grid(site_placer *placer, uint32_t wanted, double most, ray_grid *grid)
{
    ray_cast_pass cast = {placer, grid};
    for (double count = 1.5 * wanted;;) {
        su_begin_ray_grid_in_box(grid, placer->group->bounds, count, random_bits(&placer->random));
        TRY(su_parallel(placer->state->context, placer->group->triangle_count, 8192, &cast,
                        intersect_triangle_batch, gather_ray_hits));
        if (grid->spans.count >= wanted || count >= most)
            return SUNDER_OK;
        count = minimum(count * 1.5 * wanted / maximum(grid->spans.count, 8), most);
    }
}

sunder_result su_sample_inside(site_placer *placer, uint32_t count, dvec3 **points)
{
    ray_grid grid = {.memory = placer->scratch};
    bool is_quick = placer->plan->pattern >= SUNDER_PATTERN_IMPACT;
    uint32_t wanted = count + (is_quick ? MIN_QUICK_SPANS : MIN_SPANS);
    TRY(cast_ray_grid(placer, wanted,
                      is_quick ? minimum(MAX_QUICK_RAYS_PER_SPAN * (double)wanted, MAX_RAYS) : MAX_RAYS,
                      &grid));
    TRY(ALLOCATE(placer->scratch, *points, count));
    const ray_grid_span *spans = grid.spans.items;
    double total = 0, passed = 0;
    for (uint32_t i = 0; i < grid.spans.count; i++)
        total += spans[i].length;

    // Stratified sampling: one point from each equal part of the spans, laid end to end.
    for (uint32_t i = 0, span = 0; i < count; i++) {
        double distance = (i + random_unit(&placer->random)) * total / count;
        while (span + 1 < grid.spans.count && passed + spans[span].length < distance)
            passed += spans[span++].length;
        if (total > 0) {
            (*points)[i] = add_scaled(spans[span].start, grid.layout.axes.normal, distance - passed);
        } else {
            // The group is too thin for any ray to hit, so its surface is sampled instead.
            dvec3 corners[3];
            load_group_triangle(
                placer, (uint32_t)(random_bits(&placer->random) % placer->group->triangle_count), corners);
            (*points)[i] = point_in_triangle(corners, random_unit(&placer->random) / 2, 0.25);
        }
    }
    return SUNDER_OK;
}

// Returns a mixed second moment, or 0 if it is small beside the two diagonal ones.
static double significant_product(double mixed, double first, double second)
{
    return fabs(mixed) > NOTICEABLE_TILT * sqrt(fabs(first * second)) ? mixed : 0;
}

tensor su_group_second_moments(const site_placer *placer, dvec3 *centre)
{
    moments volume = {0};
    dvec3 origin = box_centre(placer->group->bounds);
    for (uint32_t i = 0; i < placer->group->triangle_count; i++) {
        dvec3 corners[3];
        load_group_triangle(placer, i, corners);
        add_tetrahedron(&volume, sub(corners[0], origin), sub(corners[1], origin), sub(corners[2], origin));
    }
    *centre = add(origin, centroid_of(volume));
    return central_moments(volume);
}

plane_axes su_group_principal_axes(const site_placer *placer, bool upright, dvec3 *centre)
{
    dvec3 axes[3];
    tensor t = su_group_second_moments(placer, centre);
    t.xy = upright ? 0 : significant_product(t.xy, t.xx, t.yy);
    t.yz = upright ? 0 : significant_product(t.yz, t.yy, t.zz);
    t.xz = significant_product(t.xz, t.xx, t.zz);
    double values[3];
    su_principal_axes(t, values, axes);
    return (plane_axes){axes[0], axes[1], axes[2]};
}

sunder_result su_try_add_site(site_placer *placer, dvec3 site)
{
    double size = placer->state->desc.least_size;
    if (size == 0)
        return PUSH(placer->state->memory, &placer->sites, site);
    // With grid cells twice that size, only eight need searching.
    double side = maximum(2 * size, DBL_EPSILON * 1024 * box_max_extent(placer->group->bounds));
    dvec3 in_cells = scale(sub(site, placer->group->bounds.min), 1 / side);
    TRY(map_reserve(placer->scratch, &placer->last_in_cell, 1));
    for (int corner = 0; corner < 8; corner++) {
        dvec3 step = {corner & 1 ? 0.5 : -0.5, corner & 2 ? 0.5 : -0.5, corner & 4 ? 0.5 : -0.5};
        for (uint32_t other = map_get(&placer->last_in_cell, hash_point(round_vector(add(in_cells, step))));
             other != NONE; other = placer->previous_in_cell.items[other])
            if (distance_squared(site, placer->sites.items[other]) < square(size))
                return SUNDER_OK;
    }
    uint32_t *last = map_at(&placer->last_in_cell, hash_point(round_vector(in_cells)));
    TRY(PUSH(placer->scratch, &placer->previous_in_cell, *last));
    *last = placer->sites.count;
    return PUSH(placer->state->memory, &placer->sites, site);
}

box su_bounds_in_axes(const site_placer *placer, const plane_axes *axes, dvec3 origin)
{
    const dvec3 *positions = placer->state->solid->positions.items + placer->group->first_vertex;
    box bounds = empty_box();
    for (uint32_t i = 0; i < placer->group->vertex_count; i++)
        bounds = box_including(bounds, to_axes_coords(axes, sub(positions[i], origin)));
    return bounds;
}
