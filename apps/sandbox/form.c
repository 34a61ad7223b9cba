#include "sandbox/form.h"

#define GAMMA 2.2f

json_t *tidy_number(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", isfinite(value) ? value : 0);
    return json_real(strtod(text, NULL));
}

double number_or(const json_t *object, const char *key, double fallback)
{
    return json_is_number(json_object_get(object, key)) ? json_number_value(json_object_get(object, key))
                                                        : fallback;
}

// Takes `value` over, which is NULL if the widget was not used.
static bool conclude(json_t *object, field about, json_t *value)
{
    if (about.tip)
        ui_tip(about.tip);
    return value ? json_object_set_new(object, about.key, value) == 0
                 : ui_right_clicked() && json_object_del(object, about.key) == 0;
}

bool form_number(json_t *object, field about, double fallback, double low, double high, const char *format)
{
    double value = number_or(object, about.key, fallback);
    if (!ui_slider(about.label, &value, low, high, format, low > 0 && high >= 100 * low))
        return conclude(object, about, NULL);
    return conclude(object, about,
                    strcmp(format, "%.0f") == 0 && fabs(value) < 1e15 ? json_integer(llround(value))
                                                                      : tidy_number(value));
}

bool form_flag(json_t *object, field about, bool fallback)
{
    bool value =
        json_object_get(object, about.key) ? json_is_true(json_object_get(object, about.key)) : fallback;
    return conclude(object, about, ui_flag(about.label, &value) ? json_boolean(value) : NULL);
}

static void read_list(const json_t *list, double *values, int count)
{
    for (size_t i = 0; i < (size_t)count && i < json_array_size(list); i++)
        values[i] = json_number_value(json_array_get(list, i));
}

static json_t *list_of(const double *values, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, tidy_number(values[i]));
    return list;
}

bool form_numbers(json_t *object, field about, const double *fallback, int count, double step)
{
    double values[3] = {0};
    if (fallback)
        memcpy(values, fallback, (size_t)count * sizeof *values);
    read_list(json_object_get(object, about.key), values, count);
    return conclude(object, about,
                    ui_numbers(about.label, values, count, step) ? list_of(values, count) : NULL);
}

bool form_color(json_t *object, field about, const float *linear, int count)
{
    double values[4] = {linear[0], linear[1], linear[2], count > 3 ? linear[3] : 1};
    float shown[3];
    read_list(json_object_get(object, about.key), values, count);
    for (int i = 0; i < 3; i++)
        shown[i] = powf((float)values[i], 1 / GAMMA);
    bool changed = ui_color(about.label, shown);
    for (int i = 0; i < 3; i++)
        values[i] = powf(shown[i], GAMMA);
    return conclude(object, about, changed ? list_of(values, count) : NULL);
}

bool form_text(json_t *object, field about)
{
    char text[128];
    snprintf(text, sizeof text, "%s", text_of(object, about.key));
    bool changed = ui_line_edit(about.label, text, sizeof text, false, false);
    if (changed && !*text)
        return json_object_del(object, about.key) == 0;
    return conclude(object, about, changed ? json_string(text) : NULL);
}

bool form_choice(json_t *object, field about, const char *const *choices)
{
    const char *now = *text_of(object, about.key) ? text_of(object, about.key) : choices[0], *picked = NULL;
    if (!ui_begin_combo(about.label, now))
        return conclude(object, about, NULL);
    for (; *choices; choices++)
        picked = ui_item(*choices, strcmp(*choices, now) == 0, UI_PLAIN) ? *choices : picked;
    ui_end_combo();
    return picked && json_object_set_new(object, about.key, json_string(picked)) == 0;
}

json_t *list_in(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (!json_is_array(value))
        json_object_set_new(object, key, value ? json_pack("[O]", value) : json_array());
    return json_object_get(object, key);
}

void remove_item(json_t *object, const char *key, size_t index)
{
    json_array_remove(list_in(object, key), index);
    if (!json_array_size(json_object_get(object, key)))
        json_object_del(object, key);
}

// That of the end, if it is not there.
static size_t index_of(const json_t *names, const char *name)
{
    size_t index = 0;
    while (name_at(names, index) && strcmp(name_at(names, index), name) != 0)
        index++;
    return index;
}

bool has_name(const json_t *object, const char *key, const char *name)
{
    return name_at(json_object_get(object, key), index_of(json_object_get(object, key), name)) != NULL;
}

void set_name(json_t *object, const char *key, const char *name, bool is_listed)
{
    if (is_listed == has_name(object, key, name))
        return;
    if (is_listed)
        json_array_append_new(list_in(object, key), json_string(name));
    else
        remove_item(object, key, index_of(json_object_get(object, key), name));
}
