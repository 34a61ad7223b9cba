// Godot's values in C.
//
// A `gd_value` is a Variant. Every value, text and reference-counted object that a function returns is
// temporary: it lasts until the enclosing scope ends, and each call from Godot is a scope. gd_keep() copies a
// value to a field that outlives it.
#pragma once

#include "math/macros.h"

#include <gdextension_interface.h>
#include <sunder/types.h>

// The functions of Godot's C interface that the addon uses.
#define GD_FUNCTIONS(X)                                                                                \
    X(ArrayOperatorIndex, array_operator_index)                                                        \
    X(ArraySetTyped, array_set_typed)                                                                  \
    X(CallableCustomCreate2, callable_custom_create2)                                                  \
    X(ClassdbConstructObject2, classdb_construct_object2)                                              \
    X(ClassdbGetMethodBind, classdb_get_method_bind)                                                   \
    X(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)                               \
    X(ClassdbRegisterExtensionClassIntegerConstant, classdb_register_extension_class_integer_constant) \
    X(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)                    \
    X(ClassdbRegisterExtensionClassProperty, classdb_register_extension_class_property)                \
    X(ClassdbRegisterExtensionClassPropertyGroup, classdb_register_extension_class_property_group)     \
    X(ClassdbRegisterExtensionClassSignal, classdb_register_extension_class_signal)                    \
    X(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)                             \
    X(DictionaryOperatorIndex, dictionary_operator_index)                                              \
    X(EditorAddPlugin, editor_add_plugin)                                                              \
    X(EditorRemovePlugin, editor_remove_plugin)                                                        \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                                \
    X(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                                   \
    X(GetVariantToTypeConstructor, get_variant_to_type_constructor)                                    \
    X(GlobalGetSingleton, global_get_singleton)                                                        \
    X(ObjectDestroy, object_destroy)                                                                   \
    X(ObjectGetInstanceBinding, object_get_instance_binding)                                           \
    X(ObjectGetInstanceFromId, object_get_instance_from_id)                                            \
    X(ObjectGetInstanceId, object_get_instance_id)                                                     \
    X(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                             \
    X(ObjectSetInstance, object_set_instance)                                                          \
    X(ObjectSetInstanceBinding, object_set_instance_binding)                                           \
    X(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                                  \
    X(PackedColorArrayOperatorIndex, packed_color_array_operator_index)                                \
    X(PackedFloat32ArrayOperatorIndex, packed_float32_array_operator_index)                            \
    X(PackedInt32ArrayOperatorIndex, packed_int32_array_operator_index)                                \
    X(PackedVector2ArrayOperatorIndex, packed_vector2_array_operator_index)                            \
    X(PackedVector3ArrayOperatorIndex, packed_vector3_array_operator_index)                            \
    X(PrintError, print_error)                                                                         \
    X(PrintWarning, print_warning)                                                                     \
    X(RefSetObject, ref_set_object)                                                                    \
    X(RegisterMainLoopCallbacks, register_main_loop_callbacks)                                         \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                              \
    X(StringToUtf8Chars, string_to_utf8_chars)                                                         \
    X(VariantCall, variant_call)                                                                       \
    X(VariantCanConvertStrict, variant_can_convert_strict)                                             \
    X(VariantConstruct, variant_construct)                                                             \
    X(VariantDestroy, variant_destroy)                                                                 \
    X(VariantGetObjectInstanceId, variant_get_object_instance_id)                                      \
    X(VariantGetPtrBuiltinMethod, variant_get_ptr_builtin_method)                                      \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                             \
    X(VariantGetPtrUtilityFunction, variant_get_ptr_utility_function)                                  \
    X(VariantGetType, variant_get_type)                                                                \
    X(VariantNewCopy, variant_new_copy)                                                                \
    X(VariantStringify, variant_stringify)                                                             \
    X(WorkerThreadPoolAddNativeGroupTask, worker_thread_pool_add_native_group_task)                    \
    X(WorkerThreadPoolAddNativeTask, worker_thread_pool_add_native_task)

#define GD_FIELD(type, name) GDExtensionInterface##type name;

extern struct gd_interface {
    GD_FUNCTIONS(GD_FIELD)
    GDExtensionClassLibraryPtr library;
} gd;

// Fills in `gd`. Returns false if this Godot lacks a function.
bool gd_load_interface(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);

#ifdef _WIN32
#define GD_EXPORT __declspec(dllexport)
#else
#define GD_EXPORT __attribute__((visibility("default")))
#endif

#define GD_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
typedef GDExtensionVariantType gd_type;

typedef struct gd_object gd_object;
typedef uint64_t gd_rid;

// All zeros is null.
typedef struct gd_value {
    uint64_t words[3];
} gd_value;

typedef struct gd_vector2 {
    float x, y;
} gd_vector2;

typedef struct gd_color {
    float r, g, b, a;
} gd_color;

typedef struct gd_aabb {
    sunder_vec3 position, size;
} gd_aabb;

typedef struct gd_transform {
    sunder_vec3 rows[3], origin;
} gd_transform;

// Scopes. Ending one frees the temporaries that were made since it began.

typedef struct gd_temporary *gd_scope;
gd_scope gd_begin(void);
void gd_end(gd_scope scope);

// Zeroed memory that lasts for the scope.
void *gd_scratch(size_t count, size_t size);
#define SCRATCH(type, count) ((type *)gd_scratch(count, sizeof(type)))

// Makes a field hold a copy of a value. With NULL, it lets go of what it held.
void gd_keep(gd_value *field, const gd_value *value);

// Making values.

gd_value *gd_nil(void);
gd_value *gd_empty(gd_type type);
gd_value *gd_box(gd_type type, const void *payload);
gd_value *gd_convert(gd_type type, const gd_value *value);
gd_value *gd_bool(bool value);
gd_value *gd_int(int64_t value);
gd_value *gd_float(double value);
gd_value *gd_vector(sunder_dvec3 value);
gd_value *gd_string(const char *text);
gd_value *gd_name(const char *text);
gd_value *gd_path(const char *text);
gd_value *gd_from_object(gd_object *object);
const char *gd_format(const char *format, ...) PRINTF_LIKE(1);

// Reading values. A value of another type gives zero.

gd_type gd_type_of(const gd_value *value);
// What a value holds, in the form that pointer calls take.
void *gd_payload(const gd_value *value);
int64_t gd_to_int(const gd_value *value);
double gd_to_float(const gd_value *value);
sunder_dvec3 gd_to_vector(const gd_value *value);
// Any value as UTF-8.
const char *gd_to_text(const gd_value *value);
// NULL if the object has been freed.
gd_object *gd_to_object(const gd_value *value);

// Containers. The packed arrays are those of bytes, 32-bit numbers, 2D and 3D vectors, and colours.

gd_value *gd_array(size_t count, const gd_value *const *items);
#define GD_LIST(...) COUNT_OF(((const gd_value *[]){__VA_ARGS__})), ((const gd_value *[]){__VA_ARGS__})
gd_value *gd_item(const gd_value *array, int64_t index);
// A dictionary's value for a key. It is added, as null, if it was missing.
gd_value *gd_entry(const gd_value *dictionary, const gd_value *key);
#define GD_AT(dictionary, key) gd_entry(dictionary, gd_string(key))
// A packed array of `count` elements, which are copied from `items` unless that is NULL.
gd_value *gd_packed(gd_type type, size_t count, const void *items);
// The number of elements in a packed array or an array.
uint32_t gd_count(const gd_value *array);
// A packed array's elements; NULL if it has none.
void *gd_data(const gd_value *packed);

// A dictionary from integers to pointers, which makes no temporaries once it exists. Null is an empty one.
void *gd_map_get(const gd_value *map, uint64_t key);
// A NULL pointer erases the key.
void gd_map_set(gd_value *map, uint64_t key, void *pointer);

// Objects.

// A node must be added to a tree, or destroyed. A reference-counted object is temporary.
gd_object *gd_new(const char *class_name);
// Makes a temporary of the reference that a pointer call has returned.
gd_object *gd_adopt(gd_object *object);
// Whether an object, which may be NULL, is of a class or inherits it.
bool gd_is(gd_object *object, const char *class_name);
// An object's id, or 0 for NULL; and the object of an id, or NULL once it is freed.
uint64_t gd_id(gd_object *object);
gd_object *gd_find(uint64_t id);
// Calls a method by its name.
gd_value *gd_call(const gd_value *self, const char *method, size_t count, const gd_value *const *arguments);
// A callable that lasts as long as `owner`, and runs in a scope.
typedef void gd_callback(gd_object *owner, const gd_value *const *arguments);
gd_value *gd_callable(gd_object *owner, gd_callback *callback);

// Prints an error or a warning, with the node's path if there is a node.
void gd_error(gd_object *node, const char *message);
void gd_warn(gd_object *node, const char *message);
