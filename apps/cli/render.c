// sunder render
#include "cli.h"

typedef struct viewing {
    scene_view viewer;
    double time; // Negative if none was given.
    const char *clip, *backend;
    sunder_drawable *drawable;
    sunder_drawing *drawing;
    sunder_transform *transforms;
} viewing;

static int read_option(const command *call, const option *given, viewing *look)
{
    int status = 0;
    if (is_option(given, "clip")) {
        look->clip = given->value;
    } else if (is_option(given, "backend")) {
        status = read_backend(call, given, &look->backend);
    } else if (is_option(given, "time")) {
        status = read_numbers(call, given, &look->time, 1);
        if (!status && (look->time < 0 || look->time > 3600))
            status = usage_error(call, "--time must be from 0 to 3600");
    } else if (is_option(given, "size")) {
        status = read_size(call, given, &look->viewer.frame);
    } else {
        status = read_view_option(call, given, &look->viewer);
    }
    return status;
}

static sunder_result take_model(command *call, viewing *look, bool plays)
{
    uint32_t clip = plays && sunder_model_get_info(call->model)->clip_count ? 0 : SUNDER_NONE;
    if (look->clip) {
        clip = find_model_name(call->model, SUNDER_MODEL_CLIPS, look->clip);
        if (clip == SUNDER_NONE)
            return fail_in(call->context, call->input,
                           sunder_context_fail(call->context, SUNDER_INVALID_DATA,
                                               "it has no clip of that name; `sunder info` lists them"));
    }
    return fail_in(call->context, call->input,
                   view_set_model(&look->viewer, call->context, call->model, clip));
}

// Only a part has a skeleton, cloth, bodies and morph targets that move.
static bool needs_part(const sunder_model_info *info, overlay shown)
{
    return info && (shown >= SHOW_SKELETON || (shown == SHOW_COLLIDERS && info->skin_count) ||
                    (!shown && info->morph_target_count && info->clip_count));
}

static sunder_result take_part(command *call, viewing *look, bool plays)
{
    TRY(open_wardrobe(call));
    TRY(sunder_wardrobe_part(call->context, call->wardrobe, call->input, true, &call->part));
    const sunder_part_info *info = sunder_part_get_info(call->part);
    const sunder_clip *clip = plays && info->clip_count ? info->clips : NULL;
    TRY(look->clip
            ? fail_in(call->context, call->input, find_clip(call->context, call->part, look->clip, &clip))
            : SUNDER_OK);
    if (look->viewer.overlay == SHOW_CLOTH && !info->cloth_count)
        sunder_context_warn(call->context, "it has no cloth; `sunder merge --cloth-from MESH` makes some");
    if (look->viewer.overlay == SHOW_COLLIDERS && !info->physics)
        TRY(fail_in(call->context, call->input, sunder_part_generate_physics(call->context, call->part, 0)));
    return fail_in(call->context, call->input,
                   view_set_part(&look->viewer, call->context, call->part,
                                 sunder_wardrobe_get_looks(call->wardrobe), clip));
}

// A breakable that stands still needs no physics.
static sunder_result draw_breakable(command *call, viewing *look)
{
    stage *scene = &call->scene;
    TRY(scene_load(scene, call->input, call->allow_outside));
    const sunder_breakable *breakable = scene->assets.items[0].breakable;
    const sunder_breakable_info *info = sunder_breakable_get_info(breakable);
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_breakable_describe(breakable, &desc);
    desc.stress = look->viewer.overlay == SHOW_STRESS;
    desc.safety_factor = 0;
    TRY(sunder_bond_graph_create(call->context, &desc, &call->graph));
    TRY(sunder_structure_create(call->context, call->graph, NULL, &call->structure));
    if ((desc.stress || look->viewer.overlay == SHOW_ANCHORS) &&
        !sunder_bond_graph_get_info(call->graph)->anchor_count)
        sunder_context_warn(call->context,
                            "it has no anchors; bake it with `sunder fracture --anchor bottom`");
    TRY(sunder_drawable_create(call->context, breakable, NULL, 0, &look->drawable));
    TRY(sunder_drawing_create(call->context, look->drawable, &look->drawing));
    look->transforms = zeroed(info->chunk_count, sizeof *look->transforms);
    for (uint32_t i = 0; i < info->chunk_count; i++)
        look->transforms[i] = sunder_transform_at(0, 0, 0);
    scene->bounds = sunder_drawable_get_info(look->drawable)->bounds;
    scene->settings.ground = scene->bounds.min.y;
    view_set_scene(&look->viewer, scene, NULL);
    view_submit_object(&look->viewer, 0, scene, 0,
                       &(sunder_instance_info){look->drawable, look->drawing, look->transforms,
                                               info->chunk_count, call->structure, 0, breakable, 0});
    renderer_draw(look->viewer.renderer, &look->viewer.frame);
    return SUNDER_OK;
}

static sunder_result start_stage(command *call, viewing *look)
{
    TRY(scene_load(&call->scene, call->input, call->allow_outside));
    TRY(stage_start(&call->scene, look->backend));
    view_set_scene(&look->viewer, &call->scene, NULL);
    return SUNDER_OK;
}

static sunder_result render(command *call, viewing *look)
{
    scene_view *viewer = &look->viewer;
    const sunder_model_info *info = sunder_model_get_info(call->model);
    TRY(view_open(viewer, call->context, NULL));
    if (!info) {
        TRY(start_stage(call, look));
        while (stage_time(&call->scene) < look->time - 0.5 / STEPS_PER_SECOND)
            TRY(stage_advance(&call->scene, 1.0 / STEPS_PER_SECOND));
        TRY(view_draw_scene(viewer, &call->scene));
    } else if (needs_part(info, viewer->overlay)) {
        TRY(take_part(call, look, look->time >= 0));
        view_draw_model(viewer, look->time);
    } else if (info->chunk_count || viewer->overlay ||
               (viewer->explode > 0 && (!info->clip_count || info->skin_count))) {
        TRY(draw_breakable(call, look));
    } else {
        TRY(take_model(call, look, look->time >= 0));
        view_draw_model(viewer, look->time);
    }
    if (viewer->overlay == SHOW_STRESS && !call->json)
        fprintf(stderr, "Red is the worst bond, at %.3g%% of what breaks it; blue is a hundredth of that.\n",
                100 * viewer->max_usage);
    return renderer_save_png(call->context, viewer->renderer, call->output);
}

static int run(command *call)
{
    viewing look = {.viewer = {.frame = {.width = 1280, .height = 720}}, .time = -1};
    if (!has_extension(call->output, ".png"))
        return usage_error(call, "%s: the output must end in .png", call->output);
    for (const option *given = call->settings; given->name; given++) {
        int status = read_option(call, given, &look);
        if (status)
            return status;
    }
    sunder_result result = has_extension(call->input, ".json") ? SUNDER_OK : load_input(call);
    if (result == SUNDER_OK)
        result = render(call, &look);
    json_t *report = json_pack("{sosisi}", "output", json_text(call->output), "width",
                               look.viewer.frame.width, "height", look.viewer.frame.height);
    view_close(&look.viewer);
    sunder_drawing_destroy(look.drawing);
    sunder_drawable_destroy(look.drawable);
    free(look.transforms);
    if (result == SUNDER_OK && call->json)
        return print_json(call, report);
    json_decref(report);
    return result == SUNDER_OK ? 0 : input_error(call, NULL);
}

const verb RENDER_VERB = {
    .name = "render",
    .summary = "Draw a model, a recording or a scene to a PNG, with no display.",
    .help = "Usage: sunder render FILE -o OUT.png [options]\n"
            "\n"
            "Frames a model, a recording or a .json scene by itself, and draws it.\n"
            "\n"
            "  --time T               The second of its animation or scene; without it, at rest.\n"
            "  --size W,H             In pixels (1280,720).\n"
            "  --explode F            Move the chunks apart by this share of their distances.\n"
            "  --show WHAT            stress, bonds, colliders, anchors or chunks, which fracture a plain "
            "model;\n"
            "                         or a character's skeleton, cloth or colliders.\n"
            "  --clip NAME            The animation to play (the first).\n"
            "  --backend jolt|bullet  The rigid-body engine for a scene.\n"
            "  --allow-outside        Let a model refer to files outside its folder.\n"
            "  --json                 Print a report on standard output.\n"
            "\n"
            "Example: sunder render broken.glb --explode 0.3 -o broken.png\n",
    .takes_input = true,
    .needs_output = true,
    .takes_output = true,
    .takes_settings = true,
    .run = run};
