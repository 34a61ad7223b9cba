@tool
class_name Figure
extends Node3D
## A rigged figure of 1.8 m that faces +Z, with a "walk" clip and a "breathe" blend shape, made by code.

## Each bone's parent, and its place in the model. A name that ends in ".l" is mirrored as ".r".
const BONES: Dictionary[String, Array] = {
	"hips": ["", Vector3(0, 0.95, 0)],
	"chest": ["hips", Vector3(0, 1.2, 0)],
	"head": ["chest", Vector3(0, 1.55, 0)],
	"arm.l": ["chest", Vector3(0.23, 1.45, 0)],
	"forearm.l": ["arm.l", Vector3(0.32, 1.17, 0)],
	"hand.l": ["forearm.l", Vector3(0.38, 0.92, 0)],
	"thigh.l": ["hips", Vector3(0.1, 0.9, 0)],
	"shin.l": ["thigh.l", Vector3(0.11, 0.5, 0)],
	"foot.l": ["shin.l", Vector3(0.11, 0.1, 0)],
}
const SIDES := 10

@export var coat_color := Color(0.25, 0.35, 0.55)
@export var has_cape := false

var skeleton: Skeleton3D
var body: MeshInstance3D
var player: AnimationPlayer


## A ring of a tube: its bone, its centre, and its radii along X and Z.
class Ring:
	var bone: String
	var centre: Vector3
	var radii: Vector2

	func _init(bone_name: String, x: float, y: float, width: float, depth: float = width, z: float = 0.0) -> void:
		bone = bone_name
		centre = Vector3(x, y, z)
		radii = Vector2(width, depth)


func _enter_tree() -> void:
	if not skeleton:
		build()


func build() -> void:
	skeleton = Skeleton3D.new()
	skeleton.name = "Skeleton"
	add_child(skeleton)
	for bone: String in BONES:
		_add_bone(bone, 1.0)
		if bone.ends_with(".l"):
			_add_bone(bone, -1.0)
	skeleton.reset_bone_poses()
	body = _add_mesh("Body", _body_mesh())
	if has_cape:
		_add_mesh("Cape", _cape_mesh())
	_add_player()


func _sided(bone: String, side: float) -> String:
	return bone if side > 0.0 else bone.replace(".l", ".r")


func _add_bone(bone: String, side: float) -> void:
	var parent_name: String = BONES[bone][0]
	var place: Vector3 = BONES[bone][1]
	var index: int = skeleton.add_bone(_sided(bone, side))
	if parent_name:
		skeleton.set_bone_parent(index, skeleton.find_bone(_sided(parent_name, side)))
		place -= BONES[parent_name][1]
	skeleton.set_bone_rest(index, Transform3D(Basis.IDENTITY, place * Vector3(side, 1, 1)))


func _add_mesh(mesh_name: String, mesh: ArrayMesh) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.name = mesh_name
	node.mesh = mesh
	node.skin = skeleton.create_skin_from_rest_transforms()
	node.skeleton = ^".."
	skeleton.add_child(node)
	return node


func _add_vertex(surface: SurfaceTool, bone: String, point: Vector3) -> void:
	surface.set_bones([skeleton.find_bone(bone), 0, 0, 0])
	surface.set_weights([1.0, 0.0, 0.0, 0.0])
	surface.add_vertex(point)


## A closed tube through rings that are listed from the top down.
func _add_tube(surface: SurfaceTool, rings: Array[Ring], side: float) -> void:
	var top: Ring = rings[0]
	var bottom: Ring = rings[-1]
	var closed: Array[Ring] = [Ring.new(top.bone, top.centre.x, top.centre.y + 0.3 * top.radii.x, 0.0)]
	closed.append_array(rings)
	closed.append(Ring.new(bottom.bone, bottom.centre.x, bottom.centre.y, 0.0, 0.0, bottom.centre.z))
	for row: int in closed.size() - 1:
		for column: int in SIDES:
			var quad: Array[Vector2i] = [
				Vector2i(0, 0), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 0), Vector2i(1, 1), Vector2i(0, 1),
			]
			for corner: Vector2i in quad.slice(3 * int(row == closed.size() - 2), 3 if row == 0 else 6):
				var ring: Ring = closed[row + corner.x]
				var around: Vector2 = ring.radii * Vector2.from_angle(TAU * ((column + corner.y) % SIDES) / SIDES)
				var point: Vector3 = ring.centre * Vector3(side, 1, 1) + Vector3(around.x, 0, around.y)
				_add_vertex(surface, _sided(ring.bone, side), point)


func _commit(mesh: ArrayMesh, surface: SurfaceTool, material_name: String, color: Color) -> void:
	surface.index()
	surface.generate_normals()
	var arrays: Array = surface.commit_to_arrays()
	var swollen: Array = []
	swollen.resize(Mesh.ARRAY_MAX)
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	points = points.duplicate()
	for i: int in points.size():
		points[i].z *= 1.0 + 0.3 * float(absf(points[i].x) < 0.2 and absf(points[i].y - 1.3) < 0.16)
	swollen[Mesh.ARRAY_VERTEX] = points
	swollen[Mesh.ARRAY_NORMAL] = arrays[Mesh.ARRAY_NORMAL]
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [swollen] if mesh.get_blend_shape_count() else [])
	var material := StandardMaterial3D.new()
	material.resource_name = material_name
	material.albedo_color = color
	material.cull_mode = BaseMaterial3D.CULL_DISABLED if material_name == "cloth" else BaseMaterial3D.CULL_BACK
	mesh.surface_set_material(mesh.get_surface_count() - 1, material)


func _body_mesh() -> ArrayMesh:
	var mesh := ArrayMesh.new()
	mesh.blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED
	mesh.add_blend_shape("breathe")
	var coat := SurfaceTool.new()
	var skin := SurfaceTool.new()
	coat.begin(Mesh.PRIMITIVE_TRIANGLES)
	skin.begin(Mesh.PRIMITIVE_TRIANGLES)
	_add_tube(coat, [
		Ring.new("chest", 0, 1.5, 0.14, 0.08), Ring.new("chest", 0, 1.42, 0.2, 0.11),
		Ring.new("chest", 0, 1.24, 0.17, 0.11), Ring.new("hips", 0, 1.12, 0.15, 0.1),
		Ring.new("hips", 0, 0.96, 0.18, 0.11), Ring.new("hips", 0, 0.87, 0.15, 0.09),
	], 1.0)
	_add_tube(skin, [
		Ring.new("head", 0, 1.78, 0.065), Ring.new("head", 0, 1.72, 0.095), Ring.new("head", 0, 1.63, 0.09),
		Ring.new("head", 0, 1.57, 0.05), Ring.new("chest", 0, 1.49, 0.05),
	], 1.0)
	for side: float in [1.0, -1.0]:
		_add_tube(coat, [
			Ring.new("chest", 0.21, 1.47, 0.055), Ring.new("arm.l", 0.245, 1.38, 0.06),
			Ring.new("arm.l", 0.31, 1.2, 0.05),
			Ring.new("forearm.l", 0.33, 1.13, 0.048), Ring.new("forearm.l", 0.375, 0.95, 0.036),
			Ring.new("hand.l", 0.385, 0.89, 0.03, 0.048), Ring.new("hand.l", 0.395, 0.79, 0.02, 0.035),
		], side)
		_add_tube(coat, [
			Ring.new("hips", 0.09, 0.94, 0.08), Ring.new("thigh.l", 0.1, 0.82, 0.088),
			Ring.new("thigh.l", 0.11, 0.55, 0.064),
			Ring.new("shin.l", 0.11, 0.45, 0.062), Ring.new("shin.l", 0.11, 0.14, 0.045),
			Ring.new("foot.l", 0.11, 0.07, 0.052, 0.11, 0.04), Ring.new("foot.l", 0.11, 0.0, 0.056, 0.14, 0.06),
		], side)
	_commit(mesh, coat, "coat", coat_color)
	_commit(mesh, skin, "skin", Color(0.85, 0.65, 0.52))
	return mesh


func _cape_mesh() -> ArrayMesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for row: int in 10:
		for column: int in 6:
			for corner: Vector2 in [
				Vector2(0, 0), Vector2(1, 1), Vector2(1, 0), Vector2(0, 0), Vector2(0, 1), Vector2(1, 1),
			]:
				var down: float = (row + corner.y) / 10.0
				var across: float = ((column + corner.x) / 6.0 - 0.5) * (0.36 + 0.24 * down)
				_add_vertex(surface, "chest", Vector3(across, 1.5 - down, -0.14 - 0.1 * down))
	var mesh := ArrayMesh.new()
	_commit(mesh, surface, "cloth", Color(0.6, 0.1, 0.1))
	return mesh


func _add_player() -> void:
	var walk := Animation.new()
	walk.loop_mode = Animation.LOOP_LINEAR
	# Each bone swings about X: by its mean, plus its amplitude times a sine with this phase.
	var swings: Dictionary[String, Vector3] = {
		"thigh.l": Vector3(-0.1, 0.45, 0.0), "shin.l": Vector3(0.4, 0.4, -0.25),
		"arm.l": Vector3(0.0, 0.4, 0.5), "forearm.l": Vector3(-0.4, 0.2, 0.5),
	}
	for bone: String in swings:
		for side: float in [1.0, -1.0]:
			var track: int = walk.add_track(Animation.TYPE_ROTATION_3D)
			walk.track_set_path(track, "Skeleton:" + _sided(bone, side))
			for key: int in 12:
				var angle: float = swings[bone].x + side * swings[bone].y * sin(TAU * (key / 12.0 + swings[bone].z))
				walk.rotation_track_insert_key(track, key / 12.0, Quaternion(Vector3.RIGHT, angle))
	var library := AnimationLibrary.new()
	library.add_animation("walk", walk)
	player = AnimationPlayer.new()
	player.name = "AnimationPlayer"
	player.add_animation_library("", library)
	add_child(player)
