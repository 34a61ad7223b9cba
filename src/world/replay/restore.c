// Puts the image of a snapshot in the place of what a world holds.
#include "world/replay/snapshot.h"

#include "structure/stress.h"

// Room for it once the world's own array has been emptied.
#define MAKE_ROOM(world, array, needed)                                                \
    ((needed) > (world)->array.count                                                   \
         ? RESERVE(&(world)->memory, &(world)->array, (needed) - (world)->array.count) \
         : SUNDER_OK)

static uint32_t hull_count(const assembly *own)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < own->member_count + own->offspring.count; i++) {
        const member *part =
            i < own->member_count ? &own->members[i] : own->offspring.items[i - own->member_count];
        count += part ? part->source->breakable->colliders.count : 0;
    }
    return count;
}

// After this, only the engine can run out of anything.
static sunder_result make_room(sunder_world *world, const world_image *image)
{
    for (uint32_t i = 0; i < image->assemblies.count; i++) {
        uint32_t hulls = hull_count(image->assemblies.items[i]);
        TRY(MAKE_ROOM(world, children, hulls));
    }
    TRY(MAKE_ROOM(world, assemblies, image->assemblies.count));
    TRY(MAKE_ROOM(world, busy, image->assemblies.count));
    TRY(MAKE_ROOM(world, carried, image->assemblies.count));
    TRY(MAKE_ROOM(world, pushes, image->pushes.count));
    TRY(MAKE_ROOM(world, partings, image->partings.count));
    TRY(MAKE_ROOM(world, burdens, image->burdens.count));
    TRY(MAKE_ROOM(world, truces, image->truces.count));
    return MAKE_ROOM(world, disturbed, image->disturbed.count);
}

static void empty(sunder_world *world)
{
    while (world->assemblies.count)
        su_destroy_assembly(world, world->assemblies.items[world->assemblies.count - 1]);
    FOR_IDS (id, world, ENTRY_PROP)
        su_remove_entry(world, id);
    for (uint32_t i = 0; i < world->performers.count; i++)
        if (world->performers.items[i]->character)
            su_disown_limbs(world->performers.items[i]);
    while (world->limbs.count)
        su_remove_piece(world, world->limbs.items[0]);
    world->pushes.count = world->partings.count = world->truces.count = world->newborn.count = 0;
    world->events.count = world->collisions.count = 0;
    // Nothing points to them any more, and a world that is restored often must not grow.
    su_free_spare_pieces(world);
}

static void put_table(sunder_world *world, entry_kind kind, id_table *read)
{
    read->last_generation = greater_index(read->last_generation, world->tables[kind].last_generation);
    SWAP(id_table, world->tables[kind], *read);
}

static void put_header(sunder_world *world, world_image *image)
{
    world->era++;
    world->time = image->time;
    world->owed = image->owed;
    world->share = 1;
    world->info.step_count = image->step_count;
    world->last_key = image->last_key;
    world->last_character_key = greater_index(world->last_character_key, image->last_character_key);
    world->log.bytes.count = 0;
    world->log = (world_log){world->log.bytes, .first = image->mark, .end = image->mark};
    put_table(world, ENTRY_INSTANCE, &image->instances);
    put_table(world, ENTRY_PROP, &image->props);
    FOR_IDS (id, world, ENTRY_INSTANCE)
        ((member *)su_look_up(world, ENTRY_INSTANCE, id))->id = id;
}

static void put_performer(sunder_world *world, performer_image *shot)
{
    performer *own = shot->own;
    sunder_result so_far = world->outcome;
    su_set_ragdoll(world, own, false);
    own->view.transform = shot->placed;
    memcpy(own->matrices, shot->matrices, own->part->skeleton->info.bone_count * sizeof *own->matrices);
    if (own->character)
        su_adopt_reading(world->context, own->character, &shot->harmed);
    for (uint32_t i = 0; shot->limp_boxes && i < own->asset.body_count; i++) {
        piece *body = own->boxes[i].own;
        body->pose = body->before = shot->limp_boxes[i].pose;
        body->centre = shot->limp_boxes[i].centre;
        body->velocity = shot->limp_boxes[i].velocity;
    }
    su_set_ragdoll(world, own, shot->limp_boxes != NULL);
    su_jump(world, own);
    attempt(world, so_far);
}

// Its carrier was added before it, and so has its body by now.
static void put_assembly(sunder_world *world, assembly *own, body_reference carrier)
{
    world->assemblies.items[world->assemblies.count++] = own;
    for (uint32_t i = 0; i < own->offspring.count; i++)
        if (own->offspring.items[i])
            own->offspring.items[i]->info.origin =
                su_origin_of(own, own->offspring.items[i]->info.first_chunk)->id;
    own->carrier = carrier.own ? carrier.own->body : carrier.foreign;
    if (own->carrier)
        world->carried.items[world->carried.count++] = own;
    own->damaged =
        own->structure->info.broken_count || own->offspring.count || !own->structure->info.island_count;
    if (follows_log(world))
        su_forget_pending(own->structure);
    if (!own->structure->info.at_rest)
        su_mark_busy(world, own);
}

static void put_limb(sunder_world *world, piece *own)
{
    loose_limb *limb = &world->loose_limbs[world->limbs.count];
    *limb = *own->limb;
    own->limb = limb;
    world->limbs.items[world->limbs.count++] = own;
    su_shape_limb(world, own);
}

static void put_piece(sunder_world *world, piece *own)
{
    bool has_body = own->state == PIECE_FIXED || is_dynamic(own);
    if (own->limb)
        put_limb(world, own);
    su_adopt_piece(world, own);
    if (own->owner) {
        FOR_CHUNKS (chunk, own)
            own->owner->pieces[chunk] = own;
        if (has_body)
            su_embody(world, own);
        else
            su_weigh_piece(own);
    } else if (own->prop) {
        attempt(world, su_embody_prop(world->context, world, own));
    } else if (has_body && own->limb->child_count) {
        su_embody_limb(world, own);
    }
    own->place = place_box(own->supports ? &own->rest : &own->pose, own->bounds);
    if (has_body && !own->body)
        attempt(world,
                FAIL(world->context, SUNDER_INVALID_ARGUMENT, "the physics has no room for another body"));
}

static void put_pieces(sunder_world *world, world_image *image)
{
    uint32_t next = 0;
    for (; next < image->pieces.count && image->pieces.items[next]->prop; next++)
        put_piece(world, image->pieces.items[next]);
    for (uint32_t i = 0; i < image->assemblies.count; i++) {
        put_assembly(world, image->assemblies.items[i], image->carriers.items[i]);
        for (; next < image->pieces.count && image->pieces.items[next]->owner == image->assemblies.items[i];
             next++)
            put_piece(world, image->pieces.items[next]);
    }
    if (image->limb_pool)
        SWAP(sunder_limb_pool *, world->limb_pool, image->limb_pool);
    for (; next < image->pieces.count; next++)
        put_piece(world, image->pieces.items[next]);
    image->pieces.count = image->assemblies.count = 0;
}

// A world that follows a log hears of these from it.
static void put_forces(sunder_world *world, const world_image *image)
{
    for (uint32_t i = 0; i < image->pushes.count; i++)
        world->pushes.items[world->pushes.count++] = image->pushes.items[i];
    for (uint32_t i = 0; i < image->partings.count; i++) {
        parting cut = image->partings.items[i];
        cut.serial = cut.own ? cut.own->serial : 0;
        if (cut.own)
            world->partings.items[world->partings.count++] = cut;
    }
    for (uint32_t i = 0; i < image->burdens.count; i++) {
        burden load = image->burdens.items[i];
        load.source = load.source_piece ? load.source_piece->body : 0;
        load.source_serial = load.source_piece ? load.source_piece->serial : 0;
        world->burdens.items[world->burdens.count++] = load;
    }
}

static void put_truces(sunder_world *world, const world_image *image)
{
    for (uint32_t i = 0; i < image->truces.count; i++) {
        truce pause = image->truces.items[i];
        pause.other = image->strikers.items[i] ? image->strikers.items[i]->body : pause.other;
        if (!pause.own || !pause.own->body || !pause.other || pause.other == pause.own->body)
            continue;
        pause.serial = pause.own->serial;
        pause.body = pause.own->body;
        world->truces.items[world->truces.count++] = pause;
        PHYSICS(world, ignore_pair, pause.body, pause.other, true);
    }
}

static sunder_result restore(sunder_world *world, world_image *image, const void *snapshot, size_t size)
{
    TRY(su_read_image(image, snapshot, size));
    TRY(make_room(world, image));
    empty(world);
    world->outcome = SUNDER_OK;
    put_header(world, image);
    for (uint32_t i = 0; i < image->performers.count; i++)
        put_performer(world, &image->performers.items[i]);
    put_pieces(world, image);
    if (!follows_log(world))
        put_forces(world, image);
    put_truces(world, image);
    world->disturbed.count = 0;
    for (uint32_t i = 0; i < image->disturbed.count; i++)
        world->disturbed.items[world->disturbed.count++] = image->disturbed.items[i];
    if (image->snow.snow)
        su_adopt_snow(&image->snow);
    su_refresh_world_info(world);
    return world->outcome;
}

// Frees what the world has not taken, and what it has left in exchange.
static void end_image(sunder_world *world, world_image *image)
{
    for (uint32_t i = 0; i < image->pieces.count; i++) {
        su_forget_recipe(world, image->pieces.items[i]);
        su_free(&world->memory, image->pieces.items[i]);
    }
    for (uint32_t i = 0; i < image->assemblies.count && image->assemblies.items[i]; i++)
        su_destroy_assembly(world, image->assemblies.items[i]);
    for (uint32_t i = 0; i < image->performers.count; i++)
        su_drop_flesh(image->performers.items[i].harmed.harmed.body);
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
    return finish(context, result);
}
