// The parts of ./dev bench that are in C. docs/performance.md gives the method.
#include "measure.h"

#include <stdio.h>
#include <string.h>

static const struct part {
    const char *name;
    void (*run)(sunder_context *context);
} PARTS[] = {{"solve", bench_solve},   {"budget", bench_budget},     {"hit", bench_hit},
             {"joints", bench_joints}, {"collapse", bench_collapse}, {"city", bench_city},
             {"merge", bench_merge},   {"skin", bench_skin},         {"characters", bench_characters},
             {"snow", bench_snow},     {"split", bench_split},       {"patterns", bench_patterns},
#ifdef HAS_SCENES
             {"siege", bench_siege},   {"soak", bench_soak}
#endif
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof PARTS / sizeof *PARTS; i++) {
        if (strcmp(argv[1], PARTS[i].name) != 0)
            continue;
        sunder_context *context = NULL;
        must(NULL, sunder_context_create(NULL, &context));
        PARTS[i].run(context);
        sunder_context_destroy(context);
        return 0;
    }
    fputs("No such part; `./dev help` lists them.\n", stderr);
    return 2;
}
