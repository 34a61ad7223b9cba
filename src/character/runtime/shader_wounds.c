// Binds, poses, merges and stores the wounds that a character lists for a shader.
#include "character/runtime/character.h"

// Wounds on different sites move apart in a pose, so merging counts them as this many times as far apart.
#define OTHER_SITE_PENALTY 4

// Set in a stored wound's site if its layers follow. Older wounds lack them, and a log's record has no
// version.
#define HAS_LAYERS (1u << 31)

static affine wound_skinning_map(const sunder_part *part, const shader_wound *wound,
                                 const sunder_matrix *bones)
{
    static const uint16_t IN_ORDER[SUNDER_MAX_INFLUENCES] = {0, 1, 2, 3, 4, 5, 6, 7};
    sunder_matrix palette[SUNDER_MAX_INFLUENCES];
    for (int i = 0; i < SUNDER_MAX_INFLUENCES && wound->weights[i] > 0; i++) {
        const sunder_joint *joint = &part->joints.items[wound->joints[i]];
        palette[i] = affine_to_matrix(
            affine_mul(affine_from_matrix(&bones[joint->bone]), affine_from_matrix(&joint->inverse_bind)));
    }
    return su_blend_joints(palette, IN_ORDER, wound->weights, SUNDER_MAX_INFLUENCES);
}

affine su_wound_to_model(const sunder_part *part, const shader_wound *wound, const sunder_matrix *bones)
{
    return affine_mul(wound_skinning_map(part, wound, bones), wound->to_mesh);
}

// The map from model space to wound space. If the wound has collapsed, it maps every point outside the wound.
static affine model_to_wound(const sunder_part *part, const shader_wound *wound, const sunder_matrix *bones)
{
    return invert_or_collapse(su_wound_to_model(part, wound, bones), splat(2));
}

uint32_t sunder_character_get_wounds(const sunder_character *character, const sunder_matrix *matrices,
                                     sunder_wound_shape wounds[SUNDER_MAX_WOUNDS])
{
    uint32_t count = wounds ? count_listed_wounds(character) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const shader_wound *wound = &character->cuts->wounds.items[i];
        const sunder_part *part = character->asset->part;
        wounds[i] = (sunder_wound_shape){
            .sharpness = wound->sharpness,
            .unused = {wound->layers.cover_height, wound->layers.covering, wound->layers.is_dry}};
        store_affine_rows(wounds[i].from_rest,
                          model_to_wound(part, wound, part->skeleton->info.rest_matrices));
        store_affine_rows(wounds[i].from_pose,
                          model_to_wound(part, wound, matrices ? matrices : character->matrices));
        store_affine_rows(wounds[i].to_core, wound->to_core);
    }
    return count;
}

affine su_model_to_core(posed_hull limb)
{
    const mass_hull *source = limb.hull;
    double variances[3];
    dvec3 principal[3];
    su_principal_axes(source->unit_moments, variances, principal);
    plane_axes axes = axes_from_normal(hull_bone_axis(source));
    double axial_variance = dot(axes.normal, tensor_apply(source->unit_moments, axes.normal));
    double half_length = CORE_LENGTH * sqrt(5 * maximum(axial_variance, 0)),
           radius = CORE_WIDTH * sqrt(5 * maximum(variances[2], 0));
    affine to_bone = {{scale(axes.normal, half_length), scale(axes.u, radius), scale(axes.v, radius)},
                      source->centre};
    return invert_or_collapse(affine_mul(affine_from_matrix(limb.bone), to_bone), splat(1));
}

bool su_bind_wound(const sunder_matrix *palette, const unpacked_vertex *vertex, dvec3 posed, posed_hull limb,
                   const affine *to_model, shader_wound *wound)
{
    // Morph targets and cloth may have moved the vertex too.
    affine skinning = vertex_skinning_map(palette, vertex);
    skinning.offset = sub(posed, matrix_apply(&skinning.linear, load3(vertex->position)));
    wound->to_mesh = affine_mul(affine_inverse(skinning), *to_model);
    wound->to_core = affine_mul(su_model_to_core(limb), *to_model);
    memcpy(wound->joints, vertex->joints, sizeof wound->joints);
    memcpy(wound->weights, vertex->weights, sizeof wound->weights);
    return matrix_determinant(wound->to_mesh.linear) != 0 && affine_is_finite(wound->to_mesh) &&
           affine_is_finite(wound->to_core);
}

// Fits one wound over two, given their maps to model space at rest. It is skinned as the first is.
static shader_wound merge_wounds(const sunder_part *part, shader_wound first, const shader_wound *second,
                                 const affine to_model[2])
{
    dvec3 half = scale(sub(to_model[1].offset, to_model[0].offset), 0.5), axes[3];
    tensor covariance = tensor_add_outer((tensor){0}, half, 2);
    double variances[3];
    for (int i = 0; i < 2; i++) {
        const matrix *radii = &to_model[i].linear;
        covariance = tensor_add_outer(tensor_add_outer(covariance, radii->x, 0.6), radii->y, 0.6);
        covariance = tensor_add_outer(covariance, radii->z, 0.6);
    }
    su_principal_axes(covariance, variances, axes);
    for (int i = 0; i < 3; i++)
        axes[i] = scale(axes[i], sqrt(maximum(variances[i], 0)));
    // Z stays the axis that points most nearly into the skin, since the layers lie along it.
    dvec3 inward = to_model[0].linear.z;
    bool is_flat = fabs(dot(normalize(axes[2]), inward)) > fabs(dot(normalize(axes[1]), inward));
    dvec3 depth = scale(axes[1 + is_flat], dot(axes[1 + is_flat], inward) < 0 ? -1 : 1),
          across = axes[2 - is_flat];
    across = scale(across, dot(cross(axes[0], across), depth) < 0 ? -1 : 1);
    affine merged = {{axes[0], across, depth}, add(to_model[0].offset, half)};
    first.to_core = affine_mul(first.to_core, affine_mul(affine_inverse(to_model[0]), merged));
    first.to_mesh = affine_mul(
        affine_inverse(wound_skinning_map(part, &first, part->skeleton->info.rest_matrices)), merged);
    first.sharpness = (float)minimum(first.sharpness, second->sharpness);
    return first;
}

void su_add_shader_wound(const sunder_part *part, wound_list *wounds, const shader_wound *added)
{
    if (wounds->count < SUNDER_MAX_WOUNDS) {
        wounds->items[wounds->count++] = *added;
        return;
    }
    affine to_model[SUNDER_MAX_WOUNDS + 1];
    uint32_t first = 0, second = 1;
    double least = DBL_MAX;
    for (uint32_t i = 0; i <= SUNDER_MAX_WOUNDS; i++) {
        const shader_wound *wound = i < SUNDER_MAX_WOUNDS ? &wounds->items[i] : added;
        to_model[i] = su_wound_to_model(part, wound, part->skeleton->info.rest_matrices);
        for (uint32_t k = 0; k < i; k++) {
            double distance = length(sub(to_model[i].offset, to_model[k].offset)) *
                              (wound->site == wounds->items[k].site ? 1 : OTHER_SITE_PENALTY);
            first = distance < least ? k : first;
            second = distance < least ? i : second;
            least = minimum(least, distance);
        }
    }
    shader_wound merged =
        merge_wounds(part, wounds->items[first], second < SUNDER_MAX_WOUNDS ? &wounds->items[second] : added,
                     (affine[]){to_model[first], to_model[second]});
    if (affine_is_finite(merged.to_mesh) && affine_is_finite(merged.to_core))
        wounds->items[first] = merged;
    if (second < SUNDER_MAX_WOUNDS)
        wounds->items[second] = *added;
}

void su_code_shader_wound(codec *stream, const sunder_character_asset *asset, shader_wound *wound)
{
    CODE_DOUBLES(stream, wound->to_mesh);
    CODE_DOUBLES(stream, wound->to_core);
    su_code(stream, wound->joints, sizeof *wound->joints, SUNDER_MAX_INFLUENCES);
    CODE_FLOATS(stream, wound->weights);
    uint32_t site = wound->site | HAS_LAYERS;
    CODE(stream, site);
    wound->site = site & ~HAS_LAYERS;
    CODE(stream, wound->sharpness);
    if (site & HAS_LAYERS) {
        CODE(stream, wound->layers.cover_height);
        su_code_coverings(stream, &wound->layers.covering, 1);
        su_code_bool(stream, &wound->layers.is_dry);
        su_expect(stream, wound->layers.cover_height >= 0 && wound->layers.cover_height <= MAX_COVER_HEIGHT);
    }
    su_expect(stream, affine_is_finite(wound->to_mesh) && affine_is_finite(wound->to_core) &&
                          wound->site < asset->sites.count && wound->sharpness >= 0 && wound->sharpness <= 1);
    for (int i = 0; i < SUNDER_MAX_INFLUENCES; i++)
        su_expect(stream, wound->joints[i] < asset->part->joints.count && wound->weights[i] >= 0 &&
                              wound->weights[i] <= 1);
}
