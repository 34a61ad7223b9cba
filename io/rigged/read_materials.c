// Collects the materials of a wardrobe's models, with their textures, in one model without duplicates.
#include "rigged/rigged.h"

// Takes an item over, and adds it unless the list has its like.
static sunder_result intern(sunder_model *looks, const char *list, json_t *item, uint32_t *index)
{
    for (*index = 0; *index < json_array_size(list_of(looks, list)); ++*index) {
        if (json_equal(item, item_at(looks, list, *index))) {
            json_decref(item);
            return SUNDER_OK;
        }
    }
    return sio_push(looks->root, list, item, index);
}

static sunder_result share_item(sunder_model *looks, const sunder_model *source, const char *list, size_t own,
                                uint32_t *shared);

static sunder_result share_reference(sunder_model *looks, const sunder_model *source, json_t *object,
                                     const char *key, const char *list)
{
    uint32_t index;
    if (!json_object_get(object, key))
        return SUNDER_OK;
    TRY(share_item(looks, source, list, size_of(object, key, 0), &index));
    return set_integer(object, key, index);
}

// Materials refer to textures, and those to samplers and images, in their extensions too.
static sunder_result share_references(sunder_model *looks, const sunder_model *source, json_t *value,
                                      bool in_material)
{
    const char *key;
    json_t *child;
    TRY(in_material ? SUNDER_OK : share_reference(looks, source, value, "sampler", "samplers"));
    TRY(in_material ? SUNDER_OK : share_reference(looks, source, value, "source", "images"));
    json_object_foreach (value, key, child) {
        TRY(in_material && strstr(key, "Texture") ? share_reference(looks, source, child, "index", "textures")
                                                  : SUNDER_OK);
        TRY(strcmp(key, "extras") != 0 ? share_references(looks, source, child, in_material) : SUNDER_OK);
    }
    return SUNDER_OK;
}

static sunder_result share_image(sunder_model *looks, bytes contents, json_t *image)
{
    uint32_t view = 0;
    while (view < looks->views.size / sizeof(bytes) &&
           (view_at(looks, view).size != contents.size ||
            (contents.size && memcmp(view_at(looks, view).data, contents.data, contents.size) != 0)))
        view++;
    TRY(view < looks->views.size / sizeof(bytes) ? SUNDER_OK : sio_add_view(looks, contents, 0, &view));
    return set_integer(image, "bufferView", view);
}

static sunder_result share_item(sunder_model *looks, const sunder_model *source, const char *list, size_t own,
                                uint32_t *shared)
{
    const json_t *given = item_at(source, list, own);
    bool material = strcmp(list, "materials") == 0;
    json_t *item =
        json_is_object(given) ? json_deep_copy(given)
        : material ? json_pack("{sss{sf}}", "name", "default", "pbrMetallicRoughness", "metallicFactor", 0.0)
                   : json_object();
    sunder_result result =
        strcmp(list, "images") == 0
            ? share_image(looks, view_at(source, size_of(item, "bufferView", SIZE_MAX)), item)
        : material || strcmp(list, "textures") == 0 ? share_references(looks, source, item, material)
                                                    : SUNDER_OK;
    if (result != SUNDER_OK)
        json_decref(item);
    return result == SUNDER_OK ? intern(looks, list, item, shared) : result;
}

sunder_result sio_share_material(sunder_wardrobe *wardrobe, rigged_model *source, uint32_t own,
                                 uint32_t *shared)
{
    if (!source->materials[own]) {
        TRY(share_item(wardrobe->looks, source->model, "materials", own, shared));
        source->materials[own] = *shared + 1;
        wardrobe->looks->info.material_count =
            (uint32_t)json_array_size(list_of(wardrobe->looks, "materials"));
    }
    *shared = source->materials[own] - 1;
    return SUNDER_OK;
}

sunder_result sio_share_notices(sunder_model *looks, const sunder_model *source)
{
    size_t i;
    json_t *name, *asset = list_of(looks, "asset");
    uint32_t index;
    json_array_foreach (list_of(source, "extensionsRequired"), i, name)
        TRY(intern(looks, "extensionsRequired", json_incref(name), &index));
    const char *known = text_of(asset, "copyright"), *own = text_of(list_of(source, "asset"), "copyright");
    return strstr(known, own)
               ? SUNDER_OK
               : STORED(json_object_set_new(asset, "copyright",
                                            json_sprintf("%s%s%s", known, *known ? "; " : "", own)));
}
