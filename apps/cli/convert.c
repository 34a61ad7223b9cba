// sunder convert
#include "cli.h"

static int run(command *call)
{
    double scale = 1;
    for (const option *given = call->settings; given->name; given++) {
        int status = is_option(given, "scale") ? read_numbers(call, given, &scale, 1)
                                               : unknown_option(call, given->name);
        if (status || scale < 1e-6 || scale > 1e6)
            return status ? status : usage_error(call, "--scale must be from 0.000001 to 1000000");
    }
    if (load_input(call) != SUNDER_OK ||
        (scale != 1 && sunder_model_scale(call->context, call->model, scale) != SUNDER_OK))
        return input_error(call, NULL);
    sunder_result result = sunder_model_save(call->context, call->model, call->output);
    if (result == SUNDER_INVALID_ARGUMENT)
        return usage_error(call, "%s", sunder_error_message(call->context));
    if (result != SUNDER_OK)
        return input_error(call, NULL);
    json_int_t triangles = (json_int_t)sunder_model_get_info(call->model)->triangle_count;
    if (call->json)
        return print_json(call, json_pack("{sososI}", "input", json_text(call->input), "output",
                                          json_text(call->output), "triangles", triangles));
    fprintf(stderr, "%s: %lld triangles\n", printable(call->output), (long long)triangles);
    return 0;
}

const verb CONVERT_VERB = {
    .name = "convert",
    .summary = "Write any readable model as one plain glTF file.",
    .help = "Usage: sunder convert MODEL -o OUT.glb [options]\n"
            "\n"
            "Writes a model as one uncompressed .glb or .gltf, with its textures inside. From glTF,\n"
            "everything is kept: skins, morph targets, clips, extras and unknown extensions.\n"
            "\n"
            "  --scale F        0.001 for millimetres, and 0.01 for centimetres.\n"
            "  --allow-outside  Let the model refer to files outside its folder.\n"
            "  --json           Print a report on standard output.\n"
            "\n"
            "Example: sunder convert wall.sunder -o wall.glb\n",
    .takes_input = true,
    .needs_output = true,
    .takes_output = true,
    .takes_settings = true,
    .run = run};
