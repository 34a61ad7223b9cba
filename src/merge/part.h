// The inside of a part. Each attribute is an array of its own, so that parts join by plain copies.
#ifndef SUNDER_MERGE_PART_H
#define SUNDER_MERGE_PART_H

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
    float *positions, *attributes[ATTRIBUTE_COUNT]; // NULL where it has none.
    uint16_t *joint_indices;
    float *weights;
    double reach; // No vertex is further from the origin along any axis.

    index_array indices;
    ARRAY(sunder_section) sections;
    ARRAY(sunder_joint) joints;
    ARRAY(bool) joints_used; // The others only tell of the bind pose.
    ARRAY(sunder_range) ranges;
    ARRAY(sunder_morph) morphs;
    ARRAY(sunder_clip) clips;
    ARRAY(sunder_cloth) cloths;
    sunder_physics_asset *physics;
};

// Makes room for its vertices, with the attributes that have their bits set.
sunder_result su_allocate_vertices(sunder_part *self, uint32_t attributes);

// Brings its mesh and its info up to date.
void su_describe_part(sunder_part *self);

// Each vertex in the model's space, at rest; and the palette that put it there, unless that is NULL. Fails if
// one is out of range, as finite bones and vertices together can be.
sunder_result su_rest_positions(sunder_context *context, arena *memory, const sunder_part *self,
                                sunder_vec3 **positions, sunder_matrix **palette);

// The blend of matrices that moves one vertex.
affine su_blend_joints(const sunder_matrix *palette, const uint16_t *joints, const float *weights,
                       uint32_t count);

// These two are their public namesakes for some vertices, the first of which is the first in the arrays. The
// positions that are draped are relative to `origin`.
void su_skin_range(const sunder_part *part, const sunder_matrix *palette, const float *morph_weights,
                   uint32_t first, uint32_t count, sunder_vec3 *positions, sunder_vec3 *normals,
                   float *tangents);
void su_drape_range(const sunder_part *part, const sunder_vec3 *targets, const sunder_vec3 *simulated,
                    dvec3 origin, uint32_t first, uint32_t count, sunder_vec3 *positions,
                    sunder_vec3 *normals);

// Among records that begin with a vertex, in rising order, the first at or past this one.
uint32_t su_first_at(const void *items, size_t size, uint32_t count, uint32_t vertex);
#define FIRST_AT(items, count, vertex) su_first_at(items, sizeof *(items), count, vertex)

// `matrices` may be NULL.
sunder_result su_check_pose(sunder_context *context, const sunder_part *part, transform *placed,
                            const sunder_matrix *matrices);

// Lets one more owner keep an asset, which may be NULL.
sunder_physics_asset *su_share_physics(const sunder_physics_asset *asset);

// Makes an asset, and gives it to the part.
sunder_result su_give_physics(sunder_context *context, sunder_part *part,
                              const sunder_physics_asset_desc *desc);

static inline size_t track_floats(const sunder_track *track)
{
    return (size_t)track->key_count * track->width *
           (track->interpolation == SUNDER_INTERPOLATION_CUBIC ? 3 : 1);
}

static inline uint32_t main_bone(const sunder_part *self, uint32_t vertex)
{
    return self->joints.items[self->joint_indices[(size_t)vertex * self->influence_count]].bone;
}

// For blobs that hold parts. Reading leaves NULL in `*part` if it fails.
void su_code_part(sunder_context *context, codec *stream, sunder_part **part);

// Ends a call that filled a part: hands it to the caller if `result` is good, or else destroys it.
sunder_result su_deliver_part(sunder_context *context, sunder_result result, sunder_part *made,
                              sunder_part **part);

#endif
