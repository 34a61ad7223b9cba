// Draws a skinned part. It is skinned on the CPU, because morph targets and cloth are applied there.
#pragma once

#include "shared/render/overlay.h"

typedef struct skinned_renderer skinned_renderer;

// `character` and `materials` may be NULL. `part` is the character asset's. All must outlive the result.
skinned_renderer *skinned_renderer_create(const sunder_part *part, const sunder_character *character,
                                          const sunder_model *materials, dvec3 origin);
void skinned_renderer_destroy(skinned_renderer *skin);

// Skins the part, and adds it and its overlay to the frame. Without cloth positions, cloth follows the skin.
void skinned_renderer_submit(skinned_renderer *skin, render_frame *frame, overlay kind,
                             const sunder_character_view *view, const float *morph_weights);
