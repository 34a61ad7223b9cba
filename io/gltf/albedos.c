// Reads the base colours and metalness maps of a model's materials, and tints a breakable's interiors by
// them.
#include "gltf/model.h"
#include "math/vector.h"
#include "util/images.h"

// A colour texture is kept at no more than this many pixels a side.
#define ALBEDO_SIDE 512

// The most pixels that are decoded for one model. Any further texture tints nothing.
#define ALBEDO_PIXEL_BUDGET (1 << 27)

typedef struct albedo_reader {
    sunder_context *context;
    pool *memory;
    bool reads_metalness; // In place of base colours.
    sunder_albedo *albedos;
    const void **files; // The image of each material that has been read.
    uint64_t pixel_budget;
} albedo_reader;

// Takes the nearest pixels and no averages, so that paint and bare material do not blend into a third colour.
static sunder_result keep_small_copy(pool *memory, const rgba_image *image, sunder_albedo *albedo)
{
    uint8_t *pixels;
    size_t width = albedo->width = min_u32(image->width, ALBEDO_SIDE),
           height = albedo->height = min_u32(image->height, ALBEDO_SIDE);
    TRY(ALLOCATE(memory, pixels, 4 * width * height));
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            memcpy(pixels + 4 * (y * width + x),
                   image->pixels + 4 * (y * image->height / height * image->width + x * image->width / width),
                   4);
    albedo->pixels = pixels;
    return SUNDER_OK;
}

static sunder_result read_albedo(albedo_reader *reader, const sunder_model *model, uint32_t material)
{
    sunder_pbr_material look;
    sunder_model_get_pbr_material(model, material, &look);
    sunder_albedo *albedo = &reader->albedos[material];
    const sunder_texture *map = reader->reads_metalness ? &look.metal_rough_map : &look.color_map;
    bytes file = {look.metallic > 0 || !reader->reads_metalness ? map->data : NULL, map->bytes};
    uint32_t twin = 0;
    while (file.data && twin < model->info.material_count && reader->files[twin] != file.data)
        twin++;
    *albedo =
        file.data && twin < model->info.material_count ? reader->albedos[twin] : sunder_albedo_default();
    store3(albedo->color, reader->reads_metalness ? splat(look.metallic) : load3(look.color));
    memcpy(albedo->uv_transform, look.uv_transform, sizeof albedo->uv_transform);
    albedo->uv_set = look.uv_set;
    reader->files[material] = file.data ? (const void *)file.data : albedo;
    if (!file.data || twin < model->info.material_count)
        return SUNDER_OK;
    pool scratch = {0};
    rgba_image image;
    albedo->is_unknown =
        sio_decode_texture(reader->context, &scratch, file, &reader->pixel_budget, &image) != SUNDER_OK;
    sunder_result result = albedo->is_unknown ? SUNDER_OK : keep_small_copy(reader->memory, &image, albedo);
    sio_free_pool(&scratch);
    return result;
}

static sunder_result allocate_albedos(albedo_reader *reader, uint32_t count)
{
    TRY(ALLOCATE(reader->memory, reader->albedos, count));
    return ALLOCATE(reader->memory, reader->files, count);
}

sunder_result sio_read_albedos(sunder_context *context, pool *memory, const sunder_model *model,
                               bool reads_metalness, const sunder_albedo **albedos)
{
    albedo_reader reader = {context, memory, reads_metalness, .pixel_budget = ALBEDO_PIXEL_BUDGET};
    TRY(allocate_albedos(&reader, model->info.material_count));
    for (uint32_t i = 0; i < model->info.material_count; i++)
        TRY(read_albedo(&reader, model, i));
    *albedos = reader.albedos;
    return SUNDER_OK;
}

static sunder_result tint_by_model(albedo_reader *reader, const sunder_model *model,
                                   const sunder_breakable *breakable, sunder_vec3 *colors)
{
    uint32_t count = model ? model->info.material_count : 0;
    TRY(allocate_albedos(reader, count));
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t i = 0; sunder_breakable_get_section(breakable, i, &section); i++)
        if (section.render_material < count && !reader->files[section.render_material] &&
            sunder_breakable_get_material(breakable, section.material)->interior_kind != SUNDER_TEXTURE_PLAIN)
            TRY(read_albedo(reader, model, section.render_material));
    return sunder_breakable_tint_interiors(reader->context, breakable, reader->albedos, count, colors);
}

sunder_result sunder_model_tint_interiors(sunder_context *context, const sunder_model *model,
                                          const sunder_breakable *breakable, sunder_vec3 *colors)
{
    pool memory = {0};
    albedo_reader reader = {context, &memory, .pixel_budget = ALBEDO_PIXEL_BUDGET};
    sunder_result result = tint_by_model(&reader, model, breakable, colors);
    sio_free_pool(&memory);
    return result;
}
