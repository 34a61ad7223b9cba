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
    transform frame;     // The bone's frame in the rest pose.
    box bounds;          // Of its skin, in that frame.
    double subtree_area; // Of its skin and all that hangs on it.
} body_segment;

typedef struct segmentation {
    const sunder_part *part;
    sunder_vec3 *points; // Each vertex at rest.
    double size;         // The character's largest extent.
    // For each bone, the bone that it hangs on in the body. With any segments, this is one tree below the
    // first segment's bone, in which a parent may come after its child.
    uint32_t *skin_parents;
    bool *is_major; // For each bone: it is a joint below that root, and more than a finger or an eye.
    bool *is_twist; // For each bone: it twists or controls that parent's limb, and is no joint itself.
    ARRAY(body_segment) segments;
    groups skins; // Each segment's vertices.
    // A bone with skin in another figure's skeleton, which repeats the names; or NONE.
    uint32_t repeated_bone;
} segmentation;

// Segments a part. Cloth and unreferenced vertices are ignored, so there may be no segments.
sunder_result su_segment_body(sunder_context *context, arena *memory, const sunder_part *part,
                              segmentation *body);

// Like su_segment_body(), but fails unless the part is one figure with at least one segment.
sunder_result su_segment_figure(sunder_context *context, arena *memory, const sunder_part *part,
                                segmentation *body);

// Whether a name is one that riggers give to a twist bone, or to the marker of a bone's end.
bool su_is_twist_name(const char *name);

// Whether a name is one that riggers give to a shin or a forearm.
bool su_is_lower_limb_name(const char *name);

// Whether a bone's or a material's name is one that artists give to hair.
bool su_is_hair_name(const char *name);

// Whether a bone's name is one that riggers give to hair or loose clothing.
bool su_is_dangling_name(const char *name);

// Whether a bone's name is that of a head.
bool su_is_head_name(const char *name);

// Guesses the direction that a figure faces: across its pairs of limbs, and the way that its feet point.
dvec3 su_find_forward(const segmentation *body);

// Whether a point is on the axis between a limb's two joints, as a twist bone is, and is not the second
// joint.
bool su_lies_along_limb(dvec3 point, dvec3 from, dvec3 to);

static inline dvec3 segment_centre(const body_segment *segment)
{
    return transform_point(&segment->frame, box_centre(segment->bounds));
}
