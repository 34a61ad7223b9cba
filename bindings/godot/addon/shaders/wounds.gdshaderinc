// Draws a SunderCharacter3D's wounds in a shader of your own; wounded.gdshader shows how. The skin in a wound is
// discarded. Through the hole the far side of the body shows from behind, and is shaded as the wound's wall. So the
// shader needs `render_mode cull_disabled`.

// Ten vectors for each wound: three affine maps, and its sharpness.
uniform vec4 sunder_wounds[160];
uniform int sunder_wound_count = 0;
uniform vec3 sunder_interior_color : source_color = vec3(0.45, 0.05, 0.05);
uniform vec3 sunder_core_color : source_color = vec3(0.9, 0.87, 0.75);

const int SUNDER_FROM_REST = 0;
const int SUNDER_FROM_POSE = 3;
const int SUNDER_TO_CORE = 6;
const int SUNDER_SHARPNESS = 9;

// `w` is 1 for a point, and 0 for a direction.
vec3 sunder_map(int wound, int which, vec3 v, float w) {
	int first = 10 * wound + which;
	return vec3(dot(sunder_wounds[first], vec4(v, w)), dot(sunder_wounds[first + 1], vec4(v, w)), dot(sunder_wounds[first + 2], vec4(v, w)));
}

// Below 1 for a point of the wound's space that is inside it.
float sunder_wound_distance(int wound, vec3 point) {
	return mix(length(point), length(point.xz) + abs(point.y), sunder_wounds[10 * wound + SUNDER_SHARPNESS].x);
}

// `rest` is the fragment's position in the rest pose, which the vertex has in CUSTOM0.
bool sunder_is_wounded(vec3 rest) {
	for (int i = 0; i < sunder_wound_count; i++) {
		if (sunder_wound_distance(i, sunder_map(i, SUNDER_FROM_REST, rest, 1.0)) < 1.0) {
			return true;
		}
	}
	return false;
}

// The parameter at which a line in a wound's space leaves the wound, or -1.
float sunder_wound_exit(int wound, vec3 start, vec3 direction) {
	float middle = -dot(start, direction) / dot(direction, direction);
	vec3 nearest = start + middle * direction;
	float half_length = sqrt(max(1.0 - dot(nearest, nearest), 0.0) / dot(direction, direction));
	for (int i = 1; i < 32 && half_length > 0.0; i++) {
		float along = half_length * (1.0 - float(i) / 16.0);
		if (sunder_wound_distance(wound, nearest + along * direction) < 1.0) {
			return middle + along;
		}
	}
	return -1.0;
}

// Finds the wall that is seen from `eye` in front of a back face at `point`. All are in the mesh's space.
bool sunder_find_wall(vec3 eye, vec3 point, out vec3 color, out vec3 normal) {
	float furthest = 0.0;
	color = sunder_interior_color;
	normal = normalize(eye - point);
	for (int i = 0; i < sunder_wound_count; i++) {
		vec3 start = sunder_map(i, SUNDER_FROM_POSE, eye, 1.0);
		vec3 direction = sunder_map(i, SUNDER_FROM_POSE, point - eye, 0.0);
		float exit = sunder_wound_exit(i, start, direction);
		if (exit > furthest && exit <= 1.02) {
			furthest = exit;
			vec3 wall = start + exit * direction;
			int rows = 10 * i + SUNDER_FROM_POSE;
			normal = -normalize(wall.x * sunder_wounds[rows].xyz + wall.y * sunder_wounds[rows + 1].xyz + wall.z * sunder_wounds[rows + 2].xyz);
			color = length(sunder_map(i, SUNDER_TO_CORE, wall, 1.0)) < 1.0 ? sunder_core_color : sunder_interior_color;
		}
	}
	return furthest > 0.0;
}
