// Writes the two materials of what is inside a character.
#include "export/interiors.h"

#include "math/vector.h"

static sunder_result add_core_material(gltf_exporter *exporter, uint32_t kind, uint32_t *index)
{
    const float *core = exporter->tissues.core_color;
    json_t *material = json_pack("{sss{so}}", "name", "core", "pbrMetallicRoughness", "baseColorFactor",
                                 sio_json_floats((float[]){core[0], core[1], core[2], 1}, 4));
    TRY(sio_push(exporter->writer.root, "materials", material, index));
    return sio_add_interior_textures(exporter, kind, material);
}

// The export's desc overrules the material that the asset names.
static sunder_result add_muscle_material(gltf_exporter *exporter, uint32_t kind, uint32_t *index)
{
    const sunder_export_desc given = exporter->desc;
    sunder_interior_look look = sunder_export_desc_get_interior(&given, 0, kind);
    const float *color = exporter->tissues.interior_color;
    if (look.color_texture &&
        same_point(load3(color), load3(sunder_character_asset_desc_default().interior_color)))
        return sio_add_interior_material(exporter, 0, (float[]){1, 1, 1, color[3]}, kind, index);
    if (look.kind == kind) {
        look.given.render_material =
            sunder_model_find_material(given.source, exporter->tissues.interior_material);
        exporter->desc.interior_materials = &look.given;
        exporter->desc.interior_material_count = 1;
    }
    sunder_result result = sio_add_interior_material(exporter, 0, color, kind, index);
    exporter->desc = given;
    return result;
}

sunder_result sio_get_tissue_material(gltf_exporter *exporter, uint32_t render_material, uint32_t *index)
{
    const sunder_character_asset_desc *settings = &exporter->tissues;
    bool is_core = render_material == SUNDER_CORE;
    uint32_t kind = sunder_tissue_texture_kind(settings->interior, render_material);
    const float *color = is_core ? settings->core_color : settings->interior_color;
    const char *id = sio_format(
        &exporter->writer.memory, "tissue %u %g %g %g %u", kind, (double)color[0], (double)color[1],
        (double)color[2], sunder_model_find_material(exporter->desc.source, settings->interior_material));
    TRY(ALLOCATED(id));
    *index = (uint32_t)get_size(exporter->added_materials, id, SUNDER_NONE);
    if (*index != SUNDER_NONE)
        return SUNDER_OK;
    TRY(is_core ? add_core_material(exporter, kind, index) : add_muscle_material(exporter, kind, index));
    return set_integer(exporter->added_materials, id, *index);
}
