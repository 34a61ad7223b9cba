// Reads a scene file.
#include "config/config.h"

#include <sunder/weapons.h>

// An iron ball of about 33 kg.
#define BALL_RADIUS 0.1
#define BALL_DENSITY 7800

struct sunder_scene {
    pool memory;
    json_t *root;
    sunder_scene_info info;
    sunder_scene_model *models;
    sunder_scene_character *characters;
    sunder_placement *placements;
    sunder_action *actions;
    sunder_scene_surface *surfaces;
    uint32_t model_count, character_count, placement_count, action_count, surface_count;
};

static sunder_result read_model(sunder_context *context, json_t *json, sunder_scene_model *model)
{
    static const char *const MODEL_KEYS[] = {"file", "safety_factor", "impact_chunks", "impact_depth",
                                             "impact_size"};
    sunder_asset_desc defaults = sunder_asset_desc_default();
    TRY(sio_check_object(context, json, json, IN_FRACTURE | IN_MODEL));
    model->path = get_string(json, "file");
    model->safety_factor = get_number(json, "safety_factor", defaults.safety_factor);
    model->impact_chunks = (uint32_t)get_number(json, "impact_chunks", defaults.impact_chunks);
    model->impact_depth = (uint32_t)get_number(json, "impact_depth", defaults.impact_depth);
    model->impact_size = (float)get_number(json, "impact_size", defaults.impact_size);
    model->impact_roughness = (float)get_number(json, "roughness", defaults.impact_roughness);
    CHECK(context, model->impact_chunks != 1, "impact_chunks: it must be at least 2, or 0 for none");
    CHECK(context, *model->path, "it needs a \"file\"");
    CHECK(context, model->safety_factor == 0 || model->safety_factor > 1,
          "safety_factor: it must be above 1, or 0 for none");
    TRY(sunder_config_create(context, &model->config));
    json_t *settings = model->config->root;
    TRY(JSON_RESULT(json_object_update(settings, json)));
    for (size_t i = 0; i < COUNT_OF(MODEL_KEYS); i++)
        json_object_del(settings, MODEL_KEYS[i]);
    if (!json_object_get(settings, "anchor") && !json_object_get(settings, "anchor_boxes"))
        TRY(set_member(settings, "anchor", json_string("bottom")));
    return sio_check_config(context, settings);
}

static sunder_transform read_transform(const json_t *json)
{
    return (sunder_transform){get_vector(json, "position"),
                              quat_from_euler_degrees(get_vector(json, "degrees")),
                              get_number(json, "scale", 1)};
}

static sunder_result read_character(sunder_context *context, const char *name, json_t *json,
                                    sunder_scene_character *character)
{
    TRY(sio_check_object(context, NULL, json, IN_SCENE_CHARACTER));
    CHECK(context, *get_string(json, "file"), "it needs a \"file\"");
    *character = (sunder_scene_character){name,
                                          get_string(json, "file"),
                                          get_name(json, "clip", NULL),
                                          get_name(json, "config", NULL),
                                          read_transform(json),
                                          get_vector(json, "velocity"),
                                          get_boolean(json, "falls", true)};
    return SUNDER_OK;
}

static sunder_result read_placement(sunder_context *context, sunder_scene *scene, json_t *json,
                                    uint32_t index)
{
    TRY(sio_check_object(context, NULL, json, IN_PLACEMENT));
    name_search search = {.wanted = get_string(json, "model")};
    uint32_t model = 0, group = 0;
    CHECK(context, *search.wanted, "it needs a \"model\"");
    while (model < scene->model_count && !sio_match_name(&search, scene->models[model].name))
        model++;
    CHECK(context, model < scene->model_count, "model: there is no \"%s\"%s", search.wanted,
          sio_format_hint(&search));
    const json_t *all = json_object_get(scene->root, "placements"), *name = json_object_get(json, "group");
    while (name && !json_equal(name, json_object_get(json_array_get(all, group), "group")))
        group++;
    scene->placements[index] = (sunder_placement){model, read_transform(json),
                                                  get_boolean(json, "anchored", true), name ? group : index};
    return SUNDER_OK;
}

// For each sunder_action_kind: the key that names it, the key that it requires, and its optional keys.
static const char *const ACTION_KEYS[][6] = {{"blast", "radius", "speed"},
                                             {"shoot", "velocity", "radius", "mass"},
                                             {"cut", "normal", "radius"},
                                             {"slice", "normal", "radius", "sweep", "speed"},
                                             {"ragdoll", "ragdoll"},
                                             {"sever", "bone", "velocity", "tag"},
                                             {"degrade", "bone"},
                                             {"set_level", "bone", "level"},
                                             {"hit", "from", "to", "amount"},
                                             {"wound", "from", "to", "radius", "sweep", "carve"},
                                             {"bullet", "to", "round"},
                                             {"explosion", "charge"}};

// Finds which action an object is, and checks that it has only that action's keys.
static sunder_result read_action_kind(sunder_context *context, json_t *json, uint32_t *found)
{
    TRY(sio_check_object(context, NULL, json, IN_ACTION));
    uint32_t kind = 0;
    while (kind < COUNT_OF(ACTION_KEYS) && !json_object_get(json, ACTION_KEYS[kind][0]))
        kind++;
    CHECK(context, kind < COUNT_OF(ACTION_KEYS),
          "it needs a \"bullet\", \"explosion\", \"blast\", \"shoot\", \"cut\", \"slice\", \"ragdoll\", "
          "\"sever\", \"degrade\", \"set_level\", \"hit\" or \"wound\"");
    CHECK(context, json_object_get(json, ACTION_KEYS[kind][1]), "a%s \"%s\" needs a \"%s\"",
          kind == SUNDER_ACTION_EXPLOSION ? "n" : "", ACTION_KEYS[kind][0], ACTION_KEYS[kind][1]);
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value) {
        bool known = strcmp(key, "time") == 0;
        for (size_t i = 0; i < COUNT_OF(ACTION_KEYS[kind]) && ACTION_KEYS[kind][i]; i++)
            known |= strcmp(key, ACTION_KEYS[kind][i]) == 0;
        CHECK(context, known, "a \"%s\" takes no \"%s\"", ACTION_KEYS[kind][0], key);
    }
    CHECK(context, !json_object_get(json, "sweep") || json_object_get(json, "radius"),
          "a \"sweep\" needs a \"radius\"");
    *found = kind;
    return SUNDER_OK;
}

static sunder_result read_weapon_action(sunder_context *context, const json_t *json, uint32_t kind,
                                        sunder_action *action)
{
    sunder_dvec3 from = get_vector(json, ACTION_KEYS[kind][0]), to = get_vector(json, "to");
    sunder_shot shot = sunder_shot_default();
    *action = (sunder_action){get_number(json, "time", 0),
                              kind,
                              from,
                              sub(to, from),
                              .mass = get_number(json, "charge", 0),
                              .round = get_name(json, "round", "rifle")};
    CHECK(context, kind != SUNDER_ACTION_BULLET || !same_point(from, to),
          "to: it is the same point as \"bullet\"");
    return prefix_error(context, "round", sunder_shot_preset(context, action->round, &shot));
}

static sunder_result read_action(sunder_context *context, sunder_scene *scene, json_t *json, uint32_t index)
{
    uint32_t kind = 0, character = 0;
    TRY(read_action_kind(context, json, &kind));
    if (kind >= SUNDER_ACTION_BULLET)
        return read_weapon_action(context, json, kind, &scene->actions[index]);
    name_search search = {.wanted = get_string(json, ACTION_KEYS[kind][0])};
    while (*search.wanted && character < scene->character_count &&
           !sio_match_name(&search, scene->characters[character].name))
        character++;
    CHECK(context, !*search.wanted || search.found, "%s: there is no character \"%s\"%s",
          ACTION_KEYS[kind][0], search.wanted, sio_format_hint(&search));
    double radius = get_number(json, "radius",
                               kind == SUNDER_ACTION_SHOOT   ? BALL_RADIUS
                               : kind == SUNDER_ACTION_WOUND ? sunder_wound_default().radii.x
                                                             : 0);
    CHECK(context, kind != SUNDER_ACTION_SET_LEVEL || json_object_get(json, "level"),
          "a \"set_level\" needs a \"level\"");
    sunder_dvec3 point = get_vector(json, ACTION_KEYS[kind][kind >= SUNDER_ACTION_HIT]);
    sunder_dvec3 direction =
        get_vector(json, ACTION_KEYS[kind][kind >= SUNDER_ACTION_SEVER && ACTION_KEYS[kind][2] ? 2 : 1]);
    if (json_object_get(json, "to"))
        direction = sub(direction, point);
    CHECK(context, !json_object_get(json, "normal") || !same_point(direction, splat(0)),
          "normal: it is zero");
    scene->actions[index] =
        (sunder_action){get_number(json, "time", 0),
                        kind,
                        point,
                        direction,
                        radius,
                        get_number(json, "speed", -1),
                        get_number(json, "mass", BALL_DENSITY * 240 * DEGREE * pow(radius, 3)),
                        character,
                        (uint32_t)get_number(json, "level", 0),
                        get_string(json, "bone"),
                        get_string(json, "tag"),
                        get_number(json, "amount", sunder_bone_rule_default().health / 4),
                        get_vector(json, "sweep"),
                        get_boolean(json, "carve", true),
                        NULL};
    return SUNDER_OK;
}

static sunder_result read_heights(sunder_context *context, pool *memory, const json_t *rows,
                                  sunder_surface_desc *desc)
{
    size_t count = json_array_size(rows), columns = json_array_size(json_array_get(rows, 0));
    float *heights;
    CHECK(context, count >= 2 && columns >= 2,
          "heights: it must be a list of at least two rows of two numbers");
    for (size_t row = 0; row < count; row++)
        CHECK(context, json_array_size(json_array_get(rows, row)) == columns,
              "heights: row %zu is not as long as the first", row + 1);
    TRY(ALLOCATE(memory, heights, count * columns));
    for (size_t i = 0; i < count * columns; i++) {
        const json_t *height = json_array_get(json_array_get(rows, i / columns), i % columns);
        CHECK(context, json_is_number(height) && fabs(json_number_value(height)) <= 1e6,
              "heights: row %zu must hold numbers up to 1e6", i / columns + 1);
        heights[i] = (float)json_number_value(height);
    }
    desc->heights = heights;
    desc->height_columns = (uint32_t)columns;
    desc->height_rows = (uint32_t)count;
    return SUNDER_OK;
}

static sunder_result read_surface(sunder_context *context, sunder_scene *scene, json_t *json, uint32_t index)
{
    sunder_surface_desc *desc;
    sunder_substance *substance;
    TRY(sio_check_object(context, NULL, json, IN_SCENE_SURFACE));
    TRY(ALLOCATE(&scene->memory, desc, 1));
    TRY(ALLOCATE(&scene->memory, substance, 1));
    *desc = sunder_surface_desc_default();
    *substance = sunder_substance_default();
    TRY(sio_read_surface(context, json, desc, substance));
    const json_t *heights = json_object_get(json, "heights"), *size = json_object_get(json, "size"),
                 *file = json_object_get(json, "file");
    CHECK(context, !file || (!heights && !size), "one with a \"file\" takes no \"size\" or \"heights\"");
    CHECK(context, file || !json_object_get(json, "max_slope"), "\"max_slope\" needs a \"file\"");
    TRY(heights ? read_heights(context, &scene->memory, heights, desc) : SUNDER_OK);
    desc->substance = substance;
    desc->transform = read_transform(json);
    desc->height_spacing = get_number(json, "spacing", 1);
    desc->size_x =
        heights && !size ? (desc->height_columns - 1) * desc->height_spacing : vector_at(size, 0).x;
    desc->size_z = heights && !size ? (desc->height_rows - 1) * desc->height_spacing : vector_at(size, 0).y;
    scene->surfaces[index] =
        (sunder_scene_surface){desc, json_string_value(file), json_object_get(json, "position") != NULL};
    return SUNDER_OK;
}

typedef sunder_result item_reader(sunder_context *context, sunder_scene *scene, json_t *json, uint32_t index);

// Calls `read` for each item of the scene's list `key`.
static sunder_result read_list(sunder_context *context, sunder_scene *scene, const char *key,
                               item_reader *read)
{
    json_t *list = json_object_get(scene->root, key), *item;
    size_t i;
    CHECK(context, !list || json_is_array(list), "%s: it must be a list", key);
    json_array_foreach (list, i, item)
        TRY(prefix_error(context, LABEL("%s: item %zu", key, i + 1),
                         read(context, scene, item, (uint32_t)i)));
    return SUNDER_OK;
}

static sunder_result read_scene(sunder_context *context, const char *path, sunder_scene *scene)
{
    TRY(sio_read_settings(context, path, &scene->root));
    json_t *root = scene->root, *models = json_object_get(root, "models"),
           *placements = json_object_get(root, "placements"), *item;
    const char *name;
    TRY(sio_check_object(context, root, root, IN_SCENE));
    json_t *characters = json_object_get(root, "characters");
    scene->surface_count = (uint32_t)json_array_size(json_object_get(root, "surfaces"));
    TRY(ALLOCATE(&scene->memory, scene->surfaces, scene->surface_count));
    TRY(read_list(context, scene, "surfaces", read_surface));
    CHECK(context, json_object_size(models) || (!models && (characters || scene->surface_count)),
          "models: it must be an object with at least one model by name");
    CHECK(context, json_object_size(characters) || !characters,
          "characters: it must be an object with at least one character by name");
    TRY(ALLOCATE(&scene->memory, scene->characters, json_object_size(characters)));
    json_object_foreach (characters, name, item)
        TRY(prefix_error(context, LABEL("characters: %s", name),
                         read_character(context, name, item, &scene->characters[scene->character_count++])));
    scene->info = (sunder_scene_info){get_number(root, "seconds", 0), json_object_get(root, "ground") != NULL,
                                      get_number(root, "ground", 0), get_number(root, "snowfall", 0)};
    scene->placement_count = (uint32_t)(placements ? json_array_size(placements) : json_object_size(models));
    scene->action_count = (uint32_t)json_array_size(json_object_get(root, "actions"));
    TRY(ALLOCATE(&scene->memory, scene->models, json_object_size(models)));
    TRY(ALLOCATE(&scene->memory, scene->placements, scene->placement_count));
    TRY(ALLOCATE(&scene->memory, scene->actions, scene->action_count));
    json_object_foreach (models, name, item) {
        uint32_t index = scene->model_count++;
        scene->models[index].name = name;
        TRY(prefix_error(context, LABEL("models: %s", name),
                         read_model(context, item, &scene->models[index])));
        if (!placements)
            scene->placements[index] = (sunder_placement){index, sunder_transform_at(0, 0, 0), true, index};
    }
    TRY(read_list(context, scene, "placements", read_placement));
    CHECK(context, scene->placement_count || characters || scene->surface_count,
          "placements: the list is empty");
    return read_list(context, scene, "actions", read_action);
}

sunder_result sunder_scene_load(sunder_context *context, const char *path, sunder_scene **scene)
{
    REQUIRE_ARGUMENTS(context, context && path && scene);
    sunder_scene *created = calloc(1, sizeof *created);
    sunder_result result = created ? read_scene(context, path, created) : SUNDER_OUT_OF_MEMORY;
    if (result == SUNDER_OK)
        *scene = created;
    else
        sunder_scene_destroy(created);
    return prefix_error(context, path, result);
}

void sunder_scene_destroy(sunder_scene *scene)
{
    if (!scene)
        return;
    for (uint32_t i = 0; i < scene->model_count; i++)
        sunder_config_destroy(scene->models[i].config);
    json_decref(scene->root);
    sio_free_pool(&scene->memory);
    free(scene);
}

const sunder_scene_info *sunder_scene_get_info(const sunder_scene *scene)
{
    return scene ? &scene->info : NULL;
}

const sunder_scene_model *sunder_scene_get_model(const sunder_scene *scene, uint32_t index)
{
    return scene && index < scene->model_count ? &scene->models[index] : NULL;
}

const sunder_scene_character *sunder_scene_get_character(const sunder_scene *scene, uint32_t index)
{
    return scene && index < scene->character_count ? &scene->characters[index] : NULL;
}

const sunder_scene_surface *sunder_scene_get_surface(const sunder_scene *scene, uint32_t index)
{
    return scene && index < scene->surface_count ? &scene->surfaces[index] : NULL;
}

const sunder_placement *sunder_scene_get_placement(const sunder_scene *scene, uint32_t index)
{
    return scene && index < scene->placement_count ? &scene->placements[index] : NULL;
}

const sunder_action *sunder_scene_get_action(const sunder_scene *scene, uint32_t index)
{
    return scene && index < scene->action_count ? &scene->actions[index] : NULL;
}
