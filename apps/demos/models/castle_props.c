// The parts of the castle scene that are not stone: roofs, the gate, cannon and firs.
#include "demos/models/castle.h"

#include "demos/models/layout.h"
#include "demos/models/masonry.h"
#include "shared/shapes.h"

static const float TILES[4] = {0.04f, 0.052f, 0.075f, 1}, OAK[4] = {0.085f, 0.042f, 0.02f, 1},
                   IRON[4] = {0.025f, 0.025f, 0.03f, 1}, BRONZE[4] = {0.085f, 0.06f, 0.03f, 1},
                   NEEDLES[4] = {0.012f, 0.04f, 0.028f, 1}, GOLD[4] = {0.6f, 0.3f, 0.02f, 1};

// Fractures the shape as wood, and frees it. A `density` above 0 makes it a light framework.
static sunder_result fracture_timber(sunder_context *context, shape *model, sunder_fracture_desc desc,
                                     float density, sunder_breakable **breakable)
{
    sunder_material wood = sunder_material_default();
    sunder_material_preset(context, "wood", &wood);
    memcpy(wood.interior_color, (float[]){0.13f, 0.07f, 0.035f, 1}, sizeof wood.interior_color);
    if (density > 0) {
        wood.density = density;
        wood.tensile_strength = wood.shear_strength = 1000 * density;
    }
    return shape_fracture(context, model, "timber", &wood, desc, breakable);
}

sunder_result create_roof(sunder_context *context, double radius, uint32_t sides,
                          sunder_breakable **breakable)
{
    enum {
        ROWS = 12,
        BARE_ROWS = 4
    };
    float eaves = (float)(radius / cos(PI / sides)),
          height = (float)(sides > 4 ? 1.6 * radius : 1.15 * radius);
    profile_point outline[2 * ROWS + 3] = {{0, 0.72f * height, .color = OAK},
                                           {eaves - 0.45f, 0, .color = OAK}};
    // Each row of slates overhangs the one below. Snow has slid off the lowest.
    for (uint32_t i = 0; i < 2 * ROWS; i++) {
        uint32_t row = i / 2;
        float rise = (float)(row + i % 2) / ROWS, lip = i % 2 ? 0.03f : row > BARE_ROWS ? 0.06f : 0.13f;
        outline[2 + i] = (profile_point){eaves * powf(1 - rise, 1.2f) + lip, height * rise,
                                         row >= BARE_ROWS ? SNOW_COLOR : TILES,
                                         i == 2 * BARE_ROWS && sides > 4 ? TILES : NULL};
    }
    outline[2 * ROWS + 2] = (profile_point){0, height, .color = TILES};
    shape model = {0};
    shape_add_lathe(&model, yaw_transform(splat(0), PI / sides), outline, COUNT_OF(outline), sides, 0);
    shape_add_colored_box(&model, IRON, (sunder_vec3){-0.04f, height - 0.3f, -0.04f},
                          (sunder_vec3){0.04f, height + 1.5f, 0.04f});
    for (int i = 0; i < 12; i++) {
        float x = 0.13f * (float)i, half = 0.3f - 0.023f * (float)i,
              y = height + 1.15f + 0.07f * sinf(4 * x) - 0.1f * x;
        shape_add_colored_box(&model, GOLD, (sunder_vec3){x, y - half, -0.03f},
                              (sunder_vec3){x + 0.14f, y + half, 0.03f});
    }
    return fracture_timber(context, &model, fracture_desc_with(40, SUNDER_ANCHOR_BOTTOM), 400, breakable);
}

sunder_result create_gate(sunder_context *context, sunder_breakable **breakable)
{
    const float half = (float)GATE_WIDTH / 2 - 0.02f, width = half / 4;
    shape model = {0};
    for (uint32_t i = 0; i < 8; i++) {
        float tone = 0.7f + 0.7f * hash01(i, 6), x = (float)i * width - half;
        shape_add_colored_box(&model, (float[]){OAK[0] * tone, OAK[1] * tone, OAK[2] * tone, 1},
                              (sunder_vec3){x, 0, -0.06f}, (sunder_vec3){x + width - 0.02f, 4, 0.06f});
    }
    for (int i = 0; i < 3; i++)
        shape_add_colored_box(&model, IRON, (sunder_vec3){-half, 0.6f + 1.1f * (float)i, 0},
                              (sunder_vec3){half, 0.76f + 1.1f * (float)i, 0.09f});
    sunder_fracture_desc desc = fracture_desc_with(40, SUNDER_ANCHOR_BOTTOM);
    desc.pattern = SUNDER_PATTERN_SPLINTER;
    desc.grain = (sunder_vec3){0, 1, 0};
    return fracture_timber(context, &model, desc, 0, breakable);
}

sunder_result create_cannon(sunder_context *context, sunder_breakable **breakable)
{
    static const profile_point BARREL[] = {
        {0, -1.15f, .color = BRONZE},    {0.1f, -1.1f, .color = BRONZE},   {0.07f, -0.95f, .color = BRONZE},
        {0.33f, -0.8f, .color = IRON},   {0.33f, -0.68f, .color = BRONZE}, {0.29f, -0.66f, .color = BRONZE},
        {0.27f, 0.3f, .color = IRON},    {0.3f, 0.32f, .color = IRON},     {0.3f, 0.44f, .color = IRON},
        {0.25f, 0.46f, .color = BRONZE}, {0.22f, 1.5f, .color = BRONZE},   {0.29f, 1.62f, .color = BRONZE},
        {0.29f, 1.72f, .color = IRON},   {0.18f, 1.72f, .color = IRON},    {0, 1.2f, .color = IRON}};
    static const profile_point RIM[] = {{0.62f, -0.06f, .color = OAK},  {0.73f, -0.06f, .color = IRON},
                                        {0.77f, -0.06f, .color = IRON}, {0.77f, 0.06f, .color = IRON},
                                        {0.73f, 0.06f, .color = OAK},   {0.62f, 0.06f, .color = OAK},
                                        {0.62f, -0.06f, .color = OAK}};
    static const profile_point SPOKE[] = {{0, -0.68f, .color = OAK},
                                          {0.05f, -0.66f, .color = OAK},
                                          {0.05f, 0.66f, .color = OAK},
                                          {0, 0.68f, .color = OAK}};
    const float sin45 = sqrtf(0.5f);
    shape model = {0};
    shape_add_lathe(&model, (sunder_transform){{0, 1.2, 0}, {sinf(0.715f), 0, 0, cosf(0.715f)}, 1}, BARREL,
                    COUNT_OF(BARREL), 14, 0);
    for (int side = -1; side <= 1; side += 2) {
        dvec3 hub = {0.68 * side, 0.77, 0};
        shape_add_lathe(&model, (sunder_transform){hub, {0, 0, sin45, sin45}, 1}, RIM, COUNT_OF(RIM), 20, 0);
        for (int i = 0; i < 5; i++) {
            float half_angle = (float)(PI / 10 * i);
            shape_add_lathe(&model, (sunder_transform){hub, {sinf(half_angle), 0, 0, cosf(half_angle)}, 1},
                            SPOKE, COUNT_OF(SPOKE), 4, 0);
        }
        float x = 0.32f * (float)side;
        shape_add_colored_box(&model, OAK, (sunder_vec3){x - 0.08f, 0.6f, -1},
                              (sunder_vec3){x + 0.08f, 1.2f, 0.45f});
        shape_add_lathe(&model, (sunder_transform){{x, 0.48, -1.5}, {sinf(0.57f), 0, 0, cosf(0.57f)}, 1},
                        (profile_point[]){{0, -1, .color = OAK},
                                          {0.12f, -1, .color = OAK},
                                          {0.16f, 1, .color = OAK},
                                          {0, 1, .color = OAK}},
                        4, 4, 0);
    }
    shape_add_colored_box(&model, IRON, (sunder_vec3){-0.82f, 0.68f, -0.09f},
                          (sunder_vec3){0.82f, 0.86f, 0.09f});
    return fracture_timber(context, &model, fracture_desc_with(1, SUNDER_ANCHOR_BOTTOM), 0, breakable);
}

sunder_result create_fir(sunder_context *context, sunder_breakable **breakable)
{
    enum {
        TIERS = 7
    };
    profile_point outline[3 * TIERS + 3] = {{0, 0, .color = OAK}, {0.22f, 0, .color = OAK}};
    for (uint32_t tier = 0; tier < TIERS; tier++) {
        float tier_radius = 2.1f - 0.26f * (float)tier, y = 1 + 1.1f * (float)tier;
        outline[2 + 3 * tier] =
            (profile_point){tier ? 0.45f * tier_radius : 0.2f, y + 0.2f, .color = NEEDLES};
        outline[3 + 3 * tier] = (profile_point){tier_radius, y, SNOW_COLOR, NEEDLES};
        outline[4 + 3 * tier] = (profile_point){0.62f * tier_radius, y + 0.75f, NEEDLES, SNOW_COLOR};
    }
    outline[3 * TIERS + 2] = (profile_point){0, 9.3f, .color = NEEDLES};
    shape model = {0};
    shape_add_lathe(&model, sunder_transform_at(0, 0, 0), outline, COUNT_OF(outline), 14, 0.27f);
    return fracture_timber(context, &model, fracture_desc_with(1, SUNDER_ANCHOR_BOTTOM), 0, breakable);
}
