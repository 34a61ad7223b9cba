// Bonding as a job, and the bond graphs that buildings of one kind share.
#include "sample_world.h"

enum {
    TOWER_BLOCKS = 4
};

// Two storeys of two blocks, at offsets that no binary fraction holds. One is turned.
static void describe_tower(const sample_world *sample, dvec3 at, double heading,
                           sunder_instance_desc descs[TOWER_BLOCKS])
{
    transform place = {at, unit_quat(D(0, sin(heading / 2), 0), cos(heading / 2)), 1};
    for (uint32_t i = 0; i < TOWER_BLOCKS; i++) {
        transform local = {D(0.803 * (i % 2), i > 1, 0.1 / 3 * i), unit_quat(D(0, i == 3, 0), 1), 1};
        descs[i] = sunder_instance_desc_default();
        descs[i].asset = sample->assets[SAMPLE_BLOCK];
        descs[i].transform = transform_mul(&place, &local);
    }
}

static sunder_instance_id add_tower(const sample_world *sample, dvec3 at, double heading, uint64_t key)
{
    sunder_instance_desc descs[TOWER_BLOCKS];
    sunder_instance_id ids[TOWER_BLOCKS];
    describe_tower(sample, at, heading, descs);
    descs->key = key;
    assert_ok(sunder_world_add_bonded(test.context, sample->world, descs, TOWER_BLOCKS, 0.02, ids));
    for (uint32_t i = 0; i < TOWER_BLOCKS; i++) {
        dvec3 shown = sunder_world_get_instance(sample->world, ids[i])->transforms->position;
        assert_near(length(sub(shown, descs[i].transform.position)), 0, 1e-4);
    }
    return ids[0];
}

// Whether the world has the graph of these instances, so that a job has nothing to do.
static bool has_graph(const sample_world *sample, const sunder_instance_desc *descs, uint32_t count)
{
    sunder_job *job = NULL;
    bool done = false;
    assert_ok(sunder_world_begin_bonding(test.context, sample->world, descs, count, 0.02, &job));
    assert_ok(sunder_job_step(test.context, job, &done));
    sunder_job_destroy(job);
    return done;
}

TEST(a_job_gives_the_same_bits_as_adding_at_once)
{
    sample_world *samples[2] = {open_unpopulated(new_sample(SUNDER_LOG_NONE), false),
                                open_unpopulated(new_sample(SUNDER_LOG_NONE), false)};
    sunder_instance_desc descs[TOWER_BLOCKS];
    describe_tower(samples[0], splat(0), 0, descs);
    sunder_job *job = NULL;
    bool done = false, changed = false;
    assert_ok(sunder_world_begin_bonding(test.context, samples[0]->world, descs, TOWER_BLOCKS, 0.02, &job));
    while (!done) {
        assert_false(has_graph(samples[0], descs, TOWER_BLOCKS));
        assert_ok(sunder_job_step(test.context, job, &done));
    }
    assert_ok(sunder_job_apply(test.context, job, &changed));
    assert_true(changed && has_graph(samples[0], descs, TOWER_BLOCKS));
    assert_int_equal(sunder_world_next_instance(samples[0]->world, 0), 0);
    const sunder_structure *towers[2];
    for (int i = 0; i < 2; i++) {
        sunder_instance_id id = add_tower(samples[i], splat(0), 0, 1);
        towers[i] = sunder_world_get_instance(samples[i]->world, id)->structure;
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
    sample_world *sample = open_unpopulated(new_sample(SUNDER_LOG_NONE), false);
    sunder_instance_desc descs[TOWER_BLOCKS];
    random_stream rng = {1};
    sunder_instance_id id = add_tower(sample, splat(0), 0, 1);
    uint64_t hash = sunder_world_instance_hash(sample->world, id);
    for (int i = 0; i < 50; i++) {
        double x = random_between(&rng, -1e4, 1e4), heading = random_between(&rng, -7, 7);
        assert_ok(sunder_world_remove(test.context, sample->world, id));
        describe_tower(sample, D(x, 3.3, x / 7), heading, descs);
        assert_true(has_graph(sample, descs, TOWER_BLOCKS));
        id = add_tower(sample, D(x, 3.3, x / 7), heading, 1);
        assert_int_equal(sunder_world_instance_hash(sample->world, id), hash);
    }
    assert_false(has_graph(sample, descs, TOWER_BLOCKS - 1));
    descs[3].transform.position.y += 0.001;
    assert_false(has_graph(sample, descs, TOWER_BLOCKS));
}

TEST(a_job_keeps_a_single_instances_graph_and_outlasts_its_asset)
{
    sample_world *sample = open_unpopulated(new_sample(SUNDER_LOG_NONE), false);
    sunder_instance_desc desc = sunder_instance_desc_default(), other;
    sunder_job *jobs[2];
    bool changed = false;
    desc.asset = sample->assets[SAMPLE_WALL];
    other = desc;
    for (int i = 0; i < 2; i++)
        assert_ok(sunder_world_begin_bonding(test.context, sample->world, &desc, 1, 1, &jobs[i]));
    assert_ok(sunder_job_apply(test.context, jobs[0], &changed));
    for (int i = 0; i < 3; i++) {
        sunder_instance_id id = 0;
        other.transform.scale++;
        assert_ok(sunder_world_add_instance(test.context, sample->world, &other, &id));
        assert_ok(sunder_world_remove(test.context, sample->world, id));
    }
    assert_true(changed && has_graph(sample, &desc, 1) && has_graph(sample, &other, 1));
    other.transform.scale--;
    assert_false(has_graph(sample, &other, 1));
    assert_ok(sunder_world_remove(test.context, sample->world, desc.asset));
    assert_ok(sunder_job_apply(test.context, jobs[1], &changed));
    assert_false(changed);
    sunder_job_destroy(jobs[0]);
    sunder_job_destroy(jobs[1]);
    assert_refused(sunder_world_begin_bonding(test.context, sample->world, &desc, 1, 1, jobs),
                   SUNDER_INVALID_ARGUMENT, "asset");
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_samples)
