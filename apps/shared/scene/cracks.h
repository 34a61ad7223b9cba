// Follows the cracks of an instance, for views and recordings.
#pragma once

#include "shared/common.h"

// Brings `*cracks` up to date, and returns them. They are NULL until the instance's structure is first worn.
static inline const sunder_cracks_info *
follow_cracks(sunder_context *context, const sunder_instance_info *instance, sunder_cracks **cracks)
{
    if (!*cracks && instance->structure && sunder_structure_get_info(instance->structure)->wear_version)
        sunder_cracks_create(context, instance->breakable, cracks);
    if (*cracks)
        sunder_cracks_update(context, *cracks, instance->structure, instance->first_chunk);
    return sunder_cracks_get_info(*cracks);
}
