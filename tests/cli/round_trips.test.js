// Whatever the tool writes, it reads.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { PNG } from "pngjs";
import { chain } from "./skinned_models.js";
import { addAccessor, close, cubes, CUBE, report, temporary, write } from "./support.js";

test("every kind of output is read whole by the verbs that take a model", () => {
  const prop = write("prop.gltf", cubes({ name: "Crate_LOD0" }, { name: "Crate_LOD1" }));
  const figure = write("figure.gltf", chain(["hips", "head"], [{ name: "body", on: 0 }]));
  const outputs = {
    "converted.gltf": ["convert", prop],
    "khr.glb": ["fracture", prop, "--chunks", 3],
    "omi.gltf": ["fracture", prop, "--chunks", 3, "--colliders", "omi"],
    "bake.sunder": ["fracture", prop, "--chunks", 3],
    "recording.glb": ["simulate", temporary("khr.glb"), "--seconds", 0.1],
    "halves.glb": ["damage", prop, "--slice", "0.5,0.5,0.5,1,0,0"],
    "part.glb": ["merge", figure, "--physics"],
    "part.sunder": ["merge", figure, "--physics"],
    "character.glb": ["rig", figure],
    "character.sunder": ["rig", figure],
  };
  for (const [name, words] of Object.entries(outputs)) {
    report(...words, "-o", temporary(name));
    close(report("info", temporary(name)).volume, 1, 1e-4, name);
    for (const [verb, ...options] of [
      ["convert"],
      ["fracture", "--chunks", 2],
      ...(name === "bake.sunder" ? [] : [["merge"]]),
    ]) {
      report(verb, temporary(name), ...options, "-o", temporary("again.glb"));
      close(report("info", temporary("again.glb")).volume, 1, 1e-4, `${verb} of ${name}`);
    }
  }
});

test("a source material called interior is not read back as cut faces", () => {
  const redPixels = (name) => {
    const gltf = { ...cubes({}), materials: [{ name, pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] } }] };
    gltf.meshes[0].primitives[0].material = 0;
    report("fracture", write("cabin.gltf", gltf), "--chunks", 4, "-o", temporary("cabin.glb"));
    report("render", temporary("cabin.glb"), "--explode", 1, "--size", "160,160", "-o", temporary("cabin.png"));
    const { data } = PNG.sync.read(readFileSync(temporary("cabin.png")));
    return data.filter((red, i) => i % 4 === 0 && red > 2 * data[i + 1]).length;
  };
  close(redPixels("interior"), redPixels("exterior"), 0.05);
});

test("a merged part reads back when hundreds of morph targets leave most of it still", () => {
  const [vertices, targets] = [60000, 1500];
  const positions = Array.from({ length: vertices }, (_, i) => [(i / 3) | 0, +(i % 3 === 1), +(i % 3 === 2)]).flat();
  const gltf = chain(
    ["hips", "head"],
    [
      { name: "face", on: 1, material: "face" },
      { name: "body", on: 0, positions, indices: Array.from({ length: vertices }, (_, i) => i) },
    ],
  );
  const POSITION = addAccessor(gltf, new Float32Array(CUBE.positions), "VEC3");
  gltf.meshes[0].primitives[0].targets = Array(targets).fill({ POSITION });
  report("merge", write("actor.gltf", gltf), "-o", temporary("once.glb"));
  report("merge", temporary("once.glb"), "-o", temporary("twice.glb"));
  assert.ok(readFileSync(temporary("once.glb")).equals(readFileSync(temporary("twice.glb"))));
});
