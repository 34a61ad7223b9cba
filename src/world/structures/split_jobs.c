#include "world/structures/split_jobs.h"

#include "base/random.h"
#include "fracture/drawable.h"
#include "structure/stress.h"

#define FOR_SPLITS(each, self)                                                    \
    for (structure_split * (each) = (self)->splits.items,                         \
                           *end_ = (each) ? (each) + (self)->splits.count : NULL; \
         (each) != end_; (each)++)

static world_structure *target_of(const world_split_job *self, const structure_split *task)
{
    return structure_of_handle(self->world, task->structure_handle);
}

sunder_result su_split_of_structure(world_split_job *self, world_structure *structure, uint64_t tag,
                                    surgery **work)
{
    uint32_t i = 0;
    while (i < self->splits.count &&
           self->splits.items[i].structure_handle != handle_of(self->world, structure))
        i++;
    if (i == self->splits.count)
        TRY(PUSH(&self->job.memory, &self->splits,
                 (structure_split){{&self->job.memory, structure->live, .tag = tag},
                                   .structure_handle = handle_of(self->world, structure)}));
    *work = &self->splits.items[i].work;
    return SUNDER_OK;
}

sunder_result su_aim_split(sunder_context *context, world_split_job *self, world_structure *structure,
                           uint32_t chunk, dvec3 point, uint64_t tag)
{
    const split_settings *given = &instance_of(structure, chunk)->source->impacts;
    sunder_impact_desc desc = {chunk,
                               point,
                               given->chunk_count,
                               given->least_size,
                               given->roughness,
                               mix_bits(chunk) ^ hash_point(point),
                               tag};
    surgery *work;
    TRY(su_split_of_structure(self, structure, tag, &work));
    return su_aim_impact(context, work, shape_of(structure, chunk), &desc);
}

sunder_result su_aim_hole(world_split_job *self, world_structure *structure, uint32_t chunk,
                          const hole_shape *hole, uint64_t tag)
{
    surgery *work;
    incision *cut;
    TRY(su_split_of_structure(self, structure, tag, &work));
    TRY(su_add_incision(work, chunk, shape_of(structure, chunk), &cut));
    cut->hole = *hole;
    return SUNDER_OK;
}

static bool find_next_incision(world_split_job *self)
{
    while (self->next_split < self->splits.count &&
           self->next_incision == self->splits.items[self->next_split].work.incisions.count) {
        self->next_split++;
        self->next_incision = 0;
    }
    return self->next_split < self->splits.count;
}

sunder_result su_step_splits(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    (void)stage;
    world_split_job *self = (world_split_job *)job;
    if (find_next_incision(self)) {
        structure_split *task = &self->splits.items[self->next_split];
        uint32_t index = self->next_incision++;
        incision *cut = &task->work.incisions.items[index];
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
        TRY(index ? SUNDER_OK
                  : ALLOCATE_ZERO(&job->memory, task->child_instances, task->work.incisions.count));
        TRY(su_make_incision(context, cut));
        TRY(cut->pieces ? su_make_child_instance(context, cut->pieces, &task->child_instances[index])
                        : SUNDER_OK);
    }
    *done = !find_next_incision(self);
    return SUNDER_OK;
}

void su_end_splits(sunder_job *job)
{
    FOR_SPLITS (task, (world_split_job *)job) {
        for (uint32_t i = 0; task->child_instances && i < task->work.incisions.count; i++)
            su_destroy_child_instance(NULL, task->child_instances[i]);
        su_end_surgery(&task->work);
    }
}

bool su_splits_are_stale(const world_split_job *self)
{
    FOR_SPLITS (task, self)
        if (!target_of(self, task) || su_is_stale(&task->work))
            return true;
    return false;
}

size_t su_splits_log_bytes(const world_split_job *self)
{
    size_t bytes = 0;
    FOR_SPLITS (task, self)
        bytes += su_split_record_bytes(&task->work);
    return bytes;
}

static sunder_result prepare(sunder_context *context, world_split_job *self, structure_split *task)
{
    sunder_world *world = self->world;
    world_structure *structure = target_of(self, task);
    const graft *plan = &task->work.plan;
    TRY(su_prepare_surgery(&task->work));
    TRY(su_reserve_chunks(context, structure, plan->chunks.count));
    TRY(RESERVE(&structure->memory, &structure->child_instances, plan->splits.count));
    TRY(RESIZE(&world->memory, &world->ids, plan->splits.count));
    world->children.count = 0;
    for (uint32_t i = 0; i < task->work.incisions.count; i++) {
        if (!task->child_instances[i])
            continue;
        TRY(su_make_shapes(context, world, task->child_instances[i]->source));
        TRY(EXTEND(&world->memory, &world->children,
                   task->child_instances[i]->source->breakable->colliders.count));
        TRY(su_draw_chunks(instance_of(structure, task->work.incisions.items[i].chunk)->drawing));
    }
    return SUNDER_OK;
}

static sunder_result prepare_all(sunder_context *context, world_split_job *self)
{
    uint32_t count = 0;
    FOR_SPLITS (task, self) {
        TRY(prepare(context, self, task));
        count += task->work.plan.splits.count;
    }
    TRY(su_reserve_log_and_pieces(self->world, su_splits_log_bytes(self), 0));
    return su_reserve_ids(self->world, ENTRY_INSTANCE, count);
}

sunder_result su_prepare_splits(sunder_context *context, world_split_job *self)
{
    sunder_result result = prepare_all(context, self);
    FOR_SPLITS (task, self)
        for (uint32_t i = 0; result != SUNDER_OK && i < task->work.incisions.count; i++)
            if (task->child_instances[i])
                su_drop_shapes(self->world, task->child_instances[i]->source);
    return result;
}

// The structure has given the parent's load to one child, and the next weighing must find it there.
static void move_resting_loads(sunder_world *world, const world_structure *structure,
                               const sunder_split *made)
{
    const stress *state = structure->live->stress;
    uint32_t loaded_child = made->first_chunk;
    for (uint32_t child = loaded_child; state && child < made->first_chunk + made->chunk_count; child++)
        loaded_child = state->chunks[child].load == NONE ? loaded_child : child;
    for (uint32_t i = 0; i < world->structures->resting_loads.count; i++)
        if (world->structures->resting_loads.items[i].structure == structure &&
            world->structures->resting_loads.items[i].chunk == made->chunk)
            world->structures->resting_loads.items[i].chunk = loaded_child;
}

static void adopt(sunder_world *world, world_structure *structure, const incision *cut,
                  const sunder_split *made, world_instance *instance)
{
    const world_instance *parent = instance_of(structure, made->chunk);
    su_inherit_from(instance, parent, made);
    instance->source->impacts.depth_left -= cut->made && !cut->slices && !makes_hole(cut);
    instance->id = su_register(world, ENTRY_INSTANCE, instance);
    structure->child_instances.items[structure->child_instances.count++] = instance;
    for (uint32_t i = 0; i < made->chunk_count; i++)
        structure->pieces[made->first_chunk + i] = structure->pieces[made->chunk];
    move_resting_loads(world, structure, made);
    // Any of the children may now leave a neighbour's face bare.
    if (!parent->info.origin)
        FOR_NEIGHBOURS (next, structure->plan.graph, made->chunk)
            su_show_bond_faces(NULL, structure, next->bond);
}

// Swaps the hulls of a run of splits in one piece. Returns where that run ends.
static const split_record *refit(sunder_world *world, world_structure *structure, const split_record *next,
                                 const split_record *end)
{
    world_piece *holder = structure->pieces[next->info.chunk];
    uint32_t *removed = world->ids.items, count = 0;
    world->children.count = 0;
    for (; next < end && structure->pieces[next->info.chunk] == holder; next++) {
        uint32_t place_in_list = count++;
        for (; place_in_list && removed[place_in_list - 1] > next->info.chunk; place_in_list--)
            removed[place_in_list] = removed[place_in_list - 1];
        removed[place_in_list] = next->info.chunk;
        for (uint32_t i = 0; i < next->info.chunk_count; i++)
            su_list_hulls(world, holder, next->info.first_chunk + i);
    }
    su_edit_piece(world, holder, removed, count);
    for (uint32_t i = 0; i < count; i++)
        su_lose_chunk(world, structure, removed[i]);
    return next;
}

bool su_commit_splits(world_split_job *self)
{
    sunder_world *world = self->world;
    bool changed = false;
    FOR_SPLITS (task, self) {
        world_structure *structure = target_of(self, task);
        const graft *plan = &task->work.plan;
        if (!changes_anything(&task->work))
            continue;
        su_log_splits(world, structure, &task->work);
        su_commit_graft(structure->live, plan);
        for (uint32_t i = 0, split = 0; i < task->work.incisions.count; i++) {
            if (task->child_instances[i])
                adopt(world, structure, &task->work.incisions.items[i], &plan->splits.items[split++].info,
                      task->child_instances[i]);
            task->child_instances[i] = NULL;
        }
        for (const split_record *next = plan->splits.items; next < END_OF(plan->splits);)
            next = refit(world, structure, next, plan->splits.items + plan->splits.count);
        su_mark_busy(world, structure);
        changed = structure->damaged = true;
    }
    return changed;
}
