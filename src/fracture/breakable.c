// Creates and destroys breakables, and reads their records.
#include "fracture/breakable.h"

sunder_result su_append_collider(sunder_breakable *breakable, sunder_collider collider)
{
    TRY(PUSH(&breakable->memory, &breakable->colliders, collider));
    for (uint32_t i = 0; i < collider.vertex_count; i++)
        TRY(PUSH(&breakable->memory, &breakable->collider_vertices, collider.vertices[i]));
    uint32_t first = breakable->collider_indices.count;
    TRY(EXTEND(&breakable->memory, &breakable->collider_indices, collider.index_count));
    memcpy(breakable->collider_indices.items + first, collider.indices, collider.index_count);
    return SUNDER_OK;
}

void su_finish_breakable(sunder_breakable *breakable)
{
    for (uint32_t i = 0, vertex = 0, index = 0; i < breakable->colliders.count; i++) {
        sunder_collider *collider = &breakable->colliders.items[i];
        collider->vertices = breakable->collider_vertices.items + vertex;
        collider->indices = breakable->collider_indices.items + index;
        vertex += collider->vertex_count;
        index += collider->index_count;
    }
    breakable->info =
        (sunder_breakable_info){.chunk_count = breakable->chunks.count,
                                .bond_count = breakable->bonds.count,
                                .section_count = breakable->sections.count,
                                .collider_count = breakable->colliders.count,
                                .material_count = breakable->material_count,
                                .vertex_count = breakable->vertices.count / vertex_floats(breakable),
                                .vertex_stride = vertex_floats(breakable) * (uint32_t)sizeof(float),
                                .index_count = breakable->indices.count,
                                .vertices = breakable->vertices.items,
                                .indices = breakable->indices.items};
}

sunder_result su_return_breakable(sunder_context *context, sunder_result result, sunder_breakable *created,
                                  sunder_breakable **breakable)
{
    if (result != SUNDER_OK) {
        sunder_breakable_destroy(created);
        return end_call(context, result);
    }
    su_finish_breakable(created);
    *breakable = created;
    return SUNDER_OK;
}

void sunder_breakable_destroy(sunder_breakable *breakable)
{
    if (!breakable)
        return;
    for (uint32_t i = 0; breakable->children && i < breakable->chunks.count; i++)
        sunder_breakable_destroy(breakable->children[i]);
    su_release(&breakable->memory);
}

const sunder_breakable_info *sunder_breakable_get_info(const sunder_breakable *breakable)
{
    return breakable ? &breakable->info : NULL;
}

const sunder_chunk *sunder_breakable_get_chunk(const sunder_breakable *breakable, uint32_t index)
{
    return breakable && index < breakable->chunks.count ? &breakable->chunks.items[index] : NULL;
}

const sunder_bond *sunder_breakable_get_bond(const sunder_breakable *breakable, uint32_t index)
{
    return breakable && index < breakable->bonds.count ? &breakable->bonds.items[index] : NULL;
}

const sunder_collider *sunder_breakable_get_collider(const sunder_breakable *breakable, uint32_t index)
{
    return breakable && index < breakable->colliders.count ? &breakable->colliders.items[index] : NULL;
}

const sunder_material *sunder_breakable_get_material(const sunder_breakable *breakable, uint32_t index)
{
    return breakable && index < breakable->material_count ? &breakable->materials[index] : NULL;
}

void sunder_breakable_describe(const sunder_breakable *breakable, sunder_bond_graph_desc *desc)
{
    if (!breakable || !desc)
        return;
    desc->chunks = breakable->chunks.items;
    desc->chunk_count = breakable->chunks.count;
    desc->chunk_stride = sizeof(sunder_chunk);
    desc->bonds = breakable->bonds.items;
    desc->bond_count = breakable->bonds.count;
    desc->bond_stride = sizeof(sunder_bond);
    desc->materials = breakable->materials;
    desc->material_count = breakable->material_count;
}

// An interior has a second set of UVs and tangents if the layout has them. One that was made elsewhere may
// lack the tangents, whose handedness is then 0.
static uint32_t added_interior_attributes(const vertex_layout *layout, const float *vertex)
{
    bool has_tangents = layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT) &&
                        vertex[3 + layout->offsets[ATTRIBUTE_TANGENT] + 3] != 0;
    return (layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_UV + 1)) |
           (has_tangents ? ATTRIBUTE_BIT(ATTRIBUTE_TANGENT) : 0);
}

bool sunder_breakable_get_section(const sunder_breakable *breakable, uint32_t index, sunder_mesh *mesh)
{
    if (!breakable || !mesh || index >= breakable->sections.count)
        return false;
    const section *range = &breakable->sections.items[index];
    const sunder_chunk *chunk = &breakable->chunks.items[range->chunk];
    section_format format = format_at(&breakable->formats, range->format);
    const float *first = breakable->vertices.items + (size_t)range->first_vertex * vertex_floats(breakable);

    if (format.render_material == SUNDER_INTERIOR && range->vertex_count)
        format.attributes |= added_interior_attributes(&breakable->layout, first);

    *mesh = sunder_mesh_default();
    mesh->vertex_count = range->vertex_count;
    mesh->positions = (sunder_view){first, breakable->info.vertex_stride};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (which == ATTRIBUTE_NORMAL || format.attributes & ATTRIBUTE_BIT(which))
            *attribute_view(mesh, which) =
                (sunder_view){first + 3 + breakable->layout.offsets[which], mesh->positions.stride};
    mesh->indices = breakable->indices.items + range->first_index;
    mesh->index_count = range->index_count;
    memcpy(&mesh->transform[12], &chunk->centre, sizeof chunk->centre);
    mesh->render_material = format.render_material;
    mesh->render_material_name = format.name;
    mesh->material = chunk->material;
    mesh->opacity = format.opacity;
    return true;
}

sunder_result su_visit_chunk_triangles(const sunder_breakable *breakable, uint32_t chunk, bool only_outer,
                                       triangle_visitor *visit, void *user)
{
    const sunder_chunk *source = &breakable->chunks.items[chunk];
    dvec3 corners[3];
    for (uint32_t i = 0; i < source->section_count; i++) {
        const section *range = &breakable->sections.items[source->first_section + i];
        for (uint32_t k = 0; k < range->index_count && !(only_outer && is_interior_section(breakable, range));
             k++) {
            size_t vertex = range->first_vertex + breakable->indices.items[range->first_index + k];
            corners[k % 3] = load3(breakable->vertices.items + vertex * vertex_floats(breakable));
            TRY(k % 3 == 2 ? visit(user, corners) : SUNDER_OK);
        }
    }
    for (uint32_t i = 0; !source->section_count && i < source->collider_count; i++) {
        const sunder_collider *collider = &breakable->colliders.items[source->first_collider + i];
        for (uint32_t k = 0; k < collider->index_count; k++) {
            corners[k % 3] = to_dvec3(collider->vertices[collider->indices[k]]);
            TRY(k % 3 == 2 ? visit(user, corners) : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

const sunder_breakable *sunder_breakable_get_children(const sunder_breakable *breakable, uint32_t chunk)
{
    bool in_range = breakable && breakable->children && chunk < breakable->chunks.count;
    return in_range ? breakable->children[chunk] : NULL;
}

sunder_result su_new_children(sunder_breakable *parent, uint32_t chunk, sunder_breakable **children)
{
    if (!parent->children)
        TRY(ALLOCATED(parent->children =
                          su_allocate_filled(&parent->memory, parent->chunks.count, sizeof(void *), 0)));
    TRY(ALLOCATED(*children = parent->children[chunk] = su_create(&parent->memory, sizeof **children)));
    (*children)->materials = parent->materials;
    (*children)->material_count = parent->material_count;
    return SUNDER_OK;
}
