// What the verbs of the command line share.
#ifndef SUNDER_APPS_CLI_CLI_H
#define SUNDER_APPS_CLI_CLI_H

#include "shared/bakery.h"
#include "shared/pool.h"
#include "shared/view/studio.h"

#include <jansson.h>

enum {
    EXIT_INPUT = 1,
    EXIT_USAGE = 2
};

enum {
    MAX_FLAGS = 4
};

typedef struct option {
    const char *name, *value;
} option;

// A parsed command line, and what running it has made so far; main() frees it all.
typedef struct command {
    const struct verb *verb;
    const char *input, *output;
    const char **inputs; // The first is `input`.
    int input_count;
    bool flags[MAX_FLAGS]; // Those of the verb that were given.
    bool json, allow_outside;
    option *settings; // The options that only the verb knows, in order.
    int setting_count;

    thread_pool *pool;
    sunder_context *context;
    json_t *warnings;
    sunder_model *model;
    sunder_config *config;
    sunder_solid *solid;
    sunder_breakable *breakable;
    sunder_bond_graph *graph;
    sunder_structure *structure;
    stage scene;
    sunder_wardrobe *wardrobe;
    sunder_part *part;
    sunder_character_asset *character_asset;
} command;

typedef struct verb {
    const char *name, *summary, *help;
    bool takes_input, needs_output, takes_output, takes_settings;
    bool may_lack_input, takes_many;
    const char *flags[MAX_FLAGS]; // Its options that have no value.
    int (*run)(command *call);
} verb;

extern const verb FRACTURE_VERB, STRESS_VERB, INFO_VERB, CONVERT_VERB, SIMULATE_VERB, RENDER_VERB, VIEW_VERB,
    DEMO_VERB, MERGE_VERB, RIG_VERB, DAMAGE_VERB, SNOW_VERB;

// These print to standard error and return the exit status.
#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
int usage_error(const command *call, const char *format, ...);

// Prints the context's message, after `file` if that is not NULL.
int input_error(const command *call, const char *file);

int unwritten_report(void);

// `name` is as in an `option`, or has its dashes.
int unknown_option(const command *call, const char *name);

// Whether it is a letter or two from one that the verb's help lists.
bool is_misspelt_option(const command *call, const char *name);

// A name or a message with "?" for whatever a terminal might act on. It lasts until the next call.
const char *printable(const char *text);

// Adds the warnings, prints a report on standard output, and frees it.
int print_json(const command *call, json_t *report);

// A JSON string, even of a path that is not UTF-8.
json_t *json_text(const char *text);

// Reads `count` numbers with commas between them, or prints a usage error and returns its status.
int read_numbers(const command *call, const option *given, double *numbers, int count);

// Reads --backend into `name`, likewise.
int read_backend(const command *call, const option *given, const char **name);

// Reads --size, likewise.
int read_size(const command *call, const option *given, render_frame *frame);

// Reads --show or --explode, likewise.
int read_view_option(const command *call, const option *given, scene_view *viewer);

static inline bool is_option(const option *given, const char *name)
{
    return strcmp(given->name, name) == 0;
}

bool has_flag(const command *call, const char *name);

sunder_result load_input(command *call);
sunder_result open_wardrobe(command *call);

// The most that the core has had allocated at once.
size_t peak_core_bytes(void);
void use_counting_allocator(sunder_context_desc *desc);

json_t *repairs_as_json(const sunder_solid_info *report);

// Prints a line for each kind of repair, as done or as due. Returns whether there was any.
bool print_repairs(FILE *stream, const sunder_solid_info *report, bool done);

#endif
