// Has what is drawn in place of the game's meshes follow the changes that the game makes to those.
#include "meshes/meshes.h"

void add_replaced_surfaces(const source *from, const gd_value *materials, replaced_surfaces *surfaces)
{
    for (int64_t i = 0; i < Mesh_get_surface_count(from->mesh); i++) {
        gd_object *material = surface_material(from, i);
        APPEND(*surfaces, (struct replaced_surface){gd_id(from->node), i, material_slot(materials, material),
                                                    gd_id(material)});
    }
}

bool update_materials(replaced_surfaces *surfaces, const gd_value *materials)
{
    bool has_changed = false;
    for (struct replaced_surface *next = surfaces->items; next < surfaces->items + surfaces->count; next++) {
        source from = {.node = gd_find(next->node)};
        from.mesh = gd_is(from.node, "MeshInstance3D") ? MeshInstance3D_get_mesh(from.node) : NULL;
        if (!from.mesh || next->surface >= Mesh_get_surface_count(from.mesh))
            continue;
        gd_object *material = surface_material(&from, next->surface);
        if (gd_id(material) == next->material)
            continue;
        next->material = gd_id(material);
        gd_keep(gd_item(materials, next->slot), gd_from_object(material));
        has_changed = true;
    }
    return has_changed;
}

gd_object *copy_layers(const replaced_surfaces *surfaces, uint64_t id)
{
    gd_object *node = gd_find(id), *like = NULL;
    for (uint32_t i = 0; i < surfaces->count && !(like && Node3D_is_visible(like)); i++)
        like = gd_find(surfaces->items[i].node) ? gd_find(surfaces->items[i].node) : like;
    if (!node || !like)
        return NULL;
    int64_t layers = Node3D_is_visible(like) ? VisualInstance3D_get_layer_mask(like) : 0;
    if (layers != VisualInstance3D_get_layer_mask(node))
        VisualInstance3D_set_layer_mask(node, layers);
    return like;
}

void copy_look(const replaced_surfaces *surfaces, uint64_t id)
{
    gd_object *node = gd_find(id), *like = copy_layers(surfaces, id);
    if (!like)
        return;
    if (GeometryInstance3D_get_cast_shadows_setting(like) !=
        GeometryInstance3D_get_cast_shadows_setting(node))
        GeometryInstance3D_set_cast_shadows_setting(node, GeometryInstance3D_get_cast_shadows_setting(like));
    if (GeometryInstance3D_get_material_overlay(like) != GeometryInstance3D_get_material_overlay(node))
        GeometryInstance3D_set_material_overlay(node, GeometryInstance3D_get_material_overlay(like));
    if (GeometryInstance3D_get_transparency(like) != GeometryInstance3D_get_transparency(node))
        GeometryInstance3D_set_transparency(node, GeometryInstance3D_get_transparency(like));
}
