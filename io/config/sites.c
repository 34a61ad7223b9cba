// Reads a sites file: three numbers a line, as a person or a spreadsheet would write them.
#include "config/config.h"

#include <ctype.h>

// Parses three numbers between `separators`. If the comma is not a separator, it is a decimal comma.
static bool parse_point(const char *line, const char *separators, sunder_dvec3 *point)
{
    double values[3];
    for (int i = 0; i < 3; i++) {
        char word[96];
        line += strspn(line, separators);
        size_t size = strcspn(line, separators);
        if (size >= sizeof word || !size || line[0] == ',' || line[size - 1] == ',')
            return false;
        for (size_t k = 0; k < size; k++)
            word[k] = (char)(line[k] == ',' ? '.' : line[k]);
        if (!sio_parse_number(word, size, &values[i]))
            return false;
        line += size;
    }
    *point = (sunder_dvec3){values[0], values[1], values[2]};
    return !line[strspn(line, separators)];
}

// A spreadsheet's "#DIV/0!" or "#N/A" in a cell is not the start of a comment.
static bool starts_comment(const char *text)
{
    if (*text != '#')
        return strncmp(text, "//", 2) == 0;
    size_t size = 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    size = strncmp(text, "#N/A", 4) == 0                          ? 4
           : size > 1 && (text[size] == '!' || text[size] == '?') ? size + 1
                                                                  : 0;
    return !size || !text[size] || !strchr(",;\t", text[size]);
}

// Drops a line's comment, and replaces the no-break spaces and minus signs that spreadsheets write.
static void clean_line(char *line)
{
    char *out = line;
    while (*line && !starts_comment(line)) {
        size_t space = strncmp(line, "\xc2\xa0", 2) == 0 ? 2 : 0,
               minus = strncmp(line, "\xe2\x88\x92", 3) == 0 ? 3 : 0;
        *out++ = (char)(space ? ' ' : minus ? '-' : *line);
        line += space + minus ? space + minus : 1;
    }
    *out = '\0';
}

char *sio_take_line(char **text)
{
    char *line = *text;
    *text += strcspn(line, "\n");
    if (**text)
        *(*text)++ = '\0';
    clean_line(line);
    return line;
}

// Removes brackets around a whole line, as in a point that a script printed.
static char *strip_brackets(char *line)
{
    char *start = line + strspn(line, " \t"), *end = line + strlen(line);
    while (end > start && strchr(" \t,", end[-1]))
        end--;
    if (end - start < 2 || !strchr("([", *start) || !strchr(")]", end[-1]))
        return line;
    end[-1] = '\0';
    return start + 1;
}

// Whether a line is a title or column names: it starts with a letter and has at most one number. `axes` gets
// the columns named x, y or z.
static bool is_heading(const char *line, char axes[4])
{
    static const char SEPARATORS[] = " \t;,|\"'";
    size_t numbers = 0, named = 0;
    line += strspn(line, SEPARATORS);
    bool starts_with_letter = isalpha((unsigned char)*line) || (unsigned char)*line >= 0x80;
    for (size_t size; *line; line += size + strspn(line + size, SEPARATORS)) {
        double ignored;
        size = strcspn(line, SEPARATORS);
        numbers += sio_parse_number(line, size, &ignored);
        if (size == 1 && strchr("xyzXYZ", *line) && named < 3)
            axes[named++] = (char)tolower((unsigned char)*line);
    }
    return starts_with_letter && numbers < 2;
}

sunder_result sio_read_sites(sunder_context *context, pool *memory, const char *path,
                             sunder_fracture_desc *desc)
{
    bytes file;
    char *text;
    TRY(sio_read_file(context, memory, path, &file));
    TRY(sio_decode_text(memory, file, &text));
    size_t lines = 1, count = 0;
    for (const char *cursor = text; *cursor; cursor++)
        lines += *cursor == '\n';
    sunder_dvec3 *sites;
    TRY(ALLOCATE(memory, sites, lines));
    for (size_t number = 1; number <= lines; number++) {
        char *line = strip_brackets(sio_take_line(&text));
        char axes[4] = "";
        if (!line[strspn(line, " \t;,|\"")] || (!count && is_heading(line, axes))) {
            CHECK(context, strlen(axes) < 2 || strcmp(axes, "xyz") == 0,
                  "line %zu: the columns must be x, y and z, in that order", number);
            continue;
        }
        CHECK(context,
              parse_point(line, " \t;|\"'", &sites[count]) || parse_point(line, " \t,\"'", &sites[count]),
              "line %zu: \"%.80s\" is not three finite numbers%s", number, line,
              strchr(line, ',') ? "; with decimal commas, put semicolons between them" : "");
        CHECK(context, ++count <= SUNDER_MAX_SITES, "it has more than %d sites", SUNDER_MAX_SITES);
    }
    CHECK(context, count, "it has no sites; write one \"x y z\" a line");
    desc->sites = sites;
    desc->site_count = (uint32_t)count;
    return SUNDER_OK;
}
