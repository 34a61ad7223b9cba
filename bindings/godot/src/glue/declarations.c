// Reads the declarations in the class tables, which are written as in GDScript.
#include "glue/classes.h"

static const char *substring(const char *start, const char *end)
{
    return gd_format("%.*s", (int)(end - start), start);
}

static void set_type(gd_parameter *parameter, const char *name)
{
    parameter->type_name = parameter->class_name = name;
    parameter->type = GD_TYPE(OBJECT);
    if (strncmp(name, "Array[", 6) == 0) {
        parameter->type = GD_TYPE(ARRAY);
        parameter->class_name = substring(name + 6, strchr(name, ']'));
        return;
    }
    for (gd_type type = GD_TYPE(NIL); type < GD_TYPE(VARIANT_MAX); type++) {
        if (strcmp(name, type ? Godot_type_string(type) : "void") == 0) {
            parameter->type = type;
            parameter->class_name = "";
        }
    }
}

gd_parameter gd_parse_parameter(const char *declaration)
{
    const char *colon = strstr(declaration, ": "), *equals = strstr(declaration, " = ");
    gd_parameter parameter = {declaration, "", "", equals ? equals + 3 : NULL, GD_TYPE(NIL)};
    if (colon) {
        parameter.name = substring(declaration, colon);
        set_type(&parameter, equals ? substring(colon + 2, equals) : colon + 2);
    }
    return parameter;
}

gd_signature gd_parse_signature(const char *declaration)
{
    gd_signature signature = {.result.name = "", .is_static = strncmp(declaration, "static ", 7) == 0};
    const char *start = strchr(declaration, '(') + 1, *arrow = strstr(declaration, " -> ");
    signature.name = substring(declaration + (signature.is_static ? 7 : 0), start - 1);
    int depth = 1;
    for (const char *next = start; depth > 0; next++) {
        depth += (*next == '(') - (*next == ')');
        if (next > start && (depth == 0 || (depth == 1 && *next == ','))) {
            signature.parameters[signature.count++] = gd_parse_parameter(substring(start, next));
            start = next + 2;
        }
    }
    set_type(&signature.result, arrow ? arrow + 4 : "void");
    return signature;
}

gd_value *gd_default_value(const gd_parameter *parameter)
{
    if (parameter->type == GD_TYPE(OBJECT))
        return gd_nil();
    if (parameter->default_text)
        return gd_convert(parameter->type, Godot_str_to_var(parameter->default_text));
    gd_value *value = gd_empty(parameter->type);
    if (parameter->type == GD_TYPE(ARRAY) && *parameter->class_name)
        gd.array_set_typed(gd_payload(value), GD_TYPE(OBJECT), gd_payload(gd_name(parameter->class_name)),
                           gd_nil());
    return value;
}

GDExtensionPropertyInfo gd_describe_parameter(const gd_parameter *parameter)
{
    bool is_object = parameter->type == GD_TYPE(OBJECT), is_typed = !is_object && *parameter->class_name;
    return (GDExtensionPropertyInfo){parameter->type,
                                     gd_payload(gd_name(parameter->name)),
                                     gd_payload(gd_name(is_object ? parameter->class_name : "")),
                                     is_typed ? Godot_PROPERTY_HINT_ARRAY_TYPE : Godot_PROPERTY_HINT_NONE,
                                     gd_payload(gd_string(is_typed ? parameter->class_name : "")),
                                     Godot_PROPERTY_USAGE_DEFAULT};
}
