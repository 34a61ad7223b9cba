// Joins a stage or a model to the renderer: a display, and what is shown on it.
#ifndef SUNDER_APPS_SHARED_VIEW_STUDIO_H
#define SUNDER_APPS_SHARED_VIEW_STUDIO_H

#include "shared/render/costume.h"
#include "shared/render/display.h"
#include "shared/render/drift.h"
#include "shared/scene/stage.h"

typedef struct limb_figure {
    uint64_t serial;
    figure *vertices;
    puppet *shown;
} limb_figure;

// The children of a split chunk.
typedef struct brood {
    sunder_instance_id id;
    figure *vertices;
    puppet *shown;
    sunder_drawing *opened;
} brood;

// Zero it, and set the frame's size and what to show.
typedef struct studio {
    overlay shown;
    double explode;
    frame shot;
    display *screen;
    renderer *painter;
    LIST(figure *) figures;        // By asset.
    LIST(puppet *) puppets;        // By actor.
    LIST(sunder_drawing *) opened; // Likewise: with every cut face, once it has been exploded.
    LIST(costume *) costumes;      // By role.
    LIST(limb_figure) limbs;
    LIST(brood) broods;
    LIST(drift) drifts;              // By surface.
    const sunder_texture *interiors; // For figure_set_interiors(), or NULL. Set it after studio_clear().
    figure *elder;                   // Keeps textures for the first asset.
    double red_usage;

    // It shows either a stage or one of these.
    sunder_player *player;
    role alone; // Its part is borrowed.
} studio;

// With a NULL `title` there is no window.
sunder_result studio_open(studio *room, sunder_context *context, const char *title);
void studio_close(studio *room);

// Forgets what it shows. With `same_model`, the next stage's first asset must have the last one's model.
void studio_clear(studio *room, bool same_model);

// Each frames what it is given. `view` may be NULL.
sunder_result studio_take_model(studio *room, sunder_context *context, const sunder_model *model,
                                uint32_t clip);
sunder_result studio_take_part(studio *room, sunder_context *context, const sunder_part *part,
                               const sunder_model *looks, const sunder_clip *clip);
void studio_take_stage(studio *room, const stage *scene, const camera *view);

// Adds the puppet with this index to the frame, and makes it if it is the next.
void studio_pose(studio *room, uint32_t index, const stage *scene, uint32_t asset,
                 const sunder_instance_info *instance);

void studio_draw_model(studio *room, double time);
sunder_result studio_draw_stage(studio *room, stage *scene);

// Runs until the user closes the window.
sunder_result studio_run(studio *room, stage *scene);

#endif
