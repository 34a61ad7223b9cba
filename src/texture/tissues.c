// What is inside a character. These textures are 1 / SUNDER_INTERIOR_REPEATS of a metre wide.
#include "texture/texels.h"

// Groups of muscle in pale sheaths, each of many bundles of fibres, with pools of blood. The sheaths are
// white, and so have the interior's colour itself.
surface_texel su_muscle_texel(dvec2 uv)
{
    dvec2 warped = warp_uv(warp_uv(uv, 5, 0.06), 19, 0.012);
    cellular_noise groups = tiled_cells(31, warped, 4), bundles = tiled_cells(32, warped, 23);
    double grain = streak_noise(33, (dvec2){uv.x, warped.y}, 20, 110), patches = tiled_noise(34, uv, 6, 3);
    double gap = groups.second - groups.nearest, crease = bundles.second - bundles.nearest;
    double sheath = ease_between(0.07 + 0.09 * patches, -0.02, gap),
           marbling = ease_between(0.16, 0, crease) * ease_between(0.05, 0.5, tiled_noise(35, uv, 9, 2));
    double pool = ease_between(-0.15, -0.5, patches);
    dvec3 meat = scale(
        lerp((dvec3){0.4, 0.13, 0.16}, (dvec3){0.66, 0.3, 0.3}, 0.6 * groups.value + 0.4 * bundles.value),
        (1 + 0.22 * grain) * (0.6 + 0.4 * ease_between(0, 0.3, gap)));
    dvec3 color =
        lerp(lerp(meat, splat(1), maximum(sheath, 0.6 * marbling)), (dvec3){0.2, 0.025, 0.04}, 0.85 * pool);
    return (surface_texel){color,
                           0.018 * ease_between(-0.1, 0.45, gap) + 0.012 * patches +
                               (1 - pool) * (0.0026 * ease_between(-0.1, 0.7, crease) + 0.0007 * grain)};
}

// Wet and pale, with small lobes and smears of blood. It serves bone, fat and skin.
surface_texel su_bone_texel(dvec2 uv)
{
    cellular_noise lobes = tiled_cells(36, warp_uv(uv, 24, 0.008), 30);
    double grain = tiled_noise(37, uv, 96, 1), smear = ease_between(0.1, 0.65, tiled_noise(38, uv, 12, 3));
    double crease = ease_between(0.22, 0, lobes.second - lobes.nearest);
    return (surface_texel){
        scale(lerp(splat(1), (dvec3){0.72, 0.2, 0.16}, 0.7 * smear + 0.25 * crease), 0.96 + 0.04 * grain),
        0.0003 * grain - 0.003 * square(lobes.nearest) + 0.001 * smear};
}

// Blocks of several sizes and heights, some ribbed and some brass, with oil between them.
surface_texel su_mechanism_texel(dvec2 uv)
{
    uint32_t cells = 5;
    double value = 0;
    // Each block is divided again, or not, by its own random value.
    for (; cells <= 20; cells *= 2) {
        value = su_value_noise(39 + cells, (dvec3){floor(uv.x * cells), floor(uv.y * cells), 0}, cells);
        if (value > -0.1 || cells == 20)
            break;
    }
    dvec2 at = {uv.x * cells - floor(uv.x * cells) - 0.5, uv.y * cells - floor(uv.y * cells) - 0.5};
    double style = 64 * value - floor(64 * value), across = 6 * (style < 0.15 ? at.x : at.y);
    double edge = style > 0.7 ? sqrt(square(at.x) + square(at.y)) : maximum(fabs(at.x), fabs(at.y));
    double block = ease_between(0.47, 0.47 - 0.008 * cells, edge) *
                   (style > 0.7 ? ease_between(0.12, 0.2, edge) : 1),
           rib = style < 0.3 ? ease_between(0.1, 0.4, fabs(across - floor(across) - 0.5)) : 1;
    dvec3 metal = style > 0.85 ? (dvec3){1.3, 0.9, 0.35} : splat(0.55 + 0.45 * value);
    return (surface_texel){
        scale(metal, (0.08 + 0.92 * block * (0.3 + 0.7 * rib)) * (0.85 + 0.2 * tiled_noise(40, uv, 16, 3))),
        block * (0.007 + 0.003 * rib)};
}

// Sheared metal, with the marks of the cut.
surface_texel su_plating_texel(dvec2 uv)
{
    double marks = streak_noise(41, uv, 6, 120), soot = tiled_noise(42, uv, 8, 3);
    return (surface_texel){splat(0.86 + 0.08 * marks + 0.14 * soot), 0.0005 * marks + 0.002 * soot};
}
