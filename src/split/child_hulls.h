// Shares a split chunk's bonds out among its children.
#ifndef SUNDER_SPLIT_CHILD_HULLS_H
#define SUNDER_SPLIT_CHILD_HULLS_H

#include "split/chunk_shape.h"
#include "structure/graph_patch.h"

// The children of one chunk, as hulls in the structure's space.
typedef struct heirs {
    arena *scratch;
    uint32_t parent, first_chunk;
    double size; // The parent's.
    ARRAY(struct heir_hull) hulls;
    ARRAY(struct hull_plane) planes;
    dvec2_array corners;
    key_value_array order;
} heirs;

// The first four fields must be set.
sunder_result su_list_heirs(heirs *children, const sunder_breakable *pieces, const transform *placement);

// Adds the parts of a bond of the parent's to `parts`. Their areas add up to its own.
sunder_result su_divide_bond(heirs *children, new_bond whole, new_bond_array *parts);

#endif
