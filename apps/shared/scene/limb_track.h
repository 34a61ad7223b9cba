// A jointed limb as a recording has it. glTF has no cloth, so each vertex of the limb's cloth becomes a bone.
#pragma once

#include "shared/common.h"

// Makes the part to record, with its wounds carved. Its indices and its sections are in `*limb`, which is a
// copy.
sunder_result limb_track_begin(sunder_context *context, const sunder_limb *source, sunder_limb **limb,
                               sunder_part **part);

// Writes a pose for each of that part's bones.
void limb_track_pose(const sunder_part *part, const sunder_limb_view *view, sunder_bone_pose *poses);
