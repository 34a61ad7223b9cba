@tool
extends EditorPlugin
## Builds a level in the real editor with no script in it, and saves it as res://level.tscn. Pictures of the editor
## go to $SUNDER_PICTURES. It takes models from $SUNDER_CORPUS if those have been copied to res://models.

const LEVEL = "res://level.tscn"

var failures = 0
var level:
	get:
		return EditorInterface.get_edited_scene_root()


func _ready():
	if OS.get_environment("SUNDER_DRIVES_EDITOR"):
		drive()


func check(condition, what):
	print("ok   " if condition else "FAIL ", what)
	failures += int(not condition)


func until(condition):
	var end = Time.get_ticks_msec() + 30000
	while not condition.call() and Time.get_ticks_msec() < end:
		await get_tree().create_timer(0.05).timeout
	return condition.call()


func picture(title):
	await get_tree().create_timer(0.6).timeout
	RenderingServer.force_draw()
	get_viewport().get_texture().get_image().save_png(OS.get_environment("SUNDER_PICTURES").path_join(title + ".png"))


func add(node, parent):
	get_undo_redo().create_action("Add", UndoRedo.MERGE_DISABLE, level)
	get_undo_redo().add_do_method(parent, "add_child", node, true)
	get_undo_redo().add_do_property(node, "owner", level)
	get_undo_redo().add_do_reference(node)
	get_undo_redo().add_undo_method(parent, "remove_child", node)
	get_undo_redo().commit_action()
	return node


func edit(object, property, value):
	get_undo_redo().create_action("Set", UndoRedo.MERGE_DISABLE, level)
	get_undo_redo().add_do_property(object, property, value)
	get_undo_redo().add_undo_property(object, property, object.get(property))
	get_undo_redo().commit_action()


func undo():
	get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(level)).undo()


func select(node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)


## The tooltips of the buttons beside a node in the Scene dock, which hold its configuration warning.
func warning_of(node):
	var text = ""
	for tree in EditorInterface.get_base_control().find_children("*", "Tree", true, false):
		var item = tree.get_root()
		while item:
			for i in item.get_button_count(0) if item.get_text(0) == node.name else 0:
				text += item.get_button_tooltip_text(0, i)
			item = item.get_next_in_tree()
	return text.replace("\n", " ").replace("    ", "")


func choices(object, property):
	return object.get_property_list().filter(func(entry): return entry.name == property)[0].hint_string


func internal_meshes(node):
	return node.get_children(true).filter(func(child): return child is MeshInstance3D and child.mesh and child not in node.get_children())


func model(file, fallback):
	return load("res://models/" + file if ResourceLoader.exists("res://models/" + file) else fallback).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)


func drive():
	await get_tree().create_timer(1).timeout
	await until(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	var empty = PackedScene.new()
	var root = Node3D.new()
	root.name = "Level"
	empty.pack(root)
	root.free()
	ResourceSaver.save(empty, LEVEL)
	EditorInterface.open_scene_from_path(LEVEL)
	EditorInterface.set_main_screen_editor("3D")
	await until(func(): return level and level.name == "Level")
	await drive_destructible()
	await drive_character()
	await drive_snow()
	await save_and_reload()
	await read_help()
	print("%d checks of the editor failed" % failures)
	get_tree().quit(int(failures > 0))


func drive_destructible():
	var wall = add(SunderDestructible3D.new(), level)
	check(await until(func(): return "MeshInstance3D" in warning_of(wall)), "an empty destructible says what to add")
	var mesh = add(MeshInstance3D.new(), wall)
	edit(mesh, "mesh", ArrayMesh.new())
	await get_tree().create_timer(0.6).timeout
	edit(mesh, "mesh", BoxMesh.new())
	edit(mesh.mesh, "size", Vector3(3, 2, 0.3))
	edit(mesh, "position", Vector3(0, 1, 0))
	var mass = func(): return wall.get_chunks().reduce(func(sum, chunk): return sum + chunk.mass, 0.0)
	check(await until(func(): return absf(mass.call() - 1.8 * 2400) < 1 and "MeshInstance3D" not in warning_of(wall)), "it bakes by itself")
	edit(mesh.mesh, "size", Vector3(4, 2, 0.3))
	check(await until(func(): return absf(mass.call() - 2.4 * 2400) < 1), "it bakes again when its mesh changes")
	edit(wall, "chunk_count", 20000)
	var frames = 0
	while wall.get_chunks().size() < 1000:
		await get_tree().process_frame
		frames += 1
	check(frames > 5, "frames go on during a long bake")
	undo()
	check(await until(func(): return wall.get_chunks().size() < 60), "undo brings the old chunks back")
	select(wall)
	wall.preview_explode = 0.3
	check(await until(func(): return internal_meshes(wall).size() == 1), "the exploded view shows")
	await picture("editor-exploded")
	wall.preview_explode = 0
	wall.preview_gizmo = 3
	await picture("editor-stress")
	var lines = wall.get_preview_lines(true)
	check(lines.anchors.size() > 0 and Array(lines.anchors).all(func(point): return absf(point.y) < 1e-3), "its anchors are at the bottom")
	check(wall.get_gizmos().size() == 1 and Array(lines.usage).max() > 0, "its gizmo has stress")
	edit(wall, "surface_materials", [SunderMaterial.new()])
	check(mesh.name in choices(wall.surface_materials[0], "surface"), "surfaces are picked from a list")
	undo()
	var prop = add(SunderDestructible3D.new(), level)
	edit(prop, "position", Vector3(-3.5, 0, 0))
	add(model("kaykit_barrel_large.glb", "res://tests/robot.glb"), prop)
	check(await until(func(): return prop.get_chunks().size() > 20), "an imported model bakes")


func drive_character():
	var lost = add(SunderCharacter3D.new(), level.get_child(0).get_child(0))
	edit(lost, "skeleton", ^"..")
	check(await until(func(): return "Skeleton3D" in warning_of(lost)), "a character without a skeleton says so")
	undo()
	undo()
	var figure = add(model("kaykit_mage.glb", "res://tests/robot.glb"), level)
	edit(figure, "position", Vector3(0, 0, 2))
	var character = add(SunderCharacter3D.new(), figure)
	check(await until(func(): return character.bake and character.get_cuts().size() >= 8), "a character bakes with no config")
	edit(character, "config", SunderCharacterConfig.new())
	edit(character.config, "bones", [SunderBoneRule.new()])
	check("upperarm.l," in choices(character.config.bones[0], "bone"), "bones are picked from a list")
	edit(character.config.bones[0], "bone", "tail")
	check(await until(func(): return "tail" in warning_of(character)), "a wrong bone is named")
	edit(character.config.bones[0], "bone", "head")
	check(await until(func(): return character.bake and "tail" not in warning_of(character)), "a right one is taken")
	select(character)
	character.preview_level = 2
	await picture("editor-character")
	character.preview_level = 0
	var dressed = add(Node3D.new(), level)
	var caped = Figure.new()
	caped.has_cape = true
	caped.build()
	caped.skeleton.reparent(dressed, false)
	caped.free()
	for node in dressed.find_children("*", "", true, false):
		node.owner = level
	edit(dressed, "position", Vector3(2.5, 0, 1))
	var outfit = add(SunderOutfit3D.new(), dressed)
	check("Cape" in choices(outfit, "cloth"), "cloth is picked from a list")
	edit(outfit, "cloth", PackedStringArray(["Cape"]))
	check(await until(func(): return outfit.get_cloth_lines().size() > 50), "cloth has a mesh")
	select(outfit)
	await picture("editor-cloth")


func drive_snow():
	var deformer = add(SunderDeformer3D.new(), level.get_child(0))
	check(await until(func(): return "nothing to press" in warning_of(deformer)), "a deformer alone says where it belongs")
	undo()
	add(SunderDeformer3D.new(), level.get_child(-1))
	var snow = add(SunderSnow3D.new(), level)
	check(await until(func(): return internal_meshes(snow).size() == 1), "snow shows")
	edit(snow, "size", Vector2(20, 12))
	check(await until(func(): return internal_meshes(snow).any(func(mesh): return absf(mesh.get_aabb().size.z - 12) < 0.1)), "and follows its size")
	add(SunderWorld3D.new(), level)
	add(DirectionalLight3D.new(), level).rotation = Vector3(-0.9, 0.6, 0)
	add(Camera3D.new(), level).look_at_from_position(Vector3(2, 3, 8), Vector3.UP)


func save_and_reload():
	var copy = add(level.get_child(0).duplicate(), level)
	copy.get_child(0).owner = level
	edit(copy, "position", Vector3(0, 0, -4))
	edit(level.get_child(1), "seed", 7)
	# Saving runs frames of its own, which must not happen inside a timer's signal.
	await get_tree().process_frame
	EditorInterface.save_scene()
	var text = FileAccess.get_file_as_string(LEVEL)
	check(text.count('type="SunderBake"') == 4 and text.count("\nbake = ") == 5, "equal nodes store one bake")
	check("layers" not in text and "preview" not in text and "SunderPose" not in text, "previews are not saved")
	var key = level.get_child(1).bake.key
	EditorInterface.get_selection().clear()
	for i in 3:
		edit(level.get_child(0), "chunk_count", 5000)
		await get_tree().create_timer(0.3).timeout
		EditorInterface.reload_scene_from_path(LEVEL)
		await get_tree().create_timer(0.3).timeout
	var stored = level.get_child(1).bake
	check(await until(func(): return level.get_child(1).get_chunks().size() > 20), "a scene can be reloaded during a bake")
	check(stored.key == key and level.get_child(1).bake == stored, "a stored bake is used")
	var nodes = level.find_children("*", "", true, false)
	seed(1)
	nodes.shuffle()
	EditorInterface.get_selection().clear()
	for node in nodes.filter(func(each): return each.owner):
		if is_instance_valid(node):
			node.free()
			await get_tree().create_timer(0.1).timeout
	EditorInterface.reload_scene_from_path(LEVEL)


## Asks for a page of help. It is empty while a new editor is still writing its pages.
func help_of(title):
	EditorInterface.get_script_editor().goto_help("class_name:" + title)
	for label in EditorInterface.get_script_editor().find_children("*", "RichTextLabel", true, false):
		if label.is_visible_in_tree() and title in label.get_parsed_text().get_slice("\n", 0):
			return label.get_parsed_text()
	return ""


func read_help():
	EditorInterface.set_main_screen_editor("Script")
	await get_tree().process_frame
	for title in ClassDB.get_class_list():
		if title.begins_with("Sunder") and title != "SunderConformance" and ClassDB.can_instantiate(title):
			var is_shown = await until(func(): return "Description" in help_of(title))
			check(is_shown and "no description" not in help_of(title), title + " has help")
	await picture("editor-help")
