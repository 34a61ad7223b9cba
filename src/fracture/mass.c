// Gives each chunk its mass, centre and inertia. They are exact unless bodies overlap in it; the overlap
// is then sampled.
#include "fracture/job.h"

#include "geometry/columns.h"

// Columns for the whole model, and for the least chunk.
enum {
    COLUMN_BUDGET = 1 << 15,
    LEAST_COLUMNS = 64
};

static bool bodies_may_overlap(const job *work, const uint32_t *members, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (piece_at(work, members[i])->body != piece_at(work, members[0])->body)
            return true;
    return false;
}

static sunder_result sample_chunk(const job *work, uint32_t chunk, columns *grid)
{
    const uint32_t *members = group_members(&work->chunk_pieces, chunk);
    uint32_t count = group_size(&work->chunk_pieces, chunk);
    su_columns_across(grid, chunk_bounds(work, chunk),
                      greater((double)COLUMN_BUDGET / work->result->chunks.count, LEAST_COLUMNS), chunk);
    for (uint32_t i = 0; i < count; i++) {
        const piece *part = piece_at(work, members[i]);
        for (uint32_t k = 0; k < part->facet_count; k++) {
            dvec3 corners[3];
            load_facet(work, part, k, corners);
            TRY(su_columns_add(grid, corners));
        }
    }
    return su_columns_end(grid);
}

static sunder_result weigh_chunks(void *data, batch *share)
{
    const job *work = data;
    columns grid = {.memory = &share->scratch};
    for (uint32_t chunk = share->begin; chunk < share->end; chunk++) {
        const uint32_t *members = group_members(&work->chunk_pieces, chunk);
        uint32_t count = group_size(&work->chunk_pieces, chunk);
        const piece *largest_piece = main_piece(work, chunk);
        moments volume = {0};
        for (uint32_t i = 0; i < count; i++) {
            const piece *part = piece_at(work, members[i]);
            volume = moments_add_scaled(
                volume, moments_moved(part->volume, sub(part->origin, largest_piece->origin)), 1);
        }
        if (bodies_may_overlap(work, members, count)) {
            TRY(sample_chunk(work, chunk, &grid));
            volume = su_count_overlaps_once(&grid, volume, largest_piece->origin);
        }

        uint32_t material = work->solid->lots.items[largest_piece->lot].material;
        double density = work->result->materials[material].density;
        tensor t = tensor_add_scaled((tensor){0}, central_moments(volume), density);
        work->result->chunks.items[chunk] =
            (sunder_chunk){.centre = add(largest_piece->origin, centroid_of(volume)),
                           .inertia = {t.yy + t.zz, t.xx + t.zz, t.xx + t.yy, -t.xy, -t.xz, -t.yz},
                           .mass = density * volume.measure,
                           .volume = volume.measure,
                           .material = material,
                           .site = largest_piece->site};
    }
    return SUNDER_OK;
}

sunder_result su_weigh_chunks(job *work)
{
    uint32_t count = work->result->chunks.count;
    TRY(su_parallel(work->context, count, fine_grain(count), work, weigh_chunks, NULL));
    bool solid = count > 0;
    for (uint32_t i = 0; i < count; i++)
        solid = solid && work->result->chunks.items[i].volume > 0;
    REQUIRE(work->context, solid, "the model encloses no volume, even when thickened; try another thickness");
    return SUNDER_OK;
}
