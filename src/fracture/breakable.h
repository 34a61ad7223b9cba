// The inside of a breakable.
#ifndef SUNDER_FRACTURE_BREAKABLE_H
#define SUNDER_FRACTURE_BREAKABLE_H

#include "geometry/solid.h"

#include <sunder/breakable.h>

typedef struct section {
    uint32_t chunk;
    uint32_t look; // NONE for the interior.
    uint32_t first_vertex, vertex_count, first_index, index_count;
} section;

struct sunder_breakable {
    arena memory;
    sunder_breakable_info info;
    sunder_material *materials;
    uint32_t material_count;
    look_array looks;
    ARRAY(sunder_chunk) chunks;
    ARRAY(sunder_bond) bonds;

    ARRAY(section) sections;
    vertex_layout layout;
    float_array vertices; // A position and then the layout's floats, for each vertex.
    index_array indices;

    ARRAY(sunder_collider) colliders; // Their vertices and indices follow one another in these two.
    ARRAY(sunder_vec3) collider_vertices;
    ARRAY(uint8_t) collider_indices;

    sunder_breakable **children; // NULL, or an entry for each chunk.
};

static inline uint32_t vertex_floats(const sunder_breakable *breakable)
{
    return 3 + breakable->layout.floats;
}

sunder_result su_new_breakable(sunder_context *context, sunder_breakable **made);
sunder_result su_copy_looks(const look_array *looks, sunder_breakable *made);

// Gives a chunk of `parent` an empty breakable as its children, with the parent's materials.
sunder_result su_new_children(sunder_breakable *parent, uint32_t chunk, sunder_breakable **made);

// Gives the chunks of `made` copies of some children, which are at `level`; the top one is 1.
sunder_result su_copy_children(sunder_context *context, const sunder_breakable *const *given, uint32_t level,
                               sunder_breakable *made);

// Appends a copy of a collider. Its pointers are valid only after su_seal_breakable().
sunder_result su_append_collider(sunder_breakable *breakable, sunder_collider collider);

// Gives each chunk that has no collider the convex hull of its sections. Children are not changed.
sunder_result su_add_missing_colliders(arena *scratch, sunder_breakable *breakable);

typedef sunder_result triangle_visitor(void *user, const dvec3 corners[3]);

// Visits the triangles of a chunk, about its centre: those of its sections, or without any those of its
// colliders. With `only_outer` it leaves out the faces that the fracture made.
sunder_result su_visit_chunk_triangles(const sunder_breakable *breakable, uint32_t chunk, bool only_outer,
                                       triangle_visitor *visit, void *user);

// Fills in the info and the colliders' pointers.
void su_seal_breakable(sunder_breakable *made);

// Works out where each range begins. Returns what is out of range, or NULL.
const char *su_link_breakable(sunder_breakable *b);

// Ends a call that filled a breakable: hands it to the caller if `result` is good, or else destroys it.
sunder_result su_deliver_breakable(sunder_context *context, sunder_result result, sunder_breakable *made,
                                   sunder_breakable **breakable);

#endif
