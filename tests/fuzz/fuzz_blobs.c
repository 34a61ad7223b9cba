// Loads breakables, parts and character assets, and uses what loads.
// Short run: 400 inputs.
#include "core/blob_mutator.h"
#include "core/structures.h"
#include "core/worlds.h"

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    init_harness();
    for (uint32_t extras = 0; extras < 2; extras++) {
        sunder_breakable *wall = make_wall(3 - extras, 1 + extras);
        sunder_part *part = make_prism(extras);
        sunder_character_asset *character_asset = make_character_asset(extras);
        WRITE_SEED(sunder_breakable_blob_size, sunder_breakable_save, wall);
        WRITE_SEED(sunder_part_blob_size, sunder_part_save, part);
        WRITE_SEED(sunder_character_asset_blob_size, sunder_character_asset_save, character_asset);
        sunder_breakable_destroy(wall);
        sunder_part_destroy(part);
        sunder_character_asset_destroy(character_asset);
    }
    return 0;
}

static void use_in_world(const sunder_breakable *breakable, const sunder_character_asset *character_asset)
{
    world_fixture fixture = open_world(small_world_desc(SUNDER_LOG_NONE), breakable, character_asset);
    for (int i = 0; i < 3; i++) {
        attack_world(&fixture);
        run_world(&fixture, 1);
    }
    close_world(&fixture);
}

static void use_breakable(const sunder_breakable *breakable)
{
    sunder_bond_graph *graph = make_graph(breakable);
    sunder_structure *structure = graph ? choose_structure(graph) : NULL;
    read_breakable(breakable, false);
    if (structure) {
        split_structure(structure, breakable);
        act_on_structure(structure, breakable);
        settle_structure(structure);
    }
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
    use_in_world(breakable, NULL);
}

static void use_character_asset(const sunder_character_asset *character_asset)
{
    const sunder_character_asset_info *info = sunder_character_asset_get_info(character_asset);
    character_fixture fixture = open_character(character_asset);
    for (uint32_t i = 0; i < info->layer_count; i++)
        read_part(info->layers[i]);
    for (int i = 0; fixture.character && i < 4; i++) {
        act_on_character(fixture.character);
        take_limbs(fixture.character);
        read_character(fixture.character);
    }
    close_character(fixture);
    use_in_world(NULL, character_asset);
}

static void use_part(sunder_part *part)
{
    const sunder_merge_item items[] = {{part, .removed = NULL}, {part, .removed = NULL}};
    sunder_part *merged = NULL;
    read_part(part);
    if (succeeds(sunder_merge(fuzz_context, items, COUNT_OF(items),
                              &(sunder_merge_desc){.clips = true, .physics = true, .cloth = true},
                              &merged))) {
        read_part(merged);
        succeeds(sunder_part_join_physics(fuzz_context, merged));
        if (varies())
            succeeds(
                sunder_part_find_covered(fuzz_context, merged, NULL, 0.05,
                                         SCRATCH(bool, sunder_part_get_info(merged)->mesh->index_count / 3)));
    }
    sunder_part_destroy(merged);

    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    sunder_character_asset *character_asset = NULL;
    desc.leader = part;
    desc.damage_levels = seldom_varies();
    if (succeeds(sunder_character_asset_create(fuzz_context, &desc, &character_asset)))
        use_character_asset(character_asset);
    sunder_character_asset_destroy(character_asset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_input();
    const uint8_t *blob = copy_with_checksums(data, size);
    sunder_breakable *breakable = NULL;
    sunder_part *part = NULL;
    sunder_character_asset *character_asset = NULL;
    if (has_tag(blob, "BRKB") && loads(sunder_breakable_load(fuzz_context, blob, size, &breakable)))
        use_breakable(breakable);
    if (has_tag(blob, "PART") && loads(sunder_part_load(fuzz_context, blob, size, &part)))
        use_part(part);
    if (has_tag(blob, "CHAR") &&
        loads(sunder_character_asset_load(fuzz_context, blob, size, &character_asset)))
        use_character_asset(character_asset);
    sunder_breakable_destroy(breakable);
    sunder_part_destroy(part);
    sunder_character_asset_destroy(character_asset);
    end_input();
    return 0;
}
