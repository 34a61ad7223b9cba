// sunder merge
#include "cli.h"

// Skin counts as covered within this share of the figure's size.
#define COVER_SHARE 0.06

typedef struct merging {
    command *call;
    sunder_merge_desc desc;
    bool hides;
    sunder_part **parts;
    uint32_t hidden;
} merging;

static sunder_result make_cloth(merging *work, const char *name)
{
    sunder_context *context = work->call->context;
    const char *nearest = "";
    bool found = false;
    for (int i = 0; i < work->call->input_count; i++) {
        const sunder_part_info *info = sunder_part_get_info(work->parts[i]);
        for (const sunder_range *range = info->ranges; range < info->ranges + info->range_count; range++) {
            nearest =
                !*nearest || sunder_name_distance(name, range->name) < sunder_name_distance(name, nearest)
                    ? range->name
                    : nearest;
            if (strcmp(name, range->name) != 0)
                continue;
            sunder_cloth_recipe recipe = sunder_cloth_recipe_default();
            recipe.first_vertex = range->first_vertex;
            recipe.vertex_count = range->vertex_count;
            TRY(fail_in(context, name, sunder_part_generate_cloth(context, work->parts[i], &recipe)));
            found = true;
        }
    }
    char message[500];
    snprintf(message, sizeof message,
             "--cloth-from: no mesh \"%.200s\" among those merged; did you mean \"%.200s\"?", name, nearest);
    return found ? SUNDER_OK : sunder_context_fail(context, SUNDER_INVALID_DATA, message);
}

static sunder_result merge_parts(merging *work, uint32_t count, sunder_part **merged)
{
    sunder_merge_item *items = zeroed(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++)
        items[i] = (sunder_merge_item){sizeof *items, work->parts[i], NULL};
    sunder_result result = sunder_merge(work->call->context, items, count, &work->desc, merged);
    free(items);
    // The message counts the parts from 1.
    const char *message = sunder_error_message(work->call->context);
    unsigned long which =
        result != SUNDER_OK && strncmp(message, "part ", 5) == 0 ? strtoul(message + 5, NULL, 10) : 0;
    return which && which <= count ? fail_in(work->call->context, work->call->inputs[which - 1], result)
                                   : result;
}

static sunder_result hide_covered(merging *work)
{
    command *call = work->call;
    sunder_part *whole = call->part;
    const sunder_part_info *info = sunder_part_get_info(whole);
    bool *removed = zeroed(info->mesh->index_count / 3, sizeof *removed),
         *clear = zeroed(info->section_count, sizeof *clear);
    for (uint32_t i = 0; i < info->section_count; i++) {
        sunder_look look = sunder_look_default();
        sunder_model_look(sunder_wardrobe_looks(call->wardrobe), info->sections[i].render_material, &look);
        clear[i] = look.blended || look.alpha_cutoff > 0;
    }
    sunder_box bounds =
        role_bounds(NO_BOUNDS, &(role){.part = whole, .transform = sunder_transform_at(0, 0, 0)});
    sunder_result result = sunder_part_find_covered(
        call->context, whole, clear, fmax(COVER_SHARE * (bounds.max.y - bounds.min.y), 1e-6), removed);
    if (result == SUNDER_OK)
        result = sunder_merge(call->context, &(sunder_merge_item){sizeof(sunder_merge_item), whole, removed},
                              1, &work->desc, &call->part);
    work->hidden = (info->mesh->index_count - sunder_part_get_info(call->part)->mesh->index_count) / 3;
    if (result == SUNDER_OK)
        sunder_part_destroy(whole);
    free(removed);
    free(clear);
    return result;
}

static sunder_result build(merging *work)
{
    command *call = work->call;
    bool any_physics = false, all_physics = true;
    TRY(open_wardrobe(call));
    for (int i = 0; i < call->input_count; i++) {
        TRY(sunder_wardrobe_part(call->context, call->wardrobe, call->inputs[i], true, &work->parts[i]));
        any_physics |= sunder_part_get_info(work->parts[i])->physics != NULL;
        all_physics &= sunder_part_get_info(work->parts[i])->physics != NULL;
    }
    for (const option *given = call->settings; given->name; given++)
        TRY(strcmp(given->name, "cloth-from") == 0 ? make_cloth(work, given->value) : SUNDER_OK);
    // If no part has an asset, one is made for the whole, so that its bodies are joined across the parts.
    for (int i = 0; work->desc.physics && any_physics && i < call->input_count; i++)
        if (!sunder_part_get_info(work->parts[i])->physics)
            TRY(fail_in(call->context, call->inputs[i],
                        sunder_part_generate_physics(call->context, work->parts[i], 0)));
    TRY(merge_parts(work, (uint32_t)call->input_count, &call->part));
    if (work->desc.physics && !any_physics)
        TRY(fail_in(call->context, call->input, sunder_part_generate_physics(call->context, call->part, 0)));
    TRY(work->desc.physics && !all_physics ? sunder_part_join_physics(call->context, call->part) : SUNDER_OK);
    TRY(work->hides ? hide_covered(work) : SUNDER_OK);
    sunder_export_desc output = sunder_export_desc_default();
    output.source = sunder_wardrobe_looks(call->wardrobe);
    return sunder_part_export(call->context, call->part, &output, call->output);
}

static int report(const merging *work)
{
    const command *call = work->call;
    const sunder_part_info *info = sunder_part_get_info(call->part);
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(info->skeleton);
    const sunder_physics_asset_desc none = {0}, *physics = info->physics
                                                               ? sunder_physics_asset_get_info(info->physics)
                                                               : &none;
    uint32_t bones = 0;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        bones += !skeleton->bones[i].is_helper;
    if (call->json)
        return print_json(
            call, json_pack("{sosisIsIsIsIsIsIsIsIsIsI}", "output", json_text(call->output), "parts",
                            call->input_count, "triangles", (json_int_t)info->mesh->index_count / 3,
                            "hidden_triangles", (json_int_t)work->hidden, "sections",
                            (json_int_t)info->section_count, "bones", (json_int_t)bones, "morph_targets",
                            (json_int_t)info->morph_count, "clips", (json_int_t)info->clip_count, "bodies",
                            (json_int_t)physics->body_count, "constraints",
                            (json_int_t)physics->constraint_count, "cloths", (json_int_t)info->cloth_count,
                            "cloth_vertices", (json_int_t)info->cloth_vertex_count));
    fprintf(stderr,
            "%s: %u triangles in %u sections, %u hidden; %u bones, %u morph targets, %u clips, %u bodies, %u "
            "cloths\n",
            call->output, info->mesh->index_count / 3, info->section_count, work->hidden, bones,
            info->morph_count, info->clip_count, physics->body_count, info->cloth_count);
    return 0;
}

static int run(command *call)
{
    merging work = {call, sunder_merge_desc_default(), .hides = has_flag(call, "hide-covered")};
    work.desc.physics = has_flag(call, "physics");
    work.desc.cloth = has_flag(call, "cloth") || call->setting_count;
    for (const option *given = call->settings; given->name; given++)
        if (strcmp(given->name, "cloth-from") != 0)
            return usage_error(call, "no option --%s", given->name);
    if (sunder_check_export_path(call->context, call->output) != SUNDER_OK)
        return usage_error(call, "%s", sunder_error_message(call->context));
    work.parts = zeroed((size_t)call->input_count, sizeof(sunder_part *));
    sunder_result result = build(&work);
    for (int i = 0; i < call->input_count; i++)
        sunder_part_destroy(work.parts[i]);
    free(work.parts);
    return result == SUNDER_OK ? report(&work) : input_error(call, NULL);
}

const verb MERGE_VERB = {
    .name = "merge",
    .summary = "Merge a character's parts into one skinned mesh.",
    .help =
        "Usage: sunder merge FILE[:MESH,MESH]... -o OUT.glb [options]\n"
        "\n"
        "Writes one skinned mesh with a section for each material, as .glb, .gltf or .sunder. The first "
        "file\n"
        "leads: the others are fitted to its bones by name.\n"
        "\n"
        "  --physics          Unite the parts' physics assets, and make one where a part has none.\n"
        "  --cloth            Keep the parts' cloth.\n"
        "  --cloth-from MESH  Make cloth of a mesh. Black in its vertex colour pins it. May be repeated.\n"
        "  --hide-covered     Remove the faces that other meshes cover.\n"
        "  --allow-outside    Let a model refer to files outside its folder.\n"
        "  --json             Print a report on standard output.\n"
        "\n"
        "Example: sunder merge formal.glb:Body,Legs,Feet witch.glb:Head --physics -o guest.glb\n",
    .takes_input = true,
    .takes_many = true,
    .needs_output = true,
    .takes_output = true,
    .takes_settings = true,
    .flags = {"physics", "cloth", "hide-covered"},
    .run = run};
