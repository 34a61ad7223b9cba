#include "geometry/columns.h"

#include "base/random.h"
#include "geometry/polygon.h"

// What a wholly buried piece keeps of its volume, since a body needs some mass.
#define LEAST_SHARE 0.01

void su_columns_begin(columns *lines, plane_axes axes, dvec3 origin, box bounds, double count, uint64_t seed)
{
    dvec3 extent = add(box_extent(bounds), splat(DBL_EPSILON * box_max_extent(bounds)));
    uint32_t width = (uint32_t)clamp(sqrt(count * extent.x / extent.y), 1, count),
             height = (uint32_t)ceil(count / width);
    lines->grid = (column_grid){axes,
                                add(origin, from_plane_coords(&axes, (dvec2){bounds.min.x, bounds.min.y})),
                                {extent.x / width, extent.y / height},
                                width,
                                height,
                                mix_bits(seed)};
    lines->hits.count = lines->spans.count = 0;
}

void su_columns_across(columns *lines, box bounds, double count, uint64_t seed)
{
    unsigned axis = largest_axis(negate(box_extent(bounds)));
    plane_axes axes = {unit_axis((axis + 1) % 3), unit_axis((axis + 2) % 3), unit_axis(axis)};
    su_columns_begin(lines, axes, bounds.min, (box){splat(0), in_axes(&axes, box_extent(bounds))}, count,
                     seed);
}

// Where a line is, in units of the grid.
static dvec3 column_place(const column_grid *grid, uint32_t x, uint32_t y)
{
    uint64_t bits = mix_bits(grid->seed + ((uint64_t)y << 32 | x));
    return (dvec3){x + (double)(bits >> 32) * 0x1p-32, y + (double)(uint32_t)bits * 0x1p-32, 0};
}

static uint32_t grid_index(double coordinate, uint32_t count)
{
    return (uint32_t)clamp(coordinate, 0, count - 1);
}

sunder_result su_columns_add(columns *lines, const dvec3 triangle[3], bool rival)
{
    const column_grid *grid = &lines->grid;
    dvec3 corners[3], units = {1 / grid->spacing.x, 1 / grid->spacing.y, 1};
    for (int i = 0; i < 3; i++)
        corners[i] = mul(in_axes(&grid->axes, sub(triangle[i], grid->origin)), units);
    box bounds = box_of_points(corners, 3);

    for (uint32_t y = grid_index(bounds.min.y, grid->height); y <= grid_index(bounds.max.y, grid->height);
         y++) {
        box row = bounds;
        if (box_extent(bounds).x > 8) {
            convex_polygon part;
            polygon_from_triangle(&part, corners);
            su_clip_polygon(&part, unit_axis(1), splat(y + 1.0));
            su_clip_polygon(&part, negate(unit_axis(1)), splat(y));
            row = box_of_points(part.points, part.count);
        }
        for (uint32_t x = grid_index(row.min.x, grid->width); x <= grid_index(row.max.x, grid->width); x++) {
            dvec3 place = column_place(grid, x, y);
            column_hit hit = {.column = y * grid->width + x, .rival = rival};
            hit.sign = (int16_t)-su_pierce_triangle(sub(corners[0], place), sub(corners[1], place),
                                                    sub(corners[2], place), &hit.depth);
            if (hit.sign)
                TRY(PUSH(lines->memory, &lines->hits, hit));
        }
    }
    return SUNDER_OK;
}

sunder_result su_columns_thicken(columns *lines, double thickness)
{
    for (uint32_t i = 0, count = lines->hits.count; i < count; i++) {
        column_hit top = lines->hits.items[i];
        TRY(PUSH(lines->memory, &lines->hits,
                 (column_hit){-thickness / 2, top.column, (int16_t)-top.sign, false}));
        lines->hits.items[i].depth = thickness / 2;
    }
    return SUNDER_OK;
}

sunder_result su_columns_end(columns *lines)
{
    const column_grid *grid = &lines->grid;
    const column_hit *hits = lines->hits.items;
    TRY(RESIZE(lines->memory, &lines->order, lines->hits.count));
    key_value *order = lines->order.items;
    for (uint32_t i = 0; i < lines->hits.count; i++)
        order[i] = (key_value){hits[i].column, i};
    TRY(su_sort(lines->memory, order, lines->order.count));
    for (uint32_t first = 0, end; first < lines->order.count; first = end) {
        end = run_end(order, lines->order.count, first);
        dvec3 place = column_place(grid, (uint32_t)order[first].key % grid->width,
                                   (uint32_t)order[first].key / grid->width);
        dvec2 across = {place.x * grid->spacing.x, place.y * grid->spacing.y};
        dvec3 foot = add(grid->origin, from_plane_coords(&grid->axes, across));
        for (uint32_t i = first; i < end; i++)
            order[i].key = double_sort_key(hits[order[i].value].depth);
        TRY(su_sort(lines->memory, order + first, end - first));

        int windings[2] = {0};
        for (uint32_t i = first; i + 1 < end; i++) {
            const column_hit *hit = &hits[order[i].value];
            windings[hit->rival] += hit->sign;
            column_span span = {add_scaled(foot, grid->axes.normal, hit->depth),
                                hits[order[i + 1].value].depth - hit->depth, windings[0], windings[1] > 0};
            if (span.winding != 0 && span.length > 0)
                TRY(PUSH(lines->memory, &lines->spans, span));
        }
    }
    return SUNDER_OK;
}

moments su_count_overlaps_once(const columns *lines, moments exact, dvec3 origin)
{
    moments covered = {0}, excess = {0};
    for (uint32_t i = 0; i < lines->spans.count; i++) {
        const column_span *span = &lines->spans.items[i];
        dvec3 along = scale(lines->grid.axes.normal, span->length),
              middle = add_scaled(sub(span->start, origin), along, 0.5);
        tensor second =
            tensor_add_outer(tensor_add_outer((tensor){0}, middle, span->length), along, span->length / 12);
        moments line = {span->length, scale(middle, span->length), second};
        int counted = span->winding > 0 && !span->taken;
        covered = moments_add_scaled(covered, line, counted);
        excess = moments_add_scaled(excess, line, span->winding > 0 ? span->winding - counted : 0);
    }
    if (excess.measure == 0)
        return exact;

    if (covered.measure < LEAST_SHARE * excess.measure)
        return moments_add_scaled((moments){0}, exact, LEAST_SHARE);

    // Whichever of the two is the smaller has the smaller sampling error.
    double factor = exact.measure / (covered.measure + excess.measure), values[3];
    moments corrected = moments_add_scaled(exact, excess, -factor);
    dvec3 axes[3];
    su_principal_axes(central_moments(corrected), values, axes);
    return excess.measure < covered.measure && values[2] > 0
               ? corrected
               : moments_add_scaled((moments){0}, covered, factor);
}
