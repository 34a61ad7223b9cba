// Rebuilds an FBX's skin clusters as a glTF skin.
#include "gltf/scene.h"
#include "import/fbx.h"

#define INFLUENCES 8

// The joints that move a control point, heaviest first.
typedef struct point_influences {
    uint16_t joints[INFLUENCES];
    float weights[INFLUENCES];
} point_influences;

typedef struct skin_builder {
    loader *load;
    json_t *skin;
    json_t *joints_by_node;
    sunder_matrix *inverse_binds;
    point_influences *points;
} skin_builder;

// The lightest influence drops out.
static void insert_influence(point_influences *point, uint16_t joint, float weight)
{
    // glTF allows a joint only once.
    for (size_t i = 0; i < INFLUENCES; i++)
        if (point->joints[i] == joint && point->weights[i] > 0)
            return;
    for (size_t i = INFLUENCES; i-- > 0 && weight > point->weights[i];) {
        if (i + 1 < INFLUENCES) {
            point->joints[i + 1] = point->joints[i];
            point->weights[i + 1] = point->weights[i];
        }
        point->joints[i] = joint;
        point->weights[i] = weight;
    }
}

static sunder_result find_or_add_joint(skin_builder *builder, uint32_t node, affine inverse_bind,
                                       uint32_t *joint)
{
    const char *key = LABEL("%u", node);
    *joint = (uint32_t)get_size(builder->joints_by_node, key, SIZE_MAX);
    if (*joint != SUNDER_NONE)
        return SUNDER_OK;
    TRY(sio_push(builder->skin, "joints", json_integer(node), joint));
    CHECK(builder->load->context, *joint < UINT16_MAX, "a skin has more than %d bones", UINT16_MAX);
    builder->inverse_binds[*joint] = sio_affine_to_floats(inverse_bind);
    return set_integer(builder->joints_by_node, key, *joint);
}

// A cluster's Transform takes the mesh's node to the bone, as they were bound.
static sunder_result add_cluster(const fbx_scene *scene, const fbx_mesh *mesh, const fbx_object *cluster,
                                 skin_builder *builder)
{
    loader *load = builder->load;
    const fbx_link *link = cluster->sources.first;
    while (link && link->object->node == SUNDER_NONE)
        link = link->next;
    fbx_numbers columns, points, weights;
    TRY(sio_read_fbx_array(load, cluster->record, "Transform", &columns));
    TRY(sio_read_fbx_array(load, cluster->record, "Indexes", &points));
    TRY(sio_read_fbx_array(load, cluster->record, "Weights", &weights));
    if (!link || columns.count != 16 || points.count != weights.count) {
        if (points.count)
            sio_warn(load->context, "%s: a damaged object is left out: the weights of cluster \"%.100s\"",
                     load->path, cluster->name);
        return SUNDER_OK;
    }
    affine inverse_bind = affine_from_doubles(columns.values);
    CHECK(load->context, affine_is_finite(inverse_bind), "bone \"%.100s\" is not finite", link->object->name);
    uint32_t joint;
    TRY(find_or_add_joint(builder, scene->nodes[link->object->node].index, inverse_bind, &joint));
    for (size_t i = 0; i < points.count; i++)
        if (points.values[i] >= 0 && points.values[i] < (double)mesh->control_point_count &&
            fabs(weights.values[i]) < LARGEST_INPUT)
            insert_influence(&builder->points[(size_t)points.values[i]], (uint16_t)joint,
                             (float)weights.values[i]);
    return SUNDER_OK;
}

// Adds JOINTS_n and WEIGHTS_n attributes. A vertex that no bone moves stays with the mesh's own node.
static sunder_result add_weights(skin_builder *builder, const fbx_primitive *primitive, uint32_t mesh_node)
{
    loader *load = builder->load;
    size_t count = primitive->source.vertex_count, sets = 1;
    for (size_t i = 0; i < count; i++) {
        point_influences *point = &builder->points[primitive->source.control_points[i]];
        uint32_t joint;
        sets = point->weights[4] > 0 ? 2 : sets;
        if (point->weights[0] > 0)
            continue;
        TRY(find_or_add_joint(builder, mesh_node, AFFINE_IDENTITY, &joint));
        insert_influence(point, (uint16_t)joint, 1);
    }
    json_t *attributes = json_object_get(primitive->json, "attributes");
    for (size_t set = 0; set < sets; set++) {
        uint16_t *joints;
        float *weights;
        TRY(ALLOCATE_BUDGETED(load, &load->model->memory, joints, 4 * count));
        TRY(ALLOCATE_BUDGETED(load, &load->model->memory, weights, 4 * count));
        for (size_t i = 0; i < count; i++) {
            const point_influences *point = &builder->points[primitive->source.control_points[i]];
            memcpy(joints + 4 * i, point->joints + 4 * set, 4 * sizeof *joints);
            memcpy(weights + 4 * i, point->weights + 4 * set, 4 * sizeof *weights);
        }
        TRY(sio_add_accessor(load->model, joints, count, GL_UNSIGNED_SHORT, 4, attributes,
                             LABEL("JOINTS_%zu", set)));
        TRY(sio_add_accessor(load->model, weights, count, GL_FLOAT, 4, attributes,
                             LABEL("WEIGHTS_%zu", set)));
    }
    return sio_repair_attributes(load, attributes);
}

sunder_result sio_add_fbx_skin(const fbx_scene *scene, const fbx_node *node, const fbx_mesh *mesh)
{
    loader *load = scene->import->load;
    const fbx_object *deformer = sio_fbx_find_source(mesh->geometry, "Deformer", "Skin");
    size_t cluster_count = 0;
    FOR_EACH_SOURCE (link, deformer, "Deformer", "Cluster")
        cluster_count++;
    if (!cluster_count)
        return SUNDER_OK;
    skin_builder builder = {load, sio_adopt_json(&load->scratch, json_object()),
                            .joints_by_node = sio_adopt_json(&load->scratch, json_object())};
    TRY(ALLOCATED(builder.skin && builder.joints_by_node));
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, builder.inverse_binds, cluster_count + 1));
    TRY(ALLOCATE_BUDGETED(load, &load->scratch, builder.points, mesh->control_point_count));
    FOR_EACH_SOURCE (link, deformer, "Deformer", "Cluster")
        TRY(add_cluster(scene, mesh, link->object, &builder));
    if (!json_object_size(builder.joints_by_node))
        return SUNDER_OK;
    for (size_t i = 0; i < mesh->primitive_count; i++)
        TRY(add_weights(&builder, &mesh->primitives[i], node->index));
    uint32_t index;
    TRY(sio_add_accessor(load->model, builder.inverse_binds, json_object_size(builder.joints_by_node),
                         GL_FLOAT, 16, builder.skin, "inverseBindMatrices"));
    TRY(sio_push(load->model->root, "skins", json_incref(builder.skin), &index));
    return set_integer(item_at(load->model, "nodes", node->mesh_index), "skin", index);
}
