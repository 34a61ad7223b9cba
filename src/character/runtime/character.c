// Creates, resets and poses a character.
#include "character/runtime/character.h"

// For the pieces of slices in a character's own pool, and the vertices that their cuts add.
#define SPARE_LIMBS 64
#define SPARE_LIMB_VERTICES ((size_t)128)

sunder_result su_check_character(sunder_context *context, const sunder_character *character)
{
    REQUIRE(context, character, "the character is NULL");
    REQUIRE(context, character->asset,
            "the character is not initialised; call sunder_character_initialise()");
    return SUNDER_OK;
}

sunder_result su_reserve_cut_state(sunder_character *character)
{
    size_t bytes = sizeof(cut_state) + character->asset->part->joints.count * sizeof(sunder_matrix);
    if (character->cuts)
        return SUNDER_OK;
    TRY(ALLOCATED(character->cuts = su_allocate_filled(&character->memory, 1, bytes, 0)));
    character->cuts->palette = (sunder_matrix *)(character->cuts + 1);
    return SUNDER_OK;
}

// It has room for twice the mesh at all its levels, in as many pieces as there are sites and spare ones.
sunder_result su_reserve_limb_pool(sunder_context *context, sunder_character *character)
{
    const sunder_part *part = character->asset->part;
    uint32_t count = character->asset->sites.count + SPARE_LIMBS;
    if (!character->desc.pool && !character->owner && context) {
        size_t bytes = 2 * su_limb_bytes(part, su_largest_limb_size(character->asset, part->vertex_count,
                                                                    part->indices.count, count)) +
                       count * su_limb_bytes(part, (limb_size){SPARE_LIMB_VERTICES, 6 * SPARE_LIMB_VERTICES,
                                                               1, .wounds = SUNDER_MAX_WOUNDS});
        TRY(sunder_limb_pool_create(context, count, bytes, &character->own_pool));
        character->desc.pool = character->own_pool;
    }
    return SUNDER_OK;
}

void su_set_cut_mesh(sunder_character *character, cut_mesh *mesh)
{
    su_release_cut_mesh(cut_mesh_of(character));
    if (character->cuts)
        character->cuts->mesh = mesh;
    character->info.part = mesh ? mesh->part : character->asset->part;
    character->info.version++;
    character->shape_version++;
}

void su_reset_character(sunder_character *character, uint64_t seed)
{
    su_drop_character_events(character);
    character->rng.state = seed;
    for (uint32_t i = 0; i < character->asset->sites.count; i++)
        character->sites[i] = (site_state){.health = full_health(character->asset, i)};
    if (character->cuts)
        character->cuts->wounds.count = 0;
    su_set_cut_mesh(character, NULL);
}

sunder_character_desc sunder_character_desc_default(void)
{
    return (sunder_character_desc){0};
}

sunder_result sunder_character_initialise(sunder_context *context, sunder_character *character,
                                          const sunder_character_asset *asset)
{
    REQUIRE(context, character && !character->asset, "the character is NULL, or initialised already");
    REQUIRE(context, (asset = asset ? asset : character->desc.asset), "the character has no asset");
    const sunder_part *part = asset->part;
    size_t bone_count = part->skeleton->info.bone_count, pose_bytes = bone_count * sizeof(sunder_matrix),
           site_bytes = asset->sites.count * sizeof(site_state);
    char *block = su_allocate_filled(&character->memory, 1,
                                     site_bytes + 2 * pose_bytes + part->morphs.count * sizeof(float), 0);
    TRY(end_call(context, ALLOCATED(block)));
    character->asset = asset;
    character->sites = (site_state *)block;
    character->matrices = memcpy(block + site_bytes, part->skeleton->info.rest_matrices, pose_bytes);
    character->previous_matrices = character->matrices + bone_count;
    character->morph_weights = (float *)(character->previous_matrices + bone_count);
    for (uint32_t i = 0; i < part->morphs.count; i++)
        character->morph_weights[i] = part->morphs.items[i].weight;
    character->info = (sunder_character_info){
        asset, 0, translation(splat(0)), character->matrices, character->morph_weights, part};
    su_reset_character(character, character->desc.seed);
    return SUNDER_OK;
}

void su_destroy_character(sunder_character *character)
{
    if (character->asset)
        su_drop_character_events(character);
    su_release_cut_mesh(cut_mesh_of(character));
    sunder_limb_pool_destroy(character->own_pool);
    su_release(&character->memory);
}

sunder_result sunder_character_create(sunder_context *context, const sunder_character_desc *desc,
                                      sunder_character **character)
{
    REQUIRE_ARGUMENTS(context, context && character);
    sunder_character *created;
    TRY(end_call(context, CREATE(context, created)));
    created->desc = desc ? *desc : sunder_character_desc_default();
    sunder_result result = created->desc.asset && !created->desc.asset->settings.initialises_later
                               ? sunder_character_initialise(context, created, NULL)
                               : SUNDER_OK;
    if (result == SUNDER_OK)
        *character = created;
    else
        su_destroy_character(created);
    return result;
}

const sunder_character_info *sunder_character_get_info(const sunder_character *character)
{
    return character ? &character->info : NULL;
}

sunder_result sunder_character_set_pose(sunder_context *context, sunder_character *character,
                                        const sunder_transform *placement, const sunder_matrix *matrices,
                                        const float *morph_weights, double seconds)
{
    TRY(su_check_character(context, character));
    REQUIRE(context, placement && (seconds == 0 || is_positive(seconds)),
            "the transform is NULL, or seconds is negative or not finite");
    const sunder_part *part = character->asset->part;
    transform checked = *placement;
    TRY(su_check_pose(context, part, &checked, matrices));
    for (uint32_t i = 0; morph_weights && i < part->morphs.count; i++)
        REQUIRE(context, fabsf(morph_weights[i]) <= 1e6f, "the weight of morph target \"%s\" is not finite",
                part->morphs.items[i].name);
    if (morph_weights)
        memmove(character->morph_weights, morph_weights, part->morphs.count * sizeof *morph_weights);
    memmove(character->previous_matrices, matrices ? matrices : character->matrices,
            part->skeleton->info.bone_count * sizeof *matrices);
    SWAP(sunder_matrix *, character->matrices, character->previous_matrices);
    su_pin_lost_bones(character, character->matrices);
    character->info.matrices = character->matrices;
    character->previous_transform = character->info.transform;
    character->info.transform = checked;
    character->pose_seconds = seconds;
    return SUNDER_OK;
}

spatial_vector su_bone_velocity(const sunder_character *character, uint32_t bone)
{
    if (character->pose_seconds == 0)
        return (spatial_vector){0};
    transform before = bone_world_frame(&character->previous_transform, &character->previous_matrices[bone]),
              now = bone_world_frame(&character->info.transform, &character->matrices[bone]);
    return velocity_between(&before, &now, character->pose_seconds);
}

static bool character_has_bone(const sunder_character *character, uint32_t bone)
{
    return character && character->asset && bone < character->asset->part->skeleton->info.bone_count;
}

uint32_t su_find_site_on_bone(const sunder_character *character, uint32_t bone)
{
    uint32_t site = character_has_bone(character, bone) ? character->asset->bone_sites[bone] : NONE;
    return site != NONE && character->asset->sites.items[site].bone == bone ? site : NONE;
}

bool sunder_character_is_gone(const sunder_character *character, uint32_t bone)
{
    return character_has_bone(character, bone) && character->sites[character->asset->bone_sites[bone]].gone;
}
