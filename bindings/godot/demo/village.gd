class_name Village
extends Node3D
## The rules of the game: getting in and out of the car, and starting again.

const REACH := 4.0

@onready var player: Player = $Player
@onready var car: Car = $Car


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("use"):
		use_car()
	elif event.is_action_pressed("restart"):
		restart()
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func use_car() -> void:
	if car.driver:
		car.get_out()
	elif player.global_position.distance_to(car.global_position) < REACH:
		car.get_in(player)


func restart() -> void:
	get_tree().reload_current_scene.call_deferred()
