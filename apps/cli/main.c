// sunder VERB INPUT [options] -o OUTPUT
#include "cli.h"

#include <signal.h>

static const verb *const VERBS[] = {&FRACTURE_VERB, &STRESS_VERB, &MERGE_VERB, &RIG_VERB,
                                    &DAMAGE_VERB,   &SNOW_VERB,   &INFO_VERB,  &CONVERT_VERB,
                                    &SIMULATE_VERB, &RENDER_VERB, &VIEW_VERB,  &DEMO_VERB};
enum {
    VERB_COUNT = COUNT_OF(VERBS),
    MAX_THREADS = 256
};

static void print_overview(FILE *stream)
{
    fputs("Usage: sunder VERB INPUT [options] -o OUTPUT\n\n", stream);
    for (int i = 0; i < VERB_COUNT; i++)
        fprintf(stream, "  %-9s %s\n", VERBS[i]->name, VERBS[i]->summary);
    fputs("\nExample: sunder fracture wall.glb --chunks 200 --anchor bottom -o broken.glb\n"
          "Run `sunder VERB --help` for a verb's options, and `sunder --version` for the version.\n",
          stream);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int take_option(command *call, const char *name, const char *value, uint32_t *threads)
{
    if (call->verb->takes_output && (strcmp(name, "-o") == 0 || strcmp(name, "--output") == 0)) {
        call->output = value;
    } else if (strcmp(name, "--threads") == 0) {
        char *end;
        long count = strtol(value, &end, 10);
        if (*end || count < 1 || count > MAX_THREADS)
            return usage_error(call, "--threads must be a whole number from 1 to %d, not \"%s\"", MAX_THREADS,
                               value);
        *threads = (uint32_t)count;
    } else if (call->verb->takes_settings && name[1] == '-') {
        call->settings[call->setting_count++] = (option){name + 2, value};
    } else {
        return unknown_option(call, name);
    }
    return 0;
}

static int flag_of(const verb *chosen, const char *word)
{
    for (int i = 0; i < MAX_FLAGS && chosen->flags[i]; i++)
        if (word[1] == '-' && strcmp(word + 2, chosen->flags[i]) == 0)
            return i;
    return -1;
}

static int parse(command *call, char **words, uint32_t *threads)
{
    for (bool options = true; *words; words++) {
        char *word = *words, *equals = strchr(word, '=');
        int status = 0;
        if (!options || word[0] != '-' || !word[1]) {
            if ((call->input && !call->verb->takes_many) || !call->verb->takes_input)
                return usage_error(call, "unexpected argument \"%s\"", word);
            call->inputs[call->input_count++] = word;
            call->input = call->inputs[0];
        } else if (strcmp(word, "--") == 0) {
            options = false;
        } else if (strcmp(word, "--json") == 0) {
            call->json = true;
        } else if (strcmp(word, "--allow-outside") == 0) {
            call->allow_outside = true;
        } else if (flag_of(call->verb, word) >= 0) {
            call->flags[flag_of(call->verb, word)] = true;
        } else if (equals) {
            *equals = '\0';
            status = take_option(call, word, equals + 1, threads);
        } else if (word[1] == '-' && is_misspelt_option(call, word) &&
                   (!words[1] || strcmp(words[1], "-o") == 0 || strncmp(words[1], "--", 2) == 0)) {
            status = unknown_option(call, word);
        } else {
            status = words[1] ? take_option(call, word, *++words, threads)
                              : usage_error(call, "%s is not an option, or lacks its value", word);
        }
        if (status)
            return status;
    }
    if (call->verb->takes_input && !call->verb->may_lack_input && !call->input)
        return usage_error(call, "name a model to read");
    return call->verb->needs_output && !call->output ? usage_error(call, "name the file to write with -o")
                                                     : 0;
}

static void print_warning(void *user, const char *message)
{
    json_array_append_new(user, json_text(message));
    fprintf(stderr, "warning: %s\n", printable(message));
}

// Its threads take no interrupts, so that those wait while this one puts a file in place.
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

static int run(command *call, char **words)
{
    uint32_t threads = 0;
    int status = parse(call, words, &threads);
    if (status)
        return status;
    sunder_context_desc desc = sunder_context_desc_default();
    use_counting_allocator(&desc);
    desc.log = print_warning;
    desc.log_user = call->warnings = json_array();
    desc.run_tasks = pool_run;
    desc.tasks_user = call->pool = start_pool(threads);
    if (!call->pool || sunder_context_create(&desc, &call->context) != SUNDER_OK) {
        fputs("sunder: out of memory\n", stderr);
        return EXIT_INPUT;
    }
    call->scene.context = call->context;
    // A limit on the size of files is then reported like a full disk.
    signal(SIGXFSZ, SIG_IGN);
    status = call->verb->run(call);
    return status || (fflush(stdout) == 0 && !ferror(stdout)) ? status : unwritten_report();
}

static int run_verb(const verb *chosen, char **words, int count)
{
    for (int i = 0; i < count; i++) {
        if (is_help(words[i])) {
            fputs(chosen->help, stdout);
            return 0;
        }
    }
    command call = {.verb = chosen,
                    .inputs = zeroed((size_t)count, sizeof(char *)),
                    .settings = zeroed((size_t)count + 1, sizeof(option))};
    int status = run(&call, words);
    stage_free(&call.scene);
    sunder_character_asset_destroy(call.character_asset);
    sunder_part_destroy(call.part);
    sunder_wardrobe_destroy(call.wardrobe);
    sunder_structure_destroy(call.structure);
    sunder_bond_graph_destroy(call.graph);
    sunder_breakable_destroy(call.breakable);
    sunder_solid_destroy(call.solid);
    sunder_config_destroy(call.config);
    sunder_model_destroy(call.model);
    sunder_context_destroy(call.context);
    pool_destroy(call.pool);
    json_decref(call.warnings);
    free(call.inputs);
    free(call.settings);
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
    for (int i = 0; argc >= 2 && i < VERB_COUNT; i++)
        if (strcmp(argv[1], VERBS[i]->name) == 0)
            return run_verb(VERBS[i], argv + 2, argc - 2);
    if (argc >= 2)
        fprintf(stderr, "sunder: no verb \"%s\"\n", printable(argv[1]));
    print_overview(stderr);
    return EXIT_USAGE;
}
