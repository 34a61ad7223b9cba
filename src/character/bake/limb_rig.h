// What a jointed limb has besides its mesh, and how that lies in the limb's memory.
#pragma once

#include "merge/part.h"

#define LIMB_INFLUENCES 4

typedef struct limb_size {
    size_t vertices, indices, shapes, wounds;
    size_t bindings; // Of its vertices to cloth. Only a jointed limb has any.
    bool is_jointed;
} limb_size;

static inline size_t align_limb_bytes(size_t bytes)
{
    return (bytes + 15) / 16 * 16;
}

// A rigid body of a jointed limb, with the joint to its parent. All is in the limb's space, as it came off.
typedef struct limb_segment {
    uint32_t parent; // An earlier segment; NONE for the first.
    uint32_t first_shape, shape_count;
    sunder_mass mass; // Its mass and inertia have the limb's scale, and its centre has not.
    sunder_vec3 pivot;
    sunder_quat rotations[2]; // This and the limits are as in sunder_joint_desc.
    sunder_vec3 lowest, highest;
} limb_segment;

// What a simulation keeps of a segment. It lies in the limb's memory, so that a sever needs no other.
typedef struct segment_state {
    transform pose;          // In the frame of the first segment, when it last had a body.
    spatial_vector velocity; // Of its centre then, less what the first segment gave it.
    void *body;              // The simulation's own objects.
    uint64_t joint;
    uint32_t first_child, child_count;
    uint32_t ignored; // A bit for each earlier segment that it passes through.
} segment_state;

typedef struct limb_rig {
    limb_segment *segments; // The limb's `bone_count`.
    uint32_t *bones;
    uint16_t *joints; // LIMB_INFLUENCES segments for each vertex, the heaviest first.
    float *weights;
    sunder_cloth cloth; // All its cloth, at rest as it hung. Without bindings, there is none.

    segment_state *states;
    sunder_matrix *matrices;                    // For each segment.
    sunder_vec3 *targets, *positions, *offsets; // For each vertex of the cloth.
    float *cloth_scratch;                       // Three floats for each of those.
    uint32_t
        *scratch; // While it is built, a word for each joint, cloth vertex and cloth triangle of its source.

    struct limb_rig_capacity {
        size_t segments, vertices, cloth_vertices, cloth_indices, cloth_edges, bindings, joints;
    } capacity;
} limb_rig;

// Sets the capacity for a limb that comes off this part. It is all zero unless the limb is jointed.
void su_size_limb_rig(limb_rig *rig, const sunder_part *like, limb_size size);
// Returns the bytes that a rig's arrays take, and points them at `memory` unless that is NULL.
size_t su_lay_out_limb_rig(limb_rig *rig, char *memory);
