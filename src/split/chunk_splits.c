// Makes the pieces that take a chunk's place.
#include "split/surgery.h"

#include "base/random.h"
#include "base/sets.h"

#include <sunder/fracture.h>

#define MOST_PIECES 1000

// The cracks that run out from a hole, and from a crater.
#define HOLE_SPOKES 7
#define CRATER_SPOKES 4

// Children below this share of a hole's volume join their neighbours.
#define HOLE_SLIVER 0.02

sunder_impact_desc sunder_impact_desc_default(void)
{
    return (sunder_impact_desc){.chunk_count = 20};
}

sunder_result su_check_impact(sunder_context *context, const sunder_impact_desc *impact)
{
    REQUIRE(context, is_in_range(impact->point), "the impact's point is not finite");
    REQUIRE(context, impact->chunk_count >= 2 && impact->chunk_count <= MOST_PIECES,
            "an impact is to make %u chunks; it must be from 2 to %d", impact->chunk_count, MOST_PIECES);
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

sunder_result su_new_keepsake(sunder_context *context, keepsake **made)
{
    TRY(CREATE(context, *made));
    (*made)->holders = 1;
    (*made)->destroy = sunder_breakable_destroy;
    return SUNDER_OK;
}

sunder_result su_add_incision(surgery *work, uint32_t chunk, chunk_shape source, incision **added)
{
    const split_record *made_by = su_split_of(work->target, chunk);
    TRY(EXTEND(work->memory, &work->incisions, 1u));
    *added = &work->incisions.items[work->incisions.count - 1];
    **added = (incision){chunk, source, .held = su_hold(made_by ? made_by->kept : NULL)};
    return SUNDER_OK;
}

sunder_result su_aim_impact(sunder_context *context, surgery *work, chunk_shape source,
                            const sunder_impact_desc *impact)
{
    incision *cut;
    TRY(su_add_incision(work, impact->chunk, source, &cut));
    cut->impact = *impact;
    cut->pieces = sunder_breakable_get_children(source.breakable, source.chunk);
    return cut->pieces ? su_check_pieces(context, work->memory, cut->pieces) : SUNDER_OK;
}

sunder_result su_aim_slice(surgery *work, uint32_t chunk, chunk_shape source, const sunder_blade *blade)
{
    incision *cut;
    TRY(su_add_incision(work, chunk, source, &cut));
    cut->slices = true;
    cut->blade = *blade;
    return SUNDER_OK;
}

// The hole is the cell of a site that has others around it, and for a crater one behind it. Returns their
// count.
static uint32_t place_hole_sites(const hole_shape *hole, const transform *at, dvec3 sites[HOLE_SPOKES + 1])
{
    random_stream rng = {hash_point(hole->point)};
    dvec3 axis = to_dvec3(hole->axis), side = to_dvec3(hole->side), up = cross(axis, side);
    uint32_t spokes = hole->depth > 0 ? CRATER_SPOKES : HOLE_SPOKES, count = 0;
    double start = random_unit(&rng);
    sites[count++] = hole->point;
    for (uint32_t i = 0; i < spokes; i++) {
        dvec2 way = su_unit_circle(2 * PI * (start + (i + random_between(&rng, -0.25, 0.25)) / spokes));
        dvec3 out = add_scaled(scale(side, way.x * hole->radii[0]), up, way.y * hole->radii[1]);
        // A site that lies deeper tilts its face, so that a crater narrows.
        sites[count++] = add_scaled(
            add_scaled(hole->point, out, random_between(&rng, 2, 2.4) * (hole->depth > 0 ? 0.6 : 1)), axis,
            hole->depth);
    }
    if (hole->depth > 0)
        sites[count++] = add_scaled(hole->point, axis, 2 * (double)hole->depth);
    for (uint32_t i = 0; i < count; i++)
        sites[i] = inverse_transform_point(at, sites[i]);
    return count;
}

sunder_result su_make_incision(sunder_context *context, incision *cut)
{
    if (cut->pieces)
        return SUNDER_OK;
    const transform *at = &cut->source.placement;
    dvec3 point = inverse_transform_point(at, cut->impact.point);
    sunder_blade blade = cut->slices ? blade_to_local(at, cut->blade) : cut->blade;
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    dvec3 sites[HOLE_SPOKES + 1];
    if (cut->slices) {
        desc.blade = &blade;
    } else if (makes_hole(cut)) {
        double width = minimum(cut->hole.radii[0], cut->hole.radii[1]) / at->scale;
        desc.sites = sites;
        desc.site_count = place_hole_sites(&cut->hole, at, sites);
        desc.sliver_fraction =
            (float)minimum(1e-3, HOLE_SLIVER * square(width) * width / chunk_of_shape(&cut->source)->volume);
    } else {
        desc.pattern = SUNDER_PATTERN_IMPACT;
        desc.impact = &point;
        desc.chunk_count = cut->impact.chunk_count;
        desc.least_size = clamp_to_float(cut->impact.least_size / at->scale);
        desc.seed = cut->impact.seed;
        desc.roughness = cut->impact.roughness;
    }
    TRY(su_new_keepsake(context, &cut->made));
    TRY(sunder_fracture_chunk(context, cut->source.breakable, cut->source.chunk, &desc,
                              &cut->made->breakable));
    cut->pieces = cut->made->breakable->chunks.count > 1 ? cut->made->breakable : NULL;
    return SUNDER_OK;
}

void su_end_surgery(surgery *work)
{
    for (uint32_t i = 0; i < work->incisions.count; i++) {
        su_let_go(work->incisions.items[i].held);
        su_let_go(work->incisions.items[i].made);
    }
}
