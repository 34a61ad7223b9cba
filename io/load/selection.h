// Finds the faces of a merge's items by the name of their mesh or material.
#pragma once

#include "util/common.h"

// The faces of one mesh or of one material in one item.
typedef struct face_group {
    uint32_t item;
    uint32_t section;                    // SUNDER_NONE for a mesh.
    uint32_t first_vertex, vertex_count; // For a material, these span all the vertices.
} face_group;

typedef struct selection {
    face_group *groups;
    uint32_t count;
} selection;

// Finds the meshes that have this name, or else the materials. Fails, suggesting a name, if there are none.
sunder_result sio_select_faces(sunder_context *context, pool *memory, const sunder_merge_item *items,
                               uint32_t item_count, const char *name, selection *found);

// `part` is that of the group's item.
bool sio_is_face_in_group(const sunder_part *part, const face_group *group, uint32_t triangle);
