// Finds where a character's bones run, for the caps that show them.
#include "character/runtime/character.h"

// A bone without children is long if this share of its skin's second moment lies along it. It then ends near
// the end of that skin. Otherwise it is the stem of something round, such as a head, and ends soon.
#define LONG_BONE_MOMENT 0.5
#define LONG_BONE_REACH 1.8
#define ROUND_BONE_REACH 0.5

uint32_t su_get_site_bones(const sunder_character_asset *asset, const sunder_matrix *matrices, uint32_t index,
                           bone_segment bones[2])
{
    const bone_site *site = &asset->sites.items[index];
    affine to_model = affine_from_matrix(&matrices[site->bone]);
    uint32_t count = 0;
    if (!index)
        return 0;
    const bone_site *parent = &asset->sites.items[site->parent];
    if (parent->body.convex.vertex_count)
        bones[count++] = (bone_segment){load3(matrices[parent->bone].columns[3]), to_model.offset};
    if (site->end > index + 1 || !site->body.convex.vertex_count)
        return count;
    dvec3 axis = normalize(site->body.centre);
    bool is_long = dot(axis, tensor_apply(site->body.unit_moments, axis)) >
                   LONG_BONE_MOMENT * trace(site->body.unit_moments);
    bones[count] = (bone_segment){
        to_model.offset,
        affine_point(&to_model, scale(site->body.centre, is_long ? LONG_BONE_REACH : ROUND_BONE_REACH))};
    return count + 1;
}
