// What acts on structures and characters alike: blades, bullets, explosions, blasts and rays.
//
// A new weapon is a new file here, and explosions.c is the one to copy. It has these steps:
// 1. A public call in sunder/weapons.h: su_check_not_following(), checks of its arguments, begin_call().
// 2. Find the targets (su_select_pieces(), su_find_ray_spans()), and reserve memory before any change.
// 3. Damage them, with structures/damage.h: su_damage_piece(), su_make_hole(), su_knock_out_chunk().
// 4. Broken bonds, splits and su_kick_piece() are logged for you. For events or other pushes, add a
//    record_kind (core/log.h), write it with su_log_record(), and replay it in replay_by_kind()
//    (replay/record_replay.c), which runs the weapon again without step 3.
// A new way to weaken bonds alone is a sunder_damage_kind; see structures/damage.c.
#pragma once

#include "world/characters/characters.h"
#include "world/structures/damage.h"

#include <sunder/weapons.h>

// A stretch of a ray that lies in one chunk or other body. Its ends are in metres from the ray's start.
typedef struct ray_span {
    double entry, exit;
    dvec3 entry_normal, exit_normal;
    sunder_body_id body;
    world_piece *piece; // NULL for a body of the game's.
    uint32_t chunk;     // NONE unless it is a structure's.
    uint32_t layer;     // Its index in a bullet's `penetrations`.
} ray_span;

// Where a ray passes a chunk's surface.
typedef struct ray_crossing {
    double distance;
    dvec3 normal;
} ray_crossing;

// How a material resists a bullet.
typedef struct target_medium {
    double density, strength; // The latter is the pressure with which it resists a slow bullet.
    bool is_ductile;
} target_medium;

// The wave of an explosion at some distance, in pascals and pascal seconds.
typedef struct blast_wave {
    double reflected_pressure, reflected_impulse, incident_impulse;
} blast_wave;

// The part of a wall, a pane or a beam that a chunk lies in, in the structure's space.
typedef struct plate {
    dvec3 front;      // The point of its face that lies in front of the chunk's centre.
    dvec3 normal;     // Into that face.
    double depth;     // From face to face.
    double thickness; // Of the material between those faces, without gaps.
} plate;

// A chunk that an explosion damages, unless it is shielded.
typedef struct blasted_chunk {
    world_structure *structure;
    uint32_t chunk;
    plate around;
    double overload;    // The impulse on it, over the least that breaks it.
    double speed;       // With which it leaves.
    double hole_radius; // Above 0 if only the part that faces the charge breaks out.
    bool is_shielded;
} blasted_chunk;

typedef struct explosion {
    dvec3 centre;
    double charge;
    uint64_t tag;
} explosion;

typedef struct weapon_state {
    ARRAY(sunder_world_hit) hits;
    sunder_ray_info ray_info;
    ARRAY(sunder_penetration) penetrations;
    sunder_shot_info shot_info;

    // Scratch.
    sunder_ray_hit only_hit;
    ARRAY(sunder_ray_hit) ray_hits;
    ARRAY(ray_crossing) crossings;
    ARRAY(ray_span) spans;
    ARRAY(blasted_chunk) blasted;
} weapon_state;

// ballistics.c

// For a material that is `strength` times as strong as it says.
target_medium su_target_medium(const sunder_material *material, double strength);

// Returns a bullet's speed after a layer of thickness `depth`. If it stops, `depth` becomes how far it got.
double su_penetrate(const sunder_shot *shot, const target_medium *medium, double speed, double *depth);

// blades.c

// Pushes apart the pieces that slices have separated. Call it once the structures have been updated.
void su_apply_blade_pushes(sunder_world *world);

// blast_waves.c

// The radius of a ball of this many kilograms of TNT.
double su_charge_radius(double charge);

// Beyond this distance a charge does nothing.
double su_blast_reach(double charge);

blast_wave su_blast_wave(double charge, double distance);

// The impulse on a face whose normal has this cosine with the wave's direction (Randers-Pehrson and
// Bannister, ARL-TR-1310, 1997).
double su_oblique_impulse(const blast_wave *wave, double cosine);

// blasts.c

// Applies, logs and clears the pending pushes and blasts. Call it once the structures have been updated.
void su_apply_pushes(sunder_world *world);

// breaching.c

// Whether something stands between an explosion and a point of `body`. That body itself counts only beyond
// `self_distance` metres from the point. su_find_breaches() must have run.
bool su_is_shielded(const sunder_world *world, const explosion *blast, dvec3 point, sunder_body_id body,
                    double self_distance);

// Lists in `blasted` the chunks of the `selected` pieces that an explosion will damage, and reserves memory.
sunder_result su_find_breaches(sunder_world *world, const explosion *blast);

// Damages the chunks that su_find_breaches() has listed.
void su_apply_breaches(sunder_world *world, const explosion *blast);

// bullets.c

void su_code_shot(codec *stream, void *object);

// Fires a checked shot. A world that follows a log gets only its pushes and events, as the log has its holes.
sunder_result su_fire_bullet(sunder_world *world, const sunder_shot *shot);

// explosions.c

void su_code_explosion(codec *stream, void *object);

// Sets off a checked explosion. A world that follows a log gets only its throws and events.
sunder_result su_detonate(sunder_world *world, explosion blast);

// rays.c

// All that a ray enters except cloth, the nearest first; or only the nearest, if the backend cannot list
// them. The hits are valid until the next call.
const sunder_ray_hit *su_cast_ray_all(const sunder_world *world, dvec3 origin, dvec3 reach, uint32_t ignores,
                                      uint32_t *count);

// Whether a hit is of the ray's ignored body or character, or of a capsule that moves a character.
bool su_is_hit_ignored(const sunder_world *world, const sunder_ray *ray, const sunder_ray_hit *hit);

// Whether an earlier hit of a list is of the same chunk or hit box, as happens where that has several shapes.
bool su_is_repeated_hit(const sunder_ray_hit *first, const sunder_ray_hit *hit);

// spans.c

// Lists a ray's spans in `spans`, in order of entry.
sunder_result su_find_ray_spans(sunder_world *world, const sunder_ray *ray);
