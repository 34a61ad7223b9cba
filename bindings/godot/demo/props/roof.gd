extends SunderDestructible3D
## Raises a puff of powder when its first piece comes loose.


func _on_piece_freed(event: Dictionary) -> void:
	var where: Vector3 = event["position"]
	Puff.spawn(self, Puff.POWDER, where)
	piece_freed.disconnect(_on_piece_freed)
