// Bakes a document as a prop, a character or a snow surface, and exports the result.
#include "sandbox/bake_result.h"

#include "shared/stopwatch.h"

// The config of the collider under snow: unbreakable chunks, close enough to the model for a ball to roll on.
#define SOLID_GROUND \
    "{\"chunks\": 60, \"anchor_boxes\": [[-1e9, -1e9, -1e9, 1e9, 1e9, 1e9]], \"strength\": 1e9}"

const char *const MODE_KEYS[MODE_COUNT] = {"prop", "character", "surface", "scene", "playback"};

mode document_mode(const json_t *document)
{
    return (mode)json_integer_value(json_object_get(document, "mode"));
}

json_t *document_config(const json_t *document)
{
    return json_object_get(document, MODE_KEYS[document_mode(document)]);
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *json_name_at(const json_t *names, size_t index)
{
    return json_string_value(json_is_array(names) ? json_array_get(names, index) : index ? NULL : names);
}

size_t json_find_name(const json_t *names, const char *name)
{
    size_t index = 0;
    while (json_name_at(names, index) && strcmp(json_name_at(names, index), name) != 0)
        index++;
    return index;
}

const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

char *config_to_text(const json_t *config)
{
    char *text = json_dumps(config, JSON_REAL_PRECISION(15));
    // A path that is not UTF-8 has no JSON, and the bake refuses the empty text.
    return text ? text : xcalloc(1, 1);
}

void report_progress(worker_state *worker, const char *activity, int percent)
{
    worker->activity = activity;
    worker->percent = percent;
}

sunder_result source_load(worker_state *worker, const char *path, source_model **loaded)
{
    source_model *source = *loaded = source_retain(xcalloc(1, sizeof *source));
    report_progress(worker, STEP_NAMES[STEP_LOAD], 5);
    if (has_extension(path, ".json"))
        return SUNDER_OK;
    TRY(sunder_model_load(worker->context, path, &worker->load_desc, &source->model));
    source->bounds = model_bounds(source->model);
    return SUNDER_OK;
}

source_model *source_retain(source_model *source)
{
    if (source)
        source->ref_count++;
    return source;
}

void source_release(source_model *source)
{
    if (!source || --source->ref_count)
        return;
    sunder_model_destroy(source->model);
    free(source);
}

bake_result *bake_retain(bake_result *bake)
{
    if (bake)
        bake->ref_count++;
    return bake;
}

void bake_release(bake_result *bake)
{
    if (!bake || --bake->ref_count)
        return;
    bake_release(bake->collision_bake);
    sunder_breakable_destroy(bake->breakable);
    sunder_config_destroy(bake->config);
    sunder_character_asset_destroy(bake->asset);
    sunder_wardrobe_destroy(bake->wardrobe);
    json_decref(bake->meshes);
    json_decref(bake->document);
    source_release(bake->source);
    free(bake);
}

static void report_bake_step(void *user, bake_step step)
{
    report_progress(user, STEP_NAMES[step], 100 * (int)step / STEP_END);
}

// Bakes the same model as a prop with `config`, which it takes over, into `collision_bake`.
static sunder_result bake_collision(worker_state *worker, bake_result *bake, json_t *config)
{
    json_t *document = json_pack("{sOsiso}", "path", json_object_get(bake->document, "path"), "mode",
                                 MODE_PROP, MODE_KEYS[MODE_PROP], config);
    sunder_result result = bake_document(worker, document, bake->source, NULL, &bake->collision_bake);
    json_decref(document);
    return result;
}

static sunder_result bake_as_prop(worker_state *worker, bake_result *bake, const char *text)
{
    TRY(sunder_config_create(worker->context, &bake->config));
    TRY(sunder_config_parse(worker->context, bake->config, text));
    prop_bake prop = {base_name(json_text_at(bake->document, "path")), bake->source->model, bake->config,
                      report_bake_step, .user = worker};
    sunder_result result = bake_prop(worker->context, &prop);
    sunder_solid_destroy(prop.solid);
    bake->plan = prop.plan;
    bake->breakable = prop.breakable;
    TRY(result);
    if (bake->plan->fracture->max_colliders)
        return SUNDER_OK;
    json_t *with_colliders = json_deep_copy(document_config(bake->document));
    json_object_del(with_colliders, "colliders");
    return bake_collision(worker, bake, with_colliders);
}

// Stores a file's mesh names under `key`. The bake's wardrobe is not used, as that would gain materials.
static sunder_result list_meshes(worker_state *worker, bake_result *bake, const char *key, const char *path)
{
    if (json_object_get(bake->meshes, key))
        return SUNDER_OK;
    sunder_wardrobe *wardrobe = NULL;
    sunder_part *part = NULL;
    TRY(sunder_wardrobe_create(worker->context, &worker->load_desc, &wardrobe));
    sunder_result result = sunder_wardrobe_part(worker->context, wardrobe, path, false, &part);
    json_t *names = json_array();
    for (uint32_t i = 0; part && i < sunder_part_get_info(part)->range_count; i++) {
        const char *name = sunder_part_get_info(part)->ranges[i].name;
        if (json_find_name(names, name) == json_array_size(names))
            json_array_append_new(names, json_string(name));
    }
    json_object_set_new(bake->meshes, key, names);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
    return result;
}

static sunder_result bake_as_character(worker_state *worker, bake_result *bake, const char *text,
                                       const bake_result *last)
{
    const char *path = json_text_at(bake->document, "path"), *other;
    sunder_rig_desc rig = sunder_rig_desc_default();
    rig.config_text = text;
    rig.jointed = true;
    report_progress(worker, "making cuts and damage levels", 30);
    TRY(sunder_wardrobe_create(worker->context, &worker->load_desc, &bake->wardrobe));
    TRY(sunder_wardrobe_character(worker->context, bake->wardrobe, path, &rig, &bake->asset,
                                  &bake->materials));
    report_progress(worker, "listing meshes", 75);
    bake->meshes = last && last->meshes ? json_deep_copy(last->meshes) : json_object();
    TRY(text ? list_meshes(worker, bake, "", path) : SUNDER_OK);
    for (size_t i = 0; (other = json_name_at(json_object_get(bake->document, "files"), i)); i++)
        TRY(list_meshes(worker, bake, other, other));
    return SUNDER_OK;
}

static sunder_result bake_as_surface(worker_state *worker, bake_result *bake, const char *text,
                                     const bake_result *last)
{
    TRY(parse_surface_config(worker->context, text, &bake->surface_config));
    TRY(describe_surface(worker->context, &bake->surface_config, bake->source->model, &bake->surface));
    if (!last || last->kind != MODE_SURFACE)
        return bake_collision(worker, bake, json_loads(SOLID_GROUND, 0, NULL));
    bake->collision_bake = bake_retain(last->collision_bake);
    return SUNDER_OK;
}

sunder_result bake_document(worker_state *worker, const json_t *document, source_model *source,
                            const bake_result *last, bake_result **baked)
{
    bake_result *bake = *baked = bake_retain(xcalloc(1, sizeof *bake));
    bake->document = json_deep_copy(document);
    bake->kind = document_mode(document);
    bake->source = source_retain(source);
    last = last && last->source == source ? last : NULL;
    double start = now_ms();
    char *text = document_config(document) ? config_to_text(document_config(document)) : NULL;
    sunder_result result = bake->kind == MODE_PROP        ? bake_as_prop(worker, bake, text)
                           : bake->kind == MODE_CHARACTER ? bake_as_character(worker, bake, text, last)
                           : bake->kind == MODE_SURFACE   ? bake_as_surface(worker, bake, text, last)
                                                          : SUNDER_OK;
    free(text);
    bake->milliseconds = now_ms() - start;
    return result;
}

const char *bake_limb_tag(const bake_result *bake, const char *bone, uint32_t variant)
{
    json_t *rule;
    size_t i;
    json_array_foreach (json_object_get(document_config(bake->document), "bones"), i, rule)
        if (strcmp(json_text_at(rule, "bone"), bone) == 0)
            return json_string_value(
                json_object_get(json_array_get(json_object_get(rule, "limbs"), variant), "tag"));
    return NULL;
}

// Exports untouched snow, since a config holds no tracks.
static sunder_result export_snow(sunder_context *context, const bake_result *bake, const char *path)
{
    sunder_snow *snow = NULL;
    sunder_surface *surface = NULL;
    TRY(sunder_snow_create(context, &snow));
    sunder_result result = sunder_snow_add_surface(context, snow, &bake->surface, &surface);
    result = result == SUNDER_OK ? export_surface(context, surface, true, path, NULL) : result;
    sunder_snow_destroy(snow);
    return result;
}

sunder_result bake_export(worker_state *worker, const bake_result *bake, const char *path)
{
    sunder_export_desc output = sunder_export_desc_default();
    output.source = bake->materials;
    report_progress(worker, STEP_NAMES[STEP_WRITE], 50);
    if (bake->kind == MODE_PROP)
        return sunder_breakable_export(worker->context, bake->breakable, bake->plan->output, path);
    if (bake->kind == MODE_CHARACTER)
        return sunder_character_asset_export(worker->context, bake->asset, &output, path);
    return export_snow(worker->context, bake, path);
}
