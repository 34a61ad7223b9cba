extends Node3D
## Answers the signals of the SunderWorld3D with dust, sparks and fire.

## A collapse sends hundreds of events in a frame.
const MAX_PUFFS := 24
const DUSTY_MASS := 8.0


func _on_bullet_hit(event: Dictionary) -> void:
	if event.node is not SunderCharacter3D:
		_add(Puff.SPARKS, event)


func _on_piece_moved(event: Dictionary) -> void:
	if event.mass > DUSTY_MASS and event.material != "glass" and get_child_count() < MAX_PUFFS:
		_add(Puff.DUST, event)


func _on_exploded(event: Dictionary) -> void:
	_add(Puff.POWDER, event)
	_add(Puff.FIREBALL, event)
	_add(Puff.SPARKS, event)


func _add(puff: String, event: Dictionary) -> void:
	var point: Vector3 = event.position
	Puff.spawn(self, puff, point)
