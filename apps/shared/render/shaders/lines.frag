in vec3 vertex_color;
out vec4 pixel;
uniform float opacity;

void main()
{
    pixel = vec4(vertex_color, opacity);
}
