// Brings an object up to date that was loaded after its damage, or was far from the client at the time.
#include "world/debris/debris.h"
#include "world/replay/motion.h"

// In a step, catching up splits or cuts this many times `max_splits`, and at least once.
#define CATCH_UP_SPLIT_RATIO 2

// Returns whether all of it has been applied.
static bool apply_history(sunder_world *world, replica *subject, uint32_t *splits_left)
{
    sunder_result result = subject->needs_reset ? su_reset_replica(world, subject) : SUNDER_OK;
    for (record_view record; result == SUNDER_OK && subject->applied < subject->history.count;) {
        if (!su_view_record(&subject->history, subject->applied, &record) ||
            !is_history_record(record.head.kind)) {
            result = SUNDER_INVALID_DATA;
            break;
        }
        bool is_slow = adds_meshes(&record.head);
        if ((is_slow && !*splits_left) || subject->is_refused || !su_take_step_work(world, &record.head))
            return false;
        *splits_left -= is_slow;
        result = su_replay_record(world, subject, record);
        subject->applied += result == SUNDER_OK ? (uint32_t)record.body.end : 0;
    }
    if (result == SUNDER_OK || result == SUNDER_OUT_OF_MEMORY)
        return track_result(world, result) && !subject->is_refused;
    su_refuse_replica(world, subject, "a record is damaged, or is for another model");
    return false;
}

// Small debris that came loose long ago would fall now, from where it was built.
static void discard_small_debris(sunder_world *world, const replica *subject)
{
    piece_array *pieces = &world->motion->pieces;
    if (!track_result(world, su_list_replica_pieces(world, subject, pieces)))
        return;
    for (uint32_t i = 0; i < pieces->count; i++) {
        world_piece *piece = pieces->items[i];
        if (piece->serial >= subject->first_new_piece && piece->state == PIECE_AWAKE && !piece->segment &&
            (piece->broke_off || piece->limb) && !piece->shared.is_resting &&
            !su_is_solid_piece(world, piece))
            su_discard_debris(world, piece);
    }
}

// What was there before glides to its place.
static void apply_kept_rests(sunder_world *world, const replica *subject)
{
    for (const motion_state *rest = subject->rests.items; rest < END_OF(subject->rests); rest++) {
        const world_piece *piece = su_find_named_piece(world, subject, rest->name);
        su_apply_motion_state(world, subject, rest, true, piece && piece->shared.is_resting);
    }
}

static void catch_replica_up(sunder_world *world, replica *subject, uint32_t *splits_left)
{
    if (subject->logged_fingerprint && subject->logged_fingerprint != subject->fingerprint) {
        su_refuse_replica(world, subject, "it is another model on the server, or is bonded in another order");
    } else if (subject->is_incomplete) {
        su_refuse_replica(world, subject,
                          "its damage is lost, since it needed more memory than max_backlog_bytes");
    } else if (!subject->is_held && apply_history(world, subject, splits_left)) {
        apply_kept_rests(world, subject);
        discard_small_debris(world, subject);
        subject->is_behind = false;
        if (world->replicas.is_streamed)
            su_clear_history(world, subject);
    }
}

// Old damage makes no sound or dust. A renderer may need to hear of new and restored instances, though.
void su_catch_up(sunder_world *world)
{
    replica_table *table = &world->replicas;
    if (!table->any_is_behind)
        return;
    uint32_t first_event = world->events.count;
    uint32_t splits_left =
        (uint32_t)clamp(CATCH_UP_SPLIT_RATIO * (double)world->desc.max_splits, 1, UINT32_MAX);
    table->any_is_behind = false;
    table->waiting_bytes = 0;
    for (replica *each = table->all.items; each < END_OF(table->all); each++) {
        if (each->is_behind && each->object && !each->is_refused)
            catch_replica_up(world, each, &splits_left);
        if (each->is_behind && each->object && !each->is_refused) {
            table->any_is_behind = true;
            table->waiting_bytes += each->history.count - each->applied;
        }
    }
    DROP_WHERE(world->events, i,
               i >= first_event && world->events.items[i].kind != SUNDER_EVENT_CHUNK_SPLIT &&
                   world->events.items[i].kind != SUNDER_EVENT_INSTANCE_RESTORED);
}
