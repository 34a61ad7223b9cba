// Samples the base colour of a mesh's surface.
#include "geometry/albedo.h"

#include "base/color.h"

sunder_albedo sunder_albedo_default(void)
{
    return (sunder_albedo){{1, 1, 1}, .uv_transform = {1, 0, 0, 1, 0, 0}};
}

sunder_result su_check_albedos(sunder_context *context, const char *what, const sunder_albedo *albedos,
                               uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const sunder_albedo *albedo = &albedos[i];
        REQUIRE(context, is_finite(load3(albedo->color)), "the color of %s %u is not finite", what, i);
        REQUIRE(context,
                !albedo->pixels || (albedo->width && albedo->height && albedo->uv_set < SUNDER_MAX_UV_SETS),
                "%s %u has pixels, but its width or height is 0 or its uv_set is too high", what, i);
    }
    return SUNDER_OK;
}

void su_load_corner_values(sunder_view view, uint32_t width, const uint32_t vertices[3], dvec3 values[3])
{
    for (uint32_t k = 0; k < 3; k++) {
        float floats[3] = {0};
        read_view(view, vertices[k], floats, width);
        values[k] = load3(floats);
    }
}

dvec2 su_triangle_sample(uint32_t step)
{
    dvec2 at = {0.7548776662 * step, 0.5698402910 * step};
    at = (dvec2){at.x - floor(at.x), at.y - floor(at.y)};
    return at.x + at.y > 1 ? (dvec2){1 - at.x, 1 - at.y} : at;
}

static dvec3 blend_attribute(sunder_view view, uint32_t width, const uint32_t vertices[3], dvec2 weights)
{
    dvec3 corners[3];
    su_load_corner_values(view, width, vertices, corners);
    return point_in_triangle(corners, weights.x, weights.y);
}

static size_t wrap_texel(double coordinate, uint32_t size)
{
    return isfinite(coordinate) ? min_u32((uint32_t)((coordinate - floor(coordinate)) * size), size - 1) : 0;
}

const uint8_t *su_find_texel(const sunder_mesh *mesh, const sunder_albedo *albedo, const uint32_t vertices[3],
                             dvec2 weights)
{
    sunder_view uvs = mesh->uvs[albedo->uv_set];
    dvec3 uv = uvs.data ? blend_attribute(uvs, 2, vertices, weights) : splat(0);
    const float *m = albedo->uv_transform;
    return albedo->pixels +
           4 * (wrap_texel(m[1] * uv.x + m[3] * uv.y + m[5], albedo->height) * albedo->width +
                wrap_texel(m[0] * uv.x + m[2] * uv.y + m[4], albedo->width));
}

dvec3 su_sample_albedo(const sunder_mesh *mesh, const sunder_albedo *albedo, const uint32_t vertices[3],
                       dvec2 weights)
{
    dvec3 color = load3(albedo->color);
    if (mesh->colors[0].data)
        color = mul(color, blend_attribute(mesh->colors[0], 3, vertices, weights));
    if (albedo->pixels) {
        const uint8_t *pixel = su_find_texel(mesh, albedo, vertices, weights);
        color = mul(color, (dvec3){decode_srgb(pixel[0] / 255.0), decode_srgb(pixel[1] / 255.0),
                                   decode_srgb(pixel[2] / 255.0)});
    }
    return (dvec3){clamp(color.x, 0, 1), clamp(color.y, 0, 1), clamp(color.z, 0, 1)};
}
