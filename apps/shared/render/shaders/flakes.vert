// Falling snow. Flakes fill a cube before the eye, and wrap round its sides.
uniform float time;

out float opacity;

void main()
{
    uvec3 bits = uint(gl_VertexID + 1) * uvec3(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u);
    vec3 random = vec3((bits ^ bits >> 15) * 0x2c1b3c6du >> 8) / 16777216;
    float side = 12;
    vec3 middle = eye - 0.5 * side * camera_axes[2];
    vec3 fallen = vec3(0.3 * time + 0.1 * sin(time + 40 * random.y), -(0.7 + 0.5 * fract(97 * random.x)) * time, 0.1 * sin(1.3 * time + 50 * random.x));
    gl_Position = to_clip(middle + side * (fract(random + (fallen - middle) / side) - 0.5));
    float pixels = 0.007 * viewport.y / (lens.y * max(gl_Position.w, 1));
    gl_PointSize = max(pixels, 1.5);
    opacity = 0.85 * min(pixels / 1.5, 1);
}
