// Collects the materials of a wardrobe's models, with their textures, in one model without duplicates.
#include "rigged/rigged.h"
#include "util/images.h"

// Finds an equal item in a list, or else appends `item`. Takes ownership of `item`.
static sunder_result intern_json(sunder_model *library, const char *list, json_t *item, uint32_t *index)
{
    for (*index = 0; *index < list_size(library, list); ++*index) {
        if (json_equal(item, item_at(library, list, *index))) {
            json_decref(item);
            return SUNDER_OK;
        }
    }
    return sio_push(library->root, list, item, index);
}

// Finds or adds the library's copy of an item of the source's `list`, with all that the item refers to.
static sunder_result intern_item(sunder_model *library, const sunder_model *source, const char *list,
                                 size_t source_index, uint32_t *index);

// Interns the item of the source's `list` that `object[key]` refers to, and updates that index.
static sunder_result intern_reference(sunder_model *library, const sunder_model *source, json_t *object,
                                      const char *key, const char *list)
{
    uint32_t index;
    if (!json_object_get(object, key))
        return SUNDER_OK;
    TRY(intern_item(library, source, list, get_size(object, key, 0), &index));
    return set_integer(object, key, index);
}

// Interns a material's textures, or a texture's sampler and image, also within extensions.
static sunder_result intern_references(sunder_model *library, const sunder_model *source, json_t *value,
                                       bool in_material)
{
    const char *key;
    json_t *child;
    if (!in_material) {
        TRY(intern_reference(library, source, value, "sampler", "samplers"));
        TRY(intern_reference(library, source, value, "source", "images"));
    }
    json_object_foreach (value, key, child) {
        if (in_material && strstr(key, "Texture"))
            TRY(intern_reference(library, source, child, "index", "textures"));
        if (strcmp(key, "extras") != 0)
            TRY(intern_references(library, source, child, in_material));
    }
    return SUNDER_OK;
}

static sunder_result intern_image_view(sunder_model *library, bytes contents, json_t *image)
{
    uint32_t view = 0;
    while (view < library->views.size / sizeof(bytes) &&
           (get_view(library, view).size != contents.size ||
            (contents.size && memcmp(get_view(library, view).data, contents.data, contents.size) != 0)))
        view++;
    TRY(view < library->views.size / sizeof(bytes) ? SUNDER_OK : sio_add_view(library, contents, 0, &view));
    return set_integer(image, "bufferView", view);
}

// Copies an item of the source's `list` for the library, and interns all that it refers to but material
// variants.
static sunder_result copy_item(sunder_model *library, const sunder_model *source, const char *list,
                               size_t source_index, json_t **copy)
{
    const json_t *original = item_at(source, list, source_index);
    bool material = strcmp(list, "materials") == 0;
    json_t *item = json_is_object(original) ? json_deep_copy(original)
                   : material               ? sio_describe_default_material("default")
                                            : json_object();
    TRY(ALLOCATED(*copy = sio_adopt_json(&library->memory, item)));
    if (strcmp(list, "images") == 0)
        return intern_image_view(library, referenced_view(source, item), item);
    return material || strcmp(list, "textures") == 0 ? intern_references(library, source, item, material)
                                                     : SUNDER_OK;
}

static sunder_result intern_item(sunder_model *library, const sunder_model *source, const char *list,
                                 size_t source_index, uint32_t *index)
{
    json_t *item;
    TRY(copy_item(library, source, list, source_index, &item));
    json_object_del(item, MAPPINGS_KEY);
    return intern_json(library, list, json_incref(item), index);
}

// Materials that look alike stay apart if their variants do not.
static sunder_result intern_with_variants(sunder_model *library, const rigged_model *source,
                                          uint32_t material, uint32_t *index)
{
    size_t i;
    json_t *item, *mapping;
    TRY(copy_item(library, source->model, "materials", material, &item));
    TRY(sio_renumber_variants(item, source->variants));
    json_array_foreach (json_object_get(item, MAPPINGS_KEY), i, mapping)
        TRY(intern_reference(library, source->model, mapping, "material", "materials"));
    return intern_json(library, "materials", json_incref(item), index);
}

sunder_result sio_intern_material(sunder_wardrobe *wardrobe, rigged_model *source, uint32_t material,
                                  uint32_t *index)
{
    if (!source->materials[material]) {
        TRY(intern_with_variants(wardrobe->material_library, source, material, index));
        source->materials[material] = *index + 1;
        wardrobe->material_library->info.material_count = list_size(wardrobe->material_library, "materials");
    }
    *index = source->materials[material] - 1;
    return SUNDER_OK;
}

sunder_result sio_add_interior_image(sunder_context *context, sunder_wardrobe *wardrobe, const char *path,
                                     const float color[4], const char **name)
{
    sunder_model *library = wardrobe->material_library;
    bytes file;
    uint32_t index;
    if (sio_read_file(context, &library->memory, path, &file) != SUNDER_OK ||
        sio_make_gltf_image(context, &library->memory, &file) != SUNDER_OK) {
        sio_warn(context, "%s: the interior texture is left out: %s", path, sunder_error_message(context));
        return SUNDER_OK;
    }
    json_t *image =
        sio_adopt_json(&library->memory, json_pack("{ss}", "mimeType", sio_image_mime_type(file)));
    TRY(ALLOCATED(image));
    TRY(intern_image_view(library, file, image));
    TRY(intern_json(library, "images", json_incref(image), &index));
    TRY(intern_json(library, "textures", json_pack("{si}", "source", index), &index));
    TRY(ALLOCATED(*name = sio_format(&library->memory, "interior_%u", list_size(library, "materials"))));
    TRY(sio_push(library->root, "materials",
                 json_pack("{sss{sos{si}sfsf}}", "name", *name, "pbrMetallicRoughness", "baseColorFactor",
                           sio_json_floats(color, 4), "baseColorTexture", "index", index, "metallicFactor",
                           0.0, "roughnessFactor",
                           (double)sunder_interior_get_info(SUNDER_TEXTURE_MUSCLE)->roughness),
                 NULL));
    library->info.material_count = list_size(library, "materials");
    return SUNDER_OK;
}

sunder_result sio_copy_notices(sunder_model *library, const sunder_model *source)
{
    size_t i;
    json_t *name, *asset = get_list(library, "asset");
    uint32_t index;
    json_array_foreach (get_list(source, "extensionsRequired"), i, name)
        TRY(intern_json(library, "extensionsRequired", json_incref(name), &index));
    const char *known = get_string(asset, "copyright"),
               *notice = get_string(get_list(source, "asset"), "copyright");
    if (strstr(known, notice))
        return SUNDER_OK;
    return set_member(asset, "copyright", json_sprintf("%s%s%s", known, *known ? "; " : "", notice));
}
