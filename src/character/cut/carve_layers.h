// The layers that a wound goes through, each of which is carved by itself.
#pragma once

#include "character/cut/posed_mesh.h"
#include "character/cut/wound_shape.h"

// The body, and then its coverings from the inside out. Any further ones share the last.
#define CARVE_LAYERS 4

typedef struct carve_layer {
    wound_shape shape;
    index_array triangles; // Those near the wound.
    bool is_body;
} carve_layer;

// carve_layers.c

// Sorts the triangles near a wound into layers, and gives each layer its shape.
sunder_result su_find_carve_layers(posed_mesh *mesh, const shader_wound *wound, const affine *to_model,
                                   carve_layer layers[CARVE_LAYERS]);

// carve_rim.c

// Whether su_refine_wound_rim() may split a triangle within these bounds, which are in wound space.
bool su_may_refine_for_wound(const carve_layer *layer, box bounds);
// Splits a layer's triangles along the wound's rim, until they are fine enough to follow it.
sunder_result su_refine_wound_rim(posed_mesh *mesh, carve_layer *layer);
// Spreads blood over the flesh round the rim, through its vertex colours.
sunder_result su_stain_wound_rim(posed_mesh *mesh, carve_layer *layer);
