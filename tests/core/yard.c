#include "yard.h"

#include "shared/backends.h"
#include "troupe.h"

// How far a chunk may be from what holds it, or sunk into it.
#define SLACK 0.03

struct yard yard;

int set_up_yard(void **state)
{
    yard = (struct yard){.backend = yard.backend,
                         .desc = sunder_world_desc_default(),
                         .asset = sunder_asset_desc_default(),
                         .instance = sunder_instance_desc_default()};
    return set_up_troupe(state);
}

int tear_down_yard(void **state)
{
    sunder_world_destroy(yard.world);
    if (yard.physics)
        yard.physics->destroy(yard.physics->self);
    for (uint32_t i = 0; i < yard.breakable_count; i++)
        sunder_breakable_destroy(yard.breakables[i]);
    return tear_down_troupe(state);
}

int run_on_each_backend(const struct CMUnitTest *tests, size_t count)
{
    int failures = 0;
    for (uint32_t i = 0; (yard.backend = built_backend(i)); i++) {
        print_message("On %s:\n", yard.backend);
        failures += _cmocka_run_group_tests(yard.backend, tests, count, NULL, NULL);
        // The engines have allocators of their own, so a second would starve the same paths.
        if (getenv("SUNDER_STARVE"))
            break;
    }
    return failures;
}

void open_yard(void)
{
    assert_ok(create_physics(the.context, yard.backend, NULL, &yard.physics));
    yard.desc.physics = yard.physics;
    assert_ok(sunder_world_create(the.context, &yard.desc, &yard.world));
    yard.info = sunder_world_get_info(yard.world);
    add_prop(SUNDER_MOTION_STATIC, D(100, 0.5, 100), D(0, -0.5, 0), D(0, 0, 0), 1);
}

void add_asset(dvec3 min, dvec3 max, uint32_t chunks, uint32_t anchors, const char *material)
{
    shape_free(&the.model);
    shape_add_box(&the.model, to_vec3(min), to_vec3(max));
    sunder_mesh mesh = shape_mesh(&the.model);
    sunder_material substance = sunder_material_default();
    assert_ok(sunder_material_preset(the.context, material, &substance));
    the.desc.chunk_count = chunks;
    the.desc.anchors = anchors;
    the.desc.materials = &substance;
    the.desc.material_count = 1;
    assert_ok(sunder_fracture(the.context, &mesh, 1, &the.desc, &yard.breakables[yard.breakable_count]));
    yard.asset.breakable = yard.breakable = yard.breakables[yard.breakable_count++];
    yard.asset.meshes = &mesh;
    yard.asset.mesh_count = 1;
    assert_ok(sunder_world_add_asset(the.context, yard.world, &yard.asset, &yard.instance.asset));
    yard.asset.meshes = NULL;
    the.desc.materials = NULL;
}

void add_instance(void)
{
    assert_ok(sunder_world_add_instance(the.context, yard.world, &yard.instance, &yard.wall));
}

void add_wall(uint32_t chunks, const char *material)
{
    open_yard();
    add_asset(D(-2, 0, -0.15), D(2, 3, 0.15), chunks, SUNDER_ANCHOR_BOTTOM, material);
    add_instance();
}

sunder_prop_id add_prop(uint32_t motion, dvec3 half, dvec3 at, dvec3 velocity, double mass)
{
    sunder_shape_desc form = {half.y > 0 ? SUNDER_SHAPE_BOX : SUNDER_SHAPE_SPHERE, (float)half.x,
                              to_vec3(half), NULL, 0};
    sunder_prop_desc desc = sunder_prop_desc_default();
    desc.shape = &form;
    desc.motion = motion;
    desc.transform.position = at;
    desc.velocity = velocity;
    desc.mass = mass;
    desc.tag = 42;
    sunder_prop_id prop = 0;
    assert_ok(sunder_world_add_prop(the.context, yard.world, &desc, &prop));
    return prop;
}

sunder_body_state prop_state(sunder_prop_id prop)
{
    sunder_body_state state = {0};
    assert_true(PHYSICS(get_state, sunder_world_get_prop(yard.world, prop, NULL), &state));
    return state;
}

void run_steps(int count)
{
    while (count-- > 0) {
        if (yard.step_engine)
            yard.step_engine();
        assert_ok(sunder_world_step(the.context, yard.world));
        for (uint32_t i = 0; i < yard.info->event_count; i++) {
            yard.broken += yard.info->events[i].kind == SUNDER_EVENT_BOND_BROKEN;
            yard.freed_mass +=
                yard.info->events[i].kind == SUNDER_EVENT_ISLAND_FREED ? yard.info->events[i].mass : 0;
        }
    }
}

double run_to_rest(double limit)
{
    int steps = 0;
    do
        run_steps(1);
    while (++steps < 60 * limit &&
           yard.info->awake_count + yard.info->flying_count + yard.info->busy_count > 0);
    return steps / 60.0;
}

void blast_at(dvec3 centre, double radius, double speed)
{
    assert_ok(sunder_world_blast(the.context, yard.world, centre, radius, speed, 7));
}

dvec3 chunk_place(uint32_t chunk)
{
    return transform_point(&sunder_world_get_instance(yard.world, yard.wall)->transforms[chunk],
                           sunder_breakable_get_chunk(yard.breakable, chunk)->centre);
}

box chunk_box(uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(yard.breakable, index);
    const transform *at = &sunder_world_get_instance(yard.world, yard.wall)->transforms[index];
    box bounds = empty_box();
    for (uint32_t i = 0; i < chunk->collider_count; i++) {
        const sunder_collider *hull =
            sunder_breakable_get_collider(yard.breakable, chunk->first_collider + i);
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
    uint32_t count = sunder_breakable_get_info(yard.breakable)->chunk_count;
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = chunk_box(i);
        assert_near(minimum(boxes[i].min.y, 0), 0, SLACK);
        held[i] = boxes[i].min.y < SLACK;
    }
    for (bool spread = true; spread;) {
        spread = false;
        for (uint32_t pair = 0; pair < count * count; pair++) {
            uint32_t own = pair / count, other = pair % count;
            if (!held[own] && held[other] && boxes_overlap(box_expand(boxes[own], SLACK), boxes[other]))
                spread = held[own] = true;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (!held[i])
            fail_msg("chunk %u floats at a height of %g", i, boxes[i].min.y);
}
