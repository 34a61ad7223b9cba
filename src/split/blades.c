// Finds the chunks that a blade crosses, and the bonds that it parts.
#include "base/map.h"
#include "split/surgery.h"

// A chunk's surface is taken to lie within this many times its hulls' radius.
#define BEYOND_HULLS 2

// A plane that leaves less than this share of that radius on one side runs along a face.
#define GRAZING 1e-5

typedef struct blade_crossing {
    bool crosses;
    bool touches, covers; // Whether the blade reaches some of the cross-section's corners, and all.
} blade_crossing;

// `blade` is relative to the chunk's centre.
static void walk_section(const sunder_breakable *breakable, const section *range, const sunder_blade *blade,
                         dvec2 *heights, blade_crossing *found)
{
    const float *vertices =
        breakable->vertices.items + (size_t)range->first_vertex * vertex_floats(breakable);
    const uint32_t *indices = breakable->indices.items + range->first_index;
    for (uint32_t i = 0; i < range->index_count; i++) {
        dvec3 from = load3(vertices + (size_t)indices[i] * vertex_floats(breakable));
        double own = blade_signed_distance(blade, from);
        *heights = (dvec2){minimum(heights->x, own), maximum(heights->y, own)};
        if (blade->radius == 0 || own > 0)
            continue;
        dvec3 to = load3(vertices + (size_t)indices[i % 3 == 2 ? i - 2 : i + 1] * vertex_floats(breakable));
        double other = blade_signed_distance(blade, to);
        if (other <= 0)
            continue;
        bool covered = blade_covers(blade, lerp(from, to, own / (own - other)));
        found->touches |= covered;
        found->covers &= covered;
    }
}

static blade_crossing blade_crossing_of(const chunk_shape *shape, const sunder_blade *given)
{
    const sunder_chunk *chunk = chunk_of_shape(shape);
    sunder_blade blade = blade_to_local(&shape->placement, *given);
    blade.point = sub(blade.point, chunk->centre);
    double radius = 0;
    FOR_HULLS (collider, shape)
        for (uint32_t i = 0; i < collider->vertex_count; i++)
            radius = maximum(radius, length_squared(to_dvec3(collider->vertices[i])));
    radius = sqrt(radius);
    if (radius > 0 && fabs(blade_signed_distance(&blade, splat(0))) > BEYOND_HULLS * radius)
        return (blade_crossing){0};
    blade_crossing found = {.touches = blade.radius == 0, .covers = true};
    dvec2 heights = {0, 0};
    for (uint32_t i = chunk->first_section; i < chunk->first_section + chunk->section_count; i++)
        walk_section(shape->breakable, &shape->breakable->sections.items[i], &blade, &heights, &found);
    found.crosses = minimum(-heights.x, heights.y) > GRAZING * radius;
    return found;
}

static bool covers_bond(const sunder_blade *blade, const sunder_bond *bond)
{
    for (uint32_t i = 0; i < bond->outline_count; i++)
        if (!blade_covers(blade, add(bond->centroid, to_dvec3(bond->outline[i]))))
            return false;
    return true;
}

// The graph may have the bond past its end.
static bool parts(const sunder_bond_graph *graph, const sunder_blade *blade, uint32_t index)
{
    if (!su_plane_parts(graph, blade->point, blade->normal, &graph->bonds[index]))
        return false;
    sunder_bond bond = {.centroid = graph->bonds[index].centroid};
    su_describe_face(&graph->faces[index], &bond);
    return covers_bond(blade, &bond);
}

sunder_result su_aim_blade(surgery *work, const island *body, const sunder_blade *blade, shape_finder *find,
                           const void *data)
{
    work->compaction_count = compactions_of(work->target);
    const sunder_structure *target = work->target;
    const sunder_bond_graph *graph = target->graph;
    for (uint32_t chunk = body->first; chunk != NONE; chunk = target->chunks[chunk].next) {
        chunk_shape shape = find(data, chunk);
        blade_crossing found = blade_crossing_of(&shape, blade);
        if (found.crosses && (!found.touches || target->flags[chunk] & CHUNK_UNBREAKABLE))
            TRY(PUSH(work->memory, &work->spared, chunk));
        else if (found.crosses)
            TRY(su_aim_slice(work, chunk, shape, blade));
        FOR_NEIGHBOURS (next, graph, chunk)
            if (graph->bonds[next->bond].a == chunk && can_break(target, next->bond) &&
                parts(graph, blade, next->bond))
                TRY(PUSH(work->memory, &work->parted, next->bond));
    }
    return SUNDER_OK;
}

// A chunk that the blade cannot cut through holds on to its neighbours on both sides.
static sunder_result list_spared(surgery *work, map *spared)
{
    graft *plan = &work->plan;
    TRY(map_reset(plan->scratch, spared,
                  (size_t)work->spared.count + work->incisions.count + plan->chunks.count));
    for (uint32_t i = 0; i < work->spared.count; i++)
        *map_at(spared, work->spared.items[i]) = 0;
    uint32_t child = work->target->graph->info.chunk_count;
    for (const incision *cut = work->incisions.items; cut < END_OF(work->incisions); cut++) {
        for (uint32_t i = 0; i < (cut->pieces ? cut->pieces->chunks.count : 1); i++) {
            uint32_t chunk = cut->pieces ? child++ : cut->chunk;
            if (!cut->slices || cut->blade.radius == 0)
                continue;
            blade_crossing found = blade_crossing_of(
                cut->pieces ? &(chunk_shape){cut->pieces, i, cut->source.placement} : &cut->source,
                &cut->blade);
            if (found.crosses && !found.covers)
                *map_at(spared, chunk) = 0;
        }
    }
    return SUNDER_OK;
}

static bool is_spared(const map *spared, const graph_bond *bond)
{
    return map_get(spared, bond->a) != NONE || map_get(spared, bond->b) != NONE;
}

sunder_result su_list_severed(surgery *work)
{
    graft *plan = &work->plan;
    const sunder_bond_graph *graph = work->target->graph;
    map spared = {0};
    TRY(list_spared(work, &spared));
    for (const uint32_t *bond = work->parted.items; bond < END_OF(work->parted); bond++)
        if (can_break(work->target, *bond) && !is_spared(&spared, &graph->bonds[*bond]))
            TRY(PUSH(plan->scratch, &plan->severed, *bond));
    const split_record *made = plan->splits.items;
    for (const incision *cut = work->incisions.items; cut < END_OF(work->incisions); cut++) {
        for (uint32_t i = 0; cut->slices && cut->pieces && i < made->info.bond_count; i++) {
            uint32_t index = made->info.first_bond + i;
            const new_bond *added = &plan->bonds.items[index - graph->info.bond_count];
            if (added->origin == NONE
                    ? added->bond.kind == SUNDER_BOND_CUT || covers_bond(&cut->blade, &added->bond)
                    : !is_spared(&spared, &graph->bonds[index]) && parts(graph, &cut->blade, index))
                TRY(PUSH(plan->scratch, &plan->severed, index));
        }
        if (cut->pieces)
            made++;
    }
    return SUNDER_OK;
}
