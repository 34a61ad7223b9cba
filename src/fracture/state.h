// The state of one fracture, and its steps in order.
//
// A piece is a connected part of one body in one Voronoi cell. A link is a face over which two pieces meet.
// Pieces are joined into chunks, and all the links between two chunks become their bond.
#pragma once

#include "base/box_tree.h"
#include "base/map.h"
#include "base/material.h"
#include "base/sets.h"
#include "base/sort.h"
#include "base/tasks.h"
#include "fracture/breakable.h"
#include "geometry/dissect.h"
#include "geometry/polygon.h"

#include <sunder/fracture.h>

// The most that a desc's `max_colliders` may be.
#define MAX_COLLIDERS 16

// Surfaces touch if they are closer than this fraction of the model's size.
#define CONTACT_GAP 1e-4

// About how many times longer than wide the lengths of a board are.
#define COLUMN_ELONGATION 5

// Where the sites of one material group are. Once the solid is divided, a group may be one plank or pane.
typedef struct group_plan {
    uint32_t pattern; // A sunder_pattern; the uniform one if the cuts are given.
    site_set sites;
    // For each site, its region: a brick, or an area of a stencil. Cells of one region become one chunk. With
    // NULL, each cell is its own region.
    uint32_t *regions;
    // For each site, its board, or NULL. Cells of different boards are only nailed together.
    const uint32_t *boards;
    bool has_columns; // Its cells are lengths of straight columns along the grain.
    // The groups that were parted from one body have the same number here. It is 0 for any other.
    uint32_t parted_body;
    bool has_convex_regions; // Their hulls cannot overlap.
    bool joins_cells;        // It has more cells than chunks, and a few random neighbours make a chunk.
    bool has_aligned_sites;  // A bisector may lie exactly where two bodies touch.
    uint32_t target_count;   // Of chunks; 0 if the sites do not come from a pattern.
    uint32_t material_target_count; // The same for all groups of its material together.
    dvec3 grain;                    // Of its chunks, or zero.
    double chunk_width;             // The side of a typical chunk, were it a cube, or in a plate a square.
    double face_width;              // The width of a typical cut face. Set by su_roughen().
} group_plan;

typedef struct piece_link {
    // From the first piece to the second. Areas are projected along it, unless it is zero.
    dvec3 normal;
    double area;
    uint32_t pieces[2];                // The second is NONE for the ground.
    uint32_t first_index, index_count; // Triangles, in the dissection's `cap_indices`.
    uint8_t kind;                      // A sunder_bond_kind.
    uint8_t side;                      // For an anchor, which side of the model holds it.
    bool has_area;                     // Its area is more than rounding error.
    bool fan;                          // Its triangles are a convex fan, in order.
    bool spans_wide_gap;               // A tie bond over a gap wider than the smaller piece.
} piece_link;

typedef struct fracture_state {
    sunder_context *context;
    arena *memory;
    const sunder_solid *solid;
    sunder_fracture_desc desc;
    sunder_blade blade;         // The checked copy that `desc.blade` points to.
    const sunder_chunk *parent; // The chunk that the solid was made of, or NULL.
    const sunder_collider
        *parent_hull; // That chunk's hull, if it has only one and its faces may stand out of it.
    sunder_breakable *result;

    group_plan *plans;
    dissection cut;
    dissection flat_cut; // `cut` as it was before roughening.
    ARRAY(piece_link) links;
    uint32_t *chunk_of; // For each piece: its union-find parent while joining, then its chunk or NONE.
    groups chunk_pieces;
} fracture_state;

// Checks a caller's desc and copies it to `state->desc`. NULL gives the defaults.
sunder_result su_read_fracture_desc(fracture_state *state, const sunder_fracture_desc *options);

// The steps that fill in one level of `state->result`. Each is described at the top of its file.
sunder_result su_plan_groups(fracture_state *state);
sunder_result su_divide_into_parts(fracture_state *state);
sunder_result su_place_sites(fracture_state *state);
sunder_result su_link_caps(fracture_state *state);
sunder_result su_join_touching_pieces(fracture_state *state);
sunder_result su_link_contacts(fracture_state *state);
sunder_result su_link_anchors(fracture_state *state);
sunder_result su_link_floating(fracture_state *state);
void su_join_uncut_pieces(fracture_state *state);
sunder_result su_join_cells(fracture_state *state);
sunder_result su_form_chunks(fracture_state *state);
// Leaves `state->cut` flat. `jagged->solid` stays NULL if no face is to be jagged.
sunder_result su_make_faces_jagged(const fracture_state *state, dissection *jagged);
sunder_result su_compute_chunk_masses(fracture_state *state);
sunder_result su_make_bonds(fracture_state *state);
sunder_result su_roughen(fracture_state *state);
sunder_result su_make_meshes(fracture_state *state);
sunder_result su_make_colliders(fracture_state *state);

// The shading normal at a point of a roughened cap. `face` holds the axes of the flat cap.
dvec3 su_rough_normal(const fracture_state *state, uint32_t cap_index, const plane_axes *face,
                      uint32_t point);

// Whether a piece is the tip of a parent's jagged face that was merged into the chunk of another given site.
// It gets no hull, which would fill the rest of its cell, and so plug a hole whose own chunk has left.
bool su_is_stray_sliver(const fracture_state *state, uint32_t index);

// If the parent chunk has jagged faces, replaces the points of some pieces, which are relative to `centre`,
// by the corners of their cells' part of its hull. The values of `pieces` are the pieces' indices.
sunder_result su_share_parent_hull(const fracture_state *state, const key_value *pieces, uint32_t count,
                                   dvec3 centre, arena *memory, dvec3_array *points);

// Starts a link between pieces `a` and `b` that is not a cut face.
piece_link su_begin_link(const fracture_state *state, sunder_bond_kind kind, uint32_t a, uint32_t b,
                         dvec3 normal);
// Adds a convex polygon to the link that was last begun.
sunder_result su_add_to_link(fracture_state *state, piece_link *link, const dvec3 *polygon, uint32_t count);
// Appends the link to `state->links`, or discards it if it has no area.
sunder_result su_end_link(fracture_state *state, piece_link *link);

// Builds a bounding volume hierarchy over all pieces.
sunder_result su_build_piece_tree(const fracture_state *state, arena *memory, box_tree *tree);
// Builds a bounding volume hierarchy over the facets of one piece, or only over its outer ones.
sunder_result su_build_facet_tree(const fracture_state *state, arena *memory, uint32_t piece, bool skips_caps,
                                  box_tree *tree);

// Whether the children of a chunk take the pattern too. They do if it imitates a material.
static inline bool is_inherited_pattern(uint32_t pattern)
{
    return pattern == SUNDER_PATTERN_SPLINTER || pattern >= SUNDER_PATTERN_PLANKS;
}

static inline bool is_jagged_plan(const group_plan *plan)
{
    return plan->target_count > 1 && is_jagged_pattern(plan->pattern);
}

// About how many times longer than wide the cells are. The metric of columns does not tell.
static inline double cell_elongation(const group_plan *plan)
{
    return plan->has_columns ? COLUMN_ELONGATION : plan->sites.stretch;
}

static inline double contact_gap(const fracture_state *state)
{
    return CONTACT_GAP * box_max_extent(state->solid->report.bounds);
}

// An iterator over the places where a facet of one piece touches or crosses a facet of another.
typedef struct facet_contact_search {
    const fracture_state *state;
    const cell_piece *probe, *target;
    box_search near; // In the tree of the target's facets.
    uint32_t next_facet;
    bool skips_caps;  // Of the probe.
    bool only_joints; // Looks only at the faces that have no source attributes, as those of joints.
    // The result: the probe's facet, the target's, and the part of the first that lies on the second.
    dvec3 corners[3], other[3];
    convex_polygon overlap;
    // The probe's facet; or with `skips_caps` a fan of them in one plane, of which `corners` is the largest.
    convex_polygon fragment;
} facet_contact_search;

static inline facet_contact_search search_facet_contacts(const fracture_state *state, const cell_piece *probe,
                                                         const cell_piece *target, const box_tree *facets)
{
    return (facet_contact_search){state, probe, target, .near = {facets, .node = facets->count}};
}

bool su_next_facet_contact(facet_contact_search *search);

static inline const cell_piece *piece_at(const fracture_state *state, uint32_t index)
{
    return &state->cut.pieces.items[index];
}

static inline const material_group *group_at(const fracture_state *state, uint32_t index)
{
    return &state->solid->material_groups.items[index];
}

// Whether two groups were parted from one body. If so, they cannot overlap, and touch only at joints.
static inline bool are_members_of_one_body(const fracture_state *state, uint32_t a, uint32_t b)
{
    return state->plans[a].parted_body && state->plans[a].parted_body == state->plans[b].parted_body;
}

static inline bool may_be_joint_facet(const fracture_state *state, const facet *triangle)
{
    return !(triangle->source & CAP_SOURCE) &&
           state->solid->triangles.items[triangle->source].corners[0] == NONE;
}

static inline uint32_t region_of_piece(const fracture_state *state, const cell_piece *piece)
{
    const uint32_t *regions = state->plans[piece->group].regions;
    return regions ? regions[piece->site] : piece->site;
}

static inline bool same_region(const fracture_state *state, const cell_piece *a, const cell_piece *b)
{
    return a->group == b->group && region_of_piece(state, a) == region_of_piece(state, b);
}

// The length below which an edge of this piece is only rounding error.
static inline double piece_tolerance(const fracture_state *state, const cell_piece *piece)
{
    return state->solid->tolerances.items[piece->body];
}

static inline void load_facet(const fracture_state *state, const cell_piece *piece, uint32_t index,
                              dvec3 corners[3])
{
    load_points(&state->cut, piece_facets(&state->cut, piece)[index].points, corners);
}

// The corners of a fan of facets, in order.
static inline uint32_t corner_of_facet_fan(const facet *fan, uint32_t index)
{
    return index < 2 ? fan->points[index] : fan[index - 2].points[2];
}

// How many facets from this one on are a fan in one triangle of the solid.
static inline uint32_t count_fan_facets(const facet *fan, const facet *end)
{
    const facet *next = fan + 1;
    while (next < end && next->source == fan->source && next->points[0] == fan->points[0] &&
           next->points[1] == next[-1].points[2])
        next++;
    return (uint32_t)(next - fan);
}

static inline const uint32_t *link_points(const fracture_state *state, const piece_link *link)
{
    return state->cut.cap_indices.items + link->first_index;
}

static inline const cell_piece *largest_piece_of(const fracture_state *state, uint32_t chunk)
{
    const uint32_t *members = group_members(&state->chunk_pieces, chunk);
    const cell_piece *largest = piece_at(state, members[0]);
    for (uint32_t i = 1; i < group_size(&state->chunk_pieces, chunk); i++)
        if (piece_at(state, members[i])->volume.measure > largest->volume.measure)
            largest = piece_at(state, members[i]);
    return largest;
}

static inline box chunk_bounds(const fracture_state *state, uint32_t chunk)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < group_size(&state->chunk_pieces, chunk); i++) {
        const cell_piece *piece = piece_at(state, group_members(&state->chunk_pieces, chunk)[i]);
        bounds = piece->facet_count ? box_union(bounds, piece->bounds) : bounds;
    }
    return bounds;
}

// Whether a facet is a cut between two pieces that became one chunk.
static inline bool is_inside_chunk(const fracture_state *state, const facet *triangle)
{
    const cap *face = facet_cap(&state->cut, triangle);
    return face && state->chunk_of[face->pieces[0]] == state->chunk_of[face->pieces[1]];
}

// The area that a triangle adds to a link.
static inline double link_triangle_area(const piece_link *link, dvec3 twice_area_normal)
{
    return (length_squared(link->normal) > 0 ? dot(link->normal, twice_area_normal)
                                             : length(twice_area_normal)) /
           2;
}
