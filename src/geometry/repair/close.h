// The parts of closing open shells: tracing holes, probing behind shells, thickening, and the looks of what
// is added.
#pragma once

#include "geometry/repair/repair_mesh.h"

// Keeps its buffers from one shell to the next.
typedef struct hole_tracer {
    index_array rim; // The open half-edges that are to be closed.
    map unpaired, traced;
    loop_capper holes;
} hole_tracer;

// Appends a shell's open half-edges to `rim`.
sunder_result su_list_open_edges(hole_tracer *tracer, const repair_mesh *mesh, uint32_t shell_index);
// Chains `rim` into the loops of `holes`. A point's id is its vertex.
sunder_result su_trace_holes(hole_tracer *tracer, const repair_mesh *mesh);
// Adds the triangles in `holes` to a shell, with twins and a look.
sunder_result su_add_hole_caps(hole_tracer *tracer, repair_mesh *mesh, uint32_t shell_index);
// Twins the half-edges from triangle `first_added` on with each other and with `rim`.
sunder_result su_twin_added_edges(hole_tracer *tracer, repair_mesh *mesh, uint32_t first_added);

typedef struct triangle_reference {
    const repair_mesh *mesh;
    uint32_t triangle;
} triangle_reference;

// Casts rays at the opaque source triangles of all materials. Zero it, and set `meshes` and `mesh_count`.
typedef struct ray_caster {
    const repair_mesh *meshes;
    uint32_t mesh_count;
    ARRAY(triangle_reference) triangles; // Listed on first use.
    box_tree tree;
} ray_caster;

// What lies behind an open shell, as rays find it that leave its back at right angles. A surface faces a ray
// away if the ray meets its back. Shares are of all the rays.
typedef struct shell_probe {
    // The other open shell of its material that most rays meet, nearby and facing away; or NONE.
    uint32_t partner;
    double partner_share;
    // The share of the rays that meet any open shell nearby that faces away, and the least and greatest
    // distance to one.
    double backed_share, least_gap, greatest_gap;
    double clearance;       // A quarter of the rays pass out through some surface within this distance.
    double least_clearance; // A few of the rays do so within this distance.
    bool has_facing_sides;  // It is slender, and two of its own sides are parallel and face apart.
    double covered_share;   // Of the rays that meet any surface within the given `depth`.
} shell_probe;

sunder_result su_probe_behind_shell(ray_caster *caster, const repair_mesh *mesh, uint32_t shell_index,
                                    double depth, shell_probe *probe);

// What rays find at the caps of holes. These are areas.
typedef struct cap_probe {
    double area;
    double exposed; // It can be seen from outside the model.
    // The parts of what is exposed that have a surface behind them, that would hide the front of one, and
    // that face up.
    double backed, hiding, upward;
    double coincident; // It lies on a face of its own shell, with nothing between them.
} cap_probe;

// Probes a range of the corners of `holes`, which are those of a shell.
sunder_result su_probe_caps(ray_caster *caster, const repair_mesh *mesh, uint32_t shell_index,
                            const loop_capper *holes, uint32_t first, uint32_t count, cap_probe *probe);

// The thickness of a sheet, whose back must not break through what `probe` found behind it.
double su_choose_thickness(const repair_mesh *mesh, uint32_t shell_index, const index_array *rim,
                           const shell_probe *probe);

// Appends a back and a rim to a sheet, without twins. `rim` lists its open half-edges. `back_of` maps each
// vertex to its copy on the back, and starts as NONE.
sunder_result su_thicken_sheet(repair_mesh *mesh, uint32_t shell_index, const index_array *rim,
                               double thickness, uint32_t *back_of);

// Each of these gives added triangles their formats and attributes.
sunder_result su_give_interior_look(repair_mesh *mesh, uint32_t triangle, sunder_opacity opacity);
// `back` has the corners of `front` in the order 0, 2, 1.
sunder_result su_give_back_look(repair_mesh *mesh, uint32_t back, uint32_t front);
// The two triangles from `first` on lead from an open half-edge to the back.
sunder_result su_give_rim_look(repair_mesh *mesh, uint32_t first, uint32_t half_edge);
// The triangles from `first` on close holes, and have their twins.
sunder_result su_give_cap_looks(repair_mesh *mesh, uint32_t first);

// A thickened sheet, which may turn out to sit in a hole of another material.
typedef struct inlay {
    const repair_mesh *owner;
    uint32_t first_added, end_added; // The triangles of its back and rim.
    uint32_t rim_edges;
    uint32_t visit, shared_edges; // The last shell that met it, and how many edges they share.
} inlay;

typedef struct inlay_set {
    ARRAY(inlay) sheets;
    map by_edge;
    welder vertices;
    uint32_t visits;
} inlay_set;

// Records a sheet that was just thickened.
sunder_result su_register_inlay(inlay_set *inlays, const repair_mesh *mesh, const index_array *rim,
                                uint32_t first_added);

// Appends a recess, without twins, behind each sheet that sits in one of a shell's holes.
sunder_result su_add_inlay_recesses(inlay_set *inlays, repair_mesh *mesh, uint32_t shell_index,
                                    const index_array *rim);
