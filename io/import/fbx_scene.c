// Rebuilds the tree of an FBX's models as glTF nodes.
#include "gltf/scene.h"
#include "import/fbx.h"
#include "util/isolation.h"

// Exporters leave noise in scales that are meant to be even.
#define EVEN_SCALE_TOLERANCE 1e-3

// The first link from `link` on to a child model.
static const fbx_link *find_child(const fbx_link *link)
{
    while ((link = sio_fbx_find_link(link, "Model", NULL)) && *link->property)
        link = link->next;
    return link;
}

// Lists a model and its descendants. Assimp has the same children in the same order, but for damaged ones.
static sunder_result list_nodes(loader *load, fbx_object *model, fbx_node node, int depth, buffer *nodes)
{
    CHECK(load->context, depth < MAX_NODE_DEPTH, "its nodes nest more than %d deep", MAX_NODE_DEPTH);
    uint32_t index = (uint32_t)(nodes->size / sizeof node), paired = 0;
    model->node = model->node == SUNDER_NONE ? index : model->node;
    node.model = model;
    TRY(sio_append(nodes, &node, sizeof node));
    size_t unpaired = 0;
    for (const fbx_link *link = find_child(model->sources.first); link; link = find_child(link->next))
        unpaired++;
    for (const fbx_link *link = find_child(model->sources.first); link && paired < node.source->mNumChildren;
         link = find_child(link->next), unpaired--) {
        const struct aiNode *source = node.source->mChildren[paired];
        if (unpaired > node.source->mNumChildren - paired &&
            strcmp(source->mName.data, link->object->name) != 0)
            continue;
        fbx_node child = {.source = source,
                          .parent = index,
                          .lod = sio_fbx_is(model, "Model", "LodGroup") ? paired : SUNDER_NONE};
        TRY(list_nodes(load, link->object, child, depth + 1, nodes));
        paired++;
    }
    return SUNDER_OK;
}

static sunder_result read_nodes(fbx_scene *scene)
{
    loader *load = scene->import->load;
    buffer nodes = {0};
    fbx_node root = {.source = scene->import->scene->mRootNode, .scales = {splat(1), splat(1)}};
    sunder_result result = list_nodes(load, scene->document.objects, root, 0, &nodes);
    scene->nodes = sio_adopt(&load->scratch, nodes.data);
    scene->node_count = nodes.size / sizeof root;
    TRY(result);
    TRY(ALLOCATED(scene->nodes));
    for (fbx_node *node = scene->nodes + 1; node < scene->nodes + scene->node_count; node++) {
        const fbx_node *parent = &scene->nodes[node->parent];
        node->settings = sio_read_fbx_transform(node->model);
        node->scales =
            sio_inherit_fbx_scales(node->settings.inheritance, node->settings.scale, &parent->scales);
        // Blender hides an object without its children, though its files say otherwise.
        bool inherits = !scene->document.is_from_blender &&
                        sio_fbx_number_property(node->model, "Visibility Inheritance", 1) != 0;
        // An LOD group shows whichever level suited the camera when the file was saved.
        node->is_invisible =
            (node->lod == SUNDER_NONE && sio_fbx_number_property(node->model, "Visibility", 1) == 0) ||
            (inherits && parent->is_invisible);
    }
    return SUNDER_OK;
}

static bool is_uneven(dvec3 scale)
{
    return fabs(scale.x - scale.y) + fabs(scale.x - scale.z) > EVEN_SCALE_TOLERANCE * fabs(scale.x);
}

// Marks the nodes whose own scale is uneven at any time of a clip.
static void mark_uneven_tracks(fbx_scene *scene, const fbx_clip *clip)
{
    sio_bind_fbx_clip(clip);
    for (const fbx_track *track = clip->tracks; track; track = track->next_of_clip) {
        if (track->property != FBX_SCALE || track->target->node == SUNDER_NONE)
            continue;
        fbx_node *node = &scene->nodes[track->target->node];
        for (size_t i = 0; i < clip->time_count && !node->has_uneven_scale; i++)
            node->has_uneven_scale =
                is_uneven(sio_evaluate_fbx_pose(node->model, &node->settings, clip->times[i]).scale);
    }
    sio_unbind_fbx_clip(clip);
}

static void mark_uneven_scales(fbx_scene *scene)
{
    for (size_t i = 0; i < scene->clip_count; i++)
        mark_uneven_tracks(scene, &scene->clips[i]);
    for (fbx_node *node = scene->nodes + 1; node < scene->nodes + scene->node_count; node++) {
        const fbx_node *parent = &scene->nodes[node->parent];
        fbx_inheritance inheritance = node->settings.inheritance;
        node->inherits_uneven_scale = inheritance == INHERIT_PER_AXIS ? parent->has_uneven_scale
                                                                      : inheritance == INHERIT_COMPENSATED &&
                                                                            parent->inherits_uneven_scale;
        node->has_uneven_scale |= node->inherits_uneven_scale || is_uneven(node->settings.scale);
    }
}

// Takes ownership of `json`.
static sunder_result add_child(sunder_model *model, uint32_t parent, json_t *json, uint32_t *index)
{
    TRY(sio_push(model->root, "nodes", json, index));
    return sio_push(item_at(model, "nodes", parent), "children", json_integer(*index), NULL);
}

// The children of an LOD group get the names by which levels of detail are known in every format.
static const char *get_node_name(loader *load, const fbx_scene *scene, const fbx_node *node)
{
    const char *name = node->model->name;
    if (node->lod == SUNDER_NONE)
        return name;
    const char *suffix = LABEL("_LOD%u", node->lod);
    bool has_suffix =
        strlen(name) > strlen(suffix) && strcmp(strrchr(name, '\0') - strlen(suffix), suffix) == 0;
    return has_suffix ? name
                      : sio_format(&load->scratch, "%s%s", scene->nodes[node->parent].model->name, suffix);
}

static sunder_result add_node(fbx_scene *scene, fbx_node *node)
{
    loader *load = scene->import->load;
    const fbx_node *parent = &scene->nodes[node->parent];
    const char *name = get_node_name(load, scene, node);
    TRY(ALLOCATED(name));
    bool compensates = node->settings.inheritance != INHERIT_NORMALLY && parent->has_uneven_scale;
    fbx_pose rest = sio_evaluate_fbx_pose(node->model, &node->settings, 0);
    sunder_bone_pose compensation, pose = sio_fbx_local_pose(&node->settings, &rest, &parent->scales,
                                                             compensates ? &compensation : NULL);
    CHECK(load->context,
          affine_is_finite(affine_from_pose(&pose)) && is_finite(node->settings.angles) &&
              is_finite(parent->scales.total),
          "the transform of node \"%.100s\" is not finite", name);
    node->compensation_index = SUNDER_NONE;
    if (compensates)
        TRY(add_child(load->model, parent->index,
                      sio_describe_node(LABEL("compensation of %.200s", name), &compensation),
                      &node->compensation_index));
    TRY(add_child(load->model, compensates ? node->compensation_index : parent->index,
                  sio_describe_node(name, &pose), &node->index));
    node->mesh_index = node->index;
    return SUNDER_OK;
}

// Hides a node's own mesh, if it is invisible, or it or its display layer has Show turned off. glTF would
// hide the node's children too, so the mesh of a node that has any moves to a new child.
static sunder_result apply_visibility(fbx_scene *scene, fbx_node *node)
{
    sunder_model *model = scene->import->load->model;
    const fbx_link *layer =
        sio_fbx_find_link(node->model->targets.first, "CollectionExclusive", "DisplayLayer");
    if (!node->is_invisible && sio_fbx_number_property(node->model, "Show", 1) != 0 &&
        (!layer || sio_fbx_number_property(layer->object, "Show", 1) != 0))
        return SUNDER_OK;
    json_t *name = json_object_get(item_at(model, "nodes", node->index), "name");
    if (node->source->mNumChildren)
        TRY(add_child(model, node->index, json_pack("{sO}", "name", name), &node->mesh_index));
    return sio_set_extension(model, item_at(model, "nodes", node->mesh_index), VISIBILITY_EXTENSION,
                             json_pack("{sb}", "visible", false));
}

static sunder_result add_nodes(fbx_scene *scene)
{
    loader *load = scene->import->load;
    affine axes = sio_read_fbx_axes(&scene->document);
    CHECK(load->context, affine_is_finite(axes), "its unit is not finite");
    sunder_matrix columns = sio_affine_to_floats(axes);
    TRY(sio_push(load->model->root, "nodes",
                 json_pack("{ssso}", "name", scene->nodes->model->name, "matrix",
                           sio_json_floats((const float *)&columns, 16)),
                 NULL));
    for (size_t i = 1; i < scene->node_count; i++)
        TRY(add_node(scene, &scene->nodes[i]));
    for (size_t i = 1; i < scene->node_count; i++)
        TRY(scene->nodes[i].source->mNumMeshes ? apply_visibility(scene, &scene->nodes[i]) : SUNDER_OK);
    return SUNDER_OK;
}

static sunder_result read_scene(fbx_scene *scene, bytes file)
{
    TRY(sio_read_fbx_document(scene->import->load, file, &scene->document));
    TRY(read_nodes(scene));
    TRY(sio_read_fbx_clips(scene));
    mark_uneven_scales(scene);
    return SUNDER_OK;
}

sunder_result sio_import_fbx(importer *import, bytes file)
{
    fbx_scene scene = {.import = import};
    sio_begin_limits(file.size);
    sunder_result result = read_scene(&scene, file);
    sio_end_limits();
    TRY(result);
    import->has_srgb_colors = scene.document.is_from_blender;
    TRY(add_nodes(&scene));
    for (size_t i = 1; i < scene.node_count; i++)
        TRY(scene.nodes[i].source->mNumMeshes ? sio_add_fbx_mesh(&scene, &scene.nodes[i]) : SUNDER_OK);
    for (size_t i = 0; i < scene.clip_count; i++)
        TRY(sio_add_fbx_clip(&scene, &scene.clips[i]));
    return SUNDER_OK;
}
