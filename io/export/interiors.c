// Writes the materials of cut faces: with textures that the core makes, or as the user describes them.
#include "export/interiors.h"

#include "math/box.h"
#include "util/images.h"

// Chunks whose tints all lie within this fraction of the brightest share one colour, and get no vertex
// colours.
#define TINT_TOLERANCE 0.12

#define TRANSFORM_EXTENSION "KHR_texture_transform"

// Adds an image file and a texture of it.
static sunder_result add_image_texture(gltf_exporter *exporter, bytes file, uint32_t *texture)
{
    uint32_t view, image;
    json_t *root = exporter->writer.root;
    TRY(sio_write_view(&exporter->writer, json_object(), file.data, file.size, &view));
    TRY(sio_push(root, "images",
                 json_pack("{siss}", "bufferView", view, "mimeType", sio_image_mime_type(file)), &image));
    return sio_push(root, "textures", json_pack("{si}", "source", image), texture);
}

// Sets `first` to the colour texture of a kind. Its normal texture is the next.
static sunder_result get_generated_textures(gltf_exporter *exporter, uint32_t kind, uint32_t *first)
{
    const size_t side = SUNDER_INTERIOR_TEXTURE_SIZE;
    pool *memory = &exporter->writer.memory;
    const char *name = sunder_interior_get_info(kind)->name;
    if (!exporter->generated_textures)
        TRY(ALLOCATED(exporter->generated_textures = sio_adopt_json(memory, json_object())));
    *first = (uint32_t)get_size(exporter->generated_textures, name, SUNDER_NONE);
    if (*first != SUNDER_NONE)
        return SUNDER_OK;
    uint8_t *colors, *normals;
    bytes file;
    TRY(ALLOCATE(memory, colors, 4 * side * side));
    TRY(ALLOCATE(memory, normals, 4 * side * side));
    TRY(sunder_interior_make_textures(exporter->context, kind, side, colors, normals));
    TRY(sio_encode_jpeg(memory, &(rgba_image){colors, side, side}, &file));
    TRY(add_image_texture(exporter, file, first));
    TRY(sio_encode_jpeg(memory, &(rgba_image){normals, side, side}, &file));
    TRY(add_image_texture(exporter, file, NULL));
    return set_integer(exporter->generated_textures, name, *first);
}

static json_t *describe_tiled_slot(uint32_t texture, double repeats)
{
    return json_pack("{sis{s{s[ff]}}}", "index", texture, "extensions", TRANSFORM_EXTENSION, "scale", repeats,
                     repeats);
}

sunder_result sio_add_interior_textures(gltf_exporter *exporter, uint32_t kind, json_t *material)
{
    const sunder_interior_info *info = sunder_interior_get_info(kind);
    json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    uint32_t first;
    TRY(get_generated_textures(exporter, kind, &first));
    TRY(sio_use_extension(exporter, TRANSFORM_EXTENSION, NULL));
    TRY(set_member(pbr, "metallicFactor", json_real(info->metallic)));
    TRY(set_member(pbr, "roughnessFactor", json_real(info->roughness)));
    TRY(set_member(pbr, "baseColorTexture", describe_tiled_slot(first, info->repeats)));
    return set_member(material, "normalTexture", describe_tiled_slot(first + 1, info->repeats));
}

// Puts the user's image into a slot, unless `path` is NULL. One that cannot be read is only warned of.
static sunder_result set_user_texture(gltf_exporter *exporter, const char *path, json_t *holder,
                                      const char *slot)
{
    bytes file;
    uint32_t texture;
    if (!path)
        return SUNDER_OK;
    if (sio_read_file(exporter->context, &exporter->writer.memory, path, &file) != SUNDER_OK ||
        sio_make_gltf_image(exporter->context, &exporter->writer.memory, &file) != SUNDER_OK) {
        sio_warn(exporter->context, "%s: the interior texture is left out: %s", path,
                 sunder_error_message(exporter->context));
        return SUNDER_OK;
    }
    TRY(add_image_texture(exporter, file, &texture));
    return set_member(holder, slot, json_pack("{si}", "index", texture));
}

// Leaves the factor as it is if `value` is negative or `holder` is NULL.
static sunder_result set_user_factor(json_t *holder, const char *name, double value, double highest)
{
    return holder && value >= 0 ? set_member(holder, name, json_real(fmin(value, highest))) : SUNDER_OK;
}

static sunder_result apply_user_look(gltf_exporter *exporter, const sunder_interior_look *look,
                                     json_t *material)
{
    const sunder_interior_material *given = &look->given;
    json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    TRY(set_user_texture(exporter, look->color_texture, pbr, "baseColorTexture"));
    TRY(set_user_texture(exporter, given->metallic_roughness_texture, pbr, "metallicRoughnessTexture"));
    TRY(set_user_texture(exporter, given->normal_texture, material, "normalTexture"));
    TRY(set_user_texture(exporter, given->occlusion_texture, material, "occlusionTexture"));
    TRY(set_user_texture(exporter, given->emissive_texture, material, "emissiveTexture"));
    TRY(set_user_factor(pbr, "metallicFactor", given->metallic, 1));
    TRY(set_user_factor(pbr, "roughnessFactor", given->roughness, 1));
    TRY(set_user_factor(json_object_get(material, "normalTexture"), "scale", given->normal_scale,
                        LARGEST_INPUT));
    TRY(set_user_factor(json_object_get(material, "occlusionTexture"), "strength", given->occlusion_strength,
                        1));
    if (!(given->emissive[0] >= 0))
        return SUNDER_OK;
    return set_member(material, "emissiveFactor",
                      json_pack("[fff]", fmin(given->emissive[0], 1), fmin(fmax(given->emissive[1], 0), 1),
                                fmin(fmax(given->emissive[2], 0), 1)));
}

// Appends a copy of one of the source's materials, without its variants, and with every member that is set
// later.
static sunder_result copy_source_material(gltf_exporter *exporter, uint32_t source, uint32_t *index)
{
    json_t *root = exporter->writer.root;
    if (source >= exporter->source_material_count)
        return FAIL(exporter->context, SUNDER_INVALID_ARGUMENT,
                    "an interior's render_material is %u, and the source has %u", source,
                    exporter->source_material_count);
    json_t *material =
        json_deep_copy(json_array_get(json_object_get(root, "materials"), exporter->first_material + source));
    TRY(sio_push(root, "materials", material, index));
    json_object_del(material, MAPPINGS_KEY);
    TRY(set_member(material, "name", json_string("interior")));
    if (!json_is_object(json_object_get(material, "pbrMetallicRoughness")))
        TRY(set_member(material, "pbrMetallicRoughness", json_object()));
    return SUNDER_OK;
}

sunder_result sio_add_interior_material(gltf_exporter *exporter, uint32_t material, const float color[4],
                                        uint32_t kind, uint32_t *index)
{
    sunder_interior_look look = sunder_export_desc_get_interior(&exporter->desc, material, kind);
    json_t *root = exporter->writer.root;
    float factor[4] = {color[0], color[1], color[2], color[3]};
    if (look.given.render_material != SUNDER_NONE) {
        sunder_pbr_material copied;
        TRY(copy_source_material(exporter, look.given.render_material, index));
        sunder_model_get_pbr_material(exporter->desc.source, look.given.render_material, &copied);
        store3(factor, load3(copied.color));
        const json_t *pbr = json_object_get(
                         item_at(exporter->desc.source, "materials", look.given.render_material),
                         "pbrMetallicRoughness"),
                     *alpha = json_array_get(json_object_get(pbr, "baseColorFactor"), 3);
        factor[3] = alpha ? (float)clamp(json_number_value(alpha), 0, 1) : 1;
    } else {
        TRY(sio_push(root, "materials",
                     json_pack("{sss{sfsf}ss*}", "name", "interior", "pbrMetallicRoughness", "metallicFactor",
                               0.0, "roughnessFactor", color[3] < 1 ? 0.15 : 0.9, "alphaMode",
                               color[3] < 1 ? "BLEND" : NULL),
                     index));
    }
    json_t *json = json_array_get(json_object_get(root, "materials"), *index);
    if (look.kind != SUNDER_TEXTURE_PLAIN)
        TRY(sio_add_interior_textures(exporter, look.kind, json));
    if (look.kind != SUNDER_TEXTURE_PLAIN && exporter->breakable)
        store3(factor, exporter->tints.materials[material].color);
    TRY(set_member(json_object_get(json, "pbrMetallicRoughness"), "baseColorFactor",
                   sio_json_floats(factor, 4)));
    return apply_user_look(exporter, &look, json);
}

sunder_result sio_tint_interiors(gltf_exporter *exporter)
{
    interior_tints *tints = &exporter->tints;
    const sunder_breakable *breakable = tints->breakable = exporter->breakable;
    box *ranges;
    TRY(ALLOCATE(&exporter->writer.memory, tints->chunks, exporter->info->chunk_count));
    TRY(ALLOCATE(&exporter->writer.memory, tints->materials, exporter->info->material_count));
    TRY(ALLOCATE(&exporter->writer.memory, ranges, exporter->info->material_count));
    TRY(sunder_model_tint_interiors(exporter->context, exporter->desc.source, breakable, tints->chunks));
    for (uint32_t i = 0; i < exporter->info->material_count; i++)
        ranges[i] = empty_box();
    for (uint32_t i = 0; i < exporter->info->chunk_count; i++) {
        box *range = &ranges[sunder_breakable_get_chunk(breakable, i)->material];
        *range = box_including(*range, to_dvec3(tints->chunks[i]));
    }
    for (uint32_t i = 0; i < exporter->info->material_count; i++) {
        const sunder_material *material = sunder_breakable_get_material(breakable, i);
        if (ranges[i].min.x > ranges[i].max.x ||
            sunder_export_desc_get_interior(&exporter->desc, i, material->interior_kind).kind ==
                SUNDER_TEXTURE_PLAIN)
            ranges[i].min = ranges[i].max = load3(material->interior_color);
        bool varies = box_max_extent(ranges[i]) > TINT_TOLERANCE * max_component(ranges[i].max);
        tints->materials[i] = (struct material_tint){varies ? ranges[i].max : box_centre(ranges[i]), varies};
    }
    return SUNDER_OK;
}

bool sio_get_chunk_tint(const gltf_exporter *exporter, uint32_t chunk, uint8_t color[4])
{
    const interior_tints *tints = &exporter->tints;
    const sunder_chunk *record = sunder_breakable_get_chunk(exporter->breakable, chunk);
    const struct material_tint *shared = &tints->materials[record->material];
    if (!shared->varies)
        return false;
    if (exporter->breakable != tints->breakable)
        chunk = sunder_breakable_find_chunk(tints->breakable, record->centre, record->material);
    for (unsigned k = 0; k < 3; k++) {
        double full = component(shared->color, k),
               own = chunk == SUNDER_NONE ? full : component(to_dvec3(tints->chunks[chunk]), k);
        color[k] = (uint8_t)(full > 0 ? UINT8_MAX * own / full + 0.5 : 0);
    }
    color[3] = UINT8_MAX;
    return true;
}
