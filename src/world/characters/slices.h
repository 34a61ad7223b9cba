// The part of a world's slice that cuts characters and limbs: a job for each that the blade may reach.
#pragma once

#include "world/characters/characters.h"

// A job, and the character or the limb that it cuts.
typedef struct character_slice {
    sunder_job *job;
    sunder_character_id character; // 0 for a limb.
    uint64_t serial;               // Of the limb's piece; 0 for a character.
} character_slice;

typedef ARRAY(character_slice) character_slice_array;

// Begins the jobs. The caller destroys them, even after a failure.
sunder_result su_begin_character_slices(sunder_context *context, sunder_world *world,
                                        const sunder_blade *blade, arena *memory,
                                        character_slice_array *slices);
// Runs one stage of the first job that has any left.
sunder_result su_step_character_slices(sunder_context *context, const character_slice_array *slices,
                                       bool *done);
// Reserves what applying the jobs takes, and `log_bytes` more of the log.
sunder_result su_prepare_character_slices(sunder_world *world, const character_slice_array *slices,
                                          size_t log_bytes);
// Applies the jobs, but for those whose target has gone or changed. Returns whether anything was cut.
bool su_apply_character_slices(sunder_world *world, const character_slice_array *slices);
void su_destroy_character_slices(const character_slice_array *slices);
