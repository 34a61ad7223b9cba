// The table of a world's replicas.
#include "world/core/core.h"

replica *su_find_replica(const sunder_world *world, replica_kind kind, uint64_t key)
{
    const map *indices = &world->replicas.indices[kind];
    uint32_t index = indices->count ? map_get(indices, salted_key(world, key)) : NONE;
    return index == NONE ? NULL : &world->replicas.all.items[index];
}

void *su_find_by_key(const sunder_world *world, replica_kind kind, uint64_t key)
{
    const replica *found = su_find_replica(world, kind, key);
    return found ? found->object : NULL;
}

sunder_result su_reserve_replicas(sunder_world *world, uint32_t count)
{
    for (replica_kind kind = 0; kind < REPLICA_KIND_COUNT; kind++)
        TRY(map_reserve(&world->memory, &world->replicas.indices[kind], count));
    return RESERVE(&world->memory, &world->replicas.all, count);
}

replica *su_ensure_replica(sunder_world *world, replica_kind kind, uint64_t key)
{
    replica_table *table = &world->replicas;
    uint32_t index = *map_at_or(&table->indices[kind], salted_key(world, key), table->all.count);
    if (index == table->all.count) {
        table->all.items[table->all.count++] = (replica){kind, key, .epoch = ++table->last_serial};
        table->backlog_bytes += sizeof(replica);
    }
    return &table->all.items[index];
}

void su_mark_behind(sunder_world *world, replica *subject)
{
    if (!subject->is_behind)
        subject->first_new_piece = world->pieces.last_serial + 1;
    subject->is_behind = true;
    world->replicas.any_is_behind = true;
}

// Whether a log has said anything of a replica that its object needs, if only which model that must be.
static bool has_logged_state(const replica *subject)
{
    return subject->history.count || subject->rests.count || subject->is_incomplete ||
           subject->logged_fingerprint;
}

// A log with nothing in it stays so until something happens, since no follower can know an earlier object.
replica *su_load_replica(sunder_world *world, replica_kind kind, uint64_t key, void *object,
                         uint64_t fingerprint)
{
    replica *loaded = su_ensure_replica(world, kind, key);
    loaded->object = object;
    loaded->fingerprint = fingerprint;
    loaded->load_serial = world->replicas.revision = ++world->replicas.last_serial;
    loaded->bounds = empty_box();
    loaded->last_limb = loaded->first_limb;
    loaded->applied = 0;
    loaded->is_changed = loaded->is_behind = loaded->is_refused = false;
    loaded->needs_reset = has_logged_state(loaded);
    if (loaded->needs_reset)
        su_mark_behind(world, loaded);
    world->replicas.waiting_bytes += loaded->history.count;
    if (writes_log(world) && (world->log.end.position || world->streams.count))
        su_log_restart(world, loaded);
    return loaded;
}

void su_clear_history(sunder_world *world, replica *subject)
{
    if (follows_log(world))
        world->replicas.backlog_bytes -= subject->history.count + subject->rests.count * sizeof(motion_state);
    FREE_ARRAY(&world->memory, &subject->history);
    FREE_ARRAY(&world->memory, &subject->rests);
    su_free(&world->memory, subject->rest_indices.entries);
    subject->rest_indices = (map){0};
    subject->applied = subject->state_bytes = 0;
    subject->needs_state = false;
    subject->epoch = ++world->replicas.last_serial;
}

void su_destroy_replica_if_idle(sunder_world *world, replica *subject)
{
    replica_table *table = &world->replicas;
    if (subject->object || (has_logged_state(subject) && follows_log(world) && !table->is_streamed))
        return;
    su_clear_history(world, subject);
    su_map_remove(&table->indices[subject->kind], salted_key(world, subject->key));
    table->backlog_bytes -= sizeof(replica);
    if (subject == &table->all.items[--table->all.count])
        return;
    *subject = table->all.items[table->all.count];
    *map_at(&table->indices[subject->kind], salted_key(world, subject->key)) =
        (uint32_t)(subject - table->all.items);
}

void su_unload_replica(sunder_world *world, replica_kind kind, uint64_t key, const void *object)
{
    replica *unloaded = su_find_replica(world, kind, key);
    if (!unloaded || unloaded->object != object)
        return;
    if (unloaded->has_begun)
        su_log_record(world, RECORD_END, key, su_code_index, &(uint32_t){kind});
    unloaded->object = NULL;
    unloaded->is_incomplete |= unloaded->needs_state;
    unloaded->needs_state = false;
    world->replicas.revision = ++world->replicas.last_serial;
    su_destroy_replica_if_idle(world, unloaded);
}

void su_code_begin_record(codec *stream, void *object)
{
    begin_record *begin = object;
    su_code_small(stream, &begin->kind, REPLICA_KIND_COUNT);
    CODE(stream, begin->fingerprint);
    su_code_small(stream, &begin->restarts, RESTARTS_WITH_HISTORY + 1);
    su_code_index(stream, &begin->first_limb);
}

static void log_begin(sunder_world *world, replica *subject, uint32_t restarts)
{
    subject->has_begun = true;
    su_log_record(world, RECORD_BEGIN, subject->key, su_code_begin_record,
                  &(begin_record){subject->kind, subject->fingerprint, restarts, subject->first_limb});
}

void su_log_restart(sunder_world *world, replica *subject)
{
    log_begin(world, subject, true);
}

void su_log_old_history(sunder_world *world, replica *subject)
{
    log_begin(world, subject, RESTARTS_WITH_HISTORY);
}

void su_log_replica_record(sunder_world *world, replica_kind kind, uint64_t key, record_kind record,
                           layout_function *layout, const void *object)
{
    replica *subject = writes_log(world) ? su_find_replica(world, kind, key) : NULL;
    if (!subject)
        return;
    if (!subject->has_begun)
        log_begin(world, subject, false);
    su_log_record(world, record, key, layout, object);
}
