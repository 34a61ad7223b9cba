// Turns the bytes of text files and of names into UTF-8, and reads numbers from text.
#include "util/common.h"

#include <ctype.h>
#include <iconv.h>
#include <locale.h>
#include <math.h>

// Returns a zero-terminated copy in `memory`, or no data on failure. Drops unpaired UTF-16 surrogates.
static bytes convert_to_utf8(pool *memory, const char *encoding, bytes source)
{
    size_t capacity = 2 * source.size;
    char *text = sio_allocate(memory, capacity + 1, 1), *in = (char *)source.data, *out = text;
    iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
    if ((intptr_t)converter == -1)
        return (bytes){0};
    if (text)
        iconv(converter, &in, &source.size, &out, &capacity);
    iconv_close(converter);
    return (bytes){(const uint8_t *)text, text ? (size_t)(out - text) : 0};
}

json_t *sio_json_string(const char *text)
{
    json_t *string = json_string(text);
    if (string || !text)
        return string;
    pool memory = {0};
    bytes utf8 = convert_to_utf8(&memory, "ISO-8859-1", (bytes){(const uint8_t *)text, strlen(text)});
    string = json_string((const char *)utf8.data);
    sio_free_pool(&memory);
    return string;
}

sunder_result sio_decode_text(pool *memory, bytes raw, char **text)
{
    if (has_utf16_bom(raw))
        raw = convert_to_utf8(memory, "UTF-16", raw);
    TRY(ALLOCATED(raw.data));
    // The spare byte is for the newline that sio_trim_lines() may add.
    TRY(ALLOCATE(memory, *text, raw.size + 2));
    // Windows tools may end a file with Ctrl-Z.
    while (raw.size && (raw.data[raw.size - 1] == 0x1a || raw.data[raw.size - 1] == 0))
        raw.size--;

    char *out = *text;
    for (size_t i = starts_with(raw, "\xef\xbb\xbf") ? 3 : 0; i < raw.size; i++) {
        char byte = (char)raw.data[i];
        if (byte != '\r' || i + 1 == raw.size || raw.data[i + 1] != '\n')
            *out++ = (char)(byte == '\r' ? '\n' : byte ? byte : '?');
    }
    return SUNDER_OK;
}

sunder_result sio_trim_lines(pool *memory, bytes *file)
{
    char *text, *rest;
    TRY(sio_decode_text(memory, *file, &text));
    char *out = text;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        line += strspn(line, " \t");
        size_t size = strlen(line);
        while (size && isblank((unsigned char)line[size - 1]))
            size--;
        memmove(out, line, size);
        out += size;
        if (size)
            *out++ = '\n';
    }
    *out = '\0';
    *file = (bytes){(const uint8_t *)text, (size_t)(out - text)};
    return SUNDER_OK;
}

bool sio_parse_number(const char *text, size_t size, double *number)
{
    char copy[96], *end;
    if (!size || size >= sizeof copy || memchr(text, ',', size))
        return false;
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(text[i] == '.' ? *localeconv()->decimal_point : text[i]);
    copy[size] = '\0';
    *number = strtod(copy, &end);
    return end > copy && !end[strspn(end, " ")] && isfinite(*number);
}
