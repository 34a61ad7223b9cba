// Reads a character config and bakes it, and writes one. docs/characters.md gives its keys.
#include "config/config.h"
#include "load/bodies.h"
#include "load/wardrobe.h"

typedef struct character_baker {
    loader load; // Loads the character's model.
    sunder_wardrobe *wardrobe;
    const char *config_path; // For a config given as text, a name without a folder.
    const char *names;       // The meshes that the model's reference names, or NULL.
    const sunder_rig_desc *options;
    json_t *root;
    sunder_character_asset_desc desc;
    buffer parts; // `sunder_part *`, to be destroyed.
} character_baker;

// Sets `part` to `created`, and lists it for destruction after the bake.
static sunder_result track_part(character_baker *baker, sunder_part *created, const sunder_part **part)
{
    sunder_result result = sio_append(&baker->parts, &created, sizeof(sunder_part *));
    if (result != SUNDER_OK)
        sunder_part_destroy(created);
    *part = created;
    return result;
}

// Loads "FILE:MESH", or ":MESH" from the character's model. NULL loads that model's remaining meshes.
static sunder_result load_part(character_baker *baker, const char *reference, bool clips,
                               const sunder_part **part)
{
    const char *path = baker->load.path, *names = NULL;
    if (!reference)
        names = baker->names || !baker->root ? baker->names : SIO_REMAINING_MESHES;
    else if (*reference == ':')
        path = sio_format(&baker->load.scratch, "%s%s", path, reference);
    else
        path = sio_resolve_path(&baker->load.scratch, baker->config_path, reference);
    TRY(ALLOCATED(path));
    sunder_part *created;
    TRY(sio_load_part(baker->load.context, baker->wardrobe, path, names, clips, &created));
    return track_part(baker, created, part);
}

static sunder_result load_level_parts(character_baker *baker, const json_t *references,
                                      const sunder_part *const **levels, uint32_t *count)
{
    const sunder_part **parts;
    TRY(ALLOCATED(*levels = parts = sio_allocate(&baker->load.scratch, json_array_size(references) + 1,
                                                 sizeof(sunder_part *))));
    for (*count = 0; name_at(references, *count); ++*count)
        TRY(load_part(baker, name_at(references, *count), false, &parts[*count]));
    return SUNDER_OK;
}

typedef sunder_result item_reader(character_baker *baker, json_t *json, void *item);

// Checks each object of the list `holder[key]`, and has `read` fill an item of `size` bytes from it.
static sunder_result read_list(character_baker *baker, const json_t *holder, const char *key, unsigned scope,
                               item_reader *read, size_t size, const void **items, uint32_t *count)
{
    json_t *list = json_object_get(holder, key), *json;
    size_t i;
    char *array = sio_allocate(&baker->load.scratch, *count = (uint32_t)json_array_size(list), size);
    TRY(ALLOCATED(*items = array));
    CHECK(baker->load.context, !list || json_is_array(list), "%s: it must be a list", key);
    json_array_foreach (list, i, json) {
        const char *where = LABEL("%s: item %zu", key, i + 1);
        TRY(prefix_error(baker->load.context, where,
                         sio_check_object(baker->load.context, NULL, json, scope)));
        TRY(prefix_error(baker->load.context, where, read(baker, json, array + i * size)));
    }
    return SUNDER_OK;
}

static sunder_result read_limb(character_baker *baker, json_t *json, void *item)
{
    sunder_limb_model *limb = item;
    limb->tag = get_name(json, "tag", NULL);
    TRY(load_level_parts(baker, json_object_get(json, "mesh"), &limb->levels, &limb->level_count));
    CHECK(baker->load.context, limb->level_count, "it needs a \"mesh\"");
    return SUNDER_OK;
}

static sunder_result read_rule(character_baker *baker, json_t *json, void *item)
{
    sunder_bone_rule *rule = item;
    const void *limbs;
    *rule =
        (sunder_bone_rule){.bone = get_string(json, "bone"),
                           .generated_levels = (uint32_t)get_number(json, "generated_levels", 0),
                           .mode = get_choice(json, "mode"),
                           .severs = get_boolean(json, "sever", json_object_get(json, "limbs")),
                           .limb_choice = get_choice(json, "limb_choice"),
                           .health = (float)get_number(json, "health", sunder_bone_rule_default().health)};
    rule->jointed = get_boolean(json, "jointed", baker->desc.jointed);
    CHECK(baker->load.context, *rule->bone, "it needs a \"bone\"");
    TRY(load_level_parts(baker, json_object_get(json, "levels"), &rule->levels, &rule->level_count));
    TRY(read_list(baker, json, "limbs", IN_LIMB, read_limb, sizeof *rule->limbs, &limbs, &rule->limb_count));
    rule->limbs = limbs;
    return SUNDER_OK;
}

static const char *const NOTIFY_KEYS[] = {"degrade", "set_level", "sever"};

static sunder_result read_notify(character_baker *baker, json_t *json, void *item)
{
    uint32_t kind = 0, kinds = 0;
    for (uint32_t i = 0; i < COUNT_OF(NOTIFY_KEYS); i++)
        kind = json_object_get(json, NOTIFY_KEYS[i]) && ++kinds ? i : kind;
    CHECK(baker->load.context, kinds == 1 && json_object_get(json, "clip"),
          "it needs a \"clip\", and one of \"degrade\", \"set_level\" and \"sever\"");
    CHECK(baker->load.context, (kind == SUNDER_NOTIFY_SET_LEVEL) == (json_object_get(json, "level") != NULL),
          "a \"level\" goes with a \"set_level\", and only that");
    *(sunder_notify *)item = (sunder_notify){
        get_string(json, "clip"),
        get_number(json, "time", 0),
        get_string(json, NOTIFY_KEYS[kind]),
        kind,
        (uint32_t)get_number(json, "level", 0),
        {to_vec3(get_vector(json, "linear")), to_vec3(get_vector(json, "angular")), get_choice(json, "space"),
         get_boolean(json, "impulse", false), get_name(json, "tag", NULL)}};
    return SUNDER_OK;
}

static void read_settings(const json_t *root, sunder_character_asset_desc *desc)
{
    const json_t *avoidance = json_object_get(root, "avoidance"),
                 *speeds = json_object_get(avoidance, "speeds");
    desc->automatic = get_boolean(root, "automatic", false);
    desc->jointed = get_boolean(root, "jointed", desc->jointed);
    desc->damage_levels = get_boolean(root, "damage_levels", true);
    desc->dismemberment = get_boolean(root, "dismemberment", true);
    desc->hides_by_scale = get_choice(root, "stumps");
    desc->initialises_later = get_choice(root, "initialise");
    desc->combine = get_choice(root, "combine");
    desc->seed = (uint64_t)(int64_t)get_number(root, "seed", 0);
    desc->interior = get_choice(root, "interior");
    get_floats(root, "interior_color", desc->interior_color);
    get_floats(root, "core_color", desc->core_color);
    desc->limb_profile = get_name(root, "limb_profile", desc->limb_profile);
    desc->avoidance_profile = !get_boolean(avoidance, "enabled", true)
                                  ? NULL
                                  : get_name(avoidance, "profile", desc->avoidance_profile);
    desc->avoidance_seconds = (float)get_number(avoidance, "seconds", desc->avoidance_seconds);
    desc->avoidance_low_speed = speeds ? (float)vector_at(speeds, 0).x : desc->avoidance_low_speed;
    desc->avoidance_high_speed = speeds ? (float)vector_at(speeds, 0).y : desc->avoidance_high_speed;
}

// Warns of a notify that is past its clip's end, or whose clip is unknown. The game may supply such a clip.
static void warn_about_notify_clips(const character_baker *baker)
{
    const sunder_part_info *info = sunder_part_get_info(baker->desc.leader);
    for (uint32_t i = 0; info->clip_count && i < baker->desc.notify_count; i++) {
        const sunder_notify *notify = &baker->desc.notifies[i];
        name_search search = {.wanted = notify->clip};
        for (const sunder_clip *clip = info->clips; clip && clip < info->clips + info->clip_count; clip++)
            if (sio_match_name(&search, clip->name) && notify->time > clip->duration + 1e-3)
                sio_warn(baker->load.context,
                         "%s: a notify is at %g s of \"%.200s\", which lasts %g s, so it fires at the end",
                         baker->config_path, notify->time, clip->name, clip->duration);
        if (!search.found)
            sio_warn(baker->load.context, "%s: a notify is for \"%.200s\", which is no clip of the model%s",
                     baker->config_path, search.wanted, sio_format_hint(&search));
    }
}

// Copies a name or a list of names to a new array, from index `first` on. `count` includes the skipped items.
static sunder_result copy_names(character_baker *baker, const json_t *names, uint32_t first,
                                const char ***list, uint32_t *count)
{
    TRY(ALLOCATE(&baker->load.scratch, *list, first + json_array_size(names) + 1));
    for (*count = first; name_at(names, *count - first); ++*count)
        (*list)[*count] = name_at(names, *count - first);
    return SUNDER_OK;
}

// Loads the config's parts and merges them into the leader. The leader is read last, since by default it is
// the meshes that the other parts did not pick.
static sunder_result load_leader(character_baker *baker)
{
    sunder_context *context = baker->load.context;
    sunder_outfit_desc outfit = {.cloth = true,
                                 .hide_covered = get_boolean(baker->root, "hide_covered", false)};
    const char **references, **cloths, **masks, **clipping_meshes, **layers;
    const sunder_part **parts;
    TRY(copy_names(baker, json_object_get(baker->root, "parts"), 1, &references, &outfit.reference_count));
    TRY(copy_names(baker, json_object_get(baker->root, "cloth_from"), 0, &cloths, &outfit.cloth_from_count));
    TRY(copy_names(baker, json_object_get(baker->root, "masks"), 0, &masks, &outfit.mask_count));
    TRY(copy_names(baker, json_object_get(baker->root, "clipping_meshes"), 0, &clipping_meshes,
                   &outfit.clipping_mesh_count));
    TRY(copy_names(baker, json_object_get(baker->root, "layers"), 0, &layers, &outfit.layer_count));
    TRY(ALLOCATED(parts = sio_allocate(&baker->load.scratch, outfit.reference_count, sizeof(sunder_part *))));
    for (uint32_t i = 1; i < outfit.reference_count; i++)
        TRY(prefix_error(context, "parts", load_part(baker, references[i], true, &parts[i])));
    TRY(prefix_error(context, references[0] = "leader",
                     load_part(baker, get_name(baker->root, "leader", NULL), true, &parts[0])));
    baker->desc.leader = parts[0];
    if (outfit.reference_count == 1 && !outfit.cloth_from_count && !outfit.hide_covered &&
        !outfit.mask_count && !outfit.clipping_mesh_count && !outfit.layer_count)
        return SUNDER_OK;
    for (uint32_t i = 0; i < outfit.reference_count; i++)
        outfit.physics |= sunder_part_get_info(parts[i])->physics != NULL;
    outfit.references = references;
    outfit.cloth_from = cloths;
    outfit.masks = masks;
    outfit.clipping_meshes = clipping_meshes;
    outfit.layers = layers;
    sunder_part *merged;
    TRY(sio_merge_outfit(context, baker->wardrobe, &outfit, (sunder_part *const *)parts, &merged, NULL));
    return track_part(baker, merged, &baker->desc.leader);
}

// Lists the config's coverings, and after them the caller's, which so overrule those.
static sunder_result read_coverings(character_baker *baker)
{
    json_t *object = json_object_get(baker->root, "coverings"), *value;
    sunder_covering *coverings;
    uint32_t count = 0;
    const char *name;
    CHECK(baker->load.context, !object || json_is_object(object),
          "coverings: it must be an object, such as {\"Shirt\": \"cloth\"}");
    TRY(ALLOCATE(&baker->load.scratch, coverings, json_object_size(object) + baker->options->covering_count));
    json_object_foreach (object, name, value) {
        uint32_t kind =
            json_is_string(value) ? sunder_find_covering_kind(json_string_value(value)) : SUNDER_NONE;
        CHECK(baker->load.context, kind != SUNDER_NONE,
              "coverings: \"%.200s\" must be \"flesh\", \"hair\", \"cloth\" or \"armour\"", name);
        coverings[count++] = (sunder_covering){kind, name};
    }
    for (uint32_t i = 0; i < baker->options->covering_count; i++)
        coverings[count++] = baker->options->coverings[i];
    baker->desc.coverings = coverings;
    baker->desc.covering_count = count;
    return SUNDER_OK;
}

// Reads the kind of interior that the caller asks for, and makes a material of the interior's texture.
static sunder_result read_interior(character_baker *baker)
{
    const sunder_rig_desc *options = baker->options;
    const char *path = options->interior_texture,
               *in_config = get_name(baker->root, "interior_texture", NULL);
    if (options->interior) {
        baker->desc.interior = strcmp(options->interior, SIO_INTERIORS[SUNDER_INTERIOR_MACHINE]) == 0;
        CHECK(baker->load.context, strcmp(options->interior, SIO_INTERIORS[baker->desc.interior]) == 0,
              "the interior must be \"flesh\" or \"machine\", not \"%.200s\"", options->interior);
    }
    if (!path && in_config)
        TRY(ALLOCATED(path = sio_resolve_path(&baker->load.scratch, baker->config_path, in_config)));
    float color[4] = {1, 1, 1, 1};
    get_floats(baker->root, "interior_color", color);
    return path ? sio_add_interior_image(baker->load.context, baker->wardrobe, path, color,
                                         &baker->desc.interior_material)
                : SUNDER_OK;
}

// Tells the bake what the loaded materials are like. A metalness map may leave any part of one not metal.
static sunder_result describe_materials(character_baker *baker)
{
    const sunder_model *library = baker->wardrobe->material_library;
    uint32_t *metals;
    TRY(ALLOCATE(&baker->load.scratch, metals, library->info.material_count));
    baker->desc.metal_materials = metals;
    for (uint32_t i = 0; i < library->info.material_count; i++) {
        sunder_pbr_material material;
        sunder_model_get_pbr_material(library, i, &material);
        const json_t *pbr = json_object_get(item_at(library, "materials", i), "pbrMetallicRoughness");
        if (material.metallic > 0.5f && !json_object_get(pbr, "metallicRoughnessTexture"))
            metals[baker->desc.metal_material_count++] = i;
    }
    TRY(sio_list_see_through_materials(&baker->load.scratch, library, &baker->desc.see_through_materials,
                                       &baker->desc.see_through_material_count));
    TRY(sio_read_albedos(baker->load.context, &baker->load.scratch, library, false, &baker->desc.albedos));
    TRY(sio_read_albedos(baker->load.context, &baker->load.scratch, library, true,
                         &baker->desc.metalness_maps));
    baker->desc.albedo_count = baker->desc.metalness_map_count = library->info.material_count;
    TRY(read_interior(baker));
    return read_coverings(baker);
}

// Edits the leader's physics asset, or else the one that a bake generates. That takes a whole bake only if
// the bones have meshes of their own.
static sunder_result apply_body_edits(character_baker *baker, json_t *list)
{
    sunder_context *context = baker->load.context;
    sunder_part *leader = (sunder_part *)baker->desc.leader;
    sunder_character_asset *unedited = NULL;
    bool has_levels = false;
    for (uint32_t i = 0; i < baker->desc.rule_count; i++)
        has_levels |= baker->desc.rules[i].level_count > 0;
    if (!sunder_part_get_info(leader)->physics)
        TRY(has_levels ? sunder_character_asset_create(context, &baker->desc, &unedited)
                       : sunder_part_generate_physics(context, leader, 0));
    const sunder_part *original = unedited ? sunder_character_asset_get_info(unedited)->part : leader;
    sunder_result result =
        sio_edit_bodies(context, &baker->load.scratch, list, sunder_part_get_info(original)->physics, leader);
    sunder_character_asset_destroy(unedited);
    return prefix_error(context, "bodies", result);
}

static sunder_result bake_config(character_baker *baker, const char *text, sunder_character_asset **asset)
{
    sunder_context *context = baker->load.context;
    const void *rules, *notifies;
    TRY(text ? sio_parse_settings(context, text, &baker->root)
             : sio_read_settings(context, baker->config_path, &baker->root));
    TRY(sio_check_object(context, NULL, baker->root, IN_CHARACTER));
    json_t *avoidance = json_object_get(baker->root, "avoidance");
    if (avoidance)
        TRY(prefix_error(context, "avoidance", sio_check_object(context, NULL, avoidance, IN_AVOIDANCE)));
    read_settings(baker->root, &baker->desc);
    TRY(read_list(baker, baker->root, "bones", IN_BONE, read_rule, sizeof(sunder_bone_rule), &rules,
                  &baker->desc.rule_count));
    TRY(read_list(baker, baker->root, "notifies", IN_NOTIFY, read_notify, sizeof(sunder_notify), &notifies,
                  &baker->desc.notify_count));
    TRY(load_leader(baker));
    TRY(describe_materials(baker));
    baker->desc.rules = rules;
    baker->desc.notifies = notifies;
    json_t *bodies = json_object_get(baker->root, "bodies");
    TRY(bodies ? apply_body_edits(baker, bodies) : SUNDER_OK);
    warn_about_notify_clips(baker);
    return sunder_character_asset_create(context, &baker->desc, asset);
}

// Bakes without a config. Requested bones that the automatic choice skips get rules in a second bake.
static sunder_result bake_automatically(character_baker *baker, const sunder_rig_desc *desc,
                                        sunder_character_asset **asset)
{
    sunder_context *context = baker->load.context;
    sunder_bone_rule *rules;
    TRY(load_part(baker, NULL, true, &baker->desc.leader));
    TRY(describe_materials(baker));
    TRY(ALLOCATE(&baker->load.scratch, rules, desc->bone_count));
    TRY(prefix_error(context, baker->load.path, sunder_character_asset_create(context, &baker->desc, asset)));
    const sunder_character_asset_desc *settings = sunder_character_asset_get_info(*asset)->settings;
    const sunder_skeleton *skeleton = sunder_part_get_info(baker->desc.leader)->skeleton;
    for (uint32_t i = 0; i < desc->bone_count; i++) {
        uint32_t bone = sunder_skeleton_find(skeleton, desc->bones[i]);
        bool known = bone == SUNDER_NONE;
        for (uint32_t k = 0; k < settings->rule_count; k++)
            known |= bone == sunder_skeleton_find(skeleton, settings->rules[k].bone);
        for (uint32_t k = 0; k < baker->desc.rule_count; k++)
            known |= bone == sunder_skeleton_find(skeleton, rules[k].bone);
        if (!known)
            rules[baker->desc.rule_count++] =
                (sunder_bone_rule){.bone = sunder_skeleton_get_info(skeleton)->bones[bone].name,
                                   .generated_levels = settings->rules->generated_levels,
                                   .severs = true,
                                   .jointed = settings->jointed,
                                   .health = settings->rules->health};
    }
    if (!baker->desc.rule_count)
        return SUNDER_OK;
    sunder_character_asset_destroy(*asset);
    *asset = NULL;
    baker->desc.rules = rules;
    return prefix_error(context, baker->load.path,
                        sunder_character_asset_create(context, &baker->desc, asset));
}

static sunder_result load_or_bake_character(character_baker *baker, const char *reference,
                                            const sunder_rig_desc *desc, sunder_character_asset **asset,
                                            const sunder_model **looks)
{
    sunder_context *context = baker->load.context;
    rigged_model *source;
    TRY(sio_find_model(&baker->load, baker->wardrobe, reference, &source, &baker->names));
    const json_t *baked = get_extension(source->model->root, CHARACTER_EXTENSION);
    memset(source->picked_by_name, 0, source->model->placed_mesh_count);
    *looks = baked && !baker->config_path && !baker->names && !desc->covering_count && !desc->interior &&
                     !desc->interior_texture
                 ? source->model
                 : baker->wardrobe->material_library;
    if (baker->config_path)
        return prefix_error(context, baker->config_path, bake_config(baker, desc->config_text, asset));
    if (*looks != source->model)
        return bake_automatically(baker, desc, asset);
    bytes blob = referenced_view(source->model, baked);
    return prefix_error(
        context, baker->load.path,
        sunder_character_asset_load(context, blob.data ? blob.data : (const void *)"", blob.size, asset));
}

uint32_t sunder_find_covering_kind(const char *name)
{
    uint32_t kind = 0;
    while (SIO_COVERINGS[kind] && strcmp(SIO_COVERINGS[kind], name) != 0)
        kind++;
    return SIO_COVERINGS[kind] ? kind : SUNDER_NONE;
}

sunder_rig_desc sunder_rig_desc_default(void)
{
    return (sunder_rig_desc){0};
}

sunder_result sunder_wardrobe_character(sunder_context *context, sunder_wardrobe *wardrobe,
                                        const char *reference, const sunder_rig_desc *options,
                                        sunder_character_asset **asset, const sunder_model **looks)
{
    sunder_rig_desc desc = options ? *options : sunder_rig_desc_default();
    REQUIRE_ARGUMENTS(context, context && wardrobe && reference && asset && looks &&
                                   (!desc.bone_count || desc.bones) &&
                                   (!desc.covering_count || desc.coverings));
    character_baker baker = {{.context = context},
                             wardrobe,
                             desc.config_text ? "the config" : desc.config,
                             .options = &desc,
                             .desc = sunder_character_asset_desc_default()};
    baker.desc.jointed = desc.jointed;
    sunder_result result = load_or_bake_character(&baker, reference, &desc, asset, looks);
    for (size_t i = 0; i < baker.parts.size / sizeof(sunder_part *); i++)
        sunder_part_destroy(((sunder_part **)baker.parts.data)[i]);
    free(baker.parts.data);
    json_decref(baker.root);
    sio_free_pool(&baker.load.scratch);
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}

bool sunder_wardrobe_is_baked(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference)
{
    loader load = {.context = context};
    rigged_model *source;
    const char *names;
    bool baked = context && wardrobe && reference &&
                 sio_find_model(&load, wardrobe, reference, &source, &names) == SUNDER_OK &&
                 get_extension(source->model->root, CHARACTER_EXTENSION);
    sio_free_pool(&load.scratch);
    return baked;
}

// Makes the JSON of a character config. Returns NULL if memory runs out.
static json_t *describe_config(const sunder_character_asset_info *asset)
{
    const sunder_character_asset_desc *desc = asset->settings;
    json_t *root =
        json_pack("{sisbsssbsbsssssIsososos{sbso*sfs[ff]}s[]s[]}", "version", 1, "jointed", desc->jointed,
                  "combine", SIO_COMBINE_MODES[desc->combine], "damage_levels", desc->damage_levels,
                  "dismemberment", desc->dismemberment, "stumps", SIO_STUMP_MODES[desc->hides_by_scale],
                  "initialise", SIO_INITIALISE_MODES[desc->initialises_later], "seed", (json_int_t)desc->seed,
                  "interior_color", sio_json_floats(desc->interior_color, 4), "core_color",
                  sio_json_floats(desc->core_color, 4), "limb_profile", sio_json_string(desc->limb_profile),
                  "avoidance", "enabled", desc->avoidance_profile != NULL, "profile",
                  desc->avoidance_profile ? sio_json_string(desc->avoidance_profile) : NULL, "seconds",
                  (double)desc->avoidance_seconds, "speeds", (double)desc->avoidance_low_speed,
                  (double)desc->avoidance_high_speed, "bones", "notifies");
    bool failed = !root || (desc->covering_count && json_object_set_new(root, "coverings", json_object()));
    if (desc->interior)
        failed |= json_object_set_new(root, "interior", json_string(SIO_INTERIORS[desc->interior])) != 0;
    for (uint32_t i = 0; i < desc->covering_count; i++)
        failed |= json_object_set_new(json_object_get(root, "coverings"), desc->coverings[i].name,
                                      json_string(SIO_COVERINGS[desc->coverings[i].kind])) != 0;
    for (const sunder_bone_rule *at = desc->rules; at && at < desc->rules + desc->rule_count; at++)
        failed |= sio_push(root, "bones",
                           json_pack("{sosbsIsssfso*}", "bone", sio_json_string(at->bone), "sever",
                                     at->severs, "generated_levels", (json_int_t)at->generated_levels, "mode",
                                     SIO_LEVEL_MODES[at->mode], "health", (double)at->health, "jointed",
                                     at->jointed != desc->jointed ? json_boolean(at->jointed) : NULL),
                           NULL) != SUNDER_OK;
    for (const sunder_notify *at = desc->notifies; at && at < desc->notifies + desc->notify_count; at++)
        failed |=
            sio_push(root, "notifies",
                     json_pack("{sosfsoso*sososssbso*}", "clip", sio_json_string(at->clip), "time", at->time,
                               NOTIFY_KEYS[at->kind], sio_json_string(at->bone), "level",
                               at->kind == SUNDER_NOTIFY_SET_LEVEL ? json_integer(at->level) : NULL, "linear",
                               json_vec3(at->kick.linear), "angular", json_vec3(at->kick.angular), "space",
                               SIO_SPACES[at->kick.space], "impulse", at->kick.is_impulse, "tag",
                               at->kick.tag ? sio_json_string(at->kick.tag) : NULL),
                     NULL) != SUNDER_OK;
    failed |=
        json_object_set_new(root, "bodies", sio_describe_bodies(sunder_part_get_info(asset->part))) != 0;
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
    json_t *root = describe_config(sunder_character_asset_get_info(asset));
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(CONFIG_DIGITS));
    size_t size = text ? strlen(text) : 0;
    json_decref(root);
    if (text)
        text[size++] = '\n';
    return sio_write_blob(context, SUNDER_OK, (uint8_t *)text, size, path);
}
