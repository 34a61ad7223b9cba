// Fractures a model or one chunk: the steps in order, the baking of children, and the public calls.
#include "fracture/state.h"

#include "base/material.h"
#include "base/random.h"

static void report_stage(const fracture_state *state, sunder_fracture_stage stage)
{
    if (state->desc.progress)
        state->desc.progress(state->desc.progress_user, stage);
}

static sunder_result copy_materials(fracture_state *state)
{
    const sunder_fracture_desc *desc = &state->desc;
    sunder_breakable *result = state->result;
    TRY(su_copy_materials(state->context, &result->memory, desc->materials, desc->material_count,
                          &result->materials, &result->material_count));
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++)
        REQUIRE(state->context, group_at(state, i)->material < result->material_count,
                "a mesh has material %u, but material_count is %u", group_at(state, i)->material,
                desc->material_count);
    return SUNDER_OK;
}

static sunder_result link_pieces(fracture_state *state)
{
    TRY(su_link_caps(state));
    TRY(su_join_touching_pieces(state));
    TRY(su_link_contacts(state));
    if (!state->desc.blade && !state->parent) {
        TRY(su_link_anchors(state));
        return su_link_floating(state);
    }
    // When a chunk is cut again or sliced, its shells must stay together even if each is anchored. So they
    // get their tie bonds before any anchors exist.
    TRY(su_link_floating(state));
    if (state->desc.blade || state->plans[0].sites.count == 1)
        su_join_uncut_pieces(state);
    return su_link_anchors(state);
}

// Turns the solid into one level of chunks, with bonds, meshes and colliders.
static sunder_result run_fracture_steps(fracture_state *state)
{
    TRY(copy_materials(state));
    report_stage(state, SUNDER_STAGE_CUT);
    TRY(su_plan_groups(state));
    TRY(su_divide_into_parts(state));
    TRY(su_place_sites(state));
    for (uint32_t group = 0; group < state->solid->material_groups.count; group++)
        TRY(su_dissect(state->context, &state->cut, group, &state->plans[group].sites));

    report_stage(state, SUNDER_STAGE_BONDS);
    TRY(link_pieces(state));
    TRY(su_join_cells(state));
    TRY(su_form_chunks(state));
    // Masses and meshes are those of the jagged faces, and bonds and colliders those of the flat ones.
    dissection jagged = {0}, flat = state->cut;
    TRY(su_make_faces_jagged(state, &jagged));
    const dissection *shown = jagged.solid ? &jagged : &flat;
    state->cut = *shown;
    TRY(su_compute_chunk_masses(state));
    state->cut = flat;
    TRY(su_make_bonds(state));
    state->cut = *shown;

    report_stage(state, SUNDER_STAGE_MESHES);
    TRY(su_roughen(state));
    TRY(su_make_meshes(state));
    // The hulls of jagged or roughened faces would overlap.
    state->cut = jagged.solid ? flat : state->flat_cut;

    report_stage(state, SUNDER_STAGE_COLLIDERS);
    return su_make_colliders(state);
}

// The options for fracturing a chunk into children.
static sunder_fracture_desc desc_of_children(const fracture_state *state)
{
    const sunder_fracture_desc *parent = &state->desc;
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = desc.children_per_chunk = parent->children_per_chunk;
    desc.depth = parent->depth - 1;
    desc.pattern = is_inherited_pattern(parent->pattern) ? parent->pattern : SUNDER_PATTERN_UNIFORM;
    desc.grain = parent->grain;
    desc.least_size = parent->least_size;
    desc.roughness = parent->roughness;
    desc.max_colliders = parent->max_colliders;
    return desc;
}

// Fractures each chunk of the result into children, down to the desc's depth.
static sunder_result bake_children(fracture_state *state)
{
    sunder_breakable *result = state->result;
    if (state->desc.depth == 1)
        return SUNDER_OK;
    double leaves = result->chunks.count;
    for (uint32_t level = 1; level < state->desc.depth; level++)
        leaves *= state->desc.children_per_chunk;
    REQUIRE(state->context, leaves <= SUNDER_MAX_SITES,
            "a depth of %u with %u children a chunk would make %.3g chunks, and the limit is %u",
            state->desc.depth, state->desc.children_per_chunk, leaves, SUNDER_MAX_SITES);

    su_finish_breakable(result);
    TRY(ALLOCATED(result->children =
                      su_allocate_filled(&result->memory, result->chunks.count, sizeof(void *), 0)));
    sunder_fracture_desc desc = desc_of_children(state);
    for (uint32_t i = 0; i < result->chunks.count; i++) {
        desc.seed = mix_bits(state->desc.seed + 1) + i;
        TRY(sunder_fracture_chunk(state->context, result, i, &desc, &result->children[i]));
        if (result->children[i]->chunks.count == 1) {
            sunder_breakable_destroy(result->children[i]);
            result->children[i] = NULL;
        }
    }
    return SUNDER_OK;
}

// Fractures `state->solid` as `state->desc` says, and bakes the children.
static sunder_result run_fracture(fracture_state *state, sunder_breakable **breakable)
{
    arena scratch = arena_like(&state->context->memory);
    TRY(end_call(state->context, CREATE(state->context, state->result)));
    state->memory = &scratch;
    state->cut = (dissection){.memory = &scratch, .solid = state->solid};
    sunder_result result = release_after(&scratch, run_fracture_steps(state));
    state->memory = state->cut.memory = state->flat_cut.memory = NULL;
    result = result == SUNDER_OK ? bake_children(state) : result;
    if (result == SUNDER_OK)
        report_stage(state, SUNDER_STAGE_DONE);
    return su_return_breakable(state->context, result, state->result, breakable);
}

sunder_result sunder_fracture_solid(sunder_context *context, const sunder_solid *solid,
                                    const sunder_fracture_desc *desc, sunder_breakable **breakable)
{
    REQUIRE(context, context && solid && breakable,
            "sunder_fracture: the context, the solid or the result pointer is NULL");
    fracture_state state = {.context = context, .solid = solid};
    TRY(su_read_fracture_desc(&state, desc));
    return run_fracture(&state, breakable);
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

// Clears the format of old, opaque interior faces, so that they share a section with the new cut faces. They
// keep their vertex attributes.
static void mark_interior_triangles(sunder_solid *solid)
{
    for (solid_triangle *t = solid->triangles.items; t < END_OF(solid->triangles); t++) {
        section_format format = format_at(&solid->formats, t->format);
        if (format.render_material == SUNDER_INTERIOR && format.opacity == SUNDER_OPACITY_OPAQUE)
            t->format = NONE;
    }
}

// Makes a breakable that holds only the unbroken chunk.
static sunder_result copy_parent_chunk(const fracture_state *state, const sunder_breakable *breakable,
                                       const sunder_mesh *sections, sunder_breakable **copy)
{
    sunder_bond_graph_desc graph = sunder_bond_graph_desc_default();
    sunder_breakable_describe(breakable, &graph);
    graph.chunks = state->parent;
    graph.chunk_count = 1;
    graph.bond_count = 0;
    sunder_breakable_desc desc = sunder_breakable_desc_default();
    desc.graph = &graph;
    desc.sections = sections;
    desc.section_count = state->parent->section_count;
    desc.colliders = sunder_breakable_get_collider(breakable, state->parent->first_collider);
    desc.collider_count = state->parent->collider_count;
    return sunder_breakable_create(state->context, &desc, copy);
}

// Turns the parent chunk's sections back into a solid, and fractures that.
static sunder_result refracture_chunk(fracture_state *state, arena *scratch,
                                      const sunder_breakable *breakable, sunder_breakable **pieces)
{
    sunder_mesh *sections;
    sunder_solid *solid;
    TRY(ALLOCATE(scratch, sections, state->parent->section_count));
    for (uint32_t i = 0; i < state->parent->section_count; i++)
        sunder_breakable_get_section(breakable, state->parent->first_section + i, &sections[i]);
    sunder_result result = su_create_solid_from_sections(
        state->context, sections, state->parent->section_count, breakable->layout.attributes, &solid);
    if (result == SUNDER_OUT_OF_MEMORY)
        return result;
    // What is too small or too flat to be a solid stays as it is.
    if (result != SUNDER_OK)
        return copy_parent_chunk(state, breakable, sections, pieces);
    mark_interior_triangles(solid);
    state->solid = solid;
    result = solid->report.volume > 0 ? run_fracture(state, pieces)
                                      : copy_parent_chunk(state, breakable, sections, pieces);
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
    fracture_state state = {.context = context, .parent = &breakable->chunks.items[chunk]};
    TRY(su_read_fracture_desc(&state, desc));
    uint32_t pattern = breakable->materials[state.parent->material].pattern;
    if (state.parent->collider_count == 1 && is_jagged_pattern(pattern))
        state.parent_hull = sunder_breakable_get_collider(breakable, state.parent->first_collider);
    state.desc.materials = breakable->materials;
    state.desc.material_count = breakable->material_count;
    arena scratch = arena_like(&context->memory);
    return end_call(context, release_after(&scratch, refracture_chunk(&state, &scratch, breakable, pieces)));
}
