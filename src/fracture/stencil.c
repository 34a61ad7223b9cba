// Cuts a lot along the seams of a stencil. Pairs of sites mirror each other across each seam, so that their
// bisector is the seam, and the cells of one region are one block.
//
// A pair owns its seam half way to the next if the circle through both holds no other pair, so stretches
// are halved until that is so, as in a conforming Delaunay triangulation.
#include "fracture/patterns.h"

// Shares of the lot's size: how far the first pair is from a seam's end, and each site from its seam.
#define CORNER 0x1p-11
#define OFFSET 0x1p-14

#define MAX_PAIRS (1 << 16)

// The middle of a pair. The pairs of a seam follow one another.
typedef struct seam_mirror {
    dvec3 at, across;
    dvec3 tip; // The end of the seam, beside its first or last pair. For the others, `at`.
    bool last;
} seam_mirror;

typedef ARRAY(seam_mirror) mirror_array;

static dvec2 stencil_corner_at(const sunder_stencil *stencil, uint32_t index)
{
    return (dvec2){stencil->corners[2 * index], stencil->corners[2 * index + 1]};
}

static sunder_result list_outlines(laid_stencil *laid)
{
    const sunder_stencil *stencil = laid->given;
    for (uint32_t i = 0, first = 0; i < stencil->outline_count; first += stencil->corner_counts[i++])
        for (uint32_t k = 0, count = stencil->corner_counts[i]; k < count; k++)
            TRY(PUSH(laid->memory, &laid->seams,
                     (seam){stencil_corner_at(stencil, first + k),
                            stencil_corner_at(stencil, first + (k + 1) % count)}));
    return SUNDER_OK;
}

// One more than the last outline around a point, or 0.
static uint32_t outline_around(const laid_stencil *laid, dvec2 point)
{
    uint32_t region = 0;
    const seam *edge = laid->seams.items;
    for (uint32_t i = 0; i < laid->given->outline_count; i++) {
        bool inside = false;
        for (const seam *end = edge + laid->given->corner_counts[i]; edge < end; edge++)
            if ((edge->from.y > point.y) != (edge->to.y > point.y))
                inside ^= (orient2d(edge->from, edge->to, point) > 0) == (edge->to.y > point.y);
        region = inside ? i + 1 : region;
    }
    return region;
}

// Cuts a seam down to the lot. Returns false if nothing is left, or it runs along the lot's
// edge.
static bool trim_seam(const laid_stencil *laid, double corner, dvec3 ends[2])
{
    dvec3 size = {laid->size.x, laid->size.y, 0};
    for (unsigned side = 0; side < 4; side++) {
        double beyond[2];
        for (int i = 0; i < 2; i++)
            beyond[i] = side & 1 ? component(sub(ends[i], size), side / 2) : -component(ends[i], side / 2);
        if (minimum(beyond[0], beyond[1]) > -corner / 8)
            return false;
        for (int i = 0; i < 2; i++)
            if (beyond[i] > 0)
                ends[i] = lerp(ends[!i], ends[i], beyond[!i] / (beyond[!i] - beyond[i]));
    }
    return true;
}

static sunder_result add_ends(const laid_stencil *laid, double corner, mirror_array *pairs)
{
    for (const seam *edge = laid->seams.items; edge < END_OF(laid->seams); edge++) {
        dvec3 ends[2] = {{edge->from.x, edge->from.y, 0}, {edge->to.x, edge->to.y, 0}};
        // Two outlines that share a seam then get the very same sites.
        if (ends[0].x > ends[1].x || (ends[0].x == ends[1].x && ends[0].y > ends[1].y))
            SWAP(dvec3, ends[0], ends[1]);
        if (!trim_seam(laid, corner, ends) || same_point(ends[0], ends[1]))
            continue;
        dvec3 along = normalize(sub(ends[1], ends[0])), across = {-along.y, along.x, 0};
        double step = minimum(corner, length(sub(ends[1], ends[0])) / 3);
        TRY(PUSH(laid->memory, pairs,
                 (seam_mirror){add_scaled(ends[0], along, step), across, ends[0], false}));
        TRY(PUSH(laid->memory, pairs,
                 (seam_mirror){add_scaled(ends[1], along, -step), across, ends[1], true}));
    }
    return SUNDER_OK;
}

static box pair_bounds(const void *data, uint32_t item)
{
    const seam_mirror *pairs = data;
    return box_including((box){pairs[item].at, pairs[item].at}, pairs[item].tip);
}

// Pairs that mirror in the same line do no harm.
static bool is_crowded(const box_tree *tree, const seam_mirror *pairs, uint32_t index, double corner)
{
    dvec3 middle = lerp(pairs[index].at, pairs[index + 1].at, 0.5);
    double radius = length(sub(pairs[index].at, middle));
    if (radius < corner)
        return false;
    for (box_search near = search_boxes(tree, box_expand((box){middle, middle}, radius + corner));
         next_box(&near);) {
        dvec3 way = sub(pairs[near.item].at, middle);
        bool in_line = fabs(dot(way, pairs[index].across)) < corner / 1024 &&
                       fabs(dot(pairs[near.item].across, pairs[index].across)) > 1 - 1e-9;
        double gap = minimum(length(way), length(sub(pairs[near.item].tip, middle)));
        if (gap < radius + corner / 8 && !in_line)
            return true;
    }
    return false;
}

static sunder_result place_pairs(sunder_context *context, const laid_stencil *laid, double corner,
                                 mirror_array *pairs)
{
    mirror_array finer = {0};
    TRY(add_ends(laid, corner, pairs));
    for (uint32_t before = 0; pairs->count > before;) {
        REQUIRE(context, pairs->count <= MAX_PAIRS, "the stencil is too fine: it needs more than %d sites",
                2 * MAX_PAIRS);
        box_tree tree;
        TRY(su_box_tree(laid->memory, before = pairs->count, pair_bounds, pairs->items, &tree));
        finer.count = 0;
        for (uint32_t i = 0; i < pairs->count; i++) {
            const seam_mirror *pair = &pairs->items[i];
            TRY(PUSH(laid->memory, &finer, *pair));
            if (pair->last || !is_crowded(&tree, pairs->items, i, corner))
                continue;
            dvec3 middle = lerp(pair->at, pair[1].at, 0.5);
            TRY(PUSH(laid->memory, &finer, (seam_mirror){middle, pair->across, middle, false}));
        }
        su_free(laid->memory, tree.nodes);
        SWAP(mirror_array, *pairs, finer);
    }
    return SUNDER_OK;
}

// Right, up and towards someone who faces the lot from its positive side.
static plane_axes facing_axes(dvec3 thinnest)
{
    dvec3 normal = component(thinnest, largest_axis(absolute(thinnest))) < 0 ? negate(thinnest) : thinnest;
    dvec3 up =
        normalize(project_on_plane(fabs(normal.y) < 0.9 ? unit_axis(1) : negate(unit_axis(2)), normal));
    return (plane_axes){cross(up, normal), up, normal};
}

sunder_result su_sow_stencil(sowing *sow)
{
    dvec3 centre, directions[3];
    su_main_axes(sow, false, &centre, directions);
    plane_axes axes = facing_axes(directions[2]);
    box bounds = su_bounds_in_axes(sow, &axes, centre);
    dvec3 extent = box_extent(bounds),
          origin = add(centre, from_plane_coords(&axes, (dvec2){bounds.min.x, bounds.min.y}));
    laid_stencil laid = {sow->work->desc.stencil, sow->scratch, .size = {extent.x, extent.y}};
    TRY(laid.given->regions ? su_trace_picture(&laid) : list_outlines(&laid));

    mirror_array pairs = {0};
    TRY(place_pairs(sow->work->context, &laid, CORNER * max_component(extent), &pairs));
    TRY(RESIZE(sow->work->memory, &sow->sites, 2 * pairs.count));
    TRY(ALLOCATE_ZERO(sow->work->memory, sow->plan->blocks, sow->sites.count + 1));
    for (uint32_t i = 0; i / 2 < pairs.count; i++) {
        dvec3 at = pairs.items[i / 2].at, away = scale(pairs.items[i / 2].across, i % 2 ? 1 : -1);
        dvec3 site = add_scaled(at, away, OFFSET * max_component(extent));
        sow->sites.items[i] = add(origin, from_plane_coords(&axes, (dvec2){site.x, site.y}));
        sow->plan->blocks[i] = laid.regions
                                   ? su_region_beside(&laid, (dvec2){at.x, at.y}, (dvec2){away.x, away.y})
                                   : outline_around(&laid, (dvec2){site.x, site.y});
    }
    sow->plan->wanted = 0;
    sow->plan->regular = true;
    return SUNDER_OK;
}
