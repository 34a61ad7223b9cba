// sunder simulate
#include "cli.h"

#include "shared/scene/recording.h"

#define DEFAULT_SECONDS 5
#define MOST_SECONDS 3600

// A recording holds a transform for each chunk in each frame until it is written.
#define MOST_RECORDED_BYTES 4e9

typedef struct run_options {
    double seconds;
    const char *backend;
} run_options;

static int read_option(command *call, const option *given, run_options *options)
{
    double n[4];
    if (is_option(given, "backend"))
        return read_backend(call, given, &options->backend);
    if (is_option(given, "seconds")) {
        int status = read_numbers(call, given, &options->seconds, 1);
        return status || (options->seconds > 0 && options->seconds <= MOST_SECONDS)
                   ? status
                   : usage_error(call, "--seconds must be above 0 and at most %d", MOST_SECONDS);
    }
    if (!is_option(given, "blast"))
        return unknown_option(call, given->name);
    int status = read_numbers(call, given, n, 4);
    if (status || n[3] <= 0)
        return status ? status : usage_error(call, "the radius of --blast must be above 0");
    scene_add_action(&call->scene, (sunder_action){.kind = SUNDER_ACTION_BLAST,
                                                   .point = {n[0], n[1], n[2]},
                                                   .radius = n[3],
                                                   .speed = -1});
    return 0;
}

static uint32_t count_chunks(stage *scene)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->placements.count; i++)
        count += stage_actor(scene, i)->chunk_count;
    return count;
}

// `rest_time` is from when on nothing moved, or negative.
static sunder_result record(stage *scene, double seconds, const char *path, double *rest_time)
{
    scene_recording recording = {0};
    sunder_result result = recording_add_frame(&recording, scene);
    for (long step = 1, steps = lround(fmax(seconds * STEPS_PER_SECOND, 1));
         result == SUNDER_OK && step <= steps; step++) {
        result = stage_advance(scene, 1.0 / STEPS_PER_SECOND);
        *rest_time = !scene_is_at_rest(scene) ? -1 : *rest_time < 0 ? stage_time(scene) : *rest_time;
        if (result == SUNDER_OK && (step % STEPS_PER_FRAME == 0 || step == steps))
            result = recording_add_frame(&recording, scene);
    }
    if (result == SUNDER_OK)
        result = recording_save(&recording, scene, path);
    recording_free(&recording);
    return result;
}

static json_t *bullets_json(const stage *scene)
{
    json_t *bullets = json_array();
    for (uint32_t i = 0; i < scene->schedule.count; i++) {
        const timed_action *shot = &scene->schedule.items[i];
        if (shot->done && shot->action.kind == SUNDER_ACTION_BULLET)
            json_array_append_new(bullets,
                                  json_pack("{sssfs[fff]sI}", "round", shot->action.round, "exit_speed",
                                            shot->exit_speed, "end", shot->end.x, shot->end.y, shot->end.z,
                                            "hits", (json_int_t)shot->penetration_count));
    }
    return bullets;
}

static int report(command *call, double rest_time)
{
    stage *scene = &call->scene;
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    uint32_t pieces = info->awake_count + info->asleep_count + info->flying_count + info->scenery_count;
    bool late = false;
    for (uint32_t i = 0; i < scene->schedule.count; i++)
        late |= !scene->schedule.items[i].done;
    if (late)
        sunder_context_warn(call->context,
                            "an action is timed after the end; --seconds makes the run longer");
    else if (scene->schedule.count && count_chunks(scene) && !scene->broken_count && !scene->roles.count)
        sunder_context_warn(call->context, "nothing broke; `sunder info --json` tells where a model lies");
    if (call->json)
        return print_json(call,
                          json_pack("{sososssfsIsIsIsIsIsosfso}", "input", json_text(call->input), "output",
                                    json_text(call->output), "backend", scene->physics->name, "seconds",
                                    stage_time(scene), "chunks", (json_int_t)count_chunks(scene), "splits",
                                    (json_int_t)scene->split_count, "broken_bonds",
                                    (json_int_t)scene->broken_count, "pieces", (json_int_t)pieces, "moving",
                                    (json_int_t)info->awake_count + info->flying_count, "rest_time",
                                    rest_time < 0 ? json_null() : json_real(rest_time), "freed_mass",
                                    scene->freed_mass, "bullets", bullets_json(scene)));
    fprintf(stderr, "%s: %g s on %s; %u chunks, %u bonds broken, %u loose pieces, ", printable(call->output),
            stage_time(scene), scene->physics->name, count_chunks(scene), scene->broken_count, pieces);
    if (rest_time < 0)
        fputs("still moving\n", stderr);
    else
        fprintf(stderr, "at rest from %.2f s\n", rest_time);
    return 0;
}

static int run(command *call)
{
    run_options options = {0};
    stage *scene = &call->scene;
    if (!has_extension(call->output, ".glb") && !has_extension(call->output, ".gltf"))
        return usage_error(call, "%s: the output must end in .glb or .gltf", call->output);
    for (const option *given = call->settings; given->name; given++) {
        int status = read_option(call, given, &options);
        if (status)
            return status;
    }
    if (scene_load(scene, call->input, call->allow_outside) != SUNDER_OK)
        return input_error(call, NULL);
    if (stage_start(scene, options.backend) != SUNDER_OK)
        return input_error(call, scene->physics ? call->input : NULL);

    double seconds = options.seconds > 0           ? options.seconds
                     : scene->settings.seconds > 0 ? scene->settings.seconds
                                                   : DEFAULT_SECONDS,
           rest_time = 0;
    double movers = count_chunks(scene);
    for (uint32_t i = 0; i < scene->roles.count; i++)
        movers += part_skeleton(scene->roles.items[i].part)->bone_count;
    double bytes_per_second = movers * sizeof(sunder_transform) * STEPS_PER_SECOND / STEPS_PER_FRAME;
    if (seconds * bytes_per_second > MOST_RECORDED_BYTES)
        return usage_error(call, "a recording of %u chunks can be at most %.0f seconds long",
                           count_chunks(scene), MOST_RECORDED_BYTES / bytes_per_second);
    return record(scene, seconds, call->output, &rest_time) == SUNDER_OK ? report(call, rest_time)
                                                                         : input_error(call, NULL);
}

const verb SIMULATE_VERB = {
    .name = "simulate",
    .summary = "Let a model or a scene fall, and record it as a glTF animation.",
    .help =
        "Usage: sunder simulate INPUT -o OUT.glb [options]\n"
        "\n"
        "INPUT is a model, which stands on a ground plane at its lowest point, or a .json scene. A model "
        "that\n"
        "is not baked is broken into about 120 chunks of concrete and anchored at the bottom.\n"
        "\n"
        "  --seconds S            How long (5, or what the scene says).\n"
        "  --blast X,Y,Z,RADIUS   At the start, free what is inside and throw it outward. May be repeated.\n"
        "  --backend jolt|bullet  The rigid-body engine (jolt, if it was built).\n"
        "  --allow-outside        Let a model refer to files outside its folder.\n"
        "  --json                 Print a report on standard output.\n"
        "\n"
        "Example: sunder simulate wall.glb --blast 0,1,0.5,1.5 -o fall.glb\n",
    .takes_input = true,
    .needs_output = true,
    .takes_output = true,
    .takes_settings = true,
    .run = run};
