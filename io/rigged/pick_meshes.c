// Picks the meshes of a part by the names of their nodes, meshes or materials, or of a group that holds them.
#include "rigged/part_reader.h"

const char SIO_REMAINING_MESHES[] = "";

enum {
    BY_NODE,
    BY_MESH,
    BY_MATERIAL,
    NAME_KINDS
};

// Picks the meshes below a node with this name, such as one figure's armature.
static sunder_result pick_by_group(part_reader *reader, const char *name, bool *found)
{
    const sunder_model *model = reader->source->model;
    bool *is_in_group;
    TRY(ALLOCATE(&reader->load->scratch, is_in_group, model->info.node_count));
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        uint32_t node = model->order[i], parent = model->parents[node];
        is_in_group[node] = strcmp(get_string(get_node(reader, node), "name"), name) == 0 ||
                            (parent != SUNDER_NONE && is_in_group[parent]);
    }
    for (uint32_t i = 0; i < model->info.mesh_count; i++)
        if (is_in_group[mesh_node(model, i)])
            *found = reader->picked[i] = reader->source->picked_by_name[i] = true;
    return SUNDER_OK;
}

// Picks the nodes with this name, or else the meshes, the materials or the groups. NULL picks everything.
// Omitted nodes are picked only by a name that no other has.
static sunder_result pick_by_name(part_reader *reader, const char *name)
{
    const sunder_model *model = reader->source->model;
    name_search search = {.wanted = name ? name : ""};
    bool found = false;
    for (int pass = 0; pass < (name ? 2 * NAME_KINDS : 1) && !found; pass++) {
        int kind = pass / 2;
        for (uint32_t i = 0; i < (pass % 2 ? model->placed_mesh_count : model->info.mesh_count); i++) {
            uint32_t node = mesh_node(model, i);
            const json_t *primitive = ((const mesh_binding *)model->bindings.data)[i].primitive,
                         *material = referenced_item(model, "materials", primitive, "material");
            const char *known =
                kind == BY_NODE
                    ? get_mesh_name(reader, node)
                    : get_string(kind == BY_MESH ? get_node_mesh(reader, node) : material, "name");
            TRY(ALLOCATED(known));
            if (!name || (sio_match_name(&search, known) && *name))
                found = reader->picked[i] = true;
            reader->source->picked_by_name[i] |= name && reader->picked[i];
        }
    }
    TRY(!found && name && *name ? pick_by_group(reader, name, &found) : SUNDER_OK);
    CHECK(reader->load->context, found || !name, "no mesh \"%.200s\"%s", name, sio_format_hint(&search));
    return SUNDER_OK;
}

// Warns of the omitted nodes that nothing has picked by name.
static sunder_result warn_about_omissions(const part_reader *reader)
{
    const sunder_model *model = reader->source->model;
    bool *is_unpicked;
    TRY(ALLOCATE(&reader->load->scratch, is_unpicked, model->info.node_count));
    memset(is_unpicked, true, model->info.node_count);
    for (uint32_t i = 0; i < model->placed_mesh_count; i++)
        is_unpicked[mesh_node(model, i)] &= !reader->source->picked_by_name[i];
    sunder_model_warn_about_omissions(reader->load->context, model, is_unpicked);
    return SUNDER_OK;
}

sunder_result sio_pick_meshes(part_reader *reader, const char *names)
{
    for (uint32_t i = 0; names == SIO_REMAINING_MESHES && i < reader->source->model->info.mesh_count; i++)
        reader->picked[i] = !reader->source->picked_by_name[i];
    if (!names || names == SIO_REMAINING_MESHES)
        TRY(warn_about_omissions(reader));
    if (!names || !*names)
        return names ? SUNDER_OK : pick_by_name(reader, NULL);
    for (size_t size;; names += size + 1) {
        const char *name =
            sio_format(&reader->load->scratch, "%.*s", (int)(size = strcspn(names, ",")), names);
        TRY(name ? pick_by_name(reader, name) : SUNDER_OUT_OF_MEMORY);
        if (!names[size])
            return SUNDER_OK;
    }
}
