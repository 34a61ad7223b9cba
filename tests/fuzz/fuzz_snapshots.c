// Loads snapshots of structures, characters, snow and worlds, and goes on with what loads.
// Short run: 400 inputs.
#include "core/forgery.h"
#include "core/structures.h"
#include "core/worlds.h"

static sunder_breakable *wall;
static sunder_bond_graph *graph;
static sunder_character_asset *figure;

static void seed_structure(void)
{
    sunder_structure *structure = NULL;
    MUST(sunder_structure_create(trial, graph, NULL, &structure));
    for (int i = 0; i < 8; i++)
        act_on_structure(structure, wall);
    WRITE_SEED(sunder_structure_snapshot_size, sunder_structure_save, structure);
    sunder_structure_destroy(structure);
}

static void seed_character(void)
{
    actor own = open_actor(figure);
    for (int i = 0; i < 3; i++)
        act_on_character(own.character);
    WRITE_SEED(sunder_character_snapshot_size, sunder_character_save, own.character);
    close_actor(own);
}

static void seed_snow(void)
{
    drift own = open_drift(true);
    WRITE_SEED(sunder_snow_snapshot_size, sunder_snow_save, own.snow);
    plough(&own);
    WRITE_SEED(sunder_snow_snapshot_size, sunder_snow_save, own.snow);
    close_drift(&own);
}

static void seed_world(void)
{
    scene own = open_scene(small_world_desc(SUNDER_LOG_WRITE), wall, figure);
    for (int i = 0; i < 6; i++)
        act_on_scene(&own);
    WRITE_SEED(sunder_world_snapshot_size, sunder_world_save, own.world);
    close_scene(&own);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    open_trials();
    wall = make_wall(5, 1);
    graph = make_graph(wall);
    figure = make_figure(true);
    seed_snow();
    for (uint64_t seed = 0; seed < 12; seed++) {
        begin_tame_choices(seed);
        seed_structure();
        seed_character();
        seed_world();
    }
    return 0;
}

static void try_structure(const uint8_t *blob, size_t size)
{
    sunder_structure *structure = NULL;
    if (!loads(sunder_structure_load(trial, graph, blob, size, &structure)))
        return;
    read_structure(structure);
    for (int i = 0; i < 4; i++)
        act_on_structure(structure, wall);
    settle_structure(structure);
    sunder_structure_destroy(structure);
}

static void try_character(const uint8_t *blob, size_t size)
{
    actor own = open_actor(figure);
    for (int left = loads(sunder_character_restore(trial, own.character, blob, size)) ? 3 : 0; left--;) {
        read_character(own.character);
        act_on_character(own.character);
        take_limbs(own.character);
    }
    close_actor(own);
}

static void try_snow(const uint8_t *blob, size_t size)
{
    drift own = open_drift(true);
    if (loads(sunder_snow_restore(trial, own.snow, blob, size))) {
        plough(&own);
        succeeds(sunder_snow_fall(trial, own.snow, 0.01));
        read_snow(&own);
    }
    close_drift(&own);
}

static void try_world(const uint8_t *blob, size_t size)
{
    scene own = open_scene(small_world_desc(SUNDER_LOG_WRITE), wall, figure);
    if (loads(sunder_world_restore(trial, own.world, blob, size))) {
        run_scene(&own, 2);
        act_on_scene(&own);
        attack_scene(&own);
        run_scene(&own, 1);
    }
    close_scene(&own);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_trial();
    const uint8_t *blob = forge(data, size);
    if (has_tag(blob, "STRC"))
        try_structure(blob, size);
    if (has_tag(blob, "CHST"))
        try_character(blob, size);
    if (has_tag(blob, "SNOW"))
        try_snow(blob, size);
    if (has_tag(blob, "WRLD"))
        try_world(blob, size);
    end_trial();
    return 0;
}
