// Plays a clip on a model's nodes.
#include "gltf/scene.h"

struct sunder_player {
    pool memory;
    const sunder_model *model;
    sunder_player_info info;
    sunder_played_mesh *meshes;
    buffer joints;   // `skin_joint`: one for each matrix. A rigid mesh has one of its own.
    buffer channels; // `node_channel`
    node_trs *poses;
    bool *animated;
    affine *locals, *worlds;
    double (*matrices)[16];
};

// Finds the matrices that move a mesh: its skin's joints, or the node of a rigid mesh.
static sunder_result bind_mesh(loader *load, sunder_player *player, uint32_t index)
{
    const sunder_model *model = player->model;
    const mesh_binding *bound =
        model->bindings.size ? (const mesh_binding *)model->bindings.data + index : NULL;
    sunder_played_mesh *animated = &player->meshes[index];
    *animated = (sunder_played_mesh){.mesh = &model->info.meshes[index],
                                     .first_matrix = (uint32_t)(player->joints.size / sizeof(skin_joint))};
    if (!bound || !bound->skinned) {
        skin_joint rigid = {mesh_node(model, index), bound ? bound->instance_transform
                                                           : affine_from_doubles(animated->mesh->transform)};
        return sio_append(&player->joints, &rigid, sizeof rigid);
    }
    skin_joint *joints;
    size_t count;
    animated->mesh = &bound->skinned->mesh;
    for (uint32_t set = 0; set < 2 && set < bound->skinned->weights.sets; set++) {
        animated->joints[set] = bound->skinned->weights.joints[set];
        animated->weights[set] = bound->skinned->weights.weights[set];
    }
    TRY(sio_read_skin(load, bound->skinned->skin, &joints, &count));
    return sio_append(&player->joints, joints, count * sizeof *joints);
}

static sunder_result build_player(loader *load, sunder_player *player, uint32_t clip_index)
{
    const sunder_model *model = player->model = load->model;
    const json_t *clip = item_at(model, "animations", clip_index);
    uint32_t nodes = model->info.node_count;
    float **converted;
    TRY(ALLOCATE(&load->scratch, converted, json_array_size(get_list(model, "accessors"))));
    TRY(ALLOCATE(&player->memory, player->poses, nodes));
    TRY(ALLOCATE(&player->memory, player->animated, nodes));
    TRY(ALLOCATE(&player->memory, player->locals, nodes));
    TRY(ALLOCATE(&player->memory, player->worlds, nodes));
    TRY(ALLOCATE(&player->memory, player->meshes, model->info.mesh_count));
    for (uint32_t i = 0; i < nodes; i++) {
        sio_read_trs(item_at(model, "nodes", i), &player->poses[i]);
        sio_read_local_transform(item_at(model, "nodes", i), &player->locals[i]);
    }
    TRY(sio_read_clip(load, clip, &player->memory, converted, &player->channels, &player->info.duration));
    for (uint32_t i = 0; i < model->info.mesh_count; i++)
        TRY(bind_mesh(load, player, i));
    player->info.matrix_count = (uint32_t)(player->joints.size / sizeof(skin_joint));
    TRY(ALLOCATE(&player->memory, player->matrices, player->info.matrix_count));
    player->info.matrices = (const double *)player->matrices;
    sunder_player_seek(player, 0);
    return SUNDER_OK;
}

sunder_result sunder_player_create(sunder_context *context, const sunder_model *model, uint32_t clip,
                                   sunder_player **player)
{
    REQUIRE_ARGUMENTS(context, context && model && player);
    if (clip != SUNDER_NONE && clip >= model->info.clip_count)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "%s: clip is %u, and there are %u", model->path, clip,
                    model->info.clip_count);
    loader load = {.context = context, .model = (sunder_model *)model, .path = model->path};
    sunder_player *created = calloc(1, sizeof *created);
    sunder_result result = created ? build_player(&load, created, clip) : SUNDER_OUT_OF_MEMORY;
    sio_release(&load.scratch);
    if (result == SUNDER_OK)
        *player = created;
    else
        sunder_player_destroy(created);
    return within(context, model->path, result);
}

void sunder_player_destroy(sunder_player *player)
{
    if (!player)
        return;
    free(player->joints.data);
    free(player->channels.data);
    sio_release(&player->memory);
    free(player);
}

void sunder_player_seek(sunder_player *player, double seconds)
{
    if (!player)
        return;
    const sunder_model *model = player->model;
    for (size_t i = 0; i < player->channels.size / sizeof(node_channel); i++) {
        const node_channel *channel = (const node_channel *)player->channels.data + i;
        if (channel->property == SUNDER_PROPERTY_MORPH)
            continue;
        player->animated[channel->node] = true;
        float value[4] = {0};
        sunder_track_sample(&channel->track, seconds, value);
        for (int k = 0; k < 4; k++)
            player->poses[channel->node].values[channel->property][k] = value[k];
    }
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        uint32_t node = model->order[i], parent = model->parents[node];
        affine local =
            player->animated[node] ? sio_trs_to_affine(&player->poses[node]) : player->locals[node];
        player->worlds[node] = parent == SUNDER_NONE ? local : affine_mul(player->worlds[parent], local);
    }
    for (uint32_t i = 0; i < player->info.matrix_count; i++) {
        const skin_joint *joint = (const skin_joint *)player->joints.data + i;
        sio_affine_to_doubles(joint->node == SUNDER_NONE
                                  ? joint->inverse_bind
                                  : affine_mul(player->worlds[joint->node], joint->inverse_bind),
                              player->matrices[i]);
    }
}

const sunder_player_info *sunder_player_get_info(const sunder_player *player)
{
    return player ? &player->info : NULL;
}

const sunder_played_mesh *sunder_player_get_mesh(const sunder_player *player, uint32_t index)
{
    return player && index < player->model->info.mesh_count ? &player->meshes[index] : NULL;
}
