// Combines what an export's desc says of one interior, for exports and viewers alike.
#include "gltf/model.h"
#include "math/vector.h"

sunder_interior_material sunder_interior_material_default(void)
{
    return (sunder_interior_material){SUNDER_NONE,        .metallic = -1,           .roughness = -1,
                                      .normal_scale = -1, .occlusion_strength = -1, .emissive = {-1, -1, -1}};
}

sunder_interior_look sunder_export_desc_get_interior(const sunder_export_desc *desc, uint32_t material,
                                                     uint32_t kind)
{
    sunder_interior_look look = {kind, .given = sunder_interior_material_default()};
    sunder_interior_material *given = &look.given;
    if (desc->interior_textures && material < desc->interior_texture_count)
        look.color_texture = desc->interior_textures[material];
    if (desc->interior_materials && material < desc->interior_material_count)
        *given = desc->interior_materials[material];
    if (look.color_texture || given->render_material != SUNDER_NONE)
        look.kind = SUNDER_TEXTURE_PLAIN;
    if (given->metallic_roughness_texture) {
        given->metallic = given->metallic >= 0 ? given->metallic : 1;
        given->roughness = given->roughness >= 0 ? given->roughness : 1;
    }
    if (given->emissive_texture && !(given->emissive[0] >= 0))
        store3(given->emissive, splat(1));
    return look;
}
