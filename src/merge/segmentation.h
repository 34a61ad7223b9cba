// Divides a character into body segments, and finds their tree from the skin. The skeleton's tree may differ:
// a foot that is animated by inverse kinematics is often a child of the root.
#pragma once

#include "base/sort.h"
#include "merge/part.h"

// A bone with its skin, and the skin of the minor bones that were merged into it.
typedef struct body_segment {
    uint32_t bone;
    uint32_t parent; // An earlier segment, or NONE for the first.
    uint32_t child_count;
    transform frame; // The bone's frame in the rest pose.
    box bounds;      // Of its skin, in that frame.
} body_segment;

typedef struct segmentation {
    const sunder_part *part;
    sunder_vec3 *points;    // Each vertex at rest.
    double size;            // The character's largest extent.
    uint32_t *skin_parents; // For each bone, the bone that its skin is attached to, or NONE.
    bool *is_reparented;    // For each bone: that parent is not the one that the skeleton gives it.
    bool *is_major;         // For each bone: it has such a parent, and is more than a finger or an eye.
    ARRAY(body_segment) segments;
    groups skins; // Each segment's vertices.
} segmentation;

// Segments a part. Cloth and unreferenced vertices are ignored, so there may be no segments.
sunder_result su_segment_body(sunder_context *context, arena *memory, const sunder_part *part,
                              segmentation *body);

static inline dvec3 segment_centre(const body_segment *segment)
{
    return transform_point(&segment->frame, box_centre(segment->bounds));
}
