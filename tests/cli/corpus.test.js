// Converts, fractures and simulates each real model.
import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import {
  areaOf,
  assertEquilibrium,
  close,
  signedVolume,
  fracture,
  jsonOf,
  report,
  sum,
  temporary,
  validate,
} from "./support.js";
import { CORPUS, models, skipIfQuick } from "./corpus.js";
import { assertGrounded, BACKENDS, simulate } from "./motion.js";
import { open, posedTriangles } from "./three.js";

// A triangle whose corners are those of another, in any order, is a doubled face. Repair removes it.
const withoutDoubles = (triangles) => [
  ...new Map(triangles.map((triangle) => [triangle.map(String).sort().join(), triangle])).values(),
];

for (const model of models.filter(({ path }) => /wall|castle|watertower/.test(path) && path.startsWith("props/")))
  for (const backend of BACKENDS)
    test(`${model.path} stands, falls and comes to rest on ${backend}`, async () => {
      const path = join(CORPUS, model.path);
      const still = await simulate(path, "--seconds", 60, "--backend", backend);
      assert.ok(still.chunks.every(({ travel }) => travel === 0));
      const { min, max } = report("info", path).bounds;
      const size = max.map((value, k) => value - min[k]);
      const blast = [
        min[0] + size[0] / 2,
        min[1] + size[1] / 5,
        min[2] + size[2] / 2,
        0.5 * Math.max(size[0], size[2], size[1] / 2),
      ];
      const fallen = await simulate(path, "--blast", blast, "--seconds", 15, "--backend", backend);
      assert.ok(fallen.report.pieces > 5 && fallen.report.rest_time < 15 && fallen.report.moving === 0);
      assertGrounded(fallen.chunks, min[1], 0.012 * Math.max(...size));
    });

for (const model of models)
  test(`${model.path} opens, converts and fractures`, async (t) => {
    const [path, plain] = [join(CORPUS, model.path), temporary("plain.glb")];
    const info = report("info", path);
    assert.equal(info.triangles, Number(model.triangles));
    report("convert", path, "-o", plain);
    await validate(plain);
    const triangles = posedTriangles(await open(plain));
    const distinct = withoutDoubles(triangles);
    assert.equal(info.problems.doubled_triangles, triangles.length - distinct.length);
    // three.js poses no instances, and only four influences. Neither of those two models has doubled faces.
    const area = /SimpleInstancing|eight_influences/.test(path) ? info.area : sum(distinct, areaOf);
    const assertAreaKept = (result) => close(result.outerArea, area + result.report.added_area, 1e-5, "the area");
    if (!model.path.startsWith("props/")) return assertAreaKept(await fracture(path, "--chunks", 20));

    const isClosed =
      model.boundary_edges === "0" && model.nonmanifold_edges === "0" && !info.problems.flipped_triangles;
    for (const count of [20, 100, 1000])
      await t.test(`into ${count} chunks`, skipIfQuick(count !== 100), async () => {
        const result = await fracture(path, "--chunks", count, "--anchor", "bottom");
        close(result.chunks.length, count, 0.25, "the count");
        assert.ok(result.report.anchors > 0);
        assertAreaKept(result);
        if (isClosed) close(result.volume, sum(triangles, signedVolume), 1e-5, "the volume");
        assertEquilibrium(report("stress", result.path));
        const { materials = [] } = jsonOf(plain);
        assert.deepEqual(jsonOf(result.path).materials.slice(0, materials.length), materials);
      });
  });
