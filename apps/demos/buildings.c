// The scenes "wall" and "tower".
#include "demos/demos.h"

#include "demos/models/layout.h"
#include "demos/models/masonry.h"
#include "shared/shapes.h"

static void add_brick(block_list *blocks, sunder_box bounds)
{
    float tone = 0.6f + 0.6f * hash01(blocks->count, 1), burnt = hash01(blocks->count, 2);
    APPEND(*blocks,
           (masonry_block){bounds,
                           {0.3f * tone, (0.065f + 0.04f * burnt) * tone, (0.035f + 0.02f * burnt) * tone, 1},
                           .material = 0});
}

static void add_stone(block_list *blocks, sunder_box bounds)
{
    float tone = 0.85f + 0.25f * hash01(blocks->count, 3);
    APPEND(*blocks, (masonry_block){bounds, {0.42f * tone, 0.37f * tone, 0.29f * tone, 1}, .material = 1});
}

// Schedules a ball that is shot at `time`, and reaches `at` a quarter of a second later.
static void schedule_cannonball(scene_runner *scene, double time, dvec3 at, double mass)
{
    dvec3 velocity = {4, 1.2, -40};
    scene_add_action(scene, (sunder_action){time, SUNDER_ACTION_SHOOT, add_scaled(at, velocity, -0.25),
                                            velocity, 0.13, .mass = mass});
}

sunder_result build_wall(scene_runner *scene)
{
    const double brick_length = 0.36, height = 0.15, half = 3.24, top = 20 * height;
    block_list blocks = {0};
    for (int course = 0; course < 20; course++)
        for (int i = 0; i < 18 + course % 2; i++) {
            double x = -half + (i - 0.5 * (course % 2)) * brick_length, y = course * height;
            add_brick(&blocks, (sunder_box){{fmax(x, -half), y, -0.1},
                                            {fmin(x + brick_length, half), y + height, 0.1}});
        }
    for (int i = 0; i < 9; i++)
        add_stone(&blocks,
                  (sunder_box){{-half + 0.72 * i, top, -0.16}, {-half + 0.72 * (i + 1), top + 0.14, 0.16}});
    for (int side = -1; side <= 1; side += 2) {
        double x = side * (half + 0.3);
        for (int i = 0; i < 8; i++)
            add_stone(&blocks, (sunder_box){{x - 0.3, 0.42 * i, -0.3}, {x + 0.3, 0.42 * (i + 1), 0.3}});
        add_stone(&blocks, (sunder_box){{x - 0.38, 0.42 * 8, -0.38}, {x + 0.38, 0.42 * 8 + 0.16, 0.38}});
    }
    sunder_material materials[2] = {sunder_material_default(), sunder_material_default()};
    sunder_material_preset(scene->context, "brick", &materials[0]);
    sunder_material_preset(scene->context, "stone", &materials[1]);
    sunder_breakable *wall = NULL;
    masonry_style style = {materials, 2, .bevel = 0.009f, .mortar = {0.50f, 0.47f, 0.42f, 1}};
    TRY(create_masonry(scene->context, &blocks, &style, &wall));
    scene_add_breakable(scene, wall, 3);
    schedule_cannonball(scene, 0.4, (dvec3){-1.5, 2.1, 0}, 45);
    schedule_cannonball(scene, 1.4, (dvec3){1.2, 1.6, 0}, 70);
    scene_add_action(scene, (sunder_action){2.95, SUNDER_ACTION_EXPLOSION, {-0.3, 0.9, 0.8}, .mass = 6});
    return SUNDER_OK;
}

// Adds one storey of the tower: a floor, and four walls with a window each.
static void add_storey(shape *model, float y)
{
    static const float PLASTER[4] = {0.62f, 0.44f, 0.24f, 1}, BAND[4] = {0.50f, 0.47f, 0.42f, 1};
    static const float PANELS[4][4] = {
        {-2, -0.55f, 0.3f, 3}, {0.55f, 2, 0.3f, 3}, {-0.55f, 0.55f, 0.3f, 1.1f}, {-0.55f, 0.55f, 2.5f, 3}};
    shape_add_colored_box(model, BAND, (sunder_vec3){-2.15f, y, -2.15f},
                          (sunder_vec3){2.15f, y + 0.3f, 2.15f});
    for (int i = 0; i < 8; i++) {
        const float *p = PANELS[i % 4], face = i < 4 ? -2 : 1.7f;
        shape_add_colored_box(model, PLASTER, (sunder_vec3){p[0], y + p[2], face},
                              (sunder_vec3){p[1], y + p[3], face + 0.3f});
        shape_add_colored_box(model, PLASTER, (sunder_vec3){face, y + p[2], fmaxf(p[0], -1.7f)},
                              (sunder_vec3){face + 0.3f, y + p[3], fminf(p[1], 1.7f)});
    }
}

sunder_result build_tower(scene_runner *scene)
{
    static const float STONE[4] = {0.44f, 0.42f, 0.38f, 1}, TILES[4] = {0.36f, 0.09f, 0.05f, 1};
    shape model = {0};
    for (int i = 0; i < 4; i++) {
        float x = i & 1 ? 1.3f : -2, z = i & 2 ? 1.3f : -2;
        shape_add_colored_box(&model, STONE, (sunder_vec3){x, 0, z}, (sunder_vec3){x + 0.7f, 3.5f, z + 0.7f});
    }
    for (int storey = 0; storey < 4; storey++)
        add_storey(&model, 3.5f + 3 * (float)storey);
    memcpy(model.color, TILES, sizeof model.color);
    const sunder_vec3 eaves[4] = {
        {-2.4f, 15.5f, -2.4f}, {2.4f, 15.5f, -2.4f}, {2.4f, 15.5f, 2.4f}, {-2.4f, 15.5f, 2.4f}};
    shape_add_quad(&model, eaves[0], eaves[1], eaves[2], eaves[3]);
    for (int i = 0; i < 4; i++)
        shape_add_triangle(&model, eaves[(i + 1) % 4], eaves[i], (sunder_vec3){0, 17.6f, 0});

    sunder_material masonry = sunder_material_default();
    sunder_material_preset(scene->context, "brick", &masonry);
    masonry.tensile_strength *= 2;
    masonry.shear_strength *= 2;
    sunder_fracture_desc desc = fracture_desc_with(700, SUNDER_ANCHOR_BOTTOM);
    sunder_breakable *tower = NULL;
    TRY(shape_fracture(scene->context, &model, "plaster", &masonry, desc, &tower));
    scene_add_breakable(scene, tower, 3);
    scene_add_action(scene, (sunder_action){0.5, SUNDER_ACTION_BLAST, {1.4, 1.5, 1.65}, .radius = 1.7, 9});
    scene_add_action(scene, (sunder_action){0.9, SUNDER_ACTION_BLAST, {1.4, 1.5, -1.65}, .radius = 1.7, 9});
    return SUNDER_OK;
}
