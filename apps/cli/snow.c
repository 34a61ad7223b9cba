// sunder snow
#include "cli.h"

#define MOST_STEPS 1000000
#define DEFAULT_SIZE 4

typedef struct snow_options {
    double size, texel, depth, steps, scale, degrees, slope, seconds;
    const char *on, *press, *preset, *clip, *config;
    LIST(dvec3) path;
    surface_config surface_config;
} snow_options;

typedef struct pressing {
    command *call;
    snow_options given;
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_deformer *tool;

    // With a clip.
    const sunder_clip *clip;
    posture pose;
    sunder_matrix *palette;
    sunder_vec3 *positions;
} pressing;

static int read_path(const command *call, const option *given, snow_options *options)
{
    char *text = strdup(given->value), *rest = NULL;
    int status = 0;
    options->path.count = 0;
    for (char *next = text ? strtok_r(text, ";", &rest) : NULL; next && !status;
         next = strtok_r(NULL, ";", &rest)) {
        double at[3] = {0};
        for (char *end = next + strlen(next); end > next && end[-1] == ' ';)
            *--end = '\0';
        if (*next && !(status = read_numbers(call, &(option){"path's points", next}, at, 3)))
            APPEND(options->path, (dvec3){at[0], at[1], at[2]});
    }
    free(text);
    return status;
}

static int read_option(const command *call, const option *given, snow_options *options)
{
    const struct {
        const char *name, **text;
        double *number, least, most;
    } known[] = {{"on", .text = &options->on},
                 {"press", .text = &options->press},
                 {"preset", .text = &options->preset},
                 {"clip", .text = &options->clip},
                 {"config", .text = &options->config},
                 {"size", NULL, &options->size, 1e-4, 1e6},
                 {"texel", NULL, &options->texel, 1e-5, 1e3},
                 {"depth", NULL, &options->depth, 1e-6, 1e4},
                 {"steps", NULL, &options->steps, 1, MOST_STEPS},
                 {"scale", NULL, &options->scale, 1e-6, 1e6},
                 {"heading", NULL, &options->degrees, -360, 360},
                 {"max-slope", NULL, &options->slope, 0.1, 180},
                 {"seconds", NULL, &options->seconds, 0, 3600}};
    if (is_option(given, "path"))
        return read_path(call, given, options);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(given->name, known[i].name) != 0)
            continue;
        if (known[i].text) {
            *known[i].text = given->value;
            return 0;
        }
        int status = read_numbers(call, given, known[i].number, 1);
        return status || (*known[i].number >= known[i].least && *known[i].number <= known[i].most)
                   ? status
                   : usage_error(call, "--%s is %s; it must be from %g to %g", given->name, given->value,
                                 known[i].least, known[i].most);
    }
    return unknown_option(call, given->name);
}

// Options win over the config.
static int read_recipe(const command *call, snow_options *options)
{
    char *text = NULL;
    if (options->config && sunder_config_text_load(call->context, options->config, NULL, &text) != SUNDER_OK)
        return input_error(call, NULL);
    sunder_result result = parse_surface_config(call->context, text ? text : "{}", &options->surface_config);
    free(text);
    if (result != SUNDER_OK)
        return input_error(call, options->config);
    if (options->preset && sunder_substance_preset(call->context, options->preset,
                                                   &options->surface_config.substance) != SUNDER_OK)
        return usage_error(call, "--preset: %s", sunder_error_message(call->context));
    sunder_surface_desc *desc = &options->surface_config.desc;
    desc->depth = options->depth > 0 ? options->depth : desc->depth;
    desc->texel = options->texel > 0 ? options->texel : desc->texel;
    desc->max_slope = options->slope > 0 ? options->slope * PI / 180 : desc->max_slope;
    desc->size_x = desc->size_z = options->on || options->size > 0 ? options->size : DEFAULT_SIZE;
    if (desc->texel > 0 && desc->size_x / desc->texel > SUNDER_MAX_EXPORTED_TEXELS + 0.5)
        return usage_error(call, "a --size of %g is %.0f texels of %g, and the limit is %d", desc->size_x,
                           desc->size_x / desc->texel, desc->texel, SUNDER_MAX_EXPORTED_TEXELS);
    return 0;
}

static int read_options(const command *call, snow_options *options)
{
    for (const option *given = call->settings; given->name; given++) {
        int status = read_option(call, given, options);
        if (status)
            return status;
    }
    if (!has_extension(call->output, ".png") && !has_extension(call->output, ".r32") &&
        !has_extension(call->output, ".glb") && !has_extension(call->output, ".gltf"))
        return usage_error(call, "%s: the output must end in .png, .r32, .glb or .gltf", call->output);
    if (options->steps != floor(options->steps))
        return usage_error(call, "--steps must be a whole number");
    if (!options->press != !options->path.count || (options->clip && !options->press))
        return usage_error(call, "--press needs a --path, and --path and --clip need a --press");
    if (options->on && options->size > 0)
        return usage_error(call, "give --size or --on, not both");
    return read_recipe(call, options);
}

static sunder_result load(command *call, const char *path)
{
    sunder_model_destroy(call->model);
    call->model = NULL;
    call->input = path;
    return load_input(call);
}

static sunder_result lay_snow(pressing *work)
{
    const snow_options *given = &work->given;
    sunder_context *context = work->call->context;
    sunder_surface_desc desc;
    TRY(given->on ? load(work->call, given->on) : SUNDER_OK);
    TRY(sunder_snow_create(context, &work->snow));
    sunder_result result = describe_surface(context, &given->surface_config, work->call->model, &desc);
    if (result == SUNDER_OK)
        result = sunder_snow_add_surface(context, work->snow, &desc, &work->surface);
    return given->on ? fail_in(context, given->on, result) : result;
}

static sunder_result make_tool(pressing *work)
{
    command *call = work->call;
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.teleport_distance = INFINITY;
    if (work->given.clip) {
        TRY(open_wardrobe(call));
        TRY(sunder_wardrobe_part(call->context, call->wardrobe, work->given.press, true, &call->part));
        TRY(fail_in(call->context, work->given.press,
                    find_clip(call->context, call->part, work->given.clip, &work->clip)));
        const sunder_part_info *info = sunder_part_get_info(call->part);
        work->palette = zeroed(info->joint_count, sizeof *work->palette);
        work->positions = zeroed(info->mesh->vertex_count, sizeof *work->positions);
        desc.meshes = info->mesh;
        desc.mesh_count = 1;
    } else {
        TRY(load(call, work->given.press));
        desc.meshes = sunder_model_get_info(call->model)->meshes;
        desc.mesh_count = sunder_model_get_info(call->model)->mesh_count;
    }
    if (work->given.scale == 1 && work->given.clip)
        sunder_wardrobe_hint_at_units(call->context, call->wardrobe);
    else if (work->given.scale == 1)
        sunder_model_hint_at_units(call->context, call->model, desc.meshes, desc.mesh_count);
    return fail_in(call->context, work->given.press,
                   desc.mesh_count
                       ? sunder_deformer_create(call->context, &desc, &work->tool)
                       : sunder_context_fail(call->context, SUNDER_INVALID_DATA, "it has no triangles"));
}

// `share` is of the whole path.
static sunder_result press_at(pressing *work, dvec3 point, double share)
{
    sunder_context *context = work->call->context;
    if (work->clip) {
        double duration = work->clip->duration,
               seconds = work->given.seconds >= 0 ? work->given.seconds : duration;
        posture_set(&work->pose, work->call->part, work->clip,
                    duration > 0 ? fmod(share * seconds, duration) : 0);
        sunder_part_palette(work->call->part, work->pose.matrices, work->palette);
        sunder_part_skin(work->call->part, work->palette, work->pose.morph_weights, work->positions, NULL,
                         NULL);
        TRY(sunder_deformer_set_positions(context, work->tool, &(sunder_view){work->positions, 0}));
    }
    double half_turn = work->given.degrees * PI / 360;
    sunder_transform at = {point, {0, (float)sin(half_turn), 0, (float)cos(half_turn)}, work->given.scale};
    return sunder_snow_press(context, work->snow, work->tool, &at, false, NULL);
}

// A corner between two frames is passed through too, so that the track does not depend on their number.
static sunder_result follow_path(pressing *work)
{
    const dvec3 *points = work->given.path.items;
    uint32_t count = work->given.path.count, steps = (uint32_t)work->given.steps, step = 1;
    double total = 0, gone = 0;
    for (uint32_t i = 1; i < count; i++)
        total += length(sub(points[i], points[i - 1]));
    TRY(press_at(work, points[0], 0));
    for (; total == 0 && work->clip && step <= steps; step++)
        TRY(press_at(work, points[0], (double)step / steps));
    for (uint32_t i = 1; i < count && total > 0; i++) {
        dvec3 leg = sub(points[i], points[i - 1]);
        for (; step < steps && total * step / steps < gone + length(leg); step++)
            TRY(press_at(work, add_scaled(points[i - 1], normalize(leg), total * step / steps - gone),
                         (double)step / steps));
        gone += length(leg);
        TRY(press_at(work, points[i], gone / total));
    }
    return SUNDER_OK;
}

static sunder_result press_and_save(pressing *work, double range[2])
{
    command *call = work->call;
    TRY(lay_snow(work));
    if (work->given.press) {
        TRY(make_tool(work));
        TRY(fail_in(call->context, work->given.press, follow_path(work)));
        TRY(sunder_snow_lift(call->context, work->snow, work->tool));
        if (!sunder_surface_get_info(work->surface)->tile_count)
            sunder_context_warn(call->context, "the model never touched the snow; `sunder info --json` tells "
                                               "where it lies about its origin");
    }
    return export_surface(call->context, work->surface, work->given.on, call->output, range);
}

static int report(const pressing *work, const double range[2])
{
    const command *call = work->call;
    const sunder_surface_info *info = sunder_surface_get_info(work->surface);
    bool is_picture = has_extension(call->output, ".png");
    if (call->json)
        return print_json(call,
                          json_pack("{sosisisfsfsIso*so*}", "output", json_text(call->output), "columns",
                                    info->bounds.width, "rows", info->bounds.height, "texel", info->texel,
                                    "depth", info->depth, "tiles", (json_int_t)info->tile_count, "own_uvs",
                                    work->given.on ? json_boolean(!info->uvs) : NULL, "range",
                                    is_picture ? json_pack("[ff]", range[0], range[1]) : NULL));
    fprintf(stderr, "%s: %d by %d texels of %g m", printable(call->output), info->bounds.width,
            info->bounds.height, info->texel);
    if (is_picture)
        fprintf(stderr, "; black is %g m, and white %g m", range[0], range[1]);
    fputc('\n', stderr);
    return 0;
}

static int run(command *call)
{
    pressing work = {call, .given = {.steps = 60, .scale = 1, .seconds = -1}};
    double range[2] = {0};
    int status = read_options(call, &work.given);
    if (!status)
        status = press_and_save(&work, range) == SUNDER_OK ? report(&work, range) : input_error(call, NULL);
    posture_free(&work.pose);
    free(work.palette);
    free(work.positions);
    free(work.given.path.items);
    sunder_deformer_destroy(work.tool);
    sunder_snow_destroy(work.snow);
    return status;
}

const verb SNOW_VERB = {
    .name = "snow",
    .summary = "Press a model through snow, sand or mud, and write the tracks.",
    .help =
        "Usage: sunder snow [--size M | --on MODEL] --press MODEL --path \"X,Y,Z;X,Y,Z\" -o OUT [options]\n"
        "\n"
        "Moves a model's origin along a path, over a flat field that is centred on the origin with its "
        "ground\n"
        "at y = 0, or over another model. OUT is a 16-bit .png, a .glb, or .r32: little-endian floats, "
        "heights\n"
        "in metres at texel centres, X fastest, then Z rising.\n"
        "\n"
        "  --size M            Of the field, each way (4).\n"
        "  --on MODEL          Lay it on this model instead; a .png or .r32 is then in its UVs, or in our "
        "chart.\n"
        "  --max-slope DEG     With --on, lay it only on what is within this angle of level (180).\n"
        "  --texel M           (0.01, or a thousandth of the size).\n"
        "  --depth M           (0.2).\n"
        "  --preset P          snow, sand, mud, or none for the bare imprint (snow).\n"
        "  --config FILE       These four and the substance, as JSON. Options win over it.\n"
        "  --steps N           Equal frames along the path (60).\n"
        "  --scale F           Of the pressed model (1).\n"
        "  --heading DEG       Turns it about Y (0).\n"
        "  --clip NAME         Play this animation of it on the way,\n"
        "  --seconds S         for this long, in a loop (once through).\n"
        "  --allow-outside     Let a model refer to files outside its folder.\n"
        "  --json              Print a report on standard output.\n"
        "\n"
        "Example: sunder snow --size 4 --press ball.glb --path \"-1,0.3,0;1,0.3,0\" -o track.glb\n",
    .needs_output = true,
    .takes_output = true,
    .takes_settings = true,
    .run = run};
