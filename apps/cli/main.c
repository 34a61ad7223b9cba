// Parses `sunder VERB INPUT [options] -o OUTPUT`, creates the context, and runs the verb.
#include "cli.h"

#include <signal.h>

static const verb *const VERBS[] = {&FRACTURE_VERB, &STRESS_VERB, &MERGE_VERB, &RIG_VERB,
                                    &DAMAGE_VERB,   &SNOW_VERB,   &INFO_VERB,  &CONVERT_VERB,
                                    &SIMULATE_VERB, &RENDER_VERB, &VIEW_VERB,  &DEMO_VERB};

#define MAX_THREADS 256

static void print_overview(FILE *stream)
{
    fputs("Usage: sunder VERB INPUT [options] -o OUTPUT\n\n", stream);
    for (size_t i = 0; i < COUNT_OF(VERBS); i++)
        fprintf(stream, "  %-9s %s\n", VERBS[i]->name, VERBS[i]->summary);
    fputs("\nExample: sunder fracture wall.glb --chunks 200 --anchor bottom -o broken.glb\n"
          "Run `sunder VERB --help` for a verb's options, and `sunder --version` for the version.\n",
          stream);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int store_option(command *cmd, const char *name, const char *value, uint32_t *threads)
{
    if (cmd->verb->output != NO_OUTPUT && (strcmp(name, "-o") == 0 || strcmp(name, "--output") == 0)) {
        cmd->output = value;
    } else if (strcmp(name, "--threads") == 0) {
        char *end;
        long count = strtol(value, &end, 10);
        if (*end || count < 1 || count > MAX_THREADS)
            return usage_error(cmd, "--threads must be a whole number from 1 to %d, not \"%s\"", MAX_THREADS,
                               value);
        *threads = (uint32_t)count;
    } else if (!cmd->verb->has_only_common_options && name[1] == '-') {
        cmd->settings[cmd->setting_count++] = (option){name + 2, value};
    } else {
        return unknown_option(cmd, name);
    }
    return 0;
}

// Returns the index of `word` among the verb's flags, or -1.
static int find_flag(const verb *chosen, const char *word)
{
    for (int i = 0; i < MAX_FLAGS && chosen->flags[i]; i++)
        if (word[1] == '-' && strcmp(word + 2, chosen->flags[i]) == 0)
            return i;
    return -1;
}

static int parse_arguments(command *cmd, char **words, uint32_t *threads)
{
    for (bool options = true; *words; words++) {
        char *word = *words, *equals = strchr(word, '=');
        if (!options || word[0] != '-' || !word[1]) {
            if ((cmd->input && cmd->verb->inputs != MANY_INPUTS) || cmd->verb->inputs == NO_INPUT)
                return usage_error(cmd, "unexpected argument \"%s\"", word);
            cmd->inputs[cmd->input_count++] = word;
            cmd->input = cmd->inputs[0];
        } else if (strcmp(word, "--") == 0) {
            options = false;
        } else if (strcmp(word, "--json") == 0) {
            cmd->json = true;
        } else if (strcmp(word, "--allow-outside") == 0) {
            cmd->load_desc.allow_outside = true;
        } else if (find_flag(cmd->verb, word) >= 0) {
            cmd->flags[find_flag(cmd->verb, word)] = true;
        } else if (equals) {
            *equals = '\0';
            TRY_STATUS(store_option(cmd, word, equals + 1, threads));
        } else if (word[1] == '-' && is_misspelt_option(cmd, word) &&
                   (!words[1] || strcmp(words[1], "-o") == 0 || strncmp(words[1], "--", 2) == 0)) {
            TRY_STATUS(unknown_option(cmd, word));
        } else {
            TRY_STATUS(words[1] ? store_option(cmd, word, *++words, threads)
                                : usage_error(cmd, "%s is not an option, or lacks its value", word));
        }
    }
    if ((cmd->verb->inputs == ONE_INPUT || cmd->verb->inputs == MANY_INPUTS) && !cmd->input)
        return usage_error(cmd, "name a model to read");
    if (cmd->verb->output == REQUIRED_OUTPUT && !cmd->output)
        return usage_error(cmd, "name the file to write with -o");
    return 0;
}

static void print_warning(void *user, const char *message)
{
    json_array_append_new(user, json_text(message));
    fprintf(stderr, "warning: %s\n", printable(message));
}

// The pool's threads block interrupts, so the main thread can hold those back while it puts a file in place.
static thread_pool *start_pool(uint32_t threads)
{
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    thread_pool *pool = pool_create(threads);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pool;
}

static int parse_and_run(command *cmd, char **words)
{
    uint32_t threads = 0;
    TRY_STATUS(parse_arguments(cmd, words, &threads));
    sunder_context_desc desc = sunder_context_desc_default();
    use_counting_allocator(&desc);
    desc.log = print_warning;
    desc.log_user = cmd->warnings = json_array();
    desc.run_tasks = pool_run;
    desc.tasks_user = cmd->pool = start_pool(threads);
    if (!cmd->pool || sunder_context_create(&desc, &cmd->context) != SUNDER_OK) {
        fputs("sunder: out of memory\n", stderr);
        return EXIT_INPUT;
    }
    cmd->scene.context = cmd->context;
    // A limit on the size of files is then reported like a full disk.
    signal(SIGXFSZ, SIG_IGN);
    TRY_STATUS(cmd->verb->run(cmd));
    return fflush(stdout) == 0 && !ferror(stdout) ? 0 : output_error();
}

static int run_verb(const verb *chosen, char **words, int count)
{
    for (int i = 0; i < count; i++) {
        if (is_help(words[i])) {
            fputs(chosen->help, stdout);
            return 0;
        }
    }
    command cmd = {.verb = chosen,
                   .load_desc = sunder_load_desc_default(),
                   .inputs = xcalloc((size_t)count, sizeof(char *)),
                   .settings = xcalloc((size_t)count + 1, sizeof(option))};
    int status = parse_and_run(&cmd, words);
    scene_free(&cmd.scene);
    sunder_character_asset_destroy(cmd.character_asset);
    sunder_part_destroy(cmd.part);
    sunder_wardrobe_destroy(cmd.wardrobe);
    sunder_structure_destroy(cmd.structure);
    sunder_bond_graph_destroy(cmd.graph);
    sunder_breakable_destroy(cmd.breakable);
    sunder_solid_destroy(cmd.solid);
    sunder_config_destroy(cmd.config);
    sunder_model_destroy(cmd.model);
    sunder_context_destroy(cmd.context);
    pool_destroy(cmd.pool);
    json_decref(cmd.warnings);
    free(cmd.inputs);
    for (uint32_t i = 0; i < cmd.coverings.count; i++)
        free((char *)cmd.coverings.items[i].name);
    free(cmd.coverings.items);
    free(cmd.settings);
    return status;
}

int main(int argc, char **argv)
{
    if (argc >= 2 && (is_help(argv[1]) || strcmp(argv[1], "help") == 0)) {
        print_overview(stdout);
        return 0;
    }
    if (argc >= 2 && strcmp(argv[1], "--version") == 0) {
        printf("sunder %s\n", sunder_version());
        return 0;
    }
    for (size_t i = 0; argc >= 2 && i < COUNT_OF(VERBS); i++)
        if (strcmp(argv[1], VERBS[i]->name) == 0)
            return run_verb(VERBS[i], argv + 2, argc - 2);
    if (argc >= 2)
        fprintf(stderr, "sunder: no verb \"%s\"\n", printable(argv[1]));
    print_overview(stderr);
    return EXIT_USAGE;
}
