centroid in vec2 texture_uv;
centroid in vec3 unposed;
uniform sampler2D color_map;
uniform bvec4 has_map;
uniform vec4 base_color, finish;

void main()
{
    if (is_wounded(unposed) || (finish.z > 0 && has_map.x && base_color.a * texture(color_map, texture_uv).a < finish.z))
        discard;
}
