// Blades in a world.
#include "world/carvings.h"
#include "world/operations.h"

typedef struct slice_job {
    world_job base;
    parting_array partings; // For each piece that the blade met.
    carving_array carvings;
} slice_job;

static chunk_shape find_sliced_shape(const void *owner, uint32_t chunk)
{
    return shape_of(owner, chunk);
}

static sunder_result aim_at_island(slice_job *self, piece *own, const sunder_blade *given, uint64_t tag)
{
    transform space = space_of(own);
    sunder_blade blade = blade_within(&space, *given);
    surgery *work;
    TRY(su_surgery_on(&self->base, own->owner, tag, &work));
    uint32_t before = work->incisions.count + work->parted.count;
    TRY(su_aim_blade(work, find_island(own->owner->structure, own->island), &blade, find_sliced_shape,
                     own->owner));
    if (work->incisions.count + work->parted.count > before)
        return PUSH(&self->base.job.memory, &self->partings,
                    (parting){own, own->serial, blade.point, scale(blade.normal, blade.parting_speed)});
    // An assembly that it has not met must not be able to make the job stale.
    self->base.operations.count -= !before;
    return SUNDER_OK;
}

static sunder_result aim_blade(slice_job *self, const assembly *only, const sunder_blade *blade, uint64_t tag)
{
    sunder_world *world = self->base.world;
    for (piece_state state = PIECE_FIXED; state <= PIECE_SCENERY; state++) {
        FOR_PIECES (own, world, state) {
            if ((only && own->owner != only) ||
                !su_blade_sites(blade, place_box(&own->pose, own->bounds), (dvec3[2]){0}))
                continue;
            if (own->owner)
                TRY(aim_at_island(self, own, blade, tag));
        }
    }
    return SUNDER_OK;
}

static sunder_result step_slice(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    slice_job *self = (slice_job *)job;
    TRY(su_step_carvings(context, &self->carvings, done));
    return *done ? su_step_operations(context, job, stage, done) : SUNDER_OK;
}

static void end_slice(sunder_job *job)
{
    su_end_carvings(&((slice_job *)job)->carvings);
    su_end_operations(job);
}

static sunder_result apply_slice(sunder_context *context, sunder_job *job, bool *changed)
{
    slice_job *self = (slice_job *)job;
    sunder_world *world = self->base.world;
    begin_call(context, world);
    TRY(su_prepare_carvings(world, &self->carvings, su_operations_log_bytes(&self->base)));
    if (!su_operations_are_stale(&self->base)) {
        TRY(RESERVE(&world->memory, &world->partings, self->partings.count));
        TRY(su_prepare_operations(context, &self->base));
        *changed = su_commit_operations(&self->base);
    }
    for (uint32_t i = 0; *changed && i < self->partings.count; i++)
        world->partings.items[world->partings.count++] = self->partings.items[i];
    *changed |= su_apply_carvings(world, &self->carvings);
    su_refresh_world_info(world);
    return SUNDER_OK;
}

sunder_result sunder_world_begin_slice(sunder_context *context, sunder_world *world,
                                       sunder_instance_id instance, const sunder_blade *blade, uint64_t tag,
                                       sunder_job **job)
{
    static const job_kind KIND = {step_slice, apply_slice, end_slice};
    REQUIRE(context, context && world && job, "the context, the world or the place for the job is NULL");
    member *part;
    sunder_blade checked;
    slice_job *made;
    TRY(su_check_leads(context, world));
    TRY(su_find_member(context, world, instance, &part));
    TRY(su_read_blade(context, blade, &checked));
    TRY(finish(context, CREATE(context, made)));
    made->base.job.kind = &KIND;
    made->base.world = world;
    sunder_result result = aim_blade(made, part ? part->owner : NULL, &checked, tag);
    if (result == SUNDER_OK && !part)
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

static void push_aside(sunder_world *world, piece *own, const parting *cut)
{
    double side = dot(sub(add(own->origin, own->centre), cut->point), cut->velocity);
    if (side != 0)
        su_kick(world, own,
                (six){rotate(own->pose.rotation, scale(cut->velocity, side > 0 ? 1 : -1)), {0, 0, 0}});
}

void su_part_slices(sunder_world *world)
{
    for (uint32_t i = 0; i < world->partings.count; i++) {
        const parting *cut = &world->partings.items[i];
        bool parted = false;
        for (uint32_t k = 0; k < world->newborn.count; k++) {
            if (world->newborn.items[k]->parent == cut->serial) {
                push_aside(world, world->newborn.items[k], cut);
                parted = true;
            }
        }
        if (parted && cut->own->serial == cut->serial)
            push_aside(world, cut->own, cut);
    }
    world->partings.count = 0;
}
