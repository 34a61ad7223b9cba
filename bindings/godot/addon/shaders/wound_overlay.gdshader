// Draws wounds as a second pass over a material of any kind. It can paint a hole in a covering, but not open one.
shader_type spatial;
render_mode cull_disabled, depth_draw_never;

#include "wounds.gdshaderinc"

varying vec3 rest_position;
varying vec3 posed_view;
varying vec3 posed_normal;

void vertex() {
	rest_position = CUSTOM0.xyz;
	posed_view = VERTEX - (inverse(MODEL_MATRIX) * vec4(CAMERA_POSITION_WORLD, 1.0)).xyz;
	posed_normal = NORMAL;
}

void fragment() {
	vec3 view = normalize(posed_view);
	SunderWound wound = sunder_find_wound(rest_position, view, faceforward(normalize(posed_normal), view, posed_normal));
	if (wound.depth >= 0.0) {
		ALBEDO = sunder_wound_albedo(wound, vec3(0.12));
		NORMAL = normalize(mat3(VIEW_MATRIX * MODEL_MATRIX) * wound.normal);
		ALPHA = 1.0;
	} else {
		ALBEDO = sunder_to_albedo(sunder_blood_color(sunder_to_linear(sunder_interior_color))) * step(0.002, wound.blood);
		ALPHA = max(0.9 * wound.blood, 0.5 * wound.scorch);
	}
	ROUGHNESS = wound.depth >= 0.0 || wound.blood > 0.002 ? 0.4 : 1.0;
	if (ALPHA < 0.01) {
		discard;
	}
}
