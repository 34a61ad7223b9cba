in float opacity;
out vec4 pixel;

void main()
{
    pixel = vec4(vec3(0.97), opacity * (1 - smoothstep(0.2, 0.55, length(gl_PointCoord - 0.5))));
}
