// The broken faces of building materials. Colours stay near white, since the interior's colour multiplies
// them.
#include "texture/texels.h"

// 1 within a round speck, and 0 outside. The `share` of the cells have one, up to `radius` cells in size.
static double speck_mask(cellular_noise cell, double share, double radius)
{
    double size = radius * (1 - 0.6 * cell.value / share);
    return cell.value < share ? ease_between(size, 0.5 * size, cell.nearest) : 0;
}

// Another random number from 0 to 1 for the same cell.
static double second_value(cellular_noise cell)
{
    return cell.value * 4096 - floor(cell.value * 4096);
}

// Gravel of many shades in a sandy paste, with air holes. Some stones stand out, and some have been pulled
// out.
surface_texel su_concrete_texel(dvec2 uv)
{
    dvec2 warped = warp_uv(uv, 28, 0.008);
    cellular_noise gravel = tiled_cells(1, warped, 13), sand = tiled_cells(2, warped, 44);
    double grit = tiled_noise(3, uv, 128, 1), lumps = tiled_noise(4, uv, 5, 4), shade = second_value(gravel);
    double inset = minimum(gravel.second - gravel.nearest - 0.12, 0.75 * gravel.value - gravel.nearest);
    double stone = ease_between(0, 0.06, inset), pore = speck_mask(sand, 0.07, 0.4) * (1 - stone);
    double pebble = ease_between(0.5, 0.3, sand.nearest) * (sand.value > 0.45);
    dvec3 paste = splat(0.8 + 0.16 * grit + 0.2 * lumps + 0.6 * pebble * (second_value(sand) - 0.7));
    dvec3 rock = scale(lerp((dvec3){0.93, 0.97, 1.05}, (dvec3){1.08, 0.98, 0.84}, gravel.value),
                       (0.4 + 0.6 * shade) * (1 + 0.14 * grit));
    double rim = ease_between(0.09, 0, fabs(inset));
    return (surface_texel){scale(lerp(paste, rock, stone), (1 - 0.7 * pore) * (1 - 0.2 * rim)),
                           0.026 * lumps + 0.001 * grit * (1 - 0.5 * stone) - 0.005 * pore +
                               0.002 * pebble * (1 - stone) +
                               (shade < 0.75 ? 0.007 : -0.006) * ease_between(-0.04, 0.3, inset)};
}

// Fired clay: unevenly burnt, with dark specks of iron, pale grains and torn voids.
surface_texel su_brick_texel(dvec2 uv)
{
    dvec2 warped = warp_uv(uv, 36, 0.009);
    cellular_noise specks = tiled_cells(5, warped, 34), facets = tiled_cells(6, warped, 8);
    double grit = tiled_noise(7, uv, 128, 1), burn = tiled_noise(8, uv, 5, 4);
    double speck = speck_mask(specks, 0.4, 0.36);
    bool is_void = second_value(specks) < 0.55;
    dvec3 clay = scale((dvec3){0.86 + 0.18 * burn, 0.8 + 0.26 * burn, 0.76 + 0.16 * burn}, 1 + 0.15 * grit);
    return (surface_texel){lerp(clay, is_void ? (dvec3){0.22, 0.25, 0.3} : splat(1.2), speck),
                           0.016 * burn + 0.0012 * grit + 0.012 * facets.nearest +
                               (0.002 - 0.006 * is_void) * speck};
}

// Crystals of several minerals, on a face that has flaked along its bedding.
surface_texel su_stone_texel(dvec2 uv)
{
    dvec2 warped = warp_uv(uv, 22, 0.012);
    cellular_noise flakes = tiled_cells(9, warped, 6), crystals = tiled_cells(10, uv, 110);
    double relief = tiled_noise(11, uv, 5, 5), grit = tiled_noise(12, uv, 128, 1);
    double beds = 3.5 * relief + flakes.value, ledge = floor(beds) + ease_between(0.7, 1, beds - floor(beds));
    double shade =
        0.8 + 0.24 * relief + 0.08 * grit + 0.2 * (crystals.value - 0.5) + 0.14 * (flakes.value - 0.5);
    return (surface_texel){
        scale((dvec3){1 + 0.07 * relief, 1, 1 - 0.09 * relief}, crystals.value < 0.06 ? 0.75 * shade : shade),
        0.008 * relief + 0.005 * ledge + 0.03 * flakes.nearest + 0.0007 * crystals.value + 0.0005 * grit};
}

// The height, from -1 to 1, of splinters that lie in `rows` along U. Each rises along its length, and ends in
// a point where it has torn off.
static double splinter_height(uint64_t seed, dvec2 uv, uint32_t columns, uint32_t rows)
{
    double row = floor(uv.y * rows),
           along = uv.x * columns + columns * (1 + su_value_noise(seed, (dvec3){0, row, 0}, rows));
    along += 1.2 * fabs(uv.y * rows - row - 0.3);
    uint32_t column = (uint32_t)along;
    double level = su_value_noise(seed + 1, (dvec3){column % columns, row, 0}, rows);
    return level * (0.4 + 0.6 * (along - column));
}

// Bundles of fibres that have torn at different depths, across bands of darker latewood.
surface_texel su_wood_texel(dvec2 uv)
{
    dvec2 waved = {uv.x, uv.y + 0.006 * tiled_noise(13, uv, 4, 2)};
    double ring = 22 * waved.y + 1.5 * su_value_noise(14, (dvec3){0, 9 * waved.y, 0}, 9);
    ring -= floor(ring);
    double latewood = ease_between(0.45, 0.85, ring) * ease_between(1, 0.88, ring);
    double bundles = splinter_height(15, waved, 2, 34), splinters = splinter_height(17, waved, 4, 96),
           fibres = streak_noise(19, waved, 13, 160);
    double split = ease_between(-0.55, -1.1, bundles + splinters);
    dvec3 color = lerp(splat(0.88), (dvec3){0.68, 0.57, 0.46}, latewood);
    return (surface_texel){
        scale(color, (1 + 0.14 * bundles + 0.16 * splinters + 0.14 * fibres) * (1 - 0.45 * split)),
        0.005 * bundles + 0.003 * splinters + 0.0012 * fibres + 0.001 * latewood};
}

// Conchoidal fracture: shell-like ripples around each origin, and fine hackle.
surface_texel su_glass_texel(dvec2 uv)
{
    cellular_noise shells = tiled_cells(18, warp_uv(uv, 6, 0.03), 5);
    double ripples = su_value_noise(19, (dvec3){14 * shells.nearest, 0, 0}, 0);
    double hackle = streak_noise(20, (dvec2){uv.y, uv.x}, 8, 96);
    return (surface_texel){splat(0.93 + 0.05 * ripples + 0.02 * hackle),
                           0.03 * square(shells.nearest) + 0.002 * ripples + 0.0004 * hackle};
}

// Glassy facets, clouded by frost, with bubbles.
surface_texel su_ice_texel(dvec2 uv)
{
    cellular_noise grains = tiled_cells(21, warp_uv(uv, 10, 0.012), 6);
    double frost = tiled_noise(22, uv, 6, 4), bubble = speck_mask(tiled_cells(23, uv, 40), 0.25, 0.3);
    double white =
        maximum(maximum(bubble, ease_between(0.05, 0, grains.second - grains.nearest)), 0.4 + frost);
    return (surface_texel){lerp((dvec3){0.7, 0.82, 0.92}, splat(1), white),
                           0.025 * grains.nearest + 0.004 * frost - 0.002 * bubble};
}

// Chalky and crumbling, with pinholes.
surface_texel su_plaster_texel(dvec2 uv)
{
    double crumbs = tiled_noise(24, uv, 10, 4), grit = tiled_noise(25, uv, 128, 1);
    double pore = speck_mask(tiled_cells(26, uv, 48), 0.2, 0.34);
    return (surface_texel){splat((0.92 + 0.07 * crumbs + 0.05 * grit) * (1 - 0.45 * pore)),
                           0.013 * crumbs + 0.0008 * grit - 0.003 * pore};
}
