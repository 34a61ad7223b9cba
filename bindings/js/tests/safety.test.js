import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as sunder from "sunder";
import { Figure } from "sunder/three";
import { at, box, column, near, range } from "./helpers.js";

const { BondGraph, Breakable, Deformer, fracture, memoryBytes, Snow, Structure, Surface } = sunder;
const cube = box(1, 1, 1);
const failure = (code, message) => ({ name: "SunderError", code, message });

test("the core's refusals arrive with its message, and change nothing", () => {
  const before = fracture(cube).save();
  assert.throws(() => fracture(cube, { roughness: 3 }), failure("invalidArgument", /roughness/));
  assert.throws(() => fracture({ ...cube, indices: [0, 1, 99] }), failure("invalidArgument", /99/));
  assert.throws(() => fracture({ positions: [0, 0, 0, 1, 0, 0, NaN, 1, 0] }), failure("invalidArgument", /finite/));
  assert.throws(() => sunder.materialPreset("chéese"), failure("invalidArgument", /chéese/));
  assert.throws(() => Breakable.load(before.subarray(0, 200)), failure("invalidData", /./));
  assert.deepEqual(fracture(cube).save(), before);
});

test("what the core would take on trust is checked first", () => {
  const snow = new Snow();
  const cases = [
    [() => fracture(cube, { chunks: 5 }), /options has no "chunks"; it has chunkCount/],
    [() => fracture(cube, { chunkCount: -1 }), /options.chunkCount must be a whole number/],
    [() => fracture(cube, { pattern: "spiral" }), /one of uniform, clustered/],
    [() => fracture(cube, { anchors: "bottom" }), /anchors must be an array/],
    [() => fracture(cube, { impact: [0, 0, 0] }), /impact must be an object/],
    [() => fracture(cube, { impact: { x: 0, y: 0 } }), /impact.z must be a number/],
    [() => fracture(cube, { sites: [0, 0] }), /multiple of 3/],
    [() => fracture(cube, { stencil: { regions: [1], width: 64, height: 64 } }), /must have 4096/],
    [() => fracture({ ...cube, normals: [0, 1, 0] }), /meshes\[0\].normals has 3 numbers, and must have 72/],
    [() => fracture({ ...cube, transform: [1] }), /must have 16/],
    [() => fracture(undefined), /must be an object/],
    [() => fracture(cube).chunk(999), /no chunk 999/],
    [() => Breakable.load("wall.sunder"), /Uint8Array/],
    [() => new Structure(snow), /graph must be a BondGraph/],
    [() => new Surface(snow, { heights: [0], heightColumns: 9, heightRows: 9 }), /must have 81/],
    [() => new Surface(snow).read({ x: 0, y: 0, width: 1 << 16, height: 1 << 16 }), /cannot be read/],
    [() => new Deformer(snow, { meshes: [cube] }).setPositions([[0, 0, 0]]), /must have 72/],
    [() => new Figure(column()).character.setPose({ matrices: [1] }), /must have 64/],
  ];
  for (const [call, message] of cases) assert.throws(call, failure("invalidArgument", message));
});

test("a disposed object throws, as the subject and as an argument", () => {
  const [wall, snow] = [fracture(cube), new Snow()];
  const [surface, ball] = [new Surface(snow), new Deformer(snow, { shape: { kind: "sphere", radius: 1 } })];
  for (const object of [wall, wall, snow]) object.dispose();
  for (const call of [() => wall.info, () => new BondGraph(wall), () => surface.mesh(), () => ball.press({})])
    assert.throws(call, failure("disposed", /has been disposed/));
  ball.dispose();
});

test("instances outlive their assets", () => {
  const wall = fracture(cube, { anchors: ["bottom"] });
  const graph = new BondGraph(wall);
  const [structure, { mass }] = [new Structure(graph), graph.info];
  wall.dispose();
  graph.dispose();
  fracture(box(9, 2, 4), { chunkCount: 300 }); // It would take over any memory that was freed.
  structure.slice({ point: at(0, 0.5, 0), normal: at(0, 1, 0) });
  const freed = structure.update().filter(({ kind }) => kind === "islandFreed");
  near(freed[0].mass / mass, 0.5);
});

const churn = () => fracture(cube, { chunkCount: 200, maxColliders: 0 });

test("memory is used again after disposal, failure and garbage collection", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const large = { positions: new Float32Array(900000).fill(NaN) };
  const round = async () => {
    assert.throws(() => fracture(large));
    churn().dispose();
    range(4).forEach(() => void churn());
    collect();
    await setImmediate();
  };
  for (let i = 0; i < 3; i++) await round();
  const before = memoryBytes();
  for (let i = 0; i < 12; i++) await round();
  assert.equal(memoryBytes(), before);
});

test("arrays stay valid when the memory grows", () => {
  const wall = fracture(cube);
  const taken = [wall.meshes(0), wall.colliders(0), wall.save()];
  const [copy, before] = [structuredClone(taken), memoryBytes()];
  assert.throws(() => Breakable.load(new Uint8Array(2 * before)));
  assert.ok(memoryBytes() > before);
  assert.deepEqual(taken, copy);
  assert.deepEqual(wall.meshes(0), copy[0]);
});
