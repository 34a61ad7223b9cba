// The marks of which generated damage levels consist.
//
// A mark is a ragged hole through every layer of a site's surface, as seen along the mark's normal. Each
// layer is cut along an outline of its own, and the hole's border is joined to rings of new faces. Those are
// a torn hem on a covering, and a cavity of tissue in the body. A closed shell so stays closed.
#pragma once

#include "base/random.h"
#include "character/bake/baker.h"
#include "geometry/ray_grid.h"

#define MARK_CORNERS 14

typedef enum mark_kind {
    MARK_GASH,
    MARK_CRATER,
    MARK_TO_BONE
} mark_kind;

// What a mark that goes to the bone shows.
typedef enum mark_bone {
    BONE_SHAFT,
    BONE_RIBS_ALONG, // They run along the mark.
    BONE_RIBS_ACROSS,
    BONE_SKULL
} mark_bone;

// A polygon in a mark's plane. It runs anticlockwise, and every corner is seen from the origin.
typedef struct mark_outline {
    dvec2 corners[MARK_CORNERS];
} mark_outline;

typedef struct damage_mark {
    mark_kind kind;
    mark_bone bone;
    dvec3 centre;    // On the body's surface.
    plane_axes axes; // The mark is longest along `u`.
    dvec2 radii;
    double depth;
    double floor;           // The height, below 0, under which the site's far side begins.
    uint32_t zone;          // It cuts no other.
    uint32_t body_covering; // The shell of a covering that stands for the body there, or NONE.
    bool is_dry;            // No body lies there.
    bool is_under_hair;
    bool is_plated;       // The covering that stands for the body is armour.
    mark_outline outline; // Of the hole in the body.
} damage_mark;

// A site's skin, while its levels are made.
typedef struct marked_skin {
    skin_mesh *mesh;
    tissue_palette tissues;
    map shared_edges; // Has SHARED_EDGE for the edges that other sites or zones have too. They stay whole.
    uint64_t *shell_borders; // For each shell, 0 if it is closed.
    dvec3 forward;           // The direction that the character faces.
    random_stream rng;
    face_array faces;         // Those of the present level.
    face_array others;        // The intact faces of other sites near this one.
    ARRAY(damage_mark) marks; // So far.
} marked_skin;

#define SHARED_EDGE (NONE - 1)

static inline uint64_t skin_edge_key(const skin_mesh *mesh, uint32_t from, uint32_t to)
{
    uint32_t a = mesh->vertices.items[from].point, b = mesh->vertices.items[to].point;
    return pair_key(min_u32(a, b), max_u32(a, b));
}

static inline bool is_shared_edge(const marked_skin *skin, uint32_t from, uint32_t to)
{
    return map_get(&skin->shared_edges, skin_edge_key(skin->mesh, from, to)) == SHARED_EDGE;
}

static inline dvec3 to_mark_space(const damage_mark *mark, dvec3 point)
{
    return to_axes_coords(&mark->axes, sub(point, mark->centre));
}

static inline dvec3 from_mark_space(const damage_mark *mark, dvec2 point, double height)
{
    return add_scaled(add(mark->centre, from_plane_coords(&mark->axes, point)), mark->axes.normal, height);
}

// placement.c

// Where on a site a mark should go.
typedef struct mark_request {
    mark_kind kind;
    dvec3 axis;   // Along the site's bone.
    double angle; // About that axis from the site's front, in radians.
    bool is_head;
    bool is_limb;     // No more than one site hangs on it.
    bool is_optional; // It is left out where it would be small or hidden.
} mark_request;

// Chooses a mark's place and shape. Returns false if the site has no room for it.
bool su_place_mark(marked_skin *skin, const mark_request *request, damage_mark *mark);

// outlines.c

// Returns an outline that lies up to `margin` outside another, by a random amount at each corner.
mark_outline su_widen_outline(const mark_outline *outline, double margin, random_stream *rng);
// Returns the distance from a point to an outline, negative inside. `corner` gets the nearer end of the
// nearest side.
double su_outline_distance(const mark_outline *outline, dvec2 point, uint32_t *corner);

// The same distance, for a point in a mark's space.
static inline double outline_distance(const mark_outline *outline, dvec3 point)
{
    uint32_t corner = 0;
    return su_outline_distance(outline, (dvec2){point.x, point.y}, &corner);
}

// Splits the faces above a mark's floor, so that none crosses an outline.
sunder_result su_split_at_outline(marked_skin *skin, const damage_mark *mark, const mark_outline *outline,
                                  face_array *faces);

// lining.c

// The hole that a mark has made in one layer.
typedef struct mark_hole {
    const damage_mark *mark;
    mark_outline outline;
    face_array border; // The removed faces at its border, each with that edge from its first corner.
    bool is_body;      // Otherwise it is in a covering.
    bool is_closed;    // So is the layer. A hole in an open covering gets no bottom.
} mark_hole;

// Adds the faces that line a hole to the skin.
sunder_result su_line_hole(marked_skin *skin, const mark_hole *hole);

// fragments.c

// Removes the small pieces that a mark has cut loose, or left over its hole. `removed` has the faces that it
// took away.
sunder_result su_remove_floating_fragments(marked_skin *skin, const damage_mark *mark,
                                           const face_array *removed);

// layers.c

// Cuts a mark into the skin, and adds it to the skin's marks.
sunder_result su_apply_mark(marked_skin *skin, const damage_mark *mark);
