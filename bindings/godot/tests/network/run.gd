extends SceneTree
## Runs a server, which starts its client as another process. It exits with 0 if the two come to agree.


func _initialize() -> void:
	var game: Node = load("res://tests/network/game.gd").new()
	game.name = "Game"
	root.add_child(game)
