// Samples a clip on a model's nodes, as matrices for a vertex shader.
#include "gltf/scene.h"

struct sunder_animator {
    pool memory;
    const sunder_model *model;
    sunder_animator_info info;
    sunder_animated_mesh *meshes;
    buffer joints;   // `skin_joint`: one for each matrix. A rigid mesh has one of its own.
    buffer channels; // `node_channel`
    node_trs *poses;
    bool *animated;
    affine *locals, *worlds;
    double (*matrices)[16];
};

// Finds the matrices that move a mesh: its skin's joints, or the node of a rigid mesh.
static sunder_result bind_mesh(loader *load, sunder_animator *animator, uint32_t index)
{
    const sunder_model *model = animator->model;
    const mesh_binding *bound =
        model->bindings.size ? (const mesh_binding *)model->bindings.data + index : NULL;
    sunder_animated_mesh *animated = &animator->meshes[index];
    *animated = (sunder_animated_mesh){.mesh = &model->info.meshes[index],
                                       .first_matrix = (uint32_t)(animator->joints.size / sizeof(skin_joint)),
                                       .node = mesh_node(model, index)};
    bool is_recording = strcmp(get_string(item_at(model, "animations", 0), "name"), "simulation") == 0;
    uint32_t parent = animated->node == SUNDER_NONE ? SUNDER_NONE : model->parents[animated->node];
    animated->is_attached = is_recording && index && parent != SUNDER_NONE &&
                            (animated[-1].node == parent ||
                             (animated[-1].is_attached && model->parents[animated[-1].node] == parent));
    if (!bound || !bound->skinned) {
        skin_joint rigid = {mesh_node(model, index), bound ? bound->instance_transform
                                                           : affine_from_doubles(animated->mesh->transform)};
        return sio_append(&animator->joints, &rigid, sizeof rigid);
    }
    skin_joint *joints;
    size_t count;
    animated->mesh = &bound->skinned->mesh;
    for (uint32_t set = 0; set < 2 && set < bound->skinned->weights.sets; set++) {
        animated->joints[set] = bound->skinned->weights.joints[set];
        animated->weights[set] = bound->skinned->weights.weights[set];
    }
    TRY(sio_read_skin(load, bound->skinned->skin, &joints, &count));
    return sio_append(&animator->joints, joints, count * sizeof *joints);
}

static sunder_result build_animator(loader *load, sunder_animator *animator, uint32_t clip_index)
{
    const sunder_model *model = animator->model = load->model;
    const json_t *clip = item_at(model, "animations", clip_index);
    uint32_t nodes = model->info.node_count;
    float **converted;
    TRY(ALLOCATE(&load->scratch, converted, list_size(model, "accessors")));
    TRY(ALLOCATE(&animator->memory, animator->poses, nodes));
    TRY(ALLOCATE(&animator->memory, animator->animated, nodes));
    TRY(ALLOCATE(&animator->memory, animator->locals, nodes));
    TRY(ALLOCATE(&animator->memory, animator->worlds, nodes));
    TRY(ALLOCATE(&animator->memory, animator->meshes, model->info.mesh_count));
    for (uint32_t i = 0; i < nodes; i++) {
        sio_read_trs(item_at(model, "nodes", i), &animator->poses[i]);
        sio_read_local_transform(item_at(model, "nodes", i), &animator->locals[i]);
    }
    TRY(sio_read_clip(load, clip, &animator->memory, converted, &animator->channels,
                      &animator->info.duration));
    for (uint32_t i = 0; i < model->info.mesh_count; i++)
        TRY(bind_mesh(load, animator, i));
    animator->info.matrix_count = (uint32_t)(animator->joints.size / sizeof(skin_joint));
    TRY(ALLOCATE(&animator->memory, animator->matrices, animator->info.matrix_count));
    animator->info.matrices = (const double *)animator->matrices;
    sunder_animator_seek(animator, 0);
    return SUNDER_OK;
}

sunder_result sunder_animator_create(sunder_context *context, const sunder_model *model, uint32_t clip,
                                     sunder_animator **animator)
{
    REQUIRE_ARGUMENTS(context, context && model && animator);
    if (clip != SUNDER_NONE && clip >= model->info.clip_count)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "%s: clip is %u, and there are %u", model->path, clip,
                    model->info.clip_count);
    loader load = {.context = context, .model = (sunder_model *)model, .path = model->path};
    sunder_animator *created = calloc(1, sizeof *created);
    sunder_result result = created ? build_animator(&load, created, clip) : SUNDER_OUT_OF_MEMORY;
    sio_free_pool(&load.scratch);
    if (result == SUNDER_OK)
        *animator = created;
    else
        sunder_animator_destroy(created);
    return prefix_error(context, model->path, result);
}

void sunder_animator_destroy(sunder_animator *animator)
{
    if (!animator)
        return;
    free(animator->joints.data);
    free(animator->channels.data);
    sio_free_pool(&animator->memory);
    free(animator);
}

void sunder_animator_seek(sunder_animator *animator, double seconds)
{
    const sunder_model *model = animator->model;
    for (size_t i = 0; i < animator->channels.size / sizeof(node_channel); i++) {
        const node_channel *channel = (const node_channel *)animator->channels.data + i;
        if (channel->property == SUNDER_PROPERTY_MORPH)
            continue;
        animator->animated[channel->node] = true;
        float value[4] = {0};
        sunder_track_sample(&channel->track, seconds, value);
        for (int k = 0; k < 4; k++)
            animator->poses[channel->node].values[channel->property][k] = value[k];
    }
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        uint32_t node = model->order[i], parent = model->parents[node];
        affine local =
            animator->animated[node] ? sio_trs_to_affine(&animator->poses[node]) : animator->locals[node];
        animator->worlds[node] = parent == SUNDER_NONE ? local : affine_mul(animator->worlds[parent], local);
    }
    for (uint32_t i = 0; i < animator->info.matrix_count; i++) {
        const skin_joint *joint = (const skin_joint *)animator->joints.data + i;
        sio_affine_to_doubles(joint->node == SUNDER_NONE
                                  ? joint->inverse_bind
                                  : affine_mul(animator->worlds[joint->node], joint->inverse_bind),
                              animator->matrices[i]);
    }
}

const sunder_animator_info *sunder_animator_get_info(const sunder_animator *animator)
{
    return animator ? &animator->info : NULL;
}

const sunder_animated_mesh *sunder_animator_get_mesh(const sunder_animator *animator, uint32_t index)
{
    return animator && index < animator->model->info.mesh_count ? &animator->meshes[index] : NULL;
}
