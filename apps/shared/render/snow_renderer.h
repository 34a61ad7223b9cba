// Draws a snow surface.
#pragma once

#include "shared/render/renderer.h"

// A zeroed one is empty.
typedef struct snow_renderer {
    gpu_mesh *mesh;
    draw_instance *instance;
    dvec3 eye; // Where the eye was when the mesh was built.
    bool is_draft;
} snow_renderer;

// Adds the surface to the frame. Rebuilds the mesh first if the surface or the camera has changed.
sunder_result snow_renderer_submit(sunder_context *context, snow_renderer *snow, sunder_surface *surface,
                                   render_frame *frame);
void snow_renderer_free(snow_renderer *snow);
