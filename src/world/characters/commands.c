// Writes the changes to a character into its world's log.
#include "world/characters/commands.h"

sunder_result su_check_changeable(sunder_context *context, const sunder_character *character)
{
    TRY(su_check_character(context, character));
    REQUIRE(context, !is_replayed(character),
            "the character's world follows a log; change the character in the world that writes the log");
    return SUNDER_OK;
}

// A limb is baked in its character's pose, so all worlds need the same one. Reading puts it in the
// character's matrices. Logs before version 4 have none.
static void code_sever_pose(codec *stream, const sunder_character *character)
{
    bool has_pose = !stream->source || stream->offset < stream->end;
    for (uint32_t i = 0; has_pose && i < character->asset->part->skeleton->info.bone_count; i++)
        for (int column = 0; column < 4; column++)
            su_code(stream, character->matrices[i].columns[column], sizeof(float), 3);
    transform placement = translation(splat(0));
    if (stream->source)
        su_expect(stream,
                  su_check_pose(NULL, character->asset->part, &placement, character->matrices) == SUNDER_OK);
}

void su_code_command(codec *stream, void *object)
{
    character_command *command = object;
    const sunder_character_asset *asset = command->character->asset;
    su_code_small(stream, &command->kind, COMMAND_KIND_COUNT);
    if (command->kind == COMMAND_SET_SITE || command->kind == COMMAND_SEVER)
        su_code_small(stream, &command->site, asset->sites.count);
    if (command->kind == COMMAND_SET_SITE) {
        CODE(stream, command->state.level);
        CODE(stream, command->state.health);
        su_expect(stream, is_site_state_valid(asset, command->site, &command->state));
    }
    if (command->kind == COMMAND_SEVER || command->kind == COMMAND_RESET)
        CODE(stream, command->rng_state);
    if (command->kind == COMMAND_SEVER) {
        su_code_kick(stream, &command->kick);
        su_expect(stream,
                  site_can_sever(asset, command->site) && su_check_kick(NULL, &command->kick) == SUNDER_OK);
        code_sever_pose(stream, command->character);
    }
    if (command->kind == COMMAND_REPLACE_WOUND)
        su_code_small(stream, &command->replaced, count_listed_wounds(command->character));
    if (command->kind == COMMAND_ADD_WOUND || command->kind == COMMAND_REPLACE_WOUND)
        su_code_shader_wound(stream, asset, command->wound);
    if (command->kind == COMMAND_CUT && !stream->source)
        su_code_cut_job(stream, command->job);
    if (command->kind == COMMAND_RESTORE && !stream->source)
        NEST_BLOB(stream, sunder_character_snapshot_size, sunder_character_save, command->character);
}

size_t su_command_bytes(character_command command)
{
    codec stream = {0};
    if (owner_of(command.character))
        su_code_command(&stream, &command);
    return SMALL_COMMAND_BYTES + stream.offset;
}

sunder_result su_reserve_commands(sunder_context *context, const sunder_character *character,
                                  size_t log_bytes, uint32_t limb_count)
{
    const world_character *owner = owner_of(character);
    return owner ? end_call(context, su_reserve_log_and_pieces(owner->world, log_bytes, limb_count))
                 : SUNDER_OK;
}

void su_log_command(character_command command)
{
    const world_character *owner = owner_of(command.character);
    command.state = command.character->sites[command.site];
    command.rng_state = command.character->rng.state;
    if (owner)
        su_log_replica_record(owner->world, REPLICA_CHARACTER, owner->key, RECORD_CHARACTER, su_code_command,
                              &command);
}
