#include "rigged/rigged.h"

// docs/limits.md states these.
enum {
    BASE_ALLOWANCE = 512 << 20,
    ALLOWANCE_PER_BYTE = 256
};

static const struct format {
    const char *extension, *name;
    file_reader *read;
} FORMATS[] = {{".glb", "GLB", sio_read_gltf},  {".gltf", "glTF", sio_read_gltf}, {".obj", "OBJ", sio_import},
               {".stl", "STL", sio_import},     {".ply", "PLY", sio_import},      {".fbx", "FBX", sio_import},
               {".sunder", "Sunder blob", NULL}};

sunder_result sio_spend(loader *load, uint64_t size)
{
    uint64_t allowance = BASE_ALLOWANCE + ALLOWANCE_PER_BYTE * load->model->source_bytes;
    load->spent += size < allowance ? size : allowance;
    CHECK(load->context, load->spent < allowance,
          "its counts and copies come to over %llu MB, the limit for a model of its size; it may be damaged",
          (unsigned long long)(allowance >> 20));
    return SUNDER_OK;
}

sunder_result sio_push(json_t *object, const char *list, json_t *item, uint32_t *index)
{
    if (!json_is_array(json_object_get(object, list)))
        json_object_set_new(object, list, json_array());
    json_t *array = json_object_get(object, list);
    if (index)
        *index = (uint32_t)json_array_size(array);
    return STORED(json_array_append_new(array, item));
}

sunder_result sio_add_view(sunder_model *model, bytes data, size_t stride, uint32_t *index)
{
    TRY(sio_append(&model->views, &data, sizeof data));
    return sio_push(model->root, "bufferViews",
                    stride ? json_pack("{si}", "byteStride", (int)stride) : json_object(), index);
}

sunder_result sio_add_mesh(sunder_model *model, const sunder_mesh *mesh, uint32_t node)
{
    TRY(sio_append(&model->meshes, mesh, sizeof *mesh));
    model->info.meshes = (const sunder_mesh *)model->meshes.data;
    model->info.mesh_count++;
    model->info.triangle_count += mesh->index_count / 3;
    model->info.vertex_count += mesh->vertex_count;
    return sio_append(&model->mesh_nodes, &node, sizeof node);
}

bool sio_mesh_is_under(const sunder_model *model, uint32_t mesh, const char *name)
{
    for (uint32_t node = ((const uint32_t *)model->mesh_nodes.data)[mesh]; node != SUNDER_NONE;
         node = model->parents[node])
        if (strcmp(sunder_model_get_name(model, SUNDER_MODEL_NODES, node), name) == 0)
            return true;
    return false;
}

// Gives each distinct name among a blob's sections a material.
static sunder_result name_material(sunder_model *model, sunder_mesh *mesh)
{
    for (mesh->render_material = 0; mesh->render_material < model->info.material_count;
         mesh->render_material++)
        if (strcmp(sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, mesh->render_material),
                   mesh->render_material_name) == 0)
            return SUNDER_OK;
    model->info.material_count++;
    return sio_push(model->root, "materials",
                    json_pack("{so}", "name", sio_json_text(mesh->render_material_name)), NULL);
}

static sunder_result read_blob(loader *load, bytes file)
{
    sunder_model *model = load->model;
    TRY(sunder_breakable_load(load->context, file.data, file.size, &model->breakable));
    TRY(ALLOCATED(model->root = json_object()));
    sunder_mesh mesh = sunder_mesh_default();
    for (uint32_t i = 0; sunder_breakable_get_section(model->breakable, i, &mesh); i++) {
        mesh.material = 0;
        TRY(name_material(model, &mesh));
        TRY(sio_add_mesh(model, &mesh, SUNDER_NONE));
    }
    model->info.chunk_count = sunder_breakable_get_info(model->breakable)->chunk_count;
    return SUNDER_OK;
}

static sunder_result read_model(loader *load)
{
    const struct format *format = FORMATS;
    while (format < FORMATS + COUNT_OF(FORMATS) && !sio_has_extension(load->path, format->extension))
        format++;
    // A GLB's views point into the file.
    bool kept = format < FORMATS + COUNT_OF(FORMATS) && format->read == sio_read_gltf;
    bytes file;
    TRY(sio_read_file(load->context, kept ? &load->model->memory : &load->scratch, load->path, &file));
    CHECK(load->context, format < FORMATS + COUNT_OF(FORMATS),
          "unknown kind of file; Sunder reads .glb, .gltf, .obj, .stl, .ply, .fbx and .sunder");
    CHECK(load->context, file.size > 0, "the file is empty");
    CHECK(load->context, !starts_with(file, "version https://git-lfs"),
          "this is a Git LFS pointer and not the model; run `git lfs pull`");
    load->model->info.format = format->name;
    TRY(ALLOCATED(load->model->path = sio_format(&load->model->memory, "%s", load->path)));
    if (!format->read && !sio_is_rigged_blob(file))
        return read_blob(load, file);
    TRY((format->read ? format->read : sio_read_rigged_blob)(load, file));
    return sio_place_meshes(load);
}

sunder_load_desc sunder_load_desc_default(void)
{
    return (sunder_load_desc){0};
}

sunder_result sunder_model_load(sunder_context *context, const char *path, const sunder_load_desc *desc,
                                sunder_model **model)
{
    if (!context || !path || !model)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_model_load: an argument is NULL");
    sunder_load_desc options = desc ? *desc : sunder_load_desc_default();
    loader load = {context, calloc(1, sizeof(sunder_model)), .path = path,
                   .allow_outside = options.allow_outside};
    sunder_result result = load.model ? read_model(&load) : SUNDER_OUT_OF_MEMORY;
    sio_release(&load.scratch);
    if (result == SUNDER_OK)
        *model = load.model;
    else
        sunder_model_destroy(load.model);
    return within(context, path, result);
}

void sunder_model_destroy(sunder_model *model)
{
    if (!model)
        return;
    sunder_breakable_destroy(model->breakable);
    json_decref(model->root);
    json_decref(model->file_extensions);
    free(model->views.data);
    free(model->meshes.data);
    free(model->bindings.data);
    free(model->mesh_nodes.data);
    sio_release(&model->memory);
    free(model);
}

const sunder_model_info *sunder_model_get_info(const sunder_model *model)
{
    return model ? &model->info : NULL;
}

const char *sunder_model_get_name(const sunder_model *model, uint32_t list, uint32_t index)
{
    static const char *const LISTS[] = {"nodes", "materials", "animations"};
    if (!model || (unsigned)list > SUNDER_MODEL_EXTENSIONS)
        return NULL;
    if (list == SUNDER_MODEL_EXTENSIONS)
        return json_string_value(json_array_get(model->file_extensions, index));
    const json_t *item = json_array_get(list_of(model, LISTS[list]), index);
    return item ? text_of(item, "name") : NULL;
}
