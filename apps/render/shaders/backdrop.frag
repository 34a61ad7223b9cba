// The ground out to the horizon, and the sky above it.
out vec4 pixel;

void main()
{
    vec3 ray = view_ray(gl_FragCoord.xy), up = vec3(0, 1, 0);
    float distance = distance_to_ground(ray);
    vec3 point = eye + ray * distance, spot = mat3(0.8, 0.36, -0.48, -0.6, 0.48, -0.64, 0, 0.8, 0.6) * point / radius;
    vec3 earth = mix(vec3(0.2, 0.16, 0.11), vec3(0.12, 0.135, 0.06), smoothstep(-0.2, 0.3, noise(spot * 1.3) + 0.6 * noise(spot * 5.1)));
    earth *= 1 + 0.16 * noise(spot * 19) + 0.22 * noise(spot * 83);
    vec3 light = cover.a > 0 ? shade_snow(point, point, up, cover.rgb, 0, 0, 0, openness()) : shade(point, up, up, earth, 0, 1, openness());
    vec3 color = distance > 0 ? develop(light, distance * length(ray)) : develop(sky(normalize(ray)), 0);
    // Dithering keeps the sky from banding.
    pixel = vec4(color + texelFetch(noise_map, ivec3(gl_FragCoord.xy, gl_FragCoord.y / 32) & 31, 0).r / 255, 1);
    gl_FragDepth = depth_at(distance);
}
