/// Bullets and explosions in a world. docs/weapons.md gives their laws.
///
/// What they break comes apart in the next step. Past the world's `max_splits`, or without memory for a
/// split, a chunk much larger than its hole is only weakened. Both fail in a world that follows a log.
#ifndef SUNDER_WEAPONS_H
#define SUNDER_WEAPONS_H

#include "world.h"

/// A bullet and its path, in world space.
typedef struct sunder_shot {
    uint32_t ignores;      ///< SUNDER_CHANNEL_BIT flags of the channels that it passes through untouched.
    sunder_dvec3 from, to; ///< It flies straight, and no further.
    double mass, speed;    ///< From 1e-6 to 1e4 kg; and at `from`, up to 1e4 m/s.
    double calibre;        ///< Its diameter, from 1e-4 to 1 m.
    double expansion; ///< How many times as wide it becomes when it hits: 1 if it is hard, and 1.5 for lead.
    sunder_body_id ignored_body;           ///< Such as the shooter's own, or 0.
    sunder_character_id ignored_character; ///< Likewise.
    uint64_t tag;                          ///< For the events of what it hits and breaks.
    bool leaves_no_wound;                  ///< Otherwise each character that it hits lists one for a shader.
} sunder_shot;

/// The "rifle" preset. It needs `from` and `to`.
SUNDER_API sunder_shot sunder_shot_default(void);

/// Sets a shot's mass, speed, calibre and expansion to those of "pistol" (9 mm), "rifle" (5.56 mm) or "heavy"
/// (12.7 mm), and keeps its other fields. Fails with SUNDER_INVALID_ARGUMENT for any other name.
SUNDER_API sunder_result sunder_shot_preset(sunder_context *context, const char *name, sunder_shot *shot);

/// The name of a preset, as a static string; NULL past the last one.
SUNDER_API const char *sunder_shot_preset_name(uint32_t index);

/// A bullet's path through one material of one object.
typedef struct sunder_penetration {
    sunder_dvec3 entry, exit;              ///< If it stopped inside, `exit` is where.
    sunder_vec3 entry_normal, exit_normal; ///< Out of the surface. The latter is zero if it stopped.
    float entry_speed, exit_speed;
    sunder_body_id body;
    sunder_instance_id instance;     ///< For a chunk, the instance that you added; otherwise 0.
    const sunder_material *material; ///< A chunk's, or NULL. It lives as long as the instance.
    sunder_character_id character;   ///< 0 unless it is a hit box or a limb.
    uint32_t bone;                   ///< That one's bone; otherwise SUNDER_NONE.
} sunder_penetration;

/// The outcome of a shot.
typedef struct sunder_shot_info {
    const sunder_penetration *penetrations; ///< In order.
    uint32_t penetration_count;
    sunder_dvec3 end;  ///< Where it stopped, or `to`.
    double exit_speed; ///< There; 0 if it stopped.
} sunder_shot_info;

/// Fires a bullet, which takes no time to fly. It penetrates what it can, holes and chips chunks, and pushes
/// loose bodies. It takes no health from characters: read sunder_world_get_shot_info(), and do that yourself.
/// Fails with SUNDER_INVALID_ARGUMENT if a value is out of range, or `from` equals `to`.
SUNDER_API sunder_result sunder_world_bullet(sunder_context *context, sunder_world *world,
                                             const sunder_shot *shot);

/// What the last bullet did. It lives as long as the world; its list lasts until the next bullet or step.
SUNDER_API const sunder_shot_info *sunder_world_get_shot_info(const sunder_world *world);

/// Detonates `charge` kilograms of TNT. It breaks what its blast wave can, and throws debris, ragdolls and
/// the game's dynamic bodies. Obstacles shield what is behind them. An animated character that it would throw
/// at `impact_speed` or more is among the next step's collisions, and lists wounds for a shader. Fails with
/// SUNDER_INVALID_ARGUMENT unless `centre` is finite and `charge` is from 0.001 to 1,000,000.
SUNDER_API sunder_result sunder_world_explode(sunder_context *context, sunder_world *world,
                                              sunder_dvec3 centre, double charge, uint64_t tag);

#endif
