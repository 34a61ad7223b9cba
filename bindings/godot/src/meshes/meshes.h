// Reads Godot's meshes as Sunder's, and builds Godot's from Sunder's.
#pragma once

#include "glue/godot.h"

// The position in a list of triangles that takes the place of this one when each is wound the other way.
static inline uint32_t flip_winding(uint32_t index)
{
    return index - index % 3 + (3 - index % 3) % 3;
}

// hashes.c: the keys of bakes.

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t hash_text(uint64_t hash, const char *text);
// Hashes a value, with the contents of the meshes, textures and resources of Sunder's that it refers to.
uint64_t hash_value(uint64_t hash, const gd_value *value);
// Hashes the properties that are marked as baked.
uint64_t hash_settings(uint64_t hash, gd_object *object);
void forget_hashes(void);

// sources.c

// A mesh in the scene.
typedef struct source {
    gd_object *node, *mesh;
    affine placement; // From the mesh's space to the model's.
} source;

typedef LIST(source) source_list;
typedef LIST(uint64_t) id_list;

// A node's transform in an ancestor's space. Neither need be in the tree.
affine transform_within(gd_object *node, gd_object *ancestor);

// A transform without scale, shear or mirroring. Its Y is the axis that points nearest to the world's up.
transform upright_frame(affine placed);

// Rounds away the noise that rotating there and back leaves, so that equal models have equal keys.
affine round_affine(affine mapping);

// Lists the visible meshes below `root`, apart from those below another of the addon's nodes. `from_root`
// leads from its space to the model's.
void collect_sources(gd_object *root, affine from_root, source_list *sources);

// In the model's space.
static inline box source_bounds(const source *from)
{
    return affine_box(&from->placement, box_from_godot(Mesh_get_aabb(from->mesh)));
}

// Whether a surface is made of triangles.
bool has_triangles(const source *from, int64_t surface);

// The material that a surface is drawn with, or NULL.
gd_object *surface_material(const source *from, int64_t surface);

// Sets a mesh's `opacity` and `double_sided`. Any material but a BaseMaterial3D counts as opaque.
void read_opacity(gd_object *material, sunder_mesh *mesh);

// Hashes those two, unless the material is opaque and one-sided.
uint64_t hash_opacity(uint64_t hash, gd_object *material);

// The names that a surface answers to: its material's, its own and its node's.
const gd_value *surface_names(const source *from, int64_t surface);

// The index of a material, which may be NULL, in an array of them. It is added if it is new.
uint32_t material_slot(const gd_value *materials, gd_object *material);

// Points a mesh at a surface's arrays, which it returns. The mesh lasts as long as those.
const gd_value *read_surface(const source *from, int64_t surface, sunder_mesh *mesh);

// All the surfaces that have triangles, as temporary meshes.
sunder_mesh *read_meshes(const source_list *sources, uint32_t *count);

// The surfaces of the meshes that something else is drawn in place of.
typedef LIST(struct replaced_surface {
    uint64_t node;
    int64_t surface;
    uint32_t slot;
    uint64_t material;
}) replaced_surfaces;

void add_replaced_surfaces(const source *from, const gd_value *materials, replaced_surfaces *surfaces);

// Puts each material that the game has changed since then in its slot, and returns whether there was one.
bool update_materials(replaced_surfaces *surfaces, const gd_value *materials);

// Gives a node of ours, by its id, the layers, shadows, overlay and transparency of the first of the replaced
// meshes that is visible, or hides it if none is.
void copy_look(const replaced_surfaces *surfaces, uint64_t id);

// Copies only the layers. Returns the mesh node that it took them from, or NULL.
gd_object *copy_layers(const replaced_surfaces *surfaces, uint64_t id);

// Stops drawing a mesh without changing its node, and notes that in `hidden`.
void hide_source(gd_object *node, id_list *hidden);
void show_sources(id_list *hidden);

// omissions.c

// Takes lower levels of detail and collision proxies off a list of meshes that was collected below `root`.
// Adds their nodes to `omitted`, unless that is NULL.
void remove_omitted(gd_object *root, source_list *sources, id_list *omitted);

// Calls hide_source() for each of those nodes that still exists.
void hide_omitted(const id_list *omitted, id_list *hidden);

// A texture's pixels in a format of Image's, or NULL.
gd_object *read_texture(gd_object *texture, int64_t format);

// surfaces.c

typedef struct vertex_ref {
    const sunder_mesh *mesh;
    uint32_t index;
} vertex_ref;

// The arrays of a surface with these vertices, each moved by its mesh's translation.
// `indices` are counter-clockwise, as Sunder's.
gd_value *surface_arrays(const vertex_ref *vertices, uint32_t vertex_count, const uint32_t *indices,
                         uint32_t index_count);

// Binds each vertex of such arrays wholly to one bone.
void set_rigid_bones(const gd_value *arrays, const int32_t *bones, uint32_t vertex_count);

// Picks the vertices that some of a mesh's indices use, and numbers them from 0.
typedef struct submesh {
    vertex_ref *vertices;
    uint32_t *indices;
    uint32_t vertex_count, index_count;
} submesh;

// The result is temporary.
submesh extract_submesh(const sunder_mesh *mesh, const uint32_t *indices, uint32_t count);

// The direction in which U grows on a triangle.
dvec3 triangle_tangent(const sunder_mesh *mesh, const uint32_t corners[3]);

// Gives the arrays of a surface the tangents of its UVs, unless its mesh has some.
void add_missing_tangents(const gd_value *arrays, const submesh *surface);

// Encodes the vertex colours of a character's tissue as sRGB for the Compatibility renderer, which multiplies
// colours before it makes them linear.
void adapt_tissue_colors(const gd_value *arrays, uint32_t render_material);

void add_surface(gd_object *mesh, const gd_value *arrays, gd_object *material);
void add_morphed_surface(gd_object *mesh, const gd_value *arrays, const gd_value *blend_shapes, int64_t flags,
                         gd_object *material);

// Adds an internal MeshInstance3D with an empty ArrayMesh to a node.
gd_object *add_mesh_node(gd_object *parent);

// Frees a node that add_mesh_node() made, if it still exists, and zeroes its id.
void free_mesh_node(uint64_t *id);

// A plain material of a linear colour.
gd_object *plain_material(const float color[4], double roughness);
