extends "../case.gd"
## A town on a server and on a client that joins late, over a bad network, and frees and adds its houses.

const Cover := preload("cover.gd")
const Relay := preload("relay.gd")
const HOUSE_COUNT := 4
const STREAMING_ROUNDS := 12
## Only a run that fails takes this long.
const GIVE_UP_SECONDS := 120

var _is_client_there := false
var _is_done := false
var _difference := "the client has reported nothing"


func _ready() -> void:
	Engine.max_fps = 60
	get_tree().create_timer(GIVE_UP_SECONDS).timeout.connect(_finish)
	add_ground()
	add_figure(Vector3(0, 0, 8)).name = "Figure"
	var arguments := OS.get_cmdline_user_args()
	if arguments:
		await _join(int(arguments[0]))
	else:
		await _serve()
	_finish()


func _finish() -> void:
	check(_is_done, _difference)
	print("1 tests, %d failed, on the %s with %s %s" % [int(not problems.is_empty()), "client" if OS.get_cmdline_user_args() else "server", ProjectSettings.get_setting_with_override("physics/3d/physics_engine"), problems])
	get_tree().quit(int(not problems.is_empty()))


## Two storeys that are joined.
func _add_house(index: int) -> void:
	var house := Node3D.new()
	house.name = "House%d" % index
	house.position.x = 12 * index
	for storey in 2:
		var wall := SunderDestructible3D.new()
		wall.name = "Storey%d" % storey
		wall.chunk_count = 16
		wall.join_neighbors = true
		wall.position.y = 1.5 * storey
		wall.add_child(box_mesh(Vector3(3, 1.5, 0.5)))
		house.add_child(wall)
	add_child(house)


func _describe_town() -> Dictionary:
	var parts := {}
	for wall in find_children("*", "SunderDestructible3D", true, false):
		parts[get_path_to(wall)] = Cover.describe(wall)
	return {"hash": world.get_damage_hash(), "parts": parts}


func _start_client(port: int) -> int:
	# The project's settings can give this feature another physics engine.
	OS.set_environment("GODOT_EDITOR_CUSTOM_FEATURES", "client")
	var folder := ProjectSettings.globalize_path("res://")
	return OS.create_process(OS.get_executable_path(), ["--headless", "--path", folder, "-s", "tests/network/run.gd", "--", str(port)])


func _serve() -> void:
	for i in HOUSE_COUNT:
		_add_house(i)
	await steps(2)
	world.blast(Vector3(0, 0.7, 0.5), 1.6, 3)
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	multiplayer.multiplayer_peer = peer
	world.blast(Vector3(12, 2.5, 0.5), 1.3, 3)
	$Figure/Character.sever("arm.l")
	var relay := Relay.new(peer.host.get_local_port())
	add_child(relay)
	var client := _start_client(relay.to_client.get_local_port())
	while not _is_client_there and OS.is_process_running(client):
		await steps(1)
	world.explode(Vector3(24, 0.8, 0.4), 3)
	await steps(45)
	world.bullet(Vector3(36, 0.4, 3), Vector3(36, 0.4, -3), "heavy")
	world.blast(Vector3(37, 2, 0.5), 1.5, 3)
	$Figure/Character.sever("thigh.l")
	while OS.is_process_running(client):
		await steps(1)
	check(OS.get_process_exit_code(client) == 0, "the client has failed")
	check(relay.lost_count > 0 and relay.reordered_count > 0, "the network was too good")
	for i in HOUSE_COUNT:
		check(not get_node("House%d/Storey0" % i).is_intact() or not get_node("House%d/Storey1" % i).is_intact(), "house %d is whole" % i)


func _join(port: int) -> void:
	_add_house(2)
	var peer := ENetMultiplayerPeer.new()
	peer.create_client("127.0.0.1", port)
	multiplayer.multiplayer_peer = peer
	await multiplayer.connected_to_server
	_greet.rpc_id(1)
	for i in STREAMING_ROUNDS:
		await steps(rng.randi_range(2, 25))
		var index := rng.randi_range(0, HOUSE_COUNT - 1)
		if has_node("House%d" % index):
			get_node("House%d" % index).free()
		else:
			_add_house(index)
	for i in HOUSE_COUNT:
		if not has_node("House%d" % i):
			_add_house(i)
	while not _is_done:
		await steps(30)
		_compare.rpc_id(1, _describe_town())
	check($Figure/Character.ragdoll and world.get_stats().limbs == 2, "ragdoll %s, %d limbs" % [$Figure/Character.ragdoll, world.get_stats().limbs])


@rpc("any_peer", "reliable")
func _greet() -> void:
	_is_client_there = true


@rpc("any_peer", "reliable")
func _compare(client: Dictionary) -> void:
	var server := _describe_town()
	_difference = "" if server.hash == client.hash else "the worlds' hashes differ. "
	for path: NodePath in server.parts:
		var found := Cover.difference(server.parts[path], client.parts[path])
		_difference += "%s: %s. " % [path, found] if found else ""
	if not _difference and not _is_done and $Figure/Character.is_gone("thigh.l"):
		_is_done = true
		_end.rpc_id(multiplayer.get_remote_sender_id())


@rpc("reliable")
func _end() -> void:
	_is_done = true
