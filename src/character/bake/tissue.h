// The layers inside a character, and how a face that shows one gets its material, colour and UVs.
//
// Muscle has the render material SUNDER_INTERIOR. All else has SUNDER_CORE, which is pale, and is told apart
// by its vertex colours. Both have textures that repeat SUNDER_INTERIOR_REPEATS times in a metre.
#pragma once

#include "character/bake/vertices.h"

#include <sunder/character_asset.h>

// A machine has plating, padding, a mechanism, a strut and that strut's bore in their places.
typedef enum tissue {
    TISSUE_SKIN,
    TISSUE_FAT,
    TISSUE_MUSCLE,
    TISSUE_BONE,
    TISSUE_MARROW,
    TISSUE_COUNT
} tissue;

// What a character's settings say of its tissues.
typedef struct tissue_palette {
    sunder_vec3 blood; // The vertex colour that makes SUNDER_CORE look bloody.
    bool is_machine;
} tissue_palette;

tissue_palette su_tissue_palette(const sunder_character_asset_desc *settings);

static inline uint32_t tissue_material(tissue layer)
{
    return layer == TISSUE_MUSCLE ? SUNDER_INTERIOR : SUNDER_CORE;
}

static inline bool is_tissue_material(uint32_t render_material)
{
    return render_material == SUNDER_INTERIOR || render_material == SUNDER_CORE;
}

static inline sunder_section empty_tissue_section(uint32_t render_material)
{
    return (sunder_section){render_material, 0, 0, render_material == SUNDER_CORE ? "core" : "interior"};
}

// A tissue's vertex colour. `stain` is from 0 for clean to 1 for covered in blood, or in oil.
dvec3 su_tissue_color(const tissue_palette *palette, tissue layer, double stain);

// The normals of a wound's walls lean this far towards its mouth, so that none is left without light.
#define WALL_NORMAL_LEAN 0.5

// What multiplies the vertex colour of the outer skin where this much blood or oil, from 0 to 1, lies on it.
dvec3 su_blood_tint(const tissue_palette *palette, double amount);

// UVs are projected along one of these many directions, so that their density is within 10 % on any face.
#define TISSUE_CHARTS 14

// The chart for a face with this normal. Faces of different charts must not share a vertex.
uint32_t su_choose_tissue_chart(dvec3 face_normal);
plane_axes su_tissue_chart_axes(uint32_t chart);

// How one vertex of tissue looks. Its vectors are in model space.
typedef struct tissue_shading {
    dvec3 normal, color;
    plane_axes chart;
} tissue_shading;

// The unit tangent that goes with that normal and those UVs.
static inline dvec3 tissue_tangent(const tissue_shading *shading)
{
    return normalize_or(project_on_plane(shading->chart.u, shading->normal), shading->chart.u);
}

// Sets all attributes of a vertex that is at `point` in model space. `to_mesh` leads from there to the mesh's
// space.
void su_shade_tissue_vertex(unpacked_vertex *vertex, const vertex_layout *layout, const matrix *to_mesh,
                            dvec3 point, const tissue_shading *shading);
