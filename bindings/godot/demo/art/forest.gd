@tool
extends Node3D
## Scatters copies of a scene in a ring, as a backdrop.

@export var scene: PackedScene
@export var count := 140
@export var radii := Vector2(34, 62)
@export var scales := Vector2(1.0, 2.2)


func _ready() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = count
	for i: int in count:
		var copy: Node3D = scene.instantiate()
		var angle: float = TAU * (i + random.randf()) / count
		copy.position = Vector3.FORWARD.rotated(Vector3.UP, angle) * random.randf_range(radii.x, radii.y)
		copy.rotation.y = random.randf() * TAU
		copy.scale *= random.randf_range(scales.x, scales.y)
		add_child(copy)
