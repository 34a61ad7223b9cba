// Splits a node's name into its tag, its level of detail and its stem.
#include "base/node_names.h"

#include "base/name_words.h"
#include "math/vector.h"

typedef struct text_span {
    const char *begin, *end;
} text_span;

typedef struct tag_word {
    const char *word;
    name_tag tag;
} tag_word;

// "USP_" is Unreal's sphere, and also a pistol.
static const tag_word TAG_PREFIXES[] = {{"ucx", TAG_PROXY},
                                        {"ubx", TAG_PROXY},
                                        {"ucp", TAG_PROXY},
                                        {"mcdcx", TAG_PROXY},
                                        {"usp", TAG_LIKELY_PROXY},
                                        {"collision", TAG_LIKELY_PROXY},
                                        {"collider", TAG_LIKELY_PROXY},
                                        {"col", TAG_POSSIBLE_PROXY}};

static const tag_word TAG_SUFFIXES[] = {{"convcolonly", TAG_PROXY},
                                        {"colonly", TAG_PROXY},
                                        {"occonly", TAG_PROXY},
                                        {"navmesh", TAG_PROXY},
                                        {"noimp", TAG_NOT_IMPORTED},
                                        {"collision", TAG_LIKELY_PROXY},
                                        {"collisions", TAG_LIKELY_PROXY},
                                        {"collisionmesh", TAG_LIKELY_PROXY},
                                        {"collision_mesh", TAG_LIKELY_PROXY},
                                        {"collider", TAG_LIKELY_PROXY},
                                        {"colliders", TAG_LIKELY_PROXY},
                                        {"convcol", TAG_POSSIBLE_PROXY},
                                        {"coll", TAG_POSSIBLE_PROXY},
                                        {"col", TAG_POSSIBLE_PROXY}};

// Whether the lower-case `word` begins at `at`, in any case.
static bool word_begins_at(text_span name, const char *at, const char *word)
{
    for (size_t i = 0; word[i]; i++)
        if (at + i >= name.end || name_lower_case(at[i]) != word[i])
            return false;
    return su_name_word_begins(name.begin, at);
}

// Finds a name's tag, and the text that makes it up. The number of a hull, as in "_collider_2", is part of
// that.
static name_tag find_name_tag(text_span name, text_span *found)
{
    const char *letters_end = name.end;
    while (letters_end > name.begin && (is_name_digit(letters_end[-1]) || strchr("._- ", letters_end[-1])))
        letters_end--;
    for (const tag_word *next = TAG_PREFIXES; next < TAG_PREFIXES + COUNT_OF(TAG_PREFIXES); next++) {
        size_t size = strlen(next->word);
        if (!word_begins_at(name, name.begin, next->word) || name.begin[size] != '_')
            continue;
        *found = (text_span){name.begin, name.begin + size};
        bool is_numbered_sphere = *next->word == 'u' && letters_end < name.end;
        return is_numbered_sphere ? TAG_PROXY : next->tag;
    }
    for (const tag_word *next = TAG_SUFFIXES; next < TAG_SUFFIXES + COUNT_OF(TAG_SUFFIXES); next++) {
        size_t size = strlen(next->word);
        if (size > (size_t)(letters_end - name.begin) ||
            !word_begins_at(name, letters_end - size, next->word))
            continue;
        *found = (text_span){letters_end - size, next->tag == TAG_POSSIBLE_PROXY ? letters_end : name.end};
        return next->tag;
    }
    return TAG_NONE;
}

// Finds the last "LOD" with a number, and returns that number or NONE. In "LOD.001" the number is Blender's.
static uint32_t find_name_level(text_span name, text_span *found)
{
    const uint32_t MAX_LEVEL = 1000;
    uint32_t level = NONE;
    for (const char *at = name.begin; at < name.end; at++) {
        if (!word_begins_at(name, at, "lod"))
            continue;
        const char *digit = at + 3 + (at[3] && strchr("_- ", at[3]));
        if (!is_name_digit(*digit))
            continue;
        for (level = 0; is_name_digit(*digit); digit++)
            level = min_u32(10 * level + (uint32_t)(*digit - '0'), MAX_LEVEL);
        *found = (text_span){at, digit};
    }
    return level;
}

node_name su_parse_node_name(const char *name)
{
    const uint64_t FNV_PRIME = 0x100000001b3;
    // Maya puts a namespace before a colon.
    const char *begin = !name ? "" : strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    text_span whole = {begin, begin + strlen(begin)}, tag = {begin, begin}, level = tag;
    node_name parsed = {find_name_tag(whole, &tag), find_name_level(whole, &level), 0};
    for (const char *at = whole.begin; at < whole.end; at++) {
        bool is_marker = (at >= tag.begin && at < tag.end) || (at >= level.begin && at < level.end);
        if (is_marker || !(is_name_letter(*at) || is_name_digit(*at) || *at & 0x80))
            continue;
        // The last digit of a number differs from the others, so that "1_2" is not "12".
        unsigned ends_number = is_name_digit(*at) && !is_name_digit(at[1]);
        parsed.stem = (parsed.stem ^ ((uint8_t)name_lower_case(*at) | ends_number << 8)) * FNV_PRIME;
    }
    return parsed;
}
