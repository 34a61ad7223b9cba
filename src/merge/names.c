// Makes new names for clips and morph targets that are kept apart.
#include "merge/merge.h"

#include <stdio.h>

const char *su_join_names(arena *memory, const char *first, const char *second)
{
    size_t size = strlen(first) + strlen(second) + 2;
    char *joined = su_allocate(memory, size, 1);
    if (joined)
        snprintf(joined, size, "%s.%s", first, second);
    return joined;
}

sunder_result su_make_name_unique(arena *memory, map *names, const char **name)
{
    const char *base = *name;
    TRY(map_reserve(memory, names, 1));
    for (unsigned number = 2; !map_add(names, su_hash_name(*name)); number++) {
        char digits[16];
        snprintf(digits, sizeof digits, "%u", number);
        TRY(ALLOCATED(*name = su_join_names(memory, base, digits)));
    }
    return SUNDER_OK;
}
