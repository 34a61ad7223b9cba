// A group of adjacent surfaces that a stroke presses as one. Texel coordinates and boxes are those of the
// first member. A surface that joins no other is a group of one. Meshes, and terrains on different grids,
// form a mixed group, which is pressed as a mesh is.
#pragma once

#include "snow/surface.h"

#define FOR_SURFACES_FROM(first, name, group)                           \
    for (const group_member *(name) = (group)->members.items + (first); \
         (name) < (group)->members.items + (group)->members.count; (name)++)
#define FOR_SURFACES(name, group) FOR_SURFACES_FROM (0, name, group)
#define FOR_OTHER_SURFACES(name, group) FOR_SURFACES_FROM (1, name, group)

// Returns the same window in a member's texel coordinates.
static inline snow_window window_in_member(const group_member *member, const snow_window *window)
{
    snow_window local = *window;
    local.area.x -= member->x;
    local.area.y -= member->y;
    return local;
}

// Resets the group to one surface, with room for `max_members`.
sunder_result su_begin_surface_group(surface_group *group, sunder_surface *first, uint32_t max_members);

// Adds a terrain, and returns true, if it has the first member's settings and grid, and overlaps no member.
bool su_try_add_terrain(surface_group *group, sunder_surface *terrain);

// Whether a member and a surface meet within a box in world space: a border of one lies on the ground of the
// other.
bool su_adjoins_group(const surface_group *group, const sunder_surface *surface, box near);

// Adds any surface that has the first member's substance and about its depth and texels, and returns true.
// The group is then mixed, and its first member is the one with the largest texels.
bool su_try_mix_surface(surface_group *group, sunder_surface *surface);

// Returns the member that contains a texel, or NULL.
const group_member *su_find_group_member(const surface_group *group, int32_t x, int32_t y);

// Like su_read_texel(), in the group's coordinates.
dvec2 su_read_member_texel(const group_member *member, int32_t x, int32_t y);

// Like su_ground_range(), su_fill_ground(), su_unpack_window() and su_pack_window(), over all the members.
// The ground is written to the window's `scratch`.
dvec2 su_group_ground_range(const surface_group *group, box bounds);
void su_fill_group_ground(const surface_group *group, const snow_window *window, double floor);
void su_unpack_group(const surface_group *group, const snow_window *window);
sunder_result su_pack_group(surface_group *group, const snow_window *window, rect changed);
