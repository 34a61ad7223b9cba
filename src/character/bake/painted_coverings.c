// Finds the clothes and the armour that are only painted on a body.
//
// Armour is where a metalness map says metal. On a figure that stands upright and has hands, clothes are what
// lacks the tones of its bare skin. Any other creature keeps all its colours as fur or hide.
#include "base/sets.h"
#include "character/bake/baker.h"
#include "character/bake/skin_tones.h"
#include "geometry/albedo.h"

// A face is sampled this often, if it is larger than the square of FINE_FACE_SIZE, and otherwise once.
#define COARSE_FACE_SAMPLES 9
// As fractions of the character's size. Finer faces are blurred, and a smaller patch is a marking.
#define FINE_FACE_SIZE 0.012
#define MIN_PAINTED_PATCH_SIZE 0.08
#define MIN_SKIN_PATCH_SIZE 0.04
#define PAINT_BLUR_PASSES 3

// The cosine between the vertical and the line from the trunk to the head of an upright figure.
#define MIN_UPRIGHTNESS 0.85
// Hands are at least this far to the side of the head, and no further below it, in the character's size.
#define MIN_HAND_OFFSET 0.06
#define MAX_HAND_DROP 0.62
// A face is this much of the head's height, from below, and a mask covers this much of the face.
#define FACE_HEIGHT_SHARE 0.65
#define MASK_SHARE 0.2

typedef enum body_place {
    PLACE_BODY,
    PLACE_FACE,
    PLACE_HANDS
} body_place;

typedef struct painted_face {
    double area;
    double painted; // The share of it that is not skin.
    uint8_t place;  // A body_place.
    bool is_known;  // It is flesh so far, and its colour can be told.
    bool is_judged; // It is known, and may be painted.
    bool is_metal;
} painted_face;

typedef struct paint_finder {
    const asset_baker *baker;
    skin_mesh *mesh;
    painted_face *faces;
    double masks[COVERING_KINDS]; // The area of each covering on the face.
} paint_finder;

static uint32_t face_render_material(const skin_mesh *mesh, uint32_t face)
{
    return mesh->source->sections.items[mesh->faces.items[face].section].render_material;
}

// The square root of a face's colour, at one of its samples.
static dvec3 sample_face_tone(const paint_finder *finder, uint32_t face, uint32_t step)
{
    const sunder_character_asset_desc *desc = &finder->baker->asset->settings;
    uint32_t material = face_render_material(finder->mesh, face);
    const sunder_albedo albedo =
        material < desc->albedo_count ? desc->albedos[material] : sunder_albedo_default();
    dvec3 color = su_sample_albedo(&finder->mesh->source->mesh, &albedo,
                                   finder->mesh->faces.items[face].corners, su_triangle_sample(step + 1));
    return (dvec3){sqrt(color.x), sqrt(color.y), sqrt(color.z)};
}

static bool is_fine_face(const paint_finder *finder, uint32_t face)
{
    return finder->faces[face].area < square(FINE_FACE_SIZE * finder->mesh->size);
}

static sunder_result list_painted_faces(paint_finder *finder, const bool *may_be_painted)
{
    const sunder_character_asset_desc *desc = &finder->baker->asset->settings;
    const skin_mesh *mesh = finder->mesh;
    TRY(ALLOCATE_ZERO(mesh->memory, finder->faces, mesh->faces.count));
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        const skin_face *face = &mesh->faces.items[i];
        painted_face *paint = &finder->faces[i];
        uint32_t material = face_render_material(mesh, i);
        const sunder_albedo *metal =
            material < desc->metalness_map_count ? &desc->metalness_maps[material] : NULL;
        paint->area = length(face_area_vector(mesh, face));
        paint->is_known = face->covering == SUNDER_COVERING_FLESH &&
                          !(material < desc->albedo_count && desc->albedos[material].is_unknown);
        paint->is_judged = paint->is_known && may_be_painted[i];
        paint->is_metal = paint->is_judged && metal && metal->pixels &&
                          metal->color[2] * (float)su_find_texel(&mesh->source->mesh, metal, face->corners,
                                                                 (dvec2){1.0 / 3, 1.0 / 3})[2] >
                              UINT8_MAX / 2.0f;
    }
    return SUNDER_OK;
}

// The segment that is named as a head, or else the highest. NULL unless it is above the trunk.
static const body_segment *find_upright_head(const segmentation *body)
{
    const body_segment *head = NULL, *highest = body->segments.items;
    if (body->segments.count < 2)
        return NULL;
    for (const body_segment *at = body->segments.items; at < END_OF(body->segments); at++) {
        head = !head && su_is_head_name(body->part->skeleton->info.bones[at->bone].name) ? at : head;
        highest = segment_centre(at).y > segment_centre(highest).y ? at : highest;
    }
    head = head ? head : highest;
    dvec3 upward = sub(segment_centre(head), segment_centre(body->segments.items));
    return normalize_or(upward, splat(0)).y > MIN_UPRIGHTNESS ? head : NULL;
}

// Gives each bone its body_place, with the whole head as the face. Returns whether there are hands.
static bool find_places_of_bones(const segmentation *body, const body_segment *head, dvec3 forward,
                                 uint8_t *places)
{
    uint32_t bone_count = body->part->skeleton->info.bone_count;
    bool has_hands = false;
    for (const body_segment *at = body->segments.items; at < END_OF(body->segments); at++) {
        dvec3 offset = scale(sub(segment_centre(at), segment_centre(head)), 1 / body->size);
        const body_segment *above = at;
        while (above != head && above->parent != NONE)
            above = &body->segments.items[above->parent];
        bool is_hand = above != head && !at->child_count && offset.y > -MAX_HAND_DROP &&
                       fabs(dot(offset, cross(forward, unit_axis(1)))) > MIN_HAND_OFFSET;
        places[at->bone] = at == head ? PLACE_FACE : is_hand ? PLACE_HANDS : PLACE_BODY;
        has_hands |= is_hand;
    }
    for (uint32_t bone = 0; bone < bone_count; bone++)
        for (uint32_t above = bone; above != NONE && !places[bone]; above = body->skin_parents[above])
            places[bone] = places[above];
    return has_hands;
}

// Gives each intact face its place. The face is the lower front of the head.
static void find_places_of_faces(paint_finder *finder, const uint8_t *places, dvec3 forward)
{
    const skin_mesh *mesh = finder->mesh;
    box head = empty_box();
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        const skin_face *face = &mesh->faces.items[i];
        finder->faces[i].place =
            is_intact_skin(face) ? places[main_bone(mesh->source, face->corners[0])] : PLACE_BODY;
        if (finder->faces[i].place == PLACE_FACE && finder->faces[i].is_known)
            head = box_including(head, face_vertex(mesh, face, 0)->rest);
    }
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        const skin_face *face = &mesh->faces.items[i];
        painted_face *paint = &finder->faces[i];
        if (paint->place != PLACE_FACE)
            continue;
        if (dot(face_area_vector(mesh, face), forward) < 0.5 * paint->area ||
            face_centre(mesh, face).y > (1 - FACE_HEIGHT_SHARE) * head.min.y + FACE_HEIGHT_SHARE * head.max.y)
            paint->place = PLACE_BODY;
        else
            finder->masks[paint->is_metal ? SUNDER_COVERING_ARMOUR : face->covering] += paint->area;
    }
}

static double sampled_area(const painted_face *paint, body_place place)
{
    return paint->is_known && !paint->is_metal && paint->place == place ? paint->area : 0;
}

static tone_samples sample_body_place(const paint_finder *finder, body_place place)
{
    tone_samples samples = {0};
    double total = 0, passed = 0;
    for (uint32_t i = 0; i < finder->mesh->faces.count; i++)
        total += sampled_area(&finder->faces[i], place);
    for (uint32_t i = 0; i < finder->mesh->faces.count; i++) {
        passed += sampled_area(&finder->faces[i], place);
        for (; samples.count < TONE_SAMPLES && passed * TONE_SAMPLES > (samples.count + 0.5) * total;
             samples.count++)
            samples.colors[samples.count] = sample_face_tone(finder, i, samples.count);
    }
    return samples;
}

// Sets how much of each face is not skin. `kind` becomes armour for a figure that is all in it.
static sunder_result measure_painted_clothes(paint_finder *finder, uint8_t *kind)
{
    const segmentation *body = &finder->baker->segmented;
    const body_segment *head = find_upright_head(body);
    uint8_t *places;
    if (!head)
        return SUNDER_OK;
    dvec3 forward = su_find_forward(body);
    TRY(ALLOCATE_ZERO(finder->mesh->memory, places, body->part->skeleton->info.bone_count));
    if (!find_places_of_bones(body, head, forward, places))
        return SUNDER_OK;
    find_places_of_faces(finder, places, forward);
    const double *masks = finder->masks, mask = masks[SUNDER_COVERING_CLOTH] + masks[SUNDER_COVERING_ARMOUR];
    const figure_tones figure = {
        sample_body_place(finder, PLACE_FACE), sample_body_place(finder, PLACE_HANDS),
        sample_body_place(finder, PLACE_BODY), mask > MASK_SHARE * (mask + masks[SUNDER_COVERING_FLESH])};
    if (!(figure.face.count + figure.hands.count) || su_is_plain_figure(&figure))
        return SUNDER_OK;
    skin_tones tones = su_learn_skin_tones(&figure);
    if (!tones.count && masks[SUNDER_COVERING_ARMOUR] > masks[SUNDER_COVERING_CLOTH])
        *kind = SUNDER_COVERING_ARMOUR;
    for (uint32_t i = 0; i < finder->mesh->faces.count; i++) {
        painted_face *paint = &finder->faces[i];
        // Eyes, lips and brows are part of a bare face.
        if (!paint->is_judged || (paint->place == PLACE_FACE && tones.is_face_bare))
            continue;
        uint32_t count = is_fine_face(finder, i) ? 1 : COARSE_FACE_SAMPLES;
        for (uint32_t step = 0; step < count; step++)
            paint->painted += su_is_skin_tone(&tones, sample_face_tone(finder, i, step)) ? 0 : 1.0 / count;
    }
    return SUNDER_OK;
}

// Gives each fine face the mean of the faces at its corners, by area.
static sunder_result blur_painted_shares(paint_finder *finder)
{
    const skin_mesh *mesh = finder->mesh;
    struct painted_sum {
        double area, painted;
    } * sums;
    TRY(ALLOCATE(mesh->memory, sums, mesh->points.count));
    for (int pass = 0; pass < PAINT_BLUR_PASSES; pass++) {
        memset(sums, 0, mesh->points.count * sizeof *sums);
        for (uint32_t i = 0; i < 3 * mesh->faces.count; i++) {
            const painted_face *paint = &finder->faces[i / 3];
            struct painted_sum *sum = &sums[face_vertex(mesh, &mesh->faces.items[i / 3], i)->point];
            sum->area += paint->is_known ? paint->area : 0;
            sum->painted += paint->painted * paint->area;
        }
        for (uint32_t i = 0; i < mesh->faces.count; i++) {
            if (!finder->faces[i].is_judged || !is_fine_face(finder, i))
                continue;
            finder->faces[i].painted = 0;
            for (uint32_t k = 0; k < 3; k++) {
                const struct painted_sum *sum = &sums[face_vertex(mesh, &mesh->faces.items[i], k)->point];
                finder->faces[i].painted += sum->painted / maximum(sum->area, DBL_MIN) / 3;
            }
        }
    }
    su_free(mesh->memory, sums);
    return SUNDER_OK;
}

static bool is_in_patch(const painted_face *paint, bool is_painted)
{
    return paint->is_known && (paint->painted > 0.5) == is_painted;
}

// Makes each small patch of paint, or of skin, like what borders on it.
static sunder_result remove_small_patches(paint_finder *finder, bool is_painted)
{
    const skin_mesh *mesh = finder->mesh;
    const skin_face *faces = mesh->faces.items;
    uint32_t *sets;
    struct painted_patch {
        double area;
        bool has_border;
    } * patches;
    TRY(sets_create(mesh->memory, &sets, mesh->points.count));
    TRY(ALLOCATE_ZERO(mesh->memory, patches, mesh->points.count));
    for (uint32_t i = 0; i < 3 * mesh->faces.count; i++)
        if (is_in_patch(&finder->faces[i / 3], is_painted))
            sets_join(sets, face_vertex(mesh, &faces[i / 3], 0)->point,
                      face_vertex(mesh, &faces[i / 3], i)->point);
    for (uint32_t i = 0; i < 3 * mesh->faces.count; i++) {
        const painted_face *paint = &finder->faces[i / 3];
        struct painted_patch *at = &patches[sets_find(sets, face_vertex(mesh, &faces[i / 3], i)->point)];
        at->area += is_in_patch(paint, is_painted) ? paint->area / 3 : 0;
        at->has_border |= is_in_patch(paint, !is_painted);
    }
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        const struct painted_patch *at = &patches[sets_find(sets, face_vertex(mesh, &faces[i], 0)->point)];
        if (finder->faces[i].is_judged && is_in_patch(&finder->faces[i], is_painted) && at->has_border &&
            at->area < square((is_painted ? MIN_PAINTED_PATCH_SIZE : MIN_SKIN_PATCH_SIZE) * mesh->size))
            finder->faces[i].painted = !is_painted;
    }
    su_free(mesh->memory, sets);
    su_free(mesh->memory, patches);
    return SUNDER_OK;
}

sunder_result su_find_painted_coverings(asset_baker *baker, const bool *may_be_painted)
{
    const sunder_character_asset_desc *desc = &baker->asset->settings;
    paint_finder finder = {baker, .mesh = &baker->mesh};
    uint8_t kind = SUNDER_COVERING_CLOTH;
    bool has_paint = false;
    REQUIRE(baker->context,
            (desc->albedos || !desc->albedo_count) && (desc->metalness_maps || !desc->metalness_map_count),
            "albedos or metalness_maps is NULL");
    TRY(su_check_albedos(baker->context, "albedo", desc->albedos, desc->albedo_count));
    TRY(su_check_albedos(baker->context, "metalness map", desc->metalness_maps, desc->metalness_map_count));
    TRY(list_painted_faces(&finder, may_be_painted));
    TRY(measure_painted_clothes(&finder, &kind));
    for (painted_face *paint = finder.faces; paint < finder.faces + baker->mesh.faces.count; paint++) {
        paint->painted = paint->is_metal ? 1 : paint->painted;
        has_paint |= paint->painted > 0;
    }
    if (!has_paint)
        return SUNDER_OK;
    TRY(blur_painted_shares(&finder));
    TRY(remove_small_patches(&finder, true));
    TRY(remove_small_patches(&finder, false));
    for (uint32_t i = 0; i < baker->mesh.faces.count; i++)
        if (is_in_patch(&finder.faces[i], true))
            baker->mesh.faces.items[i].covering =
                PAINTED_COVERING | (finder.faces[i].is_metal ? SUNDER_COVERING_ARMOUR : kind);
    return SUNDER_OK;
}
