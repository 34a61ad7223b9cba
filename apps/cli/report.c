// Messages, and the parts of reports that verbs share.
#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const struct repair {
    const char *key;
    size_t offset;
    const char *fault, *remedy;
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
enum {
    REPAIR_COUNT = sizeof REPAIRS / sizeof *REPAIRS
};

static uint32_t repair_count(const sunder_solid_info *report, int kind)
{
    return *(const uint32_t *)((const char *)report + REPAIRS[kind].offset);
}

json_t *repairs_as_json(const sunder_solid_info *report)
{
    json_t *repairs = json_object();
    for (int i = 0; i < REPAIR_COUNT; i++)
        json_object_set_new(repairs, REPAIRS[i].key, json_integer(repair_count(report, i)));
    return repairs;
}

bool print_repairs(FILE *stream, const sunder_solid_info *report, bool done)
{
    bool any = false;
    for (int i = 0; i < REPAIR_COUNT; i++) {
        if (!repair_count(report, i))
            continue;
        fprintf(stream, "  %s: %u, %s%s\n", REPAIRS[i].fault, repair_count(report, i), done ? "" : "to be ",
                REPAIRS[i].remedy);
        any = true;
    }
    return any;
}

void print_safely(FILE *stream, const char *text)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
}

int usage_error(const command *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "sunder %s: ", call->verb->name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nRun `sunder %s --help` for its options.\n", call->verb->name);
    va_end(arguments);
    return EXIT_USAGE;
}

int input_error(const command *call, const char *file)
{
    if (file)
        fprintf(stderr, "%s: ", file);
    print_safely(stderr, sunder_error_message(call->context));
    fputc('\n', stderr);
    return EXIT_INPUT;
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    char *copy = string ? NULL : strdup(text);
    for (char *letter = copy; letter && *letter; letter++)
        *letter = (char)(*letter & 0x80 ? '?' : *letter);
    string = copy ? json_string(copy) : string;
    free(copy);
    return string;
}

int print_json(const command *call, json_t *report)
{
    json_object_set(report, "warnings", call->warnings);
    bool printed = json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) == 0 &&
                   puts("") >= 0 && fflush(stdout) == 0;
    json_decref(report);
    if (!printed)
        fputs("sunder: cannot write the report\n", stderr);
    return printed ? 0 : EXIT_INPUT;
}

sunder_result load_input(command *call)
{
    sunder_load_desc desc = sunder_load_desc_default();
    desc.allow_outside = call->allow_outside;
    return sunder_model_load(call->context, call->input, &desc, &call->model);
}
