// Separates two convex hulls by the plane that costs them the least volume.
#include "geometry/hull.h"

// Hulls that only touch overlap by the rounding of their floats. This fraction of their size is ignored.
#define TOUCHING 1e-5

// A hull keeps at least this fraction of its extent beyond its origin.
#define KEPT_BEYOND_ORIGIN 0.05

// An overlap is shallow below this fraction of the way from a hull's side to its origin.
#define SHALLOW_OVERLAP 0.25

#define APPROACH_STEPS 12

typedef struct hull_pair {
    const hull *hulls[2]; // Called a and b.
    dvec3 offset;
    dvec3 axis;   // The best that Gilbert's algorithm has found, from a to b.
    double depth; // The least that they overlap along any axis so far.
} hull_pair;

static dvec3 hull_support_point(const hull *shape, dvec3 direction)
{
    uint32_t best = 0;
    double farthest = -DBL_MAX;
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        double distance = dot(to_dvec3(shape->vertices[i]), direction);
        best = distance > farthest ? i : best;
        farthest = maximum(farthest, distance);
    }
    return to_dvec3(shape->vertices[best]);
}

// Keeps the axis if the hulls overlap least along it. Returns the point of the Minkowski difference b - a
// that lies farthest back along it.
static dvec3 try_separating_axis(hull_pair *pair, dvec3 direction)
{
    dvec3 axis = normalize_or(direction, unit_axis(0));
    dvec3 on_b = add(pair->offset, hull_support_point(pair->hulls[1], negate(axis)));
    dvec3 difference = sub(on_b, hull_support_point(pair->hulls[0], axis));
    if (-dot(difference, axis) < pair->depth) {
        pair->depth = -dot(difference, axis);
        pair->axis = axis;
    }
    return difference;
}

// The normal of a face of one hull, turned to point from a to b.
static dvec3 face_axis(const hull_pair *pair, int side, uint32_t first_index)
{
    dvec3 corners[3];
    load_hull_triangle(pair->hulls[side], first_index, corners);
    return scale(area_normal(corners[0], corners[1], corners[2]), side ? -1 : 1);
}

static dvec3 mean_hull_vertex(const hull *shape)
{
    dvec3 sum = splat(0);
    for (uint32_t i = 0; i < shape->vertex_count; i++)
        sum = add(sum, to_dvec3(shape->vertices[i]));
    return scale(sum, 1.0 / shape->vertex_count);
}

// Gilbert's algorithm converges on the shortest vector between disjoint hulls, also from edge to edge.
static void approach_separating_axis(hull_pair *pair, dvec3 start, double tolerance)
{
    dvec3 nearest = try_separating_axis(pair, start);
    for (int i = 0; i < APPROACH_STEPS && pair->depth > tolerance; i++)
        nearest = nearest_on_segment(splat(0), nearest, try_separating_axis(pair, nearest));
}

static sunder_result clip_hull(hull_builder *builder, hull *shape, dvec3 normal, dvec3 point)
{
    // The vertices behind the plane, and where the edges cross it. Two edges of a triangle do, or none.
    dvec3 points[HULL_VERTICES + HULL_TRIANGLES];
    double heights[HULL_VERTICES] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        heights[i] = dot(normal, sub(to_dvec3(shape->vertices[i]), point));
        if (heights[i] <= 0)
            points[count++] = to_dvec3(shape->vertices[i]);
    }
    for (uint32_t i = 0; i < shape->index_count; i++) {
        uint32_t from = shape->indices[i], to = shape->indices[i % 3 == 2 ? i - 2 : i + 1];
        if (heights[from] < 0 && heights[to] > 0)
            points[count++] = lerp(to_dvec3(shape->vertices[from]), to_dvec3(shape->vertices[to]),
                                   heights[from] / (heights[from] - heights[to]));
    }
    hull rest;
    TRY(su_build_hull(builder, points, count, &rest));
    if (rest.vertex_count)
        *shape = rest;
    return SUNDER_OK;
}

// The interval, from `x` to `y`, that a hull covers along an axis.
static dvec2 project_hull(const hull *shape, dvec3 axis)
{
    dvec2 interval = {DBL_MAX, -DBL_MAX};
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        double distance = dot(to_dvec3(shape->vertices[i]), axis);
        interval = (dvec2){minimum(interval.x, distance), maximum(interval.y, distance)};
    }
    return interval;
}

typedef struct separating_plane {
    dvec3 axis;
    double distance, loss;
} separating_plane;

// Keeps the plane along `axis` if it costs the least volume so far. It lies inside the range that both hulls
// cover, so neither vanishes, and the smaller hull loses less. Where possible each keeps its origin, which is
// its chunk's centre of mass and would otherwise sink into the ground.
static void try_separating_plane(hull_pair *pair, dvec3 axis, separating_plane *best)
{
    const hull *a = pair->hulls[0], *b = pair->hulls[1];
    double shift = dot(pair->offset, axis);
    dvec2 on_a = project_hull(a, axis), on_b = project_hull(b, axis);
    double a_low = on_a.x, a_high = on_a.y, b_low = shift + on_b.x, b_high = shift + on_b.y;
    pair->depth = minimum(pair->depth, a_high - b_low);
    double low = maximum(a_low, b_low), high = minimum(a_high, b_high);
    double distance = low + (high - low) * clamp(b->volume / (a->volume + b->volume), 0.1, 0.9);
    double least = a_low < 0 && a_high > 0 ? KEPT_BEYOND_ORIGIN * a_high : -DBL_MAX,
           most = b_low < shift && b_high > shift ? shift + KEPT_BEYOND_ORIGIN * (b_low - shift) : DBL_MAX;
    bool keeps_origins = least <= most && least < high && most > low;
    distance = keeps_origins ? clamp(distance, least, most) : distance;
    double loss = a->volume * (a_high - distance) / (a_high - a_low) +
                  b->volume * (distance - b_low) / (b_high - b_low) +
                  (keeps_origins ? 0 : a->volume + b->volume);
    if (loss < best->loss)
        *best = (separating_plane){axis, distance, loss};
}

sunder_result su_separate_hulls(hull_builder *builder, hull *a, hull *b, dvec3 offset, bool is_quick)
{
    hull_pair pair = {{a, b}, offset, splat(0), DBL_MAX};
    double tolerance = TOUCHING * su_cube_root(minimum(a->volume, b->volume));
    dvec3 a_to_b = sub(add(offset, mean_hull_vertex(b)), mean_hull_vertex(a));
    approach_separating_axis(&pair, a_to_b, tolerance);
    if (pair.depth <= tolerance)
        return SUNDER_OK;

    // In a slab the axis of least overlap is its thickness, and cutting there would remove nearly all of it.
    separating_plane best = {pair.axis, 0, DBL_MAX};
    try_separating_plane(&pair, pair.axis, &best);
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < pair.hulls[side]->index_count; i += 3) {
            dvec3 axis = face_axis(&pair, side, i);
            if (dot(axis, a_to_b) > 0)
                try_separating_plane(&pair, normalize(axis), &best);
            if (pair.depth <= tolerance)
                return SUNDER_OK;
        }
    }
    if (is_quick) {
        // How far each reaches from its origin towards the other.
        double reach_a = project_hull(a, best.axis).y, reach_b = -project_hull(b, best.axis).x,
               reach = maximum(reach_a, reach_b), depth = reach_a + reach_b - dot(offset, best.axis);
        dvec3 axis = reach_a > reach_b ? best.axis : negate(best.axis);
        if (depth < SHALLOW_OVERLAP * reach)
            return clip_hull(builder, reach_a > reach_b ? a : b, axis, scale(axis, reach - depth));
    }
    dvec3 point = scale(best.axis, best.distance);
    TRY(clip_hull(builder, a, best.axis, point));
    return clip_hull(builder, b, negate(best.axis), sub(point, offset));
}
