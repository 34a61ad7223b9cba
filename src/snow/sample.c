// Samples the snow's height, normal and compaction at a point.
#include "geometry/polygon.h"
#include "snow/surface.h"

// On a mesh, each round moves the sampled point towards the one whose normal passes through the query point.
#define PROJECTION_ROUNDS 4

// The filtered contents of the tiles at one point, in texels.
typedef struct filtered_texel {
    double level, compaction;
    dvec2 slope;
} filtered_texel;

static dvec2 read_texel_clamped(const sunder_surface *surface, int32_t x, int32_t y)
{
    if (surface->is_terrain) {
        x = min_i32(max_i32(x, surface->info.bounds.x), rect_right(surface->info.bounds) - 1);
        y = min_i32(max_i32(y, surface->info.bounds.y), rect_bottom(surface->info.bounds) - 1);
    }
    return su_read_texel(&surface->tiles, x, y);
}

// A bilinear filter, corrected by each corner's slope so that it blurs a print's edge less.
static filtered_texel filter_texels(const sunder_surface *surface, dvec2 at)
{
    filtered_texel sum = {0};
    double lowest = DBL_MAX, highest = 0;
    int32_t left = floor_texel(at.x), top = floor_texel(at.y);
    for (int32_t corner = 0; corner < 4; corner++) {
        int32_t x = left + corner % 2, y = top + corner / 2;
        double weight = maximum(1 - fabs(at.x - x), 0) * maximum(1 - fabs(at.y - y), 0);
        if (weight < 1e-7)
            continue;
        dvec2 stored = read_texel_clamped(surface, x, y);
        dvec2 slope = {
            (read_texel_clamped(surface, x + 1, y).x - read_texel_clamped(surface, x - 1, y).x) / 2,
            (read_texel_clamped(surface, x, y + 1).x - read_texel_clamped(surface, x, y - 1).x) / 2};
        lowest = minimum(lowest, stored.x);
        highest = maximum(highest, stored.x);
        sum.level += weight * (stored.x + (slope.x * (at.x - x) + slope.y * (at.y - y)) / 2);
        sum.compaction += weight * stored.y;
        sum.slope = (dvec2){sum.slope.x + weight * slope.x, sum.slope.y + weight * slope.y};
    }
    sum.level = clamp(sum.level, lowest, highest);
    return sum;
}

static double ground_slope(const sunder_surface *surface, dvec3 point, unsigned axis)
{
    if (!surface->ground.heights)
        return 0;
    dvec3 step = scale(unit_axis(axis), surface->ground.spacing / 2);
    return (su_ground_height(&surface->ground, add(point, step)) -
            su_ground_height(&surface->ground, sub(point, step))) /
           surface->ground.spacing;
}

surface_point su_sample_terrain(const sunder_surface *surface, dvec2 texel)
{
    filtered_texel found = filter_texels(surface, texel);
    dvec3 ground = terrain_point(surface, texel);
    ground.y = su_ground_height(&surface->ground, ground);
    dvec3 normal = {-found.slope.x - ground_slope(surface, ground, 0), 1,
                    -found.slope.y - ground_slope(surface, ground, 2)};
    double depth = found.level * surface->info.texel;
    return (surface_point){ground,
                           add_scaled(ground, unit_axis(1), depth),
                           normalize(normal),
                           depth,
                           found.compaction,
                           unit_axis(1),
                           1};
}

surface_point su_sample_triangle(const sunder_surface *surface, const atlas_triangle *triangle, dvec2 weights)
{
    dvec3 corners[3], gradient = splat(0), facing = atlas_triangle_normal(&surface->atlas, triangle);
    atlas_triangle_corners(&surface->atlas, triangle, corners);
    atlas_vertex blend = su_interpolate_atlas(&surface->atlas, triangle, weights);
    filtered_texel found = filter_texels(surface, atlas_triangle_texel(triangle, weights));
    for (int i = 0; i < 3; i++) {
        double level = found.slope.x * (triangle->texels[i].x - triangle->texels[0].x) +
                       found.slope.y * (triangle->texels[i].y - triangle->texels[0].y);
        // The change of coverage from here to the corner, at the rate that it has here.
        dvec3 turn = project_on_plane(to_dvec3(surface->atlas.vertices.items[triangle->vertices[i]].normal),
                                      to_dvec3(blend.normal));
        double flatness = slope_flatness(&surface->atlas, to_dvec3(blend.normal));
        double thickening = 2 * (1 - clamp(flatness, 0, 1)) * dot(surface->atlas.up, turn);
        double rise = level * blend.coverage + found.level * thickening;
        gradient = add_scaled(gradient, cross(facing, sub(corners[(i + 2) % 3], corners[(i + 1) % 3])),
                              rise * surface->info.texel / length_squared(facing));
    }
    double depth = found.level * surface->info.texel * blend.coverage;
    return (surface_point){blend.position,
                           add_scaled(blend.position, to_dvec3(blend.normal), depth),
                           normalize(sub(to_dvec3(blend.normal), gradient)),
                           depth,
                           found.compaction,
                           to_dvec3(blend.normal),
                           blend.coverage};
}

static const atlas_triangle *nearest_atlas_triangle(const snow_atlas *atlas, dvec3 point, double reach,
                                                    dvec2 *weights)
{
    const atlas_triangle *nearest = NULL;
    for (box_search search = search_boxes(&atlas->tree, box_expand((box){point, point}, reach));
         next_box(&search);) {
        dvec3 corners[3];
        double found[3];
        atlas_triangle_corners(atlas, &atlas->triangles.items[search.item], corners);
        su_nearest_barycentric(corners, point, found);
        double distance = length(sub(point, point_in_triangle(corners, found[1], found[2])));
        if (distance <= reach) {
            nearest = &atlas->triangles.items[search.item];
            *weights = (dvec2){found[1], found[2]};
            search.bounds = box_expand((box){point, point}, reach = distance);
        }
    }
    return nearest;
}

bool su_sample_nearest(const sunder_surface *surface, dvec3 point, double reach, surface_point *found)
{
    if (surface->is_terrain) {
        dvec3 inside = {clamp(point.x, surface->extent.min.x, surface->extent.max.x), 0,
                        clamp(point.z, surface->extent.min.z, surface->extent.max.z)};
        *found = su_sample_terrain(surface, terrain_texel(surface, inside));
        return distance_squared(found->ground, point) <= square(reach);
    }
    dvec2 weights;
    const atlas_triangle *triangle = nearest_atlas_triangle(&surface->atlas, point, reach, &weights);
    if (triangle)
        *found = su_sample_triangle(surface, triangle, weights);
    return triangle;
}

// Finds the snow that `point` lies over or under. Returns false if the point is beside the surface.
static bool project_onto_surface(const sunder_surface *surface, dvec3 point, double reach,
                                 surface_point *found)
{
    if (surface->is_terrain) {
        dvec2 texel = terrain_texel(surface, point);
        *found = su_sample_terrain(surface, texel);
        return rect_has(surface->info.bounds, floor_texel(texel.x + 0.5), floor_texel(texel.y + 0.5));
    }
    dvec2 weights;
    dvec3 guess = point, lateral = splat(0);
    const atlas_triangle *triangle = NULL;
    for (int round = 0; round < PROJECTION_ROUNDS; round++) {
        if (!(triangle =
                  nearest_atlas_triangle(&surface->atlas, guess, reach + max_snow_height(surface), &weights)))
            return false;
        atlas_vertex blend = su_interpolate_atlas(&surface->atlas, triangle, weights);
        dvec3 normal = to_dvec3(blend.normal), offset = sub(point, blend.position);
        lateral = project_on_plane(offset, normal);
        // From far away the step would overshoot, and the nearest point is good enough.
        if (length(offset) > 2 * max_snow_height(surface))
            break;
        guess = add_scaled(blend.position, lateral, 0.8);
    }
    *found = su_sample_triangle(surface, triangle, weights);
    return length(lateral) <= surface->info.texel + length(sub(point, found->ground)) / 2;
}

static void sample_surface(const sunder_surface *surface, dvec3 point, double *reach,
                           sunder_snow_sample *best)
{
    const transform *pose = &surface->info.transform;
    surface_point found;
    point = inverse_transform_point(pose, point);
    if (!project_onto_surface(surface, point, *reach, &found))
        return;
    double distance = minimum(length(sub(point, found.top)), length(sub(point, found.ground)));
    bool is_inside = dot(sub(point, found.top), sub(point, found.ground)) <= 0;
    if (is_inside || distance <= *reach) {
        *reach = is_inside ? 0 : distance;
        *best = (sunder_snow_sample){surface, transform_point(pose, found.top),
                                     to_vec3(rotate(pose->rotation, found.normal)), (float)found.depth,
                                     (float)found.compaction};
    }
}

sunder_snow_sample sunder_snow_sample_default(void)
{
    return (sunder_snow_sample){0};
}

bool sunder_snow_get_sample(const sunder_snow *snow, sunder_dvec3 point, double reach,
                            sunder_snow_sample *sample)
{
    sunder_snow_sample best = {0};
    if (!snow || !is_in_range(point) || !(reach >= 0) || !sample)
        return false;
    reach = minimum(reach, LARGEST_INPUT);
    box near = box_expand((box){point, point}, reach);
    for (box_search search = search_boxes(&snow->tree, near); next_box(&search);)
        sample_surface(snow->surfaces.items[search.item], point, &reach, &best);
    for (uint32_t i = 0; !snow->tree.count && i < snow->surfaces.count; i++)
        if (boxes_overlap(snow->surfaces.items[i]->world_bounds, near))
            sample_surface(snow->surfaces.items[i], point, &reach, &best);
    if (best.surface)
        *sample = best;
    return best.surface;
}
