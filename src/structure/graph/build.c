// Builds a bond graph: copies a caller's chunks and bonds, and adds adjacency lists and a spatial index.
#include "structure/graph/graph.h"

#include "base/material.h"
#include "base/random.h"
#include "base/sets.h"
#include "base/sort.h"

static void add_to_hash(sunder_bond_graph *graph, dvec3 point, double amount)
{
    graph->info.hash = mix_bits(mix_bits(graph->info.hash ^ hash_point(point)) ^ double_sort_key(amount));
}

void su_set_chunk(sunder_bond_graph *graph, uint32_t index, const sunder_chunk *chunk)
{
    const sunder_material *material = &graph->materials[chunk->material];
    double size = su_cube_root(chunk->volume > 0 ? chunk->volume : chunk->mass / material->density);
    tensor second = trace(chunk->inertia) > 0
                        ? tensor_add_scaled(isotropic_tensor(trace(chunk->inertia) / 2), chunk->inertia, -1)
                        : isotropic_tensor(chunk->mass * square(size) / 12);
    graph->chunks[index] = (graph_chunk){.centre = chunk->centre,
                                         .mass = chunk->mass,
                                         .second = second,
                                         .size = clamp_to_float(maximum(size, FLT_MIN)),
                                         .modulus = material->youngs_modulus,
                                         .material = chunk->material};
}

static void add_chunk_to_graph(sunder_bond_graph *graph, uint32_t index, sunder_chunk chunk)
{
    const sunder_material *material = &graph->materials[chunk.material];
    su_set_chunk(graph, index, &chunk);
    graph->info.mass += chunk.mass;
    add_to_hash(graph, chunk.centre, chunk.mass);
    add_to_hash(graph,
                (dvec3){material->tensile_strength, material->compressive_strength, material->shear_strength},
                material->unbreakable);
    add_to_hash(graph, (dvec3){material->youngs_modulus, material->shear_modulus, 0},
                material->pattern == SUNDER_PATTERN_PLANKS);
}

static bond_side bond_side_of(const sunder_bond_graph *graph, uint32_t chunk)
{
    if (chunk == SUNDER_GROUND)
        return (bond_side){0};
    return (bond_side){graph->chunks[chunk].centre, material_of(graph, chunk)};
}

void su_set_bond(sunder_bond_graph *graph, uint32_t index, const sunder_bond *bond)
{
    bond_face *shape = &graph->faces[index];
    stiffness spring;
    su_make_face(bond, bond_side_of(graph, bond->a), bond_side_of(graph, bond->b), shape, &spring);
    graph->bonds[index] = (graph_bond){bond->centroid, bond->a, bond->b, shape->area, 0};
    set_bond_strength(graph, index, bond->area, shape->strength);
    if (graph->springs)
        graph->springs[index] = spring;
}

static void add_desc_bond(sunder_bond_graph *graph, uint32_t index, sunder_bond bond)
{
    su_set_bond(graph, index, &bond);
    graph->info.anchor_count += bond.b == SUNDER_GROUND;
    graph->info.hash ^= (uint64_t)bond.a << 32 | bond.b;
    add_to_hash(graph, bond.centroid, bond.area);
}

static sunder_result build_adjacency_lists(sunder_bond_graph *graph)
{
    uint32_t count = graph->info.chunk_count;
    TRY(ALLOCATE_ZERO(&graph->memory, graph->first_neighbour, (size_t)count + 1));
    TRY(ALLOCATE(&graph->memory, graph->neighbours, 2 * (size_t)graph->info.bond_count));
    // Each range's start is kept one place up, and moves to its end as the range fills.
    uint32_t *next = graph->end_neighbour = graph->first_neighbour + 1;
    for (const graph_bond *bond = graph->bonds; bond < graph->bonds + graph->info.bond_count; bond++) {
        next[bond->a]++;
        if (bond->b != SUNDER_GROUND)
            next[bond->b]++;
    }
    su_counts_to_starts(next, count, 0);
    for (uint32_t i = 0; i < graph->info.bond_count; i++) {
        const graph_bond *bond = &graph->bonds[i];
        graph->neighbours[next[bond->a]++] = (neighbour){bond->b, i};
        if (bond->b != SUNDER_GROUND)
            graph->neighbours[next[bond->b]++] = (neighbour){bond->a, i};
    }
    return SUNDER_OK;
}

static sunder_result find_components(arena *scratch, sunder_bond_graph *graph)
{
    const graph_bond *end = graph->bonds + graph->info.bond_count;
    uint32_t *components;
    TRY(sets_create(scratch, &components, graph->info.chunk_count));
    for (const graph_bond *bond = graph->bonds; bond < end; bond++)
        if (bond->b != SUNDER_GROUND)
            sets_join(components, bond->a, bond->b);
    sets_number(components, graph->info.chunk_count);
    for (uint32_t i = 0; i < graph->info.chunk_count; i++) {
        graph->chunks[i].component = components[i];
        if (components[i] == graph->components.count)
            TRY(PUSH(&graph->memory, &graph->components, (graph_component){i, false}));
    }
    for (const graph_bond *bond = graph->bonds; bond < end; bond++)
        graph->components.items[components[bond->a]].anchored |= bond->b == SUNDER_GROUND;
    for (uint32_t i = 0; i < graph->components.count; i++)
        graph->initial_island_count += !graph->components.items[i].anchored;
    graph->initial_island_count += graph->initial_island_count < graph->components.count;
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        graph->info.free_chunk_count += !graph->components.items[components[i]].anchored;
    return SUNDER_OK;
}

box su_bond_bounds(const void *data, uint32_t index)
{
    const sunder_bond_graph *graph = data;
    const graph_bond *bond = &graph->bonds[index];
    box bounds = box_including((box){bond->centroid, bond->centroid}, graph->chunks[bond->a].centre);
    return bond->b == SUNDER_GROUND ? bounds : box_including(bounds, graph->chunks[bond->b].centre);
}

sunder_result su_build_graph(sunder_context *context, arena *scratch, const sunder_bond_graph_desc *desc,
                             sunder_bond_graph *graph)
{
    graph->info = (sunder_bond_graph_info){
        .chunk_count = desc->chunk_count, .bond_count = desc->bond_count, .highest_strengthening = 1};
    graph->gravity = desc->gravity;
    add_to_hash(graph, desc->gravity, desc->safety_factor);
    TRY(su_copy_materials(context, &graph->memory, desc->materials, desc->material_count, &graph->materials,
                          &(uint32_t){0}));
    TRY(ALLOCATE(&graph->memory, graph->chunks, desc->chunk_count));
    TRY(ALLOCATE(&graph->memory, graph->bonds, desc->bond_count));
    TRY(ALLOCATE(&graph->memory, graph->faces, desc->bond_count));
    TRY(desc->stress ? ALLOCATE(&graph->memory, graph->springs, desc->bond_count) : SUNDER_OK);
    for (uint32_t i = 0; i < desc->chunk_count; i++)
        add_chunk_to_graph(graph, i, su_desc_chunk(desc, i));
    for (uint32_t i = 0; i < desc->bond_count; i++)
        add_desc_bond(graph, i, su_desc_bond(desc, i));
    TRY(build_adjacency_lists(graph));
    TRY(find_components(scratch, graph));
    return su_box_tree(&graph->memory, desc->bond_count, su_bond_bounds, graph, &graph->tree);
}
