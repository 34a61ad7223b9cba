// sunder convert: writes any model as plain glTF.
#include "cli.h"

static int run_convert(command *cmd)
{
    double scale = 1;
    for (const option *opt = cmd->settings; opt->name; opt++) {
        TRY_STATUS(is_option(opt, "scale") ? read_numbers(cmd, opt, &scale, 1)
                                           : unknown_option(cmd, opt->name));
        if (scale < 1e-6 || scale > 1e6)
            return usage_error(cmd, "--scale must be from 0.000001 to 1000000");
    }
    TRY_INPUT(cmd, load_input(cmd));
    TRY_INPUT(cmd, scale != 1 ? sunder_model_scale(cmd->context, cmd->model, scale) : SUNDER_OK);
    sunder_result result = sunder_model_save(cmd->context, cmd->model, cmd->output);
    if (result == SUNDER_INVALID_ARGUMENT)
        return usage_error(cmd, "%s", sunder_error_message(cmd->context));
    TRY_INPUT(cmd, result);
    json_int_t triangles = (json_int_t)sunder_model_get_info(cmd->model)->triangle_count;
    if (cmd->json)
        return print_json(cmd, json_pack("{sososI}", "input", json_text(cmd->input), "output",
                                         json_text(cmd->output), "triangles", triangles));
    fprintf(stderr, "%s: %lld triangles\n", printable(cmd->output), (long long)triangles);
    return 0;
}

const verb CONVERT_VERB = {
    .name = "convert",
    .summary = "Write any readable model as one plain glTF file.",
    .help = "Usage: sunder convert MODEL -o OUT.glb [options]\n"
            "\n"
            "Writes a model as one uncompressed .glb or .gltf, with its textures inside. From glTF,\n"
            "everything is kept: skins, morph targets, clips, levels of detail, hidden nodes, extras and\n"
            "unknown extensions.\n"
            "\n"
            "  --scale F        0.001 for millimetres, and 0.01 for centimetres.\n"
            "  --allow-outside  Let the model refer to files outside its folder.\n"
            "  --json           Print a report on standard output.\n"
            "\n"
            "Example: sunder convert wall.sunder -o wall.glb\n",
    .run = run_convert};
