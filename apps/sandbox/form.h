// Widgets for the keys of a config. Each shows `fallback` while its key is missing, and returns whether it
// changed the config. A right click takes the key away again. `tip` may be NULL.
#ifndef SUNDER_APPS_SANDBOX_FORM_H
#define SUNDER_APPS_SANDBOX_FORM_H

#include "sandbox/editor.h"

typedef struct field {
    const char *key, *label, *tip;
} field;

// With the format "%.0f" it is a whole number. A range of a hundred times or more is logarithmic.
bool form_number(json_t *object, field about, double fallback, double low, double high, const char *format);
bool form_flag(json_t *object, field about, bool fallback);
bool form_numbers(json_t *object, field about, const double *fallback, int count, double step);
bool form_color(json_t *object, field about, const float *linear, int count);
bool form_text(json_t *object, field about);

// The first of `choices`, which end with NULL, is the default.
bool form_choice(json_t *object, field about, const char *const *choices);

// A number with no more digits than a person would type.
json_t *tidy_number(double value);

double number_or(const json_t *object, const char *key, double fallback);

// For a key that has one name or a list of them. It is left out when there are none.
bool has_name(const json_t *object, const char *key, const char *name);
void set_name(json_t *object, const char *key, const char *name, bool is_listed);

// The list under a key, which is made if need be.
json_t *list_in(json_t *object, const char *key);

// Takes the key away with the last item.
void remove_item(json_t *object, const char *key, size_t index);

#endif
