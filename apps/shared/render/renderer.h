// Draws mesh instances on a ground under a sky, with sun shadows, ambient occlusion and anti-aliasing.
#pragma once

#include "shared/render/camera.h"
#include "shared/render/gpu_mesh.h"
#include "shared/weather.h"

typedef struct gl_renderer gl_renderer;

// Each line has two, relative to the frame's origin. Lines show faintly through what hides them.
typedef struct line_vertex {
    sunder_vec3 position;
    float color[3];
} line_vertex;

// All that one picture shows.
typedef struct render_frame {
    int width, height;
    camera camera;
    dvec3 origin;   // The centre of the scene. Instances and lines are relative to it.
    double radius;  // The scene's radius, which the shadow map covers.
    double ground;  // The ground's height.
    dvec3 sun;      // The direction to the sun.
    float cover[4]; // The colour of snow or sand on the ground, and 1. Zeros for bare earth.
    bool snows;
    bool is_draft;         // No anti-aliasing and coarser shadows: several times as fast in software.
    scene_weather weather; // Borrowed.
    double time;
    LIST(draw_instance *) instances;
    LIST(line_vertex) lines;
} render_frame;

// Sets the camera, and puts the sun over its shoulder.
void frame_set_camera(render_frame *frame, camera view);

// Sets the camera, origin, ground and sun to show a box. If `view` is NULL, it uses camera_fit_box().
void frame_fit_bounds(render_frame *frame, sunder_box bounds, const camera *view);

// Covers the ground out to the horizon, and lowers the sun so that tracks show.
void frame_set_ground_cover(render_frame *frame, const float color[3]);

// Compiles the shaders. A display must be open. Whatever the result, free() the renderer; its GPU objects
// are released when the display closes.
sunder_result renderer_create(sunder_context *context, gl_renderer **created);

// Draws the frame into an offscreen buffer, which the three functions below read.
void renderer_draw(gl_renderer *renderer, const render_frame *frame);

void renderer_present(const gl_renderer *renderer);         // Copies it to the window.
uint8_t *renderer_read_pixels(const gl_renderer *renderer); // RGB rows, top first. Free them.
sunder_result renderer_save_png(sunder_context *context, const gl_renderer *renderer, const char *path);
