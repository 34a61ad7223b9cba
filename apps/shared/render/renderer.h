// Draws puppets on a ground under a sky, with sun shadows, ambient occlusion and anti-aliasing.
#ifndef SUNDER_APPS_SHARED_RENDER_RENDERER_H
#define SUNDER_APPS_SHARED_RENDER_RENDERER_H

#include "shared/render/camera.h"
#include "shared/render/figure.h"
#include "shared/weather.h"

typedef struct renderer renderer;

// Two for each line, relative to the frame's origin. Lines show faintly through what hides them.
typedef struct line_end {
    sunder_vec3 position;
    float color[3];
} line_end;

typedef LIST(line_end) line_list;

typedef struct frame {
    int width, height;
    camera view;
    dvec3 origin;   // The middle of what is shown, which puppets and lines are relative to.
    double radius;  // Around that, shadows fall.
    double ground;  // Its height.
    dvec3 sun;      // Towards it.
    float cover[4]; // The colour of what lies on the ground, and 1; or zeros for bare earth.
    bool snows;
    bool is_draft; // With jagged edges and coarser shadows, a software renderer is several times as fast.
    weather air;   // Borrowed.
    double time;
    LIST(puppet *) puppets;
    line_list lines;
} frame;

// Frames a box, with the sun over the camera's shoulder. `view` may be NULL for that of camera_framing().
void frame_aim(frame *shot, sunder_box bounds, const camera *view);

// Covers the ground out to the horizon, and lowers the sun so that tracks show.
void frame_cover(frame *shot, const float color[3]);

// There must be a display.
sunder_result renderer_create(sunder_context *context, renderer **made);
void renderer_destroy(renderer *painter);

void renderer_draw(renderer *painter, const frame *shot);

// Each takes the last frame drawn.
void renderer_show_in_window(const renderer *painter);
uint8_t *renderer_read(const renderer *painter); // Rows of RGB, the top one first. Free them.
sunder_result renderer_save(sunder_context *context, const renderer *painter, const char *path);

#endif
