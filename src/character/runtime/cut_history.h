// The slices and wounds that made a cut mesh, so that they can be made again on other skin.
#pragma once

#include "base/blade.h"
#include "character/bake/asset.h"

// Each is replayed when a damage level changes, so a mesh with more cuts than this keeps no history.
#define MAX_RECORDED_CUTS 128

typedef struct cut_record {
    sunder_matrix *matrices; // For a slice, the pose of each bone. NULL for a wound.
    sunder_blade blade;      // In model space.
    affine wound_to_model;   // At rest.
    bool is_slash;
} cut_record;

typedef struct cut_history {
    ARRAY(cut_record) records;
    bool is_complete; // Otherwise it has no records.
} cut_history;

// Appends a copy of a record, whose matrices are for this skeleton.
sunder_result su_record_cut(arena *memory, const sunder_skeleton *skeleton, cut_record record,
                            cut_history *history);
// Writes or reads a history. What is read goes into `memory`.
void su_code_cut_history(codec *stream, arena *memory, const sunder_part *part, cut_history *history);
