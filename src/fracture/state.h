// The state of one fracture, and its steps in order.
//
// Cutting makes pieces. Links say which pieces meet, and over what face. Pieces are then joined into
// chunks, and the links between two chunks become their bond.
#ifndef SUNDER_FRACTURE_STATE_H
#define SUNDER_FRACTURE_STATE_H

#include "base/box_tree.h"
#include "base/map.h"
#include "base/sets.h"
#include "base/sort.h"
#include "base/tasks.h"
#include "fracture/breakable.h"
#include "geometry/dissect.h"

#include <sunder/fracture.h>

// How one lot is to be broken.
typedef struct lot_plan {
    site_set sites;
    // Cells of the same block belong together, as the halves of a brick do. With NULL, each is its own.
    uint32_t *blocks;
    bool regular;      // A bisector may lie exactly where two bodies touch.
    uint32_t wanted;   // The count to aim for, or 0 if the sites were given.
    double face_width; // Of a typical cut face, once they are rough.
} lot_plan;

typedef struct link {
    // From the first piece to the second. Triangles count by their area across it; if it is zero, in full.
    dvec3 normal;
    double area;
    uint32_t pieces[2];                // The second is NONE for the ground.
    uint32_t first_index, index_count; // Triangles, in the dissection's `cap_indices`.
    uint8_t kind;                      // A sunder_bond_kind.
    uint8_t side;                      // Tells a piece's anchors apart.
    bool holds;                        // It has more area than rounding would give.
    bool fan;                          // As a cap may be.
    bool distant;                      // A tie over a gap wider than the smaller piece.
} link;

typedef struct job {
    sunder_context *context;
    arena *memory;
    const sunder_solid *solid;
    sunder_fracture_desc desc;
    sunder_blade blade;         // What the desc's points to, if it has one.
    const sunder_chunk *parent; // The chunk that the solid was made of, or NULL.
    sunder_breakable *result;

    lot_plan *plans;
    dissection parts;
    dissection flat; // The same before its cut faces were bent.
    ARRAY(link) links;
    uint32_t *chunk_of; // For each piece: sets while joining, and then its chunk or NONE.
    groups chunk_pieces;
} job;

// Lays a caller's desc over the defaults in `work->desc`, and checks it.
sunder_result su_read_fracture_desc(job *work, const sunder_fracture_desc *given);

// Runs a job that has its context, solid and desc.
sunder_result su_run_fracture_steps(job *work);

sunder_result su_plan_lots(job *work);
sunder_result su_link_caps(job *work);
sunder_result su_link_contacts(job *work);
sunder_result su_link_anchors(job *work);
sunder_result su_link_floating(job *work);
void su_join_sides(job *work);
sunder_result su_form_chunks(job *work);
sunder_result su_weigh_chunks(job *work);
sunder_result su_make_bonds(job *work);
sunder_result su_roughen(job *work);
sunder_result su_make_meshes(job *work);
sunder_result su_make_colliders(job *work);

// The normal at a point of a rough face, given the axes of the flat one.
dvec3 su_rough_normal(const job *work, uint32_t cap_index, const plane_axes *face, uint32_t point);

// Starts a link that is not a cut. Convex polygons are then added to it; if it gets no area, ending it
// takes it back.
link su_begin_link(const job *work, sunder_bond_kind kind, uint32_t a, uint32_t b, dvec3 normal);
sunder_result su_add_to_link(job *work, link *made, const dvec3 *polygon, uint32_t count);
sunder_result su_end_link(job *work, link *made);

// Trees over the bounds of all pieces, and over the facets of one.
sunder_result su_piece_tree(const job *work, arena *memory, box_tree *tree);
sunder_result su_facet_tree(const job *work, arena *memory, uint32_t piece_index, box_tree *tree);

static inline void announce_stage(const job *work, sunder_fracture_stage stage)
{
    if (work->desc.progress)
        work->desc.progress(work->desc.progress_user, stage);
}

static inline const cell_piece *piece_at(const job *work, uint32_t index)
{
    return &work->parts.pieces.items[index];
}

static inline uint32_t block_of(const job *work, const cell_piece *part)
{
    const uint32_t *blocks = work->plans[part->lot].blocks;
    return blocks ? blocks[part->site] : part->site;
}

static inline bool same_block(const job *work, const cell_piece *a, const cell_piece *b)
{
    return a->lot == b->lot && block_of(work, a) == block_of(work, b);
}

static inline double tolerance_of(const job *work, const cell_piece *part)
{
    return work->solid->tolerances.items[part->body];
}

static inline dvec3 centre_of(const cell_piece *part)
{
    return add(part->origin, centroid_of(part->volume));
}

static inline void load_facet(const job *work, const cell_piece *part, uint32_t index, dvec3 corners[3])
{
    load_points(&work->parts, facets_of(&work->parts, part)[index].points, corners);
}

static inline const cell_piece *main_piece(const job *work, uint32_t chunk)
{
    const uint32_t *members = group_members(&work->chunk_pieces, chunk);
    const cell_piece *largest_piece = piece_at(work, members[0]);
    for (uint32_t i = 1; i < group_size(&work->chunk_pieces, chunk); i++)
        if (piece_at(work, members[i])->volume.measure > largest_piece->volume.measure)
            largest_piece = piece_at(work, members[i]);
    return largest_piece;
}

static inline box chunk_bounds(const job *work, uint32_t chunk)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < group_size(&work->chunk_pieces, chunk); i++) {
        const cell_piece *part = piece_at(work, group_members(&work->chunk_pieces, chunk)[i]);
        bounds = part->facet_count ? box_union(bounds, part->bounds) : bounds;
    }
    return bounds;
}

// Whether a facet is a cut between two pieces that became one chunk.
static inline bool is_healed(const job *work, const facet *triangle)
{
    const cap *face = cap_of(&work->parts, triangle);
    return face && work->chunk_of[face->pieces[0]] == work->chunk_of[face->pieces[1]];
}

static inline double link_area(const link *face, dvec3 twice_area_normal)
{
    return (length_squared(face->normal) > 0 ? dot(face->normal, twice_area_normal)
                                             : length(twice_area_normal)) /
           2;
}

#endif
