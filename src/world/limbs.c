// Limbs as debris, and their avoidance phase.
#include "geometry/shapes.h"
#include "world/performer.h"

#define LIMB_FRICTION 0.8f
#define LIMB_DAMPING 1.5f

void su_embody_limb(sunder_world *world, piece *own)
{
    const loose_limb *limb = own->limb;
    const sunder_profile *profile = limb->avoiding ? &limb->avoidance : &limb->profile;
    sunder_body_desc desc = {sizeof desc,        SUNDER_MOTION_DYNAMIC, limb->children,   limb->child_count,
                             limb->source->mass, body_state_of(own),    LIMB_FRICTION,    0,
                             LIMB_DAMPING,       profile->channel,      profile->ignores, .fast = true,
                             .user = own};
    su_release_body(world, own);
    own->body = su_take_body(world, &desc);
    own->place = place_box(&own->pose, own->bounds);
    if (!own->body)
        su_set_state(world, own, PIECE_FLYING);
}

double su_limb_reach(const piece *own, dvec3 way)
{
    double reach = 0;
    const sunder_limb *limb = own->limb->source;
    for (const sunder_bone_shape *shape = limb->shapes; shape < limb->shapes + limb->shape_count; shape++)
        for (uint32_t i = 0; i < shape->point_count; i++)
            reach = greater(reach, own->scale * dot(widen(shape->points[i]), way));
    return reach;
}

void su_forget_limb(sunder_world *world, piece *own)
{
    loose_limb *limb = own->limb;
    for (uint32_t i = 0; i < limb->child_count; i++)
        PHYSICS(world, destroy_shape, limb->children[i].shape);
    sunder_limb_release(limb->source);
    DROP_WHERE(world->limbs, i, world->limbs.items[i] == own);
    limb->source = NULL;
}

limb_slot *su_make_room(sunder_world *world, size_t bytes)
{
    limb_slot *slot = su_take_slot(world->limb_pool, bytes);
    for (; !slot && world->limbs.count && bytes <= world->desc.limb_bytes;
         slot = su_take_slot(world->limb_pool, bytes))
        su_remove_piece(world, world->limbs.items[0]);
    return slot;
}

sunder_result su_prepare_for_limbs(sunder_world *world)
{
    if (world->limb_pool)
        return SUNDER_OK;
    TRY(world->loose_limbs ? SUNDER_OK
                           : ALLOCATE_ZERO(&world->memory, world->loose_limbs, world->desc.max_limbs));
    TRY(RESERVE(&world->memory, &world->limbs, world->desc.max_limbs));
    return sunder_limb_pool_create(world->context, world->desc.max_limbs, world->desc.limb_bytes,
                                   &world->limb_pool);
}

bool su_shape_limb(sunder_world *world, piece *own)
{
    loose_limb *limb = own->limb;
    const sunder_limb *source = limb->source;
    own->mass = own->first_mass = source->mass.mass;
    own->bone = source->bone;
    own->chunk_count = 1;
    own->bounds = place_box(
        &(transform){splat(0), NO_TURN, own->scale},
        su_body_bounds(&(sunder_bone_body){.shapes = source->shapes, .shape_count = source->shape_count}));
    for (uint32_t i = 0; i < source->shape_count && limb->child_count < MAX_LIMB_SHAPES; i++) {
        sunder_shape_desc desc = desc_of_shape(&source->shapes[i]);
        limb->children[limb->child_count] =
            (sunder_child){su_create_shape(&world->physics, &desc), {0, 0, 0}, NO_TURN, (float)own->scale, 0};
        limb->child_count += limb->children[limb->child_count].shape != 0;
    }
    return limb->child_count > 0;
}

void su_add_limb(sunder_world *world, const loose_limb *like, double seconds, uint64_t tag)
{
    const sunder_limb *source = like->source;
    loose_limb *limb = world->loose_limbs;
    while (limb->source)
        limb++;

    *limb =
        (loose_limb){source,        like->character,
                     like->profile, like->avoidance,
                     seconds > 0,   .steps_left = (uint32_t)ceil(seconds / world->desc.step_seconds - 1e-6)};
    piece *made = su_new_limb_piece(world, limb);
    if (!made) {
        sunder_limb_release(source);
        limb->source = NULL;
        return;
    }
    world->limbs.items[world->limbs.count++] = made;
    made->scale = source->transform.scale;
    made->pose = made->before = (transform){source->transform.position, source->transform.rotation, 1};
    made->velocity = (six){widen(source->velocity), widen(source->angular_velocity)};
    made->tag = tag;
    if (su_shape_limb(world, made))
        su_embody_limb(world, made);
    else
        su_remove_piece(world, made);
}

static bool overlap(const piece *a, const piece *b)
{
    return boxes_meet(place_box(&a->pose, a->bounds), place_box(&b->pose, b->bounds));
}

// What it still overlaps would be flung, so it passes through each of those until they have parted.
static void end_avoidance(sunder_world *world, piece *own)
{
    own->limb->avoiding = false;
    su_embody_limb(world, own);
    for (piece_state state = PIECE_AWAKE; own->body && state <= PIECE_ASLEEP; state++) {
        FOR_PIECES (other, world, state) {
            bool loose = other->limb || other->character || other->mass > 0;
            if (other != own && other->body && loose && overlap(own, other) &&
                NOTE(world, overlaps, (passage){own, other, own->body, other->body}))
                PHYSICS(world, ignore_pair, own->body, other->body, true);
        }
    }
}

// Returns whether it is over.
static bool end_passage(sunder_world *world, const passage *pair)
{
    if ((pair->own->state == PIECE_ASLEEP && pair->other->state == PIECE_ASLEEP) ||
        overlap(pair->own, pair->other))
        return false;
    PHYSICS(world, ignore_pair, pair->body, pair->other_body, false);
    return true;
}

void su_watch_limbs(sunder_world *world)
{
    DROP_WHERE(world->overlaps, i, end_passage(world, &world->overlaps.items[i]));
    for (uint32_t i = 0; i < world->limbs.count; i++) {
        piece *own = world->limbs.items[i];
        own->limb->steps_left -= own->limb->steps_left > 0;
        if (own->limb->avoiding && !own->limb->steps_left && own->body)
            end_avoidance(world, own);
    }
}

const sunder_limb_view *sunder_world_get_limb(sunder_world *world, uint32_t index)
{
    if (!world || index >= world->limbs.count)
        return NULL;
    const piece *own = world->limbs.items[index];
    world->limb_view = (sunder_limb_view){own->limb->source, su_shown_pose(world, own), own->limb->character,
                                          own->body, own->limb->avoiding};
    world->limb_view.transform.scale *= own->scale;
    return &world->limb_view;
}
