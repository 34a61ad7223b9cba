extends "../case.gd"
## Severed parts that keep their joints and their cloth, and figures that fall.


func attach(figure, bone):
	var attachment = BoneAttachment3D.new()
	var node = Node3D.new()
	attachment.bone_name = bone
	attachment.add_child(node)
	figure.skeleton.add_child(attachment)
	return node


func test_a_severed_arm_bends_unless_the_config_keeps_it_static():
	for jointed in [true, false]:
		add_ground()
		var config = SunderCharacterConfig.new()
		config.jointed = jointed
		var figure = add_figure(Vector3.ZERO, config)
		var joints = ["arm.l", "forearm.l", "hand.l"].map(func(bone): return attach(figure, bone))
		await steps(2)
		var forearm = joints[1].global_position.distance_to(joints[2].global_position)
		figure.get_node("Character").sever("arm.l", Vector3(2, 0, 0))
		var most_bend = 0.0
		for i in 40:
			await steps(4)
			var turn = joints[0].global_basis.inverse() * joints[1].global_basis
			most_bend = maxf(most_bend, turn.get_rotation_quaternion().angle_to(Quaternion.IDENTITY))
		check(most_bend > 0.1 if jointed else most_bend < 0.01, str(most_bend))
		near(joints[1].global_position.distance_to(joints[2].global_position), forearm, 0.02)
		check(joints.all(func(joint): return joint.global_position.y > 0 and joint.global_position.y < 0.2))
		await clear()


func test_a_cape_stays_soft_on_a_severed_torso_and_lies_on_the_ground():
	add_ground()
	var figure = Figure.new()
	var character = SunderCharacter3D.new()
	figure.has_cape = true
	character.config = SunderCharacterConfig.new()
	character.config.cloth = ["Cape"]
	figure.add_child(character)
	add_child(figure)
	await steps(10)
	character.sever("chest", Vector3(0, 0, 6), SunderCharacter3D.SPACE_WORLD, Vector3(2, 0, 0))
	await steps(240)
	var cape = drawn_meshes(get_tree().root.get_node("Sunder"))[-1]
	check(cape.get_active_material(0).resource_name == "cloth")
	var heights = Array(cape.mesh.get_faces()).map(func(point): return cape.to_global(point).y)
	check(absf(heights.min()) < 0.06 and heights.max() < 0.5, "%s to %s" % [heights.min(), heights.max()])


func test_a_figure_falls_when_it_can_no_longer_stand():
	for falls in [true, false]:
		add_ground()
		var figure = add_figure()
		var character = figure.get_node("Character")
		var head = attach(figure, "head")
		var signals = record(character.crippled)
		character.falls = falls
		await steps(2)
		character.sever("arm.l")
		check(character.can_stand() and signals.is_empty())
		character.sever("shin.l")
		character.sever("shin.r")
		check(not character.can_stand() and signals.size() == 1 and character.ragdoll == falls)
		await steps(180)
		check(head.global_position.y < 1.0 if falls else head.global_position.y > 1.5, str(head.global_position))
		await clear()
