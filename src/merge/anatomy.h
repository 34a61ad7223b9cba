// What hangs on what in a figure, judged by its skin. Its skeleton may say otherwise: a foot that is animated
// by inverse kinematics often hangs from the root.
#ifndef SUNDER_MERGE_ANATOMY_H
#define SUNDER_MERGE_ANATOMY_H

#include "base/sort.h"
#include "merge/part.h"

// A segment is a bone, with the skin that it carries and that of the lesser bones around it.
typedef struct segment {
    uint32_t bone;
    uint32_t parent; // An earlier segment, or NONE for the first.
    uint32_t child_count;
    transform frame; // Its bone's, at rest.
    box bounds;      // Of its skin, in that frame.
} segment;

typedef struct anatomy {
    const sunder_part *part;
    sunder_vec3 *points; // Each vertex at rest.
    double size;         // Of the whole.
    uint32_t *carriers;  // For each bone, the one that it hangs on in the flesh, or NONE.
    bool *rehung;        // For each bone: its carrier is not the one that the skeleton has above it.
    bool *substantial;   // For each bone: it is carried, and it is more than a finger or an eye.
    ARRAY(segment) segments;
    groups skins; // Each segment's vertices.
} anatomy;

// Cloth, and vertices that no triangle uses, are left out. There are no segments if that is all.
sunder_result su_study_anatomy(sunder_context *context, arena *memory, const sunder_part *part,
                               anatomy *body);

static inline dvec3 segment_centre(const segment *own)
{
    return transform_point(&own->frame, box_centre(own->bounds));
}

#endif
