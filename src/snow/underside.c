// The depth rasteriser. The underside of a convex shape is the highest of the planes that touch it from
// below. Leaving out those steeper than a limit hangs a skirt on the shape, which keeps its print free of
// stair steps however the texels fall. A sweep only adds planes, so it is exact at any speed.
#include "snow/mould.h"

// Turning and bending are drawn in slices, between which no corner strays by more texels than this.
#define SLICE 0.7f
#define MOST_SLICES 256

// Planes around the compass round off the skirt at corners.
#define COMPASS 8
#define DIAGONAL 0.70710678f

// A plane may cut this many texels into a shape and still count as touching it.
#define SLACK 1e-3f

enum {
    MOST_PLANES = COMPASS + 2 + HULL_TRIANGLES + 3 * (3 * HULL_TRIANGLES / 2) + 8
};

typedef struct plane_list {
    float x[MOST_PLANES], z[MOST_PLANES], heights[MOST_PLANES];
    uint32_t count;
    float skirt;
} plane_list;

// One lump or triangle of a sweep.
typedef struct element {
    const sunder_vec3 *from, *to;
    const mould_facet *facets;
    mould_lump shape;
    sunder_vec3 corners[2][3];
    bool is_mirrored;
} element;

static sunder_vec3 minus(sunder_vec3 a, sunder_vec3 b)
{
    return (sunder_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static sunder_vec3 times(sunder_vec3 v, float factor)
{
    return (sunder_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static sunder_vec3 normal_to(sunder_vec3 a, sunder_vec3 b)
{
    return (sunder_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct extent {
    sunder_vec3 low, high;
} extent;

static inline extent extended(extent own, sunder_vec3 p)
{
    sunder_vec3 low = own.low, high = own.high;
    return (extent){{p.x < low.x ? p.x : low.x, p.y < low.y ? p.y : low.y, p.z < low.z ? p.z : low.z},
                    {p.x > high.x ? p.x : high.x, p.y > high.y ? p.y : high.y, p.z > high.z ? p.z : high.z}};
}

static inline void find_element(const sweep *motion, uint32_t index, element *found)
{
    static const mould_facet TRIANGLE[] = {
        {{0, 1, 2}}, {{0, 2, 1}}, {{0, 1, 2, 2}}, {{1, 2, 0, 0}}, {{2, 0, 1, 1}}};
    const mould *shape = motion->shape;
    found->is_mirrored = motion->is_mirrored;
    if (index < shape->lumps.count) {
        found->shape = shape->lumps.items[index];
        found->from = motion->from + found->shape.first_point;
        found->to = motion->to + found->shape.first_point;
        found->facets = found->shape.face_count ? shape->facets.items + found->shape.first_facet : NULL;
        return;
    }
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t point = shape->triangles.items[3 * (index - shape->lumps.count) + i];
        found->corners[0][i] = motion->from[point];
        found->corners[1][i] = motion->to[point];
    }
    found->shape = (mould_lump){.point_count = 3, .face_count = 2, .edge_count = 3};
    found->from = found->corners[0];
    found->to = found->corners[1];
    found->facets = TRIANGLE;
}

static rect footprint_of(const sweep *motion, const element *own, float *highest)
{
    extent all = {own->to[0], own->to[0]};
    for (uint32_t i = 0; i < own->shape.point_count; i++)
        all = extended(extended(all, own->from[i]), own->to[i]);
    float radius = own->shape.radius * motion->scale, sunk = motion->top - all.low.y + radius;
    *highest = (float)maximum(*highest, all.high.y + radius);
    if (!(sunk > 0))
        return (rect){0};
    double reach = radius + minimum(sunk / motion->skirt, motion->hem);
    return rect_within(
        (dvec2){(double)motion->x + all.low.x - reach, (double)motion->y + all.low.z - reach},
        (dvec2){(double)motion->x + all.high.x + reach, (double)motion->y + all.high.z + reach});
}

static uint32_t element_count(const mould *shape)
{
    return shape->lumps.count + shape->triangles.count / 3;
}

rect su_footprint(const sweep *motion, float *highest)
{
    *highest = -OPEN_SKY;
    rect all = {0};
    element own;
    for (uint32_t i = 0; i < element_count(motion->shape); i++) {
        find_element(motion, i, &own);
        all = rect_union(all, footprint_of(motion, &own, highest));
    }
    return all;
}

// Keeps a plane if it passes under both `sides`, which are seen from a point on it.
static inline void offer_plane(plane_list *planes, float x, float z, const sunder_vec3 sides[2])
{
    planes->x[planes->count] = x;
    planes->z[planes->count] = z;
    planes->count += (uint32_t)(sides[0].y - x * sides[0].x - z * sides[0].z >= -SLACK) &
                     (uint32_t)(sides[1].y - x * sides[1].x - z * sides[1].z >= -SLACK);
}

static inline void offer_if_gentle(plane_list *planes, sunder_vec3 normal, const sunder_vec3 sides[2])
{
    float limit = planes->skirt * normal.y;
    if (normal.x * normal.x + normal.z * normal.z < limit * limit)
        offer_plane(planes, -normal.x / normal.y, -normal.z / normal.y, sides);
}

// The two planes through an edge that are as steep as the skirt.
static inline void offer_skirts(plane_list *planes, sunder_vec3 edge, const sunder_vec3 sides[2])
{
    float run = edge.x * edge.x + edge.z * edge.z,
          spare = planes->skirt * planes->skirt * run - edge.y * edge.y;
    if (spare <= 1e-12f)
        return;
    float along = edge.y / run, aside = sqrtf(spare) / run;
    offer_plane(planes, along * edge.x - aside * edge.z, along * edge.z + aside * edge.x, sides);
    offer_plane(planes, along * edge.x + aside * edge.z, along * edge.z - aside * edge.x, sides);
}

// No plane from below touches an edge whose faces fall away on both sides.
static inline bool is_ridge(sunder_vec3 edge, const sunder_vec3 sides[2])
{
    sunder_vec3 first = normal_to(edge, sides[0]);
    float second = edge.z * sides[1].x - edge.x * sides[1].z;
    float over = first.x * sides[1].x + first.y * sides[1].y + first.z * sides[1].z;
    return (int)(first.y * second < 0) & (int)(over * first.y < -SLACK * first.y * first.y);
}

static void list_planes(plane_list *planes, const element *own, const sunder_vec3 *points, sunder_vec3 glide)
{
    static const float COSINES[COMPASS + 2] = {1,         DIAGONAL, 0,        -DIAGONAL, -1,
                                               -DIAGONAL, 0,        DIAGONAL, 1,         DIAGONAL};
    static const sunder_vec3 ANY[2];
    for (planes->count = 0; planes->count < COMPASS; planes->count++) {
        planes->x[planes->count] = planes->skirt * COSINES[planes->count];
        planes->z[planes->count] = planes->skirt * COSINES[planes->count + 2];
    }
    offer_skirts(planes, glide, ANY);
    const mould_facet *next = own->facets;
    for (uint32_t i = 0; i < own->shape.face_count; i++, next++) {
        sunder_vec3 corner = points[next->corners[0]];
        sunder_vec3 normal =
            normal_to(minus(points[next->corners[1]], corner), minus(points[next->corners[2]], corner));
        if ((normal.y < 0) != own->is_mirrored)
            offer_if_gentle(planes, normal, ANY);
    }
    for (uint32_t i = 0; i < own->shape.edge_count; i++, next++) {
        sunder_vec3 start = points[next->corners[0]], edge = minus(points[next->corners[1]], start);
        sunder_vec3 sides[2] = {minus(points[next->corners[2]], start),
                                minus(points[next->corners[3]], start)};
        if (is_ridge(edge, sides))
            continue;
        offer_skirts(planes, edge, sides);
        offer_if_gentle(planes, normal_to(edge, glide), sides);
    }
    for (uint32_t i = planes->count; i < planes->count + 7; i++)
        planes->x[i] = planes->z[i] = 0;
}

// Of the motions between two, the least.
static float shared_motion(float low, float high)
{
    return low > 0 ? low : high < 0 ? high : 0;
}

// Each slice is swept back by the motion that all corners share, so a toe that stays put digs no deeper as
// the heel lifts.
static void draw_element(const snow_kernels *kernels, const element *own, impression job)
{
    sunder_vec3 points[HULL_VERTICES], first = minus(own->to[0], own->from[0]);
    extent moves = {first, first};
    for (uint32_t i = 1; i < own->shape.point_count; i++)
        moves = extended(moves, minus(own->to[i], own->from[i]));
    sunder_vec3 glide = {shared_motion(moves.low.x, moves.high.x), shared_motion(moves.low.y, moves.high.y),
                         shared_motion(moves.low.z, moves.high.z)};
    bool is_capsule = !own->facets && own->shape.point_count == 2;
    dvec3 stray = is_capsule ? add(absolute(to_dvec3(moves.low)), absolute(to_dvec3(moves.high)))
                             : to_dvec3(minus(moves.high, moves.low));
    int slices = 1 + (int)minimum(max_component(stray) / SLICE, MOST_SLICES);
    plane_list planes;
    planes.skirt = job.skirt;
    job.points = points;
    job.point_count = own->shape.point_count;
    job.sweep = times(glide, 1 / (float)slices);
    for (int slice = slices; slice-- > 0;) {
        for (uint32_t i = 0; i < job.point_count; i++)
            points[i] =
                minus(own->to[i], times(minus(own->to[i], own->from[i]), (float)slice / (float)slices));
        if (own->facets) {
            list_planes(&planes, own, points, job.sweep);
            job.slopes_x = planes.x;
            job.slopes_z = planes.z;
            job.heights = planes.heights;
            job.plane_count = planes.count;
            kernels->draw_planes(&job);
        } else {
            points[1] = is_capsule ? points[1] : own->from[0];
            kernels->draw_rod(&job);
        }
    }
}

void su_draw_sweep(const snow_kernels *kernels, const sweep *motion, const window *view, rect part)
{
    element own;
    for (uint32_t i = 0; i < element_count(motion->shape); i++) {
        find_element(motion, i, &own);
        rect covered = element_count(motion->shape) == 1
                           ? part
                           : rect_shared(footprint_of(motion, &own, &(float){0}), part);
        if (is_empty(covered))
            continue;
        int32_t left = aligned(covered.x, BLOCK_WIDTH),
                rows = aligned(covered.height + BLOCK_HEIGHT - 1, BLOCK_HEIGHT);
        rect blocks = {left, least_of(covered.y, bottom_of(view->area) - rows), right_of(covered) - left,
                       rows};
        draw_element(kernels, &own,
                     (impression){view, blocks, motion->x, motion->y,
                                  .radius = own.shape.radius * motion->scale, .skirt = motion->skirt});
    }
}
