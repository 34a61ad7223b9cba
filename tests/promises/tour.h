// A program of the first release that uses every module of the core. It must never be edited: each later
// release has to build and run it as it is.
//
// Whoever includes it defines CALL(call), for a call that changes nothing if it fails, and STEP(call) for
// others.
#ifndef SUNDER_TESTS_PROMISES_TOUR_H
#define SUNDER_TESTS_PROMISES_TOUR_H

#include <sunder/sunder.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(claim) \
    ((claim) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #claim), exit(1)))

enum {
    STORED_BREAKABLE,
    STORED_STRUCTURE,
    STORED_PART,
    STORED_CHARACTER_ASSET,
    STORED_CHARACTER,
    STORED_SNOW,
    STORED_WORLD,
    STORED_LOG,
    STORED_COUNT
};

typedef struct stored {
    void *data;
    size_t size;
} stored;

typedef struct tour {
    sunder_context *context;
    sunder_result (*create_physics)(sunder_context *, const sunder_physics_desc *, sunder_physics **);
    stored files[STORED_COUNT];

    sunder_breakable *wall;
    sunder_bond_graph *graph;
    sunder_structure *structure;
    sunder_part *part;
    sunder_character_asset *asset;
    sunder_limb_pool *pool;
    sunder_character *character, *extra;
    sunder_snow *snow;
    sunder_physics *physics;
    sunder_world *world;
} tour;

#define STORE(which, size_of, save, object)                       \
    do {                                                          \
        stored *file = &own->files[which];                        \
        file->data = malloc(file->size = size_of(object));        \
        CALL(save(own->context, object, file->data, file->size)); \
    } while (0)

#define BYTES(which) own->files[which].data, own->files[which].size

// 1 m wide and high, and 0.25 m thick.
static const float CORNERS[8][3] = {{0, 0, 0},     {1, 0, 0},     {0, 1, 0},     {1, 1, 0},
                                    {0, 0, 0.25f}, {1, 0, 0.25f}, {0, 1, 0.25f}, {1, 1, 0.25f}};
static const uint16_t SIDES[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                   2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};

static sunder_mesh slab(const void *corners)
{
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = corners;
    mesh.vertex_count = 8;
    mesh.indices = SIDES;
    mesh.index_count = 36;
    mesh.index_size = 2;
    return mesh;
}

static sunder_blade level_blade(double height)
{
    sunder_blade blade = sunder_blade_default();
    blade.point =
        sunder_convert_point(SUNDER_AXES_UNREAL, SUNDER_AXES_GLTF, (sunder_dvec3){0, 0, 100 * height});
    blade.normal.y = 1;
    return blade;
}

static void make_wall(tour *own)
{
    sunder_mesh mesh = slab(CORNERS);
    sunder_material stone = sunder_material_default();
    sunder_solid *solid = NULL;
    CALL(sunder_material_preset(own->context, "stone", &stone));
    CALL(sunder_solid_create(own->context, &mesh, 1, NULL, &solid));
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 3;
    desc.depth = desc.children_per_chunk = 2;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    desc.materials = &stone;
    desc.material_count = 1;
    CALL(sunder_fracture_solid(own->context, solid, &desc, &own->wall));
    sunder_solid_destroy(solid);
    STORE(STORED_BREAKABLE, sunder_breakable_blob_size, sunder_breakable_save, own->wall);
}

static void draw_wall(tour *own)
{
    sunder_drawable *drawable = NULL;
    sunder_drawing *drawing = NULL;
    CALL(sunder_drawable_create(own->context, own->wall, NULL, 0, &drawable));
    CALL(sunder_drawing_create(own->context, drawable, &drawing));
    for (uint32_t bond = 0; bond < sunder_breakable_get_info(own->wall)->bond_count; bond++)
        CALL(sunder_drawing_break(own->context, drawing, bond));
    EXPECT(sunder_drawing_get_info(drawing)->draw_count == 2);
    sunder_drawing_destroy(drawing);
    sunder_drawable_destroy(drawable);
}

static void make_graph(tour *own)
{
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_breakable_describe(own->wall, &desc);
    CALL(sunder_bond_graph_create(own->context, &desc, &own->graph));
}

static void cut_wall(tour *own)
{
    sunder_blade blade = level_blade(0.75);
    sunder_job *job = NULL;
    CALL(sunder_structure_create(own->context, own->graph, NULL, &own->structure));
    CALL(sunder_structure_begin_slice(own->context, own->structure, own->wall, SUNDER_NO_ISLAND, &blade, 7,
                                      &job));
    STEP(sunder_job_run(own->context, job));
    CALL(sunder_job_apply(own->context, job, NULL));
    sunder_job_destroy(job);
    STEP(sunder_structure_update(own->context, own->structure, SUNDER_UNLIMITED));
    STORE(STORED_STRUCTURE, sunder_structure_snapshot_size, sunder_structure_save, own->structure);
}

// A box on one of two bones, which lie 1 m apart.
static sunder_part *make_piece(tour *own, const sunder_skeleton *skeleton, uint32_t bone, float thickness)
{
    float corners[8][3];
    for (int i = 0; i < 24; i++)
        corners[i / 3][i % 3] = i % 3 == 1                  ? CORNERS[i / 3][1]
                                : CORNERS[i / 3][i % 3] > 0 ? thickness
                                                            : -thickness;
    sunder_mesh mesh = slab(corners);
    sunder_joint joint = {bone, {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}}};
    sunder_skinned_mesh skinned = sunder_skinned_mesh_default();
    mesh.render_material = bone;
    mesh.render_material_name = bone ? "sleeve" : "boot";
    skinned.mesh = &mesh;
    skinned.joints = &joint;
    skinned.joint_count = 1;
    sunder_part *piece = NULL;
    CALL(sunder_part_create(own->context, skeleton, &skinned, 1, &piece));
    return piece;
}

static void make_part(tour *own)
{
    static const sunder_bone BONES[] = {{"leg", SUNDER_NONE, {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}, false},
                                        {"arm", 0, {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}}, false}};
    static const float TIMES[] = {0, 1}, TURNS[] = {0, 0, 0, 1, 0, 0, 0.6f, 0.8f};
    sunder_clip_channel turn = {
        1, SUNDER_PROPERTY_ROTATION, {TIMES, TURNS, 2, 4, SUNDER_INTERPOLATION_LINEAR, true}};
    sunder_clip wave = {"wave", 1, &turn, 1};
    sunder_skeleton *skeleton = NULL;
    CALL(sunder_skeleton_create(own->context, BONES, 2, &skeleton));
    sunder_part *leg = make_piece(own, skeleton, 0, 0.125f), *arm = make_piece(own, skeleton, 1, 0.1f);
    sunder_cloth_recipe recipe = sunder_cloth_recipe_default();
    recipe.resolution = 8;
    CALL(sunder_part_add_clip(own->context, leg, &wave));
    CALL(sunder_part_generate_physics(own->context, leg, 0));
    CALL(sunder_part_generate_physics(own->context, arm, 0));
    CALL(sunder_part_generate_cloth(own->context, arm, &recipe));

    sunder_merge_item items[2] = {sunder_merge_item_default(), sunder_merge_item_default()};
    sunder_merge_desc desc = sunder_merge_desc_default();
    items[0].part = leg;
    items[1].part = arm;
    desc.physics = desc.cloth = true;
    CALL(sunder_merge(own->context, items, 2, &desc, &own->part));
    CALL(sunder_part_join_physics(own->context, own->part));
    sunder_part_destroy(leg);
    sunder_part_destroy(arm);
    sunder_skeleton_destroy(skeleton);
    STORE(STORED_PART, sunder_part_blob_size, sunder_part_save, own->part);
}

static void make_asset(tour *own)
{
    sunder_bone_rule rule = sunder_bone_rule_default();
    rule.bone = "arm";
    rule.severs = true;
    sunder_notify notify = {
        "wave", 0.5, "arm", SUNDER_NOTIFY_SEVER, 0, {{0, 1, 0}, {0, 0, 0}, SUNDER_SPACE_BONE, false, NULL}};
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.leader = own->part;
    desc.rules = &rule;
    desc.notifies = &notify;
    desc.rule_count = desc.notify_count = 1;
    desc.automatic = false;
    CALL(sunder_character_asset_create(own->context, &desc, &own->asset));
    STORE(STORED_CHARACTER_ASSET, sunder_character_asset_blob_size, sunder_character_asset_save, own->asset);
}

static sunder_character *make_character(tour *own)
{
    sunder_character_desc desc = sunder_character_desc_default();
    sunder_character *character = NULL;
    desc.asset = own->asset;
    desc.pool = own->pool;
    CALL(sunder_character_create(own->context, &desc, &character));
    return character;
}

static void harm_character(tour *own)
{
    sunder_playback played = {"wave", 0, 0.75, false, 0};
    sunder_blade blade = level_blade(0.75);
    sunder_wound wound = sunder_wound_default();
    wound.point = (sunder_dvec3){0, 0.25, 1};
    wound.reach.z = -1;
    CALL(sunder_limb_pool_create(own->context, 4, 1 << 16, &own->pool));
    own->character = make_character(own);
    CALL(sunder_character_play(own->context, own->character, &played, NULL));
    CALL(sunder_character_wound(own->context, own->character, &wound, NULL));
    CALL(sunder_character_slice(own->context, own->character, &blade, NULL));
    sunder_character_event events[4] = {sunder_character_event_default()};
    EXPECT(sunder_character_take_events(own->character, events, 4) == 2);
    sunder_limb_release(events[0].limb);
    sunder_limb_release(events[1].limb);
    STORE(STORED_CHARACTER, sunder_character_snapshot_size, sunder_character_save, own->character);
}

static void make_snow(tour *own)
{
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.size_x = desc.size_z = 1.25;
    CALL(sunder_snow_create(own->context, &own->snow));
    CALL(sunder_snow_add_surface(own->context, own->snow, &desc, NULL));
}

// A ball rolls 0.1 m deep through 0.2 m of snow.
static void track_snow(tour *own)
{
    sunder_shape_desc ball = sunder_shape_desc_default();
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    sunder_deformer *deformer = NULL;
    ball.radius = 0.125f;
    desc.shape = &ball;
    CALL(sunder_deformer_create(own->context, &desc, &deformer));
    for (int i = 0; i < 2; i++) {
        sunder_transform at = sunder_transform_at(0.5 * i - 0.25, 0.225, 0);
        STEP(sunder_snow_press(own->context, own->snow, deformer, &at, false, NULL));
    }
    sunder_deformer_destroy(deformer);
    STORE(STORED_SNOW, sunder_snow_snapshot_size, sunder_snow_save, own->snow);
}

static sunder_instance_id make_world(tour *own, uint32_t log)
{
    sunder_world_desc desc = sunder_world_desc_default();
    CALL(own->create_physics(own->context, NULL, &own->physics));
    desc.physics = own->physics;
    desc.log = log;
    desc.limb_bytes = 1 << 16;
    CALL(sunder_world_create(own->context, &desc, &own->world));
    sunder_asset_desc asset = sunder_asset_desc_default();
    sunder_instance_desc placed = sunder_instance_desc_default();
    sunder_instance_id wall = 0;
    asset.breakable = own->wall;
    placed.transform.position.x = 2;
    CALL(sunder_world_add_asset(own->context, own->world, &asset, &placed.asset));
    CALL(sunder_world_add_instance(own->context, own->world, &placed, &wall));
    sunder_world_character_desc figure = sunder_world_character_desc_default();
    sunder_character_id id = 0;
    figure.character = own->extra = make_character(own);
    CALL(sunder_world_add_character(own->context, own->world, &figure, &id));
    return wall;
}

static void run_world(tour *own)
{
    for (int i = 0; i < 3; i++)
        STEP(sunder_world_step(own->context, own->world));
}

static void wreck_world(tour *own)
{
    sunder_instance_id wall = make_world(own, SUNDER_LOG_WRITE);
    sunder_shape_desc ball = sunder_shape_desc_default();
    sunder_prop_desc prop = sunder_prop_desc_default();
    sunder_blade blade = level_blade(0.75);
    ball.radius = 0.125f;
    prop.shape = &ball;
    prop.transform.position.z = 3;
    CALL(sunder_world_add_prop(own->context, own->world, &prop, NULL));
    STEP(sunder_world_slice(own->context, own->world, wall, &blade, 7, NULL));
    STEP(sunder_character_sever(own->context, own->extra, "arm", NULL, NULL));
    run_world(own);
    STORE(STORED_WORLD, sunder_world_snapshot_size, sunder_world_save, own->world);
    STORE(STORED_LOG, sunder_world_log_size, sunder_world_take_log, own->world);
}

// Makes every object, and stores each.
static void make_all(tour *own)
{
    make_wall(own);
    draw_wall(own);
    make_graph(own);
    cut_wall(own);
    make_part(own);
    make_asset(own);
    harm_character(own);
    make_snow(own);
    track_snow(own);
    wreck_world(own);
}

static void close_world(tour *own)
{
    sunder_character_destroy(own->extra);
    sunder_world_destroy(own->world);
    own->physics->destroy(own->physics->self);
}

// Makes every object from what is stored.
static void open_all(tour *own)
{
    CALL(sunder_breakable_load(own->context, BYTES(STORED_BREAKABLE), &own->wall));
    make_graph(own);
    CALL(sunder_structure_load(own->context, own->graph, BYTES(STORED_STRUCTURE), &own->structure));
    CALL(sunder_part_load(own->context, BYTES(STORED_PART), &own->part));
    CALL(sunder_character_asset_load(own->context, BYTES(STORED_CHARACTER_ASSET), &own->asset));
    own->pool = NULL;
    own->character = make_character(own);
    CALL(sunder_character_restore(own->context, own->character, BYTES(STORED_CHARACTER)));
    make_snow(own);
    CALL(sunder_snow_restore(own->context, own->snow, BYTES(STORED_SNOW)));

    make_world(own, SUNDER_LOG_FOLLOW);
    CALL(sunder_world_follow_log(own->context, own->world, BYTES(STORED_LOG)));
    run_world(own);
    uint64_t followed = sunder_world_hash(own->world);
    close_world(own);
    make_world(own, SUNDER_LOG_NONE);
    EXPECT(sunder_world_hash(own->world) != followed);
    STEP(sunder_world_restore(own->context, own->world, BYTES(STORED_WORLD)));
    EXPECT(sunder_world_hash(own->world) == followed);
}

static double freed_mass(const sunder_structure *structure)
{
    sunder_island island = sunder_island_default();
    double mass = 0;
    for (sunder_island_id id = SUNDER_NO_ISLAND; (id = sunder_structure_next_island(structure, id));)
        mass += sunder_structure_get_island(structure, id, &island) && !island.anchored ? island.mass : 0;
    return mass;
}

// What geometry says of the objects, whether they were made or opened.
static void check_all(const tour *own)
{
    double mass = 0.25 * sunder_breakable_get_material(own->wall, 0)->density;
    EXPECT(fabs(sunder_bond_graph_get_info(own->graph)->mass / mass - 1) < 1e-4);
    EXPECT(sunder_breakable_get_children(own->wall, 0));
    EXPECT(fabs(freed_mass(own->structure) / mass - 0.25) < 1e-4);

    const sunder_part_info *part = sunder_part_get_info(own->part);
    EXPECT(part->mesh->index_count == 72 && part->section_count == 2);
    EXPECT(part->clip_count == 1 && part->cloth_count == 1);
    EXPECT(sunder_physics_asset_get_desc(part->physics)->constraint_count == 1);

    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    EXPECT(sunder_character_is_gone(own->character, 1) && sunder_character_is_gone(own->extra, 1));
    EXPECT(sunder_character_get_wounds(own->character, NULL, wounds) == 1);
    EXPECT(sunder_character_get_info(own->character)->part !=
           sunder_character_asset_get_info(own->asset)->part);

    sunder_snow_sample sample = sunder_snow_sample_default();
    EXPECT(sunder_snow_get_sample(own->snow, (sunder_dvec3){0, 0, 0}, 1, &sample));
    EXPECT(fabs(sample.point.y - 0.1) < 0.005);
    EXPECT(sunder_world_get_limb(own->world, 0) && !sunder_world_get_limb(own->world, 1));
}

static void close_all(tour *own)
{
    close_world(own);
    sunder_snow_destroy(own->snow);
    sunder_character_destroy(own->character);
    sunder_limb_pool_destroy(own->pool);
    sunder_character_asset_destroy(own->asset);
    sunder_part_destroy(own->part);
    sunder_structure_destroy(own->structure);
    sunder_bond_graph_destroy(own->graph);
    sunder_breakable_destroy(own->wall);
}

static void forget_files(tour *own)
{
    for (int i = 0; i < STORED_COUNT; i++)
        free(own->files[i].data);
}

#endif
