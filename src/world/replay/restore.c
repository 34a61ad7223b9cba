// Puts the image of a snapshot in the place of what a world holds.
#include "world/replay/snapshot.h"

#include "structure/stress.h"

// Room for it once the world's own array has been emptied.
#define MAKE_ROOM(world, array, needed)                                                \
    ((needed) > (world)->array.count                                                   \
         ? RESERVE(&(world)->memory, &(world)->array, (needed) - (world)->array.count) \
         : SUNDER_OK)

static uint32_t hull_count(const world_structure *structure)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < structure->instance_count + structure->child_instances.count; i++) {
        const world_instance *instance =
            i < structure->instance_count ? &structure->instances[i]
                                          : structure->child_instances.items[i - structure->instance_count];
        count += instance ? instance->source->breakable->colliders.count : 0;
    }
    return count;
}

// After this, only the engine can run out of anything.
static sunder_result make_room(sunder_world *world, const world_image *image)
{
    for (uint32_t i = 0; i < image->structures.count; i++) {
        uint32_t hulls = hull_count(image->structures.items[i]);
        TRY(MAKE_ROOM(world, children, hulls));
    }
    TRY(MAKE_ROOM(world, structures->all, image->structures.count));
    TRY(MAKE_ROOM(world, structures->busy, image->structures.count));
    TRY(MAKE_ROOM(world, structures->carried, image->structures.count));
    TRY(MAKE_ROOM(world, structures->pushes, image->pushes.count));
    TRY(MAKE_ROOM(world, structures->blade_pushes, image->blade_pushes.count));
    TRY(MAKE_ROOM(world, structures->throws, image->throws.count));
    TRY(MAKE_ROOM(world, structures->resting_loads, image->resting_loads.count));
    TRY(MAKE_ROOM(world, bodies.timed_ignores, image->timed_ignores.count));
    return MAKE_ROOM(world, pieces.disturbed, image->disturbed.count);
}

static void empty(sunder_world *world)
{
    while (world->structures->all.count)
        su_destroy_world_structure(world, world->structures->all.items[world->structures->all.count - 1]);
    FOR_IDS (id, world, ENTRY_PROP)
        su_remove_prop(world, id);
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        if (world->characters->all.items[i]->live)
            su_disown_limbs(world->characters->all.items[i]);
    while (world->characters->limbs.count)
        su_remove_piece(world, world->characters->limbs.items[0]);
    world->structures->pushes.count = world->structures->blade_pushes.count =
        world->bodies.timed_ignores.count = world->structures->new_pieces.count = 0;
    world->events.count = world->collisions.count = world->told_events = world->told_collisions = 0;
    world->structures->stopped_bodies.count = 0;
    world->structures->chunk_size_sum = world->structures->chunk_count = 0;
    world->bodies.overloaded_until = 0;
    // The snapshot may hold scenery that is solid in this world.
    world->bodies.lacks_bodies = true;
    // Nothing points to them any more, and a world that is restored often must not grow.
    su_free_spare_pieces(world);
}

static void put_table(sunder_world *world, entry_kind kind, id_table *read)
{
    read->last_generation = max_u32(read->last_generation, world->tables[kind].last_generation);
    SWAP(id_table, world->tables[kind], *read);
}

static void put_header(sunder_world *world, world_image *image)
{
    world->restore_count++;
    world->time = image->time;
    world->owed = image->owed;
    world->share = 1;
    world->info.step_count = image->step_count;
    world->structures->last_key = image->last_key;
    world->characters->last_key = max_u32(world->characters->last_key, image->last_character_key);
    world->log.bytes.count = 0;
    world->log = (world_log){world->log.bytes, .first = image->mark, .end = image->mark};
    put_table(world, ENTRY_INSTANCE, &image->instances);
    put_table(world, ENTRY_PROP, &image->props);
    FOR_IDS (id, world, ENTRY_INSTANCE)
        ((world_instance *)su_look_up(world, ENTRY_INSTANCE, id))->id = id;
}

static void put_world_character(sunder_world *world, character_image *shot)
{
    world_character *character = shot->character;
    sunder_result so_far = world->outcome;
    su_set_ragdoll(world, character, false);
    character->knockback = splat(0);
    character->view.transform = shot->placed;
    memcpy(character->matrices, shot->matrices,
           character->part->skeleton->info.bone_count * sizeof *character->matrices);
    if (character->live)
        su_restore_character(world->context, character->live, &shot->harmed);
    for (uint32_t i = 0; shot->ragdoll_boxes && i < character->asset.body_count; i++) {
        world_piece *body = character->boxes[i].piece;
        body->pose = body->before = shot->ragdoll_boxes[i].pose;
        body->centre = shot->ragdoll_boxes[i].centre;
        body->velocity = shot->ragdoll_boxes[i].velocity;
    }
    su_set_ragdoll(world, character, shot->ragdoll_boxes != NULL);
    su_teleport_character(world, character);
    attempt(world, so_far);
}

// Its carrier was added before it, and so has its body by now.
static void put_world_structure(sunder_world *world, world_structure *structure, body_reference carrier)
{
    world->structures->all.items[world->structures->all.count++] = structure;
    su_suggest_tolerance(world, structure);
    for (uint32_t i = 0; i < structure->child_instances.count; i++)
        if (structure->child_instances.items[i])
            structure->child_instances.items[i]->info.origin =
                su_origin_of(structure, structure->child_instances.items[i]->info.first_chunk)->id;
    structure->carrier = handle_of_body(carrier.piece ? carrier.piece->body : carrier.foreign, carrier.piece);
    if (structure->carrier.id)
        world->structures->carried.items[world->structures->carried.count++] = structure;
    structure->damaged = structure->live->info.broken_count || structure->child_instances.count ||
                         !structure->live->info.island_count;
    if (follows_log(world))
        su_forget_pending(structure->live);
    if (!structure->live->info.at_rest)
        su_mark_busy(world, structure);
}

static void put_limb(sunder_world *world, world_piece *piece)
{
    loose_limb *limb = &world->characters->loose_limbs[world->characters->limbs.count];
    *limb = *piece->limb;
    piece->limb = limb;
    world->characters->limbs.items[world->characters->limbs.count++] = piece;
    su_shape_limb(world, piece);
}

static void put_piece(sunder_world *world, world_piece *piece)
{
    bool has_body = piece->state == PIECE_FIXED || is_dynamic(piece);
    if (piece->limb)
        put_limb(world, piece);
    piece->type = piece->structure ? &su_island_type : piece->prop ? &su_prop_type : &su_limb_type;
    su_adopt_piece(world, piece);
    if (piece->structure) {
        FOR_CHUNKS (chunk, piece)
            piece->structure->pieces[chunk] = piece;
        if (has_body)
            su_create_island_body(world, piece);
        else
            su_update_mass(piece);
    } else if (piece->prop) {
        attempt(world, su_create_prop_body(world->context, world, piece));
    } else if (has_body && piece->limb->child_count) {
        su_create_limb_body(world, piece);
    }
    piece->place = transform_box(piece->supports ? &piece->rest : &piece->pose, piece->bounds);
    if (has_body && !piece->body)
        attempt(world,
                FAIL(world->context, SUNDER_INVALID_ARGUMENT, "the physics has no room for another body"));
}

static void put_pieces(sunder_world *world, world_image *image)
{
    uint32_t next = 0;
    for (; next < image->pieces.count && image->pieces.items[next]->prop; next++)
        put_piece(world, image->pieces.items[next]);
    for (uint32_t i = 0; i < image->structures.count; i++) {
        put_world_structure(world, image->structures.items[i], image->carriers.items[i]);
        for (;
             next < image->pieces.count && image->pieces.items[next]->structure == image->structures.items[i];
             next++)
            put_piece(world, image->pieces.items[next]);
    }
    if (image->limb_pool)
        SWAP(sunder_limb_pool *, world->characters->limb_pool, image->limb_pool);
    for (; next < image->pieces.count; next++)
        put_piece(world, image->pieces.items[next]);
    image->pieces.count = image->structures.count = 0;
}

// A world that follows a log hears of these from it.
static void put_forces(sunder_world *world, const world_image *image)
{
    for (uint32_t i = 0; i < image->pushes.count; i++)
        world->structures->pushes.items[world->structures->pushes.count++] = image->pushes.items[i];
    for (uint32_t i = 0; i < image->blade_pushes.count; i++) {
        blade_push cut = image->blade_pushes.items[i];
        cut.serial = cut.piece ? cut.piece->serial : 0;
        if (cut.piece)
            world->structures->blade_pushes.items[world->structures->blade_pushes.count++] = cut;
    }
    for (uint32_t i = 0; i < image->throws.count; i++)
        world->structures->throws.items[world->structures->throws.count++] = image->throws.items[i];
    for (uint32_t i = 0; i < image->resting_loads.count; i++) {
        resting_load load = image->resting_loads.items[i];
        load.source = handle_of_body(load.source.piece ? load.source.piece->body : 0, load.source.piece);
        world->structures->resting_loads.items[world->structures->resting_loads.count++] = load;
    }
}

static void put_timed_ignores(sunder_world *world, const world_image *image)
{
    for (uint32_t i = 0; i < image->timed_ignores.count; i++) {
        timed_ignore_pair pair = image->timed_ignores.items[i];
        pair.other = image->strikers.items[i] ? image->strikers.items[i]->body : pair.other;
        if (!pair.piece || !pair.piece->body || !pair.other || pair.other == pair.piece->body)
            continue;
        pair.serial = pair.piece->serial;
        pair.body = pair.piece->body;
        world->bodies.timed_ignores.items[world->bodies.timed_ignores.count++] = pair;
        PHYSICS(world, ignore_pair, pair.body, pair.other, true);
    }
}

static sunder_result restore(sunder_world *world, world_image *image, const void *snapshot, size_t size)
{
    TRY(su_read_image(image, snapshot, size));
    TRY(make_room(world, image));
    empty(world);
    world->outcome = SUNDER_OK;
    put_header(world, image);
    for (uint32_t i = 0; i < image->characters.count; i++)
        put_world_character(world, &image->characters.items[i]);
    put_pieces(world, image);
    if (!follows_log(world))
        put_forces(world, image);
    put_timed_ignores(world, image);
    world->pieces.disturbed.count = 0;
    for (uint32_t i = 0; i < image->disturbed.count; i++)
        world->pieces.disturbed.items[world->pieces.disturbed.count++] = image->disturbed.items[i];
    if (image->snow.snow)
        su_adopt_snow(&image->snow);
    su_refresh_structure_info(world);
    return world->outcome;
}

// Frees what the world has not taken, and what it has left in exchange.
static void end_image(sunder_world *world, world_image *image)
{
    for (uint32_t i = 0; i < image->pieces.count; i++) {
        su_free_prop_desc(world, image->pieces.items[i]);
        su_free(&world->memory, image->pieces.items[i]);
    }
    for (uint32_t i = 0; i < image->structures.count && image->structures.items[i]; i++)
        su_destroy_world_structure(world, image->structures.items[i]);
    for (uint32_t i = 0; i < image->characters.count; i++)
        su_release_saved_character(&image->characters.items[i].harmed);
    su_free(&world->memory, image->instances.entries.items);
    su_free(&world->memory, image->props.entries.items);
    sunder_limb_pool_destroy(image->limb_pool);
    su_end_snow_reading(&image->snow);
    su_release(&image->scratch);
}

sunder_result sunder_world_restore(sunder_context *context, sunder_world *world, const void *snapshot,
                                   size_t size)
{
    REQUIRE(context, context && world && snapshot, "sunder_world_restore: an argument is NULL");
    world_image image = {world, .context = context, .scratch = arena_like(&world->memory)};
    begin_call(context, world);
    sunder_result result = restore(world, &image, snapshot, size);
    end_image(world, &image);
    return end_call(context, result);
}
