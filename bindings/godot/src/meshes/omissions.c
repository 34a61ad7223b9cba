// Leaves lower levels of detail and collision proxies out of a list of meshes, by the core's rule.
#include "meshes/meshes.h"

#include "glue/context.h"

typedef struct scene_description {
    const source_list *sources;
    LIST(sunder_scene_node) nodes;
    uint32_t *source_nodes; // For each source that has been met, its index in `nodes`.
    uint32_t met_count;
    bool has_near_level; // A mesh fades out with distance.
} scene_description;

static void add_mesh(scene_description *scene, const source *from)
{
    uint32_t index = scene->source_nodes[scene->met_count++] = scene->nodes.count - 1;
    sunder_scene_node *node = &scene->nodes.items[index];
    node->has_mesh = true;
    node->bounds = box_union(node->bounds, source_bounds(from));
    for (int64_t i = 0; i < Mesh_get_surface_count(from->mesh); i++)
        node->has_material |= surface_material(from, i) != NULL;
    if (scene->has_near_level && GeometryInstance3D_get_visibility_range_begin(from->node) > 0)
        node->omission = SUNDER_OMISSION_LOD;
}

// Lists the nodes below `root` in the order in which the sources were collected.
static void describe_children(scene_description *scene, gd_object *root, uint32_t parent)
{
    FOR_CHILDREN(child, root)
    {
        uint32_t index = scene->nodes.count;
        const char *name = Node_get_name(child);
        APPEND(scene->nodes, (sunder_scene_node){name, parent, .bounds = empty_box()});
        while (scene->met_count < scene->sources->count &&
               scene->sources->items[scene->met_count].node == child)
            add_mesh(scene, &scene->sources->items[scene->met_count]);
        describe_children(scene, child, index);
    }
}

void remove_omitted(gd_object *root, source_list *sources, id_list *omitted)
{
    if (sources->count < 2)
        return;
    scene_description scene = {sources, .source_nodes = SCRATCH(uint32_t, sources->count)};
    for (uint32_t i = 0; i < sources->count; i++)
        scene.has_near_level |= GeometryInstance3D_get_visibility_range_begin(sources->items[i].node) == 0 &&
                                GeometryInstance3D_get_visibility_range_end(sources->items[i].node) > 0;
    describe_children(&scene, root, SUNDER_NONE);
    uint32_t *omissions = SCRATCH(uint32_t, scene.nodes.count);
    if (succeeded(root,
                  sunder_find_omissions(main_context(), scene.nodes.items, scene.nodes.count, omissions))) {
        for (uint32_t i = 0; omitted && i < sources->count; i++)
            if (omissions[scene.source_nodes[i]])
                APPEND(*omitted, gd_id(sources->items[i].node));
        REMOVE_WHERE(*sources, i, omissions[scene.source_nodes[i]]);
    }
    FREE_LIST(scene.nodes);
}

void hide_omitted(const id_list *omitted, id_list *hidden)
{
    for (uint32_t i = 0; i < omitted->count; i++)
        if (gd_find(omitted->items[i]))
            hide_source(gd_find(omitted->items[i]), hidden);
}
