// A graft replaces some chunks of a structure by their children. Preparing one writes only past the ends of
// the structure's arrays, and committing it cannot fail, so several structures can change together or not at
// all.
#ifndef SUNDER_STRUCTURE_GRAPH_PATCH_H
#define SUNDER_STRUCTURE_GRAPH_PATCH_H

#include "base/codec.h"
#include "base/sort.h"
#include "structure/structure.h"

typedef struct new_bond {
    sunder_bond bond;
    uint32_t origin; // The bond that it is a part of, or NONE between two children of one chunk.
} new_bond;

typedef ARRAY(new_bond) new_bond_array;

// Its records have the indices that they will have in the structure.
typedef struct graft {
    arena *scratch;
    uint64_t tag;
    split_array splits;
    ARRAY(sunder_chunk) chunks;
    new_bond_array bonds;
    index_array severed; // Bonds, old or new, that are to break if they can.

    // Worked out on the way.
    uint32_t chunk_count, bond_count, node_count; // Of the structure, with the graft.
    key_value_array ends;                         // New bonds by their chunks.
    ARRAY(break_order) orders;                    // In place of those for what is split.
} graft;

sunder_result su_prepare_graft(sunder_structure *self, graft *plan);

// The last step before committing. Until then `severed` may grow, and the graph has the new records past its
// end.
sunder_result su_reserve_orders(sunder_structure *self, const graft *plan);
void su_commit_graft(sunder_structure *self, const graft *plan);

// For a graft whose records are already in the graph: the parts of those two that let searches find them.
sunder_result su_index_graft(sunder_structure *self, graft *plan);
void su_join_graft(sunder_structure *self, const graft *plan);

// Writes a snapshot's splits with their chunks and bonds, or reads them into a new structure.
void su_code_splits(codec *stream, sunder_structure *self);

#endif
