// Impacts that split chunks, and blades, in a world.
#include "world_fixture.h"

#include "measure.h"

#define FRAME (SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT | SUNDER_ANCHOR_BOTTOM | SUNDER_ANCHOR_TOP)

typedef struct chunk_counts {
    uint32_t instances, chunks;
    double volume, fixed_volume;
    uint64_t hash; // Of the chunks' positions.
} chunk_counts;

// Also asserts that a chunk is drawn exactly if it is in an island.
static chunk_counts count_drawn_chunks(void)
{
    chunk_counts sum = {0};
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(world_test.world, id));
         sum.instances++) {
        const sunder_instance_info *info = sunder_world_get_instance(world_test.world, id);
        for (uint32_t i = 0; i < info->chunk_count; i++) {
            const sunder_chunk *chunk = sunder_breakable_get_chunk(info->breakable, i);
            sunder_island body = sunder_island_default();
            double size = info->transforms[i].scale, volume = chunk->volume * size * size * size;
            assert_true(sunder_structure_get_island(
                            info->structure,
                            sunder_structure_island_of(info->structure, info->first_chunk + i),
                            &body) == (size > 0));
            sum.chunks += size > 0;
            sum.volume += volume;
            sum.fixed_volume += body.anchored ? volume : 0;
            sum.hash = mix_bits(sum.hash ^ hash_point(transform_point(&info->transforms[i], chunk->centre)));
        }
    }
    return sum;
}

// Adds a pane of 1.5 by 1.2 m and 6 mm thick, as one chunk that is anchored on all four edges.
static void add_pane(void)
{
    world_test.asset_desc.impact_chunks = 40;
    create_world();
    add_asset(D(-0.75, 1, -0.003), D(0.75, 2.2, 0.003), 1, FRAME, "glass");
    add_instance();
}

static void reset_fixture(void **state)
{
    tear_down_world(state);
    set_up_world(state);
}

// Returns whether there is a hole at `point`. It ignores debris, which may be falling past.
static bool is_open(dvec3 point, sunder_world_hit *hit)
{
    *hit = sunder_world_hit_default();
    return !sunder_world_cast_ray(world_test.world, add(point, D(0, 0, 0.2)), D(0, 0, -0.4),
                                  SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS), hit);
}

static sunder_damage bullet_at(dvec3 point)
{
    sunder_damage bullet = impact_at(point, D(0, 0, -3));
    bullet.duration = 5e-6;
    bullet.tag = 3;
    return bullet;
}

static bool slice(sunder_instance_id instance, dvec3 point, dvec3 normal, double speed)
{
    sunder_blade blade = {point, normal, .parting_speed = speed};
    bool changed = false;
    assert_ok(sunder_world_slice(test.context, world_test.world, instance, &blade, 8, &changed));
    return changed;
}

TEST(a_ball_goes_through_a_pane_anywhere_and_the_rim_stays)
{
    static const dvec3 SPOTS[] = {{0, 1.6, 0}, {-0.5, 1.3, 0}, {0.4, 1.9, 0}};
    for (const dvec3 *spot = SPOTS; spot < SPOTS + COUNT_OF(SPOTS); spot++) {
        reset_fixture(state);
        add_pane();
        sunder_prop_id ball =
            add_prop(SUNDER_MOTION_DYNAMIC, D(0.06, 0, 0), add(*spot, D(0, 0, 0.6)), D(0, 0, -25), 2);
        run_steps(30);
        assert_true(prop_state(ball).position.z < -2);
        chunk_counts after = count_drawn_chunks();
        assert_close(after.volume, 1.5 * 1.2 * 0.006, 1e-4);
        assert_true(after.fixed_volume > 0.5 * after.volume && after.fixed_volume < after.volume);
        sunder_world_hit hit;
        assert_true(is_open(*spot, &hit));
        for (int corner = 0; corner < 4; corner++) {
            assert_false(is_open(D(corner & 1 ? 0.7 : -0.7, corner & 2 ? 2.15 : 1.05, 0), &hit));
            assert_true(sunder_world_get_instance(world_test.world, hit.instance)->origin ==
                        world_test.instance);
        }
    }
}

TEST(a_body_as_small_as_a_bullet_goes_through_too)
{
    add_pane();
    sunder_prop_id shot =
        add_prop(SUNDER_MOTION_DYNAMIC, D(0.005, 0, 0), D(-0.55, 1.3, 2), D(0, 0, -400), 0.008);
    run_steps(12);
    assert_true(prop_state(shot).position.z < -2 && world_test.broken_bonds > 0);
}

TEST(a_bullet_cracks_a_pane_along_spokes_and_a_tap_does_not)
{
    world_test.asset_desc.impact_depth = 1;
    add_pane();
    sunder_damage bullet = bullet_at(D(0.3, 1.4, 0.003)), tap = impact_at(bullet.point, D(0, 0, -1));
    assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &tap));
    assert_int_equal(count_drawn_chunks().instances, 1);
    assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &bullet));
    run_steps(1);
    const sunder_world_event *event = world_test.info->events;
    assert_true(event->kind == SUNDER_EVENT_CHUNK_SPLIT && event->tag == 3);
    sunder_instance_id id = event->instance;
    const sunder_instance_info *shards = sunder_world_get_instance(world_test.world, id);
    assert_true(shards->origin == world_test.instance &&
                sunder_world_get_instance(world_test.world, world_test.instance)->transforms->scale == 0);
    assert_in_range(shards->chunk_count, 30, 50);

    // A spoke is a radial crack, so its normal is perpendicular to the direction of the impact point.
    double spokes = 0, all = 0;
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(shards->breakable, i)); i++) {
        all += bond->area;
        spokes += fabs(dot(to_dvec3(bond->normal), normalize(sub(bond->centroid, bullet.point)))) < 0.3
                      ? bond->area
                      : 0;
    }
    assert_true(spokes > 0.4 * all);
    run_steps(20);
    sunder_world_hit hit;
    for (int side = 0; side < 4; side++)
        assert_true(is_open(add(bullet.point, D(side & 1 ? 0.01 : -0.01, side & 2 ? 0.01 : -0.01, 0)), &hit));
    assert_true(count_drawn_chunks().fixed_volume > 0.5 * 1.5 * 1.2 * 0.006);
    uint32_t thrown = 0;
    shards = sunder_world_get_instance(world_test.world, id);
    for (uint32_t i = 0; i < shards->chunk_count; i++)
        thrown +=
            transform_point(&shards->transforms[i], sunder_breakable_get_chunk(shards->breakable, i)->centre)
                .z < -0.5;
    assert_true(thrown >= 3);

    // The pane's own id still takes hits, but the depth is used up, so they only make a hole.
    bullet.point = D(-0.5, 2, 0.003);
    bullet.chunk = 0;
    double before = count_drawn_chunks().fixed_volume;
    assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &bullet));
    run_steps(1);
    double lost = before - count_drawn_chunks().fixed_volume;
    assert_true(lost > 0 && lost < 0.1 * 0.1 * 0.006);
}

TEST(a_blast_splits_only_what_it_reaches_and_no_more_than_the_limit)
{
    for (uint32_t limit = 2; limit <= 50; limit += 48) {
        reset_fixture(state);
        world_test.asset_desc.impact_chunks = 8;
        world_test.desc.max_splits = limit;
        add_wall(40, "concrete");
        box reach = box_expand((box){{1, 2, 0}, {1, 2, 0}}, 0.6), boxes[60];
        uint32_t count = sunder_breakable_get_info(world_test.breakable)->chunk_count, split = 0;
        for (uint32_t i = 0; i < count; i++)
            boxes[i] = chunk_box(i);
        blast_at(D(1, 2, 0), 0.5, 6);
        for (uint32_t i = 0; i < count; i++) {
            bool gone =
                sunder_world_get_instance(world_test.world, world_test.instance)->transforms[i].scale == 0;
            assert_true(!gone || boxes_overlap(boxes[i], reach));
            split += gone;
        }
        assert_in_range(split, limit == 2 ? 2 : 3, limit == 2 ? 2 : 15);
        run_steps(30);
        sunder_world_hit hit;
        assert_true(limit == 2 || is_open(D(1, 2, 0), &hit));
        assert_close(count_drawn_chunks().volume, 3.6, 1e-4);
    }
}

TEST(a_prop_of_one_chunk_shatters_when_it_lands_hard)
{
    for (int hard = 0; hard < 2; hard++) {
        reset_fixture(state);
        world_test.asset_desc.impact_chunks = 10;
        world_test.asset_desc.impact_depth = 1;
        create_world();
        add_asset(D(-0.2, 0, -0.2), D(0.2, 0.4, 0.2), 1, 0, "ice");
        world_test.instance_desc.transform =
            (transform){{0, hard ? 6 : 0.05, 0}, unit_quat(D(0.1, 0, hard * 0.2), 1), 1};
        add_instance();
        run_steps(90);
        assert_true(hard ? world_test.broken_bonds > 0 && count_drawn_chunks().instances == 2
                         : count_drawn_chunks().instances == 1);
        assert_close(count_drawn_chunks().volume, 0.064, 1e-4);
    }
}

TEST(a_hierarchy_breaks_into_its_baked_children)
{
    test.desc.depth = 3;
    test.desc.children_per_chunk = 4;
    add_wall(4, "concrete");
    sunder_world_hit hit;
    assert_false(is_open(D(1, 2, 0), &hit));
    const sunder_breakable *baked = sunder_breakable_get_children(world_test.breakable, hit.chunk);
    sunder_damage impact = impact_at(hit.point, D(0, 0, -500));
    impact.duration = 1e-4;
    impact.local = true;
    assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &impact));
    run_steps(1);
    const sunder_breakable *second =
        sunder_world_get_instance(world_test.world, world_test.info->events[1].instance)->breakable;
    assert_ptr_equal(
        sunder_world_get_instance(world_test.world, world_test.info->events[0].instance)->breakable, baked);
    uint32_t matches = 0;
    for (uint32_t i = 0; sunder_breakable_get_chunk(baked, i); i++)
        matches += sunder_breakable_get_children(baked, i) == second;
    assert_true(matches == 1 && count_drawn_chunks().instances == 3 && world_test.broken_bonds > 0);
    assert_close(count_drawn_chunks().volume, 3.6, 1e-4);
}

TEST(the_halves_of_a_rotated_and_scaled_prop_separate_at_the_parting_speed)
{
    create_world();
    add_asset(D(-0.5, -0.5, -0.5), D(0.5, 0.5, 0.5), 1, 0, "wood");
    world_test.instance_desc.transform = (transform){{3, 50, 0}, unit_quat(D(0.3, 0.5, 0.1), 1), 2};
    add_instance();
    assert_false(slice(0, D(5, 0, 0), D(1, 0, 0), 3));
    assert_int_equal(
        sunder_drawing_get_info(sunder_world_get_instance(world_test.world, world_test.instance)->drawing)
            ->version,
        0);
    assert_refused(sunder_world_slice(test.context, world_test.world, 0, &(sunder_blade){0}, 0, NULL),
                   SUNDER_INVALID_ARGUMENT, "normal is zero");
    assert_true(slice(0, D(3, 50, 0), D(1, 0, 0), 3));
    run_steps(1);
    sunder_instance_id halves = world_test.info->events->instance;
    double before[2];
    for (int step = 0; step < 2; step++) {
        const sunder_instance_info *info = sunder_world_get_instance(world_test.world, halves);
        for (uint32_t i = 0; i < 2; i++) {
            const sunder_chunk *half = sunder_breakable_get_chunk(info->breakable, i);
            double x = transform_point(&info->transforms[i], half->centre).x;
            assert_close(half->volume, 0.5, 1e-5);
            if (step)
                assert_near(x - before[i], before[i] > 3 ? 1.5 : -1.5, 0.02);
            before[i] = x;
        }
        run_steps(30);
    }
}

TEST(a_sliced_wall_keeps_its_foot_and_scenery_is_cut_too)
{
    world_test.desc.solid_mass = DBL_MAX;
    world_test.desc.retire_seconds = 0.1;
    add_wall(12, "concrete");
    uint32_t hidden = 0;
    assert_true(slice(world_test.instance, D(0, 2.5, 0), D(0, 1, 0), 0));
    const sunder_drawing_info *drawn =
        sunder_drawing_get_info(sunder_world_get_instance(world_test.world, world_test.instance)->drawing);
    for (uint32_t i = 0; i < drawn->draw_count; i++)
        hidden += drawn->draws[i].render_material == SUNDER_INTERIOR ? drawn->draws[i].index_count : 0;
    assert_true(hidden > 0);
    run_steps(150);
    assert_true(world_test.info->scenery_count == 1 &&
                world_test.info->awake_count + world_test.info->asleep_count == 0);
    assert_close(count_drawn_chunks().fixed_volume, 4 * 2.5 * 0.3, 1e-4);

    sunder_blade blade = {{0, 2.9, 0}, {1, 0, 0}, .radius = 0.46, .parting_speed = 1};
    assert_ok(sunder_world_slice(test.context, world_test.world, 0, &blade, 0, NULL));
    run_steps(1);
    assert_int_equal(world_test.info->awake_count, 2);
    assert_close(count_drawn_chunks().volume, 3.6, 1e-4);
}

TEST(bonded_instances_are_cut_as_one_and_their_joint_holds)
{
    create_world();
    add_asset(D(0, 0, 0), D(2, 2, 0.5), 1, SUNDER_ANCHOR_BOTTOM, "stone");
    // The second is half as large, stands across the end of the first, and hangs from it.
    sunder_instance_desc descs[2] = {world_test.instance_desc, world_test.instance_desc};
    descs[1].transform = (transform){{2, 0.5, 0.75}, unit_quat(D(0, 1, 0), 1), 0.5};
    descs[1].anchored = false;
    assert_ok(sunder_world_add_bonded(test.context, world_test.world, descs, 2, 0.01, NULL));
    assert_true(slice(0, D(0, 1.25, 0), D(0, 1, 0), 0));
    run_steps(1);
    assert_true(world_test.info->awake_count == 1 && count_drawn_chunks().instances == 4);
    assert_close(count_drawn_chunks().fixed_volume, 2 * 1.25 * 0.5 + 1 * 0.75 * 0.25, 1e-5);
}

TEST(pieces_are_cut_again_and_again_and_are_freed_when_they_go)
{
    world_test.desc.afterlife = SUNDER_AFTERLIFE_REMOVE;
    world_test.desc.max_fall = 5;
    create_world();
    add_asset(D(-1, -1, -1), D(1, 1, 1), 3, 0, "wood");
    world_test.instance_desc.transform.position = D(500, 0, 0);
    add_instance();
    random_stream rng = {4};
    for (int cut = 0; cut < 8; cut++) {
        dvec3 normal = {random_between(&rng, -1, 1), 0.3, 0};
        normal.z = random_between(&rng, -1, 1);
        assert_true(slice(0, D(500 + random_between(&rng, -0.5, 0.5), 0, 0), normal, 0.2));
        run_steps(cut % 2);
        assert_close(count_drawn_chunks().volume, 8, 1e-4);
    }
    assert_true(world_test.info->awake_count > 20);
    run_steps(120);
    assert_true(count_drawn_chunks().instances == 1 && count_drawn_chunks().chunks == 0);
    const sunder_structure *structure =
        sunder_world_get_instance(world_test.world, world_test.instance)->structure;
    for (uint32_t i = 0; sunder_structure_get_split(structure, i); i++)
        assert_null(sunder_structure_get_split(structure, i)->pieces);
}

static void finish_job(sunder_job *job, bool expected)
{
    sunder_context *worker = NULL;
    bool changed = !expected;
    uint64_t before = count_drawn_chunks().hash;
    assert_ok(sunder_context_create(NULL, &worker));
    assert_ok(sunder_job_run(worker, job));
    sunder_context_destroy(worker);
    assert_true(count_drawn_chunks().hash == before);
    assert_ok(sunder_job_apply(test.context, job, &changed));
    assert_true(changed == expected);
    sunder_job_destroy(job);
}

TEST(jobs_give_the_same_bits_as_the_direct_calls)
{
    uint64_t hashes[2];
    sunder_damage bullet = bullet_at(D(0.3, 1.4, 0.003));
    sunder_blade blade = {{0, 1.8, 0}, {0.2, 1, 0}, .parting_speed = 1};
    sunder_job *job = NULL, *stale = NULL;
    for (int staged = 0; staged < 2; staged++) {
        reset_fixture(state);
        add_pane();
        assert_ok(sunder_world_begin_slice(test.context, world_test.world, 0, &blade, 0, &stale));
        if (staged) {
            assert_ok(sunder_world_begin_impact(test.context, world_test.world, world_test.instance, &bullet,
                                                &job));
            finish_job(job, true);
            assert_ok(sunder_world_begin_slice(test.context, world_test.world, 0, &blade, 0, &job));
            finish_job(job, true);
        } else {
            assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &bullet));
            assert_ok(sunder_world_slice(test.context, world_test.world, 0, &blade, 0, NULL));
        }
        finish_job(stale, false);
        hashes[staged] = count_drawn_chunks().hash;
    }
    assert_true(hashes[0] == hashes[1]);
    blade.normal = D(1, 0, 0);
    assert_ok(sunder_world_begin_slice(test.context, world_test.world, 0, &blade, 0, &job));
    assert_ok(sunder_world_remove(test.context, world_test.world, world_test.instance));
    finish_job(job, false);
    assert_int_equal(count_drawn_chunks().instances, 0);
}

TEST(a_slice_that_runs_out_of_memory_changes_nothing)
{
    tally counts = {0};
    sunder_context *plain_context = test.context;
    test.context = tallied_context(&counts);
    create_world();
    add_asset(D(0, 0, 0), D(1, 1, 1), 1, SUNDER_ANCHOR_BOTTOM, "wood");
    add_instance();
    world_test.instance_desc.transform.position.x = 2;
    add_instance();
    uint64_t before = count_drawn_chunks().hash;
    sunder_blade blade = {{0, 0.25, 0}, .normal = {0, 1, 0}};
    for (size_t failing = 1;; failing++) {
        counts.failing_call = counts.calls + failing;
        if (sunder_world_slice(test.context, world_test.world, 0, &blade, 0, NULL) == SUNDER_OK)
            break;
        assert_true(count_drawn_chunks().hash == before);
    }
    counts.failing_call = 0;
    run_steps(1);
    assert_int_equal(world_test.info->awake_count, 2);
    assert_close(count_drawn_chunks().fixed_volume, 0.5, 1e-5);
    sunder_world_destroy(world_test.world);
    sunder_breakable_destroy(world_test.breakables[--world_test.breakable_count]);
    sunder_context_destroy(test.context);
    world_test.world = NULL;
    test.context = plain_context;
    assert_int_equal(counts.bytes, 0);
}

RUN_ON_EACH_BACKEND(set_up_world, tear_down_world)
