// Divides a split chunk's bonds among its children.
#ifndef SUNDER_SPLIT_CHILD_HULLS_H
#define SUNDER_SPLIT_CHILD_HULLS_H

#include "split/chunk_shape.h"
#include "structure/graph_patch.h"

// The children of one chunk, as hulls in the structure's space.
typedef struct child_hulls {
    arena *scratch;
    uint32_t parent, first_chunk;
    double size; // The edge of a cube of the parent's volume.
    ARRAY(struct child_hull) hulls;
    ARRAY(struct hull_plane) planes;
    dvec2_array corners;
    key_value_array order;
} child_hulls;

// Adds the hulls of `pieces`. The first four fields of `children` must be set.
sunder_result su_build_child_hulls(child_hulls *children, const sunder_breakable *pieces,
                                   const transform *placement);

// Appends to `parts` a bond for each child that touches one bond of the parent. Their areas add up to its
// area.
sunder_result su_divide_bond(child_hulls *children, patch_bond whole, patch_bond_array *parts);

#endif
