void main()
{
    gl_FragDepth = depth_at(distance_to_ground(view_ray(gl_FragCoord.xy)));
}
