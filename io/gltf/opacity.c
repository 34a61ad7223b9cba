// Tells what can be seen through each mesh. Exporters mark many materials as masked or blended whose alpha is
// 1 all over, so this looks at the alpha itself.
#include "gltf/model.h"
#include "util/image_alpha.h"

#include <math.h>

// The most pixels that are decoded for one model. Any further texture that has alpha counts as cut out.
#define PIXEL_BUDGET (1 << 27)

// Alpha from OPAQUE_ALPHA up cannot be told from opaque, and alpha below CLEAR_ALPHA from a hole.
#define OPAQUE_ALPHA 0.98f
#define CLEAR_ALPHA 0.05f

typedef struct opacity_reader {
    const sunder_model *model;
    uint16_t *least_alphas; // For each texture: its least alpha plus one, or 0 until that is known.
    uint64_t pixel_budget;
} opacity_reader;

static float find_least_texture_alpha(opacity_reader *reader, const json_t *material,
                                      const sunder_texture *map)
{
    const json_t *slot =
        json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    size_t texture = get_size(slot, "index", SIZE_MAX);
    // That extension's colour and texture are not read, and may have alpha.
    if (texture >= list_size(reader->model, "textures"))
        return get_extension(material, "KHR_materials_pbrSpecularGlossiness") ? 0 : 1;
    if (!reader->least_alphas[texture])
        reader->least_alphas[texture] =
            (uint16_t)(1 + sio_find_least_alpha((bytes){map->data, map->bytes}, &reader->pixel_budget));
    return (float)(reader->least_alphas[texture] - 1) / UINT8_MAX;
}

static float find_least_vertex_alpha(const sunder_mesh *mesh)
{
    sunder_view colors = mesh->colors[0];
    size_t step = colors.stride ? colors.stride / sizeof(float) : 4;
    float least = 1;
    for (uint32_t i = 0; colors.data && i < mesh->vertex_count; i++)
        least = fminf(least, ((const float *)colors.data)[i * step + 3]);
    return least;
}

static sunder_opacity find_mesh_opacity(opacity_reader *reader, const json_t *material,
                                        const sunder_mesh *mesh)
{
    sunder_pbr_material look;
    sunder_model_get_pbr_material(reader->model, mesh->render_material, &look);
    bool is_blended = strcmp(get_string(material, "alphaMode"), "BLEND") == 0;
    float least =
        is_blended || look.alpha_cutoff > 0
            ? find_least_texture_alpha(reader, material, &look.color_map) * find_least_vertex_alpha(mesh)
            : 1;
    if (least * look.color[3] < look.alpha_cutoff || (is_blended && least < CLEAR_ALPHA))
        return SUNDER_OPACITY_CUT_OUT;
    return look.blended && least * look.color[3] < OPAQUE_ALPHA ? SUNDER_OPACITY_SEE_THROUGH
                                                                : SUNDER_OPACITY_OPAQUE;
}

sunder_result sio_find_opacities(loader *load)
{
    opacity_reader reader = {load->model, .pixel_budget = PIXEL_BUDGET};
    TRY(ALLOCATE(&load->scratch, reader.least_alphas, list_size(load->model, "textures")));
    sunder_mesh *meshes = (sunder_mesh *)load->model->meshes.data;
    for (uint32_t i = 0; i < load->model->info.mesh_count; i++) {
        const json_t *material = item_at(load->model, "materials", meshes[i].render_material);
        meshes[i].opacity = find_mesh_opacity(&reader, material, &meshes[i]);
        meshes[i].double_sided = json_is_true(json_object_get(material, "doubleSided"));
    }
    return SUNDER_OK;
}
