// Jointed limbs and falling figures in recordings, and the bodies of a character config.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import test from "node:test";
import { BACKENDS } from "./motion.js";
import { chain } from "./skinned_models.js";
import { close, CUBE, jsonOf, refused, report, temporary, validate, write } from "./support.js";
import { open, posedTriangles } from "./three.js";

/** A box of 0.2 by 1 by 0.2 m on each of four bones, and a flag of 1 m that stands out from the last. */
function pole() {
  const bones = ["base", "low", "middle", "high"];
  const boxes = bones.map((name, on) => ({
    name,
    on,
    positions: CUBE.positions.map((v, i) => (i % 3 === 1 ? on + (v > 0 ? 1 : 0) : v > 0 ? 0.1 : -0.1)),
  }));
  const cells = Array.from({ length: 49 }, (_, i) => [i % 7, Math.floor(i / 7)]);
  const positions = cells.flatMap(([x, y]) => [x / 30 - 0.1, 3.9 - y / 12, 0.12 + y / 6]);
  const indices = cells.flatMap(([x, y], i) => (x < 6 && y < 6 ? [i, i + 7, i + 1, i + 1, i + 7, i + 8] : []));
  return write("pole.gltf", chain(bones, [...boxes, { name: "flag", material: "flag", on: 3, positions, indices }]));
}

/** Simulates a scene, and returns the triangles of its last frame that are not scaled to nothing. */
async function lastFrame(scene, backend) {
  const out = temporary("recording.glb");
  report(
    "simulate",
    write("scene.json", { ground: 0, seconds: 5, ...scene }),
    "--backend",
    backend,
    "--allow-outside",
    "-o",
    out,
  );
  await validate(out);
  const gltf = await open(out);
  return posedTriangles(gltf, gltf.animations[0], 5).filter(([a, b]) => a.some((v, i) => v !== b[i]));
}

const heights = (triangles) => triangles.flat().map((point) => point[1]);

for (const backend of BACKENDS) {
  test(`a recorded limb lies on the ground, jointed or not, and its flag props nothing up, on ${backend}`, async () => {
    for (const jointed of [true, false]) {
      const config = write("pole.json", { automatic: true, cloth_from: ["flag"], ...(jointed ? {} : { jointed }) });
      const characters = { pole: { file: pole(), config, degrees: [90, 0, 0], position: [0, 1.5, 0], falls: false } };
      const triangles = await lastFrame(
        { characters, actions: [{ time: 0.1, sever: "pole", bone: "middle" }] },
        backend,
      );
      const limb = triangles.filter((corners) => corners.material === "skin" && corners.every(([, y]) => y < 1.2));
      assert.ok(limb.length >= 20 && heights(limb).every((y) => y > -0.03 && y < 0.3));
      assert.equal(jsonOf(temporary("recording.glb")).skins.length, jointed ? 3 : 2);
      if (jointed && backend === "jolt")
        assert.ok(heights(triangles.filter(({ material }) => material === "flag")).every((y) => y > -0.06 && y < 0.4));
    }
  });

  test(`a figure that loses a leg falls, unless its scene says otherwise, on ${backend}`, async () => {
    const robot = { file: resolve("examples/robot/robot.glb"), config: resolve("examples/robot/robot.json") };
    const actions = [{ time: 0.1, slice: [0.1, 0.3, 0], normal: [0, 1, 0], radius: 0.12 }];
    const top = async (more) =>
      Math.max(...heights(await lastFrame({ characters: { a: { ...robot, ...more } }, actions }, backend)));
    const standing = await top({ falls: false });
    assert.ok(standing > 1.5 && (await top({})) < standing / 2);
  });
}

function physicsWith(bodies) {
  report("rig", pole(), "--config", write("bodies.json", { masks: ["flag"], bodies }), "-o", temporary("rigged.glb"));
  const { nodes, extensions } = jsonOf(temporary("rigged.glb"));
  const having = (key) => nodes.filter((node) => node.extensions?.KHR_physics_rigid_bodies?.[key]);
  return {
    masses: Object.fromEntries(
      having("motion").map((node) => [node.name, node.extensions.KHR_physics_rigid_bodies.motion.mass]),
    ),
    shapes: extensions.KHR_implicit_shapes?.shapes,
    joints: extensions.KHR_physics_rigid_bodies.physicsJoints,
  };
}

test("a config sets a body's mass, shapes and limits, and fits the sizes that it leaves out", () => {
  const listed = [{ shape: "capsule" }, { shape: "box", size: [0.1, 0.2, 0.4], position: [0, 1, 0] }];
  const { masses, shapes, joints } = physicsWith([{ bone: "middle", mass: 7, shapes: listed, twist: [-10, 90] }]);
  assert.equal(masses.middle, 7);
  close(masses.low, 0.2 * 0.2 * 1000, 1e-4);
  const [{ capsule }, { box }] = shapes;
  close(capsule.radiusTop, 0.1, 1e-4);
  close(capsule.height, 1 - 2 * 0.1, 1e-4);
  close(box.size[2], 0.4, 1e-4);
  close(joints[1].limits[1].max, Math.PI / 2, 1e-4);
});

test("a config removes a body, whose child is then joined to another", () => {
  const { masses, joints } = physicsWith([{ bone: "middle", shapes: [] }]);
  assert.deepEqual([Object.keys(masses), joints.length], [["base", "low", "high"], 2]);
});

test("a written config keeps the bodies, and changes none that it finds as it says", () => {
  const config = temporary("written.json");
  const shapes = [
    { shape: "capsule", radius: 0.1, length: 0.7, degrees: [20, 90, 0] },
    { shape: "box", size: [0.1, 0.2, 0.4], position: [0, 1, 0], degrees: [10, -30, 140] },
  ];
  const edited = physicsWith([
    { bone: "low", mass: 7, shapes, twist: [-10, 90] },
    { bone: "high", shapes: [] },
  ]);
  report("rig", temporary("rigged.glb"), "--write-config", config, "-o", temporary("same.glb"));
  const { bodies } = JSON.parse(readFileSync(config, "utf8"));
  const rounded = (value) => JSON.stringify(value, (_, x) => (typeof x === "number" ? +x.toFixed(4) : x));
  assert.equal(rounded(physicsWith(bodies)), rounded(edited));
  assert.equal(rounded(bodies.find(({ bone }) => bone === "low").shapes[1].degrees), "[10,-30,140]");

  report("rig", pole(), "--write-config", config, "-o", temporary("a.sunder"));
  report("rig", pole(), "--config", config, "-o", temporary("b.sunder"));
  const written = readFileSync(temporary("b.sunder"));
  write("plain.json", { ...JSON.parse(readFileSync(config, "utf8")), bodies: undefined });
  report("rig", pole(), "--config", temporary("plain.json"), "-o", temporary("b.sunder"));
  assert.ok(written.equals(readFileSync(temporary("b.sunder"))));
});

test("a wrong body is refused with its cause", () => {
  for (const [body, pattern] of [
    [{ bone: "midle" }, /bodies: item 1: no bone "midle".*"middle"/],
    [{ bone: "base", twist: [0, 1] }, /"base" hangs on no joint/],
    [{ bone: "low", swing_y: [20, -20] }, /lower limit first/],
    [{ bone: "low", swing_z: [0, 120] }, /at most 90/],
    [{ bone: "low", shapes: [{ shape: "box", radius: 1 }] }, /a box has no "radius"/],
    [{ bone: "low", shapes: [{ shape: "hull", points: [[0, 0, 0]] }] }, /4 or more/],
  ])
    refused(1, pattern, "rig", pole(), "--config", write("bad.json", { bodies: [body] }), "-o", temporary("bad.glb"));
});
