// Finds a stencil's regions in a picture, whose colours or dark lines mark them.
#include "fracture/breakable.h"

#include <stdlib.h>
#include <sunder/fracture.h>

enum {
    // Per channel, out of 255: how far one colour may vary, and the brightest value that counts as dark.
    COLOR_TOLERANCE = 32,
    DARK = 96,
    // Smaller images are drawn pixel by pixel, so they have no blurred edges, and the smallest have no lines.
    MIN_BLURRED_SIZE = 64,
    MIN_LINED_SIZE = 16
};

// A patch thinner than this many pixels is the blur between two others.
#define MAX_BLUR_WIDTH 1.7

// A dark patch thinner than this fraction of the image is a line.
#define MAX_LINE_WIDTH 0.03

typedef struct flood_fill {
    const uint8_t *pixels;
    uint32_t width, height;
    uint32_t *regions; // 0 until a pixel is reached.
    uint32_t *queue;
} flood_fill;

static bool is_similar_color(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) <= COLOR_TOLERANCE && abs(a[1] - b[1]) <= COLOR_TOLERANCE &&
           abs(a[2] - b[2]) <= COLOR_TOLERANCE;
}

// Whether a patch is a border between regions, and not a region itself.
static bool is_line(const flood_fill *flood, const uint8_t *color, double thickness)
{
    uint32_t size = max_u32(flood->width, flood->height);
    bool dark = color[0] <= DARK && color[1] <= DARK && color[2] <= DARK;
    return (size >= MIN_BLURRED_SIZE && thickness < MAX_BLUR_WIDTH) ||
           (size >= MIN_LINED_SIZE && dark && thickness < maximum(MAX_LINE_WIDTH * size, MAX_BLUR_WIDTH));
}

// Flood-fills the patch of one colour at `start` with `region`. A line gets SUNDER_NONE, and gives false.
static bool fill_patch(const flood_fill *flood, uint32_t start, uint32_t region)
{
    static const int STEPS[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    uint32_t width = flood->width, area = 1, perimeter = 0;
    const uint8_t *color = flood->pixels + 3 * (size_t)start;
    flood->regions[flood->queue[0] = start] = region;
    for (uint32_t next = 0; next < area; next++) {
        for (int side = 0; side < 4; side++) {
            uint32_t x = flood->queue[next] % width + (uint32_t)STEPS[side][0];
            uint32_t y = flood->queue[next] / width + (uint32_t)STEPS[side][1], pixel = y * width + x;
            if (x >= width || y >= flood->height)
                continue;
            if (!flood->regions[pixel] && is_similar_color(color, flood->pixels + 3 * (size_t)pixel))
                flood->regions[flood->queue[area++] = pixel] = region;
            perimeter += flood->regions[pixel] != region;
        }
    }
    bool line = perimeter && is_line(flood, color, 2.0 * area / perimeter);
    for (uint32_t i = 0; line && i < area; i++)
        flood->regions[flood->queue[i]] = SUNDER_NONE;
    return !line;
}

sunder_result sunder_stencil_find_regions(sunder_context *context, const uint8_t *pixels, uint32_t width,
                                          uint32_t height, uint32_t *regions)
{
    REQUIRE_ARGUMENTS(context, context && pixels && regions);
    REQUIRE(context, width - 1 < SUNDER_MAX_STENCIL_SIDE && height - 1 < SUNDER_MAX_STENCIL_SIDE,
            "it is %u by %u pixels; each side must be from 1 to %d", width, height, SUNDER_MAX_STENCIL_SIDE);
    arena scratch = arena_like(&context->memory);
    flood_fill flood = {pixels, width, height, regions, NULL};
    uint32_t count = 0;
    TRY(end_call(context, ALLOCATE(&scratch, flood.queue, (size_t)width * height)));
    memset(regions, 0, (size_t)width * height * sizeof *regions);
    for (uint32_t i = 0; i < width * height; i++)
        if (!regions[i])
            count += fill_patch(&flood, i, count + 1);
    su_release(&scratch);
    REQUIRE(context, count >= 2,
            "it has %u regions; paint each chunk in one colour, or draw closed dark lines", count);
    return SUNDER_OK;
}
