// The slow part of adding a building, in the background.
#pragma once

#include "glue/godot.h"

typedef struct bonding bonding;

bonding *begin_bonding(sunder_world *world, const sunder_instance_desc *descs, uint32_t count, double gap);
bool is_bonding_done(const bonding *self);

// Waits for it if need be. Adding those instances is then quick, until it is freed.
void apply_bonding(bonding *self);
void free_bonding(bonding *self);
