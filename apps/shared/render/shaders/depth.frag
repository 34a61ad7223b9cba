centroid in vec2 texture_uv;
centroid in vec3 unposed;
centroid in vec4 paint;
uniform sampler2D color_map;
uniform bvec4 has_map;
uniform vec4 base_color, finish;

void main()
{
    if (FULL && (is_wounded(unposed) || (finish.z > 0 && base_color.a * paint.a * (has_map.x ? texture(color_map, texture_uv).a : 1) < finish.z)))
        discard;
}
