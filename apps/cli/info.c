// sunder info: prints what a model holds and what fracturing would repair.
#include "cli.h"

// A longer list of names is left to --json.
#define NAMES_SHOWN 12

static json_t *names_to_json(const sunder_model *model, sunder_model_list list)
{
    json_t *names = json_array();
    const char *name;
    for (uint32_t i = 0; (name = sunder_model_get_name(model, list, i)); i++)
        json_array_append_new(names, json_text(name));
    return names;
}

static json_t *solid_to_json(const sunder_solid_info *solid)
{
    dvec3 min = solid->bounds.min, max = solid->bounds.max;
    return json_pack("{s{s[fff]s[fff]}sfsfsisisisiso}", "bounds", "min", min.x, min.y, min.z, "max", max.x,
                     max.y, max.z, "area", solid->source_area, "volume", solid->volume, "shells",
                     solid->shells, "cavities", solid->cavities, "boundary_edges", solid->boundary_edges,
                     "nonmanifold_edges", solid->nonmanifold_edges, "problems", repairs_to_json(solid));
}

static int print_json_report(const command *cmd, const sunder_solid_info *solid)
{
    static const char *const COUNTS[] = {"triangles",  "vertices",       "meshes", "other_primitives",
                                         "images",     "missing_images", "skins",  "joints",
                                         "influences", "morph_targets",  "chunks"};
    static const char *const LISTS[] = {"nodes", "materials", "clips", "extensions"};
    const sunder_model_info *info = sunder_model_get_info(cmd->model);
    const uint64_t counts[] = {
        info->triangle_count,  info->vertex_count,        info->mesh_count, info->other_primitive_count,
        info->image_count,     info->missing_image_count, info->skin_count, info->joint_count,
        info->influence_count, info->morph_target_count,  info->chunk_count};
    json_t *json = json_pack("{soss}", "input", json_text(cmd->input), "format", info->format);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_object_set_new(json, COUNTS[i], json_integer((json_int_t)counts[i]));
    if (solid)
        json_object_update_new(json, solid_to_json(solid));
    for (int list = 0; list <= SUNDER_MODEL_EXTENSIONS; list++)
        json_object_set_new(json, LISTS[list], names_to_json(cmd->model, (sunder_model_list)list));
    json_object_set_new(json, "left_out", omissions_to_json(info));
    return print_json(cmd, json);
}

static void print_names(const sunder_model *model, const char *label, sunder_model_list list)
{
    uint32_t count = 0, shown_count = 0;
    while (sunder_model_get_name(model, list, count))
        count++;
    if (!count)
        return;
    printf("  %s: %u", label, count);
    for (uint32_t i = 0; i < count && shown_count <= NAMES_SHOWN; i++) {
        const char *name = sunder_model_get_name(model, list, i);
        if (*name) {
            fputs(shown_count ? ", " : " (", stdout);
            fputs(shown_count++ < NAMES_SHOWN ? printable(name) : "...", stdout);
        }
    }
    puts(shown_count ? ")" : "");
}

static void print_omissions(const sunder_model_info *info, uint32_t omission)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->omitted_node_count && count <= NAMES_SHOWN; i++) {
        const sunder_omitted_node *next = &info->omitted_nodes[i];
        if (next->omission != omission)
            continue;
        if (count++)
            fputs(", ", stdout);
        else
            printf("  left out as %s: ", sunder_omission_describe(omission));
        if (*next->name || count > NAMES_SHOWN)
            fputs(count > NAMES_SHOWN ? "..." : printable(next->name), stdout);
        else
            printf("node %u", next->node);
    }
    if (count)
        puts("");
}

static void print_count(const char *label, uint32_t count)
{
    if (count)
        printf("  %s: %u\n", label, count);
}

static void print_as_text(const command *cmd, const sunder_solid_info *solid)
{
    const sunder_model_info *info = sunder_model_get_info(cmd->model);
    printf("%s: %s\n  triangles: %llu\n", printable(cmd->input), info->format,
           (unsigned long long)info->triangle_count);
    print_count("meshes placed", info->mesh_count);
    for (uint32_t omission = SUNDER_OMISSION_LOD; omission <= SUNDER_OMISSION_HIDDEN; omission++)
        print_omissions(info, omission);
    print_count("primitives of points or lines", info->other_primitive_count);
    print_count("baked chunks", info->chunk_count);
    print_names(cmd->model, "nodes", SUNDER_MODEL_NODES);
    print_names(cmd->model, "materials", SUNDER_MODEL_MATERIALS);
    print_count("images", info->image_count);
    print_count("joints", info->joint_count);
    print_count("influences on a vertex", info->influence_count);
    print_count("morph targets", info->morph_target_count);
    print_names(cmd->model, "clips", SUNDER_MODEL_CLIPS);
    print_names(cmd->model, "extensions", SUNDER_MODEL_EXTENSIONS);
    if (!solid)
        return;
    dvec3 min = solid->bounds.min, max = solid->bounds.max;
    printf("  size: %.4g x %.4g x %.4g m\n  area: %.4g m2\n  volume once repaired: %.4g m3\n", max.x - min.x,
           max.y - min.y, max.z - min.z, solid->source_area, solid->volume);
    print_count("shells", solid->shells);
    print_count("cavities", solid->cavities);
    puts("Problems, which fracturing repairs:");
    print_count("open edges", solid->boundary_edges);
    if (!print_repairs(stdout, solid, false))
        puts("  none");
}

static int run_info(command *cmd)
{
    TRY_INPUT(cmd, load_input(cmd));
    const sunder_model_info *info = sunder_model_get_info(cmd->model);
    sunder_model_warn_about_units(cmd->context, cmd->model, info->meshes, info->mesh_count);
    if (sunder_solid_create(cmd->context, info->meshes, info->mesh_count, NULL, &cmd->solid) != SUNDER_OK) {
        char warning[1200];
        snprintf(warning, sizeof warning, "%s: it cannot be fractured: %s", cmd->input,
                 sunder_error_message(cmd->context));
        sunder_context_warn(cmd->context, warning);
    }
    if (cmd->json)
        return print_json_report(cmd, sunder_solid_get_info(cmd->solid));
    print_as_text(cmd, sunder_solid_get_info(cmd->solid));
    return 0;
}

const verb INFO_VERB = {
    .name = "info",
    .summary = "Tell what is in a model and what is wrong with it.",
    .help = "Usage: sunder info MODEL [--json] [--allow-outside]\n"
            "\n"
            "Tells what is in a model and what fracturing would repair. Exits with 0 if it is readable.\n"
            "\n"
            "  --allow-outside  Let the model refer to files outside its folder.\n"
            "  --json           Print the report as JSON.\n"
            "\n"
            "Example: sunder info wall.fbx\n",
    .output = NO_OUTPUT,
    .has_only_common_options = true,
    .run = run_info};
