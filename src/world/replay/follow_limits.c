// A follower does not trust its log. These bound the time that records take of a step, and the memory that
// they add to what is loaded.
#include "world/replay/replay.h"

// The work of a step, in units of about what a byte of a plain record costs. A whole collapse takes a third.
#define STEP_WORK (1u << 18)

// What a record costs besides its bytes, and how many times each byte of a split counts.
#define PLAIN_RECORD_WORK 4
#define SLOW_RECORD_WORK 256
#define SPLIT_BYTE_WORK 32

// A split chunk keeps about this many bytes in its structure's graph when it is gone.
#define GRAPH_BYTES_PER_CHUNK 512

void su_report_misfit(sunder_world *world, const replica *subject, const char *reason)
{
    static const char *const NOUNS[] = {"instance", "character", "prop"};
    world->call_result =
        subject
            ? FAIL(world->context, SUNDER_INVALID_DATA, "the log does not fit the %s with the key %llu: %s",
                   NOUNS[subject->kind], (unsigned long long)subject->key, reason)
            : FAIL(world->context, SUNDER_INVALID_DATA, "the log does not fit the world: %s", reason);
}

void su_refuse_replica(sunder_world *world, replica *subject, const char *reason)
{
    su_report_misfit(world, subject, reason);
    subject->is_refused = true;
}

void su_renew_step_work(sunder_world *world)
{
    world->replicas.work_left = STEP_WORK;
}

bool su_take_step_work(sunder_world *world, const record_head *head)
{
    uint32_t kind = head->kind, *left = &world->replicas.work_left;
    bool is_slow =
        is_place_record(kind) || (is_history_record(kind) && kind != RECORD_REMOVAL) || kind == RECORD_BEGIN;
    double work = (kind == RECORD_SPLIT ? SPLIT_BYTE_WORK : 1) * (double)head->size +
                  (is_slow ? SLOW_RECORD_WORK : PLAIN_RECORD_WORK);
    bool has_work = *left > 0;
    *left -= (uint32_t)minimum(work, *left);
    return has_work;
}

// The children of a structure's splits from `first` on, by the size of their blobs.
static size_t count_split_bytes(const world_structure *structure, uint32_t first)
{
    size_t bytes = 0;
    for (uint32_t i = first; i < structure->child_instances.count; i++) {
        const world_instance *children = structure->child_instances.items[i];
        bytes += (size_t)GRAPH_BYTES_PER_CHUNK * structure->live->grown->splits.items[i].info.chunk_count +
                 (children ? sunder_breakable_blob_size(children->asset->breakable) : 0);
    }
    return bytes;
}

static size_t count_added_bytes(const replica *subject)
{
    const world_character *character = subject->object;
    if (!subject->object || subject->kind == REPLICA_PROP)
        return 0;
    if (subject->kind == REPLICA_STRUCTURE)
        return count_split_bytes(subject->object, 0);
    return character->live ? sunder_character_snapshot_size(character->live) : 0;
}

// `added_bytes` only rises with each record, so it is counted anew before anything is refused.
bool su_may_add_meshes(sunder_world *world, replica *subject)
{
    replica_table *table = &world->replicas;
    if (table->added_bytes <= world->desc.max_cut_bytes)
        return true;
    table->added_bytes = table->work_left = 0;
    for (const replica *each = table->all.items; each < END_OF(table->all); each++)
        table->added_bytes += count_added_bytes(each);
    if (table->added_bytes > world->desc.max_cut_bytes)
        su_refuse_replica(world, subject, "its splits and cuts would take more memory than max_cut_bytes");
    return !subject->is_refused;
}

void su_count_added_meshes(sunder_world *world, const replica *subject, uint32_t first_split)
{
    world->replicas.added_bytes += subject->kind == REPLICA_STRUCTURE
                                       ? count_split_bytes(subject->object, first_split)
                                       : count_added_bytes(subject);
}
