// Records how the cracks of one instance come and go.
#pragma once

#include "shared/common.h"

#include <sunder/io.h>

// A zeroed track is empty.
typedef struct crack_track {
    sunder_cracks *cracks;
    uint32_t version;
    LIST(sunder_recorded_cracks) spans; // It owns their edges.
    struct shown_cracks {
        uint32_t span;    // Its index plus one, or 0 if the chunk shows none.
        uint64_t pattern; // A hash of the edges and their steps of wear.
    } * chunks;
} crack_track;

void crack_track_add_frame(crack_track *track, sunder_context *context, const sunder_instance_info *instance,
                           uint32_t frame);
void crack_track_free(crack_track *track);
