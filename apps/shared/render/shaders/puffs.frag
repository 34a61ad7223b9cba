in vec2 within;
out vec4 pixel;
uniform sampler2D depth_map;
uniform vec4 ball, paint;
uniform vec2 history; // A number of its own, and how much of its life has gone.

void main()
{
    vec3 spot = vec3(within * 2.2, 1.5 * history.y) + 17 * history.x;
    float billow = noise(spot) + 0.55 * noise(spot * 2.3) + 0.3 * noise(spot * 5.1);
    float body = smoothstep(0, 0.7, 0.8 - length(within) + 0.6 * billow) * smoothstep(1, 0.8, length(within));
    // It thins out towards what lies behind it, so that no wall cuts it with a line.
    float distance = dot(eye - ball.xyz, camera_axes[2]);
    float behind = lens.z / max(1 - texelFetch(depth_map, ivec2(gl_FragCoord.xy), 0).r, 1e-7) - distance;
    body *= smoothstep(-0.7, 0.7, behind / ball.w);
    vec3 normal = normalize(camera_axes * vec3(within + billow, 0.6));
    vec3 light = paint.r > 1 ? paint.rgb * (0.2 + body) + vec3(4, 2.6, 0.7) * pow(body * (1 - history.y), 3)
                             : paint.rgb * (ambient(normal) + SUN * (0.3 + 0.3 * dot(normal, sun_axes[2])));
    pixel = vec4(develop(light, distance), paint.a * (1 - history.y * history.y) * (paint.r > 1 ? min(2 * body, 1) : body * (1 - history.y)));
}
