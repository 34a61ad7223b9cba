// Fuzzed bond graphs, and fuzzed calls on structures.
#include "structures.h"

// Somewhat more than the fixtures have, so that the indices of splits come up too.
enum {
    USUAL_CHUNKS = 10,
    USUAL_BONDS = 24
};

static sunder_bond_graph *graph_of(const sunder_breakable *breakable, sunder_bond_graph_desc desc)
{
    sunder_bond_graph *graph = NULL;
    sunder_breakable_describe(breakable, &desc);
    succeeds(sunder_bond_graph_create(fuzz_context, &desc, &graph));
    return graph;
}

sunder_bond_graph *make_graph(const sunder_breakable *breakable)
{
    return graph_of(breakable, sunder_bond_graph_desc_default());
}

sunder_bond_graph *choose_graph(const sunder_breakable *breakable)
{
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    VARY(desc.gravity, 100);
    VARY(desc.safety_factor, 4);
    FLIP(desc.stress);
    return graph_of(breakable, desc);
}

sunder_structure *choose_structure(const sunder_bond_graph *graph)
{
    sunder_structure_desc desc = sunder_structure_desc_default();
    sunder_structure *structure = NULL;
    FLIP(desc.stress);
    VARY(desc.strength, 0.1);
    VARY(desc.tolerance, 0.1);
    succeeds(sunder_structure_create(fuzz_context, graph, &desc, &structure));
    return structure;
}

static dvec3 choose_position(void)
{
    return add(choose_point(1), unit_axis(1));
}

sunder_damage choose_damage(void)
{
    sunder_damage damage = sunder_damage_default();
    damage.kind = choose_index(SUNDER_DAMAGE_CHUNK + 1);
    damage.point = choose_position();
    damage.end = choose_position();
    damage.normal = choose_point(1);
    damage.radius = 1 + choose_number(1);
    damage.impulse = choose_point(2e4);
    damage.bond = choose_index(USUAL_BONDS);
    damage.chunk = varies() ? NONE : choose_index(USUAL_CHUNKS);
    VARY(damage.force, 1e6);
    VARY(damage.falloff, 1);
    VARY(damage.duration, 0.1);
    FLIP(damage.local);
    return damage;
}

static sunder_island_id choose_island(const sunder_structure *structure)
{
    return sunder_structure_island_of(structure, choose_index(USUAL_CHUNKS)) ^
           (seldom_varies() ? 1ull << choose(64) : 0);
}

void split_structure(sunder_structure *structure, const sunder_breakable *breakable)
{
    sunder_job *job = NULL;
    if (choose(2)) {
        sunder_impact_desc desc = sunder_impact_desc_default();
        desc.chunk = choose_index(USUAL_CHUNKS);
        desc.point = choose_position();
        desc.chunk_count = 2 + choose_index(3);
        VARY(desc.least_size, 0.5);
        if (varies())
            VARY(desc.roughness, 1);
        succeeds(varies() ? sunder_structure_begin_fracture(fuzz_context, structure, breakable, &desc, &job)
                          : sunder_structure_fracture(fuzz_context, structure, breakable, &desc, NULL));
    } else {
        sunder_blade blade = choose_blade();
        sunder_island_id island = varies() ? choose_island(structure) : SUNDER_NO_ISLAND;
        succeeds(
            varies()
                ? sunder_structure_begin_slice(fuzz_context, structure, breakable, island, &blade, 1, &job)
                : sunder_structure_slice(fuzz_context, structure, breakable, island, &blade, 1, NULL));
    }
    if (job && varies())
        act_on_structure(structure, breakable);
    finish_job(job);
}

static void reload_structure(const sunder_structure *structure, const sunder_breakable *breakable)
{
    size_t size = sunder_structure_snapshot_size(structure);
    void *snapshot = scratch(size, 1);
    sunder_bond_graph *graph = make_graph(breakable);
    sunder_structure *copy = NULL;
    MUST(sunder_structure_save(fuzz_context, structure, snapshot, size));
    if (graph && succeeds(sunder_structure_load(fuzz_context, graph, snapshot, size, &copy)))
        settle_structure(copy);
    sunder_structure_destroy(copy);
    sunder_bond_graph_destroy(graph);
}

static void change_setting(sunder_structure *structure)
{
    uint32_t kind = choose(8), chunk = choose_index(USUAL_CHUNKS);
    dvec3 amount = choose_point(kind < 2 ? 1e7 : 50), point = choose_position();
    if (kind < 2)
        succeeds(sunder_structure_set_load(fuzz_context, structure, chunk, amount, point, 2));
    else if (kind == 2)
        succeeds(sunder_structure_set_anchored(fuzz_context, structure, chunk, choose(2), 3));
    else if (kind == 3)
        succeeds(sunder_structure_set_unbreakable(fuzz_context, structure, chunk, choose(2)));
    else if (kind == 4)
        succeeds(sunder_structure_set_gravity(fuzz_context, structure, amount));
    else if (kind == 5)
        succeeds(
            sunder_structure_set_velocity(fuzz_context, structure, choose_island(structure), amount, point));
    else if (kind == 6)
        succeeds(sunder_structure_remove_island(fuzz_context, structure, choose_island(structure)));
    else
        succeeds(sunder_structure_reserve(fuzz_context, structure, chunk, choose_index(USUAL_BONDS)));
}

void act_on_structure(sunder_structure *structure, const sunder_breakable *breakable)
{
    uint32_t kind = choose(16);
    if (kind < 4) {
        sunder_damage damage = choose_damage();
        damage.island = varies() ? choose_island(structure) : SUNDER_NO_ISLAND;
        succeeds(sunder_structure_damage(fuzz_context, structure, &damage));
    } else if (kind < 8) {
        change_setting(structure);
    } else if (kind < 12) {
        succeeds(sunder_structure_update(fuzz_context, structure, choose_index(40)));
    } else if (kind < 14) {
        split_structure(structure, breakable);
    } else if (kind == 14) {
        sunder_structure_trim(structure);
    } else {
        reload_structure(structure, breakable);
    }
}

void settle_structure(sunder_structure *structure)
{
    succeeds(sunder_structure_update(fuzz_context, structure, SUNDER_UNLIMITED));
    read_structure(structure);
}

void read_structure(const sunder_structure *structure)
{
    const sunder_structure_info *info = sunder_structure_get_info(structure);
    sunder_bond_state bond = sunder_bond_state_default();
    sunder_island island = sunder_island_default();
    const sunder_split *split;
    check_readable(info->events, info->event_count * sizeof *info->events);
    for (uint32_t i = 0; sunder_structure_get_bond(structure, i, &bond);)
        i++;
    for (uint32_t i = 0; (split = sunder_structure_get_split(structure, i)); i++)
        FUZZ_ASSERT(!split->pieces ||
                    sunder_breakable_get_info(split->pieces)->chunk_count == split->chunk_count);
    for (sunder_island_id id = 0; (id = sunder_structure_next_island(structure, id));) {
        FUZZ_ASSERT(sunder_structure_get_island(structure, id, &island));
        for (uint32_t chunk = island.first_chunk; chunk != NONE;
             chunk = sunder_structure_next_chunk(structure, chunk))
            FUZZ_ASSERT(island.chunk_count-- && sunder_structure_island_of(structure, chunk) == id);
        FUZZ_ASSERT(!island.chunk_count);
    }
}
