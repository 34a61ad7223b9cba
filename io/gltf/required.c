// Refuses a file that requires an extension without which Sunder would misread it.
#include "gltf/read.h"

// Sunder reads these.
static const char *const READ[] = {MESHOPT_EXTENSION,
                                   OLD_MESHOPT_EXTENSION,
                                   DRACO_EXTENSION,
                                   BODY_EXTENSION,
                                   SHAPE_EXTENSION,
                                   BAKED_EXTENSION,
                                   PHYSICS_EXTENSION,
                                   CHARACTER_EXTENSION,
                                   CLOTH_EXTENSION,
                                   VARIANTS_EXTENSION,
                                   VISIBILITY_EXTENSION,
                                   LOD_EXTENSION,
                                   "KHR_mesh_quantization",
                                   "EXT_mesh_gpu_instancing",
                                   "OMI_physics_body",
                                   "OMI_physics_shape",
                                   "VRM",
                                   "VRMC_vrm"};

// These belong to materials and textures, and are copied with them.
static const char *const COPIED[] = {"KHR_materials_anisotropy",
                                     "KHR_materials_clearcoat",
                                     "KHR_materials_diffuse_transmission",
                                     "KHR_materials_dispersion",
                                     "KHR_materials_emissive_strength",
                                     "KHR_materials_ior",
                                     "KHR_materials_iridescence",
                                     "KHR_materials_pbrSpecularGlossiness",
                                     "KHR_materials_sheen",
                                     "KHR_materials_specular",
                                     "KHR_materials_transmission",
                                     "KHR_materials_unlit",
                                     "KHR_materials_volume",
                                     "KHR_texture_basisu",
                                     "KHR_texture_transform",
                                     "EXT_texture_astc",
                                     "EXT_texture_avif",
                                     "EXT_texture_webp",
                                     "EXT_materials_bump",
                                     "MSFT_texture_dds",
                                     "MSFT_packing_normalRoughnessMetallic",
                                     "MSFT_packing_occlusionRoughnessMetallic",
                                     "ADOBE_materials_clearcoat_specular",
                                     "ADOBE_materials_clearcoat_tint",
                                     "ADOBE_materials_thin_transparency",
                                     "VRMC_materials_mtoon",
                                     "VRMC_materials_hdr_emissiveMultiplier"};

// These change neither a surface nor its pose at rest.
static const char *const IGNORED[] = {"KHR_animation_pointer",  "KHR_interactivity",
                                      "KHR_lights_punctual",    "KHR_node_hoverability",
                                      "KHR_node_selectability", "KHR_xmp",
                                      "KHR_xmp_json_ld",        "EXT_lights_ies",
                                      "EXT_lights_image_based", "EXT_mesh_manifold",
                                      "GODOT_single_root",      "VRMC_node_constraint",
                                      "VRMC_springBone",        "VRMC_springBone_extended_collider",
                                      "VRMC_vrm_animation"};

static bool is_listed(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

sunder_result sio_check_required_extensions(loader *load)
{
    size_t i;
    json_t *item;
    json_array_foreach (get_list(load->model, "extensionsRequired"), i, item) {
        const char *name = json_string_value(item);
        CHECK(load->context,
              !name || is_listed(name, READ, COUNT_OF(READ)) || is_listed(name, COPIED, COUNT_OF(COPIED)) ||
                  is_listed(name, IGNORED, COUNT_OF(IGNORED)),
              "it requires the extension %.200s, which Sunder does not read; export it without that", name);
    }
    return SUNDER_OK;
}
