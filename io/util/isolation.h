// Runs a third-party decoder in a child process, so that a crash, a hang or a huge allocation on a broken
// file becomes an error message. This only guards against accidents: the child has its parent's rights.
#pragma once

#include "util/common.h"

// A task sees a copy of the caller's memory, so only its output, warnings and error message come back.
typedef sunder_result isolated_task(sunder_context *context, pool *memory, const void *data, bytes *output);

// Runs `task` in a child process, or in this process if none can be started. Messages call it `decoder`.
sunder_result sio_run_isolated(sunder_context *context, pool *memory, const char *decoder,
                               isolated_task *task, const void *data, bytes *output);

// A task calls these two around its decoder, to limit time and memory in proportion to the input.
void sio_begin_limits(size_t input_bytes);
void sio_end_limits(void);
