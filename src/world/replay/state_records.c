// The layout of a RECORD_STATE: as much of a structure as a follower needs. docs/blobs.md describes it.
#include "world/replay/motion.h"
#include "world/replay/restore.h"

#include "split/structure_snapshot.h"

// No engine is given a body further than this many metres from the absolute origin.
#define MAX_STATE_DISTANCE 2e9

// A piece's first number is its state times PIECE_FLAG_LIMIT, plus these.
enum {
    PIECE_BROKE_OFF = 1,
    PIECE_IS_RESTING = 2,
    PIECE_FLAG_LIMIT = 4
};

// The children that a split's chunk has in its asset, or NULL. `depth` bounds the walk up its ancestors.
static const sunder_breakable *find_baked_children(const world_structure *structure, uint32_t chunk,
                                                   uint32_t depth)
{
    const split_record *parent = su_split_of(structure->live, chunk);
    if (!parent) {
        const world_instance *instance = chunk_instance(structure, chunk);
        return sunder_breakable_get_children(instance->asset->breakable, chunk - instance->info.first_chunk);
    }
    const sunder_breakable *siblings =
        depth ? find_baked_children(structure, parent->info.chunk, depth - 1) : NULL;
    return siblings ? sunder_breakable_get_children(siblings, chunk - parent->info.first_chunk) : NULL;
}

// A split that was loaded has a copy of its baked children, so they are told by their chunks.
static bool has_same_chunks(const sunder_breakable *a, const sunder_breakable *b)
{
    bool is_same = a && a->chunks.count == b->chunks.count;
    for (uint32_t i = 0; is_same && i < a->chunks.count; i++)
        is_same = same_point(a->chunks.items[i].centre, b->chunks.items[i].centre);
    return is_same;
}

static sunder_result code_state_children(codec *stream, saved_world *saved, world_structure *structure)
{
    index_array origins = {0};
    for (uint32_t i = 0; i < structure->child_instances.count; i++) {
        split_record *split = &structure->live->grown->splits.items[i];
        if (!su_count_live_children(structure->live, &split->info))
            continue;
        const sunder_breakable *baked = find_baked_children(structure, split->info.chunk, SUNDER_MAX_DEPTH);
        uint32_t is_baked = !stream->source && has_same_chunks(baked, split->info.pieces);
        su_code_small(stream, &is_baked, 2);
        if (!is_baked)
            TRY(su_code_split_pieces(stream, saved->context, split));
        else if (stream->source)
            split->info.pieces = baked;
        TRY(su_code_child_instance(stream, saved, structure, i, &origins));
    }
    return stream->result;
}

// Codes where a loose piece is, and unless it lies still how it moves. Its name and size are known.
static void code_loose_piece(codec *stream, const sunder_world *world, motion_cursor *cursor,
                             world_piece *piece)
{
    cursor->is_rest = piece->state != PIECE_AWAKE && piece->state != PIECE_FLYING;
    motion_state state = {.is_large = piece_diagonal(piece) > MAX_SMALL_DIAGONAL,
                          .centre = add(centre_in_world(piece), world->origin),
                          .rotation = piece->pose.rotation,
                          .velocity = piece->velocity};
    su_code_motion_state(stream, cursor, &state);
    if (!stream->source || !su_expect(stream, length(state.centre) <= MAX_STATE_DISTANCE))
        return;
    piece->pose = piece->previous_pose = (transform){sub(state.centre, world->origin), state.rotation, 1};
    piece->velocity = state.velocity;
}

static void code_state_piece(codec *stream, const saved_world *saved, motion_cursor *cursor,
                             world_piece *piece)
{
    const sunder_world *world = saved->world;
    uint32_t bits = PIECE_FLAG_LIMIT * piece->state + (piece->broke_off ? PIECE_BROKE_OFF : 0) +
                    (piece->shared.is_resting ? PIECE_IS_RESTING : 0);
    float initial_mass = clamp_to_float(piece->initial_mass);
    su_code_small(stream, &bits, (uint64_t)PIECE_FLAG_LIMIT * PIECE_SPARE);
    if (!(bits & PIECE_BROKE_OFF))
        CODE(stream, initial_mass);
    if (stream->source) {
        piece->state = (piece_state)(bits / PIECE_FLAG_LIMIT);
        piece->broke_off = bits & PIECE_BROKE_OFF;
        piece->shared.is_resting = bits & PIECE_IS_RESTING;
        piece->initial_mass = initial_mass;
    }
    su_expect(stream,
              isfinite(initial_mass) && piece_island(piece)->anchored == (piece->state == PIECE_FIXED));
    if (piece->state == PIECE_FIXED) {
        transform space = structure_transform(piece);
        su_code_world_pose(stream, saved, &space);
        if (stream->source)
            su_place_island(piece, piece->island, &space);
    } else {
        code_loose_piece(stream, world, cursor, piece);
    }
    if (!stream->source)
        return;
    piece->may_support_scenery = piece->state == PIECE_ASLEEP || piece->state == PIECE_SCENERY;
    piece->rest_pose = piece->pose;
    // What was fading has gone by now.
    if (piece->state == PIECE_FADING)
        piece->state_changed_at -= world->desc.fade_seconds + world->desc.step_seconds;
}

static sunder_result code_state_record(codec *stream, saved_world *saved, world_structure *structure)
{
    motion_cursor cursor = {0};
    TRY(code_state_children(stream, saved, structure));
    for (sunder_island_id id = 0; (id = sunder_structure_next_island(structure->live, id));) {
        world_piece *piece = structure->pieces[find_island(structure->live, id)->first];
        if (stream->source) {
            TRY(su_add_saved_piece(saved, &piece));
            piece->structure = structure;
            su_place_island(piece, id, &(transform){splat(0), QUAT_IDENTITY, 1});
        }
        code_state_piece(stream, saved, &cursor, piece);
        TRY(stream->result);
    }
    return SUNDER_OK;
}

void su_write_state_record(codec *stream, void *object)
{
    const structure_in_world *source = object;
    su_write_structure_summary(stream, source->structure->live);
    code_state_record(stream, &(saved_world){source->world, .is_single = true}, source->structure);
}

sunder_result su_read_state_record(codec *stream, saved_world *saved)
{
    world_structure *structure = saved->structures.items[0];
    TRY(su_read_structure_summary(saved->context, stream, structure->initial.graph, &structure->live));
    TRY(su_show_read_structure(stream, saved->context, structure));
    sunder_result result = code_state_record(stream, saved, structure);
    if (result == SUNDER_OK && stream->offset < stream->end)
        return SUNDER_INVALID_DATA;
    // The pieces of splits go through the usual checks, which call bad data an invalid argument.
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}
