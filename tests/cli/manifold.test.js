// Compares each cell's volume with manifold-3d's. It uses the benchmark's modules, which `npx tsc` builds.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { box, lumpyRing, readWelded, sitesInside, writeGlb } from "../../build/bench/models.js";
import { Peer } from "../../build/bench/peer.js";
import { binaryOf, close, signedVolume, fracture, jsonOf, report, sum, temporary, write } from "./support.js";

const PROPS = join(process.env.SUNDER_CORPUS ?? "../shared/corpus", "props");
const CLOSED = [
  "boot.obj",
  "goathead.obj",
  "goblet.stl",
  "kaykit_box_large.glb",
  "kenney_bridge.glb",
  "kenney_crate.stl",
  "plate_holes.stl",
  "skull.obj",
  "so101_base.stl",
  "spot.ply",
  "torus.obj",
];

async function compare(mesh, count) {
  const sites = sitesInside(mesh, count, 7);
  await writeGlb(temporary("model.glb"), mesh);
  const file = write("sites.txt", sites.map((site) => site.join(" ")).join("\n"));
  const { path, chunks } = await fracture(temporary("model.glb"), "--sites", file, "--sliver-fraction", 0);
  const table = binaryOf(path, jsonOf(path).extensions.SUNDER_breakable.chunks.bufferView);
  const ours = sites.map(() => 0);
  chunks.forEach((chunk, i) => (ours[table.readUInt32LE(104 * i + 96)] += chunk.volume));

  const { volumes } = new Peer(mesh, sites).fracture();
  const mean = sum(volumes, (volume) => volume) / count;
  // Where a mesh passes through itself, manifold-3d's cells do not add up to it, and may be off by as much.
  const points = [...mesh.indices].map((i) => mesh.positions.subarray(3 * i, 3 * i + 3));
  const exact = sum(
    Array.from({ length: points.length / 3 }, (_, t) => points.slice(3 * t, 3 * t + 3)),
    signedVolume,
  );
  close(
    sum(ours, (volume) => volume),
    exact,
    1e-6,
  );
  const worst = Math.max(...volumes.map((volume, i) => Math.abs(ours[i] - volume) / mean));
  console.log(`worst cell: ${worst.toExponential(1)} of the mean`);
  assert.ok(worst < 1e-5 + Math.abs(count - exact / mean));
}

test("a wall", () => compare(box([-2, 0, -0.15], [2, 3, 0.15]), 300));
test("a ring", () => compare(lumpyRing(2000), 100));

for (const name of CLOSED) {
  test(name, { skip: !existsSync(join(PROPS, name)) }, async () => {
    report("convert", join(PROPS, name), "-o", temporary("plain.glb"));
    await compare(await readWelded(temporary("plain.glb")), 100);
  });
}
