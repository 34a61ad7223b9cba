// Cheaper hit boxes, for a crowd.
#ifndef SUNDER_APPS_DEMOS_MODELS_CAPSULES_H
#define SUNDER_APPS_DEMOS_MODELS_CAPSULES_H

#include "shared/common.h"

// Replaces each generated hull by a capsule, which cloth collides with many times as fast. Also lowers the
// solver iterations to rubble's, since an engine uses a ragdoll's count for all that touches it.
sunder_result fit_capsules(sunder_context *context, sunder_part *part);

#endif
