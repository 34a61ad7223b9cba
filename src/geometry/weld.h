// Vertex welding: finds the points that are at one position, or nearly so.
#pragma once

#include "base/box_tree.h"
#include "base/map.h"

// Welds equal positions as they arrive. Zero it, and set `memory` and `points`.
typedef struct welder {
    arena *memory;
    dvec3_array *points; // The caller's. New positions are appended to it.
    double grid_scale;   // Unless 0, positions are equal if they round alike after scaling by this.
    map indices;         // From a position's hash to its index in `points`.
} welder;

// Returns the index of the point at `position`, which is appended if there is none.
sunder_result su_weld_point(welder *weld, dvec3 position, uint32_t *index);

// Lets later positions weld to a point that the caller put in `points`.
sunder_result su_add_weld_target(welder *weld, uint32_t index);

// A point that may move by up to `tolerance` along each axis to meet another.
typedef struct weld_candidate {
    dvec3 position;
    double tolerance;
} weld_candidate;

// Builds a tree of the boxes within which the candidates may move.
sunder_result su_build_weld_tree(arena *memory, const weld_candidate *candidates, uint32_t count,
                                 box_tree *tree);

// Welds each candidate to the first one within its tolerance that does not move itself, so welds never chain.
// Writes that index, or the candidate's own, to `targets`. Returns how many candidates move.
uint32_t su_weld_near_points(const box_tree *tree, const weld_candidate *candidates, uint32_t count,
                             uint32_t *targets);
