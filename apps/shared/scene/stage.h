// A scene that runs: breakables and characters on a ground, and a script of timed actions.
#ifndef SUNDER_APPS_SHARED_SCENE_STAGE_H
#define SUNDER_APPS_SHARED_SCENE_STAGE_H

#include "shared/loading.h"
#include "shared/posing.h"
#include "shared/stopwatch.h"
#include "shared/weather.h"

#define STEPS_PER_SECOND 60

// It owns its model, its config and its breakable.
typedef struct stage_asset {
    sunder_breakable *breakable;
    sunder_model *model;     // NULL if it was made by code.
    sunder_config *config;   // NULL if it is the scene's, or none was needed.
    const sunder_plan *plan; // NULL unless it was fractured here.
    sunder_export_desc looks;
    double safety_factor;
    uint32_t impact_chunks, impact_depth; // These four are as in sunder_asset_desc.
    float impact_size, impact_roughness;
    sunder_asset_id id;
} stage_asset;

// A placement, or else a ball.
typedef struct actor {
    uint32_t asset;
    sunder_instance_id instance;
    sunder_prop_id ball; // 0 until it is shot.
    sunder_transform shown;
    sunder_instance_info info; // A ball's.
} actor;

// A character that plays one clip as it moves in a line. It owns its asset and character, or without those
// its part.
typedef struct role {
    const sunder_part *part;
    sunder_character_asset *asset;
    sunder_character *character;
    const sunder_model *looks; // May be NULL,
    const sunder_clip *clip;   // and so may this.
    sunder_transform transform;
    dvec3 velocity;
    double enters, leaves;  // In seconds.
    sunder_character_id id; // 0 while it is off the stage.
    posture now;
    double played;     // Up to when its notifies have fired.
    double head_start; // In its clip.
    bool borrows;      // Its asset is an earlier role's.
} role;

typedef struct cue {
    sunder_action action;
    uint32_t actor; // Of a shot.
    bool done;
    // What a bullet did, in the scene file's space.
    dvec3 end;
    double exit_speed;
    uint32_t penetration_count;
} cue;

// It owns its model. Whatever else its desc points to must last until the stage starts.
typedef struct stage_surface {
    sunder_surface_desc desc;
    sunder_substance substance;
    sunder_model *model; // Or NULL.
    bool is_placed;
    sunder_surface *surface;
} stage_surface;

// Code that moves things in a built-in scene before each step.
struct stage;
typedef struct director {
    void *state;
    sunder_result (*direct)(struct stage *scene, void *state, double seconds);
    void (*end)(void *state);
    uint32_t ball_count; // These follow the placements among the actors, and it sets where they are shown.
    const char *keys;    // Help for the user.
} director;

// Zero it and set `context`; fill in the lists with the functions below; then start it.
typedef struct stage {
    sunder_context *context;
    LIST(stage_asset) assets;
    LIST(sunder_placement) placements;
    LIST(cue) cues;
    LIST(role) roles;
    LIST(stage_surface) surfaces;
    director director;
    sunder_scene *file;
    sunder_wardrobe *wardrobe;
    sunder_scene_info settings;
    weather air;
    const sunder_profile *profile; // One that replaces its built-in namesake, or NULL.

    sunder_physics *physics;
    sunder_world *world;
    sunder_snow *snow; // NULL without surfaces.
    double steering;   // From the user: 1 is to the left, and -1 to the right.
    LIST(actor) actors;
    sunder_box bounds; // Of what was placed.
    dvec3 offset;      // A scene far from the origin is simulated near it, and this leads back.
    double chunk_size; // A typical one.
    uint32_t ball_asset;
    sunder_drawable *ball_drawable;
    sunder_drawing *ball_drawing;
    uint32_t broken_count, split_count;
    double freed_mass; // That has lost its anchor.
    stopwatch watch;   // Of the last advance. The director and the roles count as characters.
    double clock;      // For the roles, which move between steps too.
} stage;

void stage_free(stage *scene);

// A scene file, or else one model where it is.
sunder_result stage_load(stage *scene, const char *path, bool allow_outside);

// Takes the breakable over, and places it where it is.
void stage_add_breakable(stage *scene, sunder_breakable *breakable, double safety_factor);
void stage_add_action(stage *scene, sunder_action action);

void add_ball_object(stage *scene, cue *shot);
sunder_result run_due_actions(stage *scene);

sunder_result stage_start(stage *scene, const char *backend);

// Makes all whole again in the same world, as a game does between rounds. Severed limbs stay where they lie.
sunder_result stage_rewind(stage *scene);

// Gives the cues that are due, and lets this much time pass.
sunder_result stage_advance(stage *scene, double seconds);

static inline double stage_time(const stage *scene)
{
    return (double)sunder_world_get_info(scene->world)->step_count / STEPS_PER_SECOND;
}

bool stage_is_at_rest(const stage *scene);

// Its transforms are in the simulation's space. Valid until the stage next changes.
const sunder_instance_info *stage_actor(stage *scene, uint32_t index);

// Each instance of children after `id` in turn, and then NULL. Start with 0. `asset` is that of its origin.
const sunder_instance_info *stage_next_children(stage *scene, sunder_instance_id *id, uint32_t *asset);

void stage_add_surface(stage *scene, sunder_surface_desc desc, bool is_placed);
sunder_result stage_load_surface(stage *scene, const sunder_scene_surface *given, bool allow_outside);
sunder_result stage_lay_surfaces(stage *scene);
sunder_box surface_bounds(sunder_box bounds, const stage_surface *own);

// The height of the ground under the snow near a point, in the simulation's space.
double stage_ground_at(const stage *scene, dvec3 point);

void role_free(role *own);

// Adds its skin where it starts, in its last posture or else at rest.
sunder_box role_bounds(sunder_box bounds, const role *own);

// Takes the asset over.
sunder_result role_cast(role *own, sunder_context *context, sunder_character_asset *asset);
sunder_result role_take_cue(stage *scene, role *own, const sunder_action *action);

// The role that a limb is of.
const role *role_of_limb(const stage *scene, const sunder_limb_view *limb);

// Puts it where it should be at this time.
sunder_result role_act(stage *scene, role *own, double time);

#endif
