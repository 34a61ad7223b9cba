// Does again what a log tells of. Each function here fails with SUNDER_INVALID_DATA, and no message, if its
// record does not fit.
#include "character/deeds.h"
#include "structure/stress.h"
#include "world/operations.h"
#include "world/performer.h"

static bool has_more(const codec *stream)
{
    return stream->result == SUNDER_OK && stream->offset < stream->end;
}

static void read_breaks(codec *stream, sunder_structure *structure)
{
    uint64_t bond = 0;
    while (has_more(stream)) {
        reason why = {0};
        uint32_t count = 0;
        su_code_small(stream, &why.cause, SUNDER_CAUSE_RELEASE + 1);
        su_code_number(stream, &why.tag);
        su_code_index(stream, &count);
        for (uint64_t stride = 0; count && stream->result == SUNDER_OK; count--) {
            su_code_number(stream, &stride);
            bond += (uint64_t)unzigzag(stride);
            if (su_expect(stream,
                          bond < structure->graph->info.bond_count && can_break(structure, (uint32_t)bond)))
                order_break(structure, (uint32_t)bond, why);
        }
    }
}

static sunder_result follow_breaks(sunder_world *world, assembly *own, codec *stream)
{
    sunder_structure *structure = own->structure;
    // Each bond takes a byte at least.
    TRY(RESERVE(&structure->memory, &structure->orders, stream->end - stream->offset));
    read_breaks(stream, structure);
    sunder_result result = stream->result == SUNDER_OK ? su_update_assembly(world, own, 0) : stream->result;
    su_forget_pending(structure);
    su_mark_busy(world, own);
    return result;
}

// NULL, and the stream fails, unless the chunk is there.
static piece *holder_of(codec *stream, const assembly *own, uint32_t chunk)
{
    return su_expect(stream, chunk < own->structure->graph->info.chunk_count && own->pieces[chunk])
               ? own->pieces[chunk]
               : NULL;
}

// Aims the job, and lists in `counts` the children that each split must have.
static sunder_result read_logged_splits(codec *stream, world_job *job, assembly *own, index_array *counts)
{
    uint64_t tag = 0;
    sunder_blade blade = {0};
    surgery *work;
    uint32_t mark = su_fresh_marks(own->structure);
    su_code_number(stream, &tag);
    TRY(su_surgery_on(job, own, tag, &work));
    while (has_more(stream)) {
        uint32_t chunk = 0, count = 0, way = 0;
        dvec3 point = splat(0);
        su_code_index(stream, &chunk);
        su_code_index(stream, &count);
        su_code_small(stream, &way, SPLIT_WAY_COUNT);
        if (way == SPLIT_BY_IMPACT)
            CODE_DOUBLES(stream, point);
        if (way == SPLIT_BY_BLADE)
            su_code_blade(stream, &blade);
        if (!holder_of(stream, own, chunk) ||
            !su_expect(stream, own->structure->chunks[chunk].mark != mark &&
                                   (way == SPLIT_BY_IMPACT ? is_in_range(point) && su_can_split(own, chunk)
                                                           : blade.size != 0)))
            break;
        own->structure->chunks[chunk].mark = mark;
        TRY(PUSH(&job->job.memory, counts, count));
        TRY(way == SPLIT_BY_IMPACT ? su_aim_split(job->world->context, job, own, chunk, point, tag)
                                   : su_aim_slice(work, chunk, shape_of(own, chunk), &blade));
    }
    return stream->result;
}

static sunder_result split_again(codec *stream, world_job *job, assembly *own)
{
    sunder_context *context = job->world->context;
    index_array counts = {0};
    TRY(read_logged_splits(stream, job, own, &counts));
    while (!job->job.done)
        TRY(su_step_operations(context, &job->job, 0, &job->job.done));
    surgery *work = &job->operations.items->work;
    for (uint32_t i = 0; i < counts.count; i++) {
        const sunder_breakable *pieces = work->incisions.items[i].pieces;
        su_expect(stream, pieces && pieces->chunks.count == counts.items[i]);
    }
    TRY(stream->result);
    TRY(su_prepare_operations(context, job));
    // What a blade parts comes in a record of its own.
    work->plan.severed.count = 0;
    su_commit_operations(job);
    return SUNDER_OK;
}

static sunder_result follow_splits(sunder_world *world, assembly *own, codec *stream)
{
    world_job job = {{.memory = arena_like(&world->memory)}, .world = world};
    sunder_result result = split_again(stream, &job, own);
    su_end_operations(&job.job);
    return release_after(&job.job.memory, result);
}

static sunder_result follow_removal(sunder_world *world, assembly *own, codec *stream)
{
    uint32_t chunk = 0;
    su_code_index(stream, &chunk);
    piece *gone = holder_of(stream, own, chunk);
    if (gone) {
        su_remove_piece(world, gone);
        own->damaged = true;
    }
    return stream->result;
}

static sunder_result follow_kick(sunder_world *world, assembly *own, codec *stream)
{
    nudge given = {0};
    su_code_nudge(stream, &given);
    piece *kicked = holder_of(stream, own, given.chunk);
    if (kicked && kicked->state == PIECE_SCENERY)
        su_revive(world, kicked);
    if (kicked)
        su_add_velocity(world, kicked, given.velocity);
    return stream->result;
}

static sunder_result follow_blast(sunder_world *world, codec *stream)
{
    push blast = {0};
    su_code_blast(stream, &blast);
    if (!su_expect(stream, blast.radius > 0))
        return stream->result;
    return PUSH(&world->memory, &world->pushes, blast);
}

static sunder_result follow_ragdoll(sunder_world *world, performer *own, codec *stream)
{
    uint32_t ragdoll = 0;
    su_code_small(stream, &ragdoll, 2);
    if (stream->result == SUNDER_OK && can_go_limp(world, own))
        su_set_ragdoll(world, own, ragdoll);
    return stream->result;
}

static sunder_result follow_deed(sunder_world *world, performer *own, codec *stream)
{
    // A character's calls on its world begin as the game's do.
    sunder_result so_far = world->outcome;
    arena scratch = arena_like(&world->memory);
    stream->memory = &scratch;
    sunder_result result =
        own->character ? su_redo_deed(world->context, own->character, stream) : SUNDER_INVALID_DATA;
    stream->memory = NULL;
    attempt(world, so_far);
    return release_after(&scratch, result);
}

static bool is_about_character(const record_head *head)
{
    return head->kind >= RECORD_DEED;
}

// What the game has removed is passed over.
static sunder_result follow_record(sunder_world *world, const record_head *head, codec *stream)
{
    static sunder_result (*const FOR_ASSEMBLIES[])(sunder_world *, assembly *,
                                                   codec *) = {[RECORD_BREAK] = follow_breaks,
                                                               [RECORD_SPLIT] = follow_splits,
                                                               [RECORD_REMOVAL] = follow_removal,
                                                               [RECORD_KICK] = follow_kick};
    if (head->kind == RECORD_STEP)
        return SUNDER_OK;
    if (head->kind == RECORD_BLAST)
        return follow_blast(world, stream);
    if (is_about_character(head)) {
        performer *own = su_performer_with_key(world, head->subject);
        return own ? (head->kind == RECORD_DEED ? follow_deed : follow_ragdoll)(world, own, stream)
                   : SUNDER_OK;
    }
    assembly *own = su_assembly_with_key(&world->assemblies, head->subject);
    return own ? FOR_ASSEMBLIES[head->kind](world, own, stream) : SUNDER_OK;
}

static const char *noun_of(const record_head *head)
{
    return is_about_character(head) ? "the character with the key" : "instance number";
}

static bool is_due(sunder_world *world, const record_head *head)
{
    if (head->kind == RECORD_STEP)
        return head->subject <= world->info.step_count;
    bool known = head->subject <= (is_about_character(head) ? world->last_character_key : world->last_key);
    if (!known && !world->log.told_of_waiting)
        WARN(world->context, "the log waits for %s %llu, which this world has not added", noun_of(head),
             (unsigned long long)head->subject);
    world->log.told_of_waiting = !known;
    return known;
}

void su_follow_records(sunder_world *world)
{
    world_log *log = &world->log;
    while (log->used < log->bytes.count) {
        codec stream = {.source = log->bytes.items + log->used, .end = log->bytes.count - log->used};
        record_head head = {0};
        su_code_record_head(&stream, &head);
        stream.end = stream.offset + head.size;
        if (!is_due(world, &head))
            return;
        sunder_result result = follow_record(world, &head, &stream);
        // It is tried again in the next step.
        if (result == SUNDER_OUT_OF_MEMORY) {
            attempt(world, result);
            return;
        }
        if (result != SUNDER_OK)
            attempt(world, FAIL(world->context, SUNDER_INVALID_DATA,
                                "the log does not fit %s %llu; both worlds must add the same things in the "
                                "same order",
                                noun_of(&head), (unsigned long long)head.subject));
        log->first = su_mark_after(log->first, stream.source, stream.end);
        log->used += (uint32_t)stream.end;
    }
}
