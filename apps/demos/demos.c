#include "demos/demos.h"

#include "demos/models/layout.h"
#include "demos/models/mannequin.h"
#include "demos/models/masonry.h"
#include "demos/models/shapes.h"

static void add_brick(block_list *blocks, sunder_box bounds)
{
    float tone = 0.6f + 0.6f * luck(blocks->count, 1), burnt = luck(blocks->count, 2);
    APPEND(*blocks,
           (masonry_block){bounds,
                           {0.3f * tone, (0.065f + 0.04f * burnt) * tone, (0.035f + 0.02f * burnt) * tone, 1},
                           .material = 0});
}

static void add_stone(block_list *blocks, sunder_box bounds)
{
    float tone = 0.85f + 0.25f * luck(blocks->count, 3);
    APPEND(*blocks, (masonry_block){bounds, {0.42f * tone, 0.37f * tone, 0.29f * tone, 1}, .material = 1});
}

static void shoot(stage *scene, double time, vector at, double mass)
{
    vector velocity = {4, 1.2, -40};
    stage_add_action(scene, (sunder_action){time, SUNDER_ACTION_SHOOT, plus(at, velocity, -0.25), velocity,
                                            0.13, .mass = mass});
}

static sunder_result build_wall(stage *scene)
{
    const double length = 0.36, height = 0.15, half = 3.24, top = 20 * height;
    block_list blocks = {0};
    for (int course = 0; course < 20; course++)
        for (int i = 0; i < 18 + course % 2; i++) {
            double x = -half + (i - 0.5 * (course % 2)) * length, y = course * height;
            add_brick(&blocks,
                      (sunder_box){{fmax(x, -half), y, -0.1}, {fmin(x + length, half), y + height, 0.1}});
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
    sunder_result result = lay_masonry(
        scene->context, &blocks,
        &(masonry_style){materials, 2, .bevel = 0.009f, .mortar = {0.50f, 0.47f, 0.42f, 1}}, &wall);
    free(blocks.items);
    TRY(result);
    stage_add_breakable(scene, wall, 3);
    shoot(scene, 0.4, (vector){-1.5, 2.1, 0}, 45);
    shoot(scene, 1.4, (vector){1.2, 1.6, 0}, 70);
    stage_add_action(scene, (sunder_action){2.95, SUNDER_ACTION_EXPLOSION, {-0.3, 0.9, 0.8}, .mass = 6});
    return SUNDER_OK;
}

static void add_painted_box(shape *model, const float paint[4], sunder_vec3 min, sunder_vec3 max)
{
    memcpy(model->paint, paint, sizeof model->paint);
    shape_add_box(model, min, max);
}

// One storey of the tower: a floor, and four walls with a window each.
static void add_storey(shape *model, float y)
{
    static const float PLASTER[4] = {0.62f, 0.44f, 0.24f, 1}, BAND[4] = {0.50f, 0.47f, 0.42f, 1};
    static const float PANELS[4][4] = {
        {-2, -0.55f, 0.3f, 3}, {0.55f, 2, 0.3f, 3}, {-0.55f, 0.55f, 0.3f, 1.1f}, {-0.55f, 0.55f, 2.5f, 3}};
    add_painted_box(model, BAND, (sunder_vec3){-2.15f, y, -2.15f}, (sunder_vec3){2.15f, y + 0.3f, 2.15f});
    for (int i = 0; i < 8; i++) {
        const float *p = PANELS[i % 4], face = i < 4 ? -2 : 1.7f;
        add_painted_box(model, PLASTER, (sunder_vec3){p[0], y + p[2], face},
                        (sunder_vec3){p[1], y + p[3], face + 0.3f});
        add_painted_box(model, PLASTER, (sunder_vec3){face, y + p[2], fmaxf(p[0], -1.7f)},
                        (sunder_vec3){face + 0.3f, y + p[3], fminf(p[1], 1.7f)});
    }
}

static sunder_result build_tower(stage *scene)
{
    static const float STONE[4] = {0.44f, 0.42f, 0.38f, 1}, TILES[4] = {0.36f, 0.09f, 0.05f, 1};
    shape model = {0};
    for (int i = 0; i < 4; i++) {
        float x = i & 1 ? 1.3f : -2, z = i & 2 ? 1.3f : -2;
        add_painted_box(&model, STONE, (sunder_vec3){x, 0, z}, (sunder_vec3){x + 0.7f, 3.5f, z + 0.7f});
    }
    for (int storey = 0; storey < 4; storey++)
        add_storey(&model, 3.5f + 3 * (float)storey);
    memcpy(model.paint, TILES, sizeof model.paint);
    const sunder_vec3 eaves[4] = {
        {-2.4f, 15.5f, -2.4f}, {2.4f, 15.5f, -2.4f}, {2.4f, 15.5f, 2.4f}, {-2.4f, 15.5f, 2.4f}};
    shape_add_quad(&model, eaves[0], eaves[1], eaves[2], eaves[3]);
    for (int i = 0; i < 4; i++)
        shape_add_triangle(&model, eaves[(i + 1) % 4], eaves[i], (sunder_vec3){0, 17.6f, 0});

    sunder_mesh mesh = shape_mesh(&model);
    mesh.render_material_name = "plaster";
    sunder_material masonry = sunder_material_default();
    sunder_material_preset(scene->context, "brick", &masonry);
    masonry.tensile_strength *= 2;
    masonry.shear_strength *= 2;
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 700;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    desc.materials = &masonry;
    desc.material_count = 1;
    sunder_breakable *tower = NULL;
    sunder_result result = sunder_fracture(scene->context, &mesh, 1, &desc, &tower);
    shape_free(&model);
    TRY(result);
    stage_add_breakable(scene, tower, 3);
    for (int i = 0; i < 2; i++)
        stage_add_action(
            scene,
            (sunder_action){
                0.5 + 0.4 * i, SUNDER_ACTION_BLAST, {1.4, 1.5, i ? -1.65 : 1.65}, .radius = 1.7, .speed = 9});
    return SUNDER_OK;
}

static sunder_result build_wardrobe(stage *scene)
{
    static const struct {
        uint32_t garments;
        double leaves;
    } OUTFITS[] = {{WEARS(HAIR) | WEARS(SHIRT) | WEARS(TROUSERS) | WEARS(BOOTS), 1.1},
                   {WEARS(HAT) | WEARS(ROBE) | WEARS(TROUSERS), 2.2},
                   {WEARS(HELMET) | WEARS(ARMOUR) | WEARS(TROUSERS) | WEARS(BOOTS) | WEARS(CAPE), INFINITY}};
    scene->settings.has_ground = true;
    for (size_t i = 0; i < COUNT_OF(OUTFITS); i++) {
        role next = {.transform = {{-3.5, 0, 0}, {0, sqrtf(0.5f), 0, sqrtf(0.5f)}, 1},
                     .velocity = {MANNEQUIN_PACE, 0, 0},
                     .enters = i ? OUTFITS[i - 1].leaves : 0,
                     .leaves = OUTFITS[i].leaves};
        sunder_part *dressed;
        TRY(mannequin_dress(scene->context, OUTFITS[i].garments, &dressed));
        next.part = dressed;
        next.clip = sunder_part_get_info(next.part)->clips;
        APPEND(scene->roles, next);
    }
    stage_add_action(
        scene,
        (sunder_action){.time = 3.7, .kind = SUNDER_ACTION_RAGDOLL, .character = scene->roles.count - 1});
    return SUNDER_OK;
}

// From the camera's side, at where a point of the figure will be.
static void aim_hit(stage *scene, const role *target, double time, vector at, double amount)
{
    vector point = plus(plus(target->transform.position, at, 1), target->velocity, time);
    stage_add_action(
        scene, (sunder_action){
                   time, SUNDER_ACTION_HIT, plus(point, (vector){0, 0, 2}, 1), {0, 0, -4}, .amount = amount});
}

sunder_result add_mannequin(stage *scene, const sunder_character_asset_desc *desc, role **added)
{
    sunder_part *dressed;
    sunder_character_asset *asset;
    sunder_character_asset_desc whole = *desc;
    TRY(mannequin_dress(
        scene->context,
        1u << GARMENT_HAIR | 1u << GARMENT_SHIRT | 1u << GARMENT_TROUSERS | 1u << GARMENT_BOOTS, &dressed));
    whole.leader = dressed;
    sunder_result result = sunder_character_asset_create(scene->context, &whole, &asset);
    sunder_part_destroy(dressed);
    TRY(result);
    scene->settings.has_ground = true;
    APPEND(scene->roles, (role){.transform = sunder_transform_at(0, 0, 0),
                                .velocity = {0, 0, MANNEQUIN_PACE},
                                .leaves = INFINITY});
    role *own = *added = &scene->roles.items[scene->roles.count - 1];
    TRY(role_cast(own, scene->context, asset));
    own->clip = sunder_part_get_info(own->part)->clips;
    return SUNDER_OK;
}

static sunder_result build_dummy(stage *scene)
{
    role *own;
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.notifies =
        &(sunder_notify){"walk", 1.05, "forearm.r", SUNDER_NOTIFY_SEVER,
                         .kick = {{-1.5f, 2.5f, 0.5f}, {4, 0, 6}, .space = SUNDER_SPACE_COMPONENT}};
    desc.notify_count = 1;
    TRY(add_mannequin(scene, &desc, &own));
    own->transform.position.z = -4.2;
    static const double HITS[][4] = {{0.3, 0, 1.38, 80},    {0.5, 0.1, 0.72, 60}, {0.7, 0, 1.18, 80},
                                     {0.9, -0.1, 0.72, 55}, {1.2, 0, 1.7, 40},    {1.6, 0.22, 1.36, 55},
                                     {2.2, 0.22, 1.36, 55}, {2.75, 0, 1.7, 60},   {3.1, -0.1, 0.35, 100}};
    for (size_t i = 0; i < COUNT_OF(HITS); i++)
        aim_hit(scene, own, HITS[i][0], (vector){HITS[i][1], HITS[i][2], 0}, HITS[i][3]);
    stage_add_action(scene, (sunder_action){.time = 3.15, .kind = SUNDER_ACTION_RAGDOLL});
    return SUNDER_OK;
}

const demo DEMOS[DEMO_COUNT] = {{"siege",
                                 "cannon breach a keep in the snow, and its tower falls on the besiegers",
                                 build_siege,
                                 {2.5, 4.4, 7.5},
                                 {-14, 7, 34.5},
                                 {5.2, 5.4, 3},
                                 {3, 8.5, 28},
                                 {12.5, 1.8, 8},
                                 {0.55, 6.1}},
                                {"wall",
                                 "cannon balls through brickwork, and a charge",
                                 build_wall,
                                 {1.95, 3.1, 7},
                                 {-5.4, 2.2, -7.2},
                                 .target = {-0.1, 1.5, -0.7}},
                                {"tower",
                                 "it loses its pillars, leans, cracks and falls",
                                 build_tower,
                                 {3.2, 4.75, 10},
                                 {21, 10, 31},
                                 .target = {8.5, 7, 0}},
                                {"wardrobe",
                                 "a figure walks, changes its clothes and falls",
                                 build_wardrobe,
                                 {1.9, 3.35, 7},
                                 {0.2, 1.6, 4.7},
                                 .target = {0.7, 0.85, 0}},
                                {"dummy",
                                 "a figure is worn down, loses its limbs and falls",
                                 build_dummy,
                                 {1.5, 2.95, 7},
                                 {3.0, 1.9, 3.3},
                                 .target = {-0.1, 0.75, -0.4}},
                                {"snow",
                                 "a figure and two balls leave tracks while it snows",
                                 build_winter,
                                 {2.5, 4.5, 7},
                                 {0.6, 3.7, 8.6},
                                 .target = {0.1, 0.55, 0}},
                                {"slice",
                                 "a figure and some props are cut apart, and a window is shot out",
                                 build_dojo,
                                 {1.55, 2.3, 6},
                                 {0.5, 2.0, 5.5},
                                 .target = {-0.1, 0.7, 0}}};
