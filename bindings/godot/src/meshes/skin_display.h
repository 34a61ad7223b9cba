// Draws some of a part's triangles: skinned and morphed on the GPU, apart from those that cloth moves.
#pragma once

#include "meshes/meshes.h"

typedef struct skin_surface {
    LIST(uint32_t) indices;
    gd_value material;
} skin_surface;

typedef struct skin_display {
    const sunder_part *part;
    uint64_t node, cloth_node;
    gd_rid skeleton;
    LIST(skin_surface) cloth_surfaces;
} skin_display;

// Where a display goes, and how it looks.
typedef struct skin_style {
    gd_object *parent;
    affine placement;          // From the model's space to the parent's.
    const gd_value *materials; // By render material, and then those of the interior and the core.
} skin_style;

gd_object *material_for(const gd_value *materials, uint32_t render_material);

// The part must last until the display is cleared.
void show_skin(skin_display *display, const sunder_part *part, const sunder_index_range *ranges,
               uint32_t count, const skin_style *style);

// `morph_weights` has one for each of the part's morph targets. `view` gives the cloth, or is NULL.
void pose_skin(skin_display *display, const sunder_matrix *matrices, const float *morph_weights,
               const sunder_character_view *view);

void clear_skin(skin_display *display);

// Gives a surface's arrays the positions that the wound shader tests, and returns the flags that go with
// those.
int64_t add_rest_positions(const gd_value *arrays, const submesh *surface, const sunder_view *positions);
