// ./dev bench web: the npm package beside its peers, in one process. docs/performance.md gives the method.
import { DestructibleMesh, FractureOptions } from "@dgreenheck/three-pinata";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { type Breakable, fracture, init, Solid } from "sunder";
import { shatter } from "sunder/three";
import * as THREE from "three";
import { withCorpus } from "./corpus.js";
import { lumpyRing, type Point, sitesInside, type Triangles } from "./models.js";
import { Peer } from "./peer.js";
import { describeMachine, heading, median, ratio, row } from "./table.js";

const CELLS = 100;
const RUNS = 5;
const PEER_SECONDS = 1;
/** Larger models would keep three-pinata for most of the run. */
const MOST_PINATA_TRIANGLES = 12000;

/** The process's CPU time in milliseconds, which other work on the machine disturbs less than it does the clock. */
function now(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function milliseconds(run: () => unknown): number {
  const start = now();
  run();
  return now() - start;
}

/** The medians of the peer, which times itself, and of each of ours. They take turns; a slow peer gets fewer. */
function timeBeside(peer: () => number, ...ours: (() => unknown)[]): number[] {
  const times: number[][] = [[], ...ours.map(() => [])];
  const takeTurns = (): void => ours.forEach((run, i) => times[i + 1].push(...[run, run, run].map(milliseconds)));
  for (let spent = 0; times[0].length < RUNS && spent < 1000 * PEER_SECONDS; spent += times[0][times[0].length - 1]) {
    takeTurns();
    times[0].push(peer());
  }
  takeTurns();
  return times.map(median);
}

/** Copies every chunk's meshes out, as the peer's `getMesh` does, and returns the volume. */
function readAllChunks(breakable: Breakable): number {
  let volume = 0;
  for (let chunk = 0, { chunkCount } = breakable.info; chunk < chunkCount; chunk++) {
    breakable.meshes(chunk);
    volume += breakable.chunk(chunk).volume;
  }
  breakable.dispose();
  return volume;
}

function besideManifold(mesh: Triangles, sites: Point[]): (string | number)[] {
  const [peer, solid] = [new Peer(mesh, sites), new Solid(mesh)];
  const options = { sites: sites.flat(), maxColliders: 0 };
  const volume = readAllChunks(solid.fracture(options));
  const timePeer = (): number => {
    const { volumes, ms } = peer.fracture(now);
    if (Math.abs(volumes.reduce((sum, part) => sum + part) / volume - 1) > 1e-5) throw new Error("the volumes differ");
    return ms;
  };
  const [theirs, cut, all] = timeBeside(
    timePeer,
    () => readAllChunks(solid.fracture(options)),
    () => readAllChunks(fracture(mesh, { sites: options.sites })),
  );
  peer.free();
  solid.dispose();
  return [theirs, cut, ratio(theirs / cut, { least: 20 }), all, ratio(theirs / all)];
}

function geometryOf({ positions, indices }: Triangles): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(indices, 1));
  geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
  geometry.setAttribute(
    "uv",
    new THREE.BufferAttribute(
      positions.filter((_, i) => i % 3 < 2),
      2,
    ),
  );
  geometry.computeVertexNormals();
  return geometry;
}

function besidePinata(mesh: Triangles, sites: Point[]): (string | number)[] {
  const model = new DestructibleMesh(geometryOf(mesh), new THREE.MeshBasicMaterial(), new THREE.MeshBasicMaterial());
  const voronoiOptions = { mode: "3D" as const, seedPoints: sites.map((site) => new THREE.Vector3(...site)) };
  const options = new FractureOptions({ fractureMethod: "voronoi", fragmentCount: CELLS, voronoiOptions, seed: 1 });
  const [theirs, plain, all] = timeBeside(
    () => milliseconds(() => model.fracture(options)),
    () => shatter(model, { sites: sites.flat(), maxColliders: 0 }),
    () => shatter(model, { sites: sites.flat() }),
  );
  return [theirs, plain, ratio(theirs / plain, { least: 100 }), all, ratio(theirs / all)];
}

function compare(models: [string, Triangles][], measure: typeof besideManifold): void {
  measure(models[0][1], sitesInside(models[0][1], CELLS, 0)); // Warms both sides up.
  for (const [name, mesh] of models) row(name, mesh.indices.length / 3, ...measure(mesh, sitesInside(mesh, CELLS, 1)));
}

await init();
describeMachine();
for (const name of ["sunder.wasm", "sunder-characters.wasm"]) {
  const wasm = readFileSync(`bindings/js/dist/${name}`);
  console.log(`${name}: ${wasm.length} bytes, and ${gzipSync(wasm, { level: 9 }).length} gzipped`);
}
const models = await withCorpus(["ring", lumpyRing(5000)], ["ring", lumpyRing(100000)]);

heading(
  "WebAssembly beside manifold-3d",
  "Model",
  "Triangles",
  "Peer, ms",
  "`Solid.fracture`, ms",
  "Faster",
  "With repair and colliders, ms",
  "Faster",
);
compare(models, besideManifold);
heading(
  "`shatter` beside three-pinata",
  "Model",
  "Triangles",
  "Peer, ms",
  "`shatter`, ms",
  "Faster",
  "With colliders, ms",
  "Faster",
);
compare(
  models.filter(([, mesh]) => mesh.indices.length <= 3 * MOST_PINATA_TRIANGLES),
  besidePinata,
);
