// A graph patch replaces chunks of a structure by their children. Preparing it writes only past the ends of
// the structure's arrays, and committing it cannot fail, so several structures change together or not at all.
#pragma once

#include "base/codec.h"
#include "base/sort.h"
#include "structure/structure.h"

typedef struct patch_bond {
    sunder_bond bond;
    uint32_t origin; // The bond that it is a part of, or NONE between two children of one chunk.
} patch_bond;

typedef ARRAY(patch_bond) patch_bond_array;

// The records to append. They already have the indices that they will have in the structure.
typedef struct graph_patch {
    arena *scratch;
    uint64_t tag;
    split_array splits;
    ARRAY(sunder_chunk) chunks;
    patch_bond_array bonds;
    index_array severed; // Bonds, old or new, that are to break if they can.

    // Computed by su_prepare_graph_patch().
    uint32_t chunk_count, bond_count, node_count; // Of the structure, once it is patched.
    key_value_array ends;                         // The new bonds, sorted by the chunk at each end.
    ARRAY(pending_break) breaks;                  // They replace the pending breaks of what is split.
} graph_patch;

// Writes the patch's records past the ends of the graph's arrays, and reserves memory for the commit.
sunder_result su_prepare_graph_patch(sunder_structure *structure, graph_patch *patch);

// Makes the prepared records part of the structure, retires the split chunks, and queues the severed bonds.
// The structure's `breaks` must have room for the patch's `severed` and `breaks`.
void su_commit_graph_patch(sunder_structure *structure, const graph_patch *patch);

// The part of preparing that indexes records which are already in the graph's arrays.
sunder_result su_index_graph_patch(sunder_structure *structure, graph_patch *patch);
// The part of committing that extends the graph's counts, adjacency lists and list of splits.
void su_append_graph_patch(sunder_structure *structure, const graph_patch *patch);
