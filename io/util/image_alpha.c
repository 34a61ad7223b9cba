// Finds how transparent an image gets, from its header where that tells, and else from its pixels.
#include "util/image_alpha.h"

#include "util/images.h"

#include <spng.h>
#include <stdlib.h>

// Reads rows until one has a pixel of no alpha, which in a cut-out is usually the first.
static uint8_t scan_png_rows(spng_ctx *decoder, uint32_t width)
{
    uint8_t *row = calloc(width, 4), least = UINT8_MAX;
    int status = !row || spng_decode_image(decoder, NULL, 0, SPNG_FMT_RGBA8,
                                           SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE);
    // A pass of an interlaced image leaves some of the row as it was.
    if (row)
        memset(row, UINT8_MAX, 4 * (size_t)width);
    while (!status && least) {
        status = spng_decode_row(decoder, row, 4 * (size_t)width);
        for (size_t x = 0; x < width; x++)
            least = row[4 * x + 3] < least ? row[4 * x + 3] : least;
    }
    free(row);
    return status == SPNG_EOI ? least : 0;
}

static uint8_t find_least_png_alpha(bytes file, uint64_t *pixel_budget)
{
    spng_ctx *decoder = spng_ctx_new(0);
    struct spng_ihdr header;
    uint8_t least = 0;
    if (decoder && !spng_set_png_buffer(decoder, file.data, file.size) && !spng_get_ihdr(decoder, &header)) {
        uint64_t pixels = (uint64_t)header.width * header.height;
        bool has_alpha = header.color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA ||
                         header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA ||
                         spng_get_trns(decoder, &(struct spng_trns){0}) != SPNG_ECHUNKAVAIL;
        if (!has_alpha) {
            least = UINT8_MAX;
        } else if (pixels <= *pixel_budget) {
            *pixel_budget -= pixels;
            least = scan_png_rows(decoder, header.width);
        }
    }
    spng_ctx_free(decoder);
    return least;
}

// The first chunk of a WebP is lossy without alpha, or has a flag for it: in the extended format's flags, or
// after the lossless format's size.
static bool webp_has_alpha(bytes file)
{
    if (file.size < 25)
        return true;
    return file.data[15] == 'X' ? file.data[20] & 0x10 : file.data[15] == 'L' && file.data[24] & 0x10;
}

uint8_t sio_find_least_alpha(bytes file, uint64_t *pixel_budget)
{
    const char *type = sio_image_mime_type(file);
    if (!type)
        return 0;
    if (strcmp(type, "image/png") == 0)
        return find_least_png_alpha(file, pixel_budget);
    bool is_opaque =
        strcmp(type, "image/jpeg") == 0 || (strcmp(type, "image/webp") == 0 && !webp_has_alpha(file));
    return is_opaque ? UINT8_MAX : 0;
}
