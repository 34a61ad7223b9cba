#include "structure/graph_patch.h"

#include "structure/stress.h"

// A child's bonds to its siblings are strengthened as much as any of the parent's was.
static float most_strengthening(const sunder_bond_graph *graph, uint32_t chunk)
{
    double most = 1;
    FOR_NEIGHBOURS (next, graph, chunk)
        most = maximum(most, graph->faces[next->bond].strengthening);
    return (float)most;
}

static void write_bonds(sunder_structure *self, const graft *plan, const sunder_split *made)
{
    sunder_bond_graph *graph = &self->grown->graph;
    float between_siblings = most_strengthening(graph, made->chunk);
    for (uint32_t bond = made->first_bond; bond < made->first_bond + made->bond_count; bond++) {
        const new_bond *given = &plan->bonds.items[bond - graph->info.bond_count];
        su_set_bond(graph, bond, &given->bond);
        strengthen_bond(graph, bond,
                        given->origin == NONE ? between_siblings : graph->faces[given->origin].strengthening);
        self->health[bond] = given->origin == NONE ? FULL_HEALTH : self->health[given->origin];
    }
}

sunder_result su_index_graft(sunder_structure *self, graft *plan)
{
    const sunder_bond_graph *graph = self->graph;
    box_tree longer = graph->tree;
    for (uint32_t i = 0; i < plan->splits.count; i++) {
        const sunder_split *made = &plan->splits.items[i].info;
        TRY(su_extend_box_tree(plan->scratch, made->first_bond, made->bond_count, su_bond_bounds, graph,
                               &longer));
    }
    plan->node_count = longer.count;

    key_value_array *ends = &plan->ends;
    for (uint32_t bond = graph->info.bond_count; bond < plan->bond_count; bond++) {
        TRY(PUSH(plan->scratch, ends, (key_value){graph->bonds[bond].a, bond}));
        if (graph->bonds[bond].b != SUNDER_GROUND)
            TRY(PUSH(plan->scratch, ends, (key_value){graph->bonds[bond].b, bond}));
    }
    TRY(su_sort(plan->scratch, ends->items, ends->count));
    size_t entries = ends->count;
    for (uint32_t i = 0; i < ends->count && ends->items[i].key < graph->info.chunk_count;
         i = run_end(ends->items, ends->count, i))
        entries += neighbour_count(graph, (uint32_t)ends->items[i].key);
    TRY(su_make_graph_room(self, 0, 0, entries));
    return RESERVE(&self->memory, &self->grown->splits, plan->splits.count);
}

// A chunk's list moves to the end of all lists, where it has room to grow.
static void add_neighbours(growth *own, const key_value *ends, uint32_t count)
{
    sunder_bond_graph *graph = &own->graph;
    uint32_t chunk = (uint32_t)ends->key, first = own->neighbours_used;
    FOR_NEIGHBOURS (next, graph, chunk)
        graph->neighbours[own->neighbours_used++] = *next;
    for (uint32_t i = 0; i < count; i++) {
        const graph_bond *bond = &graph->bonds[ends[i].value];
        graph->neighbours[own->neighbours_used++] = (neighbour){bond->a ^ bond->b ^ chunk, ends[i].value};
    }
    graph->first_neighbour[chunk] = first;
    graph->end_neighbour[chunk] = own->neighbours_used;
}

void su_join_graft(sunder_structure *self, const graft *plan)
{
    growth *own = self->grown;
    sunder_bond_graph *graph = &own->graph;
    for (uint32_t chunk = graph->info.chunk_count; chunk < plan->chunk_count; chunk++) {
        graph->first_neighbour[chunk] = graph->end_neighbour[chunk] = 0;
        self->chunks[chunk] = (live_chunk){NONE, NONE, NONE, 0, NONE};
        if (self->stress)
            self->stress->chunks[chunk] = (stress_chunk){0, NONE};
    }
    for (uint32_t bond = graph->info.bond_count; self->stress && bond < plan->bond_count; bond++) {
        graph->intact_forces[bond] = (bond_force){0};
        if (self->stress->forces)
            self->stress->forces[bond] = (bond_force){0};
    }
    for (uint32_t first = 0, end; first < plan->ends.count; first = end) {
        end = run_end(plan->ends.items, plan->ends.count, first);
        add_neighbours(own, plan->ends.items + first, end - first);
    }
    for (uint32_t i = 0; i < plan->splits.count; i++) {
        su_hold(plan->splits.items[i].kept);
        own->splits.items[own->splits.count++] = plan->splits.items[i];
    }
    graph->info.chunk_count = plan->chunk_count;
    graph->info.bond_count = plan->bond_count;
    graph->tree.count = plan->node_count;
}

static const sunder_split *split_in(const graft *plan, uint32_t chunk)
{
    for (uint32_t i = 0; i < plan->splits.count; i++)
        if (plan->splits.items[i].info.chunk == chunk)
            return &plan->splits.items[i].info;
    return NULL;
}

// What waits to happen to a split chunk, or to a divided bond, now waits for each of its parts.
static sunder_result pass_order_on(const sunder_bond_graph *graph, graft *plan, break_order order)
{
    if (order.bond == NONE) {
        const sunder_split *made = split_in(plan, order.chunk);
        for (uint32_t i = 0; made && i < made->chunk_count; i++)
            TRY(PUSH(plan->scratch, &plan->orders, (break_order){NONE, made->first_chunk + i, order.why}));
    } else if (split_in(plan, graph->bonds[order.bond].a) || split_in(plan, graph->bonds[order.bond].b)) {
        for (uint32_t i = 0; i < plan->bonds.count; i++)
            if (plan->bonds.items[i].origin == order.bond)
                TRY(PUSH(plan->scratch, &plan->orders,
                         (break_order){graph->info.bond_count + i, NONE, order.why}));
    }
    return SUNDER_OK;
}

sunder_result su_prepare_graft(sunder_structure *self, graft *plan)
{
    for (uint32_t i = 0; i < self->orders.count; i++)
        TRY(pass_order_on(self->graph, plan, self->orders.items[i]));
    if (!plan->splits.count)
        return SUNDER_OK;
    TRY(su_make_graph_room(self, plan->chunks.count, plan->bonds.count, 0));
    sunder_bond_graph *graph = &self->grown->graph;
    plan->chunk_count = graph->info.chunk_count + plan->chunks.count;
    plan->bond_count = graph->info.bond_count + plan->bonds.count;
    for (uint32_t i = 0; i < plan->chunks.count; i++)
        su_set_chunk(graph, graph->info.chunk_count + i, &plan->chunks.items[i]);
    for (uint32_t i = 0; i < plan->splits.count; i++)
        write_bonds(self, plan, &plan->splits.items[i].info);
    TRY(su_index_graft(self, plan));
    if (!self->stress)
        return SUNDER_OK;
    TRY(RESERVE(&self->memory, &self->stress->loads, plan->chunks.count));
    TRY(RESERVE(&self->memory, &self->stress->impacts, self->stress->job.impacts.count));
    return su_reserve_changes(self, plan->splits.count + 1);
}

sunder_result su_reserve_orders(sunder_structure *self, const graft *plan)
{
    return RESERVE(&self->memory, &self->orders, plan->severed.count + plan->orders.count);
}

static void succeed(sunder_structure *self, const sunder_split *made)
{
    FOR_NEIGHBOURS (next, self->graph, made->chunk)
        if (joins(self->health[next->bond]))
            self->health[next->bond] = DIVIDED;
    memset(self->flags + made->first_chunk, self->flags[made->chunk] & ~CHUNK_SOLVED, made->chunk_count);
    self->flags[made->chunk] = CHUNK_SPLIT;
    su_bequeath_loads(self, made);
    su_replace_chunk(self, made);
    su_note_change(self, (change){made->first_chunk, DECISIVE, made->tag});
}

void su_commit_graft(sunder_structure *self, const graft *plan)
{
    if (plan->splits.count) {
        su_abandon_solve(self);
        su_join_graft(self, plan);
        for (uint32_t i = 0; i < plan->splits.count; i++)
            succeed(self, &plan->splits.items[i].info);
        DROP_WHERE(self->orders, i,
                   self->orders.items[i].bond != NONE && self->health[self->orders.items[i].bond] == DIVIDED);
        for (uint32_t i = 0; i < plan->orders.count; i++)
            self->orders.items[self->orders.count++] = plan->orders.items[i];
    }
    for (uint32_t i = 0; i < plan->severed.count; i++)
        if (can_break(self, plan->severed.items[i]))
            order_break(self, plan->severed.items[i], (reason){plan->tag, SUNDER_CAUSE_DAMAGE});
    su_refresh_info(self);
}
