// Remembers which modules were bonded into each building, and in what order.
#pragma once

#include "glue/godot.h"

typedef struct building_table {
    gd_value lists;    // By the key of a module: the keys of all that it was last bonded with, as bytes.
    gd_value users;    // By the address of a list: how many modules have it.
    int64_t key_count; // In all the lists.
} building_table;

// `keys` need not be aligned.
void store_building(building_table *self, const void *keys, uint32_t count);

// The keys of the building that a module was last known to be in, which are temporary; or NULL.
const uint64_t *find_building(const building_table *self, uint64_t key, uint32_t *count);

// Stores the bytes of a server's list. Returns false if they are damaged, or if the table would be too large.
bool accept_building(building_table *self, const uint8_t *bytes, uint32_t byte_count);

void free_buildings(building_table *self);

// An array of the keys of all modules, or nil.
const gd_value *known_modules(const building_table *self);
