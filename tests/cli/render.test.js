// sunder render and demo.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { Document } from "@gltf-transform/core";
import { PNG } from "pngjs";
import { chain } from "./skinned_models.js";
import { cubes, io, refused, report, temporary, validate, write } from "./support.js";

const wall = "tests/cli/wall.obj";

/** The red, green, blue and column of each pixel. */
function pixelsOf(path) {
  const { data, width, height } = PNG.sync.read(readFileSync(path));
  return Array.from({ length: width * height }, (_, i) => [...data.subarray(4 * i, 4 * i + 3), i % width]);
}

function render(...words) {
  report("render", ...words, "--size", "320,180", "-o", temporary("out.png"));
  return pixelsOf(temporary("out.png"));
}

const isRed = ([r, g, b]) => r > 2 * g && r > 2 * b;
const difference = (a, b) =>
  a.filter((pixel, i) => Math.abs(pixel[0] - b[i][0]) + Math.abs(pixel[2] - b[i][2]) > 30).length / a.length;

test("a skin is framed, coloured and moved by its clip", async () => {
  const document = new Document();
  const buffer = document.createBuffer();
  const array = (type, values) => document.createAccessor("", buffer).setType(type).setArray(values);
  const primitive = document
    .createPrimitive()
    .setAttribute("POSITION", array("VEC3", new Float32Array([-100, 0, 0, 100, 0, 0, 0, 300, 0])))
    .setAttribute("JOINTS_0", array("VEC4", new Uint8Array(12)))
    .setAttribute("WEIGHTS_0", array("VEC4", new Float32Array([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0])))
    .setMaterial(document.createMaterial().setBaseColorFactor([0.5, 0, 0, 1]).setMetallicFactor(0));
  const joint = document.createNode();
  document
    .createScene()
    .addChild(joint)
    .addChild(
      document
        .createNode()
        .setMesh(document.createMesh().addPrimitive(primitive))
        .setSkin(document.createSkin().addJoint(joint)),
    );
  const sampler = document
    .createAnimationSampler()
    .setInput(array("SCALAR", new Float32Array([0, 2])))
    .setOutput(array("VEC3", new Float32Array([0, 0, 0, -400, 0, 0])));
  document
    .createAnimation("slide")
    .addSampler(sampler)
    .addChannel(
      document.createAnimationChannel().setSampler(sampler).setTargetNode(joint).setTargetPath("translation"),
    );
  await io.write(temporary("skin.glb"), document);

  const middleOf = (pixels) => pixels.filter(isRed).reduce((sum, pixel, _, all) => sum + pixel[3] / all.length, 0);
  assert.ok(Math.abs(middleOf(render(temporary("skin.glb"))) - 160) < 8);
  assert.ok(Math.abs(middleOf(render(temporary("skin.glb"), "--time", 1)) - 90) < 24);
  refused(1, /no clip/, "render", temporary("skin.glb"), "--clip", "walk", "-o", temporary("out.png"));
});

test("a baked model looks as its source does, until it is exploded or overlaid", () => {
  report("fracture", wall, "--anchor", "bottom", "-o", temporary("wall.glb"));
  const whole = render(temporary("wall.glb"));
  assert.ok(difference(whole, render(wall)) < 0.002);
  for (const words of [
    ["--explode", 0.5],
    ...["stress", "bonds", "colliders", "anchors"].map((name) => ["--show", name]),
  ])
    assert.ok(difference(whole, render(temporary("wall.glb"), ...words)) > 0.02, String(words));
  refused(2, /stress, bonds/, "render", wall, "--show", "strain", "-o", temporary("out.png"));
});

const RED = { pbrMetallicRoughness: { baseColorFactor: [0.5, 0, 0, 1], metallicFactor: 0 } };

/** The width in pixels of each run of columns that have red in them, and of the gaps between those. */
function redRuns(pixels) {
  const columns = [...new Set(pixels.filter(isRed).map((pixel) => pixel[3]))].sort((a, b) => a - b);
  const starts = columns.filter((column) => !columns.includes(column - 1));
  const ends = columns.filter((column) => !columns.includes(column + 1));
  return starts.map((start, i) => ({ start, width: ends[i] + 1 - start }));
}

/** The pixels that a metre takes at this distance, where half the height of the view is 0.33 of it. */
const pixelsPerMetre = (distance) => 90 / 0.33 / distance;

test("the camera stands at --eye and looks at --target", () => {
  const gltf = { ...cubes({ translation: [1000, 0, 0] }), materials: [RED] };
  gltf.meshes[0].primitives[0].material = 0;
  const model = write("red.gltf", gltf);
  report("fracture", model, "--chunks", 2, "-o", temporary("red.glb"));
  const scene = write("red.json", {
    seconds: 1,
    models: { cube: { file: "red.glb" } },
    placements: [{ model: "cube" }],
  });
  for (const [file, eye, target] of [
    [model, "1000,0.5,5", "1000,0.5,0"],
    [model, "1000,5,0.5", "1000,0,0.5"],
    [model, "1000,0.5,5", "1000,0.5,-10000"],
    [temporary("red.glb"), "1000,0.5,5", "1000,0.5,0"],
    [scene, "1000,0.5,5", "1000,0.5,0"],
  ]) {
    const [{ start, width }] = redRuns(render(file, "--eye", eye, "--target", target));
    assert.ok(Math.abs(start - 160) <= 1 && Math.abs(width - pixelsPerMetre(4)) <= 2, `${file} from ${eye}`);
  }
  refused(2, /different points/, "render", model, "--eye", "1,2,3", "--target", "1,2,3", "-o", temporary("out.png"));
  refused(2, /3 numbers/, "render", model, "--eye", "1,2", "-o", temporary("out.png"));
});

test("--explode parts a sliced character by that share of its pieces' distance", () => {
  const gltf = { ...chain(["root", "tip"], [{ name: "block", on: 0 }]), materials: [RED] };
  report("damage", write("block.gltf", gltf), "--slice", "0.5,0.5,0.5,1,0,0", "-o", temporary("halves.glb"));
  const camera = ["--eye", "0.5,1,6", "--target", "0.5,1,0"];
  assert.equal(redRuns(render(temporary("halves.glb"), ...camera)).length, 1);
  // The halves' centres are 0.5 m apart, so their outer faces end up 1.5 m apart.
  const [left, right, ...more] = redRuns(render(temporary("halves.glb"), ...camera, "--explode", 1));
  assert.deepEqual(more, []);
  assert.ok(Math.abs(right.start + right.width - left.start - 1.5 * pixelsPerMetre(5)) <= 2);
});

test("--explode leaves the largest piece where it is", () => {
  const gltf = { ...chain(["root", "tip"], [{ name: "block", on: 0 }]), materials: [RED] };
  report("damage", write("block.gltf", gltf), "--slice", "0.8,0.5,0.5,1,0,0", "-o", temporary("parts.glb"));
  // Seen from its far end, the large piece hides the small one.
  const camera = ["--eye", "-5,0.5,0.5", "--target", "0,0.5,0.5"];
  const red = (...words) => render(temporary("parts.glb"), ...camera, ...words).map(isRed);
  const [whole, exploded] = [red(), red("--explode", 1)];
  assert.ok(whole.filter(Boolean).length > 1000);
  assert.ok(whole.filter((isSet, i) => isSet !== exploded[i]).length < 100);
});

test(
  "with no display the demo writes stills and a valid recording",
  { skip: process.env.SUNDER_SANITIZED && "SUNDER_SANITIZED" },
  async () => {
    const files = ["wall", "tower", "wardrobe", "dummy", "snow", "slice"].flatMap(
      (name) => report("demo", name, "--headless", "--size", "320,180", "-o", temporary("demo")).files,
    );
    assert.equal(files.length, 24);
    for (const path of files.filter((name) => name.endsWith(".glb"))) await validate(path);
    assert.ok(difference(render(files[7], "--time", 0), render(files[7], "--time", 10)) > 0.01);
    refused(2, /lists them/, "demo", "siege2");
  },
);
