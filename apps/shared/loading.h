// Shorthands for loading models through sunder_io.
#ifndef SUNDER_APPS_SHARED_LOADING_H
#define SUNDER_APPS_SHARED_LOADING_H

#include "shared/common.h"

#include <io_tool.h>
#include <strings.h>

// Ignores case. `extension` includes its dot.
static inline bool has_extension(const char *path, const char *extension)
{
    return strlen(path) > strlen(extension) &&
           strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

// Returns the default load options, with `allow_outside` set.
static inline sunder_load_desc load_options(bool allow_outside)
{
    sunder_load_desc desc = sunder_load_desc_default();
    desc.allow_outside = allow_outside;
    return desc;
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

#endif
