// Loads snapshots of structures, characters, snow, instances and worlds, and goes on with what loads.
// Short run: 400 inputs.
#include "core/blob_mutator.h"
#include "core/structures.h"
#include "core/worlds.h"

#include <stdlib.h>

static sunder_breakable *wall;
static sunder_bond_graph *graph;
static sunder_character_asset *character_asset;

static void seed_structure(void)
{
    sunder_structure *structure = NULL;
    MUST(sunder_structure_create(fuzz_context, graph, NULL, &structure));
    for (int i = 0; i < 8; i++)
        act_on_structure(structure, wall);
    WRITE_SEED(sunder_structure_snapshot_size, sunder_structure_save, structure);
    sunder_structure_destroy(structure);
}

static void seed_character(void)
{
    character_fixture fixture = open_character(character_asset);
    for (int i = 0; i < 3; i++)
        act_on_character(fixture.character);
    WRITE_SEED(sunder_character_snapshot_size, sunder_character_save, fixture.character);
    close_character(fixture);
}

static void seed_snow(void)
{
    snow_fixture fixture = open_snow(true);
    WRITE_SEED(sunder_snow_snapshot_size, sunder_snow_save, fixture.snow);
    drag_ball(&fixture);
    WRITE_SEED(sunder_snow_snapshot_size, sunder_snow_save, fixture.snow);
    size_t size = sunder_surface_snapshot_size(fixture.surfaces[0], (sunder_rect){0});
    void *region = scratch(size, 1);
    MUST(sunder_surface_save(fuzz_context, fixture.surfaces[0], (sunder_rect){0}, region, size));
    write_seed(region, size);
    close_snow(&fixture);
}

static void seed_world(void)
{
    world_fixture fixture = open_world(small_world_desc(SUNDER_LOG_WRITE), wall, character_asset);
    for (int i = 0; i < 6; i++)
        act_on_world(&fixture);
    WRITE_SEED(sunder_world_snapshot_size, sunder_world_save, fixture.world);
    close_world(&fixture);
}

// One from a world with a log has its history.
static void seed_instance(sunder_log_mode log)
{
    world_fixture fixture = open_world(small_world_desc(log), wall, NULL);
    size_t size;
    for (int i = 0; i < 3; i++) {
        run_world(&fixture, 1);
        attack_world(&fixture);
    }
    void *snapshot = save_first_instance(&fixture, &size);
    write_seed(snapshot, size);
    free(snapshot);
    close_world(&fixture);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    init_harness();
    wall = make_wall(5, 1);
    graph = make_graph(wall);
    character_asset = make_character_asset(true);
    seed_snow();
    for (uint64_t seed = 0; seed < 12; seed++) {
        begin_seeded_choices(seed);
        seed_structure();
        seed_character();
        seed_world();
        seed_instance(seed % 2 ? SUNDER_LOG_WRITE : SUNDER_LOG_NONE);
    }
    return 0;
}

static void try_structure(const uint8_t *blob, size_t size)
{
    sunder_structure *structure = NULL;
    if (!loads(sunder_structure_load(fuzz_context, graph, blob, size, &structure)))
        return;
    read_structure(structure);
    for (int i = 0; i < 4; i++)
        act_on_structure(structure, wall);
    settle_structure(structure);
    sunder_structure_destroy(structure);
}

static void try_character(const uint8_t *blob, size_t size)
{
    character_fixture fixture = open_character(character_asset);
    for (int left = loads(sunder_character_restore(fuzz_context, fixture.character, blob, size)) ? 3 : 0;
         left--;) {
        read_character(fixture.character);
        act_on_character(fixture.character);
        take_limbs(fixture.character);
    }
    close_character(fixture);
}

static void try_snow(const uint8_t *blob, size_t size)
{
    snow_fixture fixture = open_snow(true);
    if (loads(has_tag(blob, "SNOW")
                  ? sunder_snow_restore(fuzz_context, fixture.snow, blob, size)
                  : sunder_surface_restore(fuzz_context, fixture.surfaces[0], blob, size))) {
        drag_ball(&fixture);
        succeeds(sunder_snow_fall(fuzz_context, fixture.snow, 0.01));
        read_snow(&fixture);
    }
    close_snow(&fixture);
}

static void try_world(const uint8_t *blob, size_t size)
{
    world_fixture fixture = open_world(small_world_desc(SUNDER_LOG_WRITE), wall, character_asset);
    if (loads(sunder_world_restore(fuzz_context, fixture.world, blob, size))) {
        run_world(&fixture, 2);
        act_on_world(&fixture);
        attack_world(&fixture);
        run_world(&fixture, 1);
    }
    close_world(&fixture);
}

static void try_instance(const uint8_t *blob, size_t size)
{
    world_fixture fixture = open_world(small_world_desc(SUNDER_LOG_WRITE), wall, NULL);
    sunder_instance_id id = sunder_world_next_instance(fixture.world, 0);
    if (loads(sunder_world_restore_instance(fuzz_context, fixture.world, id, blob, size))) {
        run_world(&fixture, 2);
        attack_world(&fixture);
        run_world(&fixture, 1);
    }
    close_world(&fixture);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_input();
    const uint8_t *blob = copy_with_checksums(data, size);
    if (has_tag(blob, "STRC"))
        try_structure(blob, size);
    if (has_tag(blob, "CHST"))
        try_character(blob, size);
    if (has_tag(blob, "SNOW") || has_tag(blob, "SNRG"))
        try_snow(blob, size);
    if (has_tag(blob, "INST"))
        try_instance(blob, size);
    if (has_tag(blob, "WRLD"))
        try_world(blob, size);
    end_input();
    return 0;
}
