// A bond's state in 32 bits: its health in fixed point, or the solve during which it broke.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FULL_HEALTH 0x40000000u
// Broken, but it still connects its chunks until the next update separates them.
#define NO_HEALTH 0u
// Broken and separated. The other bits hold the number of the last solve that began while it connected.
#define HEALTH_BROKEN 0x80000000u
// Replaced by bonds to the children of a split chunk. No solve has this number.
#define HEALTH_DIVIDED 0xffffffffu
#define MAX_SOLVE_NUMBER (HEALTH_DIVIDED - HEALTH_BROKEN - 1)

// Whether a bond still joins its chunks, even if it has no health left.
static inline bool connects(uint32_t health)
{
    return health < HEALTH_BROKEN;
}

static inline bool has_health(uint32_t health)
{
    return health != NO_HEALTH && connects(health);
}

static inline bool is_broken(uint32_t health)
{
    return !connects(health) && health != HEALTH_DIVIDED;
}

// Whether a bond connected its chunks when a solve began. A solve takes many updates, and sees that state.
static inline bool connects_in_solve(uint32_t health, uint32_t solve_number)
{
    return connects(health) || health == (HEALTH_BROKEN | solve_number);
}

static inline double health_fraction(uint32_t health)
{
    return connects(health) ? (double)health / FULL_HEALTH : 0;
}
