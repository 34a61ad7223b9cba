"""blender -b -P import.py -- FILE... writes FILE.json: what Blender's own importer makes of each glTF."""
import json
import sys

import numpy

# The importer of Blender 3.4 uses a name that Debian's NumPy has dropped.
numpy.bool = bool

import bmesh
import bpy


def measure(obj):
    mesh = bmesh.new()
    mesh.from_object(obj, bpy.context.evaluated_depsgraph_get())
    mesh.transform(obj.matrix_world)
    points = [vertex.co for vertex in mesh.verts]
    return {
        "volume": mesh.calc_volume(signed=True),
        "min": [min(point[axis] for point in points) for axis in range(3)],
        "max": [max(point[axis] for point in points) for axis in range(3)],
        "materials": [slot.name for slot in obj.material_slots],
        "skinned": any(modifier.type == "ARMATURE" for modifier in obj.modifiers),
    }


def meshes_at(frame):
    bpy.context.scene.frame_set(frame)
    return {obj.name: measure(obj) for obj in bpy.context.scene.objects if obj.type == "MESH"}


for path in sys.argv[sys.argv.index("--") + 1 :]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    end = round(max((action.frame_range[1] for action in bpy.data.actions), default=0))
    found = {
        "first": meshes_at(0),
        "last": meshes_at(end),
        "seconds": end / bpy.context.scene.render.fps,
        "actions": [action.name for action in bpy.data.actions],
        "bones": [bone.name for armature in bpy.data.armatures for bone in armature.bones],
    }
    with open(path + ".json", "w") as output:
        json.dump(found, output)
