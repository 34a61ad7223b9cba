// The wounds that a character lists for a shader.
#include "character/runtime/character.h"

// Wounds on different sites would part in a pose, so they count as this many times as far apart.
#define OTHER_SITE 4

static affine skinning_of_scar(const sunder_part *part, const scar *own, const sunder_matrix *bones)
{
    static const uint16_t IN_ORDER[SUNDER_MAX_INFLUENCES] = {0, 1, 2, 3, 4, 5, 6, 7};
    sunder_matrix palette[SUNDER_MAX_INFLUENCES];
    for (int i = 0; i < SUNDER_MAX_INFLUENCES && own->weights[i] > 0; i++) {
        const sunder_joint *joint = &part->joints.items[own->joints[i]];
        palette[i] = affine_to_matrix(
            affine_mul(affine_from_matrix(&bones[joint->bone]), affine_from_matrix(&joint->inverse_bind)));
    }
    return su_blend_joints(palette, IN_ORDER, own->weights, SUNDER_MAX_INFLUENCES);
}

affine su_place_scar(const sunder_part *part, const scar *own, const sunder_matrix *bones)
{
    return affine_mul(skinning_of_scar(part, own, bones), own->shape);
}

// One that has collapsed holds no point.
static affine into_scar(affine placed)
{
    affine into = affine_inverse(placed);
    return matrix_determinant(placed.linear) != 0 && affine_is_finite(into)
               ? into
               : (affine){affine_scaling(0).linear, splat(2)};
}

uint32_t sunder_character_get_wounds(const sunder_character *character, const sunder_matrix *matrices,
                                     sunder_wound_shape wounds[SUNDER_MAX_WOUNDS])
{
    uint32_t count = character && character->harmed && wounds ? character->harmed->scar_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const scar *own = &character->harmed->scars[i];
        const sunder_part *part = character->asset->part;
        wounds[i] = (sunder_wound_shape){.sharpness = own->sharpness};
        store_rows(wounds[i].from_rest,
                   into_scar(su_place_scar(part, own, part->skeleton->info.rest_matrices)));
        store_rows(wounds[i].from_pose,
                   into_scar(su_place_scar(part, own, matrices ? matrices : character->matrices)));
        store_rows(wounds[i].to_core, own->to_core);
    }
    return count;
}

// The wound that stands for two is as deep as the deeper, and reaches over both. It moves as the first does.
static scar merge_scars(const sunder_part *part, scar first, const affine placed[2], const scar *second)
{
    dvec3 half = scale(sub(placed[1].offset, placed[0].offset), 0.5), axes[3];
    tensor spread = tensor_add_outer((tensor){0}, half, 2);
    double values[3];
    for (int i = 0; i < 2; i++) {
        const matrix *own = &placed[i].linear;
        spread = tensor_add_outer(tensor_add_outer(tensor_add_outer(spread, own->x, 0.6), own->y, 0.6),
                                  own->z, 0.6);
    }
    su_principal_axes(spread, values, axes);
    for (int i = 0; i < 3; i++)
        axes[i] = scale(axes[i], sqrt(maximum(values[i], 0)));
    // A slash is thinnest along Y.
    affine both = {{axes[0], axes[2], negate(axes[1])}, add(placed[0].offset, half)};
    first.to_core = affine_mul(first.to_core, affine_mul(affine_inverse(placed[0]), both));
    first.shape =
        affine_mul(affine_inverse(skinning_of_scar(part, &first, part->skeleton->info.rest_matrices)), both);
    first.sharpness = (float)minimum(first.sharpness, second->sharpness);
    return first;
}

void su_add_scar(sunder_character *self, const scar *fresh)
{
    harm *own = self->harmed;
    if (own->scar_count < SUNDER_MAX_WOUNDS) {
        own->scars[own->scar_count++] = *fresh;
        return;
    }
    const sunder_part *part = self->asset->part;
    affine placed[SUNDER_MAX_WOUNDS + 1];
    uint32_t first = 0, second = 1;
    double least = DBL_MAX;
    for (uint32_t i = 0; i <= SUNDER_MAX_WOUNDS; i++) {
        const scar *next = i < SUNDER_MAX_WOUNDS ? &own->scars[i] : fresh;
        placed[i] = su_place_scar(part, next, part->skeleton->info.rest_matrices);
        for (uint32_t k = 0; k < i; k++) {
            double apart = length(sub(placed[i].offset, placed[k].offset)) *
                           (next->site == own->scars[k].site ? 1 : OTHER_SITE);
            first = apart < least ? k : first;
            second = apart < least ? i : second;
            least = minimum(least, apart);
        }
    }
    scar both = merge_scars(part, own->scars[first], (affine[]){placed[first], placed[second]},
                            second < SUNDER_MAX_WOUNDS ? &own->scars[second] : fresh);
    if (affine_is_finite(both.shape) && affine_is_finite(both.to_core))
        own->scars[first] = both;
    if (second < SUNDER_MAX_WOUNDS)
        own->scars[second] = *fresh;
}
