// `./dev survey`, on folders of models that are made here.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { compareWith } from "../../build/survey/pictures.js";
import { cubes, io, report, temporary, write } from "./support.js";

const survey = (folder) =>
  spawnSync(process.execPath, ["build/survey/main.js", temporary(folder), temporary("pictures")], { encoding: "utf8" });

test("a folder of sound models passes", () => {
  write("good/kit/cube.gltf", cubes({ name: "Cube" }, { name: "UCX_Cube", scale: [2, 2, 2] }));
  write("good/notes.txt", "Not a model.");
  const { status, stdout } = survey("good");
  assert.equal(stdout, "props: 1 checked, 0 failed\n");
  assert.equal(status, 0);
  assert.ok(!readdirSync(temporary("")).includes("pictures"));
});

test("a failure gets a line, is counted, and fails the survey", () => {
  write("bad/cut_off.gltf", "{");
  const { status, stdout } = survey("bad");
  assert.match(stdout, /^cut_off\.gltf: convert: .+\nunread: 1 checked, 1 failed\n {2}convert: 1\n$/);
  assert.equal(status, 1);
  assert.equal(survey("missing").status, 2);
});

test("pictures differ by the share of the model that changed", async () => {
  const pair = async (color) => {
    const model = cubes({}, { translation: [0, 3, 0] });
    model.materials = [{ pbrMetallicRoughness: { baseColorFactor: color } }];
    model.meshes[1].primitives[0].material = 0;
    report("convert", write("pair.gltf", model), "-o", temporary("pair.glb"));
    return io.read(temporary("pair.glb"));
  };
  const compare = await compareWith(await pair([1, 0, 0, 1]));
  assert.equal((await compare(await pair([1, 0, 0, 1]))).mismatch, 0);
  const { mismatch } = await compare(await pair([0, 1, 0, 1]));
  assert.ok(Math.abs(mismatch - 0.5) < 0.06, `${mismatch} of two like cubes`);
});
