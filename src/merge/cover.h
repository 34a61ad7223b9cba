// Finds the triangles of a part that its other meshes hide in every pose. A triangle may go only if no viewer
// could tell: each sampled line of sight to it must meet the front of a triangle that stays.
#pragma once

#include "base/box_tree.h"
#include "merge/part.h"

// Where a vertex is in the order of dressing.
typedef struct vertex_layer {
    uint32_t item;  // Its merge item.
    uint32_t layer; // As in sunder_merge_item.
} vertex_layer;

// Like sunder_part_find_covered(). `layers` has an element for each vertex, or is NULL.
sunder_result su_find_covered(sunder_context *context, const sunder_part *part, const bool *see_through,
                              const vertex_layer *layers, double distance, bool *removed);

// A set of bones and morph targets. Many share a bit, which only makes for more tests.
typedef uint64_t deformer_mask;

// Bones take this many of the low bits, and morph targets the rest.
#define BONE_MASK_BITS 48

// A vertex of a cover, and where it has been in a candidate's own axes when that was tested.
typedef struct cover_landmark {
    uint32_t vertex;
    box tested;
} cover_landmark;

#define MAX_LANDMARKS 6

// A triangle that a cover lies on at rest.
typedef struct cover_candidate {
    uint32_t triangle;
    uint32_t ray_count;
    uint32_t divisions;      // Its samples are a lattice with so many steps along each side, and its centre.
    deformer_mask deformers; // What moves it, or the triangles that hide it at rest.
    uint32_t *blockers;      // For each of its rays, the triangle that last blocked it, or NONE.
    cover_landmark landmarks[MAX_LANDMARKS];
    uint32_t landmark_count;
    bool needs_test, is_exposed;
    bool pokes; // At rest, some of it lies above its cover.
} cover_candidate;

typedef struct cover_search {
    sunder_context *context;
    arena scratch;
    const sunder_part *part;
    double distance;
    uint32_t triangle_count;

    uint32_t *meshes; // For each triangle, a number for its range and layer. NONE for cloth.
    ARRAY(vertex_layer) mesh_layers;
    bool *is_opaque; // For each triangle.
    map order;       // Has the key of two meshes, the inner first, if the outer may hide it.

    uint32_t *limb_bones;          // For each bone: itself, or for a twist bone the bone that it belongs to.
    uint32_t *bone_depths;         // For each bone: how many ancestors it has.
    deformer_mask *bone_deformers; // For each bone: the skinned bones that its motion bends directly.
    deformer_mask *vertex_deformers; // For each vertex.

    sunder_bone_pose *pose;
    sunder_matrix *matrices, *palette;
    float *morph_weights;
    sunder_vec3 *points;
    box_tree tree; // Of all the triangles, in the present pose.

    ARRAY(cover_candidate) candidates;
    bool *has_cover; // For each triangle: it is or was a candidate.
    bool *is_hidden; // For each triangle: it is a candidate that has not been exposed yet.
} cover_search;

static inline void get_posed_corners(const cover_search *search, uint32_t triangle, dvec3 corners[3])
{
    for (size_t k = 0; k < 3; k++)
        corners[k] = to_dvec3(search->points[search->part->indices.items[3 * (size_t)triangle + k]]);
}

// cover_rays.c

// Where a line meets a triangle.
typedef struct cover_hit {
    uint32_t triangle;
    double distance; // Along the line's unit direction; negative behind its origin.
    double facing;   // The cosine between that direction and the triangle's normal.
} cover_hit;

// An iterator over the triangles that a stretch of a line meets, in no order.
typedef struct cover_ray {
    const cover_search *search;
    dvec3 direction;
    line_search line;
    cover_hit hit;
} cover_ray;

// Builds the tree for the present `points`, or fits it to them if it has been built.
sunder_result su_update_cover_tree(cover_search *search);

bool su_hit_cover_triangle(const cover_search *search, uint32_t triangle, dvec3 origin, dvec3 direction,
                           cover_hit *hit);
cover_ray su_cast_cover_ray(const cover_search *search, dvec3 origin, dvec3 direction, double from,
                            double to);
bool su_next_cover_hit(cover_ray *ray);

// cover_layers.c

// Surfaces closer than this fraction of the distance are at the same place.
#define COINCIDENT_FRACTION 1e-3

enum {
    COVERS_IF_ABOVE, // The values in `order`.
    COVERS_IF_POKED
};

// Fills in `meshes`, `is_opaque` and `order`, in the rest pose.
sunder_result su_order_meshes(cover_search *search, const bool *see_through, const vertex_layer *layers);

// Returns how the mesh of the triangle `outer` may hide that of `inner`, or NONE if it may not.
static inline uint32_t get_cover_order(const cover_search *search, uint32_t inner, uint32_t outer)
{
    return search->is_opaque[outer]
               ? map_get(&search->order, pair_key(search->meshes[inner], search->meshes[outer]))
               : NONE;
}

// cover_poses.c

// A pose to test: a moment of a clip, one morph target's weight, or one way to bend all the bones.
typedef struct test_pose {
    deformer_mask changes; // Only the candidates that these move need the test.
    const sunder_clip *clip;
    double time;
    uint32_t morph; // Counting from 1, or 0.
    float weight;
    uint32_t bend;    // Counting from 1, or 0.
    bool is_thorough; // There are many more samples, and many more directions.
} test_pose;

typedef ARRAY(test_pose) test_pose_array;

// Allocates the pose's arrays, and finds what deforms each vertex.
sunder_result su_prepare_cover_poses(cover_search *search);

sunder_result su_list_test_poses(cover_search *search, test_pose_array *poses);

// Skins the part into `points`. A zeroed pose is the rest pose.
void su_apply_test_pose(cover_search *search, const test_pose *pose);

// cover_edges.c

// An edge is given as the corner at which it starts, counted through all the triangles.
typedef struct cover_topology {
    uint32_t *welds, weld_count; // For each corner.
    index_array seams;           // The edges at which two triangles meet that have vertices of their own.
    index_array borders;         // The edges that no other triangle stays on.
} cover_topology;

// Finds the topology in the rest pose, once the candidates have their blockers.
sunder_result su_find_cover_topology(cover_search *search, cover_topology *topology);

// Looks straight in past the edges that `changes` move, and clears `is_hidden` for what it sees. That finds a
// slit or a hole, however small beside the samples.
void su_probe_cover_edges(cover_search *search, const index_array *edges, deformer_mask changes);

// cover_landmarks.c

// Chooses each candidate's landmarks among its blockers, after the test at rest.
void su_choose_landmarks(cover_search *search);

// Sets each candidate's `needs_test` for the present pose, which is `pose`. Returns whether any does.
bool su_flag_moved_candidates(cover_search *search, const test_pose *pose);

// cover_sight.c

// Lists the candidates, in the rest pose.
sunder_result su_find_cover_candidates(cover_search *search);

// Drops the candidates that need a test, and can be seen in the present pose, which is `pose`.
sunder_result su_drop_exposed_candidates(cover_search *search, const test_pose *pose);

// Returns how far a point of a triangle lies above a cover that it may poke through, or DBL_MAX if there is
// none within the distance.
double su_measure_poke(const cover_search *search, uint32_t triangle, dvec3 point, dvec3 normal);

static inline deformer_mask triangle_deformers(const cover_search *search, uint32_t triangle)
{
    const uint32_t *corners = search->part->indices.items + 3 * (size_t)triangle;
    return search->vertex_deformers[corners[0]] | search->vertex_deformers[corners[1]] |
           search->vertex_deformers[corners[2]];
}

// Whether the line from a point of a hidden triangle meets a face that stays in front of it.
bool su_is_sight_blocked(const cover_search *search, uint32_t triangle, dvec3 point, dvec3 direction,
                         uint32_t *blocker);
