// sunder stress, and baked files read back.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { assertEquilibrium, close, refused, report, run, temporary, write } from "./support.js";

const corners = [0, 10].flatMap((x) => [0, 1].flatMap((y) => [0, 1].map((z) => `v ${x} ${y} ${z}\n`)));
const beam = write("beam.obj", `${corners.join("")}f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n`);

function bake(name, ...options) {
  report("fracture", beam, ...options, "-o", temporary(name));
  return temporary(name);
}

test("a baked cantilever has the root moment and stress of statics", () => {
  const sites = write("row.txt", Array.from({ length: 10 }, (_, i) => `${i + 0.5} 0.5 0.5`).join("\n"));
  const baked = bake("row.glb", "--sites", sites, "--anchor", "left");
  const result = report("stress", baked);
  const root = result.bonds[result.most_loaded[0]];
  const weight = 2400 * 9.81 * 10;
  assert.equal(root.b, -1);
  close(root.force[1], weight, 1e-6);
  close(root.moment[2], weight * 5, 1e-6);
  close(root.tension, weight * 30, 1e-5);
  close(root.compression, weight * 30, 1e-5);
  close(root.shear, weight, 1e-5);
  close(root.strengthening, (3 * weight * 30) / 3e6, 1e-5);
  assert.match(run("stress", baked).stdout, /it falls[^]*strengthened[^]*ground/);
  assert.equal(report("stress", baked, "--safety-factor", 0).strengthened, 0);
});

test("every baked form gives the same answer", () => {
  const forms = [["a.sunder"], ["a.glb"], ["a.gltf", "--colliders", "omi"], ["b.glb", "--colliders", "none"]];
  const results = forms.map(([name, ...options]) =>
    report("stress", bake(name, "--chunks", 300, "--anchor", "left,right", ...options)),
  );
  assertEquilibrium(results[0]);
  for (const result of results) assert.deepEqual(result.bonds, results[0].bonds);
});

test("what cannot be solved is refused with its cause", () => {
  refused(1, /loose\.glb.*no anchors.*--anchor/, "stress", bake("loose.glb"));
  refused(1, /beam\.obj.*not baked.*sunder fracture/, "stress", beam);
  refused(2, /--safety-factor/, "stress", beam, "--safety-factor", "0.5");
  const json = JSON.parse(readFileSync(bake("c.gltf", "--anchor", "left"), "utf8"));
  json.extensions.SUNDER_breakable.bonds.count += 1;
  refused(1, /bonds is shorter/, "stress", write("lying.gltf", json));
  json.extensions.SUNDER_breakable.version = 99;
  refused(1, /version 99/, "stress", write("newer.gltf", json));
});
