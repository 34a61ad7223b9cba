// Makes arbitrary calls with arbitrary values on a structure, a character, a snow or a world of all three.
// Short run: 200 inputs.
#include "core/structures.h"
#include "core/worlds.h"

enum {
    MOST_CALLS = 24
};

static sunder_breakable *walls[2];
static sunder_character_asset *character_assets[2];

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    init_harness();
    for (uint32_t extras = 0; extras < 2; extras++) {
        walls[extras] = make_wall(extras ? 3 : 7, 1 + extras);
        character_assets[extras] = make_character_asset(extras);
    }
    write_noise_seeds(64, 500);
    return 0;
}

static void call_structure(const sunder_breakable *breakable)
{
    sunder_bond_graph *graph = breakable ? choose_graph(breakable) : NULL;
    sunder_structure *structure = graph ? choose_structure(graph) : NULL;
    for (int i = 0; structure && i < MOST_CALLS && choices_left(); i++)
        act_on_structure(structure, breakable);
    if (structure)
        settle_structure(structure);
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
}

static void call_character(const sunder_character_asset *character_asset)
{
    character_fixture fixture = character_asset ? open_character(character_asset) : (character_fixture){0};
    for (int i = 0; fixture.character && i < MOST_CALLS && choices_left(); i++) {
        act_on_character(fixture.character);
        if (choose(2))
            take_limbs(fixture.character);
        read_character(fixture.character);
    }
    close_character(fixture);
}

static void call_snow(void)
{
    snow_fixture fixture = open_snow(varies());
    for (int i = 0; i < MOST_CALLS && choices_left(); i++)
        act_on_snow(&fixture);
    close_snow(&fixture);
}

static void call_world(const sunder_breakable *breakable, const sunder_character_asset *character_asset)
{
    snow_fixture snow = varies() ? open_snow(false) : (snow_fixture){0};
    sunder_world_desc desc = choose_world_desc();
    desc.snow = snow.snow;
    world_fixture fixture = open_world(desc, breakable, character_asset);
    for (int i = 0; fixture.world && i < MOST_CALLS && choices_left(); i++) {
        if (snow.snow && varies())
            act_on_snow(&snow);
        else
            act_on_world(&fixture);
    }
    if (fixture.world)
        run_world(&fixture, 1);
    close_world(&fixture);
    close_snow(&snow);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_input();
    begin_choices(data, size);
    uint32_t kind = choose(6);
    sunder_breakable *fuzzed_wall = kind >= 2 && varies() ? choose_breakable() : NULL;
    sunder_character_asset *fuzzed_asset = kind >= 3 && varies() ? choose_character_asset() : NULL;
    const sunder_breakable *wall = fuzzed_wall ? fuzzed_wall : CHOOSE_FROM(walls);
    if (kind == 0)
        call_snow();
    else if (kind == 1)
        call_character(CHOOSE_FROM(character_assets));
    else if (kind == 2)
        call_structure(wall);
    else
        call_world(wall, fuzzed_asset ? fuzzed_asset : CHOOSE_FROM(character_assets));
    sunder_breakable_destroy(fuzzed_wall);
    sunder_character_asset_destroy(fuzzed_asset);
    end_input();
    return 0;
}
