@tool
class_name MappedMesh
extends PrimitiveMesh
## Another primitive, with UVs in metres. A triplanar material would slide over the pieces as they move.

@export var source: PrimitiveMesh:
	set(value):
		source = value
		request_update()


func _create_mesh_array() -> Array:
	var arrays: Array = (source if source else BoxMesh.new()).get_mesh_arrays()
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	var uvs := PackedVector2Array()
	for i: int in points.size():
		var point: Vector3 = points[i]
		var projections: Array[Vector2] = [
			Vector2(point.z, point.y), Vector2(point.z, point.x), Vector2(point.x, point.y),
		]
		uvs.append(projections[normals[i].abs().max_axis_index()])
	arrays[Mesh.ARRAY_TEX_UV] = uvs
	return arrays
