// sunder rig
#include "cli.h"

static int report(const command *call)
{
    const sunder_character_asset_info *info = sunder_character_asset_get_info(call->character_asset);
    const sunder_part_info *part = sunder_part_get_info(info->part);
    json_t *bones = json_array();
    uint32_t cuts = 0, worn = 0;
    for (const sunder_bone_rule *at = info->settings->rules;
         at < info->settings->rules + info->settings->rule_count; at++) {
        uint32_t levels = (at->level_count ? at->level_count : 1) + at->generated_levels;
        json_array_append_new(bones,
                              json_pack("{sosbsIsI}", "bone", json_text(at->bone), "sever", at->severs,
                                        "levels", (json_int_t)levels, "limbs", (json_int_t)at->limb_count));
        cuts += at->severs;
        worn += levels > 1;
    }
    if (call->json)
        return print_json(call,
                          json_pack("{sosososIsIsIsI}", "input", json_text(call->input), "output",
                                    json_text(call->output), "bones", bones, "triangles",
                                    (json_int_t)part->mesh->index_count / 3, "sections",
                                    (json_int_t)part->section_count, "layers", (json_int_t)info->layer_count,
                                    "limb_bytes", (json_int_t)info->limb_bytes));
    json_decref(bones);
    fprintf(stderr, "%s: %u bones sever, and %u have damage levels; %u triangles in all\n",
            printable(call->output), cuts, worn, part->mesh->index_count / 3);
    return 0;
}

static int run(command *call)
{
    sunder_rig_desc desc = sunder_rig_desc_default();
    sunder_export_desc output = sunder_export_desc_default();
    const char *written = NULL;
    for (const option *given = call->settings; given->name; given++) {
        if (!is_option(given, "config") && !is_option(given, "write-config"))
            return unknown_option(call, given->name);
        *(is_option(given, "config") ? &desc.config : &written) = given->value;
    }
    if (written && !has_extension(written, ".json"))
        return usage_error(call, "%s: --write-config needs a name that ends in .json", written);
    if (desc.config && written)
        return usage_error(call,
                           "--write-config writes the automatic config, so it does not go with --config");
    if (sunder_check_export_path(call->context, call->output) != SUNDER_OK)
        return usage_error(call, "%s", sunder_error_message(call->context));
    bool done = open_wardrobe(call) == SUNDER_OK &&
                sunder_wardrobe_character(call->context, call->wardrobe, call->input, &desc,
                                          &call->character_asset, &output.source) == SUNDER_OK &&
                sunder_character_asset_export(call->context, call->character_asset, &output, call->output) ==
                    SUNDER_OK &&
                (!written ||
                 sunder_character_config_export(call->context, call->character_asset, written) == SUNDER_OK);
    sunder_wardrobe_hint_at_units(call->context, call->wardrobe);
    return done ? report(call) : input_error(call, NULL);
}

const verb RIG_VERB = {.name = "rig",
                       .summary = "Bake a character that can take damage and lose limbs.",
                       .help = "Usage: sunder rig MODEL[:MESH,MESH] -o OUT.glb [options]\n"
                               "\n"
                               "Prepares every damage level, cut and cap, and writes .glb, .gltf or .sunder. "
                               "Without a config, each\n"
                               "sizeable bone severs and gets three generated levels.\n"
                               "\n"
                               "  --config FILE        Which bones sever, and their levels and limbs.\n"
                               "  --write-config FILE  Write the automatic config, for editing.\n"
                               "  --allow-outside      Let a model refer to files outside its folder.\n"
                               "  --json               Print a report on standard output.\n"
                               "\n"
                               "Example: sunder rig zombie.glb --write-config zombie.json -o baked.glb\n",
                       .takes_input = true,
                       .needs_output = true,
                       .takes_output = true,
                       .takes_settings = true,
                       .run = run};
