extends SceneTree
## Measures one scene in a process of its own, and prints the result as JSON. The arguments are "sunder" or "usual",
## and the scene: "walls" (50 of one kind), "kinds" (50 different ones), "collapse" or "blast" (10 walls).

const BLAST_SPEED := 3.0

var _walls: Array[Node3D] = []
var _result: Dictionary[String, float] = {}


func _initialize() -> void:
	var way: String = OS.get_cmdline_user_args()[0]
	var scene: String = OS.get_cmdline_user_args()[1]
	var stands: bool = scene in ["walls", "kinds"]
	_set_stage()
	await _frames(3)
	var start: int = Time.get_ticks_usec()
	for i: int in 50 if stands else 10:
		var packed: PackedScene = load("res://bench/%s_%d.scn" % [way, i if scene == "kinds" else 0])
		var wall := packed.instantiate() as Node3D
		wall.position = Vector3(i % 5 * 5 - 10, 0, -5 * floorf(i / 5.0))
		root.add_child(wall)
		_walls.append(wall)
	await _frames(2)
	_result["load_ms"] = (Time.get_ticks_usec() - start) / 1000.0
	await _frames(3)
	await _time_frames(20 if stands else 300, "" if stands else scene)
	print(JSON.stringify(_result))
	quit()


func _frames(count: int) -> void:
	for i: int in count:
		await process_frame


func _set_stage() -> void:
	var camera := Camera3D.new()
	var ground := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	var box := BoxShape3D.new()
	box.size = Vector3(200, 2, 200)
	shape.shape = box
	ground.position.y = -1
	ground.add_child(shape)
	# Drawing this compiles the standard material's shader, which is no part of either way's load.
	var marker := MeshInstance3D.new()
	marker.mesh = BoxMesh.new()
	marker.material_override = StandardMaterial3D.new()
	ground.add_child(marker)
	camera.transform = Transform3D(Basis(Vector3.RIGHT, -0.5), Vector3(0, 14, 16))
	var sun := DirectionalLight3D.new()
	sun.rotation.x = -1
	for node: Node in [camera, ground, sun]:
		root.add_child(node)


## In a collapse, the lowest 0.6 m of each wall is blown out. In a blast, every chunk is thrown.
func _break(wall: Node3D, scene: String) -> void:
	var centres: Array[Vector3] = [Vector3(0, 1.5, 0.5)]
	var radius := 3.0
	if scene == "collapse":
		centres.assign(range(9).map(func(i: int) -> Vector3: return Vector3(i / 2.0 - 2, 0.2, 0.2)))
		radius = 0.55
	for centre: Vector3 in centres:
		if wall is SunderDestructible3D:
			SunderWorld3D.find(root).blast(wall.position + centre, radius, BLAST_SPEED)
		for body: RigidBody3D in wall.find_children("*", "RigidBody3D", false):
			var offset: Vector3 = body.position - centre
			body.freeze = false
			if offset.length() < radius:
				body.linear_velocity = offset.normalized() * BLAST_SPEED * (1.0 - 0.6 * offset.length() / radius)


func _time_frames(count: int, scene: String) -> void:
	var start: int = Time.get_ticks_usec()
	var sums: Dictionary[String, float] = {"glue_usec": 0.0, "draw_usec": 0.0, "world_usec": 0.0, "awake": 0.0}
	var calls := 0
	for wall: Node3D in _walls:
		if scene:
			_break(wall, scene)
	for i: int in count:
		await process_frame
		calls = maxi(calls, root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME))
		var stats: Dictionary = SunderWorld3D.find(root).get_stats() if _walls[0] is SunderDestructible3D else {}
		for key: String in sums:
			sums[key] += stats.get(key, 0)
	_result["frame_ms"] = (Time.get_ticks_usec() - start) / 1000.0 / count
	_result["draw_calls"] = calls - 1
	for key: String in sums:
		_result[key] = sums[key] / count
