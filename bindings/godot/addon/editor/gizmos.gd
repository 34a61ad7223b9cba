@tool
extends EditorNode3DGizmoPlugin
## Draws the anchors, bonds and stress of a selected destructible, and the cuts and cloth of a selected figure.

enum Shown { NONE, ANCHORS, BONDS, STRESS }

const ANCHOR_COLOR := Color(1.0, 0.75, 0.1)
const BOND_COLOR := Color(0.3, 0.8, 1.0)
const CUT_COLOR := Color(1.0, 0.25, 0.25)
const CLOTH_COLOR := Color(0.4, 1.0, 0.5)
const RING_SIDES := 20
## A cut's ring has this fraction of the distance between the two furthest cuts as its radius.
const RING_FRACTION := 0.05

var _material: StandardMaterial3D = StandardMaterial3D.new()
var _selected: Array[int] = []


func _init() -> void:
	_material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_material.vertex_color_use_as_albedo = true
	_material.vertex_color_is_srgb = true
	_material.no_depth_test = true
	_material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	_material.disable_fog = true


func _get_gizmo_name() -> String:
	return "Sunder"


func _has_gizmo(node: Node3D) -> bool:
	return node is SunderDestructible3D or node is SunderCharacter3D or node is SunderOutfit3D


## Draws the gizmos of the nodes that have come into the selection or left it.
func follow_selection() -> void:
	var before: Array[int] = _selected
	_selected = []
	for node: Node in EditorInterface.get_selection().get_selected_nodes():
		_selected.append(node.get_instance_id())
	for id: int in before + _selected:
		var node := instance_from_id(id) as Node3D
		if node and _has_gizmo(node):
			node.update_gizmos()


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node: Node3D = gizmo.get_node_3d()
	if node.get_instance_id() not in _selected:
		return
	if node is SunderDestructible3D:
		_draw_bonds(gizmo, node as SunderDestructible3D)
	elif node is SunderOutfit3D:
		_add_lines(gizmo, (node as SunderOutfit3D).get_cloth_lines(), [CLOTH_COLOR])
	else:
		var character := node as SunderCharacter3D
		_add_lines(gizmo, _cut_rings(character), [CUT_COLOR])
		_add_lines(gizmo, character.get_cloth_lines(), [CLOTH_COLOR])


func _draw_bonds(gizmo: EditorNode3DGizmo, node: SunderDestructible3D) -> void:
	var shown := node.preview_gizmo as Shown
	if shown == Shown.NONE:
		return
	var preview: Dictionary = node.get_preview_lines(shown == Shown.STRESS)
	var anchors: PackedVector3Array = preview["anchors"]
	var bonds: PackedVector3Array = preview["bonds"]
	var usage: PackedFloat32Array = preview["usage"]
	for box: Variant in node.anchor_boxes:
		if box is AABB:
			var bounds: AABB = box
			anchors.append_array(_box_edges(bounds))
	if shown != Shown.ANCHORS:
		_add_lines(gizmo, bonds, _stress_colors(usage) if shown == Shown.STRESS else PackedColorArray([BOND_COLOR]))
	_add_lines(gizmo, anchors, [ANCHOR_COLOR])


## From blue at a thousandth of a bond's strength, by green and yellow, to red where it would break.
func _stress_colors(usage: PackedFloat32Array) -> PackedColorArray:
	var colors := PackedColorArray()
	for fraction: float in usage:
		var decades: float = -log(clampf(fraction, 0.001, 1.0)) / log(10.0)
		colors.append(Color.from_hsv(0.22 * decades, 1.0, 1.0))
	return colors


func _box_edges(box: AABB) -> PackedVector3Array:
	var lines := PackedVector3Array()
	for corner: int in 8:
		for axis: int in [1, 2, 4]:
			if not corner & axis:
				lines.append_array([box.get_endpoint(corner), box.get_endpoint(corner | axis)])
	return lines


func _cut_rings(character: SunderCharacter3D) -> PackedVector3Array:
	var stumps: Array = character.get_cuts().values()
	var span := 0.5
	for first: Transform3D in stumps:
		for second: Transform3D in stumps:
			span = maxf(span, first.origin.distance_to(second.origin))
	var lines := PackedVector3Array()
	for stump: Transform3D in stumps:
		for i: int in 2 * RING_SIDES:
			var angle: float = TAU * ceilf(i / 2.0) / RING_SIDES
			lines.append(character.to_local(stump * (RING_FRACTION * span * Vector3(cos(angle), sin(angle), 0.0))))
	return lines


## `colors` has one colour for each line, or one for all.
func _add_lines(gizmo: EditorNode3DGizmo, points: PackedVector3Array, colors: PackedColorArray) -> void:
	if points.is_empty():
		return
	var mesh := ImmediateMesh.new()
	mesh.surface_begin(Mesh.PRIMITIVE_LINES)
	for i: int in points.size():
		mesh.surface_set_color(colors[mini(i >> 1, colors.size() - 1)])
		mesh.surface_add_vertex(points[i])
	mesh.surface_end()
	gizmo.add_mesh(mesh, _material)
