// Projects each vertex along the axis that its normal is nearest to, as StandardMaterial3D does.
#include "meshes/triplanar.h"

bool is_triplanar(gd_object *material)
{
    return gd_is(material, "BaseMaterial3D") &&
           BaseMaterial3D_get_flag(material, BaseMaterial3D_FLAG_UV1_USE_TRIPLANAR);
}

gd_object *bake_triplanar(gd_object *material, const gd_value *arrays, affine to_mapping)
{
    // For each axis, the directions of U and V.
    static const dvec3 AXES[3][2] = {
        {{0, 0, -1}, {0, -1, 0}}, {{1, 0, 0}, {0, 0, 1}}, {{1, 0, 0}, {0, -1, 0}}};
    uint32_t count = gd_count(gd_item(arrays, Mesh_ARRAY_VERTEX));
    const sunder_vec3 *positions = gd_data(gd_item(arrays, Mesh_ARRAY_VERTEX)),
                      *normals = gd_data(gd_item(arrays, Mesh_ARRAY_NORMAL));
    gd_value *uv_array = gd_packed(GD_TYPE(PACKED_VECTOR2_ARRAY), count, NULL),
             *tangent_array = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), 4 * (size_t)count, NULL);
    gd_vector2 *uvs = gd_data(uv_array);
    float *tangents = gd_data(tangent_array);
    dvec3 size = to_dvec3(BaseMaterial3D_get_uv1_scale(material)),
          offset = to_dvec3(BaseMaterial3D_get_uv1_offset(material));
    matrix for_normals = normal_matrix(to_mapping.linear), back = matrix_inverse(to_mapping.linear);
    for (size_t i = 0; i < count; i++) {
        dvec3 normal = to_dvec3(normals[i]),
              at = add(mul(affine_point(&to_mapping, to_dvec3(positions[i])), size), offset);
        const dvec3 *axes = AXES[largest_axis(absolute(matrix_apply(&for_normals, normal)))];
        dvec3 tangent = normalize(project_on_plane(matrix_apply(&back, axes[0]), normal));
        uvs[i] = (gd_vector2){(float)dot(at, axes[0]), (float)dot(at, axes[1])};
        store3(tangents + 4 * i, tangent);
        tangents[4 * i + 3] = dot(cross(normal, tangent), matrix_apply(&back, axes[1])) < 0 ? 1 : -1;
    }
    gd_keep(gd_item(arrays, Mesh_ARRAY_TEX_UV), uv_array);
    gd_keep(gd_item(arrays, Mesh_ARRAY_TANGENT), tangent_array);
    gd_object *copy = Resource_duplicate(material, false);
    BaseMaterial3D_set_flag(copy, BaseMaterial3D_FLAG_UV1_USE_TRIPLANAR, false);
    BaseMaterial3D_set_uv1_scale(copy, (sunder_vec3){1, 1, 1});
    BaseMaterial3D_set_uv1_offset(copy, (sunder_vec3){0, 0, 0});
    return copy;
}
