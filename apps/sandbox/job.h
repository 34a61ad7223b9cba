// Long work, on a thread of its own so that the window stays alive.
#ifndef SUNDER_APPS_SANDBOX_JOB_H
#define SUNDER_APPS_SANDBOX_JOB_H

#include "sandbox/rehearsal.h"

#include <pthread.h>

typedef enum job_kind {
    JOB_NONE,
    JOB_OPEN,   // `path` is a model, a scene, or a config for the document. A model may have a `config`.
    JOB_PARTS,  // `path` is a model to take parts from.
    JOB_BAKE,   // The document.
    JOB_REPLAY, // The last product, with `deeds` up to `step`.
    JOB_EXPORT  // The last product, to `path`.
} job_kind;

// It owns all that it points to but the workshop. Leave it alone from its start until it is done.
typedef struct job {
    job_kind kind;
    workshop *shop;
    json_t *document; // Or NULL.
    product *last;    // Likewise.
    char *path, *config;
    deed_list deeds;
    uint64_t step;

    sunder_result result; // The message is in the workshop's context.
    rehearsal *made;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_done;
} job;

void job_start(job *work);

// Waits for it, and leaves it empty.
void job_end(job *work);

// Makes the job's document, and leaves the path of the config that it read in `config`.
sunder_result job_read_document(job *work, source **from);

#endif
