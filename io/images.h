// Textures, which a model keeps as the encoded files that they came as.
#ifndef SUNDER_IO_IMAGES_H
#define SUNDER_IO_IMAGES_H

#include "model.h"

// The MIME type of a PNG, JPEG, WebP, KTX2, AVIF or DDS file, or NULL.
const char *sio_image_type(bytes image);

// Refuses a file that is no image, or whose header cannot be right. `pixels` is 0 for a kind of image that
// only passes through.
sunder_result sio_check_image(sunder_context *context, bytes file, uint64_t *pixels);

// Leaves a PNG or JPEG as it is, and turns a TGA, BMP, GIF or PSD into a PNG, as glTF needs.
sunder_result sio_portable_image(sunder_context *context, pool *memory, bytes *image);

// Red, green and blue for each pixel, in rows from the top.
typedef struct picture {
    const uint8_t *pixels;
    uint32_t width, height;
} picture;

// What is transparent shows white.
sunder_result sio_decode_image(sunder_context *context, pool *memory, bytes file, int max_side,
                               picture *image);

// One white pixel, which holds the place of a missing image.
sunder_result sio_blank_image(pool *memory, bytes *image);

// A PNG of 16-bit greys, each with its high byte first.
sunder_result sio_encode_deep_grey(pool *memory, const uint8_t *pixels, int width, int height, bytes *image);

// Warns that a texture is left out, for the reason in the context's message.
void sio_report_missing_image(loader *load, const char *name);

#endif
