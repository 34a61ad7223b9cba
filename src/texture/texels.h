// The functions that give each kind of inside its texture, one point at a time.
#pragma once

#include "base/noise.h"

typedef struct surface_texel {
    dvec3 color;   // Linear. It is clamped to the range from 0 to 1.
    double height; // In widths of the texture.
} surface_texel;

// `uv` is from 0 to 1, and the result must repeat beyond that.
typedef surface_texel texel_function(dvec2 uv);

// props.c
texel_function su_concrete_texel, su_brick_texel, su_stone_texel, su_wood_texel, su_glass_texel, su_ice_texel,
    su_plaster_texel;

// tissues.c
texel_function su_muscle_texel, su_bone_texel, su_mechanism_texel, su_plating_texel;

// Noise from -1 to 1, with `cells` across the texture.
static inline double tiled_noise(uint64_t seed, dvec2 uv, uint32_t cells, unsigned octaves)
{
    return su_fractal_noise(seed, (dvec3){uv.x * cells, uv.y * cells, 0}, cells, octaves);
}

// Moves a point by noise, so that cells lose their straight sides.
static inline dvec2 warp_uv(dvec2 uv, uint32_t cells, double amount)
{
    return (dvec2){uv.x + amount * tiled_noise(101, uv, cells, 1),
                   uv.y + amount * tiled_noise(102, uv, cells, 1)};
}

// Cellular noise with `cells` across the texture. Its distances are in cells.
static inline cellular_noise tiled_cells(uint64_t seed, dvec2 uv, uint32_t cells)
{
    return su_cellular_noise(seed, (dvec2){uv.x * cells, uv.y * cells}, cells);
}

// 0 up to `from`, 1 beyond `to`, and eased between them. `to` may be the lower.
static inline double ease_between(double from, double to, double value)
{
    double t = clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

// Noise from -1 to 1 that is drawn out along U, with fewer `columns` than `rows`. U must not be negative.
static inline double streak_noise(uint64_t seed, dvec2 uv, uint32_t columns, uint32_t rows)
{
    uint32_t column = (uint32_t)(uv.x * columns);
    dvec3 point = {0, uv.y * rows, 0};
    double left = su_value_noise(seed * columns + column % columns, point, rows),
           right = su_value_noise(seed * columns + (column + 1) % columns, point, rows);
    return left + (right - left) * ease_between(0, 1, uv.x * columns - column);
}
