// Gives each chunk its mass, centre and inertia. They are exact unless bodies overlap in it; the overlap
// is then sampled.
#include "fracture/state.h"

#include "base/blade.h"
#include "geometry/columns.h"

// Columns for a whole model, for a cut or a chunk that may break during a frame, and for the least chunk.
enum {
    COLUMN_BUDGET = 1 << 15,
    QUICK_COLUMN_BUDGET = 1 << 10,
    LEAST_COLUMNS = 64
};

typedef struct weighing {
    const job *work;
    box_tree pieces; // Empty if there is one material.
} weighing;

static bool bodies_may_overlap(const job *work, const uint32_t *members, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (piece_at(work, members[i])->body != piece_at(work, members[0])->body)
            return true;
    return false;
}

// Where two materials overlap, the space goes to the one of which there is less, as a pane sunk in a wall.
static bool prevails(const job *work, uint32_t lot, uint32_t other)
{
    const solid_lot *lots = work->solid->lots.items;
    return lots[lot].volume != lots[other].volume ? lots[lot].volume < lots[other].volume : lot < other;
}

static sunder_result list_rivals(const weighing *scales, uint32_t chunk, arena *memory, index_array *rivals)
{
    const job *work = scales->work;
    rivals->count = 0;
    if (!scales->pieces.count)
        return SUNDER_OK;
    uint32_t lot = main_piece(work, chunk)->lot;
    for (box_search near = search_boxes(&scales->pieces, chunk_bounds(work, chunk)); next_box(&near);)
        if (work->chunk_of[near.item] != chunk && prevails(work, piece_at(work, near.item)->lot, lot))
            TRY(PUSH(memory, rivals, near.item));
    return SUNDER_OK;
}

static sunder_result sample_pieces(const job *work, const uint32_t *pieces, uint32_t count, bool rivals,
                                   columns *grid)
{
    for (uint32_t i = 0; i < count; i++) {
        const cell_piece *part = piece_at(work, pieces[i]);
        for (uint32_t k = 0; k < part->facet_count; k++) {
            dvec3 corners[3];
            load_facet(work, part, k, corners);
            TRY(su_columns_add(grid, corners, rivals));
        }
    }
    return SUNDER_OK;
}

static sunder_result sample_chunk(const job *work, uint32_t chunk, const index_array *rivals, columns *grid)
{
    double budget = work->parent || work->desc.blade ? QUICK_COLUMN_BUDGET : COLUMN_BUDGET;
    su_columns_across(grid, chunk_bounds(work, chunk),
                      maximum(budget / work->result->chunks.count, LEAST_COLUMNS), chunk);
    TRY(sample_pieces(work, group_members(&work->chunk_pieces, chunk), group_size(&work->chunk_pieces, chunk),
                      false, grid));
    TRY(sample_pieces(work, rivals->items, rivals->count, true, grid));
    return su_columns_end(grid);
}

static sunder_result weigh_chunks(void *data, batch *share)
{
    const job *work = ((const weighing *)data)->work;
    columns grid = {.memory = &share->scratch};
    index_array rivals = {0};
    for (uint32_t chunk = share->begin; chunk < share->end; chunk++) {
        const uint32_t *members = group_members(&work->chunk_pieces, chunk);
        uint32_t count = group_size(&work->chunk_pieces, chunk);
        const cell_piece *largest_piece = main_piece(work, chunk);
        moments volume = {0};
        for (uint32_t i = 0; i < count; i++) {
            const cell_piece *part = piece_at(work, members[i]);
            volume = moments_add_scaled(
                volume, moments_translate(part->volume, sub(part->origin, largest_piece->origin)), 1);
        }
        TRY(list_rivals(data, chunk, &share->scratch, &rivals));
        if (rivals.count || bodies_may_overlap(work, members, count)) {
            TRY(sample_chunk(work, chunk, &rivals, &grid));
            volume = su_count_overlaps_once(&grid, volume, largest_piece->origin);
        }

        uint32_t material = work->solid->lots.items[largest_piece->lot].material;
        double density = work->result->materials[material].density;
        tensor t = tensor_add_scaled((tensor){0}, central_moments(volume), density);
        work->result->chunks.items[chunk] =
            (sunder_chunk){.centre = add(largest_piece->origin, centroid_of(volume)),
                           .inertia = inertia_of(t),
                           .mass = density * volume.measure,
                           .volume = volume.measure,
                           .material = material,
                           .site = work->desc.stencil ? block_of(work, largest_piece) : largest_piece->site};
        if (work->desc.blade && work->plans[largest_piece->lot].sites.count == 1)
            work->result->chunks.items[chunk].site =
                blade_signed_distance(&work->blade, work->result->chunks.items[chunk].centre) > 0;
    }
    return SUNDER_OK;
}

// Overlaps are sampled, and the parent may have given up space to another material.
static void share_out_parent(const job *work)
{
    sunder_chunk *chunks = work->result->chunks.items, *end = chunks + work->result->chunks.count;
    double mass = 0, volume = 0;
    for (const sunder_chunk *chunk = chunks; chunk < end; chunk++) {
        mass += chunk->mass;
        volume += chunk->volume;
    }
    for (sunder_chunk *chunk = chunks; chunk < end; chunk++) {
        chunk->mass *= work->parent->mass / mass;
        chunk->inertia = tensor_add_scaled((tensor){0}, chunk->inertia, work->parent->mass / mass);
        chunk->volume *= work->parent->volume / volume;
    }
}

sunder_result su_weigh_chunks(job *work)
{
    uint32_t count = work->result->chunks.count;
    weighing scales = {.work = work};
    if (work->solid->lots.count > 1)
        TRY(su_piece_tree(work, work->memory, &scales.pieces));
    TRY(su_parallel(work->context, count, fine_grain(count), &scales, weigh_chunks, NULL));
    su_free(work->memory, scales.pieces.nodes);
    bool solid = count > 0;
    for (uint32_t i = 0; i < count; i++)
        solid = solid && work->result->chunks.items[i].volume > 0;
    REQUIRE(work->context, solid, "the model encloses no volume, even when thickened; try another thickness");
    if (work->parent)
        share_out_parent(work);
    return SUNDER_OK;
}
