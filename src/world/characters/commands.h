// The public calls that change a character, or that need its present pose, are defined in this folder.
//
// src/character knows no world. So each such call brings the character up to date, logs a command, runs the
// steps of src/character, and passes their results on to the world. For a character that is in no world,
// each function here does only what is left of that.
#pragma once

#include "character/cut/job.h"
#include "world/characters/characters.h"

// The most that a COMMAND_SET_SITE or a COMMAND_RESET takes of a log, with the head of its record.
#define SMALL_COMMAND_BYTES ((size_t)32)

// Logs store these numbers.
typedef enum command_kind {
    COMMAND_SET_SITE, // Sets a site's level and health.
    COMMAND_SEVER,
    COMMAND_ADD_WOUND,
    COMMAND_CUT,
    COMMAND_RESET,
    COMMAND_RESTORE,
    COMMAND_REPLACE_WOUND,
    COMMAND_KIND_COUNT
} command_kind;

// One change to a character, as its world logs it and a following world repeats it.
typedef struct character_command {
    uint32_t kind; // A command_kind.
    const sunder_character *character;
    uint32_t site;
    site_state state;
    uint64_t rng_state;
    sunder_kick kick;
    shader_wound *wound;
    uint32_t replaced; // The index of the listed wound that `wound` replaces.
    cut_job *job;
} character_command;

// commands.c

// Fails unless the character is initialised, and its world, if any, does not follow a log.
sunder_result su_check_changeable(sunder_context *context, const sunder_character *character);
// Writes or reads a command. Reading stops after the kind of a COMMAND_CUT or a COMMAND_RESTORE.
void su_code_command(codec *stream, void *object);
// The most that a command takes of a log, with the head of its record.
size_t su_command_bytes(character_command command);
// Reserves log bytes and pieces for limbs in the character's world, so that a call cannot fail half way.
sunder_result su_reserve_commands(sunder_context *context, const sunder_character *character,
                                  size_t log_bytes, uint32_t limb_count);
// Logs a command with the character's present site state and random state. Call it just before a sever, a
// wound or a cut, and just after any other change.
void su_log_command(character_command command);

// damage.c

// The most that su_wound_by_hit() takes of a log.
#define HIT_WOUND_BYTES (SMALL_COMMAND_BYTES + sizeof(shader_wound) + 8)

// Lists and logs the wound of a hit on a bone, in the character's present pose. Does not allocate. Does
// nothing for NULL, or if the character's world follows a log.
void su_wound_by_hit(sunder_character *character, uint32_t bone, const wounding_hit *hit);

// sync.c

// Copies the world's pose of the character into it.
void su_sync_pose(const sunder_character *character);
// The character's cloth as it hangs now.
cloth_pose su_get_cloth_pose(const sunder_character *character);
// Takes a limb off, into the world's pool or else the character's. Returns NULL if no limb was made, and
// warns if that was for lack of room.
const sunder_limb *su_detach_into_pool(sunder_context *context, sunder_character *character,
                                       const detachment *plan);
// Gives such a limb a body in the character's world. Accepts NULL.
void su_spawn_limb(sunder_context *context, const sunder_character *character, const sunder_limb *limb);
// Fits the character's hit boxes and cloth to the bones and the skin that it has now.
void su_sync_bodies(sunder_context *context, const sunder_character *character);

// cuts.c

// Begins a job that can be applied to the character. The request is checked, and in world space.
sunder_result su_begin_cut(sunder_context *context, sunder_character *character, cut_request request,
                           sunder_job **job);
// Takes the memory that a finished job's character needs, and gives the bytes that its command takes.
sunder_result su_prepare_cut(cut_job *job, size_t *log_bytes);
