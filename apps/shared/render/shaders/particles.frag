// Shades a soft particle of dust, smoke or fire.
in vec2 corner;
out vec4 pixel;
uniform sampler2D depth_map;
uniform vec4 sphere, particle_color;
uniform vec2 seed_and_age; // A random number, and the fraction of its life that has passed.

void main()
{
    vec3 noise_point = vec3(corner * 2.2, 1.5 * seed_and_age.y) + 17 * seed_and_age.x;
    float billow = noise(noise_point) + 0.55 * noise(noise_point * 2.3) + 0.3 * noise(noise_point * 5.1);
    float density = smoothstep(0, 0.7, 0.8 - length(corner) + 0.6 * billow) * smoothstep(1, 0.8, length(corner));
    // It thins out towards what lies behind it, so that no wall cuts it with a line.
    float distance = dot(eye - sphere.xyz, camera_axes[2]);
    float behind = lens.z / max(1 - texelFetch(depth_map, ivec2(gl_FragCoord.xy), 0).r, 1e-7) - distance;
    density *= smoothstep(-0.7, 0.7, behind / sphere.w);
    vec3 normal = normalize(camera_axes * vec3(corner + billow, 0.6));
    vec3 light = particle_color.r > 1 ? particle_color.rgb * (0.2 + density) + vec3(4, 2.6, 0.7) * pow(density * (1 - seed_and_age.y), 3)
                             : particle_color.rgb * (ambient(normal) + SUN * (0.3 + 0.3 * dot(normal, sun_axes[2])));
    pixel = vec4(tone_map(light, distance), particle_color.a * (1 - seed_and_age.y * seed_and_age.y) * (particle_color.r > 1 ? min(2 * density, 1) : density * (1 - seed_and_age.y)));
}
