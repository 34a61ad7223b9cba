// Mutates JSON with a dictionary of the seeds' keys and values.
#include "files/json_mutator.h"

#include "base/random.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

// The dictionary. Each entry is a list of a key, its value and the object that held them.
static json_t *members;

static void list_values(json_t *value, json_t *containers, json_t *found_members)
{
    const char *key;
    json_t *child;
    size_t i;
    if (json_is_object(value) || json_is_array(value))
        json_array_append(containers, value);
    json_object_foreach (value, key, child) {
        if (found_members)
            json_array_append_new(found_members, json_pack("[sOO]", key, child, value));
        list_values(child, containers, found_members);
    }
    json_array_foreach (value, i, child)
        list_values(child, containers, found_members);
}

void add_to_dictionary(const void *text, size_t size)
{
    json_t *root = json_loadb(text, size, 0, NULL);
    FUZZ_ASSERT(root);
    members = members ? members : json_array();
    list_values(root, NULL, members);
    json_decref(root);
}

void write_json_seed(const char *text)
{
    size_t size = strlen(text);
    char *copy = malloc(size);
    FUZZ_ASSERT(copy);
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    add_to_dictionary(copy, size);
    write_seed(copy, size);
    free(copy);
}

static size_t random_below(random_stream *random, size_t count)
{
    return count ? random_bits(random) % count : 0;
}

static json_t *random_item(random_stream *random, const json_t *list)
{
    return json_array_get(list, random_below(random, json_array_size(list)));
}

static const char *random_key(random_stream *random, json_t *object)
{
    void *at = json_object_iter(object);
    for (size_t skipped = random_below(random, json_object_size(object)); skipped > 0; skipped--)
        at = json_object_iter_next(object, at);
    return at ? json_object_iter_key(at) : "";
}

static json_t *changed_value(random_stream *random, const json_t *old)
{
    static const double EDGES[] = {-1,  0.5,  255,   256,   5120,  5123,   5125,       5126, 65536, 1e6,
                                   1e9, 1e30, -1e30, 1e-30, 1e300, 1e-300, 4294967295, 3e38, 16e6,  0};
    size_t kind = random_below(random, json_is_number(old) ? 8 : 16);
    if (kind < 3)
        return json_integer((json_int_t)random_below(random, 10));
    if (kind < 5)
        return json_real(EDGES[random_below(random, sizeof EDGES / sizeof *EDGES)]);
    if (kind < 7)
        return json_real(json_number_value(old) + (double)random_below(random, 9) - 4);
    if (kind == 8)
        return json_loads(
            (const char *[]){"null", "true", "false", "[]", "{}", "\"\""}[random_below(random, 6)],
            JSON_DECODE_ANY, NULL);
    const json_t *other = json_array_get(random_item(random, members), 1);
    for (int tries = 0; old && tries < 20 && json_typeof(other) != json_typeof(old); tries++)
        other = json_array_get(random_item(random, members), 1);
    return json_deep_copy(other);
}

static void change_list(random_stream *random, json_t *list)
{
    size_t at = random_below(random, json_array_size(list)), kind = random_below(random, 4);
    if (kind == 0)
        json_array_remove(list, at);
    else if (kind == 1)
        json_array_append_new(list, json_deep_copy(json_array_get(list, at)));
    else
        json_array_set_new(list, at, changed_value(random, json_array_get(list, at)));
}

// Deletes, adds or changes a member. A new one comes from an object with a key in common, if possible.
static void change_object(random_stream *random, json_t *object)
{
    const char *key = random_key(random, object);
    size_t kind = random_below(random, 6);
    if (kind == 0) {
        json_object_del(object, key);
    } else if (kind < 3) {
        const json_t *member = random_item(random, members);
        for (int tries = 0; tries < 200 && !json_object_get(json_array_get(member, 2), key); tries++)
            member = random_item(random, members);
        json_object_set_new(object, json_string_value(json_array_get(member, 0)),
                            json_deep_copy(json_array_get(member, 1)));
    } else {
        json_object_set_new(object, key, changed_value(random, json_object_get(object, key)));
    }
}

char *mutate_json_value(const void *text, size_t size, unsigned seed)
{
    random_stream random = {seed};
    json_t *root = json_loadb(text, size, 0, NULL), *containers = json_array();
    list_values(root, containers, NULL);
    json_t *chosen = random_item(&random, containers);
    if (chosen)
        (json_is_array(chosen) ? change_list : change_object)(&random, chosen);
    char *changed = root ? json_dumps(root, JSON_COMPACT) : NULL;
    json_decref(containers);
    json_decref(root);
    return changed;
}

size_t mutate_json(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    char *changed = seed % 8 ? mutate_json_value(data, size, seed) : NULL;
    size_t length = changed ? strlen(changed) : capacity;
    if (length < capacity)
        memcpy(data, changed, length + 1);
    free(changed);
    return length < capacity ? length : LLVMFuzzerMutate(data, size, capacity);
}
