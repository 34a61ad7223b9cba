// Declares the addon's classes to Godot from tables, which also hold their help.
#pragma once

#include "glue/godot.h"

// The start of every class's struct.
typedef struct gd_instance {
    gd_object *object;
    const struct gd_class *type;
} gd_instance;

enum {
    PROPERTY_BAKED = 1,   // A change makes another bake.
    PROPERTY_UNSAVED = 2, // Only the inspector has it.
    PROPERTY_HIDDEN = 4   // Only files have it.
};

// A property and its field. That is a bool, an int64_t, a double, a vector or a colour for those types, and a
// gd_value for any other.
typedef struct gd_property {
    // As GDScript declares it, such as "chunk_count: int = 50". Without a type it begins a group.
    const char *declaration;
    size_t offset;
    uint32_t flags, hint;
    const char *hint_text, *help;
} gd_property;

#define FIELD(type, name, rest) #name ": " rest, offsetof(type, name)
#define NO_HINT Godot_PROPERTY_HINT_NONE, ""
#define RANGE(text) Godot_PROPERTY_HINT_RANGE, text
#define CHOICES(text) Godot_PROPERTY_HINT_ENUM, text

// Gets arguments of the declared types, defaults included. Returns NULL for nothing.
typedef const gd_value *gd_method_body(void *instance, const gd_value *const *arguments);

// A method or a signal.
typedef struct gd_method {
    // As GDScript declares it, such as "get_depth(point: Vector3) -> float". It may begin with "static ".
    const char *declaration;
    gd_method_body *body; // NULL for a signal.
    const char *help;
} gd_method;

typedef struct gd_constant {
    const char *enumeration, *name;
    int64_t value;
    const char *help;
} gd_constant;

// Each table ends with a row of zeros. Any table or function may be NULL.
typedef struct gd_class {
    const char *name, *parent;
    size_t size;
    const char *summary, *description; // Without a summary, the class is hidden from users.
    const gd_property *properties;
    const gd_method *methods;
    const gd_constant *constants;
    void (*destroy)(void *instance); // Frees all but the properties. The object can no longer be called.
    void (*notify)(void *instance, int32_t what);
    void (*changed)(void *instance, const gd_property *property);
    const char *(*warning)(void *instance); // A node's configuration warning, or NULL.
    // The comma-separated names that the inspector offers for a text property, or NULL.
    const char *(*suggestions)(void *instance, const char *property);
    void (*modify_skeleton)(void *instance); // Of a SkeletonModifier3D.
} gd_class;

void gd_register_class(const gd_class *type);
void gd_unregister_class(const gd_class *type);

// Creates a node of a class, even a hidden one, and returns its struct.
void *gd_instantiate(const gd_class *type);

// An object's struct if the object, which may be NULL, is of this class; otherwise NULL.
void *gd_instance_of(gd_object *object, const gd_class *type);

// Like gd_instance_of(), for an object of any of the addon's classes.
gd_instance *gd_any_instance(gd_object *object);

gd_value *gd_get_property(const gd_instance *instance, const gd_property *property);
const gd_value *gd_property_default(const gd_instance *instance, const gd_property *property);
void gd_set_property(gd_instance *instance, const gd_property *property, const gd_value *value);

// The class's page of help, in Godot's XML.
const char *gd_class_help(const gd_class *type);

// declarations.c

// A name and a type. `class_name` is that of an object, or of an array's elements.
typedef struct gd_parameter {
    const char *name, *type_name, *class_name;
    const char *default_text; // Or NULL.
    gd_type type;
} gd_parameter;

#define MAX_PARAMETERS 6

typedef struct gd_signature {
    const char *name;
    gd_parameter parameters[MAX_PARAMETERS], result; // No result has the type name "void".
    uint32_t count;
    bool is_static;
} gd_signature;

// The texts in what these return are temporary.
gd_parameter gd_parse_parameter(const char *declaration);
gd_signature gd_parse_signature(const char *declaration);

// A parameter's default, or the empty value of its type.
gd_value *gd_default_value(const gd_parameter *parameter);

GDExtensionPropertyInfo gd_describe_parameter(const gd_parameter *parameter);

// methods.c

// Registers a method or a signal. With a `property`, the method is its getter or its setter.
void gd_register_method(const gd_class *type, const gd_method *method, const gd_property *property);
void gd_free_methods(void);

// Overwrites the result of a pointer call, which holds a value already.
void gd_write_result(gd_type type, const gd_value *value, void *result);
