// Cheaper hit boxes, for a crowd.
#ifndef SUNDER_APPS_DEMOS_MODELS_CAPSULES_H
#define SUNDER_APPS_DEMOS_MODELS_CAPSULES_H

#include "shared/common.h"

// Swaps each generated hull for a capsule, which cloth meets many times as fast, and gives the joints no more
// iterations than a pile of rubble has: an engine solves all that touches a ragdoll with the ragdoll's
// number.
sunder_result fit_capsules(sunder_context *context, sunder_part *part);

#endif
