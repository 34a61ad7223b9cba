// ./dev bench [PART]... docs/performance.md gives the method.
#include "measure.h"

#include <string.h>

static const struct part {
    const char *name;
    void (*run)(sunder_context *context);
} PARTS[] = {{"solve", bench_solve}, {"budget", bench_budget}, {"hit", bench_hit}};

int main(int argc, char **argv)
{
    sunder_context *context = NULL;
    must(NULL, sunder_context_create(NULL, &context));
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++) {
        bool chosen = argc == 1;
        for (int k = 1; k < argc; k++)
            chosen |= strcmp(argv[k], PARTS[i].name) == 0;
        if (chosen)
            PARTS[i].run(context);
    }
    sunder_context_destroy(context);
    return 0;
}
