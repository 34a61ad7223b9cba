// The table of buildings, and its limits on a client.
#include "network/buildings.h"

// The most keys in all of a client's lists.
#define MAX_MODULES (1 << 18)

// A list is kept for as long as one of its modules has no later one.
static void count_user(building_table *self, const uint64_t *keys, uint32_t count, int change)
{
    const gd_value *address = gd_int((int64_t)(intptr_t)keys);
    gd_value *users = gd_entry(&self->users, address);
    gd_keep(users, gd_int(gd_to_int(users) + change));
    if (!gd_to_int(users)) {
        Dictionary_erase(&self->users, address);
        self->key_count -= count;
    }
}

void store_building(building_table *self, const void *keys, uint32_t count)
{
    const gd_value *packed = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), count * sizeof(uint64_t), keys);
    const uint64_t *aligned = gd_data(packed);
    if (!gd_type_of(&self->lists)) {
        gd_keep(&self->lists, gd_empty(GD_TYPE(DICTIONARY)));
        gd_keep(&self->users, gd_empty(GD_TYPE(DICTIONARY)));
    }
    self->key_count += count;
    for (uint32_t i = 0, old_count; i < count; i++) {
        gd_scope scope = gd_begin();
        const uint64_t *old = find_building(self, aligned[i], &old_count);
        count_user(self, aligned, count, 1);
        if (old)
            count_user(self, old, old_count, -1);
        gd_keep(gd_entry(&self->lists, gd_int((int64_t)aligned[i])), packed);
        gd_end(scope);
    }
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
    if (byte_count % sizeof(uint64_t) || !count || count > MAX_MODULES / 4 ||
        self->key_count + count > MAX_MODULES)
        return false;
    store_building(self, bytes, count);
    return true;
}

void free_buildings(building_table *self)
{
    gd_keep(&self->lists, NULL);
    gd_keep(&self->users, NULL);
}

const gd_value *known_modules(const building_table *self)
{
    return gd_type_of(&self->lists) ? Dictionary_keys(&self->lists) : gd_nil();
}
