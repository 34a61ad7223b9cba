// Shades meshes: metallic-roughness materials, snow, and the walls of wounds.
centroid in vec3 world_position, noise_position, smooth_normal;
centroid in vec2 texture_uv;
centroid in vec4 vertex_color;
flat in vec4 tint;
in vec3 centre_position;
centroid in vec3 rest_position;
flat in mat3x4 skin_matrix;
out vec4 pixel;

uniform sampler2D color_map, emissive_map, metal_rough_map, normal_map, interior_map;
uniform bvec4 has_map;
uniform vec4 base_color;
uniform vec4 material_params; // Metallic, roughness, alpha cutoff and grain.
uniform vec3 emissive, interior_color, core_color;
uniform float normal_scale;
uniform bool has_interior_map, is_tissue, blended;
uniform vec3 snow; // Flags: is snow or soil; `vertex_color` holds compaction and depth. Then the sparkle.

// The gradient of a value along the surface.
vec3 gradient(float value, vec3 face)
{
    vec3 right = dFdx(world_position), up = dFdy(world_position);
    return (dFdx(value) * cross(up, face) + dFdy(value) * cross(face, right)) / (dot(cross(right, up), face) + 1e-30);
}

vec3 safe_normalize(vec3 v)
{
    return v / max(length(v), 1e-30);
}

// Paints the wounds on a surface. Returns false if the fragment is to be discarded.
bool apply_wounds(inout vec4 color, inout vec3 normal, inout vec2 metal_rough)
{
    mat3 rotation = transpose(mat3(skin_matrix)), to_model = inverse(rotation);
    SunderWound wound = sunder_find_wound(rest_position, normalize(to_model * (centre_position - eye)), normalize(to_model * normal));
    // Artists mask out the skin under clothes, which a wound lays bare.
    color.a = wound.blood > 0 ? max(color.a, material_params.z) : color.a;
    if (wound.depth >= 0) {
        vec3 fibres = has_interior_map ? textureLod(interior_map, wound.uv, 1).rgb : vec3(1);
        color.rgb = sunder_wall_color(wound, interior_color, core_color, fibres, color.rgb);
        normal = normalize(rotation * wound.normal);
    } else {
        color.rgb = sunder_stain_surface(wound, interior_color, color.rgb);
    }
    metal_rough = mix(metal_rough, vec2(0, 0.38), wound.depth >= 0 ? dot(wound.tissue, vec4(1)) : wound.blood);
    return !wound.is_torn;
}

void main()
{
    vec3 face = safe_normalize(cross(dFdx(centre_position) / radius, dFdy(centre_position) / radius));
    face *= dot(face, eye - world_position) < 0 ? -1 : 1;
    vec3 normal = length(smooth_normal) > 0.01 ? normalize(smooth_normal) : face;
    if (SNOW || (FULL && snow.x > 0)) {
        float compaction = snow.y * vertex_color.r, hollow = snow.y * max(1 - 2 * vertex_color.g, 0);
        vec3 albedo = snow.y > 0 ? packed_color(base_color.rgb, compaction) : vertex_color.rgb;
        pixel = vec4(tone_map(shade_snow(world_position, noise_position, normal, albedo, compaction, hollow, snow.z, ambient_occlusion()), length(world_position - eye)), 1);
        return;
    }
    normal *= dot(normal, face) < -0.2 ? -1 : 1;
    if (FULL && has_map.w) {
        vec3 tangent_normal = (2 * texture(normal_map, texture_uv).xyz - 1) * vec3(normal_scale, normal_scale, 1);
        normal = safe_normalize(tangent_normal.x * safe_normalize(gradient(texture_uv.x, face)) - tangent_normal.y * safe_normalize(gradient(texture_uv.y, face)) + tangent_normal.z * normal);
    }
    vec4 color = base_color * vertex_color * (FULL && has_map.x ? texture(color_map, texture_uv) : vec4(1));
    if (material_params.w > 0) {
        vec3 noise_point = noise_position / radius;
        float coarse = noise(noise_point * 23), fine = noise(noise_point * 97 + 7), grit = noise(noise_point * 290);
        color.rgb *= 1 + material_params.w * (0.45 * coarse + 0.5 * fine + 0.5 * grit);
        normal = normalize(normal - material_params.w * radius * gradient(0.008 * coarse + 0.003 * fine, face));
    }
    vec2 metal_rough = material_params.xy * (FULL && has_map.z ? texture(metal_rough_map, texture_uv).bg : vec2(1));
    if (FULL && ((sunder_wound_count > 0 && !apply_wounds(color, normal, metal_rough)) || color.a < material_params.z))
        discard;
    color.rgb = mix(color.rgb, tint.rgb, tint.a);
    metal_rough = mix(metal_rough, vec2(0, 0.9), tint.a);
    vec3 light = shade(world_position, normal, face, color.rgb, metal_rough.x, metal_rough.y, blended ? 1 : ambient_occlusion());
    // Sunlight scatters through flesh and between the walls of a wound, which are so never black.
    light += is_tissue ? 0.16 * SUN * color.rgb : vec3(0);
    light += emissive * (FULL && has_map.y ? texture(emissive_map, texture_uv).rgb : vec3(1)) * (1 - tint.a);
    pixel = vec4(tone_map(light, length(world_position - eye)), blended ? max(color.a, tint.a) : 1);
}
