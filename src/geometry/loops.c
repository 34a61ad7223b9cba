// Edges are listed by both ends while they are added, and by their start while they are chained.
#include "geometry/loops.h"

sunder_result su_begin_border(loop_finder *border)
{
    border->edges.count = border->labels.count = border->ends.count = 0;
    return map_reset(border->memory, &border->latest, 0);
}

// Returns the latest edge with this key, which is then no longer listed; or NULL.
static border_edge *pop_border_edge(loop_finder *border, uint64_t key)
{
    uint32_t latest = map_get(&border->latest, key);
    if (latest == NONE)
        return NULL;
    *map_at(&border->latest, key) = border->edges.items[latest].next;
    return &border->edges.items[latest];
}

static void push_border_edge(loop_finder *border, uint64_t key, uint32_t edge)
{
    uint32_t *latest = map_at(&border->latest, key);
    border->edges.items[edge].next = *latest;
    *latest = edge;
}

sunder_result su_add_border_edge(loop_finder *border, uint32_t from, uint32_t to, uint32_t label)
{
    TRY(map_reserve(border->memory, &border->latest, 2));
    border_edge *opposite = pop_border_edge(border, pair_key(to, from));
    if (opposite)
        opposite->label = NONE;
    if (opposite || from == to)
        return SUNDER_OK;
    TRY(PUSH(border->memory, &border->edges, (border_edge){from, to, label, NONE}));
    push_border_edge(border, pair_key(from, to), border->edges.count - 1);
    return SUNDER_OK;
}

// As many edges leave each point as reach it, so a walk can only end where it began.
sunder_result su_chain_border(loop_finder *border)
{
    DROP_WHERE(border->edges, i, border->edges.items[i].label == NONE);
    TRY(map_reset(border->memory, &border->latest, border->edges.count + 1));
    for (uint32_t i = 0; i < border->edges.count; i++)
        push_border_edge(border, border->edges.items[i].from, i);
    for (uint32_t i = 0; i < border->edges.count; i++) {
        uint32_t start = border->edges.items[i].from;
        while (border->edges.items[i].label != NONE) {
            for (border_edge *edge = pop_border_edge(border, start); edge;
                 edge = edge->to == start ? NULL : pop_border_edge(border, edge->to)) {
                TRY(PUSH(border->memory, &border->labels, edge->label));
                edge->label = NONE;
            }
            TRY(PUSH(border->memory, &border->ends, border->labels.count));
        }
    }
    return SUNDER_OK;
}

sunder_result su_group_loops(const loop_finder *border, const uint32_t *shells, uint32_t shell_count,
                             groups *loops)
{
    uint32_t *keys;
    TRY(ALLOCATE(border->memory, keys, border->ends.count));
    for (uint32_t i = 0; i < border->ends.count; i++)
        keys[i] = shells[border->labels.items[loop_start(border, i)]];
    return su_group(border->memory, keys, sizeof *keys, border->ends.count, shell_count, loops);
}
