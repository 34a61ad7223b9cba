// Merges slivers into their neighbours, and numbers the sets of pieces that remain as chunks.
#include "fracture/state.h"

// The default sliver fractions. A caller's sites say exactly which cells are wanted, so then only pieces too
// small to see are merged. The same goes for the patterns that make chips on purpose.
#define PATTERN_SLIVER 0.02
#define CHIP_SLIVER 0.0002
#define EXPLICIT_SITES_SLIVER 0.001
#define BLADE_SLIVER 1e-6

// On a ladder or a railing, cells fall into many pieces. While there are more than COUNT_ALLOWANCE times the
// chunks that were asked for, pieces under FRAGMENT times the mean volume are merged too.
#define COUNT_ALLOWANCE 1.1
#define FRAGMENT 0.5

// The `best_link` of a cluster that is not to be merged.
#define NOT_MERGING (NONE - 1)

// A set of merged pieces. It is stored at the set's union-find root.
typedef struct cluster {
    double volume;
    double noise_volume; // The volume that rounding error alone could give it.
    uint32_t facets;
    uint32_t best_link;
} cluster;

typedef struct material_stats {
    double volume, mean_volume;
    uint32_t count, limit;
} material_stats;

typedef struct sliver_merger {
    fracture_state *state;
    cluster *clusters;
    material_stats *stats; // For each material.
    double fraction;
    bool only_surplus; // Merge only in materials that have more chunks than their `limit`.
    key_value_array order;
} sliver_merger;

static uint32_t piece_material(const fracture_state *state, uint32_t piece)
{
    return group_at(state, piece_at(state, piece)->group)->material;
}

static bool has_no_volume(const cluster *set)
{
    return set->volume <= set->noise_volume;
}

static bool is_small_enough_to_merge(const sliver_merger *merger, uint32_t root)
{
    const cluster *set = &merger->clusters[root];
    const group_plan *plan = &merger->state->plans[piece_at(merger->state, root)->group];
    const material_stats *stats = &merger->stats[piece_material(merger->state, root)];
    if (merger->only_surplus)
        return stats->count > stats->limit && set->volume < FRAGMENT * stats->mean_volume;
    double unpatterned = merger->state->desc.blade ? BLADE_SLIVER : EXPLICIT_SITES_SLIVER;
    bool has_chips = plan->pattern == SUNDER_PATTERN_RUBBLE || plan->pattern == SUNDER_PATTERN_SHARDS;
    double default_fraction = !plan->target_count ? unpatterned : has_chips ? CHIP_SLIVER : PATTERN_SLIVER;
    return has_no_volume(set) ||
           set->volume < (merger->fraction < 0 ? default_fraction : merger->fraction) * stats->mean_volume;
}

// Ranks the links that a sliver could merge across: real faces by area, then faces of no area, then ties.
static double link_score(const piece_link *link)
{
    if (link->kind == SUNDER_BOND_TIE)
        return -1;
    return link->has_area ? link->area : 0;
}

// Sets the `best_link` of each cluster that is to be merged.
static void choose_best_links(sliver_merger *merger)
{
    fracture_state *state = merger->state;
    for (uint32_t i = 0; i < state->links.count; i++) {
        const piece_link *link = &state->links.items[i];
        if (link->pieces[1] == NONE)
            continue;
        const uint32_t roots[2] = {sets_find(state->chunk_of, link->pieces[0]),
                                   sets_find(state->chunk_of, link->pieces[1])};
        for (int side = 0; side < 2 && roots[0] != roots[1]; side++) {
            cluster *set = &merger->clusters[roots[side]];
            if (set->best_link == NOT_MERGING)
                continue;
            bool is_real_contact = link->has_area && !link->spans_wide_gap &&
                                   piece_material(state, roots[0]) == piece_material(state, roots[1]);
            if ((is_real_contact || has_no_volume(set)) &&
                (set->best_link == NONE ||
                 link_score(link) > link_score(&state->links.items[set->best_link])))
                set->best_link = i;
        }
    }
}

static void merge_clusters(sliver_merger *merger, uint32_t a, uint32_t b)
{
    cluster *kept = &merger->clusters[sets_join(merger->state->chunk_of, a, b)];
    const cluster *absorbed = &merger->clusters[max_u32(a, b)];
    kept->volume += absorbed->volume;
    kept->noise_volume += absorbed->noise_volume;
    kept->facets += absorbed->facets;
    merger->stats[piece_material(merger->state, a)].count--;
}

// Among small chunks, as at the centre of a radial pattern, a small piece is no sliver.
static bool is_much_smaller_than(const sliver_merger *merger, uint32_t root, uint32_t other)
{
    const cluster *set = &merger->clusters[root];
    return merger->only_surplus || has_no_volume(set) ||
           set->volume < maximum(merger->fraction, 5 * PATTERN_SLIVER) * merger->clusters[other].volume;
}

// Merges each sliver across its best link, the smallest first. Sets `joined` if any was merged.
static sunder_result merge_slivers_once(sliver_merger *merger, bool *joined)
{
    fracture_state *state = merger->state;
    merger->order.count = 0;
    for (uint32_t i = 0; i < state->cut.pieces.count; i++) {
        bool candidate = state->chunk_of[i] == i && is_small_enough_to_merge(merger, i);
        merger->clusters[i].best_link = candidate ? NONE : NOT_MERGING;
        if (candidate)
            TRY(PUSH(state->memory, &merger->order,
                     (key_value){double_sort_key(merger->clusters[i].volume), i}));
    }
    *joined = false;
    if (!merger->order.count)
        return SUNDER_OK;
    choose_best_links(merger);
    TRY(su_sort(state->memory, merger->order.items, merger->order.count));

    for (uint32_t i = 0; i < merger->order.count; i++) {
        uint32_t member = merger->order.items[i].value, best = merger->clusters[member].best_link;
        if (best == NONE)
            continue;
        const uint32_t *ends = state->links.items[best].pieces;
        uint32_t a = sets_find(state->chunk_of, ends[0]), b = sets_find(state->chunk_of, ends[1]);
        uint32_t root = sets_find(state->chunk_of, member), other = root == a ? b : a;
        if (a != b && is_small_enough_to_merge(merger, root) && is_much_smaller_than(merger, root, other)) {
            merge_clusters(merger, root, other);
            *joined = true;
        }
    }
    return SUNDER_OK;
}

static sunder_result measure_clusters(sliver_merger *merger)
{
    fracture_state *state = merger->state;
    TRY(ALLOCATE_ZERO(state->memory, merger->clusters, state->cut.pieces.count));
    TRY(ALLOCATE_ZERO(state->memory, merger->stats, state->result->material_count));
    for (uint32_t i = 0; i < state->cut.pieces.count; i++) {
        const cell_piece *piece = piece_at(state, i);
        cluster *set = &merger->clusters[sets_find(state->chunk_of, i)];
        dvec3 extent = box_extent(piece->bounds);
        set->volume += piece->volume.measure;
        set->noise_volume += piece_tolerance(state, piece) *
                             (extent.x * extent.y + extent.y * extent.z + extent.z * extent.x) / 8;
        set->facets += piece->facet_count;
        merger->stats[piece_material(state, i)].count += state->chunk_of[i] == i;
    }
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++) {
        material_stats *stats = &merger->stats[group_at(state, i)->material];
        uint32_t wanted = state->plans[i].target_count ? state->plans[i].material_target_count : 0;
        stats->volume += group_at(state, i)->volume;
        stats->mean_volume = stats->volume / (wanted ? wanted : max_u32(stats->count, 1));
        stats->limit = wanted > 1 ? (uint32_t)(COUNT_ALLOWANCE * wanted) : NONE;
    }
    return SUNDER_OK;
}

// Replaces the union-find parents in `chunk_of` by chunk indices, and allocates the chunks.
static sunder_result number_chunks(sliver_merger *merger)
{
    fracture_state *state = merger->state;
    uint32_t count = 0;
    for (uint32_t i = 0; i < state->cut.pieces.count; i++) {
        if (state->chunk_of[i] != i)
            state->chunk_of[i] = state->chunk_of[state->chunk_of[i]];
        else
            state->chunk_of[i] = merger->clusters[i].facets ? count++ : NONE;
    }
    su_free(state->memory, merger->clusters);
    TRY(su_group(state->memory, state->chunk_of, sizeof(uint32_t), state->cut.pieces.count, count,
                 &state->chunk_pieces));
    return RESIZE(&state->result->memory, &state->result->chunks, count);
}

sunder_result su_form_chunks(fracture_state *state)
{
    sliver_merger merger = {.state = state, .fraction = state->desc.sliver_fraction};
    TRY(measure_clusters(&merger));
    for (int pass = 0; pass < (merger.fraction == 0 ? 1 : 2); pass++) {
        merger.only_surplus = pass == 1;
        for (bool joined = true; joined;)
            TRY(merge_slivers_once(&merger, &joined));
    }
    return number_chunks(&merger);
}
