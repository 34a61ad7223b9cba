// Makes a part of some of a model's meshes.
#include "rigged/rigged.h"

enum {
    VERTEX_BYTES = 64 // About what a part keeps of one.
};

const char SIO_THE_REST[] = "";

typedef struct reader {
    loader *load;
    sunder_wardrobe *wardrobe;
    rigged_model *source;
    placer place;
    bool *picked; // For each node.
    sunder_skinned_mesh *meshes;
    uint32_t *mesh_nodes, count;
    buffer given, channels; // Of the clip in hand: `node_channel` and `sunder_clip_channel`.
} reader;

static const json_t *node_at(const reader *in, uint32_t node)
{
    return item_at(in->source->model, "nodes", node);
}

static const json_t *mesh_of(const reader *in, uint32_t node)
{
    return referenced_item(in->source->model, "meshes", node_at(in, node), "mesh");
}

static const char *name_of(const reader *in, uint32_t node)
{
    const char *own = text_of(node_at(in, node), "name"), *mesh = text_of(mesh_of(in, node), "name");
    return *own ? own : *mesh ? mesh : sio_format(&in->load->scratch, "node_%u", node);
}

static sunder_result pick(reader *in, const char *name)
{
    const sunder_model *model = in->source->model;
    suggestion nearest = {.wrong = name ? name : ""};
    bool found = false;
    for (int by_mesh = 0; by_mesh < 2 && !found; by_mesh++) {
        for (uint32_t i = 0; i < model->info.mesh_count; i++) {
            uint32_t node = mesh_node(model, i);
            const char *known = by_mesh ? text_of(mesh_of(in, node), "name") : name_of(in, node);
            TRY(ALLOCATED(known));
            sio_offer(&nearest, known);
            if (!name || (*name && strcmp(name, known) == 0))
                found = in->picked[node] = true;
            in->source->taken[node] |= name && in->picked[node];
        }
    }
    CHECK(in->load->context, found || !name, "no mesh \"%.200s\"%s", name, sio_hint(&nearest));
    return SUNDER_OK;
}

static sunder_result pick_all(reader *in, const char *names)
{
    for (uint32_t node = 0; names == SIO_THE_REST && node < in->source->model->info.node_count; node++)
        in->picked[node] = !in->source->taken[node];
    if (!names || !*names)
        return names ? SUNDER_OK : pick(in, NULL);
    for (size_t size;; names += size + 1) {
        const char *name = sio_format(&in->load->scratch, "%.*s", (int)(size = strcspn(names, ",")), names);
        TRY(name ? pick(in, name) : SUNDER_OUT_OF_MEMORY);
        if (!names[size])
            return SUNDER_OK;
    }
}

static sunder_result read_joints(reader *in, const binding *bound, uint32_t node, sunder_skinned_mesh *mesh)
{
    const rigged_model *source = in->source;
    skin_joint rigid = {node, bound->within_node}, *given = &rigid;
    size_t count = 1;
    if (bound->skinned)
        TRY(sio_read_skin(in->load, bound->skinned->skin, &given, &count));
    for (affine local; !bound->skinned && source->node_bones[rigid.node] == SUNDER_NONE;
         rigid.node = source->model->parents[rigid.node]) {
        sio_local_transform(node_at(in, rigid.node), &local);
        rigid.bind = affine_mul(local, rigid.bind);
    }
    sunder_joint *joints;
    TRY(ALLOCATE(&in->load->scratch, joints, count));
    for (size_t i = 0; i < count; i++)
        joints[i] = (sunder_joint){source->node_bones[given[i].node], sio_narrow(given[i].bind)};
    bool repeats = in->count && mesh[-1].joint_count == count &&
                   memcmp((const void *)mesh[-1].joints, (const void *)joints, count * sizeof *joints) == 0;
    mesh->joints = repeats ? mesh[-1].joints : joints;
    mesh->joint_count = (uint32_t)count;
    for (uint32_t set = 0; bound->skinned && set < 2 && set < bound->skinned->weights.sets; set++) {
        mesh->joint_indices[set] = bound->skinned->weights.joints[set];
        mesh->weights[set] = bound->skinned->weights.weights[set];
    }
    if (bound->skinned && bound->skinned->weights.sets > 2)
        sio_warn(in->load->context, "%s: \"%.200s\" keeps only its first 8 influences", in->load->path,
                 mesh->name);
    return SUNDER_OK;
}

// Targets without names of their own unite with no other mesh's.
static const char *morph_name(const reader *in, uint32_t node, size_t index)
{
    const char *given = json_string_value(
        json_array_get(json_object_get(json_object_get(mesh_of(in, node), "extras"), "targetNames"), index));
    const char *owner = given && *given ? NULL : name_of(in, node);
    return owner ? sio_format(&in->load->scratch, "%s_%zu", owner, index) : given;
}

static sunder_result read_morphs(reader *in, const json_t *primitive, uint32_t node,
                                 sunder_skinned_mesh *mesh)
{
    const json_t *targets = json_object_get(primitive, "targets"),
                 *own = json_object_get(node_at(in, node), "weights");
    const json_t *weights = own ? own : json_object_get(mesh_of(in, node), "weights");
    sunder_morph_source *morphs;
    mesh->morph_count = (uint32_t)json_array_size(targets);
    TRY(UNFOLD(in->load, &in->load->scratch, morphs, mesh->morph_count));
    for (uint32_t i = 0, vertices = mesh->mesh->vertex_count; i < mesh->morph_count; i++) {
        TRY(ALLOCATED(morphs[i].name = morph_name(in, node, i)));
        morphs[i].weight = (float)json_number_value(json_array_get(weights, i));
        TRY(sio_attribute(&in->place, json_array_get(targets, i), "POSITION", 3, vertices,
                          &morphs[i].positions));
        TRY(sio_attribute(&in->place, json_array_get(targets, i), "NORMAL", 3, vertices, &morphs[i].normals));
        TRY(sio_attribute(&in->place, json_array_get(targets, i), "TANGENT", 3, vertices,
                          &morphs[i].tangents));
    }
    mesh->morphs = morphs;
    return SUNDER_OK;
}

static sunder_result read_mesh(reader *in, const binding *bound, uint32_t node)
{
    sunder_skinned_mesh *made = &in->meshes[in->count];
    sunder_mesh *mesh;
    const char *key;
    json_t *value;
    TRY(ALLOCATE(&in->load->scratch, mesh, 1));
    *made = (sunder_skinned_mesh){mesh, .name = name_of(in, node)};
    TRY(ALLOCATED(made->name));
    TRY(sio_read_primitive(&in->place, bound->primitive, mesh));
    TRY(sio_share_material(in->wardrobe, in->source, mesh->render_material, &mesh->render_material));
    // The part will copy its vertices, and visit them once for each morph target.
    size_t targets = json_array_size(json_object_get(bound->primitive, "targets"));
    TRY(sio_spend(in->load, (uint64_t)mesh->vertex_count * (VERTEX_BYTES + targets) +
                                mesh->index_count * sizeof(uint32_t)));
    TRY(read_joints(in, bound, node, made));
    TRY(read_morphs(in, bound->primitive, node, made));
    json_object_foreach (json_object_get(bound->primitive, "attributes"), key, value)
        if (*key == '_')
            sio_warn(in->load->context, "%s: the custom attribute %.100s of \"%.200s\" is left out",
                     in->load->path, key, made->name);
    in->mesh_nodes[in->count++] = node;
    return SUNDER_OK;
}

// Takes one target's weight out of a track of all the node's.
static sunder_result add_morph_channel(reader *in, const sunder_part_info *info, const node_channel *given,
                                       uint32_t own)
{
    const char *name = morph_name(in, given->node, own);
    uint32_t target = 0;
    TRY(ALLOCATED(name));
    TRY(sio_spend(in->load,
                  sizeof *given + info->morph_count + in->channels.size / sizeof(sunder_clip_channel)));
    while (target < info->morph_count && strcmp(info->morphs[target].name, name) != 0)
        target++;
    const sunder_clip_channel *known = (const sunder_clip_channel *)in->channels.data;
    for (size_t i = 0; i < in->channels.size / sizeof *known; i++)
        target =
            known[i].property == SUNDER_PROPERTY_MORPH && known[i].target == target ? SUNDER_NONE : target;
    if (target >= info->morph_count)
        return SUNDER_OK;
    sunder_clip_channel made = {target, SUNDER_PROPERTY_MORPH, given->track};
    size_t count =
        (size_t)made.track.key_count * (made.track.interpolation == SUNDER_INTERPOLATION_CUBIC ? 3 : 1);
    float *values;
    TRY(UNFOLD(in->load, &in->load->scratch, values, count));
    for (size_t i = 0; i < count; i++)
        values[i] = given->track.values[i * given->track.width + own];
    made.track.values = values;
    made.track.width = 1;
    return sio_append(&in->channels, &made, sizeof made);
}

static sunder_result read_clip(reader *in, const json_t *source, float **converted, sunder_part *part)
{
    sunder_clip clip = {.name = text_of(source, "name")};
    in->given.size = in->channels.size = 0;
    TRY(sio_read_clip(in->load, source, &in->load->scratch, converted, &in->given, &clip.duration));
    for (size_t i = 0; i < in->given.size / sizeof(node_channel); i++) {
        const node_channel *given = (const node_channel *)in->given.data + i;
        sunder_clip_channel made = {in->source->node_bones[given->node], given->property, given->track};
        TRY(sio_spend(in->load, (uint64_t)given->track.key_count * (1 + given->track.width) * sizeof(float)));
        if (given->property != SUNDER_PROPERTY_MORPH)
            TRY(sio_append(&in->channels, &made, sizeof made));
        for (uint32_t k = 0;
             given->property == SUNDER_PROPERTY_MORPH && in->picked[given->node] && k < given->track.width;
             k++)
            TRY(add_morph_channel(in, sunder_part_get_info(part), given, k));
    }
    clip.channels = (const sunder_clip_channel *)in->channels.data;
    clip.channel_count = (uint32_t)(in->channels.size / sizeof *clip.channels);
    return sunder_part_add_clip(in->load->context, part, &clip);
}

static sunder_result read_cloths(reader *in, sunder_part *part)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    for (uint32_t i = 0, range = 0; i < in->count; i++) {
        if (i && in->meshes[i].joints == in->meshes[i - 1].joints &&
            strcmp(in->meshes[i].name, in->meshes[i - 1].name) == 0)
            continue;
        TRY(sio_read_cloth(in->load, in->wardrobe, in->source, node_at(in, in->mesh_nodes[i]),
                           &info->ranges[range++], part));
    }
    return SUNDER_OK;
}

static sunder_result read_part(reader *in, const char *names, bool clips, sunder_part **part)
{
    const sunder_model *model = in->source->model;
    pool *scratch = &in->load->scratch;
    size_t accessors = json_array_size(list_of(model, "accessors"));
    float **converted;
    TRY(ALLOCATE(scratch, in->place.converted, accessors));
    TRY(ALLOCATE(scratch, converted, accessors));
    TRY(ALLOCATE(scratch, in->picked, model->info.node_count));
    TRY(ALLOCATE(scratch, in->meshes, model->info.mesh_count));
    TRY(ALLOCATE(scratch, in->mesh_nodes, model->info.mesh_count));
    TRY(pick_all(in, names));
    // Skins go first, so that rigid meshes take on their bind pose.
    for (int rigid = 0; rigid < 2; rigid++) {
        for (uint32_t i = 0; i < model->info.mesh_count; i++) {
            const binding *bound = (const binding *)model->bindings.data + i;
            uint32_t node = mesh_node(model, i);
            TRY(in->picked[node] && (bound->skinned == NULL) == rigid ? read_mesh(in, bound, node)
                                                                      : SUNDER_OK);
        }
    }
    TRY(sunder_part_create(in->load->context, in->source->skeleton, in->meshes, in->count, part));
    for (uint32_t i = 0; clips && i < model->info.clip_count; i++)
        TRY(read_clip(in, item_at(model, "animations", i), converted, *part));
    TRY(read_cloths(in, *part));
    return sunder_part_set_physics(in->load->context, *part, in->source->physics);
}

sunder_result sio_read_part(loader *load, sunder_wardrobe *wardrobe, rigged_model *source, const char *names,
                            bool clips, sunder_part **part)
{
    reader in = {load, wardrobe, source, .place = {.load = load}};
    sunder_result result = read_part(&in, names, clips, part);
    free(in.given.data);
    free(in.channels.data);
    return result;
}
