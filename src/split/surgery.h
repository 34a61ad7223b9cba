// All that one hit or one blade does to one structure. It is aimed on the structure's thread, its incisions
// are made on any, and then it is prepared and committed as a graft.
#ifndef SUNDER_SPLIT_SURGERY_H
#define SUNDER_SPLIT_SURGERY_H

#include "base/blade.h"
#include "split/chunk_shape.h"
#include "structure/graph_patch.h"

// The part of a chunk that something goes through: an ellipse, drawn out along an axis.
typedef struct hole_shape {
    dvec3 point;            // The middle of its mouth.
    sunder_vec3 axis, side; // Into the chunk, and along the first radius.
    float radii[2];
    float depth;  // 0 if it goes right through.
    bool is_chip; // It is a bullet's or a crater, and matters less than one that a body must pass.
} hole_shape;

// One chunk to be replaced. Points and lengths are in the structure's space.
typedef struct incision {
    uint32_t chunk;
    chunk_shape source;
    keepsake *held; // Keeps the source alive.
    bool slices;
    sunder_blade blade;
    sunder_impact_desc impact;
    hole_shape hole; // In place of the impact, if it has a radius. The children in it have the site 0.
    const sunder_breakable *pieces; // NULL if it stays whole.
    keepsake *made;                 // Owns the pieces, unless they were baked or given.
} incision;

static inline bool makes_hole(const incision *cut)
{
    return cut->hole.radii[0] > 0;
}

// Zero it, and set the first three.
typedef struct surgery {
    arena *memory;
    sunder_structure *target;
    uint64_t tag;
    ARRAY(incision) incisions;
    index_array parted;        // Bonds that a blade passes through.
    uint32_t compaction_count; // The structure's, when those were listed.
    index_array spared;        // Chunks across a blade's plane that are out of its reach, or unbreakable.
    graft plan;
} surgery;

typedef chunk_shape shape_finder(const void *data, uint32_t chunk);

// incisions.c

sunder_result su_check_impact(sunder_context *context, const sunder_impact_desc *impact);
sunder_result su_check_pieces(sunder_context *context, arena *scratch, const sunder_breakable *pieces);

// An empty one with one holder, for a breakable that is to go with it.
sunder_result su_new_keepsake(sunder_context *context, keepsake **made);

// Adds an incision that is yet to be told how to split its chunk.
sunder_result su_add_incision(surgery *work, uint32_t chunk, chunk_shape source, incision **added);
sunder_result su_aim_impact(sunder_context *context, surgery *work, chunk_shape source,
                            const sunder_impact_desc *impact);

sunder_result su_aim_slice(surgery *work, uint32_t chunk, chunk_shape source, const sunder_blade *blade);

// Reads nothing of the structure.
sunder_result su_make_incision(sunder_context *context, incision *cut);

// Needs no structure either.
void su_end_surgery(surgery *work);

// blades.c

sunder_result su_aim_blade(surgery *work, const island *body, const sunder_blade *blade, shape_finder *find,
                           const void *data);

// Lists the bonds that the blades break, once the plan has its new ones.
sunder_result su_list_severed(surgery *work);

// surgery.c

// Whether something that it cuts has been split or removed since it was aimed.
bool su_is_stale(const surgery *work);

// Readies `plan` for su_commit_graft(). It has a split for each incision with pieces, in order.
sunder_result su_prepare_surgery(surgery *work);

static inline bool changes_anything(const surgery *work)
{
    return work->plan.splits.count || work->plan.severed.count;
}

#endif
