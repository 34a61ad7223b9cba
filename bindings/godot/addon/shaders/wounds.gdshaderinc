// Draws a SunderCharacter3D's wounds in a shader of your own; wounded.gdshader shows how.
#include "wound_surface.gdshaderinc"

uniform vec3 sunder_interior_color : source_color = vec3(0.45, 0.05, 0.05);
uniform vec3 sunder_core_color : source_color = vec3(0.9, 0.87, 0.75);
uniform sampler2D sunder_interior_texture : source_color, hint_default_white, repeat_enable, filter_linear_mipmap;

// In the Compatibility renderer, a shader's colours and its ALBEDO are sRGB. These powers convert near enough.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const float SUNDER_GAMMA = 2.2;
#else
const float SUNDER_GAMMA = 1.0;
#endif

vec3 sunder_to_linear(vec3 color) {
	return pow(max(color, 0.0), vec3(SUNDER_GAMMA));
}

vec3 sunder_to_albedo(vec3 linear) {
	return pow(max(linear, 0.0), vec3(1.0 / SUNDER_GAMMA));
}

// The colour of a fragment beside a wound. `surface` is the material's own.
vec3 sunder_stained_albedo(SunderWound wound, vec3 surface) {
	return sunder_to_albedo(sunder_stain_surface(wound, sunder_to_linear(sunder_interior_color), sunder_to_linear(surface)));
}

// The colour of a fragment that shows a wall. `surface` is the material's own.
vec3 sunder_wound_albedo(SunderWound wound, vec3 surface) {
	vec3 fibres = sunder_to_linear(textureLod(sunder_interior_texture, wound.uv, 1.0).rgb);
	return sunder_to_albedo(sunder_wall_color(wound, sunder_to_linear(sunder_interior_color), sunder_to_linear(sunder_core_color), fibres, sunder_to_linear(surface)));
}

// The next two serve a shader that discards all skin in a wound, which notches its outline too. That one needs
// `render_mode cull_disabled` and a closed mesh, whose far side it shades as the wall.

// `rest` is the fragment's position in the rest pose, which the vertex has in CUSTOM0.
bool sunder_is_wounded(vec3 rest) {
	for (int i = 0; i < sunder_wound_count; i++) {
		if (sunder_wound_distance(i, sunder_map(i, SUNDER_FROM_REST, rest, 1.0)) < 1.0) {
			return true;
		}
	}
	return false;
}

// Finds the wall that is seen from `eye` in front of a back face at `point`. All are in the mesh's space.
bool sunder_find_wall(vec3 eye, vec3 point, out vec3 color, out vec3 normal) {
	vec3 view = normalize(point - eye);
	color = sunder_interior_color;
	normal = -view;
	for (int i = 0; i < sunder_wound_count; i++) {
		vec3 start = sunder_map(i, SUNDER_FROM_POSE, eye, 1.0);
		vec3 direction = sunder_map(i, SUNDER_FROM_POSE, view, 0.0);
		vec3 nearest = start - direction * dot(start, direction) / dot(direction, direction);
		if (length(nearest) < 1.2) {
			SunderWound wall = sunder_trace_wall(i, nearest, view, -view);
			color = sunder_wound_albedo(wall, color);
			normal = wall.normal;
			return true;
		}
	}
	return false;
}
