// The inside of a bond graph.
#ifndef SUNDER_STRUCTURE_GRAPH_H
#define SUNDER_STRUCTURE_GRAPH_H

#include "base/box_tree.h"
#include "base/context.h"
#include "base/moments.h"
#include "structure/face.h"

typedef struct graph_chunk {
    dvec3 centre;
    double mass;
    tensor second; // Moments of mass about the centre.
    float size;    // The edge of a cube of its volume.
    float modulus;
    uint32_t part; // The connected part of the intact graph that it is in.
    bool unbreakable;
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
    uint32_t *first_neighbour; // For each chunk, and one more.
    neighbour *neighbours;
    ARRAY(graph_part) parts;
    box_tree tree; // Over each bond's centroid and its chunks' centres.

    // These are NULL without stress.
    face *faces;
    stiffness *springs;
    bond_force *intact_forces;
    dvec3 gravity;
    double intact_usage; // The highest, after strengthening.
};

#define FOR_NEIGHBOURS(next, graph, of)                                                \
    for (const neighbour *(next) = (graph)->neighbours + (graph)->first_neighbour[of]; \
         (next) < (graph)->neighbours + (graph)->first_neighbour[(of) + 1]; (next)++)

static inline uint32_t neighbour_count(const sunder_bond_graph *graph, uint32_t chunk)
{
    return graph->first_neighbour[chunk + 1] - graph->first_neighbour[chunk];
}

// The moments of a chunk's mass about `origin`.
static inline moments chunk_moments(const graph_chunk *chunk, dvec3 origin)
{
    dvec3 arm = sub(chunk->centre, origin);
    return (moments){chunk->mass, scale(arm, chunk->mass), tensor_add_outer(chunk->second, arm, chunk->mass)};
}

// Copies a caller's desc, and checks all that it points to but the materials.
sunder_result su_read_graph_desc(sunder_context *context, const sunder_bond_graph_desc *given,
                                 sunder_bond_graph_desc *desc);
sunder_result su_check_safety_factor(sunder_context *context, double factor);
sunder_chunk su_given_chunk(const sunder_bond_graph_desc *desc, uint32_t index);
sunder_bond su_given_bond(const sunder_bond_graph_desc *desc, uint32_t index);

// Solves the intact graph, and strengthens what would not stand.
sunder_result su_solve_intact(sunder_context *context, sunder_bond_graph *graph, double safety_factor);

#endif
