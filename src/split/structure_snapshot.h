// A structure's snapshot as a blob, with the pieces of its splits.
#pragma once

#include "structure/snapshot.h"

// Writes a split's pieces, or reads them and has the split own them.
sunder_result su_code_split_pieces(codec *stream, sunder_context *context, split_record *split);

// Writes a structure's snapshot within another blob.
void su_nest_structure(codec *stream, const sunder_structure *structure);

// sunder_structure_load(), but see su_read_structure() for `adapts`.
sunder_result su_load_structure(sunder_context *context, const sunder_bond_graph *graph, const void *snapshot,
                                size_t size, bool adapts, sunder_structure **structure);
