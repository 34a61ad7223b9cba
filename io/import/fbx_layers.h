// The value of an animated property: its curves in each layer of a clip, blended.
#pragma once

#include "import/fbx_curves.h"
#include "import/fbx_transforms.h"

typedef enum fbx_animated_property {
    FBX_TRANSLATION,
    FBX_ROTATION,
    FBX_SCALE,
    FBX_NUMBER // The percentage of a shape or a layer.
} fbx_animated_property;

// The curves of one property of an object, in one layer.
typedef struct fbx_track {
    fbx_animated_property property;
    const char *name;           // Of the property.
    const fbx_curve *curves[3]; // NULL for a component that keeps its default.
    double defaults[3];         // NAN for the value at rest.
    const struct fbx_layer *layer;
    fbx_object *target;
    struct fbx_track *next_of_target, *next_of_clip;
} fbx_track;

typedef struct fbx_clip {
    const char *name;
    fbx_track *tracks; // From the top layer down.
    double *times;     // The rising times at which to sample it, in seconds.
    size_t time_count;
} fbx_clip;

// Reads the layers and curves of an animation stack. Leaves `times` to the caller.
sunder_result sio_read_fbx_tracks(loader *load, const fbx_object *stack, double ticks_per_second,
                                  fbx_clip *clip);

// Gives the objects that a clip animates their `tracks`, or takes those away again.
void sio_bind_fbx_clip(const fbx_clip *clip);
void sio_unbind_fbx_clip(const fbx_clip *clip);

// These two evaluate the clip that is bound, and give the values at rest if none is.
fbx_pose sio_evaluate_fbx_pose(const fbx_object *model, const fbx_transform *rest, double time);
double sio_evaluate_fbx_number(const fbx_object *object, const char *property, double rest, double time);
