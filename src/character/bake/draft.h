// A skinned mesh that can be cut and refined, and the state of one bake of a character asset.
#ifndef SUNDER_CHARACTER_BAKE_DRAFT_H
#define SUNDER_CHARACTER_BAKE_DRAFT_H

#include "character/bake/asset.h"
#include "character/bake/lineage.h"
#include "geometry/weld.h"
#include "merge/anatomy.h"

typedef struct skin_face {
    uint32_t corners[3];
    uint32_t section; // Of the source, or NONE for the interior.
    uint32_t site;    // Whose skin it is.
    condition when;
} skin_face;

typedef ARRAY(skin_face) face_array;

// Its first vertices are those of the source.
typedef struct skin_draft {
    arena *memory;
    const sunder_part *source;
    vertex_layout layout;
    sunder_matrix *palette; // At rest.
    double size;
    ARRAY(draft_vertex) vertices;
    face_array faces;
    dvec3_array points; // The distinct rest positions.
    welder weld;        // Fills `points`.
    map splits;
} skin_draft;

// draft.c

// Vertices that nearly coincide at rest get the same point. Each face has only its corners and section.
sunder_result su_begin_draft(sunder_context *context, arena *memory, const sunder_part *source, double size,
                             skin_draft *mesh);
sunder_result su_copy_vertex(skin_draft *mesh, uint32_t vertex, uint32_t *copy);

// From the mesh's space to the model's.
affine su_rest_map(const skin_draft *mesh, const draft_vertex *vertex);

// Moves a vertex, and turns its normal to this, in the model's space.
sunder_result su_move_vertex(skin_draft *mesh, uint32_t vertex, dvec3 rest, dvec3 normal);
dvec3 su_rest_normal(const skin_draft *mesh, uint32_t vertex);

// Where between two vertices their edge is to be split, or 0 to leave it. They come in an order that goes by
// their places, so that both sides of a seam agree.
typedef double edge_judge(const void *data, uint32_t from, uint32_t to);

// New faces go to the end, and inherit all else.
sunder_result su_split_edges(skin_draft *mesh, face_array *faces, edge_judge *judge, const void *data);

static inline const draft_vertex *corner_of_face(const skin_draft *mesh, const skin_face *own,
                                                 uint32_t corner)
{
    return &mesh->vertices.items[own->corners[corner % 3]];
}

// The baking of an asset.

// What one of the merged parts is for.
typedef struct ingredient {
    const sunder_part *part;
    uint32_t rule, level; // The first is NONE for the leader.
    uint32_t model;       // NONE unless it is an artist's limb.
    uint32_t vertex_end;
} ingredient;

// Where a site severs, at rest.
typedef struct cut_plane {
    dvec3 joint, axis;
    double radius;
} cut_plane;

typedef struct bakery {
    sunder_context *context;
    arena scratch;
    sunder_character_asset *made;
    const sunder_part *leader;
    ARRAY(sunder_bone_rule) rules;
    uint32_t given_rules; // The automatic ones follow these.
    ARRAY(ingredient) ingredients;
    ARRAY(sunder_part *) owned;
    sunder_part *source; // All of them merged.
    anatomy body;
    skin_draft mesh;
    cut_plane *planes; // For each site.
} bakery;

sunder_result su_gather_ingredients(bakery *work);
sunder_result su_choose_sites(bakery *work);

// Splits the faces along each cut, and gives each its zone and site.
sunder_result su_cut_zones(bakery *work);
sunder_result su_cap_cuts(bakery *work);
sunder_result su_weigh_sites(bakery *work);
sunder_result su_wear_levels(bakery *work);

// Makes the patches, the part and the layers.
sunder_result su_pack_patches(bakery *work);

static inline const sunder_bone_rule *rule_of(const bakery *work, uint32_t index)
{
    static const sunder_bone_rule NO_RULE = {0};
    uint32_t rule = work->made->sites.items[index].rule;
    return rule == NONE ? &NO_RULE : &work->rules.items[rule];
}

// Whether a face is part of the intact body.
static inline bool is_whole_skin(const skin_face *own)
{
    return own->when.kind <= PATCH_PROP && own->when.level == 0;
}

#endif
