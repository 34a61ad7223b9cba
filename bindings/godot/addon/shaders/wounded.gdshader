// Stands in for a StandardMaterial3D on a character with shader wounds.
shader_type spatial;
render_mode cull_disabled;

#include "wounds.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform bool vertex_color_use_as_albedo = false;
uniform bool normal_enabled = false;
uniform sampler2D normal_texture : hint_normal;
uniform float roughness = 1.0;
uniform float metallic = 0.0;

varying vec3 rest_position;
varying vec3 posed_position;
varying flat vec3 eye;

void vertex() {
	rest_position = CUSTOM0.xyz;
	posed_position = VERTEX;
	eye = (inverse(MODEL_MATRIX) * vec4(CAMERA_POSITION_WORLD, 1.0)).xyz;
}

void fragment() {
	if (sunder_is_wounded(rest_position)) {
		discard;
	}
	ALBEDO = albedo_color.rgb * texture(albedo_texture, UV).rgb * (vertex_color_use_as_albedo ? COLOR.rgb : vec3(1.0));
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_enabled && FRONT_FACING ? 1.0 : 0.0;
	ROUGHNESS = roughness;
	METALLIC = metallic;
	vec3 wall_color;
	vec3 wall_normal;
	if (!FRONT_FACING && sunder_find_wall(eye, posed_position, wall_color, wall_normal)) {
		ALBEDO = wall_color;
		NORMAL = normalize(mat3(VIEW_MATRIX * MODEL_MATRIX) * wall_normal);
		// The fragment lies inside the body, where the sun's shadow would leave it black.
		EMISSION = wall_color * (0.1 + 0.9 * pow(max(dot(NORMAL, normalize(VIEW + vec3(0.4, 0.6, 0.0))), 0.0), 2.0));
		ROUGHNESS = 0.45;
		METALLIC = 0.0;
	}
}
