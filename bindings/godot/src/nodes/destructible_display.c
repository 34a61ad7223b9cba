// Switches a destructible between its own meshes and its chunks.
#include "nodes/destructible.h"

static gd_object *interior_material(const destructible *self, const sunder_breakable *breakable,
                                    uint32_t index)
{
    gd_object *resource = index && index <= gd_count(&self->surface_materials)
                              ? gd_to_object(gd_item(&self->surface_materials, index - 1))
                              : NULL;
    const material_resource *own = gd_instance_of(resource, &MATERIAL_CLASS);
    gd_object *given = gd_to_object(own ? &own->interior : &self->interior_material);
    const sunder_material *material = sunder_breakable_get_material(breakable, index);
    return given ? given
                 : plain_material(material->interior_color, material->interior_color[3] < 1 ? 0.1 : 0.9);
}

void set_up_display(destructible *self, const model *from)
{
    show_meshes(self);
    self->display.parent = gd_id(self->base.base.object);
    self->display.like = gd_id(from->sources.count ? from->sources.items[0].node : NULL);
    self->display.frame = from->frame;
    self->display.interior_slot = gd_count(from->materials);
    gd_keep(&self->outer_materials, from->materials);
    transform first = evenly_scaled(from->sources.count ? from->sources.items->placement : AFFINE_IDENTITY);
    self->display.space = transform_mul(&from->frame, &first);
    self->surfaces.count = self->display.mesh_spaces.count = 0;
    for (const source *next = from->sources.items; next < from->sources.items + from->sources.count; next++)
        for (int64_t i = 0; i < Mesh_get_surface_count(next->mesh); i++) {
            uint32_t slot = material_slot(from->materials, surface_material(next, i));
            APPEND(self->surfaces, (struct slotted_surface){gd_id(next->node), i, slot});
            if (slot == self->display.mesh_spaces.count)
                APPEND(self->display.mesh_spaces, affine_inverse(next->placement));
        }
}

void show_chunks(destructible *self, uint64_t instance)
{
    const sunder_breakable *breakable = self->display.read(self, instance)->breakable;
    // The game may have changed the meshes' materials since they were read.
    gd_value *materials = Array_duplicate(&self->outer_materials, false);
    for (uint32_t i = 0; i < self->surfaces.count; i++) {
        const struct slotted_surface *next = &self->surfaces.items[i];
        gd_object *node = gd_find(next->node),
                  *mesh = gd_is(node, "MeshInstance3D") ? MeshInstance3D_get_mesh(node) : NULL;
        if (mesh && next->surface < Mesh_get_surface_count(mesh))
            gd_keep(gd_item(materials, next->slot),
                    gd_from_object(MeshInstance3D_get_active_material(node, next->surface)));
        if (node)
            hide_source(node, &self->hidden);
    }
    for (uint32_t i = 0; i < sunder_breakable_get_info(breakable)->material_count; i++)
        Array_append(materials, gd_from_object(interior_material(self, breakable, i)));
    gd_keep(&self->display.materials, materials);
    APPEND(self->display.waiting, instance);
    self->is_displayed = true;
}

void show_meshes(destructible *self)
{
    show_sources(&self->hidden);
    clear_chunk_display(&self->display);
    self->is_displayed = false;
}
