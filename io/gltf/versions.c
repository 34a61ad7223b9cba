// Refuses what a later Sunder or a later glTF wrote, before any of it is misread.
#include "bake/records.h"
#include "rigged/rigged.h"

static sunder_result check_extensions(loader *load, const json_t *holder)
{
    static const struct {
        const char *name;
        double newest;
    } OWN[] = {{BAKED_EXTENSION, BAKED_VERSION},
               {PHYSICS_EXTENSION, RIGGED_VERSION},
               {CHARACTER_EXTENSION, RIGGED_VERSION},
               {CLOTH_EXTENSION, RIGGED_VERSION}};
    for (size_t i = 0; i < COUNT_OF(OWN) && json_object_get(holder, "extensions"); i++) {
        const json_t *version = json_object_get(extension_of(holder, OWN[i].name), "version");
        CHECK(load->context, !version || json_is_number(version), "the version of its %s is not a number",
              OWN[i].name);
        CHECK(load->context, json_number_value(version) <= OWN[i].newest,
              "its %s is of version %g, and Sunder %s reads up to %g; update Sunder", OWN[i].name,
              json_number_value(version), sunder_version(), OWN[i].newest);
    }
    return SUNDER_OK;
}

sunder_result sio_check_versions(loader *load)
{
    const json_t *asset = list_of(load->model, "asset");
    const char *version = text_of(asset, "version"), *least = text_of(asset, "minVersion");
    CHECK(load->context, *version, "it is not glTF: it has no asset.version");
    CHECK(load->context, strtol(version, NULL, 10) == 2, "it is glTF %.20s; Sunder reads glTF 2", version);
    CHECK(load->context, strcmp(least, "2.1") < 0, "it needs glTF %.20s; Sunder reads glTF 2.0", least);
    TRY(check_extensions(load, load->model->root));
    for (size_t i = 0; i < json_array_size(list_of(load->model, "nodes")); i++)
        TRY(check_extensions(load, json_array_get(list_of(load->model, "nodes"), i)));
    return SUNDER_OK;
}
