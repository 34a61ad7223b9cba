// Sun, sky and haze, for the fragment shaders.
uniform sampler2DShadow shadow_map;
uniform sampler2D occlusion_map;
uniform sampler3D noise_map;

const float PI = 3.14159265;

#define SUN (visibility > 0 ? vec3(1.0, 0.62, 0.32) * 3.3 : vec3(1.0, 0.9, 0.76) * 1.75)
#define ZENITH (visibility > 0 ? vec3(0.015, 0.055, 0.2) : vec3(0.07, 0.2, 0.6))
#define HORIZON (visibility > 0 ? vec3(0.33, 0.39, 0.56) : vec3(0.6, 0.68, 0.8))
#define BOUNCE mix(vec3(0.22, 0.19, 0.14), (visibility > 0 ? vec3(0.36, 0.36, 0.46) : vec3(0.6, 0.65, 0.75)) * cover.rgb, cover.a)

// From -0.5 to 0.5, with features about 1 apart.
float noise(vec3 point)
{
    return texture(noise_map, point / 32).r - 0.5;
}

vec3 view_ray(vec2 pixel)
{
    return camera_axes * vec3((2 * pixel / viewport - 1) * lens.xy, -1);
}

// In lengths of the ray. Returns 0 if the ray never reaches the ground.
float distance_to_ground(vec3 ray)
{
    return ray.y < 0 && eye.y > ground ? (ground - eye.y) / ray.y : 0.0;
}

vec3 sky(vec3 direction)
{
    float glow = pow(max(dot(direction, sun_axes[2]), 0), 8);
    return mix(HORIZON, ZENITH, 1 - exp(-3.5 * max(direction.y, 0))) + 0.2 * glow * SUN;
}

// The light that a diffuse surface gets from the sky and the ground.
vec3 ambient(vec3 normal)
{
    return mix(BOUNCE, mix(HORIZON, ZENITH, 0.6), 0.5 + 0.5 * normal.y);
}

float sun_visibility(vec3 point, vec3 normal)
{
    float texel = 1.0 / textureSize(shadow_map, 0).x, lit = 0;
    vec3 coords = 0.5 + 0.5 * to_sun(point + normal * (5 * SHADOW_REACH * radius * texel));
    if (any(greaterThan(abs(coords.xy - 0.5), vec2(0.499))))
        return 1.0;
    for (int i = 0; i < 9; i++)
        lit += texture(shadow_map, vec3(coords.xy + vec2(i % 3 - 1, i / 3 - 1) * texel, min(coords.z, 1) - 0.3 * texel));
    return lit / 9;
}

// Four reads between texels average the 4x4 pattern that the occlusion was sampled in.
float ambient_occlusion()
{
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += texture(occlusion_map, (gl_FragCoord.xy + 2 * vec2(i & 1, i >> 1) - 0.5) / viewport).r;
    return sum / 4;
}

// GGX for the sun (Walter et al., 2007), and a blurred sky for the rest.
vec3 shade(vec3 point, vec3 normal, vec3 face, vec3 color, float metallic, float roughness, float occlusion)
{
    vec3 to_eye = normalize(eye - point), half_vector = normalize(to_eye + sun_axes[2]), mirrored = reflect(-to_eye, normal);
    float n_dot_v = clamp(dot(normal, to_eye), 0.01, 1), n_dot_l = max(dot(normal, sun_axes[2]), 0);
    float alpha = max(roughness * roughness, 0.02), n_dot_h = max(dot(normal, half_vector), 0);
    float distribution = pow(alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1) + 1), 2);
    float masking = 0.5 / mix(2 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
    vec3 specular = mix(vec3(0.04), color, metallic), diffuse = color * (1 - metallic);
    vec3 fresnel = specular + (max(vec3(1 - roughness), specular) - specular) * pow(1 - n_dot_v, 5);
    vec3 reflected = mix(mix(BOUNCE, sky(mirrored), smoothstep(-0.15, 0.05, mirrored.y)), ambient(mirrored), roughness);
    vec3 direct = n_dot_l > 0 ? SUN * n_dot_l * sun_visibility(point, face) * (diffuse + specular * distribution * masking) : vec3(0);
    return direct * mix(occlusion, 1, 0.7) + (diffuse * ambient(normal) + fresnel * reflected) * occlusion;
}

// Haze, then a filmic curve (Narkowicz, 2016), then the display's gamma.
vec3 tone_map(vec3 light, float distance)
{
    vec3 c = 0.72 * mix(HORIZON, light, exp(-max(distance - length(eye), 0) / (visibility > 0 ? visibility : 90 * radius)));
    c = clamp(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), 0, 1);
    return pow(c, vec3(1 / 2.2));
}
