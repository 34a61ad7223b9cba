// Sets aside a model's lower levels of detail, collision proxies and hidden meshes, and reports them.
#include "gltf/scene.h"

#define NAMES_IN_WARNING 5

// The name of a node, or else of its mesh.
static const char *get_node_or_mesh_name(const sunder_model *model, uint32_t index)
{
    const json_t *node = item_at(model, "nodes", index);
    const char *name = get_string(node, "name");
    return *name ? name : get_string(referenced_item(model, "meshes", node, "mesh"), "name");
}

// Fills `scene` in the model's `order`. `places` gets each node's index in it.
static void describe_nodes(const sunder_model *model, sunder_scene_node *scene, uint32_t *places)
{
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        uint32_t node = model->order[i], parent = model->parents[node];
        const json_t *visibility = get_extension(item_at(model, "nodes", node), VISIBILITY_EXTENSION);
        const char *name = get_node_or_mesh_name(model, node);
        places[node] = i;
        // A limb that Sunder wrote is named after its bone, whatever that is called.
        scene[i] =
            (sunder_scene_node){strncmp(name, "limb_", 5) == 0 ? NULL : name,
                                parent == SUNDER_NONE ? SUNDER_NONE : places[parent], .bounds = empty_box()};
        if (json_is_false(json_object_get(visibility, "visible")))
            scene[i].omission = SUNDER_OMISSION_HIDDEN;
    }
    for (uint32_t i = 0; i < model->info.mesh_count; i++) {
        sunder_scene_node *node = &scene[places[mesh_node(model, i)]];
        node->has_mesh = true;
        node->has_material |= model->info.meshes[i].render_material < model->info.material_count;
        node->bounds = box_union(node->bounds, sio_bound_meshes(&model->info.meshes[i], 1));
    }
}

// Marks the nodes that MSFT_lod names as lower levels. They are seldom in the scene.
static void mark_stated_lods(const sunder_model *model, sunder_scene_node *scene, const uint32_t *places)
{
    size_t i, k;
    json_t *node, *id;
    json_array_foreach (get_list(model, "nodes"), i, node)
        json_array_foreach (json_object_get(get_extension(node, LOD_EXTENSION), "ids"), k, id)
            if (to_size(id, SIZE_MAX) < model->info.node_count && to_size(id, SIZE_MAX) != i)
                scene[places[to_size(id, 0)]].omission = SUNDER_OMISSION_LOD;
}

// Moves the items of omitted meshes to the end of a list that has an item for each mesh, and keeps their
// order.
static sunder_result move_omitted_last(const sunder_model *model, buffer *list)
{
    size_t size = list->size / model->placed_mesh_count, kept = 0;
    buffer omitted = {0};
    sunder_result result = SUNDER_OK;
    for (uint32_t i = 0; result == SUNDER_OK && i < model->placed_mesh_count; i++) {
        if (is_omitted(model, mesh_node(model, i)))
            result = sio_append(&omitted, list->data + i * size, size);
        else
            memmove(list->data + kept++ * size, list->data + i * size, size);
    }
    if (omitted.size)
        memcpy(list->data + kept * size, omitted.data, omitted.size);
    free(omitted.data);
    return result;
}

// Takes the omitted meshes out of the info's counts, and lists their nodes there.
static sunder_result update_info(sunder_model *model, const sunder_scene_node *scene, const uint32_t *places)
{
    sunder_model_info *info = &model->info;
    for (uint32_t i = 0; i < model->placed_mesh_count; i++) {
        if (!is_omitted(model, mesh_node(model, i)))
            continue;
        info->mesh_count--;
        info->triangle_count -= info->meshes[i].index_count / 3;
        info->vertex_count -= info->meshes[i].vertex_count;
    }
    sunder_omitted_node *omitted;
    TRY(ALLOCATE(&model->memory, omitted, info->node_count));
    info->omitted_nodes = omitted;
    for (uint32_t i = 0; i < info->node_count; i++) {
        bool has_mesh = scene[places[i]].has_mesh || (model->omissions[i] == SUNDER_OMISSION_LOD &&
                                                      json_object_get(item_at(model, "nodes", i), "mesh"));
        if (is_omitted(model, i) && has_mesh)
            omitted[info->omitted_node_count++] =
                (sunder_omitted_node){i, model->omissions[i], get_node_or_mesh_name(model, i)};
    }
    return SUNDER_OK;
}

sunder_result sio_set_aside_omitted(loader *load)
{
    sunder_model *model = load->model;
    uint32_t count = model->info.node_count, *places, *omissions;
    // A bake's meshes are its chunks, and it needs every one.
    if (!count || !model->info.mesh_count || model->info.chunk_count)
        return SUNDER_OK;
    sunder_scene_node *scene;
    TRY(ALLOCATE(&load->scratch, scene, count));
    TRY(ALLOCATE(&load->scratch, places, count));
    TRY(ALLOCATE(&load->scratch, omissions, count));
    TRY(ALLOCATE(&model->memory, model->omissions, count));
    describe_nodes(model, scene, places);
    mark_stated_lods(model, scene, places);
    TRY(sunder_find_omissions(load->context, scene, count, omissions));
    for (uint32_t i = 0; i < count; i++)
        model->omissions[i] = omissions[places[i]];
    TRY(update_info(model, scene, places));
    TRY(move_omitted_last(model, &model->meshes));
    TRY(move_omitted_last(model, &model->bindings));
    return move_omitted_last(model, &model->mesh_nodes);
}

const char *sunder_omission_describe(uint32_t omission)
{
    static const char *const PHRASES[] = {"used", "lower levels of detail", "collision proxies", "hidden"};
    return PHRASES[omission];
}

void sunder_model_warn_about_omissions(sunder_context *context, const sunder_model *model,
                                       const bool *selected)
{
    const sunder_model_info *info = &model->info;
    for (uint32_t omission = SUNDER_OMISSION_LOD; omission <= SUNDER_OMISSION_HIDDEN; omission++) {
        char names[NAMES_IN_WARNING * 110] = "";
        uint32_t count = 0;
        for (uint32_t i = 0; i < info->omitted_node_count; i++) {
            const sunder_omitted_node *next = &info->omitted_nodes[i];
            if (next->omission != omission || (selected && !selected[next->node]) ||
                count++ >= NAMES_IN_WARNING)
                continue;
            size_t used = strlen(names);
            snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                     *next->name ? LABEL("\"%.100s\"", next->name) : LABEL("node %u", next->node));
        }
        if (count)
            sio_warn(context, "%s: left out as %s: %s%s", model->path, sunder_omission_describe(omission),
                     names, count > NAMES_IN_WARNING ? LABEL(" and %u more", count - NAMES_IN_WARNING) : "");
    }
}
