// The path along which `sunder snow` moves a model, which turns as the path does.
#pragma once

#include "shared/common.h"

typedef LIST(dvec3) point_list;

// Between two waypoints, all three change evenly.
typedef struct waypoint {
    double distance; // Along the path.
    dvec3 point;
    double heading; // Radians about Y from +Z, without any step of a whole turn.
} waypoint;

typedef LIST(waypoint) waypoint_list;

// Makes waypoints of at least one point. A turn begins up to `turn_distance` before its corner, and ends as
// far after it. With `reverses`, a model backs up where the path doubles back. The caller frees the list.
waypoint_list plan_waypoints(const point_list *points, double turn_distance, bool reverses);

waypoint waypoint_between(const waypoint *from, const waypoint *to, double distance);
