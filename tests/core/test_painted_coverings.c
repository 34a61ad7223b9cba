// Clothes and armour that are only painted on a body.
#include "cut_fixture.h"

#include "base/color.h"
#include "measure.h"

// The columns of a figure's palette texture.
typedef enum body_part {
    FACE,
    HANDS,
    ARMS,
    CHEST,
    LEGS,
    BODY_PARTS
} body_part;

typedef struct figure_bone {
    const char *name;
    uint32_t parent;
    body_part part;
    dvec3 joint, centre, size; // Of its box.
} figure_bone;

static const figure_bone FIGURE[] = {{"hips", NONE, LEGS, {0, 1, 0}, {0, 1, 0}, {0.34, 0.2, 0.2}},
                                     {"chest", 0, CHEST, {0, 1.1, 0}, {0, 1.3, 0}, {0.36, 0.4, 0.22}},
                                     {"head", 1, FACE, {0, 1.5, 0}, {0, 1.65, 0}, {0.2, 0.3, 0.2}},
                                     {"arm.l", 1, ARMS, {0.18, 1.4, 0}, {0.43, 1.4, 0}, {0.5, 0.12, 0.12}},
                                     {"hand.l", 3, HANDS, {0.68, 1.4, 0}, {0.78, 1.4, 0}, {0.2, 0.1, 0.1}},
                                     {"arm.r", 1, ARMS, {-0.18, 1.4, 0}, {-0.43, 1.4, 0}, {0.5, 0.12, 0.12}},
                                     {"hand.r", 5, HANDS, {-0.68, 1.4, 0}, {-0.78, 1.4, 0}, {0.2, 0.1, 0.1}},
                                     {"leg.l", 0, LEGS, {0.1, 0.9, 0}, {0.1, 0.45, 0}, {0.13, 0.9, 0.15}},
                                     {"leg.r", 0, LEGS, {-0.1, 0.9, 0}, {-0.1, 0.45, 0}, {0.13, 0.9, 0.15}}};
#define FIGURE_BONES COUNT_OF(FIGURE)

// A point of each body_part.
static const dvec3 TARGETS[] = {{0, 1.6, 0}, {0.78, 1.4, 0}, {0.43, 1.4, 0}, {0, 1.3, 0}, {0.1, 0.5, 0}};

typedef struct figure_options {
    uint32_t colors[BODY_PARTS]; // sRGB, as 0xRRGGBB.
    bool has_vertex_colors;      // In place of a texture.
    bool lies_down;              // Its spine runs along Z, as an animal's does.
    const char *material;
} figure_options;

static bool lies_down;

static dvec3 orient(dvec3 point)
{
    return lies_down ? D(point.x, -point.z, point.y) : point;
}

static void fill_palette(const uint32_t colors[BODY_PARTS], uint8_t pixels[BODY_PARTS][4],
                         sunder_albedo *albedo)
{
    for (int i = 0; i < 4 * BODY_PARTS; i++)
        pixels[i / 4][i % 4] = (uint8_t)((colors[i / 4] << 8 | 0xFF) >> (24 - 8 * (i % 4)));
    *albedo = sunder_albedo_default();
    albedo->pixels = *pixels;
    albedo->width = BODY_PARTS;
    albedo->height = 1;
}

static void bake_figure(figure_options options)
{
    static const uint32_t BOX[36] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                     2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    static uint8_t pixels[BODY_PARTS][4];
    static sunder_albedo albedo;
    sunder_bone bones[FIGURE_BONES];
    sunder_joint joints[FIGURE_BONES];
    sunder_vec3 points[8 * FIGURE_BONES];
    float uvs[8 * FIGURE_BONES][2] = {{0}}, colors[8 * FIGURE_BONES][4], bound[8 * FIGURE_BONES][4] = {{0}},
                  weights[8 * FIGURE_BONES][4] = {{0}};
    uint32_t indices[36 * FIGURE_BONES];
    lies_down = options.lies_down;
    fill_palette(options.colors, pixels, &albedo);
    for (uint32_t i = 0; i < FIGURE_BONES; i++) {
        const figure_bone *bone = &FIGURE[i];
        dvec3 offset = i ? sub(bone->joint, FIGURE[bone->parent].joint) : bone->joint;
        bones[i] = (sunder_bone){bone->name, bone->parent,
                                 .rest = {to_vec3(orient(offset)), {0, 0, 0, 1}, {1, 1, 1}}};
        joints[i] = (sunder_joint){
            i, affine_to_matrix((affine){AFFINE_IDENTITY.linear, negate(orient(bone->joint))})};
        for (uint32_t k = 8 * i; k < 8 * i + 8; k++) {
            points[k] = to_vec3(orient(add(
                bone->centre, mul(bone->size, D((k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2 & 1) - 0.5)))));
            uvs[k][0] = ((float)bone->part + 0.5f) / BODY_PARTS;
            for (int channel = 0; channel < 4; channel++)
                colors[k][channel] = (float)decode_srgb(pixels[bone->part][channel] / 255.0);
            bound[k][0] = (float)i;
            weights[k][0] = 1;
        }
        for (uint32_t k = 0; k < 36; k++)
            indices[36 * i + k] = 8 * i + BOX[k];
    }
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = points;
    mesh.uvs[0].data = uvs;
    mesh.colors[0].data = options.has_vertex_colors ? colors : NULL;
    mesh.vertex_count = COUNT_OF(points);
    mesh.indices = indices;
    mesh.index_count = COUNT_OF(indices);
    mesh.render_material_name = options.material ? options.material : "atlas";
    sunder_skinned_mesh skin = {&mesh, joints, FIGURE_BONES, {{bound, 0}}, .weights = {{weights, 0}}};
    sunder_skeleton *skeleton = NULL;
    sunder_part *part = NULL;
    assert_ok(sunder_skeleton_create(test.context, bones, FIGURE_BONES, &skeleton));
    assert_ok(sunder_part_create(test.context, skeleton, &skin, 1, &part));
    sunder_skeleton_destroy(skeleton);
    character_test.desc.leader = keep_part(part);
    character_test.desc.albedos = &albedo;
    character_test.desc.albedo_count = !options.has_vertex_colors;
    character_test.desc.rule_count = 1;
    character_test.rules->bone = "chest";
    bake_character();
}

// Shoots each body_part, and spells the covering that each wound lies in: f, h, c or a.
static const char *spell_coverings(void)
{
    static char letters[BODY_PARTS + 1];
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    for (uint32_t i = 0; i < BODY_PARTS; i++) {
        sunder_wound shot = sphere_wound(orient(add(TARGETS[i], D(0, 0, 1))), 0.015, false);
        shot.reach = orient(D(0, 0, -1));
        assert_true(wound(shot));
        assert_int_equal(sunder_character_get_wounds(character_test.character, NULL, shapes), i + 1);
        assert_true(shapes[i].unused[2] == 0);
        letters[i] = "fhca"[(int)shapes[i].unused[1]];
    }
    return letters;
}

#define BLUE 0x2848A0
#define BLACK 0x181818
#define PEACH 0xE8B898

TEST(clothes_are_what_lacks_the_tone_of_the_face_and_the_hands)
{
    // From pale to very dark, and then an orc and a zombie.
    const uint32_t tones[] = {0xF8E8DC, PEACH, 0xC08858, 0x80543C, 0x3C2820, 0x58903C, 0x909898};
    for (size_t i = 0; i < COUNT_OF(tones); i++) {
        bake_figure(
            (figure_options){{tones[i], tones[i], tones[i], 0xB02020, BLUE}, .has_vertex_colors = i % 2});
        assert_string_equal(spell_coverings(), "fffcc");
        bake_figure((figure_options){{tones[i], BLACK, tones[i], BLUE, BLUE}, .material = "Skin"});
        assert_string_equal(spell_coverings(), "fcfcc");
    }
    assert_int_equal(sunder_character_asset_get_covering(character_test.asset, 0), SUNDER_COVERING_FLESH);
}

TEST(a_mask_and_gloves_leave_no_skin)
{
    bake_figure((figure_options){.colors = {BLACK, BLACK, BLUE, BLUE, BLACK}});
    assert_string_equal(spell_coverings(), "ccccc");
    bake_figure((figure_options){.colors = {BLACK, PEACH, BLUE, BLUE, BLACK}});
    assert_string_equal(spell_coverings(), "cfccc");
}

TEST(plain_figures_animals_and_what_the_user_calls_flesh_stay_flesh)
{
    bake_figure((figure_options){.colors = {BLACK, BLACK, BLACK, BLACK, BLACK}});
    assert_string_equal(spell_coverings(), "fffff");
    bake_figure((figure_options){{0xD07020, BLACK, 0xD07020, 0xFFFFFF, BLACK}, .lies_down = true});
    assert_string_equal(spell_coverings(), "fffff");
    character_test.desc.coverings = &(sunder_covering){SUNDER_COVERING_FLESH, "atlas"};
    character_test.desc.covering_count = 1;
    bake_figure((figure_options){.colors = {PEACH, PEACH, BLUE, BLUE, BLUE}});
    assert_string_equal(spell_coverings(), "fffff");
}

TEST(a_metalness_map_tells_armour_and_a_saved_asset_keeps_it)
{
    uint8_t pixels[BODY_PARTS][4];
    sunder_albedo metalness;
    sunder_character_asset *copy = NULL;
    fill_palette((uint32_t[BODY_PARTS]){[CHEST] = 0xFF}, pixels, &metalness);
    character_test.desc.metalness_maps = &metalness;
    character_test.desc.metalness_map_count = 1;
    bake_figure((figure_options){.colors = {PEACH, PEACH, PEACH, PEACH, BLUE}});
    assert_string_equal(spell_coverings(), "fffac");
    assert_ok(sunder_character_asset_copy(test.context, character_test.asset, &copy));
    assert_null(sunder_character_asset_get_info(copy)->settings->metalness_maps);
    sunder_character_asset_destroy(copy);
    metalness.width = 0;
    assert_refused(sunder_character_asset_create(test.context, &character_test.desc, &copy),
                   SUNDER_INVALID_ARGUMENT, "metalness map 0");
}

// Counts the shown corners of one material, or only those whose vertex colour is that of blood.
static uint32_t count_corners(uint32_t material, bool is_bloody)
{
    sunder_part *part = NULL;
    uint32_t count = 0;
    assert_ok(sunder_character_copy_part(test.context, character_test.character, &part));
    const sunder_mesh *mesh = INFO(part)->mesh;
    for (uint32_t i = 0; i < INFO(part)->section_count; i++) {
        const sunder_section *section = &INFO(part)->sections[i];
        for (uint32_t k = 0; section->render_material == material && k < section->index_count; k++) {
            const float *color = (const float *)mesh->colors[0].data +
                                 (size_t)4 * ((const uint32_t *)mesh->indices)[section->first_index + k];
            count += !is_bloody || color[0] > 1.1f * color[1];
        }
    }
    sunder_part_destroy(part);
    return count;
}

TEST(a_painted_shirt_has_flesh_inside_and_no_blood_on_it)
{
    character_test.rules->generated_levels = 3;
    for (int i = 0; i < 6; i++) {
        bool is_bare = i % 2;
        bake_figure((figure_options){.colors = {PEACH, PEACH, PEACH, is_bare ? PEACH : BLUE, BLUE}});
        sunder_blade blade = sunder_blade_default();
        // It takes off an edge of the chest, far from any bone.
        blade.point = D(0, 1.12, 0.1);
        blade.normal = D(0, -1, 1);
        blade.radius = 0.25;
        uint32_t before = count_corners(SUNDER_INTERIOR, false);
        if (i < 2)
            assert_ok(sunder_character_set_level(test.context, character_test.character, "chest", 2));
        else
            assert_true(i < 4 ? wound(sphere_wound(D(0, 1.3, 0.11), 0.04, true)) : slice(blade));
        assert_true(count_corners(SUNDER_INTERIOR, false) > before);
        assert_true(is_bare ? i == 5 || count_corners(0, true) > 0 : count_corners(0, true) == 0);
    }
}

RUN_IN_EACH_COMBINE_MODE()
