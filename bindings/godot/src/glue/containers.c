// Godot's arrays, packed arrays and dictionaries.
#include "glue/godot.h"

gd_value *gd_array(size_t count, const gd_value *const *items)
{
    gd_value *array = gd_empty(GD_TYPE(ARRAY));
    for (size_t i = 0; i < count; i++)
        Array_append(array, items[i]);
    return array;
}

gd_value *gd_item(const gd_value *array, int64_t index)
{
    return gd.array_operator_index(gd_payload(array), index);
}

gd_value *gd_entry(const gd_value *dictionary, const gd_value *key)
{
    return gd.dictionary_operator_index(gd_payload(dictionary), key);
}

static size_t element_size(gd_type type)
{
    return type == GD_TYPE(PACKED_BYTE_ARRAY)      ? 1
           : type == GD_TYPE(PACKED_VECTOR2_ARRAY) ? sizeof(gd_vector2)
           : type == GD_TYPE(PACKED_VECTOR3_ARRAY) ? sizeof(sunder_vec3)
           : type == GD_TYPE(PACKED_COLOR_ARRAY)   ? sizeof(gd_color)
                                                   : 4;
}

gd_value *gd_packed(gd_type type, size_t count, const void *items)
{
    gd_value *packed = gd_empty(type);
    gd_call(packed, "resize", GD_LIST(gd_int((int64_t)count)));
    if (items && count)
        memcpy(gd_data(packed), items, count * element_size(type));
    return packed;
}

uint32_t gd_count(const gd_value *array)
{
    gd_type type = gd_type_of(array);
    return (uint32_t)(type == GD_TYPE(ARRAY)  ? Array_size(array)
                      : type > GD_TYPE(ARRAY) ? gd_to_int(gd_call(array, "size", 0, NULL))
                                              : 0);
}

void *gd_data(const gd_value *packed)
{
    switch (gd_count(packed) ? gd_type_of(packed) : GD_TYPE(NIL)) {
    case GD_TYPE(PACKED_BYTE_ARRAY):
        return gd.packed_byte_array_operator_index(gd_payload(packed), 0);
    case GD_TYPE(PACKED_INT32_ARRAY):
        return gd.packed_int32_array_operator_index(gd_payload(packed), 0);
    case GD_TYPE(PACKED_FLOAT32_ARRAY):
        return gd.packed_float32_array_operator_index(gd_payload(packed), 0);
    case GD_TYPE(PACKED_VECTOR2_ARRAY):
        return gd.packed_vector2_array_operator_index(gd_payload(packed), 0);
    case GD_TYPE(PACKED_VECTOR3_ARRAY):
        return gd.packed_vector3_array_operator_index(gd_payload(packed), 0);
    case GD_TYPE(PACKED_COLOR_ARRAY):
        return gd.packed_color_array_operator_index(gd_payload(packed), 0);
    default:
        return NULL;
    }
}
