// What su_limb_bytes() and the code that lays a limb out in its pool must agree on.
#ifndef SUNDER_CHARACTER_BAKE_LIMB_SIZE_H
#define SUNDER_CHARACTER_BAKE_LIMB_SIZE_H

#include "character/bake/asset.h"

// The sections that a cut may add: the interior and the core.
#define CUT_SECTIONS 2

static inline size_t align_limb_bytes(size_t bytes)
{
    return (bytes + 15) / 16 * 16;
}

#endif
