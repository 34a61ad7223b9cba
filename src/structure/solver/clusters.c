// Builds the next coarser level by double pairwise aggregation: each node pairs with its strongest neighbour,
// and then the pairs do (Notay, 2010). A cluster is rigid, so the springs between two clusters add up.
#include "base/sets.h"
#include "structure/solver/passes.h"

// The structure flexes at links weaker than this fraction of a node's strongest, so those are not clustered.
#define STRONG_FRACTION 0.25f

// Two pairs merge only over a link with this fraction of the smaller of their weight sums.
#define PAIR_FRACTION 0.1

typedef struct listed_link {
    uint32_t next, node;
} listed_link;

static void keep_stronger_link(level_link *strongest, uint32_t other, float weight)
{
    if (weight > strongest->weight)
        *strongest = (level_link){other, weight};
}

// Whether two linked nodes may cluster. The smoother moves single nodes, so a weakly held pair stays apart.
static bool may_merge(const stress_solver *solver, const solver_level *level, uint32_t node, level_link next)
{
    return next.other &&
           (level != &solver->pairs ||
            next.weight >= PAIR_FRACTION * minimum(level->weight_sums[node], level->weight_sums[next.other]));
}

static void find_strongest_links(stress_solver *solver, solver_level *level, span items)
{
    FOR_SPAN (node, items) {
        level->clusters[node] = NONE;
        level->strongest[node] = (level_link){node, 0};
        if (level != &solver->pairs)
            level->weight_sums[node] = 0;
        FOR_LINKS (index, level, node) {
            level_link next = level->links[index];
            if (level != &solver->pairs) {
                level->weight_sums[node] += next.weight;
                level->weight_sums[next.other] += next.weight;
            }
            if (may_merge(solver, level, node, next)) {
                keep_stronger_link(&level->strongest[node], next.other, next.weight);
                keep_stronger_link(&level->strongest[next.other], node, next.weight);
            }
        }
    }
}

// Pairs nodes from the highest down, so that a node's unpaired neighbours are all among its own links.
static void pair_free_nodes(stress_solver *solver, solver_level *level, span items)
{
    FOR_SPAN (i, items) {
        uint32_t node = level->count - 1 - i;
        if (level->clusters[node] != NONE)
            continue;
        level_link best = {node, STRONG_FRACTION * level->strongest[node].weight};
        FOR_LINKS (index, level, node) {
            level_link next = level->links[index];
            if (may_merge(solver, level, node, next) && level->clusters[next.other] == NONE &&
                next.weight >= STRONG_FRACTION * level->strongest[next.other].weight)
                keep_stronger_link(&best, next.other, next.weight);
        }
        level->clusters[node] = level->clusters[best.other] = best.other;
        if (best.other != node)
            level->strongest[node].other = level->strongest[best.other].other = best.other;
    }
}

// Adds each unpaired node to the cluster of its strongest neighbour.
static void join_unpaired_nodes(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (node, items)
        sets_join(level->clusters, node, level->strongest[node].other);
}

static void number_clusters(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (node, items)
        level->clusters[node] =
            level->clusters[node] == node ? level->coarser->count++ : level->clusters[level->clusters[node]];
}

static void pair_nodes(stress_solver *solver, solver_level *level)
{
    SOLVER_ALLOCATE(solver, level->clusters, level->count);
    SOLVER_ALLOCATE(solver, level->strongest, level->count);
    if (level != &solver->pairs)
        SOLVER_ALLOCATE(solver, level->weight_sums, level->count);
    *level->coarser = (solver_level){0};
    PUSH_PASSES(solver, node_pass(find_strongest_links, level, 6, 5), node_pass(pair_free_nodes, level, 8, 3),
                node_pass(join_unpaired_nodes, level, 6, 0), node_pass(number_clusters, level, 4, 0));
}

static void clear_clusters(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (cluster, items) {
        level->coarser->list_heads[cluster] = level->coarser->slots[cluster] = NONE;
        level->coarser->centres[cluster] = splat(0);
        level->coarser->sizes[cluster] = level->coarser->weight_sums[cluster] = 0;
    }
}

// Sums each cluster's size and centre, and lists the links that lead out of it.
static void list_links_by_cluster(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    solver_level *coarse = level->coarser;
    FOR_SPAN (node, items) {
        uint32_t cluster = level->clusters[node];
        coarse->sizes[cluster] += level->sizes[node];
        coarse->weight_sums[cluster] += level->weight_sums[node];
        coarse->centres[cluster] = lerp(coarse->centres[cluster], level->centres[node],
                                        (double)level->sizes[node] / coarse->sizes[cluster]);
        FOR_LINKS (index, level, node) {
            uint32_t other = level->clusters[level->links[index].other];
            if (other == cluster)
                continue;
            uint32_t *head = &coarse->list_heads[max_u32(cluster, other)];
            coarse->listed[index] = (listed_link){*head, node};
            *head = index;
        }
    }
}

// Merges all the links between two clusters into one link of the coarser level.
static void merge_links(stress_solver *solver, solver_level *level, span items)
{
    solver_level *coarse = level->coarser;
    FOR_SPAN (cluster, items) {
        uint32_t first = coarse->first[cluster] = coarse->link_count;
        for (uint32_t index = coarse->list_heads[cluster]; index != NONE;) {
            listed_link entry = coarse->listed[index];
            uint32_t other = min_u32(level->clusters[entry.node], level->clusters[level->links[index].other]);
            uint32_t *slot = &coarse->slots[other];
            bool is_new = *slot == NONE || *slot < first;
            if (is_new)
                coarse->links[ *slot = coarse->link_count++] = (level_link){other, 0};
            coarse->links[*slot].weight += level->links[index].weight;
            if (coarse->springs) {
                spring added = su_spring_of_link(solver, level, entry.node, index, coarse->centres[cluster]);
                if (is_new)
                    coarse->springs[*slot] = added;
                else
                    spring_add(&coarse->springs[*slot], &added);
            }
            index = entry.next;
        }
    }
    coarse->first[items.end] = coarse->link_count;
}

// Builds `level->coarser` from `level->clusters`. The temporary level of pairs needs no springs.
static void build_coarser_level(stress_solver *solver, solver_level *level)
{
    solver_level *coarse = level->coarser;
    bool springs = coarse != &solver->pairs;
    SOLVER_ALLOCATE(solver, coarse->first, (size_t)coarse->count + 1);
    SOLVER_ALLOCATE(solver, coarse->centres, coarse->count);
    SOLVER_ALLOCATE(solver, coarse->sizes, coarse->count);
    SOLVER_ALLOCATE(solver, coarse->weight_sums, coarse->count);
    SOLVER_ALLOCATE(solver, coarse->list_heads, coarse->count);
    SOLVER_ALLOCATE(solver, coarse->slots, coarse->count);
    SOLVER_ALLOCATE(solver, coarse->listed, level->link_count);
    SOLVER_ALLOCATE(solver, coarse->links, level->link_count);
    if (springs)
        SOLVER_ALLOCATE(solver, coarse->springs, level->link_count);
    double links = (double)level->link_count / coarse->count;
    PUSH_PASSES(solver, range_pass(clear_clusters, level, &coarse->count, 10),
                node_pass(list_links_by_cluster, level, 8, 6),
                range_pass(merge_links, level, &coarse->count, 10 + links * (springs ? 85 : 9)));
}

// Maps each node past the temporary level of pairs, straight to its final cluster.
static void compose_clusters(stress_solver *solver, solver_level *level, span items)
{
    level->coarser = level + 1;
    FOR_SPAN (node, items)
        level->clusters[node] = solver->pairs.clusters[level->clusters[node]];
}

static void pair_the_pairs(stress_solver *solver, solver_level *level)
{
    solver->pairs.coarser = level + 1;
    PUSH_PASSES(solver, single_pass(pair_nodes, &solver->pairs), node_pass(compose_clusters, level, 2, 0),
                single_pass(build_coarser_level, level));
}

void su_find_clusters(stress_solver *solver, solver_level *level)
{
    level->coarser = &solver->pairs;
    PUSH_PASSES(solver, single_pass(pair_nodes, level), single_pass(build_coarser_level, level),
                single_pass(pair_the_pairs, level));
}
