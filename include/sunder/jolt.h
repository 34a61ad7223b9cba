/// Jolt Physics, from 5.4 on, as a backend. This is libsunder_jolt, which sunder.h does not include.
#ifndef SUNDER_JOLT_H
#define SUNDER_JOLT_H

#include "physics.h"

/// Creates a Jolt backend; free it with its own `destroy`. `desc` may be NULL, for the defaults. When
/// attached, it installs a contact listener that passes each call on to the game's. So set the game's
/// listener first, and update Jolt with one collision step for each of the world's steps. The game's system
/// must outlive the backend. Fails with SUNDER_INVALID_ARGUMENT if gravity or tolerance is not finite,
/// tolerance is negative, or `max_bodies` is not from 1 to a million.
SUNDER_API sunder_result sunder_jolt_create(sunder_context *context, const sunder_physics_desc *desc,
                                            sunder_physics **physics);

/// Registers a JPH::CharacterVirtual with an attached backend, since Jolt's system does not list them. It
/// then causes impacts and loads as a person of its mass. `body`, which may be NULL, gets its id, which is
/// the same if it is added twice. Fails with SUNDER_INVALID_ARGUMENT if `physics` is not a Jolt backend.
SUNDER_API sunder_result sunder_jolt_add_controller(sunder_context *context, sunder_physics *physics,
                                                    const void *character_virtual, sunder_body_id *body);

/// Unregisters a controller. Call this before you destroy it. A wrong id does nothing.
SUNDER_API void sunder_jolt_remove_controller(sunder_physics *physics, sunder_body_id controller);

/// A JPH::BodyFilter for the controller's updates, which makes it pass through its own hit boxes and the
/// channels that it ignores. The filter lives until the controller is removed. NULL for a wrong id.
SUNDER_API const void *sunder_jolt_get_controller_filter(sunder_physics *physics, sunder_body_id controller);

/// The id of one of the game's own bodies, from BodyID::GetIndexAndSequenceNumber().
static inline sunder_body_id sunder_jolt_body(uint32_t index_and_sequence)
{
    return (sunder_body_id)index_and_sequence + 1;
}

#endif
