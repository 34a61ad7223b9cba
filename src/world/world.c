// A world's life, its ids, and the order of a step.
#include "world/performer.h"

// Loads change slowly, and each change costs a solve.
#define STEPS_BETWEEN_WEIGHINGS 10

static const sunder_profile BUILT_IN_PROFILES[] = {
    {"world", SUNDER_CHANNEL_WORLD, 0},
    {"structure", SUNDER_CHANNEL_STRUCTURE, 0},
    {"debris", SUNDER_CHANNEL_DEBRIS, 0},
    {"light_debris", SUNDER_CHANNEL_DEBRIS,
     SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER) |
         SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB)},
    {"prop", SUNDER_CHANNEL_PROP, 0},
    {"character", SUNDER_CHANNEL_CHARACTER, 0},
    {"limb", SUNDER_CHANNEL_LIMB, 0},
    {"avoiding", SUNDER_CHANNEL_LIMB, LOOSE_CHANNELS | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_PROP)},
    {"ghost", SUNDER_CHANNEL_LIMB, SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_COUNT) - 1},
    {"cloth", SUNDER_CHANNEL_CLOTH,
     SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_PROP) |
         SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB)}};

void sunder_physics_desc_init(sunder_physics_desc *desc, size_t size)
{
    sunder_physics_desc defaults = {
        .gravity = {0, -9.81f, 0}, .tolerance = 0.005f, .max_bodies = 16384, .moving_layer = 1};
    su_write_sized(desc, size, &defaults, sizeof defaults);
}

void sunder_world_desc_init(sunder_world_desc *desc, size_t size)
{
    sunder_world_desc defaults = {.step_seconds = 1.0 / 60,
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
                                  .limb_bytes = 32 << 20};
    su_write_sized(desc, size, &defaults, sizeof defaults);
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
    REQUIRE(context, desc->afterlife <= SUNDER_AFTERLIFE_REMOVE,
            "afterlife is %u, which is not a sunder_afterlife", desc->afterlife);
    REQUIRE(context, desc->log <= SUNDER_LOG_FOLLOW, "log is %u, which is not a sunder_log_mode", desc->log);
    REQUIRE(context, desc->profiles || !desc->profile_count, "profiles is NULL, but profile_count is %u",
            desc->profile_count);
    for (uint32_t i = 0; i < desc->profile_count; i++)
        REQUIRE(context, desc->profiles[i].name && desc->profiles[i].channel < SUNDER_CHANNEL_COUNT,
                "profile %u has no name, or a channel of %d or more", i, SUNDER_CHANNEL_COUNT);
    return SUNDER_OK;
}

static sunder_result set_up(sunder_context *context, sunder_world *world, const sunder_world_desc *desc)
{
    const sunder_physics *table = &world->physics;
    world->desc = sunder_world_desc_default();
    world->share = 1;
    world->info.event_stride = sizeof(sunder_world_event);
    world->info.collision_stride = sizeof(sunder_collision);
    TRY(su_read_sized(context, "sunder_world_desc", &world->desc, sizeof world->desc, desc));
    TRY(check_world_desc(context, &world->desc));
    TRY(su_read_sized(context, "sunder_physics", &world->physics, sizeof world->physics,
                      world->desc.physics));
    REQUIRE(context,
            table->gravity && table->create_shape && table->destroy_shape && table->create_body &&
                table->destroy_body && table->park_body && table->reuse_body && table->edit_body &&
                table->get_state && table->set_state && table->apply_impulse && table->ignore_pair &&
                table->velocity_at && table->wake_in && table->cast_ray && table->take_contacts,
            "the physics table lacks a function that is not optional");
    world->splits_left = world->desc.max_splits;
    world->gravity = widen(table->gravity(table->self));
    for (uint32_t i = 0; i < world->desc.profile_count; i++) {
        sunder_profile copy = world->desc.profiles[i];
        TRY(ALLOCATED(copy.name = su_copy_string(&world->memory, copy.name)));
        TRY(PUSH(&world->memory, &world->profiles, copy));
    }
    for (size_t i = 0; i < COUNT_OF(BUILT_IN_PROFILES); i++)
        TRY(PUSH(&world->memory, &world->profiles, BUILT_IN_PROFILES[i]));
    return RESERVE(&world->memory, &world->disturbed, 1u);
}

sunder_result sunder_world_create(sunder_context *context, const sunder_world_desc *desc,
                                  sunder_world **world)
{
    REQUIRE(context, context && desc && world, "sunder_world_create: an argument is NULL");
    sunder_world *made;
    TRY(finish(context, CREATE(context, made)));
    sunder_result result = set_up(context, made, desc);
    if (result == SUNDER_OK)
        *world = made;
    else
        sunder_world_destroy(made);
    return finish(context, result);
}

sunder_result su_check_leads(sunder_context *context, const sunder_world *world)
{
    REQUIRE(context, !follows_log(world), "the world follows a log, and only that can break things in it");
    return SUNDER_OK;
}

sunder_result su_find_profile(sunder_context *context, const sunder_world *world, const char *name,
                              sunder_profile *profile)
{
    for (uint32_t i = 0; name && i < world->profiles.count; i++) {
        *profile = world->profiles.items[i];
        if (strcmp(profile->name, name) == 0)
            return SUNDER_OK;
    }
    return FAIL(context, SUNDER_INVALID_ARGUMENT,
                "no collision profile \"%s\"; sunder/world.h lists those that are built in",
                name ? name : "NULL");
}

sunder_instance_id sunder_world_next_instance(const sunder_world *world, sunder_instance_id instance)
{
    return world ? su_next_id(world, ENTRY_INSTANCE, instance) : 0;
}

void su_remove_entry(sunder_world *world, uint64_t id)
{
    void *object = su_look_up(world, kind_of(id), id);
    if (kind_of(id) == ENTRY_INSTANCE) {
        su_destroy_assembly(world, ((member *)object)->owner);
        return;
    }
    if (kind_of(id) == ENTRY_ASSET)
        su_destroy_asset(world, object);
    else if (kind_of(id) == ENTRY_CHARACTER)
        su_destroy_performer(world, object);
    else
        su_remove_piece(world, object);
    su_unregister(world, id);
}

void su_refresh_world_info(sunder_world *world)
{
    sunder_world_info *info = &world->info;
    info->events = world->events.items;
    info->event_count = world->events.count;
    info->collisions = world->collisions.items;
    info->collision_count = world->collisions.count;
    info->awake_count = world->counts[PIECE_AWAKE] - world->prop_counts[PIECE_AWAKE];
    info->asleep_count = world->counts[PIECE_ASLEEP] - world->prop_counts[PIECE_ASLEEP];
    info->flying_count = world->counts[PIECE_FLYING];
    info->scenery_count = world->counts[PIECE_SCENERY] + world->counts[PIECE_FADING];
    info->waiting_bytes = follows_log(world) ? world->log.bytes.count - world->log.used : 0;
    info->busy_count = 0;
    for (uint32_t i = 0; i < world->busy.count; i++)
        info->busy_count += !world->busy.items[i]->structure->info.at_rest;
}

sunder_result sunder_world_remove(sunder_context *context, sunder_world *world, uint64_t id)
{
    const asset *source = su_look_up(world, ENTRY_ASSET, id);
    REQUIRE(context,
            source || su_look_up(world, ENTRY_INSTANCE, id) || su_look_up(world, ENTRY_PROP, id) ||
                su_look_up(world, ENTRY_CHARACTER, id),
            "the world has nothing with the id %#llx; it may have been removed", (unsigned long long)id);
    REQUIRE(context, !source || !source->user_count, "the asset still has %u instances", source->user_count);
    begin_call(context, world);
    su_remove_entry(world, id);
    su_refresh_world_info(world);
    return SUNDER_OK;
}

void sunder_world_destroy(sunder_world *world)
{
    if (!world)
        return;
    for (entry_kind kind = ENTRY_KIND_COUNT; kind-- > 0;)
        FOR_IDS (id, world, kind)
            su_remove_entry(world, id);
    while (world->limbs.count)
        su_remove_piece(world, world->limbs.items[0]);
    sunder_limb_pool_destroy(world->limb_pool);
    for (uint32_t i = 0; i < world->parked.count; i++)
        PHYSICS(world, destroy_body, world->parked.items[i]);
    su_release(&world->memory);
}

static void enter(const sunder_world *world, sunder_phase phase)
{
    if (world->desc.on_phase)
        world->desc.on_phase(world->desc.phase_user, phase);
}

static void steer(sunder_world *world)
{
    enter(world, SUNDER_PHASE_CHARACTERS);
    su_steer_carried(world);
    su_steer_performers(world);
}

static void step_world(sunder_world *world)
{
    if (world->physics.step) {
        steer(world);
        enter(world, SUNDER_PHASE_ENGINE);
        PHYSICS(world, step, (float)world->desc.step_seconds);
    }
    enter(world, SUNDER_PHASE_CONTACTS);
    world->time += world->desc.step_seconds;
    bool weighs = ++world->info.step_count % STEPS_BETWEEN_WEIGHINGS == 0 && !follows_log(world);
    uint32_t count = 0;
    const sunder_contact *contacts =
        PHYSICS(world, take_contacts, weighs ? 0 : (float)world->desc.impact_speed, &count);
    su_read_poses(world);
    su_follow_carriers(world);
    su_take_impacts(world, contacts, count);
    if (weighs)
        su_weigh_burdens(world, contacts, count);
    enter(world, SUNDER_PHASE_STRUCTURES);
    su_update_structures(world);
    if (follows_log(world))
        su_follow_records(world);
    su_follow_through(world);
    su_give_pushes(world);
    su_part_slices(world);
    enter(world, SUNDER_PHASE_CHARACTERS);
    su_follow_performers(world);
    su_watch_limbs(world);
    enter(world, SUNDER_PHASE_SNOW);
    if (world->desc.snow)
        su_wade(world);
    enter(world, SUNDER_PHASE_DEBRIS);
    su_manage_debris(world);
    world->splits_left = world->desc.max_splits;
    if (!world->physics.step)
        steer(world);
    enter(world, SUNDER_PHASE_NONE);
}

static sunder_result take_steps(sunder_context *context, sunder_world *world, uint32_t count, double share)
{
    begin_call(context, world);
    world->events.count = world->collisions.count = 0;
    for (world->steps_left = count; world->steps_left; world->steps_left--)
        step_world(world);
    world->share = share;
    su_refresh_world_info(world);
    return finish(context, world->outcome);
}

sunder_result sunder_world_step(sunder_context *context, sunder_world *world)
{
    REQUIRE(context, context && world, "sunder_world_step: an argument is NULL");
    return take_steps(context, world, 1, 1);
}

sunder_result sunder_world_update(sunder_context *context, sunder_world *world, double seconds)
{
    REQUIRE(context, context && world, "sunder_world_update: an argument is NULL");
    REQUIRE(context, seconds == 0 || is_positive(seconds),
            "seconds is %g; it must be finite and not negative", seconds);
    REQUIRE(context, world->physics.step,
            "the backend is attached; call sunder_world_step() after each of its steps");
    // A frame of exactly one step must not fall a rounding short of it.
    double owed = world->owed + seconds / world->desc.step_seconds, due = floor(owed + 1e-9);
    world->owed = greater(owed - due, 0);
    return take_steps(context, world, (uint32_t)lesser(due, world->desc.max_steps), world->owed);
}

void sunder_world_interpolate(sunder_world *world, double share)
{
    if (world && share >= 0 && share <= 1)
        world->share = share;
}

const sunder_world_info *sunder_world_get_info(const sunder_world *world)
{
    return world ? &world->info : NULL;
}
