// sunder demo: plays a built-in scene in a window, or writes its stills and recording.
#include "cli.h"
#include "demos/demos.h"
#include "shared/render/webp_writer.h"
#include "shared/scene/recording.h"

#include <sys/stat.h>

#define STEPS_PER_WEBP_FRAME 6
#define LAST_FRAME_SECONDS 1

// As fractions of the stills' size: the WebP's size, and the size that it is supersampled from.
#define WEBP_SCALE 0.4
#define DRAFT_SCALE 0.6

typedef struct demo_job {
    scene_view viewer;
    const char *folder;
    json_t *files;
    bool shows_all;
    double until;
    scene_recording recording;
    webp_writer webp;
} demo_job;

static sunder_result start_demo(command *cmd, demo_job *job, const demo *chosen)
{
    TRY(chosen->build(&cmd->scene));
    TRY(scene_start(&cmd->scene, cmd->backend));
    if (job->viewer.renderer)
        view_set_scene(&job->viewer, &cmd->scene, &(camera){chosen->camera.eye, chosen->camera.target});
    return SUNDER_OK;
}

// Lists `path` in the output, unless `written`, the result of writing it, is a failure.
static sunder_result report_file(const command *cmd, demo_job *job, const char *path, sunder_result written)
{
    TRY(written);
    json_array_append_new(job->files, json_text(path));
    if (!cmd->json)
        printf("  %s\n", printable(path));
    return SUNDER_OK;
}

static sunder_result save_still(command *cmd, demo_job *job, const demo *chosen, int number)
{
    char path[4200];
    snprintf(path, sizeof path, "%s/%s-%d.png", job->folder, chosen->name, number);
    if (number == DEMO_STILLS && length(chosen->last_camera.eye) > 0)
        job->viewer.frame.camera = (camera){chosen->last_camera.eye, chosen->last_camera.target};
    TRY(view_draw_scene(&job->viewer, &cmd->scene));
    return report_file(cmd, job, path, renderer_save_png(cmd->context, job->viewer.renderer, path));
}

static sunder_result add_webp_frame(command *cmd, demo_job *job)
{
    render_frame *frame = &job->viewer.frame;
    int width = frame->width, height = frame->height;
    job->webp.width = (int)(WEBP_SCALE * width);
    job->webp.height = (int)(WEBP_SCALE * height);
    frame->width = (int)(DRAFT_SCALE * width);
    frame->height = (int)(DRAFT_SCALE * height);
    frame->is_draft = true;
    sunder_result result = view_draw_scene(&job->viewer, &cmd->scene);
    if (result == SUNDER_OK)
        result = webp_writer_add_frame(cmd->context, &job->webp, job->viewer.renderer, frame);
    frame->width = width;
    frame->height = height;
    frame->is_draft = false;
    return result;
}

// Runs a demo with no window, and writes its stills and its WebP or recording.
static sunder_result write_demo_files(command *cmd, demo_job *job, const demo *chosen)
{
    scene_runner *scene = &cmd->scene;
    char path[4200];
    if (view_open(&job->viewer, cmd->context, NULL) != SUNDER_OK) {
        snprintf(path, sizeof path, "no stills: %s", sunder_error_message(cmd->context));
        sunder_context_warn(cmd->context, path);
        view_close(&job->viewer);
    }
    TRY(start_demo(cmd, job, chosen));
    if (!cmd->json)
        printf("%s: %s, on %s\n", chosen->name, chosen->summary, scene->physics->name);
    bool moves = !has_flag(cmd, "stills"),
         writes_webp = moves && job->viewer.renderer && chosen->webp_span[1] > 0,
         records = moves && !writes_webp;
    for (int step = 0, still = 0; still < DEMO_STILLS && step <= job->until * STEPS_PER_SECOND; step++) {
        if (records && step % STEPS_PER_FRAME == 0)
            TRY(recording_add_frame(&job->recording, scene));
        if (writes_webp && step % STEPS_PER_WEBP_FRAME == 0 && scene->clock > chosen->webp_span[0] &&
            scene->clock < chosen->webp_span[1])
            TRY(add_webp_frame(cmd, job));
        if (step == lround(chosen->still_times[still] * STEPS_PER_SECOND) && ++still && job->viewer.renderer)
            TRY(save_still(cmd, job, chosen, still));
        TRY(scene_advance(scene, 1.0 / STEPS_PER_SECOND));
    }
    snprintf(path, sizeof path, "%s/%s.webp", job->folder, chosen->name);
    double end = fmin(scene->clock, chosen->webp_span[1]) + LAST_FRAME_SECONDS;
    if (job->webp.encoder)
        TRY(report_file(cmd, job, path, webp_writer_save(cmd->context, &job->webp, end, path)));
    snprintf(path, sizeof path, "%s/%s.glb", job->folder, chosen->name);
    return records ? report_file(cmd, job, path, recording_save(&job->recording, scene, path)) : SUNDER_OK;
}

// Plays the demo in a window if there is one, and otherwise writes the files of each chosen demo.
static sunder_result play_or_write(command *cmd, demo_job *job, const demo *chosen)
{
    if (!job->shows_all && !has_flag(cmd, "headless") &&
        view_open(&job->viewer, cmd->context, "Sunder") == SUNDER_OK) {
        TRY(start_demo(cmd, job, chosen));
        return view_play(&job->viewer, &cmd->scene);
    }
    // If this fails for any reason but that the folder exists, so does the writing, and that says why.
    (void)mkdir(job->folder, 0777);
    for (const demo *next = chosen; next < (job->shows_all ? DEMOS + DEMO_COUNT : chosen + 1); next++) {
        view_close(&job->viewer);
        scene_free(&cmd->scene);
        sunder_result result = write_demo_files(cmd, job, next);
        recording_free(&job->recording);
        webp_writer_free(&job->webp);
        TRY(result);
    }
    return SUNDER_OK;
}

static int read_option(command *cmd, const option *opt, demo_job *job)
{
    if (is_option(opt, "size"))
        return read_size(cmd, opt, &job->viewer.frame);
    if (!is_option(opt, "until"))
        return read_view_option(cmd, opt, &job->viewer);
    TRY_STATUS(read_numbers(cmd, opt, &job->until, 1));
    return job->until >= 0.1 ? 0 : usage_error(cmd, "--until must be at least 0.1 seconds");
}

static int run_demo(command *cmd)
{
    demo_job job = {.viewer = {.frame = {.width = 1280, .height = 720}},
                    .folder = cmd->output ? cmd->output : ".",
                    .until = INFINITY};
    job.shows_all = cmd->input && strcmp(cmd->input, "all") == 0;
    const demo *chosen = !cmd->input || job.shows_all ? DEMOS : NULL;
    for (int i = 0; cmd->input && i < DEMO_COUNT; i++)
        chosen = strcmp(cmd->input, DEMOS[i].name) == 0 ? &DEMOS[i] : chosen;
    if (!chosen)
        return usage_error(cmd, "no scene \"%s\"; `sunder demo --help` lists them", cmd->input);
    for (const option *opt = cmd->settings; opt->name; opt++)
        TRY_STATUS(read_option(cmd, opt, &job));
    json_t *report = json_pack("{so}", "files", job.files = json_array());
    sunder_result result = play_or_write(cmd, &job, chosen);
    view_close(&job.viewer);
    if (result == SUNDER_OK && cmd->json)
        return print_json(cmd, report);
    json_decref(report);
    return result == SUNDER_OK ? 0 : input_error(cmd, NULL);
}

const verb DEMO_VERB = {
    .name = "demo",
    .summary = "Run a built-in scene.",
    .help =
        "Usage: sunder demo [NAME] [options]\n"
        "\n"
        "Runs a built-in scene in a window. With no display it writes three stills and a GLB recording\n"
        "of it, or of siege an animated WebP.\n"
        "\n"
        "  siege                  The default. Cannon breach a keep, and its tower falls on the besiegers.\n"
        "  wall                   Cannon balls through brickwork, and a charge.\n"
        "  tower                  It loses its pillars, leans, cracks and falls.\n"
        "  wardrobe               A character walks, changes its clothes and falls.\n"
        "  dummy                  A character is worn down, loses its limbs and falls.\n"
        "  snow                   A character, which the arrow keys steer, and two balls leave tracks.\n"
        "  slice                  A character and some props are cut apart, and a window is shot out.\n"
        "  all                    Writes the files of each in turn.\n"
        "\n"
        "  --headless             Write files even if there is a display.\n"
        "  -o DIR                 Where to write them (here).\n"
        "  --size W,H             Of the stills (1280,720). The animated picture has 40% of it.\n"
        "  --stills               Write nothing else, which is much quicker.\n"
        "  --until SECONDS        Stop writing there, before the scene ends.\n"
        "  --backend jolt|bullet  The rigid-body engine (jolt, if it was built).\n"
        "  --show WHAT            stress, bonds, colliders, anchors, skeleton or cloth.\n"
        "  --json                 List the files on standard output.\n"
        "\n"
        "Example: sunder demo tower --headless -o out\n",
    .inputs = OPTIONAL_INPUT,
    .output = OPTIONAL_OUTPUT,
    .flags = {"headless", "stills"},
    .run = run_demo};
