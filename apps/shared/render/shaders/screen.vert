// One triangle that covers the screen.
void main()
{
    gl_Position = vec4(4 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1, 0, 1);
}
