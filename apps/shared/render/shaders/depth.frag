// The depth and shadow passes, which only discard the holes in coverings and alpha-tested texels.
centroid in vec2 texture_uv;
centroid in vec3 rest_position;
centroid in vec4 vertex_color;
uniform sampler2D color_map;
uniform bvec4 has_map;
uniform vec4 base_color, material_params;

void main()
{
    if (FULL && (sunder_find_wound(rest_position, vec3(0, 0, 1), vec3(0, 0, -1)).is_torn || (material_params.z > 0 && base_color.a * vertex_color.a * (has_map.x ? texture(color_map, texture_uv).a : 1) < material_params.z)))
        discard;
}
