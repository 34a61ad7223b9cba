// sunder merge, checked with three.js.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { chain, SLIDING_FBX } from "./skinned_models.js";
import { binaryOf, close, CUBE, jsonOf, refused, report, temporary, validate, write } from "./support.js";
import { open, posedTriangles, countUnmatched } from "./three.js";

const hat = { name: "head", on: 1, material: "felt", rigid: { translation: [0, 1, 0], scale: [-2, 1, 1] } };
const body = write(
  "body.gltf",
  chain(
    ["hips", "head"],
    [
      { name: "trunk", on: 0 },
      { name: "face", on: 1 },
    ],
  ),
);
const extras = write("extras.gltf", chain(["hips", "head", "horn"], [{ name: "horn", on: 2 }, hat]));
const out = temporary("merged.glb");

async function posed(path, time) {
  report("convert", path, "-o", temporary("plain.glb"));
  const gltf = await open(temporary("plain.glb"));
  return posedTriangles(gltf, gltf.animations[0], time);
}

test("parts become one skin with a section for each material, and pose as they did", async () => {
  const result = report("merge", body, extras, "-o", out);
  assert.deepEqual([result.triangles, result.sections, result.bones, result.clips], [48, 2, 3, 1]);
  await validate(out);
  const { meshes, skins } = jsonOf(out);
  assert.deepEqual([meshes.length, meshes[0].primitives.length, skins[0].joints.length], [1, 2, 3]);
  const parts = [...(await posed(body, 0.6)), ...(await posed(extras, 0.6))];
  assert.equal(countUnmatched(parts, await posed(out, 0.6), 1e-5), 0);
  assert.equal(report("merge", `${body}:face`, `${extras}:head`, "-o", out).triangles, 24);
});

test("a blob holds the same part", async () => {
  report("merge", body, extras, "--physics", "-o", temporary("part.sunder"));
  assert.equal(countUnmatched(await posed(extras, 0.3), await posed(temporary("part.sunder"), 0.3), 1e-5), 0);
  assert.ok(report("merge", temporary("part.sunder"), "-o", out).bodies > 0);
});

test("a physics asset is read and written as KHR_physics_rigid_bodies, in metres", async () => {
  const gltf = chain(["hips", "head"], [{ name: "trunk", on: 0 }]);
  const add = (bone, node) => (gltf.nodes[bone].children ??= []).push(gltf.nodes.push(node) - 1);
  const rigid = (properties) => ({ extensions: { KHR_physics_rigid_bodies: properties } });
  Object.assign(
    gltf.nodes[0],
    { scale: [2, 2, 2] },
    rigid({ motion: { mass: 30 }, collider: { geometry: { shape: 0 }, physicsMaterial: 0 } }),
  );
  Object.assign(gltf.nodes[1], rigid({ motion: { mass: 5 }, collider: { geometry: { shape: 1 } } }));
  add(0, { translation: [0, 1, 0], ...rigid({ joint: { connectedNode: 1, joint: 0 } }) });
  gltf.extensions = {
    KHR_implicit_shapes: {
      shapes: [
        { type: "capsule", capsule: { height: 0.6 } },
        { type: "sphere", sphere: { radius: 0.1 } },
      ],
    },
    KHR_physics_rigid_bodies: {
      physicsMaterials: [{ dynamicFriction: 0.25 }],
      physicsJoints: [{ limits: [{ angularAxes: [1, 2], max: 0.5 }] }],
    },
  };
  const first = report("merge", write("armoured.gltf", gltf), body, "-o", temporary("once.glb"));
  assert.deepEqual([first.bodies, first.constraints], [2, 1]);
  report("merge", temporary("once.glb"), "-o", out);
  await validate(out);
  const { extensions, nodes } = jsonOf(out);
  close(extensions.KHR_implicit_shapes.shapes[0].capsule.height, 1.2, 1e-6);
  close(extensions.KHR_implicit_shapes.shapes[1].sphere.radius, 0.2, 1e-6);
  assert.equal(extensions.KHR_physics_rigid_bodies.physicsMaterials[0].dynamicFriction, 0.25);
  assert.deepEqual(extensions.KHR_physics_rigid_bodies.physicsJoints[0].limits[2], {
    angularAxes: [1],
    min: -0.5,
    max: 0.5,
  });
  assert.deepEqual(nodes.find(({ name }) => name === "hips_socket").translation, [0, 2, 0]);
  assert.equal(report("merge", body, temporary("once.glb"), "-o", out).bodies, 0);
  assert.match(report("merge", body, temporary("once.glb"), "--physics", "-o", out).warnings.join(), /differ in mass/);
});

test("generated bodies are joined to those of the other parts", () => {
  report("merge", `${body}:trunk`, "--physics", "-o", temporary("once.glb"));
  const result = report("merge", temporary("once.glb"), `${body}:face`, "--physics", "-o", out);
  assert.deepEqual([result.bodies, result.constraints], [2, 1]);
});

test("cloth takes its pins from a vertex colour, and is kept only when asked for", async () => {
  const cells = [...Array(25).keys()];
  const flag = {
    name: "flag",
    on: 1,
    positions: cells.flatMap((i) => [(i % 5) / 4, 1 + Math.floor(i / 5) / 4, 0]),
    colors: cells.flatMap((i) => Array(3).fill((i % 5) / 4)),
    indices: cells.filter((i) => i % 5 < 4 && i < 20).flatMap((i) => [i, i + 1, i + 5, i + 1, i + 6, i + 5]),
  };
  report(
    "merge",
    body,
    write("flag.gltf", chain(["hips", "head"], [flag])),
    "--cloth-from",
    "flag",
    "-o",
    temporary("once.glb"),
  );
  assert.equal(report("merge", temporary("once.glb"), "-o", out).cloths, 0);
  assert.equal(report("merge", extras, temporary("once.glb"), "--cloth", "-o", out).cloth_vertices, 25);
  await validate(out);
  const records = binaryOf(
    out,
    jsonOf(out).nodes.find(({ name }) => name === "body").extensions.SUNDER_cloth.cloths[0].vertices,
  );
  for (const i of cells) assert.ok(Math.abs(records.readFloatLE(24 * i + 16) - records.readFloatLE(24 * i)) < 1e-5);
  for (const shown of ["cloth", "skeleton"])
    report("render", out, "--show", shown, "--size", "64,64", "-o", temporary(`${shown}.png`));
  assert.notDeepEqual(readFileSync(temporary("cloth.png")), readFileSync(temporary("skeleton.png")));
});

test("--hide-covered removes what lies under another mesh", () => {
  const coat = { name: "coat", on: 0, positions: CUBE.positions.map((value) => 1.04 * value - 0.02) };
  const path = write("coat.gltf", chain(["hips", "head"], [coat]));
  const result = report("merge", `${body}:trunk`, path, "--hide-covered", "-o", out);
  assert.deepEqual([result.triangles, result.hidden_triangles], [12, 12]);
  assert.equal(report("merge", `${body}:face`, path, "--hide-covered", "-o", out).hidden_triangles, 0);
});

test("an FBX keeps its skin and its clip", async () => {
  report("merge", write("flag.fbx", SLIDING_FBX), "-o", out);
  await validate(out);
  assert.equal(
    countUnmatched(
      [
        [
          [1, 1, 0],
          [2, 1, 0],
          [1, 2, 0],
        ],
      ],
      await posed(out, 0.5),
      1e-5,
    ),
    0,
  );
});

test("wrong parts are refused by name", () => {
  const fish = write("fish.gltf", chain(["spine", "fin"], [{ name: "fish", on: 0 }]));
  refused(1, /fish.gltf.*no bone "spine"/, "merge", body, fish, "-o", out);
  refused(1, /body.gltf: no mesh "trunc"; did you mean "trunk"/, "merge", `${body}:trunc`, "-o", out);
  refused(1, /no mesh "fase".*"face"/, "merge", body, "--cloth-from", "fase", "-o", out);
  refused(1, /cloth already/, "merge", body, "--cloth-from", "face", "--cloth-from", "face", "-o", out);
  refused(1, /missing.glb/, "merge", body, "missing.glb:head", "-o", out);
  refused(2, /must end in/, "merge", body, "-o", "out.png");
});
