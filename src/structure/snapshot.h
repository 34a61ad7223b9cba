// The parts of a structure's snapshot that need no meshes. split/structure_snapshot.c adds those.
//
// A summary is a far shorter form, for a structure that is told what breaks. It has all that decides the
// numbers of later chunks and bonds, but no stress, wear, velocities or waiting breaks.
#pragma once

#include "structure/graph_patch.h"

// snapshot.c

void su_write_structure(codec *stream, sunder_structure *structure);

// Reads a structure, which must be destroyed even after a failure. It leaves a message for any failure except
// the stream's. With `adapts`, the graph may have other stress settings and gravity than the snapshot's.
sunder_result su_read_structure(sunder_context *context, codec *stream, const sunder_bond_graph *graph,
                                bool adapts, sunder_structure **result);

// Computes what is not stored of a structure that has been read, and fails the stream unless it is
// consistent.
void su_check_read_structure(codec *stream, sunder_structure *structure);

// For a structure that was read without its stress: queues the solves that find that again.
sunder_result su_restart_stress(sunder_structure *structure);

// summary.c

void su_write_structure_summary(codec *stream, sunder_structure *structure);

// Like su_read_structure(), for a summary.
sunder_result su_read_structure_summary(sunder_context *context, codec *stream,
                                        const sunder_bond_graph *graph, sunder_structure **result);

// split_codec.c

// How much is stored of the chunks and bonds that splits have added.
typedef enum split_detail {
    SPLITS_IN_SUMMARY, // Little of the bonds that are gone, and no stiffness.
    SPLITS_WITHOUT_STRESS,
    SPLITS_WITH_STRESS
} split_detail;

// Writes the splits with their chunks and bonds, or reads them into a new structure.
void su_code_splits(codec *stream, sunder_structure *structure, split_detail detail);
