// The layouts of the log records about structures. replay/record_replay.c reads them.
#include "world/structures/structures.h"

// In kick units; far past what any engine allows.
#define MAX_KICK (1 << 24)

void su_log_structure_record(sunder_world *world, const world_structure *structure, record_kind kind,
                             layout_function *layout, const void *object)
{
    su_log_replica_record(world, REPLICA_STRUCTURE, structure->key, kind, layout, object);
}

static bool same_event_cause(const sunder_structure_event *a, const sunder_structure_event *b)
{
    return a->kind == b->kind && a->cause == b->cause && a->tag == b->tag;
}

// Writes runs of bonds with one cause and tag. Bonds that break together have near indices, so each is stored
// as a difference from the last.
static void write_breaks(codec *stream, void *object)
{
    const sunder_structure *live = object;
    sunder_structure_event *events = live->events.items;
    int64_t last = 0;
    for (uint32_t first = 0, end = 0; first < live->events.count; first = end) {
        while (end < live->events.count && same_event_cause(&events[first], &events[end]))
            end++;
        if (events[first].kind != SUNDER_EVENT_BOND_BROKEN)
            continue;
        su_code_index(stream, &events[first].cause);
        su_code_number(stream, &events[first].tag);
        su_code_index(stream, &(uint32_t){end - first});
        for (uint32_t i = first; i < end; last = events[i++].bond)
            su_code_number(stream, &(uint64_t){zigzag(events[i].bond - last)});
    }
}

void su_log_breaks(sunder_world *world, const world_structure *structure)
{
    if (structure->live->events.count)
        su_log_structure_record(world, structure, RECORD_BREAK, write_breaks, structure->live);
}

static bool same_blade(const sunder_blade *a, const sunder_blade *b)
{
    return same_point(a->point, b->point) && same_point(a->normal, b->normal) &&
           same_point(a->sweep, b->sweep) && a->radius == b->radius;
}

void su_code_hole(codec *stream, hole_shape *hole)
{
    CODE_DOUBLES(stream, hole->point);
    CODE_FLOATS(stream, hole->axis);
    CODE_FLOATS(stream, hole->side);
    CODE_FLOATS(stream, hole->radii);
    CODE(stream, hole->depth);
    double sine = length(cross(to_dvec3(hole->axis), to_dvec3(hole->side)));
    su_expect(stream, is_in_range(hole->point) && fabs(sine - 1) < 1e-3 && is_positive(hole->radii[0]) &&
                          is_positive(hole->radii[1]) && (hole->depth == 0 || is_positive(hole->depth)));
}

static void write_splits(codec *stream, void *object)
{
    split_job *job = object;
    const sunder_blade *last = NULL;
    su_code_number(stream, &job->tag);
    for (chunk_split *cut = job->chunk_splits.items; cut < END_OF(job->chunk_splits); cut++) {
        if (!cut->pieces)
            continue;
        uint32_t method = makes_hole(cut)                         ? SPLIT_BY_HOLE
                          : !cut->uses_blade                      ? SPLIT_BY_IMPACT
                          : last && same_blade(last, &cut->blade) ? SPLIT_BY_SAME_BLADE
                                                                  : SPLIT_BY_BLADE;
        su_code_index(stream, &cut->chunk);
        su_code_index(stream, &(uint32_t){cut->pieces->chunks.count});
        su_code_index(stream, &method);
        if (method == SPLIT_BY_IMPACT)
            CODE_DOUBLES(stream, cut->impact.point);
        if (method == SPLIT_BY_HOLE)
            su_code_hole(stream, &cut->hole);
        if (method == SPLIT_BY_BLADE) {
            sunder_blade blade = *(last = &cut->blade);
            su_code_blade(stream, &blade);
        }
    }
}

void su_log_splits(sunder_world *world, const world_structure *structure, const split_job *job)
{
    if (job->patch.splits.count)
        su_log_structure_record(world, structure, RECORD_SPLIT, write_splits, job);
}

size_t su_split_record_bytes(const split_job *job)
{
    codec stream = {0};
    write_splits(&stream, (split_job *)job);
    return RECORD_HEAD_BYTES + stream.offset;
}

void su_code_kick_record(codec *stream, void *object)
{
    kick_record *kick = object;
    su_code_index(stream, &kick->chunk);
    su_code_quantised_vector(stream, &kick->velocity.linear, KICK_UNIT, MAX_KICK);
    su_code_quantised_vector(stream, &kick->velocity.angular, KICK_UNIT, MAX_KICK);
}

void su_log_kick(sunder_world *world, const world_piece *piece, spatial_vector velocity)
{
    if (piece->structure)
        su_log_structure_record(world, piece->structure, RECORD_KICK, su_code_kick_record,
                                &(kick_record){piece_island(piece)->first, velocity});
}

void su_code_blast(codec *stream, void *object)
{
    pending_push *blast = object;
    CODE_DOUBLES(stream, blast->point);
    CODE(stream, blast->radius);
    CODE(stream, blast->speed);
    su_expect(stream, is_in_range(blast->point) && (blast->radius == 0 || is_positive(blast->radius)) &&
                          blast->speed >= 0 && blast->speed <= MAX_BODY_SPEED);
}
