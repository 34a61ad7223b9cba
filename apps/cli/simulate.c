// sunder simulate: runs a model or a scene, and records it as a glTF animation.
#include "cli.h"

#include "shared/scene/recording.h"

#define DEFAULT_SECONDS 5
#define MAX_SECONDS 3600

// A recording holds a transform for each chunk in each frame until it is written.
#define MAX_RECORDED_BYTES 4e9

static int read_option(command *cmd, const option *opt, double *seconds)
{
    double n[4];
    if (is_option(opt, "backend"))
        return read_backend(cmd, opt);
    if (is_option(opt, "seconds")) {
        TRY_STATUS(read_numbers(cmd, opt, seconds, 1));
        return *seconds > 0 && *seconds <= MAX_SECONDS
                   ? 0
                   : usage_error(cmd, "--seconds must be above 0 and at most %d", MAX_SECONDS);
    }
    if (!is_option(opt, "blast"))
        return unknown_option(cmd, opt->name);
    TRY_STATUS(read_numbers(cmd, opt, n, 4));
    if (n[3] <= 0)
        return usage_error(cmd, "the radius of --blast must be above 0");
    sunder_action blast = {0, SUNDER_ACTION_BLAST, {n[0], n[1], n[2]}, .radius = n[3], .speed = -1};
    scene_add_action(&cmd->scene, blast);
    return 0;
}

static uint32_t count_chunks(scene_runner *scene)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->placements.count; i++)
        count += scene_object_chunks(scene, i)->chunk_count;
    return count;
}

// Runs and records the scene. `rest_time` gets the time from which nothing moved, or a negative number.
static sunder_result record_scene(scene_runner *scene, double seconds, const char *path, double *rest_time)
{
    scene_recording recording = {0};
    sunder_result result = recording_add_frame(&recording, scene);
    for (long step = 1, steps = lround(fmax(seconds * STEPS_PER_SECOND, 1));
         result == SUNDER_OK && step <= steps; step++) {
        result = scene_advance(scene, 1.0 / STEPS_PER_SECOND);
        *rest_time = !scene_is_at_rest(scene) ? -1 : *rest_time < 0 ? scene_time(scene) : *rest_time;
        if (result == SUNDER_OK && (step % STEPS_PER_FRAME == 0 || step == steps))
            result = recording_add_frame(&recording, scene);
    }
    if (result == SUNDER_OK)
        result = recording_save(&recording, scene, path);
    recording_free(&recording);
    return result;
}

static json_t *bullets_to_json(const scene_runner *scene)
{
    json_t *bullets = json_array();
    for (uint32_t i = 0; i < scene->schedule.count; i++) {
        const timed_action *shot = &scene->schedule.items[i];
        if (shot->done && shot->action.kind == SUNDER_ACTION_BULLET)
            json_array_append_new(bullets,
                                  json_pack("{sssfs[fff]si}", "round", shot->action.round, "exit_speed",
                                            shot->exit_speed, "end", shot->end.x, shot->end.y, shot->end.z,
                                            "hits", shot->penetration_count));
    }
    return bullets;
}

static int print_report(command *cmd, double rest_time)
{
    scene_runner *scene = &cmd->scene;
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    uint32_t pieces = info->awake_count + info->asleep_count + info->flying_count + info->scenery_count;
    bool late = false;
    for (uint32_t i = 0; i < scene->schedule.count; i++)
        late |= !scene->schedule.items[i].done;
    if (late)
        sunder_context_warn(cmd->context, "an action is timed after the end; --seconds makes the run longer");
    else if (scene->schedule.count && count_chunks(scene) && !scene->broken_count && !scene->characters.count)
        sunder_context_warn(cmd->context, "nothing broke; `sunder info --json` tells where a model lies");
    if (cmd->json)
        return print_json(cmd, json_pack("{sososssfsisisisisisosfso}", "input", json_text(cmd->input),
                                         "output", json_text(cmd->output), "backend", scene->physics->name,
                                         "seconds", scene_time(scene), "chunks", count_chunks(scene),
                                         "splits", scene->split_count, "broken_bonds", scene->broken_count,
                                         "pieces", pieces, "moving", info->awake_count + info->flying_count,
                                         "rest_time", rest_time < 0 ? json_null() : json_real(rest_time),
                                         "freed_mass", scene->freed_mass, "bullets", bullets_to_json(scene)));
    fprintf(stderr, "%s: %g s on %s; %u chunks, %u bonds broken, %u loose pieces, ", printable(cmd->output),
            scene_time(scene), scene->physics->name, count_chunks(scene), scene->broken_count, pieces);
    if (rest_time < 0)
        fputs("still moving\n", stderr);
    else
        fprintf(stderr, "at rest from %.2f s\n", rest_time);
    return 0;
}

static int run_simulate(command *cmd)
{
    double seconds = 0, rest_time = 0;
    scene_runner *scene = &cmd->scene;
    if (!has_extension(cmd->output, ".glb") && !has_extension(cmd->output, ".gltf"))
        return usage_error(cmd, "%s: the output must end in .glb or .gltf", cmd->output);
    for (const option *opt = cmd->settings; opt->name; opt++)
        TRY_STATUS(read_option(cmd, opt, &seconds));
    TRY_INPUT(cmd, scene_load(scene, cmd->input, &cmd->load_desc));
    if (scene_start(scene, cmd->backend) != SUNDER_OK)
        return input_error(cmd, scene->physics ? cmd->input : NULL);

    if (seconds == 0)
        seconds = scene->settings.seconds > 0 ? scene->settings.seconds : DEFAULT_SECONDS;
    double transform_count = count_chunks(scene);
    for (uint32_t i = 0; i < scene->characters.count; i++)
        transform_count += part_skeleton(scene->characters.items[i].part)->bone_count;
    double bytes_per_second = transform_count * sizeof(sunder_transform) * STEPS_PER_SECOND / STEPS_PER_FRAME;
    if (seconds * bytes_per_second > MAX_RECORDED_BYTES)
        return usage_error(cmd, "a recording of %u chunks can be at most %.0f seconds long",
                           count_chunks(scene), MAX_RECORDED_BYTES / bytes_per_second);
    TRY_INPUT(cmd, record_scene(scene, seconds, cmd->output, &rest_time));
    return print_report(cmd, rest_time);
}

const verb SIMULATE_VERB = {
    .name = "simulate",
    .summary = "Let a model or a scene fall, and record it as a glTF animation.",
    .help =
        "Usage: sunder simulate INPUT -o OUT.glb [options]\n"
        "\n"
        "INPUT is a model, which stands on a ground plane at its lowest point, or a .json scene. A model\n"
        "that is not baked is broken into about 120 chunks of concrete and anchored at the bottom.\n"
        "\n"
        "  --seconds S            How long (5, or what the scene says).\n"
        "  --blast X,Y,Z,RADIUS   At the start, free what is inside and throw it outward. May be repeated.\n"
        "  --backend jolt|bullet  The rigid-body engine (jolt, if it was built).\n"
        "  --allow-outside        Let a model refer to files outside its folder.\n"
        "  --json                 Print a report on standard output.\n"
        "\n"
        "Example: sunder simulate wall.glb --blast 0,1,0.5,1.5 -o fall.glb\n",
    .run = run_simulate};
