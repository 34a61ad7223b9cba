// Finds the body among the surfaces that a ray crosses.
//
// Artists often delete the skin under clothes. So a covering counts as the body's surface where no flesh lies
// under it, and it encloses enough room for some.
#pragma once

#include "character/bake/asset.h"

#define MAX_CROSSINGS 24

typedef struct surface_crossing {
    double depth;  // Along the ray.
    uint32_t face; // The caller's.
    uint8_t covering;
    bool enters; // The ray meets the face's front.
} surface_crossing;

// It starts zeroed, and keeps the nearest crossings in order. Of hair it keeps only the first.
typedef struct layer_probe {
    surface_crossing items[MAX_CROSSINGS];
    uint32_t count;
} layer_probe;

// Parallel rays against the normal of `axes`: one through `origin`, and one past each end of two radii.
#define BUNDLE_RAYS 5

typedef struct ray_bundle {
    plane_axes axes;
    dvec3 origin;
    dvec2 radii;
    double least_depth; // Nearer crossings are ignored.
    layer_probe rays[BUNDLE_RAYS];
} ray_bundle;

void su_cross_triangle(ray_bundle *bundle, const dvec3 corners[3], uint32_t face, uint8_t covering);

// Returns the crossing at which the ray enters the body, or NULL. `size` is the character's.
const surface_crossing *su_find_body_crossing(const layer_probe *probe, double size);

// In a wound's depths. What lies further above a wound is left whole.
#define MAX_COVER_HEIGHT 8

// What lies at and over a wound's centre.
typedef struct wound_layers {
    float cover_height; // How far its coverings reach above the centre, along -Z in wound space.
    uint8_t covering;   // The sunder_covering_kind at the centre.
    bool is_dry;        // No body lies there, as in a cape or a shield.
} wound_layers;

// A covering's hole is about this many times as wide as its wound.
#define COVERING_HOLE_WIDTH 1.4

// Returns the crossing of the middle ray that a wound of this depth lies on, and finds its layers. That ray
// must have crossed something, and the others should be COVERING_HOLE_WIDTH of the wound's radii from it.
const surface_crossing *su_find_wounded_surface(const ray_bundle *bundle, double size, double depth,
                                                wound_layers *layers);
