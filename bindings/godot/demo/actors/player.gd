class_name Player
extends CharacterBody3D
## Walks, looks around and gets hurt.

signal health_changed(health: float)
signal died

const WALK_SPEED := 3.0
const SPRINT_SPEED := 7.0
const JUMP_SPEED := 4.5
const RADIANS_PER_PIXEL := 0.0025
const METRES_PER_CYCLE := 2.2

var health := 100.0

@onready var head: Node3D = $Head
@onready var camera: Camera3D = $Head/SpringArm/Camera
@onready var weapons: Weapons = $Head/Weapons
@onready var _figure: Figure = $Figure


func _ready() -> void:
	($Head/SpringArm as SpringArm3D).add_excluded_object(get_rid())
	_raise_arm("arm.r", -1.0)
	_raise_arm("forearm.r", -0.9)
	_figure.player.play("walk")


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotation.y -= motion.screen_relative.x * RADIANS_PER_PIXEL
		head.rotation.x = clampf(head.rotation.x - motion.screen_relative.y * RADIANS_PER_PIXEL, -1.2, 1.0)


func _physics_process(delta: float) -> void:
	var stick: Vector2 = Input.get_vector("left", "right", "forward", "back")
	var speed: float = SPRINT_SPEED if Input.is_action_pressed("sprint") else WALK_SPEED
	velocity = basis * Vector3(stick.x * speed, velocity.y, stick.y * speed) + get_gravity() * delta
	if is_on_floor() and Input.is_action_just_pressed("jump"):
		velocity.y = JUMP_SPEED
	move_and_slide()
	_figure.player.speed_scale = stick.length() * speed / METRES_PER_CYCLE
	if not stick:
		_figure.player.seek(0.0)


func hurt(damage: float) -> void:
	health -= damage
	health_changed.emit(health)
	if health <= 0.0:
		died.emit()


func _raise_arm(bone: String, angle: float) -> void:
	var walk: Animation = _figure.player.get_animation("walk")
	walk.remove_track(walk.find_track("Skeleton:" + bone, Animation.TYPE_ROTATION_3D))
	_figure.skeleton.set_bone_pose_rotation(_figure.skeleton.find_bone(bone), Quaternion(Vector3.RIGHT, angle))
