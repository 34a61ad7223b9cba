// What acts on pieces, and outlasts the call or the step in which it began.
#ifndef SUNDER_WORLD_FORCES_H
#define SUNDER_WORLD_FORCES_H

#include "world/piece.h"

// An impact that may yet turn out to have broken through.
typedef struct blow {
    piece *target;
    assembly *owner;
    uint64_t serial, step;
    uint32_t chunk;
    sunder_body_id striker;
    const piece *striking_piece; // NULL for a prop or a body of the game's.
    bool striker_moves;
    double masses[2];                  // Of the target and the striker.
    dvec3 point, normal, impulse;      // Into the target, and summed over its contacts.
    double radius;                     // Of the hole that it has punched, or 0.
    double speed, hardest, resistance; // The last is the impulse that its chunks could take.
} blow;

// Two bodies that pass through each other for a moment.
typedef struct truce {
    piece *own;
    uint64_t serial;
    sunder_body_id body, other;
    double until;
} truce;

// A limb that passes through something until they have parted.
typedef struct passage {
    const piece *own, *other;
    sunder_body_id body, other_body;
} passage;

// What one body puts on one chunk, in the structure's space.
typedef struct burden {
    assembly *owner;
    uint32_t chunk;
    sunder_body_id source;
    const piece *source_piece; // NULL if the game made that body.
    uint64_t source_serial;
    dvec3 force, point;
    dvec3 earlier; // Its force at the weighing before.
    uint64_t tag;
} burden;

// A push that waits for the next step: on a chunk of an assembly, or without one a blast.
typedef struct push {
    assembly *owner;
    uint32_t chunk;
    dvec3 point, impulse;
    double radius, speed; // Of a blast; or the radius of the hole that it has punched.
} push;

// A blade's plane in a structure's space, which pushes apart what a piece falls into in the next step.
typedef struct parting {
    piece *own;
    uint64_t serial;
    dvec3 point, velocity;
} parting;

// A hit, for judging whether it splits a chunk. It lasts `shortest`, or `pace` for each metre of what it
// crushes.
typedef struct knock {
    dvec3 point; // In the structure's space.
    double impulse, shortest, pace;
    uint64_t tag;
} knock;

static inline double duration_of(const knock *hit, double crushed_size)
{
    return greater(hit->shortest, hit->pace * crushed_size);
}

typedef ARRAY(truce) truce_array;
typedef ARRAY(burden) burden_array;
typedef ARRAY(push) push_array;
typedef ARRAY(parting) parting_array;

#endif
