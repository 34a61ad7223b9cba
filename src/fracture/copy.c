// Copies a breakable with its children, and adds the colliders that it lacks.
#include "fracture/breakable.h"

#include "base/material.h"
#include "geometry/hull.h"

#define COPY_ARRAY(to, from, field)                                         \
    ((to)->field = (from)->field, (to)->field.capacity = (to)->field.count, \
     DUPLICATE(&(to)->memory, (to)->field.items, (to)->field.count))

// Copies the arrays of one breakable, but not its materials or its children.
static sunder_result copy_level(const sunder_breakable *from, sunder_breakable *to)
{
    to->layout = from->layout;
    for (uint32_t i = 0; i < from->formats.count; i++)
        TRY(append_format(&to->memory, &to->formats, from->formats.items[i]));
    TRY(COPY_ARRAY(to, from, chunks));
    TRY(COPY_ARRAY(to, from, bonds));
    TRY(COPY_ARRAY(to, from, sections));
    TRY(COPY_ARRAY(to, from, vertices));
    TRY(COPY_ARRAY(to, from, indices));
    TRY(COPY_ARRAY(to, from, colliders));
    TRY(COPY_ARRAY(to, from, collider_vertices));
    TRY(COPY_ARRAY(to, from, collider_indices));
    su_finish_breakable(to);
    return SUNDER_OK;
}

sunder_result su_copy_children(sunder_context *context, const sunder_breakable *const *children,
                               uint32_t level, sunder_breakable *parent)
{
    for (uint32_t i = 0; children && i < parent->chunks.count; i++) {
        if (!children[i])
            continue;
        REQUIRE(context, level <= SUNDER_MAX_DEPTH, "children nest more than %d levels deep",
                SUNDER_MAX_DEPTH);
        REQUIRE(context, children[i]->material_count == parent->material_count,
                "children[%u] has %u materials, but its parent has %u", i, children[i]->material_count,
                parent->material_count);
        sunder_breakable *copy;
        TRY(su_new_children(parent, i, &copy));
        TRY(copy_level(children[i], copy));
        TRY(su_copy_children(context, (const sunder_breakable *const *)children[i]->children, level + 1,
                             copy));
    }
    return SUNDER_OK;
}

static sunder_result copy_all_levels(sunder_context *context, const sunder_breakable *source,
                                     sunder_breakable *copy)
{
    TRY(su_copy_materials(context, &copy->memory, source->materials, source->material_count, &copy->materials,
                          &copy->material_count));
    TRY(copy_level(source, copy));
    return su_copy_children(context, (const sunder_breakable *const *)source->children, 2, copy);
}

sunder_result sunder_breakable_copy(sunder_context *context, const sunder_breakable *breakable,
                                    sunder_breakable **copy)
{
    REQUIRE_ARGUMENTS(context, context && breakable && copy);
    sunder_breakable *created;
    TRY(end_call(context, CREATE(context, created)));
    return su_return_breakable(context, copy_all_levels(context, breakable, created), created, copy);
}

// Appends the convex hull of a chunk's render vertices as a collider, unless they are flat.
static sunder_result append_chunk_hull(hull_builder *builder, sunder_breakable *breakable,
                                       const sunder_chunk *chunk)
{
    dvec3_array points = {0};
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        const section *range = &breakable->sections.items[chunk->first_section + i];
        for (size_t k = range->first_vertex; k < range->first_vertex + range->vertex_count; k++)
            TRY(PUSH(builder->memory, &points,
                     load3(breakable->vertices.items + k * vertex_floats(breakable))));
    }
    hull shape = {0};
    if (points.count)
        TRY(su_build_hull(builder, points.items, points.count, &shape));
    su_free(builder->memory, points.items);
    sunder_collider collider = {shape.vertices, shape.indices, shape.vertex_count, shape.index_count};
    return shape.vertex_count ? su_append_collider(breakable, collider) : SUNDER_OK;
}

// Colliders are stored in the order of their chunks, so their arrays are built again.
sunder_result su_add_missing_colliders(arena *scratch, sunder_breakable *breakable)
{
    su_finish_breakable(breakable);
    sunder_breakable old = *breakable;
    hull_builder builder = {.memory = scratch};
    memset(&breakable->colliders, 0, sizeof old.colliders);
    memset(&breakable->collider_vertices, 0, sizeof old.collider_vertices);
    memset(&breakable->collider_indices, 0, sizeof old.collider_indices);
    for (sunder_chunk *chunk = old.chunks.items; chunk < END_OF(old.chunks); chunk++) {
        uint32_t first = breakable->colliders.count;
        for (uint32_t i = 0; i < chunk->collider_count; i++)
            TRY(su_append_collider(breakable, old.colliders.items[chunk->first_collider + i]));
        if (!chunk->collider_count)
            TRY(append_chunk_hull(&builder, breakable, chunk));
        chunk->first_collider = first;
        chunk->collider_count = breakable->colliders.count - first;
    }
    su_free(&breakable->memory, old.colliders.items);
    su_free(&breakable->memory, old.collider_vertices.items);
    su_free(&breakable->memory, old.collider_indices.items);
    su_finish_breakable(breakable);
    return SUNDER_OK;
}

static sunder_result add_colliders_to_all_levels(arena *scratch, sunder_breakable *breakable)
{
    for (uint32_t i = 0; breakable->children && i < breakable->chunks.count; i++)
        if (breakable->children[i])
            TRY(add_colliders_to_all_levels(scratch, breakable->children[i]));
    return su_add_missing_colliders(scratch, breakable);
}

sunder_result sunder_breakable_add_colliders(sunder_context *context, const sunder_breakable *breakable,
                                             sunder_breakable **copy)
{
    REQUIRE_ARGUMENTS(context, context && breakable && copy);
    sunder_breakable *created;
    TRY(sunder_breakable_copy(context, breakable, &created));
    arena scratch = arena_like(&context->memory);
    sunder_result result = release_after(&scratch, add_colliders_to_all_levels(&scratch, created));
    return su_return_breakable(context, result, created, copy);
}
