// How much of the sky each pixel sees, from the depths around it (McGuire et al., 2012).
uniform sampler2D depth_map;
out float open;

const int TAPS = 12;

vec3 point_at(vec2 pixel)
{
    pixel = clamp(floor(pixel), vec2(0), viewport - 1);
    return view_ray(pixel + 0.5) * lens.z / max(1 - texelFetch(depth_map, ivec2(pixel), 0).r, 1e-7) / radius;
}

// The nearer neighbour is the one on the same surface.
vec3 step_along(vec3 here, vec2 way)
{
    vec3 ahead = point_at(gl_FragCoord.xy + way) - here, behind = here - point_at(gl_FragCoord.xy - way);
    return length(ahead) > 0 && (length(ahead) < length(behind) || length(behind) == 0) ? ahead : behind;
}

void main()
{
    const float REACH = 0.16;
    vec3 here = point_at(gl_FragCoord.xy), normal = normalize(cross(step_along(here, vec2(1, 0)), step_along(here, vec2(0, 1))));
    float pixels = REACH / length(here) / lens.y * viewport.y / 2, hidden = 0;
    ivec2 cell = ivec2(gl_FragCoord.xy) & 3;
    float phase = float((cell.x * 4 + cell.y) * 7 % 16) / 16;
    for (int i = 0; i < TAPS; i++) {
        float angle = 2.4 * i + 2 * PI * phase, out_to = (i + 0.25 + float(cell.x + 4 * cell.y) / 16) / TAPS;
        vec3 way = point_at(gl_FragCoord.xy + vec2(cos(angle), sin(angle)) * (1.5 + out_to * sqrt(out_to) * pixels)) - here;
        float far = length(way) + 1e-6;
        hidden += max(dot(way, normal) / far - 0.1, 0) * (1 - smoothstep(REACH, 2 * REACH, far));
    }
    open = pixels < 1 ? 1 : clamp(1 - 2.1 * hidden / TAPS, 0.08, 1);
}
