// Creates a physics backend by name.
#include "shared/backends.h"

#include "shared/common.h"

#include <sunder/bullet.h>
#include <sunder/jolt.h>

#ifndef SUNDER_HAS_JOLT
#define sunder_jolt_create NULL
#endif
#ifndef SUNDER_HAS_BULLET
#define sunder_bullet_create NULL
#endif

static const struct backend {
    const char *name;
    sunder_result (*create)(sunder_context *context, const sunder_physics_desc *desc,
                            sunder_physics **physics);
    const char *missing_message;
} BACKENDS[] = {{"jolt", sunder_jolt_create,
                 "the jolt backend was not built; put micromamba, mamba or conda on the PATH of a processor "
                 "with AVX2, or install Jolt Physics 5 where CMake finds it, and run ./dev build"},
                {"bullet", sunder_bullet_create,
                 "the bullet backend was not built; install Bullet 3 (libbullet-dev), and run ./dev build"}};

const char *get_backend_name(uint32_t index)
{
    for (size_t i = 0; i < COUNT_OF(BACKENDS); i++)
        if (BACKENDS[i].create && index-- == 0)
            return BACKENDS[i].name;
    return NULL;
}

bool is_backend_name(const char *name)
{
    return strcmp(name, BACKENDS[0].name) == 0 || strcmp(name, BACKENDS[1].name) == 0;
}

sunder_result create_physics(sunder_context *context, const char *name, const sunder_physics_desc *desc,
                             sunder_physics **physics)
{
    name = name ? name : get_backend_name(0);
    const struct backend *chosen = &BACKENDS[!name || strcmp(name, BACKENDS[0].name) != 0];
    return chosen->create ? chosen->create(context, desc, physics)
                          : sunder_context_fail(context, SUNDER_INVALID_ARGUMENT, chosen->missing_message);
}
