// Writes a class's table as a page of Godot's built-in help.
#include "glue/classes.h"

static const char *escape(const char *text)
{
    return String_xml_escape(gd_string(text), true);
}

// The attributes that give a type.
static const char *type_attribute(const gd_parameter *parameter)
{
    bool is_typed_array = parameter->type == GD_TYPE(ARRAY) && *parameter->class_name;
    return gd_format("type=\"%s%s\"", is_typed_array ? parameter->class_name : parameter->type_name,
                     is_typed_array ? "[]" : "");
}

static const char *default_attribute(const char *text)
{
    return text ? gd_format(" default=\"%s\"", escape(text)) : "";
}

static const char *describe_methods(const gd_class *type, bool signals)
{
    const char *xml = "", *tag = signals ? "signal" : "method";
    for (const gd_method *method = type->methods; method && method->declaration; method++) {
        if (signals != !method->body)
            continue;
        gd_signature signature = gd_parse_signature(method->declaration);
        xml = gd_format("%s<%s name=\"%s\"%s>", xml, tag, signature.name,
                        signature.is_static ? " qualifiers=\"static\"" : "");
        if (!signals)
            xml = gd_format("%s<return %s/>", xml, type_attribute(&signature.result));
        for (uint32_t i = 0; i < signature.count; i++) {
            const gd_parameter *parameter = &signature.parameters[i];
            xml = gd_format("%s<param index=\"%u\" name=\"%s\" %s%s/>", xml, i, parameter->name,
                            type_attribute(parameter), default_attribute(parameter->default_text));
        }
        xml = gd_format("%s<description>%s</description></%s>", xml, escape(method->help), tag);
    }
    return xml;
}

static const char *describe_members(const gd_class *type)
{
    const char *xml = "";
    for (const gd_property *property = type->properties; property && property->declaration; property++) {
        gd_parameter member = gd_parse_parameter(property->declaration);
        if (member.type)
            xml = gd_format("%s<member name=\"%s\" %s setter=\"set_%s\" getter=\"get_%s\"%s>%s</member>", xml,
                            member.name, type_attribute(&member), member.name, member.name,
                            default_attribute(member.default_text), escape(property->help));
    }
    return xml;
}

const char *gd_class_help(const gd_class *type)
{
    const char *constants = "";
    for (const gd_constant *next = type->constants; next && next->name; next++)
        constants = gd_format("%s<constant name=\"%s\" value=\"%d\" enum=\"%s\">%s</constant>", constants,
                              next->name, (int)next->value, next->enumeration, escape(next->help));
    return gd_format("<?xml version=\"1.0\" encoding=\"UTF-8\" ?><class name=\"%s\" inherits=\"%s\">"
                     "<brief_description>%s</brief_description><description>%s</description>"
                     "<methods>%s</methods><members>%s</members><signals>%s</signals>"
                     "<constants>%s</constants></class>",
                     type->name, type->parent, escape(type->summary), escape(type->description),
                     describe_methods(type, false), describe_members(type), describe_methods(type, true),
                     constants);
}
