// Baked files and recordings, as Blender imports them. Its Z is up.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import test from "node:test";
import { close, report, sum, temporary, write } from "../cli/support.js";

const WALL = "tests/cli/wall.obj";
const WALL_SIZE = [4, 0.3, 3];
const ROBOT = `${process.cwd()}/examples/robot/robot.glb`;
const SCENE = {
  seconds: 1,
  surfaces: [{ size: [2, 2], texel: 0.1 }],
  characters: { robot: { file: ROBOT, clip: "walk" } },
  actions: [{ time: 0.2, sever: "robot", bone: "head" }],
};
const COMMANDS = {
  khr: ["fracture", WALL, "--chunks", 30],
  omi: ["fracture", WALL, "--chunks", 30, "--colliders", "omi", "--depth", 2],
  fall: ["simulate", WALL, "--blast", "0,1,0,9", "--seconds", 2],
  rig: ["rig", ROBOT, "--config", "examples/robot/robot.json"],
  scene: ["simulate", write("scene.json", SCENE)],
};

const pathOf = (name) => temporary(`${name}.glb`);
const reports = {};
for (const [name, words] of Object.entries(COMMANDS)) reports[name] = report(...words, "-o", pathOf(name));
// Blender takes its Python from the first one on the PATH.
const blender = spawnSync(
  "blender",
  ["-b", "--python-exit-code", "1", "-P", "tests/blender/import.py", "--", ...Object.keys(COMMANDS).map(pathOf)],
  { encoding: "utf8", env: { ...process.env, PATH: `/usr/bin:${process.env.PATH}` } },
);
assert.equal(blender.status, 0, blender.stdout + blender.stderr);

const imported = (name) => JSON.parse(readFileSync(`${pathOf(name)}.json`, "utf8"));
const top = (meshes, axis) => Math.max(...meshes.map(({ max }) => max[axis]));
const extent = (meshes, axis) => top(meshes, axis) - Math.min(...meshes.map(({ min }) => min[axis]));

function assertIsTheWall(meshes) {
  WALL_SIZE.forEach((size, axis) => close(extent(meshes, axis), size, 1e-4, `the size along axis ${axis}`));
  close(
    sum(meshes, ({ volume }) => volume),
    WALL_SIZE.reduce((a, b) => a * b),
    1e-4,
    "the volume",
  );
}

for (const name of ["khr", "omi"])
  test(`a prop baked with ${name} colliders stands whole and upright`, () => {
    const meshes = Object.values(imported(name).first);
    assert.equal(meshes.length, reports[name].chunks);
    assertIsTheWall(meshes);
    assert.ok(meshes.every(({ materials, volume }) => materials.includes("interior") && volume > 0));
  });

test("a recording starts as the wall, and ends with its chunks scattered", () => {
  const { first, last, seconds } = imported("fall");
  close(seconds, 2, 0.03, "the length");
  assertIsTheWall(Object.values(first));
  assert.ok(extent(Object.values(last), 0) > 2 * WALL_SIZE[0]);
  for (const name of Object.keys(first).filter((name) => !name.startsWith("cracks")))
    close(last[name].volume, first[name].volume, 0.01, name);
});

test("a baked character has its skin, bones and clips", () => {
  const { first, bones, actions } = imported("rig");
  assert.ok(first.body.skinned && first.body.volume > 0);
  assert.ok(bones.includes("forearm.l"));
  assert.ok(actions.some((name) => name.startsWith("walk")));
});

test("a recording of a character in snow shows the limb only once it is off", () => {
  const { first, last } = imported("scene");
  const limb = Object.keys(last).find((name) => name.startsWith("limb"));
  assert.ok(Math.abs(first[limb].volume) < 1e-9 && last[limb].volume > 1e-3);
  close(extent([last.surface_0], 0), 2, 0.01, "the snow's width");
});
