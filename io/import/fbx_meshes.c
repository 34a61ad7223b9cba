// Gives an FBX node its mesh: Assimp's primitives, with the node's own geometric transform and materials.
#include "import/fbx.h"

#define MISMATCH "it is damaged: the polygons of mesh \"%.100s\" do not match its deformers"

// Assimp makes one mesh for each material slot that a geometry uses, in the order of their first faces.
static void list_material_slots(const fbx_numbers *face_slots, size_t mesh_count, double *slots)
{
    for (size_t face = 0, count = 0; face < face_slots->count && count < mesh_count; face++) {
        size_t known = 0;
        while (known < count && slots[known] != face_slots->values[face])
            known++;
        if (known == count)
            slots[count++] = face_slots->values[face];
    }
}

// A geometry's polygons. The last corner of each has its control point's bits inverted.
typedef struct fbx_polygons {
    fbx_numbers corners, slots;
} fbx_polygons;

// Finds the control points of a primitive that has the faces of one slot, or all faces if `slot` is NULL.
static sunder_result find_control_points(loader *load, const fbx_mesh *mesh, const fbx_polygons *polygons,
                                         const double *slot, fbx_primitive *primitive)
{
    size_t count = 0;
    TRY(ALLOCATE_BUDGETED(load, &load->scratch, primitive->source.control_points,
                          primitive->source.vertex_count));
    for (size_t i = 0, face = 0; i < polygons->corners.count; i++) {
        double corner = polygons->corners.values[i], point = corner < 0 ? -1 - corner : corner;
        bool is_used = !slot || (face < polygons->slots.count && polygons->slots.values[face] == *slot);
        face += corner < 0;
        if (!is_used)
            continue;
        CHECK(load->context,
              count < primitive->source.vertex_count && point >= 0 &&
                  point < (double)mesh->control_point_count,
              MISMATCH, mesh->geometry->name);
        primitive->source.control_points[count++] = (uint32_t)point;
    }
    CHECK(load->context, count == primitive->source.vertex_count, MISMATCH, mesh->geometry->name);
    return SUNDER_OK;
}

static const fbx_object *find_material(const fbx_object *model, double slot)
{
    size_t index = 0;
    FOR_EACH_SOURCE (link, model, "Material", NULL)
        if ((double)index++ == slot)
            return link->object;
    return NULL;
}

static bool is_identity(const affine *mapping)
{
    return same_point(mapping->linear.x, unit_axis(0)) && same_point(mapping->linear.y, unit_axis(1)) &&
           same_point(mapping->linear.z, unit_axis(2)) && same_point(mapping->offset, splat(0));
}

// Adds a primitive with the material in `slot`, unless it has no triangles.
static sunder_result add_primitive(const fbx_scene *scene, const fbx_node *node, const fbx_mesh *mesh,
                                   double slot, fbx_primitive *primitive)
{
    importer *import = scene->import;
    TRY(sio_import_primitive(import, &primitive->source,
                             item_at(import->load->model, "nodes", node->mesh_index), &primitive->json));
    if (!primitive->json)
        return SUNDER_OK;
    const fbx_object *object = find_material(node->model, slot);
    source_material material = sio_read_fbx_material(&scene->document, object, mesh->geometry);
    return sio_assign_material(import, &material, object ? object->id : 0,
                               import->scene->mMeshes[primitive->source.index], primitive->json);
}

sunder_result sio_add_fbx_mesh(const fbx_scene *scene, fbx_node *node)
{
    loader *load = scene->import->load;
    size_t count = node->source->mNumMeshes;
    fbx_mesh mesh = {sio_fbx_find_source(node->model, "Geometry", "Mesh"),
                     .placement = sio_read_fbx_geometric_transform(node->model)};
    const fbx_record *record = mesh.geometry ? mesh.geometry->record : NULL,
                     *points = sio_fbx_child(record, "Vertices");
    bool is_deformed =
        record && points &&
        (sio_fbx_find_source(mesh.geometry, "Deformer", NULL) || sio_fbx_child(record, "Shape"));
    mesh.control_point_count = points ? points->array.count / 3 : 0;
    fbx_polygons polygons;
    double *slots;
    TRY(sio_read_fbx_array(load, is_deformed ? record : NULL, "PolygonVertexIndex", &polygons.corners));
    TRY(sio_read_fbx_array(load, sio_fbx_child(record, "LayerElementMaterial"), "Materials",
                           &polygons.slots));
    TRY(ALLOCATE(&load->scratch, slots, count));
    TRY(ALLOCATE(&load->scratch, mesh.primitives, count));
    list_material_slots(&polygons.slots, count, slots);
    for (size_t i = 0; i < count; i++) {
        fbx_primitive *primitive = &mesh.primitives[mesh.primitive_count];
        unsigned index = node->source->mMeshes[i];
        primitive->source = (source_mesh){index, is_identity(&mesh.placement) ? NULL : &mesh.placement,
                                          .vertex_count = scene->import->scene->mMeshes[index]->mNumVertices};
        if (is_deformed)
            TRY(find_control_points(load, &mesh, &polygons, count > 1 ? &slots[i] : NULL, primitive));
        TRY(add_primitive(scene, node, &mesh, slots[i], primitive));
        mesh.primitive_count += primitive->json != NULL;
    }
    if (!is_deformed || !mesh.primitive_count)
        return SUNDER_OK;
    TRY(sio_add_fbx_shapes(scene, node, &mesh));
    return sio_add_fbx_skin(scene, node, &mesh);
}
