// Splits the names that artists give into words. A word is a run of digits, or of ASCII letters up to a
// change of case, so "LThighTwist01" has four. Nothing here depends on the locale, as <ctype.h> does.
#pragma once

#include "base/memory.h"

// Letters beyond this many are ignored.
#define MAX_NAME_WORD 15

static inline bool is_name_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char name_lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool is_name_letter(char c)
{
    return name_lower_case(c) >= 'a' && name_lower_case(c) <= 'z';
}

// Whether a word begins at `at`, which points into `name`.
bool su_name_word_begins(const char *name, const char *at);

// Reads the next word in lower case, and returns where it ends, or NULL if there is none.
const char *su_read_name_word(const char *name, char word[MAX_NAME_WORD + 1]);

// Whether `word` is in a list that ends with NULL.
bool su_is_listed_word(const char *word, const char *const *list);

// Whether a word of `name` is in a list of lower-case words that ends with NULL.
bool su_has_listed_word(const char *name, const char *const *list);
