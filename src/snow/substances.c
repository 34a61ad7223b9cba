// Substance presets and validation. Sand has dry sand's angle of repose; the other values are chosen by eye.
#include "snow/surface.h"

#define DEGREES(angle) ((float)((angle)*PI / 180))

static const struct {
    const char *name;
    sunder_substance values;
} SUBSTANCES[] = {
    {"snow", {0.85f, 0.75f, 0.8f, DEGREES(75), 30e3f, 0.4f, {0.86f, 0.88f, 0.92f}, 1, 1}},
    {"sand", {0, 0.7f, 0.8f, DEGREES(34), 150e3f, 0.6f, {0.62f, 0.47f, 0.27f}, 0.15f, 0}},
    {"mud", {0.25f, 0.55f, 0.6f, DEGREES(60), 40e3f, 0.3f, {0.13f, 0.085f, 0.05f}, 0, 0.7f}},
    {"none", {1, 0.55f, 0, DEGREES(90), 30e3f, 0.4f, {0.86f, 0.88f, 0.92f}, 1, 0}},
};

sunder_substance sunder_substance_default(void)
{
    return SUBSTANCES[0].values;
}

sunder_result sunder_substance_preset(sunder_context *context, const char *name, sunder_substance *substance)
{
    REQUIRE_ARGUMENTS(context, name && substance);
    for (size_t i = 0; i < COUNT_OF(SUBSTANCES); i++) {
        if (strcmp(name, SUBSTANCES[i].name) == 0) {
            *substance = SUBSTANCES[i].values;
            return SUNDER_OK;
        }
    }
    return FAIL(context, SUNDER_INVALID_ARGUMENT, "no preset \"%s\"; there are snow, sand, mud and none",
                name);
}

sunder_result su_check_substance(sunder_context *context, const sunder_substance *substance)
{
    const struct {
        const char *name;
        float value, low, high;
    } fields[] = {
        {"compaction", substance->compaction, 0, 1}, {"rim_width", substance->rim_width, 0, 10},
        {"bow_wave", substance->bow_wave, 0, 1},     {"repose", substance->repose, 0.1f, 3.15f},
        {"bearing", substance->bearing, 0, 1e12f},   {"friction", substance->friction, 0, 1e3f},
        {"clumping", substance->clumping, 0, 1},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        REQUIRE(context, fields[i].value >= fields[i].low && fields[i].value <= fields[i].high,
                "the substance's %s is %g; it must be from %g to %g", fields[i].name, (double)fields[i].value,
                (double)fields[i].low, (double)fields[i].high);
    return SUNDER_OK;
}
