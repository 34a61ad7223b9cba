// One triangle that covers the screen at the depth of the ground. That is linear across it, and is clamped above the horizon.
invariant gl_Position;

void main()
{
    vec2 corner = 4 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1;
    float nearness = eye.y > ground ? lens.z * (camera_axes * vec3(corner * lens.xy, -1)).y / (ground - eye.y) : 0;
    gl_Position = vec4(corner, 1 - 2 * nearness, 1);
}
