// The physics backends that this build has, by name.
#ifndef SUNDER_APPS_SHARED_BACKENDS_H
#define SUNDER_APPS_SHARED_BACKENDS_H

#include <sunder/physics.h>

// Each that was built in turn, the default first, and then NULL.
const char *built_backend(uint32_t index);

bool is_backend_name(const char *name);

// With a NULL `name`, the default. One that was not built is refused with how to get it.
sunder_result create_physics(sunder_context *context, const char *name, const sunder_physics_desc *desc,
                             sunder_physics **physics);

#endif
