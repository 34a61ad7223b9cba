// The inside of a bond graph.
#ifndef SUNDER_STRUCTURE_GRAPH_H
#define SUNDER_STRUCTURE_GRAPH_H

#include "base/box_tree.h"
#include "base/context.h"
#include "math/moments.h"
#include "structure/face.h"

// Of chunks, and of bonds.
#define MAX_GRAPH_COUNT 0x3fffffffu

typedef struct graph_chunk {
    dvec3 centre;
    double mass;
    tensor second; // Moments of mass about the centre.
    float size;    // The edge of a cube of its volume.
    float modulus;
    uint32_t part; // The connected part of the intact graph that it is in.
    uint32_t material;
} graph_chunk;

typedef struct graph_bond {
    dvec3 centroid;
    uint32_t a, b;
    float area;
    float capacity; // The force of a hit that breaks it, strengthening included.
} graph_bond;

typedef struct neighbour {
    uint32_t chunk; // Or SUNDER_GROUND.
    uint32_t bond;
} neighbour;

typedef struct graph_part {
    uint32_t chunk; // Its first.
    bool anchored;
} graph_part;

struct sunder_bond_graph {
    arena memory;
    sunder_bond_graph_info info;
    graph_chunk *chunks;
    graph_bond *bonds;
    face *faces;
    sunder_material *materials;
    // Each chunk's range, which lists all the bonds that it ever had by rising index.
    uint32_t *first_neighbour, *end_neighbour;
    neighbour *neighbours;
    ARRAY(graph_part) parts;
    uint32_t first_island_count; // Each part that is free, and one for all that are anchored.
    box_tree tree;               // Over each bond's centroid and its chunks' centres.

    // These are NULL without stress.
    stiffness *springs;
    bond_force *intact_forces;
    dvec3 gravity;
    double intact_usage; // The highest, after strengthening.
};

#define FOR_NEIGHBOURS(next, graph, of)                                                \
    for (const neighbour *(next) = (graph)->neighbours + (graph)->first_neighbour[of]; \
         (next) < (graph)->neighbours + (graph)->end_neighbour[of]; (next)++)

static inline uint32_t neighbour_count(const sunder_bond_graph *graph, uint32_t chunk)
{
    return graph->end_neighbour[chunk] - graph->first_neighbour[chunk];
}

static inline const sunder_material *material_of(const sunder_bond_graph *graph, uint32_t chunk)
{
    return &graph->materials[graph->chunks[chunk].material];
}

static inline void strengthen_bond(sunder_bond_graph *graph, uint32_t bond, float factor)
{
    graph->faces[bond].strengthening = factor;
    graph->bonds[bond].capacity = clamp_to_float((double)graph->bonds[bond].capacity * factor);
}

// The moments of a chunk's mass about `origin`.
static inline moments chunk_moments(const graph_chunk *chunk, dvec3 origin)
{
    dvec3 arm = sub(chunk->centre, origin);
    return (moments){chunk->mass, scale(arm, chunk->mass), tensor_add_outer(chunk->second, arm, chunk->mass)};
}

// Copies a caller's desc, and checks all that it points to but the materials.
sunder_result su_check_graph_desc(sunder_context *context, const sunder_bond_graph_desc *desc);
sunder_result su_check_safety_factor(sunder_context *context, double factor);
sunder_chunk su_given_chunk(const sunder_bond_graph_desc *desc, uint32_t index);
sunder_bond su_given_bond(const sunder_bond_graph_desc *desc, uint32_t index);

// These fill in one record. A bond's chunks must be there.
void su_set_chunk(sunder_bond_graph *graph, uint32_t index, const sunder_chunk *given);
void su_set_bond(sunder_bond_graph *graph, uint32_t index, const sunder_bond *given);

// `data` is the graph.
box_function su_bond_bounds;

// Solves the intact graph, and strengthens what would not stand.
sunder_result su_solve_intact(sunder_context *context, sunder_bond_graph *graph, double safety_factor);

#endif
