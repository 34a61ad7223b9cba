// The body of a character that has been cut, and the wounds that a shader draws.
#ifndef SUNDER_CHARACTER_RUNTIME_FLESH_H
#define SUNDER_CHARACTER_RUNTIME_FLESH_H

#include "character/runtime/limb.h"

// Immutable once it is finished. A character and its jobs share it.
typedef struct flesh {
    arena memory;
    long owners;
    sunder_part *part; // Its skeleton, joints and clips are the asset's.
    uint32_t *welds;   // For each vertex, as an asset has them, but below the count of vertices.
    uint16_t *sites;   // For each vertex.
    bulk *bulks;       // For each site.
} flesh;

// With an empty part.
sunder_result su_new_flesh(sunder_context *context, flesh **made);
// Lends its part what is the asset's, and fits a physics asset to its bulks.
sunder_result su_finish_flesh(sunder_context *context, const sunder_character_asset *asset, flesh *self);
// These two take NULL.
flesh *su_share_flesh(flesh *self);
void su_drop_flesh(flesh *self);
// Reading leaves NULL in `*self` if it fails.
void su_code_flesh(sunder_context *context, codec *stream, const sunder_character_asset *asset, flesh **self);

// A wound that moves with one point of the skin. In its own space it is about the unit ball.
typedef struct scar {
    affine shape;   // From there to the mesh's space.
    affine to_core; // From there to where the core is the unit ball, and longest along X.
    uint16_t joints[SUNDER_MAX_INFLUENCES];
    float weights[SUNDER_MAX_INFLUENCES];
    uint32_t site;
    float sharpness;
} scar;

// Below 1 inside.
static inline double wound_distance(double sharpness, dvec3 point)
{
    return (1 - sharpness) * length(point) +
           sharpness * (sqrt(square(point.x) + square(point.z)) + fabs(point.y));
}

// From a scar's space to the model's.
affine su_place_scar(const sunder_part *part, const scar *own, const sunder_matrix *bones);

#endif
