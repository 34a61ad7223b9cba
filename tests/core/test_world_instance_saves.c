// One building's snapshot: taken out and put back, and sent to followers as a state.
#include "stream_fixture.h"

#include "shared/cover.h"

// The samples' wall has jagged faces, which take long to split and to simulate.
static int set_up_plain_wall(void **state)
{
    int status = set_up_samples(state);
    shape_free(&test.model);
    add_box(-2, 0, -0.15, 2, 3, 0.15);
    sunder_mesh mesh = shape_mesh(&test.model);
    test.desc.chunk_count = 24;
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM;
    assert_ok(sunder_fracture(test.context, &mesh, 1, &test.desc, &test.breakable));
    return status;
}

static town open_plain_town_with(sample_world *sample, bool stress, double safety_factor)
{
    town place = open_town(sample);
    sunder_asset_desc desc = sunder_asset_desc_default();
    desc.breakable = test.breakable;
    desc.stress = stress;
    desc.safety_factor = safety_factor;
    desc.impact_chunks = 5;
    assert_ok(sunder_world_add_asset(test.context, sample->world, &desc, &sample->assets[SAMPLE_WALL]));
    return place;
}

static town open_plain_town(sample_world *sample)
{
    return open_plain_town_with(sample, true, 2);
}

static const sunder_instance_info *info_of(const town *place, uint32_t index)
{
    return sunder_world_get_instance(place->sample->world, place->walls[index]);
}

static bytes save_instance(const sunder_world *world, sunder_instance_id id)
{
    bytes saved = {.size = sunder_world_instance_snapshot_size(world, id)};
    saved.data = malloc(saved.size);
    assert_ok(sunder_world_save_instance(test.context, world, id, saved.data, saved.size));
    return saved;
}

static bytes save_wall(const town *place, uint32_t index)
{
    return save_instance(place->sample->world, place->walls[index]);
}

static sunder_result restore_wall(const town *place, uint32_t index, bytes saved)
{
    return sunder_world_restore_instance(test.context, place->sample->world, place->walls[index], saved.data,
                                         saved.size);
}

static void slice_wall(const town *place, uint32_t index, double height)
{
    sunder_blade blade =
        blade_at(sub(D(30.0 * index - 1.6, height, 0), place->sample->info->origin), D(0.1, 1, 0), 1.3);
    bool changed = false;
    assert_ok(
        sunder_world_slice(test.context, place->sample->world, place->walls[index], &blade, 0, &changed));
    assert_true(changed);
}

#define UNTIL_AT_REST (-1)

static void step_until_at_rest(sample_world *sample)
{
    for (int step = 0, still_steps = 0; still_steps < 10; step++) {
        step_sample(sample, 1);
        still_steps = sample->info->awake_count || sample->info->busy_count ? 0 : still_steps + 1;
        assert_true(step < 30 * 60);
    }
}

// Returns a town whose first wall has split chunks and debris, so many steps after the blast.
static town open_ruin(sunder_log_mode log, int steps)
{
    town place = open_plain_town(new_sample(log));
    load_wall(&place, 0, 0);
    slice_wall(&place, 0, 0.6);
    blast_wall(&place, 0, 1);
    if (steps == UNTIL_AT_REST)
        step_until_at_rest(place.sample);
    step_sample(place.sample, steps);
    return place;
}

static town open_intact(sample_world *sample)
{
    town place = open_plain_town(sample);
    load_wall(&place, 0, 0);
    return place;
}

// Sums up what a renderer would draw of the first wall and its children, in absolute coordinates.
typedef struct picture {
    uint32_t instances, triangles, chunks;
    dvec3 moment, mass_moment; // Of the chunks' centres, each counted once or by its mass.
} picture;

static picture picture_of(const town *place)
{
    sunder_world *world = place->sample->world;
    picture sum = {0};
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(world, id));) {
        const sunder_instance_info *info = sunder_world_get_instance(world, id);
        if (id != place->walls[0] && info->origin != place->walls[0])
            continue;
        const sunder_drawing_info *drawing = sunder_drawing_get_info(info->drawing);
        sum.instances++;
        for (uint32_t i = 0; i < drawing->draw_count; i++)
            sum.triangles += drawing->draws[i].index_count / 3;
        for (uint32_t i = 0; i < info->chunk_count; i++) {
            dvec3 at =
                transform_point(&info->transforms[i], sunder_breakable_get_chunk(info->breakable, i)->centre);
            double mass = info->transforms[i].scale * sunder_breakable_get_chunk(info->breakable, i)->mass;
            sum.mass_moment = add_scaled(sum.mass_moment, at, mass);
            sum.chunks += info->transforms[i].scale > 0;
            sum.moment =
                add_scaled(sum.moment, add(at, place->sample->info->origin), info->transforms[i].scale > 0);
        }
    }
    return sum;
}

static void assert_same_picture(picture a, picture b, double tolerance)
{
    assert_int_equal(a.instances, b.instances);
    assert_int_equal(a.triangles, b.triangles);
    assert_int_equal(a.chunks, b.chunks);
    assert_near(length(sub(a.moment, b.moment)), 0, tolerance);
}

static uint64_t wall_hash(const town *place, uint32_t index)
{
    return sunder_world_instance_hash(place->sample->world, place->walls[index]);
}

static uint32_t count_restored_events(const town *place)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < place->sample->info->event_count; i++)
        count += place->sample->info->events[i].kind == SUNDER_EVENT_INSTANCE_RESTORED &&
                 place->sample->info->events[i].instance == place->walls[0];
    return count;
}

TEST(a_ruin_comes_back_as_it_was_while_the_rest_runs_and_the_origin_shifts)
{
    town place = open_ruin(SUNDER_LOG_NONE, UNTIL_AT_REST);
    sunder_world *world = place.sample->world;
    picture before = picture_of(&place);
    uint64_t hash = wall_hash(&place, 0), key = info_of(&place, 0)->key;
    assert_true(before.instances > 1 && place.sample->info->asleep_count > 3);
    bytes saved = save_wall(&place, 0);
    unload_wall(&place, 0);
    load_wall(&place, 1, 0);
    blast_wall(&place, 1, 0);
    step_sample(place.sample, 20);
    uint64_t other_hash = wall_hash(&place, 1);
    uint32_t awake = place.sample->info->awake_count;

    assert_ok(sunder_world_shift_origin(test.context, world, D(64, 0, 8)));
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = place.sample->assets[SAMPLE_WALL];
    desc.transform.position = D(-64, 0, -8);
    assert_ok(sunder_world_add_instance(test.context, world, &desc, &place.walls[0]));
    assert_ok(restore_wall(&place, 0, saved));
    assert_int_equal(info_of(&place, 0)->key, key);
    assert_int_equal(info_of(&place, 0)->revision, 1);
    assert_int_equal(wall_hash(&place, 1), other_hash);
    assert_int_equal(place.sample->info->awake_count, awake);
    assert_same_picture(picture_of(&place), before, 1e-9);
    step_sample(place.sample, 1);
    assert_int_equal(count_restored_events(&place), 1);
    step_sample(place.sample, 30);
    assert_int_equal(wall_hash(&place, 0), hash);
    assert_same_picture(picture_of(&place), before, 0.02);
    slice_wall(&place, 0, 0.5);
    free(saved.data);
}

// Steps a town, and returns its first wall's momentum along Z.
static double measure_momentum(const town *place)
{
    step_sample(place->sample, 2);
    double before = picture_of(place).mass_moment.z;
    step_sample(place->sample, 3);
    return (picture_of(place).mass_moment.z - before) / (3 * place->sample->desc.step_seconds);
}

TEST(a_wall_that_was_about_to_be_thrown_or_is_in_the_air_keeps_its_momentum)
{
    for (int steps = 0; steps < 4; steps += 3) {
        town source = open_plain_town(new_sample(SUNDER_LOG_NONE)),
             target = open_plain_town(new_sample(SUNDER_LOG_NONE));
        sunder_instance_desc desc = sunder_instance_desc_default();
        desc.asset = source.sample->assets[SAMPLE_WALL];
        desc.transform.position.y = 20;
        desc.anchored = false;
        assert_ok(sunder_world_add_instance(test.context, source.sample->world, &desc, source.walls));
        desc.asset = target.sample->assets[SAMPLE_WALL];
        assert_ok(sunder_world_add_instance(test.context, target.sample->world, &desc, target.walls));
        sunder_damage hit = sunder_damage_default();
        hit.kind = SUNDER_DAMAGE_IMPACT;
        hit.chunk = SUNDER_NONE;
        hit.point = D(-1, 22, 0.15);
        hit.impulse = D(0, 0, -100);
        assert_ok(sunder_world_damage(test.context, source.sample->world, source.walls[0], &hit));
        step_sample(source.sample, steps);
        bytes saved = save_wall(&source, 0);
        assert_ok(restore_wall(&target, 0, saved));
        assert_close(measure_momentum(&target), -100, 0.05);
        free(saved.data);
    }
}

// The sum of the upward forces on a wall's anchored part, less that part's weight, as a fraction of the
// latter.
static double unbalanced_weight(const town *place)
{
    const sunder_structure *structure = info_of(place, 0)->structure;
    sunder_bond_state bond = sunder_bond_state_default();
    sunder_island part = sunder_island_default();
    double support = 0, weight = 0;
    for (uint32_t i = 0; sunder_structure_get_bond(structure, i, &bond); i++)
        support += bond.b == SUNDER_GROUND ? bond.force.y : 0;
    for (sunder_island_id id = 0; (id = sunder_structure_next_island(structure, id));)
        weight += sunder_structure_get_island(structure, id, &part) && part.anchored ? 9.81 * part.mass : 0;
    return support / weight - 1;
}

TEST(a_snapshot_fits_an_asset_with_other_stress_settings)
{
    town source = open_ruin(SUNDER_LOG_NONE, 2), target = source;
    // From stress to none, and from that to stress, and then to another safety factor.
    for (int i = 0; i < 3; i++) {
        bytes saved = save_wall(&target, 0);
        target = open_plain_town_with(new_sample(SUNDER_LOG_NONE), i > 0, 3 + i);
        load_wall(&target, 0, 0);
        assert_ok(restore_wall(&target, 0, saved));
        assert_int_equal(wall_hash(&target, 0), wall_hash(&source, 0));
        assert_same_picture(picture_of(&target), picture_of(&source), 1e-6);
        free(saved.data);
    }
    step_sample(target.sample, 2);
    assert_near(unbalanced_weight(&target), 0, 0.02);
}

TEST(a_load_that_the_game_gave_is_kept)
{
    town source = open_intact(new_sample(SUNDER_LOG_NONE)), target = open_intact(new_sample(SUNDER_LOG_NONE));
    double weight = 0;
    for (uint32_t i = 0; i < info_of(&source, 0)->chunk_count; i++)
        weight += 9.81 * sunder_breakable_get_chunk(info_of(&source, 0)->breakable, i)->mass;
    assert_ok(sunder_world_set_load(test.context, source.sample->world, source.walls[0], 1,
                                    D(0, -weight / 2, 0), D(0, 3, 0)));
    bytes saved = save_wall(&source, 0);
    assert_ok(restore_wall(&target, 0, saved));
    step_sample(target.sample, 12);
    assert_near(unbalanced_weight(&target), 0.5, 0.02);
    free(saved.data);
}

TEST(a_bad_snapshot_changes_nothing)
{
    town place = open_ruin(SUNDER_LOG_NONE, 2), follower = open_intact(new_sample(SUNDER_LOG_FOLLOW));
    sunder_world *world = place.sample->world;
    bytes saved = save_wall(&place, 0), before;
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.transform = sunder_transform_at(30, 0, 0);
    desc.transform.scale = 1.5;
    desc.asset = place.sample->assets[SAMPLE_WALL];
    assert_ok(sunder_world_add_instance(test.context, world, &desc, &place.walls[1]));
    desc.transform.position.x = 60;
    desc.asset = place.sample->assets[SAMPLE_BLOCK];
    assert_ok(sunder_world_add_instance(test.context, world, &desc, &place.walls[2]));
    before = save_sample(place.sample);
    assert_refused(restore_wall(&place, 1, saved), SUNDER_INVALID_DATA, "another model");
    assert_refused(restore_wall(&place, 2, saved), SUNDER_INVALID_DATA, "another model");
    assert_refused(restore_wall(&place, 0, before), SUNDER_INVALID_DATA, "instance snapshot");
    assert_refused(restore_wall(&follower, 0, saved), SUNDER_INVALID_ARGUMENT, "follows");
    assert_refused(restore_wall(&place, 0, (bytes){saved.data, saved.size - 1}), SUNDER_INVALID_DATA,
                   "cut off");
    assert_refused(
        sunder_world_save_instance(test.context, world, place.walls[0], saved.data, saved.size - 1),
        SUNDER_INVALID_ARGUMENT, "capacity");
    assert_int_equal(sunder_world_instance_snapshot_size(world, desc.asset), 0);
    bytes after = save_sample(place.sample);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.data, before.data, before.size);
    free(saved.data);
    free(before.data);
    free(after.data);
}

TEST(a_job_from_before_a_restore_changes_nothing_unless_it_is_on_another_building)
{
    town place = open_intact(new_sample(SUNDER_LOG_NONE));
    sunder_job *jobs[2];
    load_wall(&place, 1, 0);
    bytes saved = save_wall(&place, 0);
    for (uint32_t i = 0; i < 2; i++) {
        sunder_blade blade = blade_at(D(30.0 * i, 1, 0), D(0, 1, 0), 1.1);
        assert_ok(
            sunder_world_begin_slice(test.context, place.sample->world, place.walls[i], &blade, 0, &jobs[i]));
    }
    assert_ok(restore_wall(&place, 0, saved));
    for (uint32_t i = 0; i < 2; i++) {
        bool changed = false;
        assert_ok(sunder_job_apply(test.context, jobs[i], &changed));
        assert_int_equal(changed, i);
        sunder_job_destroy(jobs[i]);
    }
    free(saved.data);
}

TEST(what_lay_on_a_wall_falls_when_its_ruin_is_restored)
{
    town source = open_intact(new_sample(SUNDER_LOG_NONE)), target = open_intact(new_sample(SUNDER_LOG_NONE));
    sunder_world *world = target.sample->world;
    assert_ok(sunder_world_remove_chunks(test.context, source.sample->world, source.walls[0]));
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = target.sample->assets[SAMPLE_BLOCK];
    desc.transform.position.y = 3;
    desc.anchored = false;
    desc.asleep = true;
    assert_ok(sunder_world_add_instance(test.context, world, &desc, &target.walls[1]));
    step_sample(target.sample, 5);
    bytes saved = save_wall(&source, 0);
    assert_ok(restore_wall(&target, 0, saved));
    step_sample(target.sample, 30);
    assert_near(info_of(&target, 1)->transforms->position.y, 3 - 9.81 * 0.5 * 0.5 / 2, 0.1);
    free(saved.data);
}

LONG_TEST(bonded_and_carried_instances_are_restored_onto_themselves_in_a_fight)
{
    sample_world *server = open_populated(new_sample(SUNDER_LOG_WRITE)),
                 *client = open_populated(new_sample(SUNDER_LOG_FOLLOW));
    random_stream rng = {5};
    sunder_instance_id ids[5] = {0};
    for (uint32_t i = 0; i < COUNT_OF(ids); i++)
        ids[i] = sunder_world_next_instance(server->world, i ? ids[i - 1] : 0);
    assert_ok(sunder_world_blast(test.context, server->world, D(3, 1.8, 0.3), 0.5, 3, 0));
    assert_ok(sunder_world_blast(test.context, server->world, D(-5, 1.9, 0.3), 0.4, 3, 0));
    for (uint32_t round = 0; round < 10; round++) {
        attack_at_random(server, &rng);
        uint64_t hash = sunder_world_hash(server->world);
        bytes saved = save_instance(server->world, ids[round % 5]), log = {0};
        assert_ok(sunder_world_restore_instance(test.context, server->world, ids[round % 5], saved.data,
                                                saved.size));
        assert_int_equal(sunder_world_hash(server->world), hash);
        step_sample(server, 4);
        take_log(server, &log);
        assert_ok(sunder_world_follow_log(test.context, client->world, log.data, log.size));
        step_sample(client, 4);
        assert_int_equal(sunder_world_hash(client->world), sunder_world_hash(server->world));
        free(saved.data);
        free(log.data);
    }
}

static void follow_by_log(const town *server, const town *client, int steps)
{
    bytes log = {0};
    step_sample(server->sample, steps);
    take_log(server->sample, &log);
    if (log.size)
        assert_ok(sunder_world_follow_log(test.context, client->sample->world, log.data, log.size));
    step_sample(client->sample, steps);
    free(log.data);
}

// A snapshot from a world with a log has the ruin's history, and any other only its state.
static void check_restored_ruin_by_log(sunder_log_mode source_log)
{
    town source = open_ruin(source_log, UNTIL_AT_REST), server = open_intact(new_sample(SUNDER_LOG_WRITE));
    sample_world *follower = new_sample(SUNDER_LOG_FOLLOW);
    follower->backend = other_backend();
    town client = open_plain_town_with(follower, false, 2);
    load_wall(&client, 0, 0);
    bytes ruin = save_wall(&source, 0), whole = save_wall(&server, 0);
    picture intact = picture_of(&client);
    blast_wall(&server, 0, -1);
    follow_by_log(&server, &client, 5);

    assert_ok(restore_wall(&server, 0, ruin));
    follow_by_log(&server, &client, 1);
    assert_true(count_restored_events(&client) && info_of(&client, 0)->revision);
    for (uint32_t i = 0; i < follower->info->event_count; i++)
        assert_int_not_equal(follower->info->events[i].kind, SUNDER_EVENT_BOND_BROKEN);
    follow_by_log(&server, &client, 60);
    assert_same_cover(&server, &client, 0);
    if (source_log == SUNDER_LOG_NONE)
        assert_same_picture(picture_of(&client), picture_of(&server), 0.1);
    slice_wall(&server, 0, 0.5);
    follow_by_log(&server, &client, 2);
    assert_int_equal(wall_hash(&client, 0), wall_hash(&server, 0));

    assert_ok(restore_wall(&server, 0, whole));
    follow_by_log(&server, &client, 1);
    assert_int_equal(wall_hash(&client, 0), wall_hash(&server, 0));
    assert_same_picture(picture_of(&client), intact, 1e-9);
    assert_true(info_of(&client, 0)->is_fixed);
    free(ruin.data);
    free(whole.data);
}

TEST(a_follower_of_a_log_gets_a_restored_ruin_and_then_the_whole_wall_again)
{
    check_restored_ruin_by_log(SUNDER_LOG_NONE);
    check_restored_ruin_by_log(SUNDER_LOG_SERVE);
}

// Returns the bytes that the client was sent of the saved game.
static uint64_t check_restored_ruin_by_stream(sunder_log_mode source_log)
{
    town source = open_ruin(source_log, UNTIL_AT_REST),
         server = open_plain_town(new_sample(SUNDER_LOG_SERVE)),
         client = open_intact(new_sample(SUNDER_LOG_FOLLOW));
    // This split has yet to be filed when it is saved.
    slice_wall(&source, 0, 0.4);
    bytes game = save_sample(source.sample), ruin = save_wall(&source, 0);
    server.walls[0] = source.walls[0];
    assert_ok(sunder_world_restore(test.context, server.sample->world, game.data, game.size));
    connection *link = connect_worlds(server.sample, client.sample, NULL);
    run_until_quiet(link);
    assert_same_cover(&server, &client, 0);
    uint64_t sent_bytes = sunder_stream_get_info(link->streams[0])->sent_bytes;

    blast_wall(&server, 0, -1);
    step_connection(link, 20);
    unload_wall(&server, 0);
    step_connection(link, 5);
    load_wall(&server, 0, 0);
    assert_ok(restore_wall(&server, 0, ruin));
    slice_wall(&server, 0, 0.5);
    run_until_quiet(link);
    assert_same_cover(&server, &client, 0);
    assert_int_equal(picture_of(&client).triangles, picture_of(&server).triangles);
    free(game.data);
    free(ruin.data);
    return sent_bytes;
}

TEST(clients_get_the_ruins_of_a_saved_game_and_of_a_wall_that_the_server_streams_in)
{
    uint64_t as_state = check_restored_ruin_by_stream(SUNDER_LOG_NONE);
    assert_true(check_restored_ruin_by_stream(SUNDER_LOG_SERVE) < as_state / 2);
}

TEST(a_follower_that_joined_by_a_snapshot_can_stream_a_ruin_out_and_in)
{
    town server = open_ruin(SUNDER_LOG_WRITE, UNTIL_AT_REST),
         client = open_plain_town(new_sample(SUNDER_LOG_FOLLOW));
    bytes game = save_sample(server.sample);
    assert_ok(sunder_world_restore(test.context, client.sample->world, game.data, game.size));
    client.walls[0] = server.walls[0];
    unload_wall(&client, 0);
    load_wall(&client, 0, 0);
    follow_by_log(&server, &client, 2);
    assert_same_cover(&server, &client, 0);
    free(game.data);
}

RUN_ON_EACH_BACKEND(set_up_plain_wall, tear_down_streams)
