// Draws severed limbs. They belong to the simulation, so they stay when their character is freed.
#include "world/simulation.h"

#include "meshes/skin_display.h"
#include "meshes/wounds.h"

static uint64_t create_limb_node(const simulation *sim, const sunder_limb_view *view)
{
    gd_scope scope = gd_begin();
    const sunder_limb *limb = view->limb;
    // The character's materials, and whether they draw wounds.
    const gd_value *style = Dictionary_get(&sim->limb_styles, gd_int((int64_t)view->character),
                                           gd_array(GD_LIST(gd_array(0, NULL), gd_int(0))));
    const gd_value *materials = gd_item(style, 0);
    if (gd_to_int(gd_item(style, 1))) {
        materials = copy_wound_materials(materials);
        send_wounds(materials, limb->wounds, limb->wound_count);
    }
    gd_object *node = add_mesh_node(gd_find(sim->stepper));
    Node_set_physics_interpolation_mode(node, Node_PHYSICS_INTERPOLATION_MODE_OFF);
    for (const sunder_section *next = limb->sections; next < limb->sections + limb->section_count; next++) {
        if (!next->index_count)
            continue;
        submesh part = extract_submesh(limb->mesh, (const uint32_t *)limb->mesh->indices + next->first_index,
                                       next->index_count);
        gd_value *arrays = surface_arrays(part.vertices, part.vertex_count, part.indices, part.index_count);
        add_missing_tangents(arrays, &part);
        add_morphed_surface(MeshInstance3D_get_mesh(node), arrays, gd_empty(GD_TYPE(ARRAY)),
                            add_rest_positions(arrays, &part, &limb->mesh->positions),
                            material_for(materials, next->render_material));
    }
    gd_end(scope);
    return gd_id(node);
}

static struct limb_display *find_display(const simulation *sim, uint64_t serial)
{
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        if (sim->limbs.items[i].serial == serial)
            return &sim->limbs.items[i];
    return NULL;
}

const transform *find_limb(const simulation *sim, uint64_t serial)
{
    const struct limb_display *display = find_display(sim, serial);
    return display ? &display->shown : NULL;
}

void draw_limbs(simulation *sim)
{
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        sim->limbs.items[i].shown.scale = 0;
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(sim->world, i)); i++) {
        if (!(view->transform.scale > 0))
            continue;
        if (!find_display(sim, view->limb->serial))
            APPEND(sim->limbs,
                   (struct limb_display){view->limb->serial, .node = create_limb_node(sim, view)});
        struct limb_display *display = find_display(sim, view->limb->serial);
        display->shown = view->transform;
        if (gd_find(display->node))
            Node3D_set_transform(gd_find(display->node), pose_to_godot(view->transform));
    }
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        if (sim->limbs.items[i].shown.scale == 0)
            free_mesh_node(&sim->limbs.items[i].node);
    REMOVE_WHERE(sim->limbs, i, !sim->limbs.items[i].node);
}

void free_limbs(simulation *sim)
{
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        free_mesh_node(&sim->limbs.items[i].node);
    FREE_LIST(sim->limbs);
}

void set_limb_style(simulation *sim, sunder_character_id character, const gd_value *materials,
                    bool has_shader_wounds)
{
    gd_keep(gd_entry(&sim->limb_styles, gd_int((int64_t)character)),
            gd_array(GD_LIST(materials, gd_bool(has_shader_wounds))));
    gd_value *with_limbs = gd_nil();
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(sim->world, i)); i++)
        gd_map_set(with_limbs, view->character, sim);
    const gd_value *ids = Dictionary_keys(&sim->limb_styles);
    for (uint32_t i = 0; i < gd_count(ids); i++) {
        uint64_t id = (uint64_t)gd_to_int(gd_item(ids, i));
        if (!owner_of_id(sim, id) && !gd_map_get(with_limbs, id))
            Dictionary_erase(&sim->limb_styles, gd_item(ids, i));
    }
}
