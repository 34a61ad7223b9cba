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

// Lists each clip with its root motion, which is null for a clip that plays in place.
static json_t *describe_clips(const sunder_part_info *info)
{
    const sunder_bone *bones = sunder_skeleton_get_info(info->skeleton)->bones;
    json_t *list = json_array();
    for (uint32_t i = 0; i < info->clip_count; i++) {
        const sunder_root_motion *motion = &info->root_motions[i];
        dvec3 travel = to_dvec3(motion->translation);
        json_array_append_new(
            list, json_pack("{sosfso}", "name", json_text(info->clips[i].name), "duration",
                            info->clips[i].duration, "root_motion",
                            motion->bone == SUNDER_NONE
                                ? json_null()
                                : json_pack("{sos[fff]}", "bone", json_text(bones[motion->bone].name),
                                            "translation", travel.x, travel.y, travel.z)));
    }
    return list;
}

static void print_root_motions(const sunder_part_info *info)
{
    for (uint32_t i = 0; i < info->clip_count; i++)
        if (info->root_motions[i].bone != SUNDER_NONE)
            fprintf(stderr, "  \"%s\" has root motion: %.2f m in %.2f s\n", printable(info->clips[i].name),
                    length(to_dvec3(info->root_motions[i].translation)), info->clips[i].duration);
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
        return print_json(
            cmd, json_pack("{sosisisisisisisisisisisiso}", "output", json_text(cmd->output), "parts",
                           cmd->input_count, "triangles", info->mesh->index_count / 3, "hidden_triangles",
                           hidden, "sections", info->section_count, "bones", bones, "morph_targets",
                           info->morph_count, "clips", info->clip_count, "bodies", physics->body_count,
                           "constraints", physics->constraint_count, "cloths", info->cloth_count,
                           "cloth_vertices", info->cloth_vertex_count, "clip_list", describe_clips(info)));
    fprintf(stderr,
            "%s: %u triangles in %u sections, %u hidden; %u bones, %u morph targets, %u clips, %u bodies, %u "
            "cloths\n",
            printable(cmd->output), info->mesh->index_count / 3, info->section_count, hidden, bones,
            info->morph_count, info->clip_count, physics->body_count, info->cloth_count);
    print_root_motions(info);
    return 0;
}

// Appends the values of a repeated option at `*end`, and returns where they start.
static const char **gather_names(const command *cmd, const char *name, const char ***end, uint32_t *count)
{
    const char **names = *end;
    for (const option *opt = cmd->settings; opt->name; opt++)
        if (is_option(opt, name))
            names[(*count)++] = opt->value;
    *end += *count;
    return names;
}

static int run_merge(command *cmd)
{
    for (const option *opt = cmd->settings; opt->name; opt++)
        if (!is_option(opt, "cloth-from") && !is_option(opt, "mask") && !is_option(opt, "clipping-mesh") &&
            !is_option(opt, "layer"))
            return unknown_option(cmd, opt->name);
    if (sunder_check_export_path(cmd->context, cmd->output) != SUNDER_OK)
        return usage_error(cmd, "%s", sunder_error_message(cmd->context));
    const char **names = xcalloc((size_t)cmd->setting_count, sizeof(char *)), **end = names;
    sunder_outfit_desc outfit = {cmd->inputs, (uint32_t)cmd->input_count,
                                 .physics = has_flag(cmd, "physics")};
    outfit.cloth_from = gather_names(cmd, "cloth-from", &end, &outfit.cloth_from_count);
    outfit.masks = gather_names(cmd, "mask", &end, &outfit.mask_count);
    outfit.clipping_meshes = gather_names(cmd, "clipping-mesh", &end, &outfit.clipping_mesh_count);
    outfit.layers = gather_names(cmd, "layer", &end, &outfit.layer_count);
    outfit.cloth = has_flag(cmd, "cloth");
    outfit.hide_covered = has_flag(cmd, "hide-covered");
    uint32_t hidden = 0;
    sunder_result result = merge_and_export(cmd, &outfit, &hidden);
    free(names);
    return result == SUNDER_OK ? print_report(cmd, hidden) : input_error(cmd, NULL);
}

const verb MERGE_VERB = {
    .name = "merge",
    .summary = "Merge a character's parts into one skinned mesh.",
    .help = "Usage: sunder merge FILE[:MESH,MESH]... -o OUT.glb [options]\n"
            "\n"
            "Writes one skinned mesh with a section for each material, as .glb, .gltf or .sunder. The first\n"
            "file leads: the others, and their clips, are fitted to its bones by name. \"FILE:\" takes only "
            "clips.\n"
            "A MESH is the name of a mesh or of a material. Options that take one may be repeated.\n"
            "\n"
            "  --physics             Unite the parts' physics assets, and make one where a part has none.\n"
            "  --cloth               Keep the parts' cloth.\n"
            "  --cloth-from MESH     Make cloth of it. Black in its vertex colour pins it.\n"
            "  --mask MESH           Leave its faces out.\n"
            "  --clipping-mesh MESH  Leave it out, with the earlier parts' faces that are inside it.\n"
            "  --hide-covered        Remove the faces that other meshes cover. Later parts are worn on top.\n"
            "  --layer MESH          Set that order by hand: name the layers from the innermost out.\n"
            "  --allow-outside       Let a model refer to files outside its folder.\n"
            "  --json                Print a report on standard output.\n"
            "\n"
            "Example: sunder merge formal.glb:Body,Legs,Feet witch.glb:Head --physics -o guest.glb\n",
    .inputs = MANY_INPUTS,
    .flags = {"physics", "cloth", "hide-covered"},
    .run = run_merge};
