// Jobs: opening, baking, replaying and exporting, on a worker thread so that the window stays responsive.
#pragma once

#include "sandbox/preview.h"

#include <pthread.h>

typedef enum job_kind {
    JOB_NONE,
    JOB_OPEN,   // `path` is a model, a scene, or a config for the document. A model may have a `config`.
    JOB_PARTS,  // `path` is a model to take parts from.
    JOB_BAKE,   // Bakes the document.
    JOB_REPLAY, // Replays `commands` on the last bake, up to `step`.
    JOB_EXPORT  // Exports the last bake to `path`.
} job_kind;

// A job owns all that it points to except `worker`. Do not touch it between job_start() and `is_done`.
typedef struct worker_job {
    job_kind kind;
    worker_state *worker;
    json_t *document;       // May be NULL.
    bake_result *last_bake; // May be NULL.
    char *path, *config;
    command_list commands;
    uint64_t step;

    sunder_result result; // Its message is in the worker's context.
    scene_preview *preview;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_done;
} worker_job;

void job_start(worker_job *job);

// Waits for the job's thread, frees what the job owns, and zeroes it.
void job_finish(worker_job *job);

// Creates the document of a JOB_OPEN, and leaves the path of the config that it read in `job->config`.
sunder_result job_read_document(worker_job *job, source_model **source);
