// Spans the holes of a shell with triangles.
#include "geometry/repair/draft.h"

#include "base/map.h"
#include "geometry/triangulate.h"

// A hole is flat if no vertex is farther from its plane than this share of its size.
#define FLAT_HOLE 1e-3

// Spanning a bent hole takes cubic time, and nesting flat ones quadratic. Beyond these, a hole is filled
// as it looks from the front, and by itself.
enum {
    MAX_BENT_CORNERS = 160,
    MAX_NESTED_HOLES = 4096
};

typedef struct hole {
    uint32_t first, count;
    box bounds;
    dvec3 normal;
    double area;
    bool flat, filled;
} hole;

typedef struct filler {
    draft *work;
    arena *scratch;
    uint32_t shell;
    index_array vertices; // Of each hole in turn, in the direction that its filling runs.
    ARRAY(hole) holes;
    triangulator polygon;
} filler;

static dvec3 corner_of(const filler *fill, const hole *gap, uint32_t corner)
{
    return fill->work->positions.items[fill->vertices.items[gap->first + corner]];
}

// The open half-edge that ends where this one starts.
static uint32_t open_edge_before(const draft *work, uint32_t half_edge)
{
    half_edge = previous_half_edge(half_edge);
    while (work->twins.items[half_edge] != NONE)
        half_edge = previous_half_edge(work->twins.items[half_edge]);
    return half_edge;
}

static bool lies_in_plane(const filler *fill, const hole *gap, const hole *plane)
{
    for (uint32_t i = 0; i < gap->count; i++)
        if (fabs(dot(plane->normal, sub(corner_of(fill, gap, i), corner_of(fill, plane, 0)))) >
            FLAT_HOLE * box_max_extent(plane->bounds))
            return false;
    return true;
}

static void measure_hole(const filler *fill, hole *gap)
{
    dvec3 sum = splat(0), origin = corner_of(fill, gap, 0);
    gap->bounds = (box){origin, origin};
    for (uint32_t i = 1; i < gap->count; i++) {
        sum = add(sum, area_normal(origin, corner_of(fill, gap, i - 1), corner_of(fill, gap, i)));
        gap->bounds = box_including(gap->bounds, corner_of(fill, gap, i));
    }
    gap->area = length(sum) / 2;
    gap->normal = normalize_or(sum, unit_axis(1));
    gap->flat = lies_in_plane(fill, gap, gap);
}

static sunder_result trace_holes(filler *fill, const index_array *rim)
{
    map seen = {0};
    TRY(map_reset(fill->scratch, &seen, rim->count));
    for (uint32_t i = 0; i < rim->count; i++) {
        hole gap = {.first = fill->vertices.count};
        for (uint32_t edge = rim->items[i]; map_add(&seen, edge); edge = open_edge_before(fill->work, edge)) {
            TRY(PUSH(fill->scratch, &fill->vertices, start_of(fill->work->triangles.items, edge)));
            gap.count++;
        }
        if (gap.count) {
            measure_hole(fill, &gap);
            TRY(PUSH(fill->scratch, &fill->holes, gap));
        }
    }
    return SUNDER_OK;
}

static sunder_result add_triangle_of(filler *fill, uint32_t a, uint32_t b, uint32_t c)
{
    // A hole that touches itself can name a vertex twice.
    return a == b || b == c || c == a ? SUNDER_OK
                                      : su_add_interior_triangle(fill->work, a, b, c, fill->shell);
}

static sunder_result add_loop(filler *fill, hole *gap, const plane_axes *axes, dvec3 origin)
{
    gap->filled = true;
    TRY(polygon_begin_loop(&fill->polygon));
    for (uint32_t i = 0; i < gap->count; i++)
        TRY(polygon_add_point(&fill->polygon, to_plane_coords(axes, sub(corner_of(fill, gap, i), origin)),
                              fill->vertices.items[gap->first + i]));
    return SUNDER_OK;
}

// Fills a hole in its plane, around the holes that lie within it, as at the open end of a pipe.
static sunder_result fill_in_plane(filler *fill, hole *gap)
{
    plane_axes axes = axes_from_normal(gap->normal);
    dvec3 origin = corner_of(fill, gap, 0);
    double size = box_max_extent(gap->bounds);
    polygon_begin(&fill->polygon);
    TRY(add_loop(fill, gap, &axes, origin));
    for (uint32_t i = 0; gap->flat && fill->holes.count <= MAX_NESTED_HOLES && i < fill->holes.count; i++) {
        hole *inner = &fill->holes.items[i];
        if (!inner->filled && box_contains(box_expand(gap->bounds, FLAT_HOLE * size), inner->bounds) &&
            lies_in_plane(fill, inner, gap))
            TRY(add_loop(fill, inner, &axes, origin));
    }
    TRY(su_triangulate(&fill->polygon, 1e-6 * size));
    const uint32_t *indices = fill->polygon.indices.items;
    for (uint32_t i = 0; i < fill->polygon.indices.count; i += 3)
        TRY(add_triangle_of(fill, indices[i], indices[i + 1], indices[i + 2]));
    return SUNDER_OK;
}

typedef struct span_choice {
    double cost;
    uint32_t apex;
} span_choice;

static sunder_result add_hole_span(filler *fill, const hole *gap, const span_choice *best, uint32_t from,
                                   uint32_t to)
{
    if (to - from < 2)
        return SUNDER_OK;
    const uint32_t *vertices = fill->vertices.items + gap->first;
    uint32_t apex = best[from * gap->count + to].apex;
    TRY(add_triangle_of(fill, vertices[from], vertices[apex], vertices[to]));
    TRY(add_hole_span(fill, gap, best, from, apex));
    return add_hole_span(fill, gap, best, apex, to);
}

// The triangulation of least area, by dynamic programming (Barequet and Sharir, 1995).
static sunder_result fill_bent(filler *fill, hole *gap)
{
    uint32_t count = gap->count;
    // A triangle of no area is not free, or straight runs of the rim would fill with them.
    double size_squared = square(box_max_extent(gap->bounds)), least_area = 1e-6 * size_squared;
    span_choice *best;
    TRY(ALLOCATE_ZERO(fill->scratch, best, (size_t)count * count));
    for (uint32_t width = 2; width < count; width++) {
        for (uint32_t from = 0, to = width; to < count; from++, to++) {
            span_choice choice = {DBL_MAX, from + 1};
            for (uint32_t apex = from + 1; apex < to; apex++) {
                double area = length(area_normal(corner_of(fill, gap, from), corner_of(fill, gap, apex),
                                                 corner_of(fill, gap, to)));
                double cost = best[from * count + apex].cost + best[apex * count + to].cost +
                              (area > least_area ? area : 1e-3 * size_squared);
                if (cost < choice.cost)
                    choice = (span_choice){cost, apex};
            }
            best[from * count + to] = choice;
        }
    }
    gap->filled = true;
    TRY(add_hole_span(fill, gap, best, 0, count - 1));
    su_free(fill->scratch, best);
    return SUNDER_OK;
}

static sunder_result fill_all(filler *fill, const index_array *rim, bool *flat)
{
    key_value *order;
    TRY(trace_holes(fill, rim));
    TRY(ALLOCATE(fill->scratch, order, fill->holes.count));
    for (uint32_t i = 0; i < fill->holes.count; i++)
        order[i] = (key_value){double_sort_key(-fill->holes.items[i].area), i};
    TRY(su_sort(fill->scratch, order, fill->holes.count));

    *flat = true;
    for (uint32_t i = 0; i < fill->holes.count; i++) {
        hole *gap = &fill->holes.items[order[i].value];
        if (gap->filled)
            continue;
        *flat = *flat && gap->flat;
        TRY(gap->flat || gap->count > MAX_BENT_CORNERS ? fill_in_plane(fill, gap) : fill_bent(fill, gap));
    }
    return SUNDER_OK;
}

sunder_result su_fill_holes(draft *work, uint32_t shell_index, const index_array *rim, uint32_t *holes,
                            bool *flat)
{
    arena scratch = arena_like(work->memory);
    filler fill = {.work = work, .scratch = &scratch, .shell = shell_index, .polygon = {.memory = &scratch}};
    sunder_result result = fill_all(&fill, rim, flat);
    *holes = fill.holes.count;
    return release_after(&scratch, result);
}
