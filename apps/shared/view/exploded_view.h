// The exploded view: each chunk, limb, piece and character moves away from the middle of the ground, by a
// fraction of its centre's distance from there.
#pragma once

#include "shared/view/scene_view.h"

// Returns how far the exploded view moves something whose centre is at `centre`.
dvec3 explode_offset(const scene_view *viewer, dvec3 centre);

// Sets the instance's bones from the viewer's animator. The meshes of one node move apart as one.
void explode_animated_model(const scene_view *viewer, draw_instance *instance);

// Returns a character's view, moved by the offset of the middle of the bones that it still has.
sunder_character_view explode_character(const scene_view *viewer, const scene_character *entity,
                                        sunder_character_view view);

// Whether a model is in parts already: it is a recording, or a character's output with limbs or pieces.
bool has_loose_parts(const sunder_model *model);
