// Creates a breakable from a caller's own chunks, bonds, meshes and colliders.
#include "fracture/breakable.h"

#include "base/material.h"
#include "structure/graph/graph.h"

static sunder_result copy_section(sunder_breakable *breakable, sunder_mesh *mesh)
{
    size_t floats = (size_t)mesh->vertex_count * vertex_floats(breakable);
    TRY(EXTEND(&breakable->memory, &breakable->vertices, floats));
    TRY(RESERVE(&breakable->memory, &breakable->indices, mesh->index_count));
    float *target =
        memset(breakable->vertices.items + breakable->vertices.count - floats, 0, floats * sizeof(float));
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++, target += vertex_floats(breakable)) {
        read_view(mesh->positions, vertex, target, 3);
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
            if (attribute_view(mesh, which)->data)
                read_view(*attribute_view(mesh, which), vertex, target + 3 + breakable->layout.offsets[which],
                          attribute_floats(which));
    }
    for (uint32_t i = 0; i < mesh->index_count; i++)
        breakable->indices.items[breakable->indices.count++] = read_index(mesh, i);
    return SUNDER_OK;
}

// Checks the caller's meshes, chooses a vertex layout that holds them all, and copies each as a section.
static sunder_result import_sections(sunder_context *context, arena *scratch,
                                     const sunder_breakable_desc *desc, sunder_breakable *breakable)
{
    sunder_mesh *meshes;
    uint32_t all_attributes = 0;
    TRY(ALLOCATE(scratch, meshes, desc->section_count));
    for (uint32_t i = 0, attributes; i < desc->section_count; i++) {
        TRY(su_check_mesh(context, desc->sections, i, &meshes[i], &attributes));
        section range = {.vertex_count = meshes[i].vertex_count, .index_count = meshes[i].index_count};
        REQUIRE(context, meshes[i].normals.data && range.index_count,
                "section %u has no normals or no triangles", i);
        section_format format = {meshes[i].render_material, attributes, meshes[i].render_material_name,
                                 meshes[i].opacity};
        if (format.render_material == SUNDER_INTERIOR)
            format = interior_format(format.opacity);
        TRY(su_intern_format(&breakable->memory, &breakable->formats, format, &range.format));
        TRY(PUSH(&breakable->memory, &breakable->sections, range));
        all_attributes |= attributes;
    }
    breakable->layout = su_vertex_layout(all_attributes);
    for (uint32_t i = 0; i < desc->section_count; i++)
        TRY(copy_section(breakable, &meshes[i]));
    return SUNDER_OK;
}

static sunder_result import_chunks_and_colliders(sunder_context *context, const sunder_breakable_desc *desc,
                                                 sunder_breakable *breakable)
{
    for (uint32_t i = 0, sections = 0, colliders = 0; i < desc->graph->chunk_count; i++) {
        sunder_chunk chunk = su_desc_chunk(desc->graph, i);
        REQUIRE(context,
                chunk.section_count <= desc->section_count - sections &&
                    chunk.collider_count <= desc->collider_count - colliders,
                "chunk %u has more sections or colliders than are left", i);
        for (uint32_t k = 0; k < chunk.collider_count; k++) {
            size_t offset = (size_t)colliders++ * desc->collider_stride;
            const sunder_collider *collider = (const void *)((const char *)desc->colliders + offset);
            REQUIRE(context,
                    collider->vertices && collider->indices &&
                        collider->vertex_count <= SUNDER_MAX_COLLIDER_VERTICES,
                    "a collider of chunk %u is NULL or has more than %d vertices", i,
                    SUNDER_MAX_COLLIDER_VERTICES);
            TRY(su_append_collider(breakable, *collider));
        }
        if (chunk.volume == 0)
            chunk.volume = chunk.mass / breakable->materials[chunk.material].density;
        sections += chunk.section_count;
        TRY(PUSH(&breakable->memory, &breakable->chunks, chunk));
    }
    return SUNDER_OK;
}

// Swaps a bond's chunks so that `a` is below `b`, and marks a bond to the ground as an anchor.
static sunder_bond normalise_bond(sunder_bond bond)
{
    if (bond.b == SUNDER_GROUND)
        bond.kind = SUNDER_BOND_ANCHOR;
    if (bond.a > bond.b) {
        SWAP(uint32_t, bond.a, bond.b);
        bond.normal = to_vec3(negate(to_dvec3(bond.normal)));
    }
    return bond;
}

static sunder_result import_breakable(sunder_context *context, arena *scratch,
                                      const sunder_breakable_desc *desc, sunder_breakable *breakable)
{
    REQUIRE(context,
            desc->graph && (desc->sections || !desc->section_count) &&
                (desc->colliders || !desc->collider_count),
            "graph, sections or colliders is NULL");
    REQUIRE(context, desc->collider_stride >= sizeof(sunder_collider),
            "collider_stride is shorter than a collider");
    TRY(su_check_graph_desc(context, desc->graph));
    TRY(su_copy_materials(context, &breakable->memory, desc->graph->materials, desc->graph->material_count,
                          &breakable->materials, &breakable->material_count));
    TRY(import_sections(context, scratch, desc, breakable));
    TRY(import_chunks_and_colliders(context, desc, breakable));
    for (uint32_t i = 0; i < desc->graph->bond_count; i++)
        TRY(PUSH(&breakable->memory, &breakable->bonds, normalise_bond(su_desc_bond(desc->graph, i))));
    const char *fault = su_validate_breakable(breakable);
    REQUIRE(context, !fault, "the breakable's %s do not add up or are out of range", fault);
    TRY(su_add_missing_colliders(scratch, breakable));
    return su_copy_children(context, desc->children, 2, breakable);
}

sunder_breakable_desc sunder_breakable_desc_default(void)
{
    return (sunder_breakable_desc){.collider_stride = sizeof(sunder_collider)};
}

sunder_result sunder_breakable_create(sunder_context *context, const sunder_breakable_desc *desc,
                                      sunder_breakable **breakable)
{
    REQUIRE_ARGUMENTS(context, context && desc && breakable);
    sunder_breakable *created;
    TRY(end_call(context, CREATE(context, created)));
    arena scratch = arena_like(&context->memory);
    sunder_result result = release_after(&scratch, import_breakable(context, &scratch, desc, created));
    return su_return_breakable(context, result, created, breakable);
}
