// The histories in a snapshot. A split takes some 30 bytes as a record, and tens of thousands as meshes. So a
// structure with splits keeps its history through a snapshot, and followers get that and not a RECORD_STATE.
#include "world/snapshots/snapshot.h"

// What decides the pieces that a history's splits give.
static uint64_t hash_split_settings(const world_structure *structure)
{
    uint64_t hash = 0;
    for (const char *next = sunder_version(); *next; next++)
        hash = mix_bits(hash + (uint8_t)*next);
    for (uint32_t i = 0; i < structure->instance_count; i++) {
        const split_settings *settings = &structure->instances[i].asset->splitting;
        hash = mix_bits(
            hash + hash_point((dvec3){settings->chunk_count, settings->least_size, settings->roughness}));
        hash = mix_bits(hash + settings->depth_left);
    }
    return hash;
}

static bool is_about_structure(record_view record, uint64_t key)
{
    return record.head.subject == key && su_record_subject_kind(record) == REPLICA_STRUCTURE;
}

// Returns false if the record is a state, which a snapshot can make again.
static bool write_history_record(codec *stream, record_view record)
{
    byte_span body;
    su_code_byte_span(&record.body, &body);
    record.head.subject = 0;
    su_code_record_head(stream, &record.head);
    su_code_byte_span(stream, &body);
    return record.head.kind != RECORD_STATE;
}

// Writes a replica's history, and the logged records that it has yet to get. Returns whether those are all.
static bool write_whole_history(codec *stream, const sunder_world *world, const replica *subject)
{
    const world_log *log = &world->log;
    uint32_t unfiled = writes_log(world) ? log->filed : log->bytes.count, first = unfiled;
    record_view record;
    for (uint32_t at = unfiled; su_view_record(&log->bytes, at, &record); at += (uint32_t)record.body.end) {
        begin_record begin = {0};
        if (record.head.kind == RECORD_BEGIN && is_about_structure(record, subject->key))
            su_code_begin_record(&record.body, &begin);
        first = begin.restarts ? at + (uint32_t)record.body.end : first;
    }
    bool is_whole = keeps_histories(world) && is_replica_live(subject) && !subject->needs_state &&
                    !subject->is_incomplete && !log->has_unfiled_gap;
    for (uint32_t at = 0; is_whole && first == unfiled && su_view_record(&subject->history, at, &record);
         at += (uint32_t)record.body.end)
        is_whole = write_history_record(stream, record);
    for (uint32_t at = first; is_whole && su_view_record(&log->bytes, at, &record);
         at += (uint32_t)record.body.end)
        if (is_history_record(record.head.kind) && is_about_structure(record, subject->key))
            is_whole = write_history_record(stream, record);
    return is_whole;
}

static void write_structure_history(codec *stream, const sunder_world *world,
                                    const world_structure *structure)
{
    const replica *subject = su_find_replica(world, REPLICA_STRUCTURE, structure->key);
    codec measure = {0};
    uint64_t size = structure->child_instances.count && write_whole_history(&measure, world, subject)
                        ? measure.offset
                        : 0;
    su_code_number(stream, &size);
    if (!size)
        return;
    uint64_t settings = hash_split_settings(structure);
    CODE(stream, settings);
    write_whole_history(stream, world, subject);
}

sunder_result su_code_structure_history(codec *stream, saved_world *saved, const world_structure *structure)
{
    if (!stream->source) {
        write_structure_history(stream, saved->world, structure);
        return SUNDER_OK;
    }
    uint32_t size = 0;
    uint64_t settings = 0;
    su_code_index(stream, &size);
    if (size)
        CODE(stream, settings);
    if (!su_expect(stream, size <= stream->end - stream->offset) || !size)
        return stream->result;
    saved_history history = {structure->key, {(uint8_t *)stream->source + stream->offset, size, size}};
    stream->offset += size;
    record_view record = {0};
    for (uint32_t at = 0; at < size; at += (uint32_t)record.body.end)
        if (!su_expect(stream, su_view_record(&history.records, at, &record) &&
                                   is_history_record(record.head.kind) && is_about_structure(record, 0)))
            return stream->result;
    return settings == hash_split_settings(structure) ? PUSH(&saved->scratch, &saved->histories, history)
                                                      : SUNDER_OK;
}
