// Links pieces to the ground.
#include "fracture/state.h"

#include "geometry/polygon.h"

// The default slab, as a share of the model's extent across it.
#define SLAB_DEPTH 0.02

// A surface faces a side unless it is within about three degrees of running along it.
#define FACING_COSINE 0.05

#define SIDES 6

// Anchors the facets of one piece that lie in `bounds`: its cut faces or its outer ones.
static sunder_result anchor_piece(job *work, link *made, box bounds, bool cut_faces)
{
    const cell_piece *part = piece_at(work, made->pieces[0]);
    for (uint32_t i = 0; i < part->facet_count; i++) {
        if ((cap_of(&work->parts, &facets_of(&work->parts, part)[i]) != NULL) != cut_faces)
            continue;
        convex_polygon inside = {.count = 3};
        load_facet(work, part, i, inside.points);
        dvec3 normal = area_normal(inside.points[0], inside.points[1], inside.points[2]);
        if (!boxes_overlap(bounds, box_of_points(inside.points, 3)) ||
            2 * link_area(made, normal) <= FACING_COSINE * length(normal))
            continue;
        su_clip_polygon_to_box(&inside, bounds);
        TRY(su_add_to_link(work, made, inside.points, inside.count));
    }
    return su_end_link(work, made);
}

static sunder_result anchor_volume(job *work, box bounds, dvec3 normal, unsigned side, bool *held)
{
    *held = false;
    for (uint32_t i = 0; i < work->parts.pieces.count; i++) {
        if (!boxes_overlap(piece_at(work, i)->bounds, bounds))
            continue;
        link made = {0};
        // A box also holds a piece that it reaches only deep inside the solid.
        for (int cut_faces = 0; !made.holds && cut_faces <= (side == SIDES); cut_faces++) {
            made = su_begin_link(work, SUNDER_BOND_ANCHOR, i, NONE, normal);
            made.side = (uint8_t)side;
            box shrunk = box_expand(bounds, (cut_faces ? -1 : 1) * tolerance_of(work, piece_at(work, i)));
            TRY(anchor_piece(work, &made, shrunk, cut_faces));
        }
        *held = *held || made.holds;
    }
    return SUNDER_OK;
}

// If a spike or a stray splinter is all that the slab finds, it deepens until it holds something.
static sunder_result anchor_side(job *work, unsigned side)
{
    box whole = empty_box();
    for (uint32_t i = 0; i < work->solid->lots.count; i++)
        whole = box_union(whole, work->solid->lots.items[i].bounds);
    dvec3 axis = unit_axis(side / 2);
    double extent = dot(box_extent(whole), axis);
    double depth = work->desc.anchor_depth > 0 ? work->desc.anchor_depth : SLAB_DEPTH * extent;
    for (bool held = false; !held; depth *= 2) {
        box slab = whole;
        if (side % 2)
            slab.min = add_scaled(slab.min, axis, extent - depth);
        else
            slab.max = add_scaled(slab.max, axis, depth - extent);
        TRY(anchor_volume(work, slab, side % 2 ? axis : negate(axis), side, &held));
        held = held || depth >= extent;
    }
    return SUNDER_OK;
}

sunder_result su_link_anchors(job *work)
{
    for (unsigned side = 0; side < SIDES; side++)
        if (work->desc.anchors >> side & 1)
            TRY(anchor_side(work, side));
    for (uint32_t i = 0; i < work->desc.anchor_box_count; i++) {
        bool held;
        TRY(anchor_volume(work, work->desc.anchor_boxes[i], splat(0), SIDES, &held));
        if (!held)
            WARN(work->context, "anchor box %u holds nothing: no surface or cut face lies inside it", i);
    }
    return SUNDER_OK;
}
