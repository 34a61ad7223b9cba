// Every key of a config, and the checks on its value.
#include "config/config.h"

#define TINY 1e-30
#define HUGE_VALUE 1e30
#define MAX_COORD 1e8
#define ANY_MATERIAL (IN_FRACTURE | IN_MATERIAL | IN_RULE)
#define ANY_PLACED (IN_PLACEMENT | IN_SCENE_CHARACTER | IN_SCENE_SURFACE)
#define ANY_SURFACE (IN_SCENE_SURFACE | IN_SURFACE_CONFIG)

// Each in the order of its enumeration.
static const char *const PATTERNS[] = {"uniform", "clustered", "radial",  "splinter", "bricks",   "impact",
                                       "planks",  "rubble",    "courses", "shards",   "material", NULL};
static const char *const TEXTURE_KINDS[] = {"plain", "concrete", "brick",   "stone", "wood",
                                            "glass", "ice",      "plaster", NULL};
static const char *const SIDES[] = {"left", "right", "bottom", "top", "back", "front", NULL};
static const char *const COLLIDERS[] = {"khr", "omi", "none", NULL};
static const char *const LIMB_CHOICES[] = {"first", "random", "tag", NULL};

const char *const SIO_CUT_KEYS[] = {"chunks", "sites", "slice", "stencil", NULL};
const char *const SIO_INTERIORS[] = {"flesh", "machine", NULL};
const char *const SIO_COMBINE_MODES[] = {"merge", "leader_pose", NULL};
const char *const SIO_SHAPE_KINDS[] = {"sphere", "box", "capsule", "hull", NULL};
const char *const SIO_STUMP_MODES[] = {"cut", "scale", NULL};
const char *const SIO_INITIALISE_MODES[] = {"on_creation", "on_request", NULL};
const char *const SIO_LEVEL_MODES[] = {"sequence", "random", NULL};
const char *const SIO_JOINT_AXES[] = {"twist", "swing_y", "swing_z", NULL};
const char *const SIO_COVERINGS[] = {"flesh", "hair", "cloth", "armour", NULL};
const char *const SIO_SPACES[] = {"world", "component", "bone", NULL};

static const config_key KEYS[] = {
    {"version", IN_FRACTURE | IN_SCENE | IN_CHARACTER | IN_SURFACE_CONFIG, KEY_INTEGER, .low = 1, .high = 1},
    {"chunks", IN_FRACTURE, KEY_INTEGER, .low = 1, .high = SUNDER_MAX_SITES},
    {"sites", IN_FRACTURE, .type = KEY_PATH},
    {"slice", IN_FRACTURE, KEY_NUMBERS, -HUGE_VALUE, HUGE_VALUE, 6, 6, NULL},
    {"stencil", IN_FRACTURE, .type = KEY_PATH},
    {"density_map", IN_FRACTURE, .type = KEY_PATH},
    {"roughness", IN_FRACTURE, KEY_NUMBER, .low = 0, .high = 1},
    {"seed", IN_FRACTURE | IN_CHARACTER, KEY_INTEGER, .low = -0x1p53, .high = 0x1p53},
    {"pattern", ANY_MATERIAL, KEY_NAME, .choices = PATTERNS},
    {"impact", IN_FRACTURE, KEY_NUMBERS, -HUGE_VALUE, HUGE_VALUE, 3, 3, NULL},
    {"grain", IN_FRACTURE, KEY_NUMBERS, -HUGE_VALUE, HUGE_VALUE, 3, 3, NULL},
    {"least_size", IN_FRACTURE, KEY_NUMBER, .low = 0, .high = HUGE_VALUE},
    {"depth", IN_FRACTURE, KEY_INTEGER, .low = 1, .high = SUNDER_MAX_DEPTH},
    {"children_per_chunk", IN_FRACTURE, KEY_INTEGER, .low = 2, .high = SUNDER_MAX_SITES},
    {"sliver_fraction", IN_FRACTURE, KEY_NUMBER, .low = 0, .high = 0.9},
    {"anchor", IN_FRACTURE, KEY_NAMES, .choices = SIDES},
    {"anchor_depth", IN_FRACTURE, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"anchor_boxes", IN_FRACTURE, KEY_BOXES, -HUGE_VALUE, HUGE_VALUE, 6, 6, NULL},
    {"nodes", IN_FRACTURE, .type = KEY_NAMES},
    {"scale", IN_FRACTURE, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"thickness", IN_FRACTURE, KEY_NUMBER, .low = TINY, .high = 1e9},
    {"crease_angle", IN_FRACTURE, KEY_NUMBER, .low = 0, .high = 180},
    {"colliders", IN_FRACTURE, KEY_NAME, .choices = COLLIDERS},
    {"max_colliders", IN_FRACTURE, KEY_INTEGER, .low = 1, .high = 16},
    {"materials", IN_FRACTURE, .type = KEY_MATERIALS},
    {"rules", IN_FRACTURE, .type = KEY_RULES},
    {"node", IN_RULE, .type = KEY_NAMES},
    {"source_material", IN_RULE, .type = KEY_NAMES},
    {"material", IN_FRACTURE | IN_RULE, .type = KEY_MATERIAL},
    {"base", IN_MATERIAL, .type = KEY_MATERIAL},
    {"density", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"strength", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = 1e20},
    {"tensile_strength", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"compressive_strength", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"shear_strength", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"youngs_modulus", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"shear_modulus", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},
    {"friction", ANY_MATERIAL, KEY_NUMBER, .low = 0, .high = HUGE_VALUE},
    {"restitution", ANY_MATERIAL | IN_BODY, KEY_NUMBER, .low = 0, .high = 1},
    {"chunk_size", ANY_MATERIAL, KEY_NUMBER, .low = 0, .high = HUGE_VALUE},
    {"unbreakable", ANY_MATERIAL, .type = KEY_BOOLEAN},
    {"interior_color", ANY_MATERIAL | IN_CHARACTER, KEY_NUMBERS, 0, 1, 3, 4, NULL},
    {"interior_texture", ANY_MATERIAL | IN_CHARACTER, .type = KEY_PATH},
    {"interior_kind", ANY_MATERIAL, KEY_NAME, .choices = TEXTURE_KINDS},
    {"interior_material", ANY_MATERIAL, .type = KEY_NAME},
    {"interior_normal_texture", ANY_MATERIAL, .type = KEY_PATH},
    {"interior_metallic_roughness_texture", ANY_MATERIAL, .type = KEY_PATH},
    {"interior_occlusion_texture", ANY_MATERIAL, .type = KEY_PATH},
    {"interior_emissive_texture", ANY_MATERIAL, .type = KEY_PATH},
    {"interior_metallic", ANY_MATERIAL, KEY_NUMBER, .low = 0, .high = 1},
    {"interior_roughness", ANY_MATERIAL, KEY_NUMBER, .low = 0, .high = 1},
    {"interior_normal_scale", ANY_MATERIAL, KEY_NUMBER, .low = 0, .high = 1000},
    {"interior_occlusion_strength", ANY_MATERIAL, KEY_NUMBER, .low = 0, .high = 1},
    {"interior_emissive", ANY_MATERIAL, KEY_NUMBERS, 0, 1, 3, 3, NULL},
    {"interior_region", ANY_MATERIAL, KEY_NUMBERS, 0, 1, 4, 4, NULL},
    {"interior_uv_scale", ANY_MATERIAL, KEY_NUMBER, .low = TINY, .high = HUGE_VALUE},

    {"seconds", IN_SCENE, KEY_NUMBER, .low = TINY, .high = 3600},
    {"ground", IN_SCENE, KEY_NUMBER, .low = -MAX_COORD, .high = MAX_COORD},
    {"models", IN_SCENE, .type = KEY_OTHER},
    {"placements", IN_SCENE, .type = KEY_OTHER},
    {"actions", IN_SCENE, .type = KEY_OTHER},
    {"characters", IN_SCENE, .type = KEY_OTHER},
    {"clip", IN_SCENE_CHARACTER | IN_NOTIFY, .type = KEY_NAME},
    {"ragdoll", IN_ACTION, .type = KEY_NAME},
    {"file", IN_MODEL | IN_SCENE_CHARACTER | IN_SCENE_SURFACE, .type = KEY_PATH},
    {"safety_factor", IN_MODEL, KEY_NUMBER, .low = 0, .high = 1e6},
    {"impact_chunks", IN_MODEL, KEY_INTEGER, .low = 0, .high = 1000},
    {"impact_depth", IN_MODEL, KEY_INTEGER, .low = 1, .high = 16},
    {"impact_size", IN_MODEL, KEY_NUMBER, .low = 0, .high = 1e6},
    {"model", IN_PLACEMENT, .type = KEY_NAME},
    {"position", ANY_PLACED | IN_SHAPE, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"degrees", ANY_PLACED | IN_SHAPE, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"scale", ANY_PLACED | IN_SHAPE, KEY_NUMBER, .low = 1e-6, .high = 1e6},
    {"anchored", IN_PLACEMENT, .type = KEY_BOOLEAN},
    {"group", IN_PLACEMENT, .type = KEY_NAME},
    {"time", IN_ACTION | IN_NOTIFY, KEY_NUMBER, .low = 0, .high = MAX_COORD},
    {"blast", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"bullet", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"round", IN_ACTION, .type = KEY_NAME},
    {"explosion", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"charge", IN_ACTION, KEY_NUMBER, .low = 1e-3, .high = 1e6},
    {"shoot", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"cut", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"slice", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"sweep", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"wound", IN_ACTION, .type = KEY_NAME},
    {"carve", IN_ACTION, .type = KEY_BOOLEAN},
    {"velocity", IN_ACTION | IN_SCENE_CHARACTER, KEY_NUMBERS, -1000, 1000, 3, 3, NULL},
    {"normal", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"radius", IN_ACTION | IN_SHAPE, KEY_NUMBER, .low = 1e-6, .high = 1e6},
    {"speed", IN_ACTION, KEY_NUMBER, .low = 0, .high = 2000},
    {"mass", IN_ACTION | IN_BODY, KEY_NUMBER, .low = 1e-9, .high = 1e12},
    {"falls", IN_SCENE_CHARACTER, .type = KEY_BOOLEAN},
    {"config", IN_SCENE_CHARACTER, .type = KEY_PATH},
    {"sever", IN_ACTION | IN_NOTIFY, .type = KEY_NAME},
    {"degrade", IN_ACTION | IN_NOTIFY, .type = KEY_NAME},
    {"set_level", IN_ACTION | IN_NOTIFY, .type = KEY_NAME},
    {"level", IN_ACTION | IN_NOTIFY, KEY_INTEGER, .low = 0, .high = SUNDER_MAX_LEVELS - 1},
    {"bone", IN_ACTION | IN_BONE | IN_BODY, .type = KEY_NAME},
    {"hit", IN_ACTION, .type = KEY_NAME},
    {"from", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"to", IN_ACTION, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"amount", IN_ACTION, KEY_NUMBER, .low = 0, .high = HUGE_VALUE},
    {"surfaces", IN_SCENE, .type = KEY_OTHER},
    {"snowfall", IN_SCENE, KEY_NUMBER, .low = 0, .high = 1000},
    {"preset", ANY_SURFACE, .type = KEY_NAME},
    {"depth", ANY_SURFACE, KEY_NUMBER, .low = 1e-6, .high = 1e4},
    {"texel", ANY_SURFACE, KEY_NUMBER, .low = 1e-5, .high = 1e3},
    {"size", IN_SCENE_SURFACE, KEY_NUMBERS, 1e-4, 1e6, 2, 2, NULL},
    {"heights", IN_SCENE_SURFACE, .type = KEY_OTHER},
    {"spacing", IN_SCENE_SURFACE, KEY_NUMBER, .low = 1e-4, .high = 1e6},
    {"max_slope", ANY_SURFACE, KEY_NUMBER, .low = 0.1, .high = 180},
    {"compaction", ANY_SURFACE, KEY_NUMBER, .low = 0, .high = 1},
    {"rim_width", ANY_SURFACE, KEY_NUMBER, .low = 0, .high = 10},
    {"bow_wave", ANY_SURFACE, KEY_NUMBER, .low = 0, .high = 1},
    {"repose", ANY_SURFACE, KEY_NUMBER, .low = 6, .high = 90},
    {"bearing", ANY_SURFACE, KEY_NUMBER, .low = 0, .high = 1e12},
    {"friction", ANY_SURFACE | IN_BODY, KEY_NUMBER, .low = 0, .high = 10},
    {"color", ANY_SURFACE, KEY_NUMBERS, 0, 1, 3, 3, NULL},
    {"clumping", ANY_SURFACE, KEY_NUMBER, .low = 0, .high = 1},
    {"sparkle", ANY_SURFACE, KEY_NUMBER, .low = 0, .high = 1},

    {"$schema", IN_CHARACTER, .type = KEY_NAME},
    {"leader", IN_CHARACTER, .type = KEY_NAME},
    {"parts", IN_CHARACTER, .type = KEY_NAMES},
    {"cloth_from", IN_CHARACTER, .type = KEY_NAMES},
    {"masks", IN_CHARACTER, .type = KEY_NAMES},
    {"clipping_meshes", IN_CHARACTER, .type = KEY_NAMES},
    {"layers", IN_CHARACTER, .type = KEY_NAMES},
    {"hide_covered", IN_CHARACTER, .type = KEY_BOOLEAN},
    {"combine", IN_CHARACTER, KEY_NAME, .choices = SIO_COMBINE_MODES},
    {"stumps", IN_CHARACTER, KEY_NAME, .choices = SIO_STUMP_MODES},
    {"initialise", IN_CHARACTER, KEY_NAME, .choices = SIO_INITIALISE_MODES},
    {"damage_levels", IN_CHARACTER, .type = KEY_BOOLEAN},
    {"dismemberment", IN_CHARACTER, .type = KEY_BOOLEAN},
    {"automatic", IN_CHARACTER, .type = KEY_BOOLEAN},
    {"limb_profile", IN_CHARACTER, .type = KEY_NAME},
    {"interior", IN_CHARACTER, KEY_NAME, .choices = SIO_INTERIORS},
    {"core_color", IN_CHARACTER, KEY_NUMBERS, 0, 1, 3, 4, NULL},
    {"coverings", IN_CHARACTER, .type = KEY_OTHER},
    {"avoidance", IN_CHARACTER, .type = KEY_OTHER},
    {"bones", IN_CHARACTER, .type = KEY_OTHER},
    {"notifies", IN_CHARACTER, .type = KEY_OTHER},
    {"jointed", IN_CHARACTER | IN_BONE, .type = KEY_BOOLEAN},
    {"bodies", IN_CHARACTER, .type = KEY_OTHER},
    {"shapes", IN_BODY, .type = KEY_OTHER},
    {"twist", IN_BODY, KEY_NUMBERS, -180, 180, 2, 2, NULL},
    {"swing_y", IN_BODY, KEY_NUMBERS, -90, 90, 2, 2, NULL},
    {"swing_z", IN_BODY, KEY_NUMBERS, -90, 90, 2, 2, NULL},
    {"shape", IN_SHAPE, KEY_NAME, .choices = SIO_SHAPE_KINDS},
    {"size", IN_SHAPE, KEY_NUMBERS, 1e-6, 1e6, 3, 3, NULL},
    {"length", IN_SHAPE, KEY_NUMBER, .low = 1e-6, .high = 1e6},
    {"points", IN_SHAPE, KEY_BOXES, -1e6, 1e6, 3, 3, NULL},
    {"enabled", IN_AVOIDANCE, .type = KEY_BOOLEAN},
    {"profile", IN_AVOIDANCE, .type = KEY_NAME},
    {"seconds", IN_AVOIDANCE, KEY_NUMBER, .low = 0, .high = 3600},
    {"speeds", IN_AVOIDANCE, KEY_NUMBERS, 0, 2000, 2, 2, NULL},
    {"levels", IN_BONE, .type = KEY_NAMES},
    {"generated_levels", IN_BONE, KEY_INTEGER, .low = 0, .high = SUNDER_MAX_LEVELS - 1},
    {"mode", IN_BONE, KEY_NAME, .choices = SIO_LEVEL_MODES},
    {"sever", IN_BONE, .type = KEY_BOOLEAN},
    {"limbs", IN_BONE, .type = KEY_OTHER},
    {"limb_choice", IN_BONE, KEY_NAME, .choices = LIMB_CHOICES},
    {"health", IN_BONE, KEY_NUMBER, .low = TINY, .high = 1e20},
    {"mesh", IN_LIMB, .type = KEY_NAMES},
    {"tag", IN_LIMB | IN_NOTIFY | IN_ACTION, .type = KEY_NAME},
    {"linear", IN_NOTIFY, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"angular", IN_NOTIFY, KEY_NUMBERS, -MAX_COORD, MAX_COORD, 3, 3, NULL},
    {"space", IN_NOTIFY, KEY_NAME, .choices = SIO_SPACES},
    {"impulse", IN_NOTIFY, .type = KEY_BOOLEAN},
};

sunder_result sio_find_key(sunder_context *context, const char *name, unsigned scope, const config_key **key)
{
    name_search search = {.wanted = name};
    for (*key = KEYS; *key < KEYS + COUNT_OF(KEYS); ++*key)
        if ((*key)->scopes & scope && sio_match_name(&search, (*key)->name))
            return SUNDER_OK;
    return FAIL(context, SUNDER_INVALID_DATA, "no setting \"%s\"%s", name, sio_format_hint(&search));
}

uint32_t sio_choice_index(const char *key_name, const char *name)
{
    const config_key *key;
    uint32_t index = 0;
    if (sio_find_key(NULL, key_name, ~0u, &key) == SUNDER_OK)
        while (name && key->choices[index] && strcmp(key->choices[index], name) != 0)
            index++;
    return index;
}

static sunder_result check_number(sunder_context *context, const config_key *key, const json_t *value)
{
    double number = json_number_value(value);
    CHECK(context, json_is_number(value), "it must be a number%s",
          json_is_string(value) && strchr(json_string_value(value), ',') ? ", with a decimal point" : "");
    CHECK(context, strcmp(key->name, "version") != 0 || number <= key->high,
          "the file is of version %g, and Sunder %s reads up to %g; update Sunder", number, sunder_version(),
          key->high);
    CHECK(context, key->type != KEY_INTEGER || number == floor(number), "%g is not a whole number", number);
    CHECK(context, key->low != TINY || number >= TINY, "it is %g, and must be above 0", number);
    CHECK(context, number >= key->low, "it is %.16g, and must be at least %.16g", number, key->low);
    CHECK(context, number <= key->high, "it is %.16g, and must be at most %.16g", number, key->high);
    return SUNDER_OK;
}

static sunder_result check_numbers(sunder_context *context, const config_key *key, const json_t *list)
{
    size_t count = json_array_size(list);
    CHECK(context, count >= key->min_count && count <= key->max_count, "it must be a list of %zu%s numbers",
          key->min_count, key->max_count > key->min_count ? " or 4" : "");
    for (size_t i = 0; i < count; i++)
        TRY(check_number(context, key, json_array_get(list, i)));
    return SUNDER_OK;
}

static sunder_result check_name(sunder_context *context, const config_key *key, const json_t *value)
{
    const char *name = json_string_value(value);
    CHECK(context, name && *name, "it must be %s", key->type == KEY_PATH ? "a path" : "a name");
    name_search search = {.wanted = name};
    char all[128] = "";
    for (const char *const *choice = key->choices; choice && *choice; choice++) {
        if (sio_match_name(&search, *choice))
            return SUNDER_OK;
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", *all ? ", " : "", *choice);
    }
    CHECK(context, !key->choices, "\"%s\" is not one of %s%s", name, all, sio_format_hint(&search));
    return SUNDER_OK;
}

// Checks that a name is a preset or a custom material. A "base" must be a preset, which rules out cycles.
static sunder_result check_material_name(sunder_context *context, json_t *root, const config_key *key,
                                         const json_t *value)
{
    TRY(check_name(context, key, value));
    name_search search = {.wanted = json_string_value(value)};
    const char *name;
    json_t *defined;
    json_object_foreach (key->scopes == IN_MATERIAL ? NULL : json_object_get(root, "materials"), name,
                         defined)
        sio_match_name(&search, name);
    for (uint32_t i = 0; (name = sunder_material_preset_name(i)); i++)
        sio_match_name(&search, name);
    CHECK(context, search.found,
          "no material \"%s\" (the presets are concrete, brick, stone, wood, glass, ice and plaster)%s",
          search.wanted, sio_format_hint(&search));
    return SUNDER_OK;
}

static sunder_result check_rule(sunder_context *context, json_t *root, json_t *rule)
{
    TRY(sio_check_object(context, root, rule, IN_RULE));
    CHECK(context, json_object_get(rule, "node") || json_object_get(rule, "source_material"),
          "a rule needs a \"node\" or a \"source_material\"");
    return SUNDER_OK;
}

static sunder_result check_list(sunder_context *context, json_t *root, const config_key *key, json_t *list)
{
    size_t i;
    json_t *item;
    CHECK(context, json_is_array(list), "it must be a list");
    json_array_foreach (list, i, item) {
        if (key->type == KEY_NAMES)
            TRY(check_name(context, key, item));
        else
            TRY(prefix_error(context, LABEL("item %zu", i + 1),
                             key->type == KEY_BOXES ? check_numbers(context, key, item)
                                                    : check_rule(context, root, item)));
    }
    return SUNDER_OK;
}

static sunder_result check_value(sunder_context *context, json_t *root, const config_key *key, json_t *value)
{
    const char *name;
    json_t *item;
    switch (key->type) {
    case KEY_INTEGER:
    case KEY_NUMBER:
        return check_number(context, key, value);
    case KEY_NUMBERS:
        return check_numbers(context, key, value);
    case KEY_BOOLEAN:
        CHECK(context, json_is_boolean(value), "it must be true or false");
        return SUNDER_OK;
    case KEY_NAMES:
        return json_is_array(value) ? check_list(context, root, key, value) : check_name(context, key, value);
    case KEY_NAME:
    case KEY_PATH:
        return check_name(context, key, value);
    case KEY_MATERIAL:
        return check_material_name(context, root, key, value);
    case KEY_MATERIALS:
        CHECK(context, json_is_object(value), "it must be an object of materials by name");
        json_object_foreach (value, name, item)
            TRY(prefix_error(context, name, sio_check_object(context, root, item, IN_MATERIAL)));
        return SUNDER_OK;
    case KEY_OTHER:
        return SUNDER_OK;
    default:
        return check_list(context, root, key, value);
    }
}

sunder_result sio_check_object(sunder_context *context, json_t *root, json_t *object, unsigned scope)
{
    const char *name;
    json_t *value;
    CHECK(context, json_is_object(object), "it must be an object");
    // The version goes first, as it explains a newer file's unknown keys.
    if (KEYS[0].scopes & scope && json_object_get(object, "version"))
        TRY(prefix_error(context, "version",
                         check_number(context, &KEYS[0], json_object_get(object, "version"))));
    json_object_foreach (object, name, value) {
        const config_key *key;
        TRY(sio_find_key(context, name, scope, &key));
        TRY(prefix_error(context, name, check_value(context, root, key, value)));
    }
    return SUNDER_OK;
}

sunder_result sio_check_config(sunder_context *context, json_t *root)
{
    TRY(sio_check_object(context, root, root, IN_FRACTURE));
    const char *cut_key = NULL;
    for (const char *const *key = SIO_CUT_KEYS; *key; key++) {
        CHECK(context, !cut_key || !json_object_get(root, *key), "give \"%s\" or \"%s\", not both", cut_key,
              *key);
        cut_key = json_object_get(root, *key) ? *key : cut_key;
    }
    const json_t *slice = json_object_get(root, "slice");
    CHECK(context, !slice || !same_point(vector_at(slice, 3), splat(0)),
          "slice: its normal, the last three numbers, is zero; it must point across the cut");
    return SUNDER_OK;
}
