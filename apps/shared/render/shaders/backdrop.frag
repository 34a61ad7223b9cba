// The ground out to the horizon, and the sky above it.
out vec4 pixel;

// Sharp crests, from about 0 to 1.
float ridged_noise(vec3 coords)
{
    float sum = 0;
    for (float size = 1; size < 12; size *= 2.1)
        sum += (0.5 - 2 * abs(textureLod(noise_map, (coords * size + 3 * size) / 32, 0).r - 0.5)) / size;
    return 0.45 + 0.6 * sum;
}

// Clouds, and two ranges of mountains before them. The sky is warm on the sun's side.
vec3 evening_sky(vec3 direction)
{
    vec3 overhead = vec3(direction.xz / (max(direction.y, 0) + 0.13) * 1.5, 4);
    float cloud = noise(overhead) + 0.5 * noise(overhead * 2.3) + 0.25 * noise(overhead * 5.3) + 0.12 * noise(overhead * 12);
    float sunward = smoothstep(-1.4, 0.3, dot(direction, sun_axes[2]));
    vec3 lining = (0.05 + 0.3 * sunward) * SUN + 0.35 * HORIZON;
    vec3 light = mix(sky(direction), mix(lining, 0.4 * HORIZON, smoothstep(0.1, 0.55, cloud)), 0.85 * smoothstep(-0.05, 0.4, cloud));
    light += (0.03 + 0.5 * sunward) * SUN * exp(-13 * abs(direction.y));
    for (int range = 0; range < 2; range++) {
        vec2 coords = normalize(direction.xz) * (4.5 + 2 * range) + 9 * range;
        float crest = (0.13 - 0.07 * range) * ridged_noise(vec3(coords, 0)) + 0.01;
        vec3 slope = vec3(2 * coords, 11 * direction.y);
        float lit = smoothstep(-0.08, 0.12, ridged_noise(slope) - ridged_noise(slope + 0.12 * sun_axes[2].xzy));
        vec3 rock = mix(vec3(0.16, 0.21, 0.37), 0.17 * SUN + 0.5 * HORIZON, lit * (0.9 - 0.55 * range));
        rock = mix(HORIZON, rock, 0.85 * smoothstep(-0.3, 1, direction.y / crest));
        light = mix(rock, light, smoothstep(-1, 1, (direction.y - crest) * viewport.y / lens.y / 2));
    }
    return light;
}

void main()
{
    vec3 ray = view_ray(gl_FragCoord.xy), up = vec3(0, 1, 0);
    float distance = distance_to_ground(ray);
    vec3 point = eye + ray * distance, noise_point = mat3(0.8, 0.36, -0.48, -0.6, 0.48, -0.64, 0, 0.8, 0.6) * point / radius;
    vec3 earth = mix(vec3(0.2, 0.16, 0.11), vec3(0.12, 0.135, 0.06), smoothstep(-0.2, 0.3, noise(noise_point * 1.3) + 0.6 * noise(noise_point * 5.1)));
    earth *= 1 + 0.16 * noise(noise_point * 19) + 0.22 * noise(noise_point * 83);
    vec3 light = cover.a > 0 ? shade_snow(point, point, up, cover.rgb, 0, 0, 0, ambient_occlusion()) : shade(point, up, up, earth, 0, 1, ambient_occlusion());
    vec3 color = distance > 0 ? tone_map(light, distance * length(ray)) : tone_map(visibility > 0 ? evening_sky(normalize(ray)) : sky(normalize(ray)), 0);
    // Dithering keeps the sky from banding.
    pixel = vec4(color + texelFetch(noise_map, ivec3(gl_FragCoord.xy, gl_FragCoord.y / 32) & 31, 0).r / 255, 1);
}
