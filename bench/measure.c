// Quantiles, a counting allocator and Markdown tables.
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(fraction * (double)(count - 1))];
}

void must(sunder_context *context, sunder_result result)
{
    if (result != SUNDER_OK) {
        fprintf(stderr, "%s\n", sunder_error_message(context));
        abort();
    }
}

typedef union block_header {
    size_t bytes;
    max_align_t alignment;
} block_header;

static void *counting_allocate(void *user, size_t bytes)
{
    tally *counts = user;
    block_header *block = ++counts->calls == counts->failing_call ? NULL : malloc(sizeof *block + bytes);
    if (!block)
        return NULL;
    counts->bytes += block->bytes = bytes;
    return memset(block + 1, 0xcd, bytes);
}

static void counting_release(void *user, void *memory)
{
    block_header *block = (block_header *)memory - 1;
    ((tally *)user)->bytes -= block->bytes;
    free(block);
}

sunder_context *tallied_context(tally *counts)
{
    sunder_context_desc desc = sunder_context_desc_default();
    desc.allocate = counting_allocate;
    desc.release = counting_release;
    desc.allocator_user = counts;
    sunder_context *context = NULL;
    must(NULL, sunder_context_create(&desc, &context));
    return context;
}

void print_heading(const char *title, const char *columns)
{
    printf("\n## %s\n\n| %s |\n|---|", title, columns);
    for (; *columns; columns++)
        fputs(*columns == '|' ? "---|" : "", stdout);
    puts("");
}

void print_ratio(double ratio, double least, double most)
{
    printf(" %.*fx", ratio < 3 ? 2 : ratio < 20, ratio);
    if (ratio < least || (most > 0 && ratio > most))
        printf(" (misses %gx)", ratio < least ? least : most);
    fputs(" |", stdout);
}

sunder_breakable *fracture_anchored(sunder_context *context, shape *model, uint32_t chunks)
{
    sunder_mesh mesh = shape_mesh(model);
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = chunks;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    sunder_breakable *breakable = NULL;
    must(context, sunder_fracture(context, &mesh, 1, &desc, &breakable));
    shape_free(model);
    return breakable;
}
