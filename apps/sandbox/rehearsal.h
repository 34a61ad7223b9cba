// A product on a stage, and all that the user has done to it there. It moves only in fixed steps, so doing
// the same deeds again leads to the same state. That is how one is undone.
#ifndef SUNDER_APPS_SANDBOX_REHEARSAL_H
#define SUNDER_APPS_SANDBOX_REHEARSAL_H

#include "sandbox/product.h"
#include "shared/scene/stage.h"

typedef enum deed_kind {
    DEED_SHOT,  // The round `choice` from `point` along `reach`. With a `radius` it leaves a wound.
    DEED_BALL,  // From `point`, with `reach` as its velocity, and a `radius`.
    DEED_BLAST, // An explosion at `point`, with `power` as its charge.
    DEED_BLADE, // Across `normal`, within `radius` of the line from `point` along `reach`, parting at
                // `power`.
    DEED_GRAB,  // What a ray meets.
    DEED_DENT,  // A ball of `radius` at `point`, in snow.
    DEED_RAGDOLL,
    DEED_SET_LEVEL, // `index` is the bone, and `choice` the level.
    DEED_SEVER,     // `index` is the bone, `reach` its kick, and `choice` the limb whose tag it has.

    // These are no steps of their own to undo.
    DEED_PULL,   // What is held, towards the same distance along another ray.
    DEED_FURROW, // A dent goes on to `point`.
    DEED_RELEASE,
    DEED_SEEK // To the second `power` of the clip `index`, which plays if `choice` is 1.
} deed_kind;

// In the simulation's space.
typedef struct deed {
    deed_kind kind;
    dvec3 point, reach, normal;
    double radius, power;
    uint32_t index, choice;
    uint64_t step;
} deed;

typedef LIST(deed) deed_list;

typedef struct grip {
    dvec3 eye, reach;
    int tries; // Left, to find a body that has come loose.
    sunder_body_id body;
    dvec3 within, held; // The point that is held, in the body's frame and in the world.
    double distance;
} grip;

typedef struct rehearsal {
    product *made;
    stage scene; // Without a world, in playback.
    deed_list deeds;
    uint64_t step, last_deed;

    uint32_t clip;   // Or SUNDER_NONE.
    double playhead; // Not wrapped.
    bool plays;

    grip hand;
    sunder_deformer *finger;
} rehearsal;

// Destroy it whatever the result.
sunder_result rehearsal_create(workshop *shop, product *made, rehearsal **created);
void rehearsal_destroy(rehearsal *own);

// Brings a new one to a step, by way of these deeds.
sunder_result rehearsal_replay(workshop *shop, rehearsal *own, const deed_list *deeds, uint64_t step);

sunder_result rehearsal_do(rehearsal *own, deed given);
sunder_result rehearsal_step(rehearsal *own);

// Steps would change nothing.
bool rehearsal_is_still(const rehearsal *own);

// The character that is being tuned, or NULL.
static inline scene_character *rehearsal_lead(const rehearsal *own)
{
    return own && own->made->kind == MODE_CHARACTER ? own->scene.roles.items : NULL;
}

// What deeds do to the world, at once and in each step.
sunder_result deed_apply(rehearsal *own, const deed *given);
sunder_result deeds_go_on(rehearsal *own);

#endif
