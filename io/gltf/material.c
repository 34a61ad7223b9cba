// Reads a glTF material as plain values for a renderer.
#include "gltf/model.h"

#include <math.h>

#define GL_NEAREST 9728
#define GL_REPEAT 10497

static float to_float(const json_t *value, float fallback)
{
    return json_is_number(value) ? (float)fmin(fmax(json_number_value(value), -1e9), 1e9) : fallback;
}

static void read_floats(const json_t *list, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = to_float(json_array_get(list, i), values[i]);
}

static void read_uv_transform(const json_t *slot, sunder_pbr_material *result)
{
    const json_t *uv_transform = get_extension(slot, "KHR_texture_transform");
    float offset[2] = {0, 0}, scale[2] = {1, 1},
          angle = to_float(json_object_get(uv_transform, "rotation"), 0);
    read_floats(json_object_get(uv_transform, "offset"), offset, 2);
    read_floats(json_object_get(uv_transform, "scale"), scale, 2);
    float c = cosf(angle), s = sinf(angle);
    const float columns[6] = {c * scale[0], -s * scale[0], s * scale[1], c * scale[1], offset[0], offset[1]};
    memcpy(result->uv_transform, columns, sizeof columns);
    result->uv_set =
        (uint32_t)(get_size(uv_transform, "texCoord", get_size(slot, "texCoord", 0)) % SUNDER_MAX_UV_SETS);
}

static void read_texture(const sunder_model *model, const json_t *slot, sunder_pbr_material *result,
                         sunder_texture *map)
{
    const json_t *texture = referenced_item(model, "textures", slot, "index");
    const json_t *sampler = referenced_item(model, "samplers", texture, "sampler");
    size_t image =
        get_size(texture, "source", get_size(get_extension(texture, "EXT_texture_webp"), "source", SIZE_MAX));
    bytes file = referenced_view(model, item_at(model, "images", image));
    *map = (sunder_texture){
        file.data,
        file.size,
        {(uint32_t)get_size(sampler, "wrapS", GL_REPEAT), (uint32_t)get_size(sampler, "wrapT", GL_REPEAT)},
        get_size(sampler, "magFilter", 0) == GL_NEAREST};
    if (file.data)
        read_uv_transform(slot, result);
}

static void read_material(const sunder_model *model, const json_t *material, sunder_pbr_material *result)
{
    const json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    float transmission = to_float(
        json_object_get(get_extension(material, "KHR_materials_transmission"), "transmissionFactor"), 0);
    bool masked = strcmp(get_string(material, "alphaMode"), "MASK") == 0,
         blended = strcmp(get_string(material, "alphaMode"), "BLEND") == 0;
    read_floats(json_object_get(pbr, "baseColorFactor"), result->color, 4);
    read_floats(json_object_get(material, "emissiveFactor"), result->emissive, 3);
    result->color[3] = (masked || blended ? result->color[3] : 1) * (1 - 0.7f * transmission);
    result->blended = blended || transmission > 0;
    result->alpha_cutoff =
        masked ? to_float(json_object_get(material, "alphaCutoff"), 0.5f) * (1 - 0.7f * transmission) : 0;
    result->metallic = to_float(json_object_get(pbr, "metallicFactor"), pbr ? 1 : 0);
    result->roughness = to_float(json_object_get(pbr, "roughnessFactor"), 1);
    result->normal_scale = to_float(json_object_get(json_object_get(material, "normalTexture"), "scale"), 1);
    // An unlit material has a colour only, and a matt surface is the nearest to that.
    if (get_extension(material, "KHR_materials_unlit")) {
        result->metallic = 0;
        result->roughness = 1;
    }
    read_texture(model, json_object_get(material, "emissiveTexture"), result, &result->emissive_map);
    read_texture(model, json_object_get(material, "normalTexture"), result, &result->normal_map);
    read_texture(model, json_object_get(pbr, "metallicRoughnessTexture"), result, &result->metal_rough_map);
    read_texture(model, json_object_get(pbr, "baseColorTexture"), result, &result->color_map);
}

sunder_pbr_material sunder_pbr_material_default(void)
{
    return (sunder_pbr_material){
        {1, 1, 1, 1}, .roughness = 0.85f, .uv_transform = {1, 0, 0, 1, 0, 0}, .normal_scale = 1};
}

void sunder_model_get_pbr_material(const sunder_model *model, uint32_t material, sunder_pbr_material *result)
{
    *result = sunder_pbr_material_default();
    if (model && material < model->info.material_count)
        read_material(model, item_at(model, "materials", material), result);
}
