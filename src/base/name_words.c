#include "base/name_words.h"

static bool is_upper_letter(char letter)
{
    return name_lower_case(letter) != letter;
}

bool su_name_word_begins(const char *name, const char *at)
{
    if (is_name_digit(*at))
        return at == name || !is_name_digit(at[-1]);
    if (!is_name_letter(*at))
        return false;
    if (at == name || !is_name_letter(at[-1]))
        return true;
    return is_upper_letter(*at) &&
           (!is_upper_letter(at[-1]) || (is_name_letter(at[1]) && !is_upper_letter(at[1])));
}

const char *su_read_name_word(const char *name, char word[MAX_NAME_WORD + 1])
{
    while (*name && !is_name_letter(*name) && !is_name_digit(*name))
        name++;
    size_t size = 0;
    const char *end = name;
    for (; (is_name_letter(*end) || is_name_digit(*end)) && (end == name || !su_name_word_begins(name, end));
         end++)
        if (size < MAX_NAME_WORD)
            word[size++] = name_lower_case(*end);
    word[size] = '\0';
    return size ? end : NULL;
}

bool su_is_listed_word(const char *word, const char *const *list)
{
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list;
}

bool su_has_listed_word(const char *name, const char *const *list)
{
    char word[MAX_NAME_WORD + 1];
    while ((name = su_read_name_word(name, word)))
        if (su_is_listed_word(word, list))
            return true;
    return false;
}
