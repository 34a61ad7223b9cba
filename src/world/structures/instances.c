// Adds and removes structures, and tells a renderer where their chunks are.
#include "world/structures/prediction.h"

#include "fracture/drawable.h"

// The engine's tolerance as a fraction of the mean size of a chunk, and its limits in metres.
#define TOLERANCE_FRACTION 0.015
#define MIN_TOLERANCE 5e-4
#define MAX_TOLERANCE 0.05

sunder_instance_desc sunder_instance_desc_default(void)
{
    return (sunder_instance_desc){.transform = sunder_transform_at(0, 0, 0), .strength = 1, .anchored = true};
}

sunder_result su_find_instance(sunder_context *context, const sunder_world *world, sunder_instance_id id,
                               world_instance **instance)
{
    *instance = su_look_up_id(world, ENTRY_INSTANCE, id);
    REQUIRE(context, *instance || !id, "the world has no instance with the id %#llx", (unsigned long long)id);
    return SUNDER_OK;
}

sunder_result su_create_instances(sunder_context *context, const sunder_world *world,
                                  world_structure *structure)
{
    const cached_graph *cached = structure->initial.cached;
    structure->initial.graph = cached->graph;
    structure->idle_steps = NONE;
    TRY(ALLOCATE(&structure->memory, structure->instances, cached->model_count));
    for (const placed_model *model = cached->models; model < cached->models + cached->model_count; model++) {
        world_instance *instance = &structure->instances[structure->instance_count++];
        *instance = (world_instance){.asset = su_look_up_id(world, ENTRY_ASSET, model->asset),
                                     .structure = structure,
                                     .placement = model->placement,
                                     .anchored = model->anchored,
                                     .info.first_chunk = model->first_chunk};
        structure->can_split |= instance->asset->can_split;
        instance->asset->user_count++;
        TRY(su_create_drawing(context, &structure->memory, instance));
    }
    return SUNDER_OK;
}

sunder_result su_create_whole_structure(sunder_context *context, world_structure *structure, double strength)
{
    sunder_structure_desc options = sunder_structure_desc_default();
    options.strength = strength;
    TRY(sunder_structure_create(context, structure->initial.graph, &options, &structure->live));
    for (uint32_t i = 0; i < structure->instance_count; i++)
        structure->instances[i].info.structure = structure->live;
    TRY(su_reserve_chunks(context, structure, 0));
    return su_draw_separate_islands(structure);
}

piece_state su_first_piece_state(const world_structure *structure, sunder_island_id id)
{
    return find_island(structure->live, id)->anchored ? PIECE_FIXED
           : structure->starts_asleep                 ? PIECE_ASLEEP
                                                      : PIECE_AWAKE;
}

bool su_is_structure_changed(const world_structure *structure)
{
    bool is_changed = structure->damaged;
    for (uint32_t i = 0; !is_changed && i < structure->initial.graph->info.chunk_count; i++)
        is_changed = !structure->pieces[i];
    return is_changed;
}

sunder_result su_draw_separate_islands(world_structure *structure)
{
    const live_chunk *chunks = structure->live->chunks;
    for (uint32_t chunk = 1; chunk < structure->initial.graph->info.chunk_count; chunk++) {
        const world_instance *instance = chunk_instance(structure, chunk);
        if (chunks[chunk].island != chunks[instance->info.first_chunk].island)
            TRY(su_draw_chunks(instance->drawing));
    }
    return SUNDER_OK;
}

world_structure *su_find_structure_by_number(const structure_array *all, uint64_t number)
{
    uint32_t low = 0;
    for (uint32_t left = all->count; left > 1; left -= left / 2)
        low += all->items[low + left / 2]->number <= number ? left / 2 : 0;
    return all->count && all->items[low]->number == number ? all->items[low] : NULL;
}

void su_suggest_tolerance(const sunder_world *world, const world_structure *structure)
{
    structure_state *state = world->structures;
    state->chunk_size_sum += structure->initial.cached->chunk_size_sum;
    state->chunk_count += structure->initial.graph->info.chunk_count;
    double tolerance = TOLERANCE_FRACTION * state->chunk_size_sum / state->chunk_count;
    if (world->physics.suggest_tolerance)
        PHYSICS(world, suggest_tolerance, (float)clamp(tolerance, MIN_TOLERANCE, MAX_TOLERANCE));
}

static sunder_result attach_to_carrier(sunder_context *context, sunder_world *world, sunder_body_id carrier,
                                       const transform *space, world_structure *structure)
{
    sunder_body_state state;
    REQUIRE(context, PHYSICS(world, get_state, carrier, &state), "the carrier is not a body of this physics");
    TRY(PUSH(&world->memory, &world->structures->carried, structure));
    structure->carrier = handle_of_body(carrier, su_find_piece_by_body(world, carrier));
    structure->carrier_offset = relative_transform(&(transform){state.position, state.rotation, 1}, space);
    return SUNDER_OK;
}

static sunder_result build_world_structure(sunder_context *context, sunder_world *world,
                                           const sunder_instance_desc *descs, uint32_t count, double gap,
                                           world_structure *structure)
{
    sunder_instance_desc first = descs[0];
    transform space;
    TRY(su_plan_graph(context, world, descs, count, gap, &structure->initial.cached, &space));
    structure->gravity = structure->initial.cached->gravity;
    structure->first_place = (transform){add(space.position, world->origin), space.rotation, 1};
    structure->starts_asleep = first.asleep;
    TRY(su_find_graph(context, world, false, &structure->initial.cached));
    su_warn_of_loose_model(context, structure->initial.cached);
    TRY(su_create_instances(context, world, structure));
    TRY(su_create_whole_structure(context, structure, first.strength));
    if (first.carrier)
        TRY(attach_to_carrier(context, world, first.carrier, &space, structure));
    TRY(su_choose_structure_key(context, world, structure, first.key, &space));

    for (sunder_island_id id = 0; (id = sunder_structure_next_island(structure->live, id));) {
        world_piece *piece = su_add_island(world, structure, id, &space, su_first_piece_state(structure, id));
        TRY(ALLOCATED(piece));
        su_create_island_body(world, piece);
        TRY(world->call_result);
        REQUIRE(context, piece->body, "the physics has no room for another body");
    }
    TRY(RESERVE(&world->memory, &world->structures->busy,
                world->structures->all.count + 1 - world->structures->busy.count));
    if (!structure->live->info.at_rest)
        su_mark_busy(world, structure);
    TRY(RESERVE(&world->memory, &world->structures->all, 1u));
    return su_reserve_ids(world, ENTRY_INSTANCE, count);
}

sunder_result sunder_world_add_bonded(sunder_context *context, sunder_world *world,
                                      const sunder_instance_desc *descs, uint32_t count, double gap,
                                      sunder_instance_id *instances)
{
    REQUIRE(context, context && world && descs && count, "an argument is NULL, or there are no instances");
    world_structure *structure;
    TRY(end_call(context, CREATE(context, structure)));
    begin_call(context, world);
    sunder_result result = build_world_structure(context, world, descs, count, gap, structure);
    if (result != SUNDER_OK) {
        su_destroy_world_structure(world, structure);
        return end_call(context, result);
    }
    su_suggest_tolerance(world, structure);
    structure->number = ++world->structures->last_number;
    world->structures->all.items[world->structures->all.count++] = structure;
    su_load_structure_replica(world, structure);
    for (uint32_t i = 0; i < count; i++) {
        structure->instances[i].id = su_register_id(world, ENTRY_INSTANCE, &structure->instances[i]);
        if (instances)
            instances[i] = structure->instances[i].id;
    }
    su_refresh_structure_info(world);
    return SUNDER_OK;
}

sunder_result sunder_world_add_instance(sunder_context *context, sunder_world *world,
                                        const sunder_instance_desc *desc, sunder_instance_id *instance)
{
    return sunder_world_add_bonded(context, world, desc, 1, 1, instance);
}

void su_destroy_world_structure(sunder_world *world, world_structure *structure)
{
    structure_state *state = world->structures;
    structure->number = 0;
    su_unload_replica(world, REPLICA_STRUCTURE, structure->key, structure);
    for (uint32_t chunk = 0; structure->pieces && chunk < structure->live->graph->info.chunk_count; chunk++)
        if (structure->pieces[chunk])
            su_remove_piece(world, structure->pieces[chunk]);
    for (uint32_t i = 0; i < structure->child_instances.count; i++)
        su_destroy_child_instance(world, structure->child_instances.items[i]);
    DROP_WHERE(state->all, i, state->all.items[i] == structure);
    DROP_WHERE(state->busy, i, state->busy.items[i] == structure);
    DROP_WHERE(state->carried, i, state->carried.items[i] == structure);
    DROP_WHERE(state->resting_loads, i, state->resting_loads.items[i].structure == structure);
    DROP_WHERE(state->throws, i, state->throws.items[i].structure == structure);
    DROP_WHERE(state->pushes, i, state->pushes.items[i].structure == structure);
    for (uint32_t i = 0; i < structure->instance_count; i++) {
        structure->instances[i].asset->user_count--;
        sunder_drawing_destroy(structure->instances[i].drawing);
        if (structure->instances[i].id)
            su_unregister_id(world, structure->instances[i].id);
    }
    sunder_structure_destroy(structure->live);
    su_stop_using_graph(world, structure->initial.cached);
    su_release(&structure->memory);
}

const sunder_instance_info *sunder_world_get_instance(sunder_world *world, sunder_instance_id id)
{
    world_instance *instance = su_look_up_id(world, ENTRY_INSTANCE, id);
    if (!instance)
        return NULL;
    const world_structure *structure = instance->structure;
    if (instance->transforms_are_cached && !structure->damaged)
        return &instance->info;
    const world_piece *last = NULL;
    transform shown = instance->placement;
    instance->transforms_are_cached = !body_of_handle(&structure->carrier);
    for (uint32_t i = 0; i < instance->info.chunk_count; i++) {
        const world_piece *piece = structure->pieces[instance->info.first_chunk + i];
        if (piece && piece != last) {
            transform pose = su_interpolated_pose(world, piece), local = instance->placement;
            local.position = sub(local.position, piece->origin);
            shown = transform_mul(&pose, &local);
            last = piece;
        }
        instance->transforms[i] = shown;
        instance->transforms[i].scale *= piece != NULL;
        instance->transforms_are_cached &= piece && piece->state == PIECE_FIXED;
    }
    instance->transforms_are_cached &= !su_show_predicted_chunks(world, instance);
    instance->info.is_fixed = instance->transforms_are_cached;
    return &instance->info;
}
