// A square that faces the eye, for each ball of dust.
uniform vec4 ball; // Its centre and radius.
out vec2 within;

void main()
{
    within = 2 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1;
    gl_Position = to_clip(ball.xyz + camera_axes * vec3(within * ball.w, 0));
}
