// Rebuilds an FBX's blend shapes as morph targets.
#include "gltf/accessor.h"
#include "import/fbx.h"

static sunder_result list_channel_shapes(const fbx_scene *scene, const fbx_object *channel, buffer *shapes)
{
    loader *load = scene->import->load;
    fbx_shape shape = {.channel = channel, .property = "DeformPercent"};
    // Blender writes the percentage as a record, and other tools as a property too.
    shape.rest_percent = sio_fbx_number_property(
        channel, "DeformPercent", sio_fbx_number(sio_fbx_child(channel->record, "DeformPercent"), 0, 0));
    FOR_EACH_SOURCE (link, channel, "Geometry", "Shape")
        shape.count++;
    fbx_numbers stated;
    double *full_percents;
    TRY(sio_read_fbx_array(load, channel->record, "FullWeights", &stated));
    TRY(ALLOCATE(&load->scratch, full_percents, shape.count));
    // Blender fills this array with a weight for each vertex instead.
    if (scene->document.is_from_blender) {
        shape.point_percents = stated;
        stated.count = 0;
    }
    for (size_t i = 0; i < shape.count; i++)
        full_percents[i] = stated.count == shape.count && isfinite(stated.values[i])
                               ? stated.values[i]
                               : 100 * (double)(i + 1) / (double)shape.count;
    shape.full_percents = full_percents;
    FOR_EACH_SOURCE (link, channel, "Geometry", "Shape") {
        shape.name = shape.index + 1 == shape.count ? channel->name : link->object->name;
        shape.offsets = link->object->record;
        TRY(sio_spend_budget(load, sizeof shape));
        TRY(sio_append(shapes, &shape, sizeof shape));
        shape.index++;
    }
    return SUNDER_OK;
}

static sunder_result list_shapes(const fbx_scene *scene, const fbx_object *geometry, buffer *shapes)
{
    FOR_EACH_SOURCE (deformer, geometry, "Deformer", "BlendShape")
        FOR_EACH_SOURCE (channel, deformer->object, "Deformer", "BlendShapeChannel")
            TRY(list_channel_shapes(scene, channel->object, shapes));
    // FBX 2011 has the shapes within the geometry, with a property of the same name for each.
    static const double FULL_PERCENT = 100;
    for (const fbx_record *record = geometry->record->children; record; record = record->next) {
        if (strcmp(record->name, "Shape") != 0)
            continue;
        const char *name = sio_fbx_text(record, 0);
        fbx_shape shape = {
            name,          record,    geometry, name, sio_fbx_number_property(geometry, name, 0),
            &FULL_PERCENT, .count = 1};
        TRY(sio_append(shapes, &shape, sizeof shape));
    }
    return SUNDER_OK;
}

// A channel blends the two shapes on either side of its percentage, where the plain mesh is a shape at 0.
// Beyond its first or last shape it extrapolates.
double sio_evaluate_fbx_shape(const fbx_shape *shape, double time)
{
    double percent = sio_evaluate_fbx_number(shape->channel, shape->property, shape->rest_percent, time),
           own = shape->full_percents[shape->index], lowest = 0, highest = 0, below = -INFINITY,
           above = INFINITY;
    for (size_t i = 0; i <= shape->count; i++) {
        double other = i < shape->count ? shape->full_percents[i] : 0;
        below = other < own ? fmax(below, other) : below;
        above = other > own ? fmin(above, other) : above;
        lowest = fmin(lowest, other);
        highest = fmax(highest, other);
    }
    if (own == 0)
        return 0;
    double neighbour = (percent < own && own > lowest) || own == highest ? below : above,
           weight = (percent - neighbour) / (own - neighbour);
    return weight > 0 || neighbour == lowest || neighbour == highest ? weight : 0;
}

// Sets the offset of each control point. A shape lists only those that it moves.
static sunder_result read_offsets(loader *load, const fbx_mesh *mesh, const fbx_shape *shape,
                                  sunder_vec3 *offsets)
{
    fbx_numbers points, values;
    TRY(sio_read_fbx_array(load, shape->offsets, "Indexes", &points));
    TRY(sio_read_fbx_array(load, shape->offsets, "Vertices", &values));
    TRY(sio_spend_budget(load, mesh->control_point_count));
    memset(offsets, 0, mesh->control_point_count * sizeof *offsets);
    for (size_t i = 0; i < points.count && i < values.count / 3; i++) {
        const double *value = values.values + 3 * i;
        double share =
            shape->point_percents.count == points.count ? shape->point_percents.values[i] / 100 : 1;
        dvec3 offset =
            matrix_apply(&mesh->placement.linear, scale((dvec3){value[0], value[1], value[2]}, share));
        CHECK(load->context, is_in_range(offset), "a blend shape is not finite");
        if (points.values[i] >= 0 && points.values[i] < (double)mesh->control_point_count)
            offsets[(size_t)points.values[i]] = to_vec3(offset);
    }
    return SUNDER_OK;
}

static sunder_result add_target(loader *load, const fbx_primitive *primitive,
                                const sunder_vec3 *point_offsets)
{
    sunder_vec3 *offsets;
    json_t *target = json_object();
    TRY(sio_push(primitive->json, "targets", target, NULL));
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, offsets, primitive->source.vertex_count));
    for (size_t i = 0; i < primitive->source.vertex_count; i++)
        offsets[i] = point_offsets[primitive->source.control_points[i]];
    return sio_add_accessor(load->model, offsets, primitive->source.vertex_count, GL_FLOAT, 3, target,
                            "POSITION");
}

sunder_result sio_add_fbx_shapes(const fbx_scene *scene, fbx_node *node, const fbx_mesh *mesh)
{
    loader *load = scene->import->load;
    buffer shapes = {0};
    sunder_result result = list_shapes(scene, mesh->geometry, &shapes);
    TRY(shapes.data ? ALLOCATED(node->shapes = sio_adopt(&load->scratch, shapes.data)) : SUNDER_OK);
    if (result != SUNDER_OK || !shapes.size)
        return result;
    node->shape_count = shapes.size / sizeof(fbx_shape);
    json_t *extras = json_object(),
           *json = referenced_item(load->model, "meshes", item_at(load->model, "nodes", node->mesh_index),
                                   "mesh");
    TRY(set_member(json, "extras", extras));
    sunder_vec3 *offsets;
    TRY(ALLOCATE_BUDGETED(load, &load->scratch, offsets, mesh->control_point_count));
    for (const fbx_shape *shape = node->shapes; shape < node->shapes + node->shape_count; shape++) {
        double weight = sio_evaluate_fbx_shape(shape, 0);
        CHECK(load->context, fabs(weight) < LARGEST_INPUT, "the weight of shape \"%.100s\" is not finite",
              shape->name);
        TRY(sio_push(extras, "targetNames", sio_json_string(shape->name), NULL));
        TRY(sio_push(json, "weights", json_real(weight), NULL));
        TRY(read_offsets(load, mesh, shape, offsets));
        for (size_t i = 0; i < mesh->primitive_count; i++)
            TRY(add_target(load, &mesh->primitives[i], offsets));
    }
    return SUNDER_OK;
}
