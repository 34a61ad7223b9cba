extends "../peers.gd"
## Worlds that are shared over a MultiplayerAPI.


func test_a_client_gets_the_damage_and_signals_and_breaks_nothing_itself() -> void:
	var theirs := add_wall(server, "Wall")
	var ours := add_wall(client, "Wall")
	host()
	await join()
	var freed: Array = record(ours.piece_freed)
	var explosions: Array = record(client.world.exploded)
	var shot := client.world.bullet(Vector3(0, 1, 3), Vector3(0, 1, -3), "heavy")
	check(shot.hits.size() == 1 and shot.hits[0].collider == ours)
	near(shot.end, Vector3(0, 1, 0.25), 0.03)
	client.world.explode(Vector3(0, 1, 0.4), 5)
	client.world.blast(Vector3(0, 1, 0.4), 5)
	ours.shatter()
	ours.damage(Vector3.UP, 1)
	ours.set_load(1, Vector3.DOWN, Vector3.UP)
	check(not client.world.slice(Vector3.UP, Vector3.UP) and not client.world.load_state(client.world.save_state()))
	await steps(20)
	check(ours.is_intact() and theirs.is_intact() and not freed and not explosions)
	server.world.explode(Vector3(0, 1, 0.4), 5)
	await expect_agreement("Wall")
	check(not ours.is_intact() and freed and explosions.size() == 1 and drawn_meshes(ours))
	check(client.world.get_damage_hash() == server.world.get_damage_hash())


func test_peers_may_come_and_go_while_the_worlds_run() -> void:
	add_wall(server, "Wall")
	var ours := add_wall(client, "Wall")
	var spared := add_wall(client, "Spared", Vector3(20, 0, 0))
	add_wall(server, "Spared", Vector3(20, 0, 0))
	server.world.blast(Vector3(1, 2, 0.5), 1, 2)
	spared.shatter()
	await steps(30)
	host()
	await join()
	await expect_agreement("Wall")
	await expect_agreement("Spared")
	check(not ours.is_intact() and spared.is_intact() and spared.get_freed_mass() == 0 and not drawn_meshes(spared))
	client.multiplayer.multiplayer_peer.close()
	server.world.blast(Vector3(-1, 2, 0.5), 1, 2)
	ours.shatter()
	await steps(10)
	check(ours.get_freed_mass() > 0 and client.world.get_stats().streams == 0)
	await join()
	await expect_agreement("Wall")
	check(server.world.get_stats().streams == 1)
	server.get_node("Wall").reset()
	await expect_agreement("Wall")
	check(ours.is_intact() and not drawn_meshes(ours))


func test_either_peer_may_load_its_level_first() -> void:
	await steps(2)
	host()
	await join()
	for late: Case in [server, client]:
		await server.clear()
		await client.clear()
		for level: Case in [client if late == server else server, late]:
			level.add_ground()
			level.add_child(SunderWorld3D.new())
			add_wall(level, "Wall")
			await steps(10)
		server.world.blast(Vector3(1, 2, 0.5), 1, 2)
		await expect_agreement("Wall")
		check(not client.get_node("Wall").is_intact())


func test_modules_are_bonded_as_on_the_server_whenever_they_arrive() -> void:
	add_wall(server, "Lower", Vector3.ZERO, true)
	add_wall(server, "Upper", Vector3(0, 2, 0), true)
	await steps(2)
	add_wall(server, "Annex", Vector3(3, 0, 0), true)
	host()
	await join()
	add_wall(client, "Annex", Vector3(3, 0, 0), true)
	add_wall(client, "Upper", Vector3(0, 2, 0), true)
	server.world.blast(Vector3(1.5, 2, 0.5), 1.2, 2)
	await steps(20)
	add_wall(client, "Lower", Vector3.ZERO, true)
	for title: String in ["Lower", "Upper", "Annex"]:
		await expect_agreement(title)
		check(not client.get_node(title).is_intact(), title)
	client.get_node("Upper").free()
	await steps(5)
	add_wall(client, "Upper", Vector3(0, 2, 0), true)
	await expect_agreement("Upper")
	server.get_node("Upper").free()
	client.get_node("Upper").free()
	await expect_agreement("Lower")


func test_a_key_or_a_place_stands_in_for_a_path() -> void:
	add_wall(server, "One").stream_key = "gate"
	var keyed := add_wall(client, "Other")
	keyed.stream_key = "gate"
	var unnamed: Array[SunderDestructible3D] = []
	for level: Case in [server, client]:
		level.rng.seed = 1
		unnamed.append(level.add_panel("concrete", Vector3(3, 2, 0.5), 20, 4, Vector3(3.5, 0, 0)))
	host()
	await join()
	server.world.blast(Vector3(1.7, 2, 0.5), 1.3, 2)
	check(await until(func() -> bool: return not keyed.is_intact() and not unnamed[1].is_intact()))
	add_wall(server, "Twin", Vector3(9, 0, 0)).stream_key = "gate"
	await steps(1)
	expect_error("the same stream_key")


func test_a_state_that_was_saved_under_other_keys_reaches_clients() -> void:
	var theirs := add_wall(server, "Wall")
	theirs.stream_key = "earlier"
	server.world.blast(Vector3(1, 2, 0.5), 1, 2)
	await steps(5)
	var state := server.world.save_state()
	theirs.free()
	add_wall(server, "Wall")
	var ours := add_wall(client, "Wall")
	check(server.world.load_state(state))
	host()
	await join()
	await expect_agreement("Wall")
	check(not ours.is_intact())


func test_a_client_hears_only_of_what_is_near_its_camera() -> void:
	add_wall(server, "Far", Vector3(80, 0, 0))
	var ours := add_wall(client, "Far", Vector3(80, 0, 0))
	var camera := Camera3D.new()
	client.add_child(camera)
	client.world.interest_radius = 30
	host()
	await join()
	server.world.blast(Vector3(81, 2, 0.5), 1, 2)
	await steps(60)
	check(ours.is_intact())
	camera.position.x = 60
	await expect_agreement("Far")


func test_a_character_is_hurt_and_falls_as_on_the_server() -> void:
	for level: Case in [server, client]:
		level.add_figure().name = "Figure"
	var theirs: SunderCharacter3D = server.get_node("Figure/Character")
	var ours: SunderCharacter3D = client.get_node("Figure/Character")
	host()
	await join()
	var calls: Array = [record(ours.limb_severed), record(ours.crippled), record(ours.shot)]
	ours.ragdoll = true
	check(not ours.sever("arm.r") and not ours.degrade("head") and not ours.ragdoll)
	check(server.world.bullet(Vector3(0, 1.35, 3), Vector3(0, 1.35, -3), "pistol").hits[0].collider == theirs)
	await steps(10)
	theirs.sever("thigh.l")
	check(await until(func() -> bool: return ours.ragdoll))
	check(ours.is_gone("thigh.l") and not ours.is_gone("arm.r") and calls.all(func(made: Array) -> bool: return made.size() >= 1), str(calls))
	await steps(60)
	check(await until(func() -> bool: return ours.get_cuts()["thigh.l"].origin.distance_to(theirs.get_cuts()["thigh.l"].origin) < 0.02))
	check(client.world.get_damage_hash() == server.world.get_damage_hash() and client.world.get_stats().limbs == 1)
	theirs.reset()
	check(await until(func() -> bool: return not ours.ragdoll and not ours.is_gone("thigh.l")))


func test_a_clients_car_goes_through_a_pane_before_the_server_knows() -> void:
	for level: Case in [server, client]:
		level.rng.seed = 1
		level.add_panel("glass", Vector3(3, 2.5, 0.01), 30, ALL_SIDES).name = "Pane"
	host()
	await join()
	var predicted: Array = record(client.world.break_predicted)
	var car: VehicleBody3D = client.add_car(0, 12)
	await steps(30)
	check(predicted and car.position.z < -2.5 and car.linear_velocity.z < -10, "%s %s" % [car.position, car.linear_velocity])
	car.free()
	var pane: SunderDestructible3D = client.get_node("Pane")
	check(await until(func() -> bool: return client.cast(Vector3(0, 1, 1), Vector3(0, 1, -1)).get("collider") == pane))
	check(server.get_node("Pane").is_intact())
	await expect_agreement("Pane")


func test_tracks_reach_a_client_that_joins_late_or_adds_its_snow_again() -> void:
	var snows: Array[SunderSnow3D] = []
	for level: Case in [server, client]:
		snows.append(SunderSnow3D.new())
		snows[-1].name = "Snow"
		snows[-1].size = Vector2(8, 8)
		level.add_child(snows[-1])
	for x: float in [-2, 2]:
		server.add_rigid(box_shape(Vector3.ONE), Vector3(x, 0.8, 0), Vector3.ZERO, 100).add_child(SunderDeformer3D.new())
		await steps(40)
		if x < 0:
			host()
			await join()
		check(await until(func() -> bool: return snows[1].get_depth(Vector3(x, 0, 0)) < 0.1), str(x))
	client.remove_child(snows[1])
	client.add_child(snows[1])
	check(await until(func() -> bool: return snows[1].get_depth(Vector3(2, 0, 0)) < 0.1))
	near(snows[1].get_depth(Vector3(2, 0, 0)), snows[0].get_depth(Vector3(2, 0, 0)), 0.01)
	near(snows[1].get_depth(Vector3.ZERO), 0.2, 0.01)


func test_a_bad_packet_closes_one_stream() -> void:
	var other := add_peer("Other")
	for level: Case in [server, client, other]:
		add_wall(level, "Wall")
	host()
	await join()
	await join(other)
	var closed: Array = record(server.world.stream_closed)
	var endpoint := other.get_node("../SunderEndpoint")
	# A kind, a world and a session, and then bytes that are no packet.
	var bytes := PackedByteArray()
	bytes.resize(40)
	for session in 200:
		bytes.encode_u32(5, session)
		endpoint.rpc_id(client.multiplayer.get_unique_id(), "_reliable", bytes)
		endpoint.rpc_id(1, "_reliable", bytes)
	endpoint.rpc_id(1, "_reliable", PackedByteArray([0]))
	check(await until(func() -> bool: return other.world.get_stats().streams == 0))
	check(closed.size() == 1 and closed[0][0] == other.multiplayer.get_unique_id())
	check(messages.size() == 2 and messages.all(func(text: String) -> bool: return "is closed" in text), str(messages))
	messages.clear()
	server.world.blast(Vector3(1, 2, 0.5), 1, 2)
	await expect_agreement("Wall")


func test_a_world_can_stay_each_peers_own() -> void:
	var ours := add_wall(client, "Wall")
	client.world.multiplayer_sync = false
	host()
	await join()
	ours.shatter()
	await steps(2)
	check(not ours.is_intact() and server.world.get_stats().streams == 0)
