extends "../case.gd"
## SunderDestructible3D.


func test_by_default_it_is_solid_anchored_concrete_that_its_own_mesh_draws():
	var wall = SunderDestructible3D.new()
	wall.add_child(box_mesh(Vector3(4, 2, 0.5)))
	add_child(wall)
	await steps(30)
	near(total_mass(wall), 4 * 2400, 1)
	check(wall.is_intact() and drawn_meshes(wall).is_empty())
	for i in 500:
		var at = Vector3(rng.randf_range(-1.99, 1.99), rng.randf_range(0.01, 1.99), 0.25)
		var hit = cast(at + Vector3.BACK, at + Vector3.FORWARD)
		if check(hit and hit.collider == wall):
			near(hit.position, at, 0.005)


func test_any_transform_gives_the_mass_and_place_of_its_mesh_and_anchors_what_is_down():
	for i in 12:
		var wall = add_panel("concrete", Vector3(2, 2, 1))
		var stretch = Vector3(rng.randf_range(0.5, 2), rng.randf_range(0.5, 2), rng.randf_range(0.5, 2))
		var mirror = Vector3(-1 if i & 1 else 1, -1 if i & 2 else 1, -1 if i & 4 else 1)
		wall.basis = Basis(Vector3.UP, rng.randf() * TAU) * Basis(Vector3.RIGHT, PI / 2 * int(i > 7)) * Basis.from_scale(stretch * mirror)
		wall.position = Vector3(30, 5, -20)
		wall.get_child(0).rotation.y = 0.4 * (i % 3)
		await steps(10)
		var mesh = wall.get_child(0).global_transform
		near(total_mass(wall), 4 * 2400 * stretch.x * stretch.y * stretch.z, 5)
		near(wall.get_chunks().reduce(func(sum, chunk): return sum + chunk.position * chunk.mass, Vector3.ZERO) / total_mass(wall), mesh.origin, 1e-3)
		near(cast(mesh * Vector3(0.9, 0.9, 3), mesh * Vector3(0.9, 0.9, 0)).position, mesh * Vector3(0.9, 0.9, 0.5), 0.01)
		wall.damage(mesh.origin + Vector3.UP * 50, 50.1)
		await steps(3)
		check(wall.get_freed_mass() > 0 and wall.get_freed_mass() < 0.8 * total_mass(wall), "%d frees %f" % [i, wall.get_freed_mass()])
		await clear()


func test_one_sheet_is_a_slab_or_a_pane_by_its_material():
	var quad = QuadMesh.new()
	quad.size = Vector2(3, 3)
	var masses = []
	for alpha in [1.0, 0.5]:
		var sheet = SunderDestructible3D.new()
		var drawn = MeshInstance3D.new()
		drawn.mesh = quad
		drawn.material_override = StandardMaterial3D.new()
		drawn.material_override.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		drawn.material_override.albedo_color.a = alpha
		sheet.add_child(drawn)
		sheet.position.z = 10 * alpha
		add_child(sheet)
		masses.append(total_mass(sheet))
	check(masses[0] > 9 * 0.02 * 2400)
	near(masses[1], 9 * 0.004 * 2400, 1)


func test_surfaces_take_their_materials_by_name():
	var wall = add_panel("brick", Vector3(1, 1, 1))
	var window = box_mesh(Vector3(1, 1, 0.1))
	window.position.y = 1.5
	window.material_override = StandardMaterial3D.new()
	window.material_override.resource_name = "Window glass"
	wall.add_child(window)
	var glass = SunderMaterial.new()
	glass.surface = "Window*"
	glass.preset = "glass"
	glass.density = 2000
	wall.surface_materials = [glass]
	near(total_mass(wall), 1900 + 200, 1)
	check(wall.get_chunks().all(func(chunk): return (chunk.material == "glass") == (chunk.position.y > 1)))


func test_a_material_chooses_the_pattern_unless_one_is_given():
	var spread = func(wall):
		var masses = wall.get_chunks().map(func(chunk): return chunk.mass)
		return masses.max() / masses.min()
	var pane = add_panel("glass", Vector3(2, 2, 0.01))
	check(spread.call(pane) > 100)
	pane.pattern = SunderDestructible3D.PATTERN_UNIFORM
	check(spread.call(pane) < 50)


func test_pieces_are_bodies_in_the_games_layers_and_signal_their_mass():
	add_ground()
	var wall = add_panel("concrete", Vector3(2, 2, 0.5), 20)
	wall.collision_layer = 4
	wall.collision_mask = 5
	var area = add_shape(Area3D.new(), box_shape(Vector3(20, 4, 20)), Vector3(0, 1, -10.5))
	area.collision_mask = 4
	var freed = record(wall.piece_freed)
	await steps(3)
	check(not cast(Vector3(0, 1, 1), Vector3(0, 1, -1), 3) and area.get_overlapping_bodies().is_empty())
	world.blast(Vector3(0, 1, 1), 5, 4)
	await steps(120)
	near(freed.reduce(func(sum, call): return sum + call[0].mass, 0.0), 4800, 1)
	check(area.get_overlapping_bodies() == [wall])
	for chunk in wall.get_chunks():
		check(cast(chunk.position + Vector3.UP * 5, chunk.position, 4).get("collider") == wall, str(chunk))
	wall.collision_layer = 2
	var at = wall.get_chunks()[0].position
	check(cast(at + Vector3.UP * 5, at, 2) and not cast(at + Vector3.UP * 5, at, 4))


func test_many_holes_and_pieces_take_few_surfaces():
	add_ground()
	var wall = add_panel("wood", Vector3(4, 3, 0.05), 60, ALL_SIDES)
	for i in 80:
		var at = Vector3(rng.randf_range(-1.9, 1.9), rng.randf_range(0.1, 2.9), 1)
		world.bullet(at, at + 2 * Vector3.FORWARD, "heavy")
		await steps(1)
	var surfaces = drawn_meshes(wall).reduce(func(sum, mesh): return sum + mesh.mesh.get_surface_count(), 0)
	check(surfaces >= 4 and surfaces <= 8, "%d surfaces" % surfaces)


func test_a_building_names_each_node_and_outlasts_one():
	var lower = add_panel("brick", Vector3(2, 1, 1))
	var beside = add_panel("brick", Vector3(2, 1, 1), 50, 4, Vector3(2, 0, 0))
	var upper = add_panel("brick", Vector3(1, 1, 1), 50, 4, Vector3(-0.3, 1, 0))
	for part in [lower, beside, upper]:
		part.join_neighbors = true
	await steps(2)
	for part in [lower, beside, upper]:
		check(cast(part.position + Vector3(0, 0.5, 3), part.position + Vector3(0, 0.5, 0)).collider == part)
	lower.free()
	await steps(60)
	check(not cast(Vector3(0, 0.5, 3), Vector3(0, 0.5, -3)) and bounds_of(upper).end.y < -2)
	check(beside.get_freed_mass() == 0 and cast(Vector3(2, 0.5, 3), Vector3(2, 0.5, 0)).collider == beside)


func test_it_rides_an_animated_body_and_follows_its_node_while_intact():
	var lift = add_shape(AnimatableBody3D.new(), box_shape(Vector3(4, 0.2, 4)), Vector3(0, -0.1, 0))
	var wall = add_panel("concrete", Vector3(2, 2, 0.5))
	wall.reparent(lift)
	var moved = add_panel("concrete", Vector3(2, 2, 0.5), 50, 4, Vector3(10, 0, 0))
	await steps(2)
	moved.position.x = 20
	for i in 60:
		await get_tree().physics_frame
		lift.position.y += 1 / 60.0
	await steps(3)
	near(cast(Vector3(0, 9, 0), Vector3.ZERO).position.y, 3, 0.03)
	check(wall.is_intact() and drawn_meshes(wall).is_empty())
	check(not cast(Vector3(10, 9, 0), Vector3(10, 0, 0)) and cast(Vector3(20, 9, 0), Vector3(20, 0, 0)))


func test_csg_and_imported_colliders_go_with_the_chunks():
	var wall = SunderDestructible3D.new()
	var block = CSGBox3D.new()
	var hole = CSGBox3D.new()
	block.size = Vector3(3, 3, 1)
	block.use_collision = true
	hole.size = Vector3(1, 1, 2)
	hole.operation = CSGShape3D.OPERATION_SUBTRACTION
	block.add_child(hole)
	wall.add_child(block)
	add_shape(StaticBody3D.new(), box_shape(Vector3.ONE), Vector3(1, 0, 0)).reparent(wall)
	add_child(wall)
	near(total_mass(wall), 8 * 2400, 1)
	await steps(3)
	wall.shatter()
	await steps(120)
	check(not cast(Vector3(1, 0, 3), Vector3(1, 0, -3)))
	wall.reset()
	await steps(2)
	check(wall.is_intact() and cast(Vector3(1, 0, 3), Vector3(1, 0, -3)).collider == wall)


func test_sites_a_slice_and_a_stencil_give_their_chunks():
	var wall = add_panel("concrete", Vector3(4, 2, 0.2))
	wall.sites = [Vector3(-1, 1, 0), Vector3(2, 1, 0)]
	near(wall.get_chunks().map(func(chunk): return chunk.mass).max(), 2.5 * 0.4 * 2400, 1)
	wall.sites = []
	wall.slice_point = Vector3(0, 0.5, 0)
	wall.slice_normal = Vector3.UP
	near(wall.get_chunks().map(func(chunk): return chunk.mass).max(), 1.5 * 0.8 * 2400, 1)
	wall.slice_normal = Vector3.ZERO
	var picture = Image.create(128, 64, false, Image.FORMAT_RGB8)
	picture.fill(Color.WHITE)
	picture.fill_rect(Rect2i(31, 0, 2, 64), Color.BLACK)
	wall.stencil = ImageTexture.create_from_image(picture)
	near(wall.get_chunks().map(func(chunk): return chunk.mass).max(), 3 * 0.4 * 2400, 30)
	wall.stencil = null
	picture.fill(Color(0.02, 0.02, 0.02))
	picture.fill_rect(Rect2i(0, 0, 64, 64), Color.WHITE)
	wall.density_map = ImageTexture.create_from_image(picture)
	check(wall.get_chunks().filter(func(chunk): return chunk.position.x < 0).size() > 35)


func test_a_loose_objects_node_moves_with_it_while_it_is_whole():
	add_ground()
	var crate = add_panel("wood", Vector3.ONE, 10, 0, Vector3(2, 0.15, 0))
	crate.scale.x = 2
	await steps(60)
	near(crate.position, Vector3(2, 0, 0), 0.03)
	near(crate.scale, Vector3(2, 1, 1), 1e-4)
	check(crate.is_intact() and drawn_meshes(crate).is_empty())


func test_broken_chunks_follow_changes_to_their_meshes():
	var wall = add_panel("brick", Vector3(2, 2, 0.2))
	var mesh = wall.get_child(0)
	wall.damage(Vector3.UP, 0.5)
	await steps(2)
	mesh.material_override = StandardMaterial3D.new()
	mesh.material_overlay = StandardMaterial3D.new()
	await steps(2)
	check(drawn_meshes(wall)[0].get_active_material(0) == mesh.material_override and drawn_meshes(wall)[0].material_overlay == mesh.material_overlay)
	mesh.hide()
	await steps(2)
	check(drawn_meshes(wall)[0].layers == 0)


func test_a_part_that_loses_its_anchors_in_a_building_is_bonded_across_a_gap():
	var wall = add_panel("brick", Vector3(2, 1, 0.2))
	var frame = add_panel("wood", Vector3(2, 0.3, 0.1), 10, 4, Vector3(0, 1, 0))
	var sill = box_mesh(Vector3(2, 0.1, 0.1))
	sill.position.z = 0.2
	frame.add_child(sill)
	wall.join_neighbors = true
	frame.join_neighbors = true
	await steps(30)
	check(frame.is_intact() and bounds_of(frame).position.y > 1)


func test_an_autoloads_world_node_carries_nothing_into_the_next_level():
	var kept = world
	add_figure().get_node("Character").sever("head")
	await steps(2)
	get_child(0).free()
	await steps(2)
	var settings = SunderWorld3D.new()
	settings.max_limbs = 2
	add_child(settings)
	var character = add_figure().get_node("Character")
	await steps(2)
	check(kept.get_stats().limbs == 0)
	for bone in ["head", "arm.l", "arm.r"]:
		character.sever(bone)
	await steps(2)
	check(kept.get_stats().limbs == 2)


func test_a_blade_cuts_a_post():
	add_ground()
	var post = add_panel("wood", Vector3(0.3, 2, 0.3), 1)
	check(world.slice(Vector3(0, 1, 0), Vector3(1, 1, 0)) and not world.slice(Vector3(0, 9, 0), Vector3.UP))
	await steps(5)
	near(post.get_freed_mass(), 0.09 * 550, 0.5)


func test_wrong_set_ups_and_calls_say_why():
	var empty = SunderDestructible3D.new()
	empty.damage(Vector3.ZERO, 1)
	expect_error("must be in the scene tree")
	var faceless = MeshInstance3D.new()
	faceless.mesh = ArrayMesh.new()
	empty.add_child(faceless)
	add_child(empty)
	await steps(2)
	expect_error("no triangles")
	add_panel("cheese", Vector3.ONE)
	await steps(2)
	expect_error("cheese")
	var wall = add_panel("brick", Vector3.ONE)
	wall.damage(Vector3(NAN, 0, 0), 1)
	expect_error("finite")
	var shot: Dictionary = world.bullet(Vector3.ZERO, Vector3.ONE, "arrow")
	check(shot.hits.is_empty())
	expect_error("arrow")
	world.explode(Vector3.ZERO, -1)
	expect_error("charge")
	check(wall.is_intact())


func test_nodes_can_be_freed_in_any_order_and_from_signals():
	for i in 12:
		add_ground()
		var nodes = [SunderWorld3D.new(), SunderSnow3D.new()]
		for node in nodes:
			add_child(node)
		var figure = add_figure(Vector3(0, 0, 1))
		figure.add_child(SunderDeformer3D.new())
		nodes += [figure, figure.skeleton, figure.body, figure.get_node("Character")]
		for k in 2:
			var wall = add_panel("brick", Vector3(2, 2, 0.2), 20, 4, Vector3(2 * k, 0, 0))
			wall.join_neighbors = true
			nodes += [wall, wall.get_child(0)]
		var other = nodes[-2]
		nodes[-4].piece_freed.connect(func(_event): other.free(), CONNECT_ONE_SHOT)
		figure.get_node("Character").sever("arm.l")
		figure.get_node("Character").ragdoll = i % 2 == 0
		world.blast(Vector3(0, 1, 0), 1)
		await steps(2)
		check(not is_instance_valid(other))
		while nodes:
			var node = nodes.pop_at(rng.randi() % nodes.size())
			if is_instance_valid(node):
				node.free()
			await steps(rng.randi() % 3)
		await clear()
		check(get_tree().root.get_children(true) == [$"/root/SunderEndpoint", self], "the world is still there")


func test_a_paused_tree_stands_still():
	var block = add_panel("concrete", Vector3.ONE, 5, 0)
	await steps(10)
	get_tree().paused = true
	await steps(2)
	var before = bounds_of(block).position
	await steps(20)
	near(bounds_of(block).position, before, 0)
	get_tree().paused = false
	await steps(5)
	check(bounds_of(block).position.y < before.y - 0.05)


func test_corpus_props_break_and_come_to_rest_on_the_ground():
	for path in ["props/kaykit_barrel_large.glb", "props/kaykit_wall_arched.glb", "props/CesiumMilkTruck.glb", "kit/Wall_UnevenBrick_Window_Wide_Flat.gltf", "format/NegativeScaleTest.glb"]:
		var model = load_model(path)
		if not model:
			return
		add_ground().position.y -= 6 * int("Negative" in path)
		var prop = SunderDestructible3D.new()
		prop.add_child(model)
		add_child(prop)
		await steps(5)
		check(prop.is_intact() and prop.get_chunks().size() > 30, path)
		world.blast(bounds_of(prop).get_center(), 20, 2)
		await steps(120)
		check(prop.get_freed_mass() > 0.9 * total_mass(prop) and bounds_of(prop).position.y > get_child(0).position.y + 0.95, path + str(bounds_of(prop)))
		await clear()
