// Reads and writes the transforms of glTF nodes.
#include "gltf/scene.h"

affine sio_trs_to_affine(const node_trs *trs)
{
    const double *t = trs->values[0], *q = trs->values[1], *s = trs->values[2];
    double x = q[0], y = q[1], z = q[2], w = q[3], norm = x * x + y * y + z * z + w * w,
           k = norm > 0 ? 2 / norm : 0;
    return (affine){{scale((dvec3){1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)}, s[0]),
                     scale((dvec3){k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)}, s[1]),
                     scale((dvec3){k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}, s[2])},
                    {t[0], t[1], t[2]}};
}

// Leaves `values` as they are if the member is missing.
static bool read_numbers(const json_t *object, const char *key, double *values, size_t count)
{
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; array && i < count; i++) {
        if (!json_is_number(json_array_get(array, i)))
            return false;
        values[i] = json_number_value(json_array_get(array, i));
    }
    return true;
}

bool sio_read_trs(const json_t *node, node_trs *trs)
{
    *trs = TRS_IDENTITY;
    return read_numbers(node, "translation", trs->values[0], 3) &&
           read_numbers(node, "rotation", trs->values[1], 4) &&
           read_numbers(node, "scale", trs->values[2], 3);
}

bool sio_read_local_transform(const json_t *node, affine *local)
{
    node_trs trs;
    double columns[16] = {0};
    bool valid = sio_read_trs(node, &trs) && read_numbers(node, "matrix", columns, 16);
    *local = json_object_get(node, "matrix") ? affine_from_doubles(columns) : sio_trs_to_affine(&trs);
    return valid;
}

void sio_affine_to_doubles(affine mapping, double columns[16])
{
    const dvec3 sources[4] = {mapping.linear.x, mapping.linear.y, mapping.linear.z, mapping.offset};
    for (unsigned i = 0; i < 16; i++)
        columns[i] = i % 4 == 3 ? i == 15 : component(sources[i / 4], i % 4);
}

sunder_matrix sio_affine_to_floats(affine mapping)
{
    double columns[16];
    sunder_matrix rounded;
    sio_affine_to_doubles(mapping, columns);
    for (int i = 0; i < 16; i++)
        rounded.columns[i / 4][i % 4] = clamp_input(columns[i]);
    return rounded;
}

sunder_bone_pose sio_affine_to_pose(affine mapping)
{
    sunder_matrix rounded = sio_affine_to_floats(mapping);
    return sunder_matrix_pose(&rounded);
}

json_t *sio_describe_node(const char *name, const sunder_bone_pose *pose)
{
    sunder_vec3 t = pose->translation, s = pose->scale;
    quat q = pose->rotation;
    double size = sqrt(length_squared(quat_xyz(q)) + square(q.w));
    return json_pack("{soso*so*so*}", "name", sio_json_string(name), "translation",
                     same_point(to_dvec3(t), splat(0)) ? NULL : json_vec3(t), "rotation",
                     same_point(quat_xyz(q), splat(0))
                         ? NULL
                         : json_pack("[ffff]", q.x / size, q.y / size, q.z / size, q.w / size),
                     "scale", same_point(to_dvec3(s), splat(1)) ? NULL : json_vec3(s));
}
