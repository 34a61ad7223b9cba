// The triangles of one material while they are being repaired, and the steps of that repair in order.
#pragma once

#include "base/sets.h"
#include "base/tasks.h"
#include "geometry/sheet.h"
#include "geometry/solid.h"
#include "geometry/weld.h"

enum {
    TRIANGLE_FLIPPED = 1,
    TRIANGLE_TWO_SIDED = 2, // A copy that faced the other way was removed.
    TRIANGLE_REMOVED = 4,
    TRIANGLE_ADDED = 8,
    TRIANGLE_DRAWN_FROM_BEHIND = 16 // Its render material is double-sided.
};

#define OPACITY_BIT(name) (1u << SUNDER_OPACITY_##name)

// One connected surface.
typedef struct shell {
    box bounds;
    dvec3 apex; // This and the volume and areas are as in a shell_measure.
    double volume, area, two_sided_area;
    uint32_t open_edges;
    uint32_t opacities; // A bit for each sunder_opacity that its triangles have.
    uint32_t body;      // The shell around it if it is a cavity, else its own index. NONE once dropped.
} shell;

typedef struct repair_mesh {
    sunder_context *context;
    arena *memory;
    sunder_solid *solid; // The output. Every step reads its layout and adds to its report.
    const sunder_solid_desc *desc;
    uint32_t material;
    bool trusted; // The input was a solid before, so nothing is removed, moved or flipped.

    box bounds;
    dvec3_array positions;
    float_array attributes; // In the solid's layout. A missing normal is zero.
    triangle_array triangles;
    ARRAY(uint8_t) flags;   // TRIANGLE_ bits for each triangle.
    index_array edge_rings; // For each half-edge, the next one on the same edge, as a circular list.
    index_array twins;      // For each half-edge, the opposite one in its shell; NONE on an open edge.
    uint32_t boundary_edges, nonmanifold_edges;
    uint32_t disagreeing_edges; // Edges whose two triangles have opposite windings.
    ARRAY(shell) shells;
    groups shell_triangles;
    triangle_array removed_backs; // Of two-sided triangles.
    box_tree back_tree;           // Over those, once it is needed.
} repair_mesh;

// Loads the checked meshes that the values of `chosen` index, and welds equal positions. `formats` has an
// index for each mesh.
sunder_result su_gather_meshes(repair_mesh *mesh, sunder_mesh *meshes, const uint32_t *formats,
                               const key_value *chosen, uint32_t chosen_count);
sunder_result su_remove_duplicate_triangles(repair_mesh *mesh);
// Welds open edges that nearly meet, and splits them at T-junctions.
sunder_result su_close_cracks(repair_mesh *mesh);
// Welds open edges of different formats that run along each other, across wider cracks.
sunder_result su_weld_seams(repair_mesh *mesh);
// Makes windings agree, sets `twins` and `shells`, and frees `edge_rings`.
sunder_result su_find_shells(repair_mesh *mesh);
// Caps, bridges or thickens every open shell. It takes the meshes of all materials at once.
sunder_result su_close_shells(repair_mesh *meshes, uint32_t count);
// Marks each inward-facing shell as a cavity, or else flips it.
sunder_result su_nest_shells(repair_mesh *mesh);
// Gives each two-sided triangle that was flipped the look of the back that it lost.
sunder_result su_restore_flipped_looks(repair_mesh *mesh);
// Moves the repaired triangles into the solid.
sunder_result su_append_material_group(repair_mesh *mesh);

// Writes the final attributes and the nudges of a material group that was just appended.
sunder_result su_finish_vertices(repair_mesh *mesh, const material_group *group, const uint8_t *flags);

// Drops triangles that are marked as removed or repeat a vertex, and rebuilds `edge_rings`.
sunder_result su_link_edges(repair_mesh *mesh);

// Returns the pseudo-angle of a half-edge's triangle around the edge, from 0 to 4 for a full turn. It grows
// counter-clockwise about the direction from the edge's lower vertex to its higher.
double su_angle_around_edge(const repair_mesh *mesh, uint32_t half_edge);

// Appends a triangle. If the mesh has twins yet, those of the new triangle are NONE.
sunder_result su_add_triangle(repair_mesh *mesh, solid_triangle triangle, uint8_t flags);
// Appends a triangle without attributes. It has the interior material until it is given a look.
sunder_result su_add_interior_triangle(repair_mesh *mesh, uint32_t a, uint32_t b, uint32_t c,
                                       uint32_t shell_index);

// Marks the back of a two-sided triangle as removed, and keeps its look.
sunder_result su_remove_back(repair_mesh *mesh, uint32_t triangle);

// Makes each triangle use the `targets` of its vertices. The caller must update `edge_rings`.
void su_replace_vertices(repair_mesh *mesh, const uint32_t *targets);

// Reverses the winding. Half-edges 0 and 2 trade places; the caller must update `edge_rings` and `twins`.
void su_flip_triangle(repair_mesh *mesh, uint32_t triangle);

// Groups triangles by shell and measures each shell.
sunder_result su_measure_shells(repair_mesh *mesh);

static inline uint32_t triangle_opacity(const repair_mesh *mesh, uint32_t triangle)
{
    return format_at(&mesh->solid->formats, mesh->triangles.items[triangle].format).opacity;
}

static inline void load_repair_triangle(const repair_mesh *mesh, uint32_t triangle, dvec3 corners[3])
{
    load_corners(mesh->positions.items, mesh->triangles.items[triangle].vertices, corners);
}

static inline uint32_t start_vertex(const repair_mesh *mesh, uint32_t half_edge)
{
    return half_edge_start(mesh->triangles.items, half_edge);
}

static inline uint32_t end_vertex(const repair_mesh *mesh, uint32_t half_edge)
{
    return half_edge_end(mesh->triangles.items, half_edge);
}

static inline uint32_t opposite_vertex(const repair_mesh *mesh, uint32_t half_edge)
{
    return start_vertex(mesh, previous_half_edge(half_edge));
}

static inline bool runs_to_higher_vertex(const repair_mesh *mesh, uint32_t half_edge)
{
    return start_vertex(mesh, half_edge) < end_vertex(mesh, half_edge);
}

// Returns the other half-edge on an edge that has exactly two, or else NONE.
static inline uint32_t manifold_partner(const repair_mesh *mesh, uint32_t half_edge)
{
    uint32_t other = mesh->edge_rings.items[half_edge];
    return other != half_edge && mesh->edge_rings.items[other] == half_edge ? other : NONE;
}

static inline void set_twins(repair_mesh *mesh, uint32_t a, uint32_t b)
{
    mesh->twins.items[a] = b;
    mesh->twins.items[b] = a;
}

// A triangle's normal, as long as twice its area.
static inline dvec3 repair_triangle_normal(const repair_mesh *mesh, uint32_t triangle)
{
    return triangle_normal(mesh->positions.items, &mesh->triangles.items[triangle]);
}

// The signed volume between a triangle and a point.
static inline double cone_volume(const repair_mesh *mesh, uint32_t triangle, dvec3 apex)
{
    dvec3 corner = mesh->positions.items[mesh->triangles.items[triangle].vertices[0]];
    return dot(repair_triangle_normal(mesh, triangle), sub(corner, apex)) / 6;
}
