// Turns the pieces of a surgery's incisions into a graft.
#include "split/surgery.h"

#include "base/map.h"
#include "split/child_hulls.h"

typedef struct theatre {
    surgery *work;
    graft *plan;
    ARRAY(heirs) families; // For each split.
    map family_of;         // By the parent.
    new_bond_array halfway;
} theatre;

bool su_is_stale(const surgery *work)
{
    for (uint32_t i = 0; i < work->incisions.count; i++)
        if (!island_of(work->target, work->incisions.items[i].chunk))
            return true;
    for (uint32_t i = 0; i < work->parted.count; i++)
        if ((work->compaction_count != compactions_of(work->target) &&
             work->parted.items[i] >= shared_graph(work->target)->info.bond_count) ||
            work->target->health[work->parted.items[i]] == DIVIDED)
            return true;
    return false;
}

static sunder_result add_children(theatre *room, const incision *cut)
{
    graft *plan = room->plan;
    const sunder_bond_graph *graph = room->work->target->graph;
    uint32_t first = graph->info.chunk_count + plan->chunks.count, count = cut->pieces->chunks.count;
    for (uint32_t i = 0; i < count; i++) {
        sunder_chunk child = placed_chunk(&cut->source.placement, cut->pieces->chunks.items[i]);
        child.material = graph->chunks[cut->chunk].material;
        TRY(PUSH(plan->scratch, &plan->chunks, child));
    }
    heirs family = {plan->scratch, cut->chunk, first, .size = graph->chunks[cut->chunk].size};
    TRY(su_list_heirs(&family, cut->pieces, &cut->source.placement));
    *map_at(&room->family_of, cut->chunk) = room->families.count;
    TRY(PUSH(plan->scratch, &room->families, family));
    return PUSH(
        plan->scratch, &plan->splits,
        (split_record){{cut->chunk, first, count, .tag = plan->tag, .pieces = cut->pieces}, cut->made});
}

// A bond between two chunks that are both split is divided by one's children and then by the other's.
static sunder_result share_bond(theatre *room, uint32_t own, const neighbour *next)
{
    const sunder_bond_graph *graph = room->work->target->graph;
    const graph_bond *bond = &graph->bonds[next->bond];
    uint32_t other = map_get(&room->family_of, next->chunk);
    new_bond whole = {{.centroid = bond->centroid, .a = bond->a, .b = bond->b}, next->bond};
    su_describe_face(&graph->faces[next->bond], &whole.bond);
    if (other == NONE)
        return su_divide_bond(&room->families.items[own], whole, &room->plan->bonds);
    room->halfway.count = 0;
    TRY(other > own ? su_divide_bond(&room->families.items[own], whole, &room->halfway) : SUNDER_OK);
    for (uint32_t i = 0; i < room->halfway.count; i++)
        TRY(su_divide_bond(&room->families.items[other], room->halfway.items[i], &room->plan->bonds));
    return SUNDER_OK;
}

static sunder_result add_bonds(theatre *room, const incision *cut)
{
    graft *plan = room->plan;
    const sunder_structure *target = room->work->target;
    uint32_t own = map_get(&room->family_of, cut->chunk), before = plan->bonds.count;
    sunder_split *made = &plan->splits.items[own].info;
    for (uint32_t i = 0; i < cut->pieces->bonds.count; i++) {
        const sunder_bond *bond = &cut->pieces->bonds.items[i];
        if (bond->b != SUNDER_GROUND)
            TRY(PUSH(plan->scratch, &plan->bonds,
                     (new_bond){placed_bond(&cut->source.placement, made->first_chunk, *bond), NONE}));
    }
    FOR_NEIGHBOURS (next, target->graph, cut->chunk)
        TRY(joins(target->health[next->bond]) ? share_bond(room, own, next) : SUNDER_OK);
    made->first_bond = target->graph->info.bond_count + before;
    made->bond_count = plan->bonds.count - before;
    return SUNDER_OK;
}

sunder_result su_prepare_surgery(surgery *work)
{
    theatre room = {work, .plan = &work->plan};
    const incision *cuts = work->incisions.items;
    work->plan = (graft){work->memory, .tag = work->tag};
    TRY(map_reset(work->memory, &room.family_of, work->incisions.count));
    for (uint32_t i = 0; i < work->incisions.count; i++)
        TRY(cuts[i].pieces ? add_children(&room, &cuts[i]) : SUNDER_OK);
    for (uint32_t i = 0; i < work->incisions.count; i++)
        TRY(cuts[i].pieces ? add_bonds(&room, &cuts[i]) : SUNDER_OK);
    TRY(su_prepare_graft(work->target, &work->plan));
    TRY(su_list_severed(work));
    return su_reserve_orders(work->target, &work->plan);
}
