// Makes the next level by pairing each node with its strongest neighbour, twice over (Notay, 2010). A
// cluster is rigid, so the springs between two clusters simply add up.
#include "base/sets.h"
#include "structure/solver/passes.h"

// A link weaker than this share of a node's strongest is where the structure flexes, and stays unclustered.
#define STRONG_SHARE 0.25f

// Two pairs merge only over a link with this share of all that holds the lighter one's nodes.
#define PAIR_SHARE 0.1

typedef struct listed_link {
    uint32_t next, node;
} listed_link;

static void offer(level_link *strongest, uint32_t other, float weight)
{
    if (weight > strongest->weight)
        *strongest = (level_link){other, weight};
}

// The smoother moves single nodes, so a pair that hangs by a weak link must stay a cluster of its own.
static bool may_merge(const solver *self, const level *at, uint32_t node, level_link next)
{
    return next.other && (at != &self->pairs ||
                          next.weight >= PAIR_SHARE * minimum(at->holds[node], at->holds[next.other]));
}

static void find_strongest(solver *self, level *at, span items)
{
    FOR_SPAN (node, items) {
        at->clusters[node] = NONE;
        at->strongest[node] = (level_link){node, 0};
        if (at != &self->pairs)
            at->holds[node] = 0;
        FOR_LINKS (index, at, node) {
            level_link next = at->links[index];
            if (at != &self->pairs) {
                at->holds[node] += next.weight;
                at->holds[next.other] += next.weight;
            }
            if (may_merge(self, at, node, next)) {
                offer(&at->strongest[node], next.other, next.weight);
                offer(&at->strongest[next.other], node, next.weight);
            }
        }
    }
}

// From the top down, so that a node's free neighbours are all among its own links.
static void pair_up(solver *self, level *at, span items)
{
    FOR_SPAN (i, items) {
        uint32_t node = at->count - 1 - i;
        if (at->clusters[node] != NONE)
            continue;
        level_link best = {node, STRONG_SHARE * at->strongest[node].weight};
        FOR_LINKS (index, at, node) {
            level_link next = at->links[index];
            if (may_merge(self, at, node, next) && at->clusters[next.other] == NONE &&
                next.weight >= STRONG_SHARE * at->strongest[next.other].weight)
                offer(&best, next.other, next.weight);
        }
        at->clusters[node] = at->clusters[best.other] = best.other;
        if (best.other != node)
            at->strongest[node].other = at->strongest[best.other].other = best.other;
    }
}

static void join_leftovers(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (node, items)
        sets_join(at->clusters, node, at->strongest[node].other);
}

static void number_clusters(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (node, items)
        at->clusters[node] =
            at->clusters[node] == node ? at->coarser->count++ : at->clusters[at->clusters[node]];
}

static void pair_nodes(solver *self, level *at)
{
    TAKE(self, at->clusters, at->count);
    TAKE(self, at->strongest, at->count);
    if (at != &self->pairs)
        TAKE(self, at->holds, at->count);
    *at->coarser = (level){0};
    PLAN(self, over_nodes(find_strongest, at, 6, 5), over_nodes(pair_up, at, 8, 3),
         over_nodes(join_leftovers, at, 6, 0), over_nodes(number_clusters, at, 4, 0));
}

static void clear_clusters(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (cluster, items) {
        at->coarser->list_heads[cluster] = at->coarser->slots[cluster] = NONE;
        at->coarser->centres[cluster] = splat(0);
        at->coarser->sizes[cluster] = at->coarser->holds[cluster] = 0;
    }
}

static void list_links(solver *self, level *at, span items)
{
    (void)self;
    level *coarse = at->coarser;
    FOR_SPAN (node, items) {
        uint32_t own = at->clusters[node];
        coarse->sizes[own] += at->sizes[node];
        coarse->holds[own] += at->holds[node];
        coarse->centres[own] =
            lerp(coarse->centres[own], at->centres[node], (double)at->sizes[node] / coarse->sizes[own]);
        FOR_LINKS (index, at, node) {
            uint32_t other = at->clusters[at->links[index].other];
            if (other == own)
                continue;
            uint32_t *head = &coarse->list_heads[max_u32(own, other)];
            coarse->listed[index] = (listed_link){*head, node};
            *head = index;
        }
    }
}

static void merge_links(solver *self, level *at, span items)
{
    level *coarse = at->coarser;
    FOR_SPAN (cluster, items) {
        uint32_t first = coarse->first[cluster] = coarse->link_count;
        for (uint32_t index = coarse->list_heads[cluster]; index != NONE;) {
            listed_link entry = coarse->listed[index];
            uint32_t other = min_u32(at->clusters[entry.node], at->clusters[at->links[index].other]);
            uint32_t *slot = &coarse->slots[other];
            bool fresh = *slot == NONE || *slot < first;
            if (fresh)
                coarse->links[ *slot = coarse->link_count++] = (level_link){other, 0};
            coarse->links[*slot].weight += at->links[index].weight;
            if (coarse->springs) {
                spring part = su_link_spring(self, at, entry.node, index, coarse->centres[cluster]);
                if (fresh)
                    coarse->springs[*slot] = part;
                else
                    spring_add(&coarse->springs[*slot], &part);
            }
            index = entry.next;
        }
    }
    coarse->first[items.end] = coarse->link_count;
}

// Makes `at->coarser` from `at->clusters`. Pairs that are only a step on the way need no springs.
static void contract(solver *self, level *at)
{
    level *coarse = at->coarser;
    bool springs = coarse != &self->pairs;
    TAKE(self, coarse->first, (size_t)coarse->count + 1);
    TAKE(self, coarse->centres, coarse->count);
    TAKE(self, coarse->sizes, coarse->count);
    TAKE(self, coarse->holds, coarse->count);
    TAKE(self, coarse->list_heads, coarse->count);
    TAKE(self, coarse->slots, coarse->count);
    TAKE(self, coarse->listed, at->link_count);
    TAKE(self, coarse->links, at->link_count);
    if (springs)
        TAKE(self, coarse->springs, at->link_count);
    double links = (double)at->link_count / coarse->count;
    PLAN(self, over(clear_clusters, at, &coarse->count, 10), over_nodes(list_links, at, 8, 6),
         over(merge_links, at, &coarse->count, 10 + links * (springs ? 85 : 9)));
}

static void skip_pairs(solver *self, level *at, span items)
{
    at->coarser = at + 1;
    FOR_SPAN (node, items)
        at->clusters[node] = self->pairs.clusters[at->clusters[node]];
}

static void pair_again(solver *self, level *at)
{
    self->pairs.coarser = at + 1;
    PLAN(self, once(pair_nodes, &self->pairs), over_nodes(skip_pairs, at, 2, 0), once(contract, at));
}

void su_find_clusters(solver *self, level *at)
{
    at->coarser = &self->pairs;
    PLAN(self, once(pair_nodes, at), once(contract, at), once(pair_again, at));
}
