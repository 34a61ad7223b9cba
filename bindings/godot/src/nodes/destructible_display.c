// Switches a destructible between its own meshes and its chunks.
#include "nodes/destructible.h"

#include "glue/context.h"
#include "meshes/interiors.h"

static const material_resource *resource_of(const destructible *self, uint32_t material)
{
    bool is_listed = material && material <= gd_count(&self->surface_materials);
    return gd_instance_of(is_listed ? gd_to_object(gd_item(&self->surface_materials, material - 1)) : NULL,
                          &MATERIAL_CLASS);
}

// The user's material for cut faces, or NULL.
static gd_object *given_interior(const destructible *self, uint32_t material)
{
    const material_resource *own = resource_of(self, material);
    return gd_to_object(own ? &own->interior : &self->interior_material);
}

// The colour is in the vertices, where it can differ from chunk to chunk.
static gd_object *make_interior(const sunder_material *material)
{
    const float white[4] = {1, 1, 1, material->interior_color[3]};
    gd_object *made = material->interior_kind == SUNDER_TEXTURE_PLAIN
                          ? plain_material(white, white[3] < 1 ? 0.1 : 0.9)
                          : textured_interior(material->interior_kind, white);
    BaseMaterial3D_set_flag(made, BaseMaterial3D_FLAG_ALBEDO_FROM_VERTEX_COLOR, true);
    BaseMaterial3D_set_flag(made, BaseMaterial3D_FLAG_SRGB_VERTEX_COLOR, true);
    return made;
}

static sunder_albedo *read_albedos(const destructible *self)
{
    sunder_albedo *albedos = SCRATCH(sunder_albedo, gd_count(&self->outer_materials));
    for (uint32_t i = 0; i < gd_count(&self->outer_materials); i++)
        albedos[i] = read_albedo(gd_to_object(gd_item(&self->outer_materials, i)));
    return albedos;
}

// Makes and reads the textures now, so that the first break does not wait for them.
static void prepare_interiors(const destructible *self)
{
    sunder_material material;
    for (uint32_t i = 0; i <= gd_count(&self->surface_materials); i++) {
        if (given_interior(self, i) ||
            read_material(gd_to_text(&self->material), resource_of(self, i), &material) != SUNDER_OK)
            continue;
        textured_interior(material.interior_kind, material.interior_color);
        read_albedos(self);
    }
}

static void tint_interiors(destructible *self, const sunder_breakable *breakable)
{
    uint32_t count = sunder_breakable_get_info(breakable)->chunk_count;
    sunder_vec3 *colors = NEW(sunder_vec3, count);
    succeeded(self->base.base.object,
              sunder_breakable_tint_interiors(main_context(), breakable, read_albedos(self),
                                              gd_count(&self->outer_materials), colors));
    for (uint32_t i = 0; i < count; i++)
        if (given_interior(self, sunder_breakable_get_chunk(breakable, i)->material))
            colors[i] = (sunder_vec3){1, 1, 1};
    free(self->display.interior_colors);
    self->display.interior_colors = colors;
    self->display.breakable = breakable;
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
    prepare_interiors(self);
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
        Array_append(materials,
                     gd_from_object(given_interior(self, i)
                                        ? given_interior(self, i)
                                        : make_interior(sunder_breakable_get_material(breakable, i))));
    tint_interiors(self, breakable);
    gd_keep(&self->display.materials, materials);
    APPEND(self->display.waiting, instance);
    self->is_displayed = true;
}

void show_meshes(destructible *self)
{
    show_sources(&self->hidden);
    clear_chunk_display(&self->display);
    clear_crack_display(&self->cracks);
    self->is_displayed = false;
    self->drawn_children = 0;
}
