extends Node3D
## What tests share: checks, and the things of a small game. Each test has a new one, which is its scene.

const KMH = 1 / 3.6
const ALL_SIDES = 15
const G = 9.8

var messages = []
var problems = []
var skipped = false
var rng = RandomNumberGenerator.new()
var world: SunderWorld3D:
	get:
		return SunderWorld3D.find(self)


class Walker:
	extends CharacterBody3D
	var walking = Vector3.ZERO

	func _physics_process(delta):
		velocity = Vector3(walking.x, 0 if is_on_floor() else velocity.y - G * delta, walking.z)
		move_and_slide()


func _init():
	rng.seed = int(OS.get_environment("SUNDER_SEED")) + 1


func is_jolt():
	return ProjectSettings.get_setting("physics/3d/physics_engine") == "Jolt Physics"


func check(condition, what = ""):
	if not condition:
		var caller = get_stack().filter(func(frame): return "cases/" in frame.source)
		problems.append("line %s: %s" % [caller[0].line if caller else "?", what])
	return condition


func near(actual, expected, tolerance):
	var error = actual.distance_to(expected) if actual is Vector3 else absf(actual - expected)
	return check(error <= tolerance, "%s is not %s within %s" % [actual, expected, tolerance])


## Takes the one error or warning that must have been printed.
func expect_error(text):
	check(messages.size() == 1 and text in messages[0], "%s is not one message with: %s" % [messages, text])
	messages.clear()


func steps(count):
	for i in count:
		await get_tree().physics_frame
	await get_tree().process_frame


func clear():
	for child in get_children(true):
		child.free()
	await steps(1)


## A model from the corpus, or null if that is not there.
func load_model(path):
	var file = OS.get_environment("SUNDER_CORPUS").path_join(path)
	skipped = not FileAccess.file_exists(file)
	if skipped:
		return null
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	document.append_from_file(file, state)
	return document.generate_scene(state)


func add_shape(body, shape, at):
	var collider = CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	body.position = at
	add_child(body)
	return body


func box_shape(size):
	var shape = BoxShape3D.new()
	shape.size = size
	return shape


func person_shape():
	var shape = CapsuleShape3D.new()
	shape.radius = 0.3
	shape.height = 1.8
	return shape


func add_ground():
	return add_shape(StaticBody3D.new(), box_shape(Vector3(200, 2, 200)), Vector3(0, -1, 0))


func box_mesh(size):
	var mesh = MeshInstance3D.new()
	mesh.mesh = BoxMesh.new()
	mesh.mesh.size = size
	mesh.position.y = size.y / 2
	return mesh


## A box that stands on the origin.
func add_panel(material, size, chunks = 50, anchors = 4, at = Vector3.ZERO):
	var panel = SunderDestructible3D.new()
	panel.material = material
	panel.chunk_count = chunks
	panel.anchors = anchors
	panel.seed = rng.randi()
	panel.position = at
	panel.add_child(box_mesh(size))
	add_child(panel)
	return panel


func add_rigid(shape, at, velocity, mass, body = RigidBody3D.new()):
	body.mass = mass
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.linear_velocity = velocity
	return add_shape(body, shape, at)


## A car of 1.8 by 4.2 m that rolls along -Z, with its nose 0.5 m before `z`.
func add_car(z, speed, mass = 1500.0, y = 0.0):
	var car = VehicleBody3D.new()
	for corner in 4:
		var wheel = VehicleWheel3D.new()
		wheel.position = Vector3(0.75 if corner & 1 else -0.75, -0.35, 1.4 if corner & 2 else -1.4)
		wheel.wheel_radius = 0.35
		wheel.wheel_rest_length = 0.2
		wheel.suspension_stiffness = 50
		wheel.suspension_max_force = 10 * mass
		car.add_child(wheel)
	return add_rigid(box_shape(Vector3(1.8, 1.1, 4.2)), Vector3(0, y + 0.85, z + 2.6), Vector3(0, 0, -speed), mass, car)


func add_walker(at, velocity):
	var walker = Walker.new()
	walker.walking = velocity
	return add_shape(walker, person_shape(), at)


func add_figure(at = Vector3.ZERO, config = null):
	var figure = Figure.new()
	var character = SunderCharacter3D.new()
	character.name = "Character"
	character.config = config
	figure.position = at
	figure.add_child(character)
	add_child(figure)
	return figure


func cast(from, to, mask = 0xffffffff):
	return get_world_3d().direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, mask))


func total_mass(panel):
	return panel.get_chunks().reduce(func(sum, chunk): return sum + chunk.mass, 0.0)


func bounds_of(panel):
	var chunks = panel.get_chunks()
	return chunks.reduce(func(box, chunk): return box.expand(chunk.position), AABB(chunks[0].position, Vector3.ZERO))


## The meshes that Sunder has added below a node, and that are drawn.
func drawn_meshes(node):
	var found = []
	for child in node.get_children(true):
		if child is MeshInstance3D and child not in node.get_children() and child.mesh and child.visible:
			found.append(child)
		found += drawn_meshes(child)
	return found


func record(from: Signal):
	var calls = []
	from.connect(func(...arguments): calls.append(arguments))
	return calls
