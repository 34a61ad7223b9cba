// Draws severed limbs. They belong to the simulation, so they stay when their character is freed.
#include "world/simulation.h"

#include "glue/context.h"
#include "meshes/wounds.h"

// Returns NULL, with an error, if the limb cannot be skinned.
static struct limb_skin *create_limb_skin(const simulation *sim, const sunder_limb *limb,
                                          const gd_value *materials)
{
    sunder_part *part;
    if (!succeeded(gd_find(sim->stepper), sunder_limb_copy_part(main_context(), limb, &part)))
        return NULL;
    struct limb_skin *skin = NEW(struct limb_skin, 1);
    sunder_index_range *ranges = SCRATCH(sunder_index_range, limb->section_count);
    for (uint32_t i = 0; i < limb->section_count; i++)
        ranges[i] = (sunder_index_range){0, limb->sections[i].render_material, limb->sections[i].first_index,
                                         limb->sections[i].index_count};
    memcpy(skin->bones, limb->bones, (skin->bone_count = limb->bone_count) * sizeof *skin->bones);
    show_skin(&skin->display, skin->part = part, ranges, limb->section_count,
              &(skin_style){gd_find(sim->stepper), AFFINE_IDENTITY, materials});
    Node_set_physics_interpolation_mode(gd_find(skin->display.node), Node_PHYSICS_INTERPOLATION_MODE_OFF);
    if (skin->display.cloth_node)
        Node_set_physics_interpolation_mode(gd_find(skin->display.cloth_node),
                                            Node_PHYSICS_INTERPOLATION_MODE_OFF);
    return skin;
}

static void pose_limb_skin(struct limb_skin *skin, const sunder_limb_view *view)
{
    if (gd_find(skin->display.cloth_node))
        Node3D_set_transform(gd_find(skin->display.cloth_node), pose_to_godot(view->transform));
    // Most limbs lie still.
    uint64_t hash =
        hash_bytes(hash_bytes(1, view->matrices, skin->bone_count * sizeof *view->matrices),
                   view->cloth_positions, view->limb->cloth_vertex_count * sizeof *view->cloth_positions);
    if (hash == skin->pose_hash)
        return;
    skin->pose_hash = hash;
    sunder_part_palette(skin->part, view->matrices, skin->palette);
    pose_skin(&skin->display, view->matrices, NULL,
              &(sunder_character_view){.cloth_targets = view->cloth_targets,
                                       .cloth_positions = view->cloth_positions});
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    if (gd_count(&skin->wound_materials))
        send_wounds(&skin->wound_materials, wounds,
                    sunder_limb_get_wounds(view->limb, view->matrices, wounds));
}

static void free_limb_display(struct limb_display *display)
{
    if (display->skin) {
        clear_skin(&display->skin->display);
        sunder_part_destroy(display->skin->part);
        gd_keep(&display->skin->wound_materials, NULL);
        free(display->skin);
    }
    free_mesh_node(&display->node);
}

static uint64_t create_limb_node(const simulation *sim, const sunder_limb_view *view, struct limb_skin **skin)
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
    if (limb->bone_count && (*skin = create_limb_skin(sim, limb, materials))) {
        gd_keep(&(*skin)->wound_materials,
                gd_to_int(gd_item(style, 1)) && limb->wound_count ? materials : NULL);
        gd_end(scope);
        return (*skin)->display.node;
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
        adapt_tissue_colors(arrays, next->render_material);
        add_morphed_surface(MeshInstance3D_get_mesh(node), arrays, gd_empty(GD_TYPE(ARRAY)),
                            add_rest_positions(arrays, &part, &limb->mesh->positions),
                            material_for(materials, next->render_material));
    }
    gd_end(scope);
    return gd_id(node);
}

struct limb_display *find_limb(const simulation *sim, uint64_t serial)
{
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        if (sim->limbs.items[i].serial == serial)
            return &sim->limbs.items[i];
    return NULL;
}

void draw_limbs(simulation *sim)
{
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        sim->limbs.items[i].shown.scale = 0;
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(sim->world, i)); i++) {
        if (!(view->transform.scale > 0))
            continue;
        if (!find_limb(sim, view->limb->serial)) {
            struct limb_display added = {.serial = view->limb->serial};
            added.node = create_limb_node(sim, view, &added.skin);
            APPEND(sim->limbs, added);
        }
        struct limb_display *display = find_limb(sim, view->limb->serial);
        if (display->skin)
            pose_limb_skin(display->skin, view);
        display->shown = view->transform;
        if (gd_find(display->node))
            Node3D_set_transform(gd_find(display->node), pose_to_godot(view->transform));
    }
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        if (sim->limbs.items[i].shown.scale == 0)
            free_limb_display(&sim->limbs.items[i]);
    REMOVE_WHERE(sim->limbs, i, !sim->limbs.items[i].node);
}

void free_limbs(simulation *sim)
{
    for (uint32_t i = 0; i < sim->limbs.count; i++)
        free_limb_display(&sim->limbs.items[i]);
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
