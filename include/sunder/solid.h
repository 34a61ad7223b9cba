/// A solid is a model welded, repaired and closed: ready to be fractured any number of times.
///
/// It is immutable, keeps no pointer into its input, and may be used by many threads at once.
#ifndef SUNDER_SOLID_H
#define SUNDER_SOLID_H

#include "context.h"
#include "mesh.h"

typedef struct sunder_solid sunder_solid;

typedef struct sunder_solid_desc {
    /// Added behind surfaces that enclose nothing. With 0, it is 1% of the model's longest side, and at
    /// most a tenth of the sheet's.
    float thickness;
    /// Where a mesh has no normals, edges sharper than this stay hard. 30 degrees by default.
    float crease_angle;
} sunder_solid_desc;

SUNDER_API sunder_solid_desc sunder_solid_desc_default(void);

/// What was wrong with the input, and what was done about it.
typedef struct sunder_solid_info {
    uint32_t source_triangles;
    uint32_t shells;             ///< Connected surfaces after repair, cavities included.
    uint32_t boundary_edges;     ///< Edges with one triangle, once equal positions are welded.
    uint32_t nonmanifold_edges;  ///< Edges with more than two.
    uint32_t empty_triangles;    ///< Removed, being only a point or a line.
    uint32_t doubled_triangles;  ///< Removed, being copies or backs of others.
    uint32_t flipped_triangles;  ///< Turned to agree with their neighbours.
    uint32_t welded_vertices;    ///< Moved by a hair to shut a crack.
    uint32_t stitched_junctions; ///< Vertices in the middle of an open edge, now joined to it.
    uint32_t closed_holes;
    uint32_t thickened_sheets;
    uint32_t turned_shells; ///< Were inside out.
    uint32_t cavities;
    uint32_t added_triangles; ///< In closed holes, and the backs and rims of sheets.
    double source_area;
    double outer_area; ///< Of the source triangles that remain.
    double volume;     ///< The sum over all shells, so overlaps count twice.
    sunder_box bounds;
} sunder_solid_info;

/// Merges the meshes and repairs them. Meshes of different `material` stay separate solids that touch.
/// `desc` may be NULL. Fails with SUNDER_INVALID_ARGUMENT if an index is out of range, a value is not
/// finite, or no triangle has any area.
SUNDER_API sunder_result sunder_solid_create(sunder_context *context, const sunder_mesh *meshes,
                                             uint32_t mesh_count, const sunder_solid_desc *desc,
                                             sunder_solid **solid);

SUNDER_API void sunder_solid_destroy(sunder_solid *solid);

/// Lives as long as the solid.
SUNDER_API const sunder_solid_info *sunder_solid_get_info(const sunder_solid *solid);

/// For importers: splits a face, which may be concave, into `count - 2` triangles that keep its winding.
/// Writes three indices into `corners` for each.
SUNDER_API sunder_result sunder_triangulate_face(sunder_context *context, const sunder_vec3 *corners,
                                                 uint32_t count, uint32_t *indices);

#endif
