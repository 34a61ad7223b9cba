// Generates the mannequin. Every limb and garment is a smooth tube, lofted through horizontal oval rings.
#include "demos/models/mannequin.h"

#include "demos/models/layout.h"

#define WALK_KEYS 25

enum {
    HIPS,
    SPINE,
    CHEST,
    NECK,
    HEAD,
    UPPERARM,
    FOREARM,
    HAND,
    THIGH,
    SHIN,
    FOOT,
    SIDE_BONES = FOOT - HEAD,
    BONE_COUNT = FOOT + 1 + SIDE_BONES
};

static const struct {
    const char *names[2];
    uint32_t parent;
    sunder_vec3 at;
} BONES[FOOT + 1] = {{{"hips"}, SUNDER_NONE, {0, 0.98f, 0}},
                     {{"spine"}, HIPS, {0, 1.1f, 0}},
                     {{"chest"}, SPINE, {0, 1.27f, 0}},
                     {{"neck"}, CHEST, {0, 1.5f, -0.01f}},
                     {{"head"}, NECK, {0, 1.565f, 0}},
                     {{"upperarm.l", "upperarm.r"}, CHEST, {0.205f, 1.42f, -0.01f}},
                     {{"forearm.l", "forearm.r"}, UPPERARM, {0.255f, 1.15f, -0.02f}},
                     {{"hand.l", "hand.r"}, FOREARM, {0.285f, 0.9f, 0}},
                     {{"thigh.l", "thigh.r"}, HIPS, {0.09f, 0.92f, 0}},
                     {{"shin.l", "shin.r"}, THIGH, {0.1f, 0.51f, 0.01f}},
                     {{"foot.l", "foot.r"}, SHIN, {0.1f, 0.09f, -0.015f}}};

// A cross-section of a tube. The fractional part of `bone` is the skin weight of the next bone.
typedef struct ring {
    float x, y, z, width, depth, bone;
} ring;

// The rings of each tube run from top to bottom.
static const ring TRUNK[] = {{0, 1.8f, 0.005f, 0, 0, 4},
                             {0, 1.785f, 0.005f, 0.048f, 0.058f, 4},
                             {0, 1.735f, 0.008f, 0.08f, 0.097f, 4},
                             {0, 1.67f, 0.012f, 0.078f, 0.098f, 4},
                             {0, 1.6f, 0.022f, 0.06f, 0.076f, 4},
                             {0, 1.565f, 0.002f, 0.048f, 0.054f, 3.6f},
                             {0, 1.515f, -0.01f, 0.055f, 0.056f, 2.7f},
                             {0, 1.465f, -0.012f, 0.165f, 0.082f, 2},
                             {0, 1.39f, 0, 0.18f, 0.115f, 2},
                             {0, 1.28f, 0.005f, 0.162f, 0.115f, 1.6f},
                             {0, 1.13f, 0.005f, 0.135f, 0.095f, 0.8f},
                             {0, 1.02f, -0.003f, 0.157f, 0.105f, 0.1f},
                             {0, 0.92f, -0.01f, 0.168f, 0.112f, 0},
                             {0, 0.85f, -0.005f, 0.11f, 0.08f, 0},
                             {0, 0.835f, 0, 0, 0, 0}};
static const ring ARM[] = {{0.185f, 1.478f, -0.01f, 0, 0, 5},
                           {0.195f, 1.46f, -0.01f, 0.046f, 0.046f, 5},
                           {0.215f, 1.39f, -0.01f, 0.056f, 0.058f, 5},
                           {0.238f, 1.26f, -0.012f, 0.044f, 0.05f, 5},
                           {0.255f, 1.15f, -0.02f, 0.037f, 0.039f, 5.5f},
                           {0.266f, 1.07f, -0.013f, 0.04f, 0.043f, 6},
                           {0.285f, 0.91f, 0, 0.022f, 0.028f, 6.3f},
                           {0.29f, 0.84f, 0.006f, 0.02f, 0.046f, 7},
                           {0.283f, 0.755f, 0.008f, 0.013f, 0.036f, 7},
                           {0.277f, 0.725f, 0.008f, 0, 0, 7}};
static const ring LEG[] = {{0.08f, 0.99f, 0, 0, 0, 8},
                           {0.083f, 0.95f, 0, 0.07f, 0.085f, 8},
                           {0.092f, 0.83f, 0.003f, 0.083f, 0.092f, 8},
                           {0.098f, 0.65f, 0.01f, 0.068f, 0.074f, 8},
                           {0.1f, 0.51f, 0.012f, 0.051f, 0.055f, 8.5f},
                           {0.102f, 0.38f, -0.008f, 0.056f, 0.062f, 9},
                           {0.1f, 0.15f, -0.015f, 0.032f, 0.037f, 9},
                           {0.1f, 0.085f, 0, 0.036f, 0.058f, 9.8f},
                           {0.103f, 0.04f, 0.045f, 0.045f, 0.12f, 10},
                           {0.103f, 0.012f, 0.047f, 0.044f, 0.122f, 10},
                           {0.103f, 0.01f, 0.047f, 0, 0, 10}};
static const ring HAT[] = {{0, 2.06f, -0.06f, 0, 0, 4},
                           {0, 1.93f, -0.015f, 0.045f, 0.048f, 4},
                           {0, 1.77f, 0.006f, 0.095f, 0.11f, 4},
                           {0, 1.745f, 0.006f, 0.125f, 0.14f, 4},
                           {0, 1.725f, 0.006f, 0.22f, 0.23f, 4}};
static const ring CAPE[] = {{0, 1.5f, -0.01f, 0.1f, 0.09f, 2},
                            {0, 1.44f, -0.03f, 0.22f, 0.13f, 2},
                            {0, 1.2f, -0.05f, 0.26f, 0.14f, 2},
                            {0, 0.85f, -0.08f, 0.31f, 0.15f, 2},
                            {0, 0.48f, -0.11f, 0.36f, 0.16f, 2}};
static const ring KETTLE_HAT[] = {{0, 1.86f, 0.005f, 0, 0, 4},
                                  {0, 1.82f, 0.005f, 0.07f, 0.082f, 4},
                                  {0, 1.74f, 0.006f, 0.102f, 0.118f, 4},
                                  {0, 1.7f, 0.006f, 0.17f, 0.185f, 4}};
static const ring SHIELD[] = {{0.34f, 1.3f, 0, 0, 0, 6},
                              {0.34f, 1.28f, 0, 0.02f, 0.22f, 6},
                              {0.35f, 1.02f, 0, 0.03f, 0.23f, 6},
                              {0.35f, 0.76f, 0, 0.02f, 0.14f, 6},
                              {0.35f, 0.6f, 0, 0, 0, 6}};
static const ring PIKE[] = {{0.3f, 2.95f, 0.62f, 0, 0, 7},
                            {0.3f, 2.7f, 0.55f, 0.035f, 0.045f, 7},
                            {0.3f, 2.6f, 0.522f, 0.017f, 0.017f, 7},
                            {0.3f, 0.52f, -0.06f, 0.017f, 0.017f, 7},
                            {0.3f, 0.5f, -0.066f, 0, 0, 7}};

// A range of rings, widened by `inflation`. An off-centre tube is mirrored, except the shield and the pike.
static const struct tube {
    garment garment;
    const ring *rings;
    int first, last;
    float inflation, color[3];
} TUBES[] = {{GARMENT_BODY, TRUNK, 0, 14, 0, {0.62f, 0.37f, 0.23f}},
             {GARMENT_BODY, ARM, 0, 9, 0, {0.62f, 0.37f, 0.23f}},
             {GARMENT_BODY, LEG, 0, 10, 0, {0.62f, 0.37f, 0.23f}},
             {GARMENT_HAIR, TRUNK, 0, 2, 0.01f, {0.06f, 0.025f, 0.01f}},
             {GARMENT_SHIRT, TRUNK, 6, 11, 0.014f, {0.7f, 0.66f, 0.55f}},
             {GARMENT_SHIRT, ARM, 0, 4, 0.011f, {0.7f, 0.66f, 0.55f}},
             {GARMENT_TROUSERS, TRUNK, 10, 14, 0.008f, {0.04f, 0.08f, 0.15f}},
             {GARMENT_TROUSERS, LEG, 0, 6, 0.008f, {0.04f, 0.08f, 0.15f}},
             {GARMENT_BOOTS, LEG, 5, 10, 0.013f, {0.09f, 0.04f, 0.015f}},
             {GARMENT_ROBE, TRUNK, 6, 12, 0.018f, {0.1f, 0.04f, 0.26f}},
             {GARMENT_ROBE, ARM, 0, 6, 0.016f, {0.1f, 0.04f, 0.26f}},
             {GARMENT_HAT, HAT, 0, 4, 0, {0.07f, 0.03f, 0.18f}},
             {GARMENT_ARMOUR, TRUNK, 6, 12, 0.02f, {0.36f, 0.38f, 0.42f}},
             {GARMENT_ARMOUR, ARM, 0, 6, 0.01f, {0.13f, 0.14f, 0.16f}},
             {GARMENT_ARMOUR, ARM, 0, 2, 0.028f, {0.6f, 0.42f, 0.1f}},
             {GARMENT_HELMET, TRUNK, 0, 3, 0.016f, {0.36f, 0.38f, 0.42f}},
             {GARMENT_CAPE, CAPE, 0, 4, 0, {0.45f, 0.015f, 0.02f}},
             {GARMENT_TABARD, TRUNK, 7, 13, 0.03f, {0.45f, 0.015f, 0.02f}},
             {GARMENT_KETTLE_HAT, KETTLE_HAT, 0, 3, 0, {0.2f, 0.21f, 0.24f}},
             {GARMENT_SHIELD, SHIELD, 0, 4, 0, {0.45f, 0.015f, 0.02f}},
             {GARMENT_PIKE, PIKE, 0, 2, 0, {0.3f, 0.32f, 0.36f}},
             {GARMENT_PIKE, PIKE, 2, 4, 0, {0.12f, 0.06f, 0.025f}}};

static const char *const GARMENT_NAMES[GARMENT_COUNT] = {
    "body",   "hair",   "shirt", "trousers", "boots",      "robe",   "hat",
    "armour", "helmet", "cape",  "tabard",   "kettle_hat", "shield", "pike"};

typedef struct loft_vertex {
    sunder_vec3 position, normal;
    float uv[2], color[4], joints[4], weights[4];
} loft_vertex;

typedef struct loft {
    LIST(loft_vertex) vertices;
    LIST(uint32_t) indices;
} loft;

// Returns the index of a left or central bone's counterpart. `side` is 0 for left and 1 for right.
static uint32_t bone_on_side(uint32_t bone, int side)
{
    return bone > HEAD && bone != SUNDER_NONE && side ? bone + SIDE_BONES : bone;
}

// Interpolates the rings with a Catmull-Rom spline. Only `bone` is interpolated linearly.
static ring interpolate_ring(const struct tube *tube, double along)
{
    int index = (int)clamp(along, tube->first, tube->last - 1);
    float t = (float)(clamp(along, tube->first, tube->last) - index), near[4][6], values[6];
    for (int k = 0; k < 4; k++)
        memcpy(near[k], &tube->rings[(int)clamp(index + k - 1, tube->first, tube->last)], sizeof(ring));
    for (int i = 0; i < 6; i++) {
        float bend = (1 - t) * (near[1][i] - (near[0][i] + near[2][i]) / 2) +
                     t * (near[2][i] - (near[1][i] + near[3][i]) / 2);
        values[i] = near[1][i] * (1 - t) + near[2][i] * t + (i < 5 ? t * (1 - t) * bend : 0);
    }
    return (ring){values[0], values[1], values[2], values[3], values[4], values[5]};
}

static dvec3 tube_point(const struct tube *tube, double along, double angle)
{
    ring at = interpolate_ring(tube, along);
    return (dvec3){at.x + at.width * sin(angle), at.y, at.z + at.depth * cos(angle)};
}

static loft_vertex tube_vertex(const struct tube *tube, double along, double angle, int side)
{
    double inside = clamp(along, tube->first + 0.02, tube->last - 0.02);
    const dvec3 mirror = {side ? -1 : 1, 1, 1};
    ring at = interpolate_ring(tube, along);
    dvec3 normal =
        normalize(cross(sub(tube_point(tube, inside + 0.02, angle), tube_point(tube, inside - 0.02, angle)),
                        sub(tube_point(tube, inside, angle + 0.02), tube_point(tube, inside, angle - 0.02))));
    // Adding zero turns -0 into 0, as the hashes that the tests pin have it.
    normal = at.width > 0 ? add(splat(0), normal) : (dvec3){0, along == tube->first ? 1 : -1, 0};
    dvec3 p = add_scaled(tube_point(tube, along, angle), normal, tube->inflation);
    uint32_t bone = (uint32_t)at.bone;
    float weight = at.bone - (float)bone;
    return (loft_vertex){to_vec3(mul(p, mirror)),
                         to_vec3(mul(normal, mirror)),
                         {(float)(angle / (2 * PI)), at.y},
                         {tube->color[0], tube->color[1], tube->color[2], 1},
                         {(float)bone_on_side(bone, side), (float)bone_on_side(bone + (weight > 0), side)},
                         {1 - weight, weight}};
}

static void add_tube(loft *lofted, const struct tube *tube, int side, uint32_t detail)
{
    bool open = tube->garment == GARMENT_CAPE;
    uint32_t columns = detail ? 10 * detail : 8, rows = (uint32_t)(tube->last - tube->first) * (detail + 1),
             first = lofted->vertices.count;
    for (uint32_t row = 0; row <= rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            APPEND(lofted->vertices, tube_vertex(tube, tube->first + row / (detail + 1.0),
                                                 open ? 2 * PI * (0.32 + 0.36 * column / (columns - 1))
                                                      : 2 * PI * column / columns,
                                                 side));
    for (uint32_t i = 0; i < 2 * rows * columns; i++) {
        uint32_t row = i / 2 / columns, left = i / 2 % columns, right = (left + 1) % columns,
                 top = first + row * columns;
        const uint32_t corners[3] = {top + (i % 2 ? right : left), top + columns + left,
                                     i % 2 ? top + columns + right : top + right};
        bool pole = i % 2 ? row + 1 == rows && tube->rings[tube->last].width == 0
                          : row == 0 && tube->rings[tube->first].width == 0;
        for (int k = 0; k < 3 && !pole && (right || !open); k++)
            APPEND(lofted->indices, corners[side ? 2 - k : k]);
    }
}

// Returns a bone's rotation in the walk cycle: a pitch about X (a limb swings back), then a yaw about Y.
static sunder_quat walk_rotation(uint32_t bone, double phase)
{
    double swing = sin(phase), lift = pow(fmax(0, cos(phase + 0.55)), 2);
    double pitches[FOOT + 1] = {[SPINE] = 0.03, [CHEST] = 0.02, [HEAD] = -0.03, [HAND] = -0.1};
    pitches[UPPERARM] = 0.38 * swing;
    pitches[FOREARM] = -0.4 + 0.22 * swing;
    pitches[THIGH] = -0.4 * swing - 0.12 - 0.1 * lift;
    pitches[SHIN] = 0.1 + 0.95 * lift;
    pitches[FOOT] = 0.15 * swing - 0.25 * lift;
    const double yaws[FOOT + 1] = {[HIPS] = -0.1, [CHEST] = 0.2, [HEAD] = -0.1};
    double pitch = pitches[bone] / 2, yaw = yaws[bone] * swing / 2;
    return (sunder_quat){(float)(cos(yaw) * sin(pitch)), (float)(sin(yaw) * cos(pitch)),
                         (float)(-sin(yaw) * sin(pitch)), (float)(cos(yaw) * cos(pitch))};
}

static sunder_result add_walk_clip(sunder_context *context, sunder_part *part)
{
    float times[WALK_KEYS];
    sunder_quat rotations[BONE_COUNT][WALK_KEYS];
    sunder_vec3 hip_positions[WALK_KEYS];
    sunder_clip_channel channels[BONE_COUNT + 1] = {
        [BONE_COUNT] = {
            HIPS, SUNDER_PROPERTY_TRANSLATION, {times, (float *)hip_positions, WALK_KEYS, .width = 3}}};
    for (int key = 0; key < WALK_KEYS; key++) {
        double phase = 2 * PI * key / (WALK_KEYS - 1);
        times[key] = (float)(MANNEQUIN_STRIDE_SECONDS * phase / (2 * PI));
        hip_positions[key] = (sunder_vec3){0, (float)(BONES[HIPS].at.y - 0.05 * pow(sin(phase), 2)), 0};
        for (uint32_t i = 0; i < BONE_COUNT; i++)
            rotations[i][key] =
                i > FOOT ? walk_rotation(i - SIDE_BONES, phase + PI) : walk_rotation(i, phase);
    }
    for (uint32_t i = 0; i < BONE_COUNT; i++)
        channels[i] = (sunder_clip_channel){
            i, SUNDER_PROPERTY_ROTATION, {times, (float *)rotations[i], WALK_KEYS, 4, .is_rotation = true}};
    return sunder_part_add_clip(context, part,
                                &(sunder_clip){"walk", MANNEQUIN_STRIDE_SECONDS, channels, BONE_COUNT + 1});
}

static sunder_result create_skeleton(sunder_context *context, sunder_joint *joints,
                                     sunder_skeleton **skeleton)
{
    sunder_bone bones[BONE_COUNT];
    for (uint32_t i = 0; i < BONE_COUNT; i++) {
        int side = i > FOOT;
        uint32_t source = side ? i - SIDE_BONES : i, parent = BONES[source].parent;
        sunder_vec3 at = BONES[source].at, from = parent == SUNDER_NONE ? (sunder_vec3){0} : BONES[parent].at;
        float mirror = side ? -1 : 1;
        sunder_bone_pose rest = {
            {mirror * (at.x - from.x), at.y - from.y, at.z - from.z}, QUAT_IDENTITY, {1, 1, 1}};
        bones[i] = (sunder_bone){BONES[source].names[side], bone_on_side(parent, side), rest, false};
        joints[i] = (sunder_joint){i, {{{1}, {0, 1}, {0, 0, 1}, {-mirror * at.x, -at.y, -at.z, 1}}}};
    }
    return sunder_skeleton_create(context, bones, BONE_COUNT, skeleton);
}

// Creates a part of the lofted mesh. The body also gets its clip and physics asset, and the cape its cloth.
static sunder_result create_part(sunder_context *context, garment kind, const loft *lofted,
                                 sunder_part **part)
{
    sunder_joint joints[BONE_COUNT];
    sunder_skeleton *skeleton;
    TRY(create_skeleton(context, joints, &skeleton));
    const loft_vertex *first = lofted->vertices.items;
    sunder_mesh mesh = sunder_mesh_default();
    mesh.vertex_count = lofted->vertices.count;
    mesh.positions = (sunder_view){&first->position, sizeof *first};
    mesh.normals = (sunder_view){&first->normal, sizeof *first};
    mesh.uvs[0] = (sunder_view){first->uv, sizeof *first};
    mesh.colors[0] = (sunder_view){first->color, sizeof *first};
    mesh.indices = lofted->indices.items;
    mesh.index_count = lofted->indices.count;
    mesh.render_material = kind != GARMENT_BODY;
    mesh.render_material_name = kind == GARMENT_BODY ? "skin" : "clothes";
    sunder_skinned_mesh skinned = {&mesh, joints, BONE_COUNT, .name = GARMENT_NAMES[kind]};
    skinned.joint_indices[0] = (sunder_view){first->joints, sizeof *first};
    skinned.weights[0] = (sunder_view){first->weights, sizeof *first};
    sunder_result result = sunder_part_create(context, skeleton, &skinned, 1, part);
    sunder_skeleton_destroy(skeleton);
    TRY(result);
    TRY(kind == GARMENT_BODY ? add_walk_clip(context, *part) : SUNDER_OK);
    TRY(kind == GARMENT_BODY ? sunder_part_generate_physics(context, *part, 75) : SUNDER_OK);
    return kind == GARMENT_CAPE ? sunder_part_generate_cloth(context, *part, NULL) : SUNDER_OK;
}

// Whether the tube is built for this side: 0 is the left or the centre, and 1 the right.
static bool is_on_side(const struct tube *tube, int side)
{
    return tube->garment == GARMENT_PIKE ? side
                                         : !side || (tube->rings->x != 0 && tube->garment != GARMENT_SHIELD);
}

static sunder_result create_garment(sunder_context *context, garment kind, const outfit *style,
                                    sunder_part **part)
{
    loft lofted = {0};
    for (const struct tube *tube = TUBES; tube < TUBES + COUNT_OF(TUBES); tube++)
        for (int side = 0; side < 2; side++)
            if (tube->garment == kind && is_on_side(tube, side))
                add_tube(&lofted, tube, side, style->detail);
    bool is_dyed = style->accent_color && 1u << kind & (WEARS(CAPE) | WEARS(TABARD) | WEARS(SHIELD));
    for (uint32_t i = 0; is_dyed && i < lofted.vertices.count; i++)
        memcpy(lofted.vertices.items[i].color, style->accent_color, sizeof(float[3]));
    sunder_result result = lofted.vertices.items
                               ? create_part(context, kind, &lofted, part)
                               : sunder_context_fail(context, SUNDER_INVALID_ARGUMENT, "no such garment");
    free(lofted.vertices.items);
    free(lofted.indices.items);
    return result;
}

sunder_result mannequin_part(sunder_context *context, garment kind, uint32_t detail, sunder_part **part)
{
    return create_garment(context, kind, &(outfit){.detail = detail}, part);
}

sunder_result mannequin_dress(sunder_context *context, uint32_t garments, sunder_part **dressed)
{
    return mannequin_create(context, &(outfit){garments, 2, NULL}, dressed);
}

sunder_result mannequin_create(sunder_context *context, const outfit *style, sunder_part **dressed)
{
    sunder_part *parts[GARMENT_COUNT] = {0};
    sunder_merge_item items[GARMENT_COUNT];
    sunder_merge_desc desc = {.clips = true, .cloth = true, .hide_covered = true, .cover_distance = 0.04};
    sunder_result result = SUNDER_OK;
    uint32_t count = 0;
    for (garment kind = GARMENT_BODY; result == SUNDER_OK && kind < GARMENT_COUNT; kind++) {
        if (kind != GARMENT_BODY && !(style->garments & 1u << kind))
            continue;
        result = create_garment(context, kind, style, &parts[count]);
        items[count] = (sunder_merge_item){.part = parts[count]};
        count++;
    }
    result = result == SUNDER_OK ? sunder_merge(context, items, count, &desc, dressed) : result;
    while (count-- > 0)
        sunder_part_destroy(parts[count]);
    return result;
}
