// The OMI form of a baked file, read as Godot reads it: without `inertiaOrientation` or a body's own mesh.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { Matrix3, Matrix4, Quaternion } from "three";
import { close, cubes, fracture, io, jsonOf, report, sum, temporary, write } from "./support.js";

const WOOD_DENSITY = 550;
const motionOf = (node) => node.extensions.OMI_physics_body.motion;

function boxMoments([x, y, z]) {
  return [y * y + z * z, x * x + z * z, x * x + y * y].map((squares) => (WOOD_DENSITY * x * y * z * squares) / 12);
}

function inertiaTensor([x, y, z], rotation) {
  const axes = new Matrix3().setFromMatrix4(new Matrix4().makeRotationFromQuaternion(new Quaternion(...rotation)));
  return axes
    .clone()
    .multiply(new Matrix3(x, 0, 0, 0, y, 0, 0, 0, z))
    .multiply(axes.transpose()).elements;
}

async function bakeBox(scale, rotation) {
  const model = write("box.gltf", cubes({ scale, rotation }));
  const { path } = await fracture(model, "--chunks", 1, "--material", "wood", "--colliders", "omi");
  return jsonOf(path).nodes[0];
}

test("an upright box keeps the model's axes", async () => {
  for (const size of [
    [0.1, 3, 0.2],
    [0.2, 3, 0.1],
    [3, 0.1, 0.2],
    [3, 0.2, 0.1],
    [0.1, 0.2, 3],
    [0.2, 0.1, 3],
  ]) {
    const node = await bakeBox(size);
    close(Math.abs(node.rotation[3]), 1, 1e-6);
    boxMoments(size).forEach((moment, axis) => close(motionOf(node).inertiaDiagonal[axis], moment, 1e-4));
  }
});

test("a tilted box has its inertia on the axes of its node", async () => {
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  for (let i = 0; i < 12; i++) {
    const size = [0, 1, 2].map(() => 0.1 + 3 * random());
    const rotation = new Quaternion(...[0, 1, 2, 3].map(() => random() - 0.5)).normalize().toArray();
    const node = await bakeBox(size, rotation);
    const actual = inertiaTensor(motionOf(node).inertiaDiagonal, node.rotation);
    const tolerance = 1e-4 * Math.max(...boxMoments(size));
    inertiaTensor(boxMoments(size), rotation).forEach((value, k) => assert.ok(Math.abs(actual[k] - value) < tolerance));
  }
});

test("meshes and hulls are children of their body, and stay in place", async () => {
  const { path } = await fracture("tests/cli/wall.obj", "--chunks", 20, "--colliders", "omi");
  for (const body of (await io.read(path)).getRoot().getDefaultScene().listChildren()) {
    assert.equal(body.getMesh(), null);
    assert.ok(body.listChildren().length > 1);
    const expected = new Matrix4().makeTranslation(...body.getTranslation()).elements;
    for (const child of body.listChildren())
      child.getWorldMatrix().forEach((value, k) => assert.ok(Math.abs(value - expected[k]) < 1e-6));
  }
});

test("it is simulated exactly as the KHR form is", async () => {
  const recordings = [];
  for (const form of ["khr", "omi"]) {
    const { path } = await fracture("tests/cli/wall.obj", "--chunks", 20, "--colliders", form);
    report("simulate", path, "--blast", "0,1,0,9", "--seconds", 1, "-o", temporary("fall.glb"));
    recordings.push(readFileSync(temporary("fall.glb")));
  }
  assert.ok(recordings[0].equals(recordings[1]));
});

for (const [version, name] of [
  [1, "omi.glb"],
  [2, "2/omi.glb"],
])
  test(`a stored file of version ${version} opens whole`, () => {
    const path = `tests/promises/stored/${name}`;
    assert.equal(jsonOf(path).extensions.SUNDER_breakable.version, version);
    close(
      sum(report("stress", path).chunks, ({ mass }) => mass),
      2400 * 4 * 3 * 0.3,
      1e-5,
    );
    report("simulate", path, "--seconds", 0.1, "-o", temporary("stored.glb"));
    const { meshes } = jsonOf(temporary("stored.glb"));
    assert.equal(meshes.filter((mesh) => mesh.name?.startsWith("chunk_")).length, 4);
  });
