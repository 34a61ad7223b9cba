// Naming a material chooses how it breaks, unless a pattern is given.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { close, fracture, refused, report, temporary, write } from "./support.js";

// 4 by 3 by 0.3 m, from x = -2.
const WALL = "tests/cli/wall.obj";

/** What a bake looks like, apart from its material's numbers. */
function shapeOf(...options) {
  const { chunks, triangles, bonds } = report("fracture", WALL, ...options, "-o", temporary("shape.sunder"));
  return { chunks, triangles, bonds };
}

const configured = (config) => shapeOf("--config", write("config.json", JSON.stringify(config)));

for (const [material, pattern] of Object.entries({
  plaster: "rubble",
  brick: "courses",
  wood: "planks",
  glass: "shards",
})) {
  test(`${material} breaks as ${pattern}, into closed chunks that fill the wall`, async () => {
    const result = await fracture(WALL, "--chunks", 12, "--material", material);
    close(result.volume, 3.6, 1e-6, "the volume");
    close(result.outerArea, 28.2, 1e-6, "the area");
    assert.deepEqual(shapeOf("--material", material), shapeOf("--pattern", pattern));
    assert.notDeepEqual(shapeOf("--material", material), shapeOf());
    assert.deepEqual(shapeOf("--material", material, "--pattern", "uniform"), shapeOf());
  });
}

test("a rule's pattern comes before a definition's, and that before the root's", () => {
  const [plain, bricks, rubble] = [shapeOf(), shapeOf("--pattern", "bricks"), shapeOf("--material", "stone")];
  const materials = { adobe: { base: "stone", pattern: "bricks" }, granite: { base: "stone" }, steel: {} };
  assert.deepEqual(configured({ materials, material: "adobe" }), bricks);
  assert.deepEqual(configured({ materials, material: "granite", pattern: "material" }), rubble);
  assert.deepEqual(configured({ materials, material: "steel" }), plain);
  const ruled = (rule) => configured({ materials, pattern: "uniform", rules: [{ node: "wall.obj", ...rule }] });
  assert.deepEqual(ruled({ material: "granite" }), plain);
  assert.deepEqual(ruled({ material: "adobe" }), bricks);
  assert.deepEqual(ruled({ material: "adobe", pattern: "rubble" }), rubble);
  refused(2, /planks/, "fracture", WALL, "--pattern", "plank", "-o", temporary("no.glb"));
});

test("the stored blob of version 3 has the pattern and the grain, and so has a glTF made of it", () => {
  const glb = temporary("wood.glb");
  report("convert", "tests/promises/stored/3/planks.sunder", "-o", glb);
  const bytes = readFileSync(glb);
  const jsonEnd = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.toString("utf8", 20, jsonEnd));
  const { materials, grains } = json.extensions.SUNDER_breakable;
  assert.deepEqual([materials[0].pattern, grains.count], [6, 3]);
  assert.equal(Math.abs(bytes.readFloatLE(jsonEnd + 8 + json.bufferViews[grains.bufferView].byteOffset)), 1);
});

/** An OBJ of boxes, each a name and two opposite corners. */
function boxes(...list) {
  const faces = ["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"];
  const lines = list.flatMap(([name, low, high], box) => [
    `o ${name}`,
    ...[0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${[4, 2, 1].map((bit, k) => (i & bit ? high : low)[k]).join(" ")}`),
    ...faces.map((face) => `f ${face.replace(/\d/g, (corner) => Number(corner) + 8 * box)}`),
  ]);
  return write("boxes.obj", lines.join("\n") + "\n");
}

test("a ball takes the middle out of a pane, and leaves daggers in its unbreakable frame", () => {
  const window = boxes(
    ["left", [-0.6, 0, -0.04], [-0.5, 1.5, 0.04]],
    ["right", [0.5, 0, -0.04], [0.6, 1.5, 0.04]],
    ["sill", [-0.5, 0, -0.04], [0.5, 0.1, 0.04]],
    ["head", [-0.5, 1.4, -0.04], [0.5, 1.5, 0.04]],
    ["pane", [-0.5, 0.1, -0.003], [0.5, 1.4, 0.003]],
  );
  const rules = [{ node: "pane", material: "glass" }];
  for (const seed of [0, 1, 2]) {
    const config = write("window.json", { material: "wood", unbreakable: true, anchor: "bottom", seed, rules });
    report("fracture", window, "--config", config, "-o", temporary("window.sunder"));
    const actions = [{ time: 0, shoot: [0, 0.75, 0.5], velocity: [0, 0, -18], radius: 0.1 }];
    const scene = write("scene.json", { seconds: 0.3, models: { window: { file: "window.sunder" } }, actions });
    const share = report("simulate", scene, "-o", temporary("shot.glb")).freed_mass / (1.3 * 0.006 * 2500);
    assert.ok(share > 0.02 && share < 0.7, `${share} of the pane fell`);
  }
});
