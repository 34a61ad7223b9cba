// Replays the log of another world.
#pragma once

#include "world/weapons/weapons.h"

// Replays the records whose step has come. One that runs out of memory is tried again in the next step.
void su_replay_due_records(sunder_world *world);
