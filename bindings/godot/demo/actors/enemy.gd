class_name Enemy
extends CharacterBody3D
## Walks at the player, and fights on for as long as it has a head and two legs.

const SPEED := 1.3
const SIGHT := 16.0
const REACH := 1.0
const DAMAGE_PER_SECOND := 15.0
const SEVERING_SPEED := 4.0
const LIMBS: Array[String] = ["arm.l", "arm.r", "thigh.l", "thigh.r"]
const VITAL_BONES: Array[String] = ["head", "foot.l", "foot.r"]

@export var target: Player

@onready var character: SunderCharacter3D = $Figure/SunderCharacter3D
@onready var _figure: Figure = $Figure


func _ready() -> void:
	_figure.player.play("walk")


func _physics_process(delta: float) -> void:
	if character.ragdoll or not target:
		return
	var offset: Vector3 = (target.global_position - global_position).slide(Vector3.UP)
	var is_chasing: bool = offset.length() < SIGHT and offset.length() > REACH
	_figure.player.speed_scale = float(is_chasing)
	if is_chasing:
		rotation.y = rotate_toward(rotation.y, atan2(offset.x, offset.z), 3.0 * delta)
	elif offset.length() <= REACH and target.can_process():
		target.hurt(DAMAGE_PER_SECOND * delta)
	velocity = basis * Vector3(0, velocity.y, SPEED * float(is_chasing)) + get_gravity() * delta
	move_and_slide()


func _on_shot(_bone: String, point: Vector3, direction: Vector3) -> void:
	Puff.spawn(self, Puff.BLOOD, point)
	if character.get_health("chest") <= 0.0 or character.get_health("hips") <= 0.0:
		character.ragdoll = true
	character.push(point, 30.0 * direction)


func _on_limb_severed(_bone: String, point: Vector3, _direction: Vector3) -> void:
	Puff.spawn(self, Puff.BLOOD, point)
	if VITAL_BONES.any(character.is_gone):
		character.ragdoll = true


func _on_struck(_bone: String, _point: Vector3, knockback: Vector3, _body: Node) -> void:
	if knockback.length() > SEVERING_SPEED:
		var limb: String = LIMBS.pick_random()
		character.sever(limb, knockback)
