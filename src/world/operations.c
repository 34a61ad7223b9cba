#include "world/operations.h"

#include "fracture/drawable.h"
#include "structure/stress.h"

#define FOR_OPERATIONS(each, self)                                              \
    for (operation * (each) = (self)->operations.items,                         \
                     *end_ = (each) ? (each) + (self)->operations.count : NULL; \
         (each) != end_; (each)++)

static assembly *patient_of(const world_job *self, const operation *task)
{
    return assembly_of(self->world, task->patient);
}

sunder_result su_surgery_on(world_job *self, assembly *own, uint64_t tag, surgery **work)
{
    uint32_t i = 0;
    while (i < self->operations.count && self->operations.items[i].patient != handle_of(self->world, own))
        i++;
    if (i == self->operations.count)
        TRY(PUSH(&self->job.memory, &self->operations,
                 (operation){{&self->job.memory, own->structure, .tag = tag},
                             .patient = handle_of(self->world, own)}));
    *work = &self->operations.items[i].work;
    return SUNDER_OK;
}

static bool find_next_incision(world_job *self)
{
    while (self->next_operation < self->operations.count &&
           self->next_incision == self->operations.items[self->next_operation].work.incisions.count) {
        self->next_operation++;
        self->next_incision = 0;
    }
    return self->next_operation < self->operations.count;
}

sunder_result su_step_operations(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    (void)stage;
    world_job *self = (world_job *)job;
    if (find_next_incision(self)) {
        operation *task = &self->operations.items[self->next_operation];
        uint32_t index = self->next_incision++;
        incision *cut = &task->work.incisions.items[index];
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
        TRY(index ? SUNDER_OK : ALLOCATE_ZERO(&job->memory, task->offspring, task->work.incisions.count));
        TRY(su_make_incision(context, cut));
        TRY(cut->pieces ? su_make_offspring(context, cut->pieces, &task->offspring[index]) : SUNDER_OK);
    }
    *done = !find_next_incision(self);
    return SUNDER_OK;
}

void su_end_operations(sunder_job *job)
{
    FOR_OPERATIONS (task, (world_job *)job) {
        for (uint32_t i = 0; task->offspring && i < task->work.incisions.count; i++)
            su_destroy_offspring(NULL, task->offspring[i]);
        su_end_surgery(&task->work);
    }
}

bool su_operations_are_stale(const world_job *self)
{
    FOR_OPERATIONS (task, self)
        if (!patient_of(self, task) || su_is_stale(&task->work))
            return true;
    return false;
}

size_t su_operations_log_bytes(const world_job *self)
{
    size_t bytes = 0;
    FOR_OPERATIONS (task, self)
        bytes += su_split_record_bytes(&task->work);
    return bytes;
}

static sunder_result prepare(sunder_context *context, world_job *self, operation *task)
{
    sunder_world *world = self->world;
    assembly *own = patient_of(self, task);
    const graft *plan = &task->work.plan;
    TRY(su_prepare_surgery(&task->work));
    TRY(su_reserve_chunks(context, own, plan->chunks.count));
    TRY(RESERVE(&own->memory, &own->offspring, plan->splits.count));
    TRY(RESIZE(&world->memory, &world->ids, plan->splits.count));
    world->children.count = 0;
    for (uint32_t i = 0; i < task->work.incisions.count; i++) {
        if (!task->offspring[i])
            continue;
        TRY(su_make_shapes(context, world, task->offspring[i]->source));
        TRY(EXTEND(&world->memory, &world->children, task->offspring[i]->source->breakable->colliders.count));
        TRY(su_draw_chunks(member_of(own, task->work.incisions.items[i].chunk)->drawing));
    }
    return SUNDER_OK;
}

static sunder_result prepare_all(sunder_context *context, world_job *self)
{
    uint32_t count = 0;
    FOR_OPERATIONS (task, self) {
        TRY(prepare(context, self, task));
        count += task->work.plan.splits.count;
    }
    TRY(su_provide(self->world, su_operations_log_bytes(self), 0));
    return su_reserve_ids(self->world, ENTRY_INSTANCE, count);
}

sunder_result su_prepare_operations(sunder_context *context, world_job *self)
{
    sunder_result result = prepare_all(context, self);
    FOR_OPERATIONS (task, self)
        for (uint32_t i = 0; result != SUNDER_OK && i < task->work.incisions.count; i++)
            if (task->offspring[i])
                su_drop_shapes(self->world, task->offspring[i]->source);
    return result;
}

// The structure has given the parent's load to one child, and the next weighing must find it there.
static void move_burdens(sunder_world *world, const assembly *own, const sunder_split *made)
{
    const stress *state = own->structure->stress;
    uint32_t heir = made->first_chunk;
    for (uint32_t child = heir; state && child < made->first_chunk + made->chunk_count; child++)
        heir = state->chunks[child].load == NONE ? heir : child;
    for (uint32_t i = 0; i < world->burdens.count; i++)
        if (world->burdens.items[i].owner == own && world->burdens.items[i].chunk == made->chunk)
            world->burdens.items[i].chunk = heir;
}

static void adopt(sunder_world *world, assembly *own, const incision *cut, const sunder_split *made,
                  member *part)
{
    const member *parent = member_of(own, made->chunk);
    su_take_after(part, parent, made);
    part->source->impacts.depth_left -= cut->made && !cut->slices;
    part->id = su_register(world, ENTRY_INSTANCE, part);
    own->offspring.items[own->offspring.count++] = part;
    for (uint32_t i = 0; i < made->chunk_count; i++)
        own->pieces[made->first_chunk + i] = own->pieces[made->chunk];
    move_burdens(world, own, made);
    // Any of the children may now leave a neighbour's face bare.
    if (!parent->info.origin)
        FOR_NEIGHBOURS (next, own->plan.graph, made->chunk)
            su_uncover(NULL, own, next->bond);
}

// Swaps the hulls of a run of splits in one piece. Returns where that run ends.
static const split_record *refit(sunder_world *world, assembly *own, const split_record *next,
                                 const split_record *end)
{
    piece *holder = own->pieces[next->info.chunk];
    uint32_t *removed = world->ids.items, count = 0;
    world->children.count = 0;
    for (; next < end && own->pieces[next->info.chunk] == holder; next++) {
        uint32_t place_in_list = count++;
        for (; place_in_list && removed[place_in_list - 1] > next->info.chunk; place_in_list--)
            removed[place_in_list] = removed[place_in_list - 1];
        removed[place_in_list] = next->info.chunk;
        for (uint32_t i = 0; i < next->info.chunk_count; i++)
            su_list_hulls(world, holder, next->info.first_chunk + i);
    }
    su_edit_piece(world, holder, removed, count);
    for (uint32_t i = 0; i < count; i++)
        su_lose_chunk(world, own, removed[i]);
    return next;
}

bool su_commit_operations(world_job *self)
{
    sunder_world *world = self->world;
    bool changed = false;
    FOR_OPERATIONS (task, self) {
        assembly *own = patient_of(self, task);
        const graft *plan = &task->work.plan;
        if (!changes_anything(&task->work))
            continue;
        su_log_splits(world, own, &task->work);
        su_commit_graft(own->structure, plan);
        for (uint32_t i = 0, split = 0; i < task->work.incisions.count; i++) {
            if (task->offspring[i])
                adopt(world, own, &task->work.incisions.items[i], &plan->splits.items[split++].info,
                      task->offspring[i]);
            task->offspring[i] = NULL;
        }
        for (const split_record *next = plan->splits.items; next < END_OF(plan->splits);)
            next = refit(world, own, next, plan->splits.items + plan->splits.count);
        su_mark_busy(world, own);
        changed = own->damaged = true;
    }
    return changed;
}
