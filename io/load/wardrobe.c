// The wardrobe: a cache of the models that parts are read from.
#include "load/wardrobe.h"

#include <sys/stat.h>

sunder_result sunder_wardrobe_create(sunder_context *context, const sunder_load_desc *desc,
                                     sunder_wardrobe **wardrobe)
{
    REQUIRE_ARGUMENTS(context, context && wardrobe);
    sunder_wardrobe *created = calloc(1, sizeof *created);
    if (!created || !(created->material_library = calloc(1, sizeof *created->material_library)) ||
        !(created->material_library->root = json_pack("{s{}}", "asset"))) {
        sunder_wardrobe_destroy(created);
        return FAIL(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    }
    created->desc = desc ? *desc : sunder_load_desc_default();
    *wardrobe = created;
    return SUNDER_OK;
}

static void free_model(rigged_model *source)
{
    sunder_physics_asset_destroy(source->physics);
    sunder_skeleton_destroy(source->skeleton);
    sunder_model_destroy(source->model);
}

void sunder_wardrobe_destroy(sunder_wardrobe *wardrobe)
{
    if (!wardrobe)
        return;
    for (size_t i = 0; i < wardrobe->models.size / sizeof(rigged_model); i++)
        free_model((rigged_model *)wardrobe->models.data + i);
    free(wardrobe->models.data);
    sunder_model_destroy(wardrobe->material_library);
    free(wardrobe);
}

const sunder_model *sunder_wardrobe_get_looks(const sunder_wardrobe *wardrobe)
{
    return wardrobe ? wardrobe->material_library : NULL;
}

void sunder_wardrobe_warn_about_units(sunder_context *context, const sunder_wardrobe *wardrobe)
{
    for (size_t i = 0; wardrobe && i < wardrobe->models.size / sizeof(rigged_model); i++) {
        const sunder_model *model = ((const rigged_model *)wardrobe->models.data)[i].model;
        sunder_model_warn_about_units(context, model, model->info.meshes, model->info.mesh_count);
    }
}

// Reads a newly loaded model's skeleton and physics asset, and adds the model to the wardrobe.
static sunder_result add_model(loader *load, sunder_wardrobe *wardrobe, rigged_model *source)
{
    CHECK(load->context, source->model->info.node_count && !source->model->breakable,
          "it has no nodes to make a part of");
    TRY(ALLOCATE(&source->model->memory, source->materials, source->model->info.material_count + 1));
    TRY(ALLOCATE(&source->model->memory, source->picked_by_name, source->model->placed_mesh_count));
    TRY(sio_read_skeleton(load, source));
    TRY(sio_read_physics(load, source));
    TRY(sio_merge_variants(wardrobe->material_library->root, source->model, &source->model->memory,
                           &source->variants));
    TRY(sio_copy_notices(wardrobe->material_library, source->model));
    return sio_append(&wardrobe->models, source, sizeof *source);
}

// Compares the files and not only the paths, so that a bake does not depend on how a path is spelt.
static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static sunder_result find_or_load_model(loader *load, sunder_wardrobe *wardrobe, rigged_model **found)
{
    size_t index = 0, count = wardrobe->models.size / sizeof **found;
    while (index < count &&
           !is_same_file(((rigged_model *)wardrobe->models.data)[index].model->path, load->path))
        index++;
    if (index == count) {
        rigged_model source = {0};
        TRY(sunder_model_load(load->context, load->path, &wardrobe->desc, &source.model));
        load->model = source.model;
        sunder_result result = add_model(load, wardrobe, &source);
        if (result != SUNDER_OK)
            free_model(&source);
        TRY(prefix_error(load->context, load->path, result));
    }
    *found = (rigged_model *)wardrobe->models.data + index;
    load->model = (*found)->model;
    return SUNDER_OK;
}

// Ends `path` at the colon of "FILE:NAMES", and returns NAMES or NULL. Both may hold colons, so this takes
// the first colon that follows the name of an existing file, or else the last.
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

const char *sio_get_reference_stem(pool *memory, const char *reference)
{
    char *stem = sio_format(memory, "%s", reference);
    if (!stem)
        return NULL;
    split_reference(stem);
    for (char *at = stem; *at; at++)
        stem = *at == '/' || *at == '\\' ? at + 1 : stem;
    char *extension = strrchr(stem, '.');
    if (extension)
        *extension = '\0';
    return stem;
}

sunder_result sio_find_model(loader *load, sunder_wardrobe *wardrobe, const char *reference,
                             rigged_model **found, const char **names)
{
    char *path = sio_format(&load->scratch, "%s", reference);
    TRY(prefix_error(load->context, reference, ALLOCATED(load->path = path)));
    *names = split_reference(path);
    return find_or_load_model(load, wardrobe, found);
}

sunder_result sio_load_part(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference,
                            const char *default_names, bool clips, sunder_part **part)
{
    loader load = {.context = context};
    sunder_part *created = NULL;
    rigged_model *source;
    const char *names;
    sunder_result result = sio_find_model(&load, wardrobe, reference, &source, &names);
    if (result == SUNDER_OK)
        result = prefix_error(
            context, load.path,
            sio_read_part(&load, wardrobe, source, names ? names : default_names, clips, &created));
    sio_free_pool(&load.scratch);
    if (result == SUNDER_OK)
        *part = created;
    else
        sunder_part_destroy(created);
    // It is the file that is wrong, and not the call.
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}

sunder_result sunder_wardrobe_part(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference,
                                   bool clips, sunder_part **part)
{
    REQUIRE_ARGUMENTS(context, context && wardrobe && reference && part);
    return sio_load_part(context, wardrobe, reference, NULL, clips, part);
}
