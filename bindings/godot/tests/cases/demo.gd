extends "../case.gd"
## The demo game, played through its input actions.

var village
var player


func start():
	village = load("res://village.tscn").instantiate()
	add_child(village)
	player = village.player
	await steps(60)


func damaged():
	var all = village.find_children("*", "SunderDestructible3D")
	return all.filter(func(node): return not node.is_intact()).map(village.get_path_to)


func hold(action, count):
	for pressed in [true, false]:
		var event = InputEventAction.new()
		event.action = action
		event.pressed = pressed
		Input.parse_input_event(event)
		await steps(count if pressed else 1)


## The camera is beside the player and moves as they turn, so this takes a few rounds.
func aim(point):
	for i in 6:
		var angles = Basis.looking_at(point - player.camera.global_position).get_euler()
		player.rotation.y = angles.y
		player.head.rotation.x = angles.x
		await steps(1)


func test_the_village_stands_and_each_thing_that_the_player_does_marks_it():
	await start()
	check(damaged().is_empty(), "%s is damaged at first" % [damaged()])
	await shoot_an_enemy()
	await walk()
	await shoot_a_pane()
	await drive_through_the_wall()
	await throw_a_grenade()


func walk():
	var snow = village.get_node("SunderSnow3D")
	var from = player.position
	player.rotation.y = 0
	await hold("forward", 60)
	near(player.position, from + 3 * Vector3.FORWARD, 0.3)
	var depths = range(40).map(func(i): return snow.get_depth(from + Vector3(0.11, 0, -0.5 - 0.05 * i)))
	check(depths.min() < 0.5 * snow.snow_depth, "no tracks: %s" % [depths])
	near(snow.get_depth(from + Vector3(1, 0, -1)), snow.snow_depth, 0.005)


func shoot_an_enemy():
	var enemy = village.get_node("Enemies/Enemy1")
	player.position = enemy.position + Vector3(0, 0, 6)
	var severed = record(enemy.character.limb_severed)
	for i in 12:
		if not severed:
			await aim(enemy.character.get_cuts()["thigh.l"].origin + 0.1 * Vector3.DOWN)
			await hold("shoot", 2)
	await steps(2)
	check(severed and enemy.character.ragdoll, str(severed))


func shoot_a_pane():
	var pane = village.get_node("Props/House1/FrontPane")
	var holes = record(pane.chunk_split)
	player.position = pane.to_global(Vector3(0, -1.6, 4))
	await aim(pane.to_global(Vector3(0.2, 0.1, 0)))
	check(pane.is_intact())
	await hold("shoot", 2)
	await steps(5)
	check(holes and not pane.is_intact(), "the pane has no hole")


func drive_through_the_wall():
	var wall = village.get_node("Props/Wall")
	var car = village.car
	player.position = car.position + Vector3(-2, -0.5, 0)
	await hold("use", 2)
	check(car.driver == player and wall.is_intact())
	await hold("forward", 190)
	check(car.position.z < wall.position.z - 2.5 and wall.get_freed_mass() > 300, "it ends at %s" % car.position)
	await hold("jump", 30)
	await hold("use", 2)
	check(not car.driver and player.camera.current)


func throw_a_grenade():
	var house = village.get_node("Props/House3")
	var explosions = record(world.exploded)
	player.position = house.to_global(Vector3(-0.3, 0, 8))
	await aim(house.to_global(Vector3(0.2, 0, 2.5)))
	check(house.get_node("Walls").is_intact())
	await hold("throw", 2)
	await steps(130)
	check(explosions.size() == 1 and house.get_node("Walls").get_freed_mass() > 50, str(explosions))
