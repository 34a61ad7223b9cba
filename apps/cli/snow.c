// sunder snow: presses a model through a surface along a path, and writes the tracks.
#include "cli.h"
#include "snow_path.h"
#include "stride.h"

#include "demos/models/layout.h"

#define MAX_STEPS 1000000
#define POSES_PER_SECOND 30
#define DEFAULT_SIZE 4
#define MAX_SECONDS 3600

// A clip whose stride is under this fraction of its figure's height is no walk.
#define MIN_STRIDE 0.1

typedef struct snow_options {
    double size, texel, depth, steps, scale, degrees, slope, seconds;
    const char *on, *press, *preset, *clip, *config;
    point_list path;
    surface_config surface_config;
} snow_options;

typedef struct snow_job {
    command *cmd;
    snow_options options;
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_deformer *deformer;
    box bounds; // Of the pressed model.
    waypoint_list path;
    double heading_offset; // From the path's heading to the model's.

    // With a clip.
    const sunder_clip *clip;
    dvec3 root_motion; // In one repeat.
    double seconds, finished_repeats;
    posed_vertices posed;
} snow_job;

static int read_path(const command *cmd, const option *opt, snow_options *options)
{
    char *text = strdup(opt->value), *rest = NULL;
    int status = 0;
    options->path.count = 0;
    for (char *next = text ? strtok_r(text, ";", &rest) : NULL; next && !status;
         next = strtok_r(NULL, ";", &rest)) {
        double at[3] = {0};
        for (char *end = next + strlen(next); end > next && end[-1] == ' ';)
            *--end = '\0';
        if (*next && !(status = read_numbers(cmd, &(option){"path's points", next}, at, 3)))
            APPEND(options->path, (dvec3){at[0], at[1], at[2]});
    }
    free(text);
    return status;
}

static int read_option(const command *cmd, const option *opt, snow_options *options)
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
                 {"steps", NULL, &options->steps, 1, MAX_STEPS},
                 {"scale", NULL, &options->scale, 1e-6, 1e6},
                 {"heading", NULL, &options->degrees, -360, 360},
                 {"max-slope", NULL, &options->slope, 0.1, 180},
                 {"seconds", NULL, &options->seconds, 0, MAX_SECONDS}};
    if (is_option(opt, "path"))
        return read_path(cmd, opt, options);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(opt->name, known[i].name) != 0)
            continue;
        if (known[i].text) {
            *known[i].text = opt->value;
            return 0;
        }
        TRY_STATUS(read_numbers(cmd, opt, known[i].number, 1));
        return *known[i].number >= known[i].least && *known[i].number <= known[i].most
                   ? 0
                   : usage_error(cmd, "--%s is %s; it must be from %g to %g", opt->name, opt->value,
                                 known[i].least, known[i].most);
    }
    return unknown_option(cmd, opt->name);
}

// Reads the --config file, and then applies the options, which override it.
static int read_config(const command *cmd, snow_options *options)
{
    char *text = NULL;
    if (options->config)
        TRY_INPUT(cmd, sunder_config_text_load(cmd->context, options->config, NULL, &text));
    sunder_result result = parse_surface_config(cmd->context, text ? text : "{}", &options->surface_config);
    free(text);
    if (result != SUNDER_OK)
        return input_error(cmd, options->config);
    if (options->preset && sunder_substance_preset(cmd->context, options->preset,
                                                   &options->surface_config.substance) != SUNDER_OK)
        return usage_error(cmd, "--preset: %s", sunder_error_message(cmd->context));
    sunder_surface_desc *desc = &options->surface_config.desc;
    desc->depth = options->depth > 0 ? options->depth : desc->depth;
    desc->texel = options->texel > 0 ? options->texel : desc->texel;
    desc->max_slope = options->slope > 0 ? options->slope * PI / 180 : desc->max_slope;
    desc->size_x = desc->size_z = options->on || options->size > 0 ? options->size : DEFAULT_SIZE;
    if (desc->texel > 0 && desc->size_x / desc->texel > SUNDER_MAX_EXPORTED_TEXELS + 0.5)
        return usage_error(cmd, "a --size of %g is %.0f texels of %g, and the limit is %d", desc->size_x,
                           desc->size_x / desc->texel, desc->texel, SUNDER_MAX_EXPORTED_TEXELS);
    return 0;
}

static int read_options(const command *cmd, snow_options *options)
{
    for (const option *opt = cmd->settings; opt->name; opt++)
        TRY_STATUS(read_option(cmd, opt, options));
    if (!has_extension(cmd->output, ".png") && !has_extension(cmd->output, ".r32") &&
        !has_extension(cmd->output, ".glb") && !has_extension(cmd->output, ".gltf"))
        return usage_error(cmd, "%s: the output must end in .png, .r32, .glb or .gltf", cmd->output);
    if (options->steps != floor(options->steps))
        return usage_error(cmd, "--steps must be a whole number");
    if (!options->press != !options->path.count || (options->clip && !options->press))
        return usage_error(cmd, "--press needs a --path, and --path and --clip need a --press");
    if (options->on && options->size > 0)
        return usage_error(cmd, "give --size or --on, not both");
    return read_config(cmd, options);
}

// Frees `cmd->model`, and loads this file in its place.
static sunder_result replace_input(command *cmd, const char *path)
{
    sunder_model_destroy(cmd->model);
    cmd->model = NULL;
    cmd->input = path;
    return load_input(cmd);
}

static sunder_result create_surface(snow_job *job)
{
    const snow_options *options = &job->options;
    sunder_context *context = job->cmd->context;
    sunder_surface_desc desc;
    TRY(options->on ? replace_input(job->cmd, options->on) : SUNDER_OK);
    TRY(sunder_snow_create(context, &job->snow));
    sunder_result result = describe_surface(context, &options->surface_config, job->cmd->model, &desc);
    if (result == SUNDER_OK)
        result = sunder_snow_add_surface(context, job->snow, &desc, &job->surface);
    return options->on ? fail_in(context, options->on, result) : result;
}

static box measure_rest_pose(snow_job *job)
{
    const sunder_part_info *info = sunder_part_get_info(job->cmd->part);
    box bounds = info->mesh->vertex_count ? empty_box() : (box){0};
    const sunder_vec3 *positions = posed_vertices_sample(&job->posed, job->cmd->part, NULL, 0);
    for (uint32_t i = 0; i < info->mesh->vertex_count; i++)
        bounds = box_including(bounds, to_dvec3(positions[i]));
    return bounds;
}

static sunder_result create_deformer(snow_job *job)
{
    command *cmd = job->cmd;
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.teleport_distance = INFINITY;
    if (job->options.clip) {
        TRY(open_wardrobe(cmd));
        TRY(sunder_wardrobe_part(cmd->context, cmd->wardrobe, job->options.press, true, &cmd->part));
        TRY(fail_in(cmd->context, job->options.press,
                    find_clip(cmd->context, cmd->part, job->options.clip, &job->clip)));
        const sunder_part_info *info = sunder_part_get_info(cmd->part);
        job->root_motion = to_dvec3(info->root_motions[job->clip - info->clips].translation);
        job->root_motion =
            info->root_motions[job->clip - info->clips].bone == SUNDER_NONE ? splat(0) : job->root_motion;
        job->bounds = measure_rest_pose(job);
        desc.figure_height = box_extent(job->bounds).y;
        desc.meshes = info->mesh;
        desc.mesh_count = 1;
    } else {
        TRY(replace_input(cmd, job->options.press));
        job->bounds = model_bounds(cmd->model);
        desc.meshes = sunder_model_get_info(cmd->model)->meshes;
        desc.mesh_count = sunder_model_get_info(cmd->model)->mesh_count;
    }
    if (job->options.scale == 1 && job->options.clip)
        sunder_wardrobe_warn_about_units(cmd->context, cmd->wardrobe);
    else if (job->options.scale == 1)
        sunder_model_warn_about_units(cmd->context, cmd->model, desc.meshes, desc.mesh_count);
    if (cmd->model)
        sunder_model_warn_about_omissions(cmd->context, cmd->model, NULL);
    if (!desc.mesh_count)
        return reject_file(cmd->context, job->options.press, "it has no triangles");
    return fail_in(cmd->context, job->options.press,
                   sunder_deformer_create(cmd->context, &desc, &job->deformer));
}

// Without --seconds, a walk repeats so that its feet do not slide along the path. Any other clip plays once.
static double choose_clip_seconds(const snow_job *job)
{
    if (job->options.seconds >= 0)
        return job->options.seconds;
    double distance = LAST(job->path).distance / job->options.scale,
           least = MIN_STRIDE * box_extent(job->bounds).y, stride = length(job->root_motion);
    stride = stride > least ? stride : measure_stride(job->cmd->part, job->clip);
    return fmin(job->clip->duration * (distance > 0 && stride > least ? distance / stride : 1), MAX_SECONDS);
}

// Poses the deformer at a fraction of its clip, without the root motion so far.
static sunder_result pose_in_place(snow_job *job, double phase)
{
    const sunder_part *part = job->cmd->part;
    sunder_vec3 *positions = posed_vertices_sample(&job->posed, part, job->clip, phase * job->clip->duration);
    for (uint32_t i = 0; i < sunder_part_get_info(part)->mesh->vertex_count; i++)
        positions[i] = to_vec3(add_scaled(to_dvec3(positions[i]), job->root_motion, -phase));
    return sunder_deformer_set_positions(job->cmd->context, job->deformer, &(sunder_view){positions, 0});
}

// `fraction` is how much of the whole path lies behind the waypoint. On a path of no length, a clip's root
// motion moves the model.
static sunder_result press_at(snow_job *job, waypoint at, double fraction)
{
    sunder_context *context = job->cmd->context;
    double repeats = job->clip && job->clip->duration > 0 ? fraction * job->seconds / job->clip->duration : 0;
    double finished = fmax(ceil(repeats - 1e-9) - 1, 0);
    sunder_transform placed = yaw_transform(at.point, at.heading + job->heading_offset);
    placed.scale = job->options.scale;
    if (LAST(job->path).distance == 0)
        placed.position = transform_point(&placed, scale(job->root_motion, repeats));
    // Where a clip loops, it is swept to its end, and jumps from there.
    bool loops = job->clip && finished > job->finished_repeats;
    job->finished_repeats = finished;
    if (loops) {
        TRY(pose_in_place(job, 1));
        TRY(sunder_snow_press(context, job->snow, job->deformer, &placed, false, NULL));
    }
    TRY(job->clip ? pose_in_place(job, repeats - finished) : SUNDER_OK);
    return sunder_snow_press(context, job->snow, job->deformer, &placed, loops, NULL);
}

// A model starts at its --heading. Without one, a figure faces along the path.
static void plan_path(snow_job *job)
{
    const snow_options *options = &job->options;
    dvec3 size = scale(box_extent(job->bounds), options->scale);
    job->path = plan_waypoints(&options->path, fmax(size.x, size.z) / 2, !job->clip);
    bool faces_path = job->clip && isnan(options->degrees) && LAST(job->path).distance > 0;
    job->heading_offset =
        faces_path ? -atan2(job->root_motion.x, job->root_motion.z)
                   : (isnan(options->degrees) ? 0 : options->degrees * PI / 180) - job->path.items->heading;
}

// Presses at equal steps along the path, and at its waypoints, so the track does not depend on --steps.
static sunder_result follow_path(snow_job *job)
{
    plan_path(job);
    job->seconds = job->clip ? choose_clip_seconds(job) : 0;
    const waypoint *path = job->path.items;
    double total = LAST(job->path).distance;
    uint32_t steps = (uint32_t)fmax(job->options.steps, POSES_PER_SECOND * job->seconds), step = 1;
    TRY(press_at(job, path[0], 0));
    for (; total == 0 && job->clip && step <= steps; step++)
        TRY(press_at(job, path[0], (double)step / steps));
    for (uint32_t i = 1; i < job->path.count; i++) {
        for (; step < steps && total * step / steps < path[i].distance; step++)
            TRY(press_at(job, waypoint_between(&path[i - 1], &path[i], total * step / steps),
                         (double)step / steps));
        TRY(press_at(job, path[i], path[i].distance / total));
    }
    return SUNDER_OK;
}

static sunder_result press_and_save(snow_job *job, double range[2])
{
    command *cmd = job->cmd;
    TRY(create_surface(job));
    if (job->options.press) {
        TRY(create_deformer(job));
        TRY(fail_in(cmd->context, job->options.press, follow_path(job)));
        TRY(sunder_snow_lift(cmd->context, job->snow, job->deformer));
        if (!sunder_surface_get_info(job->surface)->tile_count)
            sunder_context_warn(cmd->context, "the model never touched the snow; `sunder info --json` tells "
                                              "where it lies about its origin");
    }
    return export_surface(cmd->context, job->surface, job->options.on, cmd->output, range);
}

static int print_report(const snow_job *job, const double range[2])
{
    const command *cmd = job->cmd;
    const sunder_surface_info *info = sunder_surface_get_info(job->surface);
    bool is_picture = has_extension(cmd->output, ".png");
    if (cmd->json)
        return print_json(cmd,
                          json_pack("{sosisisfsfsIso*so*}", "output", json_text(cmd->output), "columns",
                                    info->bounds.width, "rows", info->bounds.height, "texel", info->texel,
                                    "depth", info->depth, "tiles", (json_int_t)info->tile_count, "own_uvs",
                                    job->options.on ? json_boolean(!info->uvs) : NULL, "range",
                                    is_picture ? json_pack("[ff]", range[0], range[1]) : NULL));
    fprintf(stderr, "%s: %d by %d texels of %g m", printable(cmd->output), info->bounds.width,
            info->bounds.height, info->texel);
    if (is_picture)
        fprintf(stderr, "; black is %g m, and white %g m", range[0], range[1]);
    fputc('\n', stderr);
    return 0;
}

static int run_snow(command *cmd)
{
    snow_job job = {cmd, .options = {.steps = 60, .scale = 1, .degrees = NAN, .seconds = -1}};
    double range[2] = {0};
    int status = read_options(cmd, &job.options);
    if (!status)
        status =
            press_and_save(&job, range) == SUNDER_OK ? print_report(&job, range) : input_error(cmd, NULL);
    posed_vertices_free(&job.posed);
    free(job.options.path.items);
    free(job.path.items);
    sunder_deformer_destroy(job.deformer);
    sunder_snow_destroy(job.snow);
    return status;
}

const verb SNOW_VERB = {
    .name = "snow",
    .summary = "Press a model through snow, sand or mud, and write the tracks.",
    .help =
        "Usage: sunder snow [--size M | --on MODEL] --press MODEL --path \"X,Y,Z;X,Y,Z\" -o OUT [options]\n"
        "\n"
        "Moves a model's origin along a path, over a flat field that is centred on the origin with its\n"
        "ground at y = 0, or over another model. OUT is a 16-bit .png, a .glb, or .r32: little-endian\n"
        "floats, heights in metres at texel centres, X fastest, then Z rising.\n"
        "\n"
        "  --size M            Of the field, each way (4).\n"
        "  --on MODEL          Lay it on this model instead; a .png or .r32 uses its UVs, or our chart.\n"
        "  --max-slope DEG     With --on, lay it only on what is within this angle of level (180).\n"
        "  --texel M           (0.01, or a thousandth of the size).\n"
        "  --depth M           (0.2).\n"
        "  --preset P          snow, sand, mud, or none for the bare imprint (snow).\n"
        "  --config FILE       These four and the substance, as JSON. Options win over it.\n"
        "  --steps N           Equal frames along the path (60); at least 30 for each second of a clip.\n"
        "  --scale F           Of the pressed model (1).\n"
        "  --heading DEG       Turns it about Y at the start (0; with --clip, it faces along the path).\n"
        "                      From there it turns as the path does.\n"
        "  --clip NAME         Play this animation of it on the way,\n"
        "  --seconds S         for this long, in a loop (a walk at its own pace, and any other once).\n"
        "  --allow-outside     Let a model refer to files outside its folder.\n"
        "  --json              Print a report on standard output.\n"
        "\n"
        "Example: sunder snow --size 4 --press ball.glb --path \"-1,0.3,0;1,0.3,0\" -o track.glb\n",
    .inputs = NO_INPUT,
    .run = run_snow};
