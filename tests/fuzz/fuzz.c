// Writes seeds and reports findings, for every fuzz target.
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

void write_seed(const void *data, size_t size)
{
    static unsigned seed_count;
    const char *folder = getenv("SUNDER_FUZZ_CORPUS");
    if (!folder)
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%03u", folder, seed_count++);
    FILE *file = fopen(path, "wb");
    FUZZ_ASSERT(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

void report_finding(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}
