// How much of the sky each pixel sees, from the depths around it (McGuire et al., 2012).
uniform sampler2D depth_map;
out float occlusion;

const int TAPS = 12;

vec3 view_position(vec2 pixel)
{
    pixel = clamp(floor(pixel), vec2(0), viewport - 1);
    return view_ray(pixel + 0.5) * lens.z / max(1 - texelFetch(depth_map, ivec2(pixel), 0).r, 1e-7) / radius;
}

// The nearer neighbour is the one on the same surface.
vec3 surface_tangent(vec3 here, vec2 direction)
{
    vec3 ahead = view_position(gl_FragCoord.xy + direction) - here, behind = here - view_position(gl_FragCoord.xy - direction);
    return length(ahead) > 0 && (length(ahead) < length(behind) || length(behind) == 0) ? ahead : behind;
}

void main()
{
    const float REACH = 0.16;
    vec3 here = view_position(gl_FragCoord.xy), normal = normalize(cross(surface_tangent(here, vec2(1, 0)), surface_tangent(here, vec2(0, 1))));
    float pixels = REACH / length(here) / lens.y * viewport.y / 2, hidden = 0;
    ivec2 cell = ivec2(gl_FragCoord.xy) & 3;
    float phase = float((cell.x * 4 + cell.y) * 7 % 16) / 16;
    for (int i = 0; i < TAPS; i++) {
        float angle = 2.4 * i + 2 * PI * phase, out_to = (i + 0.25 + float(cell.x + 4 * cell.y) / 16) / TAPS;
        vec3 direction = view_position(gl_FragCoord.xy + vec2(cos(angle), sin(angle)) * (1.5 + out_to * sqrt(out_to) * pixels)) - here;
        float far = length(direction) + 1e-6;
        hidden += max(dot(direction, normal) / far - 0.1, 0) * (1 - smoothstep(REACH, 2 * REACH, far));
    }
    occlusion = pixels < 1 ? 1 : clamp(1 - 2.1 * hidden / TAPS, 0.08, 1);
}
