// Chooses the bones that are sites, and computes the hull and mass of each site's skin.
#include "character/bake/baker.h"
#include "geometry/shapes.h"
#include "math/moments.h"

#define AUTOMATIC_LEVELS 3

typedef struct site_chooser {
    asset_baker *baker;
    uint32_t *rules; // For each bone, its rule or NONE.
    groups children; // Each bone's children in the body's segmentation.
} site_chooser;

static bool carries_whole_body(const asset_baker *baker, uint32_t bone)
{
    uint32_t above = baker->segmented.segments.items->bone;
    while (above != NONE && above != bone)
        above = baker->source->skeleton->info.bones[above].parent;
    return above == bone;
}

// A rule for a twist bone is one for its limb, unless it has an artist's meshes. If the limb has a rule too,
// that one counts.
static void move_twist_rules(const site_chooser *chooser)
{
    const asset_baker *baker = chooser->baker;
    const sunder_skeleton *skeleton = baker->source->skeleton;
    for (sunder_bone_rule *rule = baker->rules.items; rule < END_OF(baker->rules); rule++) {
        uint32_t bone = sunder_skeleton_find(skeleton, rule->bone), limb = bone;
        while (baker->segmented.is_twist[limb] && !rule->level_count && !rule->limb_count)
            limb = baker->segmented.skin_parents[limb];
        if (limb == bone || (rule->severs && carries_whole_body(baker, limb)))
            continue;
        if (chooser->rules[limb] == NONE) {
            chooser->rules[limb] = chooser->rules[bone];
            rule->bone = skeleton->info.bones[limb].name;
        }
        chooser->rules[bone] = NONE;
    }
}

static sunder_result assign_bone_rules(site_chooser *chooser)
{
    asset_baker *baker = chooser->baker;
    const sunder_character_asset_desc *desc = &baker->asset->settings;
    const sunder_skeleton_info *skeleton = &baker->source->skeleton->info;
    TRY(ALLOCATE_NONE(&baker->scratch, chooser->rules, skeleton->bone_count));
    for (uint32_t i = 0; i < baker->rules.count; i++) {
        uint32_t bone = sunder_skeleton_find(baker->source->skeleton, baker->rules.items[i].bone);
        REQUIRE(baker->context, !baker->rules.items[i].severs || !carries_whole_body(baker, bone),
                "bone \"%s\" carries the whole body, so it cannot sever; name one below it",
                baker->rules.items[i].bone);
        chooser->rules[bone] = i;
    }
    move_twist_rules(chooser);
    baker->user_rule_count = baker->rules.count;
    for (uint32_t bone = 0; desc->automatic && bone < skeleton->bone_count; bone++) {
        if (chooser->rules[bone] != NONE ||
            !(baker->segmented.is_major[bone] || bone == baker->segmented.segments.items->bone))
            continue;
        sunder_bone_rule rule = sunder_bone_rule_default();
        rule.bone = skeleton->bones[bone].name;
        rule.generated_levels = desc->damage_levels ? AUTOMATIC_LEVELS : 0;
        rule.severs = desc->dismemberment && !carries_whole_body(baker, bone);
        rule.jointed = desc->jointed;
        chooser->rules[bone] = baker->rules.count;
        TRY(PUSH(&baker->scratch, &baker->rules, rule));
    }
    return SUNDER_OK;
}

static sunder_result add_site(site_chooser *chooser, uint32_t bone, uint32_t parent)
{
    sunder_character_asset *asset = chooser->baker->asset;
    uint32_t index = asset->sites.count;
    REQUIRE(chooser->baker->context, index < MAX_SITES, "the character has more than %d bones that matter",
            MAX_SITES);
    TRY(PUSH(&asset->memory, &asset->sites,
             (bone_site){bone, parent, .rule = chooser->rules[bone], .first_model = asset->models.count}));
    const sunder_bone_rule *rule = site_rule(chooser->baker, index);
    asset->sites.items[index].zone = !index || rule->severs ? index : asset->sites.items[parent].zone;
    asset->sites.items[index].level_count = max_u32(rule->level_count, 1) + rule->generated_levels;
    for (uint32_t i = 0; i < rule->limb_count; i++) {
        limb_model model = {su_copy_string(&asset->memory, rule->limbs[i].tag ? rule->limbs[i].tag : ""),
                            .level_count = rule->limbs[i].level_count};
        TRY(model.tag ? PUSH(&asset->memory, &asset->models, model) : SUNDER_OUT_OF_MEMORY);
    }
    for (uint32_t above = index; above != NONE; above = asset->sites.items[above].parent)
        asset->sites.items[above].end = index + 1;
    return SUNDER_OK;
}

// Lists the sites depth first, so that the descendants of each are contiguous.
static sunder_result list_sites(site_chooser *chooser, const uint32_t *above)
{
    asset_baker *baker = chooser->baker;
    uint32_t *sites = baker->asset->bone_sites;
    index_array stack = {0};
    TRY(PUSH(&baker->scratch, &stack, baker->segmented.segments.items->bone));
    while (stack.count) {
        uint32_t bone = stack.items[--stack.count], parent = above[bone] == NONE ? NONE : sites[above[bone]];
        bool is_site = parent == NONE || chooser->rules[bone] != NONE || baker->segmented.is_major[bone];
        sites[bone] = is_site ? baker->asset->sites.count : parent;
        TRY(is_site ? add_site(chooser, bone, parent) : SUNDER_OK);
        for (uint32_t i = group_size(&chooser->children, bone); i-- > 0;)
            TRY(PUSH(&baker->scratch, &stack, group_members(&chooser->children, bone)[i]));
    }
    return SUNDER_OK;
}

sunder_result su_choose_sites(asset_baker *baker)
{
    uint32_t count = baker->source->skeleton->info.bone_count;
    site_chooser chooser = {.baker = baker};
    TRY(su_segment_figure(baker->context, &baker->scratch, baker->source, &baker->segmented));
    TRY(assign_bone_rules(&chooser));
    const uint32_t *above = baker->segmented.skin_parents;
    TRY(ALLOCATE_ZERO(&baker->asset->memory, baker->asset->bone_sites, count));
    TRY(su_group(&baker->scratch, above, sizeof *above, count, count, &chooser.children));
    return list_sites(&chooser, above);
}

bool su_mass_hull_is_valid(const mass_hull *body)
{
    for (uint32_t i = 0; i < body->convex.vertex_count; i++)
        if (!is_in_range(to_dvec3(body->convex.vertices[i])))
            return false;
    return is_in_range(body->centre) && tensor_is_finite(body->unit_moments) &&
           isfinite(body->convex.volume) && (body->mass == 0 || is_positive(body->mass));
}

sunder_result su_build_mass_hull(hull_builder *builder, const dvec3 *points, uint32_t count, mass_hull *body)
{
    TRY(su_build_hull_or_box(builder, points, count, &body->convex));
    moments sum = {0};
    for (uint32_t i = 0; i < body->convex.index_count; i += 3) {
        dvec3 corners[3];
        load_hull_triangle(&body->convex, i, corners);
        add_tetrahedron(&sum, corners[0], corners[1], corners[2]);
    }
    body->centre = centroid_of(sum);
    body->unit_moments =
        tensor_add_scaled(isotropic_tensor(0), central_moments(sum), sum.measure > 0 ? 1 / sum.measure : 0);
    body->mass = maximum(sum.measure, 0);
    if (!su_mass_hull_is_valid(body))
        *body = (mass_hull){0};
    return SUNDER_OK;
}

// Builds the mass hull of a site's intact skin, or of one of its artist's limbs, at a density of 1.
static sunder_result build_site_hull(asset_baker *baker, const groups *site_faces, uint32_t index,
                                     uint32_t model, dvec3_array *points, mass_hull *body)
{
    affine bone = affine_from_matrix(
               &baker->source->skeleton->info.rest_matrices[baker->asset->sites.items[index].bone]),
           to_bone = affine_inverse(bone);
    points->count = 0;
    // Cloth holds nothing up, so it counts only in a second pass, if there is nothing else.
    const vertex_origins origins = {baker->source,
                                    .added = baker->mesh.vertices.items + baker->source->vertex_count};
    for (uint32_t i = 0, count = group_size(site_faces, index);
         i < (points->count && i == count ? count : 2 * count); i++) {
        const skin_face *face = &baker->mesh.faces.items[group_members(site_faces, index)[i % count]];
        bool taken = model == NONE
                         ? is_intact_skin(face)
                         : face->when.kind == PATCH_MODEL && face->when.model == model && !face->when.level;
        for (uint32_t k = 0; taken && k < 3; k++)
            if (i >= count || !su_is_cloth_vertex(&origins, face->corners[k]))
                TRY(PUSH(&baker->scratch, points,
                         affine_point(&to_bone, face_vertex(&baker->mesh, face, k)->rest)));
    }
    if (!points->count)
        return SUNDER_OK;
    TRY(su_build_mass_hull(&(hull_builder){.memory = &baker->scratch}, points->items, points->count, body));
    body->mass *= fabs(matrix_determinant(bone.linear));
    return SUNDER_OK;
}

// Divides the physics asset's mass among the sites by volume.
sunder_result su_compute_site_masses(asset_baker *baker)
{
    sunder_character_asset *asset = baker->asset;
    const sunder_physics_asset_desc *physics = sunder_physics_asset_get_desc(baker->source->physics);
    dvec3_array points = {0};
    double mass = 0, volume = 1e-30;
    groups site_faces;
    TRY(GROUP_BY(&baker->scratch, &baker->mesh.faces, site, asset->sites.count, &site_faces));
    for (uint32_t i = 0; i < physics->body_count; i++)
        mass += physics->bodies[i].mass;
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        bone_site *site = &asset->sites.items[i];
        TRY(build_site_hull(baker, &site_faces, i, NONE, &points, &site->body));
        for (uint32_t model = 0; model < site_rule(baker, i)->limb_count; model++)
            TRY(build_site_hull(baker, &site_faces, i, model, &points,
                                &asset->models.items[site->first_model + model].body));
        volume += site->body.mass;
    }
    for (uint32_t i = 0; i < asset->sites.count; i++)
        asset->sites.items[i].body.mass *= mass / volume;
    for (uint32_t i = 0; i < asset->models.count; i++)
        asset->models.items[i].body.mass *= mass / volume;
    return SUNDER_OK;
}
