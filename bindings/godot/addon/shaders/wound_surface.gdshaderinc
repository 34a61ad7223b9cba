// The reference for drawing sunder_wound_shape. It is plain GLSL too, and Sunder's own renderer uses it as that.
//
// The surface stays where it is. A fragment in a wound follows the view ray down to the wound's wall, and takes
// that wall's colour and normal (interior mapping). So it is lit and shadowed as the skin beside it is, and the
// mesh need not be closed. Only a covering that has something else to show is discarded.

// Ten vectors for each wound: three affine maps, and then its sharpness and its layers.
uniform vec4 sunder_wounds[160];
uniform int sunder_wound_count;
// The material's sunder_covering_kind.
uniform int sunder_covering;
// It has plating and wires in place of skin and muscle, and oil in place of blood.
uniform bool sunder_is_machine;

const int SUNDER_FROM_REST = 0;
const int SUNDER_FROM_POSE = 3;
const int SUNDER_TO_CORE = 6;
const int SUNDER_SHARPNESS = 9;

const int SUNDER_FLESH = 0;
const int SUNDER_HAIR = 1;
const int SUNDER_CLOTH = 2;
const int SUNDER_ARMOUR = 3;

// How often the muscle's texture repeats in a metre.
const float SUNDER_REPEATS = 8.0;

struct SunderWound {
	bool is_torn; // The fragment lies in a hole, and may be discarded.
	float depth; // From 0 up if it shows a wall, and otherwise below 0.
	float blood; // How much lies on the surface, from 0 to 1.
	float scorch; // How much a covering is darkened round its hole, from 0 to 1.
	vec4 tissue; // The wall's shares of skin, fat, muscle and bone. They are all 0 in a dent.
	float stain; // How bloody the wall is.
	vec3 normal; // The wall's, in the posed mesh's space.
	vec2 uv; // For the muscle's texture.
};

// `w` is 1 for a point, and 0 for a direction.
vec3 sunder_map(int wound, int which, vec3 v, float w) {
	int first = 10 * wound + which;
	return vec3(dot(sunder_wounds[first], vec4(v, w)), dot(sunder_wounds[first + 1], vec4(v, w)), dot(sunder_wounds[first + 2], vec4(v, w)));
}

// A triangle wave from -1 to 1, with a period of 4.
float sunder_wave(float x) {
	return abs(mod(x - 1.0, 4.0) - 2.0) - 1.0;
}

// 1 below `low`, and 0 above `high`.
float sunder_fade(float low, float high, float x) {
	return 1.0 - smoothstep(low, high, x);
}

// Blotches from -1 to 1, about one unit across.
float sunder_mottle(vec3 p) {
	p += 0.6 * sin(2.3 * p.yzx + 1.7 * sin(1.3 * p.zxy));
	return dot(sin(2.1 * p), sin(1.7 * p.yzx + 1.0)) / 1.8;
}

// Below 1 inside the ragged shape that the core carves. Each layer has an outline of its own.
float sunder_ragged_distance(int wound, vec3 point, float layer) {
	float sharpness = sunder_wounds[10 * wound + SUNDER_SHARPNESS].x;
	float seed = 23.0 * sunder_wounds[10 * wound + SUNDER_TO_CORE].w + 1.3 * layer;
	float a = sunder_wave(seed);
	float b = sunder_wave(1.7 * seed + 1.0);
	vec3 d = point / max(length(point), 1e-6);
	float waves = 0.45 * sunder_wave(d.x * (3.5 + a) + 2.0 * b * d.y)
			+ 0.3 * sunder_wave(d.y * (7.5 + b) - 4.0 * a * d.x) * sunder_wave(5.0 * d.z + 1.0)
			+ 0.25 * sunder_wave(d.x * (10.0 - b) + d.y * (7.0 + 2.0 * a)) * sunder_wave(9.0 * d.z + 1.0);
	return mix(length(point), length(point.xz) + abs(point.y), sharpness) / pow(1.0 + (0.7 - 0.35 * sharpness) * waves, 1.0 / 3.0);
}

// Below 1 for a point of the wound's space that is inside it.
float sunder_wound_distance(int wound, vec3 point) {
	return sunder_ragged_distance(wound, point, 0.0);
}

// The wall that is seen from a point inside a wound. `view` and `normal` are unit vectors in the posed mesh's
// space, and the normal is the surface's, towards the eye.
SunderWound sunder_trace_wall(int wound, vec3 start, vec3 view, vec3 normal) {
	int rows = 10 * wound + SUNDER_FROM_POSE;
	vec3 direction = sunder_map(wound, SUNDER_FROM_POSE, view, 0.0);
	float stride = 1.2 / length(direction);
	float along = 0.0;
	for (int i = 0; i < 8; i++) {
		along += sunder_wound_distance(wound, start + (along + stride) * direction) < 1.0 ? stride : 0.0;
		stride *= 0.5;
	}
	vec3 point = start + along * direction;
	vec3 radii = 1.0 / vec3(length(sunder_wounds[rows].xyz), length(sunder_wounds[rows + 1].xyz), length(sunder_wounds[rows + 2].xyz));
	vec3 lumps = point * radii / min(radii.y, radii.z);
	float coarse = sunder_mottle(2.0 * lumps);
	float fine = sunder_mottle(6.0 * lumps + 5.0);

	vec3 slope = sunder_wound_distance(wound, point) - vec3(sunder_wound_distance(wound, point + vec3(0.08, 0.0, 0.0)),
			sunder_wound_distance(wound, point + vec3(0.0, 0.08, 0.0)), sunder_wound_distance(wound, point + vec3(0.0, 0.0, 0.08)));
	vec3 wall = normalize(slope.x * sunder_wounds[rows].xyz + slope.y * sunder_wounds[rows + 1].xyz + slope.z * sunder_wounds[rows + 2].xyz + 1e-6 * normal);
	// Leaning towards the surface's normal keeps a wall that faces away from the light from going black.
	wall = normalize(wall + 0.6 * normal + 0.22 * vec3(coarse, fine, coarse * fine));

	float depth = along * abs(dot(view, normal));
	float core_radius = radii.z / max(length(sunder_wounds[10 * wound + SUNDER_TO_CORE + 1].xyz), 1e-6);
	float below = depth / min(0.34 * min(radii.y, radii.z), 0.6 * core_radius) * (1.0 + 0.35 * coarse);
	float muscle = smoothstep(0.8, 1.1, below + 0.2 * fine);
	float bone = muscle * sunder_fade(0.96, 1.02, length(sunder_map(wound, SUNDER_TO_CORE, point, 1.0)) + 0.12 * coarse + 0.04 * fine);
	float skin = sunder_fade(0.2, 0.5, below);
	vec4 tissue = vec4(skin, (1.0 - skin) * (1.0 - muscle), muscle - bone, bone);

	vec3 metres = point * radii * SUNDER_REPEATS;
	vec3 facing = abs(slope / radii);
	vec2 uv = facing.z > max(facing.x, facing.y) ? metres.xy : facing.y > facing.x ? metres.xz : metres.yz;
	return SunderWound(false, depth / radii.z, 0.0, 0.0, tissue, clamp(0.4 + 0.35 * coarse + 0.2 * fine + 0.4 * skin - 0.2 * bone, 0.0, 1.0), wall, uv);
}

// How much blood lies on the skin at a point outside a wound. It runs down as the character stands at rest.
float sunder_blood_at(int wound, vec3 point, float outside) {
	vec3 down = normalize(sunder_map(wound, SUNDER_FROM_REST, vec3(0.0, -1.0, 0.0), 0.0));
	vec3 across = point - down * dot(point, down);
	float run = max(sunder_mottle(5.0 * across + sunder_wounds[10 * wound + SUNDER_TO_CORE].www), 0.0) * sunder_fade(0.6, 1.0, length(across));
	float reach = 0.4 + 0.2 * sunder_mottle(3.0 * point) + (dot(point, down) > 0.0 ? 0.15 + 1.3 * run : 0.0);
	return sunder_fade(0.25, 1.0, outside / reach);
}

// What a hole in a covering shows, if the covering is not discarded: the skin under it, and the wound in that.
SunderWound sunder_look_through_hole(int wound, vec3 point, float inside, vec3 view, vec3 normal) {
	vec3 direction = sunder_map(wound, SUNDER_FROM_POSE, view, 0.0);
	float gap = max(0.06, min(-point.z, 0.5));
	vec3 skin = vec3(point.xy, max(point.z, 0.0)) + direction * gap / max(abs(direction.z), 0.4 * length(direction));
	float outside = sunder_wound_distance(wound, skin) - 1.0;
	SunderWound seen = SunderWound(false, 0.0, 0.0, 0.0, vec4(1.0, 0.0, 0.0, 0.0), 0.0, normal, vec2(0.0));
	if (outside < 0.0) {
		seen = sunder_trace_wall(wound, skin, view, normal);
	} else {
		seen.stain = 0.12 + 0.1 * sunder_mottle(3.0 * skin) + 0.55 * sunder_blood_at(wound, skin, 2.0 * outside);
		seen.depth = 1.2 * sunder_fade(0.0, 0.1, inside); // The covering's edge shades it.
	}
	return seen;
}

// What the wounds do to a fragment. `rest` is its position in the rest pose. `view` and `normal` are as above.
SunderWound sunder_find_wound(vec3 rest, vec3 view, vec3 normal) {
	SunderWound found = SunderWound(false, -1.0, 0.0, 0.0, vec4(0.0), 0.0, normal, vec2(0.0));
	bool is_torn = false;
	float blood = 0.0;
	float scorch = 0.0;
	for (int i = 0; i < sunder_wound_count; i++) {
		vec3 point = sunder_map(i, SUNDER_FROM_REST, rest, 1.0);
		vec3 layers = sunder_wounds[10 * i + SUNDER_SHARPNESS].yzw;
		vec3 in_column = vec3(point.xy, point.z < 0.0 ? min(point.z + layers.x, 0.0) : point.z);
		if (dot(in_column, in_column) > 10.0) {
			continue;
		}
		// A material that serves a whole character counts as flesh, and only the wound knows better.
		bool is_loose = layers.x > 0.3 && point.z < -0.5 * layers.x - 0.15;
		bool is_dry = layers.z > 0.5;
		int kind = sunder_covering != SUNDER_FLESH ? sunder_covering : is_loose ? SUNDER_CLOTH : int(layers.y + 0.5);
		float fray = 0.035 * sunder_mottle(7.0 * point);
		SunderWound seen = found;
		if (kind == SUNDER_FLESH) {
			float outside = sunder_wound_distance(i, point) - 1.0;
			// A trace of it reaches as far as any covering's hole.
			blood = max(blood, max(sunder_blood_at(i, point, outside), outside < 1.2 ? 0.001 : 0.0));
			if (outside + abs(fray) < 0.0) {
				seen = sunder_trace_wall(i, point, view, normal);
			}
		} else {
			float width = is_dry ? 1.0 : 1.35 + 0.25 * clamp(-point.z, 0.0, 1.5);
			float inside = 1.0 - sunder_ragged_distance(i, in_column / width, 1.0) + (kind == SUNDER_ARMOUR ? fray : 2.5 * fray);
			scorch = max(scorch, smoothstep(-0.25, 0.0, inside));
			if (inside > 0.0) {
				bool has_body_below = !is_dry && (layers.y < 0.5 || is_loose);
				is_torn = is_torn || kind == SUNDER_HAIR || (is_dry ? kind == SUNDER_CLOTH : has_body_below && sunder_covering != SUNDER_FLESH);
				seen = sunder_look_through_hole(i, is_dry ? in_column : point, inside, view, normal);
				seen.tissue *= is_dry ? 0.0 : 1.0;
			}
		}
		// Where wounds overlap, a cavity wins over bare skin, and else the deeper one.
		if (seen.depth + 9.0 * (seen.tissue.z + seen.tissue.w) > found.depth + 9.0 * (found.tissue.z + found.tissue.w)) {
			found = seen;
		}
	}
	found.is_torn = is_torn;
	found.blood = blood;
	found.scorch = scorch;
	return found;
}

// The linear colour of blood, from that of the muscle.
vec3 sunder_blood_color(vec3 interior) {
	return sunder_is_machine ? vec3(0.04) : 0.45 * interior * interior / max(max(interior.r, interior.g), max(interior.b, 1e-4));
}

// The colour of a surface beside a wound. Blood covers it, since a tint would turn blue cloth black.
vec3 sunder_stain_surface(SunderWound wound, vec3 interior, vec3 surface) {
	return mix(surface * (1.0 - 0.6 * wound.scorch), sunder_blood_color(interior), 0.97 * wound.blood);
}

// The linear colour of a wall. `fibres` is the muscle's texture at the wound's UVs, and `surface` the colour of a dent.
vec3 sunder_wall_color(SunderWound wound, vec3 interior, vec3 core, vec3 fibres, vec3 surface) {
	vec3 blood = sunder_blood_color(interior);
	vec3 skin = sunder_is_machine ? vec3(1.0) : vec3(0.82, 0.5, 0.52);
	vec3 fat = sunder_is_machine ? vec3(0.15) : vec3(1.0, 0.8, 0.42);
	vec3 pale = core * (wound.tissue.x * skin + wound.tissue.y * fat + wound.tissue.w);
	float clean = (1.0 - wound.stain) * (1.0 - wound.stain);
	vec3 color = mix(blood * (wound.tissue.x + wound.tissue.y + wound.tissue.w), pale, clean)
			+ wound.tissue.z * interior * fibres * (1.15 - 0.5 * wound.stain)
			+ (1.0 - dot(wound.tissue, vec4(1.0))) * 0.6 * surface;
	return color * (1.0 - 0.35 * min(wound.depth, 1.2));
}
