// Records a running scene frame by frame, and saves it as a glTF animation.
#pragma once

#include "shared/scene/crack_track.h"
#include "shared/scene/runner.h"

// Steps of the world between two frames of a recording.
#define STEPS_PER_FRAME 2

// The transforms of one thing in each frame. A character has one track for each state of damage, and each is
// hidden, by a scale of 0, in the frames of the other states.
typedef struct recorded_track {
    LIST(sunder_transform) frames;
    LIST(sunder_bone_pose) poses;
    const scene_character *entity; // NULL for an object or for children.
    uint32_t version, wound_count; // Of the character. Its listed wounds are carved into `part`.
    uint32_t *indices;
    sunder_section *sections;
    uint32_t section_count;
    sunder_part *part; // A copy of the character's part, if a cut replaced the asset's; or a jointed limb's.
    sunder_limb *limb; // A copy, if the track is of a severed limb.
    // For the children of a split chunk: their instance, a copy of their breakable, and their origin's asset.
    sunder_instance_id children;
    sunder_breakable *pieces;
    uint32_t asset;
    crack_track cracks; // For an object or for children.
} recorded_track;

typedef struct scene_recording {
    LIST(float) times;
    LIST(recorded_track) tracks; // The objects come first.
    uint32_t object_count;
} scene_recording;

// Records the scene as it is now. A zeroed recording is empty.
sunder_result recording_add_frame(scene_recording *recording, scene_runner *scene);

// Writes all frames as .glb or .gltf.
sunder_result recording_save(scene_recording *recording, const scene_runner *scene, const char *path);

void recording_free(scene_recording *recording);
