// Morphs and skins a primitive as a viewer shows it when no clip plays.
#include "gltf/scene.h"

// The attributes that posing changes, as copies that may be written to.
typedef struct posed {
    float *streams[3];
} posed;

static const struct {
    const char *name;
    size_t components;
} STREAMS[3] = {{"POSITION", 3}, {"NORMAL", 3}, {"TANGENT", 4}};

static sunder_result make_writable(placer *place, sunder_mesh *mesh, posed *copy)
{
    sunder_view *views[3] = {&mesh->positions, &mesh->normals, &mesh->tangents};
    for (int i = 0; i < 3; i++) {
        if (copy->streams[i] || !views[i]->data)
            continue;
        size_t components = STREAMS[i].components;
        TRY(UNFOLD(place->load, &place->load->model->memory, copy->streams[i],
                   mesh->vertex_count * components));
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            read_vector(*views[i], vertex, copy->streams[i] + vertex * components, components);
        *views[i] = (sunder_view){copy->streams[i], components * sizeof(float)};
    }
    return SUNDER_OK;
}

static sunder_result add_target(placer *place, const json_t *target, float weight, sunder_mesh *mesh,
                                posed *copy)
{
    TRY(make_writable(place, mesh, copy));
    TRY(sio_spend(place->load, mesh->vertex_count * sizeof(sunder_vec3) + sizeof *mesh));
    for (int i = 0; i < 3; i++) {
        sunder_view offsets;
        TRY(sio_attribute(place, target, STREAMS[i].name, 3, mesh->vertex_count, &offsets));
        for (size_t vertex = 0; offsets.data && copy->streams[i] && vertex < mesh->vertex_count; vertex++) {
            float offset[3];
            read_vector(offsets, vertex, offset, 3);
            for (size_t k = 0; k < 3; k++)
                copy->streams[i][vertex * STREAMS[i].components + k] += weight * offset[k];
        }
    }
    return SUNDER_OK;
}

sunder_result sio_read_skin(loader *load, const json_t *skin, skin_joint **joints, size_t *count)
{
    const json_t *nodes = json_object_get(skin, "joints");
    sunder_matrix *binds = NULL;
    *count = json_array_size(nodes);
    CHECK(load->context, *count, "its skin does not exist or has no joints");
    if (json_object_get(skin, "inverseBindMatrices")) {
        accessor source;
        TRY(sio_accessor(load, size_of(skin, "inverseBindMatrices", 0), &source));
        CHECK(load->context, source.components == 16 && source.count >= *count,
              "its skin has too few inverse bind matrices");
        TRY(UNFOLD(load, &load->scratch, binds, source.count));
        sio_read_floats(&source, 16, (float *)binds);
    }
    TRY(UNFOLD(load, &load->scratch, *joints, *count));
    for (size_t i = 0; i < *count; i++) {
        size_t node = whole_number(json_array_get(nodes, i), SIZE_MAX);
        CHECK(load->context, node < load->model->info.node_count, "joint %zu of its skin is not a node", i);
        (*joints)[i] = (skin_joint){(uint32_t)node, binds ? affine_from_matrix(&binds[i]) : AFFINE_IDENTITY};
    }
    return SUNDER_OK;
}

static void move_vertex(affine blend, const posed *copy, size_t vertex)
{
    for (int i = 0; i < 3; i++) {
        if (!copy->streams[i])
            continue;
        float *v = copy->streams[i] + vertex * STREAMS[i].components;
        store3(v, add(matrix_apply(&blend.linear, load3(v)), i == 0 ? blend.offset : splat(0)));
    }
}

static sunder_result read_influences(placer *place, const json_t *attributes, uint32_t vertex_count,
                                     influences *found)
{
    for (found->sets = 0; found->sets < MAX_INFLUENCE_SETS; found->sets++) {
        char joints[32], weights[32];
        snprintf(joints, sizeof joints, "JOINTS_%u", found->sets);
        snprintf(weights, sizeof weights, "WEIGHTS_%u", found->sets);
        TRY(sio_attribute(place, attributes, joints, 4, vertex_count, &found->joints[found->sets]));
        TRY(sio_attribute(place, attributes, weights, 4, vertex_count, &found->weights[found->sets]));
        if (!found->joints[found->sets].data || !found->weights[found->sets].data)
            break;
    }
    return SUNDER_OK;
}

// A vertex without weights follows the first joint.
static bool blend_joints(const influences *found, size_t vertex, const double *palette, size_t count,
                         affine *blend)
{
    double total = 0, sum[16] = {0};
    for (uint32_t set = 0; set < found->sets; set++) {
        float ids[4], weights[4];
        read_vector(found->joints[set], vertex, ids, 4);
        read_vector(found->weights[set], vertex, weights, 4);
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

static sunder_result apply_skin(placer *place, const json_t *skin, const json_t *attributes,
                                sunder_mesh *mesh, posed *copy)
{
    sunder_model_info *info = &place->load->model->info;
    influences found;
    double *palette;
    affine blend;
    size_t count;
    TRY(read_influences(place, attributes, mesh->vertex_count, &found));
    if (!found.sets)
        return SUNDER_OK;
    info->influence_count = 4 * found.sets > info->influence_count ? 4 * found.sets : info->influence_count;
    skin_joint *given;
    TRY(sio_read_skin(place->load, skin, &given, &count));
    TRY(UNFOLD(place->load, &place->load->scratch, palette, 16 * count));
    for (size_t i = 0; i < count; i++)
        sio_affine_to_doubles(affine_mul(place->worlds[given[i].node], given[i].bind), palette + 16 * i);
    skinning *kept;
    TRY(sio_spend(place->load, (uint64_t)mesh->vertex_count * found.sets * 8 * sizeof(float)));
    TRY(ALLOCATE(&place->load->model->memory, kept, 1));
    *kept = (skinning){*mesh, found, skin};
    place->skinned = kept;
    *copy = (posed){0};
    TRY(make_writable(place, mesh, copy));
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        CHECK(place->load->context, blend_joints(&found, vertex, palette, count, &blend),
              "vertex %zu has a joint that its skin lacks", vertex);
        move_vertex(blend, copy, vertex);
    }
    sio_affine_to_doubles(AFFINE_IDENTITY, mesh->transform);
    return SUNDER_OK;
}

sunder_result sio_pose_at_rest(placer *place, const json_t *node, const json_t *primitive, sunder_mesh *mesh)
{
    sunder_model *model = place->load->model;
    const json_t *targets = json_object_get(primitive, "targets"),
                 *weights = json_object_get(node, "weights");
    if (!weights)
        weights = json_object_get(item_at(model, "meshes", size_of(node, "mesh", 0)), "weights");
    if (json_array_size(targets) > model->info.morph_target_count)
        model->info.morph_target_count = (uint32_t)json_array_size(targets);

    posed copy = {0};
    place->skinned = NULL;
    TRY(sio_spend(place->load, json_array_size(targets) * sizeof(double)));
    for (size_t i = 0; i < json_array_size(targets); i++) {
        float weight = (float)json_number_value(json_array_get(weights, i));
        if (weight != 0)
            TRY(add_target(place, json_array_get(targets, i), weight, mesh, &copy));
    }
    if (!json_object_get(node, "skin"))
        return SUNDER_OK;
    const json_t *skin = item_at(model, "skins", size_of(node, "skin", 0));
    return apply_skin(place, skin, json_object_get(primitive, "attributes"), mesh, &copy);
}
