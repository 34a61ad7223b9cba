// The sandbox's document, and the result of baking it.
//
// A document is a JSON object with the model's absolute "path", a "mode", and a config under the key of each
// mode that has one. "files" lists other models to take parts from. "baked" is true if the file is a bake.
#pragma once

#include "shared/bake.h"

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

mode document_mode(const json_t *document);

// Returns the config of the document's mode, or NULL if that mode has none.
json_t *document_config(const json_t *document);

// Returns the string under a key, or "".
const char *json_text_at(const json_t *object, const char *key);

// Returns the name with this index in a value that is one name or a list of names, or NULL.
const char *json_name_at(const json_t *names, size_t index);

// Returns the index of `name` in such a value, or the number of its names if `name` is not there.
size_t json_find_name(const json_t *names, const char *name);

const char *base_name(const char *path);

// Returns strict JSON with as many digits as a saved config has, so that both bake alike. Free it.
char *config_to_text(const json_t *config);

// A loaded model, shared by all bakes of one file.
typedef struct source_model {
    atomic_int ref_count;
    sunder_model *model; // NULL for a scene.
    sunder_box bounds;
} source_model;

// The assets baked from one document. It is immutable, so any thread may read it.
typedef struct bake_result {
    atomic_int ref_count;
    json_t *document;
    mode kind;
    source_model *source;
    double milliseconds;

    sunder_config *config;
    const sunder_plan *plan;
    sunder_breakable *breakable;
    struct bake_result *collision_bake; // Supplies the bodies if this bake has no colliders.

    sunder_wardrobe *wardrobe;
    sunder_character_asset *asset;
    const sunder_model *materials;
    json_t *meshes; // The mesh names of each file. The model itself has the key "".

    surface_config surface_config;
    sunder_surface_desc surface;
} bake_result;

// The context and options that jobs use, and their progress. Any thread may read the last two fields.
typedef struct worker_state {
    sunder_context *context;
    const char *backend;
    sunder_load_desc load_desc;
    _Atomic(const char *) activity;
    atomic_int percent;
} worker_state;

void report_progress(worker_state *worker, const char *activity, int percent);

// Loads a model; a scene file is not read yet. Release `*loaded` whatever the result.
sunder_result source_load(worker_state *worker, const char *path, source_model **loaded);
// Reuses what has not changed since `last`, which may be NULL. Release `*baked` whatever the result.
sunder_result bake_document(worker_state *worker, const json_t *document, source_model *source,
                            const bake_result *last, bake_result **baked);

// Reference counting. Each accepts NULL.
source_model *source_retain(source_model *source);
void source_release(source_model *source);
bake_result *bake_retain(bake_result *bake);
void bake_release(bake_result *bake);

// Returns the tag of a bone's limb variant, or NULL. It reads the config, as an asset exposes no tags.
const char *bake_limb_tag(const bake_result *bake, const char *bone, uint32_t variant);

sunder_result bake_export(worker_state *worker, const bake_result *bake, const char *path);
