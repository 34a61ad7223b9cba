// Turns the texel function of a kind of inside into a colour texture and a normal map.
#include "texture/texels.h"

#include "base/color.h"
#include "base/context.h"

#include <sunder/interior.h>

// Colours are encoded through a table of this many steps of their square root.
#define SRGB_STEPS 512

static surface_texel plain_texel(dvec2 uv)
{
    (void)uv;
    return (surface_texel){splat(1), 0};
}

// By sunder_texture_kind.
static const struct interior_recipe {
    sunder_interior_info info;
    texel_function *sample;
} INTERIOR_RECIPES[] = {
    {{"plain", 0.9f, 0, 1}, plain_texel},
    {{"concrete", 0.95f, 0, 3}, su_concrete_texel},
    {{"brick", 0.95f, 0, 3}, su_brick_texel},
    {{"stone", 0.8f, 0, 2}, su_stone_texel},
    {{"wood", 0.75f, 0, 3}, su_wood_texel},
    {{"glass", 0.12f, 0, 6}, su_glass_texel},
    {{"ice", 0.2f, 0, 2}, su_ice_texel},
    {{"plaster", 1, 0, 4}, su_plaster_texel},
    {{"muscle", 0.28f, 0, 1}, su_muscle_texel},
    {{"bone", 0.38f, 0, 1}, su_bone_texel},
    {{"mechanism", 0.4f, 0.6f, 1}, su_mechanism_texel},
    {{"plating", 0.35f, 0.5f, 1}, su_plating_texel},
};

const sunder_interior_info *sunder_interior_get_info(uint32_t kind)
{
    return kind < COUNT_OF(INTERIOR_RECIPES) ? &INTERIOR_RECIPES[kind].info : NULL;
}

static void sample_texels(texel_function *sample, uint32_t size, uint8_t *colors, float *heights)
{
    uint8_t encoded[SRGB_STEPS + 1];
    for (unsigned i = 0; i <= SRGB_STEPS; i++)
        encoded[i] = (uint8_t)(UINT8_MAX * encode_srgb(square((double)i / SRGB_STEPS)) + 0.5);
    for (uint32_t y = 0; y < size; y++) {
        for (uint32_t x = 0; x < size; x++) {
            surface_texel texel = sample((dvec2){(x + 0.5) / size, (y + 0.5) / size});
            for (unsigned k = 0; k < 3; k++)
                *colors++ =
                    encoded[(unsigned)(SRGB_STEPS * sqrt(clamp(component(texel.color, k), 0, 1)) + 0.5)];
            *colors++ = UINT8_MAX;
            *heights++ = (float)texel.height;
        }
    }
}

// Takes central differences, which wrap around the edges. Rows run down, and green points up.
static void encode_slopes(const float *heights, uint32_t size, uint8_t *normals)
{
    for (size_t y = 0; y < size; y++) {
        const float *row = heights + y * size, *above = heights + (y ? y - 1 : size - 1) * size,
                    *below = heights + (y + 1 < size ? y + 1 : 0) * size;
        for (size_t x = 0; x < size; x++) {
            dvec3 normal =
                normalize((dvec3){(double)row[x ? x - 1 : size - 1] - row[x + 1 < size ? x + 1 : 0],
                                  (double)below[x] - above[x], 2.0 / size});
            for (unsigned k = 0; k < 3; k++)
                *normals++ = (uint8_t)(128 + 127.5 * component(normal, k));
            *normals++ = UINT8_MAX;
        }
    }
}

sunder_result sunder_interior_make_textures(sunder_context *context, uint32_t kind, uint32_t size,
                                            uint8_t *colors, uint8_t *normals)
{
    REQUIRE_ARGUMENTS(context, context && colors && normals);
    REQUIRE(context, kind < COUNT_OF(INTERIOR_RECIPES), "kind is %u, which is not a sunder_texture_kind",
            kind);
    REQUIRE(context, size >= 1 && size <= SUNDER_MAX_INTERIOR_TEXTURE_SIZE,
            "size is %u; it must be from 1 to %d", size, SUNDER_MAX_INTERIOR_TEXTURE_SIZE);
    arena scratch = arena_like(&context->memory);
    float *heights;
    TRY(end_call(context, ALLOCATE(&scratch, heights, (size_t)size * size)));
    sample_texels(INTERIOR_RECIPES[kind].sample, size, colors, heights);
    encode_slopes(heights, size, normals);
    return release_after(&scratch, SUNDER_OK);
}
