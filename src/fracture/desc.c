// The defaults of a fracture's options, and their validation.
#include "fracture/state.h"

#include "base/blade.h"

enum {
    ALL_ANCHORS = 63,
    MAX_PICTURE_SIDE = 8192,
    MAX_STENCIL_CORNERS = 10000
};

// Sites farther out than this would overflow when squared.
#define MAX_SITE_COORDINATE 1e100

sunder_fracture_desc sunder_fracture_desc_default(void)
{
    return (sunder_fracture_desc){.chunk_count = 50,
                                  .pattern = SUNDER_PATTERN_MATERIAL,
                                  .sliver_fraction = -1,
                                  .depth = 1,
                                  .children_per_chunk = 8,
                                  .max_colliders = 4};
}

sunder_stencil sunder_stencil_default(void)
{
    return (sunder_stencil){0};
}

static bool is_valid_point(dvec3 point)
{
    return is_finite(point) && max_component(absolute(point)) <= MAX_SITE_COORDINATE;
}

static sunder_result check_sites(sunder_context *context, const sunder_fracture_desc *desc)
{
    REQUIRE(context,
            desc->site_count || desc->blade || desc->stencil ||
                (desc->chunk_count >= 1 && desc->chunk_count <= SUNDER_MAX_SITES),
            "chunk_count is %u; it must be from 1 to %u", desc->chunk_count, SUNDER_MAX_SITES);
    REQUIRE(context, desc->pattern <= SUNDER_PATTERN_MATERIAL, "pattern is %u, which is not a sunder_pattern",
            desc->pattern);
    REQUIRE(context, desc->site_count <= SUNDER_MAX_SITES, "site_count is %u, and the limit is %u",
            desc->site_count, SUNDER_MAX_SITES);
    REQUIRE(context, desc->sites || !desc->site_count, "sites is NULL, but site_count is %u",
            desc->site_count);
    for (uint32_t i = 0; i < desc->site_count; i++)
        REQUIRE(context, is_valid_point(desc->sites[i]), "sites[%u] is not finite", i);
    REQUIRE(context, !desc->impact || is_valid_point(*desc->impact), "impact is not finite");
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
        bool is_ordered = max_component(sub(bounds.min, bounds.max)) <= 0;
        REQUIRE(context, is_valid_point(bounds.min) && is_valid_point(bounds.max) && is_ordered,
                "anchor_boxes[%u] is not finite, or its min is above its max", i);
    }
    return SUNDER_OK;
}

static sunder_result check_stencil(sunder_context *context, const sunder_stencil *stencil)
{
    REQUIRE(context, !stencil->regions != !stencil->outline_count,
            "a stencil needs regions or outlines, not both");
    REQUIRE(context, !stencil->regions || max_u32(stencil->width - 1, stencil->height - 1) < MAX_PICTURE_SIDE,
            "the stencil is %u by %u pixels; each side must be from 1 to %d", stencil->width, stencil->height,
            MAX_PICTURE_SIDE);
    REQUIRE(context, !stencil->outline_count || (stencil->corners && stencil->corner_counts),
            "the stencil's corners or corner_counts is NULL");
    for (uint32_t i = 0, total = 0; i < stencil->outline_count; i++) {
        uint32_t count = stencil->corner_counts[i];
        REQUIRE(context, count >= 3, "outline %u of the stencil has %u corners, and needs 3", i, count);
        REQUIRE(context, count <= MAX_STENCIL_CORNERS - total, "the stencil has more than %d corners",
                MAX_STENCIL_CORNERS);
        for (uint32_t k = 2 * total; k < 2 * (total + count); k++)
            REQUIRE(context, isfinite(stencil->corners[k]), "outline %u of the stencil is not finite", i);
        total += count;
    }
    return SUNDER_OK;
}

sunder_result su_read_fracture_desc(fracture_state *state, const sunder_fracture_desc *options)
{
    sunder_context *context = state->context;
    sunder_fracture_desc *desc = &state->desc;
    *desc = options ? *options : sunder_fracture_desc_default();
    TRY(check_sites(context, desc));
    TRY(check_anchors(context, desc));
    REQUIRE(context, desc->depth >= 1 && desc->depth <= SUNDER_MAX_DEPTH,
            "depth is %u; it must be from 1 to %d", desc->depth, SUNDER_MAX_DEPTH);
    REQUIRE(context, desc->depth == 1 || desc->children_per_chunk >= 2,
            "children_per_chunk is %u; it must be at least 2", desc->children_per_chunk);
    REQUIRE(context, desc->sliver_fraction < 1, "sliver_fraction is %g; it must be below 1",
            (double)desc->sliver_fraction);
    REQUIRE(context, desc->max_colliders <= MAX_COLLIDERS, "max_colliders is %u, and the limit is %d",
            desc->max_colliders, MAX_COLLIDERS);
    REQUIRE(context, desc->roughness >= 0 && desc->roughness <= 1, "roughness is %g; it must be from 0 to 1",
            (double)desc->roughness);
    REQUIRE(context, !desc->blade || !desc->stencil, "give a blade or a stencil, not both");
    if (desc->stencil)
        TRY(check_stencil(context, desc->stencil));
    if (desc->blade) {
        TRY(su_read_blade(context, desc->blade, &state->blade));
        desc->blade = &state->blade;
    }
    return SUNDER_OK;
}
