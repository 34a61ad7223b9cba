centroid in vec3 at, at_rest, smooth_normal;
centroid in vec2 texture_uv;
centroid in vec4 paint;
flat in vec4 tint;
in vec3 on_plane, in_model;
centroid in vec3 unposed;
flat in mat3x4 placed;
out vec4 pixel;

uniform sampler2D color_map, emissive_map, metal_rough_map, normal_map;
uniform bvec4 has_map;
uniform vec4 base_color;
uniform vec4 finish; // Metallic, roughness, alpha cutoff and grain.
uniform vec3 emissive, interior_color, core_color;
uniform bool blended;
uniform vec3 snow; // Whether it is snow or soil, whether `paint` is a compaction and a depth, and its sparkle.

// The direction along the surface in which a value rises, by how fast it does.
vec3 gradient(float value, vec3 face)
{
    vec3 right = dFdx(at), up = dFdy(at);
    return (dFdx(value) * cross(up, face) + dFdy(value) * cross(face, right)) / (dot(cross(right, up), face) + 1e-30);
}

vec3 direction_of(vec3 v)
{
    return v / max(length(v), 1e-30);
}

// Returns false if no wound lies before this back face.
bool shade_wall()
{
    wall found;
    mat3 turn = transpose(mat3(placed));
    if (!find_wall(in_model + inverse(turn) * (eye - on_plane), in_model, found))
        return false;
    vec3 point = vec4(found.point, 1) * placed, normal = normalize(turn * found.normal);
    float fibres = noise(found.within * vec3(3, 9, 9)) + 0.5 * noise(found.within * 21);
    vec3 color = mix(core_color * (1 + 0.3 * fibres), interior_color * (1 + fibres), smoothstep(-0.05, 0.05, found.over_core + 0.2 * fibres));
    pixel = vec4(develop(shade(point, normal, normal, color, 0, 0.45, 0.7), length(point - eye)), 1);
    return true;
}

void main()
{
    vec3 face = direction_of(cross(dFdx(on_plane) / radius, dFdy(on_plane) / radius));
    face *= dot(face, eye - at) < 0 ? -1 : 1;
    vec3 normal = length(smooth_normal) > 0.01 ? normalize(smooth_normal) : face;
    if (SNOW || (FULL && snow.x > 0)) {
        float compaction = snow.y * paint.r, hollow = snow.y * max(1 - 2 * paint.g, 0);
        vec3 albedo = snow.y > 0 ? packed_color(base_color.rgb, compaction) : paint.rgb;
        pixel = vec4(develop(shade_snow(at, at_rest, normal, albedo, compaction, hollow, snow.z, openness()), length(at - eye)), 1);
        return;
    }
    normal *= dot(normal, face) < -0.2 ? -1 : 1;
    if (FULL && has_map.w) {
        vec3 bent = 2 * texture(normal_map, texture_uv).xyz - 1;
        normal = direction_of(bent.x * direction_of(gradient(texture_uv.x, face)) - bent.y * direction_of(gradient(texture_uv.y, face)) + bent.z * normal);
    }
    vec4 color = base_color * paint * (FULL && has_map.x ? texture(color_map, texture_uv) : vec4(1));
    if (finish.w > 0) {
        vec3 spot = at_rest / radius;
        float coarse = noise(spot * 23), fine = noise(spot * 97 + 7), grit = noise(spot * 290);
        color.rgb *= 1 + finish.w * (0.45 * coarse + 0.5 * fine + 0.5 * grit);
        normal = normalize(normal - finish.w * radius * gradient(0.008 * coarse + 0.003 * fine, face));
    }
    if (FULL && (color.a < finish.z || is_wounded(unposed)))
        discard;
    if (FULL && wound_count > 0 && !gl_FrontFacing && shade_wall())
        return;
    color.rgb = mix(color.rgb, tint.rgb, tint.a);
    vec2 metal_rough = finish.xy * (FULL && has_map.z ? texture(metal_rough_map, texture_uv).bg : vec2(1));
    metal_rough = mix(metal_rough, vec2(0, 0.9), tint.a);
    vec3 light = shade(at, normal, face, color.rgb, metal_rough.x, metal_rough.y, blended ? 1 : openness());
    light += emissive * (FULL && has_map.y ? texture(emissive_map, texture_uv).rgb : vec3(1)) * (1 - tint.a);
    pixel = vec4(develop(light, length(at - eye)), blended ? max(color.a, tint.a) : 1);
}
