// A split job is all that one impact or one blade does to one structure. It is planned on the structure's
// thread, its chunks are fractured on any thread, and then it is prepared and committed as a graph patch.
#pragma once

#include "base/blade.h"
#include "split/chunk_shape.h"
#include "structure/graph_patch.h"

// A hole to be cut in a chunk: an ellipse, extruded along an axis.
typedef struct hole_shape {
    dvec3 point;            // The centre of its opening.
    sunder_vec3 axis, side; // Into the chunk, and along the first radius.
    float radii[2];
    float depth;  // 0 if it goes right through.
    bool is_chip; // A bullet hole or a crater, which matters less than a hole that a body must pass.
} hole_shape;

// One chunk to be replaced by children. Points and lengths are in the structure's space.
typedef struct chunk_split {
    uint32_t chunk;
    chunk_shape source;
    shared_breakable *source_reference; // Keeps the source alive.
    bool uses_blade;                    // It uses `blade`, and not `impact`.
    sunder_blade blade;
    sunder_impact_desc impact;
    hole_shape hole; // Used in place of `impact` if it has a radius. The children inside it have site 0.
    const sunder_breakable *pieces;  // NULL if it stays whole.
    shared_breakable *shared_pieces; // Owns the pieces, unless they were baked or given.
} chunk_split;

static inline bool makes_hole(const chunk_split *split)
{
    return split->hole.radii[0] > 0;
}

// Zero it, and set the first three fields.
typedef struct split_job {
    arena *memory;
    sunder_structure *target;
    uint64_t tag;
    ARRAY(chunk_split) chunk_splits;
    index_array crossed_bonds; // Bonds that a blade passes through.
    uint32_t compaction_count; // The structure's count when those bonds were listed.
    index_array uncut;         // Chunks across a blade's plane that are out of its reach, or unbreakable.
    graph_patch patch;
} split_job;

// Returns the geometry of one chunk of the job's structure.
typedef chunk_shape chunk_shape_function(const void *data, uint32_t chunk);

// chunk_splits.c

sunder_result su_check_impact(sunder_context *context, const sunder_impact_desc *impact);
// Fails unless every piece has a collider, and bonds connect them all.
sunder_result su_check_pieces(sunder_context *context, arena *scratch, const sunder_breakable *pieces);

// Creates an empty shared breakable with one reference.
sunder_result su_new_shared_breakable(sunder_context *context, shared_breakable **shared);

// Adds a chunk to the job. The caller then says in `*added` how to split it.
sunder_result su_add_chunk_split(split_job *job, uint32_t chunk, chunk_shape source, chunk_split **added);
// Adds a split of the impact's chunk: into its baked children, or else by the impact pattern.
sunder_result su_plan_impact_split(sunder_context *context, split_job *job, chunk_shape source,
                                   const sunder_impact_desc *impact);

// Adds a split of one chunk by a blade.
sunder_result su_plan_chunk_slice(split_job *job, uint32_t chunk, chunk_shape source,
                                  const sunder_blade *blade);

// Fractures one chunk into its pieces. It does not read the structure, so any thread may call it.
sunder_result su_fracture_chunk_split(sunder_context *context, chunk_split *split);

// Releases the job's references to breakables. The structure may already be destroyed.
void su_end_split_job(split_job *job);

// blades.c

// Adds a split for each chunk of an island that a blade crosses, and lists the bonds that it passes through.
sunder_result su_plan_island_slice(split_job *job, const island *body, const sunder_blade *blade,
                                   chunk_shape_function *find, const void *data);

// Lists the bonds that the blades break. The patch must already have its new bonds.
sunder_result su_list_severed_bonds(split_job *job);

// child_hulls.c

// The children of one chunk, as hulls in the structure's space.
typedef struct child_hulls {
    arena *scratch;
    uint32_t parent, first_chunk;
    double size; // The edge of a cube of the parent's volume.
    ARRAY(struct child_hull) hulls;
    ARRAY(struct hull_plane) planes;
    dvec2_array corners;
    key_value_array order;
} child_hulls;

// Adds the hulls of `pieces`. The first four fields of `children` must be set.
sunder_result su_build_child_hulls(child_hulls *children, const sunder_breakable *pieces,
                                   const transform *placement);

// Appends to `parts` a bond for each child that touches `whole`. Their areas add up to the area of `whole`.
sunder_result su_divide_bond(child_hulls *children, patch_bond whole, patch_bond_array *parts);

// split_job.c

// Whether a chunk or bond of the job has been split, removed or renumbered since the job was planned.
bool su_split_job_is_stale(const split_job *job);

// Builds the job's patch for su_commit_graph_patch(), with a split for each chunk that has pieces, in order.
sunder_result su_prepare_split_job(split_job *job);

static inline bool changes_anything(const split_job *job)
{
    return job->patch.splits.count || job->patch.severed.count;
}
