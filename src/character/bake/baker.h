// The state of one bake of a character asset, its steps in order, and the skinned mesh that they edit.
#pragma once

#include "character/bake/asset.h"
#include "character/bake/stump.h"
#include "geometry/weld.h"
#include "merge/segmentation.h"

// The sections of faces that show tissue. Packing gives them numbers after the source's.
#define INTERIOR_SECTION NONE
#define CORE_SECTION (NONE - 1)

static inline uint32_t tissue_section(tissue layer)
{
    return tissue_material(layer) == SUNDER_CORE ? CORE_SECTION : INTERIOR_SECTION;
}

static inline bool is_tissue_section(uint32_t section)
{
    return section >= CORE_SECTION;
}

typedef struct skin_face {
    uint32_t corners[3];
    uint32_t section; // Of the source, or one of those two.
    uint32_t site;    // The site that it is skin of.
    patch_condition when;
    uint32_t shell;   // The lowest point of the connected surface that it is on. Only intact skin has one.
    uint8_t covering; // As in covering.h.
} skin_face;

typedef ARRAY(skin_face) face_array;

// A skinned mesh that can be split and refined. Its first vertices are those of the source.
typedef struct skin_mesh {
    arena *memory;
    const sunder_part *source;
    vertex_layout layout;
    sunder_matrix *palette; // The skinning matrices at rest.
    double size;
    ARRAY(unpacked_vertex) vertices;
    face_array faces;
    dvec3_array points; // The distinct rest positions.
    welder weld;        // Fills `points`.
    map splits;         // From an edge to the vertex that splits it.
} skin_mesh;

// Copies a part, and welds vertices that nearly coincide at rest. Faces get only their corners and section.
sunder_result su_load_skin_mesh(sunder_context *context, arena *memory, const sunder_part *source,
                                double size, skin_mesh *mesh);
sunder_result su_copy_vertex(skin_mesh *mesh, uint32_t vertex, uint32_t *copy);

// Adds a vertex on the line between two others.
sunder_result su_add_skin_vertex_between(skin_mesh *mesh, uint32_t from, uint32_t to, double fraction,
                                         uint32_t *vertex);

// Sets a vertex's rest position and normal, both given in the model's space.
sunder_result su_move_vertex(skin_mesh *mesh, uint32_t vertex, dvec3 rest, dvec3 normal);

// Gives a vertex the attributes of tissue, where it is at rest.
void su_shade_skin_vertex(skin_mesh *mesh, uint32_t vertex, const tissue_shading *shading);

// Returns the fraction along an edge at which to split it, or 0 to leave it. The ends are ordered by their
// welded points, so both sides of a seam get the same answer.
typedef double edge_split_function(const void *data, uint32_t from, uint32_t to);

// Splits the edges that `choose_split` picks. New faces are appended, and inherit all but their corners.
sunder_result su_split_edges(skin_mesh *mesh, face_array *faces, edge_split_function *choose_split,
                             const void *data);

static inline const unpacked_vertex *face_vertex(const skin_mesh *mesh, const skin_face *face,
                                                 uint32_t corner)
{
    return &mesh->vertices.items[face->corners[corner % 3]];
}

static inline void load_face_corners(const skin_mesh *mesh, const skin_face *face, dvec3 corners[3])
{
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = face_vertex(mesh, face, k)->rest;
}

static inline dvec3 face_centre(const skin_mesh *mesh, const skin_face *face)
{
    dvec3 corners[3];
    load_face_corners(mesh, face, corners);
    return point_in_triangle(corners, 1.0 / 3, 1.0 / 3);
}

static inline dvec3 face_area_vector(const skin_mesh *mesh, const skin_face *face)
{
    dvec3 corners[3];
    load_face_corners(mesh, face, corners);
    return scale(area_normal(corners[0], corners[1], corners[2]), 0.5);
}

// One of the parts that are merged: the leader, an artist's level, or a level of an artist's limb.
typedef struct bake_input {
    const sunder_part *part;
    uint32_t rule, level; // `rule` is NONE for the leader.
    uint32_t model;       // NONE unless it is an artist's limb.
    uint32_t vertex_end;  // Where its vertices end in the merged part.
} bake_input;

// The plane at which a site severs, at rest.
typedef struct cut_plane {
    dvec3 joint, axis;
    double radius;
} cut_plane;

typedef struct asset_baker {
    sunder_context *context;
    arena scratch;
    sunder_character_asset *asset; // The output.
    const sunder_part *leader;
    ARRAY(sunder_bone_rule) rules;
    uint32_t user_rule_count; // The automatic ones follow these.
    ARRAY(bake_input) inputs;
    ARRAY(sunder_part *) owned; // Temporary parts, destroyed after the bake.
    sunder_part *source;        // All inputs merged.
    segmentation segmented;     // The source's skin, sorted by bone.
    skin_mesh mesh;
    cut_plane *planes; // For each site.
} asset_baker;

// Merges the leader, the levels and the limbs into `source`.
sunder_result su_merge_bake_inputs(asset_baker *baker);
// Lists the sites, and adds the automatic rules.
sunder_result su_choose_sites(asset_baker *baker);

// Gives each of the source's faces its covering, before any is split.
sunder_result su_find_coverings(asset_baker *baker);
// Marks the clothes and armour that are painted on the faces of flesh that are flagged in `may_be_painted`.
sunder_result su_find_painted_coverings(asset_baker *baker, const bool *may_be_painted);
// Splits the faces along each cut, and gives each its zone and site.
sunder_result su_split_into_zones(asset_baker *baker);
// Moves skin that a cut would leave floating to the zone that holds it.
sunder_result su_move_stray_skin(asset_baker *baker);
// Closes both sides of each cut, and places each site's stump.
sunder_result su_cap_zone_cuts(asset_baker *baker);
// Caps a builder's rim at the joint of `when.zone`, once clean and once torn. Of `cut`, the caller sets the
// normal, the directions, the depth and `has_flesh`.
sunder_result su_add_baked_caps(asset_baker *baker, stump_builder *builder, stump_cut *cut,
                                patch_condition when);
// Adds stumps where the cuts have left none, since their two sides are separate shells.
sunder_result su_add_joint_stumps(asset_baker *baker);
sunder_result su_compute_site_masses(asset_baker *baker);
sunder_result su_generate_damage_levels(asset_baker *baker);

// Sorts the faces into patches, and builds the asset's part and layers.
sunder_result su_pack_patches(asset_baker *baker);

static inline const sunder_bone_rule *site_rule(const asset_baker *baker, uint32_t index)
{
    static const sunder_bone_rule NO_RULE = {0};
    uint32_t rule = baker->asset->sites.items[index].rule;
    return rule == NONE ? &NO_RULE : &baker->rules.items[rule];
}

// Whether a face is shown on the undamaged body.
static inline bool is_intact_skin(const skin_face *face)
{
    return face->when.kind <= PATCH_PROP && face->when.level == 0;
}
