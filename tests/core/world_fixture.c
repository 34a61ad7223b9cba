// Creates a world, adds breakables and props to it, and steps it.
#include "world_fixture.h"

#include "part_fixture.h"
#include "shared/backends.h"

// The largest gap or overlap between a chunk and its support, in metres.
#define SLACK 0.03

struct world_fixture world_test;

int set_up_world(void **state)
{
    world_test = (struct world_fixture){.backend = world_test.backend,
                                        .desc = sunder_world_desc_default(),
                                        .asset_desc = sunder_asset_desc_default(),
                                        .instance_desc = sunder_instance_desc_default()};
    return set_up_parts(state);
}

int tear_down_world(void **state)
{
    sunder_world_destroy(world_test.world);
    if (world_test.physics)
        world_test.physics->destroy(world_test.physics->self);
    for (uint32_t i = 0; i < world_test.breakable_count; i++)
        sunder_breakable_destroy(world_test.breakables[i]);
    return tear_down_parts(state);
}

int run_on_each_backend(CMFixtureFunction before, CMFixtureFunction after)
{
    int failures = 0;
    for (uint32_t i = 0; (world_test.backend = get_backend_name(i)); i++) {
        print_message("On %s:\n", world_test.backend);
        failures += run_all_tests(world_test.backend, before, after);
        // The engines have their own allocators, so a second backend would fail the same allocations.
        if (getenv("SUNDER_OOM"))
            break;
    }
    return failures;
}

void create_world(void)
{
    assert_ok(create_physics(test.context, world_test.backend, NULL, &world_test.physics));
    world_test.desc.physics = world_test.physics;
    assert_ok(sunder_world_create(test.context, &world_test.desc, &world_test.world));
    world_test.info = sunder_world_get_info(world_test.world);
    add_prop(SUNDER_MOTION_STATIC, D(100, 0.5, 100), D(0, -0.5, 0), D(0, 0, 0), 1);
}

void add_asset(dvec3 min, dvec3 max, uint32_t chunks, uint32_t anchors, const char *material)
{
    shape_free(&test.model);
    shape_add_box(&test.model, to_vec3(min), to_vec3(max));
    add_model_asset(chunks, anchors, material);
}

void add_model_asset(uint32_t chunks, uint32_t anchors, const char *material)
{
    sunder_mesh mesh = shape_mesh(&test.model);
    sunder_material preset = sunder_material_default();
    assert_ok(sunder_material_preset(test.context, material, &preset));
    test.desc.chunk_count = chunks;
    test.desc.anchors = anchors;
    test.desc.materials = &preset;
    test.desc.material_count = 1;
    assert_ok(sunder_fracture(test.context, &mesh, 1, &test.desc,
                              &world_test.breakables[world_test.breakable_count]));
    world_test.asset_desc.breakable = world_test.breakable =
        world_test.breakables[world_test.breakable_count++];
    world_test.asset_desc.meshes = &mesh;
    world_test.asset_desc.mesh_count = 1;
    assert_ok(sunder_world_add_asset(test.context, world_test.world, &world_test.asset_desc,
                                     &world_test.instance_desc.asset));
    world_test.asset_desc.meshes = NULL;
    test.desc.materials = NULL;
}

void add_instance(void)
{
    assert_ok(sunder_world_add_instance(test.context, world_test.world, &world_test.instance_desc,
                                        &world_test.instance));
}

void add_wall(uint32_t chunks, const char *material)
{
    create_world();
    add_asset(D(-2, 0, -0.15), D(2, 3, 0.15), chunks, SUNDER_ANCHOR_BOTTOM, material);
    add_instance();
}

sunder_prop_id add_prop(uint32_t motion, dvec3 half, dvec3 at, dvec3 velocity, double mass)
{
    sunder_shape_desc shape_desc = {half.y > 0 ? SUNDER_SHAPE_BOX : SUNDER_SHAPE_SPHERE, (float)half.x,
                                    to_vec3(half), NULL, 0};
    sunder_prop_desc desc = sunder_prop_desc_default();
    desc.shape = &shape_desc;
    desc.motion = motion;
    desc.transform.position = at;
    desc.velocity = velocity;
    desc.mass = mass;
    desc.tag = 42;
    sunder_prop_id prop = 0;
    assert_ok(sunder_world_add_prop(test.context, world_test.world, &desc, &prop));
    return prop;
}

sunder_body_state prop_state(sunder_prop_id prop)
{
    sunder_body_state state = {0};
    assert_true(PHYSICS(get_state, sunder_world_get_prop(world_test.world, prop, NULL), &state));
    return state;
}

void run_steps(int count)
{
    while (count-- > 0) {
        if (world_test.step_engine)
            world_test.step_engine();
        assert_ok(sunder_world_step(test.context, world_test.world));
        for (uint32_t i = 0; i < world_test.info->event_count; i++) {
            world_test.broken_bonds += world_test.info->events[i].kind == SUNDER_EVENT_BOND_BROKEN;
            world_test.freed_mass += world_test.info->events[i].kind == SUNDER_EVENT_ISLAND_FREED
                                         ? world_test.info->events[i].mass
                                         : 0;
        }
    }
}

double run_to_rest(double limit)
{
    int steps = 0;
    do
        run_steps(1);
    while (++steps < 60 * limit &&
           world_test.info->awake_count + world_test.info->flying_count + world_test.info->busy_count > 0);
    return steps / 60.0;
}

void blast_at(dvec3 centre, double radius, double speed)
{
    assert_ok(sunder_world_blast(test.context, world_test.world, centre, radius, speed, 7));
}

dvec3 chunk_position(uint32_t chunk)
{
    return transform_point(
        &sunder_world_get_instance(world_test.world, world_test.instance)->transforms[chunk],
        sunder_breakable_get_chunk(world_test.breakable, chunk)->centre);
}

box chunk_box(uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(world_test.breakable, index);
    const transform *at =
        &sunder_world_get_instance(world_test.world, world_test.instance)->transforms[index];
    box bounds = empty_box();
    for (uint32_t i = 0; i < chunk->collider_count; i++) {
        const sunder_collider *hull =
            sunder_breakable_get_collider(world_test.breakable, chunk->first_collider + i);
        for (uint32_t k = 0; k < hull->vertex_count; k++)
            bounds =
                box_including(bounds, transform_point(at, add(chunk->centre, to_dvec3(hull->vertices[k]))));
    }
    return bounds;
}

void assert_nothing_floats_or_sinks(void)
{
    static box boxes[1000];
    static bool held[1000];
    uint32_t count = sunder_breakable_get_info(world_test.breakable)->chunk_count;
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = chunk_box(i);
        assert_near(minimum(boxes[i].min.y, 0), 0, SLACK);
        held[i] = boxes[i].min.y < SLACK;
    }
    for (bool spread = true; spread;) {
        spread = false;
        for (uint32_t pair = 0; pair < count * count; pair++) {
            uint32_t chunk = pair / count, other = pair % count;
            if (!held[chunk] && held[other] && boxes_overlap(box_expand(boxes[chunk], SLACK), boxes[other]))
                spread = held[chunk] = true;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (!held[i])
            fail_msg("chunk %u floats at a height of %g", i, boxes[i].min.y);
}
