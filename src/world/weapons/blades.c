// Blades in a world.
#include "world/characters/carvings.h"
#include "world/structures/split_jobs.h"
#include "world/weapons/weapons.h"

typedef struct slice_job {
    world_split_job base;
    blade_push_array blade_pushes; // For each piece that the blade met.
    carving_array carvings;
} slice_job;

static chunk_shape find_sliced_shape(const void *structure, uint32_t chunk)
{
    return shape_of(structure, chunk);
}

static sunder_result aim_at_island(slice_job *self, world_piece *piece, const sunder_blade *given,
                                   uint64_t tag)
{
    transform space = space_of(piece);
    sunder_blade blade = blade_to_local(&space, *given);
    surgery *work;
    TRY(su_split_of_structure(&self->base, piece->structure, tag, &work));
    uint32_t before = work->incisions.count + work->parted.count;
    TRY(su_aim_blade(work, find_island(piece->structure->live, piece->island), &blade, find_sliced_shape,
                     piece->structure));
    if (work->incisions.count + work->parted.count > before)
        return PUSH(
            &self->base.job.memory, &self->blade_pushes,
            (blade_push){piece, piece->serial, blade.point, scale(blade.normal, blade.parting_speed)});
    // A structure that it has not met must not be able to make the job stale.
    self->base.splits.count -= !before;
    return SUNDER_OK;
}

static sunder_result aim_blade(slice_job *self, const world_structure *only, const sunder_blade *blade,
                               uint64_t tag)
{
    sunder_world *world = self->base.world;
    for (piece_state state = PIECE_FIXED; state <= PIECE_SCENERY; state++) {
        FOR_PIECES (piece, world, state) {
            if ((only && piece->structure != only) ||
                !su_blade_sites(blade, transform_box(&piece->pose, piece->bounds), (dvec3[2]){0}))
                continue;
            if (piece->structure)
                TRY(aim_at_island(self, piece, blade, tag));
        }
    }
    return SUNDER_OK;
}

static sunder_result step_slice(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    slice_job *self = (slice_job *)job;
    TRY(su_step_carvings(context, &self->carvings, done));
    return *done ? su_step_splits(context, job, stage, done) : SUNDER_OK;
}

static void end_slice(sunder_job *job)
{
    su_end_carvings(&((slice_job *)job)->carvings);
    su_end_splits(job);
}

static sunder_result apply_slice(sunder_context *context, sunder_job *job, bool *changed)
{
    slice_job *self = (slice_job *)job;
    sunder_world *world = self->base.world;
    begin_call(context, world);
    TRY(su_prepare_carvings(world, &self->carvings, su_splits_log_bytes(&self->base)));
    if (!su_splits_are_stale(&self->base)) {
        TRY(RESERVE(&world->memory, &world->structures->blade_pushes, self->blade_pushes.count));
        TRY(su_prepare_splits(context, &self->base));
        *changed = su_commit_splits(&self->base);
    }
    for (uint32_t i = 0; *changed && i < self->blade_pushes.count; i++)
        world->structures->blade_pushes.items[world->structures->blade_pushes.count++] =
            self->blade_pushes.items[i];
    *changed |= su_apply_carvings(world, &self->carvings);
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
    slice_job *made;
    TRY(su_check_not_following(context, world));
    TRY(su_find_instance(context, world, id, &instance));
    TRY(su_read_blade(context, blade, &checked));
    TRY(end_call(context, CREATE(context, made)));
    made->base.job.kind = &KIND;
    made->base.world = world;
    sunder_result result = aim_blade(made, instance ? instance->structure : NULL, &checked, tag);
    if (result == SUNDER_OK && !instance)
        result = su_begin_carvings(context, world, &checked, &made->base.job.memory, &made->carvings);
    return su_deliver_job(context, result, &made->base.job, job);
}

sunder_result sunder_world_slice(sunder_context *context, sunder_world *world, sunder_instance_id instance,
                                 const sunder_blade *blade, uint64_t tag, bool *changed)
{
    sunder_job *job = NULL;
    return su_finish_job(context, sunder_world_begin_slice(context, world, instance, blade, tag, &job), &job,
                         changed);
}

static void push_aside(sunder_world *world, world_piece *piece, const blade_push *cut)
{
    double side = dot(sub(add(piece->origin, piece->centre), cut->point), cut->velocity);
    if (side != 0)
        su_kick(world, piece,
                (spatial_vector){rotate(piece->pose.rotation, scale(cut->velocity, side > 0 ? 1 : -1)),
                                 {0, 0, 0}});
}

void su_part_slices(sunder_world *world)
{
    for (uint32_t i = 0; i < world->structures->blade_pushes.count; i++) {
        const blade_push *cut = &world->structures->blade_pushes.items[i];
        bool parted = false;
        for (uint32_t k = 0; k < world->structures->new_pieces.count; k++) {
            if (world->structures->new_pieces.items[k]->parent == cut->serial) {
                push_aside(world, world->structures->new_pieces.items[k], cut);
                parted = true;
            }
        }
        if (parted && cut->piece->serial == cut->serial)
            push_aside(world, cut->piece, cut);
    }
    world->structures->blade_pushes.count = 0;
}
