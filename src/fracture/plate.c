// The convex outline of a material group that is a plate, as seen from a point in it.
#include "fracture/patterns.h"

// A group is a plate if it is thinner than this fraction of its width.
#define PLATE_THICKNESS 0.35

#define PLATE_OUTLINE_POINTS 16

// The interval, from `x` to `y`, of a ray from the origin that lies in the outline. It is empty if `y` < `x`.
static dvec2 clip_ray_to_outline(const plate_outline *plate, dvec2 direction)
{
    dvec2 interval = {0, plate->reach};
    for (uint32_t i = 0, before = plate->outline.count - 1; i < plate->outline.count; before = i++) {
        dvec2 a = plate->outline.items[before], b = plate->outline.items[i];
        double depth = a.x * b.y - a.y * b.x, rate = (b.x - a.x) * direction.y - (b.y - a.y) * direction.x;
        if (rate > 0)
            interval.x = maximum(interval.x, -depth / rate);
        else if (rate < 0)
            interval.y = minimum(interval.y, -depth / rate);
        else if (depth < 0)
            interval.y = -1;
    }
    return interval;
}

dvec2 su_clip_wedge_to_plate(const plate_outline *plate, dvec2 direction, double spread)
{
    dvec2 wedge = {plate->reach, 0};
    for (int side = -1; side <= 1; side++) {
        dvec3 ray = normalize(
            (dvec3){direction.x - side * spread * direction.y, direction.y + side * spread * direction.x, 0});
        dvec2 interval = clip_ray_to_outline(plate, (dvec2){ray.x, ray.y});
        if (interval.x < interval.y)
            wedge = (dvec2){minimum(wedge.x, interval.x), maximum(wedge.y, interval.y)};
    }
    return wedge;
}

sunder_result su_outline_plate(site_placer *placer, const dvec3 *origin, plate_outline *plate)
{
    dvec3 centre;
    *plate = (plate_outline){.axes = su_group_principal_axes(placer, false, &centre)};
    plate->origin = origin ? add(centre, project_on_plane(sub(*origin, centre), plate->axes.normal)) : centre;
    dvec3 extent = box_extent(su_bounds_in_axes(placer, &plate->axes, centre));
    if (extent.z >= PLATE_THICKNESS * extent.y)
        return SUNDER_OK;
    const dvec3 *positions = placer->state->solid->positions.items + placer->group->first_vertex;
    key_value_array order = {0};
    TRY(RESIZE(placer->scratch, &plate->outline, placer->group->vertex_count));
    for (uint32_t i = 0; i < placer->group->vertex_count; i++) {
        dvec2 point = plate->outline.items[i] =
            to_plane_coords(&plate->axes, sub(positions[i], plate->origin));
        plate->reach = maximum(plate->reach, square(point.x) + square(point.y));
    }
    plate->reach = sqrt(plate->reach);
    return su_convex_hull_2d(placer->scratch, &plate->outline, &order, 0, PLATE_OUTLINE_POINTS);
}
