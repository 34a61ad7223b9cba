// sunder view: opens the sandbox.
#include "cli.h"
#include "sandbox/sandbox.h"

static int run_view(command *cmd)
{
    sandbox_options options = {
        cmd->input, .load_desc = cmd->load_desc, .trace = has_flag(cmd, "trace") ? stdout : NULL,
        .memory = sunder_context_desc_default(), .threads = pool_thread_count(cmd->pool)};
    scene_view viewer = {0};
    for (const option *opt = cmd->settings; opt->name; opt++) {
        if (is_option(opt, "config"))
            options.config = opt->value;
        else if (is_option(opt, "clip"))
            options.clip = opt->value;
        else
            TRY_STATUS(read_view_option(cmd, opt, &viewer));
    }
    if (options.config && (!cmd->input || has_extension(cmd->input, ".json")))
        return usage_error(cmd, "name the model that --config is for");
    options.backend = cmd->backend;
    options.overlay = viewer.overlay;
    options.explode = viewer.explode;
    use_counting_allocator(&options.memory);
    uint32_t broken_bonds = 0;
    TRY_INPUT(cmd, sandbox_run(cmd->context, &options, &broken_bonds));
    return cmd->json ? print_json(cmd, json_pack("{sI}", "broken_bonds", (json_int_t)broken_bonds)) : 0;
}

const verb VIEW_VERB = {
    .name = "view",
    .summary = "Open the sandbox: tune a prop, a character or snow, break it, and export it.",
    .help =
        "Usage: sunder view [FILE] [options]\n"
        "\n"
        "Opens a model or a scene in a window, with panels to tune it and tools to break it. The config\n"
        "that it saves bakes the same bytes through `sunder fracture`, `rig` or `snow`.\n"
        "\n"
        "  --config FILE          The settings to start from (NAME.json beside the model, if it is there).\n"
        "  --show WHAT            stress, bonds, colliders, anchors, chunks, skeleton or cloth.\n"
        "  --explode F            Move the chunks apart by this fraction of their distances.\n"
        "  --clip NAME            An animation to play.\n"
        "  --backend jolt|bullet  The rigid-body engine.\n"
        "  --allow-outside        Let a model refer to files outside its folder.\n"
        "  --trace                Print the window's state as lines of JSON, for a script that drives it.\n"
        "  --json                 Print a report on standard output at the end.\n"
        "\n"
        "Example: sunder view wall.glb --show stress\n",
    .inputs = OPTIONAL_INPUT,
    .output = NO_OUTPUT,
    .flags = {"trace"},
    .run = run_view};
