// Runs the steps that turn a solid into one level of chunks, with bonds, meshes and colliders.
#include "fracture/state.h"

#include "base/material.h"

static sunder_result copy_materials(fracture_state *state)
{
    sunder_context *context = state->context;
    const sunder_fracture_desc *desc = &state->desc;
    sunder_breakable *result = state->result;
    TRY(su_copy_materials(context, &result->memory, desc->materials, desc->material_count, &result->materials,
                          &result->material_count));
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++)
        REQUIRE(context, state->solid->material_groups.items[i].material < result->material_count,
                "a mesh has material %u, but material_count is %u",
                state->solid->material_groups.items[i].material, desc->material_count);
    return SUNDER_OK;
}

static sunder_result link_pieces(fracture_state *state)
{
    TRY(su_link_caps(state));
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

sunder_result su_run_fracture_steps(fracture_state *state)
{
    TRY(copy_materials(state));
    report_stage(state, SUNDER_STAGE_CUT);
    TRY(su_place_sites(state));
    for (uint32_t group = 0; group < state->solid->material_groups.count; group++)
        TRY(su_dissect(state->context, &state->cut, group, &state->plans[group].sites));

    report_stage(state, SUNDER_STAGE_BONDS);
    TRY(link_pieces(state));
    TRY(su_form_chunks(state));
    TRY(su_compute_chunk_masses(state));
    TRY(su_make_bonds(state));

    report_stage(state, SUNDER_STAGE_MESHES);
    TRY(su_roughen(state));
    TRY(su_make_meshes(state));
    // Colliders are fitted to the flat faces, since the hulls of roughened ones would overlap.
    state->cut = state->flat_cut;

    report_stage(state, SUNDER_STAGE_COLLIDERS);
    return su_make_colliders(state);
}
