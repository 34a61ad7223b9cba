// sunder simulate, and scene files.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { assertGrounded, BACKENDS, simulate } from "./motion.js";
import { close, refused, report, temporary, write } from "./support.js";

const wall = write("wall.obj", readFileSync("tests/cli/wall.obj"));
const out = ["-o", temporary("out.glb")];

for (const backend of BACKENDS) {
  test(`on ${backend}, a wall stands, and after a blast it comes to rest`, async () => {
    const still = await simulate(wall, "--seconds", 60, "--backend", backend);
    assert.deepEqual([still.duration, still.report.rest_time, still.report.backend], [60, 0, backend]);
    assert.ok(still.chunks.every(({ name, travel }, i) => name === `chunk_${i}` && travel === 0));

    const fallen = await simulate(wall, "--blast", "0,0.5,0,2.2", "--seconds", 10, "--backend", backend);
    assert.equal(fallen.report.moving, 0);
    assertGrounded(fallen.chunks, 0, 0.04);
    const inside = fallen.chunks.filter(({ start: [x, y, z] }) => Math.hypot(x, y - 0.5, z) < 2.2);
    assert.ok(inside.filter(({ travel }) => travel > 0.5).length > 0.8 * inside.length);
  });
}

for (const backend of ["jolt", "bullet"].filter((name) => !BACKENDS.includes(name)))
  test(`${backend}, which was not built, is named with how to get it`, () =>
    refused(
      1,
      new RegExp(`${backend} backend was not built; .*dev build`),
      "simulate",
      wall,
      "--backend",
      backend,
      ...out,
    ));

test("every baked form falls, also without colliders, anchors or a place near the origin", async () => {
  const far = write(
    "far.obj",
    readFileSync(wall, "utf8").replace(/^v (\S+)/gm, (_, x) => `v ${Number(x) + 8000}`),
  );
  for (const [source, name, x, ...options] of [
    [wall, "a.glb", 0, "--anchor", "bottom"],
    [wall, "b.sunder", 0, "--anchor", "bottom", "--colliders", "none"],
    [wall, "c.gltf", 0, "--colliders", "omi"],
    [far, "d.glb", 8000, "--anchor", "bottom"],
  ]) {
    const { chunks: count } = report("fracture", source, ...options, "-o", temporary(name));
    assert.ok((await simulate(temporary(name), "--seconds", 1)).chunks.every(({ travel }) => travel === 0));
    const { chunks, root } = await simulate(temporary(name), "--blast", `${x},1,0.3,1.5`, "--seconds", 8);
    assert.equal(chunks.length, count);
    assert.equal(root.listMaterials().filter((material) => material.getName() === "interior").length, 1);
    assertGrounded(chunks, 0, 0.04);
  }
});

const scene = {
  seconds: 5,
  models: { wall: { file: "wall.obj", chunks: 40, material: "brick" }, other: { file: "wall.obj", chunks: 10 } },
  placements: [
    { model: "wall", group: "house" },
    { model: "wall", position: [0, 3, 0], group: "house" },
    { model: "other", position: [20, 0, 0], degrees: [0, 90, 0], scale: 0.5 },
  ],
  actions: [
    { time: 0.2, shoot: [0, 4.5, 5], velocity: [0, 0, -90], radius: 0.2 },
    { time: 1, blast: [0, 1, 0], radius: 2.6 },
  ],
};

test("a scene places, bonds, shoots and blasts", async () => {
  const { chunks, duration } = await simulate(write("scene.json", scene));
  assert.equal(duration, 5);
  assert.ok(chunks.at(-1).name === "ball_0" && chunks.at(-1).end[2] < -5);
  assert.ok(chunks.filter(({ start }) => start[1] > 5).every(({ end }) => end[1] < 4.5));
  const rotated = chunks.filter(({ start }) => start[0] > 15);
  assert.ok(rotated.every(({ travel }) => travel === 0));
  close(Math.max(...rotated.map(({ max }) => max[2])), 1, 1e-4);
  close(Math.max(...rotated.map(({ max }) => max[0])), 20.075, 1e-5);
});

test("a wrong scene is refused with its line or key and the nearest name", () => {
  const wrong = (pattern, changes) =>
    refused(
      1,
      pattern,
      "simulate",
      write("bad.json", typeof changes === "string" ? changes : { ...scene, ...changes }),
      ...out,
    );
  wrong(/bad\.json: line 2/, '{\n"models": oops}');
  wrong(/"placments".*"placements"/, { placments: [] });
  wrong(/placements: item 1: model: .*"wal".*"wall"/, { placements: [{ model: "wal" }] });
  wrong(/models: a: .*"chunk".*"chunks"/, { models: { a: { file: "wall.obj", chunk: 3 } } });
  wrong(/actions: item 1: .*"blst".*"blast"/, { actions: [{ blst: [0, 0, 0] }] });
  wrong(/actions: item 1: a "blast" needs a "radius"/, { actions: [{ blast: [0, 0, 0] }] });
  wrong(/a "cut" takes no "mass"/, { actions: [{ cut: [0, 0, 0], normal: [0, 1, 0], mass: 1 }] });
  wrong(/bad\.json: .*gone\.glb/, { models: { a: { file: "gone.glb" } }, placements: undefined });
  wrong(/version 2/, { version: 2 });
});

test("wrong options are refused", () => {
  refused(2, /--blast must be 4 numbers/, "simulate", wall, "--blast", "1,2,3", ...out);
  refused(2, /radius/, "simulate", wall, "--blast", "1,2,3,0", ...out);
  refused(2, /jolt or bullet/, "simulate", wall, "--backend", "physx", ...out);
  refused(2, /--seconds/, "simulate", wall, "--seconds", "-1", ...out);
});
