// Joins a scene or a model to the renderer: a display, and the GPU objects of what it shows.
#pragma once

#include "shared/render/display.h"
#include "shared/render/skinned_renderer.h"
#include "shared/render/snow_renderer.h"
#include "shared/scene/runner.h"

// The GPU objects of one scene object, severed limb, or set of children of a split chunk.
typedef struct drawn_item {
    uint64_t id;    // A limb's serial, or the children's instance.
    gpu_mesh *mesh; // NULL if it uses its asset's mesh.
    draw_instance *instance;
    sunder_drawing *open_drawing; // With all cut faces. Created on demand.
    sunder_cracks *cracks;        // NULL until it is worn.
    uint32_t crack_version;
    gpu_mesh *crack_mesh; // This and the next are NULL while no crack shows.
    draw_instance *crack_instance;
    sunder_part *part; // Of a jointed limb.
} drawn_item;

typedef LIST(drawn_item) drawn_list;

// Zero it, and set the frame's size and the overlay.
typedef struct scene_view {
    overlay overlay;
    double explode; // Chunks, limbs and pieces move apart by this fraction of their distances.
    render_frame frame;
    display *screen;
    gl_renderer *renderer;
    LIST(gpu_mesh *) meshes; // By asset.

    LIST(skinned_renderer *) characters; // By character.
    drawn_list objects, limbs, children;
    LIST(snow_renderer) surfaces; // By surface.
    gpu_mesh *previous_mesh;      // Keeps its textures for the next scene's first asset.
    double ground;                // The ground's height, before the exploded view lowers it.
    dvec3 explode_centre;         // What the exploded view moves things away from.
    double max_usage;             // The bond usage that the stress overlay draws red.

    // In place of a scene, it may show one of these two.
    sunder_animator *animator;
    scene_character single_part; // Its part is borrowed.
} scene_view;

// Opens the display and the renderer. With a NULL `title` there is no window.
sunder_result view_open(scene_view *viewer, sunder_context *context, const char *title);
void view_close(scene_view *viewer);

// Frees what it shows. With `same_model` it keeps the textures, and the next first asset must use that model.
void view_clear(scene_view *viewer, bool same_model);

// These three choose what is shown, and fit the camera to it. The clip and `view` are optional.
sunder_result view_set_model(scene_view *viewer, sunder_context *context, const sunder_model *model,
                             uint32_t clip);
sunder_result view_set_part(scene_view *viewer, sunder_context *context, const sunder_part *part,
                            const sunder_model *materials, const sunder_clip *clip);
void view_set_scene(scene_view *viewer, const scene_runner *scene, const camera *view);

// Adds object `index` to the frame. The first calls create the objects, and must come in order of index.
void view_submit_object(scene_view *viewer, uint32_t index, const scene_runner *scene, uint32_t asset,
                        const sunder_instance_info *instance);

// Draws the model or the part at this second of its clip.
void view_draw_model(scene_view *viewer, double time);
sunder_result view_draw_scene(scene_view *viewer, scene_runner *scene);

// Advances and draws the scene until the user closes the window.
sunder_result view_play(scene_view *viewer, scene_runner *scene);
