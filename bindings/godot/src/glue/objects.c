// Creates, finds and calls Godot's objects, and reports errors.
#include "glue/godot.h"

gd_object *gd_new(const char *class_name)
{
    gd_object *object = gd.classdb_construct_object2(gd_payload(gd_name(class_name)));
    gd_from_object(object);
    Object_notification(object, Object_NOTIFICATION_POSTINITIALIZE, false);
    return object;
}

gd_object *gd_adopt(gd_object *object)
{
    if (object) {
        gd_from_object(object);
        RefCounted_unreference(object);
    }
    return object;
}

bool gd_is(gd_object *object, const char *class_name)
{
    return object && Object_is_class(object, class_name);
}

uint64_t gd_id(gd_object *object)
{
    return object ? gd.object_get_instance_id(object) : 0;
}

gd_object *gd_find(uint64_t id)
{
    return id ? gd.object_get_instance_from_id(id) : NULL;
}

gd_value *gd_call(const gd_value *self, const char *method, size_t count, const gd_value *const *arguments)
{
    gd_value *result = gd_nil();
    gd.variant_call((gd_value *)self, gd_payload(gd_name(method)), (const void *const *)arguments,
                    (GDExtensionInt)count, result, &(GDExtensionCallError){0});
    return result;
}

typedef struct bound_callback {
    gd_object *owner;
    gd_callback *callback;
} bound_callback;

static void run_callback(void *data, const GDExtensionConstVariantPtr *arguments, GDExtensionInt count,
                         GDExtensionVariantPtr result, GDExtensionCallError *error)
{
    (void)count, (void)result;
    const bound_callback *bound = data;
    gd_scope scope = gd_begin();
    bound->callback(bound->owner, (const gd_value *const *)arguments);
    gd_end(scope);
    error->error = GDEXTENSION_CALL_OK;
}

static GDExtensionBool are_same_callback(void *a, void *b)
{
    return memcmp(a, b, sizeof(bound_callback)) == 0;
}

static uint32_t hash_callback(void *data)
{
    return (uint32_t)((uintptr_t)((const bound_callback *)data)->owner >> 4);
}

gd_value *gd_callable(gd_object *owner, gd_callback *callback)
{
    bound_callback *bound = NEW(bound_callback, 1);
    *bound = (bound_callback){owner, callback};
    gd_value *callable = gd_empty(GD_TYPE(CALLABLE));
    gd.callable_custom_create2(
        gd_payload(callable),
        &(GDExtensionCallableCustomInfo2){bound, gd.library, gd_id(owner), run_callback, .free_func = free,
                                          .hash_func = hash_callback, .equal_func = are_same_callback});
    return callable;
}

static const char *about(gd_object *node, const char *message)
{
    return gd_format("%s: %s", node && Node_is_inside_tree(node) ? Node_get_path(node) : "Sunder", message);
}

void gd_error(gd_object *node, const char *message)
{
    gd.print_error(about(node, message), "Sunder", "", 0, false);
}

void gd_warn(gd_object *node, const char *message)
{
    gd.print_warning(about(node, message), "Sunder", "", 0, false);
}
