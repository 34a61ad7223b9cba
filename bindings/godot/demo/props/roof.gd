extends SunderDestructible3D
## Sheds its snow when it breaks, since a cover of snow follows a mesh and not the mesh's pieces.

## Kilograms. A few splinters do not shake the snow off.
const SHEDDING_MASS := 20.0

@onready var _snow: SunderSnow3D = $Boards/SunderSnow3D


func _on_piece_freed(_event: Dictionary) -> void:
	if _snow and get_freed_mass() > SHEDDING_MASS:
		Puff.spawn(self, Puff.POWDER, _snow.global_position)
		_snow.queue_free()
		_snow = null
