// A breakable from a caller's own chunks.
#include "fracture/breakable.h"

#include "base/material.h"
#include "structure/graph.h"

typedef struct importer {
    sunder_context *context;
    sunder_breakable_desc desc;
    sunder_breakable *made;
    arena scratch;
    sunder_mesh *sections;
    uint32_t colliders_used;
} importer;

static sunder_result find_look(sunder_breakable *made, const sunder_mesh *mesh, uint32_t attributes,
                               uint32_t *index)
{
    *index = NONE;
    if (mesh->render_material == SUNDER_INTERIOR)
        return SUNDER_OK;
    for (*index = 0; *index < made->looks.count; ++*index)
        if (made->looks.items[*index].render_material == mesh->render_material &&
            made->looks.items[*index].attributes == attributes)
            return SUNDER_OK;
    const char *name =
        su_copy_string(&made->memory, mesh->render_material_name ? mesh->render_material_name : "");
    TRY(ALLOCATED(name));
    return PUSH(&made->memory, &made->looks, (look){mesh->render_material, attributes, name});
}

static sunder_result list_sections(importer *work)
{
    sunder_breakable *made = work->made;
    uint32_t all_attributes = 0;
    TRY(ALLOCATE(&work->scratch, work->sections, work->desc.section_count));
    for (uint32_t i = 0, attributes, style; i < work->desc.section_count; i++) {
        sunder_mesh *mesh = &work->sections[i];
        TRY(su_check_mesh(work->context, work->desc.sections, i, mesh, &attributes));
        REQUIRE(work->context, mesh->normals.data && mesh->index_count,
                "section %u has no normals or no triangles", i);
        TRY(find_look(made, mesh, attributes, &style));
        TRY(PUSH(
            &made->memory, &made->sections,
            (section){.look = style, .vertex_count = mesh->vertex_count, .index_count = mesh->index_count}));
        all_attributes |= attributes;
    }
    made->layout = su_vertex_layout(all_attributes);
    return SUNDER_OK;
}

static sunder_result copy_section(sunder_breakable *made, sunder_mesh *mesh)
{
    size_t floats = (size_t)mesh->vertex_count * vertex_floats(made);
    TRY(EXTEND(&made->memory, &made->vertices, floats));
    TRY(RESERVE(&made->memory, &made->indices, mesh->index_count));
    float *target = memset(made->vertices.items + made->vertices.count - floats, 0, floats * sizeof(float));
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++, target += vertex_floats(made)) {
        read_view(mesh->positions, vertex, target, 3);
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
            if (attribute_view(mesh, which)->data)
                read_view(*attribute_view(mesh, which), vertex, target + 3 + made->layout.offsets[which],
                          attribute_floats(which));
    }
    for (uint32_t i = 0; i < mesh->index_count; i++)
        made->indices.items[made->indices.count++] = read_index(mesh, i);
    return SUNDER_OK;
}

static sunder_result copy_chunks(importer *work)
{
    const sunder_breakable_desc *desc = &work->desc;
    sunder_breakable *made = work->made;
    for (uint32_t i = 0, sections = 0; i < desc->graph->chunk_count; i++) {
        sunder_chunk chunk = su_given_chunk(desc->graph, i);
        REQUIRE(work->context,
                chunk.section_count <= desc->section_count - sections &&
                    chunk.collider_count <= desc->collider_count - work->colliders_used,
                "chunk %u has more sections or colliders than are left", i);
        for (uint32_t k = 0; k < chunk.collider_count; k++) {
            const sunder_collider *given =
                (const void *)((const char *)desc->colliders +
                               (size_t)work->colliders_used++ * desc->collider_stride);
            REQUIRE(work->context,
                    given->vertices && given->indices && given->vertex_count <= SUNDER_MAX_COLLIDER_VERTICES,
                    "a collider of chunk %u is NULL or has more than %d vertices", i,
                    SUNDER_MAX_COLLIDER_VERTICES);
            TRY(su_append_collider(made, *given));
        }
        if (chunk.volume == 0)
            chunk.volume = chunk.mass / made->materials[chunk.material].density;
        sections += chunk.section_count;
        TRY(PUSH(&made->memory, &made->chunks, chunk));
    }
    return SUNDER_OK;
}

static sunder_bond in_order(sunder_bond bond)
{
    if (bond.b == SUNDER_GROUND)
        bond.kind = SUNDER_BOND_ANCHOR;
    if (bond.a > bond.b) {
        SWAP(uint32_t, bond.a, bond.b);
        bond.normal = to_vec3(negate(to_dvec3(bond.normal)));
    }
    return bond;
}

static sunder_result import(importer *work)
{
    sunder_context *context = work->context;
    sunder_breakable_desc *desc = &work->desc;
    sunder_breakable *made = work->made;
    REQUIRE(context,
            desc->graph && (desc->sections || !desc->section_count) &&
                (desc->colliders || !desc->collider_count),
            "graph, sections or colliders is NULL");
    REQUIRE(context, desc->collider_stride >= sizeof(sunder_collider),
            "collider_stride is shorter than a collider");
    TRY(su_check_graph_desc(context, desc->graph));
    TRY(su_copy_materials(context, &made->memory, desc->graph->materials, desc->graph->material_count,
                          &made->materials, &made->material_count));
    TRY(list_sections(work));
    for (uint32_t i = 0; i < desc->section_count; i++)
        TRY(copy_section(made, &work->sections[i]));
    TRY(copy_chunks(work));
    for (uint32_t i = 0; i < desc->graph->bond_count; i++)
        TRY(PUSH(&made->memory, &made->bonds, in_order(su_given_bond(desc->graph, i))));
    const char *fault = su_link_breakable(made);
    REQUIRE(context, !fault, "the breakable's %s do not add up or are out of range", fault);
    TRY(su_add_missing_colliders(&work->scratch, made));
    return su_copy_children(context, desc->children, 2, made);
}

sunder_breakable_desc sunder_breakable_desc_default(void)
{
    return (sunder_breakable_desc){.collider_stride = sizeof(sunder_collider)};
}

sunder_result sunder_breakable_create(sunder_context *context, const sunder_breakable_desc *desc,
                                      sunder_breakable **breakable)
{
    REQUIRE(context, context && desc && breakable, "sunder_breakable_create: an argument is NULL");
    importer work = {context, *desc, .scratch = arena_like(&context->memory)};
    TRY(su_new_breakable(context, &work.made));
    return su_deliver_breakable(context, release_after(&work.scratch, import(&work)), work.made, breakable);
}
