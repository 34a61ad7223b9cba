// Slices and impacts that split chunks, in scene files.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { simulate } from "./motion.js";
import { close, signedVolume, refused, report, sum, temporary, trianglesOf, write } from "./support.js";

const wall = write("wall.obj", readFileSync("tests/cli/wall.obj"));

const volumeOf = (node) =>
  sum(node.getMesh().listPrimitives().flatMap(trianglesOf), signedVolume) * node.getScale()[0] ** 3;
const sceneOf = (model, ...actions) => write("scene.json", { seconds: 0.5, models: { wall: model }, actions });

test("a recording swaps sliced chunks for their pieces, which share the wall's materials", async () => {
  report("fracture", wall, "--chunks", 6, "--anchor", "bottom", "-o", temporary("baked.glb"));
  for (const file of ["wall.obj", "baked.glb"]) {
    const { root, report: result } = await simulate(
      sceneOf(
        { file, chunks: 6 },
        { time: 0.1, slice: [0, 2, 0], normal: [0, 1, 0], speed: 4 },
        { time: 0.2, slice: [0, 0, 0], normal: [1, 0, 0], radius: 0.5, sweep: [0, 9, 0] },
        { time: 0.3, slice: [0, 9, 0], normal: [0, 1, 0] },
      ),
    );
    assert.deepEqual([result.pieces, result.warnings], [2, ["the slice at 0.3 s misses, and changes nothing"]]);
    const nodes = root.listNodes().filter((node) => node.getName() !== "cracks");
    const above = nodes.filter((node) => node.getTranslation()[1] > 2.2);
    close(sum(nodes, volumeOf), 4 * 3 * 0.3, 1e-4);
    close(sum(above, volumeOf), 4 * 1 * 0.3, 1e-4);
    assert.ok(nodes.some((node) => node.getName() === "shard_0"));
    assert.equal(root.listMaterials().filter((material) => material.getName() !== "cracks").length, 2);
    for (const channel of root.listAnimations()[0].listChannels())
      assert.ok(channel.getTargetPath() !== "scale" || channel.getSampler().getInterpolation() === "STEP");
  }
});

test("a shot goes through a wall of one chunk, which splits around the hole or shatters", async () => {
  const shot = { shoot: [0.5, 1.5, 2], velocity: [0, 0, -120], radius: 0.1 };
  for (const count of [0, 20]) {
    const model = { file: "wall.obj", chunks: 1, anchor: ["left", "right", "bottom"], impact_chunks: count };
    const { root, chunks, report: result } = await simulate(sceneOf({ ...model, impact_size: 0.1 }, shot));
    assert.ok(count ? result.splits > 1 : result.splits === 1);
    assert.ok(result.freed_mass > 0 && result.freed_mass < 0.1 * 4 * 3 * 0.3 * 2400);
    assert.ok(chunks.find(({ name }) => name === "ball_0").end[2] < -2);
    const solid = root.listNodes().filter((node) => node.getName() !== "ball_0");
    close(sum(solid, volumeOf), 4 * 3 * 0.3, 1e-4);
  }
});

test("bullets report their exit speeds, and an explosion the mass that it frees", async () => {
  const model = { file: "wall.obj", material: "brick" };
  const bullet = (round, x) => ({ bullet: [x, 1.5, 5], to: [x, 1.5, -5], round });
  const { report: shot } = await simulate(sceneOf(model, bullet("pistol", 1), bullet(undefined, 9)));
  assert.deepEqual(
    shot.bullets.map(({ round, exit_speed, hits }) => [round, exit_speed, hits]),
    [
      ["pistol", 0, 1],
      ["rifle", 940, 0],
    ],
  );
  assert.ok(shot.freed_mass > 0 && shot.freed_mass < 1);
  const { report: blown } = await simulate(sceneOf(model, { explosion: [0, 1.5, 0.3], charge: 5 }));
  assert.ok(blown.freed_mass > 50 && blown.freed_mass < 0.3 * 4 * 3 * 0.3 * 1900);
});

test("a wrong slice, impact or weapon is refused", () => {
  const wrong = (pattern, model, ...actions) =>
    refused(1, pattern, "simulate", sceneOf({ file: "wall.obj", ...model }, ...actions), "-o", temporary("out.glb"));
  wrong(/item 1: normal: it is zero/, {}, { slice: [0, 1, 0], normal: [0, 0, 0] });
  wrong(/a "sweep" needs a "radius"/, {}, { slice: [0, 1, 0], normal: [0, 1, 0], sweep: [1, 0, 0] });
  wrong(/round: no round "rocket"; the presets are/, {}, { bullet: [0, 1, 5], to: [0, 1, 0], round: "rocket" });
  wrong(/to: it is the same point/, {}, { bullet: [0, 1, 5], to: [0, 1, 5] });
  wrong(/needs a "charge"/, {}, { explosion: [0, 1, 5] });
  wrong(/impact_chunks: it must be at least 2/, { impact_chunks: 1 });
});
