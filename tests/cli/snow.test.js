// sunder snow, and snow in scene files.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { PNG } from "pngjs";
import { CORPUS, characters, models, skipIfQuick } from "./corpus.js";
import { chain } from "./skinned_models.js";
import {
  addAccessor,
  CUBE,
  cubes,
  close,
  io,
  transformPoint,
  refused,
  report,
  sum,
  temporary,
  trianglesOf,
  validate,
  write,
} from "./support.js";
import { open, posedTriangles } from "./three.js";

function sphere(name, radius, around = 64) {
  const lines = [];
  for (let row = 0; row <= around / 2; row++)
    for (let column = 0; column < around; column++) {
      const [down, azimuth] = [row, column].map((step) => (2 * Math.PI * step) / around);
      lines.push(
        `v ${[Math.sin(down) * Math.cos(azimuth), Math.cos(down), Math.sin(down) * Math.sin(azimuth)].map((v) => v * radius).join(" ")}`,
      );
      const [here, next] = [column, (column + 1) % around].map((k) => 1 + row * around + k);
      if (row) lines.push(`f ${here - around} ${next - around} ${next} ${here}`);
    }
  return write(name, lines.sort((a, b) => (a[0] < b[0]) - (a[0] > b[0])).join("\n"));
}

const ball = sphere("ball.obj", 0.25);

/** Each texel's centre and height. */
function heightField(...words) {
  const { columns, rows, texel } = report("snow", ...words, "-o", temporary("field.r32"));
  const file = readFileSync(temporary("field.r32"));
  assert.equal(file.length, 4 * columns * rows);
  return Array.from({ length: columns * rows }, (_, i) => ({
    x: ((i % columns) + 0.5 - columns / 2) * texel,
    z: (Math.floor(i / columns) + 0.5 - rows / 2) * texel,
    y: file.readFloatLE(4 * i),
  }));
}

async function vertices(path) {
  await validate(path);
  const nodes = (await io.read(path)).getRoot().listNodes();
  const node = nodes.find((each) => each.getName().startsWith("surface"));
  return trianglesOf(node.getMesh().listPrimitives()[0])
    .flat()
    .map((point) => transformPoint(node.getWorldMatrix(), point));
}

const TRENCH = [
  "--size",
  2.01,
  "--texel",
  0.01,
  "--depth",
  0.2,
  "--press",
  ball,
  "--path",
  "-0.5,0.33,0.3;0.4,0.33,0.3;0.4,0.33,-0.2",
];

function trench(x, z) {
  const across = Math.min(
    Math.hypot(x - Math.min(Math.max(x, -0.5), 0.4), z - 0.3),
    Math.hypot(x - 0.4, z - Math.min(Math.max(z, -0.2), 0.3)),
  );
  return across < 0.25 ? Math.min(0.33 - Math.sqrt(0.0625 - across ** 2), 0.2) : 0.2;
}

test("a mesh ball leaves the analytic trench round a corner, in 1 step or 240", async () => {
  for (const steps of [1, 240])
    for (const { x, y, z } of heightField(...TRENCH, "--preset", "none", "--steps", steps))
      assert.ok(Math.abs(y - trench(x, z)) < 0.003);
  report("snow", ...TRENCH, "--preset", "none", "-o", temporary("trench.glb"));
  for (const [x, y, z] of await vertices(temporary("trench.glb"))) assert.ok(Math.abs(y - trench(x, z)) < 0.003);
});

test("sand's rims hold what was dug", () => {
  const texels = heightField(...TRENCH, "--size", 3, "--preset", "sand", "--steps", 10);
  close(
    sum(texels, ({ y }) => Math.max(y - 0.2, 0)),
    sum(texels, ({ y }) => Math.max(0.2 - y, 0)),
    0.01,
  );
});

const plank = write("plank.gltf", cubes({ scale: [0.6, 0.3, 0.1], translation: [-0.3, 0, -0.05] }));
const dugAt = (texels, keep) => texels.filter((texel) => texel.y < 0.1 && keep(texel)).length * 0.01;

test("what is pressed along a path turns with it", () => {
  const path = "-1,0.05,-1;1,0.05,-1;1,0.05,1";
  const texels = heightField("--size", 4.01, "--press", plank, "--path", path, "--preset", "none");
  const widths = [({ x }) => Math.abs(x) < 1e-6, ({ z }) => Math.abs(z) < 1e-6].map((keep) => dugAt(texels, keep));
  for (const width of widths) assert.ok(Math.abs(width - 0.1) < 0.015, `${widths}`);
});

test("where a clip loops, its jump is not swept", () => {
  // Its second bone carries a block round half of a circle, and jumps back across the middle.
  const positions = CUBE.positions.map((value, i) => 0.2 * value + [0.9, 0.05, -0.1][i % 3]);
  const gltf = chain(["root", "arm"], [{ name: "block", on: 1, positions }]);
  const turns = [0, 1, 2].flatMap((i) => [0, Math.sin((i * Math.PI) / 4), 0, Math.cos((i * Math.PI) / 4)]);
  gltf.animations[0].samplers[0] = {
    input: addAccessor(gltf, new Float32Array([0, 0.5, 1]), "SCALAR"),
    output: addAccessor(gltf, new Float32Array(turns), "VEC4"),
  };
  const words = ["--press", write("arm.gltf", gltf), "--clip", "bend", "--seconds", 2.5, "--path", "0,0,0"];
  const texels = heightField(...words, "--preset", "none");
  assert.equal(
    dugAt(texels, ({ x, z }) => Math.hypot(x, z) < 0.8),
    0,
  );
  assert.ok(dugAt(texels, ({ x, z }) => x < -0.9 && Math.abs(z) < 0.1) > 0);
});

for (const travel of [0, 1])
  test(`a walk ${travel ? "with root motion" : "in place"} keeps its own pace along a path`, () => {
    // Its foot stands for 70% of a stride of 1 m, and is carried over the snow for the rest.
    const block = (size, y) => CUBE.positions.map((value, i) => size * (value - 0.5) + [0, y, 0][i % 3]);
    const gltf = chain(
      ["root", "foot"],
      [
        { name: "trunk", on: 0, positions: block(0.4, 1.6) },
        { name: "foot", on: 1, positions: block(0.1, 0.05) },
      ],
    );
    const slide = (times, points) => ({
      input: addAccessor(gltf, new Float32Array(times), "SCALAR"),
      output: addAccessor(gltf, new Float32Array(points), "VEC3"),
    });
    gltf.animations[0].samplers = [
      slide([0, 1], [0, 0, 0, 0, 0, travel]),
      slide([0, 0.7, 0.75, 0.95, 1], [0, 1, 0.35, 0, 1, -0.35, 0, 1.3, -0.4, 0, 1.3, 0.4, 0, 1, 0.35]),
    ];
    gltf.animations[0].channels = [0, 1].map((node) => ({ sampler: node, target: { node, path: "translation" } }));
    const words = ["--press", write("hop.gltf", gltf), "--clip", "bend", "--scale", 0.8, "--path", "0,0,-1.6;0,0,1.6"];
    const row = heightField("--size", 4.01, "--preset", "none", ...words).filter(({ x }) => Math.abs(x) < 1e-6);
    const starts = row.filter(({ y }, i) => y < 0.01 && row[i - 1].y >= 0.01).map(({ z }) => z);
    assert.equal(starts.length, 5);
    starts.forEach((z, i) => assert.ok(Math.abs(z - 0.8 * (i - 2 + 0.35 - 0.05)) < 0.03, `${starts}`));
  });

test("a PNG holds the same heights in 16 bits", () => {
  const texels = heightField(...TRENCH);
  const { range, columns } = report("snow", ...TRENCH, "-o", temporary("field.png"));
  const image = PNG.sync.read(readFileSync(temporary("field.png")), { skipRescale: true });
  assert.deepEqual([image.width, image.depth, image.colorType], [columns, 16, 0]);
  texels.forEach(({ y }, i) => assert.ok(Math.abs((image.data[4 * i] / 65535) * range[1] - y) < 1e-5));
});

test("a ball dents the snow on a sphere", async () => {
  const words = ["--on", sphere("globe.obj", 1, 128), "--depth", 0.1, "--texel", 0.01, "--preset", "none"];
  report("snow", ...words, "--press", ball, "--path", "0,0,2;0,0,1.28", "-o", temporary("globe.glb"));
  for (const point of await vertices(temporary("globe.glb"))) {
    const along = (1.28 * point[2]) / Math.hypot(...point);
    const entry = along > 0 ? along - Math.sqrt(0.0625 - 1.28 ** 2 + along ** 2) : NaN;
    assert.ok(Math.abs(Math.hypot(...point) - (entry < 1.1 ? entry : 1.1)) < 0.003);
  }
});

test("wrong options are named, and the old file stays", () => {
  const out = write("kept.r32", "old");
  refused(2, /--texel is 0/, "snow", "--texel", 0, "-o", out);
  refused(2, /--path.*nan/, "snow", "--press", ball, "--path", "0,nan,0", "-o", out);
  refused(2, /the limit is 16384/, "snow", "--size", 1000, "--texel", 0.01, "-o", out);
  refused(2, /snow, sand, mud and none/, "snow", "--preset", "ash", "-o", out);
  refused(
    1,
    /ball.obj.*the limit is 2048/,
    "snow",
    "--size",
    40,
    "--texel",
    0.01,
    "--press",
    ball,
    "--scale",
    50,
    "--path",
    "0,0,0",
    "-o",
    out,
  );
  assert.equal(readFileSync(out, "utf8"), "old");
});

test("a ball that is shot into a scene's hills marks their snow", async () => {
  const surfaces = [
    {
      depth: 0.15,
      heights: [
        [1, 1],
        [1, 1],
      ],
      spacing: 8,
      position: [0, 0, 0],
    },
    { file: "ball.obj", position: [3, 2, 3], max_slope: 60 },
  ];
  const actions = [{ shoot: [-2, 1.5, 0], velocity: [3, 0, 0], radius: 0.2 }];
  const scene = write("hills.json", JSON.stringify({ surfaces, actions, snowfall: 0.001, seconds: 3 }));
  report("simulate", scene, "-o", temporary("hills.glb"));
  const heights = (await vertices(temporary("hills.glb"))).filter(([x]) => Math.abs(x) < 3).map(([, y]) => y);
  close(
    heights.reduce((a, b) => Math.min(a, b)),
    1,
    0.01,
  );
  refused(
    1,
    /surfaces: item 1: .*"depth"/,
    "simulate",
    write("typo.json", '{"surfaces": [{"dept": 1}]}'),
    "-o",
    temporary("no.glb"),
  );
});

const boot = join(CORPUS, "props/boot.obj");
test("a boot leaves the print of its sole", { skip: !existsSync(boot) }, async () => {
  report("convert", boot, "-o", temporary("boot.glb"));
  const triangles = posedTriangles(await open(temporary("boot.glb")));
  const low = triangles.flat().reduce((a, [, y]) => Math.min(a, y), Infinity);
  const texels = heightField(
    "--size",
    1,
    "--texel",
    0.002,
    "--depth",
    0.06,
    "--preset",
    "none",
    "--press",
    boot,
    "--path",
    `0,${0.01 - low},0`,
  );
  const under = new Map();
  for (const [a, b, c] of triangles) {
    const span = (k) => [Math.min, Math.max].map((pick) => Math.round(pick(a[k], b[k], c[k]) / 0.002 + 249.5));
    for (let [column, right] = span(0); column <= right; column++)
      for (let [row, front] = span(2); row <= front; row++) {
        const { x, z } = texels[row * 500 + column];
        const weights = [
          [b, c],
          [c, a],
          [a, b],
        ].map(([p, q]) => (p[0] - x) * (q[2] - z) - (p[2] - z) * (q[0] - x));
        const total = sum(weights, (w) => w);
        const y = (weights[0] * a[1] + weights[1] * b[1] + weights[2] * c[1]) / total + 0.01 - low;
        if (weights.every((w) => w / total >= 0))
          under.set(row * 500 + column, Math.min(under.get(row * 500 + column) ?? 0.06, y));
      }
  }
  // Only the print's walls may differ, where the library limits the slope.
  const differing = texels.filter(({ y }, i) => Math.abs(y - (under.get(i) ?? 0.06)) > 0.001);
  assert.ok(under.size > 4000 && differing.length < 0.1 * under.size, `${differing.length} of ${under.size}`);
});

for (const [i, { path, file, clip }] of characters.filter((character) => character.clip).entries())
  test(`${path} walks and leaves left and right prints`, skipIfQuick(i > 0), async () => {
    report("convert", file, "-o", temporary("walker.glb"));
    const walker = await open(temporary("walker.glb"));
    const animation = walker.animations.find(({ name }) => name === clip) ?? walker.animations[clip];
    const heights = [0, 0.25, 0.5]
      .flatMap((fraction) => posedTriangles(walker, animation, fraction * animation.duration).flat())
      .map(([, y]) => y);
    const [low, high] = [Math.min, Math.max].map((pick) => heights.reduce((a, b) => pick(a, b)));
    const scale = 1.8 / (high - low);
    const route = `0,${-low * scale},-1.5;0,${-low * scale},1.5`;
    const words = [
      "--press",
      file,
      "--clip",
      clip,
      "--scale",
      scale,
      "--seconds",
      2.5 * animation.duration,
      "--path",
      route,
    ];
    const marked = heightField("--size", 6, "--texel", 0.02, "--depth", 0.04, ...words);
    for (const side of [-1, 1]) {
      const rowsBelow = (height) =>
        new Set(marked.filter(({ x, y }) => side * x > 0.02 && y < height).map(({ z }) => Math.round(z / 0.02 - 0.5)));
      // A gait that drags its toes joins its prints at the top.
      const cuts = [0.03, 0.02].map(rowsBelow);
      const prints = Math.max(...cuts.map((rows) => [...rows].filter((row) => !rows.has(row - 1)).length));
      assert.ok(cuts[0].size > 20 && prints >= 2, `${prints} prints in ${cuts[0].size} rows`);
    }
  });

for (const { path } of models.filter((model, i) => i % 6 === 0))
  test(`snow lies on ${path}`, skipIfQuick(true), () => {
    const file = join(CORPUS, path);
    const { columns, rows } = report(
      "snow",
      "--on",
      file,
      "--press",
      ball,
      "--path",
      "-1,0.3,0;1,0.3,0",
      "--steps",
      1,
      "-o",
      temporary("on.r32"),
    );
    assert.equal(readFileSync(temporary("on.r32")).length, 4 * columns * rows);
  });
