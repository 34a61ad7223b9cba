// Links across cut faces, and what the other kinds of link share.
#include "fracture/state.h"

#include "base/blade.h"

// A face narrower than the tolerance along its whole length is a line.
static bool has_area(const job *work, const link *face)
{
    const cell_piece *a = piece_at(work, face->pieces[0]),
                     *b = face->pieces[1] == NONE ? a : piece_at(work, face->pieces[1]);
    return face->area > minimum(tolerance_of(work, a), tolerance_of(work, b)) *
                            minimum(box_max_extent(a->bounds), box_max_extent(b->bounds)) &&
           face->index_count > 0;
}

static sunder_result link_some_caps(void *data, batch *share)
{
    const job *work = data;
    for (uint32_t i = share->begin; i < share->end; i++) {
        const cap *face = &work->parts.caps.items[i];
        link *made = &work->links.items[i];
        *made = (link){face->normal,      face->area,        {face->pieces[0], face->pieces[1]},
                       face->first_index, face->index_count, .kind = SUNDER_BOND_CUT,
                       .fan = face->fan};
        made->holds = has_area(work, made);
    }
    return SUNDER_OK;
}

// A cavity that no face cuts is a piece by itself, of negative volume. Its cell's pieces are side by side.
static void join_cavity(job *work, uint32_t index)
{
    const cell_piece *pieces = work->parts.pieces.items, *cavity = &pieces[index];
    uint32_t first = index, best = index;
    while (first > 0 && pieces[first - 1].site == cavity->site && pieces[first - 1].lot == cavity->lot)
        first--;
    for (uint32_t i = first; i < work->parts.pieces.count && pieces[i].site == cavity->site; i++)
        if (pieces[i].body == cavity->body && pieces[i].volume.measure > pieces[best].volume.measure &&
            box_contains(pieces[i].bounds, cavity->bounds))
            best = i;
    sets_join(work->chunk_of, index, best);
}

sunder_result su_link_caps(job *work)
{
    uint32_t count = work->parts.caps.count;
    TRY(RESERVE(work->memory, &work->links, count + work->parts.pieces.count / 2));
    work->links.count = count;
    TRY(su_parallel(work->context, count, 8192, work, link_some_caps, NULL));

    TRY(sets_create(work->memory, &work->chunk_of, work->parts.pieces.count));
    for (uint32_t i = 0; i < work->parts.pieces.count; i++)
        if (piece_at(work, i)->volume.measure < 0)
            join_cavity(work, i);
    for (uint32_t i = 0; (work->desc.pattern == SUNDER_PATTERN_BRICKS || work->desc.stencil) && i < count;
         i++) {
        const uint32_t *ends = work->links.items[i].pieces;
        // Two parts of a region may meet in a corner.
        bool touches = work->links.items[i].holds || !work->desc.stencil;
        if (touches && same_block(work, piece_at(work, ends[0]), piece_at(work, ends[1])))
            sets_join(work->chunk_of, ends[0], ends[1]);
    }
    return SUNDER_OK;
}

static bool is_severed(const job *work, const link *face)
{
    if (piece_at(work, face->pieces[0])->site == piece_at(work, face->pieces[1])->site)
        return false;
    const uint32_t *points = work->parts.cap_indices.items + face->first_index;
    for (uint32_t i = 0; work->blade.radius > 0 && i < face->index_count; i++)
        if (!blade_covers(&work->blade, point_position(&work->parts, points[i])))
            return false;
    return true;
}

// Leaves the pieces of one material apart only where the blade, if there is one, has cut.
void su_join_sides(job *work)
{
    for (const link *face = work->links.items; face < END_OF(work->links); face++)
        if (piece_at(work, face->pieces[0])->lot == piece_at(work, face->pieces[1])->lot &&
            !is_severed(work, face))
            sets_join(work->chunk_of, face->pieces[0], face->pieces[1]);
}

link su_begin_link(const job *work, sunder_bond_kind kind, uint32_t a, uint32_t b, dvec3 normal)
{
    return (link){.normal = normal,
                  .pieces = {a, b},
                  .first_index = work->parts.cap_indices.count,
                  .kind = (uint8_t)kind};
}

sunder_result su_add_to_link(job *work, link *made, const dvec3 *polygon, uint32_t count)
{
    dissection *parts = &work->parts;
    uint32_t first = next_point_id(parts);
    if (count < 3)
        return SUNDER_OK;
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(parts->memory, &parts->points, (cut_point){.position = polygon[i]}));
    for (uint32_t i = 2; i < count; i++) {
        const uint32_t corners[3] = {first, first + i - 1, first + i};
        for (int k = 0; k < 3; k++)
            TRY(PUSH(parts->memory, &parts->cap_indices, corners[k]));
        made->area += link_area(made, area_normal(polygon[0], polygon[i - 1], polygon[i]));
        made->index_count += 3;
    }
    return SUNDER_OK;
}

sunder_result su_end_link(job *work, link *made)
{
    made->holds = made->kind == SUNDER_BOND_TIE ? made->area > 0 : has_area(work, made);
    if (made->holds)
        return PUSH(work->memory, &work->links, *made);
    work->parts.cap_indices.count = made->first_index;
    return SUNDER_OK;
}

static box piece_bounds(const void *data, uint32_t item)
{
    const job *work = data;
    const cell_piece *part = piece_at(work, item);
    return part->facet_count ? part->bounds
                             : (box){work->solid->report.bounds.min, work->solid->report.bounds.min};
}

sunder_result su_piece_tree(const job *work, arena *memory, box_tree *tree)
{
    return su_box_tree(memory, work->parts.pieces.count, piece_bounds, work, tree);
}

typedef struct piece_of_job {
    const job *work;
    const cell_piece *part;
} piece_of_job;

static box facet_bounds(const void *data, uint32_t item)
{
    const piece_of_job *of = data;
    dvec3 corners[3];
    load_facet(of->work, of->part, item, corners);
    return box_of_points(corners, 3);
}

sunder_result su_facet_tree(const job *work, arena *memory, uint32_t piece_index, box_tree *tree)
{
    piece_of_job of = {work, piece_at(work, piece_index)};
    return su_box_tree(memory, of.part->facet_count, facet_bounds, &of, tree);
}
