// Registers classes, creates their instances, and stores their properties.
#include "glue/classes.h"

typedef struct stored_property {
    gd_type type;
    gd_value initial;
} stored_property;

typedef struct registered_class {
    const gd_class *type;
    LIST(stored_property) properties;
} registered_class;

static LIST(registered_class *) classes;

// The size of a property's field, or 0 if that is a gd_value.
static size_t plain_size(gd_type type)
{
    return type == GD_TYPE(BOOL)                                                        ? sizeof(bool)
           : type == GD_TYPE(INT) || type == GD_TYPE(FLOAT) || type == GD_TYPE(VECTOR2) ? 8
           : type == GD_TYPE(VECTOR3)                                                   ? sizeof(sunder_vec3)
           : type == GD_TYPE(COLOR)                                                     ? sizeof(gd_color)
                                                                                        : 0;
}

static registered_class *find_class(const gd_class *type)
{
    uint32_t i = 0;
    while (classes.items[i]->type != type)
        i++;
    return classes.items[i];
}

static gd_type property_type(const gd_instance *instance, const gd_property *property)
{
    return find_class(instance->type)->properties.items[property - instance->type->properties].type;
}

static void store(gd_instance *instance, const gd_property *property, gd_type type, const gd_value *value)
{
    void *field = (char *)instance + property->offset;
    if (plain_size(type))
        memcpy(field, gd_payload(value), plain_size(type));
    else if (type == GD_TYPE(ARRAY) && gd_type_of(field) == type) {
        // The array keeps its element type, and an undo's copy of the old one stays as it was.
        gd_value *copy = Array_duplicate(field, false);
        Array_assign(copy, value);
        gd_keep(field, copy);
    } else
        gd_keep(field, type > GD_TYPE(CALLABLE) ? gd_call(value, "duplicate", 0, NULL) : value);
}

gd_value *gd_get_property(const gd_instance *instance, const gd_property *property)
{
    gd_type type = property_type(instance, property);
    void *field = (char *)instance + property->offset;
    return plain_size(type) ? gd_box(type, field) : type ? field : gd_nil();
}

const gd_value *gd_property_default(const gd_instance *instance, const gd_property *property)
{
    return &find_class(instance->type)->properties.items[property - instance->type->properties].initial;
}

void gd_set_property(gd_instance *instance, const gd_property *property, const gd_value *value)
{
    store(instance, property, property_type(instance, property), value);
    if (instance->type->changed)
        instance->type->changed(instance, property);
    if (strcmp(instance->type->parent, "Resource") == 0)
        Resource_emit_changed(instance->object);
}

static GDExtensionObjectPtr create_instance(void *data, GDExtensionBool notifies)
{
    static const GDExtensionInstanceBindingCallbacks NO_CALLBACKS = {0};
    const registered_class *registered = data;
    const gd_class *type = registered->type;
    gd_scope scope = gd_begin();
    gd_instance *instance = check_allocation(calloc(1, type->size));
    *instance = (gd_instance){gd.classdb_construct_object2(gd_payload(gd_name(type->parent))), type};
    for (uint32_t i = 0; i < registered->properties.count; i++)
        if (registered->properties.items[i].type)
            store(instance, &type->properties[i], registered->properties.items[i].type,
                  &registered->properties.items[i].initial);
    gd.object_set_instance(instance->object, gd_payload(gd_name(type->name)), instance);
    gd.object_set_instance_binding(instance->object, gd.library, instance, &NO_CALLBACKS);
    if (notifies)
        Object_notification(instance->object, Object_NOTIFICATION_POSTINITIALIZE, false);
    gd_end(scope);
    return instance->object;
}

static void free_instance(void *data, GDExtensionClassInstancePtr instance)
{
    const registered_class *registered = data;
    gd_scope scope = gd_begin();
    if (registered->type->destroy)
        registered->type->destroy(instance);
    for (uint32_t i = 0; i < registered->properties.count; i++)
        if (registered->properties.items[i].type && !plain_size(registered->properties.items[i].type))
            gd_keep((gd_value *)((char *)instance + registered->type->properties[i].offset), NULL);
    gd_end(scope);
    free(instance);
}

static void notify(GDExtensionClassInstancePtr instance, int32_t what, GDExtensionBool reversed)
{
    (void)reversed;
    gd_scope scope = gd_begin();
    ((gd_instance *)instance)->type->notify(instance, what);
    gd_end(scope);
}

static GDExtensionBool offer_suggestions(GDExtensionClassInstancePtr instance, GDExtensionPropertyInfo *info)
{
    gd_scope scope = gd_begin();
    const char *names =
        ((gd_instance *)instance)
            ->type->suggestions(instance, gd_to_text(gd_box(GD_TYPE(STRING_NAME), info->name)));
    if (names && info->type == GD_TYPE(STRING)) {
        info->hint = Godot_PROPERTY_HINT_ENUM_SUGGESTION;
        gd_write_result(GD_TYPE(STRING), gd_string(names), info->hint_string);
    } else if (names) {
        info->hint = Godot_PROPERTY_HINT_TYPE_STRING;
        names = gd_format("%d/%d:%s", GD_TYPE(STRING), Godot_PROPERTY_HINT_ENUM_SUGGESTION, names);
        gd_write_result(GD_TYPE(STRING), gd_string(names), info->hint_string);
    }
    gd_end(scope);
    return names != NULL;
}

// The data of a virtual method is the address of its field in the class.
static void *find_virtual(void *data, GDExtensionConstStringNamePtr name, uint32_t hash)
{
    (void)hash;
    const gd_class *type = ((const registered_class *)data)->type;
    gd_scope scope = gd_begin();
    const char *text = gd_to_text(gd_box(GD_TYPE(STRING_NAME), name));
    const void *field = NULL;
    if (type->warning && strcmp(text, "_get_configuration_warnings") == 0)
        field = &type->warning;
    if (type->modify_skeleton && strcmp(text, "_process_modification_with_delta") == 0)
        field = &type->modify_skeleton;
    gd_end(scope);
    return (void *)field;
}

static void call_virtual(GDExtensionClassInstancePtr instance, GDExtensionConstStringNamePtr name,
                         void *field, const GDExtensionConstTypePtr *arguments, GDExtensionTypePtr result)
{
    (void)name, (void)arguments;
    const gd_class *type = ((gd_instance *)instance)->type;
    gd_scope scope = gd_begin();
    const char *warning = field == &type->warning ? type->warning(instance) : NULL;
    if (warning)
        gd_write_result(GD_TYPE(PACKED_STRING_ARRAY),
                        gd_convert(GD_TYPE(PACKED_STRING_ARRAY), gd_array(GD_LIST(gd_string(warning)))),
                        result);
    if (field == &type->modify_skeleton)
        type->modify_skeleton(instance);
    gd_end(scope);
}

static void register_property(registered_class *registered, const gd_property *property)
{
    const gd_class *type = registered->type;
    void *class_name = gd_payload(gd_name(type->name));
    gd_parameter parameter = gd_parse_parameter(property->declaration);
    APPEND(registered->properties, (stored_property){.type = parameter.type});
    if (!parameter.type) {
        gd.classdb_register_extension_class_property_group(
            gd.library, class_name, gd_payload(gd_string(parameter.name)), gd_payload(gd_string("")));
        return;
    }
    gd_keep(&registered->properties.items[registered->properties.count - 1].initial,
            gd_default_value(&parameter));
    const char *getter = gd_format("get_%s", parameter.name), *setter = gd_format("set_%s", parameter.name);
    gd_register_method(
        type, &(gd_method){.declaration = gd_format("%s() -> %s", getter, parameter.type_name)}, property);
    gd_register_method(
        type, &(gd_method){.declaration = gd_format("%s(value: %s)", setter, parameter.type_name)}, property);
    GDExtensionPropertyInfo info = gd_describe_parameter(&parameter);
    const char *hint_text = property->hint_text;
    info.hint = property->hint;
    if (*parameter.class_name) {
        bool is_array = parameter.type == GD_TYPE(ARRAY);
        info.hint = is_array ? Godot_PROPERTY_HINT_TYPE_STRING : Godot_PROPERTY_HINT_RESOURCE_TYPE;
        hint_text = is_array ? gd_format("%d/%d:%s", GD_TYPE(OBJECT), Godot_PROPERTY_HINT_RESOURCE_TYPE,
                                         parameter.class_name)
                             : parameter.class_name;
    }
    info.hint_string = gd_payload(gd_string(hint_text));
    info.usage = property->flags & PROPERTY_UNSAVED  ? Godot_PROPERTY_USAGE_EDITOR
                 : property->flags & PROPERTY_HIDDEN ? Godot_PROPERTY_USAGE_STORAGE
                                                     : Godot_PROPERTY_USAGE_DEFAULT;
    gd.classdb_register_extension_class_property(gd.library, class_name, &info, gd_payload(gd_name(setter)),
                                                 gd_payload(gd_name(getter)));
}

void gd_register_class(const gd_class *type)
{
    registered_class *registered = NEW(registered_class, 1);
    registered->type = type;
    APPEND(classes, registered);
    void *name = gd_payload(gd_name(type->name));
    GDExtensionClassCreationInfo5 info = {.is_exposed = type->summary != NULL,
                                          .validate_property_func =
                                              type->suggestions ? offer_suggestions : NULL,
                                          .notification_func = type->notify ? notify : NULL,
                                          .create_instance_func = create_instance,
                                          .free_instance_func = free_instance,
                                          .get_virtual_call_data_func = find_virtual,
                                          .call_virtual_with_data_func = call_virtual,
                                          .class_userdata = registered};
    gd.classdb_register_extension_class5(gd.library, name, gd_payload(gd_name(type->parent)), &info);
    for (const gd_constant *next = type->constants; next && next->name; next++)
        gd.classdb_register_extension_class_integer_constant(
            gd.library, name, gd_payload(gd_name(next->enumeration)), gd_payload(gd_name(next->name)),
            next->value, false);
    for (const gd_property *next = type->properties; next && next->declaration; next++)
        register_property(registered, next);
    for (const gd_method *next = type->methods; next && next->declaration; next++)
        gd_register_method(type, next, NULL);
}

void *gd_instantiate(const gd_class *type)
{
    return gd_any_instance(create_instance(find_class(type), true));
}

void gd_unregister_class(const gd_class *type)
{
    registered_class *registered = find_class(type);
    gd.classdb_unregister_extension_class(gd.library, gd_payload(gd_name(type->name)));
    for (uint32_t i = 0; i < registered->properties.count; i++)
        gd_keep(&registered->properties.items[i].initial, NULL);
    REMOVE_WHERE(classes, i, classes.items[i] == registered);
    FREE_LIST(registered->properties);
    free(registered);
    if (classes.count)
        return;
    FREE_LIST(classes);
    gd_free_methods();
}

gd_instance *gd_any_instance(gd_object *object)
{
    return object ? gd.object_get_instance_binding(object, gd.library, NULL) : NULL;
}

void *gd_instance_of(gd_object *object, const gd_class *type)
{
    gd_instance *instance = gd_any_instance(object);
    return instance && instance->type == type ? instance : NULL;
}
