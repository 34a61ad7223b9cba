// Checks each function of a physics backend against mechanics.
#include "conformance.h"

#include <math.h>
#include <stdio.h>

#define G 9.81f
#define STEP (1.0f / 60)
#define CALL(function, ...) test->physics->function(test->physics->self, __VA_ARGS__)
#define NEAR(actual, expected, tolerance) expect_near(test, #actual, __LINE__, actual, expected, tolerance)
#define EXPECT(condition) NEAR((condition) != 0, 1, 0)

typedef struct fixture {
    const sunder_backend_trial *trial;
    sunder_physics *physics;
    sunder_shape_id cube, ball; // A hull with edges of 1 m, and a sphere as wide.
    sunder_body_id ground;      // Its top is at y = 0.
    sunder_child children[3];
    const sunder_contact *contacts;
    uint32_t contact_count;
    int failures;
} fixture;

static void expect_near(fixture *test, const char *what, int line, double actual, double expected,
                        double tolerance)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    printf("  line %d: %s is %g, not %g within %g\n", line, what, actual, expected, tolerance);
    test->failures++;
}

static void run_steps(fixture *test, int steps)
{
    while (steps-- > 0) {
        if (test->physics->step)
            CALL(step, STEP);
        else
            test->trial->step(test->trial->user, STEP);
        test->contacts = CALL(take_contacts, 0, &test->contact_count);
    }
}

static sunder_body_state get_state_of(fixture *test, sunder_body_id body)
{
    sunder_body_state state = {0};
    EXPECT(CALL(get_state, body, &state));
    return state;
}

// A dynamic row of shapes along X from the frame's origin on, with the ids 10, 11 and 12, and 10 kg each.
static sunder_body_desc row_desc(fixture *test, sunder_shape_id shape, uint32_t count, double x, double y)
{
    for (uint32_t i = 0; i < count; i++)
        test->children[i] = (sunder_child){shape, {(float)i, 0, 0}, {0, 0, 0, 1}, 1, 10 + i};
    float length = (float)count, transverse_inertia = 10 * length * (length * length + 1) / 12;
    sunder_body_desc desc = sunder_body_desc_default();
    desc.motion = SUNDER_MOTION_DYNAMIC;
    desc.children = test->children;
    desc.child_count = count;
    desc.mass = (sunder_mass){10 * length,
                              {(length - 1) / 2, 0, 0},
                              {10 * length / 6, transverse_inertia, transverse_inertia},
                              {0, 0, 0, 1}};
    desc.state.position = (sunder_dvec3){x, y, 0};
    desc.channel = SUNDER_CHANNEL_PROP;
    return desc;
}

static sunder_body_id add_body(fixture *test, sunder_body_desc desc)
{
    sunder_body_id body = CALL(create_body, &desc);
    EXPECT(body);
    return body;
}

static sunder_shape_id box_shape(fixture *test, float x, float y, float z)
{
    sunder_shape_desc desc = sunder_shape_desc_default();
    desc.kind = SUNDER_SHAPE_BOX;
    desc.half_extents = (sunder_vec3){x, y, z};
    return CALL(create_shape, &desc);
}

static sunder_body_id add_static_body(fixture *test, sunder_shape_id shape, uint32_t count, double x,
                                      double y)
{
    sunder_body_desc desc = row_desc(test, shape, count, x, y);
    desc.motion = SUNDER_MOTION_STATIC;
    desc.channel = SUNDER_CHANNEL_WORLD;
    desc.reports_contacts = true;
    desc.user = test;
    return add_body(test, desc);
}

// The sum of the normals that lead into one child of a body, over the last step's contacts.
static sunder_dvec3 sum_normals_into(const fixture *test, sunder_body_id body, uint32_t child)
{
    sunder_dvec3 sum = {0, 0, 0};
    for (const sunder_contact *c = test->contacts;
         test->contact_count && c < test->contacts + test->contact_count; c++) {
        double sign = (c->bodies[1] == body && c->children[1] == child) -
                      (c->bodies[0] == body && c->children[0] == child);
        sum = (sunder_dvec3){sum.x + sign * c->normal.x, sum.y + sign * c->normal.y,
                             sum.z + sign * c->normal.z};
    }
    return sum;
}

static void bodies_fall_and_turn_about_their_centres(fixture *test)
{
    sunder_body_desc desc = row_desc(test, test->cube, 3, 0, 50);
    desc.state.velocity.x = 2;
    sunder_body_id row = add_body(test, desc);
    CALL(apply_impulse, row, (sunder_vec3){0, 0, 30}, (sunder_dvec3){2, 50, 0});
    NEAR(test->physics->gravity(test->physics->self).y, -G, 1e-6);
    NEAR(get_state_of(test, row).velocity.z, 1, 1e-4);
    NEAR(get_state_of(test, row).angular_velocity.y, -30.0 / 25, 1e-4);
    NEAR(CALL(velocity_at, row, (sunder_dvec3){0, 50, 0}).z, 1 - 1.2, 1e-4);
    run_steps(test, 60);
    sunder_body_state after = get_state_of(test, row);
    NEAR(after.position.y, 50 - G / 2, 0.1);
    NEAR(after.position.x, 3 - cos(1.2), 0.02);
    NEAR(fabsf(after.rotation.y), sin(0.6), 0.01);
}

static void every_shape_rests_at_its_size_and_sleeps(fixture *test)
{
    sunder_shape_desc capsule = sunder_shape_desc_default();
    capsule.kind = SUNDER_SHAPE_CAPSULE;
    capsule.radius = 0.5f;
    capsule.half_extents.y = 1;
    const sunder_shape_id shapes[4] = {test->cube, test->ball, box_shape(test, 1, 0.5f, 1),
                                       CALL(create_shape, &capsule)};
    sunder_body_id bodies[4];
    for (int i = 0; i < 4; i++) {
        sunder_body_desc desc = row_desc(test, shapes[i], 1, 8 * i, 1.2);
        desc.spin_damping = 4;
        test->children[0].scale = 2;
        test->children[0].rotation = (sunder_quat){0, 0, i == 3 ? sqrtf(0.5f) : 0, i == 3 ? sqrtf(0.5f) : 1};
        bodies[i] = add_body(test, desc);
    }
    run_steps(test, 240);
    for (int i = 0; i < 4; i++) {
        NEAR(get_state_of(test, bodies[i]).position.y, 1, 0.025);
        EXPECT(!get_state_of(test, bodies[i]).awake);
    }
    CALL(wake_in, &(sunder_box){{7, 0, -1}, {9, 1, 1}});
    EXPECT(get_state_of(test, bodies[1]).awake && !get_state_of(test, bodies[2]).awake);
}

static void each_contact_of_a_stack_is_reported(fixture *test)
{
    sunder_body_id shelf = add_static_body(test, test->cube, 3, 0, 5);
    for (int i = 0; i < 3; i++) {
        sunder_body_desc desc = row_desc(test, test->cube, 1, 2, 5.9 + 0.8 * i);
        test->children[0].scale = 0.8f;
        add_body(test, desc);
    }
    run_steps(test, 25);
    EXPECT(sum_normals_into(test, shelf, 12).y < -0.99);
    uint32_t levels = 0;
    for (uint32_t i = 0; i < test->contact_count; i++) {
        const sunder_contact *contact = &test->contacts[i];
        int side = contact->bodies[1] == shelf;
        levels |= 1u << lround((contact->point.y - 5.5) / 0.8);
        if (contact->bodies[side] != shelf)
            continue;
        EXPECT(contact->bodies[side] == shelf && contact->users[side] == test &&
               contact->children[!side] == 10);
        NEAR(contact->normal.y, side ? -1 : 1, 0.01);
        NEAR(contact->masses[!side] - contact->masses[side], 10, 1e-3);
        NEAR(hypot(contact->point.x - 2, contact->point.y - 5.5), 0, 0.1);
    }
    NEAR(levels, 7, 0);
}

static void friction_is_mixed_as_the_table_says(fixture *test)
{
    sunder_body_desc desc = row_desc(test, test->cube, 1, 0, 0.5);
    desc.friction = 0.125f;
    desc.state.velocity.x = 5;
    sunder_body_id slider = add_body(test, desc);
    run_steps(test, 60);
    double friction = test->physics->friction_mixing == SUNDER_FRICTION_MINIMUM ? 0.125 : 0.25;
    NEAR(get_state_of(test, slider).velocity.x, 5 - friction * G, 0.15);
}

static void a_fast_body_is_stopped_by_a_thin_wall_and_the_impact_is_reported(fixture *test)
{
    sunder_body_id wall = add_static_body(test, box_shape(test, 0.01f, 5, 5), 1, 10.3, 20);
    sunder_body_desc desc = row_desc(test, test->ball, 1, 0, 20);
    test->children[0].scale = 0.1f;
    desc.fast = true;
    desc.state.velocity.x = 200;
    sunder_body_id shot = add_body(test, desc);
    double inward = 0, speed = 0;
    for (int i = 0; i < 10; i++) {
        run_steps(test, 1);
        inward += sum_normals_into(test, wall, 10).x;
        for (uint32_t k = 0; k < test->contact_count; k++)
            speed = fmax(speed, test->contacts[k].velocities[0].x + test->contacts[k].velocities[1].x);
    }
    EXPECT(get_state_of(test, shot).position.x < 10.3);
    EXPECT(inward > 0.99);
    NEAR(speed, 200, 2);
}

static void a_compound_is_edited_in_place(fixture *test)
{
    sunder_body_id shelf = add_static_body(test, test->cube, 3, 0, 5);
    sunder_child extra = {test->cube, {5, 0, 0}, {0, 0, 0, 1}, 1, 7};
    CALL(edit_body, shelf, (uint32_t[]){10}, 1, &extra, 1, NULL);
    const uint32_t expected[6] = {SUNDER_NONE, 11, 12, SUNDER_NONE, SUNDER_NONE, 7};
    for (int x = 0; x < 6; x++) {
        sunder_ray_hit hit = {.child = SUNDER_NONE};
        bool found = CALL(cast_ray, (sunder_dvec3){x, 7, 0}, (sunder_vec3){0, -3, 0}, 0, &hit);
        NEAR(hit.child, expected[x], 0);
        EXPECT(!found || (hit.body == shelf && hit.user == test && hit.motion == SUNDER_MOTION_STATIC));
        NEAR(found ? hit.fraction * hit.normal.y : 0.5, 0.5, 0.01);
    }

    sunder_body_desc desc = row_desc(test, test->cube, 3, 0, 30);
    desc.state.angular_velocity.z = 2;
    sunder_body_id row = add_body(test, desc);
    sunder_mass rest = {10, {2, 0, 0}, {2, 2, 2}, {0, sqrtf(0.5f), 0, sqrtf(0.5f)}};
    CALL(edit_body, row, (uint32_t[]){10, 11}, 2, NULL, 0, &rest);
    sunder_body_state after = get_state_of(test, row);
    NEAR(fabs(after.position.x) + fabs(after.position.y - 30) + fabsf(after.rotation.y), 0, 1e-4);
    NEAR(after.velocity.y, 2, 1e-4);
    CALL(apply_impulse, row, (sunder_vec3){10, 0, 0}, (sunder_dvec3){2, 30, 0});
    NEAR(get_state_of(test, row).velocity.x, 1, 1e-4);
}

// A backend may keep so many children in groups.
static void a_long_compound_keeps_its_ids_through_edits(fixture *test)
{
    enum {
        COUNT = 700,
        GAP = 150
    };
    sunder_child children[COUNT];
    uint32_t removed[GAP];
    for (uint32_t i = 0; i < COUNT; i++)
        children[i] = (sunder_child){test->cube, {(float)i, 0, 0}, {0, 0, 0, 1}, 1, i};
    for (uint32_t i = 0; i < GAP; i++)
        removed[i] = 100 + i;
    sunder_body_desc desc = row_desc(test, test->cube, 1, 0, 5);
    desc.motion = SUNDER_MOTION_STATIC;
    desc.children = children;
    desc.child_count = COUNT - 1;
    sunder_body_id row = add_body(test, desc);
    CALL(edit_body, row, removed, GAP, &children[COUNT - 1], 1, NULL);
    for (uint32_t x = 0; x < COUNT; x++) {
        sunder_ray_hit hit = {.child = SUNDER_NONE};
        CALL(cast_ray, (sunder_dvec3){x, 7, 0}, (sunder_vec3){0, -3, 0}, 0, &hit);
        NEAR(hit.child, x - 100 < GAP ? SUNDER_NONE : x, 0);
    }
}

static void channels_and_ignored_pairs_let_bodies_through(fixture *test)
{
    sunder_body_id bodies[3];
    for (int i = 0; i < 3; i++) {
        sunder_body_desc desc = row_desc(test, test->cube, 1, 3 * i, 0.5);
        desc.ignores = SUNDER_CHANNEL_BIT(i == 0 ? SUNDER_CHANNEL_WORLD : SUNDER_CHANNEL_LIMB);
        bodies[i] = add_body(test, desc);
    }
    run_steps(test, 2);
    CALL(ignore_pair, bodies[1], test->ground, true);
    CALL(ignore_pair, bodies[2], test->ground, true);
    CALL(ignore_pair, bodies[2], test->ground, false);
    run_steps(test, 60);
    EXPECT(get_state_of(test, bodies[0]).position.y < -3 && get_state_of(test, bodies[1]).position.y < -3);
    NEAR(get_state_of(test, bodies[2]).position.y, 0.5, 0.025);
    sunder_ray_hit hit = {0};
    CALL(cast_ray, (sunder_dvec3){6, 3, 0}, (sunder_vec3){0, -5, 0}, SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_PROP),
         &hit);
    EXPECT(hit.body == test->ground);
}

static void a_kinematic_body_carries_what_lies_on_it(fixture *test)
{
    sunder_body_desc desc = row_desc(test, test->cube, 3, 0, 5);
    desc.motion = SUNDER_MOTION_KINEMATIC;
    sunder_body_id lift = add_body(test, desc), load = add_body(test, row_desc(test, test->cube, 1, 1, 6));
    run_steps(test, 200);
    sunder_body_state moving = get_state_of(test, lift);
    moving.velocity = (sunder_vec3){0.5f, 1, 0};
    moving.awake = true;
    CALL(set_state, lift, &moving);
    run_steps(test, 120);
    NEAR(get_state_of(test, lift).position.y, 7, 1e-3);
    NEAR(get_state_of(test, load).position.y, 8, 0.04);
    NEAR(get_state_of(test, load).velocity.x, 0.5, 0.02);
}

static void a_parked_body_is_gone_until_it_is_reused(fixture *test)
{
    sunder_body_id body = add_static_body(test, test->cube, 3, 0, 5);
    sunder_body_state state;
    sunder_ray_hit hit;
    CALL(park_body, body);
    EXPECT(!CALL(get_state, body, &state) &&
           !CALL(cast_ray, (sunder_dvec3){0, 7, 0}, (sunder_vec3){0, -3, 0}, 0, &hit));
    sunder_body_desc desc = row_desc(test, test->ball, 1, 20, 3);
    desc.state.awake = false;
    EXPECT(CALL(reuse_body, body, &desc));
    run_steps(test, 10);
    NEAR(get_state_of(test, body).position.y, 3, 1e-5);
    desc.state.awake = true;
    CALL(set_state, body, &desc.state);
    run_steps(test, 120);
    NEAR(get_state_of(test, body).position.y, 0.5, 0.025);
    CALL(destroy_body, body);
    EXPECT(!CALL(get_state, body, &state));
}

static void joints_hold_and_keep_their_limits(fixture *test)
{
    for (int hinged = 0; hinged < 2; hinged++) {
        sunder_joint_desc desc = sunder_joint_desc_default();
        desc.bodies[0] = add_static_body(test, test->cube, 1, 10 * hinged, 20);
        desc.bodies[1] = add_body(test, row_desc(test, test->cube, 2, 10 * hinged + 1, 20));
        desc.positions[0].x = 0.5f;
        desc.positions[1].x = -0.5f;
        desc.lowest.z = hinged ? -0.5f : 0;
        desc.highest.z = hinged ? 0.1f : 0;
        CALL(ignore_pair, desc.bodies[1], desc.bodies[0], true);
        sunder_joint_id joint = CALL(create_joint, &desc);
        run_steps(test, 180);
        NEAR(get_state_of(test, desc.bodies[1]).position.y, 20 - 0.5 * sin(0.5 * hinged), 0.03);
        CALL(destroy_joint, joint);
        run_steps(test, 60);
        EXPECT(get_state_of(test, desc.bodies[1]).position.y < 17);
    }
}

static void a_height_field_has_its_heights(fixture *test)
{
    if (!test->physics->create_height_field)
        return;
    float heights[8][8];
    for (int z = 0; z < 8; z++)
        for (int x = 0; x < 8; x++)
            heights[z][x] = (float)(x + 3 * z) / 10;
    add_static_body(test, CALL(create_height_field, heights[0], 8, 2), 1, 100, 5);
    sunder_ray_hit hit = {0};
    EXPECT(CALL(cast_ray, (sunder_dvec3){105, 10, 8.5}, (sunder_vec3){0, -10, 0}, 0, &hit));
    NEAR(10 - 10 * hit.fraction, 5 + (2.5 + 3 * 4.25) / 10, 0.02);
    NEAR(hit.child, 10, 0);
}

static void cloth_hangs_from_its_pins(fixture *test)
{
    if (!test->physics->create_cloth)
        return;
    // A square of 1 m with one edge pinned, which the targets lift by 0.2 m.
    static const sunder_cloth_edge EDGES[5] = {
        {{0, 1}, 0}, {{0, 2}, 0}, {{1, 2}, 0}, {{1, 3}, 0}, {{2, 3}, 0}};
    static const sunder_vec3 TARGETS[4] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}};
    for (int limited = 0; limited < 2; limited++) {
        float max_distance = limited ? 0.3f : 10;
        const float masses[4] = {1, 1, 1, 1}, max_distances[4] = {0, 0, max_distance, max_distance};
        const uint32_t indices[6] = {0, 2, 1, 1, 2, 3};
        sunder_cloth_desc desc = {.origin.y = 10,
                                  .positions = TARGETS,
                                  .masses = masses,
                                  .max_distances = max_distances,
                                  .indices = indices,
                                  .edges = EDGES,
                                  .vertex_count = 4,
                                  .index_count = 6,
                                  .edge_count = 5,
                                  .iterations = 4,
                                  .substeps = 2,
                                  .damping = 3};
        sunder_body_id cloth = CALL(create_cloth, &desc);
        sunder_vec3 positions[4];
        for (int i = 0; i < 240; i++) {
            CALL(steer_cloth, cloth, (sunder_dvec3){0, 10.2, 0}, TARGETS, false);
            run_steps(test, 1);
        }
        CALL(read_cloth, cloth, desc.origin, positions);
        NEAR(positions[0].y, 0.2, 1e-3);
        NEAR(positions[3].y,
             0.2 - (limited ? max_distance * sqrt(1 - (double)max_distance * max_distance / 4) : 1), 0.03);
        CALL(steer_cloth, cloth, (sunder_dvec3){50, 10, 0}, TARGETS, true);
        CALL(read_cloth, cloth, (sunder_dvec3){50, 10, 0}, positions);
        NEAR(positions[3].z, 1, 1e-3);
        CALL(destroy_body, cloth);
    }
}

// Without shift_origin(), a world teleports its bodies.
static void shift_bodies(fixture *test, const sunder_body_id *bodies, int count, double x)
{
    if (test->physics->shift_origin) {
        CALL(shift_origin, (sunder_dvec3){x, 0, 0});
        return;
    }
    for (int i = 0; i < count; i++) {
        sunder_body_state state = get_state_of(test, bodies[i]);
        state.position.x -= x;
        CALL(set_state, bodies[i], &state);
    }
}

static void a_shift_of_the_origin_keeps_sleep_motion_and_contacts(fixture *test)
{
    sunder_body_id bodies[4] = {test->ground};
    for (int i = 1; i < 3; i++)
        bodies[i] = add_body(test, row_desc(test, test->cube, 1, 0, i - 0.5));
    run_steps(test, 180);
    sunder_body_desc desc = row_desc(test, test->cube, 1, 0, 2.8);
    desc.state.velocity.y = -1;
    bodies[3] = add_body(test, desc);
    shift_bodies(test, bodies, 4, 300);
    NEAR(get_state_of(test, bodies[3]).velocity.y, -1, 1e-6);
    run_steps(test, 2);
    EXPECT(!get_state_of(test, bodies[1]).awake && !get_state_of(test, bodies[2]).awake);
    sunder_ray_hit hit = {0};
    EXPECT(!CALL(cast_ray, (sunder_dvec3){9, 5, 0}, (sunder_vec3){0, -9, 0}, 0, &hit));
    EXPECT(CALL(cast_ray, (sunder_dvec3){-291, 5, 0}, (sunder_vec3){0, -9, 0}, 0, &hit));
    run_steps(test, 120);
    for (int i = 1; i < 4; i++) {
        NEAR(get_state_of(test, bodies[i]).position.x, -300, 0.05);
        NEAR(get_state_of(test, bodies[i]).position.y, i - 0.5, 0.07);
    }
}

static void set_up(fixture *test)
{
    sunder_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (sunder_vec3){i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, i & 4 ? 0.5f : -0.5f};
    sunder_shape_desc desc = {SUNDER_SHAPE_HULL, 0.5f, {0, 0, 0}, corners, 8};
    test->cube = CALL(create_shape, &desc);
    desc.kind = SUNDER_SHAPE_SPHERE;
    test->ball = CALL(create_shape, &desc);
    test->ground = add_static_body(test, box_shape(test, 50, 1, 50), 1, 0, -1);
}

int sunder_check_backend(const sunder_backend_trial *trial)
{
#define NAMED(function) #function, function
    static const struct {
        const char *name;
        void (*run)(fixture *test);
    } CHECKS[] = {{NAMED(bodies_fall_and_turn_about_their_centres)},
                  {NAMED(every_shape_rests_at_its_size_and_sleeps)},
                  {NAMED(each_contact_of_a_stack_is_reported)},
                  {NAMED(friction_is_mixed_as_the_table_says)},
                  {NAMED(a_fast_body_is_stopped_by_a_thin_wall_and_the_impact_is_reported)},
                  {NAMED(a_compound_is_edited_in_place)},
                  {NAMED(a_long_compound_keeps_its_ids_through_edits)},
                  {NAMED(channels_and_ignored_pairs_let_bodies_through)},
                  {NAMED(a_kinematic_body_carries_what_lies_on_it)},
                  {NAMED(a_parked_body_is_gone_until_it_is_reused)},
                  {NAMED(joints_hold_and_keep_their_limits)},
                  {NAMED(a_shift_of_the_origin_keeps_sleep_motion_and_contacts)},
                  {NAMED(a_height_field_has_its_heights)},
                  {NAMED(cloth_hangs_from_its_pins)}};
    int failures = 0;
    for (size_t i = 0; i < sizeof CHECKS / sizeof *CHECKS; i++) {
        fixture test = {.trial = trial, .physics = trial->create(trial->user)};
        printf("%s: %s\n", test.physics->name, CHECKS[i].name);
        set_up(&test);
        CHECKS[i].run(&test);
        test.physics->destroy(test.physics->self);
        failures += test.failures;
    }
    return failures;
}
