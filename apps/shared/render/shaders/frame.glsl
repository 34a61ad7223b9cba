#version 330 core
// What every shader knows of the frame. Points are relative to the middle of what is shown.
uniform vec3 eye;
uniform mat3 camera_axes, sun_axes; // Right, up and back.
uniform vec3 lens;                  // The tangents of half the view's angles, and the nearest distance.
uniform vec2 viewport;
uniform float radius, ground;
uniform vec4 cover; // The colour of what lies on the ground, and whether anything does.
uniform float visibility; // In metres, for a winter's evening; or 0 for a clear noon.
uniform bool from_sun;

const float SHADOW_REACH = 2.2; // In radii.

// The far plane is at infinity.
vec4 to_clip(vec3 point)
{
    vec3 view_point = (point - eye) * camera_axes;
    return vec4(view_point.xy / lens.xy, -view_point.z - 2 * lens.z, -view_point.z);
}

vec3 to_sun(vec3 point)
{
    return (point * sun_axes) * vec3(1, 1, -0.5) / (SHADOW_REACH * radius);
}
