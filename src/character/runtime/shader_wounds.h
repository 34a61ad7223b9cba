// Wounds that are not cut into the mesh, but listed for a shader to draw.
#ifndef SUNDER_CHARACTER_RUNTIME_SHADER_WOUNDS_H
#define SUNDER_CHARACTER_RUNTIME_SHADER_WOUNDS_H

#include "character/runtime/limb.h"

// A wound that is skinned like one vertex. In wound space its shape is roughly the unit ball.
typedef struct shader_wound {
    affine to_mesh; // From wound space to the mesh's bind space.
    affine to_core; // From wound space to one where the limb's core is the unit ball, with its length on X.
    uint16_t joints[SUNDER_MAX_INFLUENCES];
    float weights[SUNDER_MAX_INFLUENCES];
    uint32_t site;
    float sharpness; // From 0 for an ellipsoid to 1 for a slash.
} shader_wound;

typedef struct wound_list {
    shader_wound items[SUNDER_MAX_WOUNDS];
    uint32_t count;
} wound_list;

// For a point in wound space, a value that is below 1 inside the wound.
static inline double wound_distance(double sharpness, dvec3 point)
{
    return (1 - sharpness) * length(point) +
           sharpness * (sqrt(square(point.x) + square(point.z)) + fabs(point.y));
}

// The map from wound space to model space, for these bone matrices.
affine su_wound_to_model(const sunder_part *part, const shader_wound *wound, const sunder_matrix *bones);
// Adds a wound. If the list is full, the two wounds that are nearest to each other are merged.
void su_add_shader_wound(const sunder_part *part, wound_list *wounds, const shader_wound *added);
void su_code_shader_wound(codec *stream, const sunder_character_asset *asset, shader_wound *wound);

#endif
