// The preview: a bake in a running scene, with the list of the user's commands. It advances only in fixed
// steps, so replaying the commands gives the same state. Undo replays all but the last.
#pragma once

#include "sandbox/bake_result.h"
#include "shared/scene/runner.h"

typedef enum command_kind {
    COMMAND_SHOT,  // Shot preset `choice`, from `point` along `ray`. A `radius` leaves a wound.
    COMMAND_BALL,  // From `point`, with `ray` as its velocity, and a `radius`.
    COMMAND_BLAST, // An explosion at `point`, with `power` as its charge.
    COMMAND_BLADE, // Across `normal`, within `radius` of `point` plus `ray`. `power` is a speed.
    COMMAND_GRAB,  // Starts to drag the body that the ray hits.
    COMMAND_DENT,  // Presses a ball of `radius` into the snow at `point`.
    COMMAND_RAGDOLL,
    COMMAND_SET_LEVEL, // `index` is the bone, and `choice` the level.
    COMMAND_SEVER,     // `index` is the bone, `ray` its kick, and `choice` the limb whose tag it has.

    // The commands from here on are not undo steps.
    COMMAND_PULL,      // Moves the drag's target onto another ray, at the same distance.
    COMMAND_MOVE_DENT, // Sweeps the last dent's ball to `point`.
    COMMAND_RELEASE,
    COMMAND_SEEK // To the second `power` of the clip `index`, which plays if `choice` is 1.
} command_kind;

// What a tool or button did at `step`, in simulation space. Its kind says which fields it uses.
typedef struct user_command {
    command_kind kind;
    dvec3 point, ray, normal;
    double radius, power;
    uint32_t index, choice;
    uint64_t step;
} user_command;

typedef LIST(user_command) command_list;

typedef struct drag_state {
    dvec3 eye, ray;
    int tries; // Steps left in which to find a body that has come loose.
    sunder_body_id body;
    dvec3 local_point, world_point; // The grabbed point.
    double distance;
} drag_state;

typedef struct scene_preview {
    bake_result *bake;
    scene_runner scene; // In MODE_PLAYBACK it has no world.
    command_list commands;
    uint64_t step, last_command_step;

    uint32_t clip;   // Or SUNDER_NONE.
    double playhead; // Seconds into the clip, not wrapped by its duration.
    bool plays;

    drag_state drag;
    sunder_deformer *snow_brush;
} scene_preview;

// Creates and starts a scene for the bake, which it retains. Destroy the preview whatever the result.
sunder_result preview_create(worker_state *worker, bake_result *bake, scene_preview **created);
void preview_destroy(scene_preview *preview);

// Advances a new preview to `step`, and runs each command at its own step.
sunder_result preview_replay(worker_state *worker, scene_preview *preview, const command_list *commands,
                             uint64_t step);

// Records the command at the current step, and applies it.
sunder_result preview_run_command(scene_preview *preview, user_command command);
sunder_result preview_step(scene_preview *preview);

// Whether further steps would change nothing.
bool preview_is_at_rest(const scene_preview *preview);

// Returns the character that is being edited, or NULL.
static inline scene_character *preview_character(const scene_preview *preview)
{
    return preview && preview->bake->kind == MODE_CHARACTER ? preview->scene.characters.items : NULL;
}

// Applies any command but COMMAND_SEEK to the world.
sunder_result command_apply(scene_preview *preview, const user_command *command);
// Applies, after each step, the lasting effects of commands: dragging, and damage from thrown bodies.
sunder_result commands_update(scene_preview *preview);
