// The public calls that slice and wound a character, and how their jobs are applied.
#include "world/characters/commands.h"

static character_command command_of_cut(cut_job *job)
{
    return (character_command){job->wounds.adds_only ? COMMAND_ADD_WOUND : COMMAND_CUT, job->target,
                               .wound = &job->wounds.added, .job = job};
}

sunder_result su_prepare_cut(cut_job *job, size_t *log_bytes)
{
    *log_bytes = su_can_apply_cut(job) ? su_command_bytes(command_of_cut(job)) : 0;
    if (!*log_bytes)
        return SUNDER_OK;
    TRY(su_reserve_cut_state(job->target));
    return RESERVE(&job->target->memory, &job->target->cuts->events, job->components.count);
}

static sunder_result apply_cut_job(sunder_context *context, sunder_job *base, bool *changed)
{
    cut_job *job = (cut_job *)base;
    sunder_character *character = job->target;
    size_t log_bytes;
    if (!su_can_apply_cut(job))
        return SUNDER_OK;
    TRY(su_prepare_cut(job, &log_bytes));
    TRY(su_reserve_commands(context, character, log_bytes, job->components.count));
    TRY(job->components.count > (job->components.root != NONE) ? su_reserve_limb_pool(context, character)
                                                               : SUNDER_OK);
    *changed = true;
    su_log_command(command_of_cut(job));
    if (job->wounds.adds_only) {
        su_add_shader_wound(character->asset->part, &character->cuts->wounds, &job->wounds.added);
        return SUNDER_OK;
    }
    su_sync_pose(character);
    job->pose.model.position = sub(job->pose.model.position, sub(character->origin, job->origin));
    su_remove_carved_wounds(job);
    for (uint32_t i = 0; i < job->components.count; i++) {
        detachment plan = su_plan_piece(job, i);
        if (plan.bytes)
            su_spawn_limb(context, character, su_detach_into_pool(context, character, &plan));
    }
    su_commit_cut(job);
    su_sync_bodies(context, character);
    return SUNDER_OK;
}

sunder_result su_begin_cut(sunder_context *context, sunder_character *character, cut_request request,
                           sunder_job **job)
{
    static const job_kind KIND = {su_step_cut_job, apply_cut_job, su_end_cut_job};
    cut_job *cut = NULL;
    su_sync_pose(character);
    sunder_result result =
        su_begin_character_cut(context, character, su_get_cloth_pose(character), request, &cut);
    if (cut)
        cut->base.kind = &KIND;
    return su_deliver_job(context, result, (sunder_job *)cut, job);
}

sunder_result sunder_character_begin_slice(sunder_context *context, sunder_character *character,
                                           const sunder_blade *blade, sunder_job **job)
{
    cut_request request = {.kind = CUT_SLICE};
    TRY(su_check_changeable(context, character));
    REQUIRE_ARGUMENTS(context, context && job);
    TRY(su_read_blade(context, blade, &request.blade));
    return su_begin_cut(context, character, request, job);
}

sunder_result sunder_character_slice(sunder_context *context, sunder_character *character,
                                     const sunder_blade *blade, bool *changed)
{
    sunder_job *job;
    return su_finish_job(context, sunder_character_begin_slice(context, character, blade, &job), &job,
                         changed);
}

sunder_result sunder_character_begin_wound(sunder_context *context, sunder_character *character,
                                           const sunder_wound *wound, sunder_job **job)
{
    TRY(su_check_changeable(context, character));
    REQUIRE_ARGUMENTS(context, context && job);
    REQUIRE(context, wound, "the wound is NULL");
    TRY(su_check_wound(context, wound));
    return su_begin_cut(context, character, (cut_request){CUT_WOUND, .wound = *wound}, job);
}

sunder_result sunder_character_wound(sunder_context *context, sunder_character *character,
                                     const sunder_wound *wound, bool *changed)
{
    sunder_job *job;
    return su_finish_job(context, sunder_character_begin_wound(context, character, wound, &job), &job,
                         changed);
}
