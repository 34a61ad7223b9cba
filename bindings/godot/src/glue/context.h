// Sunder's contexts, which log to Godot's output.
#pragma once

#include "glue/godot.h"

// The main thread's. Its tasks run on WorkerThreadPool.
sunder_context *main_context(void);
void free_main_context(void);

// A context for one task of the pool's, which runs its own tasks itself.
sunder_context *create_worker_context(void);

// Returns whether a call with the main context succeeded, and otherwise prints its message for a node or
// NULL.
bool succeeded(gd_object *node, sunder_result result);

// A number from the inspector or a script as an unsigned field takes it.
static inline uint32_t to_count(int64_t value)
{
    return (uint32_t)clamp((double)value, 0, UINT32_MAX);
}
