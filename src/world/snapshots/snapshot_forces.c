// The forces on structures in a snapshot: those that wait for the next step, and resting loads.
#include "world/snapshots/snapshot.h"

// The fewest bytes that each record takes.
enum {
    PUSH_BYTES = 66,
    BLADE_PUSH_BYTES = 49,
    THROW_BYTES = 26,
    RESTING_LOAD_BYTES = 53
};

// Whether something that acts on a structure, or with NULL on none, is in the snapshot.
static bool is_in_snapshot(const codec *stream, const saved_world *saved, const world_structure *structure)
{
    return stream->source || !saved->is_single || structure == saved->structures.items[0];
}

// Codes those of an array's items that are in the snapshot. `item` names the index in `structure`.
#define CODE_FORCES(array, least_bytes, item, structure, code_item) \
    do {                                                            \
        uint32_t count_ = 0;                                        \
        for (uint32_t item = 0; (item) < (array).count; (item)++)   \
            count_ += is_in_snapshot(stream, saved, structure);     \
        if (stream->source)                                         \
            CODE_ARRAY(stream, array, least_bytes);                 \
        else                                                        \
            CODE(stream, count_);                                   \
        for (uint32_t item = 0; (item) < (array).count; (item)++)   \
            if (is_in_snapshot(stream, saved, structure))           \
                code_item(stream, saved, &(array).items[item]);     \
    } while (0)

// Codes a structure, which may be NULL, and one of its chunks, which may be gone.
static void code_world_chunk(codec *stream, const saved_world *saved, world_structure **structure,
                             uint32_t *chunk)
{
    uint32_t number = !*structure ? 0 : saved->is_single ? 1 : (*structure)->number;
    su_code_index(stream, &number);
    if (stream->source)
        *structure = !saved->is_single ? su_find_structure_by_number(&saved->structures, number)
                     : number == 1     ? saved->structures.items[0]
                                       : NULL;
    su_code_small(stream, chunk, *structure ? (*structure)->live->graph->info.chunk_count : 1);
}

static void code_push(codec *stream, const saved_world *saved, pending_push *push)
{
    code_world_chunk(stream, saved, &push->structure, &push->chunk);
    pending_push stored = *push;
    shift_point(&stored.point, su_origin_offset(stream, saved));
    su_code_blast(stream, stream->source ? push : &stored);
    if (stream->source)
        shift_point(&push->point, su_origin_offset(stream, saved));
    su_code_point(stream, &push->impulse);
    su_expect(stream, push->structure || push->radius > 0);
}

static const world_structure *structure_of_blade_push(const blade_push *cut)
{
    return cut->piece && cut->piece->serial == cut->serial ? cut->piece->structure : NULL;
}

static void code_blade_push(codec *stream, const saved_world *saved, blade_push *cut)
{
    su_code_piece_reference(stream, saved, &cut->piece, cut->serial);
    su_code_point(stream, &cut->point);
    su_code_point(stream, &cut->velocity);
}

// Throws from contacts are applied within their step, so none that is saved has a striker.
static void code_throw(codec *stream, const saved_world *saved, pending_throw *thrown)
{
    code_world_chunk(stream, saved, &thrown->structure, &thrown->chunk);
    su_code_point(stream, &thrown->impulse);
    su_expect(stream, thrown->structure);
}

static void code_resting_load(codec *stream, const saved_world *saved, resting_load *load)
{
    world_piece *source = body_of_handle(&load->source) ? (world_piece *)load->source.piece : NULL;
    code_world_chunk(stream, saved, &load->structure, &load->chunk);
    su_code_piece_reference(stream, saved, &source, source ? source->serial : 0);
    su_code_point(stream, &load->force);
    su_code_point(stream, &load->point);
    // Version 1 has the previous force here.
    if (stream->version == 1)
        su_code_point(stream, &(dvec3){0});
    else
        su_code_bool(stream, &load->is_from_game);
    su_code_number(stream, &load->tag);
    su_expect(stream, load->structure && (saved->is_single || load->structure->live->stress));
    if (stream->source)
        load->source.piece = source;
}

void su_code_pending_forces(codec *stream, saved_world *saved)
{
    CODE_FORCES(saved->pushes, PUSH_BYTES, i, saved->pushes.items[i].structure, code_push);
    CODE_FORCES(saved->blade_pushes, BLADE_PUSH_BYTES, i,
                structure_of_blade_push(&saved->blade_pushes.items[i]), code_blade_push);
    if (stream->version > 1)
        CODE_FORCES(saved->throws, THROW_BYTES, i, saved->throws.items[i].structure, code_throw);
    CODE_FORCES(saved->resting_loads, RESTING_LOAD_BYTES, i, saved->resting_loads.items[i].structure,
                code_resting_load);
}
