// The transparency of an encoded image.
#pragma once

#include "util/files.h"

// Returns the least alpha of an image's pixels, or 0 if that cannot be told. An image that has to be decoded
// takes its pixels from `pixel_budget`, and is not decoded if they are too many.
uint8_t sio_find_least_alpha(bytes file, uint64_t *pixel_budget);
