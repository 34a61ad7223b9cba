#include "snow/seams.h"

#include "snow/borders.h"

// Two surfaces continue each other only if the cosine of the angle between them is at least this.
#define MIN_SEAM_COSINE 0.5

// The cost limit of one press, in points along an edge.
#define MAX_EDGE_POINTS (1u << 18)

static double finer_texel(sunder_surface *const sides[2])
{
    return minimum(sides[0]->info.texel, sides[1]->info.texel);
}

// How far apart two grounds may be in height.
static double seam_tolerance(sunder_surface *const sides[2])
{
    return finer_texel(sides) + maximum(sides[0]->info.depth, sides[1]->info.depth);
}

// Samples the snow at the point of the ground that is nearest to `position`. All is in world space.
static bool sample_side(sunder_surface *const sides[2], int side, dvec3 position, surface_point *found)
{
    const transform *pose = &sides[side]->info.transform;
    double reach = seam_tolerance(sides) + sides[side]->info.texel;
    if (!su_sample_nearest(sides[side], inverse_transform_point(pose, position), reach, found))
        return false;
    found->ground = transform_point(pose, found->ground);
    found->up = rotate(pose->rotation, found->up);
    return true;
}

// A terrain's size is rounded to whole texels, which may leave a gap of half of one.
static bool do_sides_meet(sunder_surface *const sides[2], dvec3 position)
{
    surface_point first, second;
    if (!sample_side(sides, 0, position, &first) || !sample_side(sides, 1, position, &second))
        return false;
    dvec3 gap = sub(second.ground, first.ground);
    return dot(first.up, second.up) >= MIN_SEAM_COSINE && fabs(dot(gap, first.up)) <= seam_tolerance(sides) &&
           length(project_on_plane(gap, first.up)) <= (sides[0]->info.texel + sides[1]->info.texel) / 2;
}

// Returns the fractions of an edge at which it enters and leaves a box. A terrain's edge may have any height.
static dvec2 clip_border_edge(const border_scan *edge, box bounds)
{
    dvec2 range = {0, 1};
    for (unsigned axis = 0; axis < 3; axis += edge->surface->is_terrain ? 2 : 1) {
        double start = component(edge->from, axis), run = component(edge->to, axis) - start;
        double low = component(bounds.min, axis) - start, high = component(bounds.max, axis) - start;
        if (run == 0 && (low > 0 || high < 0))
            return (dvec2){1, 0};
        if (run != 0)
            range = (dvec2){maximum(range.x, (run > 0 ? low : high) / run),
                            minimum(range.y, (run > 0 ? high : low) / run)};
    }
    return range;
}

// Adds the points of one side's border, a texel of the finer side apart.
static sunder_result trace_border(sunder_surface *const sides[2], int side, box world_near)
{
    const sunder_surface *surface = sides[side];
    const transform *pose = &surface->info.transform;
    box near = box_on_surface(surface, world_near);
    for (border_scan edge = begin_border_scan(surface, near); su_next_border_edge(&edge);) {
        dvec3 along = sub(edge.to, edge.from);
        dvec3 inward = normalize(project_on_plane(sub(edge.inside, edge.to), normalize(along)));
        dvec2 range = clip_border_edge(&edge, near);
        double count = maximum(floor(length(along) / finer_texel(sides) + 0.5), 1);
        double first = floor(range.x * count), end = range.y > range.x ? range.y * count : first;
        for (uint32_t i = 0; i < end - first && i < MAX_EDGE_POINTS; i++) {
            dvec3 point = add_scaled(edge.from, along, (first + i + 0.5) / count);
            point.y += su_ground_height(&surface->ground, point);
            seam_point added = {transform_point(pose, point),
                                rotate(pose->rotation, side ? negate(inward) : inward),
                                .length = length(along) / count};
            if (box_contains(near, (box){point, point}) && do_sides_meet(sides, added.position))
                TRY(PUSH(&surface->snow->memory, &surface->snow->seam, added));
        }
    }
    return SUNDER_OK;
}

// Where the surfaces overlap, only one of them has a border.
sunder_result su_trace_seam(sunder_surface *const sides[2], box near)
{
    sunder_snow *snow = sides[0]->snow;
    snow->seam.count = 0;
    TRY(trace_border(sides, 0, near));
    return snow->seam.count ? SUNDER_OK : trace_border(sides, 1, near);
}

// Returns the snow's slope towards the second side, over a side's last texel.
static double slope_at_seam(sunder_surface *const sides[2], int side, const seam_point *at, double depth)
{
    double offset = (side ? -1.5 : 1.5) * sides[side]->info.texel;
    surface_point inner;
    return sample_side(sides, side, add_scaled(at->position, at->inward, offset), &inner)
               ? 1.5 * (depth - inner.depth) / offset
               : 0;
}

double su_measure_seam_step(sunder_surface *const sides[2], const seam_point *at, double depths[2])
{
    surface_point first, second;
    if (!sample_side(sides, 0, at->position, &first) || !sample_side(sides, 1, at->position, &second))
        return 0;
    depths[0] = first.depth;
    depths[1] = second.depth;
    // A print that goes below the ground of the other side ends at a kerb.
    double kerb = dot(sub(second.ground, first.ground), first.up);
    double step = maximum(kerb + second.depth, 0) - maximum(first.depth, kerb);
    double untouched = kerb + second.coverage * sides[1]->info.depth - first.coverage * sides[0]->info.depth;
    step -= clamp(step, minimum(untouched, 0), maximum(untouched, 0));
    if (step == 0)
        return 0;
    double sign = step > 0 ? 1 : -1;
    double slope = minimum(sign * slope_at_seam(sides, 0, at, first.depth),
                           sign * slope_at_seam(sides, 1, at, second.depth));
    return step - sign * clamp(slope * finer_texel(sides), 0, fabs(step));
}

double su_heap_beside_seam(sunder_surface *const sides[2], const seam_point *at, double distance)
{
    double highest = 0;
    surface_point inner;
    for (int side = 0; side < 2; side++)
        if (sample_side(sides, side, add_scaled(at->position, at->inward, side ? -distance : distance),
                        &inner))
            highest = maximum(highest, inner.depth - inner.coverage * sides[side]->info.depth);
    return highest;
}
