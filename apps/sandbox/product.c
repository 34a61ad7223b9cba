#include "sandbox/product.h"

#include "shared/stopwatch.h"

// What holds up snow: chunks whose hulls follow the model closely enough for a ball to roll on.
#define SOLID_GROUND \
    "{\"chunks\": 60, \"anchor_boxes\": [[-1e9, -1e9, -1e9, 1e9, 1e9, 1e9]], \"strength\": 1e9}"

#define MOST_PICTURE_BYTES (1 << 28)
#define WRAP_REPEAT 10497 // As in glTF.

const char *const MODE_KEYS[MODE_COUNT] = {"prop", "character", "surface", "scene", "playback"};

mode mode_of(const json_t *document)
{
    return (mode)json_integer_value(json_object_get(document, "mode"));
}

json_t *config_of(const json_t *document)
{
    return json_object_get(document, MODE_KEYS[mode_of(document)]);
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *name_at(const json_t *names, size_t index)
{
    return json_string_value(json_is_array(names) ? json_array_get(names, index) : index ? NULL : names);
}

const char *file_name_of(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

char *config_text(const json_t *config)
{
    char *text = json_dumps(config, JSON_REAL_PRECISION(15));
    // A path that is not UTF-8 has no JSON, and the bake refuses the empty text.
    return text ? text : zeroed(1, 1);
}

void workshop_report(workshop *shop, const char *doing, int percent)
{
    shop->doing = doing;
    shop->percent = percent;
}

sunder_result source_load(workshop *shop, const char *path, source **loaded)
{
    source *own = *loaded = source_keep(zeroed(1, sizeof *own));
    sunder_load_desc desc = load_options(shop->allow_outside);
    workshop_report(shop, STEP_NAMES[STEP_LOAD], 5);
    if (has_extension(path, ".json"))
        return SUNDER_OK;
    TRY(sunder_model_load(shop->context, path, &desc, &own->model));
    own->bounds = model_bounds(own->model);
    return SUNDER_OK;
}

source *source_keep(source *own)
{
    if (own)
        own->users++;
    return own;
}

void source_release(source *own)
{
    if (!own || --own->users)
        return;
    sunder_model_destroy(own->model);
    free(own);
}

product *product_keep(product *own)
{
    if (own)
        own->users++;
    return own;
}

void product_release(product *own)
{
    if (!own || --own->users)
        return;
    product_release(own->stand_in);
    for (uint32_t i = 0; own->interiors && i < own->plan->output->interior_texture_count; i++)
        free((void *)own->interiors[i].data);
    free(own->interiors);
    sunder_breakable_destroy(own->breakable);
    sunder_config_destroy(own->config);
    sunder_character_asset_destroy(own->asset);
    sunder_wardrobe_destroy(own->wardrobe);
    json_decref(own->meshes);
    json_decref(own->document);
    source_release(own->from);
    free(own);
}

static void on_step(void *user, bake_step step)
{
    workshop_report(user, STEP_NAMES[step], 100 * (int)step / STEP_END);
}

// Takes the config over.
static sunder_result bake_stand_in(workshop *shop, product *own, json_t *config)
{
    json_t *document = json_pack("{sOsiso}", "path", json_object_get(own->document, "path"), "mode",
                                 MODE_PROP, MODE_KEYS[MODE_PROP], config);
    sunder_result result = product_bake(shop, document, own->from, NULL, &own->stand_in);
    json_decref(document);
    return result;
}

// A picture that cannot be read is only missing from the view; an export says why.
static void read_interiors(product *own)
{
    const sunder_export_desc *materials = own->plan->output;
    for (uint32_t i = 0; i < materials->interior_texture_count; i++) {
        FILE *file = materials->interior_textures[i] ? fopen(materials->interior_textures[i], "rb") : NULL;
        if (!file)
            continue;
        long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
        if (size > 0 && size < MOST_PICTURE_BYTES && fseek(file, 0, SEEK_SET) == 0) {
            void *data = zeroed((size_t)size, 1);
            own->interiors = own->interiors
                                 ? own->interiors
                                 : zeroed(materials->interior_texture_count, sizeof *own->interiors);
            own->interiors[i] = (sunder_texture){data, fread(data, 1, (size_t)size, file),
                                                 .wrap = {WRAP_REPEAT, WRAP_REPEAT}};
        }
        fclose(file);
    }
}

static sunder_result make_prop(workshop *shop, product *own, const char *text)
{
    TRY(sunder_config_create(shop->context, &own->config));
    TRY(sunder_config_parse(shop->context, own->config, text));
    prop_bake work = {file_name_of(text_of(own->document, "path")), own->from->model, own->config, on_step,
                      .user = shop};
    sunder_result result = bake_prop(shop->context, &work);
    sunder_solid_destroy(work.solid);
    own->plan = work.plan;
    own->breakable = work.breakable;
    TRY(result);
    read_interiors(own);
    if (own->plan->fracture->max_colliders)
        return SUNDER_OK;
    json_t *with_colliders = json_deep_copy(config_of(own->document));
    json_object_del(with_colliders, "colliders");
    return bake_stand_in(shop, own, with_colliders);
}

// It has a wardrobe of its own, since the product's must hold only the looks that the bake used.
static sunder_result list_meshes(workshop *shop, product *own, const char *key, const char *path)
{
    if (json_object_get(own->meshes, key))
        return SUNDER_OK;
    sunder_load_desc desc = load_options(shop->allow_outside);
    sunder_wardrobe *wardrobe = NULL;
    sunder_part *part = NULL;
    TRY(sunder_wardrobe_create(shop->context, &desc, &wardrobe));
    sunder_result result = sunder_wardrobe_part(shop->context, wardrobe, path, false, &part);
    json_t *names = json_array();
    for (uint32_t i = 0; part && i < sunder_part_get_info(part)->range_count; i++) {
        const char *name = sunder_part_get_info(part)->ranges[i].name;
        size_t known = 0;
        while (name_at(names, known) && strcmp(name_at(names, known), name) != 0)
            known++;
        if (known == json_array_size(names))
            json_array_append_new(names, json_string(name));
    }
    json_object_set_new(own->meshes, key, names);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
    return result;
}

static sunder_result make_character(workshop *shop, product *own, const char *text, const product *last)
{
    const char *path = text_of(own->document, "path"), *other;
    sunder_load_desc desc = load_options(shop->allow_outside);
    sunder_rig_desc rig = sunder_rig_desc_default();
    rig.config_text = text;
    workshop_report(shop, "making cuts and damage levels", 30);
    TRY(sunder_wardrobe_create(shop->context, &desc, &own->wardrobe));
    TRY(sunder_wardrobe_character(shop->context, own->wardrobe, path, &rig, &own->asset, &own->materials));
    workshop_report(shop, "listing meshes", 75);
    own->meshes = last && last->meshes ? json_deep_copy(last->meshes) : json_object();
    TRY(text ? list_meshes(shop, own, "", path) : SUNDER_OK);
    for (size_t i = 0; (other = name_at(json_object_get(own->document, "files"), i)); i++)
        TRY(list_meshes(shop, own, other, other));
    return SUNDER_OK;
}

static sunder_result make_surface(workshop *shop, product *own, const char *text, const product *last)
{
    TRY(parse_surface_config(shop->context, text, &own->surface_config));
    TRY(describe_surface(shop->context, &own->surface_config, own->from->model, &own->surface));
    if (!last || last->kind != MODE_SURFACE)
        return bake_stand_in(shop, own, json_loads(SOLID_GROUND, 0, NULL));
    own->stand_in = product_keep(last->stand_in);
    return SUNDER_OK;
}

sunder_result product_bake(workshop *shop, const json_t *document, source *from, const product *last,
                           product **baked)
{
    product *own = *baked = product_keep(zeroed(1, sizeof *own));
    own->document = json_deep_copy(document);
    own->kind = mode_of(document);
    own->from = source_keep(from);
    last = last && last->from == from ? last : NULL;
    double start = milliseconds();
    char *text = config_of(document) ? config_text(config_of(document)) : NULL;
    sunder_result result = own->kind == MODE_PROP        ? make_prop(shop, own, text)
                           : own->kind == MODE_CHARACTER ? make_character(shop, own, text, last)
                           : own->kind == MODE_SURFACE   ? make_surface(shop, own, text, last)
                                                         : SUNDER_OK;
    free(text);
    own->milliseconds = milliseconds() - start;
    return result;
}

const char *product_limb_tag(const product *own, const char *bone, uint32_t variant)
{
    json_t *rule;
    size_t i;
    json_array_foreach (json_object_get(config_of(own->document), "bones"), i, rule)
        if (strcmp(text_of(rule, "bone"), bone) == 0)
            return json_string_value(
                json_object_get(json_array_get(json_object_get(rule, "limbs"), variant), "tag"));
    return NULL;
}

// The snow is fresh, since a config holds no tracks.
static sunder_result export_snow(sunder_context *context, const product *own, const char *path)
{
    sunder_snow *snow = NULL;
    sunder_surface *surface = NULL;
    TRY(sunder_snow_create(context, &snow));
    sunder_result result = sunder_snow_add_surface(context, snow, &own->surface, &surface);
    result = result == SUNDER_OK ? export_surface(context, surface, true, path, NULL) : result;
    sunder_snow_destroy(snow);
    return result;
}

sunder_result product_export(workshop *shop, const product *own, const char *path)
{
    sunder_export_desc output = sunder_export_desc_default();
    output.source = own->materials;
    workshop_report(shop, STEP_NAMES[STEP_WRITE], 50);
    return own->kind == MODE_PROP
               ? sunder_breakable_export(shop->context, own->breakable, own->plan->output, path)
           : own->kind == MODE_CHARACTER
               ? sunder_character_asset_export(shop->context, own->asset, &output, path)
               : export_snow(shop->context, own, path);
}
