// Checks a caller's transform. It also brings the context and the maths, which most files need together.
#pragma once

#include "base/context.h"
#include "base/numerics.h"
#include "math/transform.h"

// Fails unless it is finite, with a positive scale. Makes the rotation exactly of length 1.
sunder_result su_check_transform(sunder_context *context, transform *pose);
