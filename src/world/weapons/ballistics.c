// The rounds, and the law of their penetration.
//
// A rigid projectile of area A meets a force A (S f + N rho v^2) in a target of compressive strength f and
// density rho. It grows to that over the first two calibres (Forrestal, Altman, Cargile and Hanchak, Int. J.
// Impact Eng. 15, 1994). For concrete and masonry S is 72 over the root of f in megapascals (Li and Chen,
// Int. J. Impact Eng. 28, 2003).
#include "world/weapons/weapons.h"

#define MPA 1e6
#define BRITTLE_FACTOR 72

// N of an ogive whose sides have a radius of two calibres.
#define NOSE_FACTOR 0.156

// A material is ductile, as wood is, if it bears at least this fraction of its compressive strength in
// tension. Its own rubble does not confine it, so S is only about DUCTILE_FACTOR.
#define DUCTILE_FRACTION 0.5
#define DUCTILE_FACTOR 1.5

static const struct {
    const char *name;
    sunder_shot shot;
} ROUNDS[] = {{"pistol", {.mass = 0.008, .speed = 360, .calibre = 0.009, .expansion = 1.5}},
              {"rifle", {.mass = 0.004, .speed = 940, .calibre = 0.00556, .expansion = 1.5}},
              {"heavy", {.mass = 0.042, .speed = 890, .calibre = 0.0127, .expansion = 1.2}}};

sunder_shot sunder_shot_default(void)
{
    return ROUNDS[1].shot;
}

const char *sunder_shot_preset_name(uint32_t index)
{
    return index < COUNT_OF(ROUNDS) ? ROUNDS[index].name : NULL;
}

sunder_result sunder_shot_preset(sunder_context *context, const char *name, sunder_shot *shot)
{
    REQUIRE(context, name && shot, "sunder_shot_preset: the name or the shot is NULL");
    for (size_t i = 0; i < COUNT_OF(ROUNDS); i++) {
        if (strcmp(name, ROUNDS[i].name) == 0) {
            shot->mass = ROUNDS[i].shot.mass;
            shot->speed = ROUNDS[i].shot.speed;
            shot->calibre = ROUNDS[i].shot.calibre;
            shot->expansion = ROUNDS[i].shot.expansion;
            return SUNDER_OK;
        }
    }
    return FAIL(context, SUNDER_INVALID_ARGUMENT, "no round \"%s\"; the presets are pistol, rifle and heavy",
                name);
}

target_medium su_target_medium(const sunder_material *material, double strength)
{
    double compression = strength * material->compressive_strength;
    bool is_ductile = material->tensile_strength >= DUCTILE_FRACTION * material->compressive_strength;
    double factor = is_ductile ? DUCTILE_FACTOR : BRITTLE_FACTOR / sqrt(compression / MPA);
    return (target_medium){material->density, compression * factor, is_ductile};
}

double su_penetrate(const sunder_shot *shot, const target_medium *medium, double speed, double *depth)
{
    double width = shot->calibre * shot->expansion, drag = NOSE_FACTOR * medium->density;
    double decay = 2 * (PI / 4 * square(width)) * drag / shot->mass;
    // These two are lengths at the full force.
    double range = su_ln(1 + drag * square(speed) / medium->strength) / decay;
    double needed = *depth < 2 * width ? square(*depth) / (4 * width) : *depth - width;
    if (needed < range)
        return minimum(sqrt(maximum(su_exp(decay * (range - needed)) - 1, 0) * medium->strength / drag),
                       speed);
    *depth = range < width ? sqrt(4 * width * range) : range + width;
    return 0;
}
