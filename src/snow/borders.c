#include "snow/borders.h"

static bool next_terrain_side(border_scan *scan)
{
    box extent = scan->surface->extent;
    const dvec3 outline[4] = {{extent.min.x, 0, extent.min.z},
                              {extent.max.x, 0, extent.min.z},
                              {extent.max.x, 0, extent.max.z},
                              {extent.min.x, 0, extent.max.z}};
    if (scan->side == 4)
        return false;
    scan->from = outline[scan->side++];
    scan->to = outline[scan->side % 4];
    scan->inside = outline[(scan->side + 1) % 4];
    return true;
}

bool su_next_border_edge(border_scan *scan)
{
    const snow_atlas *atlas = &scan->surface->atlas;
    if (scan->surface->is_terrain)
        return next_terrain_side(scan);
    while (scan->side < 3 || next_box(&scan->search)) {
        const atlas_triangle *triangle = &atlas->triangles.items[scan->search.item];
        uint32_t side = scan->side % 3;
        scan->side = side + 1;
        if (triangle->neighbours[side] != NONE)
            continue;
        dvec3 corners[3];
        atlas_triangle_corners(atlas, triangle, corners);
        scan->from = corners[side];
        scan->to = corners[(side + 1) % 3];
        scan->inside = corners[(side + 2) % 3];
        return true;
    }
    return false;
}
