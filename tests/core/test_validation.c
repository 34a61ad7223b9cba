// Each field of a desc, out of its range, is refused with a message that names it.
#include "character_fixture.h"

// Sets one field to a bad value for one call, and asserts that the call is refused with `words`.
#define REFUSES(call, field, value, words)                    \
    do {                                                      \
        __typeof__(field) before = (field);                   \
        (field) = (value);                                    \
        assert_refused(call, SUNDER_INVALID_ARGUMENT, words); \
        (field) = before;                                     \
    } while (0)

#define REFUSES_BOTH(call, field, low, high, words) \
    REFUSES(call, field, low, words);               \
    REFUSES(call, field, high, words)

static sunder_result try_graph(const sunder_bond_graph_desc *desc)
{
    sunder_bond_graph *graph = NULL;
    sunder_result result = sunder_bond_graph_create(test.context, desc, &graph);
    sunder_bond_graph_destroy(graph);
    return result;
}

TEST(a_bond_graph_names_its_bad_field)
{
    build_grid(2, 1, 1, 0);
    sunder_bond_graph_desc desc = structure_test.graph_desc;
    sunder_chunk *chunk = structure_test.model.chunks;
    sunder_bond *bond = structure_test.model.bonds;
    REFUSES(try_graph(&desc), desc.chunks, NULL, "no chunks");
    REFUSES(try_graph(&desc), desc.bonds, NULL, "bonds is NULL");
    REFUSES(try_graph(&desc), desc.chunk_count, 0, "no chunks");
    REFUSES(try_graph(&desc), desc.chunk_count, UINT32_MAX, "at most");
    REFUSES(try_graph(&desc), desc.bond_count, UINT32_MAX, "at most");
    REFUSES(try_graph(&desc), desc.chunk_stride, 4, "chunk_stride");
    REFUSES(try_graph(&desc), desc.bond_stride, 4, "bond_stride");
    REFUSES(try_graph(&desc), desc.gravity.y, NAN, "gravity");
    REFUSES_BOTH(try_graph(&desc), desc.safety_factor, 0.5f, 1e9f, "safety_factor");
    REFUSES(try_graph(&desc), chunk->material, 9, "material");
    REFUSES(try_graph(&desc), chunk->centre.x, NAN, "centre");
    REFUSES_BOTH(try_graph(&desc), chunk->volume, -1, INFINITY, "volume");
    REFUSES_BOTH(try_graph(&desc), chunk->inertia.xx, -1, NAN, "inertia");
    REFUSES(try_graph(&desc), chunk->inertia.yy, -1, "inertia");
    REFUSES(try_graph(&desc), chunk->inertia.zz, -1, "inertia");
    REFUSES(try_graph(&desc), bond->a, 2, "2 chunks");
    REFUSES(try_graph(&desc), bond->a, bond->b, "itself");
    REFUSES_BOTH(try_graph(&desc), bond->area, 0, INFINITY, "area");
    REFUSES(try_graph(&desc), bond->outline_count, 1000, "outline_count");
    REFUSES(try_graph(&desc), bond->centroid.z, NAN, "centroid");
    REFUSES(try_graph(&desc), bond->normal.z, NAN, "normal");
    REFUSES(try_graph(&desc), bond->second_moments.xy, NAN, "second moments");
}

static sunder_result try_fracture(void)
{
    sunder_mesh mesh = shape_mesh(&test.model);
    return sunder_fracture(test.context, &mesh, 1, &test.desc, &test.breakable);
}

TEST(a_fracture_names_its_bad_field)
{
    sunder_box anchor = {D(0, 0, 0), D(1, 1, 1)};
    dvec3 impact = D(0, 0, 0);
    shape_free(&test.model);
    add_box(0, 0, 0, 1, 1, 1);
    test.desc.anchor_boxes = &anchor;
    test.desc.anchor_box_count = 1;
    test.desc.impact = &impact;
    test.desc.depth = 2;
    test.desc.sites = NULL;
    REFUSES(try_fracture(), test.desc.chunk_count, UINT32_MAX, "chunk_count");
    REFUSES(try_fracture(), test.desc.pattern, 99, "pattern");
    REFUSES_BOTH(try_fracture(), test.desc.site_count, 1, UINT32_MAX, "site_count");
    REFUSES(try_fracture(), impact.x, NAN, "impact");
    REFUSES(try_fracture(), test.desc.grain.x, NAN, "grain");
    REFUSES_BOTH(try_fracture(), test.desc.least_size, -1, INFINITY, "least_size");
    REFUSES(try_fracture(), test.desc.anchors, 1 << 20, "anchors");
    REFUSES_BOTH(try_fracture(), test.desc.anchor_depth, -1, INFINITY, "anchor_depth");
    REFUSES(try_fracture(), test.desc.anchor_boxes, NULL, "anchor_boxes is NULL");
    REFUSES_BOTH(try_fracture(), anchor.min.y, NAN, 2, "anchor_boxes[0]");
    REFUSES(try_fracture(), anchor.max.y, NAN, "anchor_boxes[0]");
    REFUSES_BOTH(try_fracture(), test.desc.depth, 0, 99, "depth");
    REFUSES(try_fracture(), test.desc.children_per_chunk, 1, "children_per_chunk");
}

static sunder_result try_world(const sunder_world_desc *desc)
{
    sunder_world *world = NULL;
    return sunder_world_create(test.context, desc, &world);
}

TEST(a_world_names_its_bad_field)
{
    // Nothing in this table is called, since each desc is refused first.
    sunder_physics table;
    memset(&table, 1, sizeof table);
    sunder_world_desc desc = sunder_world_desc_default();
    assert_refused(try_world(&desc), SUNDER_INVALID_ARGUMENT, "physics is NULL");
    desc.physics = &table;
    REFUSES_BOTH(try_world(&desc), desc.step_seconds, 0, 2, "step_seconds");
    REFUSES(try_world(&desc), desc.max_limbs, 0, "max_limbs");
    REFUSES(try_world(&desc), desc.limb_bytes, 0, "limb_bytes");
    REFUSES(try_world(&desc), desc.max_steps, 0, "max_steps");
    REFUSES(try_world(&desc), desc.impact_speed, 0, "impact_speed");
    REFUSES(try_world(&desc), desc.fade_seconds, NAN, "fade_seconds");
    REFUSES(try_world(&desc), desc.max_fall, 0, "max_fall");
    REFUSES(try_world(&desc), desc.retire_seconds, -1, "retire_seconds");
    REFUSES(try_world(&desc), desc.afterlife, 9, "afterlife");
    REFUSES(try_world(&desc), desc.log, 9, "log");
    REFUSES(try_world(&desc), desc.profile_count, 1, "profiles is NULL");
#define NEEDS(function) REFUSES(try_world(&desc), table.function, NULL, "lacks a function")
    NEEDS(gravity);
    NEEDS(create_shape);
    NEEDS(destroy_shape);
    NEEDS(create_body);
    NEEDS(destroy_body);
    NEEDS(park_body);
    NEEDS(reuse_body);
    NEEDS(edit_body);
    NEEDS(get_state);
    NEEDS(set_state);
    NEEDS(apply_impulse);
    NEEDS(ignore_pair);
    NEEDS(velocity_at);
    NEEDS(wake_in);
    NEEDS(cast_ray);
    NEEDS(take_contacts);
}

TEST(a_cloth_names_its_bad_field)
{
    sunder_part *part = tube_part();
    sunder_cloth_vertex vertices[] = {{V(0, 0, 0), 0, 0, 1}, {V(1, 0, 0), 1, 1, 1}, {V(0, 1, 0), 2, 1, 1}};
    uint32_t indices[] = {0, 1, 2};
    sunder_cloth_edge edge = {{0, 1}, 0};
    sunder_cloth_binding bindings[] = {{1, 0, 1}, {2, 0, 1}};
    sunder_cloth cloth = {0, vertices, indices, &edge, bindings, 3, 3, 1, 2, 1, 0.01f, 4, 2};
#define ADD sunder_part_add_cloth(test.context, part, &cloth)
    REFUSES(ADD, cloth.vertices, NULL, "NULL");
    REFUSES(ADD, cloth.indices, NULL, "NULL");
    REFUSES(ADD, cloth.edges, NULL, "NULL");
    REFUSES(ADD, cloth.bindings, NULL, "NULL");
    REFUSES_BOTH(ADD, cloth.index_count, 0, 2, "index_count");
    REFUSES_BOTH(ADD, cloth.iterations, 0, 65, "iterations");
    REFUSES_BOTH(ADD, cloth.substeps, 0, 17, "substeps");
    REFUSES_BOTH(ADD, cloth.damping, -1, 51, "damping");
    REFUSES_BOTH(ADD, cloth.thickness, -1, 1e4f, "thickness");
    REFUSES(ADD, vertices[1].position.x, NAN, "vertex 1");
    REFUSES(ADD, vertices[1].skin_vertex, 9999, "vertex 1");
    REFUSES(ADD, vertices[1].max_distance, -1, "vertex 1");
    REFUSES_BOTH(ADD, vertices[1].mass, 0, INFINITY, "vertex 1");
    REFUSES_BOTH(ADD, indices[2], 1, 3, "triangle 0");
    REFUSES_BOTH(ADD, edge.vertices[1], 0, 3, "edge 0");
    REFUSES_BOTH(ADD, edge.compliance, -1, INFINITY, "edge 0");
    REFUSES_BOTH(ADD, bindings[1].vertex, 0, 9999, "binding 1");
    REFUSES(ADD, bindings[1].triangle, 1, "binding 1");
    REFUSES_BOTH(ADD, bindings[1].weight, -1, 2, "binding 1");
    assert_int_equal(INFO(part)->cloth_count, 0);
    assert_ok(ADD);
}

static sunder_result try_physics_asset(const sunder_physics_asset_desc *desc)
{
    sunder_physics_asset *asset = NULL;
    sunder_result result = sunder_physics_asset_create(test.context, desc, &asset);
    sunder_physics_asset_destroy(asset);
    return result;
}

TEST(a_physics_asset_names_its_bad_field)
{
    sunder_bone_shape ball = {SUNDER_SHAPE_SPHERE, 1, .rotation = QUAT_IDENTITY};
    sunder_bone_body bodies[] = {{"root", &ball, 1, 1, 0, 0, NULL}, {"tip", &ball, 1, 1, 0, 0, NULL}};
    sunder_bone_constraint joint = {{0, 1}, .rotations = {QUAT_IDENTITY, QUAT_IDENTITY}};
    sunder_body_pair pair = {{0, 1}};
    sunder_physics_asset_desc desc = {bodies, &joint, &pair, 2, 1, 1, 30, 3};
#define CREATE_ASSET try_physics_asset(&desc)
    assert_ok(CREATE_ASSET);
    REFUSES(CREATE_ASSET, bodies[1].shapes, NULL, "no shapes");
    REFUSES(CREATE_ASSET, bodies[1].shape_count, 0, "no shapes");
    REFUSES_BOTH(CREATE_ASSET, bodies[1].mass, 0, INFINITY, "mass");
    REFUSES_BOTH(CREATE_ASSET, bodies[1].friction, -1, 1e4f, "friction");
    REFUSES_BOTH(CREATE_ASSET, bodies[1].restitution, -1, 2, "restitution");
    REFUSES(CREATE_ASSET, ball.kind, 9, "kind");
    REFUSES(CREATE_ASSET, ball.radius, 0, "size");
    REFUSES(CREATE_ASSET, ball.position.x, NAN, "position");
    REFUSES(CREATE_ASSET, ball.rotation.w, 2, "rotation");
    REFUSES_BOTH(CREATE_ASSET, joint.bodies[1], 0, 2, "constraint 0");
    REFUSES(CREATE_ASSET, joint.positions[0].x, NAN, "position");
    REFUSES(CREATE_ASSET, joint.rotations[1].w, 2, "rotation");
    REFUSES_BOTH(CREATE_ASSET, joint.lowest.y, -2, 1, "about Y");
    REFUSES(CREATE_ASSET, joint.highest.x, 4, "about X");
    REFUSES(CREATE_ASSET, pair.bodies[0], 2, "ignored pair 0");
    REFUSES(CREATE_ASSET, desc.iterations, 256, "iterations");
    REFUSES(CREATE_ASSET, desc.spin_damping, -1, "spin_damping");
}

TEST(a_bone_rule_names_its_bad_field)
{
    const sunder_part *level = character_test.desc.leader;
    sunder_limb_model limb = {.levels = &level, .level_count = 1};
    sunder_bone_rule *rule = &character_test.rules[1];
    rule->limbs = &limb;
    rule->limb_count = 1;
#define BAKE sunder_character_asset_create(test.context, &character_test.desc, &character_test.asset)
    REFUSES_BOTH(BAKE, rule->level_count, 1, 99, "levels");
    REFUSES(BAKE, rule->generated_levels, 99, "levels");
    REFUSES(BAKE, rule->mode, 9, "mode");
    REFUSES(BAKE, rule->limb_choice, 9, "limb_choice");
    REFUSES(BAKE, rule->health, 0, "health");
    REFUSES(BAKE, rule->limbs, NULL, "limbs is NULL");
    REFUSES(BAKE, rule->limb_count, 999, "limbs");
    REFUSES(BAKE, rule->severs, false, "does not sever");
    REFUSES(BAKE, rule->bone, "upper", "twice");
    REFUSES(BAKE, limb.levels, NULL, "limb 0");
    REFUSES_BOTH(BAKE, limb.level_count, 0, 99, "limb 0");
    REFUSES(BAKE, level, NULL, "limb 0");
}

RUN_TESTS(set_up_character, tear_down_character)
