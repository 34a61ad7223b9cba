class_name Weapons
extends Node3D
## A rifle and grenades, aimed through the middle of a camera's view.

const GRENADE: PackedScene = preload("res://actors/grenade.tscn")
const RANGE := 100.0
const THROW_SPEED := 11.0

@export var shooter: PhysicsBody3D
@export var camera: Camera3D

@onready var _cooldown: Timer = $Cooldown
@onready var _flash: Node3D = $Flash


func _physics_process(_delta: float) -> void:
	_flash.visible = _cooldown.time_left > 0.6 * _cooldown.wait_time
	if Input.is_action_pressed("shoot") and _cooldown.is_stopped():
		shoot()
	if Input.is_action_just_pressed("throw"):
		throw()


func shoot() -> void:
	var from: Vector3 = camera.global_position
	SunderWorld3D.find(self).bullet(from, from - camera.global_basis.z * RANGE, "rifle", shooter)
	_cooldown.start()


func throw() -> void:
	var grenade: RigidBody3D = GRENADE.instantiate()
	grenade.position = _flash.global_position
	grenade.linear_velocity = (0.2 * Vector3.UP - camera.global_basis.z) * THROW_SPEED
	grenade.add_collision_exception_with(shooter)
	shooter.add_sibling(grenade)
