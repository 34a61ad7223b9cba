// Widgets that edit the keys of a JSON config, and helpers for its lists.
#include "sandbox/form.h"

#define GAMMA 2.2f

json_t *json_short_number(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", isfinite(value) ? value : 0);
    return json_real(strtod(text, NULL));
}

double json_number_or(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : fallback;
}

// Shows the tooltip, and stores `value` unless it is NULL. A right click deletes the key.
static bool finish_widget(json_t *object, const char *key, const char *tip, json_t *value)
{
    if (tip)
        ui_tooltip(tip);
    return value ? json_object_set_new(object, key, value) == 0
                 : ui_right_clicked() && json_object_del(object, key) == 0;
}

bool form_number(json_t *object, const char *key, const char *label, const char *tip, double fallback,
                 double low, double high, const char *format)
{
    double value = json_number_or(object, key, fallback);
    if (!ui_slider(label, &value, low, high, format, low > 0 && high >= 100 * low))
        return finish_widget(object, key, tip, NULL);
    bool is_whole = strcmp(format, "%.0f") == 0 && fabs(value) < 1e15;
    return finish_widget(object, key, tip,
                         is_whole ? json_integer(llround(value)) : json_short_number(value));
}

bool form_flag(json_t *object, const char *key, const char *label, const char *tip, bool fallback)
{
    bool value = json_object_get(object, key) ? json_is_true(json_object_get(object, key)) : fallback;
    return finish_widget(object, key, tip, ui_labelled_checkbox(label, &value) ? json_boolean(value) : NULL);
}

static void read_list(const json_t *list, double *values, int count)
{
    for (size_t i = 0; i < (size_t)count && i < json_array_size(list); i++)
        values[i] = json_number_value(json_array_get(list, i));
}

json_t *json_short_numbers(const double *values, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_short_number(values[i]));
    return list;
}

bool form_numbers(json_t *object, const char *key, const char *label, const char *tip, const double *fallback,
                  int count, double step)
{
    double values[3] = {0};
    if (fallback)
        memcpy(values, fallback, (size_t)count * sizeof *values);
    read_list(json_object_get(object, key), values, count);
    bool changed = ui_numbers(label, values, count, step);
    return finish_widget(object, key, tip, changed ? json_short_numbers(values, count) : NULL);
}

bool form_color(json_t *object, const char *key, const char *label, const char *tip, const float *linear,
                int count)
{
    double values[4] = {linear[0], linear[1], linear[2], count > 3 ? linear[3] : 1};
    float srgb[3];
    read_list(json_object_get(object, key), values, count);
    for (int i = 0; i < 3; i++)
        srgb[i] = powf((float)values[i], 1 / GAMMA);
    bool changed = ui_color(label, srgb);
    for (int i = 0; i < 3; i++)
        values[i] = powf(srgb[i], GAMMA);
    return finish_widget(object, key, tip, changed ? json_short_numbers(values, count) : NULL);
}

bool form_text(json_t *object, const char *key, const char *label, const char *tip)
{
    char text[128];
    snprintf(text, sizeof text, "%s", json_text_at(object, key));
    bool changed = ui_line_edit(label, text, sizeof text, false, false);
    if (changed && !*text)
        return json_object_del(object, key) == 0;
    return finish_widget(object, key, tip, changed ? json_string(text) : NULL);
}

bool form_choice(json_t *object, const char *key, const char *label, const char *tip,
                 const char *const *choices)
{
    const char *now = *json_text_at(object, key) ? json_text_at(object, key) : choices[0], *picked = NULL;
    if (!ui_begin_combo(label, now))
        return finish_widget(object, key, tip, NULL);
    for (; *choices; choices++)
        picked = ui_selectable(*choices, strcmp(*choices, now) == 0, UI_PLAIN) ? *choices : picked;
    ui_end_combo();
    return picked && json_object_set_new(object, key, json_string(picked)) == 0;
}

json_t *json_ensure_array(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (!json_is_array(value))
        json_object_set_new(object, key, value ? json_pack("[O]", value) : json_array());
    return json_object_get(object, key);
}

void json_remove_item(json_t *object, const char *key, size_t index)
{
    json_array_remove(json_ensure_array(object, key), index);
    if (!json_array_size(json_object_get(object, key)))
        json_object_del(object, key);
}

bool json_has_name(const json_t *object, const char *key, const char *name)
{
    return json_name_at(json_object_get(object, key), json_find_name(json_object_get(object, key), name)) !=
           NULL;
}

void json_set_name(json_t *object, const char *key, const char *name, bool is_listed)
{
    if (is_listed == json_has_name(object, key, name))
        return;
    if (is_listed)
        json_array_append_new(json_ensure_array(object, key), json_string(name));
    else
        json_remove_item(object, key, json_find_name(json_object_get(object, key), name));
}

size_t json_find_bone(const json_t *object, const char *key, const char *bone)
{
    const json_t *list = json_object_get(object, key);
    size_t index = 0;
    while (index < json_array_size(list) &&
           strcmp(json_text_at(json_array_get(list, index), "bone"), bone) != 0)
        index++;
    return index;
}
