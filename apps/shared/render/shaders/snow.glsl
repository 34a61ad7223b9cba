// Snow, sand and mud. docs/snow.md explains each term, for a port to another engine.

// Light that has gone through ice comes out blue.
const vec3 ICE = vec3(0.5, 0.72, 1.0);

// Packed grains scatter less, so light goes further in and takes on more of their colour.
vec3 packed_color(vec3 color, float compaction)
{
    return pow(color, vec3(1 + 3 * compaction)) * (1 - 0.5 * compaction);
}

// Three numbers from 0 to 1.
vec3 hash(vec3 cell)
{
    uvec3 bits = uvec3(ivec3(cell)) * uvec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    uint mixed = bits.x ^ bits.y ^ bits.z;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    mixed = (mixed ^ mixed >> 13) * 0x297a2d39u;
    return vec3(uvec3(mixed >> 2, mixed >> 12, mixed >> 22) & 1023u) / 1023;
}

// Each cell holds a crystal that faces any way, and flashes when it mirrors the sun. Cells double in size with
// distance, to stay about a pixel wide.
float glint(vec3 grain_point, vec3 normal, vec3 half_vector)
{
    float cell = exp2(ceil(log2(0.7 * length(fwidth(grain_point)) + 1e-9)));
    vec3 crystal = normalize(normal + 2.6 * (hash(floor(grain_point / cell)) - 0.5));
    return smoothstep(0.9965, 0.9995, dot(crystal, half_vector));
}

// `grain_point` moves with the surface. `hollow` is from 0, at the untouched level, to 1 at the ground.
vec3 shade_snow(vec3 point, vec3 grain_point, vec3 normal, vec3 color, float compaction, float hollow, float sparkle, float occlusion)
{
    vec3 sun = sun_axes[2], to_eye = normalize(eye - point), half_vector = normalize(to_eye + sun);
    vec3 rough = vec3(noise(grain_point * 61), noise(grain_point * 61 + 9), noise(grain_point * 61 + 17));
    vec3 dunes = vec3(noise(grain_point * vec3(2, 4, 5)), 0, noise(grain_point * vec3(2, 4, 5) + 5));
    vec3 grainy = normalize(normal + (0.2 * rough + 0.13 * dunes) * (1 - 0.6 * compaction));
    vec3 subsurface = mix(color, ICE, sparkle);
    float lit = sun_visibility(point, normal), sunward = dot(grainy, sun), wrapped = max((sunward + 0.5) / 1.5, 0);
    vec3 direct = vec3(0.85 * max(sunward, 0) * lit) + 0.15 * subsurface * wrapped * (0.5 + 0.5 * lit);
    vec3 sky_light = ambient(grainy) * mix(subsurface * 0.6, vec3(1), occlusion * (1 - 0.45 * hollow));
    float sheen = pow(max(dot(grainy, half_vector), 0), 30) * (0.03 + 0.12 * compaction);
    float flash = 5 * sparkle * (1 - compaction) * glint(grain_point, normal, half_vector);
    return color * (SUN * direct + sky_light) + SUN * lit * smoothstep(0, 0.15, sunward) * (sheen + flash);
}
