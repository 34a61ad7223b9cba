// Refuses an FBX that is cut off or whose arrays are miscounted, where Assimp would leave objects out.
#include "import/import.h"

#include <ctype.h>

#define MISCOUNTED "it is damaged: an FBX array holds less than it counts"

enum {
    HEADER = 27,
    VERSION_AT = 23,
    ARRAY_HEADER = 12,
    LONGEST_FOOTER = 176,
    MAX_DEFLATE_RATIO = 1032
};

// The bytes in a value of an FBX type code, or in an item of such an array. 0 for any other code.
static size_t value_size(uint8_t type)
{
    static const char TYPES[] = "bcyifld";
    static const uint8_t SIZES[] = {1, 1, 2, 4, 4, 8, 8};
    const char *found = strchr(TYPES, type | 0x20);
    return found ? SIZES[found - TYPES] : 0;
}

// Whether each array among a record's values has the bytes for its count. Leaves other damage to Assimp.
static bool are_array_counts_valid(const uint8_t *at, const uint8_t *end)
{
    for (uint64_t size; end - at > ARRAY_HEADER; at += size) {
        uint8_t type = *at++;
        size = type == 'S' || type == 'R' ? 4 + (uint64_t)read_u32(at) : value_size(type);
        if (size && type >= 'a') {
            uint64_t counted = read_u32(at) * size, held = read_u32(at + 8);
            if (counted > (read_u32(at + 4) ? held * MAX_DEFLATE_RATIO : held))
                return false;
            size = ARRAY_HEADER + held;
        }
        if (!size || size > (uint64_t)(end - at))
            break;
    }
    return true;
}

// Checks the arrays of nested records. A record is three numbers of `width` bytes (its end, and the count and
// size of its values), a name, the values, its children and an empty record.
static bool are_records_valid(const uint8_t *at, const uint8_t *end, size_t width)
{
    while ((size_t)(end - at) > 3 * width) {
        size_t head = 3 * width + 1 + at[3 * width], values = read_u32(at + 2 * width);
        if ((uint64_t)head + values > (uint64_t)(end - at))
            break;
        if (!are_array_counts_valid(at + head, at + head + values))
            return false;
        at += head + values;
    }
    return true;
}

static bool has_footer(bytes rest)
{
    static const uint8_t ENDING[] = {0x75, 0x8f, 0x29, 0x0b};
    return rest.size >= LONGEST_FOOTER ||
           (rest.size >= sizeof ENDING &&
            memcmp(rest.data + rest.size - sizeof ENDING, ENDING, sizeof ENDING) == 0);
}

static sunder_result validate_binary(loader *load, bytes file)
{
    CHECK(load->context, file.size >= HEADER, "the file is cut off inside its FBX header");
    size_t width = read_u32(file.data + VERSION_AT) >= 7500 ? 8 : 4, at = HEADER;
    for (size_t end;; at = end) {
        CHECK(load->context, file.size - at > 3 * width, "the file is cut off between two FBX records");
        if (!(end = read_u32(file.data + at)))
            break;
        CHECK(load->context, end > at && end <= file.size,
              "the file is cut off: an FBX record runs past its end");
        CHECK(load->context, are_records_valid(file.data + at, file.data + end, width), MISCOUNTED);
    }
    at += 3 * width + 1;
    CHECK(load->context, has_footer((bytes){file.data + at, file.size - at}),
          "the file is cut off inside its FBX footer");
    return SUNDER_OK;
}

// Whether "*COUNT { a: 1,2,3 }" holds COUNT items. Moves `star` to the last digit of the count.
static bool is_text_array_valid(const char **star, const char **checked_to)
{
    char *after;
    unsigned long long counted = strtoull(*star + 1, &after, 10), held = 1;
    *star = after - 1;
    after += strspn(after, " \t\n");
    if (*after != '{' || after < *checked_to)
        return true;
    for (*checked_to = after; **checked_to && **checked_to != '}'; ++*checked_to)
        held += **checked_to == ',';
    return counted <= held || !**checked_to;
}

// Checks that braces balance, arrays are complete and the Connections section is present.
static sunder_result validate_text(loader *load, const char *text)
{
    long depth = 0;
    bool quoted = false, connected = false;
    char last = '\0';
    for (const char *cursor = text, *checked_to = text; *cursor; cursor++) {
        if (*cursor == ';' && !quoted)
            cursor = next_line(cursor) - 1;
        if (*cursor == '*' && !quoted && isdigit((unsigned char)cursor[1]))
            CHECK(load->context, is_text_array_valid(&cursor, &checked_to), MISCOUNTED);
        quoted = *cursor != '\n' && quoted != (*cursor == '"');
        depth += quoted ? 0 : (*cursor == '{') - (*cursor == '}');
        connected |= depth == 0 && strncmp(cursor, "Connections:", 12) == 0;
        last = (char)(isspace((unsigned char)*cursor) ? last : *cursor);
    }
    CHECK(load->context, depth == 0 && connected && last == '}', "it is cut off, or not an FBX file");
    return SUNDER_OK;
}

sunder_result sio_validate_fbx(loader *load, bytes *file)
{
    if (starts_with(*file, "Kaydara FBX Binary"))
        return validate_binary(load, *file);
    TRY(sio_trim_lines(&load->scratch, file));
    return validate_text(load, (const char *)file->data);
}
