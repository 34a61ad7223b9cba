// Unbroken bakes and recordings look like their sources in a viewer that knows nothing of Sunder.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PNG } from "pngjs";
import { compareWith } from "../../build/survey/pictures.js";
import {
  addAccessor,
  binaryOf,
  close,
  cubes,
  fracture,
  io,
  jsonOf,
  report,
  temporary,
  validate,
  write,
} from "./support.js";

const GREEN = [0, 0.6, 0];

/** A cube of 1 m with a card of 1 m² beside it. With `alphas`, the card has a texture of one row. */
function cubeAndCard(material, alphas) {
  const gltf = cubes({}, { translation: [1, 0, 0.5] });
  const corners = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0];
  const POSITION = addAccessor(gltf, new Float32Array(corners), "VEC3", { min: [0, 0, 0], max: [1, 1, 0] });
  const TEXCOORD_0 = addAccessor(gltf, new Float32Array([0, 0, 1, 0, 0, 1, 1, 1]), "VEC2");
  const indices = addAccessor(gltf, new Uint8Array([0, 1, 2, 2, 1, 3]), "SCALAR");
  gltf.meshes[1].primitives = [{ attributes: { POSITION, TEXCOORD_0 }, indices, material: 0 }];
  gltf.materials = [{ pbrMetallicRoughness: { baseColorFactor: [...GREEN, 1] }, doubleSided: true, ...material }];
  if (alphas) {
    const png = new PNG({ width: alphas.length, height: 1 });
    png.data.set(alphas.flatMap((alpha) => [255, 255, 255, alpha]));
    gltf.images = [{ uri: `data:image/png;base64,${PNG.sync.write(png).toString("base64")}` }];
    gltf.textures = [{ source: 0 }];
    gltf.materials[0].pbrMetallicRoughness.baseColorTexture = { index: 0 };
  }
  return write("model.gltf", gltf);
}

/** Bakes and records a model, and asserts that both look like it. Returns the bake. */
async function bakeAlike(model, ...options) {
  const [plain, recording] = [temporary("plain.glb"), temporary("recording.glb")];
  report("convert", model, "-o", plain);
  const bake = await fracture(model, "--anchor", "bottom", "--chunks", 12, ...options);
  report("simulate", bake.path, "--seconds", 0.1, "-o", recording);
  await validate(recording);
  const compare = await compareWith(await io.read(plain));
  for (const file of [bake.path, recording]) {
    const { mismatch } = await compare(await io.read(file));
    assert.ok(mismatch < 0.005, `${mismatch} of ${file} differs`);
  }
  return bake;
}

const tinted = (alpha) => ({ alphaMode: "BLEND", pbrMetallicRoughness: { baseColorFactor: [...GREEN, alpha] } });

for (const [name, material, alphas, thickness] of [
  ["an opaque sheet", {}, undefined, 0.02],
  ["a cut-out card", { alphaMode: "MASK" }, [255, 0, 255, 0], 0.0002],
  ["a blended cut-out card", { alphaMode: "BLEND" }, [255, 0, 100, 0], 0.0002],
  ["a see-through card", tinted(0.25), undefined, 0.004],
  ["a see-through card of one side", { ...tinted(0.25), doubleSided: false }, undefined, 0.004],
  ["a masked sheet whose texture has no holes", { alphaMode: "MASK" }, [255, 200], 0.02],
  ["a blended sheet whose alpha is 1", { alphaMode: "BLEND" }, [255, 255], 0.02],
])
  test(`${name} keeps its look, and is ${thickness} m thick`, async () => {
    const bake = await bakeAlike(cubeAndCard(material, alphas), "--depth", 2);
    close(bake.report.solid_volume - 1, thickness, 1e-3, "the card's volume");
  });

test("the cuts in a see-through block show in a recording from when it breaks", async () => {
  const gltf = cubes({});
  gltf.materials = [tinted(0.25)];
  gltf.meshes[0].primitives[0].material = 0;
  const bake = await bakeAlike(write("block.gltf", gltf));
  const path = temporary("blasted.glb");
  report("simulate", bake.path, "--seconds", 0.5, "--blast", "0.5,0.5,0.5,2", "-o", path);
  await validate(path);
  const root = (await io.read(path)).getRoot();
  const cuts = root.listNodes().flatMap((node) => node.listChildren());
  assert.equal(cuts.length, bake.report.chunks);
  for (const node of cuts) {
    const channel = root
      .listAnimations()[0]
      .listChannels()
      .find((channel) => channel.getTargetNode() === node);
    assert.deepEqual(node.getScale(), [0, 0, 0]);
    assert.equal(channel.getSampler().getOutput().getArray().at(-1), 1);
    assert.equal(node.getMesh().listPrimitives()[0].getMaterial().getAlphaMode(), "OPAQUE");
  }
});

test("the stored blob of version 2, a cube with a cut-out card, has the card's invisible faces", () => {
  const path = temporary("card.glb");
  report("simulate", "tests/promises/stored/2/card.sunder", "--seconds", 0.1, "-o", path);
  const interiors = jsonOf(path).materials.filter(({ name }) => name === "interior");
  assert.deepEqual(interiors.map(({ alphaMode }) => alphaMode).sort(), ["MASK", undefined]);
});

test("a bake that holds a negative inertia still runs", async () => {
  const { path } = await fracture(write("cube.gltf", cubes({})), "--chunks", 3);
  const file = readFileSync(path);
  const table = binaryOf(path, jsonOf(path).extensions.SUNDER_breakable.chunks.bufferView);
  file.writeDoubleLE(-1, file.indexOf(table) + 24);
  report("simulate", write("negative.glb", file), "--seconds", 0.1, "-o", temporary("run.glb"));
});
