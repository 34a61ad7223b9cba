// Joins slivers to their neighbours, and numbers what is left as chunks.
#include "fracture/state.h"

// Given sites say exactly which cells are wanted, so only what is too small to see joins another.
#define PATTERN_SLIVER 0.02
#define GIVEN_SLIVER 0.001
#define BLADE_SLIVER 1e-6

// On a ladder or a railing, cells fall into many pieces. While there are this many times the chunks that
// were asked for, pieces under this share of the mean join a neighbour too.
#define COUNT_ALLOWANCE 1.1
#define FRAGMENT 0.5

// In place of a best link, for a cluster that is not looking for one.
#define STAYS (NONE - 1)

// The pieces joined so far, kept at the root of their set.
typedef struct cluster {
    double volume;
    double rounding; // A volume that rounding alone could give it.
    uint32_t facets;
    uint32_t best_link;
} cluster;

typedef struct lot_tally {
    double mean_volume;
    uint32_t count, limit;
} lot_tally;

typedef struct joining {
    job *work;
    cluster *clusters;
    lot_tally *lots;
    double fraction;
    bool only_surplus;
    key_value_array order;
} joining;

static bool is_hollow(const cluster *group)
{
    return group->volume <= group->rounding;
}

static bool may_join(const joining *join, uint32_t root)
{
    const cluster *group = &join->clusters[root];
    uint32_t lot = piece_at(join->work, root)->lot;
    const lot_tally *tally = &join->lots[lot];
    if (join->only_surplus)
        return tally->count > tally->limit && group->volume < FRAGMENT * tally->mean_volume;
    double usual = join->work->plans[lot].wanted ? PATTERN_SLIVER
                   : join->work->desc.blade      ? BLADE_SLIVER
                                                 : GIVEN_SLIVER;
    return is_hollow(group) ||
           group->volume < (join->fraction < 0 ? usual : join->fraction) * tally->mean_volume;
}

// The largest real face is the best; a tie or a face of no area will do for want of one.
static double link_score(const link *face)
{
    return face->holds && face->kind != SUNDER_BOND_TIE ? face->area : face->kind == SUNDER_BOND_TIE ? -1 : 0;
}

static void choose_links(joining *join)
{
    job *work = join->work;
    for (uint32_t i = 0; i < work->links.count; i++) {
        const link *face = &work->links.items[i];
        if (face->pieces[1] == NONE)
            continue;
        const uint32_t roots[2] = {sets_find(work->chunk_of, face->pieces[0]),
                                   sets_find(work->chunk_of, face->pieces[1])};
        for (int side = 0; side < 2 && roots[0] != roots[1]; side++) {
            cluster *group = &join->clusters[roots[side]];
            if (group->best_link == STAYS)
                continue;
            bool natural = face->holds && !face->distant &&
                           piece_at(work, roots[0])->lot == piece_at(work, roots[1])->lot;
            if ((natural || is_hollow(group)) &&
                (group->best_link == NONE ||
                 link_score(face) > link_score(&work->links.items[group->best_link])))
                group->best_link = i;
        }
    }
}

static void absorb(joining *join, uint32_t a, uint32_t b)
{
    cluster *kept = &join->clusters[sets_join(join->work->chunk_of, a, b)];
    const cluster *gone = &join->clusters[max_u32(a, b)];
    kept->volume += gone->volume;
    kept->rounding += gone->rounding;
    kept->facets += gone->facets;
    join->lots[piece_at(join->work, a)->lot].count--;
}

// Among small chunks, as at the centre of a radial pattern, a small piece is no sliver.
static bool is_dwarfed(const joining *join, uint32_t root, uint32_t other)
{
    const cluster *group = &join->clusters[root];
    return join->only_surplus || is_hollow(group) ||
           group->volume < maximum(join->fraction, 5 * PATTERN_SLIVER) * join->clusters[other].volume;
}

static sunder_result join_round(joining *join, bool *joined)
{
    job *work = join->work;
    join->order.count = 0;
    for (uint32_t i = 0; i < work->parts.pieces.count; i++) {
        bool candidate = work->chunk_of[i] == i && may_join(join, i);
        join->clusters[i].best_link = candidate ? NONE : STAYS;
        if (candidate)
            TRY(PUSH(work->memory, &join->order, (key_value){double_sort_key(join->clusters[i].volume), i}));
    }
    *joined = false;
    if (!join->order.count)
        return SUNDER_OK;
    choose_links(join);
    TRY(su_sort(work->memory, join->order.items, join->order.count));

    for (uint32_t i = 0; i < join->order.count; i++) {
        uint32_t member = join->order.items[i].value, best = join->clusters[member].best_link;
        if (best == NONE)
            continue;
        const uint32_t *ends = work->links.items[best].pieces;
        uint32_t root = sets_find(work->chunk_of, member);
        uint32_t other = sets_find(work->chunk_of, ends[0]) ^ sets_find(work->chunk_of, ends[1]) ^ root;
        if (sets_find(work->chunk_of, ends[0]) != sets_find(work->chunk_of, ends[1]) &&
            may_join(join, root) && is_dwarfed(join, root, other)) {
            absorb(join, root, other);
            *joined = true;
        }
    }
    return SUNDER_OK;
}

static sunder_result tally_clusters(joining *join)
{
    job *work = join->work;
    TRY(ALLOCATE_ZERO(work->memory, join->clusters, work->parts.pieces.count));
    TRY(ALLOCATE_ZERO(work->memory, join->lots, work->solid->lots.count));
    for (uint32_t i = 0; i < work->parts.pieces.count; i++) {
        const cell_piece *part = piece_at(work, i);
        cluster *group = &join->clusters[sets_find(work->chunk_of, i)];
        dvec3 extent = box_extent(part->bounds);
        group->volume += part->volume.measure;
        group->rounding +=
            tolerance_of(work, part) * (extent.x * extent.y + extent.y * extent.z + extent.z * extent.x) / 8;
        group->facets += part->facet_count;
        join->lots[part->lot].count += work->chunk_of[i] == i;
    }
    for (uint32_t i = 0; i < work->solid->lots.count; i++) {
        lot_tally *tally = &join->lots[i];
        uint32_t wanted = work->plans[i].wanted;
        tally->mean_volume = work->solid->lots.items[i].volume / (wanted ? wanted : max_u32(tally->count, 1));
        tally->limit = wanted > 1 ? (uint32_t)(COUNT_ALLOWANCE * wanted) : NONE;
    }
    return SUNDER_OK;
}

static sunder_result number_chunks(joining *join)
{
    job *work = join->work;
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->parts.pieces.count; i++) {
        if (work->chunk_of[i] != i)
            work->chunk_of[i] = work->chunk_of[work->chunk_of[i]];
        else
            work->chunk_of[i] = join->clusters[i].facets ? count++ : NONE;
    }
    su_free(work->memory, join->clusters);
    TRY(su_group(work->memory, work->chunk_of, sizeof(uint32_t), work->parts.pieces.count, count,
                 &work->chunk_pieces));
    return RESIZE(&work->result->memory, &work->result->chunks, count);
}

sunder_result su_form_chunks(job *work)
{
    joining join = {.work = work, .fraction = work->desc.sliver_fraction};
    TRY(tally_clusters(&join));
    for (int pass = 0; pass < (join.fraction == 0 ? 1 : 2); pass++) {
        join.only_surplus = pass == 1;
        for (bool joined = true; joined;)
            TRY(join_round(&join, &joined));
    }
    return number_chunks(&join);
}
