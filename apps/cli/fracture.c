// sunder fracture: bakes a model into a breakable.
#include "cli.h"

#include <unistd.h>

// Shorter work is over before a progress bar could be read.
#define PROGRESS_DELAY_MS 250

typedef struct step_times {
    double starts[STEP_END + 1];
    bool bar_shown;
} step_times;

typedef struct totals {
    uint32_t bonds[SUNDER_BOND_ANCHOR + 1];
    uint32_t leaves;
    double volume, mass;
} totals;

static void clear_bar(step_times *times)
{
    if (times->bar_shown)
        fprintf(stderr, "\r%50s\r", "");
    times->bar_shown = false;
}

// Records when a step begins, and updates the progress bar.
static void begin_step(void *user, bake_step next)
{
    step_times *times = user;
    times->starts[next] = now_ms();
    clear_bar(times);
    if (next < STEP_END && times->starts[next] - times->starts[STEP_LOAD] > PROGRESS_DELAY_MS &&
        isatty(STDERR_FILENO)) {
        fprintf(stderr, "[%-21.*s] %s\r", 3 * (int)next, "#####################", STEP_NAMES[next]);
        times->bar_shown = true;
    }
}

// Returns the milliseconds between the starts of two steps, rounded to microseconds.
static double time_between(const step_times *times, bake_step from, bake_step to)
{
    return (double)(long long)((times->starts[to] - times->starts[from]) * 1e3 + 0.5) / 1e3;
}

static bool is_cut_option(const char *name)
{
    return strcmp(name, "chunks") == 0 || strcmp(name, "sites") == 0 || strcmp(name, "slice") == 0 ||
           strcmp(name, "stencil") == 0;
}

// Builds the config from any --config files, and then from the other options, which override them.
static int read_settings(command *cmd)
{
    TRY_INPUT(cmd, sunder_config_create(cmd->context, &cmd->config));
    const char *cut_option = NULL;
    for (const option *opt = cmd->settings; opt->name; opt++) {
        if (is_cut_option(opt->name)) {
            if (cut_option && strcmp(cut_option, opt->name) != 0)
                return usage_error(cmd, "give --%s or --%s, not both", cut_option, opt->name);
            if (cut_option && strcmp(cut_option, "slice") == 0)
                return usage_error(cmd, "give --slice once; `sunder damage` takes several");
            cut_option = opt->name;
        }
        if (is_option(opt, "config"))
            TRY_INPUT(cmd, sunder_config_read(cmd->context, cmd->config, opt->value));
    }

    for (const option *opt = cmd->settings; opt->name; opt++) {
        char key[64];
        snprintf(key, sizeof key, "%s", opt->name);
        for (char *dash = key; (dash = strchr(dash, '-'));)
            *dash = '_';
        if (is_option(opt, "config") ||
            sunder_config_set(cmd->context, cmd->config, key, opt->value) == SUNDER_OK)
            continue;
        const char *message = sunder_error_message(cmd->context);
        if (is_misspelt_option(cmd, opt->name) && strstr(message, "no setting"))
            return unknown_option(cmd, opt->name);
        return usage_error(cmd, "--%s %s: %s", opt->name, opt->value, message);
    }
    return 0;
}

static totals sum_breakable(const sunder_breakable *breakable)
{
    totals sums = {0};
    const sunder_chunk *chunk;
    const sunder_bond *bond;
    for (uint32_t i = 0; (chunk = sunder_breakable_get_chunk(breakable, i)); i++) {
        sums.volume += chunk->volume;
        const sunder_breakable *children = sunder_breakable_get_children(breakable, i);
        sums.leaves += children ? sum_breakable(children).leaves : 1;
        sums.mass += chunk->mass;
    }
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(breakable, i)); i++)
        sums.bonds[bond->kind]++;
    return sums;
}

// Whether any bond joins chunks of different sites, which for a slice means that the blade cut something.
static bool has_both_sides(const sunder_breakable *breakable)
{
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(breakable, i)); i++)
        if (bond->b != SUNDER_GROUND && sunder_breakable_get_chunk(breakable, bond->a)->site !=
                                            sunder_breakable_get_chunk(breakable, bond->b)->site)
            return true;
    return false;
}

static int print_report(const command *cmd, const step_times *times)
{
    const sunder_breakable_info *info = sunder_breakable_get_info(cmd->breakable);
    const sunder_solid_info *solid = sunder_solid_get_info(cmd->solid);
    totals sums = sum_breakable(cmd->breakable);
    uint32_t anchors = sums.bonds[SUNDER_BOND_ANCHOR];
    if (!cmd->json) {
        fprintf(stderr, "%s: %u chunks, %u bonds, %u anchors, %.4g kg, in %.1f ms\n", printable(cmd->output),
                info->chunk_count, info->bond_count - anchors, anchors, sums.mass,
                time_between(times, STEP_PREPARE, STEP_WRITE));
        if (sums.leaves > info->chunk_count)
            fprintf(stderr, "  its chunks break further, into %u\n", sums.leaves);
        print_repairs(stderr, solid, true);
        return 0;
    }

    json_t *json = json_pack("{soso}", "input", json_text(cmd->input), "output", json_text(cmd->output));
    const struct {
        const char *key;
        size_t value;
    } counts[] = {{"chunks", info->chunk_count},
                  {"leaves", sums.leaves},
                  {"bonds", info->bond_count - anchors},
                  {"contacts", sums.bonds[SUNDER_BOND_CONTACT]},
                  {"ties", sums.bonds[SUNDER_BOND_TIE]},
                  {"anchors", anchors},
                  {"colliders", info->collider_count},
                  {"source_triangles", solid->source_triangles},
                  {"triangles", info->index_count / 3},
                  {"vertices", info->vertex_count},
                  {"shells", solid->shells},
                  {"cavities", solid->cavities},
                  {"threads", pool_thread_count(cmd->pool)},
                  {"peak_bytes", peak_core_bytes()}};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_object_set_new(json, counts[i].key, json_integer((json_int_t)counts[i].value));
    json_object_update_new(json, json_pack("{sfsfsfsfsfsfso}", "volume", sums.volume, "solid_volume",
                                           solid->volume, "mass", sums.mass, "source_area",
                                           solid->source_area, "outer_area", solid->outer_area, "added_area",
                                           solid->added_area, "repairs", repairs_to_json(solid)));
    json_object_set_new(json, "left_out", omissions_to_json(sunder_model_get_info(cmd->model)));
    json_object_set_new(json, "ms",
                        json_pack("{sfsfsfsfsf}", "load", time_between(times, STEP_LOAD, STEP_PREPARE),
                                  "prepare", time_between(times, STEP_PREPARE, STEP_CUT), "fracture",
                                  time_between(times, STEP_CUT, STEP_COLLIDERS), "colliders",
                                  time_between(times, STEP_COLLIDERS, STEP_WRITE), "write",
                                  time_between(times, STEP_WRITE, STEP_END)));
    return print_json(cmd, json);
}

static int run_fracture(command *cmd)
{
    if (sunder_check_export_path(cmd->context, cmd->output) != SUNDER_OK)
        return usage_error(cmd, "%s", sunder_error_message(cmd->context));
    TRY_STATUS(read_settings(cmd));
    step_times times = {0};
    begin_step(&times, STEP_LOAD);
    TRY_INPUT(cmd, load_input(cmd));
    prop_bake bake = {cmd->input, cmd->model, cmd->config, begin_step, .user = &times};
    sunder_result baked = bake_prop(cmd->context, &bake);
    cmd->solid = bake.solid;
    cmd->breakable = bake.breakable;
    clear_bar(&times);
    TRY_INPUT(cmd, baked);

    const sunder_fracture_desc desc = *bake.plan->fracture;
    begin_step(&times, STEP_WRITE);
    if (desc.blade && !has_both_sides(cmd->breakable))
        sunder_context_warn(cmd->context, "the slice misses the model, which stays whole");
    if ((desc.stencil || desc.density) && sunder_breakable_get_info(cmd->breakable)->chunk_count == 1)
        sunder_context_warn(cmd->context,
                            desc.stencil ? "the stencil has no border on the model, which stays whole"
                                         : "the density map is dark all over the model, which stays whole");
    sunder_result written =
        sunder_breakable_export(cmd->context, cmd->breakable, bake.plan->output, cmd->output);
    begin_step(&times, STEP_END);
    return written == SUNDER_OK ? print_report(cmd, &times) : input_error(cmd, NULL);
}

const verb FRACTURE_VERB = {
    .name = "fracture",
    .summary = "Break a model into closed chunks with bonds and colliders.",
    .help =
        "Usage: sunder fracture MODEL -o OUT.glb [options]\n"
        "\n"
        "Repairs a model and breaks it into closed chunks with bonds and colliders.\n"
        "MODEL is .glb, .gltf, .vrm, .obj, .stl, .ply, .fbx or .sunder. OUT is .glb, .gltf or .sunder.\n"
        "\n"
        "  --chunks N                About how many chunks to make (50).\n"
        "  --sites FILE              The cells' centres instead, one \"x y z\" a line.\n"
        "  --slice PX,PY,PZ,NX,NY,NZ One cut instead, by the plane through P that faces N.\n"
        "  --stencil FILE            A picture's regions instead, or one outline \"x y x y ...\" a line.\n"
        "  --seed S                  Another whole number gives other chunks (0).\n"
        "  --pattern NAME            uniform, clustered, radial, splinter, bricks, impact, planks, rubble, "
        "courses or shards\n"
        "                            (the material's own; without a material, uniform).\n"
        "  --impact X,Y,Z            The centre of the radial, impact and shards patterns.\n"
        "  --grain X,Y,Z             The direction of splinters and of wood's fibres.\n"
        "  --density-map FILE        A picture that is brighter where chunks are to be smaller.\n"
        "  --roughness R             Bend cut faces with noise, from 0 to 1 (0).\n"
        "  --least-size M            Keep a pattern's sites this far apart.\n"
        "  --depth N                 Levels of chunks that break into smaller ones (1).\n"
        "  --children-per-chunk N    About how many each breaks into (8).\n"
        "  --anchor SIDE,...         Bond to the ground: bottom, top, left, right, front, back.\n"
        "  --anchor-boxes BOX;...    Also whatever lies in a box X,Y,Z,X,Y,Z.\n"
        "  --nodes NAME,...          Break only these nodes and what hangs from them.\n"
        "  --material NAME           concrete, brick, stone, wood, glass, ice, plaster, or one of the "
        "config's.\n"
        "  --density KG_M3           In place of the material's.\n"
        "  --interior-color R,G,B    The colour of cut faces, from 0 to 1 (one that suits the surface).\n"
        "  --interior-texture FILE   In place of the textures that Sunder makes.\n"
        "  --interior-material NAME  One of the model's materials, for cut faces.\n"
        "  --interior-region U,V,W,H A part of that texture to stay within.\n"
        "  --scale F                 Scale the model first; 0.001 for millimetres.\n"
        "  --thickness M             For sheets (1% of the model's size).\n"
        "  --colliders khr|omi|none  The glTF physics extensions to write (khr).\n"
        "  --config FILE             Settings as JSON, also by node and material. Options win over it,\n"
        "                            and each of its simple keys is an option too.\n"
        "  --allow-outside           Let the model refer to files outside its folder.\n"
        "  --threads N               One for each processor by default. The result is the same.\n"
        "  --json                    Print a report on standard output.\n"
        "\n"
        "Example: sunder fracture wall.glb --chunks 200 --anchor bottom --material brick -o broken.glb\n",
    .run = run_fracture};
