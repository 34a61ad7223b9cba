// Clocks, counts and tables for the benchmarks in C.
#ifndef SUNDER_BENCH_MEASURE_H
#define SUNDER_BENCH_MEASURE_H

#include "shared/stopwatch.h"

// Sorts the values. A `share` of 0.5 gives the median.
double quantile(double *values, size_t count, double share);

// Ends the program with the context's message if a call failed.
void must(sunder_context *context, sunder_result result);

// What goes through a context's allocator.
typedef struct tally {
    size_t bytes, calls;
    size_t failing_call; // This one returns NULL, counted from 1.
} tally;

sunder_context *tallied_context(tally *counts);

// `columns` has a | between each two.
void print_heading(const char *title, const char *columns);

// Prints a cell, which says if the ratio is outside its bounds. A bound of 0 is none.
void print_ratio(double ratio, double least, double most);

// The parts of `./dev bench`.
void bench_solve(sunder_context *context);
void bench_budget(sunder_context *context);
void bench_hit(sunder_context *context);
void bench_joints(sunder_context *context);
void bench_collapse(sunder_context *context);
void bench_split(sunder_context *context);

void bench_merge(sunder_context *context);
void bench_skin(sunder_context *context);
void bench_characters(sunder_context *context);
void bench_snow(sunder_context *context);
void bench_siege(sunder_context *context);
void bench_soak(sunder_context *context);

#endif
