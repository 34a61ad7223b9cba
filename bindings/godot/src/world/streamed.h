// Keeps the damage of the nodes that have left the tree, until they come back.
#pragma once

#include "world/simulation.h"

// The choices of a member's `keeps_damage`.
enum {
    KEEPS_AUTOMATIC,
    KEEPS_ALWAYS,
    KEEPS_NEVER
};

// What one building or one snow had.
typedef struct streamed_state {
    const gd_value *snapshot;
    dvec3 place;                // Where its first node was built.
    const uint64_t *keys;       // Of its nodes, in the order of their bonding.
    const double *freed_masses; // Likewise.
    uint32_t count;
} streamed_state;

// Sets a member's `key`, from its `stream_key` or its path, and its `unnamed_node`.
void choose_key(member *self);

// Keeps what a member that is leaving was part of.
void store_streamed(const member *self, const streamed_state *state);

// Forgets a node, and all that it was bonded to.
void forget_streamed(const simulation *sim, uint64_t key);

// Finds what a node was part of, as temporary values. A client finds nothing.
bool find_streamed(const simulation *sim, uint64_t key, streamed_state *state);

// Whether a node that comes back is in its old place. If not, it is another thing under the same name.
static inline bool is_same_place(const streamed_state *state, dvec3 place)
{
    return distance_squared(state->place, place) < square(0.05);
}

// The dictionary of all that is kept.
gd_value *streamed_entries(const simulation *sim);

// The world's origin is kept too, for the level's next world.
void store_origin(const simulation *sim);
dvec3 stored_origin(const simulation *sim);
