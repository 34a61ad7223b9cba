// Rasterises triangles onto the rays, and sums winding numbers along each ray.
#include "geometry/ray_grid.h"

#include "base/random.h"

// The fraction of its volume that a wholly buried piece keeps, since a body needs some mass.
#define MIN_BURIED_FRACTION 0.01

// A triangle's span in a row is widened by this much, for rounding.
#define ROW_MARGIN_CELLS 1e-9

void su_begin_ray_grid(ray_grid *rays, plane_axes axes, dvec3 origin, box bounds, double count, uint64_t seed)
{
    dvec3 extent = add(box_extent(bounds), splat(DBL_EPSILON * box_max_extent(bounds)));
    uint32_t width = (uint32_t)clamp(sqrt(count * extent.x / extent.y), 1, count),
             height = (uint32_t)ceil(count / width);
    rays->layout = (ray_layout){axes,
                                add(origin, from_plane_coords(&axes, (dvec2){bounds.min.x, bounds.min.y})),
                                {extent.x / width, extent.y / height},
                                width,
                                height,
                                mix_bits(seed)};
    rays->hits.count = rays->spans.count = 0;
}

void su_begin_ray_grid_in_box(ray_grid *rays, box bounds, double count, uint64_t seed)
{
    unsigned axis = largest_axis(negate(box_extent(bounds)));
    plane_axes axes = {unit_axis((axis + 1) % 3), unit_axis((axis + 2) % 3), unit_axis(axis)};
    su_begin_ray_grid(rays, axes, bounds.min, (box){splat(0), to_axes_coords(&axes, box_extent(bounds))},
                      count, seed);
}

// Returns a ray's jittered position, in grid cells.
static inline dvec3 ray_position(const ray_layout *grid, uint32_t x, uint32_t y)
{
    uint64_t bits = mix_bits(grid->seed + ((uint64_t)y << 32 | x));
    return (dvec3){x + (double)(bits >> 32) * 0x1p-32, y + (double)(uint32_t)bits * 0x1p-32, 0};
}

static uint32_t grid_index(double coordinate, uint32_t count)
{
    return (uint32_t)clamp(coordinate, 0, count - 1);
}

// The interval, from `x` to `y`, that a triangle covers in a row. `slopes` has x over y for each edge.
static dvec2 span_in_row(const dvec3 corners[3], const double slopes[3], double row)
{
    dvec2 span = {DBL_MAX, -DBL_MAX};
    for (int i = 2, next = 0; next < 3; i = next++) {
        double start = corners[i].y, end = corners[next].y;
        if (maximum(start, end) < row || minimum(start, end) > row + 1)
            continue;
        double a = corners[i].x + slopes[i] * (clamp(start, row, row + 1) - start),
               b = corners[i].x + slopes[i] * (clamp(end, row, row + 1) - start);
        span = (dvec2){minimum(span.x, minimum(a, b)), maximum(span.y, maximum(a, b))};
    }
    return (dvec2){span.x - ROW_MARGIN_CELLS, span.y + ROW_MARGIN_CELLS};
}

sunder_result su_add_triangle_to_rays(ray_grid *rays, const dvec3 triangle[3], bool excluded)
{
    const ray_layout *grid = &rays->layout;
    dvec3 corners[3], units = {1 / grid->spacing.x, 1 / grid->spacing.y, 1};
    for (int i = 0; i < 3; i++)
        corners[i] = mul(to_axes_coords(&grid->axes, sub(triangle[i], grid->origin)), units);
    box bounds = box_of_points(corners, 3);
    if (bounds.max.x < 0 || bounds.max.y < 0 || bounds.min.x > grid->width || bounds.min.y > grid->height)
        return SUNDER_OK;

    uint32_t first_row = grid_index(bounds.min.y, grid->height),
             last_row = grid_index(bounds.max.y, grid->height);
    bool is_wide = last_row > first_row && box_extent(bounds).x > 2;
    double slopes[3] = {0};
    for (int i = 0; is_wide && i < 3; i++) {
        dvec3 edge = sub(corners[(i + 1) % 3], corners[i]);
        slopes[i] = fabs(edge.y) > DBL_EPSILON ? edge.x / edge.y : 0;
    }
    for (uint32_t y = first_row; y <= last_row; y++) {
        dvec2 row = is_wide ? span_in_row(corners, slopes, y) : (dvec2){bounds.min.x, bounds.max.x};
        for (uint32_t x = grid_index(row.x, grid->width), last = grid_index(row.y, grid->width); x <= last;
             x++) {
            dvec3 position = ray_position(grid, x, y);
            // One branch, since which way it goes is random.
            if (maximum(maximum(row.x - position.x, position.x - row.y),
                        maximum(bounds.min.y - position.y, position.y - bounds.max.y)) > 0)
                continue;
            ray_hit_record hit = {.ray = y * grid->width + x, .excluded = excluded};
            hit.sign = (int16_t)-su_intersect_z_axis(sub(corners[0], position), sub(corners[1], position),
                                                     sub(corners[2], position), &hit.depth);
            if (hit.sign)
                TRY(PUSH(rays->memory, &rays->hits, hit));
        }
    }
    return SUNDER_OK;
}

sunder_result su_thicken_ray_hits(ray_grid *rays, double thickness)
{
    for (uint32_t i = 0, count = rays->hits.count; i < count; i++) {
        ray_hit_record top = rays->hits.items[i];
        TRY(PUSH(rays->memory, &rays->hits,
                 (ray_hit_record){-thickness / 2, top.ray, (int16_t)-top.sign, false}));
        rays->hits.items[i].depth = thickness / 2;
    }
    return SUNDER_OK;
}

sunder_result su_find_ray_grid_spans(ray_grid *rays)
{
    const ray_layout *grid = &rays->layout;
    const ray_hit_record *hits = rays->hits.items;
    TRY(RESIZE(rays->memory, &rays->order, rays->hits.count));
    key_value *order = rays->order.items;
    for (uint32_t i = 0; i < rays->hits.count; i++)
        order[i] = (key_value){hits[i].ray, i};
    TRY(su_sort(rays->memory, order, rays->order.count));
    for (uint32_t first = 0, end; first < rays->order.count; first = end) {
        end = run_end(order, rays->order.count, first);
        dvec3 position = ray_position(grid, (uint32_t)order[first].key % grid->width,
                                      (uint32_t)order[first].key / grid->width);
        dvec2 plane_point = {position.x * grid->spacing.x, position.y * grid->spacing.y};
        dvec3 ray_origin = add(grid->origin, from_plane_coords(&grid->axes, plane_point));
        for (uint32_t i = first; i < end; i++)
            order[i].key = double_sort_key(hits[order[i].value].depth);
        TRY(su_sort(rays->memory, order + first, end - first));

        int windings[2] = {0};
        for (uint32_t i = first; i + 1 < end; i++) {
            const ray_hit_record *hit = &hits[order[i].value];
            windings[hit->excluded] += hit->sign;
            ray_grid_span span = {add_scaled(ray_origin, grid->axes.normal, hit->depth),
                                  hits[order[i + 1].value].depth - hit->depth, windings[0], windings[1] > 0};
            if (span.winding != 0 && span.length > 0)
                TRY(PUSH(rays->memory, &rays->spans, span));
        }
    }
    return SUNDER_OK;
}

moments su_count_overlaps_once(const ray_grid *rays, moments exact, dvec3 origin)
{
    moments covered = {0}, excess = {0};
    double inside = 0; // Counted once, whether it is excluded or not.
    for (uint32_t i = 0; i < rays->spans.count; i++) {
        const ray_grid_span *span = &rays->spans.items[i];
        dvec3 along = scale(rays->layout.axes.normal, span->length),
              middle = add_scaled(sub(span->start, origin), along, 0.5);
        tensor second =
            tensor_add_outer(tensor_add_outer((tensor){0}, middle, span->length), along, span->length / 12);
        moments line = {span->length, scale(middle, span->length), second};
        int counted = span->winding > 0 && !span->excluded;
        inside += span->winding > 0 ? span->length : 0;
        covered = moments_add_scaled(covered, line, counted);
        excess = moments_add_scaled(excess, line, span->winding > 0 ? span->winding - counted : 0);
    }
    if (excess.measure == 0)
        return exact;

    if (covered.measure < MIN_BURIED_FRACTION * inside)
        return moments_add_scaled((moments){0}, exact,
                                  MIN_BURIED_FRACTION * inside / (covered.measure + excess.measure));

    // Whichever of the two is the smaller has the smaller sampling error.
    double factor = exact.measure / (covered.measure + excess.measure), values[3];
    moments corrected = moments_add_scaled(exact, excess, -factor);
    dvec3 axes[3];
    su_principal_axes(central_moments(corrected), values, axes);
    return excess.measure < covered.measure && values[2] > 0
               ? corrected
               : moments_add_scaled((moments){0}, covered, factor);
}
