// Messages, and the parts of reports that verbs share.
#include "cli.h"

#include <stdarg.h>

#define LONGEST_OPTION 64
#define LINE_BYTES 8192

static const struct repair {
    const char *key;
    size_t offset;
    const char *problem, *remedy;
} REPAIRS[] = {
#define FIELD(name) #name, offsetof(sunder_solid_info, name)
    {FIELD(empty_triangles), "triangles without area", "removed"},
    {FIELD(doubled_triangles), "doubled triangles", "removed"},
    {FIELD(flipped_triangles), "triangles facing the wrong way", "flipped"},
    {FIELD(welded_vertices), "vertices beside a hairline crack", "welded"},
    {FIELD(stitched_junctions), "T-junctions", "stitched"},
    {FIELD(nonmanifold_edges), "edges with more than two triangles", "separated"},
    {FIELD(closed_holes), "holes", "closed"},
    {FIELD(thickened_sheets), "sheets without thickness", "thickened"},
    {FIELD(turned_shells), "shells inside out", "turned"},
#undef FIELD
};

static uint32_t repair_count(const sunder_solid_info *report, size_t kind)
{
    return *(const uint32_t *)((const char *)report + REPAIRS[kind].offset);
}

json_t *omissions_to_json(const sunder_model_info *info)
{
    static const char *const REASONS[] = {"", "lod", "collision", "hidden"};
    json_t *list = json_array();
    for (uint32_t i = 0; i < info->omitted_node_count; i++) {
        const sunder_omitted_node *next = &info->omitted_nodes[i];
        json_array_append_new(list, json_pack("{sisoss}", "node", next->node, "name", json_text(next->name),
                                              "reason", REASONS[next->omission]));
    }
    return list;
}

json_t *repairs_to_json(const sunder_solid_info *report)
{
    json_t *repairs = json_object();
    for (size_t i = 0; i < COUNT_OF(REPAIRS); i++)
        json_object_set_new(repairs, REPAIRS[i].key, json_integer(repair_count(report, i)));
    return repairs;
}

bool print_repairs(FILE *stream, const sunder_solid_info *report, bool done)
{
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(REPAIRS); i++) {
        if (!repair_count(report, i))
            continue;
        fprintf(stream, "  %s: %u, %s%s\n", REPAIRS[i].problem, repair_count(report, i), done ? "" : "to be ",
                REPAIRS[i].remedy);
        any = true;
    }
    return any;
}

// Returns the length of the UTF-8 character at `text`, or 0 if it is invalid or a terminal might act on it.
static size_t printable_size(const unsigned char *text)
{
    static const uint32_t LEAST[] = {0, ' ', 0xa0, 0x800, 0x10000};
    // A lead byte has a high bit set for each byte of its character.
    size_t size = *text < 0x7f;
    while (*text >= 0xc0 && *text < 0xf5 && *text << size & 0x80)
        size++;
    uint32_t code = size > 1 ? *text & 0x7fu >> size : *text;
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= LEAST[size] && !breaks_or_reorders ? size : 0;
}

const char *printable(const char *text)
{
    static char safe_text[LINE_BYTES];
    snprintf(safe_text, sizeof safe_text, "%s", text);
    for (char *byte = safe_text; *byte;) {
        size_t size = printable_size((const unsigned char *)byte);
        if (!size)
            *byte = '?';
        byte += size ? size : 1;
    }
    return safe_text;
}

int usage_error(const command *cmd, const char *format, ...)
{
    char message[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "sunder %s: %s\nRun `sunder %s --help` for its options.\n", cmd->verb->name,
            printable(message), cmd->verb->name);
    return EXIT_USAGE;
}

// Finds the option in the verb's help that is nearest to `name`, and returns its edit distance.
static uint32_t find_nearest_option(const command *cmd, const char *name, char nearest[LONGEST_OPTION])
{
    char known[LONGEST_OPTION];
    name += strspn(name, "-");
    *nearest = '\0';
    for (const char *at = cmd->verb->help; (at = strstr(at, " --")); at += 3) {
        snprintf(known, sizeof known, "%.*s", (int)strspn(at + 3, "abcdefghijklmnopqrstuvwxyz-"), at + 3);
        if (!*nearest || sunder_name_distance(name, known) < sunder_name_distance(name, nearest))
            memcpy(nearest, known, sizeof known);
    }
    return sunder_name_distance(name, nearest);
}

bool is_misspelt_option(const command *cmd, const char *name)
{
    char nearest[LONGEST_OPTION];
    uint32_t edits = find_nearest_option(cmd, name, nearest);
    return edits == 1 || edits == 2;
}

int unknown_option(const command *cmd, const char *name)
{
    char nearest[LONGEST_OPTION];
    find_nearest_option(cmd, name, nearest);
    return usage_error(cmd, "no option %s%s; did you mean --%s?", *name == '-' ? "" : "--", name, nearest);
}

int input_error(const command *cmd, const char *file)
{
    if (file)
        fprintf(stderr, "%s: ", printable(file));
    fprintf(stderr, "%s\n", printable(sunder_error_message(cmd->context)));
    return EXIT_INPUT;
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    char *copy = string ? NULL : strdup(text);
    for (char *byte = copy; byte && *byte; byte++)
        *byte = (char)(*byte & 0x80 ? '?' : *byte);
    string = copy ? json_string(copy) : string;
    free(copy);
    return string;
}

int print_json(const command *cmd, json_t *report)
{
    json_object_set(report, "warnings", cmd->warnings);
    bool printed =
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12)) == 0 &&
        puts("") >= 0;
    json_decref(report);
    return printed ? 0 : output_error();
}

int output_error(void)
{
    fputs("sunder: cannot write the report\n", stderr);
    return EXIT_INPUT;
}
