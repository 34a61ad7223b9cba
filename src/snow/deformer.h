// The inside of a deformer.
#ifndef SUNDER_SNOW_DEFORMER_H
#define SUNDER_SNOW_DEFORMER_H

#include "math/affine.h"
#include "snow/mould.h"

// One of the meshes that a deformer was made of.
typedef struct donor {
    affine placed;
    uint32_t end; // Of its points.
} donor;

struct sunder_deformer {
    arena memory;
    sunder_deformer_desc desc;
    mould shape;
    ARRAY(donor) donors;
    index_array sources; // For each point, its vertex in its mesh.

    // If its points were set since the last press: those it had, which is room for new ones otherwise.
    bool reshaped;
    sunder_vec3 *earlier;
    box earlier_bounds;
    double travel; // Of the point that has gone furthest.

    bool is_placed;
    transform pose;
    uint64_t pressed; // The snow's clock then.
};

// Without any shape; add lumps to it, and then measure it. NULL if memory ran out.
sunder_deformer *su_new_deformer(const arena *like);

#endif
