// Shifts of the origin: nothing shows, precision is kept, and peers may each have their own.
#include "stream_fixture.h"

#undef PHYSICS
#include "world/core/core.h"

#define FAR_AWAY D(10000.3, 20.7, -9000.9)

static dvec3 to_local(const sample_world *sample, dvec3 absolute)
{
    return sub(absolute, sample->info->origin);
}

static void shift_by(sample_world *sample, dvec3 offset)
{
    assert_ok(sunder_world_shift_origin(test.context, sample->world, offset));
}

static void shift_fixture(dvec3 offset)
{
    assert_ok(sunder_world_shift_origin(test.context, world_test.world, offset));
}

static void assert_close_to(dvec3 actual, dvec3 expected, double tolerance)
{
    assert_near(length(sub(actual, expected)), 0, tolerance);
}

// Ground and a wall at an absolute place.
static town build_at(sample_world *sample, dvec3 place)
{
    town built = {.sample = sample};
    sunder_prop_desc ground = sunder_prop_desc_default();
    ground.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(40, 1, 40)};
    ground.motion = SUNDER_MOTION_STATIC;
    ground.transform.position = to_local(sample, add(place, D(0, -1, 0)));
    assert_ok(sunder_world_add_prop(test.context, sample->world, &ground, NULL));
    sunder_instance_desc wall = sunder_instance_desc_default();
    wall.asset = sample->assets[SAMPLE_WALL];
    wall.transform.position = to_local(sample, place);
    assert_ok(sunder_world_add_instance(test.context, sample->world, &wall, built.walls));
    return built;
}

static sample_world *open_empty(sunder_log_mode log)
{
    sample_world *sample = new_sample(log);
    // A split's seed comes from the last bits of its point.
    sample->desc.max_splits = 0;
    open_unpopulated(sample, false);
    for (uint32_t i = 0; i < CHARACTER_COUNT; i++)
        assert_ok(sunder_world_remove(test.context, sample->world, sample->character_ids[i]));
    return sample;
}

static void blast_place(sample_world *sample, dvec3 place)
{
    dvec3 centre = add(to_local(sample, place), D(0, 2.375, -0.25));
    assert_ok(sunder_world_blast(test.context, sample->world, centre, 0.8, 4, 0));
}

// Where things are drawn, in absolute coordinates.
typedef struct picture {
    dvec3 points[2048];
    uint32_t count;
} picture;

static void add_point(picture *seen, dvec3 point)
{
    assert_true(seen->count < COUNT_OF(seen->points));
    seen->points[seen->count++] = point;
}

static void take_picture(const sample_world *sample, dvec3 centre, picture *seen)
{
    seen->count = 0;
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(sample->world, id));) {
        const sunder_instance_info *info = sunder_world_get_instance(sample->world, id);
        for (uint32_t i = 0; i < info->chunk_count; i++)
            if (info->transforms[i].scale > 0)
                add_point(seen, transform_point(&info->transforms[i],
                                                sunder_breakable_get_chunk(info->breakable, i)->centre));
    }
    for (uint32_t i = 0; sunder_world_get_limb(sample->world, i); i++)
        add_point(seen, sunder_world_get_limb(sample->world, i)->transform.position);
    for (uint32_t i = 0; i < CHARACTER_COUNT; i++) {
        const sunder_character_view *view =
            sunder_world_get_character(sample->world, sample->character_ids[i]);
        if (view)
            add_point(seen, transform_point(&view->transform, load3((const float *)view->matrices + 12)));
    }
    if (sample->surface)
        add_point(seen, sunder_surface_get_info(sample->surface)->transform.position);
    for (uint32_t i = 0; i < seen->count; i++)
        seen->points[i] = add(seen->points[i], sub(sample->info->origin, centre));
}

static double picture_difference(const picture *a, const picture *b)
{
    double furthest = 0;
    assert_int_equal(a->count, b->count);
    for (uint32_t i = 0; i < a->count; i++)
        furthest = maximum(furthest, length(sub(a->points[i], b->points[i])));
    return furthest;
}

static picture before, after;

// How far a kinematic crate travels in a second at 2 cm/s.
static double slow_slide(sample_world *sample, dvec3 place)
{
    sunder_prop_desc crate = sunder_prop_desc_default();
    sunder_prop_id id = 0;
    crate.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(0.5, 0.5, 0.5)};
    crate.motion = SUNDER_MOTION_KINEMATIC;
    crate.transform.position = to_local(sample, add(place, D(0, 9, 9)));
    crate.velocity = D(0.02, 0, 0);
    assert_ok(sunder_world_add_prop(test.context, sample->world, &crate, &id));
    step_sample(sample, 60);
    sunder_transform end;
    sunder_world_get_prop(sample->world, id, &end);
    return end.position.x - crate.transform.position.x;
}

LONG_TEST(a_collapse_far_away_is_like_one_at_the_origin_once_that_is_shifted)
{
    double differences[3], slides[3];
    uint32_t broken[3];
    // At the origin; built far away and then shifted to; and left far away.
    for (int run = 0; run < 3; run++) {
        dvec3 place = run ? FAR_AWAY : splat(0);
        sample_world *sample = open_empty(SUNDER_LOG_NONE);
        town built = build_at(sample, place);
        if (run == 1)
            shift_by(sample, place);
        blast_place(sample, place);
        step_sample(sample, 20);
        take_picture(sample, place, run ? &after : &before);
        differences[run] = run ? picture_difference(&before, &after) : 0;
        broken[run] =
            sunder_structure_get_info(sunder_world_get_instance(sample->world, built.walls[0])->structure)
                ->broken_count;
        slides[run] = slow_slide(sample, place);
    }
    print_message("Shifted, chunks are %.2g m off and a slide is %.4f m; unshifted, %.2g m and %.4f m.\n",
                  differences[1], slides[1], differences[2], slides[2]);
    assert_true(broken[0] > 10 && broken[0] == broken[1]);
    assert_near(differences[1], 0, 1e-3);
    assert_near(slides[1], 0.02, 5e-4);
}

LONG_TEST(a_fight_that_is_shifted_goes_on_as_its_twin_does)
{
    sample_world *twins[2];
    for (int i = 0; i < 2; i++) {
        twins[i] = new_sample(SUNDER_LOG_NONE);
        twins[i]->has_snow = true;
        open_populated(twins[i]);
        random_stream rng = {5};
        assert_ok(sunder_character_sever(test.context, twins[i]->characters[0], "upperarm.r", NULL, NULL));
        assert_ok(sunder_world_set_ragdoll(test.context, twins[i]->world, twins[i]->character_ids[1], true));
        for (int k = 0; k < 8; k++) {
            attack_at_random(twins[i], &rng);
            step_sample(twins[i], 3);
        }
        blast_place(twins[i], splat(0));
        sunder_world_interpolate(twins[i]->world, 0.4);
    }
    const dvec3 offset = D(17.3, -4.1, 9.7);
    take_picture(twins[1], splat(0), &before);
    shift_by(twins[1], offset);
    take_picture(twins[1], splat(0), &after);
    assert_near(picture_difference(&before, &after), 0, 1e-6);
    for (uint32_t i = 0; i < twins[0]->info->event_count; i++)
        assert_close_to(add(twins[1]->info->events[i].position, offset), twins[0]->info->events[i].position,
                        1e-9);
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < 2; i++) {
            step_sample(twins[i], 1);
            take_picture(twins[i], splat(0), i ? &after : &before);
        }
        // Bullet solves contacts in the order of its broad phase, which a shift changes.
        assert_near(picture_difference(&before, &after), 0,
                    strcmp(world_test.backend, "bullet") == 0 ? 0.03 : 1e-3);
        assert_int_equal(sunder_world_hash(twins[0]->world), sunder_world_hash(twins[1]->world));
    }
}

LONG_TEST(rubble_sleeps_through_far_shifts_and_does_not_creep)
{
    for (int teleports = 0; teleports < 2; teleports++) {
        sample_world *sample = open_empty(SUNDER_LOG_NONE);
        if (teleports)
            sample->world->physics.shift_origin = NULL;
        build_at(sample, splat(0));
        blast_place(sample, splat(0));
        for (int step = 0; step < 10 || sample->info->awake_count || sample->info->busy_count; step++) {
            step_sample(sample, 1);
            assert_true(step < 3600);
        }
        sunder_world_hit hits[2] = {0};
        assert_true(sunder_world_cast_ray(sample->world, D(1.5, 0.5, 0.3), D(0, 0, -1), 0, &hits[0]));
        take_picture(sample, splat(0), &before);
        random_stream rng = {3};
        for (int round = 0; round < 30; round++) {
            shift_by(sample,
                     to_local(sample, scale(FAR_AWAY, round == 29 ? 0 : random_between(&rng, -1, 1))));
            step_sample(sample, 1);
            assert_int_equal(sample->info->awake_count + sample->info->event_count, 0);
        }
        take_picture(sample, splat(0), &after);
        assert_near(picture_difference(&before, &after), 0, 1e-9);
        assert_true(sunder_world_cast_ray(sample->world, D(1.5, 0.5, 0.3), D(0, 0, -1), 0, &hits[1]));
        assert_close_to(hits[1].point, hits[0].point, 1e-5);
    }
}

TEST(the_depth_at_which_debris_is_removed_is_absolute)
{
    sample_world *sample = open_empty(SUNDER_LOG_NONE);
    build_at(sample, splat(0));
    shift_by(sample, D(0, 10500, 0));
    blast_place(sample, splat(0));
    step_sample(sample, 5);
    assert_true(sample->info->awake_count > 3);
    assert_refused(sunder_world_shift_origin(test.context, sample->world, D(2e9, 0, 0)),
                   SUNDER_INVALID_ARGUMENT, "within 1e9 m");
    assert_close_to(sample->info->origin, D(0, 10500, 0), 0);
}

LONG_TEST(a_slice_that_began_before_a_shift_cuts_the_same_place)
{
    const dvec3 offset = D(300, 5, -40);
    sunder_character_event events[2];
    sample_world *twins[2];
    for (int i = 0; i < 2; i++) {
        sample_world *sample = twins[i] = open_populated(new_sample(SUNDER_LOG_NONE));
        sunder_blade blade = sunder_blade_default();
        sunder_job *job = NULL;
        blade.point = D(-1, 1.2, -1);
        blade.normal = D(0, 1, 0);
        blade.radius = 1.5;
        assert_ok(sunder_world_begin_slice(test.context, sample->world, 0, &blade, 0, &job));
        shift_by(sample, scale(offset, i));
        for (bool done = false; !done;)
            assert_ok(sunder_job_step(test.context, job, &done));
        assert_ok(sunder_job_apply(test.context, job, NULL));
        sunder_job_destroy(job);
        shift_by(sample, scale(offset, i));
        assert_int_equal(sunder_character_take_events(sample->characters[0], &events[i], 1), 1);
        take_picture(sample, splat(0), i ? &after : &before);
    }
    assert_close_to(add_scaled(events[1].position, offset, 2), events[0].position, 1e-6);
    assert_close_to(add_scaled(events[1].limb->transform.position, offset, 2),
                    events[0].limb->transform.position, 1e-6);
    assert_near(picture_difference(&before, &after), 0, 1e-6);
    assert_same_damage(twins[0], twins[1]);
}

LONG_TEST(a_snapshot_opens_in_the_same_absolute_place_under_another_origin)
{
    sample_world *saver = new_sample(SUNDER_LOG_NONE), *loader = new_sample(SUNDER_LOG_NONE);
    saver->has_snow = loader->has_snow = true;
    open_populated(saver);
    assert_ok(sunder_character_sever(test.context, saver->characters[0], "upperarm.r", NULL, NULL));
    assert_ok(sunder_world_set_ragdoll(test.context, saver->world, saver->character_ids[1], true));
    step_sample(saver, 10);
    blast_place(saver, splat(0));
    shift_by(saver, D(-20.1, 3, 7));
    shift_by(open_unpopulated(loader, false), D(31.7, 0, -5));
    bytes saved = save_sample(saver);
    assert_ok(sunder_world_restore(test.context, loader->world, saved.data, saved.size));
    free(saved.data);
    assert_close_to(loader->info->origin, D(31.7, 0, -5), 0);
    for (int steps = 0; steps < 2; steps++) {
        step_sample(saver, steps);
        step_sample(loader, steps);
        take_picture(saver, splat(0), &before);
        take_picture(loader, splat(0), &after);
        assert_near(picture_difference(&before, &after), 0, steps ? 0.02 : 1e-4);
        assert_int_equal(saver->info->awake_count, loader->info->awake_count);
    }
}

static void assert_events_near(const sample_world *client, dvec3 place, uint32_t *kinds)
{
    for (uint32_t i = 0; i < client->info->event_count; i++) {
        assert_close_to(client->info->events[i].position, to_local(client, place), 30);
        *kinds |= 1u << client->info->events[i].kind;
    }
}

LONG_TEST(a_server_and_its_clients_agree_whatever_their_origins)
{
    town peers[3];
    for (int i = 0; i < 3; i++) {
        sample_world *sample = new_sample(i ? SUNDER_LOG_FOLLOW : SUNDER_LOG_WRITE);
        sample->backend = i == 1 ? other_backend() : sample->backend;
        shift_by(open_unpopulated(sample, false), add_scaled(FAR_AWAY, D(70.1, 3, -40.7), i - 0.5));
        peers[i] = build_at(sample, FAR_AWAY);
        for (uint32_t k = 0; k < CHARACTER_COUNT; k++) {
            transform pose = translation(to_local(sample, add(FAR_AWAY, D(3 + k, 0, 0))));
            const sunder_character_view *view =
                sunder_world_get_character(sample->world, sample->character_ids[k]);
            sunder_matrix matrices[64];
            memcpy(matrices, view->matrices,
                   sizeof *matrices *
                       sunder_skeleton_get_info(INFO(garment_part(GARMENT_BODY))->skeleton)->bone_count);
            assert_ok(sunder_world_pose_character(test.context, sample->world, sample->character_ids[k],
                                                  &pose, matrices, true));
        }
    }
    sample_world *server = peers[0].sample;
    connection *link = connect_worlds(server, peers[2].sample, NULL);
    uint32_t kinds[3] = {0};
    for (int step = 0, quiet = 0; quiet < 90; step++) {
        dvec3 place = to_local(server, FAR_AWAY);
        sunder_shot shot = sunder_shot_default();
        sunder_blade blade = sunder_blade_default();
        shot.from = add(place, D(1.5, 0.5, 4));
        shot.to = add(place, D(1.5, 0.5, -4));
        blade.point = add(place, D(3, 1.2, 0));
        blade.normal = D(0.1, 1, 0);
        blade.radius = 0.6f;
        if (step == 30) {
            assert_ok(sunder_world_bullet(test.context, server->world, &shot));
            assert_ok(sunder_world_slice(test.context, server->world, 0, &blade, 0, NULL));
            assert_ok(sunder_world_explode(test.context, server->world, add(place, D(-1.5, 2, 0.4)), 0.1, 0));
            blast_place(server, FAR_AWAY);
        }
        if (step % 20 == 0 && step < 130)
            shift_by(peers[step / 20 % 3].sample, D(-11.3, 1, 23.9));
        bytes log = {0};
        step_connection(link, 1);
        take_log(server, &log);
        assert_ok(sunder_world_follow_log(test.context, peers[1].sample->world, log.data, log.size));
        free(log.data);
        step_sample(peers[1].sample, 1);
        for (int i = 1; i < 3; i++)
            assert_events_near(peers[i].sample, FAR_AWAY, &kinds[i]);
        quiet = step < 40 || server->info->awake_count ? 0 : quiet + 1;
        assert_true(step < 3600);
    }
    assert_non_null(sunder_world_get_limb(server->world, 0));
    for (int i = 1; i < 3; i++) {
        assert_true(kinds[i] >> SUNDER_EVENT_BULLET_HIT & kinds[i] >> SUNDER_EVENT_EXPLOSION & 1);
        assert_same_cover(&peers[0], &peers[i], 0);
        assert_int_equal(sunder_world_hash(server->world), sunder_world_hash(peers[i].sample->world));
    }
}

LONG_TEST(a_swinging_cape_swings_on)
{
    create_world();
    const sunder_part *part = merge_parts(&(sunder_merge_desc){.clips = true, .physics = true, .cloth = true},
                                          garment_part(GARMENT_BODY), garment_part(GARMENT_CAPE), NULL);
    static sunder_vec3 ends[2][1024];
    uint32_t count = INFO(part)->cloth_vertex_count;
    assert_true(count <= COUNT_OF(ends[0]));
    for (int shifts = 0; shifts < 2; shifts++) {
        sunder_world_character_desc desc = sunder_world_character_desc_default();
        sunder_character_id id = 0;
        desc.part = part;
        desc.transform = (transform){D(0, 3, 0), unit_quat(D(-1, 0, 0), 1), 1};
        assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
        run_steps(10);
        shift_fixture(D(20 * shifts, 0, 0));
        run_steps(5);
        memcpy(ends[shifts], sunder_world_get_character(world_test.world, id)->cloth_positions,
               count * sizeof **ends);
        assert_ok(sunder_world_remove(test.context, world_test.world, id));
    }
    for (uint32_t i = 0; i < count; i++)
        assert_close_to(to_dvec3(ends[0][i]), to_dvec3(ends[1][i]), 0.005);
}

TEST(a_track_goes_on_across_a_shift_without_a_streak)
{
    sample_world *sample = new_sample(SUNDER_LOG_NONE);
    sample->has_snow = true;
    open_unpopulated(sample, false);
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    sunder_deformer *ball = NULL;
    desc.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_SPHERE, .radius = 0.2f};
    assert_ok(sunder_deformer_create(test.context, &desc, &ball));
    for (int i = 0; i < 2; i++) {
        transform pose = translation(to_local(sample, D(3 + 0.8 * i, 0.2, 3)));
        assert_ok(sunder_snow_press(test.context, sample->snow, ball, &pose, false, NULL));
        shift_by(sample, D(0, 0, 1));
    }
    sunder_deformer_destroy(ball);
    const dvec3 points[] = {{3.4, 0.1, 3}, {3, 0.1, 4}, {3.4, 0.1, 3.6}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        sunder_snow_sample found = sunder_snow_sample_default();
        assert_true(sunder_snow_get_sample(sample->snow, to_local(sample, points[i]), 1, &found));
        assert_near(found.point.y, i ? 0.2 : 0, 0.03);
    }
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_streams)
