// Fifty slices and some wounds on each real character, in a pose.
#include "corpus.h"
#include "structure_fixture.h"

#include "base/map.h"
#include "base/transform.h"
#include "shared/posing.h"

#include <sunder/io.h>

enum {
    CUTS = 50,
    WOUNDS = 4,
    MOST_PIECES = 2048,
    MOST_QUICK_TRIANGLES = 4000
};

static struct {
    sunder_character *character;
    const sunder_limb *pieces[MOST_PIECES];
    uint32_t piece_count;
    part_pose current;
    double size;
} subject;

typedef struct mesh_totals {
    double volume, open_length, skin_area;
    dvec3 random_point;
} mesh_totals;

// Returns an id for each index. Positions within 1e-5 of the character's size get the same id.
static uint32_t *weld(arena *memory, const sunder_vec3 *points, const uint32_t *indices, uint32_t count)
{
    double gap = 1e-5 * subject.size;
    uint32_t *ids = su_allocate(memory, count, sizeof *ids);
    map cells = {0};
    assert_ok(map_reset(memory, &cells, count));
    for (uint32_t i = 0; i < count; i++) {
        dvec3 at = scale(to_dvec3(points[indices[i]]), 0.5 / gap);
        ids[i] = map_get(&cells, hash_point(round_vector(at)));
        for (int k = 0; k < 8 && ids[i] == NONE; k++)
            ids[i] = map_get(&cells, hash_point(round_vector(
                                         add(at, D((k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2) - 0.5)))));
        ids[i] = *map_at_or(&cells, hash_point(round_vector(at)), ids[i] == NONE ? indices[i] : ids[i]);
    }
    return ids;
}

static mesh_totals measure_mesh(const sunder_vec3 *points, const uint32_t *indices, uint32_t count,
                                const transform *at, random_stream *rng)
{
    arena memory = arena_like(&test.context->memory);
    uint32_t *ids = weld(&memory, points, indices, count);
    mesh_totals sums = {0};
    map edges = {0};
    assert_ok(map_reset(&memory, &edges, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t a = ids[i], b = ids[i % 3 == 2 ? i - 2 : i + 1];
        uint32_t *balance = map_at_or(&edges, pair_key(min_u32(a, b), max_u32(a, b)), 0);
        int before = (int)*balance, after = (int)(*balance += a < b ? 1 : NONE);
        sums.open_length +=
            (abs(after) - abs(before)) * length(sub(to_dvec3(points[a]), to_dvec3(points[b])));
    }
    for (uint32_t i = 0, chosen = count >= 3 ? 3 * (uint32_t)(random_bits(rng) % (count / 3)) : 0; i < count;
         i += 3) {
        dvec3 corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = transform_point(at, to_dvec3(points[indices[i + k]]));
        sums.volume += dot(corners[0], cross(corners[1], corners[2])) / 6;
        sums.random_point = i == chosen ? point_in_triangle(corners, 0.3, 0.3) : sums.random_point;
    }
    su_release(&memory);
    return sums;
}

// The caps of hair and clothes have their materials, but are darkened by their vertex colours.
static bool is_darkened(const sunder_mesh *mesh, const uint32_t corners[3])
{
    const float *colors = mesh->colors[0].data;
    return colors[4 * (size_t)corners[0]] + colors[4 * (size_t)corners[1]] + colors[4 * (size_t)corners[2]] <
           3;
}

static double measure_skin_area(const sunder_mesh *mesh, const sunder_vec3 *points, const uint32_t *indices,
                                const sunder_section *sections, uint32_t count)
{
    double area = 0;
    for (const sunder_section *section = sections; section < sections + count; section++) {
        const uint32_t *corners = indices + section->first_index;
        for (uint32_t i = 0; section->render_material < SUNDER_CORE && i < section->index_count; i += 3)
            if (!is_darkened(mesh, corners + i))
                area += length(area_normal(to_dvec3(points[corners[i]]), to_dvec3(points[corners[i + 1]]),
                                           to_dvec3(points[corners[i + 2]]))) /
                        2;
    }
    return area;
}

static mesh_totals measure_piece(const sunder_limb *limb, random_stream *rng)
{
    return measure_mesh(limb->mesh->positions.data, limb->mesh->indices, limb->mesh->index_count,
                        &limb->transform, rng);
}

static mesh_totals measure_skin(random_stream *rng)
{
    const sunder_character_info *info = sunder_character_get_info(subject.character);
    const sunder_part_info *part = sunder_part_get_info(info->part);
    uint32_t *indices = xcalloc(part->mesh->index_count, sizeof *indices), count = 0;
    sunder_section *sections = xcalloc(part->section_count, sizeof *sections);
    sunder_matrix *palette = xcalloc(part->joint_count, sizeof *palette);
    sunder_vec3 *points = xcalloc(part->mesh->vertex_count, sizeof *points);
    uint32_t section_count = sunder_character_gather(subject.character, indices, sections);
    for (uint32_t i = 0; i < section_count; i++)
        count += sections[i].index_count;
    sunder_part_palette(info->part, info->matrices, palette);
    sunder_character_skin(subject.character, palette, info->morph_weights, points, NULL, NULL);
    box bounds = empty_box();
    for (uint32_t i = 0; subject.size == 0 && i < count; i++)
        bounds = box_including(bounds, to_dvec3(points[indices[i]]));
    subject.size = subject.size > 0 ? subject.size : box_max_extent(bounds);
    mesh_totals sums = measure_mesh(points, indices, count, &info->transform, rng);
    sums.skin_area =
        measure_skin_area(sunder_part_get_info(sunder_character_get_info(subject.character)->part)->mesh,
                          points, indices, sections, section_count);
    free(indices);
    free(sections);
    free(palette);
    free(points);
    return sums;
}

static void take_pieces(void)
{
    for (sunder_character_event event = {0}; sunder_character_take_events(subject.character, &event, 1);)
        if (event.kind != SUNDER_CHARACTER_CANNOT_STAND)
            assert_true(subject.piece_count < MOST_PIECES &&
                        (subject.pieces[subject.piece_count++] = event.limb));
}

static mesh_totals measure_all(random_stream *rng, uint32_t most_sections)
{
    take_pieces();
    mesh_totals sums = measure_skin(rng);
    for (uint32_t i = 0; i < subject.piece_count; i++) {
        mesh_totals more = measure_piece(subject.pieces[i], rng);
        assert_in_range(subject.pieces[i]->section_count, 1, most_sections);
        sums.volume += more.volume;
        sums.open_length += more.open_length;
        const sunder_limb *piece = subject.pieces[i];
        sums.skin_area += measure_skin_area(piece->mesh, piece->mesh->positions.data, piece->mesh->indices,
                                            piece->sections, piece->section_count);
    }
    return sums;
}

// Every third slice goes through the body, and the others through one piece.
static void slice_at_random(int cut, random_stream *rng)
{
    sunder_blade blade = sunder_blade_default();
    blade.normal = D(random_between(rng, -1, 1), random_between(rng, -1, 1), random_between(rng, -1, 1));
    blade.radius = cut % 2 ? 0.15 * subject.size : 0;
    if (cut % 3 == 0 || !subject.piece_count) {
        blade.point = measure_skin(rng).random_point;
        assert_ok(sunder_character_slice(test.context, subject.character, &blade, NULL));
        take_pieces();
        return;
    }
    const sunder_limb *pieces, **chosen = &subject.pieces[random_bits(rng) % subject.piece_count];
    blade.point = measure_piece(*chosen, rng).random_point;
    assert_ok(sunder_limb_slice(test.context, *chosen, &(*chosen)->transform, &blade, &pieces));
    for (*chosen = pieces ? pieces : *chosen; pieces && (pieces = pieces->next);)
        assert_true(subject.piece_count < MOST_PIECES && (subject.pieces[subject.piece_count++] = pieces));
}

static void slice_and_wound(uint64_t seed)
{
    random_stream rng = {seed};
    uint32_t sections =
        sunder_part_get_info(sunder_character_get_info(subject.character)->part)->section_count;
    mesh_totals whole = measure_skin(&rng);
    for (int cut = 0; cut < CUTS; cut++)
        slice_at_random(cut, &rng);
    mesh_totals after = measure_all(&rng, sections + 2);
    // A hole in the art stays open, and a cut through it lengthens its border.
    bool is_closed = whole.open_length < 1e-3 * subject.size;
    assert_true(subject.piece_count > 15 && (!is_closed || after.open_length < 1e-3 * subject.size));
    // In a pose, welding the vertices of a seam whose weights differ stretches the skin a little.
    assert_close(after.skin_area, whole.skin_area, 0.01);
    if (is_closed)
        assert_close(after.volume, whole.volume, 1e-4);

    assert_ok(sunder_character_reset(test.context, subject.character, subject.piece_count = 0));
    for (int i = 0; i < WOUNDS; i++) {
        sunder_wound wound = sunder_wound_default();
        bool changed;
        wound.kind = (uint32_t)i % 2;
        wound.point = measure_skin(&rng).random_point;
        wound.radii = to_vec3(scale(i % 2 ? D(0.1, 0.015, 0.04) : splat(0.04), subject.size));
        wound.carves = true;
        assert_ok(sunder_character_wound(test.context, subject.character, &wound, &changed));
        assert_true(changed);
    }
    after = measure_all(&rng, sections + 2);
    assert_true(after.skin_area < whole.skin_area);
    assert_true(!is_closed || (after.open_length < 1e-3 * subject.size && after.volume < whole.volume));
}

static void cut_character_file(const char *path, uint64_t seed)
{
    sunder_wardrobe *wardrobe;
    sunder_part *part;
    sunder_character_asset *asset;
    sunder_limb_pool *pool;
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    assert_ok(sunder_wardrobe_create(test.context, NULL, &wardrobe));
    assert_ok(sunder_wardrobe_part(test.context, wardrobe, path, true, &part));
    desc.leader = part;
    desc.damage_levels = false;
    assert_ok(sunder_character_asset_create(test.context, &desc, &asset));
    assert_ok(sunder_limb_pool_create(test.context, MOST_PIECES, 64 << 20, &pool));
    memset(&subject, 0, sizeof subject);
    assert_ok(
        sunder_character_create(test.context, &(sunder_character_desc){asset, pool, 0}, &subject.character));
    const sunder_part_info *info = sunder_part_get_info(part);
    part_pose_sample(&subject.current, part, info->clip_count ? &info->clips[info->clip_count / 2] : NULL,
                     0.37);
    assert_ok(sunder_character_set_pose(test.context, subject.character,
                                        &(transform){splat(0), QUAT_IDENTITY, 1}, subject.current.matrices,
                                        subject.current.morph_weights, 0));
    slice_and_wound(seed);
    part_pose_free(&subject.current);
    sunder_character_destroy(subject.character);
    sunder_limb_pool_destroy(pool);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
}

TEST(every_character_survives_fifty_cuts_and_some_wounds)
{
    visit_corpus("characters/", MOST_QUICK_TRIANGLES, cut_character_file);
}

RUN_TESTS(set_up, tear_down)
