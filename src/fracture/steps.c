#include "fracture/state.h"

#include "base/material.h"

static sunder_result copy_materials(job *work)
{
    sunder_context *context = work->context;
    const sunder_fracture_desc *desc = &work->desc;
    sunder_breakable *result = work->result;
    TRY(su_copy_materials(context, &result->memory, desc->materials, desc->material_count, &result->materials,
                          &result->material_count));
    for (uint32_t i = 0; i < work->solid->lots.count; i++)
        REQUIRE(context, work->solid->lots.items[i].material < result->material_count,
                "a mesh has material %u, but material_count is %u", work->solid->lots.items[i].material,
                desc->material_count);
    return SUNDER_OK;
}

static sunder_result link_pieces(job *work)
{
    TRY(su_link_caps(work));
    TRY(su_link_contacts(work));
    if (!work->desc.blade && !work->parent) {
        TRY(su_link_anchors(work));
        return su_link_floating(work);
    }
    // These shells were one body, so they are tied even if each stands on the ground.
    TRY(su_link_floating(work));
    if (work->desc.blade || work->plans[0].sites.count == 1)
        su_join_sides(work);
    return su_link_anchors(work);
}

sunder_result su_run_fracture_steps(job *work)
{
    TRY(copy_materials(work));
    announce_stage(work, SUNDER_STAGE_CUT);
    TRY(su_plan_lots(work));
    for (uint32_t lot = 0; lot < work->solid->lots.count; lot++)
        TRY(su_dissect(work->context, &work->parts, lot, &work->plans[lot].sites));

    announce_stage(work, SUNDER_STAGE_BONDS);
    TRY(link_pieces(work));
    TRY(su_form_chunks(work));
    TRY(su_weigh_chunks(work));
    TRY(su_make_bonds(work));

    announce_stage(work, SUNDER_STAGE_MESHES);
    TRY(su_roughen(work));
    TRY(su_make_meshes(work));
    // The hulls of bent faces would overlap.
    work->parts = work->flat;

    announce_stage(work, SUNDER_STAGE_COLLIDERS);
    return su_make_colliders(work);
}
