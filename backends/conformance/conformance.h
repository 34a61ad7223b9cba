/// Checks a physics backend against mechanics. Link sunder::conformance, and call this from a test of yours.
#pragma once

#include <sunder/physics.h>

/// How to create and step the backend that is to be checked.
typedef struct sunder_backend_trial {
    /// An empty world with a gravity of (0, -9.81, 0). Each check destroys the one that it made.
    sunder_physics *(*create)(void *user);
    /// Steps the engine, for a table whose own `step` is NULL.
    void (*step)(void *user, float seconds);
    void *user;
} sunder_backend_trial;

/// Prints each check and what was wrong, and returns how many expectations failed.
#ifdef __cplusplus
extern "C"
#endif
    int
    sunder_check_backend(const sunder_backend_trial *trial);
