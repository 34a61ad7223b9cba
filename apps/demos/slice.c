// The scene "slice": props and a character are cut, and a window is shot out.
#include "demos/demos.h"

#include "demos/models/mannequin.h"
#include "shared/shapes.h"

#define WINDOW ((sunder_box){{1.1, 0.75, -0.403}, {2.5, 2.05, -0.397}})

static void set_color(shape *model, float red, float green, float blue)
{
    memcpy(model->color, (float[]){red, green, blue, 1}, sizeof model->color);
}

// Adds the shape to the scene as a breakable of one chunk, and empties the shape.
static sunder_result add_unfractured(scene_runner *scene, shape *model, const char *preset,
                                     const float interior[4], uint32_t anchors)
{
    sunder_material material = sunder_material_default();
    sunder_material_preset(scene->context, preset, &material);
    if (interior)
        memcpy(material.interior_color, interior, sizeof material.interior_color);
    sunder_breakable *breakable = NULL;
    TRY(shape_fracture(scene->context, model, preset, &material, fracture_desc_with(1, anchors), &breakable));
    scene_add_breakable(scene, breakable, 0);
    return SUNDER_OK;
}

static void schedule_slice(scene_runner *scene, double time, dvec3 point, dvec3 normal, double radius,
                           double speed)
{
    scene_add_action(scene,
                     (sunder_action){time, SUNDER_ACTION_SLICE, point, normal, radius, speed, .mass = 0});
}

static sunder_result add_props(scene_runner *scene)
{
    shape model = {0};
    set_color(&model, 0.16f, 0.075f, 0.03f);
    shape_add_block(&model, (sunder_vec3){-2.75f, 0, -0.55f}, (sunder_vec3){-2.45f, 2, -0.25f}, 0.03f,
                    model.color);
    TRY(add_unfractured(scene, &model, "wood", NULL, SUNDER_ANCHOR_BOTTOM));
    schedule_slice(scene, 0.9, (dvec3){-2.6, 1.55, -0.4}, (dvec3){0.7, 1, 0.35}, 0.5, 0.5);
    schedule_slice(scene, 1.35, (dvec3){-2.6, 0.95, -0.4}, (dvec3){-0.6, 1, 0.7}, 0.4, 0.5);

    set_color(&model, 0.4f, 0.38f, 0.34f);
    shape_add_block(&model, (sunder_vec3){-1.7f, 0, 0}, (sunder_vec3){-1.2f, 0.8f, 0.5f}, 0.02f, model.color);
    TRY(add_unfractured(scene, &model, "stone", NULL, SUNDER_ANCHOR_BOTTOM));
    set_color(&model, 0.03f, 0.16f, 0.025f);
    shape_add_sphere(&model, (sunder_vec3){-1.45f, 1.02f, 0.25f}, 0.22f, 32);
    TRY(add_unfractured(scene, &model, "wood", (float[]){0.75f, 0.06f, 0.06f, 1}, SUNDER_ANCHOR_BOTTOM));
    schedule_slice(scene, 1.3, (dvec3){-1.45, 1.08, 0.25}, (dvec3){1, 0.1, -0.3}, 0.4, 0.6);
    schedule_slice(scene, 1.3, (dvec3){-1.45, 1.04, 0.25}, (dvec3){0.1, 1, 0.3}, 0.4, 0.7);
    return SUNDER_OK;
}

static sunder_result add_window(scene_runner *scene)
{
    const sunder_vec3 low = to_vec3(WINDOW.min), high = to_vec3(WINDOW.max);
    const float bar = 0.08f, back = low.z - 0.05f, front = high.z + 0.05f;
    shape model = {0};
    set_color(&model, 0.07f, 0.035f, 0.018f);
    shape_add_box(&model, (sunder_vec3){low.x - bar, 0, back}, (sunder_vec3){low.x, high.y + bar, front});
    shape_add_box(&model, (sunder_vec3){high.x, 0, back}, (sunder_vec3){high.x + bar, high.y + bar, front});
    shape_add_box(&model, (sunder_vec3){low.x, low.y - bar, back}, (sunder_vec3){high.x, low.y, front});
    shape_add_box(&model, (sunder_vec3){low.x, high.y, back}, (sunder_vec3){high.x, high.y + bar, front});
    TRY(add_unfractured(scene, &model, "wood", NULL, SUNDER_ANCHOR_BOTTOM));
    shape_add_box(&model, low, high);
    TRY(add_unfractured(scene, &model, "glass", NULL,
                        SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT | SUNDER_ANCHOR_BOTTOM | SUNDER_ANCHOR_TOP));
    LAST(scene->assets).desc.impact_chunks = 48;
    const dvec3 velocity = {-1, 0.5, -18};
    const dvec3 targets[] = {{1.6, 1.6, low.z}, {1.95, 1.25, low.z}};
    for (int i = 0; i < 2; i++)
        scene_add_action(scene, (sunder_action){0.6 + 1.45 * i, SUNDER_ACTION_SHOOT,
                                                add_scaled(targets[i], velocity, -0.1), velocity,
                                                0.05 + 0.13 * i, .mass = 2 + 20 * i});
    return SUNDER_OK;
}

// Schedules a wound from the camera's side. A `sweep` makes it a slash.
static void schedule_wound(scene_runner *scene, double time, dvec3 at, double radius, dvec3 sweep)
{
    at.z += 2;
    scene_add_action(scene,
                     (sunder_action){time, SUNDER_ACTION_WOUND, at, {0, 0, -4}, radius, .sweep = sweep});
}

static sunder_result add_sliced_character(scene_runner *scene)
{
    const double start = -2.6;
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.damage_levels = false;
    TRY(add_mannequin(scene, desc, start));
    schedule_wound(scene, 0.2, (dvec3){0.07, 1.38, start}, 0.06, splat(0));
    schedule_wound(scene, 0.4, (dvec3){-0.02, 1.18, start}, 0.03, (dvec3){0.18, 0.1, 0});
    schedule_slice(scene, 1.1, (dvec3){0.3, 1.25, start + 1.1 * MANNEQUIN_SPEED}, (dvec3){-0.3, -1, 0}, 0.17,
                   0.6);
    schedule_slice(scene, 2, (dvec3){0, 1.12, start + 2 * MANNEQUIN_SPEED}, (dvec3){-0.55, 1, 0.3}, 0.6, 1.2);
    schedule_slice(scene, 2.15, (dvec3){0, 1.55, start + 2.15 * MANNEQUIN_SPEED}, (dvec3){1, 0.15, 0}, 0.42,
                   0.9);
    scene_add_action(scene, (sunder_action){.time = 2.45, .kind = SUNDER_ACTION_RAGDOLL});
    return SUNDER_OK;
}

sunder_result build_slice(scene_runner *scene)
{
    TRY(add_props(scene));
    TRY(add_window(scene));
    return add_sliced_character(scene);
}
