// The exploded view: each chunk, limb, piece and character moves away from one point, by a fraction of its
// centre's distance from there. That point is the centre of the largest piece or character, which so stays in
// place. Among chunks alone it is the middle of the scene.
#pragma once

#include "shared/view/scene_view.h"

// Returns how far the exploded view moves what lies in `bounds`, and lowers the ground to make room for it.
dvec3 explode_offset(scene_view *viewer, sunder_box bounds);

// Returns the centre of the largest node of the animator's pose.
dvec3 largest_node_centre(const sunder_animator *animator);

// Returns the centre of the scene's largest character, or of the scene if it has none.
dvec3 largest_character_centre(const scene_runner *scene);

// Sets the instance's bones from the viewer's animator. The meshes of one node move apart as one.
void explode_animated_model(scene_view *viewer, draw_instance *instance);

// Returns a character's view, moved by the offset of the middle of the bones that it still has.
sunder_character_view explode_character(scene_view *viewer, const scene_character *entity,
                                        sunder_character_view view);

// Whether a model is in parts already: it is a recording, or a character's output with limbs or pieces.
bool has_loose_parts(const sunder_model *model);
