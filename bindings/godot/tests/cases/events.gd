extends "../case.gd"
## What Godot's own rigid bodies, characters and vehicles do to things, on default settings.


func chunk_count(low, high):
	return roundi(low * pow(float(high) / low, rng.randf()))


## `kind` is 0 for a rigid body that coasts, 1 for one that is driven, 2 for an animated body and 3 for a character.
func run_at_panel(kind, speed):
	var at = Vector3(rng.randf_range(-0.3, 0.3), 0.92, 1)
	var person
	if kind < 2:
		person = add_rigid(person_shape(), at, Vector3(0, 0, -speed), rng.randf_range(60, 100))
		person.lock_rotation = true
		person.physics_material_override = PhysicsMaterial.new()
		person.physics_material_override.friction = 0
	else:
		person = add_walker(at, Vector3(0, 0, -speed)) if kind == 3 else add_shape(AnimatableBody3D.new(), person_shape(), at)
	for i in 90:
		await get_tree().physics_frame
		if kind == 1:
			person.linear_velocity.z = -speed
		if kind == 2:
			person.position.z -= speed / 60.0
	return person.position.z


func test_a_person_breaks_no_brick_wall():
	for i in 8:
		add_ground()
		var wall = add_panel("brick", Vector3(rng.randf_range(2, 5), rng.randf_range(2, 3.5), 0.2), chunk_count(10, 500))
		var end = await run_at_panel(i % 4, 7.0 if i < 4 else rng.randf_range(2, 7))
		check(wall.is_intact() and (i % 4 == 2 or end > 0.3), "kind %d ends at %f" % [i % 4, end])
		await clear()


func test_a_person_sprints_through_a_pane_but_does_not_walk_through():
	for i in 16:
		add_ground()
		var pane = add_panel("glass", Vector3(rng.randf_range(1.4, 3), rng.randf_range(2.1, 3), 0.004), chunk_count(5, 300), ALL_SIDES)
		var end = await run_at_panel(i % 4, 7.0 if i < 12 else 1.3)
		var freed = pane.get_freed_mass()
		check(freed > 1 and end < -0.3 if i < 12 else freed == 0 and (i % 4 == 2 or end > 0), "%d: %f kg, ends at %f" % [i, freed, end])
		await clear()


func test_a_person_lands_on_a_wooden_floor():
	for i in 6:
		var size = Vector3(rng.randf_range(2, 4), rng.randf_range(0.025, 0.06), rng.randf_range(2, 4))
		var boards = add_panel("wood", size, chunk_count(10, 300), 3, Vector3(0, 2, 0))
		var person = add_walker(Vector3(0, 3.1, 0), Vector3.ZERO) if i % 2 else add_rigid(person_shape(), Vector3(0, 3.1, 0), Vector3(0, -6.8, 0), 100)
		person.set("velocity", Vector3(0, -6.8, 0))
		person.set("lock_rotation", true)
		await steps(90)
		check(boards.is_intact() and person.position.y > 2.8, "%d ends at %s" % [i, person.position])
		await clear()


func test_a_car_keeps_its_speed_through_a_pane():
	for i in 6:
		add_ground()
		var pane = add_panel("glass", Vector3(rng.randf_range(1, 3), rng.randf_range(1.2, 2.5), 0.005), chunk_count(10, 300), ALL_SIDES)
		var car = add_car(0, 50 * KMH)
		await steps(20)
		check(pane.get_freed_mass() > 5 and -car.linear_velocity.z > 0.95 * 50 * KMH, "%d: %s km/h" % [i, car.linear_velocity / KMH])
		await clear()


func test_a_car_shares_its_momentum_with_a_pedestrian():
	for i in 3:
		add_ground()
		var character = add_figure(Vector3(rng.randf_range(-0.5, 0.5), 0, 0)).get_node("Character")
		character.ragdoll_speed = 3 * (i % 2)
		var strikes = record(character.struck)
		var car = add_car(0.5, 50 * KMH)
		await steps(25)
		check(strikes and strikes[0][3] == car and -strikes[0][2].z > 0.7 * 50 * KMH, str(strikes))
		check(-car.linear_velocity.z > 0.85 * 50 * KMH and -car.linear_velocity.z < 0.99 * 50 * KMH, str(car.linear_velocity / KMH))
		check(character.ragdoll == (i % 2 == 1))
		await clear()


func test_a_faster_car_breaks_no_less_and_the_chunk_count_hardly_matters():
	for thickness in [rng.randf_range(0.11, 0.15), rng.randf_range(0.2, 0.3)]:
		var size = Vector3(rng.randf_range(4, 6), rng.randf_range(2.5, 3), thickness)
		var state = rng.state
		var before = [Vector2.ZERO, Vector2.ZERO]
		for speed in [5, 15, 30, 50, 75, 100]:
			for fine in 2:
				rng.state = state
				add_ground()
				var wall = add_panel("brick", size, 500 if fine else 50)
				var car = add_car(thickness / 2, speed * KMH)
				await steps(int(30 / (speed * KMH)) + 15)
				var left = maxf(-car.linear_velocity.z / KMH, 0)
				await steps(45)
				var now = Vector2(left, wall.get_freed_mass())
				check(now.x > before[fine].x - 0.5 and now.y >= 0.75 * before[fine].y, "%s at %d km/h: %s after %s" % [size, speed, now, before[fine]])
				before[fine] = now
				await clear()
			near(before[0].x, before[1].x, 10)
		near(before[0].x, 100.0 * 1500 / (1500 + 1.15 * 1.8 * 1.4 * thickness * 1900), 10)


## The deck bears a moment of s b t² / 6, which is 98 kNm. The truck makes about 180, and the car 15.
func test_a_truck_breaks_a_light_bridge_that_bears_a_car():
	for mass in [1000.0, 20000.0]:
		var bridge = add_panel("wood", Vector3(3, 0.07, 8), 100, 48, Vector3(0, 3.03, 0))
		var truck = add_car(-2.6, 0, mass, 3.1)
		await steps(150)
		check(bridge.is_intact() == (mass < 2000) and (truck.position.y > 3.5) == (mass < 2000), "%f kg ends at %s" % [mass, truck.position])
		await clear()


## Godot's own engine lets a body sink in by more than a chip of rubble is thick, and is slower to rest with them.
func without_chips_on_godots_engine(panel):
	if not is_jolt():
		panel.pattern = SunderDestructible3D.PATTERN_UNIFORM
	return panel


func test_a_block_that_falls_far_scatters_and_one_that_is_set_down_stays_whole():
	for height in [30, 30, 0.1]:
		add_ground()
		var edge = rng.randf_range(0.5, 2)
		var block = add_panel("concrete", Vector3.ONE * edge, chunk_count(20, 120), 0, Vector3(0, height, 0))
		without_chips_on_godots_engine(block)
		var landings = record(block.debris_landed)
		await steps(270)
		var spread = bounds_of(block)
		check(spread.size.x * spread.size.z > 4 * edge * edge if height > 1 else block.is_intact(), str(spread))
		check(spread.position.y > 0, str(spread))
		if check(landings):
			near(landings[0][0].velocity.y, -sqrt(2 * G * height), 0.5)
		await clear()


func test_a_house_that_loses_three_walls_falls_at_once_and_comes_to_rest():
	add_ground()
	var parts = []
	for storey in 2:
		for side in 4:
			var wall = add_panel("brick", Vector3(3.8, 2.5, 0.2), 40, 4, Vector3(0.1, 2.7 * storey, 1.9).rotated(Vector3.UP, side * PI / 2))
			wall.rotation.y = side * PI / 2
			parts.append(wall)
		parts.append(add_panel("concrete", Vector3(4, 0.2, 4), 40, 4, Vector3(0, 2.5 + 2.7 * storey, 0)))
	for part in parts:
		without_chips_on_godots_engine(part).join_neighbors = true
	await steps(30)
	check(parts.all(func(part): return part.is_intact()))
	for side in 3:
		parts[side].free()
	await steps(30)
	check(parts.slice(3).reduce(func(sum, part): return sum + part.get_freed_mass(), 0.0) > 10000, "it has not let go")
	await steps(870)
	check(world.get_stats().awake == 0 and world.get_stats().busy == 0, str(world.get_stats()))
	check(bounds_of(parts[-1]).end.y < 4 and parts.slice(3).all(func(part): return bounds_of(part).position.y > 0))


func test_a_rifle_holes_a_pane_passes_a_door_and_stops_in_brick():
	var targets = [
		add_panel("glass", Vector3(1, 2, 0.005), 30, ALL_SIDES),
		add_panel("wood", Vector3(1, 2, 0.04), 30, ALL_SIDES, Vector3(0, 0, -1)),
		add_panel("brick", Vector3(3, 2, 0.23), 30, 4, Vector3(0, 0, -2)),
	]
	var shot = world.bullet(Vector3(0.1, 1, 5), Vector3(0.1, 1, -9))
	await steps(10)
	check(shot.hits.map(func(hit): return hit.collider) == targets and shot.exit_speed == 0, str(shot))
	near(shot.hits[1].position, Vector3(0.1, 1, -0.98), 0.005)
	near(shot.hits[1].exit_position, Vector3(0.1, 1, -1.02), 0.005)
	check(shot.hits[1].material == "wood" and shot.hits[1].exit_speed > 0.8 * shot.hits[1].entry_speed)
	check(not targets[0].is_intact() and targets[2].get_freed_mass() < 1)


func test_a_grenade_blows_out_glass_and_a_charge_holes_concrete():
	add_ground()
	var pane = add_panel("glass", Vector3(1.5, 2, 0.005), 60, ALL_SIDES, Vector3(0, 0, 1.5))
	var wall = add_panel("concrete", Vector3(5, 3, 0.3), 200, 4, Vector3(0, 0, -1.65))
	var crate = add_rigid(box_shape(Vector3.ONE * 0.5), Vector3(1, 0.25, 0), Vector3.ZERO, 5)
	await steps(2)
	world.explode(Vector3(0, 0.5, 0))
	await steps(30)
	check(pane.get_freed_mass() > 10 and wall.get_freed_mass() == 0 and crate.position.x > 1.1, str(crate.position))
	await clear()
	add_ground()
	wall = add_panel("concrete", Vector3(5, 3, 0.25), 200)
	world.explode(Vector3(0, 1.5, 0.2), 5)
	await steps(90)
	check(not cast(Vector3(0, 1.5, 0.3), Vector3(0, 1.5, -0.3)) and wall.get_freed_mass() < 0.25 * 5 * 3 * 0.25 * 2400)


## Holes in long shards leave slivers. The runner fails a test for any hull that the engine refuses.
func test_the_slivers_of_shot_panes_get_hulls():
	for i in 12:
		var pane = add_panel("glass", Vector3(1, 1.2, rng.randf_range(0.003, 0.008)), 40, ALL_SIDES)
		var holes = record(pane.chunk_split)
		await steps(2)
		for shot in 12:
			var aim = Vector3(rng.randf_range(-0.3, 0.3), rng.randf_range(0.3, 0.9), 0)
			world.bullet(aim + Vector3.BACK, aim + Vector3.FORWARD)
			await steps(2)
		check(holes)
		await clear()
