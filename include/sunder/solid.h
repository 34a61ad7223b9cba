/// A solid is a model that is welded, repaired and closed, ready to be fractured any number of times.
///
/// It is immutable, keeps no pointer into its input, and may be used by many threads at once.
#ifndef SUNDER_SOLID_H
#define SUNDER_SOLID_H

#include "context.h"
#include "mesh.h"

/// A repaired model. Make one with sunder_solid_create().
typedef struct sunder_solid sunder_solid;

/// Options for repair. Start from sunder_solid_desc_default().
typedef struct sunder_solid_desc {
    /// The thickness in metres that is added behind a sheet, which is a surface that encloses nothing. With
    /// 0, the default, it is 1% of the model's longest side, and at most a tenth of the sheet's or of a
    /// strip's width; a see-through sheet gets at most 4 mm, and a cut-out one 0.2 mm.
    float thickness;
    /// Where a mesh has no normals, edges that bend by more than this stay hard. In radians, from 0 to pi; 30
    /// degrees by default.
    float crease_angle;
} sunder_solid_desc;

/// Returns the default options, which are given beside each field.
SUNDER_API sunder_solid_desc sunder_solid_desc_default(void);

/// What was wrong with the input, and what was done about it.
typedef struct sunder_solid_info {
    uint32_t source_triangles;
    uint32_t shells;             ///< Connected surfaces after repair, cavities included.
    uint32_t boundary_edges;     ///< Edges with one triangle, once equal positions are welded.
    uint32_t nonmanifold_edges;  ///< Edges with more than two triangles.
    uint32_t empty_triangles;    ///< Removed because they were only a point or a line.
    uint32_t doubled_triangles;  ///< Removed because they were copies or backs of others.
    uint32_t flipped_triangles;  ///< Flipped to agree with their neighbours.
    uint32_t welded_vertices;    ///< Moved very slightly to close a crack.
    uint32_t stitched_junctions; ///< Vertices in the middle of an open edge, now joined to it.
    uint32_t closed_holes;       ///< Holes that were capped or bridged, around something solid.
    uint32_t thickened_sheets;   ///< Open shells that were given a back and a rim.
    uint32_t turned_shells;      ///< Shells that were inside out, and were flipped.
    uint32_t cavities;           ///< Shells that face inwards inside another shell.
    uint32_t added_triangles;    ///< In closed holes, and the backs and rims of sheets.
    double source_area;          ///< Of all input triangles, in square metres.
    double outer_area;           ///< Of the source triangles that remain.
    double volume;               ///< In cubic metres. It is a sum over shells, so overlaps count twice.
    sunder_box bounds;           ///< Of the input, in the model's space.
    double added_area;           ///< Of the added triangles that have the look of the surface beside them.
} sunder_solid_info;

/// Merges the meshes and repairs them. Meshes of different `material` stay separate solids that touch. `desc`
/// may be NULL for the defaults. The caller destroys the solid with sunder_solid_destroy().
///
/// Fails with SUNDER_INVALID_ARGUMENT if an index or an option is out of range, a value is not finite, there
/// is no area or over 50 million triangles, or the model is too small for its distance from the origin.
SUNDER_API sunder_result sunder_solid_create(sunder_context *context, const sunder_mesh *meshes,
                                             uint32_t mesh_count, const sunder_solid_desc *desc,
                                             sunder_solid **solid);

/// Frees a solid and its info. Does nothing for NULL.
SUNDER_API void sunder_solid_destroy(sunder_solid *solid);

/// Returns the report of the repair, which lives as long as the solid. Returns NULL for NULL.
SUNDER_API const sunder_solid_info *sunder_solid_get_info(const sunder_solid *solid);

/// For importers: splits a face, which may be concave, into `count - 2` triangles that keep its winding.
/// `indices` needs `3 * (count - 2)` elements, and receives indices into `corners`. Fails with
/// SUNDER_INVALID_ARGUMENT if there are fewer than three corners, or one is not finite.
SUNDER_API sunder_result sunder_triangulate_face(sunder_context *context, const sunder_vec3 *corners,
                                                 uint32_t count, uint32_t *indices);

#endif
