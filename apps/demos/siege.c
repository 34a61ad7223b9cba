// The keep's front runs along X at z = 0, and the besiegers come from +Z.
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
#define FOOTING 0.1 // Boots pack the snow down to this.
#define DITCH_MIDDLE 5.6
#define DITCH_DEPTH (BRIDGE_HEIGHT - FOOTING)

#define CORNER 11.5 // Of the towers, from the gate,
#define BACK (-15)  // and of those behind.

#define SHELL_SPEED 42
#define SHELL_RADIUS 0.2
#define SHELL_MASS 260

static const struct gun {
    dvec3 at, aim;
} GUNS[] = {{{-6.5, 0, 17}, {-6, 0, 0}},
            {{-11, 0, 15.5}, {-6, 0, 0}},
            {{5.5, 0, 17}, {11, 0, 2}},
            {{29, 0, 7.5}, {13, 0, 1}}};

// A shell bursts `depth` past the first bond that it breaks, and so throws the stones back out.
static const struct shot {
    double time;
    uint32_t gun;
    dvec3 target;
    double depth, blast_radius, blast_speed;
} SHOTS[] = {
    {0.3, 0, {-6.2, 3.4, 0.3}, 1.2, 2.3, 11},         {0.9, 1, {-6, 1.3, 0.3}, 1.2, 2.3, 13},
    {2.0, 2, {CORNER - 0.2, 1.9, 2.2}, 0.9, 2.5, 11}, {2.15, 3, {CORNER + 1.9, 1.9, 1.3}, 0.7, 2.2, 11},
    {3.7, 0, {0.1, 2.2, 0.7}, -0.1, 1.2, 14},         {4.15, 1, {-6, 6.5, -12}, 0, 0.5, 10}};

// Jolt would try each vertex of a cape against every stone of a building that is near.
static const sunder_profile CAPES = {
    "cloth", SUNDER_CHANNEL_CLOTH,
    ~(SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_WORLD) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER)) &
        (SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_COUNT) - 1)};

typedef struct siege {
    float heights[LAND_SIDE * LAND_SIDE];
    army troops;
    bool has_fired[COUNT_OF(SHOTS)], has_burst[COUNT_OF(SHOTS)];
} siege;

static void end_siege(void *state)
{
    siege *own = state;
    free(own->troops.items);
    free(own);
}

// A level field, a gully that runs out just past the gate, and hills around.
static double land_at(double x, double z)
{
    double bend = 0.012 * pow(fmax(-x - 13, 0), 2), far = hypot(x, z);
    double ditch = eased(2.9, 0.9, fabs(z - DITCH_MIDDLE + bend)) * eased(-48, -25, x) * eased(9.5, 4, x);
    double waves = 1 + 0.5 * sin(0.11 * x + 1) * cos(0.09 * z) + 0.25 * sin(0.23 * x - 0.17 * z);
    double hills = 4.5 * waves * eased(31, 51, far) * eased(35, 0, z);
    return hills * eased(67, 53, far) - DITCH_DEPTH * fmax(ditch, eased(58, 67, far));
}

static void lay_snow(stage *scene, siege *own)
{
    const double size = (LAND_SIDE - 1) * LAND_SPACING;
    for (int row = 0; row < LAND_SIDE; row++)
        for (int column = 0; column < LAND_SIDE; column++)
            own->heights[row * LAND_SIDE + column] =
                (float)land_at(column * LAND_SPACING - size / 2, row * LAND_SPACING - size / 2);
    sunder_substance snow = sunder_substance_default();
    sunder_surface_desc field = sunder_surface_desc_default();
    field.substance = &snow;
    field.depth = SNOW_DEPTH;
    field.texel = 0.06;
    field.size_x = field.size_z = size;
    field.heights = own->heights;
    field.height_columns = field.height_rows = LAND_SIDE;
    field.height_spacing = LAND_SPACING;
    scene_add_surface(scene, field, true);
}

static sunder_placement *last_placed(const stage *scene)
{
    return &scene->placements.items[scene->placements.count - 1];
}

// Takes over what `made` left in `*model`, if it went well.
static sunder_result place(stage *scene, sunder_result made, sunder_breakable **model, dvec3 at,
                           double heading)
{
    TRY(made);
    scene_add_breakable(scene, *model, 3);
    last_placed(scene)->transform = facing(at, heading);
    return SUNDER_OK;
}

static void place_again(stage *scene, uint32_t placement, dvec3 at, double heading)
{
    APPEND(scene->placements, (sunder_placement){scene->placements.items[placement].model,
                                                 facing(at, heading), true, scene->placements.count});
}

static sunder_result put_roof_on(stage *scene, uint32_t placement, int courses, double radius, uint32_t sides)
{
    sunder_breakable *roof;
    dvec3 at =
        add_scaled(scene->placements.items[placement].transform.position, (dvec3){0, COURSE, 0}, courses);
    TRY(place(scene, make_roof(scene->context, radius, sides, &roof), &roof, at, 0));
    last_placed(scene)->group = placement;
    return SUNDER_OK;
}

static sunder_result build_keep(stage *scene)
{
    static const struct {
        dvec3 at;
        int courses;
    } TOWERS[] = {
        {{CORNER, 0, 0}, 27}, {{-CORNER, 0, 0}, 19}, {{CORNER, 0, BACK}, 18}, {{-CORNER, 0, BACK}, 18}};
    sunder_context *context = scene->context;
    sunder_breakable *model;
    const double inner_edge = CORNER - TOWER_RADIUS, front = inner_edge - GATEHOUSE_WIDTH / 2;
    TRY(place(scene, make_tower(context, TOWERS->courses, &model), &model, TOWERS->at, 0));
    TRY(place(scene, make_rampart(context, front, &model), &model, (dvec3){front / 2 - inner_edge, 0, 0}, 0));
    place_again(scene, SIEGE_WALL, (dvec3){inner_edge - front / 2, 0, 0}, 0);
    scene_asset *wall = &scene->assets.items[SIEGE_WALL];
    wall->impact_chunks = 4;
    wall->impact_depth = 1;
    wall->impact_size = 0.2f;
    for (uint32_t i = 0; i < COUNT_OF(TOWERS); i++) {
        TRY(i ? place(scene, make_tower(context, TOWERS[i].courses, &model), &model, TOWERS[i].at, 0)
              : SUNDER_OK);
        TRY(put_roof_on(scene, i ? scene->placements.count - 1 : SIEGE_TOWER, TOWERS[i].courses,
                        TOWER_RADIUS + 0.5, 16));
    }
    TRY(place(scene, make_rampart(context, -BACK - 2 * TOWER_RADIUS, &model), &model,
              (dvec3){CORNER, 0, BACK / 2.0}, PI / 2));
    place_again(scene, scene->placements.count - 1, (dvec3){-CORNER, 0, BACK / 2.0}, -PI / 2);
    TRY(place(scene, make_rampart(context, 2 * inner_edge, &model), &model, (dvec3){0, 0, BACK}, PI));
    TRY(place(scene, make_hall(context, 7.2, 23, &model), &model, (dvec3){1.5, 0, -9.5}, 0));
    TRY(put_roof_on(scene, scene->placements.count - 1, 23, 3.9, 4));
    TRY(place(scene, make_gatehouse(context, &model), &model, splat(0), 0));
    TRY(place(scene, make_gate(context, &model), &model, (dvec3){0, 0, 0.7}, 0));
    return place(scene, make_bridge(context, &model), &model, (dvec3){0, -DITCH_DEPTH, DITCH_MIDDLE + 0.05},
                 0);
}

static sunder_result plant_firs(stage *scene)
{
    sunder_breakable *model;
    uint32_t first = scene->placements.count;
    TRY(place(scene, make_fir(scene->context, &model), &model, (dvec3){-19, 0, -7}, 0));
    for (uint32_t i = 1; i < FIR_COUNT; i++) {
        // They stand in clumps, behind and to the sides.
        double around = 5 * (luck(i / 5, 1) - 0.5) + 0.25 * luck(i, 2),
               far = 31 + 14 * luck(i / 5, 3) + 8 * luck(i, 4);
        dvec3 at = {far * sin(around), 0, 4 - far * cos(around)};
        at.y = land_at(at.x, at.z) - 0.3;
        place_again(scene, first, at, 2 * PI * luck(i, 5));
        last_placed(scene)->transform.scale = 0.6 + 0.17 * (i % 4);
    }
    return SUNDER_OK;
}

static sunder_transform emplacement(const struct gun *gun)
{
    return facing(gun->at, atan2(gun->aim.x - gun->at.x, gun->aim.z - gun->at.z));
}

static sunder_action shell_of(const struct shot *shot)
{
    sunder_transform gun = emplacement(&GUNS[shot->gun]);
    dvec3 from = transform_point(&gun, add(MUZZLE, (dvec3){0, 0.05, 0.4})), way = sub(shot->target, from);
    double flight = length(way) / SHELL_SPEED;
    return (sunder_action){shot->time,   SUNDER_ACTION_SHOOT,
                           from,         add_scaled(scale(way, 1 / flight), (dvec3){0, 9.81 / 2, 0}, flight),
                           SHELL_RADIUS, .mass = SHELL_MASS};
}

static sunder_result site_guns(stage *scene)
{
    sunder_breakable *model;
    uint32_t first = scene->placements.count;
    TRY(place(scene, make_cannon(scene->context, &model), &model, GUNS->at, 0));
    for (uint32_t i = 0; i < COUNT_OF(GUNS); i++) {
        if (i)
            place_again(scene, first, GUNS[i].at, 0);
        last_placed(scene)->transform = emplacement(&GUNS[i]);
    }
    for (size_t i = 0; i < COUNT_OF(SHOTS); i++)
        scene_add_action(scene, shell_of(&SHOTS[i]));
    return SUNDER_OK;
}

// Half file towards the bridge, and half advance on the tower.
static sunder_result muster(stage *scene, army *troops, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t files = i % 2 ? 3 : 8, file = i / 2 % files, rank = i / 2 / files;
        dvec3 stray = {0.35 * luck(i, 1), 0, 0.5 * luck(i, 2)};
        dvec3 start = i % 2 ? (dvec3){1.1 * file - 1.27, FOOTING, 11 + 1.9 * rank}
                            : (dvec3){10.5 + 1.5 * file + 0.75 * (rank % 2), FOOTING, 14 + 1.9 * rank};
        start = add(start, stray);
        TRY(enlist(scene, troops, start, add_scaled(start, (dvec3){0, 0, -1}, 7.5)));
    }
    return SUNDER_OK;
}

// The shots are the stage's first cues, and each cue's tag is its place among them, from 1.
static sunder_result work_shell(stage *scene, siege *own, uint32_t index)
{
    const timed_action *shell = &scene->schedule.items[index];
    dvec3 way = normalize(shell->action.direction);
    if (shell->done && !own->has_fired[index])
        add_burst(scene, shell->action.point, scale(way, 9), 0.6);
    own->has_fired[index] = shell->done;
    own->has_burst[index] &= shell->done;
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; shell->done && !own->has_burst[index] && i < info->event_count; i++) {
        if (info->events[i].tag != index + 1 || info->events[i].kind != SUNDER_EVENT_BOND_BROKEN)
            continue;
        own->has_burst[index] = true;
        dvec3 at = info->events[i].position;
        add_burst(scene, add_scaled(at, way, -0.6), scale(way, -7), 1.3);
        TRY(sunder_world_blast(scene->context, scene->world, add_scaled(at, way, SHOTS[index].depth),
                               SHOTS[index].blast_radius, SHOTS[index].blast_speed, index + 1));
    }
    return SUNDER_OK;
}

static sunder_result direct_siege(stage *scene, void *state, double seconds)
{
    siege *own = state;
    // Shadows are sharp only if they leave the far woods out.
    scene->bounds = (sunder_box){{-6, -DITCH_DEPTH, -4}, {16, 10, 16}};
    stir_dust(scene, seconds);
    for (uint32_t i = 0; i < COUNT_OF(SHOTS); i++)
        TRY(work_shell(scene, own, i));
    return command_army(scene, &own->troops);
}

sunder_result build_siege_of(stage *scene, uint32_t soldier_count)
{
    siege *own = zeroed(1, sizeof *own);
    scene->script = (scene_script){own, direct_siege, .destroy = end_siege};
    scene->settings =
        (sunder_scene_info){.has_ground = true, .ground = -DITCH_DEPTH - 0.05, .snowfall = 0.0005};
    scene->weather = (scene_weather){.sun = normalize((dvec3){-0.88, 0.27, 0.38}), .visibility = 260};
    scene->profile = &CAPES;
    lay_snow(scene, own);
    TRY(build_keep(scene));
    TRY(plant_firs(scene));
    TRY(site_guns(scene));
    return muster(scene, &own->troops, soldier_count);
}

sunder_result build_siege(stage *scene)
{
    return build_siege_of(scene, SHOWN_SOLDIERS);
}
