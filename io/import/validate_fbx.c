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

// Of a value of this type, or of an item of such an array; otherwise 0.
static size_t value_size(uint8_t type)
{
    static const char TYPES[] = "bcyifld";
    static const uint8_t SIZES[] = {1, 1, 2, 4, 4, 8, 8};
    const char *found = strchr(TYPES, type | 0x20);
    return found ? SIZES[found - TYPES] : 0;
}

// What cannot be stepped over is left for Assimp to refuse.
static bool arrays_fit(const uint8_t *at, const uint8_t *end)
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

// A record has its end, the count and the size of its values, a name, the values, and then its children and
// an empty record. Its three numbers are `width` bytes each.
static bool records_fit(const uint8_t *at, const uint8_t *end, size_t width)
{
    while ((size_t)(end - at) > 3 * width) {
        size_t head = 3 * width + 1 + at[3 * width], values = read_u32(at + 2 * width);
        if ((uint64_t)head + values > (uint64_t)(end - at))
            break;
        if (!arrays_fit(at + head, at + head + values))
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

static sunder_result screen_binary(loader *load, bytes file)
{
    CHECK(load->context, file.size >= HEADER, "the file is cut off inside its FBX header");
    size_t width = read_u32(file.data + VERSION_AT) >= 7500 ? 8 : 4, at = HEADER;
    for (size_t end;; at = end) {
        CHECK(load->context, file.size - at > 3 * width, "the file is cut off between two FBX records");
        if (!(end = read_u32(file.data + at)))
            break;
        CHECK(load->context, end > at && end <= file.size,
              "the file is cut off: an FBX record runs past its end");
        CHECK(load->context, records_fit(file.data + at, file.data + end, width), MISCOUNTED);
    }
    at += 3 * width + 1;
    CHECK(load->context, has_footer((bytes){file.data + at, file.size - at}),
          "the file is cut off inside its FBX footer");
    return SUNDER_OK;
}

// An array is "*COUNT { a: 1,2,3 }". Steps to the last digit of its count.
static bool array_fits(const char **star, const char **checked_to)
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

static sunder_result screen_text(loader *load, const char *text)
{
    long depth = 0;
    bool quoted = false, connected = false;
    char last = '\0';
    for (const char *letter = text, *checked_to = text; *letter; letter++) {
        if (*letter == ';' && !quoted)
            letter = next_line(letter) - 1;
        if (*letter == '*' && !quoted && isdigit((unsigned char)letter[1]))
            CHECK(load->context, array_fits(&letter, &checked_to), MISCOUNTED);
        quoted = *letter != '\n' && quoted != (*letter == '"');
        depth += quoted ? 0 : (*letter == '{') - (*letter == '}');
        connected |= depth == 0 && strncmp(letter, "Connections:", 12) == 0;
        last = (char)(isspace((unsigned char)*letter) ? last : *letter);
    }
    CHECK(load->context, depth == 0 && connected && last == '}', "it is cut off, or not an FBX file");
    return SUNDER_OK;
}

sunder_result sio_screen_fbx(loader *load, bytes *file)
{
    if (starts_with(*file, "Kaydara FBX Binary"))
        return screen_binary(load, *file);
    TRY(sio_tidy_lines(&load->scratch, file));
    return screen_text(load, (const char *)file->data);
}
