// Computes a batch of splits, and commits it to the world's structures, instances and bodies.
#include "world/structures/split_jobs.h"

#include "base/random.h"
#include "fracture/drawable.h"
#include "structure/stress.h"

#define FOR_SPLITS(each, batch) \
    for (structure_split * (each) = (batch)->splits.items; (each) < END_OF((batch)->splits); (each)++)

static world_structure *structure_of_split(const world_split_job *batch, const structure_split *task)
{
    return structure_of_handle(batch->world, task->structure_handle);
}

sunder_result su_get_structure_split(world_split_job *batch, world_structure *structure, uint64_t tag,
                                     split_job **cuts)
{
    uint64_t handle = structure_handle_of(batch->world, structure);
    uint32_t i = 0;
    while (i < batch->splits.count && batch->splits.items[i].structure_handle != handle)
        i++;
    structure_split added = {{&batch->job.memory, structure->live, .tag = tag}, .structure_handle = handle};
    if (i == batch->splits.count)
        TRY(PUSH(&batch->job.memory, &batch->splits, added));
    *cuts = &batch->splits.items[i].cuts;
    return SUNDER_OK;
}

sunder_result su_add_impact_split(sunder_context *context, world_split_job *batch, world_structure *structure,
                                  uint32_t chunk, dvec3 point, uint64_t tag)
{
    const split_settings *settings = &chunk_instance(structure, chunk)->asset->splitting;
    uint64_t seed = mix_bits(chunk) ^ hash_point(point);
    sunder_impact_desc desc = {chunk, point, settings->chunk_count, settings->least_size, settings->roughness,
                               seed,  tag};
    split_job *cuts;
    TRY(su_get_structure_split(batch, structure, tag, &cuts));
    return su_plan_impact_split(context, cuts, structure_chunk_shape(structure, chunk), &desc);
}

sunder_result su_add_hole_split(world_split_job *batch, world_structure *structure, uint32_t chunk,
                                const hole_shape *hole, uint64_t tag)
{
    split_job *cuts;
    chunk_split *cut;
    TRY(su_get_structure_split(batch, structure, tag, &cuts));
    TRY(su_add_chunk_split(cuts, chunk, structure_chunk_shape(structure, chunk), &cut));
    cut->hole = *hole;
    return SUNDER_OK;
}

// Moves the batch's cursor to a cut that has not been computed. Returns false if none is left.
static bool find_next_split(world_split_job *batch)
{
    while (batch->next_structure < batch->splits.count &&
           batch->next_cut == batch->splits.items[batch->next_structure].cuts.chunk_splits.count) {
        batch->next_structure++;
        batch->next_cut = 0;
    }
    return batch->next_structure < batch->splits.count;
}

sunder_result su_step_splits(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    (void)stage;
    world_split_job *batch = (world_split_job *)job;
    if (find_next_split(batch)) {
        structure_split *task = &batch->splits.items[batch->next_structure];
        uint32_t index = batch->next_cut++;
        chunk_split *cut = &task->cuts.chunk_splits.items[index];
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
        TRY(index ? SUNDER_OK
                  : ALLOCATE_ZERO(&job->memory, task->child_instances, task->cuts.chunk_splits.count));
        TRY(su_fracture_chunk_split(context, cut));
        TRY(cut->pieces ? su_make_child_instance(context, cut->pieces, &task->child_instances[index])
                        : SUNDER_OK);
    }
    *done = !find_next_split(batch);
    return SUNDER_OK;
}

void su_end_splits(sunder_job *job)
{
    FOR_SPLITS (task, (world_split_job *)job) {
        for (uint32_t i = 0; task->child_instances && i < task->cuts.chunk_splits.count; i++)
            su_destroy_child_instance(NULL, task->child_instances[i]);
        su_end_split_job(&task->cuts);
    }
}

bool su_splits_are_stale(const world_split_job *batch)
{
    FOR_SPLITS (task, batch)
        if (!structure_of_split(batch, task) || su_split_job_is_stale(&task->cuts))
            return true;
    return false;
}

size_t su_splits_log_bytes(const world_split_job *batch)
{
    size_t bytes = 0;
    FOR_SPLITS (task, batch)
        bytes += su_split_record_bytes(&task->cuts);
    return bytes;
}

static sunder_result prepare_structure_split(sunder_context *context, world_split_job *batch,
                                             structure_split *task)
{
    sunder_world *world = batch->world;
    world_structure *structure = structure_of_split(batch, task);
    const graph_patch *patch = &task->cuts.patch;
    TRY(su_prepare_split_job(&task->cuts));
    TRY(su_reserve_chunks(context, structure, patch->chunks.count));
    TRY(RESERVE(&structure->memory, &structure->child_instances, patch->splits.count));
    TRY(RESIZE(&world->memory, &world->ids, patch->splits.count));
    world->children.count = 0;
    for (uint32_t i = 0; i < task->cuts.chunk_splits.count; i++) {
        if (!task->child_instances[i])
            continue;
        TRY(su_make_asset_shapes(context, world, task->child_instances[i]->asset));
        TRY(EXTEND(&world->memory, &world->children,
                   task->child_instances[i]->asset->breakable->colliders.count));
        TRY(su_draw_chunks(chunk_instance(structure, task->cuts.chunk_splits.items[i].chunk)->drawing));
    }
    return SUNDER_OK;
}

static sunder_result prepare_all_splits(sunder_context *context, world_split_job *batch)
{
    uint32_t count = 0;
    FOR_SPLITS (task, batch) {
        TRY(prepare_structure_split(context, batch, task));
        count += task->cuts.patch.splits.count;
    }
    TRY(su_reserve_log_and_pieces(batch->world, su_splits_log_bytes(batch), 0));
    return su_reserve_ids(batch->world, ENTRY_INSTANCE, count);
}

sunder_result su_prepare_splits(sunder_context *context, world_split_job *batch)
{
    sunder_result result = prepare_all_splits(context, batch);
    FOR_SPLITS (task, batch)
        for (uint32_t i = 0; result != SUNDER_OK && i < task->cuts.chunk_splits.count; i++)
            if (task->child_instances[i])
                su_destroy_asset_shapes(batch->world, task->child_instances[i]->asset);
    return result;
}

// The live structure has given the parent's load to one child, and the resting loads must name that child.
static void move_resting_loads(sunder_world *world, const world_structure *structure,
                               const sunder_split *split)
{
    const stress_state *state = structure->live->stress;
    uint32_t loaded_child = split->first_chunk;
    for (uint32_t child = loaded_child; state && child < split->first_chunk + split->chunk_count; child++)
        loaded_child = state->chunks[child].load == NONE ? loaded_child : child;
    const resting_load_array *loads = &world->structures->resting_loads;
    for (resting_load *load = loads->items; load < END_OF(*loads); load++)
        if (load->structure == structure && load->chunk == split->chunk)
            load->chunk = loaded_child;
}

static void add_child_instance(sunder_world *world, world_structure *structure, const chunk_split *cut,
                               const sunder_split *split, world_instance *instance)
{
    const world_instance *parent = chunk_instance(structure, split->chunk);
    su_init_child_instance(instance, parent, split);
    bool is_baked = !cut->shared_pieces || cut->shared_pieces->breakable != cut->pieces;
    instance->asset->splitting.depth_left -= !is_baked && !cut->uses_blade && !makes_hole(cut);
    instance->id = su_register_id(world, ENTRY_INSTANCE, instance);
    structure->child_instances.items[structure->child_instances.count++] = instance;
    for (uint32_t i = 0; i < split->chunk_count; i++)
        structure->pieces[split->first_chunk + i] = structure->pieces[split->chunk];
    move_resting_loads(world, structure, split);
    // Any of the children may now leave a neighbour's face bare.
    if (!parent->info.origin)
        FOR_NEIGHBOURS (next, structure->initial.graph, split->chunk)
            su_show_bond_faces(NULL, structure, next->bond);
}

// Replaces parents' hulls by their children's, for a run of splits in one piece. Returns the run's end.
static const split_record *replace_split_hulls(sunder_world *world, world_structure *structure,
                                               const split_record *next, const split_record *end)
{
    world_piece *piece = structure->pieces[next->info.chunk];
    uint32_t *removed = world->ids.items, count = 0;
    world->children.count = 0;
    for (; next < end && structure->pieces[next->info.chunk] == piece; next++) {
        uint32_t position = count++;
        for (; position && removed[position - 1] > next->info.chunk; position--)
            removed[position] = removed[position - 1];
        removed[position] = next->info.chunk;
        for (uint32_t i = 0; i < next->info.chunk_count; i++)
            su_add_chunk_hulls(world, piece, next->info.first_chunk + i);
    }
    su_edit_island_body(world, piece, removed, count);
    for (uint32_t i = 0; i < count; i++)
        su_remove_world_chunk(world, structure, removed[i]);
    return next;
}

bool su_commit_splits(world_split_job *batch)
{
    sunder_world *world = batch->world;
    bool changed = false;
    FOR_SPLITS (task, batch) {
        world_structure *structure = structure_of_split(batch, task);
        const graph_patch *patch = &task->cuts.patch;
        if (!changes_anything(&task->cuts))
            continue;
        su_log_splits(world, structure, &task->cuts);
        su_commit_graph_patch(structure->live, patch);
        for (uint32_t i = 0, split = 0; i < task->cuts.chunk_splits.count; i++) {
            if (task->child_instances[i])
                add_child_instance(world, structure, &task->cuts.chunk_splits.items[i],
                                   &patch->splits.items[split++].info, task->child_instances[i]);
            task->child_instances[i] = NULL;
        }
        for (const split_record *next = patch->splits.items; next < END_OF(patch->splits);)
            next = replace_split_hulls(world, structure, next, patch->splits.items + patch->splits.count);
        su_mark_busy(world, structure);
        changed = structure->damaged = true;
    }
    return changed;
}
