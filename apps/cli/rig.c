// sunder rig: bakes a character's damage levels and cuts.
#include "cli.h"

static int print_report(const command *cmd)
{
    const sunder_character_asset_info *info = sunder_character_asset_get_info(cmd->character_asset);
    const sunder_part_info *part = sunder_part_get_info(info->part);
    json_t *bones = json_array();
    uint32_t cuts = 0, with_levels = 0;
    for (uint32_t i = 0; i < info->settings->rule_count; i++) {
        const sunder_bone_rule *rule = &info->settings->rules[i];
        uint32_t levels = rule_level_count(rule);
        json_array_append_new(bones, json_pack("{sosbsisi}", "bone", json_text(rule->bone), "sever",
                                               rule->severs, "levels", levels, "limbs", rule->limb_count));
        cuts += rule->severs;
        with_levels += levels > 1;
    }
    if (cmd->json)
        return print_json(cmd,
                          json_pack("{sosososisisisI}", "input", json_text(cmd->input), "output",
                                    json_text(cmd->output), "bones", bones, "triangles",
                                    part->mesh->index_count / 3, "sections", part->section_count, "layers",
                                    info->layer_count, "limb_bytes", (json_int_t)info->limb_bytes));
    json_decref(bones);
    fprintf(stderr, "%s: %u bones sever, and %u have damage levels; %u triangles in all\n",
            printable(cmd->output), cuts, with_levels, part->mesh->index_count / 3);
    return 0;
}

static int run_rig(command *cmd)
{
    sunder_rig_desc desc = sunder_rig_desc_default();
    desc.jointed = true;
    sunder_export_desc output = sunder_export_desc_default();
    const char *config_path = NULL;
    for (const option *opt = cmd->settings; opt->name; opt++) {
        if (is_option(opt, "covering"))
            TRY_STATUS(read_covering(cmd, opt));
        else if (is_option(opt, "interior") || is_option(opt, "interior-texture"))
            TRY_STATUS(read_interior(cmd, opt, &desc));
        else if (is_option(opt, "config") || is_option(opt, "write-config"))
            *(is_option(opt, "config") ? &desc.config : &config_path) = opt->value;
        else
            return unknown_option(cmd, opt->name);
    }
    desc.coverings = cmd->coverings.items;
    desc.covering_count = cmd->coverings.count;
    if (config_path && !has_extension(config_path, ".json"))
        return usage_error(cmd, "%s: --write-config needs a name that ends in .json", config_path);
    if (desc.config && config_path)
        return usage_error(cmd,
                           "--write-config writes the automatic config, so it does not go with --config");
    if (sunder_check_export_path(cmd->context, cmd->output) != SUNDER_OK)
        return usage_error(cmd, "%s", sunder_error_message(cmd->context));
    bool done = open_wardrobe(cmd) == SUNDER_OK &&
                sunder_wardrobe_character(cmd->context, cmd->wardrobe, cmd->input, &desc,
                                          &cmd->character_asset, &output.source) == SUNDER_OK &&
                sunder_character_asset_export(cmd->context, cmd->character_asset, &output, cmd->output) ==
                    SUNDER_OK &&
                (!config_path || sunder_character_config_export(cmd->context, cmd->character_asset,
                                                                config_path) == SUNDER_OK);
    sunder_wardrobe_warn_about_units(cmd->context, cmd->wardrobe);
    return done ? print_report(cmd) : input_error(cmd, NULL);
}

const verb RIG_VERB = {.name = "rig",
                       .summary = "Bake a character that can take damage and lose limbs.",
                       .help =
                           "Usage: sunder rig MODEL[:MESH,MESH] -o OUT.glb [options]\n"
                           "\n"
                           "Prepares every damage level, cut and cap, and writes .glb, .gltf or .sunder.\n"
                           "Without a config, each sizeable bone severs and gets three generated levels.\n"
                           "\n"
                           "  --config FILE        Which bones sever, and their levels and limbs.\n"
                           "  --write-config FILE  Write the automatic config, for editing.\n"
                           "  --covering NAME=KIND A material or mesh is flesh, hair, cloth or armour.\n"
                           "  --interior KIND      flesh, or machine for plating and wires.\n"
                           "  --interior-texture IMAGE\n"
                           "                       The look of muscle.\n"
                           "  --allow-outside      Let a model refer to files outside its folder.\n"
                           "  --json               Print a report on standard output.\n"
                           "\n"
                           "Example: sunder rig zombie.glb --write-config zombie.json -o baked.glb\n",
                       .run = run_rig};
