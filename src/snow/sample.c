// The snow at a point.
#include "geometry/polygon.h"
#include "snow/surface.h"

// Each round moves a point on a mesh towards the one whose normal passes through the point sought.
#define AIMING_ROUNDS 4

// In texels.
typedef struct reading {
    double level, packing;
    dvec2 slope;
} reading;

static dvec2 read_near(const sunder_surface *own, int32_t x, int32_t y)
{
    if (own->is_terrain) {
        x = least_of(most_of(x, own->info.bounds.x), right_of(own->info.bounds) - 1);
        y = least_of(most_of(y, own->info.bounds.y), bottom_of(own->info.bounds) - 1);
    }
    return su_read_texel(&own->tiles, su_find_tile(&own->tiles, x, y), x, y);
}

// Each corner's slope bends the blend, which rounds off less of a print's edge than a straight one would.
static reading read_between(const sunder_surface *own, dvec2 at)
{
    reading sum = {0};
    double lowest = DBL_MAX, highest = 0;
    int32_t left = texel_at(at.x), top = texel_at(at.y);
    for (int32_t corner = 0; corner < 4; corner++) {
        int32_t x = left + corner % 2, y = top + corner / 2;
        double share = maximum(1 - fabs(at.x - x), 0) * maximum(1 - fabs(at.y - y), 0);
        if (share < 1e-7)
            continue;
        dvec2 stored = read_near(own, x, y);
        dvec2 slope = {(read_near(own, x + 1, y).x - read_near(own, x - 1, y).x) / 2,
                       (read_near(own, x, y + 1).x - read_near(own, x, y - 1).x) / 2};
        lowest = minimum(lowest, stored.x);
        highest = maximum(highest, stored.x);
        sum.level += share * (stored.x + (slope.x * (at.x - x) + slope.y * (at.y - y)) / 2);
        sum.packing += share * stored.y;
        sum.slope = (dvec2){sum.slope.x + share * slope.x, sum.slope.y + share * slope.y};
    }
    sum.level = clamp(sum.level, lowest, highest);
    return sum;
}

static double ground_slope(const sunder_surface *own, dvec3 point, unsigned axis)
{
    if (!own->ground.heights)
        return 0;
    dvec3 step = scale(unit_axis(axis), own->ground.spacing / 2);
    return (su_ground_height(&own->ground, add(point, step)) -
            su_ground_height(&own->ground, sub(point, step))) /
           own->ground.spacing;
}

spot su_spot_on_terrain(const sunder_surface *own, dvec2 texel)
{
    reading found = read_between(own, texel);
    dvec3 ground = terrain_point(own, texel);
    ground.y = su_ground_height(&own->ground, ground);
    dvec3 normal = {-found.slope.x - ground_slope(own, ground, 0), 1,
                    -found.slope.y - ground_slope(own, ground, 2)};
    double depth = found.level * own->info.texel;
    return (spot){ground, add_scaled(ground, unit_axis(1), depth), normalize(normal), depth, found.packing};
}

spot su_spot_on_panel(const sunder_surface *own, const panel *face, dvec2 weights)
{
    dvec3 corners[3], gradient = splat(0), facing = panel_normal(&own->coat, face);
    panel_corners(&own->coat, face, corners);
    post blend = su_blend_posts(&own->coat, face, weights);
    reading found = read_between(own, panel_texel(face, weights));
    for (int i = 0; i < 3; i++) {
        double level = found.slope.x * (face->texels[i].x - face->texels[0].x) +
                       found.slope.y * (face->texels[i].y - face->texels[0].y);
        double rise = level * blend.cover + found.level * own->coat.posts.items[face->posts[i]].cover;
        gradient = add_scaled(gradient, cross(facing, sub(corners[(i + 2) % 3], corners[(i + 1) % 3])),
                              rise * own->info.texel / length_squared(facing));
    }
    double depth = found.level * own->info.texel * blend.cover;
    return (spot){blend.position, add_scaled(blend.position, to_dvec3(blend.normal), depth),
                  normalize(sub(to_dvec3(blend.normal), gradient)), depth, found.packing};
}

static const panel *nearest_panel(const atlas *coat, dvec3 point, double reach, dvec2 *weights)
{
    const panel *nearest = NULL;
    for (box_search search = search_boxes(&coat->tree, box_expand((box){point, point}, reach));
         next_box(&search);) {
        dvec3 corners[3];
        double found[3];
        panel_corners(coat, &coat->panels.items[search.item], corners);
        su_barycentric(corners, point, found);
        double distance = length(sub(point, point_in_triangle(corners, found[1], found[2])));
        if (distance <= reach) {
            nearest = &coat->panels.items[search.item];
            *weights = (dvec2){found[1], found[2]};
            search.bounds = box_expand((box){point, point}, reach = distance);
        }
    }
    return nearest;
}

static bool find_spot(const sunder_surface *own, dvec3 point, double reach, spot *found)
{
    if (own->is_terrain) {
        dvec2 texel = terrain_texel(own, point);
        *found = su_spot_on_terrain(own, texel);
        return rect_has(own->info.bounds, texel_at(texel.x + 0.5), texel_at(texel.y + 0.5));
    }
    dvec2 weights;
    dvec3 aim = point, aside = splat(0);
    const panel *face = NULL;
    for (int round = 0; round < AIMING_ROUNDS; round++) {
        if (!(face = nearest_panel(&own->coat, aim, reach + peak_of(own), &weights)))
            return false;
        post blend = su_blend_posts(&own->coat, face, weights);
        dvec3 normal = to_dvec3(blend.normal), offset = sub(point, blend.position);
        aside = project_on_plane(offset, normal);
        // From afar that would overshoot, and the nearest point serves.
        if (length(offset) > 2 * peak_of(own))
            break;
        aim = add_scaled(blend.position, aside, 0.8);
    }
    *found = su_spot_on_panel(own, face, weights);
    return length(aside) <= own->info.texel + length(sub(point, found->ground)) / 2;
}

static void sample_surface(const sunder_surface *own, dvec3 point, double *reach, sunder_snow_sample *best)
{
    const transform *pose = &own->info.transform;
    spot found;
    point = inverse_transform_point(pose, point);
    if (!find_spot(own, point, *reach, &found))
        return;
    double distance = minimum(length(sub(point, found.top)), length(sub(point, found.ground)));
    bool is_inside = dot(sub(point, found.top), sub(point, found.ground)) <= 0;
    if (is_inside || distance <= *reach) {
        *reach = is_inside ? 0 : distance;
        *best = (sunder_snow_sample){own, transform_point(pose, found.top),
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
        if (boxes_overlap(snow->surfaces.items[i]->range, near))
            sample_surface(snow->surfaces.items[i], point, &reach, &best);
    if (best.surface)
        *sample = best;
    return best.surface;
}
