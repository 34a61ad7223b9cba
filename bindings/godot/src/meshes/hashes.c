// Hashes what goes into a bake, so that a stored one is used only while it is right.
#include "meshes/meshes.h"

#include "glue/classes.h"

// The hash of each mesh and texture, by its id. Reading one may mean waiting for the GPU.
static gd_value resource_hashes;

// FNV-1a.
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u;
    return hash;
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

static void forget_hash(gd_object *resource, const gd_value *const *arguments)
{
    (void)arguments;
    gd_map_set(&resource_hashes, gd_id(resource), NULL);
}

static uint64_t hash_contents(gd_object *resource)
{
    uint64_t hash = (uintptr_t)gd_map_get(&resource_hashes, gd_id(resource));
    if (hash)
        return hash;
    gd_scope scope = gd_begin();
    hash = 1;
    gd_object *image = gd_is(resource, "Texture2D") ? read_texture(resource, Image_FORMAT_RGBA8) : NULL;
    if (image)
        hash = hash_value(hash, Image_get_data(image));
    for (int64_t i = 0; gd_is(resource, "Mesh") && i < Mesh_get_surface_count(resource); i++)
        hash = hash_value(hash_value(hash, Mesh_surface_get_arrays(resource, i)),
                          Mesh_surface_get_blend_shape_arrays(resource, i));
    hash |= 1;
    gd_map_set(&resource_hashes, gd_id(resource),
               (void *)(uintptr_t)hash); // NOLINT(performance-no-int-to-ptr)
    Object_connect(resource, "changed", gd_callable(resource, forget_hash), Object_CONNECT_ONE_SHOT);
    gd_end(scope);
    return hash;
}

uint64_t hash_value(uint64_t hash, const gd_value *value)
{
    gd_object *object = gd_to_object(value);
    if (gd_any_instance(object))
        return hash_settings(hash, object);
    if (gd_type_of(value) == GD_TYPE(OBJECT) || gd_type_of(value) == GD_TYPE(NIL)) {
        uint64_t contents = gd_is(object, "Mesh") || gd_is(object, "Texture2D") ? hash_contents(object) : 0;
        return hash_bytes(hash, &contents, sizeof contents);
    }
    if (gd_type_of(value) == GD_TYPE(ARRAY)) {
        for (uint32_t i = 0; i < gd_count(value); i++)
            hash = hash_value(hash, gd_item(value, i));
        return hash_text(hash, "]");
    }
    // A scene file keeps about six digits of a number.
    if (gd_type_of(value) == GD_TYPE(FLOAT))
        return hash_bytes(hash, &(float){clamp_to_float(gd_to_float(value))}, sizeof(float));
    const gd_value *bytes = Godot_var_to_bytes(value);
    return hash_bytes(hash, gd_data(bytes), gd_count(bytes));
}

uint64_t hash_settings(uint64_t hash, gd_object *object)
{
    const gd_instance *instance = gd_any_instance(object);
    for (const gd_property *next = instance->type->properties; next->declaration; next++) {
        uint64_t name = hash_bytes(1, next->declaration, strcspn(next->declaration, ":"));
        uint64_t own = next->flags & PROPERTY_BAKED ? hash_value(name, gd_get_property(instance, next)) : 0;
        // A property that a later release adds must leave the keys of stored bakes as they are.
        if (own && own != hash_value(name, gd_property_default(instance, next)))
            hash += own;
    }
    return hash_text(hash, instance->type->name);
}

void forget_hashes(void)
{
    const gd_value *ids = gd_type_of(&resource_hashes) ? Dictionary_keys(&resource_hashes) : gd_nil();
    for (uint32_t i = 0; i < gd_count(ids); i++) {
        gd_object *resource = gd_find((uint64_t)gd_to_int(gd_item(ids, i)));
        if (resource)
            Object_disconnect(resource, "changed", gd_callable(resource, forget_hash));
    }
    gd_keep(&resource_hashes, NULL);
}
