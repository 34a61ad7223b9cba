// The scene "snow": a character and two balls leave tracks over hills and a dome.
#include "demos/demos.h"

#include "demos/models/layout.h"
#include "demos/models/mannequin.h"
#include "shared/shapes.h"

enum {
    HILL_SIDE = 161,
    BALL_COUNT = 2
};

#define FIELD_SIZE 40.0
#define DEPTH 0.11
#define BALL_RADIUS 0.3
#define DOME_RADIUS 1.25
#define DOME_CENTRE ((dvec3){-2.3, -0.1, -1.6})
#define TURN_RATE 1.8 // Radians a second.

// The character turns back at this distance from the centre.
#define MAX_DISTANCE 9

typedef struct snow_demo {
    float heights[HILL_SIDE * HILL_SIDE];
    sunder_mesh dome_mesh;
    sunder_deformer *balls[BALL_COUNT];
    shape dome;
    double heading;
    bool is_steered;
} snow_demo;

static void destroy_snow_demo(void *state)
{
    snow_demo *data = state;
    for (int i = 0; i < BALL_COUNT; i++)
        sunder_deformer_destroy(data->balls[i]);
    shape_free(&data->dome);
    free(data);
}

// The terrain is level in front, and has hills behind and to the right.
static float terrain_height(double x, double z)
{
    double rise = smoothstep(0, 4, 0.6 * x - z + 0.2), far = fmax(-z - 5, 0);
    double waves = 0.55 + 0.33 * sin(1.15 * x + 0.4) * cos(0.9 * z + 0.5) + 0.17 * sin(0.5 * x - 1.3 * z);
    return (float)(rise * waves + 0.07 * far * (1.2 + sin(0.35 * x)));
}

// Ball 0 loops over the flat and the hills, and ball 1 winds over the dome.
static dvec3 ball_position(const scene_runner *scene, int index, double time)
{
    if (index) {
        double around = 0.75 * time - 1.4, down = 0.62 + 0.33 * sin(1.7 * time + 0.6);
        return add_scaled(DOME_CENTRE, (dvec3){sin(down) * sin(around), cos(down), sin(down) * cos(around)},
                          DOME_RADIUS + BALL_RADIUS + 0.02);
    }
    double around = 0.5 * time - 0.9, width = 1.9 + 0.25 * sin(0.9 * time);
    dvec3 at = {1.9 + width * sin(around), 0, -0.9 + 1.3 * width * cos(around)};
    dvec3 slope = {terrain_height(at.x + 0.5, at.z) - terrain_height(at.x - 0.5, at.z), 1,
                   terrain_height(at.x, at.z + 0.5) - terrain_height(at.x, at.z - 0.5)};
    at.y = scene_ground_height(scene, at) + (BALL_RADIUS + 0.015) * length(slope);
    return at;
}

// Walks the character on, as the user steers or else in a curve, and keeps it off the dome.
static void move_character(scene_runner *scene, snow_demo *data, double seconds)
{
    sunder_transform *body = &scene->characters.items->transform;
    dvec3 at = body->position, forward = {sin(data->heading), 0, cos(data->heading)};
    data->is_steered |= scene->steering != 0;
    double turning = data->is_steered ? scene->steering : 0.14 + 0.03 * cos(scene->clock);
    if (hypot(at.x, at.z) > MAX_DISTANCE && dot(forward, at) > -0.5 * MAX_DISTANCE)
        turning = cross(forward, at).y > 0 ? -1 : 1;
    data->heading += TURN_RATE * turning * seconds;
    at = add_scaled(at, forward, MANNEQUIN_SPEED * seconds);
    dvec3 out = {at.x - DOME_CENTRE.x, 0, at.z - DOME_CENTRE.z};
    at = add_scaled(at, normalize(out), fmax(DOME_RADIUS + 0.5 - length(out), 0));
    at.y = scene_ground_height(scene, at) + 0.04;
    *body = yaw_transform(at, data->heading);
}

static sunder_result update_snow_demo(scene_runner *scene, void *state, double seconds)
{
    snow_demo *data = state;
    move_character(scene, data, seconds);
    for (int i = 0; i < BALL_COUNT; i++) {
        sunder_transform *ball = &scene->objects.items[i].transform;
        *ball =
            (sunder_transform){ball_position(scene, i, scene->clock + seconds), QUAT_IDENTITY, BALL_RADIUS};
        TRY(sunder_snow_press(scene->context, scene->snow, data->balls[i], ball, false, NULL));
    }
    return SUNDER_OK;
}

sunder_result build_snow(scene_runner *scene)
{
    snow_demo *data = xcalloc(1, sizeof *data);
    scene->script = (scene_script){data, update_snow_demo, destroy_snow_demo, BALL_COUNT,
                                   "Left and Right, or A and D, steer the character."};
    scene->settings = (sunder_scene_info){.has_ground = true, .snowfall = 0.002};
    data->heading = 0.55;
    double spacing = FIELD_SIZE / (HILL_SIDE - 1);
    for (int row = 0; row < HILL_SIDE; row++)
        for (int column = 0; column < HILL_SIDE; column++)
            data->heights[row * HILL_SIDE + column] =
                terrain_height(column * spacing - FIELD_SIZE / 2, row * spacing - FIELD_SIZE / 2);
    sunder_substance snow = sunder_substance_default();
    sunder_surface_desc field = sunder_surface_desc_default();
    field.substance = &snow;
    field.depth = DEPTH;
    field.texel = 0.015;
    sunder_surface_desc dome = field;
    field.size_x = field.size_z = FIELD_SIZE;
    field.heights = data->heights;
    field.height_columns = field.height_rows = HILL_SIDE;
    field.height_spacing = spacing;
    scene_add_surface(scene, field, true);
    shape_add_sphere(&data->dome, (sunder_vec3){0, 0, 0}, DOME_RADIUS, 64);
    data->dome_mesh = shape_mesh(&data->dome);
    dome.meshes = &data->dome_mesh;
    dome.mesh_count = 1;
    dome.transform.position = DOME_CENTRE;
    scene_add_surface(scene, dome, true);

    sunder_deformer_desc ball = sunder_deformer_desc_default();
    ball.shape = &(sunder_shape_desc){SUNDER_SHAPE_SPHERE, .radius = 1};
    for (int i = 0; i < BALL_COUNT; i++)
        TRY(sunder_deformer_create(scene->context, &ball, &data->balls[i]));
    sunder_part *dressed;
    TRY(mannequin_dress(scene->context, WEARS(HAT) | WEARS(SHIRT) | WEARS(TROUSERS) | WEARS(BOOTS),
                        &dressed));
    APPEND(scene->characters, (scene_character){dressed, .clip = sunder_part_get_info(dressed)->clips,
                                                .transform = sunder_transform_at(-4.3, 0, 0.3)});
    return SUNDER_OK;
}
