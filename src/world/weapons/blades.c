// sunder_world_slice(): one job that cuts the chunks, characters and limbs that a blade crosses.
#include "world/characters/slices.h"
#include "world/structures/split_jobs.h"
#include "world/weapons/weapons.h"

typedef struct slice_job {
    world_split_job base;
    blade_push_array blade_pushes; // For each piece that the blade met.
    character_slice_array carvings;
} slice_job;

static chunk_shape find_sliced_shape(const void *structure, uint32_t chunk)
{
    return structure_chunk_shape(structure, chunk);
}

static sunder_result add_island_to_slice(slice_job *slice, world_piece *piece,
                                         const sunder_blade *world_blade, uint64_t tag)
{
    transform space = structure_transform(piece);
    sunder_blade blade = blade_to_local(&space, *world_blade);
    split_job *cuts;
    TRY(su_get_structure_split(&slice->base, piece->structure, tag, &cuts));
    uint32_t before = cuts->chunk_splits.count + cuts->crossed_bonds.count;
    TRY(su_plan_island_slice(cuts, piece_island(piece), &blade, find_sliced_shape, piece->structure));
    blade_push push = {piece, piece->serial, blade.point, scale(blade.normal, blade.parting_speed)};
    if (cuts->chunk_splits.count + cuts->crossed_bonds.count > before)
        return PUSH(&slice->base.job.memory, &slice->blade_pushes, push);
    // A structure that it has not met must not be able to make the job stale.
    slice->base.splits.count -= !before;
    return SUNDER_OK;
}

static sunder_result add_islands_to_slice(slice_job *slice, const world_structure *only,
                                          const sunder_blade *blade, uint64_t tag)
{
    FOR_PIECES (piece, slice->base.world, PIECE_FIXED, PIECE_AWAKE, PIECE_ASLEEP, PIECE_FLYING, PIECE_SCENERY)
        if (piece->structure && (!only || piece->structure == only) &&
            su_blade_sites(blade, transform_box(&piece->pose, piece->bounds), (dvec3[2]){0}))
            TRY(add_island_to_slice(slice, piece, blade, tag));
    return SUNDER_OK;
}

static sunder_result step_slice(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    slice_job *slice = (slice_job *)job;
    TRY(su_step_character_slices(context, &slice->carvings, done));
    return *done ? su_step_splits(context, job, stage, done) : SUNDER_OK;
}

static void end_slice(sunder_job *job)
{
    su_destroy_character_slices(&((slice_job *)job)->carvings);
    su_end_splits(job);
}

static sunder_result apply_slice(sunder_context *context, sunder_job *job, bool *changed)
{
    slice_job *slice = (slice_job *)job;
    sunder_world *world = slice->base.world;
    begin_call(context, world);
    TRY(su_prepare_character_slices(world, &slice->carvings, su_splits_log_bytes(&slice->base)));
    if (!su_splits_are_stale(&slice->base)) {
        TRY(RESERVE(&world->memory, &world->structures->blade_pushes, slice->blade_pushes.count));
        TRY(su_prepare_splits(context, &slice->base));
        *changed = su_commit_splits(&slice->base);
    }
    for (uint32_t i = 0; *changed && i < slice->blade_pushes.count; i++)
        world->structures->blade_pushes.items[world->structures->blade_pushes.count++] =
            slice->blade_pushes.items[i];
    *changed |= su_apply_character_slices(world, &slice->carvings);
    su_refresh_structure_info(world);
    return SUNDER_OK;
}

sunder_result sunder_world_begin_slice(sunder_context *context, sunder_world *world, sunder_instance_id id,
                                       const sunder_blade *blade, uint64_t tag, sunder_job **job)
{
    static const job_kind KIND = {step_slice, apply_slice, end_slice};
    REQUIRE(context, context && world && job, "the context, the world or the place for the job is NULL");
    world_instance *instance;
    sunder_blade checked;
    slice_job *slice;
    TRY(su_check_not_following(context, world));
    TRY(su_find_instance(context, world, id, &instance));
    TRY(su_read_blade(context, blade, &checked));
    TRY(end_call(context, CREATE(context, slice)));
    slice->base.job.kind = &KIND;
    slice->base.world = world;
    sunder_result result = add_islands_to_slice(slice, instance ? instance->structure : NULL, &checked, tag);
    if (result == SUNDER_OK && !instance)
        result =
            su_begin_character_slices(context, world, &checked, &slice->base.job.memory, &slice->carvings);
    return su_deliver_job(context, result, &slice->base.job, job);
}

sunder_result sunder_world_slice(sunder_context *context, sunder_world *world, sunder_instance_id instance,
                                 const sunder_blade *blade, uint64_t tag, bool *changed)
{
    sunder_job *job = NULL;
    return su_finish_job(context, sunder_world_begin_slice(context, world, instance, blade, tag, &job), &job,
                         changed);
}

static void push_from_blade(sunder_world *world, world_piece *piece, const blade_push *cut)
{
    double side = dot(sub(add(piece->origin, piece->centre), cut->point), cut->velocity);
    dvec3 velocity = rotate(piece->pose.rotation, scale(cut->velocity, side > 0 ? 1 : -1));
    if (side != 0)
        su_kick_piece(world, piece, (spatial_vector){.linear = velocity});
}

void su_apply_blade_pushes(sunder_world *world)
{
    structure_state *state = world->structures;
    for (const blade_push *cut = state->blade_pushes.items; cut < END_OF(state->blade_pushes); cut++) {
        bool parted = false;
        for (uint32_t k = 0; k < state->new_pieces.count; k++) {
            if (state->new_pieces.items[k]->parent_serial == cut->serial) {
                push_from_blade(world, state->new_pieces.items[k], cut);
                parted = true;
            }
        }
        if (parted && cut->piece->serial == cut->serial)
            push_from_blade(world, cut->piece, cut);
    }
    state->blade_pushes.count = 0;
}
