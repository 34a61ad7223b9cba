extends "../case.gd"
## The conformance suite, on Godot's Jolt.


func test_the_backend_conforms():
	skipped = not is_jolt()
	var failures = -1
	while failures < 0 and not skipped:
		await get_tree().physics_frame
		failures = SunderConformance.advance()
	check(skipped or failures == 0, "%d expectations failed" % failures)
