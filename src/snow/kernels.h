// The loops that touch every texel. They work on a window: a copy of part of a surface as floats, in which
// all lengths are in texels.
#ifndef SUNDER_SNOW_KERNELS_H
#define SUNDER_SNOW_KERNELS_H

#include "snow/rect.h"

// A window is made of whole blocks, and begins at a multiple of their width.
enum {
    BLOCK_WIDTH = 8,
    BLOCK_HEIGHT = 4,
    BLOCK = BLOCK_WIDTH * BLOCK_HEIGHT,
    TILE_SIDE = 64,
    MAX_RIM = 32
};

// Every cell has a claim of this share of what was dug, so that what finds no shoulder nearby is not lost.
#define LAST_RESORT 1e-10f

// The ceiling where nothing is overhead.
#define OPEN_SKY 1e30f

typedef struct window {
    rect area;
    float *levels;  // Of the snow, above the ground.
    float *packing; // Its compaction.
    float *ceiling; // The underside of what presses, above the ground.
    float *loose;   // What has been dug, and is yet to be put down.
    float *spare;
} window;

static inline size_t cell_of(const window *view, int32_t x, int32_t y)
{
    return (size_t)(y - view->area.y) * (size_t)view->area.width + (size_t)(x - view->area.x);
}

// Eight texels of a row. A tile stores them by columns, so that a print reads few lines of the cache.
typedef struct texel_run {
    uint16_t steps[BLOCK_WIDTH];
    uint8_t packs[BLOCK_WIDTH];
} texel_run;

// Between a window and a tile.
typedef struct transfer {
    const window *view;
    rect part;
    texel_run *runs; // At the corner of `part`.
    size_t stride;   // From one column of them to the next.
    float step;      // In texels.
    float full,
        fall;    // In steps: the untouched level, and the snow that has fallen since the tile was packed.
    float *peak; // Packing raises it, in steps.
} transfer;

// Lowers the ceiling over `part`, which is whole blocks, to a convex shape whose (0, 0) is at texel `x`, `y`.
typedef struct impression {
    const window *view;
    rect part;
    int32_t x, y;
    // Either the highest of some planes, with a slope along each axis,
    float *slopes_x, *slopes_z, *heights;
    uint32_t plane_count;
    // each of which first drops until it passes under all these points, and them less `sweep`;
    const sunder_vec3 *points;
    uint32_t point_count;
    sunder_vec3 sweep;
    // or a ball swept between two points, no side of which is steeper than `skirt`.
    float radius, skirt;
} impression;

typedef struct dig_sums {
    float volume, deepest;
    float highest, lowest; // The levels before and after, where it dug.
    float weight, heaped;
    rect dug; // Holds the cells that lost more than `noise`.
} dig_sums;

// On the whole rows of `count` cells from `first` on.
typedef struct digging {
    const window *view;
    size_t first, count;
    float depth, compaction;
    float gain;
    dig_sums *sums;
    float noise;
} digging;

// Blurs `loose`, which is 0 outside these rows and within `radius` of the window's sides.
typedef struct blurring {
    const window *view;
    int32_t first_row, row_count, radius;
    const float *taps[2]; // At the middle tap. There are BLOCK_HEIGHT zeros past each end.
} blurring;

typedef struct slumping {
    const window *view;
    float talus;
    float *most; // Gets the steepest step, or the greatest flow.
} slumping;

// From levels that include the ground, and reach a texel past `part`.
typedef struct shading {
    const window *view;
    rect part; // At least 8 wide.
    float texel, offset;
    float *heights;
    int8_t *normals;
    size_t stride;
} shading;

typedef struct snow_kernels {
    void (*unpack)(const transfer *job);
    void (*pack)(const transfer *job);
    void (*draw_planes)(const impression *job);
    void (*draw_rod)(const impression *job);
    // Cuts the levels down to the ceiling, into `loose`, and fills in all the sums but the weight.
    void (*dig)(const digging *job);
    void (*blur)(const blurring *job);
    // Turns `loose` into each cell's claim on what was dug, and sums that weight.
    void (*weigh)(const digging *job);
    // Adds `gain` times that claim to the levels, up to the ceiling, and sums what it has heaped.
    void (*heap)(const digging *job);
    void (*find_steepest)(const slumping *job);
    // One round. Snow moves only between cells where `loose` is 1, and that is 0 all round the border.
    void (*slump)(const slumping *job);
    void (*shade)(const shading *job);
} snow_kernels;

extern const snow_kernels su_snow_kernels;

#endif
