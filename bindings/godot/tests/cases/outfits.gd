extends "../case.gd"
## The faces that an outfit or a config removes: masks, clipping meshes and layers.


## Adds a box of 12 triangles to a figure's chest.
func add_box(figure, box_name, size, centre):
	var surface = SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	var box = BoxMesh.new()
	box.size = size
	for point in box.get_faces():
		figure._add_vertex(surface, "chest", centre + point)
	var mesh = ArrayMesh.new()
	figure._commit(mesh, surface, box_name + "_material", Color.WHITE)
	figure._add_mesh(box_name, mesh)


## The triangles that Sunder draws for a figure, by the name of their material.
func count_triangles(figure):
	var counts = {}
	for node in drawn_meshes(figure):
		for i in node.mesh.get_surface_count():
			counts[node.get_active_material(i).resource_name] = node.mesh.surface_get_array_index_len(i) / 3
	return counts


## Draws a figure with settings on an outfit, or on a character's config, and returns its triangles.
func dress(boxes, settings, is_character):
	var figure = Figure.new()
	figure.build()
	for box in boxes:
		add_box(figure, box[0], box[1], box[2])
	var node = SunderCharacter3D.new() if is_character else SunderOutfit3D.new()
	if is_character:
		node.config = SunderCharacterConfig.new()
		node.config.automatic = false
	for key in settings:
		(node.config if is_character else node).set(key, settings[key])
	figure.add_child(node)
	add_child(figure)
	await steps(2)
	var counts = count_triangles(figure)
	await clear()
	return counts


func test_masks_and_clipping_meshes_are_picked_by_mesh_or_by_material():
	# The box holds the head, which is all that has the material "skin", and the two triangles at the top of the coat
	# whose corners are 18 degrees from the Z axis.
	var boxes = [["Volume", Vector3(0.2, 0.34, 0.2), Vector3(0, 1.65, 0)]]
	for is_character in [false, true]:
		for picked in ["Volume", "Volume_material"]:
			var masked = await dress(boxes, {masks = PackedStringArray([picked, "not worn"])}, is_character)
			check(masked.keys() == ["coat", "skin"], str(masked))
			var clipped = await dress(boxes, {clipping_meshes = PackedStringArray([picked])}, is_character)
			check(clipped == {"coat": masked.coat - 2}, str(clipped))


func test_the_outer_of_two_layers_hides_the_inner():
	var boxes = [["Vest", Vector3.ONE * 0.3, Vector3(0, 1.3, 1)], ["Plate", Vector3.ONE * 0.305, Vector3(0, 1.3, 1)]]
	for is_character in [false, true]:
		var order = PackedStringArray(["Vest_material", "Plate"])
		var counts = await dress(boxes, {hide_covered = true, layer_order = order}, is_character)
		check(counts.get("Plate_material") == 12 and "Vest_material" not in counts, str(counts))
		order.reverse()
		counts = await dress(boxes, {hide_covered = true, layer_order = order}, is_character)
		check(counts.get("Vest_material") == 12, str(counts))
