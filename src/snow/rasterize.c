// Rasterises a deformer's underside. The underside of a convex shape is the highest of the planes that touch
// it from below. Planes steeper than a limit are left out, which gives the print sloped walls with no stair
// steps on any texel grid. A sweep only adds planes, so it is exact at any speed.
#include "snow/deformer_shape.h"

// Rotation and deformation are drawn in time slices, in which no corner deviates by more texels than this.
#define MAX_SLICE_ERROR 0.7f
#define MAX_SLICES 256

// This many wall planes, in evenly spaced directions, round off a print's corners.
#define WALL_DIRECTIONS 8
#define DIAGONAL 0.70710678f

// A plane may cut this many texels into a shape and still count as touching it.
#define PLANE_TOLERANCE 1e-3f

enum {
    MAX_PLANES = WALL_DIRECTIONS + 2 + HULL_TRIANGLES + 3 * (3 * HULL_TRIANGLES / 2) + 8
};

typedef struct plane_list {
    float x[MAX_PLANES], z[MAX_PLANES], heights[MAX_PLANES];
    uint32_t count;
    float wall_slope;
} plane_list;

// One convex piece or triangle of a sweep.
typedef struct sweep_element {
    const sunder_vec3 *from, *to;
    const hull_feature *features;
    convex_piece shape;
    sunder_vec3 corners[2][3];
    bool is_mirrored;
} sweep_element;

static sunder_vec3 sub3f(sunder_vec3 a, sunder_vec3 b)
{
    return (sunder_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static sunder_vec3 scale3f(sunder_vec3 v, float factor)
{
    return (sunder_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static sunder_vec3 cross3f(sunder_vec3 a, sunder_vec3 b)
{
    return (sunder_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct box3f {
    sunder_vec3 low, high;
} box3f;

static inline box3f box3f_including(box3f bounds, sunder_vec3 p)
{
    sunder_vec3 low = bounds.low, high = bounds.high;
    return (box3f){{p.x < low.x ? p.x : low.x, p.y < low.y ? p.y : low.y, p.z < low.z ? p.z : low.z},
                   {p.x > high.x ? p.x : high.x, p.y > high.y ? p.y : high.y, p.z > high.z ? p.z : high.z}};
}

static inline void get_sweep_element(const shape_sweep *sweep, uint32_t index, sweep_element *element)
{
    static const hull_feature TRIANGLE[] = {
        {{0, 1, 2}}, {{0, 2, 1}}, {{0, 1, 2, 2}}, {{1, 2, 0, 0}}, {{2, 0, 1, 1}}};
    const deformer_shape *shape = sweep->shape;
    element->is_mirrored = sweep->is_mirrored;
    if (index < shape->pieces.count) {
        element->shape = shape->pieces.items[index];
        element->from = sweep->from + element->shape.first_point;
        element->to = sweep->to + element->shape.first_point;
        element->features =
            element->shape.face_count ? shape->features.items + element->shape.first_feature : NULL;
        return;
    }
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t point = shape->triangles.items[3 * (index - shape->pieces.count) + i];
        element->corners[0][i] = sweep->from[point];
        element->corners[1][i] = sweep->to[point];
    }
    element->shape = (convex_piece){.point_count = 3, .face_count = 2, .edge_count = 3};
    element->from = element->corners[0];
    element->to = element->corners[1];
    element->features = TRIANGLE;
}

static rect element_footprint(const shape_sweep *sweep, const sweep_element *element, float *highest)
{
    box3f all = {element->to[0], element->to[0]};
    for (uint32_t i = 0; i < element->shape.point_count; i++)
        all = box3f_including(box3f_including(all, element->from[i]), element->to[i]);
    float radius = element->shape.radius * sweep->scale, sunk = sweep->top - all.low.y + radius;
    *highest = (float)maximum(*highest, all.high.y + radius);
    if (!(sunk > 0))
        return (rect){0};
    double reach = radius + minimum(sunk / sweep->wall_slope, sweep->wall_width);
    return rect_within((dvec2){(double)sweep->x + all.low.x - reach, (double)sweep->y + all.low.z - reach},
                       (dvec2){(double)sweep->x + all.high.x + reach, (double)sweep->y + all.high.z + reach});
}

static uint32_t element_count(const deformer_shape *shape)
{
    return shape->pieces.count + shape->triangles.count / 3;
}

rect su_sweep_footprint(const shape_sweep *sweep, float *highest)
{
    *highest = -SNOW_INFINITY;
    rect all = {0};
    sweep_element element;
    for (uint32_t i = 0; i < element_count(sweep->shape); i++) {
        get_sweep_element(sweep, i, &element);
        all = rect_union(all, element_footprint(sweep, &element, highest));
    }
    return all;
}

// Adds the plane with slopes `x` and `z` if it passes under both `sides`, taken from a point on it.
static inline void add_plane_if_below(plane_list *planes, float x, float z, const sunder_vec3 sides[2])
{
    planes->x[planes->count] = x;
    planes->z[planes->count] = z;
    planes->count += (uint32_t)(sides[0].y - x * sides[0].x - z * sides[0].z >= -PLANE_TOLERANCE) &
                     (uint32_t)(sides[1].y - x * sides[1].x - z * sides[1].z >= -PLANE_TOLERANCE);
}

static inline void add_plane_if_gentle(plane_list *planes, sunder_vec3 normal, const sunder_vec3 sides[2])
{
    float limit = planes->wall_slope * normal.y;
    if (normal.x * normal.x + normal.z * normal.z < limit * limit)
        add_plane_if_below(planes, -normal.x / normal.y, -normal.z / normal.y, sides);
}

// Tries the two planes through an edge that have the wall slope.
static inline void add_wall_planes(plane_list *planes, sunder_vec3 edge, const sunder_vec3 sides[2])
{
    float run = edge.x * edge.x + edge.z * edge.z,
          discriminant = planes->wall_slope * planes->wall_slope * run - edge.y * edge.y;
    if (discriminant <= 1e-12f)
        return;
    float along = edge.y / run, aside = sqrtf(discriminant) / run;
    add_plane_if_below(planes, along * edge.x - aside * edge.z, along * edge.z + aside * edge.x, sides);
    add_plane_if_below(planes, along * edge.x + aside * edge.z, along * edge.z - aside * edge.x, sides);
}

// Whether an edge's faces fall away on both sides, so that no plane from below touches it.
static inline bool is_ridge(sunder_vec3 edge, const sunder_vec3 sides[2])
{
    sunder_vec3 first = cross3f(edge, sides[0]);
    float second = edge.z * sides[1].x - edge.x * sides[1].z;
    float over = first.x * sides[1].x + first.y * sides[1].y + first.z * sides[1].z;
    return (int)(first.y * second < 0) & (int)(over * first.y < -PLANE_TOLERANCE * first.y * first.y);
}

// Lists the slopes of the planes that touch the element from below as it moves by `shift`.
static void list_support_planes(plane_list *planes, const sweep_element *element, const sunder_vec3 *points,
                                sunder_vec3 shift)
{
    static const float COSINES[WALL_DIRECTIONS + 2] = {1,         DIAGONAL, 0,        -DIAGONAL, -1,
                                                       -DIAGONAL, 0,        DIAGONAL, 1,         DIAGONAL};
    static const sunder_vec3 NO_SIDES[2];
    for (planes->count = 0; planes->count < WALL_DIRECTIONS; planes->count++) {
        planes->x[planes->count] = planes->wall_slope * COSINES[planes->count];
        planes->z[planes->count] = planes->wall_slope * COSINES[planes->count + 2];
    }
    add_wall_planes(planes, shift, NO_SIDES);
    const hull_feature *next = element->features;
    for (uint32_t i = 0; i < element->shape.face_count; i++, next++) {
        sunder_vec3 corner = points[next->corners[0]];
        sunder_vec3 normal =
            cross3f(sub3f(points[next->corners[1]], corner), sub3f(points[next->corners[2]], corner));
        if ((normal.y < 0) != element->is_mirrored)
            add_plane_if_gentle(planes, normal, NO_SIDES);
    }
    for (uint32_t i = 0; i < element->shape.edge_count; i++, next++) {
        sunder_vec3 start = points[next->corners[0]], edge = sub3f(points[next->corners[1]], start);
        sunder_vec3 sides[2] = {sub3f(points[next->corners[2]], start),
                                sub3f(points[next->corners[3]], start)};
        if (is_ridge(edge, sides))
            continue;
        add_wall_planes(planes, edge, sides);
        add_plane_if_gentle(planes, cross3f(edge, shift), sides);
    }
    for (uint32_t i = planes->count; i < planes->count + 7; i++)
        planes->x[i] = planes->z[i] = 0;
}

// Returns the value in [low, high] that is nearest to 0.
static float common_motion(float low, float high)
{
    return low > 0 ? low : high < 0 ? high : 0;
}

// Each slice is swept back only by the motion that all corners have in common. So a toe that stays in place
// digs no deeper as the heel lifts.
static void draw_element(const snow_kernels *kernels, const sweep_element *element, raster_job job)
{
    sunder_vec3 points[HULL_VERTICES], first = sub3f(element->to[0], element->from[0]);
    box3f moves = {first, first};
    for (uint32_t i = 1; i < element->shape.point_count; i++)
        moves = box3f_including(moves, sub3f(element->to[i], element->from[i]));
    sunder_vec3 shift = {common_motion(moves.low.x, moves.high.x), common_motion(moves.low.y, moves.high.y),
                         common_motion(moves.low.z, moves.high.z)};
    bool is_capsule = !element->features && element->shape.point_count == 2;
    dvec3 deviation = is_capsule ? add(absolute(to_dvec3(moves.low)), absolute(to_dvec3(moves.high)))
                                 : to_dvec3(sub3f(moves.high, moves.low));
    int slices = 1 + (int)minimum(max_component(deviation) / MAX_SLICE_ERROR, MAX_SLICES);
    plane_list planes;
    planes.wall_slope = job.wall_slope;
    job.points = points;
    job.point_count = element->shape.point_count;
    job.sweep_offset = scale3f(shift, 1 / (float)slices);
    for (int slice = slices; slice-- > 0;) {
        for (uint32_t i = 0; i < job.point_count; i++)
            points[i] = sub3f(element->to[i],
                              scale3f(sub3f(element->to[i], element->from[i]), (float)slice / (float)slices));
        if (element->features) {
            list_support_planes(&planes, element, points, job.sweep_offset);
            job.slopes_x = planes.x;
            job.slopes_z = planes.z;
            job.heights = planes.heights;
            job.plane_count = planes.count;
            kernels->draw_planes(&job);
        } else {
            points[1] = is_capsule ? points[1] : element->from[0];
            kernels->draw_capsule(&job);
        }
    }
}

void su_rasterize_sweep(const snow_kernels *kernels, const shape_sweep *sweep, const snow_window *window,
                        rect part)
{
    sweep_element element;
    for (uint32_t i = 0; i < element_count(sweep->shape); i++) {
        get_sweep_element(sweep, i, &element);
        rect covered = element_count(sweep->shape) == 1
                           ? part
                           : rect_intersect(element_footprint(sweep, &element, &(float){0}), part);
        if (rect_empty(covered))
            continue;
        int32_t left = align_down(covered.x, BLOCK_WIDTH), rows = align_up(covered.height, BLOCK_HEIGHT);
        rect blocks = {left, min_i32(covered.y, rect_bottom(window->area) - rows), rect_right(covered) - left,
                       rows};
        draw_element(kernels, &element,
                     (raster_job){window, blocks, sweep->x, sweep->y,
                                  .radius = element.shape.radius * sweep->scale,
                                  .wall_slope = sweep->wall_slope});
    }
}
