/// Bullet 3 as a backend. This is libsunder_bullet, which sunder.h does not include.
#ifndef SUNDER_BULLET_H
#define SUNDER_BULLET_H

#include "physics.h"

/// Creates a Bullet backend; free it with its own `destroy`. `desc` may be NULL, for the defaults. When
/// attached, it adds an action to the game's world, which must outlive the backend and take one substep for
/// each of the world's steps. It also installs a gContactAddedCallback that passes calls on to the game's, so
/// set the game's first. Fails as sunder_jolt_create() does.
SUNDER_API sunder_result sunder_bullet_create(sunder_context *context, const sunder_physics_desc *desc,
                                              sunder_physics **physics);

/// The id of one of the game's own bodies, from a pointer to its btCollisionObject.
static inline sunder_body_id sunder_bullet_body(const void *collision_object)
{
    return (sunder_body_id)(uintptr_t)collision_object;
}

#endif
