// Runs the manual's command lines and JSON samples as they are written, on stand-ins for the models that they name.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { chain } from "../cli/skinned_models.js";
import { fbxWithModels, OBJ } from "../cli/samples.js";
import { CUBE, cubes, RED_PIXEL, report, runAfter, temporary, validate, write } from "../cli/support.js";
import { openWindow } from "../cli/window.js";

const blocks = (page, language) =>
  [...readFileSync(page, "utf8").matchAll(new RegExp("```" + language + "\n(.*?)```", "gs"))].map((found) => found[1]);
const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((name) => /\.md$/.test(name));
const jsonSamples = Object.fromEntries(pages.flatMap((page) => blocks(page, "jsonc?").map((text) => [page, text])));

function model(name, gltf) {
  if (name.endsWith(".gltf")) write(name, gltf);
  else report("convert", write("source.gltf", gltf), "-o", temporary(name));
}

/** A metre of a square tube for each mesh, around the bone that it is on. */
function figure(bones, meshes, clip = "Walk") {
  const around = (on) => CUBE.positions.map((value, i) => (i % 3 === 1 ? value + on : 0.25 * value - 0.125));
  const gltf = chain(
    bones,
    meshes.map(([name, on]) => ({ name, on, positions: around(on) })),
  );
  gltf.animations[0].name = clip;
  return gltf;
}

function writeStandIns() {
  const numbered = (...names) => names.map((name, i) => [name, i]);
  const bones = ["Hips", "Torso", "Head", "LowerArm.L"];
  for (const name of ["wall", "slab", "statue", "roof", "ball"])
    model(`${name}.glb`, cubes(name === "ball" ? { scale: [0.3, 0.3, 0.3] } : { scale: [2, 2, 0.25] }));
  for (const name of ["zombie", "walker"]) model(`${name}.glb`, figure(bones, numbered("a", "b", "c", "d")));
  model("knight.glb", figure(bones, numbered("a", "b", "Knight_Cape")));
  model("formal.gltf", figure(bones, numbered("Formal_Feet", "Formal_Legs", "Formal_Body")));
  model("witch.gltf", figure(bones, [["Witch_Head", 3]]));
  write("pane.obj", OBJ);
  const mapping = 'MappingInformationType: "AllSame"\nReferenceInformationType: "IndexToDirect"\n';
  const layer = 'Layer: 0 {\nLayerElement: {\nType: "LayerElementMaterial"\nTypedIndex: 0\n}\n}\n';
  const house = fbxWithModels(2, ["10,0", "11,0", "1,10", "1,11", "3,2"])
    .replace("Model::m0", "Model::Hinge")
    .replace("Model::m1", "Model::Lock")
    .replace("PolygonVertexIndex", `LayerElementMaterial: 0 {\n${mapping}Materials: *1 {\na: 0\n}\n}\n${layer}$&`)
    .replace("Model: 2,", 'Material: 3, "Material::Window", "" {\nVersion: 102\n}\n$&');
  write("house.fbx", house);
  write("granite.png", RED_PIXEL);
  write("house.json", jsonSamples["docs/config.md"]);
  write("street.json", jsonSamples["docs/scenes.md"]);
  execFileSync(process.execPath, ["build/examples/gallery/models.js", temporary("gallery")]);
  cpSync("examples/gallery", temporary("gallery"), { recursive: true });
  cpSync("examples/robot", temporary("examples/robot"), { recursive: true });
}
writeStandIns();

for (const page of pages)
  for (const line of blocks(page, "sh").join("").split("\n")) {
    const command = /^(?:sunder|\.\/dev run) (.*?)( +#.*)?$/.exec(line)?.[1];
    if (!command) continue;
    const words = command.split(" ").map((word) => word.replaceAll('"', ""));
    test(`${page}: ${command}`, async (context) => {
      if (words[0] === "view") return assert.ok(await openWindow(context, temporary(words[1])));
      // A demo is cut short here.
      if (words[0] === "demo") words.push("--headless", "--size", "64,36", "--until", "0.2", "-o", "demo");
      const folder = page === "docs/gallery.md" ? "gallery/" : "";
      if (folder && words[0] === "render") words.push("--size", "72,48");
      const result = runAfter(`cd "${temporary(folder)}"`, ...words);
      assert.equal(result.status, 0, result.stderr);
      const output = temporary(folder + words[words.indexOf("-o") + 1]);
      assert.ok(existsSync(output));
      if (output.endsWith(".glb")) await validate(output);
    });
  }

test("the character config gives the levels and limbs that it lists", () => {
  const bones = ["hips", "chest", "head", "forearm.l"];
  const meshes = Object.entries({ leader: 1, head_0: 2, head_1: 2, arm_cut: 3 });
  model("hero.glb", figure(bones, [["leader", 0], ["leader", 3], ...meshes], "die"));
  model("gore.glb", figure(bones, [["skull", 2]]));
  const config = write("hero.json", jsonSamples["docs/characters.md"]);
  const rig = report("rig", temporary("hero.glb"), "--config", config, "-o", temporary("hero.sunder"));
  assert.deepEqual(
    rig.bones.map(({ bone, levels, limbs }) => [bone, levels, limbs]),
    [
      ["chest", 5, 0],
      ["head", 3, 0],
      ["forearm.l", 1, 1],
    ],
  );
});

test("every JSON sample is used above", () =>
  assert.deepEqual(Object.keys(jsonSamples), ["docs/characters.md", "docs/config.md", "docs/scenes.md"]));
