// x
#include "fracture/state.h"

#include "base/random.h"

// Of the patterns, only the grain of splinters means anything inside one chunk.
static sunder_fracture_desc desc_of_children(const job *work)
{
    const sunder_fracture_desc *own = &work->desc;
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = desc.children_per_chunk = own->children_per_chunk;
    desc.depth = own->depth - 1;
    desc.pattern = own->pattern == SUNDER_PATTERN_SPLINTER ? own->pattern : SUNDER_PATTERN_UNIFORM;
    desc.grain = own->grain;
    desc.least_size = own->least_size;
    desc.roughness = own->roughness;
    desc.max_colliders = own->max_colliders;
    return desc;
}

static sunder_result bake_children(job *work)
{
    sunder_breakable *result = work->result;
    if (work->desc.depth == 1)
        return SUNDER_OK;
    double leaves = result->chunks.count;
    for (uint32_t level = 1; level < work->desc.depth; level++)
        leaves *= work->desc.children_per_chunk;
    REQUIRE(work->context, leaves <= SUNDER_MAX_SITES,
            "a depth of %u with %u children a chunk would make %.3g chunks, and the limit is %u",
            work->desc.depth, work->desc.children_per_chunk, leaves, SUNDER_MAX_SITES);

    su_seal_breakable(result);
    TRY(ALLOCATED(result->children =
                      su_allocate_filled(&result->memory, result->chunks.count, sizeof(void *), 0)));
    sunder_fracture_desc desc = desc_of_children(work);
    for (uint32_t i = 0; i < result->chunks.count; i++) {
        desc.seed = mix_bits(work->desc.seed + 1) + i;
        TRY(sunder_fracture_chunk(work->context, result, i, &desc, &result->children[i]));
        if (result->children[i]->chunks.count == 1) {
            sunder_breakable_destroy(result->children[i]);
            result->children[i] = NULL;
        }
    }
    return SUNDER_OK;
}

// Fractures `state->solid` as `state->desc` says, and bakes the children.
static sunder_result run_fracture(job *work, sunder_breakable **breakable)
{
    arena scratch = arena_like(&work->context->memory);
    TRY(su_new_breakable(work->context, &work->result));
    work->memory = &scratch;
    work->parts = (dissection){.memory = &scratch, .solid = work->solid};
    sunder_result result = release_after(&scratch, su_run_fracture_steps(work));
    work->memory = work->parts.memory = work->flat.memory = NULL;
    result = result == SUNDER_OK ? bake_children(work) : result;
    if (result == SUNDER_OK)
        announce_stage(work, SUNDER_STAGE_DONE);
    return su_deliver_breakable(work->context, result, work->result, breakable);
}

sunder_result sunder_fracture_solid(sunder_context *context, const sunder_solid *solid,
                                    const sunder_fracture_desc *desc, sunder_breakable **breakable)
{
    REQUIRE(context, context && solid && breakable,
            "sunder_fracture: the context, the solid or the result pointer is NULL");
    job work = {.context = context, .solid = solid};
    TRY(su_read_fracture_desc(&work, desc));
    return run_fracture(&work, breakable);
}

sunder_result sunder_fracture(sunder_context *context, const sunder_mesh *meshes, uint32_t mesh_count,
                              const sunder_fracture_desc *desc, sunder_breakable **breakable)
{
    sunder_solid *solid;
    TRY(sunder_solid_create(context, meshes, mesh_count, NULL, &solid));
    sunder_result result = sunder_fracture_solid(context, solid, desc, breakable);
    sunder_solid_destroy(solid);
    return result;
}

static sunder_result list_chunk_sections(arena *scratch, const sunder_breakable *breakable,
                                         const sunder_chunk *chunk, sunder_mesh **sections)
{
    TRY(ALLOCATE(scratch, *sections, chunk->section_count));
    for (uint32_t i = 0; i < chunk->section_count; i++)
        sunder_breakable_get_section(breakable, chunk->first_section + i, &(*sections)[i]);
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
    result =
        solid->report.volume > 0 ? run_fracture(work, pieces) : copy_chunk(work, breakable, sections, pieces);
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
