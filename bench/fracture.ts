// ./dev bench [peer] [slice] [threads] [scaling] [memory]. docs/performance.md gives the method.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TOOL, withCorpus } from "./corpus.js";
import { boundsOf, box, lumpyRing, type Point, sitesInside, type Triangles, writeGlb } from "./models.js";
import { Peer, type PeerResult } from "./peer.js";
import { describeMachine, heading, median, ratio, row } from "./table.js";

const RUNS = 9;
const PEER_SECONDS = 6;

const folder = mkdtempSync(join(tmpdir(), "sunder-bench-"));
const output = join(folder, "out.sunder");

interface Report {
  volume: number;
  peak_bytes: number;
  ms: { prepare: number; fracture: number; colliders: number };
}

interface Timing {
  fracture: number;
  all: number;
  report: Report;
}

/** The tool's arguments for one fracture. */
type Job = string[];

async function save(name: string, mesh: Triangles): Promise<string> {
  const path = join(folder, `${name}.glb`);
  await writeGlb(path, mesh);
  return path;
}

function runOnce(job: Job): Report {
  return JSON.parse(
    execFileSync(TOOL, ["fracture", "--threads=1", ...job, "--json", "-o", output], { encoding: "utf8" }),
  ) as Report;
}

function summarise(reports: Report[]): Timing {
  return {
    fracture: median(reports.map(({ ms }) => ms.fracture)),
    all: median(reports.map(({ ms }) => ms.prepare + ms.fracture + ms.colliders)),
    report: reports[0],
  };
}

/** Medians over fresh processes. Jobs take turns, so that a busy moment slows them alike. */
function time(...jobs: Job[]): Timing[] {
  const runs = Array.from({ length: RUNS }, () => jobs.map(runOnce));
  return jobs.map((_, job) => summarise(runs.map((run) => run[job])));
}

/** Like time(), but taking turns with the peer. A slow peer gets fewer turns. */
function timeBeside(job: Job, peer: Peer, runPeer: () => PeerResult): { ours: Timing; peer: PeerResult } {
  const reports: Report[] = [];
  const results: PeerResult[] = [];
  for (let spent = 0; results.length < RUNS && spent < 1000 * PEER_SECONDS; spent += results[results.length - 1].ms) {
    reports.push(runOnce(job), runOnce(job));
    results.push(runPeer());
    reports.push(runOnce(job));
  }
  peer.free();
  const volume = results[0].volumes.reduce((sum, part) => sum + part);
  if (Math.abs(reports[0].volume / volume - 1) > 1e-5)
    throw new Error(`volumes ${reports[0].volume} and ${volume} differ`);
  return { ours: summarise(reports), peer: { volumes: results[0].volumes, ms: median(results.map(({ ms }) => ms)) } };
}

async function besidePeer(): Promise<void> {
  const models = await withCorpus(
    ["box wall", box([-2, 0, -0.15], [2, 3, 0.15])],
    ["ring", lumpyRing(5000)],
    ["ring", lumpyRing(100000)],
  );
  for (const [, mesh] of models.slice(0, 2)) new Peer(mesh, sitesInside(mesh, 300, 0)).fracture(); // Warms the peer up.

  heading(
    "Beside manifold-3d",
    "Model",
    "Triangles",
    "Cells",
    "Peer, ms",
    "`fracture`, ms",
    "Faster",
    "All three stages, ms",
    "Faster",
  );
  for (const [name, mesh] of models) {
    const triangles = mesh.indices.length / 3;
    for (const cells of [100, 1000]) {
      const sites = sitesInside(mesh, cells, 1);
      writeFileSync(join(folder, "sites.txt"), sites.map((site) => site.join(" ")).join("\n"));
      const other = new Peer(mesh, sites);
      const job = [await save("model", mesh), "--sites", join(folder, "sites.txt")];
      const { ours, peer } = timeBeside(job, other, () => other.fracture());
      const least = triangles >= 100000 ? 100 : triangles >= 5000 ? 40 : 15;
      row(
        name,
        triangles,
        cells,
        peer.ms,
        ours.fracture,
        ratio(peer.ms / ours.fracture, { least }),
        ours.all,
        ratio(peer.ms / ours.all, triangles >= 5000 ? { least: 10 } : {}),
      );
    }
  }
}

async function slice(): Promise<void> {
  const models = await withCorpus(
    ["ring", lumpyRing(10000)],
    ["ring", lumpyRing(100000)],
    ["ring", lumpyRing(1000000)],
  );
  const normal: Point = [0.8, 0.36, 0.48];
  const warming = new Peer(models[0][1], []);
  for (let i = 0; i < 30; i++) warming.slice([0, 0, 0], normal);
  warming.free();

  heading("One capped cut beside manifold-3d", "Model", "Triangles", "Peer, ms", "`fracture`, ms", "Faster");
  for (const [name, mesh] of models) {
    const { min, max } = boundsOf(mesh);
    const point = min.map((low, axis) => (low + max[axis]) / 2) as Point;
    const other = new Peer(mesh, []);
    const job = [await save("model", mesh), `--slice=${[...point, ...normal].join()}`, "--colliders=none"];
    const { ours, peer } = timeBeside(job, other, () => other.slice(point, normal));
    const triangles = mesh.indices.length / 3;
    row(
      name,
      triangles,
      peer.ms,
      ours.fracture.toFixed(2),
      ratio(peer.ms / ours.fracture, triangles >= 10000 ? { least: 10 } : {}),
    );
  }
}

const ringJob = async (triangles: number, chunks: number): Promise<Job> => [
  await save(`ring${triangles}`, lumpyRing(triangles)),
  `--chunks=${chunks}`,
];

async function twoThreads(): Promise<void> {
  heading(
    "Two threads beside one",
    "Triangles",
    "Chunks",
    "`fracture`, ms",
    "Faster",
    "All three stages, ms",
    "Faster",
  );
  for (const [triangles, chunks] of [
    [100000, 1000],
    [100000, 10000],
    [1000000, 10000],
  ]) {
    const job = await ringJob(triangles, chunks);
    const [one, two] = time(job, [...job, "--threads=2"]);
    row(
      triangles,
      chunks,
      two.fracture,
      ratio(one.fracture / two.fracture, { least: 1.6 }),
      two.all,
      ratio(one.all / two.all, { least: 1.6 }),
    );
  }
}

async function scaling(): Promise<void> {
  heading("Ten times the work", "Triangles", "Chunks", "`fracture` costs", "All three stages cost");
  for (const [triangles, chunks, moreTriangles, moreChunks] of [
    [1e4, 100, 1e5, 100],
    [1e5, 100, 1e6, 100],
    [5e3, 100, 5e3, 1e3],
    [5e3, 1e3, 5e3, 1e4],
  ]) {
    const [small, large] = time(await ringJob(triangles, chunks), await ringJob(moreTriangles, moreChunks));
    const span = (from: number, to: number): string =>
      [...new Set([from, to])].map((count) => count.toLocaleString("en")).join(" to ");
    row(
      span(triangles, moreTriangles),
      span(chunks, moreChunks),
      ratio(large.fracture / small.fracture, { most: 12 }),
      ratio(large.all / small.all, { most: 12 }),
    );
  }
}

async function memory(): Promise<void> {
  heading("Peak memory", "Triangles", "Chunks", "Input, MB", "Output, MB", "Core's peak, MB", "Of input plus output");
  for (const [triangles, chunks] of [
    [5000, 1000],
    [100000, 100],
    [100000, 1000],
    [1000000, 10000],
  ]) {
    const job = await ringJob(triangles, chunks);
    const peak = time(job)[0].report.peak_bytes;
    const [input, blob] = [statSync(job[0]).size, statSync(output).size];
    row(triangles, chunks, input / 1e6, blob / 1e6, peak / 1e6, ratio(peak / (input + blob), { most: 4 }));
  }
}

const PARTS: Record<string, () => Promise<void>> = { peer: besidePeer, slice, threads: twoThreads, scaling, memory };
try {
  const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
  if (chosen.some((name) => !(name in PARTS))) throw new Error(`the parts are ${Object.keys(PARTS).join(", ")}`);
  describeMachine();
  for (const name of chosen) await PARTS[name]();
} finally {
  rmSync(folder, { recursive: true });
}
