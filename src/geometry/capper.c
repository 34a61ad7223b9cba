// Caps loops by projecting them for the triangulator, or with the triangulation of least area. Importers use
// this too, since their files hold faces of any number of corners.
#include "geometry/capper.h"

#include "base/context.h"

#include <sunder/solid.h>

// A hole is flat if no vertex is farther from its plane than this fraction of its size.
#define FLAT_HOLE 1e-3

// Capping a bent hole takes cubic time, and nesting flat holes takes quadratic time. Beyond these counts, a
// hole is capped in projection, and without the holes inside it.
enum {
    MAX_BENT_CORNERS = 160,
    MAX_NESTED_HOLES = 4096
};

dvec3 su_loop_area_normal(const loop_capper *capper, uint32_t loop)
{
    const capper_point *points = capper->points.items + capper->loops.items[loop].first;
    dvec3 sum = splat(0);
    for (uint32_t i = 2; i < capper->loops.items[loop].count; i++)
        sum = add(sum, area_normal(points->position, points[i - 1].position, points[i].position));
    return sum;
}

// Hands a loop to the triangulator, which knows its points by their ids or else by their indices.
static sunder_result project_loop(loop_capper *capper, capper_loop *loop, const plane_axes *axes,
                                  dvec3 origin, bool by_id)
{
    loop->capped = true;
    triangulator *polygon = &capper->polygon;
    TRY(PUSH(polygon->memory, &polygon->loops, (polygon_loop){polygon->nodes.count, .count = loop->count}));
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
        const capper_point *point = &capper->points.items[i];
        dvec2 at = to_plane_coords(axes, sub(point->position, origin));
        TRY(PUSH(polygon->memory, &polygon->nodes, (polygon_node){at, .id = by_id ? point->id : i}));
    }
    return SUNDER_OK;
}

sunder_result su_cap_in_plane(loop_capper *capper, dvec3 normal, dvec3 origin, double tolerance)
{
    plane_axes axes = axes_from_normal(normal);
    polygon_begin(&capper->polygon);
    for (uint32_t i = 0; i < capper->loops.count; i++)
        TRY(project_loop(capper, &capper->loops.items[i], &axes, origin, true));
    return su_triangulate(&capper->polygon, tolerance);
}

static bool loop_lies_in_plane(const loop_capper *capper, const capper_loop *loop, const capper_loop *plane)
{
    const capper_point *points = capper->points.items;
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
        if (fabs(dot(plane->normal, sub(points[i].position, points[plane->first].position))) >
            FLAT_HOLE * box_max_extent(plane->bounds))
            return false;
    return true;
}

sunder_result su_add_hole_triangle(loop_capper *capper, const uint32_t corners[3])
{
    const capper_point *points = capper->points.items;
    uint32_t a = points[corners[0]].id, b = points[corners[1]].id, c = points[corners[2]].id;
    for (int k = 0; k < 3 && a != b && b != c && c != a; k++)
        TRY(PUSH(capper->polygon.memory, &capper->corners, corners[k]));
    return SUNDER_OK;
}

// Caps a hole in its plane. A flat hole is capped around the holes inside it, as at the open end of a pipe.
static sunder_result cap_projected_hole(loop_capper *capper, capper_loop *hole, bool flat)
{
    plane_axes axes = axes_from_normal(hole->normal);
    dvec3 origin = capper->points.items[hole->first].position;
    double size = box_max_extent(hole->bounds);
    polygon_begin(&capper->polygon);
    TRY(project_loop(capper, hole, &axes, origin, false));
    for (uint32_t i = 0; flat && capper->loops.count <= MAX_NESTED_HOLES && i < capper->loops.count; i++) {
        capper_loop *inner = &capper->loops.items[i];
        if (!inner->capped && box_contains(box_expand(hole->bounds, FLAT_HOLE * size), inner->bounds) &&
            loop_lies_in_plane(capper, inner, hole))
            TRY(project_loop(capper, inner, &axes, origin, false));
    }
    TRY(su_triangulate(&capper->polygon, CAP_TOLERANCE * size));
    for (uint32_t i = 0; i < capper->polygon.indices.count; i += 3)
        TRY(su_add_hole_triangle(capper, capper->polygon.indices.items + i));
    return SUNDER_OK;
}

// The best way to cap the part of a loop between two of its points.
typedef struct span_choice {
    double cost;
    uint32_t apex; // The third corner of the triangle on those two points.
} span_choice;

// Adds the triangles that `best` chose for the part of a hole between two of its points.
static sunder_result add_span_triangles(loop_capper *capper, const capper_loop *hole, const span_choice *best,
                                        uint32_t from, uint32_t to)
{
    if (to - from < 2)
        return SUNDER_OK;
    uint32_t apex = best[from * hole->count + to].apex;
    TRY(su_add_hole_triangle(capper, (uint32_t[]){hole->first + from, hole->first + apex, hole->first + to}));
    TRY(add_span_triangles(capper, hole, best, from, apex));
    return add_span_triangles(capper, hole, best, apex, to);
}

// Finds the triangulation of least area by dynamic programming (Barequet and Sharir, 1995).
static sunder_result cap_bent_hole(loop_capper *capper, capper_loop *hole)
{
    const capper_point *points = capper->points.items + hole->first;
    uint32_t count = hole->count;
    // A triangle of no area has a cost, or straight runs of the loop would fill with such triangles.
    double size_squared = square(box_max_extent(hole->bounds)), least_area = 1e-6 * size_squared;
    span_choice *best;
    TRY(ALLOCATE_ZERO(capper->polygon.memory, best, (size_t)count * count));
    for (uint32_t width = 2; width < count; width++) {
        for (uint32_t from = 0, to = width; to < count; from++, to++) {
            span_choice choice = {DBL_MAX, from + 1};
            for (uint32_t apex = from + 1; apex < to; apex++) {
                double cost = best[from * count + apex].cost + best[apex * count + to].cost;
                if (cost >= choice.cost)
                    continue;
                double area =
                    length(area_normal(points[from].position, points[apex].position, points[to].position));
                cost += area > least_area ? area : 1e-3 * size_squared;
                if (cost < choice.cost)
                    choice = (span_choice){cost, apex};
            }
            best[from * count + to] = choice;
        }
    }
    hole->capped = true;
    TRY(add_span_triangles(capper, hole, best, 0, count - 1));
    su_free(capper->polygon.memory, best);
    return SUNDER_OK;
}

sunder_result su_cap_holes(loop_capper *capper)
{
    key_value *largest_first;
    TRY(ALLOCATE(capper->polygon.memory, largest_first, capper->loops.count));
    for (uint32_t i = 0; i < capper->loops.count; i++) {
        capper_loop *hole = &capper->loops.items[i];
        dvec3 normal = su_loop_area_normal(capper, i);
        hole->normal = normalize_or(normal, unit_axis(1));
        hole->bounds = capper_loop_bounds(capper, hole);
        largest_first[i] = (key_value){double_sort_key(-length(normal)), i};
    }
    TRY(su_sort(capper->polygon.memory, largest_first, capper->loops.count));

    capper->corners.count = 0;
    capper->all_flat = true;
    for (uint32_t i = 0; i < capper->loops.count; i++) {
        capper_loop *hole = &capper->loops.items[largest_first[i].value];
        if (hole->capped)
            continue;
        bool flat = loop_lies_in_plane(capper, hole, hole);
        capper->all_flat &= flat;
        hole->first_corner = capper->corners.count;
        TRY(flat || hole->count > MAX_BENT_CORNERS ? cap_projected_hole(capper, hole, flat)
                                                   : cap_bent_hole(capper, hole));
        hole->corner_count = capper->corners.count - hole->first_corner;
    }
    su_free(capper->polygon.memory, largest_first);
    return SUNDER_OK;
}

static sunder_result triangulate_face(arena *scratch, const sunder_vec3 *corners, uint32_t count,
                                      uint32_t *indices)
{
    loop_capper capper = {.polygon = {.memory = scratch}};
    box bounds = empty_box();
    TRY(capper_begin_loop(&capper));
    for (uint32_t i = 0; i < count; i++) {
        TRY(capper_add_point(&capper, to_dvec3(corners[i]), i));
        bounds = box_including(bounds, to_dvec3(corners[i]));
    }
    TRY(su_cap_in_plane(&capper, normalize_or(su_loop_area_normal(&capper, 0), unit_axis(1)),
                        to_dvec3(corners[0]), CAP_TOLERANCE * box_max_extent(bounds)));
    memcpy(indices, capper.polygon.indices.items, capper.polygon.indices.count * sizeof *indices);
    return SUNDER_OK;
}

sunder_result sunder_triangulate_face(sunder_context *context, const sunder_vec3 *corners, uint32_t count,
                                      uint32_t *indices)
{
    REQUIRE_ARGUMENTS(context, context && corners && indices);
    REQUIRE(context, count >= 3, "a face needs three corners, and this has %u", count);
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(context, is_finite(to_dvec3(corners[i])), "corner %u of a face is not finite", i);
    arena scratch = arena_like(&context->memory);
    return end_call(context, release_after(&scratch, triangulate_face(&scratch, corners, count, indices)));
}
