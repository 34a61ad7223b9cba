// Draws the cracks of an object and of its split chunks as one skinned mesh, over whatever draws the object.
#pragma once

#include "meshes/chunk_display.h"

// A zeroed one draws nothing.
typedef struct crack_display {
    LIST(struct cracked_instance {
        uint64_t id;
        const sunder_breakable *breakable;
        sunder_cracks *cracks; // NULL once it is gone.
        uint32_t version;
    })
    instances;
    LIST(struct crack_bone {
        uint32_t instance;
        uint32_t chunk;
        double radius; // Of the chunk's cracks, about its centre.
        transform shown;
    })
    bones;
    uint64_t node;
    gd_rid skeleton;
    gd_value material;
} crack_display;

// Brings the cracks of the instance `id` and of its `children` up to date. `chunks` says how to read them.
void update_crack_display(crack_display *display, const chunk_display *chunks, uint64_t id,
                          const id_list *children);

// Stops drawing, and forgets the instances.
void clear_crack_display(crack_display *display);
