// Creates and destroys a world, and runs the phases of a step in order; see step_world().
#include "world/debris/debris.h"
#include "world/replay/streams.h"
#include "world/snow/snow.h"
#include "world/structures/prediction.h"

// Resting loads change slowly, and each change costs a stress solve.
#define STEPS_BETWEEN_LOAD_UPDATES 6
#define STEPS_BETWEEN_SLEEP_CHECKS (5 * STEPS_BETWEEN_LOAD_UPDATES)

sunder_physics_desc sunder_physics_desc_default(void)
{
    return (sunder_physics_desc){.gravity = {0, -9.81f, 0}, .max_bodies = 16384, .moving_layer = 1};
}

sunder_world_desc sunder_world_desc_default(void)
{
    return (sunder_world_desc){.step_seconds = 1.0 / 60,
                               .max_steps = 4,
                               .stress_budget = 1000,
                               .impact_speed = 1,
                               .max_splits = 8,
                               .retire_seconds = 10,
                               .fade_seconds = 1,
                               .max_awake = 2000,
                               .max_pieces = 8000,
                               .max_fall = 1e4,
                               .max_limbs = 256,
                               .limb_bytes = 32 << 20,
                               .solid_mass = 1,
                               .motion_bytes_per_second = 32000,
                               .max_backlog_bytes = 64 << 20,
                               .max_cut_bytes = 512 << 20};
}

static sunder_result check_world_desc(sunder_context *context, const sunder_world_desc *desc)
{
    REQUIRE(context, desc->physics,
            "physics is NULL; make one with sunder_jolt_create() or sunder_bullet_create()");
    REQUIRE(context, desc->step_seconds >= 1e-5 && desc->step_seconds <= 1,
            "step_seconds is %g; it must be from 0.00001 to 1", desc->step_seconds);
    REQUIRE(context, desc->max_limbs && desc->limb_bytes, "max_limbs or limb_bytes is 0");
    REQUIRE(context, desc->max_steps, "max_steps is 0");
    REQUIRE(context, is_positive(desc->impact_speed) && is_positive(desc->fade_seconds) && desc->max_fall > 0,
            "impact_speed, fade_seconds and max_fall must be above 0");
    REQUIRE(context, desc->retire_seconds >= 0, "retire_seconds is %g; it must not be negative",
            desc->retire_seconds);
    REQUIRE(context, desc->solid_mass >= 0, "solid_mass is %g; it must not be negative", desc->solid_mass);
    REQUIRE(context, desc->afterlife <= SUNDER_AFTERLIFE_REMOVE,
            "afterlife is %u, which is not a sunder_afterlife", desc->afterlife);
    REQUIRE(context, desc->log <= SUNDER_LOG_SERVE, "log is %u, which is not a sunder_log_mode", desc->log);
    REQUIRE(context, desc->profiles || !desc->profile_count, "profiles is NULL, but profile_count is %u",
            desc->profile_count);
    for (uint32_t i = 0; i < desc->profile_count; i++)
        REQUIRE(context, desc->profiles[i].name && desc->profiles[i].channel < SUNDER_CHANNEL_COUNT,
                "profile %u has no name, or a channel of %d or more", i, SUNDER_CHANNEL_COUNT);
    return SUNDER_OK;
}

static sunder_result init_world(sunder_context *context, sunder_world *world, const sunder_world_desc *desc)
{
    const sunder_physics *table = &world->physics;
    TRY(check_world_desc(context, desc));
    world->desc = *desc;
    world->physics = *desc->physics;
    world->interpolation = 1;
    REQUIRE(context,
            table->gravity && table->create_shape && table->destroy_shape && table->create_body &&
                table->destroy_body && table->park_body && table->reuse_body && table->edit_body &&
                table->get_state && table->set_state && table->apply_impulse && table->ignore_pair &&
                table->velocity_at && table->wake_in && table->cast_ray && table->take_contacts,
            "the physics table lacks a function that is not optional");
    world->gravity = to_dvec3(table->gravity(table->self));
    TRY(su_add_profiles(world));
    TRY(ALLOCATE_ZERO(&world->memory, world->structures, 1));
    TRY(ALLOCATE_ZERO(&world->memory, world->characters, 1));
    TRY(ALLOCATE_ZERO(&world->memory, world->weapons, 1));
    TRY(ALLOCATE_ZERO(&world->memory, world->motion, 1));
    TRY(ALLOCATE_ZERO(&world->memory, world->snow_sharing, 1));
    world->structures->splits_left = world->structures->chips_left = world->desc.max_splits;
    return RESERVE(&world->memory, &world->pieces.wake_regions, 1u);
}

sunder_result sunder_world_create(sunder_context *context, const sunder_world_desc *desc,
                                  sunder_world **world)
{
    REQUIRE_ARGUMENTS(context, context && desc && world);
    sunder_world *created;
    TRY(end_call(context, CREATE(context, created)));
    sunder_result result = init_world(context, created, desc);
    if (result == SUNDER_OK)
        *world = created;
    else
        sunder_world_destroy(created);
    return end_call(context, result);
}

sunder_instance_id sunder_world_next_instance(const sunder_world *world, sunder_instance_id instance)
{
    return world ? su_next_id(world, ENTRY_INSTANCE, instance) : 0;
}

static void remove_entry(sunder_world *world, uint64_t id)
{
    void *object = su_look_up_id(world, kind_of_id(id), id);
    if (kind_of_id(id) == ENTRY_INSTANCE) {
        su_destroy_world_structure(world, ((world_instance *)object)->structure);
    } else if (kind_of_id(id) == ENTRY_CHARACTER) {
        su_destroy_world_character(world, object);
    } else if (kind_of_id(id) == ENTRY_PROP) {
        su_remove_prop(world, id);
    } else {
        su_destroy_asset(world, object);
        su_unregister_id(world, id);
    }
}

sunder_result sunder_world_remove(sunder_context *context, sunder_world *world, uint64_t id)
{
    const world_asset *asset = su_look_up_id(world, ENTRY_ASSET, id);
    REQUIRE(context,
            asset || su_look_up_id(world, ENTRY_INSTANCE, id) || su_look_up_id(world, ENTRY_PROP, id) ||
                su_look_up_id(world, ENTRY_CHARACTER, id),
            "the world has nothing with the id %#llx; it may have been removed", (unsigned long long)id);
    REQUIRE(context, !asset || !asset->user_count, "the asset still has %u instances", asset->user_count);
    begin_call(context, world);
    // Streams still get the last that happened to it.
    if (writes_log(world))
        su_publish_records(world);
    remove_entry(world, id);
    su_refresh_structure_info(world);
    return SUNDER_OK;
}

void sunder_world_destroy(sunder_world *world)
{
    if (!world)
        return;
    for (uint32_t i = 0; i < world->streams.count; i++)
        world->streams.items[i]->world = NULL;
    world->desc.log = SUNDER_LOG_NONE;
    for (entry_kind kind = ENTRY_KIND_COUNT; kind-- > 0;)
        FOR_IDS (id, world, kind)
            remove_entry(world, id);
    while (world->characters && world->characters->limbs.count)
        su_remove_piece(world, world->characters->limbs.items[0]);
    if (world->characters)
        sunder_limb_pool_destroy(world->characters->limb_pool);
    for (uint32_t i = 0; i < world->bodies.parked.count; i++)
        PHYSICS(world, destroy_body, world->bodies.parked.items[i]);
    su_release(&world->memory);
}

static void enter_phase(const sunder_world *world, sunder_phase phase)
{
    if (world->desc.on_phase)
        world->desc.on_phase(world->desc.phase_user, phase);
}

// Sets where carried structures, hit boxes and cloth are to go in the engine's next step.
static void move_kinematic_bodies(sunder_world *world)
{
    enter_phase(world, SUNDER_PHASE_CHARACTERS);
    su_move_carried_structures(world);
    su_steer_characters(world);
    su_steer_limb_cloths(world);
}

static bool is_load_step(uint64_t step_count)
{
    return step_count % STEPS_BETWEEN_LOAD_UPDATES == 0;
}

// Reads the engine's step, and turns its contacts into resting loads, collisions and impacts.
static void process_contacts(sunder_world *world)
{
    bool updates_loads = is_load_step(world->info.step_count);
    su_take_contacts(world, updates_loads);
    if (world->physics.expect_contacts)
        PHYSICS(world, expect_contacts,
                is_load_step(world->info.step_count + 1) ? 0 : (float)world->desc.impact_speed);
    su_read_poses(world);
    su_read_carriers(world);
    if (updates_loads && !follows_log(world))
        track_result(world, su_update_resting_loads(world));
    for (uint32_t i = 0; i < world->contacts.pairs.count; i++) {
        const contact_pair *pair = &world->contacts.pairs.items[i];
        su_handle_hit_box_contact(world, &pair->merged, 0);
        su_handle_hit_box_contact(world, &pair->merged, 1);
        if (is_animated_hit_box(pair->merged.users[0]) || is_animated_hit_box(pair->merged.users[1]))
            continue;
        su_add_landing_events(world, &pair->merged);
        su_resolve_impact(world, pair);
    }
    su_limit_mass_ratios(world);
    if (world->info.step_count % STEPS_BETWEEN_SLEEP_CHECKS == 0)
        track_result(world, su_sleep_calm_piles(world));
}

static void follow_server(sunder_world *world)
{
    su_free_pushed_pieces(world);
    su_renew_step_work(world);
    if (world->streams.count)
        su_replay_stream(world->streams.items[0]);
    else
        su_replay_due_records(world);
    su_catch_up(world);
    su_catch_up_snow(world);
}

static void share_step(sunder_world *world)
{
    if (follows_log(world))
        su_hold_resting_pieces(world);
    if (writes_log(world)) {
        su_track_motion(world);
        su_log_snow(world);
        su_publish_records(world);
        su_announce_rests(world);
    }
    su_rewrite_histories(world);
}

static void step_world(sunder_world *world)
{
    if (world->physics.step) {
        move_kinematic_bodies(world);
        enter_phase(world, SUNDER_PHASE_ENGINE);
        PHYSICS(world, step, (float)world->desc.step_seconds);
    }
    enter_phase(world, SUNDER_PHASE_CONTACTS);
    world->time += world->desc.step_seconds;
    world->info.step_count++;
    process_contacts(world);
    enter_phase(world, SUNDER_PHASE_STRUCTURES);
    uint32_t first_event = world->events.count;
    su_update_structures(world);
    if (follows_log(world))
        follow_server(world);
    su_reconcile_predictions(world, first_event);
    su_apply_throws(world);
    su_end_timed_ignores(world);
    su_apply_pushes(world);
    su_apply_blade_pushes(world);
    su_update_event_velocities(world, first_event);
    enter_phase(world, SUNDER_PHASE_CHARACTERS);
    su_read_all_cloths(world);
    su_read_limb_cloths(world);
    su_end_overlap_ignores(world);
    su_update_limb_avoidance(world);
    enter_phase(world, SUNDER_PHASE_SNOW);
    if (world->desc.snow) {
        su_couple_snow(world);
        su_press_all_feet(world);
    }
    enter_phase(world, SUNDER_PHASE_DEBRIS);
    su_manage_debris(world);
    share_step(world);
    world->structures->splits_left = world->structures->chips_left = world->desc.max_splits;
    if (!world->physics.step)
        move_kinematic_bodies(world);
    enter_phase(world, SUNDER_PHASE_NONE);
}

static sunder_result take_steps(sunder_context *context, sunder_world *world, uint32_t count,
                                double interpolation)
{
    begin_call(context, world);
    // Those that calls have added since the last update stay, and are published by this one.
    DROP_WHERE(world->events, i, i < world->published_events);
    DROP_WHERE(world->collisions, i, i < world->published_collisions);
    world->published_events = world->published_collisions = 0;
    for (world->steps_left = count; world->steps_left; world->steps_left--)
        step_world(world);
    world->interpolation = interpolation;
    world->published_events = world->events.count;
    world->published_collisions = world->collisions.count;
    su_refresh_structure_info(world);
    return end_call(context, world->call_result);
}

sunder_result sunder_world_step(sunder_context *context, sunder_world *world)
{
    REQUIRE_ARGUMENTS(context, context && world);
    return take_steps(context, world, 1, 1);
}

sunder_result sunder_world_update(sunder_context *context, sunder_world *world, double seconds)
{
    REQUIRE_ARGUMENTS(context, context && world);
    REQUIRE(context, seconds == 0 || is_positive(seconds),
            "seconds is %g; it must be finite and not negative", seconds);
    REQUIRE(context, world->physics.step,
            "the backend is attached; call sunder_world_step() after each of its steps");
    // A frame of exactly one step must not fall a rounding short of it.
    double accumulator = world->accumulator + seconds / world->desc.step_seconds,
           due = floor(accumulator + 1e-9);
    world->accumulator = maximum(accumulator - due, 0);
    return take_steps(context, world, (uint32_t)minimum(due, world->desc.max_steps), world->accumulator);
}

void sunder_world_interpolate(sunder_world *world, double fraction)
{
    if (world && fraction >= 0 && fraction <= 1)
        world->interpolation = fraction;
}
