// Applies a log's records; replay_by_kind() dispatches them by kind. Each function here fails with
// SUNDER_INVALID_DATA, and no message, if its record does not fit the world.
#include "world/characters/commands.h"
#include "world/replay/restore.h"
#include "world/structures/split_jobs.h"

static bool has_unread_bytes(const codec *stream)
{
    return stream->result == SUNDER_OK && stream->offset < stream->end;
}

static void read_breaks(codec *stream, sunder_structure *live)
{
    uint64_t bond = 0;
    while (has_unread_bytes(stream)) {
        break_reason why = {0};
        uint32_t count = 0;
        su_code_small(stream, &why.cause, SUNDER_CAUSE_RELEASE + 1);
        su_code_number(stream, &why.tag);
        su_code_index(stream, &count);
        for (uint64_t stride = 0; count && stream->result == SUNDER_OK; count--) {
            su_code_number(stream, &stride);
            bond += (uint64_t)unzigzag(stride);
            if (su_expect(stream, bond < live->graph->info.bond_count && can_break(live, (uint32_t)bond)))
                queue_break(live, (uint32_t)bond, why);
        }
    }
}

static sunder_result replay_breaks(sunder_world *world, world_structure *structure, codec *stream)
{
    sunder_structure *live = structure->live;
    // Each bond takes a byte at least.
    TRY(RESERVE(&live->memory, &live->breaks, stream->end - stream->offset));
    read_breaks(stream, live);
    sunder_result result =
        stream->result == SUNDER_OK ? su_update_world_structure(world, structure, 0) : stream->result;
    su_cancel_pending_breaks(live);
    su_mark_busy(world, structure);
    return result;
}

// The piece that has a chunk. If the chunk does not exist or is gone, this is NULL and the stream fails.
static world_piece *piece_of_logged_chunk(codec *stream, const world_structure *structure, uint32_t chunk)
{
    world_piece *piece = chunk < structure->live->graph->info.chunk_count ? structure->pieces[chunk] : NULL;
    return su_expect(stream, piece) ? piece : NULL;
}

// Adds a record's splits to the batch, and lists in `counts` how many children each must have.
static sunder_result read_logged_splits(codec *stream, world_split_job *batch, world_structure *structure,
                                        index_array *counts)
{
    uint64_t tag = 0;
    sunder_blade blade = {0};
    split_job *cuts;
    uint32_t mark = su_new_visit_mark(structure->live);
    su_code_number(stream, &tag);
    TRY(su_get_structure_split(batch, structure, tag, &cuts));
    while (has_unread_bytes(stream)) {
        uint32_t chunk = 0, count = 0, method = 0;
        dvec3 point = splat(0);
        hole_shape hole = {0};
        su_code_index(stream, &chunk);
        su_code_index(stream, &count);
        su_code_small(stream, &method, SPLIT_METHOD_COUNT);
        if (method == SPLIT_BY_IMPACT)
            CODE_DOUBLES(stream, point);
        if (method == SPLIT_BY_HOLE)
            su_code_hole(stream, &hole);
        if (method == SPLIT_BY_BLADE)
            su_code_blade(stream, &blade);
        if (!piece_of_logged_chunk(stream, structure, chunk))
            break;
        bool is_valid = method == SPLIT_BY_IMPACT ? is_in_range(point) && su_can_split(structure, chunk)
                                                  : method == SPLIT_BY_HOLE || length(blade.normal) > 0;
        if (!su_expect(stream, is_valid && structure->live->chunks[chunk].mark != mark))
            break;
        structure->live->chunks[chunk].mark = mark;
        TRY(PUSH(&batch->job.memory, counts, count));
        TRY(method == SPLIT_BY_IMPACT
                ? su_add_impact_split(batch->world->context, batch, structure, chunk, point, tag)
            : method == SPLIT_BY_HOLE
                ? su_add_hole_split(batch, structure, chunk, &hole, tag)
                : su_plan_chunk_slice(cuts, chunk, structure_chunk_shape(structure, chunk), &blade));
    }
    return stream->result;
}

static sunder_result run_logged_splits(codec *stream, world_split_job *batch, world_structure *structure)
{
    sunder_context *context = batch->world->context;
    index_array counts = {0};
    TRY(read_logged_splits(stream, batch, structure, &counts));
    while (!batch->job.done)
        TRY(su_step_splits(context, &batch->job, 0, &batch->job.done));
    split_job *cuts = &batch->splits.items->cuts;
    for (uint32_t i = 0; i < counts.count; i++) {
        const sunder_breakable *pieces = cuts->chunk_splits.items[i].pieces;
        su_expect(stream, pieces && pieces->chunks.count == counts.items[i]);
    }
    TRY(stream->result);
    TRY(su_prepare_splits(context, batch));
    // The bonds that a blade severs come in a record of their own.
    cuts->patch.severed.count = 0;
    su_commit_splits(batch);
    return SUNDER_OK;
}

static sunder_result replay_splits(sunder_world *world, world_structure *structure, codec *stream)
{
    world_split_job batch = {{.memory = arena_like(&world->memory)}, .world = world};
    sunder_result result = run_logged_splits(stream, &batch, structure);
    su_end_splits(&batch.job);
    return release_after(&batch.job.memory, result);
}

static sunder_result replay_removal(sunder_world *world, world_structure *structure, codec *stream)
{
    uint32_t chunk = 0;
    su_code_index(stream, &chunk);
    world_piece *gone = piece_of_logged_chunk(stream, structure, chunk);
    if (gone) {
        su_remove_piece(world, gone);
        structure->damaged = true;
    }
    return stream->result;
}

static sunder_result replay_compaction(sunder_world *world, world_structure *structure, codec *stream)
{
    (void)stream;
    TRY(su_update_world_structure(world, structure, 0));
    return sunder_structure_compact(world->context, structure->live);
}

static sunder_result replay_kick(sunder_world *world, world_structure *structure, codec *stream)
{
    kick_record kick = {0};
    su_code_kick_record(stream, &kick);
    world_piece *kicked = piece_of_logged_chunk(stream, structure, kick.chunk);
    if (kicked)
        su_launch_piece(world, kicked, kick.velocity);
    return stream->result;
}

static sunder_result replay_blast(sunder_world *world, codec *stream)
{
    pending_push blast = {0};
    su_code_blast(stream, &blast);
    su_expect(stream, blast.radius > 0);
    blast.point = sub(blast.point, world->origin);
    TRY(stream->result);
    return PUSH(&world->memory, &world->structures->pushes, blast);
}

static sunder_result replay_shot(sunder_world *world, codec *stream)
{
    sunder_shot shot = sunder_shot_default();
    su_code_shot(stream, &shot);
    shot.from = sub(shot.from, world->origin);
    shot.to = sub(shot.to, world->origin);
    return stream->result == SUNDER_OK ? su_fire_bullet(world, &shot) : stream->result;
}

static sunder_result replay_explosion(sunder_world *world, codec *stream)
{
    explosion blast = {0};
    su_code_explosion(stream, &blast);
    blast.centre = sub(blast.centre, world->origin);
    return stream->result == SUNDER_OK ? su_detonate(world, blast) : stream->result;
}

static sunder_result replay_ragdoll(sunder_world *world, world_character *character, codec *stream)
{
    uint32_t ragdoll = 0;
    su_code_small(stream, &ragdoll, 2);
    if (stream->result == SUNDER_OK && can_be_ragdoll(world, character)) {
        su_set_ragdoll(world, character, ragdoll);
        su_topple_ragdoll(world, character);
    }
    return stream->result;
}

static sunder_result replay_character_command(sunder_world *world, world_character *character, codec *stream)
{
    // A command begins a call on the world, which clears the result so far.
    sunder_result earlier_result = world->call_result;
    arena scratch = arena_like(&world->memory);
    stream->memory = &scratch;
    sunder_result result =
        character->live ? su_replay_command(world->context, character->live, stream) : SUNDER_INVALID_DATA;
    stream->memory = NULL;
    track_result(world, earlier_result);
    return release_after(&scratch, result);
}

static sunder_result replay_by_kind(sunder_world *world, replica *subject, record_view record)
{
    typedef sunder_result replay_function(sunder_world *, world_structure *, codec *);
    static replay_function *const FOR_STRUCTURES[] = {[RECORD_BREAK] = replay_breaks,
                                                      [RECORD_SPLIT] = replay_splits,
                                                      [RECORD_REMOVAL] = replay_removal,
                                                      [RECORD_KICK] = replay_kick,
                                                      [RECORD_COMPACTION] = replay_compaction};
    uint32_t kind = record.head.kind;
    if (is_place_record(kind))
        return (kind == RECORD_BLAST  ? replay_blast
                : kind == RECORD_SHOT ? replay_shot
                                      : replay_explosion)(world, &record.body);
    if (!subject || su_record_subject_kind(record) != subject->kind ||
        !(is_history_record(kind) || kind == RECORD_KICK))
        return SUNDER_INVALID_DATA;
    subject->is_changed |= kind != RECORD_KICK;
    if (subject->kind == REPLICA_CHARACTER)
        return (kind == RECORD_CHARACTER ? replay_character_command : replay_ragdoll)(world, subject->object,
                                                                                      &record.body);
    if (kind == RECORD_STATE)
        return su_replace_structure_state(world, subject, &record.body);
    return FOR_STRUCTURES[kind] ? FOR_STRUCTURES[kind](world, subject->object, &record.body)
                                : SUNDER_INVALID_DATA;
}

sunder_result su_replay_record(sunder_world *world, replica *subject, record_view record)
{
    if (!subject || !adds_meshes(&record.head))
        return replay_by_kind(world, subject, record);
    if (!su_may_add_meshes(world, subject))
        return SUNDER_OK;
    const world_structure *structure = subject->object;
    uint32_t first_split = subject->kind == REPLICA_STRUCTURE && record.head.kind == RECORD_SPLIT
                               ? structure->child_instances.count
                               : 0;
    TRY(replay_by_kind(world, subject, record));
    su_count_added_meshes(world, subject, first_split);
    return SUNDER_OK;
}

// Its history will take the later limbs off again.
static void remove_later_limbs(sunder_world *world, const replica *subject)
{
    for (uint32_t i = world->characters->limbs.count; i-- > 0;) {
        world_piece *root = world->characters->limbs.items[i];
        if (root->limb->character_key == subject->key && root->limb->number > subject->first_limb)
            su_remove_piece(world, root);
    }
}

sunder_result su_reset_replica(sunder_world *world, replica *subject)
{
    if (subject->kind == REPLICA_STRUCTURE && subject->is_changed)
        TRY(su_replace_structure_state(world, subject, NULL));
    if (subject->kind == REPLICA_CHARACTER) {
        world_character *character = subject->object;
        sunder_result earlier_result = world->call_result;
        if (subject->is_changed)
            su_set_ragdoll(world, character, false);
        if (subject->is_changed && character->live) {
            su_reset_character(character->live, character->live->rng.state);
            su_sync_bodies(world->context, character->live);
        }
        track_result(world, earlier_result);
        remove_later_limbs(world, subject);
        subject->last_limb = subject->first_limb;
    }
    subject->is_changed = subject->needs_reset = false;
    return SUNDER_OK;
}
