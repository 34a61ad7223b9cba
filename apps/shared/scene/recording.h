// Records a running scene frame by frame, and saves it as a glTF animation.
#ifndef SUNDER_APPS_SHARED_SCENE_RECORDING_H
#define SUNDER_APPS_SHARED_SCENE_RECORDING_H

#include "shared/scene/stage.h"

#define STEPS_PER_FRAME 2
// The transforms of one thing in each frame. A role has a take for each state of damage, and is off the stage
// in the others.
typedef struct take {
    LIST(sunder_transform) frames;
    LIST(sunder_bone_pose) poses;
    const role *played; // NULL for an actor.
    uint32_t version;
    uint32_t *indices;
    sunder_section *sections;
    uint32_t section_count;
    sunder_part *part; // A copy, if the role had one of its own.
    sunder_limb *limb; // A copy of one of that role's.
    // Of a split chunk's children: their instance, a copy of their breakable, and their origin's asset.
    sunder_instance_id children;
    sunder_breakable *pieces;
    uint32_t asset;
} take;

typedef struct recording {
    LIST(float) times;
    LIST(take) takes; // The actors come first.
    uint32_t actor_count;
} recording;

sunder_result recording_add_frame(recording *film, stage *scene);

sunder_result recording_save(recording *film, const stage *scene, const char *path);

void recording_free(recording *film);

#endif
