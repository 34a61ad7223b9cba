// Embeds a glTF's images in buffer views, and removes the missing ones from its materials.
#include "gltf/read.h"
#include "util/images.h"

// The budget that a child process for converting an image takes, in bytes.
#define CONVERSION_COST (1 << 19)

// Takes the place of a missing image.
static const uint8_t WHITE_PIXEL[] = {255, 255, 255};

void sio_report_missing_image(loader *load, const char *name)
{
    load->model->info.missing_image_count++;
    sio_warn(load->context, "%s: texture \"%.300s\" is left out: %s", load->path, name,
             sunder_error_message(load->context));
}

// The missing image that a texture uses, or SIZE_MAX.
static size_t find_missing_image(const sunder_model *model, json_t *texture, const bool *missing)
{
    size_t count = list_size(model, "images"), source = get_size(texture, "source", SIZE_MAX);
    const char *name;
    json_t *extension;
    json_object_foreach (json_object_get(texture, "extensions"), name, extension) {
        size_t image = get_size(extension, "source", SIZE_MAX);
        if (image < count && missing[image])
            return image;
    }
    return source < count && missing[source] ? source : SIZE_MAX;
}

// Removes the texture slots that use a missing image. Materials and extensions all name slots "...Texture".
static void remove_missing_slots(const sunder_model *model, json_t *object, const bool *missing)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (object, next, key, value) {
        json_t *texture = referenced_item(model, "textures", value, "index");
        if (strstr(key, "Texture") && find_missing_image(model, texture, missing) != SIZE_MAX)
            json_object_del(object, key);
        else if (strcmp(key, "extras") != 0)
            remove_missing_slots(model, value, missing);
    }
}

// A missing image has become a white PNG, so its textures also lose their extensions for other formats.
static sunder_result remove_missing_references(const sunder_model *model, const bool *missing)
{
    size_t i;
    json_t *item;
    json_array_foreach (get_list(model, "textures"), i, item) {
        size_t image = find_missing_image(model, item, missing);
        if (image != SIZE_MAX) {
            json_object_del(item, "extensions");
            TRY(set_integer(item, "source", image));
        }
    }
    json_array_foreach (get_list(model, "materials"), i, item)
        remove_missing_slots(model, item, missing);
    return SUNDER_OK;
}

// Moves an image into a buffer view, in a format that glTF allows. Sets `missing` if it cannot be read.
static sunder_result embed_image(loader *load, json_t *image, size_t index, bool *missing)
{
    const char *uri = get_string(image, "uri");
    uint32_t view = (uint32_t)get_size(image, "bufferView", SUNDER_NONE);
    bytes contents = get_view(load->model, view), original = contents;
    CHECK(load->context, json_is_object(image) && (*uri || contents.data),
          "image %zu has neither a uri nor a buffer view", index);
    uint64_t pixels = 0;
    sunder_result result = *uri ? sio_read_uri(load, uri, &contents) : SUNDER_OK;
    result = result == SUNDER_OK ? sio_check_image(load->context, contents, &pixels) : result;
    if (result == SUNDER_OK && !sio_image_mime_type(contents)) {
        TRY(sio_spend_budget(load, CONVERSION_COST + 4 * pixels));
        result = sio_make_gltf_image(load->context, &load->model->memory, &contents);
    }
    if (result == SUNDER_OUT_OF_MEMORY)
        return result;
    if ((*missing = result != SUNDER_OK)) {
        sio_report_missing_image(load, *uri && !is_data_uri(uri) ? uri : get_string(image, "name"));
        TRY(sio_encode_png(&load->model->memory, WHITE_PIXEL, 1, 1, 3, 8, &contents));
    }
    if (contents.data != original.data)
        TRY(sio_add_view(load->model, contents, 0, &view));
    json_object_del(image, "uri");
    TRY(set_integer(image, "bufferView", view));
    return set_member(image, "mimeType", json_string(sio_image_mime_type(contents)));
}

sunder_result sio_embed_images(loader *load)
{
    size_t i;
    json_t *image;
    bool *missing;
    TRY(ALLOCATE(&load->scratch, missing, list_size(load->model, "images")));
    json_array_foreach (get_list(load->model, "images"), i, image)
        TRY(embed_image(load, image, i, &missing[i]));
    return load->model->info.missing_image_count ? remove_missing_references(load->model, missing)
                                                 : SUNDER_OK;
}
