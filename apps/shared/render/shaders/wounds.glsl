// The reference for drawing sunder_wound_shape. Every pass, shadows too, discards the skin that is_wounded().
// Through such a hole the far side of the body shows from behind, and the colour pass shades that as the wall
// that find_wall() gives. So draw a wounded mesh without culling.
uniform vec4 wounds[10 * 16];
uniform int wound_count;

const int FROM_REST = 0, FROM_POSE = 3, TO_CORE = 6, SHARPNESS = 9;

mat3x4 wound_map(int wound, int which)
{
    int first = 10 * wound + which;
    return mat3x4(wounds[first], wounds[first + 1], wounds[first + 2]);
}

// The distance of a point in the wound's space from its centre. It is below 1 inside the wound.
float wound_distance(int wound, vec3 point)
{
    return mix(length(point), length(point.xz) + abs(point.y), wounds[10 * wound + SHARPNESS].x);
}

bool is_wounded(vec3 rest)
{
    for (int i = 0; i < wound_count; i++)
        if (wound_distance(i, vec4(rest, 1) * wound_map(i, FROM_REST)) < 1)
            return true;
    return false;
}

// Returns the parameter at which a line in the wound's space leaves the wound, or -1. Wounds lie in the unit
// ball.
float wound_exit(int wound, vec3 start, vec3 direction)
{
    float middle = -dot(start, direction) / dot(direction, direction);
    vec3 nearest = start + middle * direction;
    if (!(dot(nearest, nearest) < 1))
        return -1.0;
    float half_length = sqrt((1 - dot(nearest, nearest)) / dot(direction, direction)), stride = half_length / 16;
    for (int i = 0; i < 32; i++) {
        float inside = half_length - (i + 1) * stride;
        if (wound_distance(wound, nearest + inside * direction) >= 1)
            continue;
        for (int k = 0; k < 8; k++, stride /= 2)
            inside += wound_distance(wound, nearest + (inside + stride / 2) * direction) < 1 ? stride / 2 : 0;
        return middle + inside;
    }
    return -1.0;
}

struct wall {
    vec3 point, normal; // In the posed model's space.
    vec3 local_point; // In the wound's space, for texturing.
    float over_core;    // Below 0 in the core.
};

// Looks from the eye to a point on a back face, both in the posed model's space.
bool find_wall(vec3 from, vec3 to, out wall found)
{
    float furthest = 0;
    for (int i = 0; i < wound_count; i++) {
        mat3x4 into = wound_map(i, FROM_POSE);
        vec3 start = vec4(from, 1) * into, direction = vec4(to - from, 0) * into;
        float exit = wound_exit(i, start, direction);
        if (exit <= furthest || exit > 1.02)
            continue;
        furthest = exit;
        vec3 point = start + exit * direction, ridge = vec3(normalize(point.xz), sign(point.y)).xzy;
        found = wall(mix(from, to, exit), -normalize(mat3(into) * mix(point, ridge, wounds[10 * i + SHARPNESS].x)), point,
                     length(vec4(point, 1) * wound_map(i, TO_CORE)) - 1);
    }
    return furthest > 0;
}
