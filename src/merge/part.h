// The internals of a part. Each vertex attribute is a separate array, so that merging is plain copying.
#pragma once

#include "base/codec.h"
#include "base/mesh.h"
#include "rig/skeleton.h"

#include <sunder/part.h>

#define MAX_JOINTS 65536

struct sunder_part {
    arena memory;
    sunder_part_info info;
    sunder_skeleton *skeleton;
    sunder_mesh mesh;

    uint32_t vertex_count, influence_count;
    float *positions, *attributes[ATTRIBUTE_COUNT]; // An attribute that the part lacks is NULL.
    uint16_t *joint_indices;
    float *weights;
    double max_coordinate; // No vertex coordinate is larger than this in magnitude.

    index_array indices;
    ARRAY(sunder_section) sections;
    ARRAY(sunder_joint) joints;
    ARRAY(bool) joints_used; // Whether a vertex refers to each joint. An unused one only records a bind pose.
    ARRAY(sunder_range) ranges;
    ARRAY(sunder_morph) morphs;
    ARRAY(sunder_clip) clips;
    ARRAY(sunder_root_motion) root_motions; // One for each clip.
    ARRAY(sunder_cloth) cloths;
    sunder_physics_asset *physics;
};

// A cloth that is being built. The arrays and counts in `settings` are not used.
typedef struct growing_cloth {
    sunder_cloth settings;
    ARRAY(sunder_cloth_vertex) vertices;
    index_array indices;
    ARRAY(sunder_cloth_edge) edges;
    ARRAY(sunder_cloth_binding) bindings;
} growing_cloth;

// Returns a cloth that points at the growing cloth's arrays.
sunder_cloth su_view_cloth(const growing_cloth *cloth);

typedef ARRAY(sunder_clip_channel) channel_array;

// Appends a channel to an array in the part's memory, with a copy of its keys.
sunder_result su_copy_channel(sunder_part *part, channel_array *channels, sunder_clip_channel channel);

// Appends a clip whose channels are in the part's memory, with a copy of its name.
sunder_result su_append_clip(sunder_part *part, sunder_clip clip);

sunder_result su_find_root_motion(const sunder_part *part, const sunder_clip *clip,
                                  sunder_root_motion *motion);

// Allocates the vertex arrays: positions, influences, normals, and each attribute whose bit is set.
sunder_result su_allocate_vertices(sunder_part *part, uint32_t attributes);

// Updates the part's `mesh` and `info` from its arrays. Call it after any change to those.
void su_update_part_info(sunder_part *part);

// Allocates and computes the vertices' model-space positions in the rest pose, and the rest palette unless
// `palette` is NULL. Fails if a position is out of range, which finite bones and vertices can still cause.
sunder_result su_skin_rest_pose(sunder_context *context, arena *memory, const sunder_part *part,
                                sunder_vec3 **positions, sunder_matrix **palette);

// Returns the weighted sum of one vertex's joint matrices.
affine su_blend_joints(const sunder_matrix *palette, const uint16_t *joints, const float *weights,
                       uint32_t count);

// Like sunder_part_skin(), for `count` vertices from `first` on. The outputs start at vertex `first`.
void su_skin_range(const sunder_part *part, const sunder_matrix *palette, const float *morph_weights,
                   uint32_t first, uint32_t count, sunder_vec3 *positions, sunder_vec3 *normals,
                   float *tangents);

// Like sunder_part_drape(), for the same kind of range. `positions` are relative to `origin`.
void su_drape_range(const sunder_part *part, const sunder_vec3 *targets, const sunder_vec3 *simulated,
                    dvec3 origin, uint32_t first, uint32_t count, sunder_vec3 *positions,
                    sunder_vec3 *normals);

// In sorted records whose first field is a vertex, returns the first record at or past `vertex`.
uint32_t su_lower_bound(const void *items, size_t size, uint32_t count, uint32_t vertex);
#define LOWER_BOUND(items, count, vertex) su_lower_bound(items, sizeof *(items), count, vertex)

// Validates a character's transform as su_check_transform() does, and its bone matrices unless they are NULL.
sunder_result su_check_pose(sunder_context *context, const sunder_part *part, transform *placement,
                            const sunder_matrix *matrices);

// Adds a reference to a physics asset, which may be NULL, and returns the asset.
sunder_physics_asset *su_retain_physics_asset(const sunder_physics_asset *asset);

// A joint twists by up to half a turn, and swings by up to a quarter.
static inline double max_joint_angle(uint32_t axis)
{
    return axis ? 1.571 : 3.142;
}

// The first axis whose limits do not rise or are out of range, or NONE.
uint32_t su_find_invalid_limit(sunder_vec3 lowest, sunder_vec3 highest);

// Checks a cloth for a mesh of this many vertices.
sunder_result su_check_cloth(sunder_context *context, uint32_t vertex_count, const sunder_cloth *cloth);

// Turns the first of a joint's two frames just enough that the second is within the constraint's limits.
quat su_fit_joint_frame(quat first, quat second, const sunder_bone_constraint *constraint);

// Creates a physics asset from `desc`, and makes it the part's.
sunder_result su_create_part_physics(sunder_context *context, sunder_part *part,
                                     const sunder_physics_asset_desc *desc);

static inline size_t track_float_count(const sunder_track *track)
{
    return (size_t)track->key_count * track->width *
           (track->interpolation == SUNDER_INTERPOLATION_CUBIC ? 3 : 1);
}

// Returns the bone of the vertex's heaviest influence.
static inline uint32_t main_bone(const sunder_part *part, uint32_t vertex)
{
    return part->joints.items[part->joint_indices[(size_t)vertex * part->influence_count]].bone;
}

// Writes or reads a part inside a blob. A failed read leaves NULL in `*part`.
void su_code_part(sunder_context *context, codec *stream, sunder_part **part);

// Ends a public call that built a part: stores it in `*part` if `result` is SUNDER_OK, or else destroys it.
sunder_result su_finish_part(sunder_context *context, sunder_result result, sunder_part *built,
                             sunder_part **part);
