// Adds and removes assemblies, and tells a renderer where their chunks are.
#include "world/world.h"

#include "fracture/drawable.h"

// An assembly that can split starts with room for this many more chunks.
#define SPARE_CHUNKS 32

// Gravities that differ by less than this share count as the same.
#define GRAVITY_TOLERANCE 1e-3

void sunder_instance_desc_init(sunder_instance_desc *desc, size_t size)
{
    sunder_instance_desc defaults = {
        .transform = sunder_transform_at(0, 0, 0), .strength = 1, .anchored = true};
    su_write_sized(desc, size, &defaults, sizeof defaults);
}

static sunder_result read_desc(sunder_context *context, const sunder_world *world,
                               const sunder_instance_desc *descs, uint32_t index, sunder_instance_desc *desc)
{
    *desc = sunder_instance_desc_default();
    TRY(su_read_sized(context, "sunder_instance_desc", desc, sizeof *desc,
                      (const char *)descs + (size_t)index * descs->size));
    REQUIRE(context, su_look_up(world, ENTRY_ASSET, desc->asset),
            "the instance's asset is not in this world");
    return su_check_transform(context, &desc->transform);
}

sunder_result su_dress_member(sunder_context *context, arena *memory, member *part)
{
    sunder_instance_info *info = &part->info;
    info->breakable = part->source->breakable;
    info->drawable = part->source->drawable;
    info->chunk_count = info->breakable->chunks.count;
    TRY(sunder_drawing_create(context, info->drawable, &part->drawing));
    TRY(ALLOCATE(memory, part->transforms, info->chunk_count));
    info->drawing = part->drawing;
    info->transforms = part->transforms;
    return SUNDER_OK;
}

sunder_result su_find_member(sunder_context *context, const sunder_world *world, sunder_instance_id id,
                             member **part)
{
    *part = su_look_up(world, ENTRY_INSTANCE, id);
    REQUIRE(context, *part || !id, "the world has no instance with the id %#llx", (unsigned long long)id);
    return SUNDER_OK;
}

sunder_result su_add_member(sunder_context *context, assembly *own, member like)
{
    member *part = &own->members[own->member_count];
    *part = like;
    part->owner = own;
    part->info.first_chunk = own->member_count ? part[-1].info.first_chunk + part[-1].info.chunk_count : 0;
    own->member_count++;
    own->splits |= part->source->splits;
    part->source->user_count++;
    return su_dress_member(context, &own->memory, part);
}

static bool serves(const blueprint *plan, const assembly *own, bool exact)
{
    if (plan->scale != own->members->placement.scale || plan->anchored != own->members->anchored)
        return false;
    if (exact)
        return same_point(plan->gravity, own->gravity);
    return !plan->graph->info.anchor_count ||
           length(sub(plan->gravity, own->gravity)) <= GRAVITY_TOLERANCE * length(own->gravity);
}

// Instances that stand alone share a graph if they have the same size and tilt.
sunder_result su_find_blueprint(sunder_context *context, assembly *own, bool exact)
{
    if (own->member_count > 1)
        return su_make_blueprint(context, own, &own->memory, &own->plan);
    asset *source = own->members->source;
    for (uint32_t i = 0; i < source->blueprints.count; i++) {
        own->plan = source->blueprints.items[i];
        if (serves(&own->plan, own, exact))
            return SUNDER_OK;
    }
    TRY(RESERVE(&source->memory, &source->blueprints, 1u));
    TRY(su_make_blueprint(context, own, &source->memory, &own->plan));
    source->blueprints.items[source->blueprints.count++] = own->plan;
    return SUNDER_OK;
}

sunder_result su_draw_apart(assembly *own)
{
    const live_chunk *chunks = own->structure->chunks;
    for (uint32_t chunk = 1; chunk < own->plan.graph->info.chunk_count; chunk++) {
        const member *part = member_of(own, chunk);
        if (chunks[chunk].island != chunks[part->info.first_chunk].island)
            TRY(su_draw_chunks(part->drawing));
    }
    return SUNDER_OK;
}

assembly *su_assembly_with_key(const assembly_array *all, uint64_t key)
{
    uint32_t low = 0;
    for (uint32_t left = all->count; left > 1; left -= left / 2)
        low += all->items[low + left / 2]->key <= key ? left / 2 : 0;
    return all->count && all->items[low]->key == key ? all->items[low] : NULL;
}

static sunder_result board_carrier(sunder_context *context, sunder_world *world, sunder_body_id carrier,
                                   const transform *space, assembly *own)
{
    sunder_body_state state;
    REQUIRE(context, PHYSICS(world, get_state, carrier, &state), "the carrier is not a body of this physics");
    TRY(PUSH(&world->memory, &world->carried, own));
    own->carrier = carrier;
    own->berth = relative_to(&(transform){state.position, state.rotation, 1}, space);
    return SUNDER_OK;
}

static sunder_result build_assembly(sunder_context *context, sunder_world *world,
                                    const sunder_instance_desc *descs, uint32_t count, assembly *own)
{
    sunder_instance_desc first, desc;
    TRY(read_desc(context, world, descs, 0, &first));
    transform space = {first.transform.position, first.transform.rotation, 1};
    own->gravity = rotate(reversed(space.rotation), world->gravity);
    TRY(ALLOCATE(&own->memory, own->members, count));
    for (uint32_t i = 0; i < count; i++) {
        TRY(read_desc(context, world, descs, i, &desc));
        member like = {.source = su_look_up(world, ENTRY_ASSET, desc.asset),
                       .placement = i ? relative_to(&space, &desc.transform)
                                      : (transform){{0, 0, 0}, NO_TURN, desc.transform.scale},
                       .anchored = desc.anchored};
        TRY(su_add_member(context, own, like));
    }
    TRY(su_find_blueprint(context, own, false));
    sunder_structure_desc options = sunder_structure_desc_default();
    options.strength = first.strength;
    TRY(sunder_structure_create(context, own->plan.graph, &options, &own->structure));
    TRY(su_reserve_chunks(context, own, own->splits ? SPARE_CHUNKS : 0));
    if (first.carrier)
        TRY(board_carrier(context, world, first.carrier, &space, own));

    for (sunder_island_id id = 0; (id = sunder_structure_next_island(own->structure, id));) {
        piece_state state = find_island(own->structure, id)->anchored ? PIECE_FIXED
                            : first.asleep                            ? PIECE_ASLEEP
                                                                      : PIECE_AWAKE;
        piece *made = su_add_island(world, own, id, &space, state);
        TRY(ALLOCATED(made));
        su_embody(world, made);
        TRY(world->outcome);
        REQUIRE(context, made->body, "the physics has no room for another body");
    }
    TRY(RESERVE(&world->memory, &world->busy, world->assemblies.count + 1 - world->busy.count));
    if (!own->structure->info.at_rest)
        su_mark_busy(world, own);
    TRY(su_draw_apart(own));
    TRY(world->outcome);
    TRY(RESERVE(&world->memory, &world->assemblies, 1u));
    return su_reserve_ids(world, ENTRY_INSTANCE, count);
}

sunder_result sunder_world_add_bonded(sunder_context *context, sunder_world *world,
                                      const sunder_instance_desc *descs, uint32_t count, double gap,
                                      sunder_instance_id *instances)
{
    REQUIRE(context, context && world && descs && count, "an argument is NULL, or there are no instances");
    REQUIRE(context, is_positive(gap), "gap is %g; it must be finite and above 0", gap);
    assembly *made;
    TRY(finish(context, CREATE(context, made)));
    made->idle_steps = NONE;
    made->gap = gap;
    begin_call(context, world);
    sunder_result result = build_assembly(context, world, descs, count, made);
    if (result != SUNDER_OK) {
        su_destroy_assembly(world, made);
        return finish(context, result);
    }
    made->key = ++world->last_key;
    world->assemblies.items[world->assemblies.count++] = made;
    for (uint32_t i = 0; i < count; i++) {
        made->members[i].id = su_register(world, ENTRY_INSTANCE, &made->members[i]);
        made->members[i].info.structure = made->structure;
        if (instances)
            instances[i] = made->members[i].id;
    }
    su_refresh_world_info(world);
    return SUNDER_OK;
}

sunder_result sunder_world_add_instance(sunder_context *context, sunder_world *world,
                                        const sunder_instance_desc *desc, sunder_instance_id *instance)
{
    return sunder_world_add_bonded(context, world, desc, 1, 1, instance);
}

void su_destroy_assembly(sunder_world *world, assembly *own)
{
    own->key = 0;
    for (uint32_t chunk = 0; own->pieces && chunk < own->structure->graph->info.chunk_count; chunk++)
        if (own->pieces[chunk])
            su_remove_piece(world, own->pieces[chunk]);
    for (uint32_t i = 0; i < own->offspring.count; i++)
        su_destroy_offspring(world, own->offspring.items[i]);
    DROP_WHERE(world->assemblies, i, world->assemblies.items[i] == own);
    DROP_WHERE(world->busy, i, world->busy.items[i] == own);
    DROP_WHERE(world->carried, i, world->carried.items[i] == own);
    DROP_WHERE(world->burdens, i, world->burdens.items[i].owner == own);
    DROP_WHERE(world->blows, i, world->blows.items[i].owner == own);
    DROP_WHERE(world->pushes, i, world->pushes.items[i].owner == own);
    for (uint32_t i = 0; i < own->member_count; i++) {
        own->members[i].source->user_count--;
        sunder_drawing_destroy(own->members[i].drawing);
        if (own->members[i].id)
            su_unregister(world, own->members[i].id);
    }
    sunder_structure_destroy(own->structure);
    if (own->member_count > 1)
        sunder_bond_graph_destroy(own->plan.graph);
    su_release(&own->memory);
}

const sunder_instance_info *sunder_world_get_instance(sunder_world *world, sunder_instance_id instance)
{
    member *part = su_look_up(world, ENTRY_INSTANCE, instance);
    if (!part)
        return NULL;
    const assembly *own = part->owner;
    if (part->stands_still && !own->damaged)
        return &part->info;
    const piece *last = NULL;
    transform shown = part->placement;
    part->stands_still = !own->carrier;
    for (uint32_t i = 0; i < part->info.chunk_count; i++) {
        const piece *holder = own->pieces[part->info.first_chunk + i];
        if (holder && holder != last) {
            transform pose = su_shown_pose(world, holder), within = part->placement;
            within.position = sub(within.position, holder->origin);
            shown = compose(&pose, &within);
            last = holder;
        }
        part->transforms[i] = shown;
        part->transforms[i].scale *= holder != NULL;
        part->stands_still &= holder && holder->state == PIECE_FIXED;
    }
    return &part->info;
}
