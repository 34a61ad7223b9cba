// A job that splits chunks in a world: a surgery for each assembly, and an instance for each split's
// children.
#ifndef SUNDER_WORLD_OPERATIONS_H
#define SUNDER_WORLD_OPERATIONS_H

#include "base/staged.h"
#include "split/surgery.h"
#include "world/world.h"

// A job names an assembly by a handle, which outlasts neither it nor a restoring of the world.
static inline uint64_t handle_of(const sunder_world *world, const assembly *own)
{
    return (uint64_t)world->era << 32 | own->key;
}

static inline assembly *assembly_of(const sunder_world *world, uint64_t handle)
{
    return handle >> 32 == world->era ? su_assembly_with_key(&world->assemblies, (uint32_t)handle) : NULL;
}

typedef struct operation {
    surgery work;
    uint64_t patient;
    member **offspring; // For each incision; NULL if it stays whole, or once the world has it.
} operation;

// Each kind of job begins with one of these.
typedef struct world_job {
    sunder_job job;
    sunder_world *world;
    ARRAY(operation) operations;
    uint32_t next_operation, next_incision;
} world_job;

// Finds or adds the job's surgery on an assembly. It is valid until the next call.
sunder_result su_surgery_on(world_job *self, assembly *own, uint64_t tag, surgery **work);

// Adds the split that a hit makes at a point in the structure's space, which also gives the seed.
sunder_result su_aim_split(sunder_context *context, world_job *self, assembly *own, uint32_t chunk,
                           dvec3 point, uint64_t tag);

// These two serve as a job's `step`, which makes one incision, and its `end`.
sunder_result su_step_operations(sunder_context *context, sunder_job *job, uint32_t stage, bool *done);
void su_end_operations(sunder_job *job);

// Whether anything that it cuts has been split or removed since it began.
bool su_operations_are_stale(const world_job *self);

size_t su_operations_log_bytes(const world_job *self);

// If this succeeds, committing must follow, and cannot fail.
sunder_result su_prepare_operations(sunder_context *context, world_job *self);

// Returns whether anything changed.
bool su_commit_operations(world_job *self);

#endif
