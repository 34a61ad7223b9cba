// The real characters, in a pose, under fifty cuts and some wounds.
#include "corpus.h"
#include "stand.h"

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
    posture now;
    double size;
} own;

typedef struct survey {
    double volume, open_length;
    dvec3 somewhere;
} survey;

// Numbers the places, to within a hundred-thousandth of the figure.
static uint32_t *weld(arena *memory, const sunder_vec3 *points, const uint32_t *indices, uint32_t count)
{
    double gap = 1e-5 * own.size;
    uint32_t *places = su_allocate(memory, count, sizeof *places);
    map cells = {0};
    assert_ok(map_reset(memory, &cells, count));
    for (uint32_t i = 0; i < count; i++) {
        dvec3 at = scale(to_dvec3(points[indices[i]]), 0.5 / gap);
        places[i] = map_get(&cells, hash_point(round_vector(at)));
        for (int k = 0; k < 8 && places[i] == NONE; k++)
            places[i] = map_get(&cells, hash_point(round_vector(
                                            add(at, D((k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2) - 0.5)))));
        places[i] =
            *map_at_or(&cells, hash_point(round_vector(at)), places[i] == NONE ? indices[i] : places[i]);
    }
    return places;
}

static survey survey_of(const sunder_vec3 *points, const uint32_t *indices, uint32_t count,
                        const transform *at, random_stream *luck)
{
    arena memory = arena_like(&the.context->memory);
    uint32_t *places = weld(&memory, points, indices, count);
    survey sums = {0};
    map edges = {0};
    assert_ok(map_reset(&memory, &edges, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t a = places[i], b = places[i % 3 == 2 ? i - 2 : i + 1];
        uint32_t *balance = map_at_or(&edges, pair_key(min_u32(a, b), max_u32(a, b)), 0);
        int before = (int)*balance, after = (int)(*balance += a < b ? 1 : NONE);
        sums.open_length +=
            (abs(after) - abs(before)) * length(sub(to_dvec3(points[a]), to_dvec3(points[b])));
    }
    for (uint32_t i = 0, chosen = count >= 3 ? 3 * (uint32_t)(random_bits(luck) % (count / 3)) : 0; i < count;
         i += 3) {
        dvec3 corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = transform_point(at, to_dvec3(points[indices[i + k]]));
        sums.volume += dot(corners[0], cross(corners[1], corners[2])) / 6;
        sums.somewhere = i == chosen ? point_in_triangle(corners, 0.3, 0.3) : sums.somewhere;
    }
    su_release(&memory);
    return sums;
}

static survey survey_of_piece(const sunder_limb *limb, random_stream *luck)
{
    return survey_of(limb->mesh->positions.data, limb->mesh->indices, limb->mesh->index_count,
                     &limb->transform, luck);
}

static survey survey_of_body(random_stream *luck)
{
    const sunder_character_info *info = sunder_character_get_info(own.character);
    const sunder_part_info *part = sunder_part_get_info(info->part);
    uint32_t *indices = zeroed(part->mesh->index_count, sizeof *indices), count = 0;
    sunder_section *sections = zeroed(part->section_count, sizeof *sections);
    sunder_matrix *palette = zeroed(part->joint_count, sizeof *palette);
    sunder_vec3 *points = zeroed(part->mesh->vertex_count, sizeof *points);
    for (uint32_t i = sunder_character_gather(own.character, indices, sections); i-- > 0;)
        count += sections[i].index_count;
    sunder_part_palette(info->part, info->matrices, palette);
    sunder_character_skin(own.character, palette, info->morph_weights, points, NULL, NULL);
    box bounds = empty_box();
    for (uint32_t i = 0; own.size == 0 && i < count; i++)
        bounds = box_including(bounds, to_dvec3(points[indices[i]]));
    own.size = own.size > 0 ? own.size : box_max_extent(bounds);
    survey sums = survey_of(points, indices, count, &info->transform, luck);
    free(indices);
    free(sections);
    free(palette);
    free(points);
    return sums;
}

static void take_pieces(void)
{
    for (sunder_character_event event = {0}; sunder_character_take_events(own.character, &event, 1);)
        assert_true(own.piece_count < MOST_PIECES && (own.pieces[own.piece_count++] = event.limb));
}

static survey survey_of_all(random_stream *luck, uint32_t most_sections)
{
    take_pieces();
    survey sums = survey_of_body(luck);
    for (uint32_t i = 0; i < own.piece_count; i++) {
        survey more = survey_of_piece(own.pieces[i], luck);
        assert_in_range(own.pieces[i]->section_count, 1, most_sections);
        sums.volume += more.volume;
        sums.open_length += more.open_length;
    }
    return sums;
}

// Every third goes through the body, and the others through one piece.
static void cut_somewhere(int cut, random_stream *luck)
{
    sunder_blade blade = sunder_blade_default();
    blade.normal = D(random_between(luck, -1, 1), random_between(luck, -1, 1), random_between(luck, -1, 1));
    blade.radius = cut % 2 ? 0.15 * own.size : 0;
    if (cut % 3 == 0 || !own.piece_count) {
        blade.point = survey_of_body(luck).somewhere;
        assert_ok(sunder_character_slice(the.context, own.character, &blade, NULL));
        take_pieces();
        return;
    }
    const sunder_limb *pieces, **chosen = &own.pieces[random_bits(luck) % own.piece_count];
    blade.point = survey_of_piece(*chosen, luck).somewhere;
    assert_ok(sunder_limb_slice(the.context, *chosen, &(*chosen)->transform, &blade, &pieces));
    for (*chosen = pieces ? pieces : *chosen; pieces && (pieces = pieces->next);)
        assert_true(own.piece_count < MOST_PIECES && (own.pieces[own.piece_count++] = pieces));
}

static void carve(uint64_t seed)
{
    random_stream luck = {seed};
    uint32_t sections = sunder_part_get_info(sunder_character_get_info(own.character)->part)->section_count;
    survey whole = survey_of_body(&luck);
    for (int cut = 0; cut < CUTS; cut++)
        cut_somewhere(cut, &luck);
    survey bits = survey_of_all(&luck, sections + 1);
    assert_true(own.piece_count > 15 && bits.open_length < whole.open_length + 1e-3 * own.size);
    if (whole.open_length < 1e-3 * own.size)
        assert_close(bits.volume, whole.volume, 1e-4);

    assert_ok(sunder_character_reset(the.context, own.character, own.piece_count = 0));
    for (int i = 0; i < WOUNDS; i++) {
        sunder_wound wound = sunder_wound_default();
        bool changed;
        wound.kind = (uint32_t)i % 2;
        wound.point = survey_of_body(&luck).somewhere;
        wound.radii = to_vec3(scale(i % 2 ? D(0.1, 0.015, 0.04) : splat(0.04), own.size));
        wound.carves = true;
        assert_ok(sunder_character_wound(the.context, own.character, &wound, &changed));
        assert_true(changed);
    }
    bits = survey_of_all(&luck, sections + 2);
    assert_true(bits.open_length < whole.open_length + 1e-3 * own.size);
    assert_true(whole.open_length > 1e-3 * own.size || bits.volume < whole.volume);
}

static void carve_file(const char *path, uint64_t seed)
{
    sunder_wardrobe *wardrobe;
    sunder_part *part;
    sunder_character_asset *asset;
    sunder_limb_pool *pool;
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    assert_ok(sunder_wardrobe_create(the.context, NULL, &wardrobe));
    assert_ok(sunder_wardrobe_part(the.context, wardrobe, path, true, &part));
    desc.leader = part;
    desc.damage_levels = false;
    assert_ok(sunder_character_asset_create(the.context, &desc, &asset));
    assert_ok(sunder_limb_pool_create(the.context, MOST_PIECES, 64 << 20, &pool));
    memset(&own, 0, sizeof own);
    assert_ok(sunder_character_create(the.context, &(sunder_character_desc){asset, pool, 0}, &own.character));
    const sunder_part_info *info = sunder_part_get_info(part);
    posture_set(&own.now, part, info->clip_count ? &info->clips[info->clip_count / 2] : NULL, 0.37);
    assert_ok(sunder_character_set_pose(the.context, own.character, &(transform){splat(0), QUAT_IDENTITY, 1},
                                        own.now.matrices, own.now.morph_weights, 0));
    carve(seed);
    posture_free(&own.now);
    sunder_character_destroy(own.character);
    sunder_limb_pool_destroy(pool);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
}

TEST(every_character_survives_fifty_cuts_and_some_wounds)
{
    visit_corpus("characters/", MOST_QUICK_TRIANGLES, carve_file);
}

RUN(CASE(every_character_survives_fifty_cuts_and_some_wounds))
