extends SceneTree
## Saves each wall twice: as a SunderDestructible3D with its bake, and in the usual way, with a frozen RigidBody3D, a
## convex shape and a mesh for each of the chunks that the tool has cut.

const WALL_SIZE := Vector3(4, 3, 0.3)


func _initialize() -> void:
	await process_frame
	var material := StandardMaterial3D.new()
	for wall: int in 50:
		var sunder: Node3D = _sunder_wall(wall, material)
		_save(sunder, "res://bench/sunder_%d.scn" % wall)
		_save(_usual_wall(wall), "res://bench/usual_%d.scn" % wall)
	quit()


func _save(wall: Node3D, path: String) -> void:
	for node: Node in wall.find_children("*", "", true, false):
		node.owner = wall
	var scene := PackedScene.new()
	scene.pack(wall)
	ResourceSaver.save(scene, path)
	wall.free()


func _sunder_wall(wall_seed: int, material: Material) -> Node3D:
	var wall := SunderDestructible3D.new()
	var mesh := MeshInstance3D.new()
	var box := BoxMesh.new()
	box.size = WALL_SIZE
	box.material = material
	mesh.mesh = box
	mesh.position.y = WALL_SIZE.y / 2.0
	wall.chunk_count = 200
	wall.seed = wall_seed
	wall.add_child(mesh)
	root.add_child(wall)
	wall.store_bake()
	return wall


func _usual_wall(wall_seed: int) -> Node3D:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file("res://bench/cut/%d.glb" % wall_seed, state)
	var cut: Node = document.generate_scene(state)
	var wall := Node3D.new()
	var materials: Array[Material] = [StandardMaterial3D.new(), StandardMaterial3D.new()]
	root.add_child(cut)
	for chunk: MeshInstance3D in cut.find_children("*", "MeshInstance3D", true, false):
		var body := RigidBody3D.new()
		var shape := CollisionShape3D.new()
		var mesh := MeshInstance3D.new()
		mesh.mesh = chunk.mesh
		for surface: int in mesh.mesh.get_surface_count():
			mesh.mesh.surface_set_material(surface, materials[surface])
		shape.shape = chunk.mesh.create_convex_shape()
		body.position = chunk.global_position
		body.mass = 2400.0 * WALL_SIZE.x * WALL_SIZE.y * WALL_SIZE.z / 200.0
		body.freeze = true
		body.add_child(mesh, true)
		body.add_child(shape, true)
		wall.add_child(body, true)
	cut.free()
	return wall
