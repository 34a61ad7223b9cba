#include "base/blade.h"

#define MAX_PARTING_SPEED 2000 // In m/s.

// How far a stored normal's length may be from 1. With more, the two sites would not mirror in the plane.
#define NORMAL_ROUNDING 1e-14

sunder_result su_read_blade(sunder_context *context, const sunder_blade *input, sunder_blade *blade)
{
    REQUIRE(context, input, "the blade is NULL");
    *blade = *input;
    REQUIRE(context, is_in_range(blade->point) && is_in_range(blade->normal) && is_in_range(blade->sweep),
            "the blade's point, normal or sweep is not finite");
    double largest = max_component(absolute(blade->normal));
    REQUIRE(context, largest >= DBL_MIN, "the blade's normal is zero; it must point across the cut");
    REQUIRE(context, blade->radius == 0 || is_positive(blade->radius),
            "the blade's radius is %g; it must be finite and above 0, or 0 for a whole plane", blade->radius);
    REQUIRE(context, blade->parting_speed >= 0 && blade->parting_speed <= MAX_PARTING_SPEED,
            "the blade's parting_speed is %g; it must be from 0 to %d", blade->parting_speed,
            MAX_PARTING_SPEED);
    blade->normal = normalize(scale(blade->normal, 1 / largest));
    blade->sweep = project_on_plane(blade->sweep, blade->normal);
    return SUNDER_OK;
}

bool su_blade_sites(const sunder_blade *blade, box bounds, dvec3 sites[2])
{
    dvec3 centre = box_centre(bounds), half = scale(box_extent(bounds), 0.5);
    double height = blade_signed_distance(blade, centre);
    for (int side = 0; side < 2; side++)
        sites[side] = add_scaled(centre, blade->normal, (side ? 1 : -1) * length(half) - height);
    return fabs(height) < dot(half, absolute(blade->normal)) &&
           (blade->radius == 0 || blade_edge_distance(blade, centre) <= blade->radius + length(half));
}

void su_code_blade(codec *stream, sunder_blade *blade)
{
    CODE_DOUBLES(stream, blade->point);
    CODE_DOUBLES(stream, blade->normal);
    CODE_DOUBLES(stream, blade->sweep);
    CODE(stream, blade->radius);
    CODE(stream, blade->parting_speed);
    su_expect(stream, is_in_range(blade->point) && is_in_range(blade->sweep) &&
                          fabs(length(blade->normal) - 1) < NORMAL_ROUNDING &&
                          (blade->radius == 0 || is_positive(blade->radius)) &&
                          (blade->parting_speed == 0 || is_positive(blade->parting_speed)));
}

sunder_blade sunder_blade_default(void)
{
    return (sunder_blade){0};
}
