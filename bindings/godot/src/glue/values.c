// Loads Godot's interface, and makes and reads temporary values.
#include "glue/godot.h"

#include <stdarg.h>
#include <stdio.h>

struct gd_interface gd;

static GDExtensionVariantGetInternalPtrFunc payload_getters[GD_TYPE(VARIANT_MAX)];
static GDExtensionVariantFromTypeConstructorFunc boxers[GD_TYPE(VARIANT_MAX)];

bool gd_load_interface(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library)
{
    bool has_all = true;
#define GD_LOAD(type, name) \
    has_all &= (gd.name = (GDExtensionInterface##type)(void (*)(void))find(#name)) != NULL;
    GD_FUNCTIONS(GD_LOAD)
    gd.library = library;
    for (gd_type type = GD_TYPE(BOOL); has_all && type < GD_TYPE(VARIANT_MAX); type++) {
        payload_getters[type] = gd.variant_get_ptr_internal_getter(type);
        boxers[type] = gd.get_variant_from_type_constructor(type);
    }
    return has_all;
}

// A value, and then any scratch memory.
struct gd_temporary {
    struct gd_temporary *previous;
    gd_value value;
};

static _Thread_local gd_scope newest;

gd_scope gd_begin(void)
{
    return newest;
}

void gd_end(gd_scope scope)
{
    while (newest != scope) {
        gd_scope last = newest;
        newest = last->previous;
        gd.variant_destroy(&last->value);
        free(last);
    }
}

void *gd_scratch(size_t count, size_t size)
{
    gd_scope added = check_allocation(calloc(1, sizeof *added + count * size));
    added->previous = newest;
    newest = added;
    return added + 1;
}

gd_value *gd_nil(void)
{
    gd_scratch(0, 0);
    return &newest->value;
}

void gd_keep(gd_value *field, const gd_value *value)
{
    gd_value old = *field, copy = {0};
    if (value)
        gd.variant_new_copy(&copy, value);
    *field = copy;
    gd.variant_destroy(&old);
}

static gd_value *construct(gd_type type, const gd_value *from)
{
    gd_value *value = gd_nil();
    gd.variant_construct(type, value, (const void *[]){from}, from != NULL, &(GDExtensionCallError){0});
    return value;
}

gd_value *gd_empty(gd_type type)
{
    return construct(type, NULL);
}

gd_value *gd_convert(gd_type type, const gd_value *value)
{
    gd_value *converted = construct(type, value);
    return gd_type_of(converted) == type ? converted : gd_empty(type);
}

gd_value *gd_box(gd_type type, const void *payload)
{
    gd_value *value = gd_nil();
    boxers[type](value, (void *)payload);
    return value;
}

gd_value *gd_bool(bool value)
{
    return gd_box(GD_TYPE(BOOL), &value);
}

gd_value *gd_int(int64_t value)
{
    return gd_box(GD_TYPE(INT), &value);
}

gd_value *gd_float(double value)
{
    return gd_box(GD_TYPE(FLOAT), &value);
}

gd_value *gd_vector(dvec3 value)
{
    sunder_vec3 rounded = to_vec3(value);
    return gd_box(GD_TYPE(VECTOR3), &rounded);
}

gd_value *gd_string(const char *text)
{
    gd_value *value = gd_empty(GD_TYPE(STRING));
    gd.string_new_with_utf8_chars(gd_payload(value), text ? text : "");
    return value;
}

gd_value *gd_name(const char *text)
{
    return construct(GD_TYPE(STRING_NAME), gd_string(text));
}

gd_value *gd_path(const char *text)
{
    return construct(GD_TYPE(NODE_PATH), gd_string(text));
}

gd_value *gd_from_object(gd_object *object)
{
    return object ? gd_box(GD_TYPE(OBJECT), &object) : gd_nil();
}

const char *gd_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = SCRATCH(char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

gd_type gd_type_of(const gd_value *value)
{
    return gd.variant_get_type(value);
}

void *gd_payload(const gd_value *value)
{
    return payload_getters[gd_type_of(value)]((gd_value *)value);
}

int64_t gd_to_int(const gd_value *value)
{
    gd_type type = gd_type_of(value);
    return type == GD_TYPE(BOOL)                          ? *(bool *)gd_payload(value)
           : type == GD_TYPE(INT) || type == GD_TYPE(RID) ? *(int64_t *)gd_payload(value)
                                                          : 0;
}

double gd_to_float(const gd_value *value)
{
    return gd_type_of(value) == GD_TYPE(FLOAT) ? *(double *)gd_payload(value) : (double)gd_to_int(value);
}

dvec3 gd_to_vector(const gd_value *value)
{
    return gd_type_of(value) == GD_TYPE(VECTOR3) ? to_dvec3(*(sunder_vec3 *)gd_payload(value)) : splat(0);
}

const char *gd_to_text(const gd_value *value)
{
    void *string = gd_payload(gd_empty(GD_TYPE(STRING)));
    gd.variant_stringify(value, string);
    GDExtensionInt size = gd.string_to_utf8_chars(string, NULL, 0);
    char *text = SCRATCH(char, (size_t)size + 1);
    gd.string_to_utf8_chars(string, text, size);
    return text;
}

gd_object *gd_to_object(const gd_value *value)
{
    return gd_find(gd.variant_get_object_instance_id(value));
}

void *gd_map_get(const gd_value *map, uint64_t key)
{
    if (gd_type_of(map) != GD_TYPE(DICTIONARY))
        return NULL;
    gd_value boxed;
    boxers[GD_TYPE(INT)](&boxed, &key);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return Dictionary_has(map, &boxed) ? (void *)(intptr_t)gd_to_int(gd_entry(map, &boxed)) : NULL;
}

void gd_map_set(gd_value *map, uint64_t key, void *pointer)
{
    if (gd_type_of(map) != GD_TYPE(DICTIONARY))
        gd_keep(map, gd_empty(GD_TYPE(DICTIONARY)));
    gd_value boxed;
    boxers[GD_TYPE(INT)](&boxed, &key);
    if (pointer)
        boxers[GD_TYPE(INT)](gd_entry(map, &boxed), &(int64_t){(intptr_t)pointer});
    else
        Dictionary_erase(map, &boxed);
}
