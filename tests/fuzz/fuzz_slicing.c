// Slices the chunks of arbitrary meshes, and slices and wounds arbitrary characters and their limbs in any
// pose. Short run: 150 inputs.
#include "core/characters.h"
#include "core/structures.h"

enum {
    MOST_CUTS = 5
};

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    open_trials();
    write_noise_seeds(64, 500);
    return 0;
}

static void slice_chunks(void)
{
    sunder_breakable *breakable = choose_breakable();
    sunder_bond_graph *graph = breakable ? make_graph(breakable) : NULL;
    sunder_structure *structure = graph ? choose_structure(graph) : NULL;
    const sunder_split *split;
    for (int i = 0; structure && i < MOST_CUTS && choices_left(); i++) {
        split_structure(structure, breakable);
        settle_structure(structure);
    }
    for (uint32_t i = 0; structure && (split = sunder_structure_get_split(structure, i)); i++)
        if (split->pieces)
            read_breakable(split->pieces, true);
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
    sunder_breakable_destroy(breakable);
}

static void slice_character(void)
{
    sunder_character_asset *figure = choose_figure();
    actor own = figure ? open_actor(figure) : (actor){0};
    for (int i = 0; own.character && i < MOST_CUTS && choices_left(); i++) {
        (varies() ? act_on_character : carve_character)(own.character);
        take_limbs(own.character);
        read_character(own.character);
    }
    close_actor(own);
    sunder_character_asset_destroy(figure);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_trial();
    begin_choices(data, size);
    (choose(3) ? slice_character : slice_chunks)();
    end_trial();
    return 0;
}
