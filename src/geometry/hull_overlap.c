// Separates two convex hulls by the plane that costs them the least volume.
#include "geometry/hull.h"
#include "geometry/polygon.h"

// Hulls that only touch overlap by the rounding of their floats. This fraction of their size is ignored.
#define TOUCHING 1e-5

// A hull keeps at least this fraction of its extent beyond its origin.
#define KEPT_BEYOND_ORIGIN 0.05

#define APPROACH_STEPS 24

typedef struct hull_pair {
    const hull *hulls[2]; // Called a and b.
    dvec3 offset;
    dvec3 axis;   // The best so far, from a to b.
    double depth; // How far they overlap along it.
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

static void find_least_overlap_axis(hull_pair *pair, double tolerance)
{
    // Gilbert's algorithm converges on the shortest vector between disjoint hulls, also from edge to edge.
    dvec3 nearest = try_separating_axis(pair, pair->offset);
    for (int i = 0; i < APPROACH_STEPS && pair->depth > tolerance; i++)
        nearest = nearest_on_segment(splat(0), nearest, try_separating_axis(pair, nearest));
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < pair->hulls[side]->index_count && pair->depth > tolerance; i += 3)
            try_separating_axis(pair, face_axis(pair, side, i));
}

static sunder_result clip_hull(hull_builder *builder, hull *shape, dvec3 normal, dvec3 point)
{
    dvec3 points[4 * HULL_TRIANGLES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < shape->index_count; i += 3) {
        convex_polygon clipped = {.count = 3};
        load_hull_triangle(shape, i, clipped.points);
        su_clip_polygon(&clipped, normal, point);
        memcpy(points + count, clipped.points, clipped.count * sizeof *points);
        count += clipped.count;
    }
    hull rest;
    TRY(su_build_hull(builder, points, count, &rest));
    if (rest.vertex_count)
        *shape = rest;
    return SUNDER_OK;
}

static double hull_support_distance(const hull *shape, dvec3 direction)
{
    return dot(hull_support_point(shape, direction), direction);
}

typedef struct separating_plane {
    dvec3 axis;
    double distance, loss;
} separating_plane;

// Keeps the plane along `axis` if it costs the least volume so far. It lies inside the range that both hulls
// cover, so neither vanishes, and the smaller hull loses less. Where possible each keeps its origin, which is
// its chunk's centre of mass and would otherwise sink into the ground.
static void try_separating_plane(const hull_pair *pair, dvec3 axis, separating_plane *best)
{
    const hull *a = pair->hulls[0], *b = pair->hulls[1];
    double shift = dot(pair->offset, axis);
    double a_low = -hull_support_distance(a, negate(axis)), a_high = hull_support_distance(a, axis);
    double b_low = shift - hull_support_distance(b, negate(axis)),
           b_high = shift + hull_support_distance(b, axis);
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

sunder_result su_separate_hulls(hull_builder *builder, hull *a, hull *b, dvec3 offset)
{
    hull_pair pair = {{a, b}, offset, splat(0), DBL_MAX};
    double tolerance = TOUCHING * su_cube_root(minimum(a->volume, b->volume));
    find_least_overlap_axis(&pair, tolerance);
    if (pair.depth <= tolerance)
        return SUNDER_OK;

    // In a slab the axis of least overlap is its thickness, and cutting there would remove nearly all of it.
    separating_plane best = {pair.axis, 0, DBL_MAX};
    try_separating_plane(&pair, pair.axis, &best);
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < pair.hulls[side]->index_count; i += 3)
            try_separating_plane(&pair, normalize_or(face_axis(&pair, side, i), pair.axis), &best);
    dvec3 point = scale(best.axis, best.distance);
    TRY(clip_hull(builder, a, best.axis, point));
    return clip_hull(builder, b, negate(best.axis), sub(point, offset));
}
