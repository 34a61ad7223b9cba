// Keeps the models that parts come from, and one list of their materials.
#include "rigged/rigged.h"

#include <sys/stat.h>

sunder_result sunder_wardrobe_create(sunder_context *context, const sunder_load_desc *desc,
                                     sunder_wardrobe **wardrobe)
{
    if (!context || !wardrobe)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_wardrobe_create: an argument is NULL");
    sunder_load_desc options = desc ? *desc : sunder_load_desc_default();
    sunder_wardrobe *made = calloc(1, sizeof *made);
    if (!made || !(made->looks = calloc(1, sizeof *made->looks)) ||
        !(made->looks->root = json_pack("{s{}}", "asset"))) {
        sunder_wardrobe_destroy(made);
        return FAIL(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    }
    made->desc = options;
    *wardrobe = made;
    return SUNDER_OK;
}

static void free_model(rigged_model *own)
{
    sunder_physics_asset_destroy(own->physics);
    sunder_skeleton_destroy(own->skeleton);
    sunder_model_destroy(own->model);
}

void sunder_wardrobe_destroy(sunder_wardrobe *wardrobe)
{
    if (!wardrobe)
        return;
    for (size_t i = 0; i < wardrobe->models.size / sizeof(rigged_model); i++)
        free_model((rigged_model *)wardrobe->models.data + i);
    free(wardrobe->models.data);
    sunder_model_destroy(wardrobe->looks);
    free(wardrobe);
}

const sunder_model *sunder_wardrobe_get_looks(const sunder_wardrobe *wardrobe)
{
    return wardrobe ? wardrobe->looks : NULL;
}

void sunder_wardrobe_hint_at_units(sunder_context *context, const sunder_wardrobe *wardrobe)
{
    for (size_t i = 0; wardrobe && i < wardrobe->models.size / sizeof(rigged_model); i++) {
        const sunder_model *model = ((const rigged_model *)wardrobe->models.data)[i].model;
        sunder_model_hint_at_units(context, model, model->info.meshes, model->info.mesh_count);
    }
}

// Takes an item over, and adds it unless the list has its like.
static sunder_result intern(sunder_model *looks, const char *list, json_t *item, uint32_t *index)
{
    for (*index = 0; *index < json_array_size(list_of(looks, list)); ++*index) {
        if (json_equal(item, json_array_get(list_of(looks, list), *index))) {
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
    return STORED(json_object_set_new(object, key, json_integer(index)));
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
    return STORED(json_object_set_new(image, "bufferView", json_integer(view)));
}

static sunder_result share_item(sunder_model *looks, const sunder_model *source, const char *list, size_t own,
                                uint32_t *shared)
{
    const json_t *given = json_array_get(list_of(source, list), own);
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

static sunder_result share_notices(sunder_model *looks, const sunder_model *source)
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

static sunder_result study_model(loader *load, sunder_wardrobe *wardrobe, rigged_model *source)
{
    CHECK(load->context, source->model->info.node_count && !source->model->breakable,
          "it has no nodes to make a part of");
    TRY(ALLOCATE(&source->model->memory, source->materials, source->model->info.material_count + 1));
    TRY(ALLOCATE(&source->model->memory, source->taken, source->model->info.node_count));
    TRY(sio_read_skeleton(load, source));
    TRY(sio_read_physics(load, source));
    TRY(share_notices(wardrobe->looks, source->model));
    return sio_append(&wardrobe->models, source, sizeof *source);
}

// However each is spelled, so that what a config bakes does not depend on that.
static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static sunder_result find_model(loader *load, sunder_wardrobe *wardrobe, rigged_model **found)
{
    size_t index = 0, count = wardrobe->models.size / sizeof **found;
    while (index < count &&
           !is_same_file(((rigged_model *)wardrobe->models.data)[index].model->path, load->path))
        index++;
    if (index == count) {
        rigged_model source = {0};
        TRY(sunder_model_load(load->context, load->path, &wardrobe->desc, &source.model));
        load->model = source.model;
        sunder_result result = study_model(load, wardrobe, &source);
        if (result != SUNDER_OK)
            free_model(&source);
        TRY(within(load->context, load->path, result));
    }
    *found = (rigged_model *)wardrobe->models.data + index;
    load->model = (*found)->model;
    return SUNDER_OK;
}

// Both paths and names may hold colons, so this splits where a file's name ends.
static const char *split_reference(char *path)
{
    struct stat status;
    char *colon = stat(path, &status) == 0 ? NULL : strchr(path, ':');
    for (; colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        if (stat(path, &status) == 0 || !strchr(colon + 1, ':'))
            return colon + 1;
        *colon = ':';
    }
    return NULL;
}

sunder_result sio_find_model(loader *load, sunder_wardrobe *wardrobe, const char *reference,
                             rigged_model **found, const char **names)
{
    char *path = sio_format(&load->scratch, "%s", reference);
    TRY(within(load->context, reference, ALLOCATED(load->path = path)));
    *names = split_reference(path);
    return find_model(load, wardrobe, found);
}

static sunder_result take_part(loader *load, sunder_wardrobe *wardrobe, const char *reference, bool clips,
                               sunder_part **part)
{
    rigged_model *source;
    const char *names;
    TRY(sio_find_model(load, wardrobe, reference, &source, &names));
    return within(load->context, load->path, sio_read_part(load, wardrobe, source, names, clips, part));
}

sunder_result sunder_wardrobe_part(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference,
                                   bool clips, sunder_part **part)
{
    if (!context || !wardrobe || !reference || !part)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_wardrobe_part: an argument is NULL");
    loader load = {.context = context};
    sunder_part *made = NULL;
    sunder_result result = take_part(&load, wardrobe, reference, clips, &made);
    sio_release(&load.scratch);
    if (result == SUNDER_OK)
        *part = made;
    else
        sunder_part_destroy(made);
    // It is the file that is wrong, and not the call.
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}
