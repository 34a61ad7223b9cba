extends "../case.gd"
## Saved games.


func add_level():
	rng.seed = 1
	var snow = SunderSnow3D.new()
	snow.name = "Snow"
	add_child(snow)
	for i in 3:
		add_panel("wood", Vector3(2, 2, 0.05), 20, 4, Vector3(3 * i - 3, 0, 0)).name = "Wall%d" % i
	add_figure(Vector3(0, 0, 4)).name = "Figure"
	var attachment = BoneAttachment3D.new()
	attachment.bone_name = "hand.l"
	attachment.add_child(Marker3D.new(), true)
	$Figure.skeleton.add_child(attachment, true)


func play():
	add_level()
	world.bullet(Vector3(0, 1, 1), Vector3(0, 1, -1), "heavy")
	world.blast(Vector3(-3, 2, 0.5), 1.2)
	$Figure/Character.sever("arm.l")
	await steps(400)


func test_a_new_scene_gets_the_damage_of_a_saved_one():
	await play()
	var chunks = $Wall0.get_chunks()
	var freed = $Wall0.get_freed_mass()
	var held = find_child("Marker3D", true, false).global_position
	var drawn = drawn_meshes($Wall1).size()
	var state = world.save_state()
	await clear()
	add_level()
	move_child($Wall0, -1)
	$Wall2.shatter()
	await steps(5)
	check(world.load_state(state))
	for i in chunks.size():
		near($Wall0.get_chunks()[i].position, chunks[i].position, 0.005)
	await steps(2)
	check(freed > 0 and $Wall0.get_freed_mass() == freed and not $Wall1.is_intact() and $Wall2.is_intact())
	check(drawn >= 2 and drawn_meshes($Wall1).size() == drawn and drawn_meshes($Wall2).is_empty() and drawn_meshes($Figure).size() == 1)
	near(find_child("Marker3D", true, false).global_position, held, 0.01)
	check($Figure/Character.is_gone("hand.l") and world.get_stats().limbs == 1)
	check(cast(Vector3(3, 1, 1), Vector3(3, 1, -1)).collider == $Wall2)


func test_a_damaged_state_changes_nothing():
	await play()
	var state = world.save_state()
	state[state.size() - 20] ^= 1
	for bytes in [PackedByteArray(), "not a save at all".to_utf8_buffer(), state]:
		check(not world.load_state(bytes) and messages.size() == 1)
		messages.clear()
	check(not $Wall0.is_intact() and $Figure/Character.is_gone("hand.l"))
	state = world.save_state()
	$Figure.free()
	check(not world.load_state(state))
	expect_error("Figure/Character")


func test_a_stored_scene_and_state_of_version_1_open():
	var level = load("res://tests/stored/level.tscn").instantiate()
	var wall = level.get_node("Wall")
	var key = wall.bake.key
	get_tree().root.add_child(level)
	check(world.load_state(FileAccess.get_file_as_bytes("res://tests/stored/state.bin")))
	check(wall.get_freed_mass() > 0 and not cast(Vector3(0, 1.9, 1), Vector3(0, 1.9, -1)) and cast(Vector3(0.9, 0.3, 1), Vector3(0.9, 0.3, -1)))
	check(wall.store_bake() and wall.bake.key == key, "its stored bake no longer fits")
	level.free()
