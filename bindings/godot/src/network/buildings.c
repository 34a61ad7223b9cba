// The table of buildings, and its limits on a client.
#include "network/buildings.h"

// A client keeps the buildings of no more modules than this.
#define MAX_MODULES (1 << 18)

void store_building(building_table *self, const void *keys, uint32_t count)
{
    const gd_value *packed = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), count * sizeof(uint64_t), keys);
    const int64_t *aligned = gd_data(packed);
    if (!gd_type_of(&self->lists))
        gd_keep(&self->lists, gd_empty(GD_TYPE(DICTIONARY)));
    for (uint32_t i = 0; i < count; i++)
        gd_keep(gd_entry(&self->lists, gd_int(aligned[i])), packed);
}

const uint64_t *find_building(const building_table *self, uint64_t key, uint32_t *count)
{
    const gd_value *keys =
        gd_type_of(&self->lists) ? Dictionary_get(&self->lists, gd_int((int64_t)key), gd_nil()) : NULL;
    *count = keys ? gd_count(keys) / (uint32_t)sizeof key : 0;
    return *count ? gd_data(keys) : NULL;
}

bool accept_building(building_table *self, const uint8_t *bytes, uint32_t byte_count)
{
    uint32_t count = byte_count / (uint32_t)sizeof(uint64_t);
    int64_t known = gd_type_of(&self->lists) ? Dictionary_size(&self->lists) : 0;
    if (byte_count % sizeof(uint64_t) || !count || count > MAX_MODULES / 4 || known + count > MAX_MODULES)
        return false;
    store_building(self, bytes, count);
    return true;
}

const gd_value *known_modules(const building_table *self)
{
    return gd_type_of(&self->lists) ? Dictionary_keys(&self->lists) : gd_nil();
}
