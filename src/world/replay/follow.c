// Replays a log's records; replay_record() dispatches them by kind. Each function here fails with
// SUNDER_INVALID_DATA, and no message, if its record does not fit the world.
#include "world/replay/replay.h"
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
    TRY(stream->result);
    return PUSH(&world->memory, &world->structures->pushes, blast);
}

static sunder_result replay_shot(sunder_world *world, codec *stream)
{
    sunder_shot shot = sunder_shot_default();
    su_code_shot(stream, &shot);
    return stream->result == SUNDER_OK ? su_fire_bullet(world, &shot) : stream->result;
}

static sunder_result replay_explosion(sunder_world *world, codec *stream)
{
    explosion blast = {0};
    su_code_explosion(stream, &blast);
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

static bool is_about_character(const record_head *head)
{
    return head->kind == RECORD_CHARACTER || head->kind == RECORD_RAGDOLL;
}

// Replays one record. It skips a record about a structure or a character that the game has removed.
static sunder_result replay_record(sunder_world *world, const record_head *head, codec *stream)
{
    typedef sunder_result replay_function(sunder_world *, world_structure *, codec *);
    static replay_function *const FOR_STRUCTURES[] = {[RECORD_BREAK] = replay_breaks,
                                                      [RECORD_SPLIT] = replay_splits,
                                                      [RECORD_REMOVAL] = replay_removal,
                                                      [RECORD_KICK] = replay_kick,
                                                      [RECORD_COMPACTION] = replay_compaction};
    if (head->kind == RECORD_STEP)
        return SUNDER_OK;
    if (head->kind == RECORD_BLAST)
        return replay_blast(world, stream);
    if (head->kind == RECORD_SHOT)
        return replay_shot(world, stream);
    if (head->kind == RECORD_EXPLOSION)
        return replay_explosion(world, stream);
    if (is_about_character(head)) {
        world_character *character = su_find_character_by_key(world, head->subject);
        return character ? (head->kind == RECORD_CHARACTER ? replay_character_command
                                                           : replay_ragdoll)(world, character, stream)
                         : SUNDER_OK;
    }
    world_structure *structure = su_find_structure_by_key(&world->structures->all, head->subject);
    return structure ? FOR_STRUCTURES[head->kind](world, structure, stream) : SUNDER_OK;
}

static const char *subject_noun(const record_head *head)
{
    return is_about_character(head) ? "the character with the key" : "instance number";
}

// Whether a record's step has come, and the world has added its subject.
static bool is_record_due(sunder_world *world, const record_head *head)
{
    if (head->kind == RECORD_STEP)
        return head->subject <= world->info.step_count;
    bool known = head->subject <=
                 (is_about_character(head) ? world->characters->last_key : world->structures->last_key);
    if (!known && !world->log.warned_of_waiting)
        WARN(world->context, "the log waits for %s %llu, which this world has not added", subject_noun(head),
             (unsigned long long)head->subject);
    world->log.warned_of_waiting = !known;
    return known;
}

void su_replay_due_records(sunder_world *world)
{
    world_log *log = &world->log;
    while (log->consumed < log->bytes.count) {
        codec stream = {.source = log->bytes.items + log->consumed, .end = log->bytes.count - log->consumed};
        record_head head = {0};
        su_code_record_head(&stream, &head);
        stream.end = stream.offset + head.size;
        if (!is_record_due(world, &head))
            return;
        sunder_result result = replay_record(world, &head, &stream);
        if (result == SUNDER_OUT_OF_MEMORY) {
            track_result(world, result);
            return;
        }
        if (result != SUNDER_OK)
            world->call_result =
                FAIL(world->context, SUNDER_INVALID_DATA,
                     "the log does not fit %s %llu; both worlds must add the same things in the same order",
                     subject_noun(&head), (unsigned long long)head.subject);
        log->first = su_mark_after(log->first, stream.source, stream.end);
        log->consumed += (uint32_t)stream.end;
    }
}
