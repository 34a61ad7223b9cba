// Places sites so that the cuts follow a stencil's borders. Pairs of sites mirror each other across each
// border segment, so their bisector is that segment.
//
// The border between two neighbouring pairs is exact if the circle through both holds no other pair. Segments
// are halved until that is so, as in a conforming Delaunay triangulation.
#include "fracture/patterns.h"

// Fractions of the group's size: from a segment's end to its first pair, and from a segment to each site.
#define END_MARGIN 0x1p-11
#define SITE_OFFSET 0x1p-14

#define MAX_PAIRS (1 << 16)

// Two sites that mirror each other across a border. The pairs of one segment are consecutive.
typedef struct site_pair {
    dvec3 centre, normal;
    dvec3 tip; // For a segment's first or last pair, the segment's end. For the others, `centre`.
    bool last;
} site_pair;

typedef ARRAY(site_pair) site_pair_array;

static dvec2 stencil_corner_at(const sunder_stencil *source, uint32_t index)
{
    return (dvec2){source->corners[2 * index], source->corners[2 * index + 1]};
}

static sunder_result add_outline_borders(projected_stencil *stencil)
{
    const sunder_stencil *source = stencil->source;
    for (uint32_t i = 0, first = 0; i < source->outline_count; first += source->corner_counts[i++])
        for (uint32_t k = 0, count = source->corner_counts[i]; k < count; k++)
            TRY(PUSH(stencil->memory, &stencil->borders,
                     (border_segment){stencil_corner_at(source, first + k),
                                      stencil_corner_at(source, first + (k + 1) % count)}));
    return SUNDER_OK;
}

// The region of a point: one more than the index of the last outline that contains it, or 0.
static uint32_t outline_region_at(const projected_stencil *stencil, dvec2 point)
{
    uint32_t region = 0;
    const border_segment *edge = stencil->borders.items;
    for (uint32_t i = 0; i < stencil->source->outline_count; i++) {
        bool inside = false;
        for (const border_segment *end = edge + stencil->source->corner_counts[i]; edge < end; edge++)
            if ((edge->from.y > point.y) != (edge->to.y > point.y))
                inside ^= (orient2d(edge->from, edge->to, point) > 0) == (edge->to.y > point.y);
        region = inside ? i + 1 : region;
    }
    return region;
}

// Clips a segment to the group's face. Returns false if nothing is left, or it runs along the face's edge.
static bool clip_border_to_face(const projected_stencil *stencil, double margin, dvec3 ends[2])
{
    dvec3 size = {stencil->size.x, stencil->size.y, 0};
    for (unsigned side = 0; side < 4; side++) {
        double beyond[2];
        for (int i = 0; i < 2; i++)
            beyond[i] = side & 1 ? component(sub(ends[i], size), side / 2) : -component(ends[i], side / 2);
        if (minimum(beyond[0], beyond[1]) > -margin / 8)
            return false;
        for (int i = 0; i < 2; i++)
            if (beyond[i] > 0)
                ends[i] = lerp(ends[!i], ends[i], beyond[!i] / (beyond[!i] - beyond[i]));
    }
    return true;
}

// Adds a pair of sites near each end of each border segment.
static sunder_result add_end_pairs(const projected_stencil *stencil, double margin, site_pair_array *pairs)
{
    for (const border_segment *edge = stencil->borders.items; edge < END_OF(stencil->borders); edge++) {
        dvec3 ends[2] = {{edge->from.x, edge->from.y, 0}, {edge->to.x, edge->to.y, 0}};
        // Two outlines that share a border then get the very same sites.
        if (ends[0].x > ends[1].x || (ends[0].x == ends[1].x && ends[0].y > ends[1].y))
            SWAP(dvec3, ends[0], ends[1]);
        if (!clip_border_to_face(stencil, margin, ends) || same_point(ends[0], ends[1]))
            continue;
        dvec3 along = normalize(sub(ends[1], ends[0])), normal = {-along.y, along.x, 0};
        double step = minimum(margin, length(sub(ends[1], ends[0])) / 3);
        for (int end = 0; end < 2; end++) {
            dvec3 centre = add_scaled(ends[end], along, end ? -step : step);
            TRY(PUSH(stencil->memory, pairs, (site_pair){centre, normal, ends[end], end == 1}));
        }
    }
    return SUNDER_OK;
}

static box pair_bounds(const void *data, uint32_t item)
{
    const site_pair *pairs = data;
    return box_including((box){pairs[item].centre, pairs[item].centre}, pairs[item].tip);
}

// Whether another pair lies in the circle through pair `index` and the next. Pairs that mirror across the
// same line do no harm.
static bool is_gap_crowded(const box_tree *tree, const site_pair *pairs, uint32_t index, double margin)
{
    dvec3 middle = lerp(pairs[index].centre, pairs[index + 1].centre, 0.5);
    double radius = length(sub(pairs[index].centre, middle));
    if (radius < margin)
        return false;
    for (box_search near = search_boxes(tree, box_expand((box){middle, middle}, radius + margin));
         next_box(&near);) {
        dvec3 offset = sub(pairs[near.item].centre, middle);
        bool in_line = fabs(dot(offset, pairs[index].normal)) < margin / 1024 &&
                       fabs(dot(pairs[near.item].normal, pairs[index].normal)) > 1 - 1e-9;
        double gap = minimum(length(offset), length(sub(pairs[near.item].tip, middle)));
        if (gap < radius + margin / 8 && !in_line)
            return true;
    }
    return false;
}

// Adds pairs at the ends of each border, and then between neighbours until none is crowded.
static sunder_result place_site_pairs(sunder_context *context, const projected_stencil *stencil,
                                      double margin, site_pair_array *pairs)
{
    site_pair_array finer = {0};
    TRY(add_end_pairs(stencil, margin, pairs));
    for (uint32_t before = 0; pairs->count > before;) {
        REQUIRE(context, pairs->count <= MAX_PAIRS, "the stencil is too fine: it needs more than %d sites",
                2 * MAX_PAIRS);
        box_tree tree;
        TRY(su_box_tree(stencil->memory, before = pairs->count, pair_bounds, pairs->items, &tree));
        finer.count = 0;
        for (uint32_t i = 0; i < pairs->count; i++) {
            const site_pair *pair = &pairs->items[i];
            TRY(PUSH(stencil->memory, &finer, *pair));
            if (pair->last || !is_gap_crowded(&tree, pairs->items, i, margin))
                continue;
            dvec3 middle = lerp(pair->centre, pair[1].centre, 0.5);
            TRY(PUSH(stencil->memory, &finer, (site_pair){middle, pair->normal, middle, false}));
        }
        su_free(stencil->memory, tree.nodes);
        SWAP(site_pair_array, *pairs, finer);
    }
    return SUNDER_OK;
}

// The axes right, up and towards the viewer, for someone who faces the group from its positive side.
static plane_axes facing_axes(dvec3 thinnest)
{
    dvec3 normal = component(thinnest, largest_axis(absolute(thinnest))) < 0 ? negate(thinnest) : thinnest;
    dvec3 up =
        normalize(project_on_plane(fabs(normal.y) < 0.9 ? unit_axis(1) : negate(unit_axis(2)), normal));
    return (plane_axes){cross(up, normal), up, normal};
}

sunder_result su_place_stencil_sites(site_placer *placer)
{
    dvec3 centre;
    plane_axes axes = facing_axes(su_group_principal_axes(placer, false, &centre).normal);
    box bounds = su_bounds_in_axes(placer, &axes, centre);
    dvec3 extent = box_extent(bounds),
          origin = add(centre, from_plane_coords(&axes, (dvec2){bounds.min.x, bounds.min.y}));
    projected_stencil stencil = {placer->state->desc.stencil, placer->scratch, .size = {extent.x, extent.y}};
    TRY(stencil.source->regions ? su_trace_picture(&stencil) : add_outline_borders(&stencil));

    site_pair_array pairs = {0};
    TRY(place_site_pairs(placer->state->context, &stencil, END_MARGIN * max_component(extent), &pairs));
    TRY(RESIZE(placer->state->memory, &placer->sites, 2 * pairs.count));
    TRY(ALLOCATE_ZERO(placer->state->memory, placer->plan->regions, placer->sites.count + 1));
    for (uint32_t i = 0; i / 2 < pairs.count; i++) {
        dvec3 middle = pairs.items[i / 2].centre, away = scale(pairs.items[i / 2].normal, i % 2 ? 1 : -1);
        double offset = SITE_OFFSET * max_component(extent);
        dvec2 site = {middle.x + away.x * offset, middle.y + away.y * offset};
        placer->sites.items[i] = add(origin, from_plane_coords(&axes, site));
        placer->plan->regions[i] =
            stencil.regions ? su_region_beside(&stencil, middle, away) : outline_region_at(&stencil, site);
    }
    placer->plan->target_count = 0;
    placer->plan->has_aligned_sites = true;
    return SUNDER_OK;
}
