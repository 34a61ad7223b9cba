// Meshes on the GPU. Chunks, rigid nodes and skins are all drawn alike: each vertex follows bones.
#pragma once

#include "shared/common.h"

#include <io_tool.h>

// Vertices and materials, which instances share.
typedef struct gpu_mesh gpu_mesh;

// One use of a gpu_mesh, with bones and indices of its own.
typedef struct draw_instance draw_instance;

// Uploads a breakable's chunks, with the materials that an export by `looks` would have. The breakable and
// what `looks` points to must outlive the mesh.
gpu_mesh *gpu_mesh_from_drawable(sunder_context *context, const sunder_drawable *drawable,
                                 const sunder_breakable *breakable, const sunder_export_desc *looks);

// Uploads the pieces of a split. They share the materials of `origin`, which must outlive the mesh.
gpu_mesh *gpu_mesh_from_pieces(const sunder_drawable *drawable, const sunder_breakable *pieces,
                               gpu_mesh *origin);

// Uploads the cracks that show, with a bone for each of the breakable's chunks.
gpu_mesh *gpu_mesh_from_cracks(const sunder_cracks_info *cracks, const sunder_breakable *breakable);

// Uploads all meshes of an animated model, with a bone for each of the animator's matrices.
gpu_mesh *gpu_mesh_from_animator(const sunder_animator *animator, const sunder_model *model);

// Uploads a mesh whose attributes are packed, for one instance with one bone. `settings` has the colours of a
// character's interior, and may be NULL.
gpu_mesh *gpu_mesh_from_mesh(const sunder_mesh *mesh, const sunder_model *model,
                             const sunder_character_asset *asset);

typedef enum vertex_stream {
    STREAM_POSITIONS,
    STREAM_NORMALS,
    STREAM_REST_POSITIONS // Wounds are tested against these. At first they are the mesh's positions.
} vertex_stream;

// Replaces one stream of a mesh from gpu_mesh_from_mesh(). `count` is the mesh's vertex count.
void gpu_mesh_set_stream(gpu_mesh *gpu, vertex_stream stream, const sunder_vec3 *values, uint32_t count);

// Uploads a mesh from sunder_surface_mesh(), for one instance. The substance must outlive the result.
gpu_mesh *gpu_mesh_from_snow(const sunder_mesh *mesh, const sunder_substance *substance);

// Uploads a breakable's hulls, each in its own colour, with a bone for each chunk.
gpu_mesh *gpu_mesh_from_colliders(const sunder_breakable *breakable);

// Takes the uploaded textures of an earlier mesh of the same model, to save decoding them again.
void gpu_mesh_take_textures(gpu_mesh *gpu, gpu_mesh *previous);
void gpu_mesh_destroy(gpu_mesh *gpu);
// Gives successive indices clearly different hues. `saturation` is from 0 to 0.4.
void index_color(uint32_t index, float saturation, float alpha, float color[4]);

// Bones are stored relative to `origin`, which must be the frame's origin.
draw_instance *instance_create(gpu_mesh *gpu, uint32_t bone_count, dvec3 origin);
void instance_destroy(draw_instance *instance);

// Draws the triangles that `drawing` lists. For a mesh from gpu_mesh_from_drawable().
void instance_set_drawing(draw_instance *instance, const sunder_drawing *drawing);

// Draws these sections of `indices`. For a mesh that has only one instance.
void instance_set_sections(draw_instance *instance, const uint32_t *indices, const sunder_section *sections,
                           uint32_t count);

void instance_set_wounds(draw_instance *instance, const sunder_wound_shape *wounds, uint32_t count);
// Sets one bone from a column-major 4x4 matrix.
void instance_set_bone(draw_instance *instance, uint32_t bone, const double columns[16]);
// Sets all bones, from one transform each.
void instance_set_transforms(draw_instance *instance, const sunder_transform *transforms);

// Blends a bone's vertices towards a colour. The colour's alpha is the weight.
void instance_set_tint(draw_instance *instance, uint32_t bone, const float color[4]);

// Each variant has its own program, because a software renderer pays for branches that it does not take.
typedef enum shader_variant {
    VARIANT_PLAIN, // PLAIN and SNOW have no textures, wounds, alpha test or skinning.
    VARIANT_SNOW,
    VARIANT_FULL,
    VARIANT_BLENDED
} shader_variant;

// Draws the instance's triangles that need the variant `wanted`, with the program in use.
void instance_draw(draw_instance *instance, unsigned program, shader_variant wanted);
