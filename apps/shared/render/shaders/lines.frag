in vec3 paint;
out vec4 pixel;
uniform float opacity;

void main()
{
    pixel = vec4(paint, opacity);
}
