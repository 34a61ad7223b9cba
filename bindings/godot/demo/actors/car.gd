class_name Car
extends VehicleBody3D
## An ordinary vehicle. It needs no code to break walls: its mass and its speed do that.

const ENGINE_FORCE := 3500.0
const BRAKE_FORCE := 40.0
const STEERING_LOCK := 0.5
const CAMERA_OFFSET := Vector3(0, 3, -7)

var driver: Player

@onready var _camera: Camera3D = $Camera


func _physics_process(delta: float) -> void:
	engine_force = Input.get_axis("back", "forward") * ENGINE_FORCE if driver else 0.0
	brake = BRAKE_FORCE if not driver or Input.is_action_pressed("jump") else 0.0
	if driver:
		steering = move_toward(steering, Input.get_axis("right", "left") * STEERING_LOCK, 2.0 * delta)
		driver.global_position = global_position
		_follow(5.0 * delta)


func get_in(player: Player) -> void:
	driver = player
	driver.process_mode = Node.PROCESS_MODE_DISABLED
	driver.hide()
	_follow(1.0)
	_camera.make_current()


func get_out() -> void:
	driver.global_position = ($Door as Node3D).global_position
	driver.global_rotation.y = global_rotation.y + PI
	# Otherwise the body would come back inside the car, and shove it.
	driver.force_update_transform()
	driver.process_mode = Node.PROCESS_MODE_INHERIT
	driver.show()
	driver.camera.make_current()
	driver = null


func _follow(weight: float) -> void:
	var behind: Vector3 = global_position + CAMERA_OFFSET.rotated(Vector3.UP, global_rotation.y)
	_camera.look_at_from_position(_camera.global_position.lerp(behind, weight), global_position + Vector3.UP)
