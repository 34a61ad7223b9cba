#include "snow_path.h"

// A turn by more than this doubles back.
#define REVERSING_ANGLE (0.95 * PI)

// A leg that runs less than this fraction of its length over the ground has no heading of its own.
#define MIN_LEVEL_FRACTION 0.1

static bool has_heading(dvec3 leg)
{
    return hypot(leg.x, leg.z) > MIN_LEVEL_FRACTION * length(leg);
}

static double find_first_heading(const point_list *points)
{
    for (uint32_t i = 1; i < points->count; i++) {
        dvec3 leg = sub(points->items[i], points->items[i - 1]);
        if (has_heading(leg))
            return atan2(leg.x, leg.z);
    }
    return 0;
}

waypoint_list plan_waypoints(const point_list *points, double turn_distance, bool reverses)
{
    waypoint_list path = {0};
    double direction = find_first_heading(points), heading = direction;
    APPEND(path, (waypoint){0, points->items[0], heading});
    for (uint32_t i = 1; i < points->count; i++) {
        dvec3 leg = sub(points->items[i], points->items[i - 1]);
        double size = length(leg), reach = fmin(turn_distance, size / 2);
        if (size == 0)
            continue;
        double turn = has_heading(leg) ? remainder(atan2(leg.x, leg.z) - direction, 2 * PI) : 0;
        direction += turn;
        turn = reverses && fabs(turn) > REVERSING_ANGLE ? 0 : turn;
        LAST(path).heading = heading + turn / 2;
        heading += turn;
        waypoint start = LAST(path), end = {start.distance + size, points->items[i], heading};
        start.heading = heading;
        APPEND(path, waypoint_between(&start, &end, start.distance + reach));
        APPEND(path, waypoint_between(&start, &end, end.distance - reach));
        APPEND(path, end);
    }
    return path;
}

waypoint waypoint_between(const waypoint *from, const waypoint *to, double distance)
{
    double fraction =
        to->distance > from->distance ? (distance - from->distance) / (to->distance - from->distance) : 1;
    return (waypoint){distance, lerp(from->point, to->point, fraction),
                      from->heading + (to->heading - from->heading) * fraction};
}
