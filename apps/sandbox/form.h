// Widgets for the keys of a config. Each shows `fallback` while its key is missing, and returns whether it
// changed the config. A right click takes the key away again. `tip` may be NULL.
#pragma once

#include "sandbox/editor.h"

// With the format "%.0f" it is a whole number. A range of a hundred times or more is logarithmic.
bool form_number(json_t *object, const char *key, const char *label, const char *tip, double fallback,
                 double low, double high, const char *format);
bool form_flag(json_t *object, const char *key, const char *label, const char *tip, bool fallback);
bool form_numbers(json_t *object, const char *key, const char *label, const char *tip, const double *fallback,
                  int count, double step);
bool form_color(json_t *object, const char *key, const char *label, const char *tip, const float *linear,
                int count);
bool form_text(json_t *object, const char *key, const char *label, const char *tip);

// The first of `choices`, which end with NULL, is the default.
bool form_choice(json_t *object, const char *key, const char *label, const char *tip,
                 const char *const *choices);

// These return a JSON number, and an array of numbers, rounded to six digits.
json_t *json_short_number(double value);
json_t *json_short_numbers(const double *values, int count);

double json_number_or(const json_t *object, const char *key, double fallback);

// These two are for a key that holds one name or a list of names. The key is removed with its last name.
bool json_has_name(const json_t *object, const char *key, const char *name);
void json_set_name(json_t *object, const char *key, const char *name, bool is_listed);

// Returns the array under a key. It creates the array, or wraps a single value in one, if need be.
json_t *json_ensure_array(json_t *object, const char *key);

// Removes an item from the array under a key, and the key itself once the array is empty.
void json_remove_item(json_t *object, const char *key, size_t index);

// The index of the object with this "bone" in the array under a key, or the array's size if there is none.
size_t json_find_bone(const json_t *object, const char *key, const char *bone);
