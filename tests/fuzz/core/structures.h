// Creates structures without a world, and makes fuzzed calls on them.
#pragma once

#include "models.h"

// Each returns NULL if it is refused. make_graph() uses the default options.
sunder_bond_graph *make_graph(const sunder_breakable *breakable);
sunder_bond_graph *choose_graph(const sunder_breakable *breakable);
sunder_structure *choose_structure(const sunder_bond_graph *graph);

sunder_damage choose_damage(void);

// Each makes one call. `breakable` is what the graph was made of.
void split_structure(sunder_structure *structure, const sunder_breakable *breakable);
void act_on_structure(sunder_structure *structure, const sunder_breakable *breakable);

// Updates the structure until it is at rest, and reads it.
void settle_structure(sunder_structure *structure);

void read_structure(const sunder_structure *structure);
