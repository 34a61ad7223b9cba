class_name Puff
extends CPUParticles3D
## One burst of particles, which frees itself.

const BLOOD := "res://effects/blood.tscn"
const DUST := "res://effects/dust.tscn"
const FIREBALL := "res://effects/fireball.tscn"
const POWDER := "res://effects/powder.tscn"
const SPARKS := "res://effects/sparks.tscn"

static var _scenes: Dictionary[String, PackedScene] = {}


static func spawn(parent: Node, path: String, point: Vector3) -> void:
	if path not in _scenes:
		_scenes[path] = load(path)
	var puff: Puff = _scenes[path].instantiate()
	puff.top_level = true
	puff.position = point
	parent.add_child(puff)
	puff.finished.connect(puff.queue_free)
	puff.emitting = true
