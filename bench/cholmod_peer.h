// The springs of docs/structures.md, assembled independently of the library and solved by CHOLMOD.
#pragma once

#include "blocks.h"

#include <sunder/structure.h>

typedef struct comparison {
    double milliseconds; // To analyse, factor and solve; assembly is not counted.
    // The greatest difference in any bond, as a fraction of the greatest force or moment. Where nothing
    // bends, the greatest moment is taken to be the one that would stress a face as much as its force does.
    double force_error, moment_error;
} comparison;

// Solves the anchored part of a concrete structure, and compares the structure's own forces with that
// solution. `whole_blocks` keeps the zeros in each 6x6 block, which makes CHOLMOD faster on some models and
// slower on others.
comparison compare_with_cholmod(const blocks *model, const sunder_structure *structure, bool whole_blocks);
