// Passes Godot's calls to the methods in the class tables, with checked arguments.
#include "glue/classes.h"

typedef struct bound_method {
    gd_method_body *body;
    const gd_property *property; // Of a getter or a setter.
    uint32_t count, required_count;
    gd_type types[MAX_PARAMETERS], result_type;
    gd_value defaults[MAX_PARAMETERS], class_names[MAX_PARAMETERS];
} bound_method;

static LIST(bound_method *) bound_methods;

static const gd_value *invoke(const bound_method *method, void *instance, const gd_value *const *arguments)
{
    if (method->body)
        return method->body(instance, arguments);
    if (!method->count)
        return gd_get_property(instance, method->property);
    gd_set_property(instance, method->property, arguments[0]);
    return NULL;
}

// NULL if the value cannot be of the parameter's type.
static const gd_value *coerce(const bound_method *method, uint32_t index, const gd_value *value)
{
    gd_type type = method->types[index];
    if (!gd.variant_can_convert_strict(gd_type_of(value), type))
        return NULL;
    if (type != GD_TYPE(OBJECT))
        return gd_type_of(value) == type ? value : gd_convert(type, value);
    gd_object *object = gd_to_object(value);
    return !object || gd_is(object, gd_to_text(&method->class_names[index])) ? gd_from_object(object) : NULL;
}

static void call_with_variants(void *data, GDExtensionClassInstancePtr instance,
                               const GDExtensionConstVariantPtr *given, GDExtensionInt count,
                               GDExtensionVariantPtr result, GDExtensionCallError *error)
{
    const bound_method *method = data;
    const gd_value *arguments[MAX_PARAMETERS];
    gd_scope scope = gd_begin();
    *error = (GDExtensionCallError){GDEXTENSION_CALL_OK, 0, 0};
    if (count < method->required_count)
        *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0,
                                        (int32_t)method->required_count};
    if (count > method->count)
        *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, (int32_t)method->count};
    for (uint32_t i = 0; i < method->count && !error->error; i++)
        if (!(arguments[i] = i < count ? coerce(method, i, given[i]) : &method->defaults[i]))
            *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, (int32_t)i,
                                            (int32_t)method->types[i]};
    const gd_value *value = error->error ? NULL : invoke(method, instance, arguments);
    // A typed script takes the result to be of the declared type.
    gd_keep(result, value || method->result_type == GD_TYPE(OBJECT) ? value : gd_empty(method->result_type));
    gd_end(scope);
}

void gd_write_result(gd_type type, const gd_value *value, void *result)
{
    gd_object *object = value ? gd_to_object(value) : NULL;
    if (type == GD_TYPE(OBJECT) && gd_is(object, "RefCounted")) {
        gd.ref_set_object(result, object);
    } else if (type == GD_TYPE(OBJECT)) {
        *(gd_object **)result = object;
    } else {
        if (gd.variant_get_ptr_destructor(type))
            gd.variant_get_ptr_destructor(type)(result);
        gd.get_variant_to_type_constructor(type)(result, value ? (gd_value *)value : gd_empty(type));
    }
}

static void call_with_pointers(void *data, GDExtensionClassInstancePtr instance,
                               const GDExtensionConstTypePtr *given, GDExtensionTypePtr result)
{
    const bound_method *method = data;
    const gd_value *arguments[MAX_PARAMETERS];
    gd_scope scope = gd_begin();
    for (uint32_t i = 0; i < method->count; i++)
        arguments[i] = method->types[i] != GD_TYPE(OBJECT) ? gd_box(method->types[i], given[i])
                       : given[i]                          ? gd_from_object(*(gd_object *const *)given[i])
                                                           : gd_nil();
    const gd_value *value = invoke(method, instance, arguments);
    if (method->result_type && result)
        gd_write_result(method->result_type, value, result);
    gd_end(scope);
}

void gd_register_method(const gd_class *type, const gd_method *method, const gd_property *property)
{
    gd_signature signature = gd_parse_signature(method->declaration);
    GDExtensionPropertyInfo parameters[MAX_PARAMETERS], result = gd_describe_parameter(&signature.result);
    void *class_name = gd_payload(gd_name(type->name)), *name = gd_payload(gd_name(signature.name));
    for (uint32_t i = 0; i < signature.count; i++)
        parameters[i] = gd_describe_parameter(&signature.parameters[i]);
    if (!method->body && !property) {
        gd.classdb_register_extension_class_signal(gd.library, class_name, name, parameters, signature.count);
        return;
    }
    bound_method *bound = NEW(bound_method, 1);
    *bound = (bound_method){method->body, property, signature.count, .result_type = result.type};
    APPEND(bound_methods, bound);
    GDExtensionVariantPtr defaults[MAX_PARAMETERS];
    for (uint32_t i = 0; i < signature.count; i++) {
        bound->types[i] = parameters[i].type;
        bound->required_count += !signature.parameters[i].default_text;
        gd_keep(&bound->class_names[i], gd_string(signature.parameters[i].class_name));
        if (signature.parameters[i].default_text)
            gd_keep(&bound->defaults[i], gd_default_value(&signature.parameters[i]));
        defaults[i] = &bound->defaults[i];
    }
    GDExtensionClassMethodInfo info = {
        name,
        bound,
        call_with_variants,
        call_with_pointers,
        GDEXTENSION_METHOD_FLAG_NORMAL | (signature.is_static ? GDEXTENSION_METHOD_FLAG_STATIC : 0),
        .has_return_value = result.type != GD_TYPE(NIL),
        .return_value_info = &result,
        .argument_count = signature.count,
        .arguments_info = parameters,
        .arguments_metadata = (GDExtensionClassMethodArgumentMetadata[MAX_PARAMETERS]){0},
        .default_argument_count = signature.count - bound->required_count,
        .default_arguments = defaults + bound->required_count};
    gd.classdb_register_extension_class_method(gd.library, class_name, &info);
}

void gd_free_methods(void)
{
    for (uint32_t i = 0; i < bound_methods.count; i++) {
        for (uint32_t k = 0; k < MAX_PARAMETERS; k++) {
            gd_keep(&bound_methods.items[i]->defaults[k], NULL);
            gd_keep(&bound_methods.items[i]->class_names[k], NULL);
        }
        free(bound_methods.items[i]);
    }
    FREE_LIST(bound_methods);
}
