// The artist's sandbox: a window in which to tune a model, break it, and save the result.
#pragma once

#include "shared/render/overlay.h"

typedef struct sandbox_options {
    const char *path, *config, *clip, *backend; // Each may be NULL.
    sunder_load_desc load_desc;
    overlay overlay;
    double explode;
    FILE *trace; // Gets a line of JSON whenever what is shown has changed. May be NULL.
    // Its allocator serves the window's context and the worker's. Its log and task runner are not used.
    sunder_context_desc memory;
    uint32_t threads;
} sandbox_options;

// Runs until the user quits. It fails, leaving its message in `context`, if there is no window or the first
// file does not open. `broken_bonds` gets how many were broken at the end.
sunder_result sandbox_run(sunder_context *context, const sandbox_options *options, uint32_t *broken_bonds);
