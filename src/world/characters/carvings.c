#include "world/characters/carvings.h"

#include "character/cut/carving.h"

// Skin may lie this share of a body's size outside its shapes.
#define OVERHANG 0.5

static bool may_reach(const sunder_blade *blade, box bounds)
{
    dvec3 sites[2];
    return su_blade_sites(blade, box_expand(bounds, OVERHANG * box_max_extent(bounds)), sites);
}

static transform placement_of(const world_piece *limb)
{
    return (transform){limb->pose.position, limb->pose.rotation, limb->scale};
}

static box bounds_of_world_character(const world_character *character)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        const world_piece *body = character->boxes[i].piece;
        transform frame = character->view.is_ragdoll ? body->pose : frame_in_world(character, body->bone);
        bounds = character->boxes[i].gone ? bounds : box_union(bounds, transform_box(&frame, body->bounds));
    }
    return bounds;
}

sunder_result su_begin_carvings(sunder_context *context, sunder_world *world, const sunder_blade *blade,
                                arena *memory, carving_array *orders)
{
    TRY(RESERVE(memory, orders, world->characters->limbs.count + world->characters->all.count));
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        const world_piece *piece = world->characters->limbs.items[i];
        if (piece->state == PIECE_FADING || !may_reach(blade, transform_box(&piece->pose, piece->bounds)))
            continue;
        carving *work = NULL;
        transform at = placement_of(piece);
        sunder_result result = su_begin_limb_slice(context, piece->limb->source, &at, blade, &work);
        orders->items[orders->count++] = (carving_job){(sunder_job *)work, 0, piece->serial};
        TRY(result);
    }
    for (uint32_t i = 0; i < world->characters->all.count; i++) {
        const world_character *piece = world->characters->all.items[i];
        box bounds = bounds_of_world_character(piece);
        if (!piece->live || !(box_max_extent(bounds) > 0) || !may_reach(blade, bounds))
            continue;
        orders->items[orders->count] = (carving_job){NULL, piece->id, 0};
        TRY(sunder_character_begin_slice(context, piece->live, blade, &orders->items[orders->count++].job));
    }
    return SUNDER_OK;
}

sunder_result su_step_carvings(sunder_context *context, const carving_array *orders, bool *done)
{
    uint32_t next = 0;
    while (next < orders->count && orders->items[next].job->done)
        next++;
    *done = next == orders->count;
    return *done ? SUNDER_OK : sunder_job_step(context, orders->items[next].job, NULL);
}

sunder_result su_prepare_carvings(sunder_world *world, const carving_array *orders, size_t log_bytes)
{
    uint32_t limb_count = 0;
    for (const carving_job *order = orders->items; order < END_OF(*orders); order++) {
        carving *work = (carving *)order->job;
        size_t bytes = 0;
        if (su_look_up(world, ENTRY_CHARACTER, order->character))
            TRY(su_prepare_carving(work, &bytes));
        log_bytes += bytes;
        limb_count += work->heap_count;
    }
    return su_reserve_log_and_pieces(world, log_bytes, limb_count);
}

// The hulls of its pieces overlap, so they avoid each other at first, as they did their character.
static void replace_by_pieces(sunder_world *world, world_piece *piece, carving *work)
{
    loose_limb like = *piece->limb;
    spatial_vector motion = piece->velocity;
    uint64_t tag = piece->tag;
    work->model = placement_of(piece);
    su_remove_piece(world, piece);
    for (uint32_t heap = 0; heap < work->heap_count; heap++) {
        size_t bytes = su_piece_bytes(work, heap);
        limb_slot *slot = bytes ? su_make_room(world, bytes) : NULL;
        if (!slot)
            continue;
        like.source = su_place_limb_piece(work, heap, motion, slot);
        su_add_limb(world, &like,
                    like.avoidance.name ? max_u32(like.steps_left, 1) * world->desc.step_seconds : 0, tag);
    }
}

bool su_apply_carvings(sunder_world *world, const carving_array *orders)
{
    bool any = false;
    for (const carving_job *order = orders->items; order < END_OF(*orders); order++) {
        bool changed = false;
        if (su_look_up(world, ENTRY_CHARACTER, order->character))
            attempt(world, sunder_job_apply(world->context, order->job, &changed));
        for (uint32_t i = 0; order->serial && !changed && has_changed((carving *)order->job) &&
                             i < world->characters->limbs.count;
             i++)
            if ((changed = world->characters->limbs.items[i]->serial == order->serial))
                replace_by_pieces(world, world->characters->limbs.items[i], (carving *)order->job);
        any |= changed;
    }
    return any;
}

void su_end_carvings(const carving_array *orders)
{
    for (uint32_t i = 0; i < orders->count; i++)
        sunder_job_destroy(orders->items[i].job);
}
