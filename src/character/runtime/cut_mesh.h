// The mesh that a character has, in place of its asset's, once it has been cut.
#pragma once

#include "character/runtime/cut_history.h"

// Immutable once it is finished. A character and its cut jobs share it by reference counting.
typedef struct cut_mesh {
    arena memory;
    long references;
    sunder_part *part;  // Its skeleton, joints and clips are borrowed from the asset.
    uint32_t *welds;    // For each vertex, a number below the vertex count. Equal numbers mean one position.
    uint16_t *sites;    // The site of each vertex.
    uint8_t *coverings; // For each vertex, as in bake/covering.h.
    mass_hull *hulls;   // The mass hull of each site.
    cut_history history;
} cut_mesh;

// Creates a cut mesh with an empty part and one reference.
sunder_result su_create_cut_mesh(sunder_context *context, cut_mesh **mesh);
// Gives its part the asset's skeleton, joints and clips, and a physics asset that fits its mass hulls.
sunder_result su_finish_cut_mesh(sunder_context *context, const sunder_character_asset *asset,
                                 cut_mesh *mesh);
// Adds a reference, and returns the mesh. Accepts NULL.
cut_mesh *su_retain_cut_mesh(cut_mesh *mesh);
// Drops a reference, and destroys the mesh with the last. Accepts NULL.
void su_release_cut_mesh(cut_mesh *mesh);
// Writes or reads a cut mesh. A read that fails leaves `*mesh` alone.
void su_code_cut_mesh(sunder_context *context, codec *stream, const sunder_character_asset *asset,
                      cut_mesh **mesh);
