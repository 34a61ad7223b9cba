// Writes an imported material as a metallic-roughness one, with its textures.
#include "import/textures.h"

enum {
    GL_REPEAT = 10497,
    GL_CLAMP_TO_EDGE = 33071
};

source_material sio_plain_material(const char *name)
{
    source_material material = {.name = name, .has_default_color = true};
    for (int i = 0; i < CHANNEL_COUNT; i++)
        material.channels[i] = (source_channel){.map.scale = {1, 1}, .map_factor = splat(1)};
    material.channels[CHANNEL_COLOR].value = splat(0.8);
    material.channels[CHANNEL_ROUGHNESS].value = material.channels[CHANNEL_OPACITY].value = splat(1);
    return material;
}

sunder_result sio_set_extension(sunder_model *model, json_t *object, const char *name, json_t *value)
{
    TRY(set_extension(object, name, value));
    json_t *used;
    size_t i;
    json_array_foreach (get_list(model, "extensionsUsed"), i, used)
        if (strcmp(json_string_value(used), name) == 0)
            return SUNDER_OK;
    return sio_push(model->root, "extensionsUsed", json_string(name), NULL);
}

// A number that is not finite becomes 0.
static double saturate(double value)
{
    return value > 0 ? fmin(value, 1) : 0;
}

static sunder_result add_texture(importer *import, uint32_t image, const bool clamps[2], uint32_t *index)
{
    json_t *root = import->load->model->root;
    const char *key = LABEL("%u %d %d", image, clamps[0], clamps[1]);
    *index = (uint32_t)get_size(import->textures, key, SIZE_MAX);
    if (*index != SUNDER_NONE)
        return SUNDER_OK;
    json_t *texture = json_pack("{si}", "source", image);
    TRY(sio_push(root, "textures", texture, index));
    if (clamps[0] || clamps[1]) {
        uint32_t sampler;
        TRY(sio_push(root, "samplers",
                     json_pack("{sisi}", "wrapS", clamps[0] ? GL_CLAMP_TO_EDGE : GL_REPEAT, "wrapT",
                               clamps[1] ? GL_CLAMP_TO_EDGE : GL_REPEAT),
                     &sampler));
        TRY(set_integer(texture, "sampler", sampler));
    }
    return set_integer(import->textures, key, *index);
}

// glTF's V points down, so the map's origin is at V = 1, and the same rotation turns the other way.
static sunder_result set_uv_transform(sunder_model *model, const source_map *map, json_t *slot)
{
    dvec2 size = map->scale, offset = {map->offset.x - sin(map->rotation) * size.y,
                                       1 - map->offset.y - cos(map->rotation) * size.y};
    bool is_identity = size.x == 1 && size.y == 1 && offset.x == 0 && offset.y == 0 && map->rotation == 0;
    // Some exporters write a scale of 0 for none.
    if (is_identity || (size.x == 0 && size.y == 0) || !isfinite(size.x + size.y + offset.x + offset.y))
        return SUNDER_OK;
    return sio_set_extension(model, slot, "KHR_texture_transform",
                             json_pack("{s[ff]s[ff]sf}", "offset", offset.x, offset.y, "scale", size.x,
                                       size.y, "rotation", map->rotation));
}

// Sets `holder[name]` to a use of `image`, unless that is SUNDER_NONE.
static sunder_result set_slot(importer *import, uint32_t image, const source_map *map, json_t *holder,
                              const char *name)
{
    uint32_t texture;
    if (image == SUNDER_NONE)
        return SUNDER_OK;
    TRY(add_texture(import, image, map->clamps, &texture));
    json_t *slot = json_pack("{si}", "index", texture);
    TRY(set_member(holder, name, slot));
    TRY(map->uv_set ? set_integer(slot, "texCoord", map->uv_set) : SUNDER_OK);
    return set_uv_transform(import->load->model, map, slot);
}

static dvec3 get_factor(const source_channel *channel, bool has_map)
{
    return has_map ? channel->map_factor : channel->value;
}

static sunder_result write_color(importer *import, const source_material *source, json_t *material)
{
    const source_channel *color = &source->channels[CHANNEL_COLOR],
                         *opacity = &source->channels[CHANNEL_OPACITY];
    packed_image image;
    TRY(sio_import_color_image(import, color->map.path, opacity->map.path, &image));
    dvec3 tint = get_factor(color, image.has_map[0]);
    double alpha = saturate(get_factor(opacity, opacity->map.path).y);
    // Exporters disagree on which way transparency counts, and nobody means a model to be invisible.
    alpha = alpha > 0 ? alpha : 1;
    json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    TRY(set_member(pbr, "baseColorFactor",
                   json_pack("[ffff]", saturate(tint.x), saturate(tint.y), saturate(tint.z), alpha)));
    if (alpha < 1 || image.alpha_mode)
        TRY(set_member(material, "alphaMode", json_string(alpha < 1 ? "BLEND" : image.alpha_mode)));
    if (source->transmission > 0)
        TRY(sio_set_extension(import->load->model, material, "KHR_materials_transmission",
                              json_pack("{sf}", "transmissionFactor", saturate(source->transmission))));
    return set_slot(import, image.index, image.has_map[0] ? &color->map : &opacity->map, pbr,
                    "baseColorTexture");
}

static sunder_result write_surface(importer *import, const source_material *source, json_t *pbr)
{
    const source_channel *roughness = &source->channels[CHANNEL_ROUGHNESS],
                         *metalness = &source->channels[CHANNEL_METALNESS];
    packed_image image = {.index = SUNDER_NONE};
    if (!source->has_glossiness && !metalness->map.path && !(metalness->value.x > 0)) {
        // A grey map serves as it is, since a factor of 0 cancels its blue.
        TRY(sio_import_image(import, roughness->map.path, &image.index));
        image.has_map[0] = image.index != SUNDER_NONE;
    } else {
        TRY(sio_import_surface_image(import, roughness->map.path, metalness->map.path, source->has_glossiness,
                                     &image));
    }
    double factor = saturate(get_factor(roughness, image.has_map[0]).x);
    TRY(set_member(pbr, "metallicFactor", json_real(saturate(get_factor(metalness, image.has_map[1]).x))));
    TRY(set_member(pbr, "roughnessFactor",
                   json_real(source->has_glossiness && !image.has_map[0] ? 1 - factor : factor)));
    return set_slot(import, image.index, image.has_map[0] ? &roughness->map : &metalness->map, pbr,
                    "metallicRoughnessTexture");
}

static sunder_result write_emission(importer *import, const source_channel *emission, json_t *material)
{
    uint32_t image;
    TRY(sio_import_image(import, emission->map.path, &image));
    dvec3 color = get_factor(emission, image != SUNDER_NONE);
    double strength = is_in_range(color) ? fmax(max_component(color), 1) : 1;
    TRY(set_member(material, "emissiveFactor",
                   json_pack("[fff]", saturate(color.x / strength), saturate(color.y / strength),
                             saturate(color.z / strength))));
    if (strength > 1)
        TRY(sio_set_extension(import->load->model, material, "KHR_materials_emissive_strength",
                              json_pack("{sf}", "emissiveStrength", strength)));
    return set_slot(import, image, &emission->map, material, "emissiveTexture");
}

static sunder_result write_normals(importer *import, const source_channel *normals, json_t *material)
{
    uint32_t image;
    TRY((normals->map.may_be_heights ? sio_import_bump_image : sio_import_image)(import, normals->map.path,
                                                                                 &image));
    TRY(set_slot(import, image, &normals->map, material, "normalTexture"));
    if (image == SUNDER_NONE || normals->map_factor.x == 1 || !is_in_range(normals->map_factor))
        return SUNDER_OK;
    return set_member(json_object_get(material, "normalTexture"), "scale", json_real(normals->map_factor.x));
}

static sunder_result add_material(importer *import, const source_material *source, uint32_t *index)
{
    json_t *material = json_pack("{sos{}}", "name", sio_json_string(source->name), "pbrMetallicRoughness");
    TRY(sio_push(import->load->model->root, "materials", material, index));
    TRY(write_color(import, source, material));
    TRY(write_surface(import, source, json_object_get(material, "pbrMetallicRoughness")));
    TRY(write_normals(import, &source->channels[CHANNEL_NORMAL], material));
    TRY(write_emission(import, &source->channels[CHANNEL_EMISSION], material));
    const source_map *occlusion = &source->channels[CHANNEL_OCCLUSION].map;
    uint32_t image;
    TRY(sio_import_image(import, occlusion->path, &image));
    return set_slot(import, image, occlusion, material, "occlusionTexture");
}

sunder_result sio_assign_material(importer *import, const source_material *material, int64_t id,
                                  const struct aiMesh *mesh, json_t *primitive)
{
    // One material may become several, to suit each mesh. glTF forbids a texture on a mesh without its UVs.
    source_material fitted = *material;
    char uv_sets[CHANNEL_COUNT + 1] = {0};
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        source_map *map = &fitted.channels[i].map;
        if (map->uv_set >= AI_MAX_NUMBER_OF_TEXTURECOORDS || !mesh->mTextureCoords[map->uv_set])
            map->uv_set = 0;
        map->path = mesh->mTextureCoords[0] ? map->path : NULL;
        uv_sets[i] = (char)(map->path ? '0' + map->uv_set : '-');
    }
    bool is_white = material->has_default_color && mesh->mColors[0];
    if (is_white)
        fitted.channels[CHANNEL_COLOR].value = splat(1);
    const char *key = LABEL("%lld %s %d", (long long)id, uv_sets, is_white);
    uint32_t index = (uint32_t)get_size(import->materials, key, SIZE_MAX);
    if (index == SUNDER_NONE) {
        TRY(add_material(import, &fitted, &index));
        TRY(set_integer(import->materials, key, index));
    }
    return set_integer(primitive, "material", index);
}
