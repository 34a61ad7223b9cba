// Parses the records of a text or binary FBX.
#include "import/fbx_records.h"

#include <ctype.h>
#include <math.h>
#include <stb_image.h>

#define MISCOUNTED "it is damaged: an FBX array holds less than it counts"
#define OVERRUN "it is damaged: an FBX record holds less than it counts"
#define CUT_TEXT "it is cut off, or not an FBX file"
#define TOO_DEEP "it is damaged: its FBX records nest more than %d deep"
#define SPACES " \t\n\f\v"

enum {
    HEADER = 27,
    BYTE_ORDER_AT = 22,
    VERSION_AT = 23,
    OLDEST_VERSION = 7100, // That Assimp reads.
    FIRST_WIDE_VERSION = 7500,
    ARRAY_HEADER = 12,
    LONGEST_FOOTER = 176,
    MAX_DEFLATE_RATIO = 1032,
    MAX_RECORD_DEPTH = 64
};

typedef struct fbx_parser {
    loader *load;
    const uint8_t *start; // Of a binary file.
    size_t width;         // Of the numbers that begin a binary record.
    const char *cursor;   // In a text file.
    buffer values;        // `fbx_value`: those of the text record that is being read.
} fbx_parser;

static sunder_result copy_text(loader *load, const void *text, size_t size, const char **copy)
{
    char *target;
    TRY(ALLOCATE(&load->scratch, target, size + 1));
    *copy = memcpy(target, text, size);
    return SUNDER_OK;
}

// The bytes in a value of a type code, or in an item of such an array. 0 for any other code.
static size_t value_size(uint8_t type)
{
    static const char TYPES[] = "bcyifld";
    static const uint8_t SIZES[] = {1, 1, 2, 4, 4, 8, 8};
    const char *found = strchr(TYPES, type | 0x20);
    return found ? SIZES[found - TYPES] : 0;
}

static fbx_value decode_binary_number(uint8_t type, const uint8_t *at)
{
    size_t size = value_size(type);
    uint64_t bits = 0;
    for (size_t i = size; i > 0; i--)
        bits = bits << 8 | at[i - 1];
    int64_t integer = size == 2 ? (int16_t)bits : size == 4 ? (int32_t)bits : (int64_t)bits;
    float single;
    double wide;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return (fbx_value){(type | 0x20) == 'f'   ? single
                       : (type | 0x20) == 'd' ? wide
                                              : (double)integer,
                       integer, NULL};
}

// Reads one value from the start of `rest`, and steps over it.
static sunder_result parse_binary_value(loader *load, bytes *rest, fbx_record *record, fbx_value *value)
{
    // Assimp does not know the newer codes for a bool and a byte, so they are rewritten as a character's.
    if (rest->data[0] == 'B' || rest->data[0] == 'Z')
        *(uint8_t *)rest->data = 'C';
    uint8_t type = rest->data[0];
    const uint8_t *at = rest->data + 1;
    bool is_string = type == 'S' || type == 'R', is_array = type >= 'a';
    size_t head = is_string ? 4 : is_array ? ARRAY_HEADER : 0;
    CHECK(load->context, is_string || value_size(type), "it is damaged: an FBX value has an unknown type");
    CHECK(load->context, head < rest->size, OVERRUN);
    size_t size = head ? read_u32(at + head - 4) : value_size(type);
    CHECK(load->context, size < rest->size - head, OVERRUN);
    *rest = (bytes){at + head + size, rest->size - 1 - head - size};
    *value = head ? (fbx_value){.number = NAN} : decode_binary_number(type, at);
    if (is_array) {
        record->array = (fbx_array){{at + head, size}, read_u32(at), type, read_u32(at + 4) != 0};
        CHECK(load->context,
              (uint64_t)record->array.count * value_size(type) <=
                  (uint64_t)size * (record->array.is_deflated ? MAX_DEFLATE_RATIO : 1),
              MISCOUNTED);
    }
    return type == 'S' ? copy_text(load, at + head, size, &value->text) : SUNDER_OK;
}

// Returns the end of the record at `at`, or 0 for the empty one that closes a list. Some exporters leave it
// at 0 in a record without children. Assimp cannot read that, so it is filled in.
static size_t read_record_end(const fbx_parser *parser, size_t at)
{
    uint8_t *record = (uint8_t *)parser->start + at;
    size_t name_size = record[3 * parser->width];
    if (!read_u32(record) && name_size) {
        uint64_t end =
            (uint64_t)at + 3 * parser->width + 1 + name_size + read_u32(record + 2 * parser->width);
        for (unsigned i = 0; i < 4; i++)
            record[i] = (uint8_t)((end < UINT32_MAX ? end : UINT32_MAX) >> 8 * i);
    }
    return read_u32(record);
}

// A record is three numbers (its end, and the count and size of its values), a name, the values, its children
// and an empty record. `span` is all of that.
static sunder_result parse_binary_record(fbx_parser *parser, bytes span, int depth, fbx_record **slot)
{
    loader *load = parser->load;
    size_t width = parser->width;
    CHECK(load->context, depth < MAX_RECORD_DEPTH, TOO_DEEP, MAX_RECORD_DEPTH);
    CHECK(load->context, span.size > 3 * width, OVERRUN);
    size_t name_size = span.data[3 * width], head = 3 * width + 1 + name_size,
           count = read_u32(span.data + width), size = read_u32(span.data + 2 * width);
    CHECK(load->context, (uint64_t)head + size <= span.size && count <= size / 2, OVERRUN);
    TRY(ALLOCATE(&load->scratch, *slot, 1));
    fbx_record *record = *slot;
    TRY(copy_text(load, span.data + head - name_size, name_size, &record->name));
    TRY(ALLOCATE(&load->scratch, record->values, count));
    for (bytes rest = {span.data + head, size}; record->value_count < count && rest.size;)
        TRY(parse_binary_value(load, &rest, record, &record->values[record->value_count++]));

    size_t at = (size_t)(span.data - parser->start) + head + size, limit = at - head - size + span.size, end;
    for (slot = &record->children; limit - at > 3 * width && (end = read_record_end(parser, at)); at = end) {
        CHECK(load->context, end > at && end <= limit, OVERRUN);
        TRY(parse_binary_record(parser, (bytes){parser->start + at, end - at}, depth + 1, slot));
        slot = &(*slot)->next;
    }
    return SUNDER_OK;
}

static bool has_footer(bytes rest)
{
    static const uint8_t ENDING[] = {0x75, 0x8f, 0x29, 0x0b};
    return rest.size >= LONGEST_FOOTER ||
           (rest.size >= sizeof ENDING &&
            memcmp(rest.data + rest.size - sizeof ENDING, ENDING, sizeof ENDING) == 0);
}

static sunder_result check_version(loader *load, unsigned long version)
{
    CHECK(load->context, version >= OLDEST_VERSION,
          "it is FBX version %lu.%lu, which is too old; export it again as FBX 2011 (7.1) or later, or "
          "convert it with Autodesk's FBX Converter",
          version / 1000, version % 1000 / 100);
    return SUNDER_OK;
}

static sunder_result parse_binary(loader *load, bytes file, fbx_record *root)
{
    CHECK(load->context, file.size >= HEADER, "the file is cut off inside its FBX header");
    CHECK(load->context, file.data[BYTE_ORDER_AT] <= 1,
          "it is damaged: its FBX header is garbled, as if it had been copied as text");
    CHECK(load->context, !file.data[BYTE_ORDER_AT],
          "it is a big-endian FBX; export it again as FBX 2011 (7.1) or later, on a little-endian machine");
    uint32_t version = read_u32(file.data + VERSION_AT);
    TRY(check_version(load, version));
    fbx_parser parser = {load, file.data, .width = version >= FIRST_WIDE_VERSION ? 8 : 4};
    size_t at = HEADER;
    for (fbx_record **slot = &root->children;; slot = &(*slot)->next) {
        CHECK(load->context, file.size - at > 3 * parser.width,
              "the file is cut off between two FBX records");
        size_t end = read_record_end(&parser, at);
        if (!end)
            break;
        CHECK(load->context, end > at && end <= file.size,
              "the file is cut off: an FBX record runs past its end");
        TRY(parse_binary_record(&parser, (bytes){file.data + at, end - at}, 0, slot));
        at = end;
    }
    at += 3 * parser.width + 1;
    CHECK(load->context, has_footer((bytes){file.data + at, file.size - at}),
          "the file is cut off inside its FBX footer");
    return SUNDER_OK;
}

// Skips spaces, commas and comments.
static const char *skip_separators(const char *text)
{
    for (text += strspn(text, SPACES ","); *text == ';'; text += strspn(text, SPACES ","))
        text += strcspn(text, "\n");
    return text;
}

static size_t word_size(const char *text)
{
    return strcspn(text, SPACES ",;:{}\"");
}

// The text after the colon, if `text` starts with a record's name, and otherwise NULL.
static const char *skip_record_name(const char *text)
{
    text += word_size(text);
    text += strspn(text, " \t");
    return *text == ':' ? text + 1 : NULL;
}

static fbx_value decode_word(const char *word, size_t size)
{
    fbx_value value = {.integer = isalpha((unsigned char)*word) ? *word : strtoll(word, NULL, 10)};
    if (!sio_parse_number(word, size, &value.number))
        value.number = NAN;
    return value;
}

// Reads "*COUNT { a: 1,2,3 }".
static sunder_result parse_text_array(fbx_parser *parser, fbx_record *record)
{
    unsigned long long count = strtoull(parser->cursor + 1, NULL, 10), held = 1;
    const char *start = skip_separators(parser->cursor + word_size(parser->cursor)), *end = start;
    for (; *end && *end != '}'; end++)
        held += *end == ',';
    CHECK(parser->load->context, *end, CUT_TEXT);
    CHECK(parser->load->context, *start == '{' && count <= held, MISCOUNTED);
    start = skip_separators(start + 1);
    start = skip_record_name(start) ? skip_record_name(start) : start;
    CHECK(parser->load->context, start <= end, MISCOUNTED);
    record->array = (fbx_array){{(const uint8_t *)start, (size_t)(end - start)}, .count = (uint32_t)count};
    parser->cursor = end + 1;
    return SUNDER_OK;
}

// Reads the values after a record's name, up to a brace or the next name.
static sunder_result parse_text_values(fbx_parser *parser, fbx_record *record)
{
    loader *load = parser->load;
    parser->values.size = 0;
    for (const char *at;
         !strchr("{}", *(at = parser->cursor = skip_separators(parser->cursor))) && !skip_record_name(at);) {
        if (*at == '*')
            return parse_text_array(parser, record);
        bool is_string = *at == '"';
        size_t size = is_string ? strcspn(at + 1, "\"") : word_size(at);
        CHECK(load->context, at[is_string + size], CUT_TEXT);
        fbx_value value = is_string ? (fbx_value){.number = NAN} : decode_word(at, size);
        TRY(is_string ? copy_text(load, at + 1, size, &value.text) : SUNDER_OK);
        TRY(sio_append(&parser->values, &value, sizeof value));
        parser->cursor += size + 2 * (size_t)is_string;
    }
    record->value_count = parser->values.size / sizeof(fbx_value);
    TRY(ALLOCATE(&load->scratch, record->values, record->value_count));
    if (record->value_count)
        memcpy(record->values, parser->values.data, parser->values.size);
    return SUNDER_OK;
}

// Reads records up to a closing brace, or at depth 0 up to the end.
static sunder_result parse_text_records(fbx_parser *parser, int depth, fbx_record **slot)
{
    loader *load = parser->load;
    CHECK(load->context, depth < MAX_RECORD_DEPTH, TOO_DEEP, MAX_RECORD_DEPTH);
    for (const char *name; *(name = skip_separators(parser->cursor)) != (depth ? '}' : '\0');) {
        CHECK(load->context, (parser->cursor = skip_record_name(name)), CUT_TEXT);
        TRY(ALLOCATE(&load->scratch, *slot, 1));
        fbx_record *record = *slot;
        slot = &record->next;
        TRY(copy_text(load, name, word_size(name), &record->name));
        TRY(parse_text_values(parser, record));
        // Every section has a block.
        CHECK(load->context, *parser->cursor, CUT_TEXT);
        if (*parser->cursor == '{') {
            parser->cursor++;
            TRY(parse_text_records(parser, depth + 1, &record->children));
        }
    }
    parser->cursor = skip_separators(parser->cursor) + (depth > 0);
    return SUNDER_OK;
}

// The version that a text file states, or 0. The oldest files have it only in their first comment.
static unsigned long find_text_version(const char *text)
{
    const char *stated = strstr(text, "FBXVersion:");
    unsigned long version = stated ? strtoul(stated + strlen("FBXVersion:"), NULL, 10) : 0;
    char major[2], minor[2];
    if (version >= 1000)
        return version;
    if (sscanf(text, "; FBX %1[0-9].%1[0-9]", major, minor) != 2)
        return 0;
    return 1000ul * (unsigned long)(*major - '0') + 100ul * (unsigned long)(*minor - '0');
}

static sunder_result parse_text(loader *load, const char *text, fbx_record *root)
{
    unsigned long version = find_text_version(text);
    TRY(version ? check_version(load, version) : SUNDER_OK);
    fbx_parser parser = {load, .cursor = text};
    sunder_result result = parse_text_records(&parser, 0, &root->children);
    free(parser.values.data);
    TRY(result);
    CHECK(load->context, sio_fbx_child(root, "Connections"), CUT_TEXT);
    return SUNDER_OK;
}

sunder_result sio_parse_fbx(loader *load, bytes file, fbx_record *root)
{
    *root = (fbx_record){.name = ""};
    return is_binary_fbx(file) ? parse_binary(load, file, root)
                               : parse_text(load, (const char *)file.data, root);
}

const fbx_record *sio_fbx_child(const fbx_record *record, const char *name)
{
    const fbx_record *child = record ? record->children : NULL;
    while (child && strcmp(child->name, name) != 0)
        child = child->next;
    return child;
}

const char *sio_fbx_text(const fbx_record *record, size_t index)
{
    return record && index < record->value_count && record->values[index].text ? record->values[index].text
                                                                               : "";
}

double sio_fbx_number(const fbx_record *record, size_t index, double fallback)
{
    return record && index < record->value_count ? record->values[index].number : fallback;
}

// Text has a float's bits as an integer, except in the oldest files, which have the float.
static double word_to_float_bits(const char *word, size_t size, fbx_value value)
{
    int32_t bits;
    memcpy(&bits, &(float){(float)fmin(fmax(value.number, -1e30), 1e30)}, sizeof bits);
    return strspn(word, "-0123456789") == size ? (int32_t)value.integer : bits;
}

static sunder_result decode_text_array(loader *load, const fbx_array *array, bool as_bits, double *values)
{
    const char *word = (const char *)array->data.data;
    for (size_t i = 0; i < array->count; i++) {
        size_t size = word_size(word = skip_separators(word));
        CHECK(load->context, size, MISCOUNTED);
        fbx_value value = decode_word(word, size);
        values[i] = as_bits ? word_to_float_bits(word, size, value) : value.number;
        word += size;
    }
    return SUNDER_OK;
}

static sunder_result decode_binary_array(loader *load, const fbx_array *array, bool as_bits, double *values)
{
    size_t item_size = value_size(array->type), size = array->count * item_size;
    const uint8_t *data = array->data.data;
    if (array->is_deflated && size) {
        char *inflated;
        TRY(ALLOCATE(&load->scratch, inflated, size));
        CHECK(load->context,
              (size | array->data.size) <= INT32_MAX &&
                  stbi_zlib_decode_buffer(inflated, (int)size, (const char *)data, (int)array->data.size) ==
                      (int)size,
              MISCOUNTED);
        data = (const uint8_t *)inflated;
    }
    for (size_t i = 0; i < array->count; i++) {
        fbx_value value = decode_binary_number(array->type, data + i * item_size);
        values[i] = as_bits ? (int32_t)value.integer : value.number;
    }
    return SUNDER_OK;
}

static sunder_result read_array(loader *load, const fbx_record *record, bool as_bits, fbx_numbers *numbers)
{
    fbx_array array = record ? record->array : (fbx_array){0};
    numbers->count = array.count;
    TRY(ALLOCATE_BUDGETED(load, &load->scratch, numbers->values, array.count));
    return (array.type ? decode_binary_array : decode_text_array)(load, &array, as_bits, numbers->values);
}

sunder_result sio_read_fbx_array(loader *load, const fbx_record *record, const char *name,
                                 fbx_numbers *numbers)
{
    return read_array(load, sio_fbx_child(record, name), false, numbers);
}

sunder_result sio_read_fbx_float_bits(loader *load, const fbx_record *record, const char *name,
                                      fbx_numbers *numbers)
{
    return read_array(load, sio_fbx_child(record, name), true, numbers);
}
