// A generated human figure of 1.8 m, and its clothes. It stands at the origin and faces +Z.
#pragma once

#include <sunder/part.h>

// In metres a second.
#define MANNEQUIN_SPEED 1.25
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

// Creates the body or one garment. A `detail` of 2 gives a body of about 7,000 triangles; 0 suits a crowd.
// Bones: hips, spine, chest, neck, head; and with ".l" and ".r", upperarm, forearm, hand, thigh, shin, foot.
sunder_result mannequin_part(sunder_context *context, garment kind, uint32_t detail, sunder_part **part);

// Merges the body with the garments whose WEARS() bits are set, and removes the skin that they cover.
sunder_result mannequin_dress(sunder_context *context, uint32_t garments, sunder_part **dressed);

typedef struct outfit {
    uint32_t garments, detail;
    const float *accent_color; // Of the cape, tabard and shield; NULL for the default.
} outfit;

// Like mannequin_dress(), with a choice of detail and colour.
sunder_result mannequin_create(sunder_context *context, const outfit *style, sunder_part **dressed);
