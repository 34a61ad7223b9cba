extends "../case.gd"
## What a renderer shows. These need a display, and save their pictures in $SUNDER_PICTURES.

const TINT = """
shader_type spatial;
varying vec3 point;
void vertex() { point = VERTEX; }
void fragment() { ALBEDO = vec3(fract(UV * 3.0), 0.5 + 0.4 * sin(3.0 * point.x)); }
"""


func set_stage(eye, target):
	var camera = Camera3D.new()
	var sun = DirectionalLight3D.new()
	var ground = box_mesh(Vector3(30, 0.01, 30))
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.4, 0.45, 0.55)
	camera.fov = 45
	sun.shadow_enabled = true
	sun.light_energy = 0.8
	sun.directional_shadow_max_distance = 20
	sun.rotation = Vector3(-0.8, 0.7, 0)
	ground.position.y = -0.01
	for node in [camera, sun, ground]:
		add_child(node)
	camera.look_at_from_position(eye, target)
	add_ground()


func picture(title):
	await steps(2)
	await RenderingServer.frame_post_draw
	var image = get_viewport().get_texture().get_image()
	image.save_png(OS.get_environment("SUNDER_PICTURES").path_join("%s-%s.png" % [title, RenderingServer.get_current_rendering_method()]))
	return image


## The fraction of the pixels that clearly differ.
func difference(a, b):
	var count = 0
	for y in range(0, a.get_height(), 2):
		for x in range(0, a.get_width(), 2):
			var error = a.get_pixel(x, y) - b.get_pixel(x, y)
			count += int(maxf(absf(error.r), maxf(absf(error.g), absf(error.b))) > 0.08)
	return 4.0 * count / (a.get_width() * a.get_height())


func draw_calls():
	return get_viewport().get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)


func test_a_wall_keeps_its_shader_and_shadow_and_takes_few_draw_calls():
	set_stage(Vector3(3, 3, 7), Vector3(0, 1, 0))
	var holder = Node3D.new()
	var mesh = box_mesh(Vector3(4, 2.5, 0.3))
	var shader = Shader.new()
	shader.code = TINT
	mesh.material_override = ShaderMaterial.new()
	mesh.material_override.shader = shader
	holder.add_child(mesh)
	add_child(holder)
	var source = await picture("source")
	var calls = draw_calls()
	check(source.get_pixelv(source.get_size() / 2).s > 0.2, "the shader does not show")
	var wall = SunderDestructible3D.new()
	wall.chunk_count = 300
	wall.show_cracks = false
	add_child(wall)
	mesh.reparent(wall)
	check(difference(source, await picture("whole")) == 0 and draw_calls() == calls)
	wall.damage(Vector3(0, 1, 0), 0.25)
	await steps(1)
	var cracked = difference(source, await picture("cracked"))
	check(drawn_meshes(wall).size() == 1 and cracked < 0.004, str(cracked))
	world.blast(Vector3(0.5, 2, -0.5), 2, 3)
	await steps(30)
	# The interior is one more surface, which the Compatibility renderer counts in each of four shadow passes too.
	check(difference(source, await picture("broken")) > 0.05 and draw_calls() <= calls + 5, "%d after %d" % [draw_calls(), calls])
	wall.reset()
	check(difference(source, await picture("reset")) == 0)


func test_a_worn_wall_shows_cracks_and_then_its_inside():
	set_stage(Vector3(0.8, 1.4, 2.6), Vector3(0, 1, 0))
	var wall = add_panel("stone", Vector3(3, 2, 0.3), 60)
	var sandstone = StandardMaterial3D.new()
	sandstone.albedo_color = Color(0.8, 0.66, 0.46)
	wall.get_child(0).material_override = sandstone
	wall.reset()
	var whole = await picture("unworn")
	var calls = draw_calls()
	wall.damage(Vector3(0, 1, 0), 1.0, 30000)
	var worn = difference(whole, await picture("worn"))
	check(worn > 0.003 and worn < 0.1 and draw_calls() <= calls + 6, "%f, %d after %d" % [worn, draw_calls(), calls])
	world.blast(Vector3(0, 1.3, 0.4), 0.9, 12)
	await steps(15)
	check(difference(whole, await picture("inside")) > 0.1)


func triplanar_material(is_global):
	var material = StandardMaterial3D.new()
	var pattern = Image.create(4, 4, false, Image.FORMAT_RGB8)
	for i in 16:
		pattern.set_pixel(i % 4, i / 4, Color.from_hsv(rng.randf(), 1, 1))
	material.albedo_texture = ImageTexture.create_from_image(pattern)
	material.uv1_triplanar = true
	material.uv1_world_triplanar = is_global
	material.uv1_scale = Vector3(0.3, 0.4, 0.5)
	return material


func test_a_triplanar_texture_stays_on_its_chunks():
	for is_global in [false, true]:
		set_stage(Vector3(3, 4, 6), Vector3(0, 1, 0))
		var block = add_panel("concrete", Vector3(3, 2, 2), 1, 4, Vector3(0.3, 0, 0))
		block.get_child(0).material_override = triplanar_material(is_global)
		var source = await picture("triplanar")
		# The camera and the ground go down with it, so the picture stays the same.
		var before = bounds_of(block).position
		get_child(3).position.y -= 1.3
		world.blast(before, 3, 0)
		RenderingServer.render_loop_enabled = false
		await steps(90)
		RenderingServer.render_loop_enabled = true
		for node in [get_child(0), get_child(2)]:
			node.position += bounds_of(block).position - before
		var moved = difference(source, await picture("triplanar-moved"))
		check(drawn_meshes(block).size() == 1 and bounds_of(block).position.y < before.y - 1 and moved < 0.01, str(moved))
		await clear()


func test_a_loose_object_keeps_its_world_triplanar_look_as_it_cracks():
	set_stage(Vector3(3, 4, 6), Vector3(0, 1, 0))
	var block = add_panel("concrete", Vector3(3, 2, 2), 10, 0, Vector3(0.3, 0.4, 0))
	block.get_child(0).material_override = triplanar_material(true)
	RenderingServer.render_loop_enabled = false
	await steps(90)
	RenderingServer.render_loop_enabled = true
	var whole = await picture("triplanar-whole")
	world.blast(Vector3(-1, 0, -1), 0.8, 0)
	var cracked = difference(whole, await picture("triplanar-cracked"))
	check(block.position.y < 0.05 and drawn_meshes(block).size() >= 1 and cracked < 0.01, str(cracked))


func test_a_character_looks_like_its_source_but_for_its_damage():
	set_stage(Vector3(0.8, 1.5, 3), Vector3(0, 0.95, 0))
	var figure = add_figure()
	var character = figure.get_node("Character")
	figure.player.play("walk")
	figure.player.seek(0.25, true)
	figure.player.pause()
	figure.body.set_blend_shape_value(0, 1)
	var source = await picture("figure")
	character.set_level("chest", 1)
	character.set_level("chest", 0)
	var own = difference(source, await picture("figure-own"))
	check(drawn_meshes(figure).size() == 1 and own < 0.001, str(own))
	character.set_level("chest", 3)
	character.sever("forearm.l", Vector3(1, 2, 0))
	character.sever("head", Vector3(-1.5, 1, 0))
	await steps(15)
	check(difference(source, await picture("figure-severed")) > 0.005)


func test_wounds_show_when_carved_and_in_the_shader():
	for wounds in 2:
		set_stage(Vector3(0.2, 1.4, 1.2), Vector3(0, 1.3, 0))
		var config = SunderCharacterConfig.new()
		config.wounds = wounds
		var character = add_figure(Vector3.ZERO, config).get_node("Character")
		var whole = await picture("unwounded")
		character.wound(Vector3(0.05, 1.33, 1), Vector3(0.05, 1.33, 0), 0.06)
		var image = await picture("wound-%d" % wounds)
		var inside = image.get_pixelv(get_viewport().get_camera_3d().unproject_position(Vector3(0.05, 1.33, 0.11)))
		check(inside.r > inside.b and inside.r > 0.1 and difference(whole, image) < 0.02, "%s %s" % [inside, difference(whole, image)])
		await clear()


func test_the_first_hit_shows_where_it_hit():
	for wounds in 2:
		set_stage(Vector3(0.2, 1.4, 1.0), Vector3(0, 1.3, 0))
		var config = SunderCharacterConfig.new()
		config.wounds = wounds
		var character = add_figure(Vector3.ZERO, config).get_node("Character")
		var whole = await picture("unhit")
		character.hit(Vector3(0.05, 1.33, 1), Vector3(0.05, 1.33, 0), 10.0)
		var image = await picture("hit-%d" % wounds)
		var pixel = get_viewport().get_camera_3d().unproject_position(Vector3(0.05, 1.33, 0.11))
		var inside = image.get_pixelv(pixel)
		check(character.get_level("chest") == 0 and inside != whole.get_pixelv(pixel))
		check(inside.r > 1.3 * inside.g and inside.r > 0.1 and difference(whole, image) < 0.02, str(inside))
		await clear()


func test_snow_shows_its_tracks_without_cracks():
	set_stage(Vector3(3, 2.5, 5), Vector3(0, 0, 0))
	var snow = SunderSnow3D.new()
	var roof = SunderSnow3D.new()
	roof.add_child(box_mesh(Vector3(1.5, 1, 1.5)))
	roof.position = Vector3(-3, 0, 0)
	add_child(snow)
	add_child(roof)
	var red = StandardMaterial3D.new()
	red.albedo_color = Color.RED
	get_child(2).material_override = red
	get_child(2).position.y = -0.1
	var fresh = await picture("snow")
	RenderingServer.render_loop_enabled = false
	var car = add_car(2, 9)
	car.add_child(SunderDeformer3D.new())
	var walker = add_figure(Vector3(2, 0, 0))
	walker.player.play("walk")
	for i in 60:
		await get_tree().physics_frame
		walker.position.z += 0.025
	await steps(20)
	RenderingServer.render_loop_enabled = true
	var image = await picture("tracks")
	check(difference(fresh, image) > 0.01)
	for view in 4:
		for y in range(image.get_height() / 2, image.get_height()):
			for x in image.get_width():
				if image.get_pixel(x, y).r > image.get_pixel(x, y).g + 0.3:
					return check(false, "in view %d the ground shows at %d, %d" % [view, x, y])
		get_viewport().get_camera_3d().look_at_from_position(Vector3(3, 3, 4).rotated(Vector3.UP, view + 1), Vector3.ZERO)
		await RenderingServer.frame_post_draw
		image = get_viewport().get_texture().get_image()
