// The public calls that damage, sever, reset and restore a character, and the replay of their commands.
#include "world/characters/commands.h"

// It allocates, and can fail, only if the character has been cut. `changed` may be NULL.
static sunder_result change_level(sunder_context *context, sunder_character *character, uint32_t site,
                                  uint32_t level, bool *changed)
{
    bool changes = !character->sites[site].gone && character->sites[site].level != level;
    if (changes) {
        uint32_t shape_version = character->shape_version;
        TRY(end_call(context, su_cut_again_at_level(context, character, site, level)));
        su_set_level(character, site, level);
        if (character->shape_version != shape_version)
            su_sync_bodies(context, character);
        su_log_command((character_command){COMMAND_SET_SITE, character, .site = site});
    }
    if (changed)
        *changed = changes;
    return SUNDER_OK;
}

// For the calls that have changed the character already, and so may no longer fail.
static void change_level_or_warn(sunder_context *context, sunder_character *character, uint32_t site,
                                 uint32_t level)
{
    if (change_level(context, character, site, level, NULL) != SUNDER_OK && context)
        WARN(context, "\"%s\" stays at its damage level: %s", site_name(character->asset, site),
             sunder_error_message(context));
}

// Logs and carries out a sever, in the pose that the character's matrices have. It allocates, and can fail,
// only if the character has been cut or lacks a pool.
static sunder_result sever_site(sunder_context *context, sunder_character *character, uint32_t site,
                                const sunder_kick *kick)
{
    if (character->sites[site].gone)
        return SUNDER_OK;
    if (cut_mesh_of(character)) {
        sunder_job *job;
        cut_request request = {CUT_SEVER, .site = site, .kick = *kick};
        REQUIRE(context, context, "the context is NULL");
        return su_finish_job(context, su_begin_cut(context, character, request, &job), &job, NULL);
    }
    TRY(su_reserve_limb_pool(context, character));
    su_log_command((character_command){COMMAND_SEVER, character, site, .kick = *kick});
    detachment plan = su_plan_sever(character, site, kick);
    const sunder_limb *limb = su_detach_into_pool(context, character, &plan);
    su_sync_bodies(context, character);
    su_spawn_limb(context, character, limb);
    return SUNDER_OK;
}

// For the calls that have changed the character already, and so may no longer fail.
static void sever_site_or_warn(sunder_context *context, sunder_character *character, uint32_t site,
                               const sunder_kick *kick)
{
    if (sever_site(context, character, site, kick) != SUNDER_OK && context)
        WARN(context, "\"%s\" stays on: %s", site_name(character->asset, site),
             sunder_error_message(context));
}

static size_t sever_command_bytes(const sunder_character *character, const sunder_kick *kick)
{
    return su_command_bytes((character_command){COMMAND_SEVER, character, .kick = *kick});
}

sunder_result sunder_character_sever(sunder_context *context, sunder_character *character, const char *bone,
                                     const sunder_kick *kick, bool *changed)
{
    static const sunder_kick NO_KICK = {0};
    uint32_t site;
    TRY(su_check_changeable(context, character));
    TRY(su_find_severable_site(context, character->asset, bone, &site));
    TRY(su_check_kick(context, kick = kick ? kick : &NO_KICK));
    TRY(su_reserve_commands(context, character, sever_command_bytes(character, kick), 1));
    bool was_there = !character->sites[site].gone;
    su_sync_pose(character);
    TRY(sever_site(context, character, site, kick));
    if (changed)
        *changed = was_there;
    return SUNDER_OK;
}

sunder_result sunder_character_degrade(sunder_context *context, sunder_character *character, const char *bone,
                                       bool *changed)
{
    uint32_t site;
    TRY(su_check_changeable(context, character));
    TRY(su_find_damageable_site(context, character->asset, bone, 0, &site));
    TRY(su_reserve_commands(context, character, SMALL_COMMAND_BYTES, 0));
    random_stream rng = character->rng;
    sunder_result result =
        change_level(context, character, site, su_choose_next_level(character, site), changed);
    character->rng = result == SUNDER_OK ? character->rng : rng;
    return result;
}

sunder_result sunder_character_set_level(sunder_context *context, sunder_character *character,
                                         const char *bone, uint32_t level)
{
    uint32_t site;
    TRY(su_check_changeable(context, character));
    TRY(su_find_damageable_site(context, character->asset, bone, level, &site));
    TRY(su_reserve_commands(context, character, SMALL_COMMAND_BYTES, 0));
    return change_level(context, character, site, level, NULL);
}

static void list_wound(sunder_character *character, const character_command *command)
{
    if (command->kind == COMMAND_REPLACE_WOUND)
        character->cuts->wounds.items[command->replaced] = *command->wound;
    else
        su_add_shader_wound(character->asset->part, &character->cuts->wounds, command->wound);
}

void su_wound_by_hit(sunder_character *character, uint32_t bone, const wounding_hit *hit)
{
    shader_wound wound;
    character_command command = {.character = character, .wound = &wound};
    if (!character || is_replayed(character) || sunder_character_is_gone(character, bone))
        return;
    su_sync_pose(character);
    if (!su_find_hit_wound(character, character->asset->bone_sites[bone], hit, &wound, &command.replaced))
        return;
    command.kind = command.replaced == NONE ? COMMAND_ADD_WOUND : COMMAND_REPLACE_WOUND;
    su_log_command(command);
    list_wound(character, &command);
}

static bool leaves_wound(const sunder_hit *hit)
{
    return hit->amount > 0 && !hit->leaves_no_wound;
}

// Wounds the site that is hit. Returns the nearest site with a rule at or above it, or NONE.
static uint32_t wound_hit_site(sunder_character *character, const sunder_hit *hit)
{
    const bone_site *sites = character->asset->sites.items;
    uint32_t struck = su_find_hit_site(character, hit), site = struck;
    while (site != NONE && sites[site].rule == NONE)
        site = sites[site].parent;
    double health = site == NONE ? sunder_bone_rule_default().health : full_health(character->asset, site);
    if (struck != NONE && leaves_wound(hit))
        su_wound_by_hit(character, sites[struck].bone,
                        &(wounding_hit){hit->point, hit->reach, hit->amount / health, hit->wound_radius});
    return site;
}

sunder_result sunder_character_hit(sunder_context *context, sunder_character *character,
                                   const sunder_hit *hit, uint32_t *bone)
{
    TRY(su_check_changeable(context, character));
    REQUIRE(context, hit, "the hit is NULL");
    REQUIRE(context,
            is_in_range(hit->point) && is_in_range(hit->reach) && hit->radius >= 0 && hit->amount >= 0,
            "the hit's point and reach must be finite, and its radius and amount not negative");
    REQUIRE(context, hit->wound_radius >= 0 && hit->wound_radius <= 1e6f,
            "the hit's wound_radius must be from 0 to 1e6");
    sunder_kick kick = hit->kick;
    kick.tag = kick.tag ? kick.tag : HIT_TAG;
    TRY(su_check_kick(context, &kick));
    TRY(su_reserve_commands(context, character,
                            2 * SMALL_COMMAND_BYTES + HIT_WOUND_BYTES + sever_command_bytes(character, &kick),
                            1));
    TRY(leaves_wound(hit) ? end_call(context, su_reserve_cut_state(character)) : SUNDER_OK);
    su_sync_pose(character);
    uint32_t site = wound_hit_site(character, hit);
    if (bone)
        *bone = site == NONE ? NONE : character->asset->sites.items[site].bone;
    if (site == NONE)
        return SUNDER_OK;
    uint32_t level = su_reduce_health(character, site, hit->amount);
    su_log_command((character_command){COMMAND_SET_SITE, character, .site = site});
    change_level_or_warn(context, character, site, level);
    if (character->sites[site].health == 0 && site_can_sever(character->asset, site))
        sever_site_or_warn(context, character, site, &kick);
    return SUNDER_OK;
}

static sunder_result reserve_for_notifies(sunder_context *context, const sunder_character *character,
                                          const notify_timeline *timeline)
{
    size_t bytes = 0;
    uint32_t limb_count = 0;
    for (uint64_t i = 0; owner_of(character) && i < timeline->length; i++) {
        const sunder_notify *notify = su_get_passed_notify(timeline, i);
        bytes += notify ? sever_command_bytes(character, &notify->kick) : 0;
        limb_count +=
            notify && notify->kind == SUNDER_NOTIFY_SEVER && limb_count < character->asset->sites.count;
    }
    return bytes ? su_reserve_commands(context, character, bytes, limb_count) : SUNDER_OK;
}

// Does what a notify asks for. Returns false if its feature is switched off.
static bool fire_notify(sunder_context *context, sunder_character *character, const sunder_notify *notify)
{
    uint32_t site;
    if (su_find_notify_site(NULL, character->asset, notify, &site) != SUNDER_OK)
        return false;
    su_sync_pose(character);
    if (notify->kind == SUNDER_NOTIFY_SEVER)
        sever_site_or_warn(context, character, site, &notify->kick);
    else if (notify->kind == SUNDER_NOTIFY_DEGRADE)
        change_level_or_warn(context, character, site, su_choose_next_level(character, site));
    else
        change_level_or_warn(context, character, site, notify->level);
    return true;
}

sunder_result sunder_character_play(sunder_context *context, sunder_character *character,
                                    const sunder_playback *playback, uint32_t *fired)
{
    notify_timeline timeline;
    uint32_t count = 0;
    TRY(su_check_character(context, character));
    TRY(su_make_notify_timeline(context, character->asset, playback, &timeline));
    // A replay's log brings what the notifies did.
    timeline.length = is_replayed(character) ? 0 : timeline.length;
    TRY(reserve_for_notifies(context, character, &timeline));
    for (uint64_t i = 0; i < timeline.length; i++) {
        const sunder_notify *notify = su_get_passed_notify(&timeline, i);
        count += notify && fire_notify(context, character, notify);
    }
    if (fired)
        *fired = count;
    return SUNDER_OK;
}

sunder_result sunder_character_reset(sunder_context *context, sunder_character *character, uint64_t seed)
{
    TRY(su_check_changeable(context, character));
    TRY(su_reserve_commands(context, character, SMALL_COMMAND_BYTES, 0));
    su_reset_character(character, seed);
    su_sync_bodies(context, character);
    su_log_command((character_command){COMMAND_RESET, .character = character});
    return SUNDER_OK;
}

void su_restore_character(sunder_context *context, sunder_character *character, saved_character *saved)
{
    su_apply_saved_character(character, saved);
    su_sync_bodies(context, character);
}

static sunder_result restore_and_log(sunder_context *context, sunder_character *character,
                                     const void *snapshot, size_t size)
{
    saved_character saved = {0};
    sunder_result result = su_read_character(context, character, snapshot, size, &saved);
    if (result == SUNDER_OK)
        result = su_reserve_commands(context, character, 2 * SMALL_COMMAND_BYTES + size, 0);
    if (result == SUNDER_OK) {
        su_restore_character(context, character, &saved);
        su_log_command((character_command){COMMAND_RESTORE, .character = character});
    }
    su_release_saved_character(&saved);
    return result;
}

sunder_result sunder_character_restore(sunder_context *context, sunder_character *character,
                                       const void *snapshot, size_t size)
{
    TRY(su_check_changeable(context, character));
    REQUIRE(context, context && snapshot, "the context or the snapshot is NULL");
    return end_call(context, restore_and_log(context, character, snapshot, size));
}

// It goes by a snapshot, so that it changes all or nothing, and is logged as one.
static sunder_result restore_from(sunder_context *context, sunder_character *character,
                                  sunder_character *source)
{
    size_t size = sunder_character_snapshot_size(source);
    char *snapshot;
    TRY(ALLOCATE(&source->memory, snapshot, size));
    TRY(sunder_character_save(context, source, snapshot, size));
    return restore_and_log(context, character, snapshot, size);
}

sunder_result sunder_character_copy_damage(sunder_context *context, sunder_character *character,
                                           const sunder_character *source)
{
    TRY(su_check_changeable(context, character));
    TRY(su_check_character(context, source));
    REQUIRE(context, context, "the context is NULL");
    sunder_character *copy = NULL;
    sunder_result result = su_copy_damage(context, source, character->asset, &copy);
    if (result == SUNDER_OK)
        result = restore_from(context, character, copy);
    sunder_character_destroy(copy);
    return end_call(context, result);
}

// Reads a cut from a log and applies it. The job begins with an empty request, which the log's replaces.
static sunder_result replay_cut(sunder_context *context, sunder_character *character, codec *stream)
{
    sunder_job *job;
    bool changed = false;
    TRY(su_begin_cut(context, character, (cut_request){.kind = CUT_SEVER}, &job));
    sunder_result result = su_deliver_job(context, su_read_cut_job(stream, (cut_job *)job), job, &job);
    TRY(su_finish_job(context, result, &job, &changed));
    return changed ? SUNDER_OK : SUNDER_INVALID_DATA;
}

sunder_result su_replay_command(sunder_context *context, sunder_character *character, codec *stream)
{
    shader_wound wound = {0};
    character_command command = {.character = character, .wound = &wound};
    size_t size = 0;
    su_sync_pose(character);
    su_code_command(stream, &command);
    if (stream->result != SUNDER_OK)
        su_sync_pose(character);
    const void *snapshot = command.kind == COMMAND_RESTORE ? su_next_blob(stream, &size) : NULL;
    TRY(stream->result);
    switch (command.kind) {
    case COMMAND_SET_SITE:
        TRY(change_level(context, character, command.site, command.state.level, NULL));
        character->sites[command.site].health = command.state.health;
        return SUNDER_OK;
    case COMMAND_SEVER:
        character->rng.state = command.rng_state;
        sever_site_or_warn(context, character, command.site, &command.kick);
        return SUNDER_OK;
    case COMMAND_ADD_WOUND:
    case COMMAND_REPLACE_WOUND:
        list_wound(character, &command);
        return SUNDER_OK;
    case COMMAND_CUT:
        return replay_cut(context, character, stream);
    case COMMAND_RESET:
        su_reset_character(character, command.rng_state);
        su_sync_bodies(context, character);
        return SUNDER_OK;
    default:
        return restore_and_log(context, character, snapshot, size);
    }
}
