// A job that splits chunks in a world, and makes an instance for each split's children.
#pragma once

#include "base/job.h"
#include "world/structures/damage.h"

// A job names a structure by a handle, which goes stale if it is removed or the world is restored.
static inline uint64_t structure_handle_of(const sunder_world *world, const world_structure *structure)
{
    return (uint64_t)world->restore_count << 32 | structure->number;
}

static inline world_structure *structure_of_handle(const sunder_world *world, uint64_t handle)
{
    bool is_stale = handle >> 32 != world->restore_count;
    return is_stale ? NULL : su_find_structure_by_number(&world->structures->all, (uint32_t)handle);
}

// The splits in one structure.
typedef struct structure_split {
    split_job cuts;
    uint64_t structure_handle;
    world_instance **child_instances; // For each cut; NULL if it stays whole, or once it is committed.
} structure_split;

// A batch of splits. Each kind of job in a world has one as its first field.
typedef struct world_split_job {
    sunder_job job;
    sunder_world *world;
    ARRAY(structure_split) splits;
    uint32_t next_structure, next_cut;
} world_split_job;

// Finds or adds the batch's cuts for a structure. The pointer is valid until the next call.
sunder_result su_get_structure_split(world_split_job *batch, world_structure *structure, uint64_t tag,
                                     split_job **cuts);

// Adds the split that a hit makes at a point in the structure's space. The point also gives the seed.
sunder_result su_add_impact_split(sunder_context *context, world_split_job *batch, world_structure *structure,
                                  uint32_t chunk, dvec3 point, uint64_t tag);

// Adds a split around a hole in the structure's space.
sunder_result su_add_hole_split(world_split_job *batch, world_structure *structure, uint32_t chunk,
                                const hole_shape *hole, uint64_t tag);

// A job's `step`: computes the children of one chunk.
sunder_result su_step_splits(sunder_context *context, sunder_job *job, uint32_t stage, bool *done);
// A job's `end`: frees what has not been committed.
void su_end_splits(sunder_job *job);

// Whether anything that the batch cuts has been split or removed since it began.
bool su_splits_are_stale(const world_split_job *batch);

size_t su_splits_log_bytes(const world_split_job *batch);

// Allocates all that the splits need. If this succeeds, su_commit_splits() must follow.
sunder_result su_prepare_splits(sunder_context *context, world_split_job *batch);

// Puts the children in the world, and logs that. Cannot fail. Returns whether anything changed.
bool su_commit_splits(world_split_job *batch);
