// Makes arbitrary calls with arbitrary values on a structure, a character, a snow or a world of all three.
// Short run: 200 inputs.
#include "core/structures.h"
#include "core/worlds.h"

enum {
    MOST_CALLS = 24
};

static sunder_breakable *walls[2];
static sunder_character_asset *figures[2];

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    open_trials();
    for (uint32_t extras = 0; extras < 2; extras++) {
        walls[extras] = make_wall(extras ? 3 : 7, 1 + extras);
        figures[extras] = make_figure(extras);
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

static void call_character(const sunder_character_asset *figure)
{
    actor own = figure ? open_actor(figure) : (actor){0};
    for (int i = 0; own.character && i < MOST_CALLS && choices_left(); i++) {
        act_on_character(own.character);
        if (choose(2))
            take_limbs(own.character);
        read_character(own.character);
    }
    close_actor(own);
}

static void call_snow(void)
{
    drift own = open_drift(varies());
    for (int i = 0; i < MOST_CALLS && choices_left(); i++)
        act_on_snow(&own);
    close_drift(&own);
}

static void call_world(const sunder_breakable *breakable, const sunder_character_asset *figure)
{
    drift snowy = varies() ? open_drift(false) : (drift){0};
    sunder_world_desc desc = choose_world_desc();
    desc.snow = snowy.snow;
    scene own = open_scene(desc, breakable, figure);
    for (int i = 0; own.world && i < MOST_CALLS && choices_left(); i++) {
        if (snowy.snow && varies())
            act_on_snow(&snowy);
        else
            act_on_scene(&own);
    }
    if (own.world)
        run_scene(&own, 1);
    close_scene(&own);
    close_drift(&snowy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_trial();
    begin_choices(data, size);
    uint32_t kind = choose(6);
    sunder_breakable *own_wall = kind >= 2 && varies() ? choose_breakable() : NULL;
    sunder_character_asset *own_figure = kind >= 3 && varies() ? choose_figure() : NULL;
    const sunder_breakable *wall = own_wall ? own_wall : CHOOSE_FROM(walls);
    if (kind == 0)
        call_snow();
    else if (kind == 1)
        call_character(CHOOSE_FROM(figures));
    else if (kind == 2)
        call_structure(wall);
    else
        call_world(wall, own_figure ? own_figure : CHOOSE_FROM(figures));
    sunder_breakable_destroy(own_wall);
    sunder_character_asset_destroy(own_figure);
    end_trial();
    return 0;
}
