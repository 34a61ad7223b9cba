// sunder demo
#include "cli.h"
#include "stage/demos.h"

#include <sys/stat.h>

typedef struct screening {
    studio room;
    const char *backend, *folder;
    json_t *files;
} screening;

static sunder_result set_up(command *call, screening *show, const demo *chosen)
{
    TRY(chosen->build(&call->scene));
    TRY(stage_start(&call->scene, show->backend));
    if (show->room.painter)
        studio_take_stage(&show->room, &call->scene, &(camera){chosen->eye, chosen->target});
    return SUNDER_OK;
}

static sunder_result note_file(const command *call, screening *show, const char *path, sunder_result written)
{
    TRY(written);
    json_array_append_new(show->files, json_text(path));
    if (!call->json)
        printf("  %s\n", path);
    return SUNDER_OK;
}

static sunder_result film(command *call, screening *show, const demo *chosen, recording *reel)
{
    stage *scene = &call->scene;
    char path[4200];
    if (studio_open(&show->room, call->context, NULL) != SUNDER_OK) {
        snprintf(path, sizeof path, "no stills: %s", sunder_error_message(call->context));
        sunder_context_warn(call->context, path);
        studio_close(&show->room);
    }
    TRY(set_up(call, show, chosen));
    if (!call->json)
        printf("%s: %s, on %s\n", chosen->name, chosen->summary, scene->physics->name);
    for (int step = 0, still = 0; still < DEMO_STILLS; step++) {
        if (step % STEPS_PER_FRAME == 0)
            TRY(recording_add_frame(reel, scene));
        if (step == lround(chosen->stills[still] * STEPS_PER_SECOND) && ++still && show->room.painter) {
            snprintf(path, sizeof path, "%s/%s-%d.png", show->folder, chosen->name, still);
            TRY(studio_draw_stage(&show->room, scene));
            TRY(note_file(call, show, path, renderer_save(call->context, show->room.painter, path)));
        }
        TRY(stage_advance(scene, 1.0 / STEPS_PER_SECOND));
    }
    snprintf(path, sizeof path, "%s/%s.glb", show->folder, chosen->name);
    return note_file(call, show, path, recording_save(reel, scene, path));
}

static sunder_result play(command *call, screening *show, const demo *chosen)
{
    if (!has_flag(call, "headless") && studio_open(&show->room, call->context, "Sunder") == SUNDER_OK) {
        TRY(set_up(call, show, chosen ? chosen : DEMOS));
        return studio_run(&show->room, &call->scene);
    }
    // If this fails for any reason but that the folder exists, so does the writing, and that says why.
    (void)mkdir(show->folder, 0777);
    for (const demo *next = chosen ? chosen : DEMOS; next < (chosen ? chosen + 1 : DEMOS + DEMO_COUNT);
         next++) {
        recording reel = {0};
        studio_close(&show->room);
        stage_free(&call->scene);
        sunder_result result = film(call, show, next, &reel);
        recording_free(&reel);
        TRY(result);
    }
    return SUNDER_OK;
}

static int run(command *call)
{
    screening show = {.room = {.shot = {.width = 1280, .height = 720}},
                      .folder = call->output ? call->output : "."};
    const demo *chosen = NULL;
    for (int i = 0; call->input && i < DEMO_COUNT; i++)
        chosen = strcmp(call->input, DEMOS[i].name) == 0 ? &DEMOS[i] : chosen;
    if (call->input && !chosen)
        return usage_error(call, "no scene \"%s\"; `sunder demo --help` lists them", call->input);
    for (const option *given = call->settings; given->name; given++) {
        int status = strcmp(given->name, "backend") == 0 ? read_backend(call, given, &show.backend)
                                                         : read_studio_option(call, given, &show.room);
        if (status)
            return status;
    }
    json_t *report = json_pack("{so}", "files", show.files = json_array());
    sunder_result result = play(call, &show, chosen);
    studio_close(&show.room);
    if (result == SUNDER_OK && call->json)
        return print_json(call, report);
    json_decref(report);
    return result == SUNDER_OK ? 0 : input_error(call, NULL);
}

const verb DEMO_VERB = {
    .name = "demo",
    .summary = "Run a built-in scene.",
    .help = "Usage: sunder demo [NAME] [options]\n"
            "\n"
            "Runs a built-in scene in a window. With no display it writes three stills and a GLB recording\n"
            "of it, or of each scene if none is named.\n"
            "\n"
            "  wall                   Cannon balls through brickwork.\n"
            "  tower                  It loses its pillars, leans, cracks and falls.\n"
            "  wardrobe               A figure walks, changes its clothes and falls.\n"
            "  dummy                  A figure is worn down, loses its limbs and falls.\n"
            "  snow                   A figure, which the arrow keys steer, and two balls leave tracks.\n"
            "\n"
            "  --headless             Write files even if there is a display.\n"
            "  -o DIR                 Where to write them (here).\n"
            "  --backend jolt|bullet  The rigid-body engine (jolt, if it was built).\n"
            "  --show WHAT            stress, bonds, colliders, anchors, skeleton or cloth.\n"
            "  --json                 List the files on standard output.\n"
            "\n"
            "Example: sunder demo tower --headless -o out\n",
    .takes_input = true,
    .may_lack_input = true,
    .takes_output = true,
    .takes_settings = true,
    .flags = {"headless"},
    .run = run};
