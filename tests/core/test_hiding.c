// Hiding covered faces opens no hole, and removes skin that pokes through.
#include "part_fixture.h"

#define SIDES 12
#define ROWS 20
#define TUBE_TRIANGLES (2 * SIDES * ROWS)

static const sunder_merge_desc HIDING = {.clips = true, .hide_covered = true, .cover_distance = 0.1};

// An open tube up the Y axis, on the skeleton "a,b".
typedef struct tube_desc {
    double radius, bottom, top;
    double bulge; // How much wider its middle row is.
    uint32_t bone;
    sunder_vec3 morph; // Unless zero, a morph target moves it all by this.
    double slit;       // The angle that one column leaves open.
} tube_desc;

// Each tube has the material `material`.
static sunder_part *tube(uint32_t material, tube_desc desc)
{
    sunder_vec3 points[(SIDES + 1) * (ROWS + 1)], normals[COUNT_OF(points)], offsets[COUNT_OF(points)];
    uint32_t indices[3 * TUBE_TRIANGLES];
    for (uint32_t i = 0; i < COUNT_OF(points); i++) {
        uint32_t row = i / (SIDES + 1), column = i % (SIDES + 1);
        double angle = column < SIDES ? 2 * PI * column / SIDES : -desc.slit,
               radius = desc.radius + (row == ROWS / 2 ? desc.bulge : 0);
        normals[i] = to_vec3(D(sin(angle), 0, cos(angle)));
        points[i] = to_vec3(
            D(radius * sin(angle), desc.bottom + (desc.top - desc.bottom) * row / ROWS, radius * cos(angle)));
        offsets[i] = desc.morph;
    }
    for (uint32_t i = 0; i < SIDES * ROWS; i++) {
        uint32_t low = i / SIDES * (SIDES + 1) + i % SIDES, high = low + SIDES + 1;
        memcpy(indices + 6 * (size_t)i, (uint32_t[]){low, low + 1, high, low + 1, high + 1, high},
               sizeof(uint32_t[6]));
    }
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = points;
    mesh.normals.data = normals;
    mesh.vertex_count = COUNT_OF(points);
    mesh.indices = indices;
    mesh.index_count = COUNT_OF(indices);
    mesh.render_material = material;
    const sunder_part_info *rig = INFO(box_on_bone("a,b", 1, desc.bone, 0));
    sunder_morph_source morph = {"off", .positions.data = offsets};
    sunder_part *part = NULL;
    assert_ok(sunder_part_create(test.context, rig->skeleton,
                                 &(sunder_skinned_mesh){&mesh, rig->joints, 1, .morphs = &morph,
                                                        !same_point(to_dvec3(desc.morph), splat(0))},
                                 1, &part));
    return keep_part(part);
}

enum {
    SKIN,
    SLEEVE
};

static const tube_desc ARM = {0.1, 0, .top = 2}, TIGHT = {0.11, 0.5, .top = 1.5};

// Counts the triangles of a material that are left with their centres between two heights.
static uint32_t count_left(const sunder_part *part, uint32_t material, double bottom, double top)
{
    const sunder_part_info *info = INFO(part);
    sunder_vec3 *points = skin_positions(part, NULL, NULL);
    uint32_t count = 0;
    for (const sunder_section *section = info->sections; section < info->sections + info->section_count;
         section++) {
        for (uint32_t i = 0; section->render_material == material && i < section->index_count; i += 3) {
            const uint32_t *corners = (const uint32_t *)info->mesh->indices + section->first_index + i;
            double y = (points[corners[0]].y + points[corners[1]].y + points[corners[2]].y) / 3.0;
            count += y > bottom && y < top;
        }
    }
    free(points);
    return count;
}

TEST(a_loose_sleeve_keeps_the_skin_that_can_be_seen_inside_it)
{
    // Past a gap of 4 cm, a viewer at 80 degrees sees 23 cm in.
    const sunder_part *all =
        merge_parts(&HIDING, tube(SKIN, ARM), tube(SLEEVE, (tube_desc){0.14, 0.1, .top = 1.9}), NULL);
    assert_int_equal(count_left(all, SKIN, 0, 0.4), 4 * 2 * SIDES);
    const sunder_part *tight =
        merge_parts(&HIDING, tube(SKIN, ARM), tube(SLEEVE, (tube_desc){0.102, 0.1, .top = 1.9}), NULL);
    assert_int_equal(count_left(tight, SKIN, 0.4, 1.6), 0);
}

TEST(skin_that_pokes_through_goes_and_the_sleeve_stays_whole_in_either_order)
{
    random_stream rng = {8};
    for (int i = 0; i < 4; i++) {
        tube_desc elbow = ARM;
        elbow.bulge = random_between(&rng, 0.015, 0.035);
        const sunder_part *parts[2] = {tube(SKIN, elbow), tube(SLEEVE, (tube_desc){0.105, 0.1, .top = 1.9})},
                          *all = merge_parts(&HIDING, parts[i % 2], parts[1 - i % 2], NULL);
        assert_int_equal(count_left(all, SKIN, 0.8, 1.2), 0);
        assert_int_equal(count_left(all, SLEEVE, 0, 2), TUBE_TRIANGLES);
    }
}

TEST(two_meshes_at_one_place_leave_the_later_one_whole)
{
    const sunder_part *all = merge_parts(&HIDING, tube(SKIN, ARM), tube(SLEEVE, ARM), NULL);
    assert_int_equal(count_left(all, SKIN, 0.2, 1.8), 0);
    assert_int_equal(count_left(all, SLEEVE, 0, 2), TUBE_TRIANGLES);
}

TEST(a_higher_layer_is_never_hidden_by_a_lower_one)
{
    uint8_t layers[2][TUBE_TRIANGLES];
    memset(layers[0], 2, TUBE_TRIANGLES);
    memset(layers[1], 1, TUBE_TRIANGLES);
    sunder_merge_item items[2] = {{tube(SKIN, ARM), .layers = layers[0]},
                                  {tube(SLEEVE, TIGHT), .layers = layers[1]}};
    sunder_part *all = NULL;
    assert_ok(sunder_merge(test.context, items, 2, &HIDING, &all));
    assert_int_equal(count_left(keep_part(all), SKIN, 0, 2), TUBE_TRIANGLES);
    assert_int_equal(count_left(all, SLEEVE, 0, 2), 0);
}

TEST(a_slit_narrower_than_the_triangles_keeps_the_skin_under_it)
{
    tube_desc slit = {0.102, 0.1, 1.9, .slit = 0.02};
    sunder_part *arm = tube(SKIN, ARM);
    assert_int_not_equal(count_left(merge_parts(&HIDING, arm, tube(SLEEVE, slit), NULL), SKIN, 0.9, 1.1), 0);
}

TEST(a_ring_of_triangles_stays_around_what_can_be_seen)
{
    // The sleeve begins halfway up the row from 0.4 m. Past its gap of 2 mm, no sight line reaches 5 cm in.
    const sunder_part *all =
        merge_parts(&HIDING, tube(SKIN, ARM), tube(SLEEVE, (tube_desc){0.102, 0.45, .top = 1.55}), NULL);
    assert_int_equal(count_left(all, SKIN, 0.5, 0.6), 2 * SIDES);
    assert_int_equal(count_left(all, SKIN, 0.6, 1.4), 0);
}

TEST(a_clipping_mesh_goes_with_what_it_encloses_of_the_earlier_items)
{
    // The box is 0.2 m across and reaches from 1 m to 2 m, so it holds nine whole rows of a thin tube.
    uint8_t numbers[12];
    memset(numbers, 3, sizeof numbers);
    sunder_part *thin = tube(SKIN, (tube_desc){0.05, 0.05, .top = 2.05}), *all = NULL;
    sunder_merge_item items[3] = {
        {.part = thin}, {box_on_bone("a,b", 1, 1, 7), .clipping_meshes = numbers}, {.part = thin}};
    assert_ok(sunder_merge(test.context, items, 3, NULL, &all));
    assert_int_equal(INFO(keep_part(all))->mesh->index_count / 3, 2 * TUBE_TRIANGLES - 9 * 2 * SIDES);
}

TEST(without_clips_a_cover_that_a_morph_or_its_own_bone_can_move_hides_nothing)
{
    tube_desc sleeves[3] = {TIGHT, TIGHT, TIGHT};
    sleeves[1].morph = V(0, 3, 0);
    sleeves[2].bone = 1;
    for (int i = 0; i < 3; i++)
        assert_int_equal(
            count_left(merge_parts(&HIDING, tube(SKIN, ARM), tube(SLEEVE, sleeves[i]), NULL), SKIN, 0.9, 1.1),
            i ? 2 * 2 * SIDES : 0);
}

TEST(a_brief_moment_of_any_of_many_clips_counts)
{
    // At a weight of 1 the sleeve still covers the elbow, and at the 200 of one clip it is gone.
    tube_desc sliding = TIGHT;
    sliding.morph = V(0, 0.01, 0);
    for (int peak = 1; peak <= 200; peak += 199) {
        sunder_part *sleeve = tube(SLEEVE, sliding);
        for (int i = 0; i < 30; i++) {
            sunder_clip_channel channel = {0,
                                           SUNDER_PROPERTY_MORPH,
                                           {(float[]){0.371f, 0.372f, 0.373f},
                                            (float[]){0, i == 17 ? (float)peak : 0, 0}, 3, .width = 1}};
            assert_ok(sunder_part_add_clip(test.context, sleeve, &(sunder_clip){"", 10, &channel, 1}));
        }
        assert_int_equal(count_left(merge_parts(&HIDING, tube(SKIN, ARM), sleeve, NULL), SKIN, 0.9, 1.1),
                         peak > 1 ? 2 * 2 * SIDES : 0);
    }
}

RUN_TESTS(set_up_parts, tear_down_parts)
