// Slices arbitrary chunks, and slices and wounds arbitrary characters and their limbs in any pose.
// Short run: 150 inputs.
#include "core/characters.h"
#include "core/structures.h"

enum {
    MOST_CUTS = 5
};

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    init_harness();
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
    sunder_character_asset *character_asset = choose_character_asset();
    character_fixture fixture = character_asset ? open_character(character_asset) : (character_fixture){0};
    for (int i = 0; fixture.character && i < MOST_CUTS && choices_left(); i++) {
        (varies() ? act_on_character : cut_character)(fixture.character);
        take_limbs(fixture.character);
        read_character(fixture.character);
    }
    close_character(fixture);
    sunder_character_asset_destroy(character_asset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_input();
    begin_choices(data, size);
    (choose(3) ? slice_character : slice_chunks)();
    end_input();
    return 0;
}
