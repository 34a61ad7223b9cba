// Bricks, stones or planks in staggered courses, on UVs that are in metres.
shader_type spatial;

uniform vec2 size = vec2(0.36, 0.14);
uniform float joint = 0.016;
uniform vec3 dark : source_color;
uniform vec3 light : source_color;
uniform vec3 joint_color : source_color;
uniform sampler2D grain : filter_linear_mipmap, repeat_enable;

void fragment() {
	vec2 place = UV / size;
	place.x += 0.5 * floor(place.y);
	float shade = fract(sin(dot(floor(place), vec2(12.9898, 78.233))) * 43758.5453);
	vec2 inset = (0.5 - abs(fract(place) - 0.5)) * size;
	vec2 pixel = fwidth(UV) + 1e-5;
	vec2 in_joint = clamp((0.5 * joint - inset) / pixel + 0.5, vec2(0.0), min(joint / pixel, 1.0));
	ALBEDO = mix(mix(dark, light, shade), joint_color, max(in_joint.x, in_joint.y));
	ALBEDO *= 0.8 + 0.3 * texture(grain, 0.1 * UV / size).r;
	ROUGHNESS = 0.9;
}
