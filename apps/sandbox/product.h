// What the sandbox bakes from a document.
//
// A document is a JSON object with the model's absolute "path", a "mode", and a config under the key of each
// mode that has one. "files" lists other models to take parts from, and "baked" tells that the model is.
#ifndef SUNDER_APPS_SANDBOX_PRODUCT_H
#define SUNDER_APPS_SANDBOX_PRODUCT_H

#include "shared/bakery.h"

#include <jansson.h>
#include <stdatomic.h>

typedef enum mode {
    MODE_PROP = SUNDER_CONFIG_FRACTURE,
    MODE_CHARACTER = SUNDER_CONFIG_CHARACTER,
    MODE_SURFACE = SUNDER_CONFIG_SURFACE,
    MODE_SCENE = SUNDER_CONFIG_SCENE, // A scene file or a baked prop, as it is.
    MODE_PLAYBACK,
    MODE_COUNT
} mode;

extern const char *const MODE_KEYS[MODE_COUNT];

mode mode_of(const json_t *document);

// That of its mode, or NULL if there is nothing to tune.
json_t *config_of(const json_t *document);

// "" if it is missing.
const char *text_of(const json_t *object, const char *key);

// The name with this index where a config has one name or a list of them, or NULL.
const char *name_at(const json_t *names, size_t index);

const char *file_name_of(const char *path);

// Strict JSON with the digits that a saved config has, so that both bake alike. Free it.
char *config_text(const json_t *config);

// A loaded model, which the products of one file share.
typedef struct source {
    atomic_int users;
    sunder_model *model; // NULL for a scene.
    sunder_box bounds;
} source;

// It is immutable, so any thread may read it.
typedef struct product {
    atomic_int users;
    json_t *document;
    mode kind;
    source *from;
    double milliseconds;

    sunder_config *config;
    const sunder_plan *plan;
    sunder_breakable *breakable;
    sunder_texture *interiors; // For each material; NULL if none has a picture.
    struct product *stand_in;  // A prop that gives the world its bodies, where this has none.

    sunder_wardrobe *wardrobe;
    sunder_character_asset *asset;
    const sunder_model *materials;
    json_t *meshes; // For each file a list of their names, with "" for the model itself.

    surface_config surface_config;
    sunder_surface_desc surface;
} product;

// Where long work is done, and how far it has come. Another thread may read the last two.
typedef struct workshop {
    sunder_context *context;
    const char *backend;
    bool allow_outside;
    _Atomic(const char *) doing;
    atomic_int percent;
} workshop;

void workshop_report(workshop *shop, const char *doing, int percent);

// Release what these make, whatever the result. `last` may be NULL, and lends what has not changed.
sunder_result source_load(workshop *shop, const char *path, source **loaded);
sunder_result product_bake(workshop *shop, const json_t *document, source *from, const product *last,
                           product **baked);

// Each accepts NULL.
source *source_keep(source *own);
void source_release(source *own);
product *product_keep(product *own);
void product_release(product *own);

// That of one of a bone's limb variants, or NULL. An asset does not tell it, so it comes from the config.
const char *product_limb_tag(const product *own, const char *bone, uint32_t variant);

sunder_result product_export(workshop *shop, const product *own, const char *path);

#endif
