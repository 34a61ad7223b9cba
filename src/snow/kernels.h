// The SIMD loops over texels. They work on a window, which is a rectangle of a surface unpacked into floats.
// In a window all lengths, heights too, are in texels.
#pragma once

#include "snow/rect.h"

// A window consists of whole blocks, and its left edge is a multiple of the block width.
enum {
    BLOCK_WIDTH = 8,
    BLOCK_HEIGHT = 4,
    BLOCK = BLOCK_WIDTH * BLOCK_HEIGHT,
    TILE_SIDE = 64,
    MAX_RIM = 32,
    CLUMP_SIDE = 128
};

// Every cell's deposit weight is at least this fraction of the dug volume, so that no snow is lost where no
// rim can form nearby.
#define MIN_DEPOSIT_WEIGHT 1e-10f

// Stands for infinity: the ceiling where there is no deformer, and the slope limit where nothing slumps.
#define SNOW_INFINITY 1e30f

typedef struct snow_window {
    rect area;
    float *levels;     // The height of the snow above the ground.
    float *compaction; // From 0 to 1.
    float *ceiling;    // The height of the deformer's underside above the ground.
    float *displaced;  // Snow that is dug but not yet deposited. Other steps reuse the array.
    float *scratch;
} snow_window;

static inline size_t cell_index(const snow_window *window, int32_t x, int32_t y)
{
    return (size_t)(y - window->area.y) * (size_t)window->area.width + (size_t)(x - window->area.x);
}

// Eight adjacent texels of a row, quantised. A tile stores runs by column, so a print reads few cache lines.
typedef struct texel_run {
    uint16_t steps[BLOCK_WIDTH];
    uint8_t compactions[BLOCK_WIDTH];
} texel_run;

// A copy between `part` of a window and a tile.
typedef struct transfer_job {
    const snow_window *window;
    rect part;
    texel_run *runs;  // The run at the first corner of `part`.
    size_t stride;    // From one column of runs to the next.
    float step;       // The height of one quantisation step.
    float rest_level; // The untouched level, in steps.
    float fall;       // The snow that has fallen since the tile was packed, in steps.
    float *peak;      // The highest level so far, in steps. Packing raises it.
} transfer_job;

// Lowers the ceiling over `part`, which is whole blocks, to a convex shape with its origin at `x`, `y`.
typedef struct raster_job {
    const snow_window *window;
    rect part;
    int32_t x, y;
    // For draw_planes(): the underside is the highest of these planes. The kernel computes their heights.
    float *slopes_x, *slopes_z, *heights;
    uint32_t plane_count;
    // Each plane is lowered until it passes under these points, and under the points minus `sweep_offset`.
    const sunder_vec3 *points;
    uint32_t point_count;
    sunder_vec3 sweep_offset;
    // For draw_capsule(): a sphere swept between the first two points, with its slope limited.
    float radius, wall_slope;
} raster_job;

typedef struct dig_sums {
    float volume, deepest;   // The total displaced, and the most dug from one cell.
    float highest, lowest;   // Among the dug cells: the highest level before, and the lowest after.
    float weight, deposited; // The totals of weigh_deposit() and deposit().
    rect dug;                // Bounds the cells that lost more than `noise`.
} dig_sums;

// A surface's use of a clump_map.
typedef struct clump_pattern {
    const uint8_t *heights;
    uint32_t x, y; // Where the surface's first texel lies in the map.
    float unit;    // The height in texels of one step of the map.
    float rate;    // For each texel that a clump is short of its height, it grows this many times faster.
} clump_pattern;

// Returns the heights of a texel and of those that follow it in its row, up to a block of them.
static inline const uint8_t *clump_heights_at(const clump_pattern *pattern, int32_t x, int32_t y)
{
    return pattern->heights + (size_t)((pattern->y + (uint32_t)y) % CLUMP_SIDE) * (CLUMP_SIDE + BLOCK_WIDTH) +
           (pattern->x + (uint32_t)x) % CLUMP_SIDE;
}

// Digging and depositing, on `count` cells from `first` on. Those must be whole rows.
typedef struct dig_job {
    const snow_window *window;
    size_t first, count;
    float depth, compaction;
    float gain; // The snow to deposit for each unit of weight.
    dig_sums *sums;
    float noise;
    const clump_pattern *pattern;
    float *clump_gaps; // How far each cell is below the top of its clump; NULL for a smooth deposit.
} dig_job;

// Blurs `displaced`, which must be 0 outside these rows and within `radius` of the window's sides.
typedef struct blur_job {
    const snow_window *window;
    int32_t first_row, row_count, radius;
    const float *taps[2]; // Each points at its middle tap, and has BLOCK_HEIGHT zeros past each end.
} blur_job;

typedef struct slump_job {
    const snow_window *window;
    float talus;
    float *result; // Gets the steepest step from find_steepest(), or the largest flow from slump().
} slump_job;

// Writes height and normal maps. The levels must include the ground, and extend one texel past `part`.
typedef struct map_job {
    const snow_window *window;
    rect part; // At least 8 wide.
    float texel, offset;
    float *heights;
    int8_t *normals;
    size_t stride;
} map_job;

typedef struct snow_kernels {
    void (*unpack)(const transfer_job *job);
    void (*pack)(const transfer_job *job);
    void (*draw_planes)(const raster_job *job);
    void (*draw_capsule)(const raster_job *job);
    // Cuts the levels down to the ceiling, puts what does not compact in `displaced`, and fills in the sums
    // of digging. Snow above the untouched level has compacted once already. If it did so at each push, a rim
    // would depend on the number of strokes.
    void (*dig)(const dig_job *job);
    void (*blur)(const blur_job *job);
    // Fills in `clump_gaps` for the whole window.
    void (*measure_clumps)(const dig_job *job);
    // Turns the blurred `displaced` into each cell's deposit weight, and sums the weights with what the
    // clumps take on top of them.
    void (*weigh_deposit)(const dig_job *job);
    // Adds `gain` times its weight to each level, up to the ceiling, and sums what it added.
    void (*deposit)(const dig_job *job);
    void (*find_steepest)(const slump_job *job);
    // One round. Snow moves only between cells where `displaced` is 1. It must be 0 on the border.
    void (*slump)(const slump_job *job);
    void (*write_maps)(const map_job *job);
} snow_kernels;

extern const snow_kernels su_snow_kernels;
