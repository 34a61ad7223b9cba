// Polygon clipping, nearest points on triangles, and 2D convex hulls.
#include "geometry/polygon.h"

void su_clip_polygon(convex_polygon *polygon, dvec3 normal, dvec3 point)
{
    double heights[POLYGON_CAPACITY];
    uint32_t count = polygon->count, behind = 0;
    for (uint32_t i = 0; i < count; i++) {
        heights[i] = dot(normal, sub(polygon->points[i], point));
        behind += heights[i] <= 0;
    }
    if (behind == 0 || behind == count) {
        polygon->count = behind;
        return;
    }

    dvec3 kept[2 * POLYGON_CAPACITY];
    uint32_t kept_count = 0;
    for (uint32_t i = 0, last = count - 1; i < count; last = i++) {
        if ((heights[last] < 0 && heights[i] > 0) || (heights[last] > 0 && heights[i] < 0))
            kept[kept_count++] =
                lerp(polygon->points[last], polygon->points[i], heights[last] / (heights[last] - heights[i]));
        if (heights[i] <= 0)
            kept[kept_count++] = polygon->points[i];
    }
    polygon->count = min_u32(kept_count, POLYGON_CAPACITY);
    memcpy(polygon->points, kept, polygon->count * sizeof *kept);
}

void su_clip_polygon_to_box(convex_polygon *polygon, box bounds)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        su_clip_polygon(polygon, unit_axis(axis), bounds.max);
        su_clip_polygon(polygon, negate(unit_axis(axis)), bounds.min);
    }
}

void su_clip_polygon_to_triangle(convex_polygon *polygon, const dvec3 triangle[3], double gap)
{
    dvec3 normal = normalize(area_normal(triangle[0], triangle[1], triangle[2]));
    if (length_squared(normal) == 0)
        polygon->count = 0;
    su_clip_polygon(polygon, normal, add_scaled(triangle[0], normal, gap));
    su_clip_polygon(polygon, negate(normal), add_scaled(triangle[0], normal, -gap));
    for (unsigned i = 0; i < 3 && polygon->count; i++)
        su_clip_polygon(polygon, cross(sub(triangle[(i + 1) % 3], triangle[i]), normal), triangle[i]);
}

void su_nearest_barycentric(const dvec3 triangle[3], dvec3 point, double weights[3])
{
    dvec3 normal = area_normal(triangle[0], triangle[1], triangle[2]);
    double total = 0;
    for (unsigned i = 0; i < 3; i++)
        total += weights[i] = dot(normal, area_normal(point, triangle[(i + 1) % 3], triangle[(i + 2) % 3]));
    if (total > 0 && weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0) {
        for (unsigned i = 0; i < 3; i++)
            weights[i] /= total;
        return;
    }

    double least = DBL_MAX;
    for (unsigned i = 0; i < 3; i++) {
        unsigned next = (i + 1) % 3;
        double t = nearest_segment_fraction(point, triangle[i], triangle[next]);
        double squared = distance_squared(point, lerp(triangle[i], triangle[next], t));
        if (squared < least) {
            least = squared;
            weights[i] = 1 - t;
            weights[next] = t;
            weights[(i + 2) % 3] = 0;
        }
    }
}

dvec3 su_nearest_on_triangle(const dvec3 triangle[3], dvec3 point)
{
    double weights[3];
    su_nearest_barycentric(triangle, point, weights);
    return point_in_triangle(triangle, weights[1], weights[2]);
}

// Which side of an edge the origin is on. Swapping the ends always gives the other answer.
static bool origin_is_left(dvec3 from, dvec3 to, double area)
{
    return area != 0 ? area > 0 : from.y != to.y ? from.y > to.y : from.x < to.x;
}

int su_intersect_z_axis(dvec3 a, dvec3 b, dvec3 c, double *z)
{
    double at_a = cross(b, c).z, at_b = cross(c, a).z, at_c = cross(a, b).z, total = at_a + at_b + at_c;
    bool left = origin_is_left(b, c, at_a);
    if (left != origin_is_left(c, a, at_b) || left != origin_is_left(a, b, at_c) || total == 0)
        return 0;
    *z = (at_a * a.z + at_b * b.z + at_c * c.z) / total;
    return left ? 1 : -1;
}

int su_intersect_line(const plane_axes *axes, dvec3 origin, const dvec3 triangle[3], double *distance)
{
    return su_intersect_z_axis(to_axes_coords(axes, sub(triangle[0], origin)),
                               to_axes_coords(axes, sub(triangle[1], origin)),
                               to_axes_coords(axes, sub(triangle[2], origin)), distance);
}

// Drops the flatter of each two corners until few enough are left for simplify_outline(), which is quadratic.
static uint32_t decimate_outline(dvec2 *outline, uint32_t count)
{
    for (; count > 128; count = (count + 1) / 2) {
        dvec2 before = outline[count - 1], first = outline[0];
        for (uint32_t i = 0; i < count; i += 2) {
            dvec2 a = outline[i], b = outline[i + 1 < count ? i + 1 : i];
            dvec2 after = i + 2 < count ? outline[i + 2] : first;
            before = outline[i / 2] = orient2d(before, a, b) >= orient2d(a, b, after) ? a : b;
        }
    }
    return count;
}

// Removes the corner that holds the least area, while it is flat or there are too many.
static uint32_t simplify_outline(dvec2 *outline, uint32_t count, double tolerance, uint32_t limit)
{
    for (; count > 3; count--) {
        uint32_t weakest = 0;
        double least = DBL_MAX;
        for (uint32_t i = 0, before = count - 1; i < count; before = i++) {
            dvec2 a = outline[before], c = outline[i + 1 < count ? i + 1 : 0];
            double size = orient2d(a, outline[i], c);
            if (square(size) <= square(tolerance) * (square(c.x - a.x) + square(c.y - a.y)))
                size = -1;
            if (size < least) {
                least = size;
                weakest = i;
            }
        }
        if (count <= limit && least >= 0)
            break;
        memmove(&outline[weakest], &outline[weakest + 1], (count - weakest - 1) * sizeof *outline);
    }
    return count;
}

// Andrew's monotone chain.
sunder_result su_convex_hull_2d(arena *memory, dvec2_array *points, key_value_array *order, double tolerance,
                                uint32_t limit)
{
    uint32_t count = points->count, size = 0;
    if (count < 3)
        return SUNDER_OK;
    TRY(RESIZE(memory, order, count));
    for (uint32_t i = 0; i < count; i++)
        order->items[i] = (key_value){double_sort_key(sweep_key(points->items[i])), i};
    TRY(su_sort(memory, order->items, count));

    TRY(RESERVE(memory, points, 2 * (size_t)count));
    dvec2 *outline = points->items + count;
    for (uint32_t step = 0, floor_size = 1; step < 2 * count - 1; step++) {
        dvec2 point = points->items[order->items[step < count ? step : 2 * count - 2 - step].value];
        if (step == count)
            floor_size = size;
        while (size > floor_size && orient2d(outline[size - 2], outline[size - 1], point) <= 0)
            size--;
        outline[size++] = point;
    }
    points->count = simplify_outline(outline, decimate_outline(outline, size - 1), tolerance, limit);
    memmove(points->items, outline, points->count * sizeof *outline);
    return SUNDER_OK;
}
