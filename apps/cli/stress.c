// sunder stress: solves a baked model under its own weight, and lists the most loaded bonds.
#include "cli.h"

typedef struct ranked_bond {
    double usage; // As a fraction of the material's strength, before any strengthening.
    uint32_t index;
} ranked_bond;

static sunder_bond_state bond_state(const command *cmd, uint32_t index)
{
    sunder_bond_state state = sunder_bond_state_default();
    sunder_structure_get_bond(cmd->structure, index, &state);
    return state;
}

static int compare_usage_descending(const void *left, const void *right)
{
    const ranked_bond *a = left, *b = right;
    return a->usage != b->usage ? (a->usage < b->usage ? 1 : -1)
                                : (a->index > b->index) - (a->index < b->index);
}

static json_t *vector_to_json(dvec3 v)
{
    return json_pack("[fff]", v.x, v.y, v.z);
}

static json_t *bond_to_json(sunder_bond_state bond)
{
    return json_pack("{sisisosfsososfsfsfsfsf}", "a", bond.a, "b", bond.b == SUNDER_GROUND ? -1 : (int)bond.b,
                     "centroid", vector_to_json(bond.centroid), "area", bond.area, "force",
                     vector_to_json(bond.force), "moment", vector_to_json(bond.moment), "tension",
                     bond.tension, "compression", bond.compression, "shear", bond.shear, "usage",
                     bond.usage * bond.strengthening, "strengthening", bond.strengthening);
}

static int print_json_report(const command *cmd, double safety_factor, const ranked_bond *ranking,
                             uint32_t top_count)
{
    const sunder_bond_graph_info *info = sunder_bond_graph_get_info(cmd->graph);
    json_t *chunks = json_array(), *bonds = json_array(), *worst = json_array();
    const sunder_chunk *chunk;
    for (uint32_t i = 0; (chunk = sunder_breakable_get_chunk(cmd->breakable, i)); i++)
        json_array_append_new(
            chunks, json_pack("{sfso}", "mass", chunk->mass, "centroid", vector_to_json(chunk->centre)));
    for (uint32_t i = 0; i < info->bond_count; i++)
        json_array_append_new(bonds, bond_to_json(bond_state(cmd, i)));
    for (uint32_t i = 0; i < top_count; i++)
        json_array_append_new(worst, json_integer(ranking[i].index));
    return print_json(cmd, json_pack("{sosfsisisfsfsisfsososo}", "input", json_text(cmd->input), "mass",
                                     info->mass, "anchors", info->anchor_count, "free_chunks",
                                     info->free_chunk_count, "highest_usage", info->highest_usage,
                                     "safety_factor", safety_factor, "strengthened", info->strengthened_count,
                                     "highest_strengthening", info->highest_strengthening, "most_loaded",
                                     worst, "chunks", chunks, "bonds", bonds));
}

static void print_as_text(const command *cmd, double safety_factor, const ranked_bond *ranking,
                          uint32_t top_count)
{
    const sunder_bond_graph_info *info = sunder_bond_graph_get_info(cmd->graph);
    printf("%s: %u chunks, %u bonds, %u anchors, %.4g kg\n", printable(cmd->input), info->chunk_count,
           info->bond_count - info->anchor_count, info->anchor_count, info->mass);
    printf("At its materials' strength it %s: the worst bond bears %.3g%% of what breaks it.\n",
           info->highest_usage > 1 ? "falls" : "stands", 100 * info->highest_usage);
    if (info->strengthened_count)
        printf("Bonds strengthened to stand with a safety factor of %g: %u, by up to %.3g times.\n",
               safety_factor, info->strengthened_count, info->highest_strengthening);
    if (info->free_chunk_count)
        printf("Chunks with no path to an anchor, which bear nothing: %u.\n", info->free_chunk_count);
    if (top_count)
        printf("\n%7s %7s %7s %8s %11s %11s %11s  %s\n", "bond", "a", "b", "usage", "tension", "compression",
               "shear, Pa", "at");
    for (uint32_t i = 0; i < top_count; i++) {
        sunder_bond_state bond = bond_state(cmd, ranking[i].index);
        char other[16] = "ground";
        if (bond.b != SUNDER_GROUND)
            snprintf(other, sizeof other, "%u", bond.b);
        printf("%7u %7u %7s %7.3g%% %11.4g %11.4g %11.4g  %.4g, %.4g, %.4g\n", ranking[i].index, bond.a,
               other, 100 * ranking[i].usage, bond.tension, bond.compression, bond.shear, bond.centroid.x,
               bond.centroid.y, bond.centroid.z);
    }
}

static int print_report(const command *cmd, double safety_factor, double top)
{
    uint32_t count = sunder_bond_graph_get_info(cmd->graph)->bond_count,
             top_count = top < count ? (uint32_t)top : count;
    ranked_bond *ranking = xcalloc(count, sizeof *ranking);
    for (uint32_t i = 0; i < count; i++) {
        sunder_bond_state bond = bond_state(cmd, i);
        ranking[i] = (ranked_bond){bond.usage * bond.strengthening, i};
    }
    qsort(ranking, count, sizeof *ranking, compare_usage_descending);
    int status = cmd->json ? print_json_report(cmd, safety_factor, ranking, top_count) : 0;
    if (!cmd->json)
        print_as_text(cmd, safety_factor, ranking, top_count);
    free(ranking);
    return status;
}

static int run_stress(command *cmd)
{
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    double top = 10;
    for (const option *opt = cmd->settings; opt->name; opt++) {
        if (!is_option(opt, "top") && !is_option(opt, "safety-factor"))
            return unknown_option(cmd, opt->name);
        TRY_STATUS(read_numbers(cmd, opt, is_option(opt, "top") ? &top : &desc.safety_factor, 1));
    }
    if (desc.safety_factor != 0 && !(desc.safety_factor > 1 && desc.safety_factor <= 1e6))
        return usage_error(cmd, "--safety-factor must be above 1 and at most a million, or 0 for none");
    if (top < 0)
        return usage_error(cmd, "--top must not be negative");

    TRY_INPUT(cmd, load_input(cmd));
    TRY_INPUT(cmd, sunder_model_breakable(cmd->context, cmd->model, &cmd->breakable));
    sunder_breakable_describe(cmd->breakable, &desc);
    if (sunder_bond_graph_create(cmd->context, &desc, &cmd->graph) != SUNDER_OK ||
        sunder_structure_create(cmd->context, cmd->graph, NULL, &cmd->structure) != SUNDER_OK ||
        !sunder_bond_graph_get_info(cmd->graph)->solved)
        return input_error(cmd, cmd->input);
    if (!sunder_bond_graph_get_info(cmd->graph)->anchor_count) {
        fprintf(
            stderr,
            "%s: it has no anchors, so nothing holds it up; bake it with `sunder fracture --anchor bottom`\n",
            printable(cmd->input));
        return EXIT_INPUT;
    }
    return print_report(cmd, desc.safety_factor, top);
}

const verb STRESS_VERB = {
    .name = "stress",
    .summary = "Solve a baked model under its own weight.",
    .help = "Usage: sunder stress BAKED.glb [options]\n"
            "\n"
            "Solves the intact structure under 9.81 m/s2 to full accuracy, and lists the most loaded bonds.\n"
            "BAKED is a .glb, .gltf or .sunder from `sunder fracture --anchor SIDE`.\n"
            "\n"
            "  --top N            How many bonds to list (10).\n"
            "  --safety-factor F  Report the strengthening that this needs (3); 0 for none.\n"
            "  --allow-outside    Let the model refer to files outside its folder.\n"
            "  --json             Print every chunk and bond as JSON.\n"
            "\n"
            "Example: sunder stress broken.glb --top 5\n",
    .output = NO_OUTPUT,
    .run = run_stress};
