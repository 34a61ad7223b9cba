#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, rising);
    return values[(size_t)(share * (double)(count - 1))];
}

void must(sunder_context *context, sunder_result result)
{
    if (result != SUNDER_OK) {
        fprintf(stderr, "%s\n", sunder_error_message(context));
        abort();
    }
}

typedef union header {
    size_t bytes;
    max_align_t alignment;
} header;

static void *allocate(void *user, size_t bytes)
{
    tally *counts = user;
    header *block = ++counts->calls == counts->failing_call ? NULL : malloc(sizeof *block + bytes);
    if (!block)
        return NULL;
    counts->bytes += block->bytes = bytes;
    return memset(block + 1, 0xcd, bytes);
}

static void release(void *user, void *memory)
{
    header *block = (header *)memory - 1;
    ((tally *)user)->bytes -= block->bytes;
    free(block);
}

sunder_context *tallied_context(tally *counts)
{
    sunder_context_desc desc = sunder_context_desc_default();
    desc.allocate = allocate;
    desc.release = release;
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
