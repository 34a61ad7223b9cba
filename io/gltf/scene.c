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
    json_array_foreach (get_list(model, "nodes"), i, node) {
        json_array_foreach (json_object_get(node, "children"), k, child) {
            size_t index = to_size(child, SIZE_MAX);
            CHECK(load->context, index < count, "node %zu has a child that does not exist", i);
            CHECK(load->context, model->parents[index] == SUNDER_NONE,
                  "node %zu has two parents, or is part of a cycle", index);
            model->parents[index] = (uint32_t)i;
        }
    }
    return SUNDER_OK;
}

// Lists the nodes with parents before children, and computes their world transforms.
static sunder_result order_nodes(loader *load)
{
    const sunder_model *model = load->model;
    uint32_t count = model->info.node_count, listed = 0, *order = model->order, *depths;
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
        CHECK(load->context, sio_read_local_transform(node, &local),
              "the transform of node %u is not finite numbers", index);
        model->worlds[index] = parent == SUNDER_NONE ? local : affine_mul(model->worlds[parent], local);
        for (size_t k = 0; k < json_array_size(children); k++)
            order[listed++] = (uint32_t)to_size(json_array_get(children, k), 0);
    }
    CHECK(load->context, listed == count, "its nodes form a cycle");
    return SUNDER_OK;
}

static sunder_result add_mesh_instance(const mesh_reader *reader, const sunder_mesh *mesh, uint32_t node,
                                       affine instance_transform)
{
    loader *load = reader->load;
    CHECK(load->context, affine_is_finite(affine_from_doubles(mesh->transform)),
          "its place in the world is not finite");
    CHECK(load->context, load->model->info.triangle_count + mesh->index_count / 3 <= MAX_PLACED_TRIANGLES,
          "the scene places more than %d triangles", MAX_PLACED_TRIANGLES);
    CHECK(load->context, load->model->info.vertex_count + mesh->vertex_count <= MAX_PLACED_VERTICES,
          "the scene places more than %d vertices", MAX_PLACED_VERTICES);
    mesh_binding binding = {reader->skinned, instance_transform, reader->primitive};
    TRY(sio_append(&load->model->bindings, &binding, sizeof binding));
    return sio_add_mesh(load->model, mesh, node);
}

static json_t *get_instance_attributes(const json_t *node)
{
    return json_object_get(get_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
}

static sunder_result count_instances(loader *load, json_t *attributes, size_t *count)
{
    accessor first = {.count = 1};
    if (json_object_size(attributes))
        TRY(sio_get_accessor(load, to_size(json_object_iter_value(json_object_iter(attributes)), SIZE_MAX),
                             &first));
    *count = first.count;
    return SUNDER_OK;
}

// Counts the scene's mesh instances before any is added, so that a huge scene is refused at once.
static sunder_result check_instance_total(loader *load, const bool *in_scene)
{
    const sunder_model *model = load->model;
    uint64_t total = 0;
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        const json_t *node = item_at(model, "nodes", i),
                     *mesh = referenced_item(model, "meshes", node, "mesh");
        size_t instances = 0;
        if (!in_scene[i] || !mesh)
            continue;
        TRY(count_instances(load, get_instance_attributes(node), &instances));
        total += (uint64_t)(instances ? instances : 1) * json_array_size(json_object_get(mesh, "primitives"));
        CHECK(load->context, total <= MAX_PLACED_MESHES, "the scene places more than %d meshes",
              MAX_PLACED_MESHES);
    }
    return sio_spend_budget(load, total * (sizeof(sunder_mesh) + sizeof(mesh_binding)));
}

// Adds a mesh once for each transform of EXT_mesh_gpu_instancing.
static sunder_result add_gpu_instances(mesh_reader *reader, json_t *attributes, sunder_mesh *mesh,
                                       uint32_t node)
{
    static const char *const NAMES[3] = {"TRANSLATION", "ROTATION", "SCALE"};
    size_t count;
    sunder_view views[3];
    TRY(count_instances(reader->load, attributes, &count));
    // The indices were read even if there are no instances, so they count against the budget.
    TRY(sio_spend_budget(reader->load, count ? 0 : mesh->index_count * sizeof(uint32_t)));
    for (int i = 0; i < 3; i++)
        TRY(sio_read_attribute(reader, attributes, NAMES[i], i == 1 ? 4 : 3, (uint32_t)count, &views[i]));

    for (size_t instance = 0; instance < count; instance++) {
        node_trs trs = TRS_IDENTITY;
        for (int i = 0; i < 3; i++) {
            float values[4] = {0};
            if (views[i].data)
                read_vector(views[i], instance, values, i == 1 ? 4 : 3);
            for (int k = 0; views[i].data && k < 4; k++)
                trs.values[i][k] = values[k];
        }
        affine local = sio_trs_to_affine(&trs);
        sio_affine_to_doubles(affine_mul(reader->load->model->worlds[node], local), mesh->transform);
        TRY(add_mesh_instance(reader, mesh, node, local));
    }
    return SUNDER_OK;
}

// Adds each primitive of the glTF mesh `source`. `node` is NULL in a file without nodes.
static sunder_result add_node_mesh(mesh_reader *reader, const json_t *source, const json_t *node,
                                   uint32_t index)
{
    CHECK(reader->load->context, source, "it refers to a mesh that does not exist");
    json_t *instances = get_instance_attributes(node), *primitive;
    size_t i;
    json_array_foreach (json_object_get(source, "primitives"), i, primitive) {
        sunder_mesh mesh;
        TRY(sio_read_primitive(reader, reader->primitive = primitive, &mesh));
        if (!mesh.index_count) {
            reader->load->model->info.other_primitive_count++;
            continue;
        }
        if (node) {
            sio_affine_to_doubles(reader->load->model->worlds[index], mesh.transform);
            TRY(sio_pose_at_rest(reader, node, primitive, &mesh));
        }
        TRY(json_object_size(instances) ? add_gpu_instances(reader, instances, &mesh, index)
                                        : add_mesh_instance(reader, &mesh, index, AFFINE_IDENTITY));
    }
    return SUNDER_OK;
}

// Marks the nodes of the default scene, or every node if the file has no scenes.
static sunder_result mark_scene_nodes(loader *load, bool *in_scene)
{
    const sunder_model *model = load->model;
    const json_t *scene = item_at(model, "scenes", get_size(model->root, "scene", 0));
    CHECK(load->context, scene || !list_size(model, "scenes"), "its default scene does not exist");
    for (size_t i = 0; i < json_array_size(json_object_get(scene, "nodes")); i++) {
        size_t node = to_size(json_array_get(json_object_get(scene, "nodes"), i), SIZE_MAX);
        CHECK(load->context, node < model->info.node_count,
              "its default scene has a node that does not exist");
        in_scene[node] = true;
    }
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        uint32_t node = model->order[i], parent = model->parents[node];
        in_scene[node] |= !scene || (parent != SUNDER_NONE && in_scene[parent]);
    }
    return SUNDER_OK;
}

static void fill_info_counts(sunder_model *model)
{
    sunder_model_info *info = &model->info;
    info->node_count = list_size(model, "nodes");
    info->material_count = list_size(model, "materials");
    info->image_count = list_size(model, "images");
    info->skin_count = list_size(model, "skins");
    info->clip_count = list_size(model, "animations");
    info->chunk_count = (uint32_t)get_size(
        json_object_get(get_extension(model->root, BAKED_EXTENSION), "chunks"), "count", 0);
    for (size_t i = 0; i < info->skin_count; i++) {
        const json_t *joints = json_object_get(item_at(model, "skins", i), "joints");
        info->joint_count = max_u32(info->joint_count, (uint32_t)json_array_size(joints));
    }
}

sunder_result sio_flatten_scene(loader *load)
{
    sunder_model *model = load->model;
    fill_info_counts(model);
    mesh_reader reader = {.load = load};
    uint32_t count = model->info.node_count;
    bool *in_scene;
    TRY(ALLOCATE(&model->memory, model->worlds, count));
    TRY(ALLOCATE(&load->scratch, reader.converted, list_size(model, "accessors")));
    TRY(ALLOCATE(&model->memory, model->order, count));
    TRY(ALLOCATE(&load->scratch, in_scene, count));
    TRY(find_parents(load));
    TRY(order_nodes(load));
    TRY(mark_scene_nodes(load, in_scene));
    TRY(check_instance_total(load, in_scene));

    for (uint32_t i = 0; i < count; i++) {
        const json_t *node = item_at(model, "nodes", i);
        const char *name = get_string(node, "name");
        if (in_scene[i] && json_object_get(node, "mesh"))
            TRY(prefix_error(
                load->context, LABEL(*name ? "node %u, \"%.150s\"" : "node %u%s", i, name),
                add_node_mesh(&reader, referenced_item(model, "meshes", node, "mesh"), node, i)));
    }
    for (size_t i = 0; !count && i < list_size(model, "meshes"); i++)
        TRY(add_node_mesh(&reader, item_at(model, "meshes", i), NULL, SUNDER_NONE));
    return SUNDER_OK;
}
