// Meshes on the GPU. Chunks, rigid nodes and skins are all drawn alike: each vertex follows bones.
#ifndef SUNDER_APPS_SHARED_RENDER_FIGURE_H
#define SUNDER_APPS_SHARED_RENDER_FIGURE_H

#include "shared/common.h"

#include <io_tool.h>

// Vertices and looks, which puppets share.
typedef struct figure figure;

// One figure, with its own bones and indices.
typedef struct puppet puppet;

// `model` has the looks, and may be NULL. Both must outlive the figure.
figure *figure_of_drawable(const sunder_drawable *drawable, const sunder_breakable *breakable,
                           const sunder_model *model);
figure *figure_of_player(const sunder_player *player, const sunder_model *model);

// For one puppet with one bone. The mesh must be packed. `settings` has the colours of a character's inside,
// and may be NULL.
figure *figure_of_mesh(const sunder_mesh *mesh, const sunder_model *model,
                       const sunder_character_asset_desc *settings);
// Wounds are placed by these, and without them by the mesh's own positions.
void figure_rest(figure *own, const sunder_vec3 *positions, uint32_t count);
void figure_move(figure *own, const sunder_vec3 *positions, const sunder_vec3 *normals, uint32_t count);

// Likewise, for a mesh from sunder_surface_mesh(). The substance must outlive the figure.
figure *figure_of_snow(const sunder_mesh *mesh, const sunder_substance *substance);

// With a bone for each chunk.
figure *figure_of_colliders(const sunder_breakable *breakable);

// A picture for the cut faces of each of its breakable's materials. They must outlive the figure.
void figure_set_interiors(figure *own, const sunder_texture *pictures);

// Saves decoding them again, where `elder` was made of the same model.
void figure_take_textures(figure *own, figure *elder);
void figure_destroy(figure *shared);
void index_color(uint32_t index, float saturation, float alpha, float color[4]);

// Bones are kept relative to `origin`, which must be the frame's.
puppet *puppet_create(figure *shared, uint32_t bone_count, dvec3 origin);
void puppet_destroy(puppet *own);

// For a figure of a drawable.
void puppet_show(puppet *own, const sunder_drawing *drawing);

// For a figure of a mesh.
void puppet_show_sections(puppet *own, const uint32_t *indices, const sunder_section *sections,
                          uint32_t count);

void puppet_wound(puppet *own, const sunder_wound_shape *wounds, uint32_t count);
void puppet_set_bone(puppet *own, uint32_t bone, const double matrix[16]);
void puppet_set_chunks(puppet *own, const sunder_transform *transforms);

// The last of the four is how much of the colour it takes.
void puppet_tint(puppet *own, uint32_t bone, const float color[4]);

// Each has a program of its own, since a software renderer pays for the branches that it does not take.
typedef enum finish {
    FINISH_PLAIN, // These two have no maps, wounds, holes or skinning.
    FINISH_SNOW,
    FINISH_FULL,
    FINISH_BLENDED
} finish;

// Draws its parts of one finish with the program in use.
void puppet_draw(puppet *own, unsigned program, finish wanted);

#endif
