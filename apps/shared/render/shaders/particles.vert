// A billboard for each particle.
uniform vec4 sphere; // Its centre and radius.
out vec2 corner;

void main()
{
    corner = 2 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1;
    gl_Position = to_clip(sphere.xyz + camera_axes * vec3(corner * sphere.w, 0));
}
