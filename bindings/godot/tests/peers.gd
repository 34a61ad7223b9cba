extends "case.gd"
## A server and a client in one process, each with a MultiplayerAPI and a physics space of its own.

const Case := preload("case.gd")
const Cover := preload("network/cover.gd")

var server: Case
var client: Case


func _ready() -> void:
	server = add_peer("Server")
	client = add_peer("Client")


func _exit_tree() -> void:
	for branch in get_children():
		var path := NodePath("%s/%s" % [get_path(), branch.name])
		get_tree().get_multiplayer(path).multiplayer_peer.close()
		get_tree().set_multiplayer(null, path)


func add_peer(title: String) -> Case:
	var branch := SubViewport.new()
	branch.name = title
	branch.own_world_3d = true
	add_child(branch)
	get_tree().set_multiplayer(SceneMultiplayer.new(), branch.get_path())
	var level := Case.new()
	level.name = "Level"
	branch.add_child(level)
	level.add_ground()
	level.add_child(SunderWorld3D.new())
	return level


func host() -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	server.multiplayer.multiplayer_peer = peer


func join(level: Case = client) -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.create_client("127.0.0.1", server.multiplayer.multiplayer_peer.host.get_local_port())
	level.multiplayer.multiplayer_peer = peer
	while peer.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTING:
		await steps(1)
	await steps(10)


func add_wall(level: Case, title: String, at := Vector3.ZERO, joins := false) -> SunderDestructible3D:
	level.rng.seed = 1
	var wall: SunderDestructible3D = level.add_panel("concrete", Vector3(3, 2, 0.5), 20, 4, at)
	wall.name = title
	wall.join_neighbors = joins
	return wall


## Waits for something that is due, and fails if it has not happened after 20 s of the game's time.
func until(condition: Callable) -> bool:
	for i in 120:
		if condition.call():
			return true
		await steps(10)
	return false


func difference(title: String, level: Case = client) -> String:
	return Cover.difference(Cover.describe(server.get_node(title)), Cover.describe(level.get_node(title)))


func expect_agreement(title: String, level: Case = client) -> void:
	await steps(10)
	check(await until(func() -> bool: return not difference(title, level)), "%s: %s" % [title, difference(title, level)])
