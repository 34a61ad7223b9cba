// sunder render: draws a model, a recording or a scene to a PNG.
#include "cli.h"

#include "shared/view/exploded_view.h"

#define MAX_COORDINATE 1e12

typedef struct render_job {
    scene_view viewer;
    double time; // Negative if none was given.
    const char *clip;
    camera camera; // In the file's space.
    bool has_eye, has_target;
    sunder_drawable *drawable;
    sunder_drawing *drawing;
    sunder_transform *transforms;
} render_job;

static int read_point(const command *cmd, const option *opt, dvec3 *point, bool *is_given)
{
    double xyz[3] = {0};
    TRY_STATUS(read_numbers(cmd, opt, xyz, 3));
    *point = (dvec3){xyz[0], xyz[1], xyz[2]};
    *is_given = true;
    return length(*point) <= MAX_COORDINATE
               ? 0
               : usage_error(cmd, "--%s must be within %g m of the origin", opt->name, MAX_COORDINATE);
}

static int read_option(command *cmd, const option *opt, render_job *job)
{
    if (is_option(opt, "size"))
        return read_size(cmd, opt, &job->viewer.frame);
    if (is_option(opt, "eye"))
        return read_point(cmd, opt, &job->camera.eye, &job->has_eye);
    if (is_option(opt, "target"))
        return read_point(cmd, opt, &job->camera.target, &job->has_target);
    if (is_option(opt, "clip")) {
        job->clip = opt->value;
        return 0;
    }
    if (!is_option(opt, "time"))
        return read_view_option(cmd, opt, &job->viewer);
    TRY_STATUS(read_numbers(cmd, opt, &job->time, 1));
    return job->time >= 0 && job->time <= 3600 ? 0 : usage_error(cmd, "--time must be from 0 to 3600");
}

// Replaces the fitted camera's eye and target with those that were given.
static sunder_result aim_camera(const command *cmd, render_job *job)
{
    camera view = job->viewer.frame.camera;
    view.eye = job->has_eye ? sub(job->camera.eye, cmd->scene.offset) : view.eye;
    view.target = job->has_target ? sub(job->camera.target, cmd->scene.offset) : view.target;
    if (length(sub(view.eye, view.target)) == 0)
        return reject_file(cmd->context, cmd->input, "the eye is at the target; give --eye and --target");
    frame_set_camera(&job->viewer.frame, view);
    return SUNDER_OK;
}

// Shows the model with the clip of --clip, or else with its first clip if `plays`.
static sunder_result show_model(command *cmd, render_job *job, bool plays)
{
    uint32_t clip = plays && sunder_model_get_info(cmd->model)->clip_count ? 0 : SUNDER_NONE;
    if (job->clip) {
        clip = find_model_name(cmd->model, SUNDER_MODEL_CLIPS, job->clip);
        if (clip == SUNDER_NONE)
            return reject_file(cmd->context, cmd->input,
                               "it has no clip of that name; `sunder info` lists them");
    }
    return fail_in(cmd->context, cmd->input, view_set_model(&job->viewer, cmd->context, cmd->model, clip));
}

// Whether to load the model as a part, for its skeleton, cloth, bodies or animated morph targets.
static bool needs_part(const sunder_model_info *info, overlay kind)
{
    return info && (kind >= SHOW_SKELETON || (kind == SHOW_COLLIDERS && info->skin_count) ||
                    (!kind && info->morph_target_count && info->clip_count));
}

// Like show_model(), but loads the model as a skinned part.
static sunder_result show_part(command *cmd, render_job *job, bool plays)
{
    TRY(open_wardrobe(cmd));
    TRY(sunder_wardrobe_part(cmd->context, cmd->wardrobe, cmd->input, true, &cmd->part));
    const sunder_part_info *info = sunder_part_get_info(cmd->part);
    const sunder_clip *clip = plays && info->clip_count ? info->clips : NULL;
    TRY(job->clip ? fail_in(cmd->context, cmd->input, find_clip(cmd->context, cmd->part, job->clip, &clip))
                  : SUNDER_OK);
    if (job->viewer.overlay == SHOW_CLOTH && !info->cloth_count)
        sunder_context_warn(cmd->context, "it has no cloth; `sunder merge --cloth-from MESH` makes some");
    if (job->viewer.overlay == SHOW_COLLIDERS && !info->physics)
        TRY(fail_in(cmd->context, cmd->input, sunder_part_generate_physics(cmd->context, cmd->part, 0)));
    const sunder_model *materials = sunder_wardrobe_get_looks(cmd->wardrobe);
    return fail_in(cmd->context, cmd->input,
                   view_set_part(&job->viewer, cmd->context, cmd->part, materials, clip));
}

// Draws a breakable at rest, which needs no physics backend. A plain model is fractured first.
static sunder_result draw_breakable(command *cmd, render_job *job)
{
    scene_runner *scene = &cmd->scene;
    TRY(scene_load(scene, cmd->input, &cmd->load_desc));
    const sunder_breakable *breakable = scene->assets.items[0].breakable;
    const sunder_breakable_info *info = sunder_breakable_get_info(breakable);
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_breakable_describe(breakable, &desc);
    desc.stress = job->viewer.overlay == SHOW_STRESS;
    desc.safety_factor = 0;
    TRY(sunder_bond_graph_create(cmd->context, &desc, &cmd->graph));
    TRY(sunder_structure_create(cmd->context, cmd->graph, NULL, &cmd->structure));
    if ((desc.stress || job->viewer.overlay == SHOW_ANCHORS) &&
        !sunder_bond_graph_get_info(cmd->graph)->anchor_count)
        sunder_context_warn(cmd->context,
                            "it has no anchors; bake it with `sunder fracture --anchor bottom`");
    TRY(sunder_drawable_create(cmd->context, breakable, NULL, 0, &job->drawable));
    TRY(sunder_drawing_create(cmd->context, job->drawable, &job->drawing));
    job->transforms = xcalloc(info->chunk_count, sizeof *job->transforms);
    for (uint32_t i = 0; i < info->chunk_count; i++)
        job->transforms[i] = sunder_transform_at(0, 0, 0);
    scene->bounds = sunder_drawable_get_info(job->drawable)->bounds;
    scene->settings.ground = scene->bounds.min.y;
    view_set_scene(&job->viewer, scene, NULL);
    TRY(aim_camera(cmd, job));
    view_submit_object(&job->viewer, 0, scene, 0,
                       &(sunder_instance_info){job->drawable, job->drawing, job->transforms,
                                               info->chunk_count, cmd->structure, .breakable = breakable});
    renderer_draw(job->viewer.renderer, &job->viewer.frame);
    return SUNDER_OK;
}

static sunder_result render_to_png(command *cmd, render_job *job)
{
    scene_view *viewer = &job->viewer;
    const sunder_model_info *info = sunder_model_get_info(cmd->model);
    bool moves_nodes = info && viewer->explode > 0 && !viewer->overlay &&
                       (has_loose_parts(cmd->model) || (info->clip_count && !info->skin_count));
    TRY(view_open(viewer, cmd->context, NULL));
    if (!info) {
        TRY(scene_load(&cmd->scene, cmd->input, &cmd->load_desc));
        TRY(scene_start(&cmd->scene, cmd->backend));
        view_set_scene(viewer, &cmd->scene, NULL);
        TRY(aim_camera(cmd, job));
        while (scene_time(&cmd->scene) < job->time - 0.5 / STEPS_PER_SECOND)
            TRY(scene_advance(&cmd->scene, 1.0 / STEPS_PER_SECOND));
        TRY(view_draw_scene(viewer, &cmd->scene));
    } else if (!moves_nodes && needs_part(info, viewer->overlay)) {
        TRY(show_part(cmd, job, job->time >= 0));
        TRY(aim_camera(cmd, job));
        view_draw_model(viewer, job->time);
    } else if (info->chunk_count || viewer->overlay || (viewer->explode > 0 && !moves_nodes)) {
        TRY(draw_breakable(cmd, job));
    } else {
        TRY(show_model(cmd, job, job->time >= 0));
        TRY(aim_camera(cmd, job));
        view_draw_model(viewer, job->time);
    }
    if (viewer->overlay == SHOW_STRESS && !cmd->json)
        fprintf(stderr, "Red is the worst bond, at %.3g%% of what breaks it; blue is a hundredth of that.\n",
                100 * viewer->max_usage);
    return renderer_save_png(cmd->context, viewer->renderer, cmd->output);
}

static int run_render(command *cmd)
{
    render_job job = {.viewer = {.frame = {.width = 1280, .height = 720}}, .time = -1};
    if (!has_extension(cmd->output, ".png"))
        return usage_error(cmd, "%s: the output must end in .png", cmd->output);
    for (const option *opt = cmd->settings; opt->name; opt++)
        TRY_STATUS(read_option(cmd, opt, &job));
    if (job.has_eye && job.has_target && same_point(job.camera.eye, job.camera.target))
        return usage_error(cmd, "--eye and --target must be different points");
    sunder_result result = has_extension(cmd->input, ".json") ? SUNDER_OK : load_input(cmd);
    if (result == SUNDER_OK)
        result = render_to_png(cmd, &job);
    view_close(&job.viewer);
    sunder_drawing_destroy(job.drawing);
    sunder_drawable_destroy(job.drawable);
    free(job.transforms);
    TRY_INPUT(cmd, result);
    if (!cmd->json)
        return 0;
    return print_json(cmd, json_pack("{sosisi}", "output", json_text(cmd->output), "width",
                                     job.viewer.frame.width, "height", job.viewer.frame.height));
}

const verb RENDER_VERB = {
    .name = "render",
    .summary = "Draw a model, a recording or a scene to a PNG, with no display.",
    .help =
        "Usage: sunder render FILE -o OUT.png [options]\n"
        "\n"
        "Frames a model, a recording or a .json scene by itself, and draws it.\n"
        "\n"
        "  --time T               The second of its animation or scene; without it, at rest.\n"
        "  --size W,H             In pixels (1280,720).\n"
        "  --eye X,Y,Z            Where the camera stands (where it sees everything).\n"
        "  --target X,Y,Z         The point that it looks at (the middle).\n"
        "  --explode F            Move chunks, limbs and pieces apart by this fraction of their distances.\n"
        "  --show WHAT            stress, bonds, colliders, anchors or chunks, which fracture a plain "
        "model;\n"
        "                         or a character's skeleton, cloth or colliders.\n"
        "  --clip NAME            The animation to play (the first).\n"
        "  --backend jolt|bullet  The rigid-body engine for a scene.\n"
        "  --allow-outside        Let a model refer to files outside its folder.\n"
        "  --json                 Print a report on standard output.\n"
        "\n"
        "Example: sunder render broken.glb --explode 0.3 -o broken.png\n",
    .run = run_render};
