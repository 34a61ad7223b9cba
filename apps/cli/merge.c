// sunder merge: merges a character's parts into one skinned mesh.
#include "cli.h"

static sunder_result merge_and_export(command *cmd, const sunder_outfit_desc *outfit, uint32_t *hidden)
{
    TRY(open_wardrobe(cmd));
    TRY(sunder_wardrobe_merge(cmd->context, cmd->wardrobe, outfit, &cmd->part, hidden));
    sunder_wardrobe_warn_about_units(cmd->context, cmd->wardrobe);
    sunder_export_desc output = sunder_export_desc_default();
    output.source = sunder_wardrobe_get_looks(cmd->wardrobe);
    return sunder_part_export(cmd->context, cmd->part, &output, cmd->output);
}

static int print_report(const command *cmd, uint32_t hidden)
{
    const sunder_part_info *info = sunder_part_get_info(cmd->part);
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(info->skeleton);
    const sunder_physics_asset_desc none = {0}, *physics = info->physics
                                                               ? sunder_physics_asset_get_desc(info->physics)
                                                               : &none;
    uint32_t bones = 0;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        bones += !skeleton->bones[i].is_helper;
    if (cmd->json)
        return print_json(cmd,
                          json_pack("{sosisisisisisisisisisisi}", "output", json_text(cmd->output), "parts",
                                    cmd->input_count, "triangles", info->mesh->index_count / 3,
                                    "hidden_triangles", hidden, "sections", info->section_count, "bones",
                                    bones, "morph_targets", info->morph_count, "clips", info->clip_count,
                                    "bodies", physics->body_count, "constraints", physics->constraint_count,
                                    "cloths", info->cloth_count, "cloth_vertices", info->cloth_vertex_count));
    fprintf(stderr,
            "%s: %u triangles in %u sections, %u hidden; %u bones, %u morph targets, %u clips, %u bodies, %u "
            "cloths\n",
            printable(cmd->output), info->mesh->index_count / 3, info->section_count, hidden, bones,
            info->morph_count, info->clip_count, physics->body_count, info->cloth_count);
    return 0;
}

static int run_merge(command *cmd)
{
    for (const option *opt = cmd->settings; opt->name; opt++)
        if (!is_option(opt, "cloth-from"))
            return unknown_option(cmd, opt->name);
    if (sunder_check_export_path(cmd->context, cmd->output) != SUNDER_OK)
        return usage_error(cmd, "%s", sunder_error_message(cmd->context));
    const char **cloths = xcalloc((size_t)cmd->setting_count, sizeof(char *));
    for (int i = 0; i < cmd->setting_count; i++)
        cloths[i] = cmd->settings[i].value;
    sunder_outfit_desc outfit = {cmd->inputs, (uint32_t)cmd->input_count, cloths,
                                 (uint32_t)cmd->setting_count, .physics = has_flag(cmd, "physics")};
    outfit.cloth = has_flag(cmd, "cloth");
    outfit.hide_covered = has_flag(cmd, "hide-covered");
    uint32_t hidden = 0;
    sunder_result result = merge_and_export(cmd, &outfit, &hidden);
    free(cloths);
    return result == SUNDER_OK ? print_report(cmd, hidden) : input_error(cmd, NULL);
}

const verb MERGE_VERB = {
    .name = "merge",
    .summary = "Merge a character's parts into one skinned mesh.",
    .help =
        "Usage: sunder merge FILE[:MESH,MESH]... -o OUT.glb [options]\n"
        "\n"
        "Writes one skinned mesh with a section for each material, as .glb, .gltf or .sunder. The first\n"
        "file leads: the others are fitted to its bones by name.\n"
        "\n"
        "  --physics          Unite the parts' physics assets, and make one where a part has none.\n"
        "  --cloth            Keep the parts' cloth.\n"
        "  --cloth-from MESH  Make cloth of a mesh. Black in its vertex colour pins it. May be repeated.\n"
        "  --hide-covered     Remove the faces that other meshes cover.\n"
        "  --allow-outside    Let a model refer to files outside its folder.\n"
        "  --json             Print a report on standard output.\n"
        "\n"
        "Example: sunder merge formal.glb:Body,Legs,Feet witch.glb:Head --physics -o guest.glb\n",
    .inputs = MANY_INPUTS,
    .flags = {"physics", "cloth", "hide-covered"},
    .run = run_merge};
