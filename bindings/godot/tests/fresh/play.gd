extends Node3D
## The exported game: it runs the level that the editor's test has saved, and throws iron at what is in it.


func all(type):
	return find_children("*", type, true, false)


func throw_at(at):
	var ball = RigidBody3D.new()
	var collider = CollisionShape3D.new()
	collider.shape = SphereShape3D.new()
	ball.add_child(collider)
	ball.mass = 4000
	ball.position = at + Vector3(-0.8, 1.1, -2.5)
	ball.linear_velocity = 15 * Vector3.BACK
	add_child(ball)


func _ready():
	add_child(load("res://level.tscn").instantiate())
	var wall = all("SunderDestructible3D")[0]
	var prop = all("SunderDestructible3D")[1]
	var character = all("SunderCharacter3D")[0]
	var outfit = all("SunderOutfit3D")[0]
	var stored = wall.bake.key
	var checks = {"it is a release": not OS.is_debug_build(), "the editor's bake fits": wall.store_bake() and wall.bake.key == stored}
	throw_at(wall.position)
	throw_at(prop.position)
	checks["a limb comes off"] = character.sever("upperarm.l", Vector3(1, 3, 0))
	for i in 25:
		await get_tree().physics_frame
	checks["the wall breaks"] = wall.get_freed_mass() > 100
	checks["the model breaks"] = not prop.is_intact()
	checks["cloth hangs"] = outfit.get_cloth_lines().size() > 50
	checks["feet mark the snow"] = all("SunderSnow3D")[0].get_depth(outfit.to_global(Vector3(0.11, 0, 0.06))) < 0.02
	await RenderingServer.frame_post_draw
	get_viewport().get_texture().get_image().save_png(OS.get_environment("SUNDER_PICTURES").path_join("exported.png"))
	var failed = checks.keys().filter(func(what): return not checks[what])
	print("%d checks of the exported game failed %s" % [failed.size(), failed])
	get_tree().quit(failed.size())
