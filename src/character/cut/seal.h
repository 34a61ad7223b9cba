// Finds and closes the openings of a posed mesh, because only closed skin can be cut.
#pragma once

#include "character/cut/posed_mesh.h"
#include "geometry/capper.h"
#include "geometry/loops.h"

// The section of the triangles that only close a shell, and of what a cut leaves of them.
#define SEAL_SECTION (NONE - 1)

// The range of triangles that closes one hole.
typedef struct hole_cap {
    uint32_t first, end;
} hole_cap;

// The scratch memory of one cut.
typedef struct mesh_sealer {
    posed_mesh *mesh;
    loop_finder border;
    loop_capper capper;
    ARRAY(hole_cap) caps; // Those that su_seal_shells() has added.
    // A sleeve is a sheet that bones run through by two holes. It may be closed at those, and not by a back.
    bool closes_sleeves;
    map sleeves;         // The welds of those that were.
    uint32_t first_seal; // No earlier triangle is a seal.
} mesh_sealer;

static inline mesh_sealer make_mesh_sealer(posed_mesh *mesh)
{
    return (mesh_sealer){mesh, .border.memory = mesh->memory, .capper.polygon.memory = mesh->memory,
                         .first_seal = NONE};
}

// The shells of a mesh, which are its connected surfaces.
typedef struct skin_shells {
    uint32_t *roots;          // For each vertex, the lowest weld of its shell.
    uint32_t *numbers, count; // For each vertex, its shell's number below the count, or NONE.
} skin_shells;

// Finds all shells, and numbers only those that these vertices are on.
sunder_result su_find_skin_shells(const posed_mesh *mesh, const index_array *vertices, skin_shells *shells);
// Finds the boundary loops of some triangles, and leaves them in `border`, labelled with vertices.
sunder_result su_find_openings(mesh_sealer *sealer, const index_array *triangles);
// Triangulates one of those loops into `capper.polygon`, in the loop's own winding, and gives its normal.
sunder_result su_triangulate_opening(mesh_sealer *sealer, uint32_t loop, dvec3 *normal);
// Closes the shells that these vertices are on.
sunder_result su_seal_shells(mesh_sealer *sealer, const index_array *vertices);
// hidden_fillings.c. Makes muscle of each hole's filling that has vertices on both sides of a blade and that
// other skin hides, so that the pieces have no open edge along their caps.
sunder_result su_keep_hidden_fillings(const mesh_sealer *sealer);
// Removes the triangles that su_seal_shells() has added, and their parts.
void su_remove_seals(const mesh_sealer *sealer);
