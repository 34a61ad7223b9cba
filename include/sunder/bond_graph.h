/// A bond graph is what any number of structures share: chunks, the bonds between them, and the stress that
/// they bear while intact. It comes from a breakable, or from your own arrays.
///
/// It is immutable and may be used by many threads at once.
#ifndef SUNDER_BOND_GRAPH_H
#define SUNDER_BOND_GRAPH_H

#include "material.h"

/// The chunk `b` of a bond that anchors its chunk `a` to the ground.
#define SUNDER_GROUND UINT32_MAX

/// The most corners in a bond's outline.
#define SUNDER_MAX_OUTLINE_POINTS 8

/// The chunks and bonds of a model, ready for structures to be made from.
typedef struct sunder_bond_graph sunder_bond_graph;

/// One closed piece. Its vertices and colliders are relative to `centre`.
typedef struct sunder_chunk {
    sunder_dvec3 centre;   ///< Of mass, in the model's space.
    sunder_tensor inertia; ///< About the centre, in kg m^2.
    double mass;           ///< In kg.
    double volume;         ///< In m^3. Where shells overlap, it is counted once.
    uint32_t material;
    uint32_t site;                         ///< The site whose cell holds most of it.
    uint32_t first_section, section_count; ///< Its meshes in a breakable.
    uint32_t first_collider, collider_count;
    sunder_vec3 grain; ///< The unit direction of its fibres if it is wood or a splinter; otherwise zero.
} sunder_chunk;

/// Where a bond came from.
typedef enum sunder_bond_kind {
    SUNDER_BOND_CUT = 0,     ///< A face that the fracture made.
    SUNDER_BOND_CONTACT = 1, ///< Where separate shells touch or overlap.
    SUNDER_BOND_TIE = 2,     ///< A nominal face that holds a floating shell to its nearest neighbour.
    SUNDER_BOND_ANCHOR = 3   ///< Outer surface held by the ground.
} sunder_bond_kind;

/// The face that two chunks share. Two chunks have at most one bond; a chunk has one anchor a side.
typedef struct sunder_bond {
    sunder_dvec3 centroid;
    sunder_tensor second_moments; ///< The integrals of xx, xy and so on over the face, about the centroid.
    double area;                  ///< In m^2.
    sunder_vec3 normal;           ///< From `a` to `b`.
    /// The corners of the face's convex outline, in order and relative to the centroid. Of a longer
    /// outline, those that keep the most of its area.
    sunder_vec3 outline[SUNDER_MAX_OUTLINE_POINTS];
    uint32_t outline_count;
    uint32_t a, b; ///< Chunks, with `a` below `b`. For an anchor, `b` is SUNDER_GROUND.
    uint32_t kind; ///< A sunder_bond_kind.
} sunder_bond;

/// The chunks, bonds and materials of a graph. Strides are in bytes.
typedef struct sunder_bond_graph_desc {
    /// A chunk needs `centre`, `mass` and `material`. Without a volume it has its material's density, and
    /// without an inertia it is a cube.
    const sunder_chunk *chunks;
    uint32_t chunk_count, chunk_stride;

    /// A bond needs `a`, `b`, `centroid` and `area`. Chunks may come in either order and share several bonds.
    /// Without a normal it faces from centre to centre, without second moments it is a square, and without
    /// an outline it is the rectangle that has those moments.
    const sunder_bond *bonds;
    uint32_t bond_count, bond_stride;

    const sunder_material *materials; ///< With none, all is concrete.
    uint32_t material_count;

    /// What the intact model must stand under, in its own space; (0, -9.81, 0) by default.
    sunder_dvec3 gravity;
    /// Bonds that could not bear this many times their intact stress are strengthened until they can.
    /// 3 by default; 0 leaves every bond at its material's strength.
    double safety_factor;
    /// True by default. Without it nothing is solved or strengthened, and structures only take damage.
    bool stress;
} sunder_bond_graph_desc;

/// Returns a desc with no chunks, packed strides, Earth's gravity, stress, and a safety factor of 3.
SUNDER_API sunder_bond_graph_desc sunder_bond_graph_desc_default(void);

/// Copies its input and, with `stress`, solves the intact model to full accuracy. Chunks and bonds keep their
/// indices. Fails with SUNDER_INVALID_ARGUMENT, naming the chunk or bond, on a bad value.
SUNDER_API sunder_result sunder_bond_graph_create(sunder_context *context, const sunder_bond_graph_desc *desc,
                                                  sunder_bond_graph **graph);

/// Frees a graph. Destroy its structures first. Accepts NULL.
SUNDER_API void sunder_bond_graph_destroy(sunder_bond_graph *graph);

/// The size of a graph, and how its intact model bears its own weight.
typedef struct sunder_bond_graph_info {
    uint32_t chunk_count;
    uint32_t bond_count; ///< Anchors included.
    uint32_t anchor_count;
    uint32_t free_chunk_count; ///< Those with no path to an anchor.
    double mass;

    bool solved; ///< False without `stress`, or if the solver gave up, which it warns of.
    /// The highest stress in an intact bond, as a fraction of its strength. Above 1 it would break.
    double highest_usage;
    uint32_t strengthened_count;  ///< The bonds that the safety factor strengthened.
    double highest_strengthening; ///< 1 if no bond needed any.

    uint64_t hash; ///< Of the chunks, bonds, materials, gravity and safety factor. Snapshots carry it.
} sunder_bond_graph_info;

/// Returns the graph's info, which never changes and lives as long as the graph.
SUNDER_API const sunder_bond_graph_info *sunder_bond_graph_get_info(const sunder_bond_graph *graph);

#endif
