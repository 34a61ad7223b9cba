/// Bullets and explosions in a world. docs/weapons.md gives their laws.
///
/// What they break comes apart in the next step. Past the world's `max_splits`, or without memory for a
/// split, a chunk that is much larger than its hole is only worn. Both fail in a world that follows a log.
#ifndef SUNDER_WEAPONS_H
#define SUNDER_WEAPONS_H

#include "world.h"

typedef struct sunder_shot {
    uint32_t ignores;      ///< SUNDER_CHANNEL_BIT flags.
    sunder_dvec3 from, to; ///< It flies straight, and no further.
    double mass, speed;
    double calibre;   ///< Its diameter, in metres.
    double expansion; ///< How many times as wide it becomes when it hits: 1 if it is hard, and 1.5 for lead.
    sunder_body_id ignored_body;           ///< Such as the shooter's own, or 0.
    sunder_character_id ignored_character; ///< Likewise.
    uint64_t tag;
} sunder_shot;

/// Fills in a rifle's round.
SUNDER_API sunder_shot sunder_shot_default(void);

/// Sets the mass, speed, calibre and expansion of an initialised shot to those of "pistol" (9 mm), "rifle"
/// (5.56 mm) or "heavy" (12.7 mm).
SUNDER_API sunder_result sunder_shot_preset(sunder_context *context, const char *name, sunder_shot *shot);

/// The name of each preset in turn, then NULL.
SUNDER_API const char *sunder_shot_preset_name(uint32_t index);

/// A bullet's way through one material of one thing.
typedef struct sunder_penetration {
    sunder_dvec3 entry, exit;              ///< If it stopped inside, `exit` is where.
    sunder_vec3 entry_normal, exit_normal; ///< Out of the surface. The latter is zero if it stopped.
    float entry_speed, exit_speed;
    sunder_body_id body;
    sunder_instance_id instance;     ///< If it is a chunk: the instance of yours that it belongs to,
    const sunder_material *material; ///< and its material, which lives as long as that.
    sunder_character_id character;   ///< If it is a hit box or a limb,
    uint32_t bone;                   ///< and which; otherwise SUNDER_NONE.
} sunder_penetration;

typedef struct sunder_shot_info {
    const sunder_penetration *penetrations; ///< In order.
    uint32_t penetration_count;
    sunder_dvec3 end;  ///< Where it stopped, or `to`.
    double exit_speed; ///< There; 0 if it stopped.
} sunder_shot_info;

/// Fires a bullet. It goes through what it can, holes and chips chunks, and pushes what is loose. It does a
/// character no harm: that is yours to give.
SUNDER_API sunder_result sunder_world_bullet(sunder_context *context, sunder_world *world,
                                             const sunder_shot *shot);

/// What the last bullet did. It lives as long as the world; its list is valid until the next bullet or step.
SUNDER_API const sunder_shot_info *sunder_world_get_shot_info(const sunder_world *world);

/// Sets off `charge` kilograms of TNT, from a gram to a million. It breaks what its pressure can, and throws
/// debris, ragdolls and the game's dynamic bodies. What stands between shields. An animated character that it
/// would throw at `impact_speed` or more is among the next step's collisions.
SUNDER_API sunder_result sunder_world_explode(sunder_context *context, sunder_world *world,
                                              sunder_dvec3 centre, double charge, uint64_t tag);

#endif
