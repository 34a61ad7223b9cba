// One cut into posed skin, and its steps in order.
//
// The skin is posed into a list of triangles, which are replaced as they are cut. What is then connected, or
// lies together, forms a heap: one heap is the new body, and each other a piece.
#ifndef SUNDER_CHARACTER_CUT_CARVING_H
#define SUNDER_CHARACTER_CUT_CARVING_H

#include "base/blade.h"
#include "base/job.h"
#include "base/sets.h"
#include "base/sort.h"
#include "character/bake/lineage.h"
#include "character/runtime/character.h"
#include "geometry/loops.h"
#include "geometry/triangulate.h"

// A vertex.
typedef struct skin_spot {
    uint32_t id;   // As in a lineage.
    uint32_t weld; // The first vertex at the same place.
    uint16_t site;
    uint8_t side; // Of the blade; 1 is its front.
} skin_spot;

// A triangle.
typedef struct shred {
    uint32_t corners[3];
    uint32_t section; // NONE once it is gone.
} shred;

// Vertices or triangles in a row that have something in common. Most of the skin is far from the cut, and is
// dealt with a row at a time.
typedef struct row {
    uint32_t key, first, end;
} row;

typedef ARRAY(row) row_array;

// The skin of one site.
typedef struct region {
    affine placed; // From its bulk's space to the model's.
    const bulk *body;
    box bounds;
    uint32_t parent, vertex_count;
    uint32_t kin;  // Regions that share this hold together where they overlap, and share their mass.
    uint8_t sides; // A bit for each that it has skin on.
    bool touched;  // The cut may have parted its skin.
    bool unjoined; // The cut has taken away its joint.
} region;

// What one heap has of one site.
typedef struct portion {
    uint32_t heap, site;
    bulk body;
} portion;

// The triangles that close one hole. They are dropped again unless one of them is cut.
typedef struct filling {
    uint32_t first, end;
} filling;

typedef struct carving {
    sunder_job job;
    sunder_context *context; // Of the call in progress.
    arena *memory;

    // What is cut, as it was when the job began. Points are in the model's space.
    sunder_character *target; // NULL for a limb, and then so is the asset.
    const sunder_character_asset *asset;
    uint32_t shape_version;
    uint32_t bone;       // Of a limb.
    flesh *source_flesh; // Or NULL, and then there are patches.
    const sunder_part *source;
    const uint32_t *source_welds;
    uint32_t weld_count;
    index_array patches;
    sunder_matrix *matrices, *palette;
    float *morph_weights;
    const sunder_vec3 *cloth[2];
    transform model;
    ARRAY(region) regions;
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    scar scars[SUNDER_MAX_WOUNDS + 1];
    uint32_t wound_count;

    // How. The blade of a wound runs across its limb, and only tells the sides apart.
    sunder_result (*cut)(struct carving *work);
    sunder_blade blade;
    sunder_wound wound;
    uint32_t severed; // A site, or NONE.
    sunder_kick kick;

    vertex_layout layout;
    double size;
    ARRAY(skin_spot) spots;
    ARRAY(sunder_vec3) positions, normals;
    float_array tangents;
    ARRAY(draft_vertex) fresh;
    ARRAY(shred) shreds;
    row_array spot_rows; // Those of the source, by site.
    row_array
        plain_rows;    // Triangles that lie on one site and one side of the blade, in one section; by site.
    index_array seams; // Vertices that are welded to one of another site.
    ARRAY(sunder_section) sections;
    ARRAY(filling) fillings;
    index_array parted; // Pairs of vertices that were on one shell.
    loop_finder border;
    triangulator polygon;

    // The outcome.
    bool has_cut, has_scar;
    uint32_t carved_scars; // A bit for each of the character's that is now geometry.
    uint32_t *heaps;       // For each vertex; NONE if it is unused.
    uint32_t heap_count, root_heap;
    ARRAY(portion) portions; // By heap.
    row_array vertex_rows,
        shred_rows; // By heap, and the latter then by section. Vertices' ids follow each other.
    groups heap_vertices, heap_shreds; // Of those rows.
    uint32_t *numbers;                 // Of each vertex within its heap.
    flesh *body;
} carving;

// job.c
sunder_result su_new_carving(sunder_context *context, sunder_result (*cut)(carving *), carving **made);
// The same, with a copy of a character as it stands.
sunder_result su_begin_carving(sunder_context *context, sunder_character *self,
                               sunder_result (*cut)(carving *), carving **made);
// Takes the memory that its character needs to apply it, and tells how much log it will take.
sunder_result su_prepare_carving(carving *work, size_t *log_bytes);
sunder_result su_check_wound(sunder_context *context, const sunder_wound *wound);

// How a piece leaves the cut, in the model's space.
typedef struct departure {
    dvec3 middle, outward;
    sunder_kick kick;
} departure;

departure su_departure_of(const carving *work, uint32_t heap);

// limbs.c
// The caller runs the job, places its pieces if it has changed anything, and destroys it if there is one.
sunder_result su_begin_limb_slice(sunder_context *context, const sunder_limb *limb, const transform *at,
                                  const sunder_blade *blade, carving **made);
// `motion` is that of the limb's centre.
const sunder_limb *su_place_limb_piece(const carving *work, uint32_t heap, spatial_vector motion,
                                       limb_slot *slot);

// skin.c
sunder_result su_pose_skin(carving *work);
// The section with this render material, which is added if there is none.
uint32_t su_section_for(carving *work, uint32_t render_material);
sunder_result su_copy_spot(carving *work, uint32_t like, uint32_t *made);
// It is posed on the straight line between the two, and welded to nothing.
sunder_result su_mix_spots(carving *work, uint32_t from, uint32_t to, double share, uint32_t *made);
// A copy that is posed at this point.
sunder_result su_move_spot(carving *work, uint32_t like, dvec3 point, uint32_t *made);
// A copy with the looks of an interior that faces this way.
sunder_result su_interior_spot(carving *work, uint32_t like, const plane_axes *facing, uint32_t *made);
// Takes a triangle away because it is cut.
void su_cut_shred(carving *work, uint32_t index);

// seal.c
// Sets over the vertices: a weld is in that of its shell.
sunder_result su_find_skin_shells(carving *work, uint32_t **shells);
// Leaves the loops around some triangles in `border`, labelled with vertices.
sunder_result su_find_openings(carving *work, const index_array *shreds);
// Leaves triangles that run as one of those loops does in `polygon`, and gives its normal.
sunder_result su_span_opening(carving *work, uint32_t loop, dvec3 *normal);
// Adds the triangles that close it.
sunder_result su_stop_opening(carving *work, uint32_t loop, uint32_t section);
// Closes the shells that these vertices are on.
sunder_result su_seal_shells(carving *work, const index_array *vertices);
void su_drop_unused_fillings(carving *work);

// The ways to cut: slice.c, wound.c and gouge.c, unjoint.c
sunder_result su_slice_skin(carving *work);
sunder_result su_wound_skin(carving *work);
// Takes out a wound that this map leads from.
sunder_result su_gouge(carving *work, const affine *placed, const scar *wound);
// This one also gives the heaps.
sunder_result su_unjoint(carving *work);

// heaps.c, rows.c, portions.c, outcome.c
sunder_result su_form_heaps(carving *work);
sunder_result su_sort_vertices(carving *work);
sunder_result su_sort_shreds(carving *work);
sunder_result su_measure_portions(carving *work);
sunder_result su_build_body(carving *work);
// 0 if the heap has no triangles.
size_t su_piece_bytes(const carving *work, uint32_t heap);
// It is placed as the model was, and has no motion or bone.
void su_build_piece(const carving *work, uint32_t heap, limb_slot *slot);

static inline dvec3 position_of_spot(const carving *work, uint32_t vertex)
{
    return to_dvec3(work->positions.items[vertex]);
}

static inline uint32_t weld_of(const carving *work, uint32_t vertex)
{
    return work->spots.items[vertex].weld;
}

static inline void load_shred(const carving *work, const shred *own, dvec3 corners[3])
{
    for (int k = 0; k < 3; k++)
        corners[k] = position_of_spot(work, own->corners[k]);
}

// Two of its corners are at one place, so it bounds nothing.
static inline bool is_pinched(const carving *work, const shred *own)
{
    uint32_t a = weld_of(work, own->corners[0]), b = weld_of(work, own->corners[1]),
             c = weld_of(work, own->corners[2]);
    return a == b || b == c || c == a;
}

static inline sunder_result add_shred(carving *work, uint32_t a, uint32_t b, uint32_t c, uint32_t in_section)
{
    return PUSH(work->memory, &work->shreds, (shred){{a, b, c}, in_section});
}

// Most triangles of a shell find their corners in one set already.
static inline void join_three(uint32_t *sets, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t x = sets[a], y = sets[b], z = sets[c], least = min_u32(x, min_u32(y, z));
    if (((x == least) | (x == a)) & ((y == least) | (y == b)) & ((z == least) | (z == c)))
        sets[a] = sets[b] = sets[c] = least;
    else
        sets_join(sets, sets_join(sets, a, b), c);
}

#define FOR_ROWS(own, rows, grouped, group)                                                             \
    for (const uint32_t *at_ = group_members(grouped, group), *end_ = at_ + group_size(grouped, group); \
         at_ < end_; at_++)                                                                             \
        for (const row *(own) = &(rows).items[*at_]; (own); (own) = NULL)

static inline uint32_t count_in_rows(const row_array *rows, const groups *grouped, uint32_t first_group,
                                     uint32_t end_group)
{
    uint32_t count = 0;
    for (uint32_t i = grouped->starts[first_group]; i < grouped->starts[end_group]; i++)
        count += rows->items[grouped->members[i]].end - rows->items[grouped->members[i]].first;
    return count;
}

static inline bool has_changed(const carving *work)
{
    return work->has_cut || work->heap_count > 1;
}

#endif
