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
    chunk_display *display = &self->display;
    transform first = evenly_scaled(from->sources.count ? from->sources.items->placement : AFFINE_IDENTITY);
    show_meshes(self);
    display->parent = gd_id(self->base.base.object);
    display->frame = from->frame;
    display->space = transform_mul(&from->frame, &first);
    display->interior_slot = gd_count(from->materials);
    display->replaced.count = display->mesh_spaces.count = 0;
    gd_keep(&self->outer_materials, from->materials);
    for (const source *next = from->sources.items; next < from->sources.items + from->sources.count; next++) {
        uint32_t before = display->replaced.count;
        add_replaced_surfaces(next, from->materials, &display->replaced);
        for (uint32_t i = before; i < display->replaced.count; i++)
            if (display->replaced.items[i].slot == display->mesh_spaces.count)
                APPEND(display->mesh_spaces, affine_inverse(next->placement));
    }
}

// The chunks stand for the lower levels of detail too.
static void hide_omitted_meshes(destructible *self)
{
    source_list sources = {0};
    id_list omitted = {0};
    collect_sources(self->base.base.object, AFFINE_IDENTITY, &sources);
    remove_omitted(self->base.base.object, &sources, &omitted);
    hide_omitted(&omitted, &self->hidden);
    FREE_LIST(sources), FREE_LIST(omitted);
}

void show_chunks(destructible *self, uint64_t instance)
{
    const sunder_breakable *breakable = self->display.read(self, instance)->breakable;
    gd_value *materials = Array_duplicate(&self->outer_materials, false);
    if (!self->is_displayed)
        hide_omitted_meshes(self);
    for (uint32_t i = 0; i < self->display.replaced.count; i++)
        if (gd_find(self->display.replaced.items[i].node))
            hide_source(gd_find(self->display.replaced.items[i].node), &self->hidden);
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
    self->drawn_children = 0;
}
