// Lists, gathers and skins the parts of a character that are visible.
#include "character/runtime/character.h"

static inline bool is_patch_visible(const sunder_character *character, patch_condition when)
{
    if (character->asset->settings.hides_by_scale)
        return when.kind <= PATCH_PROP && level_matches(character, when);
    return is_patch_attached(character, when);
}

static bool has_lost_any_site(const sunder_character *character)
{
    bool has_lost = false;
    for (uint32_t i = 0; character && character->asset && i < character->asset->sites.count; i++)
        has_lost |= character->sites[i].gone;
    return has_lost;
}

// The next patch that a character may show. It skips a site's later levels, and if it has lost nothing, the
// stumps, which are most of the patches.
static inline uint32_t next_patch(const sunder_character *character, uint32_t index, bool is_maimed)
{
    const patch *patches = character->asset->patches.items;
    const patch_condition when = patches[index].when;
    index = when.owner != ANY_LEVEL && when.level > character->sites[when.owner].level
                ? patches[index].last_level
                : index;
    return is_maimed ? index + 1 : patches[index].next_skin;
}

// Loops over the patches that an uncut character shows. The character may be NULL, or not initialised.
#define FOR_VISIBLE_PATCHES(each, character)                                                      \
    for (uint32_t i_ = 0, is_maimed_ = has_lost_any_site(character);                              \
         (character) && (character)->asset && i_ < (character)->asset->patches.count;             \
         i_ = next_patch(character, i_, is_maimed_))                                              \
        for (const patch *(each) = &(character)->asset->patches.items[i_]; (each); (each) = NULL) \
            if (is_patch_visible(character, (each)->when))

static inline sunder_index_range range_of_patch(const sunder_section *sections, const patch *run)
{
    return (sunder_index_range){run->layer, sections[run->section].render_material, run->first_in_layer,
                                run->index_count};
}

// The ranges of a character that has lost nothing. A crowd lists these in every frame.
static uint32_t list_whole_ranges(const sunder_character *character, sunder_index_range *ranges)
{
    const patch *patches = character->asset->patches.items, *end = END_OF(character->asset->patches);
    const sunder_section *sections = character->asset->part->sections.items;
    const site_state *sites = character->sites;
    sunder_index_range *next = ranges;
    for (const patch *run = patches; run < end; run = patches + run->next_skin) {
        int later = run->when.owner == ANY_LEVEL ? 0 : sites[run->when.owner].level - run->when.level;
        if (later < 0) {
            run = patches + run->last_level;
        } else if (later <= run->when.later_levels && run->when.kind <= PATCH_PROP) {
            *next = range_of_patch(sections, run);
            run = patches + run->last_alike;
            next->index_count = run->first_in_layer + run->index_count - next->first_index;
            next++;
        }
    }
    return (uint32_t)(next - ranges);
}

uint32_t sunder_character_get_ranges(const sunder_character *character, sunder_index_range *ranges)
{
    uint32_t count = 0;
    if (cut_mesh_of(character)) {
        for (; count < character->info.part->sections.count; count++) {
            sunder_section section = character->info.part->sections.items[count];
            ranges[count] =
                (sunder_index_range){NONE, section.render_material, section.first_index, section.index_count};
        }
        return count;
    }
    if (character && character->asset && !has_lost_any_site(character))
        return list_whole_ranges(character, ranges);
    FOR_VISIBLE_PATCHES (visible, character)
        ranges[count++] = range_of_patch(character->asset->part->sections.items, visible);
    return count;
}

uint32_t sunder_character_gather(const sunder_character *character, uint32_t *indices,
                                 sunder_section *sections)
{
    const sunder_part *part = character ? character->info.part : NULL;
    uint32_t count = 0, end = 0, last_section = NONE;
    if (cut_mesh_of(character)) {
        for (; count < part->sections.count; count++)
            sections[count] = part->sections.items[count];
        for (; end < part->indices.count; end++)
            indices[end] = part->indices.items[end];
        return count;
    }
    FOR_VISIBLE_PATCHES (visible, character) {
        const sunder_section *source = &part->sections.items[visible->section];
        if (visible->section != last_section)
            sections[count++] =
                (sunder_section){source->render_material, end, 0, source->render_material_name};
        memcpy(indices + end, part->indices.items + visible->first_index,
               visible->index_count * sizeof *indices);
        sections[count - 1].index_count += visible->index_count;
        end += visible->index_count;
        last_section = visible->section;
    }
    return count;
}

void sunder_character_skin(const sunder_character *character, const sunder_matrix *palette,
                           const float *morph_weights, sunder_vec3 *positions, sunder_vec3 *normals,
                           float *tangents)
{
    if (cut_mesh_of(character)) {
        sunder_part_skin(character->info.part, palette, morph_weights, positions, normals, tangents);
        return;
    }
    FOR_VISIBLE_PATCHES (visible, character) {
        size_t first = visible->first_vertex;
        su_skin_range(character->asset->part, palette, morph_weights, visible->first_vertex,
                      visible->vertex_count, positions + first, normals ? normals + first : NULL,
                      tangents ? tangents + 4 * first : NULL);
    }
}

// The highest site that is gone at or above a bone, or NONE if the bone is not lost.
static uint32_t find_severed_site(const sunder_character *character, uint32_t bone)
{
    const bone_site *sites = character->asset->sites.items;
    uint32_t severed = character->asset->bone_sites[bone];
    if (!character->sites[severed].gone)
        return NONE;
    while (character->sites[sites[severed].parent].gone)
        severed = sites[severed].parent;
    return severed;
}

static bool shrinks_lost_bones(const sunder_character *character)
{
    return character->asset->settings.hides_by_scale && !cut_mesh_of(character);
}

void su_pin_lost_bones(const sunder_character *character, sunder_matrix *matrices)
{
    const sunder_skeleton_info *skeleton = &character->asset->part->skeleton->info;
    const bone_site *sites = character->asset->sites.items;
    uint32_t holder = NONE;
    affine from_rest = AFFINE_IDENTITY; // How that bone has moved.
    for (uint32_t bone = 0; !shrinks_lost_bones(character) && bone < skeleton->bone_count; bone++) {
        uint32_t severed = find_severed_site(character, bone);
        if (severed == NONE)
            continue;
        if (holder != sites[sites[severed].parent].bone) {
            holder = sites[sites[severed].parent].bone;
            from_rest = affine_mul(affine_from_matrix(&matrices[holder]),
                                   affine_inverse(affine_from_matrix(&skeleton->rest_matrices[holder])));
        }
        affine pinned = affine_mul(from_rest, affine_from_matrix(&skeleton->rest_matrices[bone]));
        if (is_in_range(pinned.offset) && is_in_range(ellipsoid_radii(&pinned)))
            matrices[bone] = affine_to_matrix(pinned);
    }
}

void sunder_character_collapse(const sunder_character *character, sunder_matrix *matrices)
{
    if (!character || !character->asset || !matrices)
        return;
    su_pin_lost_bones(character, matrices);
    for (uint32_t bone = 0;
         shrinks_lost_bones(character) && bone < character->asset->part->skeleton->info.bone_count; bone++) {
        uint32_t severed = find_severed_site(character, bone);
        if (severed != NONE)
            matrices[bone] = affine_to_matrix(
                (affine){affine_scaling(0).linear,
                         load3(matrices[character->asset->sites.items[severed].bone].columns[3])});
    }
}
