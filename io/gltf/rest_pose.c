// Morphs and skins a primitive as a viewer shows it when no clip plays.
#include "gltf/scene.h"

// Writable copies of the attributes that posing changes, in the order of STREAMS.
typedef struct posed_vertices {
    float *streams[3];
} posed_vertices;

static const struct {
    const char *name;
    size_t components;
} STREAMS[3] = {{"POSITION", 3}, {"NORMAL", 3}, {"TANGENT", 4}};

// Points a mesh at writable copies of its positions, normals and tangents, which are made once.
static sunder_result copy_streams(mesh_reader *reader, sunder_mesh *mesh, posed_vertices *vertices)
{
    sunder_view *views[3] = {&mesh->positions, &mesh->normals, &mesh->tangents};
    for (int i = 0; i < 3; i++) {
        if (vertices->streams[i] || !views[i]->data)
            continue;
        size_t components = STREAMS[i].components;
        TRY(ALLOCATE_BUDGETED(reader->load, &reader->load->model->memory, vertices->streams[i],
                              mesh->vertex_count * components));
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            read_vector(*views[i], vertex, vertices->streams[i] + vertex * components, components);
        *views[i] = (sunder_view){vertices->streams[i], components * sizeof(float)};
    }
    return SUNDER_OK;
}

static sunder_result apply_morph_target(mesh_reader *reader, const json_t *target, float weight,
                                        sunder_mesh *mesh, posed_vertices *vertices)
{
    TRY(copy_streams(reader, mesh, vertices));
    TRY(sio_spend_budget(reader->load, mesh->vertex_count * sizeof(sunder_vec3) + sizeof *mesh));
    for (int i = 0; i < 3; i++) {
        sunder_view offsets;
        TRY(sio_read_morph_offsets(reader, target, STREAMS[i].name, mesh->vertex_count, &offsets));
        float *stream = vertices->streams[i];
        for (size_t vertex = 0; offsets.data && stream && vertex < mesh->vertex_count; vertex++) {
            float offset[3];
            read_vector(offsets, vertex, offset, 3);
            for (size_t k = 0; k < 3; k++)
                stream[vertex * STREAMS[i].components + k] += weight * offset[k];
        }
    }
    return SUNDER_OK;
}

sunder_result sio_read_skin(loader *load, const json_t *skin, skin_joint **joints, size_t *count)
{
    const json_t *nodes = json_object_get(skin, "joints");
    sunder_matrix *inverse_binds = NULL;
    *count = json_array_size(nodes);
    CHECK(load->context, *count, "its skin does not exist or has no joints");
    if (json_object_get(skin, "inverseBindMatrices")) {
        accessor source;
        TRY(sio_get_accessor(load, get_size(skin, "inverseBindMatrices", 0), &source));
        CHECK(load->context, source.components == 16 && source.count >= *count,
              "its skin has too few inverse bind matrices");
        TRY(ALLOCATE_BUDGETED(load, &load->scratch, inverse_binds, source.count));
        sio_read_floats(&source, 16, (float *)inverse_binds);
    }
    TRY(ALLOCATE_BUDGETED(load, &load->scratch, *joints, *count));
    for (size_t i = 0; i < *count; i++) {
        size_t node = to_size(json_array_get(nodes, i), SIZE_MAX);
        CHECK(load->context, node < load->model->info.node_count, "joint %zu of its skin is not a node", i);
        (*joints)[i] = (skin_joint){(uint32_t)node,
                                    inverse_binds ? affine_from_matrix(&inverse_binds[i]) : AFFINE_IDENTITY};
    }
    return SUNDER_OK;
}

static void transform_vertex(affine blend, const posed_vertices *vertices, size_t vertex)
{
    for (int i = 0; i < 3; i++) {
        if (!vertices->streams[i])
            continue;
        float *v = vertices->streams[i] + vertex * STREAMS[i].components;
        store3(v, add(matrix_apply(&blend.linear, load3(v)), i == 0 ? blend.offset : splat(0)));
    }
}

static sunder_result read_influences(mesh_reader *reader, const json_t *attributes, uint32_t vertex_count,
                                     influences *skin_weights)
{
    uint32_t set = 0;
    for (; set < MAX_INFLUENCE_SETS; set++) {
        sunder_view *joints = &skin_weights->joints[set], *weights = &skin_weights->weights[set];
        TRY(sio_read_attribute(reader, attributes, LABEL("JOINTS_%u", set), 4, vertex_count, joints));
        TRY(sio_read_attribute(reader, attributes, LABEL("WEIGHTS_%u", set), 4, vertex_count, weights));
        if (!joints->data || !weights->data)
            break;
    }
    skin_weights->sets = set;
    return SUNDER_OK;
}

// Averages a vertex's joint matrices by weight; a vertex without weights follows the first joint. Returns
// false if a joint index is out of range.
static bool blend_joints(const influences *skin_weights, size_t vertex, const double *palette, size_t count,
                         affine *blend)
{
    double total = 0, sum[16] = {0};
    for (uint32_t set = 0; set < skin_weights->sets; set++) {
        float ids[4], weights[4];
        read_vector(skin_weights->joints[set], vertex, ids, 4);
        read_vector(skin_weights->weights[set], vertex, weights, 4);
        for (int i = 0; i < 4; i++) {
            if (weights[i] == 0)
                continue;
            if (ids[i] < 0 || ids[i] >= (float)count)
                return false;
            total += weights[i];
            for (size_t k = 0; k < 16; k++)
                sum[k] += weights[i] * palette[16 * (size_t)ids[i] + k];
        }
    }
    for (size_t k = 0; k < 16; k++)
        sum[k] = total > 0 ? sum[k] / total : palette[k];
    *blend = affine_from_doubles(sum);
    return true;
}

// Skins a mesh into world space, and keeps the unskinned mesh in `reader->skinned`.
static sunder_result apply_skin(mesh_reader *reader, const json_t *skin, const json_t *attributes,
                                sunder_mesh *mesh, posed_vertices *vertices)
{
    sunder_model_info *info = &reader->load->model->info;
    influences skin_weights;
    double *palette;
    affine blend;
    size_t count;
    TRY(read_influences(reader, attributes, mesh->vertex_count, &skin_weights));
    if (!skin_weights.sets)
        return SUNDER_OK;
    info->influence_count = max_u32(info->influence_count, 4 * skin_weights.sets);
    skin_joint *joints;
    TRY(sio_read_skin(reader->load, skin, &joints, &count));
    TRY(ALLOCATE_BUDGETED(reader->load, &reader->load->scratch, palette, 16 * count));
    for (size_t i = 0; i < count; i++)
        sio_affine_to_doubles(affine_mul(reader->load->model->worlds[joints[i].node], joints[i].inverse_bind),
                              palette + 16 * i);
    skinned_source *source;
    TRY(sio_spend_budget(reader->load, (uint64_t)mesh->vertex_count * skin_weights.sets * 8 * sizeof(float)));
    TRY(ALLOCATE(&reader->load->model->memory, source, 1));
    *source = (skinned_source){*mesh, skin_weights, skin};
    reader->skinned = source;
    *vertices = (posed_vertices){0};
    TRY(copy_streams(reader, mesh, vertices));
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        CHECK(reader->load->context, blend_joints(&skin_weights, vertex, palette, count, &blend),
              "vertex %zu has a joint that its skin lacks", vertex);
        transform_vertex(blend, vertices, vertex);
    }
    sio_affine_to_doubles(AFFINE_IDENTITY, mesh->transform);
    return SUNDER_OK;
}

sunder_result sio_pose_at_rest(mesh_reader *reader, const json_t *node, const json_t *primitive,
                               sunder_mesh *mesh)
{
    sunder_model *model = reader->load->model;
    const json_t *targets = json_object_get(primitive, "targets"),
                 *weights = json_object_get(node, "weights");
    if (!weights)
        weights = json_object_get(item_at(model, "meshes", get_size(node, "mesh", 0)), "weights");
    model->info.morph_target_count =
        max_u32(model->info.morph_target_count, (uint32_t)json_array_size(targets));

    posed_vertices vertices = {0};
    reader->skinned = NULL;
    TRY(sio_spend_budget(reader->load, json_array_size(targets) * sizeof(double)));
    for (size_t i = 0; i < json_array_size(targets); i++) {
        float weight = (float)json_number_value(json_array_get(weights, i));
        if (weight != 0)
            TRY(apply_morph_target(reader, json_array_get(targets, i), weight, mesh, &vertices));
    }
    if (!json_object_get(node, "skin"))
        return SUNDER_OK;
    const json_t *skin = item_at(model, "skins", get_size(node, "skin", 0));
    return apply_skin(reader, skin, json_object_get(primitive, "attributes"), mesh, &vertices);
}
