// Draws a broken object in a few calls. Each chunk is a bone of one skinned mesh, so any material works.
#pragma once

#include "meshes/meshes.h"

// Returns an instance as it is to be drawn now, or NULL once it is gone.
typedef const sunder_instance_info *instance_reader(void *user, uint64_t id);

typedef struct chunk_display {
    instance_reader *read;
    void *user;
    uint64_t parent; // The node that it is drawn under.
    replaced_surfaces replaced;
    transform frame;          // The model's space in the world, where it was last whole.
    transform space;          // What shaders see as the mesh's own space, in the world.
    LIST(affine) mesh_spaces; // By render material: from the model's space to that of a mesh that has it.
    gd_value materials;       // By render material, and then the interior of each material.
    uint32_t interior_slot;
    const sunder_breakable *breakable; // Of the object itself.
    sunder_vec3 *interior_colors;      // For each of its chunks: the vertex colour of its cut faces.
    id_list waiting;                   // Instances that no batch has yet.
    LIST(struct batch *) batches;
} chunk_display;

// Draws the instances that are `waiting` too, and brings all up to date.
void update_chunk_display(chunk_display *display);

// Adds a mesh node in the display's space, with a skeleton of its own. Free both.
gd_object *add_chunk_node(const chunk_display *display, uint32_t bone_count, gd_rid *skeleton);

// Moves a node from add_chunk_node() to where the display's space is now.
void place_chunk_node(const chunk_display *display, gd_object *node);

// Follows a shift of the origin.
void shift_chunk_display(chunk_display *display, dvec3 offset);

// Stops drawing, and forgets its instances.
void clear_chunk_display(chunk_display *display);
