// What the verbs of the command line share.
#pragma once

#include "shared/bake.h"
#include "shared/pool.h"
#include "shared/view/scene_view.h"

#include <jansson.h>

enum {
    EXIT_INPUT = 1,
    EXIT_USAGE = 2
};

// Like TRY(), for a function that returns an exit status.
#define TRY_STATUS(call)            \
    do {                            \
        const int status_ = (call); \
        if (status_)                \
            return status_;         \
    } while (0)

// Like TRY_STATUS(), for a call that returns a sunder_result. A failure is printed as an input error.
#define TRY_INPUT(cmd, call) TRY_STATUS((call) == SUNDER_OK ? 0 : input_error(cmd, NULL))

#define MAX_FLAGS 4

typedef struct option {
    const char *name, *value;
} option;

// A parsed command line, and the objects that its verb has created so far. main() frees them all.
typedef struct command {
    const struct verb *verb;
    const char *input, *output;
    const char **inputs; // The first is `input`.
    int input_count;
    bool flags[MAX_FLAGS]; // Which of the verb's flags were given.
    bool json;
    sunder_load_desc load_desc;
    const char *backend; // NULL for the default.
    option *settings;    // The verb's own options, in order. The one after the last has no name.
    int setting_count;
    LIST(sunder_covering) coverings; // From --covering. It owns their names.

    thread_pool *pool;
    sunder_context *context;
    json_t *warnings;
    sunder_model *model;
    sunder_config *config;
    sunder_solid *solid;
    sunder_breakable *breakable;
    sunder_bond_graph *graph;
    sunder_structure *structure;
    scene_runner scene;
    sunder_wardrobe *wardrobe;
    sunder_part *part;
    sunder_character_asset *character_asset;
} command;

typedef enum verb_inputs {
    ONE_INPUT,
    OPTIONAL_INPUT,
    MANY_INPUTS,
    NO_INPUT
} verb_inputs;

typedef enum verb_output {
    REQUIRED_OUTPUT,
    OPTIONAL_OUTPUT,
    NO_OUTPUT
} verb_output;

typedef struct verb {
    const char *name, *summary, *help;
    verb_inputs inputs;
    verb_output output;
    bool has_only_common_options;
    const char *flags[MAX_FLAGS]; // Its options that have no value.
    int (*run)(command *cmd);
} verb;

extern const verb FRACTURE_VERB, STRESS_VERB, INFO_VERB, CONVERT_VERB, SIMULATE_VERB, RENDER_VERB, VIEW_VERB,
    DEMO_VERB, MERGE_VERB, RIG_VERB, DAMAGE_VERB, SNOW_VERB;

// Prints a message on standard error, and returns EXIT_USAGE.
PRINTF_LIKE(2) int usage_error(const command *cmd, const char *format, ...);

// Prints the context's error, after `file` unless that is NULL, and returns EXIT_INPUT.
int input_error(const command *cmd, const char *file);

// Says that standard output cannot be written, and returns EXIT_INPUT.
int output_error(void);

// A usage error that suggests the nearest option. `name` may have its dashes or not.
int unknown_option(const command *cmd, const char *name);

// Whether `name` is one or two edits away from an option in the verb's help.
bool is_misspelt_option(const command *cmd, const char *name);

// Returns the text with "?" for each byte that a terminal might act on. Valid until the next call.
const char *printable(const char *text);

// Adds the warnings, prints a report on standard output, and frees it.
int print_json(const command *cmd, json_t *report);

// Returns a JSON string. If `text` is not UTF-8, its non-ASCII bytes become "?".
json_t *json_text(const char *text);

// Reads `count` numbers with commas between them. Each read_* function returns 0, or a usage error's status.
int read_numbers(const command *cmd, const option *opt, double *numbers, int count);

int read_backend(command *cmd, const option *opt);

// Adds a --covering to the command's list.
int read_covering(command *cmd, const option *opt);
// Reads --interior or --interior-texture.
int read_interior(command *cmd, const option *opt, sunder_rig_desc *desc);

int read_size(const command *cmd, const option *opt, render_frame *frame);

// Reads --backend, --show or --explode. Any other option is an error.
int read_view_option(command *cmd, const option *opt, scene_view *viewer);

static inline bool is_option(const option *opt, const char *name)
{
    return strcmp(opt->name, name) == 0;
}

bool has_flag(const command *cmd, const char *name);

// These create `cmd->model` from the input file, and an empty `cmd->wardrobe`.
sunder_result load_input(command *cmd);
sunder_result open_wardrobe(command *cmd);

// Returns the most memory that the library has had allocated at once.
size_t peak_core_bytes(void);
void use_counting_allocator(sunder_context_desc *desc);

// Returns a list of the nodes whose meshes are left out.
json_t *omissions_to_json(const sunder_model_info *info);

// Returns an object with the count of each kind of repair.
json_t *repairs_to_json(const sunder_solid_info *report);

// Prints a line for each kind of repair, as done or as due. Returns whether there was any.
bool print_repairs(FILE *stream, const sunder_solid_info *report, bool done);
