extends "../case.gd"
## Nodes that leave the tree and come back, and a moving origin.

const Cover := preload("../network/cover.gd")


func make_part(title: String, at: Vector3, anchors := 4, chunks := 20) -> SunderDestructible3D:
	var part := SunderDestructible3D.new()
	part.name = title
	part.position = at
	part.anchors = anchors
	part.chunk_count = chunks
	part.join_neighbors = anchors != 0
	part.add_child(box_mesh(Vector3(3, 2, 0.5) if anchors else Vector3.ONE))
	return part


func add_cell(titles: Array[String] = ["Lower", "Upper", "Crate"]) -> Node3D:
	var cell := Node3D.new()
	cell.name = "Cell"
	for title in titles:
		cell.add_child(make_part(title, Vector3(0, 0, 6), 0) if title == "Crate" else make_part(title, Vector3(0, 2 * int(title == "Upper"), 0)))
	add_child(cell)
	return cell


func describe_cell() -> Dictionary:
	var parts := {}
	for part: SunderDestructible3D in $Cell.get_children():
		parts[part.name] = Cover.describe(part)
	return parts


func expect_cell(before: Dictionary) -> void:
	var now := describe_cell()
	for title: StringName in before:
		var difference := Cover.difference(before[title], now[title])
		check(not difference, "%s: %s" % [title, difference])


func break_cell() -> Dictionary:
	add_ground()
	add_cell()
	world.bullet(Vector3(-1, 0.5, 3), Vector3(-1, 0.5, -3), "heavy")
	world.blast(Vector3(1, 3, 0.5), 1.5, 2)
	$Cell/Crate.shatter()
	await steps(300)
	return describe_cell()


func test_a_scene_that_is_added_again_has_its_damage_and_debris() -> void:
	var before := await break_cell()
	var freed: float = $Cell/Upper.get_freed_mass()
	var drawn: int = drawn_meshes($Cell/Lower).size()
	$Cell.free()
	await steps(2)
	check(not cast(Vector3(-1, 1, 3), Vector3(-1, 1, -3)))
	add_cell(["Crate", "Upper", "Lower"])
	expect_cell(before)
	await steps(30)
	expect_cell(before)
	check(freed > 0 and $Cell/Upper.get_freed_mass() == freed and drawn > 0 and drawn_meshes($Cell/Lower).size() == drawn)
	var cell := $Cell
	remove_child(cell)
	await steps(2)
	add_child(cell)
	expect_cell(before)
	$Cell.free()
	add_cell(["Upper", "Crate"])
	await steps(1)
	$Cell.add_child(make_part("Lower", Vector3.ZERO))
	expect_cell(before)


func test_what_is_respawned_moved_or_reset_is_whole() -> void:
	add_ground()
	var cases := {
		"loose": func(part: SunderDestructible3D) -> void: part.anchors = 0,
		"never": func(part: SunderDestructible3D) -> void: part.keeps_damage = 2,
		"moved": func(part: SunderDestructible3D) -> void: part.position.x = rng.randf_range(1, 90),
		"reset": func(part: SunderDestructible3D) -> void: part.reset(),
		"forgotten": func(_part: SunderDestructible3D) -> void: world.forget_streamed_damage(),
		"remade": func(part: SunderDestructible3D) -> void: part.chunk_count = 5 + rng.randi() % 50,
		"kept": func(part: SunderDestructible3D) -> void:
			part.anchors = 0
			part.keeps_damage = 1
	}
	for title: String in cases:
		for life in 2:
			var part := make_part(title, Vector3.ZERO)
			add_child(part)
			cases[title].call(part)
			await steps(2)
			check(part.is_intact() == (title != "kept" or life == 0), title)
			part.shatter()
			await steps(2)
			part.free()


func test_a_level_that_is_loaded_again_is_whole() -> void:
	add_figure(Vector3(0, 0, 9))
	var level := Node3D.new()
	level.name = "Level"
	level.add_child(make_part("Wall", Vector3.ZERO))
	for node in level.find_children("*", "", true, false):
		node.owner = level
	var scene := PackedScene.new()
	scene.pack(level)
	level.free()
	for life in 2:
		get_tree().change_scene_to_packed(scene)
		await steps(3)
		check(get_tree().current_scene.get_node("Wall").is_intact())
		get_tree().current_scene.get_node("Wall").shatter()
		await steps(2)
	get_tree().unload_current_scene()
	for life in 2:
		level = scene.instantiate()
		level.add_child(SunderWorld3D.new())
		add_child(level)
		await steps(2)
		check(level.get_node("Wall").is_intact())
		level.get_node("Wall").shatter()
		await steps(2)
		level.free()


func test_a_saved_state_has_what_is_streamed_out() -> void:
	var before := await break_cell()
	$Cell.free()
	var state := world.save_state()
	world.forget_streamed_damage()
	check(world.load_state(state))
	add_cell()
	expect_cell(before)
	world.blast(Vector3.ZERO, 9)
	await steps(2)
	check(world.load_state(state))
	await steps(1)
	expect_cell(before)


func test_a_house_is_bonded_while_the_game_goes_on() -> void:
	add_ground()
	add_figure(Vector3(0, 0, 9))
	await steps(3)
	var parts: Array[SunderDestructible3D] = []
	for i in 12:
		parts.append(make_part("Part%d" % i, Vector3(3 * (i % 4), 2 * floori(i / 4.0), 0), 4, 100))
		add_child(parts[i])
	await steps(1)
	parts.pop_back().free()
	while not cast(Vector3(0, 5, 3), Vector3(0, 5, -3)):
		await steps(1)
	check(parts.all(func(part: SunderDestructible3D) -> bool: return part.get_damage_hash() == parts[0].get_damage_hash()))
	check(not cast(Vector3(9, 5, 3), Vector3(9, 5, -3)))


func test_the_origin_moves_under_debris_limbs_and_streamed_scenes() -> void:
	var offset := Vector3(1024, 0, -512)
	var character: SunderCharacter3D = add_figure(Vector3(-6, 0, 0)).get_node("Character")
	character.sever("thigh.l")
	var before := await break_cell()
	var stump: Vector3 = character.get_cuts()["thigh.l"].origin
	var whole := add_panel("wood", Vector3.ONE, 5, 4, Vector3(9, 0, 0)) as SunderDestructible3D
	await get_tree().physics_frame
	position -= offset
	world.shift_origin(offset)
	await steps(30)
	for title: StringName in before:
		for index: int in before[title].places:
			before[title].places[index] -= offset
	expect_cell(before)
	near(world.get_origin_offset(), offset, 0)
	near(character.get_cuts()["thigh.l"].origin, stump - offset, 0.02)
	near(drawn_meshes($Cell/Upper)[0].global_position, $Cell/Upper.get_child(0).global_position, 0.01)
	check(cast(Vector3(9, 0.5, 3) - offset, Vector3(9, 0.5, -3) - offset).collider == whole)
	for node: Node in [$Cell, whole, character]:
		node.free()
	await steps(2)
	add_cell()
	expect_cell(before)
	world.shift_origin(offset)
	expect_error("_physics_process")


func test_snow_comes_back_with_its_tracks() -> void:
	var depths: Array[float] = []
	for life in 3:
		var snow := SunderSnow3D.new()
		snow.name = "Snow"
		snow.size = Vector2(4, 4)
		add_child(snow)
		if life == 0:
			var block: RigidBody3D = add_rigid(box_shape(Vector3.ONE), Vector3(0, 0.8, 0), Vector3.ZERO, 100)
			block.add_child(SunderDeformer3D.new())
			await steps(40)
			block.free()
		if life == 2:
			snow.reset()
		depths.append(snow.get_depth(Vector3.ZERO))
		await clear()
	check(depths[0] < 0.1)
	near(depths[1], depths[0], 0.002)
	near(depths[2], 0.2, 0.002)
