// What a bone's name tells, where its skin cannot: a straight elbow looks just like a twist bone.
#include "base/random.h"
#include "merge/segmentation/segmenter.h"

// Letters beyond this many are ignored.
#define MAX_NAME_WORD 15

static const char *const SIDE_WORDS[] = {"l", "r", "left", "right", NULL};

static bool is_upper_letter(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static bool is_lower_letter(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

// Reads the next word in lower case, and returns where it ends, or NULL if there is none. A word is a run of
// digits, or of letters up to a change of case, so "LThighTwist01" has four.
static const char *read_name_word(const char *name, char word[MAX_NAME_WORD + 1])
{
    while (*name && !is_upper_letter(*name) && !is_lower_letter(*name) && !(*name >= '0' && *name <= '9'))
        name++;
    size_t size = 0;
    for (bool goes_on = *name; goes_on; name++) {
        if (size < MAX_NAME_WORD)
            word[size++] = (char)(is_upper_letter(*name) ? *name - 'A' + 'a' : *name);
        if (*name <= '9')
            goes_on = name[1] >= '0' && name[1] <= '9';
        else
            goes_on = is_lower_letter(name[1]) ||
                      (is_upper_letter(*name) && is_upper_letter(name[1]) && !is_lower_letter(name[2]));
    }
    word[size] = '\0';
    return size ? name : NULL;
}

static bool is_listed_word(const char *word, const char *const *list)
{
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list;
}

static bool has_listed_word(const char *name, const char *const *list)
{
    char word[MAX_NAME_WORD + 1];
    while ((name = read_name_word(name, word)))
        if (is_listed_word(word, list))
            return true;
    return false;
}

bool su_is_twist_name(const char *name)
{
    return has_listed_word(name, (const char *[]){"twist", "roll", "leaf", "nub", NULL});
}

bool su_is_hair_name(const char *name)
{
    return has_listed_word(
        name, (const char *[]){"hair", "bang", "bangs", "bun", "braid", "ponytail", "beard", NULL});
}

bool su_is_dangling_name(const char *name)
{
    return su_is_hair_name(name) || has_listed_word(name, (const char *[]){"skirt", "dress", "coat", "cape",
                                                                           "cloak", "scarf", "cloth", NULL});
}

bool su_is_lower_limb_name(const char *name)
{
    return has_listed_word(name, (const char *[]){"lower", "lowerarm", "lowerleg", "fore", "forearm", "elbow",
                                                  "calf", "shin", "knee", NULL});
}

bool su_is_head_name(const char *name)
{
    return has_listed_word(name, (const char *[]){"head", NULL}) && !su_is_sided_name(name);
}

bool su_is_sided_name(const char *name)
{
    return has_listed_word(name, SIDE_WORDS);
}

uint64_t su_hash_sideless_name(const char *name)
{
    char word[MAX_NAME_WORD + 1];
    uint64_t hash = 0;
    while ((name = read_name_word(name, word)))
        hash = mix_bits(hash ^ su_hash_name(is_listed_word(word, SIDE_WORDS) ? "" : word));
    return hash;
}
