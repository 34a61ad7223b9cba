// The inside of a config: a JSON object that has been checked against the keys in keys.c.
#ifndef SUNDER_IO_CONFIG_CONFIG_H
#define SUNDER_IO_CONFIG_CONFIG_H

#include "gltf/model.h"
#include "math/box.h"

#define DEGREE (PI / 180)

struct sunder_config {
    json_t *root;
    pool plan_memory;
};

// Where a key may stand.
enum {
    IN_ROOT = 1,
    IN_MATERIAL = 2,
    IN_RULE = 4,
    IN_SCENE = 8,
    IN_MODEL = 16,
    IN_PLACEMENT = 32,
    IN_ACTION = 64,
    IN_ROLE = 128,
    IN_CHARACTER = 256,
    IN_BONE = 512,
    IN_LIMB = 1024,
    IN_NOTIFY = 2048,
    IN_AVOIDANCE = 4096,
    IN_SURFACE = 8192,
    IN_SNOW = 16384 // A surface config, whose keys a scene's surface has too.
};

typedef enum key_type {
    KEY_WHOLE,
    KEY_NUMBER,
    KEY_NUMBERS, // From `least` to `most` of them.
    KEY_BOXES,
    KEY_FLAG,
    KEY_NAME,
    KEY_NAMES,
    KEY_PATH,
    KEY_MATERIAL,
    KEY_MATERIALS,
    KEY_RULES,
    KEY_OTHER // Its reader checks it.
} key_type;

typedef struct config_key {
    const char *name;
    unsigned places;
    key_type type;
    double low, high; // Of each number.
    size_t least, most;
    const char *const *choices; // Of each name, ending in NULL; or NULL for any.
} config_key;

sunder_result sio_find_key(sunder_context *context, const char *name, unsigned place, const config_key **key);
sunder_result sio_check_object(sunder_context *context, json_t *root, json_t *object, unsigned place);

// A newer file's unknown keys are better explained by its version, so this goes first.
sunder_result sio_check_version(sunder_context *context, const json_t *root);
sunder_result sio_check_config(sunder_context *context, json_t *root);

// Reads a JSON object that may have comments and trailing commas, and makes the paths in it relative to it.
sunder_result sio_read_settings(sunder_context *context, const char *path, json_t **object);

// Likewise, but these leave the paths as they are. Text must be strict JSON.
sunder_result sio_read_json(sunder_context *context, pool *scratch, const char *path, json_t **object);
sunder_result sio_parse_settings(sunder_context *context, const char *text, json_t **object);

// Whether a key's value is a path.
bool sio_names_a_file(const char *name);

// Lays the checked keys of a surface config over both.
sunder_result sio_read_surface(sunder_context *context, const json_t *given, sunder_surface_desc *desc,
                               sunder_substance *substance);

// The keys that say where to cut, of which a config has at most one.
extern const char *const SIO_CUTTINGS[];

extern const char *const SIO_COMBINE_MODES[],
    *const SIO_STUMPS[], *const SIO_STARTS[], *const SIO_LEVEL_MODES[], *const SIO_LIMB_CHOICES[],
                                                                            *const SIO_SPACES[];

// The place of a checked name among its key's choices.
uint32_t sio_choice(const char *key, const char *name);

// Whether all of `text` is one number, with a decimal point whatever the locale.
bool sio_parse_number(const char *text, size_t size, double *number);

// Cuts the next line off plain text, and returns it in ASCII and without its comment.
char *sio_take_line(char **text);

sunder_result sio_read_stencil(sunder_context *context, pool *memory, const char *path,
                               sunder_stencil *stencil);
// Sets the desc's density, for the plan's meshes.
sunder_result sio_read_density_map(sunder_context *context, pool *memory, const char *path,
                                   const sunder_plan *plan, sunder_fracture_desc *desc);

sunder_result sio_read_sites(sunder_context *context, pool *memory, const char *path,
                             sunder_fracture_desc *desc);

static inline double number_or(const json_t *object, const char *key, double fallback)
{
    return json_object_get(object, key) ? json_number_value(json_object_get(object, key)) : fallback;
}

// Leaves the target alone if the key is missing.
static inline void set_floats(const json_t *object, const char *key, float *target)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        *target = (float)json_number_value(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        target[i] = (float)json_number_value(json_array_get(value, i));
}

static inline sunder_dvec3 point_at(const json_t *list, size_t first)
{
    return (sunder_dvec3){json_number_value(json_array_get(list, first)),
                          json_number_value(json_array_get(list, first + 1)),
                          json_number_value(json_array_get(list, first + 2))};
}

// The member `key` as a vector, or zero if it is missing.
static inline dvec3 vector_of(const json_t *object, const char *key)
{
    return point_at(json_object_get(object, key), 0);
}

// A name or a list of them, as a list.
static inline const char *name_at(const json_t *names, size_t index)
{
    return json_string_value(json_is_array(names) ? json_array_get(names, index) : index == 0 ? names : NULL);
}

#endif
