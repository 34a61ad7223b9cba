// Stands in for a StandardMaterial3D on a character with shader wounds.
shader_type spatial;
render_mode cull_disabled, diffuse_burley;

#include "wounds.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform bool vertex_color_use_as_albedo = false;
uniform bool normal_enabled = false;
uniform sampler2D normal_texture : hint_normal;
uniform float roughness = 1.0;
uniform float metallic = 0.0;
uniform float alpha_cutoff = 0.0;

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
	vec4 color = albedo_color * texture(albedo_texture, UV) * (vertex_color_use_as_albedo ? COLOR : vec4(1.0));
	// Artists mask out the skin under clothes, which a wound lays bare.
	if (wound.is_torn || (color.a < alpha_cutoff && wound.blood <= 0.0)) {
		discard;
	}
	ALBEDO = sunder_stained_albedo(wound, color.rgb);
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_enabled && FRONT_FACING && wound.depth < 0.0 ? 1.0 : 0.0;
	ROUGHNESS = mix(roughness, 0.4, wound.blood);
	METALLIC = metallic * (1.0 - wound.blood);
	if (wound.depth >= 0.0) {
		ALBEDO = sunder_wound_albedo(wound, color.rgb);
		NORMAL = normalize(mat3(VIEW_MATRIX * MODEL_MATRIX) * wound.normal);
		ROUGHNESS = 0.4;
		METALLIC = 0.0;
	}
}
