extends SceneTree
## Runs each test_ method of the scripts in cases/. Arguments after "--" pick those whose file or name contains one.
## Any error or warning that a test does not expect fails it.


class Recorder:
	extends Logger
	var messages = []

	func _log_error(_function, _file, _line, code, rationale, _notify, _type, _backtraces):
		# Godot's Jolt says this when frames come as fast as they can on few cores.
		if not code.begins_with("Jolt Physics job system exceeded"):
			messages.append(code + " " + rationale)


func _initialize():
	var recorder = Recorder.new()
	var wanted = Array(OS.get_cmdline_user_args())
	var failures = 0
	var count = 0
	OS.add_logger(recorder)
	await process_frame
	for file in DirAccess.get_files_at("res://tests/cases"):
		if not file.ends_with(".gd") or (not wanted and file.begins_with("drawing")):
			continue
		var script = load("res://tests/cases/" + file)
		failures += int(not script.can_instantiate())
		for method in script.get_script_method_list():
			var title = file.get_basename() + "." + method.name
			if not method.name.begins_with("test_") or (wanted and not wanted.any(func(word): return word in title)):
				continue
			var test = script.new()
			test.messages = recorder.messages
			test.messages.clear()
			# Godot's own engine gives results that depend on what a space has held before, so each test gets a new one.
			var last_world = root.world_3d
			root.world_3d = World3D.new()
			last_world = null
			root.add_child(test)
			var start = Time.get_ticks_msec()
			await test.call(method.name)
			var problems = test.problems
			var skipped = test.skipped
			test.free()
			await process_frame
			problems += recorder.messages
			print("%s %s (%d ms)" % ["FAIL" if problems else "skip" if skipped else "ok  ", title, Time.get_ticks_msec() - start])
			for problem in problems.slice(0, 8):
				print("       ", problem)
			failures += int(not problems.is_empty())
			count += 1
	OS.remove_logger(recorder)
	print("%d tests, %d failed" % [count, failures])
	quit(int(failures > 0 or count == 0))
