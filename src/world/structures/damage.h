// What damages a world's structures: the game's calls, holes, splits, and the impacts of bodies.
#pragma once

#include "world/structures/structures.h"

// Chunks interlock, so a piece passes through its parent until it has moved by its own size, if it does that
// within this many seconds. Any longer, and it would sink into a floor.
#define MAX_ESCAPE_SECONDS 0.1

// A plate of thickness t and strength s cracks under about this many times s t^2.
#define CRACKING_FORCE 4

// A nailed joint resists for at least this many metres, however thin its planks are.
#define NAIL_TRAVEL 0.002

// A striker that has broken through passes the pieces of its hole for at least this many seconds.
#define PASSING_SECONDS 0.25

// In metres a second. A slower striker must push the pieces of its hole aside.
#define PASSING_SPEED 2

// Half the width along a direction of a box that has the island's moments.
static inline double island_half_width(const island *measured, dvec3 direction)
{
    graph_chunk as_chunk = {.mass = measured->mass.measure, .second = central_moments(measured->mass)};
    return chunk_half_width(&as_chunk, direction);
}

// The volume that a striker sweeps, in the structure's space.
typedef struct prism {
    dvec3 point;     // The centre of its entry face.
    plane_axes axes; // The normal leads into the structure.
    dvec2 half;      // Its half widths.
    double depth;
    bool is_round;
} prism;

typedef struct plug_chunk {
    uint32_t chunk;
    double swept_mass; // The part of it that lies in the prism.
} plug_chunk;

// The chunks that an impact would push out together: the first `count` of the state's `plug_chunks`.
typedef struct plug {
    uint32_t count;
    dvec3 centre;
    double mass;        // The effective mass that the striker must set moving.
    double force, work; // To break its rim, in newtons and joules.
    double thickness;
    dvec3 rim_centre;
    bool is_mixed; // Of several materials or instances.
} plug;

// An impact of one body, the striker, on a chunk of the other, the target.
typedef struct contact_impact {
    const contact_pair *pair;
    body_properties striker, target;
    world_structure *structure;
    uint32_t chunk;
    transform space;     // From the structure's space to world space, before the step.
    dvec3 normal;        // Into the target, in world space.
    dvec3 local_point;   // The contact's, in the structure's space.
    dvec3 local_normal;  // Likewise.
    dvec3 velocity;      // Of the striker relative to the target, in world space.
    double speed;        // Along the normal.
    double striker_mass; // Effective, at the contact; LARGEST_INPUT if it is static.
    double reduced_mass, stiffness;
    uint64_t tag;
    bool is_in_hole; // The striker touches the rim of a hole that it has just made.
} contact_impact;

// damage.c

// Lists in `selected` the islands, limbs and ragdoll parts in a box, scenery too; or only one structure's.
sunder_result su_select_pieces(sunder_world *world, const world_structure *only, box bounds);
// Applies a damage that is in world space to the bonds of one piece.
sunder_result su_damage_piece(sunder_world *world, const world_piece *piece, sunder_damage damage);
// Like su_select_pieces(), for the bounds of a radial, capsule or plane damage.
sunder_result su_select_for_damage(sunder_world *world, const world_structure *only,
                                   const sunder_damage *damage);
// Reserves memory, so that su_damage_selected() cannot fail half way.
sunder_result su_reserve_selected_damage(const sunder_world *world);
sunder_result su_damage_selected(sunder_world *world, const sunder_damage *damage);

// holes.c

bool su_is_much_larger_than_hole(const world_structure *structure, uint32_t chunk, const hole_shape *hole);

// Whether the limits allow a split around a hole. Rubble is left whole, as holes make its body costlier.
bool su_can_cut_hole(const sunder_world *world, const world_structure *structure, uint32_t chunk,
                     const hole_shape *hole);

// A round hole right through.
hole_shape su_through_hole(dvec3 point, dvec3 axis, double radius);

// A crater of this volume in a face: a cone that is twice as wide as it is deep.
hole_shape su_crater_hole(dvec3 point, dvec3 axis, double volume);

// Lists a chunk's bonds in `hits`, to lose this fraction of their health at su_commit_hits().
sunder_result su_wear_chunk(sunder_structure *live, uint32_t chunk, double fraction);

// Lists in `hits` the bonds of a chunk's island that radial cracks from a hole would wear.
sunder_result su_wear_around_hole(sunder_structure *live, uint32_t chunk, dvec3 centre, double radius);

// Lists a chunk's bonds in `hits`, to break, and queues a throw. `launch->impulse` is per kilogram.
sunder_result su_knock_out_chunk(sunder_world *world, uint32_t chunk, const pending_throw *launch);

// Makes a hole in `launch->chunk`. A chunk that is hardly larger is knocked out whole. A larger one is split,
// and the children in the hole are knocked out; if it cannot be split, it is worn in proportion.
// `launch->impulse` is the impulse per kilogram of what comes loose.
sunder_result su_make_hole(sunder_world *world, const pending_throw *launch, const hole_shape *hole,
                           uint64_t tag);

// Makes a hole or a crater, and sets `has_chipped`, if an impact is very short and crushes only a small part
// of its chunk. The impact names its chunk, and is in the structure's space.
sunder_result su_chip_chunk(sunder_world *world, world_structure *structure, const sunder_damage *impact,
                            bool *has_chipped);

// shattering.c

// The shortest edge of a chunk's equivalent box.
double su_chunk_thickness(const graph_chunk *chunk);

// Splits a chunk as its asset says, finely at a point in the structure's space.
sunder_result su_split_chunk(sunder_world *world, world_structure *structure, uint32_t chunk, dvec3 point,
                             uint64_t tag);

// Splits the struck chunk if it can and the impact is hard enough. `impact->chunk` becomes the child.
sunder_result su_shatter_in_contact(sunder_world *world, contact_impact *impact);

// Splits a chunk so that the children of site 0 fill a hole, unless the hole misses or contains it.
sunder_result su_split_around_hole(sunder_world *world, world_structure *structure, uint32_t chunk,
                                   const hole_shape *hole, uint64_t tag);

// Splits the chunks that a blast reaches in the `selected` pieces. It fails only if it has split none.
sunder_result su_shatter_around(sunder_world *world, const sunder_damage *blast);

// Splits, damages and pushes. The impact names its chunk, and is in the structure's space. With
// `has_split_before`, the hit has already made a split, so one that fails is only a warning.
sunder_result su_deliver_impact(sunder_world *world, world_structure *structure, sunder_damage impact,
                                bool has_split_before);

// Begins su_deliver_impact() as a job. With a NULL `structure`, the job does nothing.
sunder_result su_begin_impact(sunder_context *context, sunder_world *world, world_structure *structure,
                              const sunder_damage *impact, sunder_job **job);

// punching.c

// Knocks out chunks within the radius of an impact in the structure's space, for as long as its force exceeds
// their bonds' strength. Returns the distance to the furthest of their centres.
double su_punch_chunks(sunder_world *world, const world_structure *structure, sunder_damage impact);

// If a push has just knocked `chunk` out, throws the new pieces around it too. Returns the fraction of the
// impulse that is left for the chunk.
double su_scatter_shards(sunder_world *world, const pending_push *push, uint32_t chunk);

// throws.c

// Adds to a piece's velocity. A piece that has just broken off briefly passes through its parent.
void su_launch_piece(sunder_world *world, world_piece *piece, spatial_vector change);

// Like su_launch_piece(), but also logs the change for the worlds that follow.
void su_kick_piece(sunder_world *world, world_piece *piece, spatial_vector change);

// The velocity that an impulse about its centre gives a rigid body, within MAX_BODY_SPEED.
spatial_vector su_velocity_from_impulse(moments mass, spatial_vector impulse);

// A seeded angular velocity for something with this diagonal that is thrown at this speed.
dvec3 su_seeded_spin(uint32_t seed, double diagonal, double speed);

// That of a piece.
dvec3 su_random_spin(const world_piece *piece, double speed);

// Applies and clears the pending throws. Call it once the structures have been updated.
void su_apply_throws(sunder_world *world);

// impacts.c

// Damages the structures of a pair of bodies, if their contacts are an impact. A follower only predicts.
void su_resolve_impact(sunder_world *world, const contact_pair *pair);

// Adds an event for the faster body of a contact, if that is a loose piece that has not just had one.
void su_add_landing_events(sunder_world *world, const sunder_contact *contact);

// perforation.c

// Has the striker punch through the target or snap a part off, and gives the speed that it keeps. If the
// target holds, that speed is 0, and with `wears` the target's bonds are weakened.
sunder_result su_perforate_target(sunder_world *world, contact_impact *impact, bool wears,
                                  double *exit_speed);

// swept_prism.c

// The volume that the striker sweeps into the target, in the structure's space. It does not depend on the
// speed: what stands around one hole may fall around a smaller one, and more speed would then do less harm.
prism su_swept_prism(const sunder_world *world, const contact_impact *impact);

// plugs.c

// Gives the first `count` of `plug_chunks` a fresh mark, and returns it. The next mark is free too.
uint32_t su_mark_plug(const sunder_world *world, sunder_structure *live, uint32_t count);

// Lists in `plug_chunks` the chunks in a prism that bonds join to `first`, and gives their count, centre and
// mass. With `only_alike` it keeps to that chunk's material and instance.
sunder_result su_find_plug(sunder_world *world, const world_structure *structure, uint32_t first,
                           const prism *swept, bool only_alike, plug *found);

// Computes the force, work, thickness and rim centre of a plug that is pushed along `axis`. Its cracks count
// as no longer than `perimeter`, however coarse its chunks are.
void su_measure_plug(const sunder_world *world, sunder_structure *live, dvec3 axis, double perimeter,
                     plug *pushed);

// The speed of a chunk in a plug that rotates about its rim, over the speed at the plug's centre.
double su_hinged_speed_ratio(const plug *hinged, dvec3 axis, dvec3 chunk_centre);

// The ballistic limit: the least speed that pushes a plug out. A hinged plug must first be set moving.
double su_breaking_speed(const contact_impact *impact, const plug *pushed, bool is_hinged);

// Looks for a larger part around the `local` plug that an impact at `speed` snaps off, such as a post or a
// balcony. `found` has a count of 0 if there is none.
sunder_result su_find_hinged_plug(sunder_world *world, const contact_impact *impact, dvec3 axis,
                                  const plug *local, double speed, plug *found);

// Lists in `hits` the bonds around the first `count` of `plug_chunks`, to lose this fraction of health.
sunder_result su_wear_rim(const sunder_world *world, sunder_structure *live, uint32_t count, double fraction);

// Lists in `hits` the bonds between those chunks, until `energy` is spent, and leaves the rest in `energy`.
sunder_result su_crack_plug(const sunder_world *world, sunder_structure *live, uint32_t count,
                            double *energy);

// fragmentation.c

// The strength of a chunk's material against cracking, in pascals.
double su_chunk_strength(const world_structure *structure, uint32_t chunk);

// Breaks up a loose target from the contact outward, as far as the impact's energy allows.
sunder_result su_fragment_target(sunder_world *world, contact_impact *impact);

// Breaks the nailed joints around a fresh hole, outward from it, as far as `energy` allows, and scatters the
// planks. `energy` becomes what that took.
sunder_result su_pull_nails(sunder_world *world, const contact_impact *impact, double *energy);

// Crushes a crater in the target, with the part of the energy that does not deform the striker.
sunder_result su_crush_target(sunder_world *world, contact_impact *impact);
