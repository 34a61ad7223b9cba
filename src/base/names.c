// Levenshtein's distance.
#include "base/numerics.h"

#include <sunder/context.h>

#define COMPARED_LETTERS 64

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

uint32_t sunder_name_distance(const char *a, const char *b)
{
    uint32_t row[COMPARED_LETTERS + 1] = {0}, width = 0;
    for (; b && b[width] && width < COMPARED_LETTERS; width++)
        row[width + 1] = width + 1;
    for (uint32_t i = 0; a && a[i] && i < COMPARED_LETTERS; i++) {
        uint32_t diagonal = row[0]++;
        for (uint32_t k = 1; k <= width; k++) {
            uint32_t replaced = diagonal + (lower_case(a[i]) != lower_case(b[k - 1]));
            diagonal = row[k];
            row[k] = min_u32(replaced, 1 + min_u32(row[k], row[k - 1]));
        }
    }
    return row[width];
}
