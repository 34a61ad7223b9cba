// Breaks one chunk of a breakable further: its sections become a solid again.
#include "fracture/job.h"

static sunder_result list_chunk_sections(arena *scratch, const sunder_breakable *breakable,
                                         const sunder_chunk *chunk, sunder_mesh **sections)
{
    TRY(ALLOCATE(scratch, *sections, chunk->section_count));
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        (*sections)[i] = sunder_mesh_default();
        sunder_breakable_get_section(breakable, chunk->first_section + i, &(*sections)[i]);
    }
    return SUNDER_OK;
}

// Without a look, they share a section with the new cut faces. They keep their records of attributes.
static void mark_interior(sunder_solid *solid)
{
    for (solid_triangle *t = solid->triangles.items; t < END_OF(solid->triangles); t++)
        if (t->look != NONE && solid->looks.items[t->look].render_material == SUNDER_INTERIOR)
            t->look = NONE;
}

static sunder_result copy_chunk(const job *work, const sunder_breakable *breakable,
                                const sunder_mesh *sections, sunder_breakable **copy)
{
    sunder_bond_graph_desc graph = sunder_bond_graph_desc_default();
    sunder_breakable_describe(breakable, &graph);
    graph.chunks = work->parent;
    graph.chunk_count = 1;
    graph.bond_count = 0;
    sunder_breakable_desc desc = sunder_breakable_desc_default();
    desc.graph = &graph;
    desc.sections = sections;
    desc.section_count = work->parent->section_count;
    desc.colliders = sunder_breakable_get_collider(breakable, work->parent->first_collider);
    desc.collider_count = work->parent->collider_count;
    return sunder_breakable_create(work->context, &desc, copy);
}

static sunder_result break_chunk(job *work, arena *scratch, const sunder_breakable *breakable,
                                 sunder_breakable **pieces)
{
    sunder_mesh *sections;
    sunder_solid *solid;
    TRY(list_chunk_sections(scratch, breakable, work->parent, &sections));
    sunder_result result = su_solid_of_sections(work->context, sections, work->parent->section_count,
                                                breakable->layout.attributes, &solid);
    if (result == SUNDER_OUT_OF_MEMORY)
        return result;
    // What is too small or too flat to be a solid stays as it is.
    if (result != SUNDER_OK)
        return copy_chunk(work, breakable, sections, pieces);
    mark_interior(solid);
    work->solid = solid;
    result = solid->report.volume > 0 ? su_run_fracture(work, pieces)
                                      : copy_chunk(work, breakable, sections, pieces);
    sunder_solid_destroy(solid);
    return result;
}

sunder_result sunder_fracture_chunk(sunder_context *context, const sunder_breakable *breakable,
                                    uint32_t chunk, const sunder_fracture_desc *desc,
                                    sunder_breakable **pieces)
{
    REQUIRE(context, context && breakable && pieces,
            "sunder_fracture_chunk: the context, the breakable or the result pointer is NULL");
    REQUIRE(context, chunk < breakable->chunks.count, "chunk is %u, but the breakable has %u", chunk,
            breakable->chunks.count);
    job work = {.context = context, .parent = &breakable->chunks.items[chunk]};
    TRY(su_read_fracture_desc(&work, desc));
    work.desc.materials = breakable->materials;
    work.desc.material_count = breakable->material_count;
    arena scratch = arena_like(&context->memory);
    return end_call(context, release_after(&scratch, break_chunk(&work, &scratch, breakable, pieces)));
}
