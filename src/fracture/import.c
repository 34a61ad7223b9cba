// Creates a breakable from a caller's own chunks, bonds, meshes and colliders.
#include "fracture/breakable.h"

#include "base/material.h"
#include "structure/graph/graph.h"

typedef struct importer {
    sunder_context *context;
    sunder_breakable_desc desc;
    sunder_breakable *breakable;
    arena scratch;
    sunder_mesh *sections;
    uint32_t colliders_used;
} importer;

// Sets `index` to the entry for a mesh's render material and attributes, or to NONE for an interior.
static sunder_result find_or_add_format(sunder_breakable *breakable, const sunder_mesh *mesh,
                                        uint32_t attributes, uint32_t *index)
{
    *index = NONE;
    if (mesh->render_material == SUNDER_INTERIOR)
        return SUNDER_OK;
    for (*index = 0; *index < breakable->formats.count; ++*index)
        if (breakable->formats.items[*index].render_material == mesh->render_material &&
            breakable->formats.items[*index].attributes == attributes)
            return SUNDER_OK;
    const char *name =
        su_copy_string(&breakable->memory, mesh->render_material_name ? mesh->render_material_name : "");
    TRY(ALLOCATED(name));
    return PUSH(&breakable->memory, &breakable->formats,
                (section_format){mesh->render_material, attributes, name});
}

// Checks the caller's meshes, adds a section for each, and chooses the vertex layout.
static sunder_result read_sections(importer *import)
{
    sunder_breakable *breakable = import->breakable;
    uint32_t all_attributes = 0;
    TRY(ALLOCATE(&import->scratch, import->sections, import->desc.section_count));
    for (uint32_t i = 0, attributes, format; i < import->desc.section_count; i++) {
        sunder_mesh *mesh = &import->sections[i];
        TRY(su_check_mesh(import->context, import->desc.sections, i, mesh, &attributes));
        REQUIRE(import->context, mesh->normals.data && mesh->index_count,
                "section %u has no normals or no triangles", i);
        TRY(find_or_add_format(breakable, mesh, attributes, &format));
        TRY(PUSH(&breakable->memory, &breakable->sections,
                 (section){.format = format,
                           .vertex_count = mesh->vertex_count,
                           .index_count = mesh->index_count}));
        all_attributes |= attributes;
    }
    breakable->layout = su_vertex_layout(all_attributes);
    return SUNDER_OK;
}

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

static sunder_result copy_chunks(importer *import)
{
    const sunder_breakable_desc *desc = &import->desc;
    sunder_breakable *breakable = import->breakable;
    for (uint32_t i = 0, sections = 0; i < desc->graph->chunk_count; i++) {
        sunder_chunk chunk = su_desc_chunk(desc->graph, i);
        REQUIRE(import->context,
                chunk.section_count <= desc->section_count - sections &&
                    chunk.collider_count <= desc->collider_count - import->colliders_used,
                "chunk %u has more sections or colliders than are left", i);
        for (uint32_t k = 0; k < chunk.collider_count; k++) {
            const sunder_collider *collider =
                (const void *)((const char *)desc->colliders +
                               (size_t)import->colliders_used++ * desc->collider_stride);
            REQUIRE(import->context,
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

static sunder_result import_breakable(importer *import)
{
    sunder_context *context = import->context;
    sunder_breakable_desc *desc = &import->desc;
    sunder_breakable *breakable = import->breakable;
    REQUIRE(context,
            desc->graph && (desc->sections || !desc->section_count) &&
                (desc->colliders || !desc->collider_count),
            "graph, sections or colliders is NULL");
    REQUIRE(context, desc->collider_stride >= sizeof(sunder_collider),
            "collider_stride is shorter than a collider");
    TRY(su_check_graph_desc(context, desc->graph));
    TRY(su_copy_materials(context, &breakable->memory, desc->graph->materials, desc->graph->material_count,
                          &breakable->materials, &breakable->material_count));
    TRY(read_sections(import));
    for (uint32_t i = 0; i < desc->section_count; i++)
        TRY(copy_section(breakable, &import->sections[i]));
    TRY(copy_chunks(import));
    for (uint32_t i = 0; i < desc->graph->bond_count; i++)
        TRY(PUSH(&breakable->memory, &breakable->bonds, normalise_bond(su_desc_bond(desc->graph, i))));
    const char *fault = su_validate_breakable(breakable);
    REQUIRE(context, !fault, "the breakable's %s do not add up or are out of range", fault);
    TRY(su_add_missing_colliders(&import->scratch, breakable));
    return su_copy_children(context, desc->children, 2, breakable);
}

sunder_breakable_desc sunder_breakable_desc_default(void)
{
    return (sunder_breakable_desc){.collider_stride = sizeof(sunder_collider)};
}

sunder_result sunder_breakable_create(sunder_context *context, const sunder_breakable_desc *desc,
                                      sunder_breakable **breakable)
{
    REQUIRE(context, context && desc && breakable, "sunder_breakable_create: an argument is NULL");
    importer import = {context, *desc, .scratch = arena_like(&context->memory)};
    TRY(su_new_breakable(context, &import.breakable));
    return su_return_breakable(context, release_after(&import.scratch, import_breakable(&import)),
                               import.breakable, breakable);
}
