// Parts two convex hulls by the plane that costs them the least volume.
#include "geometry/hull.h"
#include "geometry/polygon.h"

// Hulls that only share a face overlap by the rounding of their floats; this share of their size is ignored.
#define TOUCHING 1e-5

// A hull keeps at least this share of what lay beyond its origin.
#define KEPT_BEYOND_ORIGIN 0.05

enum {
    APPROACH_STEPS = 24
};

typedef struct hull_pair {
    const hull *a, *b;
    dvec3 offset;
    dvec3 axis;   // The best so far, from a to b.
    double depth; // How far they overlap along it.
} hull_pair;

static dvec3 support(const hull *shape, dvec3 direction)
{
    dvec3 best = to_dvec3(shape->vertices[0]);
    for (uint32_t i = 1; i < shape->vertex_count; i++)
        if (dot(to_dvec3(shape->vertices[i]), direction) > dot(best, direction))
            best = to_dvec3(shape->vertices[i]);
    return best;
}

// Returns the point of b minus a that lies farthest back along the axis.
static dvec3 try_axis(hull_pair *pair, dvec3 direction)
{
    dvec3 axis = normalize_or(direction, unit_axis(0));
    dvec3 reach = sub(add(pair->offset, support(pair->b, negate(axis))), support(pair->a, axis));
    if (-dot(reach, axis) < pair->depth) {
        pair->depth = -dot(reach, axis);
        pair->axis = axis;
    }
    return reach;
}

// The normal of a face of one hull, turned to point from a to b.
static dvec3 outward(const hull_pair *pair, int side, uint32_t first_index)
{
    dvec3 corners[3];
    hull_triangle(side ? pair->b : pair->a, first_index, corners);
    return scale(area_normal(corners[0], corners[1], corners[2]), side ? -1 : 1);
}

static void find_axis(hull_pair *pair, double tolerance)
{
    // Gilbert's iteration closes in on the shortest way between hulls that are apart, edge to edge too.
    dvec3 nearest = try_axis(pair, pair->offset);
    for (int i = 0; i < APPROACH_STEPS && pair->depth > tolerance; i++) {
        dvec3 step = sub(try_axis(pair, nearest), nearest);
        if (length_squared(step) > 0)
            nearest = add_scaled(nearest, step, clamp(-dot(nearest, step) / length_squared(step), 0, 1));
    }
    for (int side = 0; side < 2; side++) {
        const hull *shape = side ? pair->b : pair->a;
        for (uint32_t i = 0; i < shape->index_count && pair->depth > tolerance; i += 3)
            try_axis(pair, outward(pair, side, i));
    }
}

static sunder_result cut_back(hull_builder *builder, hull *shape, dvec3 normal, dvec3 point)
{
    dvec3 points[4 * HULL_TRIANGLES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < shape->index_count; i += 3) {
        convex_polygon part = {.count = 3};
        hull_triangle(shape, i, part.points);
        su_clip_polygon(&part, normal, point);
        memcpy(points + count, part.points, part.count * sizeof *points);
        count += part.count;
    }
    hull rest;
    TRY(su_hull(builder, points, count, &rest));
    if (rest.vertex_count)
        *shape = rest;
    return SUNDER_OK;
}

static double extreme(const hull *shape, dvec3 direction)
{
    return dot(support(shape, direction), direction);
}

typedef struct hull_gap {
    dvec3 axis;
    double place, loss;
} hull_gap;

// The plane lies inside the range that both cover, so neither vanishes. The smaller gives up less. Where it
// can, each keeps its origin, which is its chunk's centre of mass; otherwise that would sink into the ground.
static void try_parting(const hull_pair *pair, dvec3 axis, hull_gap *best)
{
    const hull *a = pair->a, *b = pair->b;
    double shift = dot(pair->offset, axis);
    double a_low = -extreme(a, negate(axis)), a_high = extreme(a, axis);
    double b_low = shift - extreme(b, negate(axis)), b_high = shift + extreme(b, axis);
    double low = maximum(a_low, b_low), high = minimum(a_high, b_high);
    double place = low + (high - low) * clamp(b->volume / (a->volume + b->volume), 0.1, 0.9);
    double least = a_low < 0 && a_high > 0 ? KEPT_BEYOND_ORIGIN * a_high : -DBL_MAX,
           most = b_low < shift && b_high > shift ? shift + KEPT_BEYOND_ORIGIN * (b_low - shift) : DBL_MAX;
    bool keeps_origins = least <= most && least < high && most > low;
    place = keeps_origins ? clamp(place, least, most) : place;
    double loss = a->volume * (a_high - place) / (a_high - a_low) +
                  b->volume * (place - b_low) / (b_high - b_low) +
                  (keeps_origins ? 0 : a->volume + b->volume);
    if (loss < best->loss)
        *best = (hull_gap){axis, place, loss};
}

sunder_result su_separate_hulls(hull_builder *builder, hull *a, hull *b, dvec3 offset)
{
    hull_pair pair = {a, b, offset, splat(0), DBL_MAX};
    double tolerance = TOUCHING * su_cube_root(minimum(a->volume, b->volume));
    find_axis(&pair, tolerance);
    if (pair.depth <= tolerance)
        return SUNDER_OK;

    // In a slab the shortest way apart is through its thickness, which would take nearly all of it.
    hull_gap best = {pair.axis, 0, DBL_MAX};
    try_parting(&pair, pair.axis, &best);
    for (int side = 0; side < 2; side++) {
        const hull *shape = side ? b : a;
        for (uint32_t i = 0; i < shape->index_count; i += 3)
            try_parting(&pair, normalize_or(outward(&pair, side, i), pair.axis), &best);
    }
    dvec3 point = scale(best.axis, best.place);
    TRY(cut_back(builder, a, best.axis, point));
    return cut_back(builder, b, negate(best.axis), sub(point, offset));
}
