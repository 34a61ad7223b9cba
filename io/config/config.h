// Reads JSON configs, and checks them against the keys in keys.c.
#pragma once

#include "gltf/model.h"
#include "math/box.h"
#include "math/transform.h"

#define DEGREE (PI / 180)

struct sunder_config {
    json_t *root;
    pool plan_memory;
};

// The kinds of object in which a key is allowed.
enum {
    IN_FRACTURE = 1,
    IN_MATERIAL = 2,
    IN_RULE = 4,
    IN_SCENE = 8,
    IN_MODEL = 16,
    IN_PLACEMENT = 32,
    IN_ACTION = 64,
    IN_SCENE_CHARACTER = 128,
    IN_CHARACTER = 256,
    IN_BONE = 512,
    IN_LIMB = 1024,
    IN_NOTIFY = 2048,
    IN_AVOIDANCE = 4096,
    IN_SCENE_SURFACE = 8192,
    IN_SURFACE_CONFIG = 16384, // A surface config, whose keys a scene's surface has too.
    IN_BODY = 32768,
    IN_SHAPE = 65536
};

typedef enum key_type {
    KEY_INTEGER,
    KEY_NUMBER,
    KEY_NUMBERS, // From `min_count` to `max_count` numbers.
    KEY_BOXES,
    KEY_BOOLEAN,
    KEY_NAME,
    KEY_NAMES,
    KEY_PATH,
    KEY_MATERIAL,
    KEY_MATERIALS,
    KEY_RULES,
    KEY_OTHER // Checked by the code that reads it.
} key_type;

typedef struct config_key {
    const char *name;
    unsigned scopes;
    key_type type;
    double low, high; // The range of each number.
    size_t min_count, max_count;
    const char *const *choices; // The allowed names, ending in NULL. NULL allows any name.
} config_key;

// Looks up a key that is allowed in `scope`, a mask of IN_ flags. The error suggests the nearest key.
sunder_result sio_find_key(sunder_context *context, const char *name, unsigned scope, const config_key **key);
// Checks each key and value of an object. `root` defines the custom materials, and may be NULL.
sunder_result sio_check_object(sunder_context *context, json_t *root, json_t *object, unsigned scope);

// Checks a whole fracture config.
sunder_result sio_check_config(sunder_context *context, json_t *root);

// Reads a JSON object that may have comments and trailing commas, and resolves its paths against the file.
sunder_result sio_read_settings(sunder_context *context, const char *path, json_t **object);

// Like sio_read_settings(), but leaves the paths as they are.
sunder_result sio_read_json(sunder_context *context, pool *scratch, const char *path, json_t **object);
// Parses a strict JSON object.
sunder_result sio_parse_settings(sunder_context *context, const char *text, json_t **object);

bool sio_is_path_key(const char *name);

// Applies the checked keys of a surface config to a desc and a substance.
sunder_result sio_read_surface(sunder_context *context, const json_t *json, sunder_surface_desc *desc,
                               sunder_substance *substance);

// The keys that say where to cut, of which a config has at most one.
extern const char *const SIO_CUT_KEYS[];

// The choices of a character config's keys, in the order of their enumerations.
extern const char *const SIO_INTERIORS[], *const SIO_COMBINE_MODES[], *const SIO_STUMP_MODES[];
extern const char *const SIO_INITIALISE_MODES[], *const SIO_LEVEL_MODES[], *const SIO_SPACES[],
                                                                               *const SIO_COVERINGS[];
extern const char *const SIO_SHAPE_KINDS[], *const SIO_JOINT_AXES[];

// The index of a checked name among its key's choices, or 0 for NULL.
uint32_t sio_choice_index(const char *key, const char *name);

// Splits the next line off decoded text, and returns it without its comment and with ASCII spaces and signs.
char *sio_take_line(char **text);

// These three read a file that a config names into `memory`, and point their last argument at the result.
// The caller names the file in the error message.
sunder_result sio_read_stencil(sunder_context *context, pool *memory, const char *path,
                               sunder_stencil *stencil);
sunder_result sio_read_density_map(sunder_context *context, pool *memory, const char *path,
                                   const sunder_plan *plan, sunder_fracture_desc *desc);
sunder_result sio_read_sites(sunder_context *context, pool *memory, const char *path,
                             sunder_fracture_desc *desc);

static inline double get_number(const json_t *object, const char *key, double fallback)
{
    return json_object_get(object, key) ? json_number_value(json_object_get(object, key)) : fallback;
}

static inline const char *get_name(const json_t *object, const char *key, const char *fallback)
{
    return json_object_get(object, key) ? get_string(object, key) : fallback;
}

static inline bool get_boolean(const json_t *object, const char *key, bool fallback)
{
    return json_object_get(object, key) ? json_is_true(json_object_get(object, key)) : fallback;
}

// The index of the checked member `key` among that key's choices, or 0 if it is missing.
static inline uint32_t get_choice(const json_t *object, const char *key)
{
    return sio_choice_index(key, get_name(object, key, NULL));
}

// Copies a number or a list of numbers to `target`, which is left alone if the key is missing.
static inline void get_floats(const json_t *object, const char *key, float *target)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        *target = (float)json_number_value(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        target[i] = (float)json_number_value(json_array_get(value, i));
}

// Three numbers of a list, from index `first`. Missing ones are 0.
static inline sunder_dvec3 vector_at(const json_t *list, size_t first)
{
    return (sunder_dvec3){json_number_value(json_array_get(list, first)),
                          json_number_value(json_array_get(list, first + 1)),
                          json_number_value(json_array_get(list, first + 2))};
}

// The member `key` as a vector, or zero if it is missing.
static inline dvec3 get_vector(const json_t *object, const char *key)
{
    return vector_at(json_object_get(object, key), 0);
}

// Rotates about X, then Y, then Z.
static inline sunder_quat quat_from_euler_degrees(sunder_dvec3 degrees)
{
    double cx = cos(degrees.x * DEGREE / 2), cy = cos(degrees.y * DEGREE / 2),
           cz = cos(degrees.z * DEGREE / 2);
    double sx = sin(degrees.x * DEGREE / 2), sy = sin(degrees.y * DEGREE / 2),
           sz = sin(degrees.z * DEGREE / 2);
    return (sunder_quat){(float)(sx * cy * cz - cx * sy * sz), (float)(cx * sy * cz + sx * cy * sz),
                         (float)(cx * cy * sz - sx * sy * cz), (float)(cx * cy * cz + sx * sy * sz)};
}

// Item `index` of a list of names, or NULL. A single name counts as a list of one.
static inline const char *name_at(const json_t *names, size_t index)
{
    return json_string_value(json_is_array(names) ? json_array_get(names, index) : index == 0 ? names : NULL);
}
