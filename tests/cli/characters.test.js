// Real characters: they merge, pose as three.js poses them, and fall as ragdolls.
import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { CORPUS, characters, models } from "./corpus.js";
import { BACKENDS } from "./motion.js";
import { report, temporary, validate, write } from "./support.js";
import { open, posedTriangles, sizeOf, countUnmatched } from "./three.js";

async function convertAndOpen(path) {
  report("convert", path, "-o", temporary("plain.glb"));
  return open(temporary("plain.glb"));
}

// three.js reads only four influences.
for (const { path } of models.filter((model) => /^characters|Anim|Morph/.test(model.path) && !/eight/.test(model.path)))
  test(`${path} has the same poses after a merge`, async () => {
    const [file, out] = [join(CORPUS, path), temporary("merged.glb")];
    report("merge", file, "--physics", "-o", out);
    await validate(out);
    const [before, after] = [await convertAndOpen(file), await open(out)];
    assert.equal(after.animations.length, before.animations.length);
    for (const clip of new Set([0, before.animations.length >> 1])) {
      const [expected, actual] = [before, after].map((gltf) => posedTriangles(gltf, gltf.animations[clip], 0.37));
      assert.equal(actual.length, expected.length);
      assert.equal(countUnmatched(expected, actual, 1e-4 * sizeOf(expected)), 0);
    }

    // A recording holds the poses that Sunder itself computes.
    const [clip, time] = [before.animations[0], 0.2];
    if (!(clip?.duration > time) || /Morph|Robot/.test(path)) return;
    report("simulate", write("scene.json", { characters: { only: { file, clip: "0" } }, seconds: 0.3 }), "-o", out);
    const [expected, recording] = [posedTriangles(before, clip, time), await open(out)];
    assert.equal(
      countUnmatched(expected, posedTriangles(recording, recording.animations[0], time), 2e-4 * sizeOf(expected)),
      0,
    );
  });

const heightsOf = (triangles) => triangles.map((triangle) => triangle[0][1]).sort((a, b) => a - b);
const edgeOf = ([a, b]) => Math.hypot(...a.map((value, k) => value - b[k]));

for (const { path, file, clip } of characters)
  for (const backend of BACKENDS)
    test(`${path} falls and settles in one piece on ${backend}`, async () => {
      const only = { file, clip, velocity: [0, 0, 0.8], scale: /Fox/.test(path) ? 0.01 : 1 };
      const scene = write("scene.json", {
        characters: { only },
        actions: [{ time: 0.8, ragdoll: "only" }],
        seconds: 10,
      });
      assert.equal(
        typeof report("simulate", scene, "--backend", backend, "-o", temporary("fall.glb")).rest_time,
        "number",
      );
      const gltf = await open(temporary("fall.glb"));
      const [before, after] = [0, 10].map((time) => posedTriangles(gltf, gltf.animations[0], time));
      const [size, standing, lying] = [sizeOf(before), heightsOf(before), heightsOf(after)];
      const middle = (heights) => heights[heights.length >> 1] - standing[0];
      assert.ok(Math.abs(lying[0] - standing[0]) < 0.07 * size && middle(lying) < 0.85 * middle(standing));
      assert.ok(
        sizeOf(after) < 1.5 * size && after.every((triangle, i) => edgeOf(triangle) - edgeOf(before[i]) < 0.15 * size),
      );
    });
