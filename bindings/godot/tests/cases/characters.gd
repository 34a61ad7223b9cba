extends "../case.gd"
## SunderCharacter3D and SunderOutfit3D.


func limbs():
	return drawn_meshes(get_tree().root.get_node("Sunder"))


func rule(bone, settings = {}):
	var created = SunderBoneRule.new()
	created.bone = bone
	for key in settings:
		created.set(key, settings[key])
	return created


func test_a_severed_limb_leaves_with_its_kick_and_takes_its_hit_boxes_and_attachments():
	add_ground()
	var figure = add_figure()
	figure.rotation.y = PI / 2
	var character = figure.get_node("Character")
	var sword = add_sword(figure)
	var severed = record(character.limb_severed)
	await steps(3)
	var ray = [figure.to_global(Vector3(0.35, 1.05, 1)), figure.to_global(Vector3(0.35, 1.05, -0.1))]
	check(cast(ray[0], ray[1]).collider == character and drawn_meshes(figure).is_empty())
	var held = sword.global_position
	check(character.sever("forearm.l", Vector3(0, 0, 6), SunderCharacter3D.SPACE_COMPONENT) and not character.sever("forearm.l"))
	check(severed.size() == 1 and severed[0][0] == "forearm.l" and character.is_gone("hand.l") and not character.is_gone("arm.l"))
	near(severed[0][1], figure.to_global(Vector3(0.32, 1.17, 0)), 0.05)
	await steps(17)
	near(sword.global_position, held + Vector3(1.5, -G / 32, 0), 0.05)
	check(not cast(ray[0], ray[1]) and limbs().size() == 1 and drawn_meshes(figure).size() == 1)
	await steps(180)
	check(limbs()[0].position.y > 0 and limbs()[0].position.y < 0.1 and sword.global_position.distance_to(limbs()[0].position) < 0.3)
	character.reset()
	await steps(3)
	near(sword.global_position, held, 1e-4)
	check(cast(ray[0], ray[1]) and drawn_meshes(figure).is_empty())


func test_a_limb_has_textured_muscle_and_bone_and_takes_a_texture_of_the_users():
	var figure = add_figure()
	var character = figure.get_node("Character")
	character.config = SunderCharacterConfig.new()
	character.config.interior_texture = GradientTexture2D.new()
	await steps(3)
	check(character.sever("forearm.l", Vector3.ZERO, 0, Vector3.ZERO, "blast"))
	await steps(2)
	var mesh = limbs()[0].mesh
	var last = mesh.get_surface_count() - 1
	var muscle = mesh.surface_get_material(last - 1)
	var bone = mesh.surface_get_material(last)
	check(muscle.albedo_texture == character.config.interior_texture and muscle.vertex_color_use_as_albedo)
	check(bone.albedo_texture and bone.normal_texture and bone.vertex_color_use_as_albedo)
	check(Array(mesh.surface_get_arrays(last)[Mesh.ARRAY_COLOR]).any(func(color): return color.r > 2 * color.g))


## Whether the first damage level stains the chest, when its material has these textures of one colour.
func chest_bleeds(albedo, metalness):
	var figure = add_figure()
	var material = figure.body.mesh.surface_get_material(0)
	material.resource_name = "atlas"
	material.albedo_color = Color.WHITE
	material.metallic = 1
	material.metallic_texture_channel = BaseMaterial3D.TEXTURE_CHANNEL_GREEN
	for slot in [[BaseMaterial3D.TEXTURE_ALBEDO, albedo], [BaseMaterial3D.TEXTURE_METALLIC, Color(0, metalness, 0)]]:
		var image = Image.create_empty(2, 2, false, Image.FORMAT_RGBA8)
		image.fill(slot[1])
		material.set_texture(slot[0], ImageTexture.create_from_image(image))
	var character = figure.get_node("Character")
	character.config = SunderCharacterConfig.new()
	await steps(3)
	check(character.degrade("chest"))
	await steps(2)
	var colors = drawn_meshes(figure)[0].mesh.surface_get_arrays(0)[Mesh.ARRAY_COLOR]
	await clear()
	return Array(colors).any(func(color): return color.r > 1.1 * color.g)


func test_painted_clothes_and_armour_do_not_bleed():
	var skin = Color(0.85, 0.65, 0.52)
	check(await chest_bleeds(skin, 0))
	check(not await chest_bleeds(Color.BLUE, 0))
	check(not await chest_bleeds(skin, 1))


func test_levels_follow_calls_hits_and_bullets():
	var character = add_figure().get_node("Character")
	var changes = record(character.level_changed)
	check(character.degrade("chest") and character.get_level("chest") == 1)
	character.set_level("chest", 3)
	check(changes == [["chest", 1], ["chest", 3]] and not character.degrade("chest"))
	check(character.hit(Vector3(0.1, 0.7, 2), Vector3(0.1, 0.7, -2), 40) == "thigh.l" and character.get_health("thigh.l") == 60)
	await steps(2)
	var shots = record(character.shot)
	for i in 3:
		check(world.bullet(Vector3(0, 1.68, 3), Vector3(0, 1.68, -3)).hits[0].bone == "head")
	check(shots.size() == 3 and character.is_gone("head"))
	check(world.bullet(Vector3(0, 1.3, 3), Vector3(0, 1.3, -3), "rifle", character.get_parent()).hits.is_empty())


func test_a_key_on_a_method_track_severs_in_the_animated_pose():
	var figure = add_figure()
	var walk = figure.player.get_animation("walk")
	var track = walk.add_track(Animation.TYPE_METHOD)
	walk.track_set_path(track, "Character")
	walk.track_insert_key(track, 0.25, {method = &"sever", args = ["shin.l"]})
	var severed = record(figure.get_node("Character").limb_severed)
	figure.player.play("walk")
	await steps(30)
	if check(severed.size() == 1):
		near(severed[0][1], Vector3(0.11, 0.9 - 0.4 * cos(0.35), -0.4 * sin(0.35)), 0.05)
	figure.body.set_blend_shape_value(0, 0.7)
	await steps(2)
	near(drawn_meshes(figure)[0].get_blend_shape_value(0), 0.7, 1e-6)


func test_a_slice_and_wounds_cut_it():
	var character = add_figure().get_node("Character")
	check(character.wound(Vector3(0, 1.3, 2), Vector3(0, 1.3, 0)) and not character.wound(Vector3(3, 1.3, 2), Vector3(3, 1.3, 0)))
	check(character.slice(Vector3(0, 1.62, 0), Vector3.UP) and world.slice(Vector3(0, 0.3, 0), Vector3.UP))
	await steps(2)
	check(limbs().size() == 3 and character.is_gone("foot.r"), str(limbs()))


func test_a_ragdoll_falls_in_one_piece_and_moves_its_attachments():
	add_ground()
	var figure = add_figure(Vector3(3, 0, 0))
	figure.scale *= 1.5
	var attachment = BoneAttachment3D.new()
	attachment.bone_name = "head"
	figure.skeleton.add_child(attachment)
	var character = figure.get_node("Character")
	await steps(2)
	character.ragdoll = true
	character.push(Vector3(3, 2, 0), Vector3(0, 0, 200))
	await steps(240)
	check(attachment.global_position.y > 0 and attachment.global_position.y < 0.7 and attachment.global_position.distance_to(figure.position) < 3.5, str(attachment.global_position))
	character.ragdoll = false
	await steps(2)
	near(attachment.global_position, Vector3(3, 1.5 * 1.55, 0), 1e-3)


func test_it_keeps_its_damage_when_it_is_scaled_or_given_another_material():
	var figure = add_figure()
	figure.get_node("Character").sever("arm.l")
	figure.scale *= 2
	figure.body.set_surface_override_material(1, StandardMaterial3D.new())
	await steps(4)
	near(cast(Vector3(0, 2.6, 5), Vector3(0, 2.6, 0)).position.z, 0.22, 0.02)
	check(figure.get_node("Character").is_gone("arm.l") and drawn_meshes(figure)[0].get_active_material(1) == figure.body.get_active_material(1))


func test_a_cape_on_an_attachment_is_cloth_and_a_parts_attachments_are_worn():
	var knight = load_model("characters/kaykit_knight.glb")
	if not knight:
		return
	var outfit = SunderOutfit3D.new()
	outfit.cloth = ["Knight_Cape"]
	knight.add_child(outfit)
	add_child(knight)
	await steps(2)
	check(outfit.get_cloth_lines().size() > 20)
	outfit.add_child(load_model("characters/kaykit_mage.glb"))
	outfit.mode = SunderOutfit3D.MODE_FOLLOW
	outfit.set_mesh_visible("Mage_Hat", false)


func test_its_hit_boxes_keep_up_with_it_in_physics_frames():
	var figure = add_figure()
	for i in 60:
		await get_tree().physics_frame
		if i > 2:
			near(cast(Vector3(0, 1.3, 20), Vector3(0, 1.3, -5)).position.z, figure.position.z + 0.11, 0.015)
		figure.position.z += 0.05


func test_its_hit_boxes_do_not_hinder_its_own_body():
	add_ground()
	var walker = add_walker(Vector3(0, 0.9, 0), Vector3(0, 0, 2))
	var figure = add_figure()
	figure.reparent(walker)
	figure.player.play("walk")
	await steps(60)
	near(walker.position, Vector3(0, 0.9, 2), 0.1)


func test_a_config_limits_what_can_happen():
	var config = SunderCharacterConfig.new()
	config.automatic = false
	config.bones = [rule("head", {generated_levels = 5, severs = false}), rule("arm.r", {health = 10.0})]
	var character = add_figure(Vector3.ZERO, config).get_node("Character")
	character.auto_initialize = false
	character.degrade("head")
	expect_error("initialize()")
	check(not character.is_initialized() and character.initialize())
	character.set_level("head", 5)
	check(character.get_cuts().keys() == ["arm.r"] and character.get_health("arm.r") == 10)
	character.sever("head")
	expect_error("head")
	character.sever("arm.R")
	expect_error("arm.r")
	config.bones = [rule("tail")]
	character.reset()
	await steps(2)
	expect_error("tail")


func test_an_artists_levels_and_limbs_are_used_in_both_combine_modes():
	for combine in 2:
		var robot = load("res://tests/robot.glb").instantiate()
		var character = SunderCharacter3D.new()
		character.config = SunderCharacterConfig.new()
		character.config.automatic = false
		character.config.combine = combine
		var limb = SunderLimbModel.new()
		limb.meshes = ["res://tests/robot.glb:forearm_l_blast"]
		character.config.leader = ["leader"]
		character.config.bones = [
			rule("head", {levels = PackedStringArray(["head_0", "head_1"]), generated_levels = 0}),
			rule("forearm.l", {levels = PackedStringArray(["forearm_l_0"]), generated_levels = 0, limbs = [limb]}),
		]
		robot.add_child(character)
		add_child(robot)
		check(character.degrade("head") and not character.degrade("head"))
		check(drawn_meshes(robot).size() == 1 + 2 * combine, str(drawn_meshes(robot)))
		check(character.sever("forearm.l"))
		await steps(1)
		var modelled = robot.find_child("forearm_l_blast").mesh
		# A limb that was cut from the body would have fewer faces, even with its cap.
		check(limbs()[0].mesh.get_faces().size() >= modelled.get_faces().size())
		await clear()


func test_cloth_swings_behind_and_hangs_down_again():
	var figure = Figure.new()
	var outfit = SunderOutfit3D.new()
	figure.has_cape = true
	outfit.cloth = ["Cape"]
	figure.add_child(outfit)
	add_child(figure)
	var hem = func(): return Array(outfit.get_cloth_lines()).reduce(func(low, point): return low.min(point))
	await steps(120)
	var hanging = hem.call()
	near(hanging.y, 0.5, 0.1)
	for i in 40:
		await get_tree().physics_frame
		figure.position.z += i / 300.0
	check(hem.call().z < hanging.z - 0.2, "%s after %s" % [hem.call(), hanging])
	check(drawn_meshes(figure).any(func(mesh): return mesh.mesh.get_aabb().position.z < hanging.z - 0.2))
	for i in 200:
		await get_tree().physics_frame
		figure.position.z += (200 - i) / 1500.0
	await steps(300)
	near(hem.call(), hanging, 0.15)


func test_an_outfit_merges_its_parts_or_has_them_follow():
	var figure = Figure.new()
	var outfit = SunderOutfit3D.new()
	var cape = Figure.new()
	cape.has_cape = true
	cape.build()
	cape.body.free()
	outfit.add_child(cape)
	figure.add_child(outfit)
	add_child(figure)
	await steps(2)
	check(drawn_meshes(figure).map(func(mesh): return mesh.mesh.get_surface_count()) == [3])
	outfit.mode = SunderOutfit3D.MODE_FOLLOW
	await steps(2)
	check(drawn_meshes(figure).map(func(mesh): return mesh.mesh.get_surface_count()) == [2, 1])
	outfit.set_mesh_visible("Cape", false)
	check(drawn_meshes(figure).size() == 1 and not cast(Vector3(0, 1.3, 1), Vector3(0, 1.3, -1), 1))
	var character = SunderCharacter3D.new()
	figure.add_child(character)
	await steps(2)
	check(drawn_meshes(figure).map(func(mesh): return mesh.mesh.get_surface_count()) == [3], str(drawn_meshes(figure).map(func(mesh): return mesh.mesh.get_surface_count())))
	check(character.sever("head"))


func add_sword(figure):
	var attachment = BoneAttachment3D.new()
	var sword = Node3D.new()
	attachment.name = "Hand"
	sword.name = "Sword"
	attachment.bone_name = "hand.l"
	attachment.add_child(sword)
	figure.skeleton.add_child(attachment)
	return sword


func test_what_hangs_on_a_hands_target_goes_with_the_arm():
	add_ground()
	var figure = Figure.new()
	add_child(figure)
	var target = figure.skeleton.add_bone("target")
	figure.skeleton.set_bone_rest(target, figure.skeleton.get_bone_global_rest(figure.skeleton.find_bone("hand.l")))
	figure.skeleton.reset_bone_pose(target)
	var sword = add_sword(figure)
	sword.get_parent().bone_name = "target"
	var character = SunderCharacter3D.new()
	figure.add_child(character)
	await steps(2)
	var held = sword.global_position
	character.sever("forearm.l", Vector3(6, 0, 0))
	await steps(17)
	near(sword.global_position, held + Vector3(1.5, -G / 32, 0), 0.05)


func test_a_corpse_keeps_its_damage_and_its_place_when_its_outfit_changes():
	add_ground()
	var figure = add_figure()
	var character = figure.get_node("Character")
	var sword = add_sword(figure)
	var outfit = SunderOutfit3D.new()
	figure.add_child(outfit)
	await steps(2)
	character.sever("forearm.l", Vector3(4, 0, 0))
	character.set_level("head", 2)
	check(character.slice(Vector3(-0.11, 0.25, 0), Vector3.UP, 0.15))
	character.ragdoll = true
	await steps(240)
	var before = [sword.global_position, character.get_cuts()["head"].origin, limbs().size()]
	var cape = Figure.new()
	cape.has_cape = true
	cape.build()
	cape.body.free()
	for change in [outfit.add_child.bind(cape), outfit.queue_free]:
		change.call()
		await steps(4)
		check(character.is_gone("hand.l") and character.is_gone("foot.r") and not character.is_gone("shin.r"))
		check(character.get_level("head") == 2 and limbs().size() == before[2])
		near(drawn_meshes(figure)[0].mesh.get_surface_count(), 5 if is_instance_valid(outfit) else 4, 0)
		near(sword.global_position, before[0], 0.05)
		near(character.get_cuts()["head"].origin, before[1], 0.1)


func test_the_duplicate_of_a_maimed_figure_holds_its_attachments():
	add_ground()
	var figure = add_figure()
	var sword = add_sword(figure)
	await steps(2)
	figure.get_node("Character").sever("forearm.l", Vector3(4, 0, 0))
	await steps(30)
	var path = figure.get_path_to(sword)
	var copy = figure.duplicate(DUPLICATE_SIGNALS)
	add_child(copy)
	await steps(2)
	check(sword.position.length() > 1 and copy.get_node(path).transform == Transform3D.IDENTITY)


func test_corpus_rigs_lose_each_limb_with_no_config():
	for path in ["CesiumMan.glb", "Fox.glb", "RobotExpressive.glb", "kaykit_knight.glb", "m2m_male.glb", "quaternius_zombie_basic.gltf"]:
		var model = load_model("characters/" + path)
		if not model:
			return
		var character = SunderCharacter3D.new()
		model.add_child(character)
		add_child(model)
		await steps(2)
		var cuts = character.get_cuts()
		var bones = cuts.keys()
		bones.reverse()
		var severed = record(character.limb_severed)
		for bone in bones:
			character.sever(bone)
		check(bones.size() >= 8 and severed.size() >= 8 and bones.all(character.is_gone), "%s: %s" % [path, bones])
		await steps(2)
		check(limbs().size() >= 8, path)
		await clear()
