// A bone is five texels: three rows of its matrix, a tint and an interior colour. A chunk is simply a bone.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 color;
layout(location = 4) in uint bone;
layout(location = 5) in vec4 joints[2];
layout(location = 7) in vec4 weights[2];
layout(location = 9) in vec3 rest;

uniform samplerBuffer bones;
uniform mat3x2 uv_transform;
uniform bool skinned, is_interior_tinted;

centroid out vec3 world_position, noise_position, smooth_normal;
centroid out vec2 texture_uv;
centroid out vec4 vertex_color;
flat out vec4 tint;
centroid out vec3 rest_position;
flat out mat3x4 skin_matrix;
out vec3 centre_position; // At the pixel's centre: the derivatives of a centroid value are wrong along edges.

invariant gl_Position;

mat3x4 bone_matrix(int index)
{
    return mat3x4(texelFetch(bones, 5 * index), texelFetch(bones, 5 * index + 1), texelFetch(bones, 5 * index + 2));
}

void main()
{
    mat3x4 rows = bone_matrix(int(bone));
    float total = FULL && skinned ? dot(weights[0] + weights[1], vec4(1)) : 0;
    if (total > 0) {
        rows = mat3x4(0);
        for (int i = 0; i < 8; i++)
            if (weights[i / 4][i % 4] > 0)
                rows += bone_matrix(int(bone) + int(joints[i / 4][i % 4])) * (weights[i / 4][i % 4] / total);
    }
    mat3 m = mat3(rows);
    centre_position = world_position = vec4(position, 1) * rows;
    noise_position = position * length(m[0]);
    smooth_normal = normal * mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    smooth_normal /= max(length(smooth_normal), 1e-30);
    texture_uv = uv_transform * vec3(uv, 1);
    vertex_color = is_interior_tinted ? vec4(texelFetch(bones, 5 * int(bone) + 4).rgb, 1) : color;
    rest_position = rest;
    skin_matrix = rows;
    tint = texelFetch(bones, 5 * int(bone) + 3);
    gl_Position = from_sun ? vec4(to_sun(world_position), 1) : to_clip(world_position);
}
