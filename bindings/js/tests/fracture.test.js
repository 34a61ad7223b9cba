import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { BondGraph, Breakable, fracture, GROUND, INTERIOR, materialPreset, Solid, Structure, UNLIMITED } from "sunder";
import * as THREE from "three";
import { at, box, meshOf, near, range, sum, volumeOf } from "./helpers.js";

const chunksOf = (breakable) => range(breakable.info.chunkCount).map((i) => breakable.chunk(i));

test("chunks are closed, and share out the model's volume and mass", () => {
  const wall = fracture({ ...box(2, 3, 0.5), renderMaterial: 4 }, { chunkCount: 30, materials: [{ density: 1000 }] });
  near(sum(chunksOf(wall).map((chunk) => chunk.mass)), 3000, 0.01);
  chunksOf(wall).forEach(({ volume }, i) => {
    near(sum(wall.meshes(i).map(volumeOf)), volume);
    near(
      sum(wall.colliders(i).map(({ vertices, indices }) => volumeOf({ positions: vertices, indices }))),
      volume,
      0.1 * volume,
    );
  });
  const looks = range(wall.info.chunkCount).flatMap((i) => wall.meshes(i).map((mesh) => mesh.renderMaterial));
  assert.deepEqual(new Set(looks), new Set([4, INTERIOR]));
});

test("two sites halve a box, with a bond of its cross-section", () => {
  const halves = new Solid(box(2, 3, 0.5)).fracture({ sites: [0, 1, 0, 0, 2, 0], anchors: ["bottom"] });
  const bonds = range(halves.info.bondCount).map((i) => halves.bond(i));
  assert.deepEqual(bonds.map(({ kind, b }) => [kind, b]).sort(), [
    ["anchor", GROUND],
    ["cut", 1],
  ]);
  for (const { area } of bonds) near(area, 1);
});

test("a stencil's outline becomes a chunk, and children fill their parent", () => {
  const stencil = { corners: [0.5, 0.5, 1.5, 0.5, 1.5, 1, 0.5, 1], cornerCounts: [4] };
  near(chunksOf(fracture(box(2, 3, 0.5), { stencil })).find((chunk) => chunk.site === 1).volume, 0.25);
  const nested = fracture(box(1, 1, 1), { chunkCount: 4, depth: 2 });
  for (const pieces of [nested.children(0), nested.fractureChunk(0, { chunkCount: 5 })])
    near(sum(chunksOf(pieces).map((chunk) => chunk.volume)), nested.chunk(0).volume);
});

test("a blob has the same bytes as from native C, and loads", () => {
  const { positions } = meshOf(new THREE.TorusKnotGeometry(1, 0.3, 48, 8).toNonIndexed());
  const native = execFileSync("./native", { input: positions, maxBuffer: 1 << 26 });
  const knot = fracture({ positions }, { chunkCount: 40, seed: 7, roughness: 0.5, anchors: ["bottom", "left"] });
  assert.ok(native.equals(knot.save()));
  assert.deepEqual(Breakable.load(native).meshes(3), knot.meshes(3));
});

const pillar = (options) =>
  new BondGraph(
    fracture(box(1, 4, 1), { sites: [0, 0.5, 0, 0, 1.5, 0, 0, 2.5, 0, 0, 3.5, 0], anchors: ["bottom"], ...options }),
  );

test("a pillar's anchor bears its weight and its load", () => {
  const graph = pillar({ materials: [materialPreset("wood")] });
  const structure = new Structure(graph);
  structure.setLoad(3, at(0, -5000, 0), at(0, 4, 0));
  structure.update(UNLIMITED);
  const anchor = range(graph.info.bondCount)
    .map((i) => structure.bond(i))
    .find(({ b }) => b === GROUND);
  near(anchor.force.y, 4 * materialPreset("wood").density * 9.81 + 5000, 50);
});

test("damage frees what stood on it, and a snapshot keeps that", () => {
  const graph = pillar();
  const structure = new Structure(graph);
  structure.damage({ point: at(0, 2, 0), radius: 0.2, tag: 2n ** 63n });
  const [broken, freed] = structure.update();
  assert.deepEqual([broken.kind, freed.kind, freed.tag], ["bondBroken", "islandFreed", 2n ** 63n]);
  const loaded = new Structure(graph, structure.save());
  near(loaded.island(freed.island).centre.y, 3);
  assert.deepEqual(loaded.chunksOf(freed.island).sort(), [2, 3]);
  loaded.removeIsland(freed.island);
  assert.deepEqual([loaded.islands().length, loaded.islandOf(3), structure.islands().length], [1, null, 2]);
});

test("a blade splits a chunk, whose pieces come back after a load", () => {
  const graph = pillar();
  const structure = new Structure(graph);
  assert.ok(structure.slice({ point: at(0, 2.75, 0), normal: at(0, 1, 0) }));
  const events = structure.update();
  near(events.at(-1).mass / graph.info.mass, 1.25 / 4);
  const { pieces, firstChunk } = structure.split(events[0].split);
  const loaded = new Structure(graph, structure.save());
  assert.deepEqual(loaded.split(0).pieces.save(), pieces.save());
  loaded.restorePieces(0, pieces);
  pieces.dispose();
  assert.ok(loaded.fracture({ chunk: firstChunk, point: at(0, 2.5, 0) }));
});

test("a graph of one's own chunks and bonds comes apart", () => {
  const chunks = [0, 1].map((x) => ({ centre: at(x, 0, 0), mass: 10 }));
  const structure = new Structure(new BondGraph({ chunks, bonds: [{ a: 0, b: 1, centroid: at(0.5, 0, 0), area: 1 }] }));
  structure.damage({ kind: "bond", bond: 0 });
  assert.deepEqual(
    structure.update().map(({ kind }) => kind),
    ["bondBroken", "islandSplit"],
  );
  assert.throws(() => structure.slice({ normal: at(1, 0, 0) }), /made from a Breakable/);
});
