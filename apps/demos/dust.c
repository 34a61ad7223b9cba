// Dust, smoke and fire, as a game would raise them from the world's events. They are only for show.
#include "demos/siege.h"

#include "demos/models/layout.h"

#define MOST_PUFFS 220
#define WIND ((dvec3){0.7, 0.35, -0.2})
#define DRAG 2.5 // The share of its speed through the air that a puff loses each second.

// A break raises no dust within this many metres of a puff younger than this many seconds.
#define DUST_SPACING 1.5
#define DUST_SECONDS 0.6

static dvec3 scatter(uint32_t index)
{
    return (dvec3){2 * luck(index, 11) - 1, 2 * luck(index, 12) - 1, 2 * luck(index, 13) - 1};
}

static void add_puff(scene_weather *weather, particle made)
{
    made.seed = luck(weather->particles.count, 15);
    APPEND(weather->particles, made);
}

void add_burst(stage *scene, dvec3 centre, dvec3 velocity, double size)
{
    for (uint32_t i = 0; i < 14; i++) {
        dvec3 aside = scatter(scene->weather.particles.count),
              thrown = add_scaled(scale(velocity, luck(i, 14)), aside, 2.5 * size);
        particle fire = {add_scaled(centre, aside, 0.25 * size),
                         thrown,
                         0.5 * size,
                         1.6 * size,
                         .life = 0.25 + 0.35 * luck(i, 16),
                         {2.6f, 0.27f, 0.02f},
                         1};
        particle smoke = {centre,      scale(thrown, 1.3),   0.6 * size, 0.5 * size,
                          .life = 3.5, {0.2f, 0.19f, 0.19f}, 0.8f};
        add_puff(&scene->weather, i % 2 ? fire : smoke);
    }
}

static void raise_dust(scene_weather *weather, dvec3 at)
{
    for (uint32_t i = weather->particles.count; i-- > 0 && weather->particles.items[i].age < DUST_SECONDS;)
        if (length(sub(weather->particles.items[i].centre, at)) < DUST_SPACING)
            return;
    dvec3 aside = scatter(weather->particles.count);
    particle grit = {at, aside, 0.8, 0.7, .life = 2.4, {0.42f, 0.37f, 0.32f}, 0.4f};
    particle powder = {
        at, add_scaled((dvec3){0, 2, 0}, aside, 3), 0.8, 0.9, .life = 2.6, {0.8f, 0.82f, 0.86f}, 0.5f};
    add_puff(weather, at.y < 1.2 ? powder : grit);
}

void stir_dust(stage *scene, double seconds)
{
    scene_weather *weather = &scene->weather;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < weather->particles.count; i++) {
        particle next = weather->particles.items[i];
        next.velocity = add_scaled(WIND, sub(next.velocity, WIND), exp(-DRAG * seconds));
        next.centre = add_scaled(next.centre, next.velocity, seconds);
        next.radius += next.growth * seconds;
        next.age += seconds;
        if (next.age < next.life)
            weather->particles.items[kept++] = next;
    }
    weather->particles.count = kept;
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; i < info->event_count && weather->particles.count < MOST_PUFFS; i++)
        if (info->events[i].kind != SUNDER_EVENT_BOND_BROKEN &&
            info->events[i].kind != SUNDER_EVENT_DEBRIS_LANDED)
            raise_dust(weather, info->events[i].position);
}
