extends "../case.gd"
## SunderSnow3D and SunderDeformer3D.


func add_snow():
	var snow = SunderSnow3D.new()
	add_child(snow)
	return snow


func test_a_field_has_ground_and_a_body_with_a_deformer_marks_it():
	var snow = add_snow()
	var ball = SphereShape3D.new()
	var body = add_rigid(ball, Vector3(2, 0.6, 0), Vector3.ZERO, 50)
	body.add_child(SunderDeformer3D.new())
	add_rigid(ball, Vector3(-2, 0.6, 0), Vector3.ZERO, 50)
	await steps(60)
	near(body.position.y, 0.5, 0.03)
	near(snow.get_depth(Vector3(2, 0, 0)), 0, 0.01)
	near(snow.get_depth(Vector3(2.3, 0, 0)), 0.1, 0.04)
	for at in [Vector3(-2, 0, 0), Vector3(4, 5, -4), Vector3(-7.9, 0.1, 7.9)]:
		near(snow.get_depth(at), 0.2, 1e-3)
	check(snow.get_depth(Vector3(200, 0, 0)) == 0)


func test_wheels_leave_two_ruts():
	var snow = add_snow()
	add_car(2, 5).add_child(SunderDeformer3D.new())
	await steps(100)
	for z in [3, 1.1, -1]:
		near(snow.get_depth(Vector3(0.75, 0, z)) + snow.get_depth(Vector3(-0.75, 0, z)), 0, 0.06)
		near(snow.get_depth(Vector3(0, 0, z)), 0.2, 0.01)


func test_patches_meet_in_every_frame_however_many_change():
	var snow = add_snow()
	var stamps = []
	for i in 12:
		var stamp = SunderDeformer3D.new()
		stamp.shape = box_shape(Vector3(0.5, 0.4, 0.5))
		stamp.position = Vector3(rng.randf_range(-6, 6), 0.25, rng.randf_range(-6, 6))
		add_child(stamp)
		stamps.append(stamp)
	for frame in 12:
		for stamp in stamps:
			stamp.position += Vector3(0.15, 0, 0.1)
		await steps(1)
		var heights = {}
		for patch in drawn_meshes(snow):
			for point in patch.mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]:
				var at = Vector2(point.x, point.z).snappedf(1e-3)
				var is_wall = maxf(absf(at.x), absf(at.y)) > 7.9
				if not is_wall and not near(heights.get_or_add(at, point.y), point.y, 1e-6):
					return
	check(drawn_meshes(snow).size() > 12)


func test_feet_leave_prints_by_a_deformer_or_as_a_characters():
	var snow = add_snow()
	var figure = Figure.new()
	add_child(figure)
	figure.skeleton.add_child(SunderDeformer3D.new())
	add_figure(Vector3(3, 0, 0))
	await steps(5)
	for x in [0, 3]:
		near(snow.get_depth(Vector3(x + 0.11, 0, 0.06)), 0, 0.01)
		check(snow.get_depth(Vector3(x + 0.4, 0, 0)) >= 0.199)


func test_a_height_map_carries_the_snow_and_the_ground():
	var snow = add_snow()
	var ramp = Image.create(33, 33, false, Image.FORMAT_RF)
	for i in 33 * 33:
		ramp.set_pixel(i % 33, i / 33, Color((i % 33) / 32.0, 0, 0))
	snow.height_map = ImageTexture.create_from_image(ramp)
	snow.height_scale = 2
	snow.position = Vector3(10, 1, 0)
	await steps(2)
	near(cast(Vector3(14, 9, 3), Vector3(14, -9, 3)).position.y, 2.5, 0.02)
	near(snow.get_top(Vector3(14, 2.6, 3)).y, 2.7, 0.02)


func test_a_cover_lies_on_top_of_a_mesh_and_moves_with_it():
	var snow = add_snow()
	snow.add_child(box_mesh(Vector3(3, 2, 3)))
	var stamp = SunderDeformer3D.new()
	stamp.shape = box_shape(Vector3(0.4, 0.4, 0.4))
	stamp.position = Vector3(0.5, 2.3, 0)
	add_child(stamp)
	await steps(3)
	near(snow.get_depth(Vector3(0.5, 2, 0)), 0.1, 0.01)
	stamp.free()
	snow.position.x = 5
	await steps(3)
	near(snow.get_depth(Vector3(5.5, 2, 0)), 0.1, 0.01)
	near(snow.get_depth(Vector3(4.5, 2, 0)), 0.2, 0.01)


func test_a_cover_goes_when_its_mesh_breaks():
	var roof = add_panel("wood", Vector3(3, 0.1, 3))
	var snow = SunderSnow3D.new()
	roof.get_child(0).add_child(snow)
	near(snow.get_depth(Vector3(0, 0.1, 0)), 0.2, 0.01)
	roof.shatter()
	await steps(6)
	check(snow.get_depth(Vector3(0, 0.1, 0)) == 0 and drawn_meshes(snow).is_empty())


func test_a_cover_stays_on_what_stands():
	var roof = add_panel("concrete", Vector3(6, 0.3, 3), 100)
	var snow = SunderSnow3D.new()
	roof.get_child(0).add_child(snow)
	world.blast(Vector3(2.5, 0.15, 0), 1.2, 10)
	await steps(6)
	check(snow.get_depth(Vector3(2.5, 0.3, 0)) == 0)
	for at in [Vector3(-2, 0.3, 0), Vector3(0, 0.3, 1)]:
		near(snow.get_depth(at), 0.2, 0.01)
	roof.reset()
	await steps(6)
	near(snow.get_depth(Vector3(2.5, 0.3, 0)), 0.2, 0.01)


func test_debris_marks_it_and_snowfall_fills_the_tracks():
	var snow = add_snow()
	var block = add_panel("concrete", Vector3.ONE * 0.5, 1, 0, Vector3(0, 1, 0))
	await steps(90)
	check(snow.get_depth(Vector3.ZERO) < 0.15)
	block.free()
	world.snowfall = 0.2
	await steps(70)
	near(snow.get_depth(Vector3.ZERO), 0.2, 0.005)
