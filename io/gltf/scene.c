// Walks the default scene and places every copy of every mesh.
#include "gltf/scene.h"

enum {
    MAX_PLACED_MESHES = 1000000,
    MAX_PLACED_TRIANGLES = 50000000, // As many as the core takes.
    MAX_PLACED_VERTICES = 1000000000
};

static sunder_result find_parents(loader *load)
{
    sunder_model *model = load->model;
    size_t count = model->info.node_count, i, k;
    json_t *node, *child;
    TRY(ALLOCATE(&model->memory, model->parents, count));
    memset(model->parents, 0xff, count * sizeof *model->parents);
    json_array_foreach (list_of(model, "nodes"), i, node) {
        json_array_foreach (json_object_get(node, "children"), k, child) {
            size_t index = whole_number(child, SIZE_MAX);
            CHECK(load->context, index < count, "node %zu has a child that does not exist", i);
            CHECK(load->context, model->parents[index] == SUNDER_NONE,
                  "node %zu has two parents, or is part of a cycle", index);
            model->parents[index] = (uint32_t)i;
        }
    }
    return SUNDER_OK;
}

// Lists the nodes with parents before children, and works out their places in the world.
static sunder_result order_nodes(placer *place, uint32_t *order)
{
    loader *load = place->load;
    const sunder_model *model = load->model;
    uint32_t count = model->info.node_count, listed = 0, *depths;
    TRY(ALLOCATE(&load->scratch, depths, count));
    for (uint32_t i = 0; i < count; i++)
        if (model->parents[i] == SUNDER_NONE)
            order[listed++] = i;
    for (uint32_t next = 0; next < listed; next++) {
        uint32_t index = order[next], parent = model->parents[index];
        const json_t *node = item_at(model, "nodes", index), *children = json_object_get(node, "children");
        depths[index] = parent == SUNDER_NONE ? 0 : depths[parent] + 1;
        CHECK(load->context, depths[index] < MAX_NODE_DEPTH, "its nodes nest more than %d deep",
              MAX_NODE_DEPTH);
        affine local;
        CHECK(load->context, sio_local_transform(node, &local),
              "the transform of node %u is not finite numbers", index);
        place->worlds[index] = parent == SUNDER_NONE ? local : affine_mul(place->worlds[parent], local);
        for (size_t k = 0; k < json_array_size(children); k++)
            order[listed++] = (uint32_t)whole_number(json_array_get(children, k), 0);
    }
    CHECK(load->context, listed == count, "its nodes form a cycle");
    return SUNDER_OK;
}

static sunder_result add_copy(const placer *place, const sunder_mesh *mesh, uint32_t node, affine within_node)
{
    loader *load = place->load;
    CHECK(load->context, affine_is_finite(affine_from_doubles(mesh->transform)),
          "its place in the world is not finite");
    CHECK(load->context, load->model->info.triangle_count + mesh->index_count / 3 <= MAX_PLACED_TRIANGLES,
          "the scene places more than %d triangles", MAX_PLACED_TRIANGLES);
    CHECK(load->context, load->model->info.vertex_count + mesh->vertex_count <= MAX_PLACED_VERTICES,
          "the scene places more than %d vertices", MAX_PLACED_VERTICES);
    TRY(sio_append(&load->model->bindings, &(binding){place->skinned, within_node, place->primitive},
                   sizeof(binding)));
    return sio_add_mesh(load->model, mesh, node);
}

static json_t *instances_of(const json_t *node)
{
    return json_object_get(extension_of(node, "EXT_mesh_gpu_instancing"), "attributes");
}

static sunder_result count_instances(loader *load, json_t *attributes, size_t *count)
{
    accessor first = {.count = 1};
    if (json_object_size(attributes))
        TRY(sio_accessor(load, whole_number(json_object_iter_value(json_object_iter(attributes)), SIZE_MAX),
                         &first));
    *count = first.count;
    return SUNDER_OK;
}

// Goes before any is placed, so that a scene that explodes is refused at once.
static sunder_result count_placements(loader *load, const bool *shown)
{
    const sunder_model *model = load->model;
    uint64_t total = 0;
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        const json_t *node = item_at(model, "nodes", i),
                     *mesh = referenced_item(model, "meshes", node, "mesh");
        size_t copies = 0;
        if (!shown[i] || !mesh)
            continue;
        TRY(count_instances(load, instances_of(node), &copies));
        total += (uint64_t)(copies ? copies : 1) * json_array_size(json_object_get(mesh, "primitives"));
        CHECK(load->context, total <= MAX_PLACED_MESHES, "the scene places more than %d meshes",
              MAX_PLACED_MESHES);
    }
    return sio_spend(load, total * (sizeof(sunder_mesh) + sizeof(binding)));
}

static sunder_result add_instances(placer *place, json_t *attributes, sunder_mesh *mesh, uint32_t node)
{
    static const char *const NAMES[3] = {"TRANSLATION", "ROTATION", "SCALE"};
    size_t count;
    sunder_view views[3];
    TRY(count_instances(place->load, attributes, &count));
    // Its indices have been visited, even if no copy counts them.
    TRY(sio_spend(place->load, count ? 0 : mesh->index_count * sizeof(uint32_t)));
    for (int i = 0; i < 3; i++)
        TRY(sio_attribute(place, attributes, NAMES[i], i == 1 ? 4 : 3, (uint32_t)count, &views[i]));

    for (size_t copy = 0; copy < count; copy++) {
        node_parts parts = UNMOVED;
        for (int i = 0; i < 3; i++) {
            float values[4] = {0};
            if (views[i].data)
                read_vector(views[i], copy, values, i == 1 ? 4 : 3);
            for (int k = 0; views[i].data && k < 4; k++)
                parts.at[i][k] = values[k];
        }
        affine local = sio_from_parts(&parts);
        sio_affine_to_doubles(affine_mul(place->worlds[node], local), mesh->transform);
        TRY(add_copy(place, mesh, node, local));
    }
    return SUNDER_OK;
}

// `node` is NULL for a mesh that stands by itself.
static sunder_result place_mesh(placer *place, const json_t *source, const json_t *node, uint32_t index)
{
    CHECK(place->load->context, source, "it refers to a mesh that does not exist");
    json_t *instances = instances_of(node), *primitive;
    size_t i;
    json_array_foreach (json_object_get(source, "primitives"), i, primitive) {
        sunder_mesh mesh;
        TRY(sio_read_primitive(place, place->primitive = primitive, &mesh));
        if (!mesh.index_count) {
            place->load->model->info.other_primitive_count++;
            continue;
        }
        if (node) {
            sio_affine_to_doubles(place->worlds[index], mesh.transform);
            TRY(sio_pose_at_rest(place, node, primitive, &mesh));
        }
        TRY(json_object_size(instances) ? add_instances(place, instances, &mesh, index)
                                        : add_copy(place, &mesh, index, AFFINE_IDENTITY));
    }
    return SUNDER_OK;
}

// Without scenes, every node is shown.
static sunder_result mark_shown(loader *load, const uint32_t *order, bool *shown)
{
    const sunder_model *model = load->model;
    const json_t *scene = item_at(model, "scenes", size_of(model->root, "scene", 0));
    CHECK(load->context, scene || !json_array_size(list_of(model, "scenes")),
          "its default scene does not exist");
    for (size_t i = 0; i < json_array_size(json_object_get(scene, "nodes")); i++) {
        size_t node = whole_number(json_array_get(json_object_get(scene, "nodes"), i), SIZE_MAX);
        CHECK(load->context, node < model->info.node_count,
              "its default scene has a node that does not exist");
        shown[node] = true;
    }
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        uint32_t parent = model->parents[order[i]];
        shown[order[i]] |= !scene || (parent != SUNDER_NONE && shown[parent]);
    }
    return SUNDER_OK;
}

static void count_lists(sunder_model *model)
{
    sunder_model_info *info = &model->info;
    info->node_count = (uint32_t)json_array_size(list_of(model, "nodes"));
    info->material_count = (uint32_t)json_array_size(list_of(model, "materials"));
    info->image_count = (uint32_t)json_array_size(list_of(model, "images"));
    info->skin_count = (uint32_t)json_array_size(list_of(model, "skins"));
    info->clip_count = (uint32_t)json_array_size(list_of(model, "animations"));
    info->chunk_count =
        (uint32_t)size_of(json_object_get(extension_of(model->root, BAKED_EXTENSION), "chunks"), "count", 0);
    for (size_t i = 0; i < info->skin_count; i++) {
        size_t joints = json_array_size(json_object_get(item_at(model, "skins", i), "joints"));
        info->joint_count = joints > info->joint_count ? (uint32_t)joints : info->joint_count;
    }
}

sunder_result sio_place_meshes(loader *load)
{
    sunder_model *model = load->model;
    const json_t *meshes = list_of(model, "meshes");
    count_lists(model);
    placer place = {.load = load};
    uint32_t *order, count = model->info.node_count;
    bool *shown;
    TRY(ALLOCATE(&load->scratch, place.worlds, count));
    TRY(ALLOCATE(&load->scratch, place.converted, json_array_size(list_of(model, "accessors"))));
    TRY(ALLOCATE(&model->memory, order, count));
    model->order = order;
    TRY(ALLOCATE(&load->scratch, shown, count));
    TRY(find_parents(load));
    TRY(order_nodes(&place, order));
    TRY(mark_shown(load, order, shown));
    TRY(count_placements(load, shown));

    for (uint32_t i = 0; i < count; i++) {
        const json_t *node = item_at(model, "nodes", i);
        char name[200];
        snprintf(name, sizeof name, *text_of(node, "name") ? "node %u, \"%.150s\"" : "node %u%s", i,
                 text_of(node, "name"));
        if (shown[i] && json_object_get(node, "mesh"))
            TRY(within(load->context, name,
                       place_mesh(&place, json_array_get(meshes, size_of(node, "mesh", 0)), node, i)));
    }
    for (size_t i = 0; !count && i < json_array_size(meshes); i++)
        TRY(place_mesh(&place, json_array_get(meshes, i), NULL, SUNDER_NONE));
    return SUNDER_OK;
}
