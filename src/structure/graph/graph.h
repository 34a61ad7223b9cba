// The internal layout of a bond graph.
#pragma once

#include "base/box_tree.h"
#include "base/context.h"
#include "math/moments.h"
#include "structure/graph/face.h"

// The most chunks, and the most bonds, in one graph.
#define MAX_GRAPH_COUNT 0x3fffffffu

typedef struct graph_chunk {
    dvec3 centre;
    double mass;
    tensor second;      // Moments of mass about the centre.
    float size;         // The edge of a cube of its volume.
    float modulus;      // Young's.
    uint32_t component; // Its connected component in the intact graph.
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

typedef struct graph_component {
    uint32_t chunk; // Its lowest chunk.
    bool anchored;
} graph_component;

struct sunder_bond_graph {
    arena memory;
    sunder_bond_graph_info info;
    graph_chunk *chunks;
    graph_bond *bonds;
    bond_face *faces;
    sunder_material *materials;
    // Each chunk's range of `neighbours`. It lists every bond that the chunk has ever had, by rising index.
    uint32_t *first_neighbour, *end_neighbour;
    neighbour *neighbours;
    ARRAY(graph_component) components;
    uint32_t initial_island_count; // One for each free component, and one for all the anchored ones.
    box_tree tree;                 // Over each bond's centroid and its chunks' centres.

    // These are NULL without stress.
    stiffness *springs;
    bond_force *intact_forces;
    dvec3 gravity;
    double intact_usage; // The highest usage of an intact bond, after strengthening.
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

static inline bool is_nailed_bond(const sunder_bond_graph *graph, uint32_t bond)
{
    const graph_bond *ends = &graph->bonds[bond];
    return su_is_nailed_joint(&graph->faces[bond], material_of(graph, ends->a),
                              ends->b == SUNDER_GROUND ? NULL : material_of(graph, ends->b));
}

static inline void set_bond_strength(sunder_bond_graph *graph, uint32_t bond, double area, stresses strength)
{
    graph->faces[bond].strength = strength;
    graph->bonds[bond].capacity =
        clamp_to_float(maximum(area * minimum(strength.tension, strength.shear), FLT_MIN));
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

// Checks a caller's desc and its chunks and bonds, but not its materials.
sunder_result su_check_graph_desc(sunder_context *context, const sunder_bond_graph_desc *desc);
sunder_result su_check_safety_factor(sunder_context *context, double factor);
// These two read one record of a desc's strided arrays.
sunder_chunk su_desc_chunk(const sunder_bond_graph_desc *desc, uint32_t index);
sunder_bond su_desc_bond(const sunder_bond_graph_desc *desc, uint32_t index);

// Converts a caller's chunk to the graph's record at `index`.
void su_set_chunk(sunder_bond_graph *graph, uint32_t index, const sunder_chunk *chunk);
// Converts a caller's bond to the graph's records at `index`. Its chunks must already be set.
void su_set_bond(sunder_bond_graph *graph, uint32_t index, const sunder_bond *bond);

// The box around a bond's centroid and its chunks' centres. `data` is the graph.
box_function su_bond_bounds;

// Fills in an empty graph from a checked desc, all but its intact forces and strengthening.
sunder_result su_build_graph(sunder_context *context, arena *scratch, const sunder_bond_graph_desc *desc,
                             sunder_bond_graph *graph);
