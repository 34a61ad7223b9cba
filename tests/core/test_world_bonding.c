// Bonding as a job, and the bond graphs that buildings of one kind share.
#include "world_fixture.h"

enum {
    TOWER_BLOCKS = 4
};

static void add_block_asset(void)
{
    add_asset(D(-0.4, 0, -0.4), D(0.4, 1, 0.4), 8, SUNDER_ANCHOR_BOTTOM, "plaster");
}

// Two storeys of two blocks, at offsets that no binary fraction holds. One is turned.
static void describe_tower(dvec3 at, double heading, sunder_instance_desc descs[TOWER_BLOCKS])
{
    transform place = {at, unit_quat(D(0, sin(heading / 2), 0), cos(heading / 2)), 1};
    for (uint32_t i = 0; i < TOWER_BLOCKS; i++) {
        transform local = {D(0.803 * (i % 2), i > 1, 0.1 / 3 * i), unit_quat(D(0, i == 3, 0), 1), 1};
        descs[i] = sunder_instance_desc_default();
        descs[i].asset = world_test.instance_desc.asset;
        descs[i].transform = transform_mul(&place, &local);
    }
}

static sunder_instance_id add_tower(dvec3 at, double heading, uint64_t key)
{
    sunder_instance_desc descs[TOWER_BLOCKS];
    sunder_instance_id ids[TOWER_BLOCKS];
    describe_tower(at, heading, descs);
    descs->key = key;
    assert_ok(sunder_world_add_bonded(test.context, world_test.world, descs, TOWER_BLOCKS, 0.02, ids));
    for (uint32_t i = 0; i < TOWER_BLOCKS; i++) {
        dvec3 shown = sunder_world_get_instance(world_test.world, ids[i])->transforms->position;
        assert_near(length(sub(shown, descs[i].transform.position)), 0, 1e-4);
    }
    return ids[0];
}

// Whether the world has the graph of these instances, so that a job has nothing to do.
static bool has_graph(const sunder_instance_desc *descs, uint32_t count)
{
    sunder_job *job = NULL;
    bool done = false;
    assert_ok(sunder_world_begin_bonding(test.context, world_test.world, descs, count, 0.02, &job));
    assert_ok(sunder_job_step(test.context, job, &done));
    sunder_job_destroy(job);
    return done;
}

TEST(a_job_gives_the_same_bits_as_adding_at_once)
{
    create_world();
    add_block_asset();
    sunder_instance_desc descs[TOWER_BLOCKS];
    describe_tower(splat(0), 0, descs);
    sunder_job *job = NULL;
    bool done = false, changed = false;
    assert_ok(sunder_world_begin_bonding(test.context, world_test.world, descs, TOWER_BLOCKS, 0.02, &job));
    while (!done) {
        assert_false(has_graph(descs, TOWER_BLOCKS));
        assert_ok(sunder_job_step(test.context, job, &done));
    }
    assert_ok(sunder_job_apply(test.context, job, &changed));
    assert_true(changed && has_graph(descs, TOWER_BLOCKS));
    assert_int_equal(sunder_world_next_instance(world_test.world, 0), 0);
    // The second is of another asset, for which no job has run.
    const sunder_structure *towers[2];
    for (int i = 0; i < 2; i++) {
        sunder_instance_id id = add_tower(D(5 * i, 0, 0), 0, 0);
        add_block_asset();
        towers[i] = sunder_world_get_instance(world_test.world, id)->structure;
    }
    sunder_job_destroy(job);
    sunder_bond_state ours = sunder_bond_state_default(), theirs = ours;
    uint32_t bond = 0;
    for (; sunder_structure_get_bond(towers[0], bond, &ours); bond++) {
        assert_true(sunder_structure_get_bond(towers[1], bond, &theirs));
        assert_true(ours.a == theirs.a && ours.b == theirs.b && ours.area == theirs.area);
        assert_true(same_point(ours.force, theirs.force) && length(ours.force) > 0);
    }
    assert_true(bond > 0 && !sunder_structure_get_bond(towers[1], bond, &theirs));
}

TEST(buildings_of_one_kind_share_a_graph_and_a_hash_wherever_they_stand)
{
    create_world();
    add_block_asset();
    sunder_instance_desc descs[TOWER_BLOCKS];
    random_stream rng = {1};
    sunder_instance_id id = add_tower(splat(0), 0, 1);
    uint64_t hash = sunder_world_instance_hash(world_test.world, id);
    for (int i = 0; i < 50; i++) {
        double x = random_between(&rng, -1e4, 1e4), heading = random_between(&rng, -7, 7);
        assert_ok(sunder_world_remove(test.context, world_test.world, id));
        describe_tower(D(x, 3.3, x / 7), heading, descs);
        assert_true(has_graph(descs, TOWER_BLOCKS));
        id = add_tower(D(x, 3.3, x / 7), heading, 1);
        assert_int_equal(sunder_world_instance_hash(world_test.world, id), hash);
    }
    assert_false(has_graph(descs, TOWER_BLOCKS - 1));
    descs[3].transform.position.y += 0.001;
    assert_false(has_graph(descs, TOWER_BLOCKS));
}

TEST(a_job_keeps_a_single_instances_graph_and_outlasts_its_asset)
{
    create_world();
    add_block_asset();
    sunder_instance_desc desc = sunder_instance_desc_default(), other;
    sunder_job *jobs[2];
    bool changed = false;
    desc.asset = world_test.instance_desc.asset;
    other = desc;
    for (int i = 0; i < 2; i++)
        assert_ok(sunder_world_begin_bonding(test.context, world_test.world, &desc, 1, 1, &jobs[i]));
    assert_ok(sunder_job_apply(test.context, jobs[0], &changed));
    for (int i = 0; i < 3; i++) {
        sunder_instance_id id = 0;
        other.transform.scale++;
        assert_ok(sunder_world_add_instance(test.context, world_test.world, &other, &id));
        assert_ok(sunder_world_remove(test.context, world_test.world, id));
    }
    assert_true(changed && has_graph(&desc, 1) && has_graph(&other, 1));
    other.transform.scale--;
    assert_false(has_graph(&other, 1));
    assert_ok(sunder_world_remove(test.context, world_test.world, desc.asset));
    assert_ok(sunder_job_apply(test.context, jobs[1], &changed));
    assert_false(changed);
    sunder_job_destroy(jobs[0]);
    sunder_job_destroy(jobs[1]);
    assert_refused(sunder_world_begin_bonding(test.context, world_test.world, &desc, 1, 1, jobs),
                   SUNDER_INVALID_ARGUMENT, "asset");
}

RUN_ON_EACH_BACKEND(set_up_world, tear_down_world)
