// sunder damage --slice and --wound, checked with three.js and manifold-3d.
import assert from "node:assert/strict";
import test from "node:test";
import Module from "manifold-3d";
import { characters, skipIfQuick } from "./corpus.js";
import { close, jsonOf, refused, report, sum, temporary, validate, write } from "./support.js";
import { open, openLength, posedTriangles, sizeOf } from "./three.js";

const ROBOT = "examples/robot/robot.glb:hips_0,chest_0,head_0,thigh.l_0,thigh.r_0,shin.l_0,shin.r_0";
const out = temporary("out.glb");

const volumeOf = (triangles) =>
  sum(triangles, ([a, b, c]) =>
    sum([0, 1, 2], (k) => a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3])),
  ) / 6;

/** The triangles of `body`, and then of each piece. */
async function cut(...words) {
  const { pieces } = report("damage", ...words, "-o", out);
  await validate(out);
  const gltf = await open(out);
  const nodes = ["body", ...Array.from({ length: pieces }, (_, i) => `piece_${i}`)];
  return nodes.map((node) => posedTriangles(gltf, undefined, 0, (name) => name === node));
}

test("a model without a skin is sliced and wounded as manifold-3d does it", async () => {
  const wasm = await Module();
  wasm.setup();
  const [whole] = await cut("tests/cli/wall.obj");
  const wall = wasm.Manifold.hull(whole.flat());
  const { min, max } = wall.boundingBox();
  const middle = min.map((low, k) => (low + max[k]) / 2);
  const radius = max[2] - min[2];
  const ball = wasm.Manifold.sphere(radius, 256).translate([middle[0], middle[1], max[2]]);
  const halves = wall.subtract(ball).splitByPlane([0.6, 0.8, 0], 0.6 * middle[0] + 0.8 * middle[1] + 0.1);
  const point = [middle[0] + 0.06, middle[1] + 0.08, 0];
  const nodes = await cut("tests/cli/wall.obj", "--wound", [middle[0], middle[1], max[2], radius], "--slice", [
    ...point,
    3,
    4,
    0,
  ]);
  const [ours, theirs] = [nodes.map(volumeOf), halves.map((half) => half.volume())].map((all) =>
    all.sort((a, b) => a - b),
  );
  assert.equal(ours.length, 2);
  ours.forEach((volume, i) => assert.ok(Math.abs(volume - theirs[i]) < 0.02 * ball.volume()));
  assert.ok(nodes.every((node) => openLength(node, 1e-5) === 0));
});

test("a miss says so, and a zero normal or radius is refused", () => {
  const { actions, warnings, pieces } = report(
    "damage",
    ROBOT,
    "--slice",
    "0,9,0,0,1,0",
    "--wound",
    "5,0,0,0.1",
    "-o",
    out,
  );
  assert.deepEqual([pieces, ...actions.map(({ changed }) => changed)], [0, false, false]);
  assert.equal(warnings.filter((text) => /misses the skin, and changed nothing/.test(text)).length, 2);
  refused(2, /normal of --slice is zero/, "damage", ROBOT, "--slice", "0,1,0,0,0,0", "-o", out);
  refused(2, /6 numbers/, "damage", ROBOT, "--slice", "0,1,0", "-o", out);
  refused(2, /radius of --wound/, "damage", ROBOT, "--wound", "0,1,0,-1", "-o", out);
});

for (const { path, file, clip } of characters.filter(({ path }) => /Cesium|Robot|witch/.test(path)))
  test(
    `${path} is cut twice in a pose, and the part with the root stays skinned`,
    skipIfQuick(!/Cesium/.test(path)),
    async () => {
      const pose = [file, "--clip", clip, "--time", 0.37];
      const [whole] = await cut(...pose);
      const size = sizeOf(whole);
      const [low, high] = [0.68 * size, 0.85 * size];
      const [body, ...pieces] = await cut(...pose, "--slice", `0,${low},0,0,-1,0`, "--slice", `0,${high},0,0,1,0`);
      const heights = (triangles) =>
        triangles.flatMap((triangle) => (triangle.isCap ? [] : triangle.map((point) => point[1])));
      const beyond = (height, sign) => (node) => heights(node).every((y) => sign * (y - height) > -1e-4 * size);
      assert.ok(beyond(low, -1)(body) && pieces.some(beyond(high, 1)));
      assert.ok(pieces.every((piece) => beyond(high, 1)(piece) || beyond(high, -1)(piece)));
      assert.ok(jsonOf(out).nodes.find(({ name }) => name === "body").skin >= 0);
      const before = openLength(whole, 1e-5 * size);
      assert.ok(sum([body, ...pieces], (node) => openLength(node, 1e-5 * size)) <= before + 1e-3 * size);
      if (!before) close(sum([body, ...pieces], volumeOf), volumeOf(whole), 1e-4, "the volume");
    },
  );

for (const { path, file } of characters.filter(({ path }) => /mannequin/.test(path)))
  test(`${path} is capped across its waist, though its halves are weighted apart`, async () => {
    const [body] = await cut(file, "--slice", "0,1.1,0,0,1,0");
    const cap = body.filter(({ isCap }) => isCap);
    // Seen from above. A waist is 0.2 m across at least.
    const area = sum(cap, ([a, b, c]) => (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2;
    assert.ok(area > Math.PI * 0.1 ** 2);
  });

test("a scene wounds and slices a character, and its recording keeps all that is left", async () => {
  const record = async (...actions) => {
    // Skin that bends changes its volume.
    const config = write("rigid.json", { automatic: true, jointed: false });
    const characters = { bot: { file: `${process.cwd()}/${ROBOT}`, config } };
    const result = report("simulate", write("scene.json", { characters, actions, seconds: 3 }), "-o", out);
    await validate(out);
    const gltf = await open(out);
    return { ...result, end: posedTriangles(gltf, gltf.animations[0], 3, () => true) };
  };
  const ray = (x) => ({ time: 0.1, wound: "bot", from: [x, 1.3, 3], to: [x, 1.3, -3], radius: 0.05 });
  const whole = await record(ray(9));
  assert.match(String(whole.warnings), /wound at 0.1 s .*misses/);

  // The wound removes half a sphere, less the error of its facets.
  const wounded = await record(ray(0));
  close(volumeOf(whole.end) - volumeOf(wounded.end), (2 / 3) * Math.PI * 0.05 ** 3, 0.25);

  const sliced = await record(ray(0), { time: 0.2, slice: [0, 1.2, 0], normal: [1, 1, 0], speed: 2 });
  close(volumeOf(sliced.end), volumeOf(wounded.end), 1e-3);
  assert.ok(Math.max(...sliced.end.flat().map((point) => point[1])) < 1.5);
});

test("a hit leaves its wound, which is dry in what is said to be hair", async () => {
  const wall = "tests/cli/wall.obj";
  const hit = ["--hit", "0,1.5,2,0,0,-4,10"];
  const [[whole], [shot]] = [await cut(wall), await cut(wall, ...hit)];
  const isTissue = ({ material }) => material === "interior" || material === "core";
  const wound = shot.filter(isTissue).flat();
  assert.ok(volumeOf(shot) < volumeOf(whole) && wound.length > 0);
  assert.ok(wound.every(([x, y]) => Math.hypot(x, y - 1.5) < 0.15));

  const { name } = jsonOf(out).materials[0];
  const config = write("hair.json", { automatic: true, coverings: { [name]: "hair" } });
  for (const words of [
    ["--covering", `${name}=hair`],
    ["--config", config],
  ]) {
    const [dry] = await cut(wall, ...hit, ...words);
    assert.ok(volumeOf(dry) < volumeOf(whole) && !dry.some(isTissue));
  }
  refused(2, /--covering must be/, "damage", wall, "--covering", `${name}=fur`, "-o", out);
  refused(1, /no material or mesh "nothing"/, "rig", ROBOT, "--covering", "nothing=hair", "-o", out);
  refused(1, /must be "flesh"/, "rig", ROBOT, "--config", write("bad.json", { coverings: { armour: 1 } }), "-o", out);
});
