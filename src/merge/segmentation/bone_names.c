// What a bone's name tells, where its skin cannot: a straight elbow looks just like a twist bone.
#include "base/name_words.h"
#include "base/random.h"
#include "merge/segmentation/segmenter.h"

static const char *const SIDE_WORDS[] = {"l", "r", "left", "right", NULL};

bool su_is_twist_name(const char *name)
{
    return su_has_listed_word(name, (const char *[]){"twist", "roll", "leaf", "nub", NULL});
}

bool su_is_hair_name(const char *name)
{
    return su_has_listed_word(
        name, (const char *[]){"hair", "bang", "bangs", "bun", "braid", "ponytail", "beard", NULL});
}

bool su_is_dangling_name(const char *name)
{
    return su_is_hair_name(name) ||
           su_has_listed_word(
               name, (const char *[]){"skirt", "dress", "coat", "cape", "cloak", "scarf", "cloth", NULL});
}

bool su_is_lower_limb_name(const char *name)
{
    return su_has_listed_word(name, (const char *[]){"lower", "lowerarm", "lowerleg", "fore", "forearm",
                                                     "elbow", "calf", "shin", "knee", NULL});
}

bool su_is_head_name(const char *name)
{
    return su_has_listed_word(name, (const char *[]){"head", NULL}) && !su_is_sided_name(name);
}

bool su_is_sided_name(const char *name)
{
    return su_has_listed_word(name, SIDE_WORDS);
}

uint64_t su_hash_sideless_name(const char *name)
{
    char word[MAX_NAME_WORD + 1];
    uint64_t hash = 0;
    while ((name = su_read_name_word(name, word)))
        hash = mix_bits(hash ^ su_hash_name(su_is_listed_word(word, SIDE_WORDS) ? "" : word));
    return hash;
}
