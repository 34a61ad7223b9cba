// Chooses the bones that matter, and in the end measures their skin.
#include "character/bake/draft.h"
#include "geometry/shapes.h"
#include "math/moments.h"

#define AUTOMATIC_LEVELS 3

typedef struct survey {
    bakery *work;
    uint32_t *rules; // For each bone.
    groups below;    // Each bone's children in the flesh.
} survey;

// The skeleton's parent, unless the skin says otherwise. What hangs on nothing hangs on the first segment.
static uint32_t bone_above(const bakery *work, uint32_t bone)
{
    uint32_t parent = work->source->skeleton->info.bones[bone].parent,
             first = work->body.segments.items->bone;
    return bone == first             ? NONE
           : work->body.rehung[bone] ? work->body.carriers[bone]
           : parent == NONE          ? first
                                     : parent;
}

static bool carries_all(const bakery *work, uint32_t bone)
{
    uint32_t above = work->body.segments.items->bone;
    while (above != NONE && above != bone)
        above = work->source->skeleton->info.bones[above].parent;
    return above == bone;
}

static sunder_result match_rules(survey *land)
{
    bakery *work = land->work;
    const sunder_character_asset_desc *desc = &work->made->settings;
    const sunder_skeleton_info *skeleton = &work->source->skeleton->info;
    TRY(ALLOCATE_NONE(&work->scratch, land->rules, skeleton->bone_count));
    for (uint32_t i = 0; i < work->rules.count; i++) {
        uint32_t bone = sunder_skeleton_find(work->source->skeleton, work->rules.items[i].bone);
        REQUIRE(work->context, !work->rules.items[i].severs || !carries_all(work, bone),
                "bone \"%s\" carries the whole body, so it cannot sever; name one below it",
                work->rules.items[i].bone);
        land->rules[bone] = i;
    }
    work->given_rules = work->rules.count;
    for (uint32_t bone = 0; desc->automatic && bone < skeleton->bone_count; bone++) {
        if (land->rules[bone] != NONE ||
            !(work->body.substantial[bone] || bone == work->body.segments.items->bone))
            continue;
        sunder_bone_rule rule = sunder_bone_rule_default();
        rule.bone = skeleton->bones[bone].name;
        rule.generated_levels = desc->damage_levels ? AUTOMATIC_LEVELS : 0;
        rule.severs = desc->dismemberment && !carries_all(work, bone);
        land->rules[bone] = work->rules.count;
        TRY(PUSH(&work->scratch, &work->rules, rule));
    }
    return SUNDER_OK;
}

static sunder_result add_site(survey *land, uint32_t bone, uint32_t parent)
{
    sunder_character_asset *made = land->work->made;
    uint32_t index = made->sites.count;
    REQUIRE(land->work->context, index < MAX_SITES, "the character has more than %d bones that matter",
            MAX_SITES);
    TRY(PUSH(&made->memory, &made->sites,
             (bone_site){bone, parent, .rule = land->rules[bone], .first_model = made->models.count}));
    const sunder_bone_rule *rule = rule_of(land->work, index);
    made->sites.items[index].zone = !index || rule->severs ? index : made->sites.items[parent].zone;
    made->sites.items[index].level_count = max_u32(rule->level_count, 1) + rule->generated_levels;
    for (uint32_t i = 0; i < rule->limb_count; i++) {
        limb_model model = {su_copy_string(&made->memory, rule->limbs[i].tag ? rule->limbs[i].tag : ""),
                            .level_count = rule->limbs[i].level_count};
        TRY(model.tag ? PUSH(&made->memory, &made->models, model) : SUNDER_OUT_OF_MEMORY);
    }
    for (uint32_t above = index; above != NONE; above = made->sites.items[above].parent)
        made->sites.items[above].end = index + 1;
    return SUNDER_OK;
}

// Depth first, so that the sites below each lie side by side.
static sunder_result list_sites(survey *land, const uint32_t *above)
{
    bakery *work = land->work;
    uint32_t *sites = work->made->bone_sites;
    index_array waiting = {0};
    TRY(PUSH(&work->scratch, &waiting, work->body.segments.items->bone));
    while (waiting.count) {
        uint32_t bone = waiting.items[--waiting.count],
                 parent = above[bone] == NONE ? NONE : sites[above[bone]];
        bool matters = parent == NONE || land->rules[bone] != NONE || work->body.substantial[bone];
        sites[bone] = matters ? work->made->sites.count : parent;
        TRY(matters ? add_site(land, bone, parent) : SUNDER_OK);
        for (uint32_t i = group_size(&land->below, bone); i-- > 0;)
            TRY(PUSH(&work->scratch, &waiting, group_members(&land->below, bone)[i]));
    }
    return SUNDER_OK;
}

sunder_result su_choose_sites(bakery *work)
{
    uint32_t count = work->source->skeleton->info.bone_count, *above;
    survey land = {.work = work};
    TRY(su_study_anatomy(work->context, &work->scratch, work->source, &work->body));
    REQUIRE(work->context, work->body.segments.count && is_positive(work->body.size),
            "the character has no skin on a named bone, other than cloth");
    TRY(match_rules(&land));
    TRY(ALLOCATE(&work->scratch, above, count));
    TRY(ALLOCATE_ZERO(&work->made->memory, work->made->bone_sites, count));
    for (uint32_t bone = 0; bone < count; bone++)
        above[bone] = bone_above(work, bone);
    TRY(su_group(&work->scratch, above, sizeof *above, count, count, &land.below));
    return list_sites(&land, above);
}

bool su_bulk_is_sound(const bulk *own)
{
    for (uint32_t i = 0; i < own->shell.vertex_count; i++)
        if (!is_in_range(to_dvec3(own->shell.vertices[i])))
            return false;
    return is_in_range(own->centre) && tensor_is_finite(own->spread) && isfinite(own->shell.volume) &&
           (own->mass == 0 || is_positive(own->mass));
}

sunder_result su_measure_bulk(hull_builder *builder, const dvec3 *points, uint32_t count, bulk *made)
{
    TRY(su_solid_hull(builder, points, count, &made->shell));
    moments sum = {0};
    for (uint32_t i = 0; i < made->shell.index_count; i += 3) {
        dvec3 corners[3];
        hull_triangle(&made->shell, i, corners);
        add_tetrahedron(&sum, corners[0], corners[1], corners[2]);
    }
    made->centre = centroid_of(sum);
    made->spread =
        tensor_add_scaled(isotropic_tensor(0), central_moments(sum), sum.measure > 0 ? 1 / sum.measure : 0);
    made->mass = maximum(sum.measure, 0);
    if (!su_bulk_is_sound(made))
        *made = (bulk){0};
    return SUNDER_OK;
}

// Of the whole skin of a site, or of one of its artist's limbs. Its mass is its volume, so far.
static sunder_result measure_bulk(bakery *work, uint32_t index, uint32_t model, dvec3_array *points,
                                  bulk *made)
{
    affine bone = affine_from_matrix(
               &work->source->skeleton->info.rest_matrices[work->made->sites.items[index].bone]),
           back = affine_inverse(bone);
    points->count = 0;
    for (const skin_face *at = work->mesh.faces.items; at < END_OF(work->mesh.faces); at++) {
        bool taken = model == NONE
                         ? is_whole_skin(at)
                         : at->when.kind == PATCH_MODEL && at->when.model == model && !at->when.level;
        for (uint32_t k = 0; taken && at->site == index && k < 3; k++)
            TRY(PUSH(&work->scratch, points, affine_point(&back, corner_of_face(&work->mesh, at, k)->rest)));
    }
    if (!points->count)
        return SUNDER_OK;
    TRY(su_measure_bulk(&(hull_builder){.memory = &work->scratch}, points->items, points->count, made));
    made->mass *= fabs(matrix_determinant(bone.linear));
    return SUNDER_OK;
}

// The physics asset's mass is shared out by volume.
sunder_result su_weigh_sites(bakery *work)
{
    sunder_character_asset *made = work->made;
    const sunder_physics_asset_desc *physics = sunder_physics_asset_get_desc(work->source->physics);
    dvec3_array points = {0};
    double mass = 0, volume = 1e-30;
    for (uint32_t i = 0; i < physics->body_count; i++)
        mass += physics->bodies[i].mass;
    for (uint32_t i = 0; i < made->sites.count; i++) {
        bone_site *own = &made->sites.items[i];
        TRY(measure_bulk(work, i, NONE, &points, &own->body));
        for (uint32_t model = 0; model < rule_of(work, i)->limb_count; model++)
            TRY(measure_bulk(work, i, model, &points, &made->models.items[own->first_model + model].body));
        volume += own->body.mass;
    }
    for (uint32_t i = 0; i < made->sites.count; i++)
        made->sites.items[i].body.mass *= mass / volume;
    for (uint32_t i = 0; i < made->models.count; i++)
        made->models.items[i].body.mass *= mass / volume;
    return SUNDER_OK;
}
