// Runs a scene: breakables, characters and snow on a ground, with a schedule of timed actions. A scene far
// from the origin is simulated near it: "file space" is "simulation space" plus `offset`.
#pragma once

#include "shared/loading.h"
#include "shared/posing.h"
#include "shared/stopwatch.h"
#include "shared/weather.h"

#define STEPS_PER_SECOND 60
#define GRAVITY 9.81

// A breakable that the scene can place, with its settings. It owns its model, config and breakable.
typedef struct scene_asset {
    sunder_breakable *breakable;
    sunder_model *model;     // NULL if it was made by code.
    sunder_config *config;   // NULL if the scene file owns the config, or none was needed.
    const sunder_plan *plan; // NULL unless it was fractured here.
    sunder_export_desc export_desc;
    sunder_asset_desc desc; // Its breakable and meshes are filled in when the scene starts.
    sunder_asset_id id;
} scene_asset;

// Something drawn as chunks: a placed breakable, or a ball.
typedef struct scene_object {
    uint32_t asset;
    sunder_instance_id instance;
    sunder_prop_id ball; // 0 until the ball is shot.
    sunder_transform transform;
    sunder_instance_info info; // Filled in for a ball.
} scene_object;

// A character that loops one clip while it moves in a straight line. It owns `asset` and `character`. If
// those are NULL it takes no damage, and owns `part`.
typedef struct scene_character {
    const sunder_part *part;
    sunder_character_asset *asset;
    sunder_character *character;
    const sunder_model *materials; // The model that has its render materials, or NULL.
    const sunder_clip *clip;       // May be NULL.
    sunder_transform transform;
    dvec3 velocity;
    double spawn_time, despawn_time; // In seconds. With a `despawn_time` of 0 it stays.
    sunder_character_id id;          // 0 while it is not in the world.
    part_pose pose;
    double notify_time; // Its notifies have fired up to this time.
    double clip_offset; // Seconds added to the time in its clip.
    bool shares_asset;  // The asset is only borrowed.
    bool stays_up;      // It does not fall when it can no longer stand.
    bool has_fallen;    // It could not stand at the last update.
} scene_character;

// An entry of the schedule.
typedef struct timed_action {
    sunder_action action;
    uint32_t ball_object; // For a SHOOT action, the index of its ball among the objects.
    bool done;
    // The outcome of a bullet. `end` is in file space.
    dvec3 end;
    double exit_speed;
    uint32_t penetration_count;
} timed_action;

// A snow surface. It owns its model. Whatever else `desc` points to must last until the scene starts.
typedef struct scene_surface {
    sunder_surface_desc desc;
    sunder_substance substance;
    sunder_model *model; // Or NULL.
    bool is_placed;      // Otherwise it is centred on the scene's ground.
    sunder_surface *surface;
} scene_surface;

struct scene_runner;

// Callbacks by which a built-in scene moves things before each step.
typedef struct scene_script {
    void *state;
    sunder_result (*update)(struct scene_runner *scene, void *state, double seconds);
    void (*destroy)(void *state);
    uint32_t ball_count;  // Balls that the script moves. They follow the placements among the objects.
    const char *key_help; // Printed for the user, or NULL.
} scene_script;

// Zero it and set `context`, fill the lists with the functions below, and then call scene_start().
typedef struct scene_runner {
    sunder_context *context;
    LIST(scene_asset) assets;
    LIST(sunder_placement) placements;
    LIST(timed_action) schedule;
    LIST(scene_character) characters;
    LIST(scene_surface) surfaces;
    scene_script script;
    sunder_scene *file;
    sunder_wardrobe *wardrobe;
    sunder_scene_info settings;
    scene_weather weather;
    const sunder_profile *profile; // Replaces the built-in profile of the same name. May be NULL.

    sunder_physics *physics;
    sunder_world *world;
    sunder_snow *snow; // NULL without surfaces.
    double steering;   // From the user: 1 is to the left, and -1 to the right.
    LIST(scene_object) objects;
    sunder_box bounds; // Of the placements, characters and surfaces at the start.
    dvec3 offset;      // From simulation space to file space.
    double chunk_size; // The width of a typical chunk.
    uint32_t ball_asset;
    sunder_drawable *ball_drawable;
    sunder_drawing *ball_drawing;
    uint32_t broken_count, split_count;
    double freed_mass; // The mass that has lost its anchor.
    stopwatch timer;   // Times the last advance. The script counts as the characters' phase.
    double clock;      // Seconds of animation. Unlike scene_time(), it also runs between steps.
} scene_runner;

// Destroys all that the scene owns, and leaves it empty with the same context.
void scene_free(scene_runner *scene);

// Loads a .json scene file. Any other file is loaded as one model and placed at the origin.
sunder_result scene_load(scene_runner *scene, const char *path, const sunder_load_desc *desc);

// Takes ownership of the breakable, and places it at the origin.
void scene_add_breakable(scene_runner *scene, sunder_breakable *breakable, double safety_factor);
// Schedules an action, before or after the start. Its points are in file space.
void scene_add_action(scene_runner *scene, sunder_action action);

// Shoots an iron ball at the next step. `from` is in simulation space.
void scene_shoot_iron_ball(scene_runner *scene, dvec3 from, dvec3 velocity, double radius);

// Adds the object that will show the ball of a SHOOT action.
void add_ball_object(scene_runner *scene, timed_action *timed);
// Applies each scheduled action whose time has come.
sunder_result run_due_actions(scene_runner *scene);

// Creates the world, and adds the scene's contents. `backend` is a name, or NULL for the default.
sunder_result scene_start(scene_runner *scene, const char *backend);

// Restores the start in the same world, as a game does between rounds. Severed limbs stay where they lie.
sunder_result scene_rewind(scene_runner *scene);

// Runs the actions that are due, moves the characters, and updates the world by `seconds`.
sunder_result scene_advance(scene_runner *scene, double seconds);

// Returns the seconds that the world has simulated.
static inline double scene_time(const scene_runner *scene)
{
    return (double)sunder_world_get_info(scene->world)->step_count / STEPS_PER_SECOND;
}

bool scene_is_at_rest(const scene_runner *scene);

// Returns an object's chunks, in simulation space. Valid until the scene next changes.
const sunder_instance_info *scene_object_chunks(scene_runner *scene, uint32_t index);

// Iterates over the instances that hold children of split chunks, and returns NULL at the end. Start with an
// `id` of 0. `asset` gets the asset of the placement that they split from.
const sunder_instance_info *scene_next_children(scene_runner *scene, sunder_instance_id *id, uint32_t *asset);

// Adds a surface, and copies its substance. Unless `is_placed`, it is centred on the ground.
void scene_add_surface(scene_runner *scene, sunder_surface_desc desc, bool is_placed);
// Creates each surface in the scene's snow, and a height field collider under each terrain.
sunder_result scene_create_surfaces(scene_runner *scene);
sunder_box box_including_surface(sunder_box bounds, const scene_surface *surface);

// Returns the height of the ground under the snow near a point, in simulation space.
double scene_ground_height(const scene_runner *scene, dvec3 point);

void scene_character_free(scene_character *entity);

// Grows `bounds` to hold the skin at the character's start, in its last pose or else at rest.
sunder_box box_including_character(sunder_box bounds, const scene_character *entity);

// Takes ownership of the asset, and creates the character's damage state from it.
sunder_result scene_character_set_asset(scene_character *entity, sunder_context *context,
                                        sunder_character_asset *asset);
// Applies a ragdoll, sever, degrade, level, wound or hit action to the character.
sunder_result run_character_action(scene_runner *scene, scene_character *entity, const sunder_action *action);

// Returns the character with this id in the world, or NULL.
scene_character *scene_find_character(const scene_runner *scene, sunder_character_id id);
// Returns the character that a severed limb came from.
const scene_character *scene_limb_owner(const scene_runner *scene, const sunder_limb_view *limb);

// Spawns, poses or despawns the character for this time, fires its notifies, and lets it fall if it can no
// longer stand.
sunder_result scene_character_update(scene_runner *scene, scene_character *entity, double time);
