// A surface of snow on the GPU.
#ifndef SUNDER_APPS_SHARED_RENDER_DRIFT_H
#define SUNDER_APPS_SHARED_RENDER_DRIFT_H

#include "shared/render/renderer.h"

// A zeroed one is empty.
typedef struct drift {
    figure *vertices;
    puppet *shown;
    dvec3 eye; // For which its mesh was made.
    bool is_draft;
} drift;

// Adds it to the frame, with a new mesh if it or the camera has changed.
sunder_result drift_show(sunder_context *context, drift *own, sunder_surface *surface, frame *shot);
void drift_free(drift *own);

#endif
