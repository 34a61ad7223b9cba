// The covering that a face or a vertex stores: a sunder_covering_kind, and a flag.
#pragma once

#include <sunder/character_asset.h>

#define COVERING_KINDS (SUNDER_COVERING_ARMOUR + 1)

// A flag on a stored covering: it is only painted on the body, which lies right under it.
#define PAINTED_COVERING 4

// The sunder_covering_kind that a stored covering looks like.
static inline uint8_t visible_covering(uint32_t covering)
{
    return (uint8_t)(covering % PAINTED_COVERING);
}

// The sunder_covering_kind of what a surface encloses, which under paint is flesh.
static inline uint8_t solid_covering(uint32_t covering)
{
    return covering & PAINTED_COVERING ? SUNDER_COVERING_FLESH : (uint8_t)covering;
}

static inline bool is_body_surface(uint32_t covering)
{
    return solid_covering(covering) == SUNDER_COVERING_FLESH;
}
