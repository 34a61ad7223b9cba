/// Jolt Physics 5 as a backend. This is libsunder_jolt, which sunder.h does not include.
#ifndef SUNDER_JOLT_H
#define SUNDER_JOLT_H

#include "physics.h"

/// `desc` may be NULL. When attached, this puts a contact listener in front of the game's, which it calls on;
/// set the game's first, and update Jolt with one collision step for each of the world's steps.
SUNDER_API sunder_result sunder_jolt_create(sunder_context *context, const sunder_physics_desc *desc,
                                            sunder_physics **physics);

/// The id of one of the game's own bodies, from BodyID::GetIndexAndSequenceNumber().
static inline sunder_body_id sunder_jolt_body(uint32_t index_and_sequence)
{
    return (sunder_body_id)index_and_sequence + 1;
}

#endif
