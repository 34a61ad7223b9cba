// Builds a structure of blocks, damages it, and reads its state.
#include "structure_fixture.h"

struct structure_fixture structure_test;

int set_up_structure(void **state)
{
    structure_test = (struct structure_fixture){.graph_desc = sunder_bond_graph_desc_default(),
                                                .desc = sunder_structure_desc_default()};
    return set_up(state);
}

static void destroy_structure(void)
{
    sunder_structure_destroy(structure_test.structure);
    sunder_bond_graph_destroy(structure_test.graph);
    blocks_free(&structure_test.model);
    structure_test.structure = NULL;
    structure_test.graph = NULL;
}

int tear_down_structure(void **state)
{
    destroy_structure();
    return tear_down(state);
}

void build_structure(blocks model)
{
    destroy_structure();
    structure_test.model = model;
    structure_test.graph_desc.chunks = model.chunks;
    structure_test.graph_desc.chunk_count = model.chunk_count;
    structure_test.graph_desc.bonds = model.bonds;
    structure_test.graph_desc.bond_count = model.bond_count;
    assert_ok(sunder_bond_graph_create(test.context, &structure_test.graph_desc, &structure_test.graph));
    assert_ok(sunder_structure_create(test.context, structure_test.graph, &structure_test.desc,
                                      &structure_test.structure));
    assert_true(sunder_bond_graph_get_info(structure_test.graph)->solved == structure_test.graph_desc.stress);
    structure_test.info = sunder_structure_get_info(structure_test.structure);
}

void build_grid(uint32_t nx, uint32_t ny, uint32_t nz, uint32_t anchors)
{
    build_structure(blocks_grid(nx, ny, nz, 1, anchors));
}

void update_to_rest(void)
{
    assert_ok(sunder_structure_update(test.context, structure_test.structure, SUNDER_UNLIMITED));
    assert_true(structure_test.info->at_rest);
}

void hit_bond(uint32_t bond, double force)
{
    sunder_damage damage = sunder_damage_default();
    damage.kind = SUNDER_DAMAGE_BOND;
    damage.bond = bond;
    damage.force = force;
    assert_ok(sunder_structure_damage(test.context, structure_test.structure, &damage));
}

void hit_sphere(dvec3 point, double radius, uint64_t tag)
{
    sunder_damage damage = sunder_damage_default();
    damage.point = point;
    damage.radius = radius;
    damage.tag = tag;
    assert_ok(sunder_structure_damage(test.context, structure_test.structure, &damage));
}

sunder_damage impact_at(dvec3 point, dvec3 impulse)
{
    sunder_damage damage = sunder_damage_default();
    damage.kind = SUNDER_DAMAGE_IMPACT;
    damage.point = point;
    damage.impulse = impulse;
    return damage;
}

static dvec3 random_vector(random_stream *rng, double reach)
{
    double x = random_between(rng, -reach, reach), y = random_between(rng, -reach, reach);
    return D(x, y, random_between(rng, -reach, reach));
}

void apply_random_action(random_stream *rng, sunder_structure *structure)
{
    uint32_t chunk = (uint32_t)(random_bits(rng) % structure_test.model.chunk_count),
             choice = (uint32_t)(random_bits(rng) % 12);
    dvec3 centre = structure_test.model.chunks[chunk].centre;
    sunder_island_id id = sunder_structure_island_of(structure, chunk);
    sunder_island island = sunder_island_default();
    sunder_damage damage = impact_at(centre, random_vector(rng, 3e4));
    damage.kind = choice;
    damage.end = add(centre, random_vector(rng, 3));
    damage.normal = random_vector(rng, 1);
    damage.radius = random_between(rng, 0.5, choice == SUNDER_DAMAGE_PLANE ? 8 : 1.5);
    damage.force = random_between(rng, 0, 2e7);
    damage.bond = (uint32_t)(random_bits(rng) % structure_test.model.bond_count);
    damage.chunk = chunk;
    damage.tag = random_bits(rng);
    if (choice <= SUNDER_DAMAGE_CHUNK)
        assert_ok(sunder_structure_damage(test.context, structure, &damage));
    else if (choice <= 8)
        assert_ok(
            sunder_structure_set_anchored(test.context, structure, chunk, choice == 8 && chunk % 4 == 0, 1));
    else if (choice == 9)
        assert_ok(sunder_structure_set_load(test.context, structure, chunk,
                                            scale(damage.impulse, chunk % 3 * 10), centre, 2));
    else if (choice == 10)
        assert_ok(sunder_structure_set_unbreakable(test.context, structure, chunk, chunk % 2));
    else if (sunder_structure_get_island(structure, id, &island) && island.chunk_count < 4)
        assert_ok(sunder_structure_remove_island(test.context, structure, id));
}

uint32_t bond_at(dvec3 centroid)
{
    for (uint32_t i = 0; i < structure_test.model.bond_count; i++)
        if (distance_squared(structure_test.model.bonds[i].centroid, centroid) < 1e-12)
            return i;
    fail_msg("no bond at %g, %g, %g", centroid.x, centroid.y, centroid.z);
    return NONE;
}

sunder_bond_state bond_state(uint32_t bond)
{
    sunder_bond_state state = sunder_bond_state_default();
    assert_true(sunder_structure_get_bond(structure_test.structure, bond, &state));
    return state;
}

sunder_island island_with(uint32_t chunk)
{
    sunder_island island = sunder_island_default();
    assert_true(sunder_structure_get_island(
        structure_test.structure, sunder_structure_island_of(structure_test.structure, chunk), &island));
    return island;
}

uint32_t count_events(uint32_t kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < structure_test.info->event_count; i++)
        count += structure_test.info->events[i].kind == kind;
    return count;
}

void *save_structure(const sunder_structure *structure, size_t *size)
{
    void *snapshot = malloc(*size = sunder_structure_snapshot_size(structure));
    assert_ok(sunder_structure_save(test.context, structure, snapshot, *size));
    return snapshot;
}

void assert_same_state(const sunder_structure *a, const sunder_structure *b)
{
    size_t sizes[2];
    void *first = save_structure(a, &sizes[0]), *second = save_structure(b, &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    assert_true(memcmp(first, second, sizes[0]) == 0);
    free(first);
    free(second);
}

sunder_structure *load_corrupted(uint8_t *snapshot, size_t size, size_t offset, random_stream *rng)
{
    uint8_t *corrupted = memcpy(malloc(size), snapshot, size);
    corrupted[offset] ^= (uint8_t)(1 << random_bits(rng) % 8);
    fix_checksum(corrupted, size);
    sunder_structure *copy = NULL;
    sunder_structure_load(test.context, structure_test.graph, corrupted, size, &copy);
    free(corrupted);
    return copy;
}
