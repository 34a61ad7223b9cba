// sunder demo
#include "cli.h"
#include "demos/demos.h"
#include "shared/render/flipbook.h"
#include "shared/scene/recording.h"

#include <sys/stat.h>

#define STEPS_PER_LEAF 6
#define LAST_LEAF_SECONDS 1

// As shares of the stills' size: that of the animated picture, and that at which it is drawn to smooth its
// edges.
#define LEAF_SHARE 0.4
#define DRAFT_SHARE 0.6

typedef struct screening {
    scene_view viewer;
    const char *backend, *folder;
    json_t *files;
    bool shows_all;
    double until;
    scene_recording reel;
    webp_writer book;
} screening;

static sunder_result set_up(command *call, screening *show, const demo *chosen)
{
    TRY(chosen->build(&call->scene));
    TRY(stage_start(&call->scene, show->backend));
    if (show->viewer.renderer)
        view_set_scene(&show->viewer, &call->scene, &(camera){chosen->eye, chosen->target});
    return SUNDER_OK;
}

static sunder_result note_file(const command *call, screening *show, const char *path, sunder_result written)
{
    TRY(written);
    json_array_append_new(show->files, json_text(path));
    if (!call->json)
        printf("  %s\n", printable(path));
    return SUNDER_OK;
}

static sunder_result take_still(command *call, screening *show, const demo *chosen, int number)
{
    char path[4200];
    snprintf(path, sizeof path, "%s/%s-%d.png", show->folder, chosen->name, number);
    if (number == DEMO_STILLS && length(chosen->last_eye) > 0)
        show->viewer.frame.camera = (camera){chosen->last_eye, chosen->last_target};
    TRY(view_draw_scene(&show->viewer, &call->scene));
    return note_file(call, show, path, renderer_save_png(call->context, show->viewer.renderer, path));
}

static sunder_result add_leaf(command *call, screening *show)
{
    render_frame *frame = &show->viewer.frame;
    int width = frame->width, height = frame->height;
    show->book.width = (int)(LEAF_SHARE * width);
    show->book.height = (int)(LEAF_SHARE * height);
    frame->width = (int)(DRAFT_SHARE * width);
    frame->height = (int)(DRAFT_SHARE * height);
    frame->is_draft = true;
    sunder_result result = view_draw_scene(&show->viewer, &call->scene);
    result = result == SUNDER_OK
                 ? webp_writer_add_frame(call->context, &show->book, show->viewer.renderer, frame)
                 : result;
    frame->width = width;
    frame->height = height;
    frame->is_draft = false;
    return result;
}

static sunder_result write_demo_files(command *call, screening *show, const demo *chosen)
{
    stage *scene = &call->scene;
    char path[4200];
    if (view_open(&show->viewer, call->context, NULL) != SUNDER_OK) {
        snprintf(path, sizeof path, "no stills: %s", sunder_error_message(call->context));
        sunder_context_warn(call->context, path);
        view_close(&show->viewer);
    }
    TRY(set_up(call, show, chosen));
    if (!call->json)
        printf("%s: %s, on %s\n", chosen->name, chosen->summary, scene->physics->name);
    bool moves = !has_flag(call, "stills"), flips = moves && show->viewer.renderer && chosen->animated[1] > 0,
         records = moves && !flips;
    for (int step = 0, still = 0; still < DEMO_STILLS && step <= show->until * STEPS_PER_SECOND; step++) {
        if (records && step % STEPS_PER_FRAME == 0)
            TRY(recording_add_frame(&show->reel, scene));
        if (flips && step % STEPS_PER_LEAF == 0 && scene->clock > chosen->animated[0] &&
            scene->clock < chosen->animated[1])
            TRY(add_leaf(call, show));
        if (step == lround(chosen->stills[still] * STEPS_PER_SECOND) && ++still && show->viewer.renderer)
            TRY(take_still(call, show, chosen, still));
        TRY(stage_advance(scene, 1.0 / STEPS_PER_SECOND));
    }
    snprintf(path, sizeof path, "%s/%s.webp", show->folder, chosen->name);
    if (show->book.encoder)
        TRY(note_file(call, show, path,
                      webp_writer_save(call->context, &show->book,
                                       fmin(scene->clock, chosen->animated[1]) + LAST_LEAF_SECONDS, path)));
    snprintf(path, sizeof path, "%s/%s.glb", show->folder, chosen->name);
    return records ? note_file(call, show, path, recording_save(&show->reel, scene, path)) : SUNDER_OK;
}

static sunder_result play(command *call, screening *show, const demo *chosen)
{
    if (!show->shows_all && !has_flag(call, "headless") &&
        view_open(&show->viewer, call->context, "Sunder") == SUNDER_OK) {
        TRY(set_up(call, show, chosen));
        return view_play(&show->viewer, &call->scene);
    }
    // If this fails for any reason but that the folder exists, so does the writing, and that says why.
    (void)mkdir(show->folder, 0777);
    for (const demo *next = chosen; next < (show->shows_all ? DEMOS + DEMO_COUNT : chosen + 1); next++) {
        view_close(&show->viewer);
        stage_free(&call->scene);
        sunder_result result = write_demo_files(call, show, next);
        recording_free(&show->reel);
        webp_writer_free(&show->book);
        TRY(result);
    }
    return SUNDER_OK;
}

static int read_option(const command *call, const option *given, screening *show)
{
    if (is_option(given, "backend"))
        return read_backend(call, given, &show->backend);
    if (is_option(given, "size"))
        return read_size(call, given, &show->viewer.frame);
    if (!is_option(given, "until"))
        return read_view_option(call, given, &show->viewer);
    int status = read_numbers(call, given, &show->until, 1);
    return status || show->until >= 0.1 ? status : usage_error(call, "--until must be at least 0.1 seconds");
}

static int run(command *call)
{
    screening show = {.viewer = {.frame = {.width = 1280, .height = 720}},
                      .folder = call->output ? call->output : ".",
                      .until = INFINITY};
    show.shows_all = call->input && strcmp(call->input, "all") == 0;
    const demo *chosen = !call->input || show.shows_all ? DEMOS : NULL;
    for (int i = 0; call->input && i < DEMO_COUNT; i++)
        chosen = strcmp(call->input, DEMOS[i].name) == 0 ? &DEMOS[i] : chosen;
    if (!chosen)
        return usage_error(call, "no scene \"%s\"; `sunder demo --help` lists them", call->input);
    for (const option *given = call->settings; given->name; given++) {
        int status = read_option(call, given, &show);
        if (status)
            return status;
    }
    json_t *report = json_pack("{so}", "files", show.files = json_array());
    sunder_result result = play(call, &show, chosen);
    view_close(&show.viewer);
    if (result == SUNDER_OK && call->json)
        return print_json(call, report);
    json_decref(report);
    return result == SUNDER_OK ? 0 : input_error(call, NULL);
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
        "  wardrobe               A figure walks, changes its clothes and falls.\n"
        "  dummy                  A figure is worn down, loses its limbs and falls.\n"
        "  snow                   A figure, which the arrow keys steer, and two balls leave tracks.\n"
        "  slice                  A figure and some props are cut apart, and a window is shot out.\n"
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
    .takes_input = true,
    .may_lack_input = true,
    .takes_output = true,
    .takes_settings = true,
    .flags = {"headless", "stills"},
    .run = run};
