/// A context carries the allocator, the log and the task runner, and holds the last error.
///
/// A context serves one thread at a time. An object works with any context that shares its allocator.
#ifndef SUNDER_CONTEXT_H
#define SUNDER_CONTEXT_H

#include "types.h"

/// The first argument of most calls that can fail.
typedef struct sunder_context sunder_context;

/// One unit of parallel work.
typedef void sunder_task(void *data, uint32_t index);

/// The game's allocator, log and task runner. Each `user` is passed to its callbacks.
typedef struct sunder_context_desc {
    /// Give both or neither; the default is malloc and free. Blocks must be aligned as malloc's are.
    /// With a task runner, its threads call these at the same time.
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *block);
    void *allocator_user;

    /// Receives warnings, on the thread that made the call. By default they are printed to stderr; with
    /// NULL they are dropped.
    void (*log)(void *user, const char *message);
    void *log_user;

    /// Must call `task(data, i)` once for each `i` below `count`, in any order and on any threads, and
    /// return when all have ended. Calls never nest. Results do not depend on the number of threads.
    /// By default tasks run on the calling thread.
    void (*run_tasks)(void *user, sunder_task *task, void *data, uint32_t count);
    void *tasks_user;
} sunder_context_desc;

/// Returns options that use malloc, print warnings to stderr, and run tasks on the calling thread.
SUNDER_API sunder_context_desc sunder_context_desc_default(void);

/// Creates a context. `desc` may be NULL for the defaults. Fails with SUNDER_INVALID_ARGUMENT if it has only
/// one of `allocate` and `release`. A failure here has no message.
SUNDER_API sunder_result sunder_context_create(const sunder_context_desc *desc, sunder_context **context);

/// Frees a context. Objects made with it may outlive it. Like every destroy function, this accepts NULL.
SUNDER_API void sunder_context_destroy(sunder_context *context);

/// Returns the cause of the last failure, in UTF-8. It is valid until the next call that takes this context.
SUNDER_API const char *sunder_error_message(const sunder_context *context);

/// For libraries built on the core, such as an importer: records an error, and returns `result`.
SUNDER_API sunder_result sunder_context_fail(sunder_context *context, sunder_result result,
                                             const char *message);

/// For libraries built on the core, to suggest a name: returns the edit distance between the first 64 bytes
/// of two names, ignoring ASCII case. NULL counts as empty.
SUNDER_API uint32_t sunder_name_distance(const char *a, const char *b);

/// For libraries built on the core: sends a warning to the context's log.
SUNDER_API void sunder_context_warn(sunder_context *context, const char *message);

#endif
