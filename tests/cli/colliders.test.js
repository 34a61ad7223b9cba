// The geometry of KHR_physics_rigid_bodies, in the present draft and in the older one.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { dataUri } from "./samples.js";
import { chain } from "./skinned_models.js";
import { close, cubes, jsonOf, refused, report, temporary, validate, write } from "./support.js";

const NAME = "KHR_physics_rigid_bodies";

const geometriesOf = ({ nodes }) => nodes.flatMap((node) => node.extensions?.[NAME]?.collider?.geometry ?? []);

/** A figure whose head has a collider, at half scale, with this geometry. Mesh 0 and node 2 are a unit cube. */
function figure(geometry) {
  const gltf = chain(["hips", "head"], [{ name: "body", on: 0 }]);
  const collider = { scale: [0.5, 0.5, 0.5], extensions: { [NAME]: { collider: { geometry } } } };
  Object.assign(gltf.nodes[1], {
    children: [gltf.nodes.push(collider) - 1],
    extensions: { [NAME]: { motion: { mass: 3 } } },
  });
  return write("figure.gltf", gltf);
}

test("a bone's hull is read from a mesh or a node, and written as a mesh", async () => {
  for (const geometry of [{ mesh: 0 }, { node: 2 }]) {
    report("merge", figure({ ...geometry, convexHull: true }), "--physics", "-o", temporary("once.glb"));
    report("merge", temporary("once.glb"), "--physics", "-o", temporary("twice.glb"));
    await validate(temporary("twice.glb"));
    const json = jsonOf(temporary("twice.glb"));
    const [{ mesh, ...rest }, ...more] = geometriesOf(json);
    assert.deepEqual([rest, more], [{ convexHull: true }, []]);
    assert.deepEqual(json.accessors[json.meshes[mesh].primitives[0].attributes.POSITION].max, [0.5, 0.5, 0.5]);
    assert.ok(json.nodes.every((node) => node.mesh !== mesh));
  }
  refused(1, /mesh that does not exist/, "merge", figure({ mesh: 7 }), "--physics", "-o", temporary("once.glb"));
});

test("an upright post has its inertia on the model's axes, for a reader that ignores the orientation", () => {
  report("fracture", write("post.gltf", cubes({ scale: [0.1, 3, 0.1] })), "--chunks", 1, "-o", temporary("post.glb"));
  const { mass, inertiaDiagonal, inertiaOrientation } = jsonOf(temporary("post.glb")).nodes[0].extensions[NAME].motion;
  [9.01, 0.02, 9.01].forEach((squares, axis) => close(inertiaDiagonal[axis], (mass * squares) / 12, 1e-5));
  close(Math.abs(inertiaOrientation[3]), 1, 1e-6);
});

for (const [name, key] of [
  ["breakable.glb", "node"],
  ["2/breakable.glb", "mesh"],
])
  test(`a stored bake whose colliders name a ${key} keeps them`, () => {
    const path = `tests/promises/stored/${name}`;
    assert.ok(geometriesOf(jsonOf(path)).every((geometry) => key in geometry));
    // Without its colliders a chunk would get its hull, so damage to a hull shows that they are read.
    const json = jsonOf(path);
    const file = readFileSync(path);
    json.buffers[0].uri = dataUri(file.subarray(28 + file.readUInt32LE(12)));
    report("stress", write("whole.gltf", json));
    delete json.meshes.at(-1).primitives[0].indices;
    refused(1, /accessor/, "stress", write("damaged.gltf", json));
  });
