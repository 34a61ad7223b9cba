#include "stand.h"

struct stand my;

int set_up_stand(void **state)
{
    my = (struct stand){.graph_desc = sunder_bond_graph_desc_default(),
                        .desc = sunder_structure_desc_default()};
    return set_up(state);
}

static void take_down(void)
{
    sunder_structure_destroy(my.structure);
    sunder_bond_graph_destroy(my.graph);
    blocks_free(&my.model);
    my.structure = NULL;
    my.graph = NULL;
}

int tear_down_stand(void **state)
{
    take_down();
    return tear_down(state);
}

void build(blocks model)
{
    take_down();
    my.model = model;
    my.graph_desc.chunks = model.chunks;
    my.graph_desc.chunk_count = model.chunk_count;
    my.graph_desc.bonds = model.bonds;
    my.graph_desc.bond_count = model.bond_count;
    assert_ok(sunder_bond_graph_create(the.context, &my.graph_desc, &my.graph));
    assert_ok(sunder_structure_create(the.context, my.graph, &my.desc, &my.structure));
    assert_true(sunder_bond_graph_get_info(my.graph)->solved == my.graph_desc.stress);
    my.info = sunder_structure_get_info(my.structure);
}

void build_grid(uint32_t nx, uint32_t ny, uint32_t nz, uint32_t anchors)
{
    build(blocks_grid(nx, ny, nz, 1, anchors));
}

void update(void)
{
    assert_ok(sunder_structure_update(the.context, my.structure, SUNDER_UNLIMITED));
    assert_true(my.info->at_rest);
}

void hit_bond(uint32_t bond, double force)
{
    sunder_damage damage = sunder_damage_default();
    damage.kind = SUNDER_DAMAGE_BOND;
    damage.bond = bond;
    damage.force = force;
    assert_ok(sunder_structure_damage(the.context, my.structure, &damage));
}

void hit_sphere(dvec3 point, double radius, uint64_t tag)
{
    sunder_damage damage = sunder_damage_default();
    damage.point = point;
    damage.radius = radius;
    damage.tag = tag;
    assert_ok(sunder_structure_damage(the.context, my.structure, &damage));
}

sunder_damage impact_at(dvec3 point, dvec3 impulse)
{
    sunder_damage damage = sunder_damage_default();
    damage.kind = SUNDER_DAMAGE_IMPACT;
    damage.point = point;
    damage.impulse = impulse;
    return damage;
}

static dvec3 random_vector(random_stream *luck, double reach)
{
    double x = random_between(luck, -reach, reach), y = random_between(luck, -reach, reach);
    return D(x, y, random_between(luck, -reach, reach));
}

void do_something(random_stream *luck, sunder_structure *structure)
{
    uint32_t chunk = (uint32_t)(random_bits(luck) % my.model.chunk_count),
             choice = (uint32_t)(random_bits(luck) % 12);
    dvec3 centre = my.model.chunks[chunk].centre;
    sunder_island_id id = sunder_structure_island_of(structure, chunk);
    sunder_island island = sunder_island_default();
    sunder_damage damage = impact_at(centre, random_vector(luck, 3e4));
    damage.kind = choice;
    damage.end = add(centre, random_vector(luck, 3));
    damage.normal = random_vector(luck, 1);
    damage.radius = random_between(luck, 0.5, choice == SUNDER_DAMAGE_PLANE ? 8 : 1.5);
    damage.force = random_between(luck, 0, 2e7);
    damage.bond = (uint32_t)(random_bits(luck) % my.model.bond_count);
    damage.chunk = chunk;
    damage.tag = random_bits(luck);
    if (choice <= SUNDER_DAMAGE_CHUNK)
        assert_ok(sunder_structure_damage(the.context, structure, &damage));
    else if (choice <= 8)
        assert_ok(
            sunder_structure_set_anchored(the.context, structure, chunk, choice == 8 && chunk % 4 == 0, 1));
    else if (choice == 9)
        assert_ok(sunder_structure_set_load(the.context, structure, chunk,
                                            scale(damage.impulse, chunk % 3 * 10), centre, 2));
    else if (choice == 10)
        assert_ok(sunder_structure_set_unbreakable(the.context, structure, chunk, chunk % 2));
    else if (sunder_structure_get_island(structure, id, &island) && island.chunk_count < 4)
        assert_ok(sunder_structure_remove_island(the.context, structure, id));
}

uint32_t bond_at(dvec3 centroid)
{
    for (uint32_t i = 0; i < my.model.bond_count; i++)
        if (distance_squared(my.model.bonds[i].centroid, centroid) < 1e-12)
            return i;
    fail_msg("no bond at %g, %g, %g", centroid.x, centroid.y, centroid.z);
    return NONE;
}

sunder_bond_state bond_state(uint32_t bond)
{
    sunder_bond_state state = sunder_bond_state_default();
    assert_true(sunder_structure_get_bond(my.structure, bond, &state));
    return state;
}

sunder_island island_with(uint32_t chunk)
{
    sunder_island island = sunder_island_default();
    assert_true(
        sunder_structure_get_island(my.structure, sunder_structure_island_of(my.structure, chunk), &island));
    return island;
}

uint32_t count_events(uint32_t kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < my.info->event_count; i++)
        count += my.info->events[i].kind == kind;
    return count;
}

void *snapshot_of(const sunder_structure *structure, size_t *size)
{
    void *snapshot = malloc(*size = sunder_structure_snapshot_size(structure));
    assert_ok(sunder_structure_save(the.context, structure, snapshot, *size));
    return snapshot;
}

void assert_same_state(const sunder_structure *a, const sunder_structure *b)
{
    size_t sizes[2];
    void *first = snapshot_of(a, &sizes[0]), *second = snapshot_of(b, &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    assert_true(memcmp(first, second, sizes[0]) == 0);
    free(first);
    free(second);
}

sunder_structure *load_forged(uint8_t *snapshot, size_t size, size_t place, random_stream *luck)
{
    uint8_t *forged = memcpy(malloc(size), snapshot, size);
    forged[place] ^= (uint8_t)(1 << random_bits(luck) % 8);
    mend_checksum(forged, size);
    sunder_structure *copy = NULL;
    sunder_structure_load(the.context, my.graph, forged, size, &copy);
    free(forged);
    return copy;
}
