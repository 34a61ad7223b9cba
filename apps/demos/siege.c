// Lays out the siege and fires its guns. The castle's front is along X at z = 0; soldiers come from +Z.
#include "demos/siege.h"

#include "demos/demos.h"
#include "demos/models/castle.h"
#include "demos/models/layout.h"

#define SHOWN_SOLDIERS 60

enum {
    LAND_SIDE = 181,
    FIR_COUNT = 80
};

#define LAND_SPACING 0.75
#define SNOW_DEPTH 0.3
#define PACKED_SNOW 0.1 // The depth that boots pack the snow down to.
#define DITCH_MIDDLE 5.6
#define DITCH_DEPTH (BRIDGE_HEIGHT - PACKED_SNOW)

#define TOWER_X 11.5 // The towers' distance from the gate.
#define BACK_Z (-15) // Of the rear towers.

#define SHELL_SPEED 42
#define SHELL_RADIUS 0.2
#define SHELL_MASS 260

static const struct gun {
    dvec3 at, aim;
} GUNS[] = {{{-6.5, 0, 17}, {-6, 0, 0}},
            {{-11, 0, 15.5}, {-6, 0, 0}},
            {{5.5, 0, 17}, {11, 0, 2}},
            {{29, 0, 7.5}, {13, 0, 1}}};

// A shell explodes `depth` metres past the first bond that it breaks, which throws the stones outwards.
static const struct shot {
    double time;
    uint32_t gun;
    dvec3 target;
    double depth, blast_radius, blast_speed;
} SHOTS[] = {
    {0.3, 0, {-6.2, 3.4, 0.3}, 1.2, 2.3, 11},          {0.9, 1, {-6, 1.3, 0.3}, 1.2, 2.3, 13},
    {2.0, 2, {TOWER_X - 0.2, 1.9, 2.2}, 0.9, 2.5, 11}, {2.15, 3, {TOWER_X + 1.9, 1.9, 1.3}, 0.7, 2.2, 11},
    {3.7, 0, {0.1, 2.2, 0.7}, -0.1, 1.2, 14},          {4.15, 1, {-6, 6.5, -12}, 0, 0.5, 10}};

// Capes ignore buildings and characters, or Jolt would test each cape vertex against every near stone.
static const sunder_profile CAPES = {
    "cloth", SUNDER_CHANNEL_CLOTH,
    ~(SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_WORLD) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER)) &
        (SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_COUNT) - 1)};

typedef struct siege_state {
    float heights[LAND_SIDE * LAND_SIDE];
    soldier_list soldiers;
    bool has_fired[COUNT_OF(SHOTS)], has_burst[COUNT_OF(SHOTS)];
} siege_state;

static void destroy_siege(void *state)
{
    siege_state *siege = state;
    free(siege->soldiers.items);
    free(siege);
}

// The terrain is a level field, with a ditch that ends just past the gate, and hills around it.
static double terrain_height(double x, double z)
{
    double bend = 0.012 * pow(fmax(-x - 13, 0), 2), far = hypot(x, z);
    double ditch =
        smoothstep(2.9, 0.9, fabs(z - DITCH_MIDDLE + bend)) * smoothstep(-48, -25, x) * smoothstep(9.5, 4, x);
    double waves = 1 + 0.5 * sin(0.11 * x + 1) * cos(0.09 * z) + 0.25 * sin(0.23 * x - 0.17 * z);
    double hills = 4.5 * waves * smoothstep(31, 51, far) * smoothstep(35, 0, z);
    return hills * smoothstep(67, 53, far) - DITCH_DEPTH * fmax(ditch, smoothstep(58, 67, far));
}

// Adds the snow field, over heights that it stores in `siege`.
static void add_terrain(scene_runner *scene, siege_state *siege)
{
    const double size = (LAND_SIDE - 1) * LAND_SPACING;
    for (int row = 0; row < LAND_SIDE; row++)
        for (int column = 0; column < LAND_SIDE; column++)
            siege->heights[row * LAND_SIDE + column] =
                (float)terrain_height(column * LAND_SPACING - size / 2, row * LAND_SPACING - size / 2);
    sunder_substance snow = sunder_substance_default();
    sunder_surface_desc field = sunder_surface_desc_default();
    field.substance = &snow;
    field.depth = SNOW_DEPTH;
    field.texel = 0.06;
    field.size_x = field.size_z = size;
    field.heights = siege->heights;
    field.height_columns = field.height_rows = LAND_SIDE;
    field.height_spacing = LAND_SPACING;
    scene_add_surface(scene, field, true);
}

// Takes ownership of `*model` and places it, unless `result`, which is that of creating it, is a failure.
static sunder_result place_new(scene_runner *scene, sunder_result result, sunder_breakable **model, dvec3 at,
                               double heading)
{
    TRY(result);
    scene_add_breakable(scene, *model, 3);
    LAST(scene->placements).transform = yaw_transform(at, heading);
    return SUNDER_OK;
}

// Places the asset of an earlier placement once more.
static void place_copy(scene_runner *scene, uint32_t placement, dvec3 at, double heading)
{
    APPEND(scene->placements, (sunder_placement){scene->placements.items[placement].model,
                                                 yaw_transform(at, heading), true, scene->placements.count});
}

// Adds a roof on top of a placement of this many courses, and bonds the two.
static sunder_result add_roof(scene_runner *scene, uint32_t placement, int courses, double radius,
                              uint32_t sides)
{
    sunder_breakable *roof;
    dvec3 at = add_scaled(scene->placements.items[placement].transform.position, (dvec3){0, COURSE_HEIGHT, 0},
                          courses);
    TRY(place_new(scene, create_roof(scene->context, radius, sides, &roof), &roof, at, 0));
    LAST(scene->placements).group = placement;
    return SUNDER_OK;
}

static sunder_result add_castle(scene_runner *scene)
{
    static const struct {
        dvec3 at;
        int courses;
    } TOWERS[] = {{{TOWER_X, 0, 0}, 27},
                  {{-TOWER_X, 0, 0}, 19},
                  {{TOWER_X, 0, BACK_Z}, 18},
                  {{-TOWER_X, 0, BACK_Z}, 18}};
    sunder_context *context = scene->context;
    sunder_breakable *model;
    const double inner_edge = TOWER_X - TOWER_RADIUS, front = inner_edge - GATEHOUSE_WIDTH / 2;
    TRY(place_new(scene, create_tower(context, TOWERS->courses, &model), &model, TOWERS->at, 0));
    TRY(place_new(scene, create_rampart(context, front, &model), &model,
                  (dvec3){front / 2 - inner_edge, 0, 0}, 0));
    place_copy(scene, SIEGE_WALL, (dvec3){inner_edge - front / 2, 0, 0}, 0);
    scene_asset *wall = &scene->assets.items[SIEGE_WALL];
    wall->desc.impact_chunks = 4;
    wall->desc.impact_depth = 1;
    wall->desc.impact_size = 0.2f;
    for (uint32_t i = 0; i < COUNT_OF(TOWERS); i++) {
        TRY(i ? place_new(scene, create_tower(context, TOWERS[i].courses, &model), &model, TOWERS[i].at, 0)
              : SUNDER_OK);
        TRY(add_roof(scene, i ? scene->placements.count - 1 : SIEGE_TOWER, TOWERS[i].courses,
                     TOWER_RADIUS + 0.5, 16));
    }
    TRY(place_new(scene, create_rampart(context, -BACK_Z - 2 * TOWER_RADIUS, &model), &model,
                  (dvec3){TOWER_X, 0, BACK_Z / 2.0}, PI / 2));
    place_copy(scene, scene->placements.count - 1, (dvec3){-TOWER_X, 0, BACK_Z / 2.0}, -PI / 2);
    TRY(place_new(scene, create_rampart(context, 2 * inner_edge, &model), &model, (dvec3){0, 0, BACK_Z}, PI));
    TRY(place_new(scene, create_hall(context, 7.2, 23, &model), &model, (dvec3){1.5, 0, -9.5}, 0));
    TRY(add_roof(scene, scene->placements.count - 1, 23, 3.9, 4));
    TRY(place_new(scene, create_gatehouse(context, &model), &model, splat(0), 0));
    TRY(place_new(scene, create_gate(context, &model), &model, (dvec3){0, 0, 0.7}, 0));
    return place_new(scene, create_bridge(context, &model), &model,
                     (dvec3){0, -DITCH_DEPTH, DITCH_MIDDLE + 0.05}, 0);
}

static sunder_result add_firs(scene_runner *scene)
{
    sunder_breakable *model;
    uint32_t first = scene->placements.count;
    TRY(place_new(scene, create_fir(scene->context, &model), &model, (dvec3){-19, 0, -7}, 0));
    for (uint32_t i = 1; i < FIR_COUNT; i++) {
        // They stand in clumps, behind and to the sides.
        double around = 5 * (hash01(i / 5, 1) - 0.5) + 0.25 * hash01(i, 2),
               far = 31 + 14 * hash01(i / 5, 3) + 8 * hash01(i, 4);
        dvec3 at = {far * sin(around), 0, 4 - far * cos(around)};
        at.y = terrain_height(at.x, at.z) - 0.3;
        place_copy(scene, first, at, 2 * PI * hash01(i, 5));
        LAST(scene->placements).transform.scale = 0.6 + 0.17 * (i % 4);
    }
    return SUNDER_OK;
}

static sunder_transform gun_transform(const struct gun *gun)
{
    return yaw_transform(gun->at, atan2(gun->aim.x - gun->at.x, gun->aim.z - gun->at.z));
}

// Returns the action that fires a shell, aimed high by as much as it will fall.
static sunder_action shell_action(const struct shot *shot)
{
    sunder_transform gun = gun_transform(&GUNS[shot->gun]);
    dvec3 from = transform_point(&gun, add(MUZZLE, (dvec3){0, 0.05, 0.4})),
          direction = sub(shot->target, from);
    double flight = length(direction) / SHELL_SPEED;
    dvec3 velocity = add_scaled(scale(direction, 1 / flight), (dvec3){0, GRAVITY / 2, 0}, flight);
    return (sunder_action){shot->time, SUNDER_ACTION_SHOOT, from, velocity, SHELL_RADIUS, .mass = SHELL_MASS};
}

static sunder_result add_guns(scene_runner *scene)
{
    sunder_breakable *model;
    uint32_t first = scene->placements.count;
    TRY(place_new(scene, create_cannon(scene->context, &model), &model, GUNS->at, 0));
    for (uint32_t i = 0; i < COUNT_OF(GUNS); i++) {
        if (i)
            place_copy(scene, first, GUNS[i].at, 0);
        LAST(scene->placements).transform = gun_transform(&GUNS[i]);
    }
    for (size_t i = 0; i < COUNT_OF(SHOTS); i++)
        scene_add_action(scene, shell_action(&SHOTS[i]));
    return SUNDER_OK;
}

// Half of the soldiers march towards the bridge, and half towards the tower.
static sunder_result add_soldiers(scene_runner *scene, soldier_list *soldiers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t files = i % 2 ? 3 : 8, file = i / 2 % files, rank = i / 2 / files;
        dvec3 jitter = {0.35 * hash01(i, 1), 0, 0.5 * hash01(i, 2)};
        dvec3 start = i % 2 ? (dvec3){1.1 * file - 1.27, PACKED_SNOW, 11 + 1.9 * rank}
                            : (dvec3){10.5 + 1.5 * file + 0.75 * (rank % 2), PACKED_SNOW, 14 + 1.9 * rank};
        start = add(start, jitter);
        TRY(add_soldier(scene, soldiers, start, add_scaled(start, (dvec3){0, 0, -1}, 7.5)));
    }
    return SUNDER_OK;
}

// Shows a shell's muzzle flash, and explodes it when it first breaks a bond. The shots are the first
// scheduled actions, and an action's tag is its index plus 1.
static sunder_result update_shell(scene_runner *scene, siege_state *siege, uint32_t index)
{
    const timed_action *shell = &scene->schedule.items[index];
    dvec3 direction = normalize(shell->action.direction);
    if (shell->done && !siege->has_fired[index])
        add_fireball(scene, shell->action.point, scale(direction, 9), 0.6);
    siege->has_fired[index] = shell->done;
    siege->has_burst[index] &= shell->done;
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; shell->done && !siege->has_burst[index] && i < info->event_count; i++) {
        if (info->events[i].tag != index + 1 || info->events[i].kind != SUNDER_EVENT_BOND_BROKEN)
            continue;
        siege->has_burst[index] = true;
        dvec3 at = info->events[i].position;
        add_fireball(scene, add_scaled(at, direction, -0.6), scale(direction, -7), 1.3);
        TRY(sunder_world_blast(scene->context, scene->world, add_scaled(at, direction, SHOTS[index].depth),
                               SHOTS[index].blast_radius, SHOTS[index].blast_speed, index + 1));
    }
    return SUNDER_OK;
}

static sunder_result update_siege(scene_runner *scene, void *state, double seconds)
{
    siege_state *siege = state;
    // Shadows are sharp only if they leave the far woods out.
    scene->bounds = (sunder_box){{-6, -DITCH_DEPTH, -4}, {16, 10, 16}};
    update_dust(scene, seconds);
    for (uint32_t i = 0; i < COUNT_OF(SHOTS); i++)
        TRY(update_shell(scene, siege, i));
    return update_soldiers(scene, &siege->soldiers);
}

sunder_result build_siege_with_soldiers(scene_runner *scene, uint32_t soldier_count)
{
    siege_state *siege = xcalloc(1, sizeof *siege);
    scene->script = (scene_script){siege, update_siege, .destroy = destroy_siege};
    scene->settings =
        (sunder_scene_info){.has_ground = true, .ground = -DITCH_DEPTH - 0.05, .snowfall = 0.0005};
    scene->weather = (scene_weather){.sun = normalize((dvec3){-0.88, 0.27, 0.38}), .visibility = 260};
    scene->profile = &CAPES;
    add_terrain(scene, siege);
    TRY(add_castle(scene));
    TRY(add_firs(scene));
    TRY(add_guns(scene));
    return add_soldiers(scene, &siege->soldiers, soldier_count);
}

sunder_result build_siege(scene_runner *scene)
{
    return build_siege_with_soldiers(scene, SHOWN_SOLDIERS);
}
