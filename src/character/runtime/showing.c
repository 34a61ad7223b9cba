// Which patches a character shows.
#include "character/runtime/character.h"

static inline bool is_shown(const sunder_character *self, condition when)
{
    if (self->asset->settings.hides_by_scale)
        return when.kind <= PATCH_PROP && is_at_level(self, when);
    return is_on_body(self, when);
}

#define FOR_SHOWN(own, self)                                                                 \
    for (const patch *(own) = (self) && (self)->asset ? (self)->asset->patches.items : NULL, \
                     *end_ = (own) ? (own) + (self)->asset->patches.count : NULL;            \
         (own) != end_; (own)++)                                                             \
        if (is_shown(self, (own)->when))

uint32_t sunder_character_get_ranges(const sunder_character *character, sunder_index_range *ranges)
{
    uint32_t count = 0;
    if (flesh_of(character)) {
        for (const sunder_section *own = character->info.part->sections.items;
             count < character->info.part->sections.count; own++)
            ranges[count++] =
                (sunder_index_range){NONE, own->render_material, own->first_index, own->index_count};
        return count;
    }
    FOR_SHOWN(own, character)
    ranges[count++] =
        (sunder_index_range){own->layer, character->asset->part->sections.items[own->section].render_material,
                             own->first_in_layer, own->index_count};
    return count;
}

uint32_t sunder_character_gather(const sunder_character *character, uint32_t *indices,
                                 sunder_section *sections)
{
    uint32_t count = 0, end = 0, last = NONE;
    if (flesh_of(character)) {
        const sunder_part *own = character->info.part;
        for (; count < own->sections.count; count++)
            sections[count] = own->sections.items[count];
        for (; end < own->indices.count; end++)
            indices[end] = own->indices.items[end];
        return count;
    }
    FOR_SHOWN(own, character)
    {
        const sunder_part *part = character->asset->part;
        if (own->section != last)
            sections[count++] = (sunder_section){part->sections.items[own->section].render_material, end, 0,
                                                 part->sections.items[own->section].render_material_name};
        memcpy(indices + end, part->indices.items + own->first_index, own->index_count * sizeof *indices);
        sections[count - 1].index_count += own->index_count;
        end += own->index_count;
        last = own->section;
    }
    return count;
}

void sunder_character_skin(const sunder_character *character, const sunder_matrix *palette,
                           const float *morph_weights, sunder_vec3 *positions, sunder_vec3 *normals,
                           float *tangents)
{
    if (flesh_of(character)) {
        sunder_part_skin(character->info.part, palette, morph_weights, positions, normals, tangents);
        return;
    }
    FOR_SHOWN(own, character)
    {
        size_t first = own->first_vertex;
        su_skin_range(character->asset->part, palette, morph_weights, own->first_vertex, own->vertex_count,
                      positions + first, normals ? normals + first : NULL,
                      tangents ? tangents + 4 * first : NULL);
    }
}

void sunder_character_collapse(const sunder_character *character, sunder_matrix *matrices)
{
    const sunder_character_asset *asset = character && !flesh_of(character) ? character->asset : NULL;
    for (uint32_t bone = 0;
         asset && asset->settings.hides_by_scale && bone < asset->part->skeleton->info.bone_count; bone++) {
        uint32_t top = asset->bone_sites[bone];
        if (!character->sites[top].gone)
            continue;
        while (character->sites[asset->sites.items[top].parent].gone)
            top = asset->sites.items[top].parent;
        matrices[bone] = affine_to_matrix(
            (affine){affine_scaling(0).linear, load3(matrices[asset->sites.items[top].bone].columns[3])});
    }
}
