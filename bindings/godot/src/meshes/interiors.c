#include "meshes/interiors.h"

#include "glue/context.h"

// A colour texture is kept at this many pixels a side.
#define ALBEDO_SIDE 128

// The two textures of each kind, and the pixels of each colour texture by its id. Making the former takes
// milliseconds, and reading the latter may mean waiting for the GPU.
static gd_value generated_textures, albedo_pixels;

static gd_value *cache_entry(gd_value *cache, uint64_t key)
{
    if (!gd_type_of(cache))
        gd_keep(cache, gd_empty(GD_TYPE(DICTIONARY)));
    return gd_entry(cache, gd_int((int64_t)key));
}

void forget_interiors(void)
{
    gd_keep(&generated_textures, NULL);
    gd_keep(&albedo_pixels, NULL);
}

static gd_value *upload_texture(const gd_value *pixels, bool is_normal_map)
{
    gd_object *image = Image_create_from_data(SUNDER_INTERIOR_TEXTURE_SIZE, SUNDER_INTERIOR_TEXTURE_SIZE,
                                              false, Image_FORMAT_RGBA8, pixels);
    Image_generate_mipmaps(image, is_normal_map);
    return gd_from_object(ImageTexture_create_from_image(image));
}

static const gd_value *get_generated_textures(uint32_t kind)
{
    gd_value *pair = cache_entry(&generated_textures, kind);
    if (gd_type_of(pair))
        return pair;
    size_t size = (size_t)4 * SUNDER_INTERIOR_TEXTURE_SIZE * SUNDER_INTERIOR_TEXTURE_SIZE;
    gd_value *colors = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), size, NULL),
             *normals = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), size, NULL);
    succeeded(NULL, sunder_interior_make_textures(main_context(), kind, SUNDER_INTERIOR_TEXTURE_SIZE,
                                                  gd_data(colors), gd_data(normals)));
    gd_keep(pair, gd_array(GD_LIST(upload_texture(colors, false), upload_texture(normals, true))));
    return pair;
}

gd_object *textured_interior(uint32_t kind, const float color[4])
{
    const sunder_interior_info *info = sunder_interior_get_info(kind);
    const gd_value *textures = get_generated_textures(kind);
    gd_object *material = plain_material(color, info->roughness);
    BaseMaterial3D_set_metallic(material, info->metallic);
    BaseMaterial3D_set_texture(material, BaseMaterial3D_TEXTURE_ALBEDO, gd_to_object(gd_item(textures, 0)));
    BaseMaterial3D_set_texture(material, BaseMaterial3D_TEXTURE_NORMAL, gd_to_object(gd_item(textures, 1)));
    BaseMaterial3D_set_feature(material, BaseMaterial3D_FEATURE_NORMAL_MAPPING, true);
    BaseMaterial3D_set_texture_filter(material,
                                      BaseMaterial3D_TEXTURE_FILTER_LINEAR_WITH_MIPMAPS_ANISOTROPIC);
    BaseMaterial3D_set_uv1_scale(material, (sunder_vec3){info->repeats, info->repeats, 1});
    return material;
}

static void forget_albedo(gd_object *texture, const gd_value *const *arguments)
{
    (void)arguments;
    gd_keep(cache_entry(&albedo_pixels, gd_id(texture)), NULL);
}

// NULL if the texture has no image yet.
static const uint8_t *read_small_copy(gd_object *texture)
{
    gd_object *image = gd_type_of(cache_entry(&albedo_pixels, gd_id(texture)))
                           ? NULL
                           : read_texture(texture, Image_FORMAT_RGBA8);
    if (image) {
        Image_resize(image, ALBEDO_SIDE, ALBEDO_SIDE, Image_INTERPOLATE_NEAREST);
        gd_keep(cache_entry(&albedo_pixels, gd_id(texture)), Image_get_data(image));
        Object_connect(texture, "changed", gd_callable(texture, forget_albedo), Object_CONNECT_ONE_SHOT);
    }
    const gd_value *pixels = cache_entry(&albedo_pixels, gd_id(texture));
    return gd_type_of(pixels) ? gd_data(pixels) : NULL;
}

static void read_texture_layout(gd_object *material, sunder_albedo *albedo)
{
    albedo->width = albedo->height = ALBEDO_SIDE;
    sunder_vec3 size = BaseMaterial3D_get_uv1_scale(material),
                offset = BaseMaterial3D_get_uv1_offset(material);
    memcpy(albedo->uv_transform, (float[]){size.x, 0, 0, size.y, offset.x, offset.y},
           sizeof albedo->uv_transform);
}

sunder_albedo read_metalness_map(gd_object *material)
{
    sunder_albedo map = sunder_albedo_default();
    bool is_packed = gd_is(material, "ORMMaterial3D");
    if (!gd_is(material, "BaseMaterial3D") ||
        BaseMaterial3D_get_flag(material, BaseMaterial3D_FLAG_UV1_USE_TRIPLANAR))
        return map;
    gd_object *texture = BaseMaterial3D_get_texture(material, is_packed ? BaseMaterial3D_TEXTURE_ORM
                                                                        : BaseMaterial3D_TEXTURE_METALLIC);
    const uint8_t *texels = texture ? read_small_copy(texture) : NULL;
    if (!texels)
        return map;
    // The core reads blue. The channel after alpha is grey, for which red serves.
    const size_t count = (size_t)ALBEDO_SIDE * ALBEDO_SIDE,
                 channel = is_packed ? 2 : (size_t)BaseMaterial3D_get_metallic_texture_channel(material) % 4;
    uint8_t *pixels = SCRATCH(uint8_t, 4 * count);
    for (size_t i = 0; i < count; i++)
        memset(pixels + 4 * i, texels[4 * i + channel], 4);
    map.pixels = pixels;
    map.color[2] = is_packed ? 1 : (float)BaseMaterial3D_get_metallic(material);
    read_texture_layout(material, &map);
    return map;
}

sunder_albedo read_albedo(gd_object *material)
{
    sunder_albedo albedo = sunder_albedo_default();
    albedo.is_unknown = !gd_is(material, "BaseMaterial3D");
    if (albedo.is_unknown)
        return albedo;
    gd_color color = BaseMaterial3D_get_albedo(material);
    store3(albedo.color, (dvec3){srgb_to_linear(color.r), srgb_to_linear(color.g), srgb_to_linear(color.b)});
    gd_object *texture = BaseMaterial3D_get_texture(material, BaseMaterial3D_TEXTURE_ALBEDO);
    albedo.pixels = texture ? read_small_copy(texture) : NULL;
    albedo.is_unknown = texture && !albedo.pixels;
    read_texture_layout(material, &albedo);
    if (!albedo.pixels || !BaseMaterial3D_get_flag(material, BaseMaterial3D_FLAG_UV1_USE_TRIPLANAR))
        return albedo;
    // A triplanar texture ignores the mesh's UVs, so its mean stands for it.
    const size_t count = (size_t)ALBEDO_SIDE * ALBEDO_SIDE;
    for (size_t k = 0; k < 3; k++) {
        float sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += (float)albedo.pixels[4 * i + k];
        albedo.color[k] *= srgb_to_linear(sum / (float)(UINT8_MAX * count));
    }
    albedo.pixels = NULL;
    return albedo;
}
