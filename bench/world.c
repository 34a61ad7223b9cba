// Times a world against one jointed body for each chunk, and Sunder's part of the steps of a collapse.
#include "measure.h"
#include "shared/backends.h"
#include "shared/common.h"
#include "shared/shapes.h"

#define STEP (1.0f / 60)
#define CALL(physics, function, ...) (physics)->function((physics)->self, __VA_ARGS__)

enum {
    RUNS = 3,
    HIT_STEPS = 300,
    PEBBLES = 12,
    STEPS_BETWEEN_PEBBLES = 5,
    COLLAPSE_STEPS = 360,
    IDLE_INSTANCES = 1000
};

// The engine's own step is timed apart. All else counts as Sunder's, the backend's other calls too.
static struct {
    void (*step)(void *self, float seconds);
    double milliseconds;
} engine;

static void timed_step(void *self, float seconds)
{
    double start = now_ms();
    engine.step(self, seconds);
    engine.milliseconds = now_ms() - start;
}

typedef struct bench_world {
    sunder_physics *physics;
    sunder_world *world;
} bench_world;

static sunder_body_id add_prop(sunder_context *context, bench_world *scene,
                               const sunder_shape_desc *shape_desc, sunder_prop_desc desc)
{
    sunder_prop_id id = 0;
    desc.shape = shape_desc;
    must(context, sunder_world_add_prop(context, scene->world, &desc, &id));
    return sunder_world_get_prop(scene->world, id, NULL);
}

static bench_world create_bench_world(sunder_context *context, const char *backend, sunder_body_id *ground)
{
    bench_world scene = {0};
    must(context, create_physics(context, backend, NULL, &scene.physics));
    sunder_physics timed = *scene.physics;
    engine.step = timed.step;
    timed.step = timed_step;
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = &timed;
    must(context, sunder_world_create(context, &desc, &scene.world));
    sunder_prop_desc floor = sunder_prop_desc_default();
    floor.motion = SUNDER_MOTION_STATIC;
    floor.transform.position.y = -5;
    *ground = add_prop(context, &scene, &(sunder_shape_desc){SUNDER_SHAPE_BOX, .half_extents = {200, 5, 200}},
                       floor);
    return scene;
}

static void destroy_bench_world(bench_world *scene)
{
    sunder_world_destroy(scene->world);
    scene->physics->destroy(scene->physics->self);
}

static sunder_breakable *make_wall(sunder_context *context, uint32_t chunks)
{
    shape model = {0};
    shape_add_box(&model, (sunder_vec3){-4, 0, -0.15f}, (sunder_vec3){4, 4, 0.15f});
    return fracture_anchored(context, &model, chunks);
}

static void add_instances(sunder_context *context, bench_world *scene, const sunder_breakable *breakable,
                          uint32_t count, double z)
{
    sunder_asset_desc asset = sunder_asset_desc_default();
    sunder_instance_desc desc = sunder_instance_desc_default();
    asset.breakable = breakable;
    must(context, sunder_world_add_asset(context, scene->world, &asset, &desc.asset));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 20;
        desc.transform.position = (dvec3){count > 1 ? 9.0 * (i % 20) - 90 : 0, 0, z + 2.0 * row};
        must(context, sunder_world_add_instance(context, scene->world, &desc, NULL));
    }
}

typedef LIST(sunder_joint_id) joint_list;

// Joined bodies do not collide with each other, which spares the baseline most of its contacts.
static void add_jointed(sunder_physics *physics, const sunder_breakable *wall, sunder_body_id ground,
                        joint_list *joints)
{
    const sunder_breakable_info *info = sunder_breakable_get_info(wall);
    sunder_body_id *bodies = xcalloc(info->chunk_count, sizeof *bodies);
    for (uint32_t i = 0; i < info->chunk_count; i++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(wall, i);
        const sunder_collider *hull = sunder_breakable_get_collider(wall, chunk->first_collider);
        sunder_shape_desc shape_desc = {SUNDER_SHAPE_HULL, .points = hull->vertices,
                                        .point_count = hull->vertex_count};
        sunder_body_desc desc = sunder_body_desc_default();
        desc.motion = SUNDER_MOTION_DYNAMIC;
        desc.children =
            &(sunder_child){CALL(physics, create_shape, &shape_desc), {0, 0, 0}, {0, 0, 0, 1}, 1, i};
        desc.child_count = 1;
        desc.mass.mass = (float)chunk->mass;
        desc.mass.inertia =
            (sunder_vec3){(float)chunk->inertia.xx, (float)chunk->inertia.yy, (float)chunk->inertia.zz};
        desc.state.position = chunk->centre;
        desc.channel = SUNDER_CHANNEL_STRUCTURE;
        desc.ignores =
            SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_STRUCTURE) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_WORLD);
        bodies[i] = CALL(physics, create_body, &desc);
    }
    for (uint32_t i = 0; i < info->bond_count; i++) {
        const sunder_bond *bond = sunder_breakable_get_bond(wall, i);
        sunder_joint_desc desc = sunder_joint_desc_default();
        for (int side = 0; side < 2; side++) {
            uint32_t chunk = side ? bond->b : bond->a;
            dvec3 arm = add_scaled(bond->centroid,
                                   chunk == SUNDER_GROUND ? (dvec3){0, -5, 0}
                                                          : sunder_breakable_get_chunk(wall, chunk)->centre,
                                   -1);
            desc.bodies[side] = chunk == SUNDER_GROUND ? ground : bodies[chunk];
            desc.positions[side] = (sunder_vec3){(float)arm.x, (float)arm.y, (float)arm.z};
        }
        APPEND(*joints, CALL(physics, create_joint, &desc));
    }
    free(bodies);
}

// Pebbles of 0.2 kg hit the wall at 20 m/s, twelve a second. Returns the mean step.
static double time_hits(sunder_context *context, const char *backend, const sunder_breakable *wall,
                        bool jointed)
{
    sunder_body_id ground, pebbles[PEBBLES];
    bench_world scene = create_bench_world(context, backend, &ground);
    joint_list joints = {0};
    if (jointed)
        add_jointed(scene.physics, wall, ground, &joints);
    else
        add_instances(context, &scene, wall, 1, 0);
    for (int i = 0; i < PEBBLES; i++) {
        sunder_prop_desc pebble = sunder_prop_desc_default();
        pebble.mass = 0.2;
        pebble.transform.position = (dvec3){i, 0.05, 20};
        pebbles[i] = add_prop(context, &scene, &(sunder_shape_desc){.radius = 0.04f}, pebble);
    }
    double start = now_ms();
    for (int step = 0; step < HIT_STEPS; step++) {
        int shot = step / STEPS_BETWEEN_PEBBLES;
        sunder_body_state thrown = {.rotation.w = 1, .velocity.z = -20, .awake = true};
        thrown.position = (sunder_dvec3){shot * 37 % 70 / 10.0 - 3.5, 0.5 + shot * 13 % 30 / 10.0, 2};
        if (step % STEPS_BETWEEN_PEBBLES == 0)
            CALL(scene.physics, set_state, pebbles[shot % PEBBLES], &thrown);
        if (jointed)
            CALL(scene.physics, step, STEP);
        else
            must(context, sunder_world_step(context, scene.world));
    }
    double mean = (now_ms() - start) / HIT_STEPS;
    for (uint32_t i = 0; i < joints.count; i++)
        CALL(scene.physics, destroy_joint, joints.items[i]);
    free(joints.items);
    destroy_bench_world(&scene);
    return mean;
}

void bench_joints(sunder_context *context)
{
    print_heading("A wall of 500 chunks under small hits, beside fixed joints",
                  "Backend | Joints, ms a step | Sunder, ms | Faster");
    sunder_breakable *wall = make_wall(context, 500);
    for (uint32_t i = 0; get_backend_name(i); i++) {
        double times[2][RUNS];
        for (int run = 0; run < 2 * RUNS; run++)
            times[run % 2][run / 2] = time_hits(context, get_backend_name(i), wall, run % 2);
        double ours = quantile(times[0], RUNS, 0.5), theirs = quantile(times[1], RUNS, 0.5);
        printf("| %s | %.2f | %.3f |", get_backend_name(i), theirs, ours);
        print_ratio(theirs / ours, 20, 0);
        puts("");
    }
    sunder_breakable_destroy(wall);
}

static double timed_world_step(sunder_context *context, sunder_world *world)
{
    double start = now_ms();
    must(context, sunder_world_step(context, world));
    return now_ms() - start;
}

// Takes up the ids of the idle instances, so that the engine solves both collapses in the same order.
static void add_placeholder_bodies(sunder_physics *physics)
{
    sunder_shape_desc shape_desc = {.radius = 1};
    sunder_body_desc desc = sunder_body_desc_default();
    desc.children = &(sunder_child){CALL(physics, create_shape, &shape_desc), {0, 0, 0}, {0, 0, 0, 1}, 1, 0};
    desc.child_count = 1;
    desc.state.position.y = -100;
    for (int i = 0; i < IDLE_INSTANCES; i++)
        CALL(physics, park_body, CALL(physics, create_body, &desc));
}

// Two worlds take their steps in turn, one of them with IDLE_INSTANCES untouched walls as well.
static void time_collapse(sunder_context *context, const char *backend, const sunder_breakable *building,
                          const sunder_breakable *wall)
{
    bench_world scenes[2];
    double total = 0, sunder_total = 0, worst = 0, sunder_worst = 0, ratios[COLLAPSE_STEPS];
    uint32_t most_awake = 0;
    bool same = true;
    for (int crowded = 0; crowded < 2; crowded++) {
        sunder_body_id ground;
        scenes[crowded] = create_bench_world(context, backend, &ground);
        add_instances(context, &scenes[crowded], building, 1, 0);
        if (crowded)
            add_instances(context, &scenes[crowded], wall, IDLE_INSTANCES, 60);
        else
            add_placeholder_bodies(scenes[crowded].physics);
        for (int i = 0; i < 6; i++)
            must(context, sunder_world_blast(context, scenes[crowded].world,
                                             (dvec3){4.0 * (i % 3), 1.3, i < 3 ? 2 : 6}, 2.9, 8, 0));
    }
    for (int step = 0; step < COLLAPSE_STEPS; step++) {
        double with_idle = step % 2 ? timed_world_step(context, scenes[1].world) : 0,
               alone = timed_world_step(context, scenes[0].world);
        sunder_total += alone - engine.milliseconds;
        sunder_worst = fmax(sunder_worst, alone - engine.milliseconds);
        worst = fmax(worst, alone);
        total += alone;
        ratios[step] = (step % 2 ? with_idle : timed_world_step(context, scenes[1].world)) / alone;
        uint32_t awake = sunder_world_get_info(scenes[0].world)->awake_count;
        most_awake = awake > most_awake ? awake : most_awake;
        same &= awake == sunder_world_get_info(scenes[1].world)->awake_count;
    }
    double percent = 100 * sunder_total / total, added = 100 * (quantile(ratios, COLLAPSE_STEPS, 0.5) - 1);
    printf("| %s | %u | %.1f | %.1f | %.2f | %.1f | %.1f%%%s | %.1f%%%s%s |\n", backend, most_awake,
           total / COLLAPSE_STEPS, worst, sunder_total / COLLAPSE_STEPS, sunder_worst, percent,
           percent > 20 ? " (misses 20%)" : "", added, added >= 1 ? " (misses 1%)" : "",
           same ? "" : ", in a collapse that went otherwise");
    destroy_bench_world(&scenes[0]);
    destroy_bench_world(&scenes[1]);
}

void bench_collapse(sunder_context *context)
{
    print_heading(
        "A building of 2,000 chunks collapses",
        "Backend | Most awake | Step, ms | Worst | Sunder's own, ms | Worst | Share | 1,000 untouched add");
    shape model = {0};
    shape_add_building(&model, 4);
    sunder_breakable *building = fracture_anchored(context, &model, 2000), *wall = make_wall(context, 100);
    for (uint32_t i = 0; get_backend_name(i); i++)
        time_collapse(context, get_backend_name(i), building, wall);
    sunder_breakable_destroy(building);
    sunder_breakable_destroy(wall);
}
