// Shorthands for loading models through sunder_io.
#pragma once

#include "shared/common.h"

#include <io_tool.h>
#include <strings.h>

// Ignores case. `extension` includes its dot.
static inline bool has_extension(const char *path, const char *extension)
{
    return strlen(path) > strlen(extension) &&
           strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

// Returns the index of `name` in one of the model's lists of names, or SUNDER_NONE.
static inline uint32_t find_model_name(const sunder_model *model, sunder_model_list list, const char *name)
{
    const char *listed;
    for (uint32_t i = 0; (listed = sunder_model_get_name(model, list, i)); i++)
        if (strcmp(listed, name) == 0)
            return i;
    return SUNDER_NONE;
}
