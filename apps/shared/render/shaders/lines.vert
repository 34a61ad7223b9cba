layout(location = 0) in vec3 position;
layout(location = 1) in vec3 color;
out vec3 paint;

void main()
{
    paint = color;
    gl_Position = to_clip(position);
}
