// Draws a surface of snow with Sunder's own meshes, so that any material works. A terrain is a quadtree of
// patches that is divided where there are tracks, and only the patches that change are built again.
#pragma once

#include "meshes/meshes.h"

struct patch {
    sunder_rect texels;
    uint64_t node;
    // 0 while its mesh is up to date. Patches that one change has touched share a batch, and are built in the
    // same frame, or their edges would not meet.
    uint64_t batch;
    bool is_urgent; // It has just been divided, and would leave a hole or an overlap.
};

typedef struct snow_display {
    sunder_surface *surface;
    uint64_t parent;
    affine placement; // From the surface's space to the parent's.
    gd_value material;
    bool is_terrain;
    LIST(struct patch) patches;
    int64_t time_left;
    uint32_t next_patch;
    uint64_t last_batch;
} snow_display;

// Builds the patches that have changed, for about so many microseconds. The others wait for the next call.
void update_snow_display(snow_display *display, int64_t budget);
void clear_snow_display(snow_display *display);
