// Reads a character config and bakes it, and writes one. docs/characters.md gives its keys.
#include "config/config.h"
#include "rigged/rigged.h"

typedef struct rigger {
    loader load; // Of the model.
    sunder_wardrobe *wardrobe;
    const char *config_path,
        *names; // For a config that is given as text, the former is a name without a folder.
    json_t *root;
    sunder_character_asset_desc desc;
    buffer parts; // `sunder_part *`, to be destroyed.
} rigger;

static bool flag_or(const json_t *object, const char *key, bool fallback)
{
    return json_object_get(object, key) ? json_is_true(json_object_get(object, key)) : fallback;
}

static uint32_t choice_of(const json_t *object, const char *key)
{
    return sio_choice(key, json_string_value(json_object_get(object, key)));
}

// Takes over a part that was made with this result.
static sunder_result keep_part(rigger *work, sunder_result result, sunder_part *made,
                               const sunder_part **part)
{
    result = result == SUNDER_OK ? sio_append(&work->parts, &made, sizeof(sunder_part *)) : result;
    if (result != SUNDER_OK)
        sunder_part_destroy(made);
    *part = made;
    return result;
}

// A reference that begins with a colon is into the model itself. With NULL, it is what has not been taken of
// that.
static sunder_result take_part(rigger *work, const char *reference, bool clips, const sunder_part **part)
{
    const char *path = !reference ? work->load.path
                       : *reference == ':'
                           ? sio_format(&work->load.scratch, "%s%s", work->load.path, reference)
                           : sio_path_beside(&work->load.scratch, work->config_path, reference);
    loader load = {.context = work->load.context};
    rigged_model *source;
    const char *names;
    sunder_part *made = NULL;
    sunder_result result =
        path ? sio_find_model(&load, work->wardrobe, path, &source, &names) : SUNDER_OUT_OF_MEMORY;
    if (result == SUNDER_OK)
        result = within(load.context, load.path,
                        sio_read_part(&load, work->wardrobe, source,
                                      reference                    ? names
                                      : work->names || !work->root ? work->names
                                                                   : SIO_THE_REST,
                                      clips, &made));
    sio_release(&load.scratch);
    return keep_part(work, result, made, part);
}

static sunder_result take_levels(rigger *work, const json_t *references, const sunder_part *const **levels,
                                 uint32_t *count)
{
    const sunder_part **parts;
    TRY(ALLOCATED(*levels = parts = sio_allocate(&work->load.scratch, json_array_size(references) + 1,
                                                 sizeof(sunder_part *))));
    for (*count = 0; name_at(references, *count); ++*count)
        TRY(take_part(work, name_at(references, *count), false, &parts[*count]));
    return SUNDER_OK;
}

typedef sunder_result item_reader(rigger *work, json_t *given, void *item);

static sunder_result read_list(rigger *work, const json_t *holder, const char *key, unsigned place,
                               item_reader *read, size_t size, const void **items, uint32_t *count)
{
    json_t *list = json_object_get(holder, key), *given;
    size_t i;
    char *all = sio_allocate(&work->load.scratch, *count = (uint32_t)json_array_size(list), size), where[64];
    TRY(ALLOCATED(*items = all));
    CHECK(work->load.context, !list || json_is_array(list), "%s: it must be a list", key);
    json_array_foreach (list, i, given) {
        snprintf(where, sizeof where, "%s: item %zu", key, i + 1);
        TRY(within(work->load.context, where, sio_check_object(work->load.context, NULL, given, place)));
        TRY(within(work->load.context, where, read(work, given, all + i * size)));
    }
    return SUNDER_OK;
}

static sunder_result read_limb(rigger *work, json_t *given, void *item)
{
    sunder_limb_model *limb = item;
    limb->tag = json_string_value(json_object_get(given, "tag"));
    TRY(take_levels(work, json_object_get(given, "mesh"), &limb->levels, &limb->level_count));
    CHECK(work->load.context, limb->level_count, "it needs a \"mesh\"");
    return SUNDER_OK;
}

static sunder_result read_rule(rigger *work, json_t *given, void *item)
{
    sunder_bone_rule *rule = item;
    const void *limbs;
    *rule =
        (sunder_bone_rule){.bone = text_of(given, "bone"),
                           .generated_levels = (uint32_t)number_or(given, "generated_levels", 0),
                           .mode = choice_of(given, "mode"),
                           .severs = flag_or(given, "sever", json_object_get(given, "limbs")),
                           .limb_choice = choice_of(given, "limb_choice"),
                           .health = (float)number_or(given, "health", sunder_bone_rule_default().health)};
    CHECK(work->load.context, *rule->bone, "it needs a \"bone\"");
    TRY(take_levels(work, json_object_get(given, "levels"), &rule->levels, &rule->level_count));
    TRY(read_list(work, given, "limbs", IN_LIMB, read_limb, sizeof *rule->limbs, &limbs, &rule->limb_count));
    rule->limbs = limbs;
    return SUNDER_OK;
}

static const char *const NOTIFY_KEYS[] = {"degrade", "set_level", "sever"};

static sunder_result read_notify(rigger *work, json_t *given, void *item)
{
    uint32_t kind = 0, kinds = 0;
    for (uint32_t i = 0; i < COUNT_OF(NOTIFY_KEYS); i++)
        kind = json_object_get(given, NOTIFY_KEYS[i]) && ++kinds ? i : kind;
    CHECK(work->load.context, kinds == 1 && json_object_get(given, "clip"),
          "it needs a \"clip\", and one of \"degrade\", \"set_level\" and \"sever\"");
    CHECK(work->load.context, (kind == SUNDER_NOTIFY_SET_LEVEL) == (json_object_get(given, "level") != NULL),
          "a \"level\" goes with a \"set_level\", and only that");
    *(sunder_notify *)item = (sunder_notify){
        text_of(given, "clip"),
        number_or(given, "time", 0),
        text_of(given, NOTIFY_KEYS[kind]),
        kind,
        (uint32_t)number_or(given, "level", 0),
        {to_vec3(vector_of(given, "linear")), to_vec3(vector_of(given, "angular")), choice_of(given, "space"),
         flag_or(given, "impulse", false), json_string_value(json_object_get(given, "tag"))}};
    return SUNDER_OK;
}

static void read_settings(const json_t *root, sunder_character_asset_desc *desc)
{
    const json_t *avoidance = json_object_get(root, "avoidance"),
                 *speeds = json_object_get(avoidance, "speeds");
    desc->automatic = flag_or(root, "automatic", false);
    desc->damage_levels = flag_or(root, "damage_levels", true);
    desc->dismemberment = flag_or(root, "dismemberment", true);
    desc->hides_by_scale = choice_of(root, "stumps");
    desc->initialises_later = choice_of(root, "initialise");
    desc->combine = choice_of(root, "combine");
    desc->seed = (uint64_t)(int64_t)number_or(root, "seed", 0);
    set_floats(root, "interior_color", desc->interior_color);
    set_floats(root, "core_color", desc->core_color);
    desc->limb_profile = *text_of(root, "limb_profile") ? text_of(root, "limb_profile") : desc->limb_profile;
    desc->avoidance_profile = !flag_or(avoidance, "enabled", true) ? NULL
                              : *text_of(avoidance, "profile")     ? text_of(avoidance, "profile")
                                                                   : desc->avoidance_profile;
    desc->avoidance_seconds = (float)number_or(avoidance, "seconds", desc->avoidance_seconds);
    desc->avoidance_low_speed = speeds ? (float)point_at(speeds, 0).x : desc->avoidance_low_speed;
    desc->avoidance_high_speed = speeds ? (float)point_at(speeds, 0).y : desc->avoidance_high_speed;
}

// A notify's clip may be one that only the game has, so this is no error.
static void warn_of_clips(const rigger *work)
{
    const sunder_part_info *info = sunder_part_get_info(work->desc.leader);
    for (uint32_t i = 0; info->clip_count && i < work->desc.notify_count; i++) {
        suggestion nearest = {.wrong = work->desc.notifies[i].clip};
        for (const sunder_clip *clip = info->clips; clip && clip < info->clips + info->clip_count; clip++) {
            sio_offer(&nearest, clip->name);
            if (strcmp(clip->name, nearest.wrong) == 0 && work->desc.notifies[i].time > clip->duration + 1e-3)
                sio_warn(work->load.context,
                         "%s: a notify is at %g s of \"%.200s\", which lasts %g s, so it fires at the end",
                         work->config_path, work->desc.notifies[i].time, clip->name, clip->duration);
        }
        if (!nearest.best || strcmp(nearest.best, nearest.wrong) != 0)
            sio_warn(work->load.context, "%s: a notify is for \"%.200s\", which is no clip of the model%s",
                     work->config_path, nearest.wrong, sio_hint(&nearest));
    }
}

static sunder_result list_names(rigger *work, const json_t *names, uint32_t first, const char ***list,
                                uint32_t *count)
{
    TRY(ALLOCATE(&work->load.scratch, *list, first + json_array_size(names) + 1));
    for (*count = first; name_at(names, *count - first); ++*count)
        (*list)[*count] = name_at(names, *count - first);
    return SUNDER_OK;
}

// The leader comes last, since by default it is what the others have left.
static sunder_result dress_leader(rigger *work)
{
    sunder_context *context = work->load.context;
    sunder_outfit_desc outfit = {.cloth = true, .hide_covered = flag_or(work->root, "hide_covered", false)};
    const char **references, **cloths;
    const sunder_part **parts;
    TRY(list_names(work, json_object_get(work->root, "parts"), 1, &references, &outfit.reference_count));
    TRY(list_names(work, json_object_get(work->root, "cloth_from"), 0, &cloths, &outfit.cloth_from_count));
    TRY(ALLOCATED(parts = sio_allocate(&work->load.scratch, outfit.reference_count, sizeof(sunder_part *))));
    for (uint32_t i = 1; i < outfit.reference_count; i++)
        TRY(within(context, "parts", take_part(work, references[i], true, &parts[i])));
    TRY(within(context, references[0] = "leader",
               take_part(work, json_string_value(json_object_get(work->root, "leader")), true, &parts[0])));
    work->desc.leader = parts[0];
    if (outfit.reference_count == 1 && !outfit.cloth_from_count && !outfit.hide_covered)
        return SUNDER_OK;
    for (uint32_t i = 0; i < outfit.reference_count; i++)
        outfit.physics |= sunder_part_get_info(parts[i])->physics != NULL;
    outfit.references = references;
    outfit.cloth_from = cloths;
    sunder_part *merged = NULL;
    uint32_t hidden;
    sunder_result result =
        sio_dress(context, work->wardrobe, &outfit, (sunder_part *const *)parts, &merged, &hidden);
    return keep_part(work, result, merged, &work->desc.leader);
}

static sunder_result bake_config(rigger *work, const char *text, sunder_character_asset **asset)
{
    sunder_context *context = work->load.context;
    const void *rules, *notifies;
    TRY(text ? sio_parse_settings(context, text, &work->root)
             : sio_read_settings(context, work->config_path, &work->root));
    TRY(sio_check_version(context, work->root));
    TRY(sio_check_object(context, NULL, work->root, IN_CHARACTER));
    json_t *avoidance = json_object_get(work->root, "avoidance");
    TRY(avoidance ? within(context, "avoidance", sio_check_object(context, NULL, avoidance, IN_AVOIDANCE))
                  : SUNDER_OK);
    read_settings(work->root, &work->desc);
    TRY(read_list(work, work->root, "bones", IN_BONE, read_rule, sizeof(sunder_bone_rule), &rules,
                  &work->desc.rule_count));
    TRY(read_list(work, work->root, "notifies", IN_NOTIFY, read_notify, sizeof(sunder_notify), &notifies,
                  &work->desc.notify_count));
    TRY(dress_leader(work));
    work->desc.rules = rules;
    work->desc.notifies = notifies;
    warn_of_clips(work);
    return sunder_character_asset_create(context, &work->desc, asset);
}

// The bones asked for that the automatic choice passes over get rules of their own, in a second bake.
static sunder_result bake_automatically(rigger *work, const sunder_rig_desc *desc,
                                        sunder_character_asset **asset)
{
    sunder_bone_rule *rules;
    TRY(take_part(work, NULL, true, &work->desc.leader));
    TRY(ALLOCATE(&work->load.scratch, rules, desc->bone_count));
    TRY(within(work->load.context, work->load.path,
               sunder_character_asset_create(work->load.context, &work->desc, asset)));
    const sunder_character_asset_desc *found = sunder_character_asset_get_info(*asset)->settings;
    for (uint32_t i = 0; i < desc->bone_count; i++) {
        bool known = sunder_skeleton_find(sunder_part_get_info(work->desc.leader)->skeleton,
                                          desc->bones[i]) == SUNDER_NONE;
        for (uint32_t k = 0; !known && k < found->rule_count + work->desc.rule_count; k++)
            known = strcmp(desc->bones[i], k < found->rule_count ? found->rules[k].bone
                                                                 : rules[k - found->rule_count].bone) == 0;
        rules[work->desc.rule_count] = (sunder_bone_rule){.bone = desc->bones[i],
                                                          .generated_levels = found->rules->generated_levels,
                                                          .severs = true,
                                                          .health = found->rules->health};
        work->desc.rule_count += !known;
    }
    if (!work->desc.rule_count)
        return SUNDER_OK;
    sunder_character_asset_destroy(*asset);
    *asset = NULL;
    work->desc.rules = rules;
    return within(work->load.context, work->load.path,
                  sunder_character_asset_create(work->load.context, &work->desc, asset));
}

static sunder_result make_character(rigger *work, const char *reference, const sunder_rig_desc *desc,
                                    sunder_character_asset **asset, const sunder_model **looks)
{
    sunder_context *context = work->load.context;
    rigged_model *source;
    TRY(sio_find_model(&work->load, work->wardrobe, reference, &source, &work->names));
    const json_t *baked = extension_of(source->model->root, CHARACTER_EXTENSION);
    memset(source->taken, 0, source->model->info.node_count);
    *looks = baked && !work->config_path && !work->names ? source->model : work->wardrobe->looks;
    if (work->config_path)
        return within(context, work->config_path, bake_config(work, desc->config_text, asset));
    if (*looks != source->model)
        return bake_automatically(work, desc, asset);
    bytes blob = view_at(source->model, size_of(baked, "bufferView", SIZE_MAX));
    return within(
        context, work->load.path,
        sunder_character_asset_load(context, blob.data ? blob.data : (const void *)"", blob.size, asset));
}

sunder_rig_desc sunder_rig_desc_default(void)
{
    return (sunder_rig_desc){0};
}

sunder_result sunder_wardrobe_character(sunder_context *context, sunder_wardrobe *wardrobe,
                                        const char *reference, const sunder_rig_desc *given,
                                        sunder_character_asset **asset, const sunder_model **looks)
{
    sunder_rig_desc desc = given ? *given : sunder_rig_desc_default();
    if (!context || !wardrobe || !reference || !asset || !looks || (desc.bone_count && !desc.bones))
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_wardrobe_character: an argument is NULL");
    rigger work = {{.context = context},
                   wardrobe,
                   desc.config_text ? "the config" : desc.config,
                   .desc = sunder_character_asset_desc_default()};
    sunder_result result = make_character(&work, reference, &desc, asset, looks);
    for (size_t i = 0; i < work.parts.size / sizeof(sunder_part *); i++)
        sunder_part_destroy(((sunder_part **)work.parts.data)[i]);
    free(work.parts.data);
    json_decref(work.root);
    sio_release(&work.load.scratch);
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}

bool sunder_wardrobe_is_baked(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference)
{
    loader load = {.context = context};
    rigged_model *source;
    const char *names;
    bool baked = context && wardrobe && reference &&
                 sio_find_model(&load, wardrobe, reference, &source, &names) == SUNDER_OK &&
                 extension_of(source->model->root, CHARACTER_EXTENSION);
    sio_release(&load.scratch);
    return baked;
}

static json_t *config_of(const sunder_character_asset_desc *own)
{
    const float *color = own->interior_color, *core = own->core_color;
    json_t *root =
        json_pack("{sisssbsbsssssIs[ffff]s[ffff]sos{sbso*sfs[ff]}s[]s[]}", "version", 1, "combine",
                  SIO_COMBINE_MODES[own->combine], "damage_levels", own->damage_levels, "dismemberment",
                  own->dismemberment, "stumps", SIO_STUMPS[own->hides_by_scale], "initialise",
                  SIO_STARTS[own->initialises_later], "seed", (json_int_t)own->seed, "interior_color",
                  (double)color[0], (double)color[1], (double)color[2], (double)color[3], "core_color",
                  (double)core[0], (double)core[1], (double)core[2], (double)core[3], "limb_profile",
                  sio_json_text(own->limb_profile), "avoidance", "enabled", own->avoidance_profile != NULL,
                  "profile", own->avoidance_profile ? sio_json_text(own->avoidance_profile) : NULL, "seconds",
                  (double)own->avoidance_seconds, "speeds", (double)own->avoidance_low_speed,
                  (double)own->avoidance_high_speed, "bones", "notifies");
    bool failed = !root;
    for (const sunder_bone_rule *at = own->rules; at && at < own->rules + own->rule_count; at++)
        failed |= sio_push(root, "bones",
                           json_pack("{sosbsIsssf}", "bone", sio_json_text(at->bone), "sever", at->severs,
                                     "generated_levels", (json_int_t)at->generated_levels, "mode",
                                     SIO_LEVEL_MODES[at->mode], "health", (double)at->health),
                           NULL) != SUNDER_OK;
    for (const sunder_notify *at = own->notifies; at && at < own->notifies + own->notify_count; at++)
        failed |=
            sio_push(root, "notifies",
                     json_pack("{sosfsoso*sososssbso*}", "clip", sio_json_text(at->clip), "time", at->time,
                               NOTIFY_KEYS[at->kind], sio_json_text(at->bone), "level",
                               at->kind == SUNDER_NOTIFY_SET_LEVEL ? json_integer(at->level) : NULL, "linear",
                               json_vec3(at->kick.linear), "angular", json_vec3(at->kick.angular), "space",
                               SIO_SPACES[at->kick.space], "impulse", at->kick.is_impulse, "tag",
                               at->kick.tag ? sio_json_text(at->kick.tag) : NULL),
                     NULL) != SUNDER_OK;
    if (failed)
        json_decref(root);
    return failed ? NULL : root;
}

sunder_result sunder_character_config_export(sunder_context *context, const sunder_character_asset *asset,
                                             const char *path)
{
    REQUIRE_ARGUMENTS(context, context && asset && path);
    const sunder_character_asset_desc *settings = sunder_character_asset_get_info(asset)->settings;
    for (const sunder_bone_rule *at = settings->rules; at && at < settings->rules + settings->rule_count;
         at++)
        if (at->level_count || at->limb_count)
            return FAIL(context, SUNDER_INVALID_ARGUMENT,
                        "%s: bone \"%s\" has an artist's meshes, whose files are not known; use the config "
                        "that it was baked with",
                        path, at->bone);
    json_t *root = config_of(settings);
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
    size_t size = text ? strlen(text) : 0;
    json_decref(root);
    if (text)
        text[size++] = '\n';
    return sio_write_blob(context, SUNDER_OK, (uint8_t *)text, size, path);
}
