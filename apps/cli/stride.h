// Measures how far a clip that plays in place would carry its figure.
#pragma once

#include "shared/common.h"

// The level distance that the ground passes under the figure's lowest point in one repeat, in the part's
// space.
double measure_stride(const sunder_part *part, const sunder_clip *clip);
