// The springs of docs/structures.md, assembled apart from the library and solved by CHOLMOD.
#ifndef SUNDER_BENCH_CHOLMOD_PEER_H
#define SUNDER_BENCH_CHOLMOD_PEER_H

#include "demos/models/blocks.h"

#include <sunder/structure.h>

typedef struct comparison {
    double milliseconds; // To analyse, factor and solve; assembly is not counted.
    // The greatest difference in any bond, as a share of the greatest force or moment. Where nothing bends,
    // the moment that would stress a face as much as its force does stands in for the latter.
    double force_error, moment_error;
} comparison;

// Solves what is still anchored in a structure of concrete, and compares the structure's forces with that.
// Keeping the zeros in each 6x6 block makes the peer faster on some models, and slower on others.
comparison compare_with_cholmod(const blocks *model, const sunder_structure *structure, bool whole_blocks);

#endif
