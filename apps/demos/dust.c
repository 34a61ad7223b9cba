// Particles of dust, smoke and fire, spawned from the world's events as a game would. They affect nothing.
#include "demos/siege.h"

#include "demos/models/layout.h"

#define MAX_PARTICLES 220
#define WIND ((dvec3){0.7, 0.35, -0.2})
#define DRAG 2.5 // The rate, per second, at which a particle's velocity approaches the wind's.

// No dust is spawned within this many metres of a particle that is younger than this many seconds.
#define DUST_SPACING 1.5
#define DUST_SECONDS 0.6

// Returns a pseudo-random vector with components from -1 to 1.
static dvec3 random_offset(uint32_t index)
{
    return (dvec3){2 * hash01(index, 11) - 1, 2 * hash01(index, 12) - 1, 2 * hash01(index, 13) - 1};
}

static void add_particle(scene_weather *weather, particle sprite)
{
    sprite.seed = hash01(weather->particles.count, 15);
    APPEND(weather->particles, sprite);
}

void add_fireball(scene_runner *scene, dvec3 centre, dvec3 velocity, double size)
{
    for (uint32_t i = 0; i < 14; i++) {
        dvec3 offset = random_offset(scene->weather.particles.count),
              launch = add_scaled(scale(velocity, hash01(i, 14)), offset, 2.5 * size);
        dvec3 start = add_scaled(centre, offset, 0.25 * size);
        double life = 0.25 + 0.35 * hash01(i, 16);
        particle fire = {start, launch, 0.5 * size, 1.6 * size, .life = life, {2.6f, 0.27f, 0.02f}, 1};
        particle smoke = {centre,      scale(launch, 1.3),   0.6 * size, 0.5 * size,
                          .life = 3.5, {0.2f, 0.19f, 0.19f}, 0.8f};
        add_particle(&scene->weather, i % 2 ? fire : smoke);
    }
}

// Spawns snow powder near the ground and stone dust higher up, unless there is fresh dust nearby.
static void spawn_dust(scene_weather *weather, dvec3 at)
{
    for (uint32_t i = weather->particles.count; i-- > 0 && weather->particles.items[i].age < DUST_SECONDS;)
        if (length(sub(weather->particles.items[i].centre, at)) < DUST_SPACING)
            return;
    dvec3 offset = random_offset(weather->particles.count);
    particle grit = {at, offset, 0.8, 0.7, .life = 2.4, {0.42f, 0.37f, 0.32f}, 0.4f};
    particle powder = {
        at, add_scaled((dvec3){0, 2, 0}, offset, 3), 0.8, 0.9, .life = 2.6, {0.8f, 0.82f, 0.86f}, 0.5f};
    add_particle(weather, at.y < 1.2 ? powder : grit);
}

void update_dust(scene_runner *scene, double seconds)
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
    for (uint32_t i = 0; i < info->event_count && weather->particles.count < MAX_PARTICLES; i++)
        if (info->events[i].kind != SUNDER_EVENT_BOND_BROKEN &&
            info->events[i].kind != SUNDER_EVENT_DEBRIS_LANDED)
            spawn_dust(weather, info->events[i].position);
}
