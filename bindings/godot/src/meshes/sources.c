// Finds the meshes in a scene, and reads them.
#include "meshes/meshes.h"

#include "glue/classes.h"

affine transform_within(gd_object *node, gd_object *ancestor)
{
    affine placed = AFFINE_IDENTITY;
    for (; node && node != ancestor; node = Node_get_parent(node))
        if (gd_is(node, "Node3D"))
            placed = affine_mul(from_godot(Node3D_get_transform(node)), placed);
    return placed;
}

transform upright_frame(affine placed)
{
    const dvec3 axes[3] = {normalize(placed.linear.x), normalize(placed.linear.y),
                           normalize(placed.linear.z)};
    unsigned up = largest_axis((dvec3){fabs(axes[0].y), fabs(axes[1].y) + 1e-3, fabs(axes[2].y)});
    dvec3 y = normalize_or(scale(axes[up], axes[up].y < 0 ? -1 : 1), unit_axis(1));
    dvec3 x = normalize_or(project_on_plane(axes[up == 0], y), axes_from_normal(y).u);
    return (transform){placed.offset, quat_from_matrix((matrix){x, y, cross(x, y)}), 1};
}

// Keeps about five digits of the longest component.
static dvec3 round_to_digits(dvec3 v, double size)
{
    double step = ldexp(1, ilogb(1.4 * maximum(size, 1e-30)) - 16);
    return add(scale(round_vector(scale(v, 1 / step)), step), splat(0));
}

affine round_affine(affine mapping)
{
    matrix *m = &mapping.linear;
    *m = (matrix){round_to_digits(m->x, length(m->x)), round_to_digits(m->y, length(m->y)),
                  round_to_digits(m->z, length(m->z))};
    mapping.offset = round_to_digits(mapping.offset, 1);
    return mapping;
}

// Hands out a mesh and its transform for each of its parts.
static void collect_generated(gd_object *node, affine placed, source_list *sources)
{
    // A CSG shape gets its mesh in a deferred call, which is too late for a game that calls us from _ready().
    // Godot has no documented way to get it sooner.
    const gd_value *shape = gd_from_object(node);
    if (!gd_count(gd_call(shape, "get_meshes", 0, NULL)) && Node_is_inside_tree(node) &&
        !Engine_is_editor_hint() && Object_has_method(node, "_update_shape"))
        gd_call(shape, "_update_shape", 0, NULL);
    const gd_value *pairs = gd_call(shape, "get_meshes", 0, NULL);
    for (uint32_t i = 0; i + 1 < gd_count(pairs); i += 2) {
        affine local = from_godot(*(gd_transform *)gd_payload(gd_item(pairs, i)));
        APPEND(*sources, (source){node, gd_to_object(gd_item(pairs, i + 1)), affine_mul(placed, local)});
    }
}

void collect_sources(gd_object *root, affine from_root, source_list *sources)
{
    FOR_CHILDREN(child, root)
    {
        if (!gd_is(child, "Node3D") || !Node3D_is_visible(child) || gd_any_instance(child))
            continue;
        affine placed = affine_mul(from_root, from_godot(Node3D_get_transform(child)));
        if (gd_is(child, "MeshInstance3D") && MeshInstance3D_get_mesh(child))
            APPEND(*sources, (source){child, MeshInstance3D_get_mesh(child), placed});
        if (gd_is(child, "CSGShape3D") && CSGShape3D_is_root_shape(child))
            collect_generated(child, placed, sources);
        collect_sources(child, placed, sources);
    }
}

bool has_triangles(const source *from, int64_t surface)
{
    return !gd_is(from->mesh, "PointMesh") &&
           (!gd_is(from->mesh, "ArrayMesh") ||
            ArrayMesh_surface_get_primitive_type(from->mesh, surface) == Mesh_PRIMITIVE_TRIANGLES);
}

gd_object *surface_material(const source *from, int64_t surface)
{
    if (gd_is(from->node, "MeshInstance3D"))
        return MeshInstance3D_get_active_material(from->node, surface);
    gd_object *material = GeometryInstance3D_get_material_override(from->node);
    return material ? material : Mesh_surface_get_material(from->mesh, surface);
}

void read_opacity(gd_object *material, sunder_mesh *mesh)
{
    if (!gd_is(material, "BaseMaterial3D"))
        return;
    mesh->double_sided = BaseMaterial3D_get_cull_mode(material) == BaseMaterial3D_CULL_DISABLED;
    if (!BaseMaterial3D_get_transparency(material))
        return;
    gd_object *texture = BaseMaterial3D_get_texture(material, BaseMaterial3D_TEXTURE_ALBEDO);
    if (BaseMaterial3D_get_albedo(material).a < 1)
        mesh->opacity = SUNDER_OPACITY_SEE_THROUGH;
    else if ((texture && Texture2D_has_alpha(texture)) ||
             BaseMaterial3D_get_flag(material, BaseMaterial3D_FLAG_ALBEDO_FROM_VERTEX_COLOR))
        mesh->opacity = SUNDER_OPACITY_CUT_OUT;
}

uint64_t hash_opacity(uint64_t hash, gd_object *material)
{
    sunder_mesh mesh = {0};
    read_opacity(material, &mesh);
    uint32_t values[2] = {mesh.opacity, mesh.double_sided};
    return values[0] || values[1] ? hash_bytes(hash, values, sizeof values) : hash;
}

const gd_value *surface_names(const source *from, int64_t surface)
{
    gd_object *material = surface_material(from, surface);
    const char *own = gd_is(from->mesh, "ArrayMesh") ? ArrayMesh_surface_get_name(from->mesh, surface) : "";
    return gd_array(GD_LIST(gd_string(material ? Resource_get_name(material) : ""), gd_string(own),
                            gd_string(Node_get_name(from->node))));
}

uint32_t material_slot(const gd_value *materials, gd_object *material)
{
    uint32_t slot = 0;
    while (slot < gd_count(materials) && gd_to_object(gd_item(materials, slot)) != material)
        slot++;
    if (slot == gd_count(materials))
        Array_append(materials, gd_from_object(material));
    return slot;
}

const gd_value *read_surface(const source *from, int64_t surface, sunder_mesh *mesh)
{
    const gd_value *arrays = Mesh_surface_get_arrays(from->mesh, surface);
    Array_resize(arrays, Mesh_ARRAY_MAX);
    *mesh = sunder_mesh_default();
    bool is_3d = gd_type_of(gd_item(arrays, Mesh_ARRAY_VERTEX)) == GD_TYPE(PACKED_VECTOR3_ARRAY);
    mesh->vertex_count = is_3d ? gd_count(gd_item(arrays, Mesh_ARRAY_VERTEX)) : 0;
    mesh->positions.data = gd_data(gd_item(arrays, Mesh_ARRAY_VERTEX));
    mesh->normals.data = gd_data(gd_item(arrays, Mesh_ARRAY_NORMAL));
    mesh->tangents.data = gd_data(gd_item(arrays, Mesh_ARRAY_TANGENT));
    mesh->uvs[0].data = gd_data(gd_item(arrays, Mesh_ARRAY_TEX_UV));
    mesh->uvs[1].data = gd_data(gd_item(arrays, Mesh_ARRAY_TEX_UV2));
    mesh->colors[0].data = gd_data(gd_item(arrays, Mesh_ARRAY_COLOR));

    // Godot's triangles are clockwise.
    gd_value *indices = gd_item(arrays, Mesh_ARRAY_INDEX);
    const uint32_t *given = gd_data(indices);
    mesh->index_count = (given ? gd_count(indices) : mesh->vertex_count) / 3 * 3;
    const gd_value *turned = gd_packed(GD_TYPE(PACKED_INT32_ARRAY), mesh->index_count, NULL);
    uint32_t *reversed = gd_data(turned);
    for (uint32_t i = 0; i < mesh->index_count; i++)
        reversed[i] = given ? given[flip_winding(i)] : flip_winding(i);
    mesh->indices = reversed;
    gd_keep(indices, turned);

    sunder_matrix placed = affine_to_matrix(from->placement);
    for (int i = 0; i < 16; i++)
        mesh->transform[i] = placed.columns[i / 4][i % 4];
    return arrays;
}

void hide_source(gd_object *node, id_list *hidden)
{
    RenderingServer_instance_set_layer_mask(VisualInstance3D_get_instance(node), 0);
    APPEND(*hidden, gd_id(node));
}

void show_sources(id_list *hidden)
{
    for (uint32_t i = 0; i < hidden->count; i++) {
        gd_object *node = gd_find(hidden->items[i]);
        if (node)
            RenderingServer_instance_set_layer_mask(VisualInstance3D_get_instance(node),
                                                    VisualInstance3D_get_layer_mask(node));
    }
    FREE_LIST(*hidden);
}

gd_object *read_texture(gd_object *texture, int64_t format)
{
    gd_object *image = texture ? Texture2D_get_image(texture) : NULL;
    if (!image || Image_is_empty(image))
        return NULL;
    image = Resource_duplicate(image, false);
    Image_decompress(image);
    Image_clear_mipmaps(image);
    Image_convert(image, format);
    return image;
}

sunder_mesh *read_meshes(const source_list *sources, uint32_t *count)
{
    size_t capacity = 0;
    for (uint32_t i = 0; i < sources->count; i++)
        capacity += (size_t)Mesh_get_surface_count(sources->items[i].mesh);
    sunder_mesh *meshes = SCRATCH(sunder_mesh, capacity + 1);
    *count = 0;
    for (const source *next = sources->items; next < sources->items + sources->count; next++)
        for (int64_t i = 0; i < Mesh_get_surface_count(next->mesh); i++)
            if (has_triangles(next, i) && read_surface(next, i, &meshes[*count]))
                *count += meshes[*count].vertex_count && meshes[*count].index_count;
    return meshes;
}
