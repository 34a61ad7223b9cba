// Links pieces to the ground, on the sides of the model and inside the anchor boxes.
#include "fracture/state.h"

#include "geometry/polygon.h"

// The default anchor depth, as a fraction of the model's extent in that direction.
#define SLAB_DEPTH 0.02

// A surface faces a side unless it is within about three degrees of running along it.
#define FACING_COSINE 0.05

#define SIDES 6

// Adds the parts of a piece's facets that lie in `bounds` to its anchor link, and ends the link. It takes
// either the cut faces or the outer ones.
static sunder_result anchor_piece(fracture_state *state, piece_link *link, box bounds, bool cut_faces)
{
    const cell_piece *piece = piece_at(state, link->pieces[0]);
    for (uint32_t i = 0; i < piece->facet_count; i++) {
        if ((facet_cap(&state->cut, &piece_facets(&state->cut, piece)[i]) != NULL) != cut_faces)
            continue;
        convex_polygon inside = {.count = 3};
        load_facet(state, piece, i, inside.points);
        dvec3 normal = area_normal(inside.points[0], inside.points[1], inside.points[2]);
        if (!boxes_overlap(bounds, box_of_points(inside.points, 3)) ||
            2 * link_triangle_area(link, normal) <= FACING_COSINE * length(normal))
            continue;
        su_clip_polygon_to_box(&inside, bounds);
        TRY(su_add_to_link(state, link, inside.points, inside.count));
    }
    return su_end_link(state, link);
}

// Links the pieces in `bounds` to the ground, and sets `anchored` if any. `side` is SIDES for an anchor box.
static sunder_result anchor_in_box(fracture_state *state, box bounds, dvec3 normal, unsigned side,
                                   bool *anchored)
{
    *anchored = false;
    for (uint32_t i = 0; i < state->cut.pieces.count; i++) {
        if (!boxes_overlap(piece_at(state, i)->bounds, bounds))
            continue;
        piece_link link = {0};
        // If an anchor box meets no outer surface of a piece, it anchors the piece's cut faces.
        for (int cut_faces = 0; !link.has_area && cut_faces <= (side == SIDES); cut_faces++) {
            link = su_begin_link(state, SUNDER_BOND_ANCHOR, i, NONE, normal);
            link.side = (uint8_t)side;
            double margin = (cut_faces ? -1 : 1) * piece_tolerance(state, piece_at(state, i));
            TRY(anchor_piece(state, &link, box_expand(bounds, margin), cut_faces));
        }
        *anchored = *anchored || link.has_area;
    }
    return SUNDER_OK;
}

// Anchors a slab on one side of the model. The slab doubles in depth until it anchors something, since at
// first it may reach only a spike.
static sunder_result anchor_side(fracture_state *state, unsigned side)
{
    box model_bounds = empty_box();
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++)
        model_bounds = box_union(model_bounds, group_at(state, i)->bounds);
    dvec3 axis = unit_axis(side / 2);
    double extent = dot(box_extent(model_bounds), axis);
    double depth = state->desc.anchor_depth > 0 ? state->desc.anchor_depth : SLAB_DEPTH * extent;
    for (bool anchored = false; !anchored; depth *= 2) {
        box slab = model_bounds;
        if (side % 2)
            slab.min = add_scaled(slab.min, axis, extent - depth);
        else
            slab.max = add_scaled(slab.max, axis, depth - extent);
        TRY(anchor_in_box(state, slab, side % 2 ? axis : negate(axis), side, &anchored));
        anchored = anchored || depth >= extent;
    }
    return SUNDER_OK;
}

sunder_result su_link_anchors(fracture_state *state)
{
    for (unsigned side = 0; side < SIDES; side++)
        if (state->desc.anchors >> side & 1)
            TRY(anchor_side(state, side));
    for (uint32_t i = 0; i < state->desc.anchor_box_count; i++) {
        bool anchored;
        TRY(anchor_in_box(state, state->desc.anchor_boxes[i], splat(0), SIDES, &anchored));
        if (!anchored)
            WARN(state->context, "anchor box %u holds nothing: no surface or cut face lies inside it", i);
    }
    return SUNDER_OK;
}
