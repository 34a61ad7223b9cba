// Reads a sites file: three numbers a line, or a table with a header, as a person or a spreadsheet would
// write them.
#include "config/config.h"

#include <ctype.h>
#include <strings.h>

// Parses a number that may have a decimal comma.
static bool parse_coordinate(const char *text, size_t size, double *value)
{
    char word[96];
    if (size >= sizeof word || !size || text[0] == ',' || text[size - 1] == ',')
        return false;
    for (size_t i = 0; i < size; i++)
        word[i] = (char)(text[i] == ',' ? '.' : text[i]);
    return sio_parse_number(word, size, value);
}

// Parses three numbers between `separators`. If the comma is not a separator, it is a decimal comma.
static bool parse_numbers(const char *line, const char *separators, double values[3])
{
    for (int i = 0; i < 3; i++) {
        line += strspn(line, separators);
        size_t size = strcspn(line, separators);
        if (!parse_coordinate(line, size, &values[i]))
            return false;
        line += size;
    }
    return !line[strspn(line, separators)];
}

static bool parse_three_numbers(const char *line, double values[3])
{
    return parse_numbers(line, " \t;|\"'", values) || parse_numbers(line, " \t,\"'", values);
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

// Whether a line is a title or column names: it starts with a letter and has at most one number.
static bool is_heading(const char *line)
{
    static const char SEPARATORS[] = " \t;,|\"'";
    size_t numbers = 0;
    line += strspn(line, SEPARATORS);
    bool starts_with_letter = isalpha((unsigned char)*line) || (unsigned char)*line >= 0x80;
    for (size_t size; *line; line += size + strspn(line + size, SEPARATORS)) {
        double ignored;
        size = strcspn(line, SEPARATORS);
        numbers += sio_parse_number(line, size, &ignored);
    }
    return starts_with_letter && numbers < 2;
}

// What a header says.
typedef struct site_columns {
    char separator;    // A space stands for any run of blanks.
    size_t count;      // Of all its columns.
    size_t of_axis[3]; // The column of x, y and z.
    bool is_certain; // Unless it is a comment or a line of words, which may be prose that mentions the axes.
    int named;       // How many of those it names, each without doubt.
} site_columns;

typedef struct table_cell {
    const char *text;
    size_t size;
} table_cell;

// Takes the next cell without its blanks and quotes, and sets `line` to NULL after the last.
static table_cell take_cell(const char **line, char separator)
{
    const char *blanks = separator == '\t' ? " " : " \t", *start = *line + strspn(*line, blanks),
               *end = start;
    for (bool quoted = false;
         *end && (quoted || (separator == ' ' ? !isblank((unsigned char)*end) : *end != separator)); end++)
        quoted = quoted != (*end == '"');
    *line = *end && (separator != ' ' || end[strspn(end, blanks)]) ? end + 1 : NULL;
    while (start < end && strchr(" \t\"'", *start))
        start++;
    while (start < end && strchr(" \t\"'", end[-1]))
        end--;
    return (table_cell){start, (size_t)(end - start)};
}

// 2 if a column's name is an axis, 1 if it has the axis as a word, as "pos_x" and "X (m)" do, and otherwise
// 0.
static int match_axis(table_cell name, char axis)
{
    for (size_t i = 0; i < name.size; i++)
        if (tolower((unsigned char)name.text[i]) == axis &&
            (i == 0 || !isalpha((unsigned char)name.text[i - 1])) &&
            (i + 1 == name.size || !isalpha((unsigned char)name.text[i + 1])))
            return name.size == 1 ? 2 : 1;
    return 0;
}

static site_columns parse_header(const char *line)
{
    const char *separator = "\t;|, ";
    while (*separator != ' ' && !strchr(line, *separator))
        separator++;
    site_columns columns = {.separator = *separator};
    int best[3] = {0}, matches[3] = {0};
    for (; line; columns.count++) {
        table_cell name = take_cell(&line, *separator);
        for (int axis = 0; axis < 3; axis++) {
            int match = match_axis(name, "xyz"[axis]);
            matches[axis] = match > best[axis] ? 1 : matches[axis] + (match && match == best[axis]);
            columns.of_axis[axis] = match > best[axis] ? columns.count : columns.of_axis[axis];
            best[axis] = match > best[axis] ? match : best[axis];
        }
    }
    // A title such as "x/y/z" has several axes in one column.
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        columns.named += matches[axis] &&
                         !(matches[next] && columns.of_axis[next] == columns.of_axis[axis]) &&
                         !(matches[last] && columns.of_axis[last] == columns.of_axis[axis]);
    }
    // With two columns for one axis, the header is refused like one that lacks an axis.
    columns.named -= columns.named == 3 && matches[0] + matches[1] + matches[2] > 3;
    return columns;
}

// Parses a row by its header. A row with more cells than the header may have decimal commas, and fails.
static bool parse_row(const char *line, const site_columns *columns, double values[3])
{
    double plain[3];
    if (columns->count == 3 && parse_three_numbers(line, plain)) {
        for (int axis = 0; axis < 3; axis++)
            values[axis] = plain[columns->of_axis[axis]];
        return true;
    }
    int found = 0;
    for (size_t column = 0; line; column++) {
        table_cell cell = take_cell(&line, columns->separator);
        if (column >= columns->count && cell.size)
            return false;
        for (int axis = 0; axis < 3; axis++)
            found +=
                column == columns->of_axis[axis] && parse_coordinate(cell.text, cell.size, &values[axis]);
    }
    return found == 3;
}

// Whether a row is a spreadsheet's summary of the others.
static bool is_summary_row(const char *line, char separator)
{
    static const char *const LABELS[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    table_cell first = take_cell(&line, separator);
    for (size_t i = 0; i < COUNT_OF(LABELS); i++)
        if (first.size == strlen(LABELS[i]) && strncasecmp(first.text, LABELS[i], first.size) == 0)
            return true;
    return false;
}

static sunder_result parse_site(sunder_context *context, const char *line, const site_columns *columns,
                                sunder_dvec3 *site)
{
    double values[3];
    bool is_read = columns->named == 3 && parse_row(line, columns, values);
    CHECK(context, !is_read || !is_summary_row(line, columns->separator),
          "\"%.80s\" looks like a summary and not a site; delete or rename it", line);
    bool is_in_order =
        columns->of_axis[0] <= columns->of_axis[1] && columns->of_axis[1] <= columns->of_axis[2];
    CHECK(context, is_read || (!columns->is_certain && is_in_order),
          "\"%.80s\" does not have a finite number under each of x, y and z, in a row of %zu columns", line,
          columns->count);
    CHECK(context, is_read || parse_three_numbers(line, values), "\"%.80s\" is not three finite numbers%s",
          line, strchr(line, ',') ? "; with decimal commas, put semicolons between them" : "");
    *site = (sunder_dvec3){values[0], values[1], values[2]};
    return SUNDER_OK;
}

// Reads the lines before the first site, and steps over them. NumPy writes its header as a comment.
static sunder_result read_header(sunder_context *context, pool *memory, char **text, size_t *number,
                                 site_columns *columns)
{
    for (; **text; ++*number) {
        size_t size = strcspn(*text, "\n");
        char *copy = sio_format(memory, "%.*s", (int)size, *text);
        TRY(ALLOCATED(copy));
        bool is_comment = *copy == '#' && starts_comment(copy);
        copy += is_comment;
        char *line = strip_brackets(sio_take_line(&copy));
        if (!is_comment && line[strspn(line, " \t;,|\"")] && !is_heading(line))
            break;
        site_columns named = parse_header(line);
        CHECK(context, is_comment || named.named != 2,
              "line %zu: the columns must be x, y and z, once each, in any order and among any others",
              *number);
        if (named.named == 3 && (!is_comment || !columns->is_certain)) {
            *columns = named;
            columns->is_certain = !is_comment && named.separator != ' ';
        }
        *text += size + ((*text)[size] != '\0');
    }
    return SUNDER_OK;
}

sunder_result sio_read_sites(sunder_context *context, pool *memory, const char *path,
                             sunder_fracture_desc *desc)
{
    bytes file;
    char *text;
    TRY(sio_read_file(context, memory, path, &file));
    TRY(sio_decode_text(memory, file, &text));
    size_t lines = 1, count = 0, number = 1;
    for (const char *cursor = text; *cursor; cursor++)
        lines += *cursor == '\n';
    sunder_dvec3 *sites;
    TRY(ALLOCATE(memory, sites, lines));
    site_columns columns = {0};
    TRY(read_header(context, memory, &text, &number, &columns));
    for (; number <= lines; number++) {
        char *line = strip_brackets(sio_take_line(&text));
        if (!line[strspn(line, " \t;,|\"")])
            continue;
        sunder_result result = parse_site(context, line, &columns, &sites[count]);
        TRY(result == SUNDER_OK ? result : prefix_error(context, LABEL("line %zu", number), result));
        CHECK(context, ++count <= SUNDER_MAX_SITES, "it has more than %d sites", SUNDER_MAX_SITES);
    }
    CHECK(context, count, "it has no sites; write one \"x y z\" a line");
    desc->sites = sites;
    desc->site_count = (uint32_t)count;
    return SUNDER_OK;
}
