// One lot of a solid while it is being repaired, and the steps of that repair in order.
#ifndef SUNDER_GEOMETRY_REPAIR_DRAFT_H
#define SUNDER_GEOMETRY_REPAIR_DRAFT_H

#include "base/map.h"
#include "base/sort.h"
#include "base/tasks.h"
#include "geometry/sheet.h"
#include "geometry/solid.h"
#include "geometry/weld.h"

enum {
    TRIANGLE_FLIPPED = 1,
    TRIANGLE_TWO_SIDED = 2,
    TRIANGLE_REMOVED = 4
};

typedef struct shell {
    box bounds;
    double volume, area;
    uint32_t open_edges;
    uint32_t body; // The shell that it is a cavity of, or itself; NONE once it is dropped.
} shell;

typedef struct draft {
    sunder_context *context;
    arena *memory;
    sunder_solid *solid; // For its layout, looks and report; the last step appends to it.
    const sunder_solid_desc *desc;
    uint32_t material;
    bool sound; // It was a solid before, so nothing is removed, moved or turned.

    box bounds;
    dvec3_array positions;
    float_array attributes; // In the solid's layout. A missing normal is zero.
    triangle_array triangles;
    ARRAY(uint8_t) flags;
    index_array rings; // For each half-edge, the next one between the same vertices, in a circle.
    index_array twins; // NONE on an open edge.
    uint32_t boundary_edges, nonmanifold_edges, disagreeing_edges;
    ARRAY(shell) shells;
    groups shell_triangles;
} draft;

// Places the triangles of checked meshes, with equal positions welded. `looks` has one for each mesh.
sunder_result su_gather_meshes(draft *work, sunder_mesh *meshes, const uint32_t *looks,
                               const uint32_t *chosen, uint32_t chosen_count);
sunder_result su_remove_doubles(draft *work);
sunder_result su_mend_seams(draft *work);
sunder_result su_find_shells(draft *work);
sunder_result su_close_shells(draft *lots, uint32_t count);
sunder_result su_nest_shells(draft *work);
sunder_result su_append_lot(draft *work);

// Gives the corners of an appended lot their final attributes, and its vertices their nudges.
sunder_result su_shade_lot(draft *work, const solid_lot *lot, const uint8_t *flags);

// Drops triangles that are marked as removed or repeat a vertex, and builds `rings` afresh.
sunder_result su_link_edges(draft *work);

// Where a half-edge's triangle lies around its edge, from 0 to 4 for a full turn. The turn is
// counter-clockwise about the direction from the edge's lower vertex to its higher.
double su_angle_around_edge(const draft *work, uint32_t half_edge);

// Its twins are NONE, if the draft has twins yet.
sunder_result su_add_triangle(draft *work, solid_triangle triangle, uint8_t flags);
sunder_result su_add_interior_triangle(draft *work, uint32_t a, uint32_t b, uint32_t c, uint32_t shell_index);

// Reverses the winding. Half-edges 0 and 2 trade places; `rings` and `twins` are left to the caller.
void su_flip_triangle(draft *work, uint32_t triangle);

// Groups triangles by shell and measures each shell.
sunder_result su_measure_shells(draft *work);

// Adds a back and a rim to a shell, not yet twinned. `back_of` has an entry for each vertex, NONE at first.
sunder_result su_thicken(draft *work, uint32_t shell_index, const index_array *rim, uint32_t *back_of);

// A thickened sheet, which may turn out to sit in a hole of another lot.
typedef struct inlay {
    const draft *owner;
    uint32_t first_added, end_added, rim_edges;
    uint32_t visit, shared_edges; // With the rim that is being lined.
} inlay;

typedef struct inlays {
    ARRAY(inlay) sheets;
    map by_edge;
    welder vertices;
    uint32_t visits;
} inlays;

// Records a sheet that was just thickened.
sunder_result su_offer_inlay(inlays *known, const draft *work, const index_array *rim, uint32_t first_added);

// Adds triangles, not yet twinned, behind each sheet that sits in one of a shell's holes.
sunder_result su_line_holes(inlays *known, draft *work, uint32_t shell_index, const index_array *rim);

// Whether a half-edge runs from its lower vertex to its higher.
static inline bool runs_up(const draft *work, uint32_t half_edge)
{
    return start_of(work->triangles.items, half_edge) < end_of(work->triangles.items, half_edge);
}

// The one other half-edge on an edge that has exactly two, or NONE.
static inline uint32_t only_partner(const draft *work, uint32_t half_edge)
{
    uint32_t other = work->rings.items[half_edge];
    return other != half_edge && work->rings.items[other] == half_edge ? other : NONE;
}

static inline void set_twins(draft *work, uint32_t a, uint32_t b)
{
    work->twins.items[a] = b;
    work->twins.items[b] = a;
}

static inline dvec3 draft_normal(const draft *work, uint32_t triangle)
{
    return triangle_normal(work->positions.items, &work->triangles.items[triangle]);
}

// The signed volume between a triangle and a point.
static inline double cone_volume(const draft *work, uint32_t triangle, dvec3 apex)
{
    dvec3 corner = work->positions.items[work->triangles.items[triangle].vertices[0]];
    return dot(draft_normal(work, triangle), sub(corner, apex)) / 6;
}

// Close to the angle at a triangle's corner, without a call to acos.
// Normals weighted so do not depend on how a face is triangulated.
static inline double corner_weight(const dvec3 corners[3], int k)
{
    dvec3 u = normalize(sub(corners[(k + 1) % 3], corners[k])),
          v = normalize(sub(corners[(k + 2) % 3], corners[k]));
    double chord = length(sub(u, v));
    return chord * (1 + chord * chord / 18);
}

static inline bool encloses_nothing(const shell *measured, double volume)
{
    return is_flat_shell(measured->bounds, measured->area, volume);
}

#endif
