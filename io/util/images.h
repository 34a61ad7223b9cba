// Textures, which a model keeps as the encoded files that they came as.
#pragma once

#include "util/files.h"

// The MIME type of a PNG, JPEG, WebP, KTX2, AVIF or DDS file, or NULL.
const char *sio_image_mime_type(bytes image);

// Fails if a file is not an image or its header is impossible. `pixels` gets the pixel count, or 0 for a
// format that is passed through undecoded.
sunder_result sio_check_image(sunder_context *context, bytes file, uint64_t *pixels);

// Leaves a PNG or JPEG as it is, and turns a TGA, BMP, GIF or PSD into a PNG, as glTF needs.
sunder_result sio_make_gltf_image(sunder_context *context, pool *memory, bytes *image);

// Red, green and blue for each pixel, in rows from the top.
typedef struct rgb_image {
    const uint8_t *pixels;
    uint32_t width, height;
} rgb_image;

// Decodes an image of up to `max_side` pixels each way, composited over white.
sunder_result sio_decode_image(sunder_context *context, pool *memory, bytes file, int max_side,
                               rgb_image *image);

// Red, green, blue and alpha for each pixel, in rows from the top.
typedef struct rgba_image {
    const uint8_t *pixels;
    uint32_t width, height;
} rgba_image;

sunder_result sio_decode_rgba(sunder_context *context, pool *memory, bytes file, rgba_image *image);

// Like sio_decode_rgba(), but also reads WebP. Takes the image's pixels from the budget, and fails if it
// lacks them.
sunder_result sio_decode_texture(sunder_context *context, pool *memory, bytes file, uint64_t *pixel_budget,
                                 rgba_image *image);

// Encodes an image without its alpha, and with its colour at full resolution, as a normal map needs.
sunder_result sio_encode_jpeg(pool *memory, const rgba_image *image, bytes *jpeg);

// Encodes rows of pixels, top row first. `channels` is 1 to 4; `bit_depth` is 8, or 16 for uint16_t samples.
sunder_result sio_encode_png(pool *memory, const void *pixels, uint32_t width, uint32_t height,
                             uint32_t channels, uint8_t bit_depth, bytes *png);
