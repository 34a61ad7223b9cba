@tool
extends EditorPlugin
## Adds Sunder's gizmos. The extension starts this itself, so there is no plugin to enable.

const Gizmos := preload("gizmos.gd")

var _gizmos: Gizmos = Gizmos.new()


func _enter_tree() -> void:
	add_node_3d_gizmo_plugin(_gizmos)
	EditorInterface.get_selection().selection_changed.connect(_gizmos.follow_selection)


func _exit_tree() -> void:
	EditorInterface.get_selection().selection_changed.disconnect(_gizmos.follow_selection)
	remove_node_3d_gizmo_plugin(_gizmos)
