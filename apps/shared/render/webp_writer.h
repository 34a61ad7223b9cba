// Gathers frames into an animated WebP that loops.
#pragma once

#include "shared/render/renderer.h"

// Zero it, and set its size.
typedef struct webp_writer {
    int width, height;
    struct WebPAnimEncoder *encoder;
} webp_writer;

// Adds the last frame drawn, scaled to fit.
sunder_result webp_writer_add_frame(sunder_context *context, webp_writer *writer, const gl_renderer *renderer,
                                    const render_frame *frame);

// Writes the file. The last frame is shown until `end`, in seconds.
sunder_result webp_writer_save(sunder_context *context, webp_writer *writer, double end, const char *path);
void webp_writer_free(webp_writer *writer);
