// Builds Godot's meshes, nodes and materials for what Sunder draws.
#include "meshes/meshes.h"

typedef struct attribute {
    int slot;
    gd_type type;
    size_t view_offset;
    uint32_t floats;
    float missing[4];
} attribute;

static const attribute ATTRIBUTES[] = {
    {Mesh_ARRAY_VERTEX, GD_TYPE(PACKED_VECTOR3_ARRAY), offsetof(sunder_mesh, positions), 3, {0}},
    {Mesh_ARRAY_NORMAL, GD_TYPE(PACKED_VECTOR3_ARRAY), offsetof(sunder_mesh, normals), 3, {0, 1}},
    {Mesh_ARRAY_TANGENT, GD_TYPE(PACKED_FLOAT32_ARRAY), offsetof(sunder_mesh, tangents), 4, {1, 0, 0, 1}},
    {Mesh_ARRAY_TEX_UV, GD_TYPE(PACKED_VECTOR2_ARRAY), offsetof(sunder_mesh, uvs[0]), 2, {0}},
    {Mesh_ARRAY_TEX_UV2, GD_TYPE(PACKED_VECTOR2_ARRAY), offsetof(sunder_mesh, uvs[1]), 2, {0}},
    {Mesh_ARRAY_COLOR, GD_TYPE(PACKED_COLOR_ARRAY), offsetof(sunder_mesh, colors[0]), 4, {1, 1, 1, 1}}};

static const float *attribute_of(const attribute *kind, vertex_ref vertex)
{
    const sunder_view *view = (const sunder_view *)((const char *)vertex.mesh + kind->view_offset);
    size_t stride = view->stride ? view->stride : kind->floats * sizeof(float);
    return view->data ? (const float *)((const char *)view->data + vertex.index * stride) : NULL;
}

gd_value *surface_arrays(const vertex_ref *vertices, uint32_t vertex_count, const uint32_t *indices,
                         uint32_t index_count)
{
    gd_value *arrays = gd_empty(GD_TYPE(ARRAY));
    Array_resize(arrays, Mesh_ARRAY_MAX);
    for (const attribute *kind = ATTRIBUTES; kind < ATTRIBUTES + COUNT_OF(ATTRIBUTES); kind++) {
        if (!attribute_of(kind, vertices[0]) && !attribute_of(kind, vertices[vertex_count - 1]))
            continue;
        size_t count =
            (size_t)vertex_count * (kind->type == GD_TYPE(PACKED_FLOAT32_ARRAY) ? kind->floats : 1);
        gd_value *packed = gd_packed(kind->type, count, NULL);
        float *out = gd_data(packed);
        for (uint32_t i = 0; i < vertex_count; i++, out += kind->floats) {
            const float *in = attribute_of(kind, vertices[i]);
            memcpy(out, in ? in : kind->missing, kind->floats * sizeof(float));
            if (kind->slot == Mesh_ARRAY_VERTEX)
                store3(out, add(load3(out), affine_from_doubles(vertices[i].mesh->transform).offset));
        }
        gd_keep(gd_item(arrays, kind->slot), packed);
    }
    gd_value *packed = gd_packed(GD_TYPE(PACKED_INT32_ARRAY), index_count, NULL);
    uint32_t *reversed = gd_data(packed);
    for (uint32_t i = 0; i < index_count; i++)
        reversed[i] = indices[flip_winding(i)];
    gd_keep(gd_item(arrays, Mesh_ARRAY_INDEX), packed);
    return arrays;
}

void set_rigid_bones(const gd_value *arrays, const int32_t *bones, uint32_t vertex_count)
{
    gd_value *bone_array = gd_packed(GD_TYPE(PACKED_INT32_ARRAY), 4 * (size_t)vertex_count, NULL),
             *weight_array = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), 4 * (size_t)vertex_count, NULL);
    int32_t *bone = gd_data(bone_array);
    float *weight = gd_data(weight_array);
    for (size_t i = 0; i < 4 * (size_t)vertex_count; i++) {
        bone[i] = bones[i / 4];
        weight[i] = i % 4 ? 0 : 1;
    }
    gd_keep(gd_item(arrays, Mesh_ARRAY_BONES), bone_array);
    gd_keep(gd_item(arrays, Mesh_ARRAY_WEIGHTS), weight_array);
}

submesh extract_submesh(const sunder_mesh *mesh, const uint32_t *indices, uint32_t count)
{
    submesh part = {SCRATCH(vertex_ref, min_u32(count, mesh->vertex_count)), SCRATCH(uint32_t, count), 0,
                    count};
    uint32_t *numbers = NEW(uint32_t, mesh->vertex_count); // From 1.
    for (uint32_t i = 0; i < count; i++) {
        if (!numbers[indices[i]]) {
            part.vertices[part.vertex_count] = (vertex_ref){mesh, indices[i]};
            numbers[indices[i]] = ++part.vertex_count;
        }
        part.indices[i] = numbers[indices[i]] - 1;
    }
    free(numbers);
    return part;
}

void add_morphed_surface(gd_object *mesh, const gd_value *arrays, const gd_value *blend_shapes, int64_t flags,
                         gd_object *material)
{
    int64_t surface = Mesh_get_surface_count(mesh);
    ArrayMesh_add_surface_from_arrays(mesh, Mesh_PRIMITIVE_TRIANGLES, arrays, blend_shapes,
                                      gd_empty(GD_TYPE(DICTIONARY)), flags);
    if (surface < Mesh_get_surface_count(mesh))
        Mesh_surface_set_material(mesh, surface, material);
}

void add_surface(gd_object *mesh, const gd_value *arrays, gd_object *material)
{
    add_morphed_surface(mesh, arrays, gd_empty(GD_TYPE(ARRAY)), 0, material);
}

gd_object *add_mesh_node(gd_object *parent)
{
    gd_object *node = gd_new("MeshInstance3D");
    MeshInstance3D_set_mesh(node, gd_new("ArrayMesh"));
    GeometryInstance3D_set_gi_mode(node, GeometryInstance3D_GI_MODE_DYNAMIC);
    Node_add_child(parent, node, false, Node_INTERNAL_MODE_BACK);
    return node;
}

// Its parent may be busy with its children, so it is only hidden now.
void free_mesh_node(uint64_t *id)
{
    gd_object *node = gd_find(*id);
    if (node) {
        MeshInstance3D_set_mesh(node, NULL);
        Node_queue_free(node);
    }
    *id = 0;
}

gd_object *plain_material(const float color[4], double roughness)
{
    gd_object *material = gd_new("StandardMaterial3D");
    BaseMaterial3D_set_albedo(material, color_to_godot(color, color[3]));
    BaseMaterial3D_set_roughness(material, roughness);
    if (color[3] < 1)
        BaseMaterial3D_set_transparency(material, BaseMaterial3D_TRANSPARENCY_ALPHA);
    return material;
}

dvec3 triangle_tangent(const sunder_mesh *mesh, const uint32_t corners[3])
{
    dvec3 points[3];
    double v[3];
    for (int k = 0; k < 3; k++) {
        points[k] =
            load3((const float *)((const char *)mesh->positions.data + corners[k] * mesh->positions.stride));
        v[k] = mesh->uvs[0].data
                   ? ((const float *)((const char *)mesh->uvs[0].data + corners[k] * mesh->uvs[0].stride))[1]
                   : 0;
    }
    // V runs down, so the triangle is clockwise in its UVs.
    return normalize_or(
        sub(scale(sub(points[2], points[0]), v[1] - v[0]), scale(sub(points[1], points[0]), v[2] - v[0])),
        unit_axis(0));
}

void add_missing_tangents(const gd_value *arrays, const submesh *surface)
{
    const sunder_mesh *mesh = surface->vertices->mesh;
    if (mesh->tangents.data)
        return;
    gd_value *packed = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), 4 * (size_t)surface->vertex_count, NULL);
    float *tangents = gd_data(packed);
    for (const uint32_t *at = surface->indices; at < surface->indices + surface->index_count; at += 3) {
        const vertex_ref *vertices = surface->vertices;
        dvec3 tangent = triangle_tangent(
            mesh, (uint32_t[]){vertices[at[0]].index, vertices[at[1]].index, vertices[at[2]].index});
        for (int k = 0; k < 3; k++) {
            store3(tangents + 4 * (size_t)at[k], tangent);
            tangents[4 * (size_t)at[k] + 3] = 1;
        }
    }
    gd_keep(gd_item(arrays, Mesh_ARRAY_TANGENT), packed);
}

void adapt_tissue_colors(const gd_value *arrays, uint32_t render_material)
{
    const gd_value *packed = gd_item(arrays, Mesh_ARRAY_COLOR);
    if ((render_material != SUNDER_INTERIOR && render_material != SUNDER_CORE) || !gd_type_of(packed) ||
        strcmp(RenderingServer_get_current_rendering_method(), "gl_compatibility") != 0)
        return;
    gd_value *encoded = gd_packed(GD_TYPE(PACKED_COLOR_ARRAY), gd_count(packed), gd_data(packed));
    float *colors = gd_data(encoded);
    for (size_t i = 0; i < 4 * (size_t)gd_count(encoded); i++)
        colors[i] = i % 4 == 3 ? colors[i] : linear_to_srgb(colors[i]);
    gd_keep(gd_item(arrays, Mesh_ARRAY_COLOR), encoded);
}
