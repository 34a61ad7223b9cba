// Builds and queries a model's glTF document, and limits the work that a file can ask for.
#include "gltf/model.h"

// docs/limits.md states these.
#define BASE_BUDGET (512 << 20)
#define BUDGET_PER_BYTE 256

sunder_result sio_spend_budget(loader *load, uint64_t size)
{
    uint64_t budget = BASE_BUDGET + BUDGET_PER_BYTE * load->model->source_bytes;
    load->spent += size < budget ? size : budget;
    CHECK(load->context, load->spent < budget,
          "its counts and copies come to over %llu MB, the limit for a model of its size; it may be damaged",
          (unsigned long long)(budget >> 20));
    return SUNDER_OK;
}

sunder_result sio_push(json_t *object, const char *list, json_t *item, uint32_t *index)
{
    if (!json_is_array(json_object_get(object, list)))
        json_object_set_new(object, list, json_array());
    json_t *array = json_object_get(object, list);
    if (index)
        *index = (uint32_t)json_array_size(array);
    return JSON_RESULT(json_array_append_new(array, item));
}

sunder_result sio_add_scene_root(sunder_model *model, json_t *scene, json_t *node)
{
    uint32_t root;
    json_t *roots = json_object_get(scene, "nodes");
    if (!json_array_size(roots)) {
        json_decref(node);
        return SUNDER_OK;
    }
    TRY(sio_push(model->root, "nodes", node, &root));
    TRY(set_member(node, "children", json_incref(roots)));
    return set_member(scene, "nodes", json_pack("[i]", root));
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
    model->placed_mesh_count = ++model->info.mesh_count;
    model->info.triangle_count += mesh->index_count / 3;
    model->info.vertex_count += mesh->vertex_count;
    return sio_append(&model->mesh_nodes, &node, sizeof node);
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
    sio_free_pool(&model->memory);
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
    const json_t *item = item_at(model, LISTS[list], index);
    return item ? get_string(item, "name") : NULL;
}

uint32_t sunder_model_find_material(const sunder_model *model, const char *name)
{
    const char *next;
    for (uint32_t i = 0; name && (next = sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, i)); i++)
        if (strcmp(next, name) == 0)
            return i;
    return SUNDER_NONE;
}

json_t *sio_describe_default_material(const char *name)
{
    return json_pack("{sos{sf}}", "name", sio_json_string(name), "pbrMetallicRoughness", "metallicFactor",
                     0.0);
}

void sio_drop_extension(json_t *object, const char *name)
{
    json_t *extensions = json_object_get(object, "extensions");
    json_object_del(extensions, name);
    if (!json_object_size(extensions))
        json_object_del(object, "extensions");
}
