// The physics backends that this build has, by name.
#pragma once

#include <sunder/physics.h>

// Returns the name of the built backend with this index, or NULL past the last. Index 0 is the default.
const char *get_backend_name(uint32_t index);

// Whether `name` is "jolt" or "bullet", even if that backend was not built.
bool is_backend_name(const char *name);

// Creates the named backend, or the default for NULL. If it was not built, the error says how to get it.
sunder_result create_physics(sunder_context *context, const char *name, const sunder_physics_desc *desc,
                             sunder_physics **physics);
