// A figure of 1.8 m that is made by code, and its clothes. It stands at the origin and faces +Z.
#ifndef SUNDER_APPS_DEMOS_MODELS_MANNEQUIN_H
#define SUNDER_APPS_DEMOS_MODELS_MANNEQUIN_H

#include <sunder/part.h>

// In metres a second.
#define MANNEQUIN_PACE 1.25
#define MANNEQUIN_STRIDE_SECONDS 1.1 // Of two steps.

typedef enum garment {
    GARMENT_BODY, // With the clip "walk", and a physics asset.
    GARMENT_HAIR,
    GARMENT_SHIRT,
    GARMENT_TROUSERS,
    GARMENT_BOOTS,
    GARMENT_ROBE,
    GARMENT_HAT,
    GARMENT_ARMOUR,
    GARMENT_HELMET,
    GARMENT_CAPE, // With cloth.
    GARMENT_TABARD,
    GARMENT_KETTLE_HAT,
    GARMENT_SHIELD,
    GARMENT_PIKE,
    GARMENT_COUNT
} garment;

#define WEARS(name) (1u << GARMENT_##name)

// Its bones are hips, spine, chest, neck and head; and upperarm, forearm, hand, thigh, shin and foot, each
// with ".l" and ".r". A `fineness` of 2 gives a body of about 7,000 triangles, and one of 0 suits a crowd.
sunder_result mannequin_part(sunder_context *context, garment which, uint32_t fineness, sunder_part **part);

// Merges the body with the garments that have their bits set, and leaves out the skin that they cover.
sunder_result mannequin_dress(sunder_context *context, uint32_t garments, sunder_part **dressed);

typedef struct outfit {
    uint32_t garments, fineness;
    const float *livery; // The colour of its cape, tabard and shield, or NULL for their own.
} outfit;

sunder_result mannequin_wear(sunder_context *context, const outfit *worn, sunder_part **dressed);

#endif
