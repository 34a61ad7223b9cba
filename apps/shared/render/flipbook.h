// Gathers frames into an animated WebP that loops.
#ifndef SUNDER_APPS_SHARED_RENDER_FLIPBOOK_H
#define SUNDER_APPS_SHARED_RENDER_FLIPBOOK_H

#include "shared/render/renderer.h"

// Zero it, and set its size.
typedef struct flipbook {
    int width, height;
    struct WebPAnimEncoder *encoder;
} flipbook;

// Adds the last frame drawn, scaled to fit.
sunder_result flipbook_add(sunder_context *context, flipbook *book, const renderer *painter,
                           const frame *shot);

// The last frame stays until `end`, in seconds.
sunder_result flipbook_save(sunder_context *context, flipbook *book, double end, const char *path);
void flipbook_free(flipbook *book);

#endif
