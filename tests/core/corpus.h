// Visits the real models in ../shared/corpus, or in SUNDER_CORPUS.
#pragma once

#include "check.h"

#include <stdio.h>

// Calls `visit` for each model in `folder`, or skips the test if there is no corpus. With SUNDER_QUICK it
// skips the models that have more than `most_quick_triangles`.
static inline void visit_corpus(const char *folder, long most_quick_triangles,
                                void (*visit)(const char *path, uint64_t seed))
{
    const char *corpus = getenv("SUNDER_CORPUS") ? getenv("SUNDER_CORPUS") : CORPUS;
    char line[4096], path[8192];
    snprintf(path, sizeof path, "%s/INDEX.tsv", corpus);
    FILE *index = fopen(path, "r");
    if (!index) {
        skip();
        return;
    }
    for (uint64_t row = 0; fgets(line, sizeof line, index); row++) {
        // The columns are the path, the bytes and the triangles.
        char *bytes = strchr(line, '\t'), *triangles = bytes ? strchr(bytes + 1, '\t') : NULL;
        long count = triangles && triangles[1] != '\t' ? strtol(triangles, NULL, 10) : 0;
        if (strncmp(line, folder, strlen(folder)) != 0 || !count)
            continue;
        snprintf(path, sizeof path, "%s/%.*s", corpus, (int)(bytes - line), line);
        bool is_skipped = getenv("SUNDER_QUICK") && count > most_quick_triangles;
        print_message("%s%s\n", is_skipped ? "[  SKIPPED ] 1 model, for SUNDER_QUICK: " : "", path);
        if (!is_skipped)
            visit(path, row);
    }
    fclose(index);
}
