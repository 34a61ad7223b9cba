// Loads and saves a model in the format that its file extension names.
#include "import/import.h"
#include "rigged/rigged.h"

static const struct format {
    const char *extension, *name;
    file_reader *read;
} FORMATS[] = {{".glb", "GLB", sio_read_gltf}, {".gltf", "glTF", sio_read_gltf}, {".obj", "OBJ", sio_import},
               {".stl", "STL", sio_import},    {".ply", "PLY", sio_import},      {".fbx", "FBX", sio_import},
               {".vrm", "VRM", sio_read_gltf}, {".sunder", "Sunder blob", NULL}};

// Gives a blob's section the material that has its name, and adds that material if it is new.
static sunder_result assign_named_material(sunder_model *model, sunder_mesh *mesh)
{
    for (mesh->render_material = 0; mesh->render_material < model->info.material_count;
         mesh->render_material++)
        if (strcmp(sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, mesh->render_material),
                   mesh->render_material_name) == 0)
            return SUNDER_OK;
    model->info.material_count++;
    return sio_push(model->root, "materials",
                    json_pack("{so}", "name", sio_json_string(mesh->render_material_name)), NULL);
}

static sunder_result read_breakable_blob(loader *load, bytes file)
{
    sunder_model *model = load->model;
    TRY(sunder_breakable_load(load->context, file.data, file.size, &model->breakable));
    TRY(ALLOCATED(model->root = json_object()));
    sunder_mesh mesh = sunder_mesh_default();
    for (uint32_t i = 0; sunder_breakable_get_section(model->breakable, i, &mesh); i++) {
        mesh.material = 0;
        TRY(assign_named_material(model, &mesh));
        TRY(sio_add_mesh(model, &mesh, SUNDER_NONE));
    }
    model->info.chunk_count = sunder_breakable_get_info(model->breakable)->chunk_count;
    return SUNDER_OK;
}

static bool has_blob_tag(bytes file, const char *tag)
{
    return file.size >= 12 && memcmp(file.data + 8, tag, 4) == 0;
}

// Reads the blob of a part or a character asset, by exporting it as a GLB in memory and reading that.
static sunder_result read_rigged_blob(loader *load, bytes file)
{
    sunder_part *part = NULL;
    sunder_character_asset *asset = NULL;
    gltf_exporter exporter = {.context = load->context};
    TRY(has_blob_tag(file, "PART")
            ? sunder_part_load(load->context, file.data, file.size, &part)
            : sunder_character_asset_load(load->context, file.data, file.size, &asset));
    sunder_result result =
        part ? sio_write_part_document(&exporter, part) : sio_write_character_asset(&exporter, asset);
    result = sio_finish_in_memory(&exporter.writer, result, &load->model->memory, &file);
    sunder_part_destroy(part);
    sunder_character_asset_destroy(asset);
    return result == SUNDER_OK ? sio_read_gltf(load, file) : result;
}

static sunder_result read_model(loader *load)
{
    const struct format *format = FORMATS;
    while (format < FORMATS + COUNT_OF(FORMATS) && !sio_has_extension(load->path, format->extension))
        format++;
    // A GLB's views point into the file.
    bool keeps_file = format < FORMATS + COUNT_OF(FORMATS) && format->read == sio_read_gltf;
    bytes file;
    TRY(sio_read_file(load->context, keeps_file ? &load->model->memory : &load->scratch, load->path, &file));
    CHECK(load->context, format < FORMATS + COUNT_OF(FORMATS),
          "unknown kind of file; Sunder reads .glb, .gltf, .vrm, .obj, .stl, .ply, .fbx and .sunder");
    CHECK(load->context, file.size > 0, "the file is empty");
    CHECK(load->context, !starts_with(file, "version https://git-lfs"),
          "this is a Git LFS pointer and not the model; run `git lfs pull`");
    load->model->info.format = format->name;
    TRY(ALLOCATED(load->model->path = sio_format(&load->model->memory, "%s", load->path)));
    if (!format->read && !has_blob_tag(file, "PART") && !has_blob_tag(file, "CHAR"))
        return read_breakable_blob(load, file);
    TRY((format->read ? format->read : read_rigged_blob)(load, file));
    TRY(sio_flatten_scene(load));
    TRY(sio_find_opacities(load));
    return sio_set_aside_omitted(load);
}

sunder_load_desc sunder_load_desc_default(void)
{
    return (sunder_load_desc){0};
}

sunder_result sunder_model_load(sunder_context *context, const char *path, const sunder_load_desc *desc,
                                sunder_model **model)
{
    REQUIRE_ARGUMENTS(context, context && path && model);
    loader load = {context, calloc(1, sizeof(sunder_model)), .path = path,
                   .allow_outside = desc && desc->allow_outside};
    sunder_result result = load.model ? read_model(&load) : SUNDER_OUT_OF_MEMORY;
    sio_free_pool(&load.scratch);
    if (result == SUNDER_OK)
        *model = load.model;
    else
        sunder_model_destroy(load.model);
    return prefix_error(context, path, result);
}

sunder_result sunder_model_save(sunder_context *context, const sunder_model *model, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && model && path);
    if (model->breakable)
        return sunder_breakable_export(context, model->breakable, NULL, path);
    gltf_writer writer = {0};
    return sio_finish_gltf(context, &writer, sio_copy_model(&writer, model), path);
}
