// Slices, rough faces, hierarchies and stencils from the command line.
import assert from "node:assert/strict";
import test from "node:test";
import { close, fracture, refused, report, run, temporary, write } from "./support.js";

// 4 by 3 by 0.3 m, from x = -2.
const WALL = "tests/cli/wall.obj";
const out = ["-o", temporary("out.glb")];
const areas = ({ chunks }) => chunks.map(({ volume }) => volume / 0.3).sort((a, b) => a - b);

function assertAreas(result, expected, fraction) {
  assert.equal(result.chunks.length, expected.length);
  areas(result).forEach((area, i) => close(area, expected[i], fraction, `area ${i}`));
}

/** A Targa file whose pixels are `paint(x, y)`, a grey from 0 to 255. */
function picture(name, width, height, paint) {
  const header = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, width, 0, height, 0, 8, 32];
  const pixels = Array.from({ length: width * height }, (_, i) => paint(i % width, Math.floor(i / width)));
  return write(name, new Uint8Array([...header, ...pixels]));
}

test("a slice gives two closed halves, and says when it misses", async () => {
  assertAreas(await fracture(WALL, "--slice", "-1,0,0,-2,0,0"), [3, 9], 1e-6);
  const missed = run("fracture", WALL, "--slice", "0,5,0,0,1,0", ...out);
  assert.equal(missed.status, 0);
  assert.match(missed.stderr, /misses the model[^]*1 chunks/);
  refused(2, /normal.*is zero/, "fracture", WALL, "--slice", "0,1,0,0,0,0", ...out);
  refused(2, /once/, "fracture", WALL, "--slice", "0,1,0,0,1,0", "--slice", "0,1,0,1,0,0", ...out);
  refused(2, /not both/, "fracture", WALL, "--slice", "0,1,0,0,1,0", "--chunks", 4, ...out);
});

test("rough chunks are closed and keep the volume and the outer surface", async () => {
  const result = await fracture(WALL, "--chunks", 8, "--pattern", "impact", "--roughness", 1);
  close(result.volume, 3.6, 1e-6, "the volume");
  close(result.outerArea, 28.2, 1e-6, "the area");
  refused(2, /at most 1/, "fracture", WALL, "--roughness", 2, ...out);
});

test("a file with a hierarchy shows its top level once", async () => {
  const result = await fracture(WALL, "--chunks", 4, "--depth", 2, "--children-per-chunk", 3);
  assert.deepEqual([result.report.chunks, result.report.leaves], [4, 12]);
  close(report("info", result.path).volume, 3.6, 1e-5, "the volume");
});

test("sites are dense where a density map is bright", async () => {
  const map = picture("map.tga", 2, 2, (x, y) => (x === 0 && y === 0 ? 255 : 0));
  const { chunks } = await fracture(WALL, "--chunks", 40, "--density-map", map);
  // The outermost cells reach into the dark.
  assert.ok(chunks.filter(({ centre: [x, y] }) => x < 0 && y > 1.5).length >= 25);
});

test("a stencil is a picture's colours, the cells between its lines, or outlines", async () => {
  const colors = picture("colors.tga", 4, 3, (x, y) => (x === 0 ? 0 : y === 0 ? 120 : 255));
  assertAreas(await fracture(WALL, "--stencil", colors), [3, 3, 6], 1e-4);
  const blurred = (gap) => Math.min(255, Math.max(0, 150 * (gap - 1)));
  const lines = picture("lines.tga", 160, 120, (x, y) => blurred(Math.min(Math.abs(x - 39.5), Math.abs(y - 39.5))));
  assertAreas(await fracture(WALL, "--stencil", lines), [1, 2, 3, 6], 0.02);
  write("outlines.txt", "# A door and a gable.\r\n1,0 2,0 2,2 1,2\r\n\r\n3 1  4 1  3 2\r\n");
  assertAreas(await fracture(WALL, "--config", write("c.json", { stencil: "outlines.txt" })), [0.5, 2, 9.5], 1e-4);

  refused(
    1,
    /odd.txt: line 2: it has 5 numbers/,
    "fracture",
    WALL,
    "--stencil",
    write("odd.txt", "\n0 0 1 0 1"),
    ...out,
  );
  const commas = write("commas.csv", "0,5;0,5;1,5;0,5;1,5;2,5");
  refused(1, /commas may be decimal/, "fracture", WALL, "--stencil", commas, ...out);
  const blank = picture("blank.tga", 4, 4, () => 255);
  refused(1, /blank.tga: it has 1 regions/, "fracture", WALL, "--stencil", blank, ...out);
});
