// sunder merge and character configs: picking by material, masks, clipping meshes, layers, and files of clips.
import assert from "node:assert/strict";
import test from "node:test";
import { chain } from "./skinned_models.js";
import { addAccessor, CUBE, jsonOf, refused, report, temporary, validate, write } from "./support.js";
import { open, posedTriangles } from "./three.js";

const BONES = ["hips", "head"];
const out = temporary("outfit.glb");
const cube = (size) => CUBE.positions.map((value) => 0.5 + size * (value - 0.5));

/** Writes one mesh, whose primitives differ only in their materials and shapes. */
function oneMesh(name, primitives) {
  const gltf = chain(
    BONES,
    primitives.map((primitive) => ({ name: "Body", on: 0, ...primitive })),
  );
  gltf.meshes = [{ primitives: gltf.meshes.flatMap((mesh) => mesh.primitives) }];
  gltf.nodes.length = BONES.length + 1;
  gltf.scenes[0].nodes.length = 2;
  return write(name, gltf);
}

const cells = [...Array(25).keys()];
const dressed = oneMesh("dressed.gltf", [
  { material: "skin" },
  { material: "coat", positions: cube(1.02) },
  {
    material: "cape",
    positions: cells.flatMap((i) => [(i % 5) / 4, Math.floor(i / 5) / 4, -2]),
    indices: cells.filter((i) => i % 5 < 4 && i < 20).flatMap((i) => [i, i + 1, i + 5, i + 1, i + 6, i + 5]),
  },
]);

function materialsOf(...words) {
  report("merge", ...words, "-o", out);
  const { meshes, materials } = jsonOf(out);
  return meshes[0].primitives.map(({ material }) => materials[material].name).join();
}

test("parts, cloth and masks are picked by material", () => {
  assert.equal(materialsOf(`${dressed}:cape,skin`), "skin,cape");
  assert.equal(materialsOf(dressed, "--mask", "coat"), "skin,cape");
  assert.equal(report("merge", dressed, "--cloth-from", "cape", "-o", out).cloth_vertices, 25);
  refused(1, /mask: no mesh "cote".*material.*"coat"/, "merge", dressed, "--mask", "cote", "-o", out);
});

test("a clipping mesh removes itself and what it encloses of the earlier parts", () => {
  assert.equal(materialsOf(dressed, "--clipping-mesh", "coat"), "cape");
  const boot = oneMesh("boot.gltf", [{ material: "leather" }, { material: "volume", positions: cube(1.01) }]);
  assert.equal(materialsOf(dressed, boot, "--clipping-mesh", "volume"), "coat,cape,leather");
});

test("layers order the materials of one mesh", () => {
  assert.equal(materialsOf(dressed, "--hide-covered"), "skin,coat,cape");
  assert.equal(materialsOf(dressed, "--hide-covered", "--layer", "skin", "--layer", "coat"), "coat,cape");
  assert.equal(materialsOf(dressed, "--hide-covered", "--layer", "coat", "--layer", "skin"), "skin,coat,cape");
});

test("a config has the same options", () => {
  for (const [settings, triangles] of [
    [{ masks: ["cape"] }, 24],
    [{ clipping_meshes: ["coat"] }, 32],
    [{ hide_covered: true, layers: ["skin", "coat"], cloth_from: ["cape"] }, 44],
  ]) {
    report("rig", dressed, "--config", write("outfit.json", settings), "-o", temporary("rigged.glb"));
    assert.equal(report("merge", temporary("rigged.glb"), "-o", out).triangles, triangles);
  }
});

test("a bone is listed twice if two of its names are", () => {
  const config = write("twice.json", { bones: [{ bone: "hips" }, { bone: "rig:hips" }] });
  refused(1, /listed twice/, "rig", dressed, "--config", config, "-o", out);
});

test("a clip from a file of its own is named after the file if it must be, and its root motion is reported", async () => {
  const gltf = chain(
    BONES.map((name) => `mixamorig:${name}`),
    [],
  );
  gltf.meshes = gltf.materials = gltf.skins = undefined;
  gltf.nodes[1].translation = [0, 2, 0];
  const [{ samplers, channels }] = gltf.animations;
  samplers.push({ ...samplers[0], output: addAccessor(gltf, new Float32Array([0, 0, 0, 0, 0, 3]), "VEC3") });
  channels.push({ sampler: 1, target: { node: 0, path: "translation" } });
  assert.deepEqual(report("merge", dressed, write("stride.gltf", gltf), "-o", out).clip_list, [
    { name: "bend", duration: 1, root_motion: null },
    { name: "stride", duration: 1, root_motion: { bone: "hips", translation: [0, 0, 1.5] } },
  ]);
  await validate(out);
  // In a scene, each repeat starts where the last one ended. The cape hangs 2 m behind the origin.
  const scene = write("stride.json", { seconds: 3, characters: { walker: { file: out, clip: "stride" } } });
  report("simulate", scene, "-o", temporary("recording.glb"));
  const recording = await open(temporary("recording.glb"));
  const depths = posedTriangles(recording, recording.animations[0], 2.5).flatMap((corners) =>
    corners.map((at) => at[2]),
  );
  assert.ok(Math.abs(Math.min(...depths) - (2.5 * 1.5 - 2)) < 0.05, `${Math.min(...depths)}`);
});

test("each figure of a file is picked by its armature, and a bone's name then means its own", async () => {
  const names = ["hips", "spine", "chest", "head"];
  const boxes = names.map((name, on) => ({
    name: `${name}_mesh`,
    on,
    positions: CUBE.positions.map((value, i) => (i % 3 === 1 ? value + on : value - 0.5)),
  }));
  const gltf = chain(names, boxes);
  const count = gltf.nodes.length;
  const shifted = (nodes) => nodes?.map((node) => node + count);
  gltf.nodes.push(
    ...gltf.nodes.map((node) => ({ ...node, children: shifted(node.children), ...(node.skin === 0 && { skin: 1 }) })),
  );
  gltf.skins.push({ ...gltf.skins[0], joints: shifted(gltf.skins[0].joints) });
  gltf.nodes.push(
    { name: "man", children: gltf.scenes[0].nodes },
    { name: "woman", children: shifted(gltf.scenes[0].nodes), translation: [5, 0, 0] },
  );
  gltf.scenes[0].nodes = [2 * count, 2 * count + 1];
  const couple = write("couple.gltf", gltf);
  refused(1, /two figures.*armature/, "rig", couple, "-o", out);
  for (const [figure, x] of [
    ["man", 0],
    ["woman", 5],
  ]) {
    assert.equal(report("damage", `${couple}:${figure}`, "--sever", "head", "-o", out).limbs, 1);
    const corners = posedTriangles(await open(out)).flat();
    assert.ok(corners.length > 0 && corners.every((corner) => Math.abs(corner[0] - x) < 0.51));
  }
});
