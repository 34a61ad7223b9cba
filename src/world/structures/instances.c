// Adds and removes structures, and tells a renderer where their chunks are.
#include "world/structures/structures.h"

#include "fracture/drawable.h"

// A structure that can split starts with room for this many more chunks.
#define SPARE_CHUNKS 32

// Gravities that differ by less than this share count as the same.
#define GRAVITY_TOLERANCE 1e-3

// The engine's tolerance as a share of the mean size of a chunk, and its limits in metres.
#define TOLERANCE_SHARE 0.015
#define LEAST_TOLERANCE 5e-4
#define MOST_TOLERANCE 0.05

sunder_instance_desc sunder_instance_desc_default(void)
{
    return (sunder_instance_desc){.transform = sunder_transform_at(0, 0, 0), .strength = 1, .anchored = true};
}

static sunder_result read_desc(sunder_context *context, const sunder_world *world,
                               const sunder_instance_desc *descs, uint32_t index, sunder_instance_desc *desc)
{
    *desc = sunder_instance_desc_default();
    *desc = descs[index];
    REQUIRE(context, su_look_up(world, ENTRY_ASSET, desc->asset),
            "the instance's asset is not in this world");
    return su_check_transform(context, &desc->transform);
}

sunder_result su_find_instance(sunder_context *context, const sunder_world *world, sunder_instance_id id,
                               world_instance **instance)
{
    *instance = su_look_up(world, ENTRY_INSTANCE, id);
    REQUIRE(context, *instance || !id, "the world has no instance with the id %#llx", (unsigned long long)id);
    return SUNDER_OK;
}

sunder_result su_add_instance(sunder_context *context, world_structure *structure, world_instance like)
{
    world_instance *instance = &structure->instances[structure->instance_count];
    *instance = like;
    instance->structure = structure;
    instance->info.first_chunk =
        structure->instance_count ? instance[-1].info.first_chunk + instance[-1].info.chunk_count : 0;
    structure->instance_count++;
    structure->splits |= instance->source->splits;
    instance->source->user_count++;
    return su_create_drawing(context, &structure->memory, instance);
}

static bool serves(const cached_graph *plan, const world_structure *structure, bool exact)
{
    if (plan->scale != structure->instances->placement.scale ||
        plan->anchored != structure->instances->anchored)
        return false;
    if (exact)
        return same_point(plan->gravity, structure->gravity);
    return !plan->graph->info.anchor_count ||
           length(sub(plan->gravity, structure->gravity)) <= GRAVITY_TOLERANCE * length(structure->gravity);
}

sunder_result su_find_graph(sunder_context *context, world_structure *structure, bool exact)
{
    if (structure->instance_count > 1)
        return su_make_graph(context, structure, &structure->memory, &structure->plan);
    world_asset *source = structure->instances->source;
    uint32_t i = 0;
    while (i < source->graphs.count && !serves(&source->graphs.items[i], structure, exact))
        i++;
    if (i == source->graphs.count) {
        TRY(RESERVE(&source->memory, &source->graphs, 1u));
        TRY(su_make_graph(context, structure, &source->memory, &source->graphs.items[i]));
        source->graphs.count++;
    }
    source->graphs.items[i].user_count++;
    structure->plan = source->graphs.items[i];
    return SUNDER_OK;
}

// An asset keeps one graph that nothing uses, the last, for a level that is reset or streamed in again.
static void release_graph(const world_structure *structure)
{
    world_asset *source = structure->instances->source;
    for (cached_graph *known = source->graphs.items; known < END_OF(source->graphs); known++) {
        if (known->graph == structure->plan.graph) {
            known->user_count--;
        } else if (!known->user_count) {
            sunder_bond_graph_destroy(known->graph);
            su_free(&source->memory, known->source_bonds);
            known->graph = NULL;
        }
    }
    DROP_WHERE(source->graphs, i, !source->graphs.items[i].graph);
}

sunder_result su_draw_apart(world_structure *structure)
{
    const live_chunk *chunks = structure->live->chunks;
    for (uint32_t chunk = 1; chunk < structure->plan.graph->info.chunk_count; chunk++) {
        const world_instance *instance = instance_of(structure, chunk);
        if (chunks[chunk].island != chunks[instance->info.first_chunk].island)
            TRY(su_draw_chunks(instance->drawing));
    }
    return SUNDER_OK;
}

world_structure *su_structure_with_key(const structure_array *all, uint64_t key)
{
    uint32_t low = 0;
    for (uint32_t left = all->count; left > 1; left -= left / 2)
        low += all->items[low + left / 2]->key <= key ? left / 2 : 0;
    return all->count && all->items[low]->key == key ? all->items[low] : NULL;
}

void su_suggest_tolerance(const sunder_world *world, const world_structure *structure)
{
    structure_state *state = world->structures;
    const sunder_bond_graph *graph = structure->plan.graph;
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        state->chunk_size_sum += graph->chunks[i].size;
    state->chunk_count += graph->info.chunk_count;
    if (world->physics.suggest_tolerance)
        PHYSICS(world, suggest_tolerance,
                (float)clamp(TOLERANCE_SHARE * state->chunk_size_sum / state->chunk_count, LEAST_TOLERANCE,
                             MOST_TOLERANCE));
}

static sunder_result attach_to_carrier(sunder_context *context, sunder_world *world, sunder_body_id carrier,
                                       const transform *space, world_structure *structure)
{
    sunder_body_state state;
    REQUIRE(context, PHYSICS(world, get_state, carrier, &state), "the carrier is not a body of this physics");
    TRY(PUSH(&world->memory, &world->structures->carried, structure));
    structure->carrier = handle_of_body(carrier, su_piece_with_body(world, carrier));
    structure->carrier_offset = relative_transform(&(transform){state.position, state.rotation, 1}, space);
    return SUNDER_OK;
}

static sunder_result build_world_structure(sunder_context *context, sunder_world *world,
                                           const sunder_instance_desc *descs, uint32_t count,
                                           world_structure *structure)
{
    sunder_instance_desc first, desc;
    TRY(read_desc(context, world, descs, 0, &first));
    transform space = {first.transform.position, first.transform.rotation, 1};
    structure->gravity = rotate(quat_conjugate(space.rotation), world->gravity);
    TRY(ALLOCATE(&structure->memory, structure->instances, count));
    for (uint32_t i = 0; i < count; i++) {
        TRY(read_desc(context, world, descs, i, &desc));
        world_instance like = {.source = su_look_up(world, ENTRY_ASSET, desc.asset),
                               .placement = i ? relative_transform(&space, &desc.transform)
                                              : (transform){{0, 0, 0}, QUAT_IDENTITY, desc.transform.scale},
                               .anchored = desc.anchored};
        TRY(su_add_instance(context, structure, like));
    }
    TRY(su_find_graph(context, structure, false));
    sunder_structure_desc options = sunder_structure_desc_default();
    options.strength = first.strength;
    TRY(sunder_structure_create(context, structure->plan.graph, &options, &structure->live));
    TRY(su_reserve_chunks(context, structure, structure->splits ? SPARE_CHUNKS : 0));
    if (first.carrier)
        TRY(attach_to_carrier(context, world, first.carrier, &space, structure));

    for (sunder_island_id id = 0; (id = sunder_structure_next_island(structure->live, id));) {
        piece_state state = find_island(structure->live, id)->anchored ? PIECE_FIXED
                            : first.asleep                             ? PIECE_ASLEEP
                                                                       : PIECE_AWAKE;
        world_piece *made = su_add_island(world, structure, id, &space, state);
        TRY(ALLOCATED(made));
        su_create_island_body(world, made);
        TRY(world->outcome);
        REQUIRE(context, made->body, "the physics has no room for another body");
    }
    TRY(RESERVE(&world->memory, &world->structures->busy,
                world->structures->all.count + 1 - world->structures->busy.count));
    if (!structure->live->info.at_rest)
        su_mark_busy(world, structure);
    TRY(su_draw_apart(structure));
    TRY(world->outcome);
    TRY(RESERVE(&world->memory, &world->structures->all, 1u));
    return su_reserve_ids(world, ENTRY_INSTANCE, count);
}

sunder_result sunder_world_add_bonded(sunder_context *context, sunder_world *world,
                                      const sunder_instance_desc *descs, uint32_t count, double gap,
                                      sunder_instance_id *instances)
{
    REQUIRE(context, context && world && descs && count, "an argument is NULL, or there are no instances");
    REQUIRE(context, is_positive(gap), "gap is %g; it must be finite and above 0", gap);
    world_structure *made;
    TRY(end_call(context, CREATE(context, made)));
    made->idle_steps = NONE;
    made->gap = gap;
    made->widens_gap = true;
    begin_call(context, world);
    sunder_result result = build_world_structure(context, world, descs, count, made);
    if (result != SUNDER_OK) {
        su_destroy_world_structure(world, made);
        return end_call(context, result);
    }
    su_suggest_tolerance(world, made);
    made->key = ++world->structures->last_key;
    world->structures->all.items[world->structures->all.count++] = made;
    for (uint32_t i = 0; i < count; i++) {
        made->instances[i].id = su_register(world, ENTRY_INSTANCE, &made->instances[i]);
        made->instances[i].info.structure = made->live;
        if (instances)
            instances[i] = made->instances[i].id;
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
    structure->key = 0;
    for (uint32_t chunk = 0; structure->pieces && chunk < structure->live->graph->info.chunk_count; chunk++)
        if (structure->pieces[chunk])
            su_remove_piece(world, structure->pieces[chunk]);
    for (uint32_t i = 0; i < structure->child_instances.count; i++)
        su_destroy_child_instance(world, structure->child_instances.items[i]);
    DROP_WHERE(world->structures->all, i, world->structures->all.items[i] == structure);
    DROP_WHERE(world->structures->busy, i, world->structures->busy.items[i] == structure);
    DROP_WHERE(world->structures->carried, i, world->structures->carried.items[i] == structure);
    DROP_WHERE(world->structures->resting_loads, i,
               world->structures->resting_loads.items[i].structure == structure);
    DROP_WHERE(world->structures->throws, i, world->structures->throws.items[i].structure == structure);
    DROP_WHERE(world->structures->pushes, i, world->structures->pushes.items[i].structure == structure);
    for (uint32_t i = 0; i < structure->instance_count; i++) {
        structure->instances[i].source->user_count--;
        sunder_drawing_destroy(structure->instances[i].drawing);
        if (structure->instances[i].id)
            su_unregister(world, structure->instances[i].id);
    }
    sunder_structure_destroy(structure->live);
    if (structure->instance_count > 1)
        sunder_bond_graph_destroy(structure->plan.graph);
    else if (structure->plan.graph)
        release_graph(structure);
    su_release(&structure->memory);
}

const sunder_instance_info *sunder_world_get_instance(sunder_world *world, sunder_instance_id id)
{
    world_instance *instance = su_look_up(world, ENTRY_INSTANCE, id);
    if (!instance)
        return NULL;
    const world_structure *structure = instance->structure;
    if (instance->stands_still && !structure->damaged)
        return &instance->info;
    const world_piece *last = NULL;
    transform shown = instance->placement;
    instance->stands_still = !body_of_handle(&structure->carrier);
    for (uint32_t i = 0; i < instance->info.chunk_count; i++) {
        const world_piece *holder = structure->pieces[instance->info.first_chunk + i];
        if (holder && holder != last) {
            transform pose = su_shown_pose(world, holder), within = instance->placement;
            within.position = sub(within.position, holder->origin);
            shown = transform_mul(&pose, &within);
            last = holder;
        }
        instance->transforms[i] = shown;
        instance->transforms[i].scale *= holder != NULL;
        instance->stands_still &= holder && holder->state == PIECE_FIXED;
    }
    return &instance->info;
}
