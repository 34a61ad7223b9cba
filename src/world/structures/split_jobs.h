// A job that splits chunks in a world: a surgery for each structure, and an instance for each split's
// children.
#ifndef SUNDER_WORLD_STRUCTURES_SPLIT_JOBS_H
#define SUNDER_WORLD_STRUCTURES_SPLIT_JOBS_H

#include "base/job.h"
#include "split/surgery.h"
#include "world/structures/structures.h"

// A job names a structure by a handle, which outlasts neither it nor a restoring of the world.
static inline uint64_t handle_of(const sunder_world *world, const world_structure *structure)
{
    return (uint64_t)world->restore_count << 32 | structure->key;
}

static inline world_structure *structure_of_handle(const sunder_world *world, uint64_t handle)
{
    return handle >> 32 == world->restore_count
               ? su_structure_with_key(&world->structures->all, (uint32_t)handle)
               : NULL;
}

typedef struct structure_split {
    surgery work;
    uint64_t structure_handle;
    world_instance **child_instances; // For each incision; NULL if it stays whole, or once the world has it.
} structure_split;

// Each kind of job begins with one of these.
typedef struct world_split_job {
    sunder_job job;
    sunder_world *world;
    ARRAY(structure_split) splits;
    uint32_t next_split, next_incision;
} world_split_job;

// Finds or adds the job's surgery on a structure. It is valid until the next call.
sunder_result su_split_of_structure(world_split_job *self, world_structure *structure, uint64_t tag,
                                    surgery **work);

// Adds the split that a hit makes at a point in the structure's space, which also gives the seed.
sunder_result su_aim_split(sunder_context *context, world_split_job *self, world_structure *structure,
                           uint32_t chunk, dvec3 point, uint64_t tag);

// Adds a split around a hole in the structure's space.
sunder_result su_aim_hole(world_split_job *self, world_structure *structure, uint32_t chunk,
                          const hole_shape *hole, uint64_t tag);

// These two serve as a job's `step`, which makes one incision, and its `end`.
sunder_result su_step_splits(sunder_context *context, sunder_job *job, uint32_t stage, bool *done);
void su_end_splits(sunder_job *job);

// Whether anything that it cuts has been split or removed since it began.
bool su_splits_are_stale(const world_split_job *self);

size_t su_splits_log_bytes(const world_split_job *self);

// If this succeeds, committing must follow, and cannot fail.
sunder_result su_prepare_splits(sunder_context *context, world_split_job *self);

// Returns whether anything changed.
bool su_commit_splits(world_split_job *self);

#endif
