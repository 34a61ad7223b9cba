// The insides of exported chunks, and the cracks of recordings.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import test from "node:test";
import { PNG } from "pngjs";
import {
  addAccessor,
  cubes,
  fracture,
  io,
  jsonOf,
  RED_PIXEL,
  refused,
  report,
  temporary,
  validate,
  write,
} from "./support.js";

const OAK = [0.07, 0.04, 0.02, 1];
const PINE = [0.7, 0.5, 0.25, 1];

/** Unit cubes 2 m apart, each with a material of one of these colours. */
function model(colors, more = []) {
  const gltf = cubes(...colors.map((_, i) => ({ translation: [2 * i, 0, 0] })));
  gltf.materials = [
    ...colors.map((baseColorFactor) => ({ pbrMetallicRoughness: { baseColorFactor, metallicFactor: 0 } })),
    ...more,
  ];
  gltf.meshes.forEach((mesh, i) => (mesh.primitives[0].material = i));
  return write("model.gltf", gltf);
}

/** A WebP of one pixel, in which each of the five prefix codes has a single symbol. */
function losslessWebp(red, green, blue) {
  const codes = [green, red, blue, 255, 0].flatMap((symbol) => [
    [0b101, 3],
    [symbol, 8],
  ]);
  const fields = [[0x2f, 8], [0, 35], ...codes];
  const bits = fields.reduceRight((rest, [value, width]) => (rest << BigInt(width)) | BigInt(value), 0n);
  const data = Array.from({ length: 16 }, (_, i) => Number((bits >> BigInt(8 * i)) & 255n));
  return Buffer.concat([Buffer.from("RIFF\x1c\0\0\0WEBPVP8L\x10\0\0\0"), Buffer.from(data)]);
}

const interiorOf = (path) => jsonOf(path).materials.find(({ name }) => name === "interior");

/** For each node with cut faces: its place along X, and the red of their factor times their vertex colour. */
async function redsOf(path) {
  return (await io.read(path))
    .getRoot()
    .listNodes()
    .flatMap((node) =>
      (node.getMesh()?.listPrimitives() ?? [])
        .filter((primitive) => primitive.getMaterial()?.getName() === "interior")
        .map((primitive) => [
          node.getTranslation()[0],
          primitive.getMaterial().getBaseColorFactor()[0] *
            (primitive.getAttribute("COLOR_0")?.getElement(0, [])[0] ?? 1),
        ]),
    );
}

test("each preset's inside has a colour and a normal texture, which add little to a bake", async () => {
  for (const material of ["concrete", "brick", "stone", "wood", "glass", "ice", "plaster"]) {
    const words = [model([PINE]), "--chunks", 2, "--material", material];
    const { path } = await fracture(...words);
    const { pbrMetallicRoughness: look, normalTexture } = interiorOf(path);
    assert.ok(look.baseColorTexture && normalTexture, material);
    assert.equal(look.roughnessFactor < 0.3, ["glass", "ice"].includes(material));
    report("fracture", ...words, "--interior-kind", "plain", "-o", temporary("plain.glb"));
    assert.equal(jsonOf(temporary("plain.glb")).images, undefined);
    assert.ok(statSync(path).size - statSync(temporary("plain.glb")).size < 100000);
  }
});

test("oak and pine of one wood differ inside, in a bake and in its recording", async () => {
  const { path } = await fracture(model([OAK, PINE]), "--material", "wood", "--chunks", 8);
  report("simulate", path, "--seconds", 0.1, "-o", temporary("recording.glb"));
  await validate(temporary("recording.glb"));
  for (const file of [path, temporary("recording.glb")]) {
    const reds = await redsOf(file);
    assert.ok(reds.length >= 4);
    for (const [x, red] of reds) assert.ok(x < 1.5 ? red > OAK[0] && red < 0.2 : red > 0.6, `${red} at ${x}`);
  }
  const given = await fracture(model([OAK, PINE]), "--material", "wood", "--chunks", 8, "--interior-color", "0.5,0,0");
  assert.ok((await redsOf(given.path)).every(([, red]) => red === 0.5));
});

test("a surface's texture tints the inside, as a PNG and as a WebP", () => {
  const png = PNG.sync.write(Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.from([70, 48, 30, 255]) }));
  for (const [type, bytes] of Object.entries({ png, webp: losslessWebp(70, 48, 30) })) {
    const gltf = cubes({});
    Object.assign(gltf.meshes[0].primitives[0], { material: 0 }).attributes.TEXCOORD_0 = addAccessor(
      gltf,
      new Float32Array(16),
      "VEC2",
    );
    gltf.materials = [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }];
    gltf.images = [{ uri: `data:image/${type};base64,${bytes.toString("base64")}` }];
    gltf.textures = [type === "png" ? { source: 0 } : { extensions: { EXT_texture_webp: { source: 0 } } }];
    report("fracture", write("oak.gltf", gltf), "--material", "wood", "--chunks", 2, "-o", temporary("oak.glb"));
    assert.ok(interiorOf(temporary("oak.glb")).pbrMetallicRoughness.baseColorFactor[0] < 0.2, type);
  }
});

test("an inside takes all of glTF's textures and factors", async () => {
  const image = write("red.tga", RED_PIXEL);
  const textures = ["", "normal_", "metallic_roughness_", "occlusion_", "emissive_"].map((slot) => [
    `interior_${slot}texture`,
    image,
  ]);
  const factors = { interior_roughness: 0.25, interior_normal_scale: 2, interior_occlusion_strength: 0.5 };
  const config = write("look.json", { chunks: 2, ...Object.fromEntries(textures), ...factors });
  assert.deepEqual(interiorOf((await fracture(model([PINE]), "--config", config)).path), {
    name: "interior",
    pbrMetallicRoughness: {
      baseColorFactor: [1, 1, 1, 1],
      metallicFactor: 1,
      roughnessFactor: 0.25,
      baseColorTexture: { index: 0 },
      metallicRoughnessTexture: { index: 1 },
    },
    normalTexture: { index: 2, scale: 2 },
    occlusionTexture: { index: 3, strength: 0.5 },
    emissiveTexture: { index: 4 },
    emissiveFactor: [1, 1, 1],
  });
});

test("an inside may be one of the model's materials, also where it is drawn without a bake", async () => {
  const lava = { name: "lava", pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 1] }, emissiveFactor: [0, 1, 0] };
  const source = model([OAK], [lava]);
  const { path } = await fracture(source, "--chunks", 6, "--interior-material", "lava");
  assert.deepEqual(interiorOf(path), { ...lava, name: "interior" });
  refused(
    1,
    /no material "lave".*"lava"/,
    "fracture",
    source,
    "--interior-material",
    "lave",
    "-o",
    temporary("out.glb"),
  );
  const scene = write("scene.json", {
    models: { block: { file: "model.gltf", chunks: 6, interior_material: "lava" } },
    placements: [{ model: "block" }],
  });
  for (const file of [path, scene]) {
    report("render", file, "--explode", 1, "--size", "96,96", "-o", temporary("out.png"));
    const { data } = PNG.sync.read(readFileSync(temporary("out.png")));
    assert.ok(data.filter((green, i) => i % 4 === 1 && green > 1.3 * data[i - 1] && green > 180).length > 50, file);
  }
});

test("a recording shows cracks on what still stands, from the hit on", async () => {
  const path = temporary("cracked.glb");
  write("wall.obj", readFileSync("tests/cli/wall.obj"));
  const scene = write("shot.json", {
    seconds: 0.5,
    models: { wall: { file: "wall.obj", chunks: 60, anchor: "bottom" } },
    placements: [{ model: "wall" }],
    actions: [{ time: 0.1, shoot: [0, 1.5, 2], velocity: [0, 0, -40], radius: 0.15 }],
  });
  report("simulate", scene, "-o", path);
  await validate(path);
  const root = (await io.read(path)).getRoot();
  const cracks = root.listNodes().filter((node) => node.getName() === "cracks");
  assert.ok(cracks.length > 3);
  const channels = root.listAnimations()[0].listChannels();
  for (const node of cracks) {
    assert.match(node.getParentNode().getName(), /^(chunk|shard)_/);
    assert.equal(node.getScale()[0], 0);
    assert.ok(
      channels
        .find((channel) => channel.getTargetNode() === node)
        .getSampler()
        .getOutput()
        .getArray()
        .includes(1),
    );
  }
});
