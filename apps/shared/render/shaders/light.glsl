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

// In lengths of the ray; 0 if it never gets there.
float distance_to_ground(vec3 ray)
{
    return ray.y < 0 && eye.y > ground ? (ground - eye.y) / ray.y : 0.0;
}

vec3 sky(vec3 direction)
{
    float glow = pow(max(dot(direction, sun_axes[2]), 0), 8);
    return mix(HORIZON, ZENITH, 1 - exp(-3.5 * max(direction.y, 0))) + 0.2 * glow * SUN;
}

// All that a rough surface sees of the sky and the ground.
vec3 ambient(vec3 normal)
{
    return mix(BOUNCE, mix(HORIZON, ZENITH, 0.6), 0.5 + 0.5 * normal.y);
}

float sunlit(vec3 point, vec3 normal)
{
    float texel = 1.0 / textureSize(shadow_map, 0).x, lit = 0;
    vec3 place = 0.5 + 0.5 * to_sun(point + normal * (5 * SHADOW_REACH * radius * texel));
    if (any(greaterThan(abs(place.xy - 0.5), vec2(0.499))))
        return 1.0;
    for (int i = 0; i < 9; i++)
        lit += texture(shadow_map, vec3(place.xy + vec2(i % 3 - 1, i / 3 - 1) * texel, min(place.z, 1) - 0.3 * texel));
    return lit / 9;
}

// Four reads between texels average the 4x4 pattern that the occlusion was sampled in.
float openness()
{
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += texture(occlusion_map, (gl_FragCoord.xy + 2 * vec2(i & 1, i >> 1) - 0.5) / viewport).r;
    return sum / 4;
}

// GGX for the sun (Walter et al., 2007), and a blurred sky for the rest.
vec3 shade(vec3 point, vec3 normal, vec3 face, vec3 color, float metallic, float roughness, float open)
{
    vec3 to_eye = normalize(eye - point), half_way = normalize(to_eye + sun_axes[2]), mirrored = reflect(-to_eye, normal);
    float facing = clamp(dot(normal, to_eye), 0.01, 1), sunward = max(dot(normal, sun_axes[2]), 0);
    float spread = max(roughness * roughness, 0.02), peak = max(dot(normal, half_way), 0);
    float lobe = pow(spread / (peak * peak * (spread * spread - 1) + 1), 2);
    float seen = 0.5 / mix(2 * sunward * facing, sunward + facing, spread);
    vec3 shine = mix(vec3(0.04), color, metallic), matte = color * (1 - metallic);
    vec3 grazing = shine + (max(vec3(1 - roughness), shine) - shine) * pow(1 - facing, 5);
    vec3 reflected = mix(mix(BOUNCE, sky(mirrored), smoothstep(-0.15, 0.05, mirrored.y)), ambient(mirrored), roughness);
    vec3 direct = sunward > 0 ? SUN * sunward * sunlit(point, face) * (matte + shine * lobe * seen) : vec3(0);
    return direct * mix(open, 1, 0.7) + (matte * ambient(normal) + grazing * reflected) * open;
}

// Haze, then a filmic curve (Narkowicz, 2016), then the display's gamma.
vec3 develop(vec3 light, float distance)
{
    vec3 c = 0.72 * mix(HORIZON, light, exp(-max(distance - length(eye), 0) / (visibility > 0 ? visibility : 90 * radius)));
    c = clamp(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), 0, 1);
    return pow(c, vec3(1 / 2.2));
}
