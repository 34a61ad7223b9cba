// Builds the limb that an uncut character loses, by skinning the patches that the bake prepared for it.
#include "character/runtime/character.h"

// Whether an artist's limb has a mesh for the site's level, and all below the site is whole and undamaged.
static bool can_use_limb_model(const sunder_character *character, uint32_t site, const limb_model *model)
{
    for (uint32_t i = site + 1; i < character->asset->sites.items[site].end; i++)
        if (character->sites[i].gone || character->sites[i].level)
            return false;
    return character->sites[site].level < model->level_count;
}

// Chooses among the usable models by the site's rule. If none matches, it takes the first usable one, if any.
static uint32_t choose_limb_model(sunder_character *character, uint32_t site, const char *tag)
{
    const bone_site *baked = &character->asset->sites.items[site];
    const sunder_bone_rule *rule = &character->asset->settings.rules[baked->rule];
    uint32_t first = NONE, matches[MAX_LIMB_MODELS], count = 0;
    bool is_untagged = !tag || !*tag || strcmp(tag, HIT_TAG) == 0;
    for (uint32_t i = 0; i < rule->limb_count; i++) {
        const limb_model *model = &character->asset->models.items[baked->first_model + i];
        if (!can_use_limb_model(character, site, model))
            continue;
        first = min_u32(first, i);
        if (rule->limb_choice == SUNDER_LIMB_AT_RANDOM ||
            (rule->limb_choice == SUNDER_LIMB_BY_TAG &&
             (*model->tag ? tag && strcmp(model->tag, tag) == 0 : is_untagged)))
            matches[count++] = i;
    }
    return count ? matches[count > 1 ? random_bits(&character->rng) % count : 0] : first;
}

static bool is_patch_on_limb(const sunder_character *character, const baked_limb *plan, patch_condition when)
{
    if (when.kind == PATCH_MODEL)
        return when.zone == plan->site && when.model == plan->model &&
               when.level == character->sites[plan->site].level;
    if (!site_is_in_subtree(character->asset, when.zone, plan->site) ||
        (plan->model != NONE && when.kind != PATCH_PROP))
        return false;
    if (when.kind == PATCH_CAP)
        return when.zone == plan->site && cap_style_matches(character, when) &&
               level_matches(character, when);
    return is_patch_attached(character, when);
}

baked_limb su_plan_baked_limb(sunder_character *character, uint32_t site, const char *tag)
{
    const sunder_character_asset *asset = character->asset;
    character->sites[site].is_torn = su_tag_tears(tag);
    baked_limb plan = {site, choose_limb_model(character, site, tag),
                       .size.shapes = asset->sites.items[site].end - site};
    plan.size.wounds = count_listed_wounds(character);
    for (const patch *source = asset->patches.items; source < END_OF(asset->patches); source++) {
        bool is_on_limb = is_patch_on_limb(character, &plan, source->when);
        plan.size.vertices += is_on_limb ? source->vertex_count : 0;
        plan.size.indices += is_on_limb ? source->index_count : 0;
        if (is_on_limb && is_site_jointed(asset, site))
            plan.size.bindings +=
                su_bind_limb_vertices(NULL, asset->part, source->first_vertex, source->vertex_count, 0);
    }
    plan.size.is_jointed =
        plan.size.bindings || (is_site_jointed(asset, site) && plan.model == NONE && plan.size.shapes > 1);
    return plan;
}

// Lists the mass hulls of the limb's sites, or the one hull of an artist's limb. Returns how many there are.
static uint32_t list_limb_hulls(const sunder_character *character, const baked_limb *plan, posed_hull *hulls)
{
    const sunder_character_asset *asset = character->asset;
    uint32_t count = 0, end = plan->model == NONE ? asset->sites.items[plan->site].end : plan->site + 1;
    for (uint32_t i = plan->site; i < end; i++) {
        const bone_site *baked = &asset->sites.items[i];
        const mass_hull *source =
            plan->model == NONE ? &baked->body : &asset->models.items[baked->first_model + plan->model].body;
        if (!character->sites[i].gone && source->convex.vertex_count)
            hulls[count++] = (posed_hull){source, &character->matrices[baked->bone], i};
    }
    return count;
}

// Makes the palette that skins into the limb's space. An artist's limb is rigid, so what hangs on it keeps
// its rest pose relative to the severed bone.
static const sunder_matrix *make_limb_palette(const sunder_character *character, const baked_limb *plan,
                                              limb_builder *builder)
{
    const sunder_character_asset *asset = character->asset;
    const sunder_matrix *rest = asset->part->skeleton->info.rest_matrices;
    sunder_matrix *palette = su_allocate_in_limb(builder, asset->part->joints.count * sizeof *palette);
    affine from_rest =
        affine_mul(site_to_model(character, plan->site),
                   affine_inverse(affine_from_matrix(&rest[asset->sites.items[plan->site].bone])));
    sunder_part_palette(asset->part, character->matrices, palette);
    for (uint32_t i = 0; i < asset->part->joints.count; i++) {
        const sunder_joint *joint = &asset->part->joints.items[i];
        if (plan->model != NONE && site_is_in_subtree(asset, asset->bone_sites[joint->bone], plan->site))
            palette[i] =
                affine_to_matrix(affine_mul(from_rest, affine_mul(affine_from_matrix(&rest[joint->bone]),
                                                                  affine_from_matrix(&joint->inverse_bind))));
        store3(palette[i].columns[3], sub(load3(palette[i].columns[3]), builder->centre));
    }
    return palette;
}

// Skins a patch, and appends its vertices and triangles to the limb's mesh.
static void add_patch_to_limb(const sunder_character *character, const patch *source,
                              const sunder_matrix *palette, cloth_pose cloth, limb_builder *builder)
{
    const sunder_part *part = character->asset->part;
    sunder_mesh *mesh = &builder->slot->mesh;
    size_t first = mesh->vertex_count;
    sunder_vec3 *positions = (sunder_vec3 *)mesh->positions.data + first,
                *normals = (sunder_vec3 *)mesh->normals.data + first;
    su_skin_range(part, palette, character->morph_weights, source->first_vertex, source->vertex_count,
                  positions, normals, mesh->tangents.data ? (float *)mesh->tangents.data + 4 * first : NULL);
    su_drape_range(part, cloth.targets, cloth.positions, builder->centre, source->first_vertex,
                   source->vertex_count, positions, normals);
    for (unsigned which = ATTRIBUTE_UV; which < ATTRIBUTE_COUNT; which++) {
        size_t width = attribute_floats(which);
        if (part->attributes[which] && which != ATTRIBUTE_TANGENT)
            memcpy((float *)attribute_view(mesh, which)->data + width * first,
                   part->attributes[which] + width * source->first_vertex,
                   width * source->vertex_count * sizeof(float));
    }
    memset(builder->slot->coverings + first, source->covering, source->vertex_count);
    for (size_t i = 0, width = part->influence_count;
         builder->slot->limb.bone_count && i < source->vertex_count; i++)
        su_weight_limb_vertex(builder, first + i, part->joint_indices + width * (source->first_vertex + i),
                              part->weights + width * (source->first_vertex + i), part->influence_count);
    if (builder->slot->limb.bone_count)
        su_bind_limb_vertices(builder, part, source->first_vertex, source->vertex_count, mesh->vertex_count);
    memcpy(builder->slot->welds + first, character->asset->welds + source->first_vertex,
           source->vertex_count * sizeof(uint32_t));
    const uint32_t *indices = part->indices.items + source->first_index,
                   shift = mesh->vertex_count - source->first_vertex, count = source->index_count;
    uint32_t *target = (uint32_t *)mesh->indices + mesh->index_count;
    for (uint32_t i = 0; i < count; i++)
        target[i] = indices[i] + shift;
    mesh->vertex_count += source->vertex_count;
    mesh->index_count += count;
}

static void add_baked_limb_interior(const sunder_character *character, uint32_t site, limb_builder *builder)
{
    bone_segment bones[2];
    builder->slot->interior.tissues = su_tissue_palette(&character->asset->settings);
    for (uint32_t i = site; i < character->asset->sites.items[site].end; i++) {
        uint32_t count = su_get_site_bones(character->asset, character->matrices, i, bones);
        su_add_limb_bones(builder, bones, count, (box){splat(-DBL_MAX), splat(DBL_MAX)});
    }
}

void su_build_baked_limb(const sunder_character *character, const baked_limb *plan, cloth_pose cloth,
                         limb_slot *slot)
{
    const sunder_character_asset *asset = character->asset;
    posed_hull hulls[MAX_SITES];
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    limb_builder builder = su_begin_limb(slot, asset->part, plan->size);
    slot->limb.model = plan->model;
    slot->weld_count = asset->part->vertex_count;
    uint32_t hull_count = list_limb_hulls(character, plan, hulls);
    su_weigh_limb(&builder, hulls, hull_count, site_to_model(character, plan->site).offset,
                  &character->info.transform);
    su_joint_limb(&builder, &(limb_source){asset, .matrices = character->matrices}, hulls, hull_count);
    add_baked_limb_interior(character, plan->site, &builder);
    su_add_limb_wounds(&builder, wounds, sunder_character_get_wounds(character, NULL, wounds));
    const sunder_matrix *palette = make_limb_palette(character, plan, &builder);
    sunder_section *section = NULL;
    uint32_t last_section = NONE;
    for (const patch *source = asset->patches.items; source < END_OF(asset->patches); source++) {
        if (!is_patch_on_limb(character, plan, source->when))
            continue;
        if (!section || source->section != last_section)
            section = su_add_limb_section(&builder, &asset->part->sections.items[source->section]);
        section->index_count += source->index_count;
        last_section = source->section;
        add_patch_to_limb(character, source, palette, cloth, &builder);
    }
    su_finish_limb_rig(&builder, asset->part, palette, builder.centre, cloth);
}
