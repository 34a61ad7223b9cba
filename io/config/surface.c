// Reads a surface config: what lies on a model or a field, and how deep.
#include "config/config.h"

sunder_result sio_read_surface(sunder_context *context, const json_t *given, sunder_surface_desc *desc,
                               sunder_substance *substance)
{
    if (json_object_get(given, "preset") &&
        sunder_substance_preset(context, text_of(given, "preset"), substance) != SUNDER_OK)
        return SUNDER_INVALID_DATA;
    set_floats(given, "compaction", &substance->compaction);
    set_floats(given, "rim_width", &substance->rim_width);
    set_floats(given, "bow_wave", &substance->bow_wave);
    set_floats(given, "bearing", &substance->bearing);
    set_floats(given, "friction", &substance->friction);
    set_floats(given, "color", substance->color);
    set_floats(given, "sparkle", &substance->sparkle);
    if (json_object_get(given, "repose"))
        substance->repose = (float)(number_or(given, "repose", 0) * DEGREE);
    if (json_object_get(given, "max_slope"))
        desc->max_slope = number_or(given, "max_slope", 0) * DEGREE;
    desc->depth = number_or(given, "depth", desc->depth);
    desc->texel = number_or(given, "texel", desc->texel);
    return SUNDER_OK;
}

static sunder_result read_config(sunder_context *context, json_t *root, sunder_surface_desc *desc,
                                 sunder_substance *substance)
{
    TRY(sio_check_version(context, root));
    TRY(sio_check_object(context, NULL, root, IN_SNOW));
    return sio_read_surface(context, root, desc, substance);
}

sunder_result sunder_surface_config_parse(sunder_context *context, const char *text,
                                          sunder_surface_desc *desc, sunder_substance *substance)
{
    REQUIRE_ARGUMENTS(context, context && text && desc && substance);
    json_t *root = NULL;
    TRY(sio_parse_settings(context, text, &root));
    sunder_result result = read_config(context, root, desc, substance);
    json_decref(root);
    return result;
}
