// Clocks, counts and tables for the benchmarks in C.
#pragma once

#include "shared/shapes.h"
#include "shared/stopwatch.h"

// Sorts the values, and returns the one at this fraction of the list: 0.5 gives the median.
double quantile(double *values, size_t count, double fraction);

// Ends the program with the context's message if a call failed.
void must(sunder_context *context, sunder_result result);

// Counts what goes through a context's allocator: the bytes held now, and the calls so far.
typedef struct tally {
    size_t bytes, calls;
    size_t failing_call; // The call with this number, counted from 1, returns NULL.
} tally;

// A new context whose allocator counts into `counts`, which must outlive it.
sunder_context *tallied_context(tally *counts);

// Fractures a model into concrete that is anchored at its bottom, and frees the model.
sunder_breakable *fracture_anchored(sunder_context *context, shape *model, uint32_t chunks);

// Starts a Markdown table. `columns` lists its headings, separated by |.
void print_heading(const char *title, const char *columns);

// Prints a table cell, and flags a ratio outside its bounds. A bound of 0 is none.
void print_ratio(double ratio, double least, double most);

// The parts of `./dev bench`.
void bench_solve(sunder_context *context);
void bench_budget(sunder_context *context);
void bench_hit(sunder_context *context);
void bench_joints(sunder_context *context);
void bench_collapse(sunder_context *context);
void bench_city(sunder_context *context);
void bench_split(sunder_context *context);
void bench_patterns(sunder_context *context);

void bench_merge(sunder_context *context);
void bench_skin(sunder_context *context);
void bench_characters(sunder_context *context);
void bench_snow(sunder_context *context);
void bench_siege(sunder_context *context);
void bench_soak(sunder_context *context);
