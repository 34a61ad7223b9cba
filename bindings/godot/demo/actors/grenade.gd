extends RigidBody3D
## Explodes when its fuse has burnt down.

## Kilograms of TNT. A real grenade has 0.2, which breaks glass and little else.
@export var charge := 3.0


func _on_fuse_timeout() -> void:
	SunderWorld3D.find(self).explode(global_position, charge)
	queue_free()
