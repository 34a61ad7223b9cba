#include "export/exporter.h"

sunder_interior_material sunder_interior_material_default(void)
{
    return (sunder_interior_material){SUNDER_NONE,        .metallic = -1,           .roughness = -1,
                                      .normal_scale = -1, .occlusion_strength = -1, .emissive = {-1, -1, -1}};
}
