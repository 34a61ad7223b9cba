// Which nodes of a scene are lower levels of detail, collision proxies or hidden.
#include "structure_fixture.h"

#include "base/random.h"

enum {
    USED = SUNDER_OMISSION_NONE,
    LOD = SUNDER_OMISSION_LOD,
    PROXY = SUNDER_OMISSION_PROXY,
    HIDDEN = SUNDER_OMISSION_HIDDEN,
    MAX_NODES = 12
};

typedef struct expectation {
    sunder_scene_node node;
    uint32_t omission;
} expectation;

static sunder_scene_node mesh_in(const char *name, uint32_t parent, dvec3 min, dvec3 max)
{
    return (sunder_scene_node){name, parent, USED, true, true, {min, max}};
}

// A unit cube at `x`.
static sunder_scene_node cube(const char *name, uint32_t parent, double x)
{
    return mesh_in(name, parent, D(x, 0, 0), D(x + 1, 1, 1));
}

static sunder_scene_node group(const char *name, uint32_t parent)
{
    return (sunder_scene_node){name, .parent = parent};
}

static sunder_scene_node without_material(sunder_scene_node node)
{
    node.has_material = false;
    return node;
}

static sunder_scene_node hidden(sunder_scene_node node)
{
    node.omission = HIDDEN;
    return node;
}

static void check_scene(const expectation *expected, uint32_t count)
{
    sunder_scene_node nodes[MAX_NODES] = {{0}};
    uint32_t omissions[MAX_NODES];
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = expected[i].node;
    assert_ok(sunder_find_omissions(test.context, nodes, count, omissions));
    for (uint32_t i = 0; i < count; i++)
        if (omissions[i] != expected[i].omission)
            fail_msg("\"%s\" has the omission %u", nodes[i].name, omissions[i]);
}

#define CHECK_SCENE(...) check_scene((expectation[]){__VA_ARGS__}, COUNT_OF(((expectation[]){__VA_ARGS__})))

TEST(every_usual_spelling_of_a_lower_level_gives_way_to_the_first)
{
    static const char *const PAIRS[][2] = {{"Rock_LOD0", "Rock_LOD1"},
                                           {"rock.lod0", "rock.lod2"},
                                           {"RockLOD0", "RockLOD1"},
                                           {"RockLod00", "RockLod01"},
                                           {"Rock LOD 0", "Rock LOD 1"},
                                           {"LOD0_Rock", "LOD1_Rock"},
                                           {"LOD_0", "LOD_1"},
                                           {"Rock", "rock-lod1"},
                                           {"Rock_LOD1", "Rock_LOD10"},
                                           {"Rock_LOD0.001", "Rock_LOD1.001"},
                                           {"kit:Rock_LOD0_mesh", "kit:Rock_LOD3_mesh"},
                                           {"\xe5\xb2\xa9LOD0", "\xe5\xb2\xa9LOD1"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        CHECK_SCENE({cube(PAIRS[i][1], NONE, 5), LOD}, {cube(PAIRS[i][0], NONE, 0), USED});
}

TEST(names_that_only_resemble_a_convention_are_used)
{
    static const char *const NAMES[] = {"Clod_1",
                                        "CLOD1",
                                        "Explod1",
                                        "Rock_LOD.001",
                                        "Lodge1",
                                        "Rock_protocol",
                                        "Rock_colour",
                                        "Rock_col_1",
                                        "Column",
                                        "Collar",
                                        "Cusp_01",
                                        "USP_Slide",
                                        "Hadron_Collider",
                                        "Collision_Barrier",
                                        "Rock2_LOD1",
                                        "",
                                        NULL};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        CHECK_SCENE({cube("Rock", NONE, 0), USED}, {cube(NAMES[i], NONE, 5), USED});
}

TEST(every_usual_name_of_a_proxy_gives_way_to_its_mesh)
{
    static const char *const NAMES[] = {
        "UCX_Rock",      "UCX_Other_00", "UBX_Rock_01",       "USP_Rock",          "USP_Ball_01",
        "UCP_Rock",      "kit:ucx_rock", "Wall-colonly",      "Wall_ConvColOnly2", "Wall-colonly.001",
        "Level-navmesh", "RockCollider", "Rock_collision_02", "Rock_CollisionMesh"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        CHECK_SCENE({cube(NAMES[i], NONE, 5), PROXY}, {cube("Rock", NONE, 0), USED});
        CHECK_SCENE({cube("Rock_LOD0", NONE, 0), USED}, {cube(NAMES[i], 0, 5), PROXY});
        CHECK_SCENE({cube(NAMES[i], NONE, 0), USED});
    }
}

TEST(col_is_a_proxy_in_its_meshs_place_or_without_a_material_and_otherwise_a_column)
{
    static const char *const NAMES[] = {"Rock-col", "Rock_COL", "Rock-convcol", "COL_Rock"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        CHECK_SCENE({cube(NAMES[i], NONE, 0), PROXY}, {cube("Rock", NONE, 0), USED});
        CHECK_SCENE({without_material(cube(NAMES[i], NONE, 5)), PROXY}, {cube("Rock", NONE, 0), USED});
        CHECK_SCENE({cube("Rock_LOD0", NONE, 0), USED}, {cube(NAMES[i], 0, 0), PROXY});
        CHECK_SCENE({cube(NAMES[i], NONE, 5), USED}, {cube("Rock", NONE, 0), USED});
        CHECK_SCENE({cube(NAMES[i], NONE, 0), USED});
    }
}

TEST(a_mesh_that_godot_draws_and_collides_with_is_used)
{
    CHECK_SCENE({cube("Wall-col", NONE, 0), USED}, {cube("Trim", NONE, 0), USED});
    CHECK_SCENE({cube("Rock_LOD0-col", NONE, 0), USED}, {cube("Rock_LOD1", NONE, 0), LOD});
    CHECK_SCENE({group("Wall", NONE), USED}, {cube("Wall-col", 0, 0), USED}, {cube("Door", 0, 5), USED});
    CHECK_SCENE({without_material(cube("Shell-col", NONE, 0)), PROXY}, {cube("Trim", NONE, 0), USED});
}

TEST(a_level_without_a_finer_one_is_used)
{
    sunder_scene_node ground = mesh_in("Ground_LOD0", NONE, D(-50, -1, -50), D(50, 0, 50));
    CHECK_SCENE({ground, USED}, {cube("Rock_LOD0", NONE, 0), USED}, {cube("Bush_LOD0", NONE, 10), USED},
                {cube("Tree_LOD1", NONE, 5), USED}, {cube("Tree_LOD2", NONE, 5), LOD},
                {mesh_in("Roof_LOD1", NONE, D(0, 1, 0), D(1, 1.3, 1)), USED});
    CHECK_SCENE({group("Rock", NONE), USED}, {cube("Rock_LOD1", 0, 0), USED}, {cube("Rock_LOD2", 0, 0), LOD},
                {cube("Moss", 0, 0), USED});
}

TEST(a_level_gives_way_to_finer_meshes_of_other_names_in_its_place)
{
    CHECK_SCENE({mesh_in("Ground_LOD0", NONE, D(-50, -1, -50), D(50, 0, 50)), USED},
                {mesh_in("Trunk_LOD0", NONE, D(-0.2, 0, -0.2), D(0.2, 3, 0.2)), USED},
                {mesh_in("Leaves_LOD0", NONE, D(-2, 2, -2), D(2, 6, 2)), USED},
                {mesh_in("Billboard_LOD3", NONE, D(-2, 0, 0), D(2, 6, 0)), LOD});
}

TEST(a_group_takes_its_meshes_with_it_and_a_proxy_mesh_does_not)
{
    CHECK_SCENE({group("LOD0", NONE), USED}, {cube("Body", 0, 0), USED}, {group("LOD1", NONE), LOD},
                {cube("Body", 2, 5), LOD}, {group("UCX_Body", NONE), PROXY}, {cube(NULL, 4, 0), PROXY},
                {cube("Door-colonly", NONE, 0), PROXY}, {cube("Handle", 6, 0), USED},
                {hidden(group("Spares", NONE)), HIDDEN}, {cube("Wheel", 8, 0), HIDDEN},
                {cube("Lamp-noimp", NONE, 0), HIDDEN});
}

TEST(a_hidden_model_is_used_before_its_proxy)
{
    CHECK_SCENE({hidden(cube("Rock", NONE, 0)), USED}, {cube("UCX_Rock", NONE, 0), PROXY});
    CHECK_SCENE({hidden(cube("Rock_LOD0", NONE, 0)), USED}, {hidden(cube("Rock_LOD1", NONE, 0)), LOD});
}

static uint32_t random_below(random_stream *rng, uint32_t limit)
{
    return (uint32_t)(random_bits(rng) % limit);
}

TEST(any_scene_keeps_a_mesh)
{
    static const char *const NAMES[] = {"A",     "A_LOD0", "A_LOD1",    "B_LOD2",  "LOD1",
                                        "UCX_A", "A-col",  "Collision", "A-noimp", NULL};
    random_stream rng = {7};
    for (int round = 0; round < 2000; round++) {
        sunder_scene_node nodes[MAX_NODES];
        uint32_t omissions[MAX_NODES], count = 1 + (uint32_t)round % MAX_NODES, used = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t parent = random_below(&rng, i + 1);
            const char *name = NAMES[random_below(&rng, COUNT_OF(NAMES))];
            nodes[i] = cube(name, parent < i ? parent : NONE, random_unit(&rng));
            nodes[i].has_mesh = i + 1 == count || random_below(&rng, 3);
            nodes[i].omission = random_below(&rng, 4) ? USED : random_below(&rng, HIDDEN + 1);
        }
        assert_ok(sunder_find_omissions(test.context, nodes, count, omissions));
        for (uint32_t i = 0; i < count; i++)
            used += nodes[i].has_mesh && omissions[i] == USED;
        assert_true(used > 0);
    }
}

TEST(a_parent_must_come_before_its_child)
{
    sunder_scene_node node = sunder_scene_node_default();
    uint32_t omission;
    assert_ok(sunder_find_omissions(test.context, NULL, 0, NULL));
    node.parent = 0;
    assert_refused(sunder_find_omissions(test.context, &node, 1, &omission), SUNDER_INVALID_ARGUMENT,
                   "parent");
}

RUN_TESTS(set_up, tear_down)
