// The materials and UVs of what is inside a character, as the tool exports them.
import assert from "node:assert/strict";
import test from "node:test";
import { areaOf, close, io, jsonOf, RED_PIXEL, refused, report, sum, temporary, validate, write } from "./support.js";

const ROBOT = "examples/robot/robot.glb:hips_0,chest_0,head_0,thigh.l_0,thigh.r_0,shin.l_0,shin.r_0";
const out = temporary("out.glb");
const SLICE = ["--slice", "0,1.3,0,0.2,1,0"];

function materialOf(path, wanted) {
  const { materials, textures, images } = jsonOf(path);
  const { pbrMetallicRoughness: pbr, normalTexture } = materials.find(({ name }) => name === wanted);
  return { ...pbr, normalTexture, imageType: images[textures[pbr.baseColorTexture.index].source].mimeType };
}

/** How often the UVs of the primitives of tissue repeat in a metre, for each that has some area. */
async function densities(path) {
  const primitives = (await io.read(path))
    .getRoot()
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives())
    .filter((primitive) => /^(interior|core)$/.test(primitive.getMaterial().getName()))
    // The robot has a "core" of its own.
    .filter((primitive) => primitive.getMaterial().getNormalTexture());
  return primitives.map((primitive) => {
    const indices = primitive.getIndices().getArray();
    const areaIn = (name) =>
      sum(
        Array.from({ length: indices.length / 3 }, (_, i) => [...indices.subarray(3 * i, 3 * i + 3)]),
        (corners) => areaOf(corners.map((corner) => primitive.getAttribute(name).getElement(corner, [0, 0, 0]))),
      );
    assert.ok(primitive.getAttribute("COLOR_0"));
    return Math.sqrt(areaIn("TEXCOORD_0") / areaIn("POSITION"));
  });
}

test("slices, levels and wounds are textured, 8 times in a metre", async () => {
  for (const words of [SLICE, ["--level", "chest=3"], ["--wound", "0,1.3,0.15,0.1"]]) {
    report("damage", ROBOT, ...words, "-o", out);
    await validate(out);
    const found = await densities(out);
    assert.ok(found.length && materialOf(out, "interior").normalTexture, words[0]);
    for (const density of found) close(density, 8, 0.15, words[0]);
  }
});

test("a machine has other materials than flesh", () => {
  const [flesh, machine] = ["flesh", "machine"].map((kind) => {
    report("damage", ROBOT, "--interior", kind, ...SLICE, "-o", out);
    return materialOf(out, "interior");
  });
  assert.ok(flesh.baseColorFactor[0] > 3 * flesh.baseColorFactor[2] && flesh.metallicFactor === 0);
  assert.ok(machine.baseColorFactor[0] <= machine.baseColorFactor[2] && machine.metallicFactor > 0);
  refused(2, /flesh or machine/, "damage", ROBOT, "--interior", "jelly", "-o", out);
});

test("a config's interior_texture goes into the bake, and from there onto the muscle", async () => {
  write("config/meat.tga", RED_PIXEL);
  const config = write("config/robot.json", { automatic: true, interior_texture: "meat.tga" });
  const baked = temporary("baked.glb");
  report("rig", ROBOT, "--config", config, "-o", baked);
  report("damage", baked, ...SLICE, "-o", out);
  await validate(out);
  const { imageType, baseColorFactor } = materialOf(out, "interior");
  // Sunder's own textures are JPEGs.
  assert.deepEqual([imageType, baseColorFactor], ["image/png", [1, 1, 1, 1]]);
  assert.equal(materialOf(out, "core").imageType, "image/jpeg");
  const { warnings } = report("damage", ROBOT, "--interior-texture", temporary("none.png"), ...SLICE, "-o", out);
  assert.match(String(warnings), /the interior texture is left out/);
});

test("a sever's tag picks an artist's limb", () => {
  const [clean, torn] = ["forearm.l=blade", "forearm.l=blast"].map((bone) => {
    report("damage", "examples/robot/robot.glb", "--config", "examples/robot/robot.json", "--sever", bone, "-o", out);
    return jsonOf(out).buffers[0].byteLength;
  });
  assert.notEqual(torn, clean);
});
