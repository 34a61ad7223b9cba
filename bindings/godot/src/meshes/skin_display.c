// Builds and poses the meshes of a character or an outfit.
#include "meshes/skin_display.h"

gd_object *material_for(const gd_value *materials, uint32_t render_material)
{
    uint32_t count = gd_count(materials);
    uint32_t slot = render_material == SUNDER_INTERIOR ? count - 2
                    : render_material == SUNDER_CORE   ? count - 1
                                                       : render_material;
    return slot < count ? gd_to_object(gd_item(materials, slot)) : NULL;
}

int64_t add_rest_positions(const gd_value *arrays, const submesh *surface, const sunder_view *positions)
{
    gd_value *packed = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), 3 * (size_t)surface->vertex_count, NULL);
    sunder_vec3 *out = gd_data(packed);
    size_t stride = positions->stride ? positions->stride : sizeof *out;
    for (uint32_t i = 0; i < surface->vertex_count; i++)
        out[i] = *(const sunder_vec3 *)((const char *)positions->data + surface->vertices[i].index * stride);
    gd_keep(gd_item(arrays, Mesh_ARRAY_CUSTOM0), packed);
    return (int64_t)Mesh_ARRAY_CUSTOM_RGB_FLOAT << Mesh_ARRAY_FORMAT_CUSTOM0_SHIFT;
}

static int64_t add_influences(const gd_value *arrays, const submesh *surface, const sunder_part_info *info)
{
    size_t width = info->influence_count, count = width * surface->vertex_count;
    gd_value *bones = gd_packed(GD_TYPE(PACKED_INT32_ARRAY), count, NULL),
             *weights = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), count, NULL);
    int32_t *bone = gd_data(bones);
    float *weight = gd_data(weights);
    for (size_t i = 0; i < count; i++) {
        size_t from = surface->vertices[i / width].index * width + i % width;
        bone[i] = info->joint_indices[from];
        weight[i] = info->weights[from];
    }
    gd_keep(gd_item(arrays, Mesh_ARRAY_BONES), bones);
    gd_keep(gd_item(arrays, Mesh_ARRAY_WEIGHTS), weights);
    return width == 8 ? Mesh_ARRAY_FLAG_USE_8_BONE_WEIGHTS : 0;
}

// Blend shapes in Godot's normalised mode: the surface's attributes at a weight of 1.
static gd_value *blend_shapes(const gd_value *arrays, const submesh *surface, const sunder_part_info *info)
{
    gd_value *shapes = gd_empty(GD_TYPE(ARRAY));
    uint32_t *numbers = SCRATCH(uint32_t, info->morph_count ? info->mesh->vertex_count : 0); // From 1.
    for (uint32_t i = 0; info->morph_count && i < surface->vertex_count; i++)
        numbers[surface->vertices[i].index] = i + 1;
    for (const sunder_morph *morph = info->morphs; morph < info->morphs + info->morph_count; morph++) {
        gd_value *shape = gd_empty(GD_TYPE(ARRAY));
        Array_resize(shape, Mesh_ARRAY_MAX);
        for (int slot = Mesh_ARRAY_VERTEX; slot <= Mesh_ARRAY_TANGENT; slot++)
            gd_keep(gd_item(shape, slot), gd_call(gd_item(arrays, slot), "duplicate", 0, NULL));
        sunder_vec3 *positions = gd_data(gd_item(shape, Mesh_ARRAY_VERTEX)),
                    *normals = gd_data(gd_item(shape, Mesh_ARRAY_NORMAL));
        for (const sunder_morph_offset *next = morph->offsets; next < morph->offsets + morph->offset_count;
             next++) {
            uint32_t i = numbers[next->vertex] - 1;
            if (i == SUNDER_NONE)
                continue;
            positions[i] = to_vec3(add(to_dvec3(positions[i]), to_dvec3(next->position)));
            normals[i] =
                to_vec3(normalize_or(add(to_dvec3(normals[i]), to_dvec3(next->normal)), unit_axis(1)));
        }
        Array_append(shapes, shape);
    }
    return shapes;
}

static gd_object *add_placed_node(const skin_style *style, uint64_t *id)
{
    gd_object *node = add_mesh_node(style->parent);
    Node3D_set_transform(node, to_godot(style->placement));
    *id = gd_id(node);
    return node;
}

static sunder_view rest_positions(const sunder_part *part)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    sunder_matrix *palette = SCRATCH(sunder_matrix, info->joint_count);
    sunder_vec3 *positions = SCRATCH(sunder_vec3, info->mesh->vertex_count);
    sunder_part_palette(part, sunder_skeleton_get_info(info->skeleton)->rest_matrices, palette);
    sunder_part_skin(part, palette, NULL, positions, NULL, NULL);
    return (sunder_view){positions, 0};
}

static const bool *find_cloth_vertices(const sunder_part_info *info)
{
    bool *is_cloth = SCRATCH(bool, info->mesh->vertex_count);
    for (const sunder_cloth *cloth = info->cloths; cloth < info->cloths + info->cloth_count; cloth++)
        for (uint32_t i = 0; i < cloth->binding_count; i++)
            is_cloth[cloth->bindings[i].vertex] = true;
    return is_cloth;
}

// Sorts a range's triangles into those that are only skinned, and those that cloth moves.
static void sort_triangles(const sunder_part_info *info, const sunder_index_range *range,
                           const bool *is_cloth, skin_surface surfaces[2])
{
    const uint32_t *indices = (const uint32_t *)info->mesh->indices + range->first_index;
    for (uint32_t i = 0; i < range->index_count; i++) {
        const uint32_t *corners = indices + i / 3 * 3;
        skin_surface *surface =
            &surfaces[is_cloth[corners[0]] || is_cloth[corners[1]] || is_cloth[corners[2]]];
        APPEND(surface->indices, indices[i]);
    }
}

void show_skin(skin_display *display, const sunder_part *part, const sunder_index_range *ranges,
               uint32_t count, const skin_style *style)
{
    clear_skin(display);
    gd_scope scope = gd_begin();
    const sunder_part_info *info = sunder_part_get_info(display->part = part);
    gd_object *node = add_placed_node(style, &display->node), *mesh = gd_new("ArrayMesh");
    ArrayMesh_set_blend_shape_mode(mesh, Mesh_BLEND_SHAPE_MODE_NORMALIZED);
    for (uint32_t i = 0; i < info->morph_count; i++)
        ArrayMesh_add_blend_shape(mesh, info->morphs[i].name);
    const bool *is_cloth = find_cloth_vertices(info);
    sunder_view rest = rest_positions(part);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        skin_surface surfaces[2] = {0};
        for (; end < count && ranges[end].render_material == ranges[first].render_material; end++)
            sort_triangles(info, &ranges[end], is_cloth, surfaces);
        gd_object *material = material_for(style->materials, ranges[first].render_material);
        if (surfaces[0].indices.count) {
            submesh skinned =
                extract_submesh(info->mesh, surfaces[0].indices.items, surfaces[0].indices.count);
            gd_value *arrays =
                surface_arrays(skinned.vertices, skinned.vertex_count, skinned.indices, skinned.index_count);
            add_missing_tangents(arrays, &skinned);
            adapt_tissue_colors(arrays, ranges[first].render_material);
            int64_t flags =
                add_influences(arrays, &skinned, info) | add_rest_positions(arrays, &skinned, &rest);
            add_morphed_surface(mesh, arrays, blend_shapes(arrays, &skinned, info), flags, material);
        }
        FREE_LIST(surfaces[0].indices);
        if (surfaces[1].indices.count) {
            gd_keep(&surfaces[1].material, gd_from_object(material));
            APPEND(display->cloth_surfaces, surfaces[1]);
        }
    }
    MeshInstance3D_set_mesh(node, mesh);
    display->skeleton = RenderingServer_skeleton_create();
    RenderingServer_skeleton_allocate_data(display->skeleton, info->joint_count, false);
    RenderingServer_instance_attach_skeleton(VisualInstance3D_get_instance(node), display->skeleton);
    if (display->cloth_surfaces.count)
        add_placed_node(style, &display->cloth_node);
    gd_end(scope);
}

static void drape_cloth(const skin_display *display, gd_object *mesh, const sunder_matrix *palette,
                        const float *morph_weights, const sunder_character_view *view)
{
    sunder_mesh posed = *sunder_part_get_info(display->part)->mesh;
    sunder_vec3 *positions = SCRATCH(sunder_vec3, posed.vertex_count),
                *normals = SCRATCH(sunder_vec3, posed.vertex_count);
    float *tangents = posed.tangents.data ? SCRATCH(float, 4 * (size_t)posed.vertex_count) : NULL;
    sunder_part_skin(display->part, palette, morph_weights, positions, normals, tangents);
    if (view && view->cloth_positions)
        sunder_part_drape(display->part, view->cloth_targets, view->cloth_positions, positions, normals);
    posed.positions = (sunder_view){positions, 0};
    posed.normals = (sunder_view){normals, 0};
    posed.tangents = (sunder_view){tangents, 0};
    ArrayMesh_clear_surfaces(mesh);
    for (uint32_t i = 0; i < display->cloth_surfaces.count; i++) {
        const skin_surface *surface = &display->cloth_surfaces.items[i];
        submesh cloth = extract_submesh(&posed, surface->indices.items, surface->indices.count);
        add_surface(mesh,
                    surface_arrays(cloth.vertices, cloth.vertex_count, cloth.indices, cloth.index_count),
                    gd_to_object(&surface->material));
    }
}

void pose_skin(skin_display *display, const sunder_matrix *matrices, const float *morph_weights,
               const sunder_character_view *view)
{
    gd_object *node = gd_find(display->node), *cloth_node = gd_find(display->cloth_node);
    if (!node)
        return;
    gd_scope scope = gd_begin();
    const sunder_part_info *info = sunder_part_get_info(display->part);
    sunder_matrix *palette = SCRATCH(sunder_matrix, info->joint_count);
    sunder_part_palette(display->part, matrices, palette);
    for (uint32_t i = 0; i < info->joint_count; i++)
        RenderingServer_skeleton_bone_set_transform(display->skeleton, i,
                                                    to_godot(affine_from_matrix(&palette[i])));
    for (uint32_t i = 0; i < info->morph_count && i < MeshInstance3D_get_blend_shape_count(node); i++)
        MeshInstance3D_set_blend_shape_value(node, i, morph_weights[i]);
    if (cloth_node)
        drape_cloth(display, MeshInstance3D_get_mesh(cloth_node), palette, morph_weights, view);
    gd_end(scope);
}

void clear_skin(skin_display *display)
{
    free_mesh_node(&display->node);
    free_mesh_node(&display->cloth_node);
    if (display->skeleton)
        RenderingServer_free_rid(display->skeleton);
    for (uint32_t i = 0; i < display->cloth_surfaces.count; i++) {
        FREE_LIST(display->cloth_surfaces.items[i].indices);
        gd_keep(&display->cloth_surfaces.items[i].material, NULL);
    }
    FREE_LIST(display->cloth_surfaces);
    *display = (skin_display){0};
}
