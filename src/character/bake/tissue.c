// The colours and UVs of tissue.
#include "character/bake/tissue.h"

// Blood is darker than the muscle that it comes from.
#define BLOOD_SHADE 0.3

tissue_palette su_tissue_palette(const sunder_character_asset_desc *settings)
{
    dvec3 muscle = load3(settings->interior_color);
    double brightest = maximum(max_component(muscle), DBL_MIN);
    float blood[3];
    for (unsigned k = 0; k < 3; k++)
        blood[k] = (float)minimum(1, BLOOD_SHADE * square(component(muscle, k)) / brightest /
                                         maximum(settings->core_color[k], 0.01));
    return (tissue_palette){to_vec3(load3(blood)), settings->interior == SUNDER_INTERIOR_MACHINE};
}

uint32_t sunder_tissue_texture_kind(uint32_t interior, uint32_t render_material)
{
    if (!is_tissue_material(render_material))
        return SUNDER_TEXTURE_PLAIN;
    if (interior == SUNDER_INTERIOR_MACHINE)
        return render_material == SUNDER_CORE ? SUNDER_TEXTURE_PLATING : SUNDER_TEXTURE_MECHANISM;
    return render_material == SUNDER_CORE ? SUNDER_TEXTURE_BONE : SUNDER_TEXTURE_MUSCLE;
}

dvec3 su_tissue_color(const tissue_palette *palette, tissue layer, double stain)
{
    static const float CLEAN[2][TISSUE_COUNT][3] = {
        {{0.78f, 0.42f, 0.42f}, {0.92f, 0.7f, 0.36f}, {1, 1, 1}, {1, 1, 1}, {0.36f, 0.07f, 0.05f}},
        {{1, 1, 1}, {0.07f, 0.07f, 0.08f}, {1, 1, 1}, {0.8f, 0.8f, 0.8f}, {0.02f, 0.02f, 0.02f}}};
    dvec3 clean = load3(CLEAN[palette->is_machine][layer]), stained = to_dvec3(palette->blood);
    if (palette->is_machine || layer == TISSUE_MUSCLE)
        stained = mul(clean, palette->is_machine ? splat(0.12) : (dvec3){0.3, 0.18, 0.18});
    // A thin film of blood already takes most of the green and the blue.
    return lerp(stained, clean, square(1 - clamp(stain, 0, 1)));
}

dvec3 su_blood_tint(const tissue_palette *palette, double amount)
{
    // The surface may be dark or blue, and the tint that suits bone would leave it black.
    dvec3 blood = to_dvec3(palette->blood),
          tint =
              palette->is_machine ? splat(0.3) : scale(blood, 0.45 / maximum(max_component(blood), DBL_MIN));
    return lerp(tint, splat(1), square(1 - clamp(0.65 * amount, 0, 1)));
}

// The directions are those of a cube's faces and corners.
static dvec3 chart_direction(uint32_t chart)
{
    if (chart < 6)
        return scale(unit_axis(chart / 2), chart % 2 ? -1 : 1);
    return normalize((dvec3){chart & 1 ? -1 : 1, chart & 2 ? -1 : 1, chart & 4 ? -1 : 1});
}

uint32_t su_choose_tissue_chart(dvec3 face_normal)
{
    dvec3 size = absolute(face_normal);
    unsigned axis = largest_axis(size),
             corner = (face_normal.x < 0) + 2u * (face_normal.y < 0) + 4u * (face_normal.z < 0);
    if (3 * square(max_component(size)) >= square(size.x + size.y + size.z))
        return 2 * axis + (component(face_normal, axis) < 0);
    return corner < 6 ? 8 + corner : corner;
}

plane_axes su_tissue_chart_axes(uint32_t chart)
{
    return axes_from_normal(chart_direction(chart));
}

void su_shade_tissue_vertex(unpacked_vertex *vertex, const vertex_layout *layout, const matrix *to_mesh,
                            dvec3 point, const tissue_shading *shading)
{
    dvec2 uv = to_plane_coords(&shading->chart, scale(point, SUNDER_INTERIOR_REPEATS));
    store3(vertex->attributes, normalize_or(matrix_apply(to_mesh, shading->normal), unit_axis(1)));
    for (unsigned which = ATTRIBUTE_UV; layout->attributes >> which; which++) {
        float values[4] = {1, 1, 1, 1};
        if (!(layout->attributes & ATTRIBUTE_BIT(which)))
            continue;
        if (which < ATTRIBUTE_TANGENT)
            store3(values, (dvec3){uv.x, -uv.y, 0});
        else if (which == ATTRIBUTE_TANGENT)
            store3(values, normalize_or(matrix_apply(to_mesh, tissue_tangent(shading)), unit_axis(0)));
        else if (which == ATTRIBUTE_COLOR)
            store3(values, shading->color);
        memcpy(vertex->attributes + layout->offsets[which], values, attribute_floats(which) * sizeof *values);
    }
}
