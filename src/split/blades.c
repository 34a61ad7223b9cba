// Finds the chunks that a blade crosses, and the bonds that it severs.
#include "base/map.h"
#include "split/split_job.h"

// A chunk's surface is taken to lie within this many times its hulls' radius.
#define MAX_RADIUS_RATIO 2

// A plane that leaves less than this fraction of that radius on one side only grazes the chunk.
#define MIN_CUT_DEPTH 1e-5

typedef struct blade_crossing {
    bool crosses;         // Whether the blade's plane passes through the chunk.
    bool touches, covers; // Whether the blade reaches some of the cross-section's corners, and all.
} blade_crossing;

// Tests the edges of one section against a blade, which is relative to the chunk's centre. Widens `heights`,
// the range of signed distances from the plane.
static void test_section_edges(const sunder_breakable *breakable, const section *range,
                               const sunder_blade *blade, dvec2 *heights, blade_crossing *found)
{
    const float *vertices =
        breakable->vertices.items + (size_t)range->first_vertex * vertex_floats(breakable);
    const uint32_t *indices = breakable->indices.items + range->first_index;
    for (uint32_t i = 0; i < range->index_count; i++) {
        dvec3 from = load3(vertices + (size_t)indices[i] * vertex_floats(breakable));
        double from_height = blade_signed_distance(blade, from);
        *heights = (dvec2){minimum(heights->x, from_height), maximum(heights->y, from_height)};
        if (blade->radius == 0 || from_height > 0)
            continue;
        dvec3 to = load3(vertices + (size_t)indices[i % 3 == 2 ? i - 2 : i + 1] * vertex_floats(breakable));
        double to_height = blade_signed_distance(blade, to);
        if (to_height <= 0)
            continue;
        bool covered = blade_covers(blade, lerp(from, to, from_height / (from_height - to_height)));
        found->touches |= covered;
        found->covers &= covered;
    }
}

static blade_crossing blade_crossing_of(const chunk_shape *shape, const sunder_blade *structure_blade)
{
    const sunder_chunk *chunk = chunk_of_shape(shape);
    sunder_blade blade = blade_to_local(&shape->placement, *structure_blade);
    blade.point = sub(blade.point, chunk->centre);
    double radius = 0;
    FOR_HULLS (collider, shape)
        for (uint32_t i = 0; i < collider->vertex_count; i++)
            radius = maximum(radius, length_squared(to_dvec3(collider->vertices[i])));
    radius = sqrt(radius);
    if (radius > 0 && fabs(blade_signed_distance(&blade, splat(0))) > MAX_RADIUS_RATIO * radius)
        return (blade_crossing){0};
    blade_crossing found = {.touches = blade.radius == 0, .covers = true};
    dvec2 heights = {0, 0};
    for (uint32_t i = chunk->first_section; i < chunk->first_section + chunk->section_count; i++)
        test_section_edges(shape->breakable, &shape->breakable->sections.items[i], &blade, &heights, &found);
    found.crosses = minimum(-heights.x, heights.y) > MIN_CUT_DEPTH * radius;
    return found;
}

static bool covers_bond(const sunder_blade *blade, const sunder_bond *bond)
{
    for (uint32_t i = 0; i < bond->outline_count; i++)
        if (!blade_covers(blade, add(bond->centroid, to_dvec3(bond->outline[i]))))
            return false;
    return true;
}

// Whether the blade separates a bond's chunks and covers its face. The bond may lie past the graph's end.
static bool blade_severs_bond(const sunder_bond_graph *graph, const sunder_blade *blade, uint32_t index)
{
    if (!su_plane_separates(graph, blade->point, blade->normal, &graph->bonds[index]))
        return false;
    sunder_bond bond = {.centroid = graph->bonds[index].centroid};
    su_describe_face(&graph->faces[index], &bond);
    return covers_bond(blade, &bond);
}

sunder_result su_plan_island_slice(split_job *job, const island *body, const sunder_blade *blade,
                                   chunk_shape_function *find, const void *data)
{
    job->compaction_count = compaction_count_of(job->target);
    const sunder_structure *target = job->target;
    const sunder_bond_graph *graph = target->graph;
    for (uint32_t chunk = body->first; chunk != NONE; chunk = target->chunks[chunk].next) {
        chunk_shape shape = find(data, chunk);
        blade_crossing found = blade_crossing_of(&shape, blade);
        if (found.crosses && (!found.touches || target->flags[chunk] & CHUNK_UNBREAKABLE))
            TRY(PUSH(job->memory, &job->uncut, chunk));
        else if (found.crosses)
            TRY(su_plan_chunk_slice(job, chunk, shape, blade));
        FOR_NEIGHBOURS (next, graph, chunk)
            if (graph->bonds[next->bond].a == chunk && can_break(target, next->bond) &&
                blade_severs_bond(graph, blade, next->bond))
                TRY(PUSH(job->memory, &job->crossed_bonds, next->bond));
    }
    return SUNDER_OK;
}

// Lists the chunks that the blade crosses but does not cut through. They keep their bonds on both sides.
static sunder_result list_uncut_chunks(split_job *job, map *uncut)
{
    graph_patch *patch = &job->patch;
    TRY(map_reset(patch->scratch, uncut,
                  (size_t)job->uncut.count + job->chunk_splits.count + patch->chunks.count));
    for (uint32_t i = 0; i < job->uncut.count; i++)
        *map_at(uncut, job->uncut.items[i]) = 0;
    uint32_t child = job->target->graph->info.chunk_count;
    for (const chunk_split *split = job->chunk_splits.items; split < END_OF(job->chunk_splits); split++) {
        for (uint32_t i = 0; i < (split->pieces ? split->pieces->chunks.count : 1); i++) {
            uint32_t chunk = split->pieces ? child++ : split->chunk;
            if (!split->uses_blade || split->blade.radius == 0)
                continue;
            blade_crossing found = blade_crossing_of(
                split->pieces ? &(chunk_shape){split->pieces, i, split->source.placement} : &split->source,
                &split->blade);
            if (found.crosses && !found.covers)
                *map_at(uncut, chunk) = 0;
        }
    }
    return SUNDER_OK;
}

static bool touches_uncut_chunk(const map *uncut, const graph_bond *bond)
{
    return map_get(uncut, bond->a) != NONE || map_get(uncut, bond->b) != NONE;
}

sunder_result su_list_severed_bonds(split_job *job)
{
    graph_patch *patch = &job->patch;
    const sunder_bond_graph *graph = job->target->graph;
    map uncut = {0};
    TRY(list_uncut_chunks(job, &uncut));
    for (const uint32_t *bond = job->crossed_bonds.items; bond < END_OF(job->crossed_bonds); bond++)
        if (can_break(job->target, *bond) && !touches_uncut_chunk(&uncut, &graph->bonds[*bond]))
            TRY(PUSH(patch->scratch, &patch->severed, *bond));
    const split_record *record = patch->splits.items;
    for (const chunk_split *split = job->chunk_splits.items; split < END_OF(job->chunk_splits); split++) {
        for (uint32_t i = 0; split->uses_blade && split->pieces && i < record->info.bond_count; i++) {
            uint32_t index = record->info.first_bond + i;
            const patch_bond *added = &patch->bonds.items[index - graph->info.bond_count];
            if (added->origin == NONE
                    ? added->bond.kind == SUNDER_BOND_CUT || covers_bond(&split->blade, &added->bond)
                    : !touches_uncut_chunk(&uncut, &graph->bonds[index]) &&
                          blade_severs_bond(graph, &split->blade, index))
                TRY(PUSH(patch->scratch, &patch->severed, index));
        }
        if (split->pieces)
            record++;
    }
    return SUNDER_OK;
}
