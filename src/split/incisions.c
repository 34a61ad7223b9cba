// Makes the pieces that take a chunk's place.
#include "split/surgery.h"

#include "base/sets.h"

#include <sunder/fracture.h>

#define MOST_PIECES 1000

void sunder_impact_desc_init(sunder_impact_desc *desc, size_t size)
{
    sunder_impact_desc defaults = {.chunk_count = 20};
    su_write_sized(desc, size, &defaults, sizeof defaults);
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
                "child %u has no collider; fracture it with max_colliders above 0", i);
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

sunder_result su_make_incision(sunder_context *context, incision *cut)
{
    if (cut->pieces)
        return SUNDER_OK;
    const transform *at = &cut->source.placement;
    dvec3 point = unplace(at, cut->impact.point);
    sunder_blade blade = cut->slices ? blade_within(at, cut->blade) : cut->blade;
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    if (cut->slices) {
        desc.blade = &blade;
    } else {
        desc.pattern = SUNDER_PATTERN_IMPACT;
        desc.impact = &point;
        desc.chunk_count = cut->impact.chunk_count;
        desc.least_size = saturate(cut->impact.least_size / at->scale);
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
