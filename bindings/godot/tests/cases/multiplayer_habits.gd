extends "../peers.gd"
## What multiplayer games do to Sunder's nodes and to their peers.

const MESSAGE_BUILDING := 4


## Stands in for a server's endpoint, and keeps the world and the session that the client names.
class Endpoint:
	extends Node
	var address: PackedByteArray

	func _init() -> void:
		for method: String in ["_reliable", "_unreliable"]:
			rpc_config(method, {"rpc_mode": MultiplayerAPI.RPC_MODE_ANY_PEER})

	func _reliable(bytes: PackedByteArray) -> void:
		address = bytes.slice(1, 9)

	func _unreliable(_bytes: PackedByteArray) -> void:
		pass


func add_crates(asleep := false) -> Array[SunderDestructible3D]:
	var crates: Array[SunderDestructible3D] = []
	for level: Case in [server, client]:
		level.rng.seed = 1
		crates.append(level.add_panel("concrete", Vector3.ONE, 6, 0))
		crates[-1].name = "Crate"
		crates[-1].starts_asleep = asleep
	return crates


func test_a_crate_breaks_although_the_game_synchronises_its_place() -> void:
	for property: String in ["position", "transform"]:
		var crates := add_crates()
		for crate in crates:
			crate.position.y = 4
		if not server.multiplayer.get_peers():
			host()
			await join()
		for i in 45:
			if i == 10:
				crates[0].shatter()
			crates[1].set(property, crates[0].get(property))
			await steps(1)
		check(not crates[1].is_intact() and crates[1].get_damage_hash() == crates[0].get_damage_hash(), property)
		for crate in crates:
			crate.free()
		await steps(5)


func test_a_crate_that_both_peers_put_back_is_where_they_put_it() -> void:
	var crates := add_crates(true)
	host()
	await join()
	crates[0].hit(Vector3(0, 0.5, 0), Vector3(0, 6000, 6000))
	await steps(60)
	await expect_agreement("Crate")
	check(crates[1].is_intact() and crates[1].position.z > 0.3, str(crates[1].position))
	for crate in crates:
		crate.transform = Transform3D.IDENTITY
	await expect_agreement("Crate")
	near(crates[1].position, Vector3.ZERO, 0.02)


func test_a_client_can_be_dropped_in_a_fight() -> void:
	var walls := [add_wall(server, "Wall"), add_wall(client, "Wall")]
	host()
	await join()
	get_tree().multiplayer_poll = false
	server.multiplayer.multiplayer_peer.disconnect_peer(client.multiplayer.get_unique_id())
	walls[0].shatter()
	await steps(5)
	get_tree().multiplayer_poll = true
	check(await until(func() -> bool: return server.world.get_stats().streams == 0))


func test_a_client_keeps_only_so_many_bytes_of_lists_of_modules() -> void:
	server.world.multiplayer_sync = false
	add_wall(client, "Wall")
	var endpoint := Endpoint.new()
	endpoint.name = "SunderEndpoint"
	server.add_sibling(endpoint)
	host()
	await join()
	var closed: Array = record(client.world.stream_closed)
	# Each list names one module again and again. One that is replaced no longer counts.
	var keys := PackedInt64Array()
	for lists: Array in [[20000, [1, 1, 1, 2]], [60000, [2, 3, 4, 5]], [20000, [6]]]:
		check(not closed)
		keys.resize(lists[0])
		for module: int in lists[1]:
			keys.fill(module)
			endpoint.rpc("_reliable", PackedByteArray([MESSAGE_BUILDING]) + endpoint.address + keys.to_byte_array())
		await until(func() -> bool: return server.multiplayer.multiplayer_peer.host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_DATA) == 0)
	check(await until(func() -> bool: return not closed.is_empty()))
	expect_error("too long")
