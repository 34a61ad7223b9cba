// The configs and the scene in stored/ are of the first release, and must mean the same in every later one.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { close, fracture, jsonOf, refused, report, temporary, write } from "../cli/support.js";

const stored = (name) => `tests/promises/stored/${name}`;
const out = temporary("out.glb");
const COMMANDS = {
  "fracture.json": (path) => ["fracture", stored("breakable.glb"), "--config", path],
  "character.json": (path) => ["rig", stored("part.glb"), "--config", path],
  "surface.json": (path) => ["snow", "--size", 1, "--config", path],
  "scene.json": (path) => ["simulate", path],
};
const use = (name) => report(...COMMANDS[name](stored(name)), "-o", out);

test("a fracture config", async () => {
  const { volume, path } = await fracture("tests/cli/wall.obj", "--config", stored("fracture.json"));
  close(volume, (4 * 3 * 0.3) / 8, 1e-4);
  assert.equal(jsonOf(path).extensions.SUNDER_breakable.materials[0].density, 2700);
});

test("a character config", () => {
  use("character.json");
  report("damage", out, "--level", "arm=2", "--sever", "arm", "-o", temporary("hurt.glb"));
  assert.ok(jsonOf(temporary("hurt.glb")).nodes.some(({ name }) => name === "limb_arm"));
});

test("a surface config", () => {
  use("surface.json");
  const { accessors, meshes } = jsonOf(out);
  close(accessors[meshes[0].primitives[0].attributes.POSITION].max[1], 0.125, 1e-3);
});

test("a scene", () => {
  use("scene.json");
  const names = jsonOf(out).nodes.map(({ name }) => name);
  for (const start of ["chunk_", "ball_", "character_", "limb", "surface_"])
    assert.ok(
      names.some((name) => name?.startsWith(start)),
      start,
    );
});

for (const [name, command] of Object.entries(COMMANDS))
  test(`${name} from a newer version is refused by name`, () => {
    const newer = write(name, { ...JSON.parse(readFileSync(stored(name), "utf8")), version: 99, novelty: true });
    refused(1, new RegExp(`${name}.*version`), ...command(newer), "-o", out);
  });
