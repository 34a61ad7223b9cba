// Snow, sand and mud. SunderSnow3D gives each vertex its compaction in red, and in green its depth over twice the
// untouched depth.
shader_type spatial;

uniform vec3 color : source_color = vec3(0.95, 0.96, 0.98);
// With 0, this draws sand or mud.
uniform float sparkle : hint_range(0.0, 1.0) = 1.0;

// Light that has gone through ice comes out blue.
const vec3 ICE = vec3(0.5, 0.72, 1.0);

varying vec3 grain_point;

// Three numbers from -0.5 to 0.5.
vec3 hash(vec3 cell) {
	uvec3 bits = uvec3(ivec3(cell)) * uvec3(2654435761u, 2246822507u, 3266489909u);
	uint mixed = bits.x ^ bits.y ^ bits.z;
	mixed = (mixed ^ (mixed >> 15u)) * 739982445u;
	mixed = (mixed ^ (mixed >> 13u)) * 695872825u;
	return vec3(uvec3(mixed >> 2u, mixed >> 12u, mixed >> 22u) & uvec3(1023u)) / 1023.0 - 0.5;
}

vec3 noise(vec2 point) {
	vec3 cell = vec3(floor(point), 0.0);
	vec2 t = smoothstep(0.0, 1.0, fract(point));
	return mix(mix(hash(cell), hash(cell + vec3(1, 0, 0)), t.x), mix(hash(cell + vec3(0, 1, 0)), hash(cell + vec3(1, 1, 0)), t.x), t.y);
}

void vertex() {
	grain_point = VERTEX;
}

void fragment() {
	float compaction = COLOR.r;
	float hollow = clamp(1.0 - 2.0 * COLOR.g, 0.0, 1.0);
	float pixel = length(fwidth(grain_point));

	// Packed grains scatter less, so light goes further in and takes on more of their colour.
	vec3 base = OUTPUT_IS_SRGB ? pow(color, vec3(2.2)) : color;
	base = pow(base, vec3(1.0 + 3.0 * compaction)) * (0.85 - 0.3 * compaction) * mix(vec3(1.0), ICE, 0.35 * sparkle * hollow);
	ALBEDO = OUTPUT_IS_SRGB ? pow(base, vec3(1.0 / 2.2)) : base;
	AO = 1.0 - 0.35 * hollow;

	vec2 level = grain_point.xz + 0.37 * grain_point.y;
	vec3 grain = 0.3 * noise(61.0 * level) * (1.0 - smoothstep(0.005, 0.03, pixel)) + 0.22 * noise(vec2(2.0, 4.0) * level);
	// A few cells hold a crystal that faces any way. Cells double with distance, to stay about a pixel wide.
	vec3 crystal = hash(floor(grain_point / exp2(ceil(log2(min(length(dFdx(grain_point)), length(dFdy(grain_point))) + 1e-9)))));
	float glint = step(0.5 - 0.02 * sparkle * (1.0 - compaction), crystal.y);
	vec3 tilt = grain * (1.0 - 0.6 * compaction) + 0.9 * glint * vec3(crystal.x, 0.0, crystal.z);
	NORMAL = normalize(NORMAL + mat3(VIEW_MATRIX) * tilt);
	ROUGHNESS = mix(0.85 - 0.3 * compaction, 0.2, glint);
	SPECULAR = mix(0.25, 1.0, glint);
}
