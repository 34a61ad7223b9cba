// Plans the split of single chunks, and fractures them into their pieces.
#include "split/split_job.h"

#include "base/random.h"
#include "base/sets.h"

#include <sunder/fracture.h>

#define MAX_IMPACT_PIECES 1000

// The number of cracks that run out from a hole, and from a crater.
#define HOLE_SPOKES 7
#define CRATER_SPOKES 4

// Children below this fraction of a hole's volume merge with their neighbours.
#define HOLE_SLIVER 0.02

sunder_impact_desc sunder_impact_desc_default(void)
{
    return (sunder_impact_desc){.chunk_count = 20};
}

sunder_result su_check_impact(sunder_context *context, const sunder_impact_desc *impact)
{
    REQUIRE(context, is_in_range(impact->point), "the impact's point is not finite");
    REQUIRE(context, impact->chunk_count >= 2 && impact->chunk_count <= MAX_IMPACT_PIECES,
            "an impact is to make %u chunks; it must be from 2 to %d", impact->chunk_count,
            MAX_IMPACT_PIECES);
    REQUIRE(context, impact->least_size == 0 || is_positive(impact->least_size),
            "an impact's least size is %g; it must be finite and not negative", (double)impact->least_size);
    REQUIRE(context, impact->roughness >= 0 && impact->roughness <= 1,
            "an impact's roughness is %g; it must be from 0 to 1", (double)impact->roughness);
    return SUNDER_OK;
}

sunder_result su_check_pieces(sunder_context *context, arena *scratch, const sunder_breakable *pieces)
{
    uint32_t *sets;
    TRY(sets_create(scratch, &sets, pieces->chunks.count));
    for (uint32_t i = 0; i < pieces->bonds.count; i++)
        if (pieces->bonds.items[i].b != SUNDER_GROUND)
            sets_join(sets, pieces->bonds.items[i].a, pieces->bonds.items[i].b);
    for (uint32_t i = 0; i < pieces->chunks.count; i++) {
        REQUIRE(context, pieces->chunks.items[i].collider_count,
                "child %u has no collider; call sunder_breakable_add_colliders(), or fracture it with "
                "max_colliders above 0",
                i);
        REQUIRE(context, sets_find(sets, i) == 0, "no bonds lead from child %u to child 0", i);
    }
    return SUNDER_OK;
}

sunder_result su_new_shared_breakable(sunder_context *context, shared_breakable **shared)
{
    TRY(CREATE(context, *shared));
    (*shared)->reference_count = 1;
    (*shared)->destroy = sunder_breakable_destroy;
    return SUNDER_OK;
}

sunder_result su_add_chunk_split(split_job *job, uint32_t chunk, chunk_shape source, chunk_split **added)
{
    const split_record *parent_split = su_split_of(job->target, chunk);
    TRY(EXTEND(job->memory, &job->chunk_splits, 1u));
    *added = &job->chunk_splits.items[job->chunk_splits.count - 1];
    **added = (chunk_split){chunk, source,
                            .source_reference =
                                su_retain_breakable(parent_split ? parent_split->shared_pieces : NULL)};
    return SUNDER_OK;
}

sunder_result su_plan_impact_split(sunder_context *context, split_job *job, chunk_shape source,
                                   const sunder_impact_desc *impact)
{
    chunk_split *split;
    TRY(su_add_chunk_split(job, impact->chunk, source, &split));
    split->impact = *impact;
    split->pieces = sunder_breakable_get_children(source.breakable, source.chunk);
    // Baked children of pieces that were loaded from a snapshot live in those.
    split->shared_pieces = split->pieces ? su_retain_breakable(split->source_reference) : NULL;
    return split->pieces ? su_check_pieces(context, job->memory, split->pieces) : SUNDER_OK;
}

sunder_result su_plan_chunk_slice(split_job *job, uint32_t chunk, chunk_shape source,
                                  const sunder_blade *blade)
{
    chunk_split *split;
    TRY(su_add_chunk_split(job, chunk, source, &split));
    split->uses_blade = true;
    split->blade = *blade;
    return SUNDER_OK;
}

// The hole is the Voronoi cell of one site inside a ring of others; a crater also has a site behind it.
// Returns the number of sites.
static uint32_t place_hole_sites(const hole_shape *hole, const transform *pose, dvec3 sites[HOLE_SPOKES + 1])
{
    random_stream rng = {hash_point(hole->point)};
    dvec3 axis = to_dvec3(hole->axis), side = to_dvec3(hole->side), up = cross(axis, side);
    uint32_t spokes = hole->depth > 0 ? CRATER_SPOKES : HOLE_SPOKES, count = 0;
    double start = random_unit(&rng);
    sites[count++] = hole->point;
    for (uint32_t i = 0; i < spokes; i++) {
        dvec2 direction = su_unit_circle(2 * PI * (start + (i + random_between(&rng, -0.25, 0.25)) / spokes));
        dvec3 out = add_scaled(scale(side, direction.x * hole->radii[0]), up, direction.y * hole->radii[1]);
        // A site that lies deeper tilts its face, so that a crater narrows.
        sites[count++] = add_scaled(
            add_scaled(hole->point, out, random_between(&rng, 2, 2.4) * (hole->depth > 0 ? 0.6 : 1)), axis,
            hole->depth);
    }
    if (hole->depth > 0)
        sites[count++] = add_scaled(hole->point, axis, 2 * (double)hole->depth);
    for (uint32_t i = 0; i < count; i++)
        sites[i] = inverse_transform_point(pose, sites[i]);
    return count;
}

sunder_result su_fracture_chunk_split(sunder_context *context, chunk_split *split)
{
    if (split->pieces)
        return SUNDER_OK;
    const transform *placement = &split->source.placement;
    dvec3 point = inverse_transform_point(placement, split->impact.point);
    sunder_blade blade = split->uses_blade ? blade_to_local(placement, split->blade) : split->blade;
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    dvec3 sites[HOLE_SPOKES + 1];
    if (split->uses_blade) {
        desc.blade = &blade;
    } else if (makes_hole(split)) {
        double width = minimum(split->hole.radii[0], split->hole.radii[1]) / placement->scale;
        desc.sites = sites;
        desc.site_count = place_hole_sites(&split->hole, placement, sites);
        desc.sliver_fraction = (float)minimum(1e-3, HOLE_SLIVER * square(width) * width /
                                                        chunk_of_shape(&split->source)->volume);
    } else {
        const sunder_material *material =
            sunder_breakable_get_material(split->source.breakable, chunk_of_shape(&split->source)->material);
        desc.pattern = material->pattern >= SUNDER_PATTERN_PLANKS ? material->pattern : SUNDER_PATTERN_IMPACT;
        desc.impact = &point;
        desc.chunk_count = split->impact.chunk_count;
        desc.least_size = clamp_to_float(split->impact.least_size / placement->scale);
        desc.seed = split->impact.seed;
        desc.roughness = split->impact.roughness;
    }
    TRY(su_new_shared_breakable(context, &split->shared_pieces));
    TRY(sunder_fracture_chunk(context, split->source.breakable, split->source.chunk, &desc,
                              &split->shared_pieces->breakable));
    split->pieces =
        split->shared_pieces->breakable->chunks.count > 1 ? split->shared_pieces->breakable : NULL;
    return SUNDER_OK;
}

void su_end_split_job(split_job *job)
{
    for (uint32_t i = 0; i < job->chunk_splits.count; i++) {
        su_release_breakable(job->chunk_splits.items[i].source_reference);
        su_release_breakable(job->chunk_splits.items[i].shared_pieces);
    }
}
