layout(location = 0) in vec3 position;
layout(location = 1) in vec3 color;
out vec3 vertex_color;

void main()
{
    vertex_color = color;
    gl_Position = to_clip(position);
}
