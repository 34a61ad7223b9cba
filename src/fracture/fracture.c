#include "fracture/job.h"

#include "base/blade.h"
#include "base/material.h"

enum {
    ALL_ANCHORS = 63,
    MAX_COLLIDERS = 16
};

// Sites farther out than this would overflow when squared.
#define MAX_SITE_COORDINATE 1e100

sunder_fracture_desc sunder_fracture_desc_default(void)
{
    return (sunder_fracture_desc){
        .chunk_count = 50, .sliver_fraction = -1, .depth = 1, .children_per_chunk = 8, .max_colliders = 4};
}

static bool is_usable(dvec3 point)
{
    return is_finite(point) && max_component(absolute(point)) <= MAX_SITE_COORDINATE;
}

static sunder_result check_sites(sunder_context *context, const sunder_fracture_desc *desc)
{
    REQUIRE(context,
            desc->site_count || desc->blade || desc->stencil ||
                (desc->chunk_count >= 1 && desc->chunk_count <= SUNDER_MAX_SITES),
            "chunk_count is %u; it must be from 1 to %u", desc->chunk_count, SUNDER_MAX_SITES);
    REQUIRE(context, desc->pattern <= SUNDER_PATTERN_IMPACT, "pattern is %u, which is not a sunder_pattern",
            desc->pattern);
    REQUIRE(context, desc->site_count <= SUNDER_MAX_SITES, "site_count is %u, and the limit is %u",
            desc->site_count, SUNDER_MAX_SITES);
    REQUIRE(context, desc->sites || !desc->site_count, "sites is NULL, but site_count is %u",
            desc->site_count);
    for (uint32_t i = 0; i < desc->site_count; i++)
        REQUIRE(context, is_usable(desc->sites[i]), "sites[%u] is not finite", i);
    REQUIRE(context, !desc->impact || is_usable(*desc->impact), "impact is not finite");
    REQUIRE(context, is_finite(to_dvec3(desc->grain)), "grain is not finite");
    REQUIRE(context, desc->least_size >= 0 && isfinite(desc->least_size),
            "least_size is %g; it must be finite and not negative", (double)desc->least_size);
    return SUNDER_OK;
}

static sunder_result check_anchors(sunder_context *context, const sunder_fracture_desc *desc)
{
    REQUIRE(context, desc->anchors <= ALL_ANCHORS,
            "anchors is %u, which has a flag that is not a sunder_anchor", desc->anchors);
    REQUIRE(context, desc->anchor_depth >= 0 && isfinite(desc->anchor_depth),
            "anchor_depth is %g; it must be finite and not negative", (double)desc->anchor_depth);
    REQUIRE(context, desc->anchor_boxes || !desc->anchor_box_count,
            "anchor_boxes is NULL, but anchor_box_count is %u", desc->anchor_box_count);
    for (uint32_t i = 0; i < desc->anchor_box_count; i++) {
        box bounds = desc->anchor_boxes[i];
        REQUIRE(context,
                is_usable(bounds.min) && is_usable(bounds.max) &&
                    max_component(sub(bounds.min, bounds.max)) <= 0,
                "anchor_boxes[%u] is not finite, or its min is above its max", i);
    }
    return SUNDER_OK;
}

static sunder_result check_levels(sunder_context *context, const sunder_fracture_desc *desc)
{
    REQUIRE(context, desc->depth >= 1 && desc->depth <= SUNDER_MAX_DEPTH,
            "depth is %u; it must be from 1 to %d", desc->depth, SUNDER_MAX_DEPTH);
    REQUIRE(context, desc->depth == 1 || desc->children_per_chunk >= 2,
            "children_per_chunk is %u; it must be at least 2", desc->children_per_chunk);
    return SUNDER_OK;
}

sunder_result su_read_fracture_desc(job *work, const sunder_fracture_desc *given)
{
    sunder_context *context = work->context;
    sunder_fracture_desc *desc = &work->desc;
    *desc = given ? *given : sunder_fracture_desc_default();
    TRY(check_sites(context, desc));
    TRY(check_anchors(context, desc));
    TRY(check_levels(context, desc));
    REQUIRE(context, desc->sliver_fraction < 1, "sliver_fraction is %g; it must be below 1",
            (double)desc->sliver_fraction);
    REQUIRE(context, desc->max_colliders <= MAX_COLLIDERS, "max_colliders is %u, and the limit is %d",
            desc->max_colliders, MAX_COLLIDERS);
    REQUIRE(context, desc->roughness >= 0 && desc->roughness <= 1, "roughness is %g; it must be from 0 to 1",
            (double)desc->roughness);
    REQUIRE(context, !desc->blade || !desc->stencil, "give a blade or a stencil, not both");
    if (desc->stencil) {
        TRY(su_read_stencil(context, desc->stencil, &work->stencil));
        desc->stencil = &work->stencil;
    }
    if (desc->blade) {
        TRY(su_read_blade(context, desc->blade, &work->blade));
        desc->blade = &work->blade;
    }
    return SUNDER_OK;
}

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

static void announce_stage(const job *work, sunder_fracture_stage stage)
{
    if (work->desc.progress)
        work->desc.progress(work->desc.progress_user, stage);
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

static sunder_result fracture(job *work)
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
    TRY(su_make_colliders(work));
    TRY(su_make_children(work));
    announce_stage(work, SUNDER_STAGE_DONE);
    return SUNDER_OK;
}

sunder_result su_run_fracture(job *work, sunder_breakable **breakable)
{
    arena scratch = arena_like(&work->context->memory);
    TRY(su_new_breakable(work->context, &work->result));
    job running = *work;
    running.memory = &scratch;
    running.parts = (dissection){.memory = &scratch, .solid = work->solid};
    return su_deliver_breakable(work->context, release_after(&scratch, fracture(&running)), work->result,
                                breakable);
}

sunder_result sunder_fracture_solid(sunder_context *context, const sunder_solid *solid,
                                    const sunder_fracture_desc *desc, sunder_breakable **breakable)
{
    REQUIRE(context, context && solid && breakable,
            "sunder_fracture: the context, the solid or the result pointer is NULL");
    job work = {.context = context, .solid = solid};
    TRY(su_read_fracture_desc(&work, desc));
    return su_run_fracture(&work, breakable);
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
