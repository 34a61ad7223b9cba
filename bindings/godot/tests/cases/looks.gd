extends "../case.gd"
## The insides and cracks of destructibles.


## The material of the first surface with a normal map among what a node draws, and its arrays.
func inside_of(node):
	for drawn in drawn_meshes(node):
		for i in drawn.mesh.get_surface_count():
			var material = drawn.mesh.surface_get_material(i)
			if material is BaseMaterial3D and material.normal_enabled:
				return [material, drawn.mesh.surface_get_arrays(i)]


func broken_beam(color, at):
	var beam = SunderDestructible3D.new()
	var mesh = box_mesh(Vector3(2, 0.4, 0.4))
	mesh.material_override = StandardMaterial3D.new()
	mesh.material_override.albedo_color = color
	beam.material = "wood"
	beam.chunk_count = 8
	beam.position = at
	beam.add_child(mesh)
	add_child(beam)
	await steps(2)
	beam.damage(at, 3)
	await steps(2)
	return beam


func test_an_inside_is_textured_and_suits_the_surface():
	add_ground()
	var oak = inside_of(await broken_beam(Color(0.27, 0.19, 0.12), Vector3.ZERO))
	var painted = inside_of(await broken_beam(Color(0.1, 0.25, 0.8), Vector3(0, 0, 5)))
	check(oak[0].albedo_texture == painted[0].albedo_texture and oak[0].albedo_texture.get_width() == 256)
	var dark = oak[1][Mesh.ARRAY_COLOR][0]
	var pale = painted[1][Mesh.ARRAY_COLOR][0]
	check(dark.r < 0.6 * pale.r and dark.r > dark.b and pale.r > pale.b, "%s and %s" % [dark, pale])


func test_cracks_come_with_wear_and_go_with_a_reset():
	var wall = add_panel("concrete", Vector3(3, 2, 0.3), 30)
	await steps(2)
	var before = drawn_meshes(wall).size()
	wall.damage(Vector3(0, 1, 0), 1.0, 10)
	await steps(2)
	check(drawn_meshes(wall).size() == before + 1)
	wall.reset()
	await steps(2)
	check(drawn_meshes(wall).size() == before)
