// Reads a surface config: a deformable surface's substance, depth and resolution.
#include "config/config.h"

sunder_result sio_read_surface(sunder_context *context, const json_t *json, sunder_surface_desc *desc,
                               sunder_substance *substance)
{
    if (json_object_get(json, "preset") &&
        sunder_substance_preset(context, get_string(json, "preset"), substance) != SUNDER_OK)
        return SUNDER_INVALID_DATA;
    get_floats(json, "compaction", &substance->compaction);
    get_floats(json, "rim_width", &substance->rim_width);
    get_floats(json, "bow_wave", &substance->bow_wave);
    get_floats(json, "bearing", &substance->bearing);
    get_floats(json, "friction", &substance->friction);
    get_floats(json, "color", substance->color);
    get_floats(json, "clumping", &substance->clumping);
    get_floats(json, "sparkle", &substance->sparkle);
    if (json_object_get(json, "repose"))
        substance->repose = (float)(get_number(json, "repose", 0) * DEGREE);
    if (json_object_get(json, "max_slope"))
        desc->max_slope = get_number(json, "max_slope", 0) * DEGREE;
    desc->depth = get_number(json, "depth", desc->depth);
    desc->texel = get_number(json, "texel", desc->texel);
    return SUNDER_OK;
}

sunder_result sunder_surface_config_parse(sunder_context *context, const char *text,
                                          sunder_surface_desc *desc, sunder_substance *substance)
{
    REQUIRE_ARGUMENTS(context, context && text && desc && substance);
    json_t *root = NULL;
    TRY(sio_parse_settings(context, text, &root));
    sunder_result result = sio_check_object(context, NULL, root, IN_SURFACE_CONFIG);
    if (result == SUNDER_OK)
        result = sio_read_surface(context, root, desc, substance);
    json_decref(root);
    return result;
}
