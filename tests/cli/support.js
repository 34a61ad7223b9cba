// Runs the tool, and checks what it writes with the Khronos validator and an independent glTF reader.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import validator from "gltf-validator";

export const TOOL = resolve(process.env.SUNDER ?? "build/bin/sunder");
const folder = mkdtempSync(join(tmpdir(), "sunder-test-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).setLogger(new Logger(Logger.Verbosity.ERROR));
/** A path in a folder that is removed at exit. */
export const temporary = (name) => join(folder, name);

/** Writes text, bytes or an object as JSON to a temporary file, and returns its path. */
export function write(name, contents) {
  mkdirSync(dirname(temporary(name)), { recursive: true });
  writeFileSync(
    temporary(name),
    typeof contents === "string" || ArrayBuffer.isView(contents) ? contents : JSON.stringify(contents),
  );
  return temporary(name);
}

export const LSAN_OPTIONS = `suppressions=${resolve("tests/cli/leaks.txt")}:print_suppressions=0`;

/** Runs the tool after some shell commands, such as `ulimit`. */
export function runAfter(commands, ...words) {
  // A sanitizer's finding must not pass for the exit status of bad input.
  const env = { ...process.env, ASAN_OPTIONS: "exitcode=99", UBSAN_OPTIONS: "exitcode=99", LSAN_OPTIONS };
  const [program, ...first] = commands ? ["bash", "-c", `${commands}; exec "$0" "$@"`, TOOL] : [TOOL];
  return spawnSync(program, [...first, ...words.map(String)], {
    encoding: "utf8",
    timeout: 300000,
    maxBuffer: 1 << 26,
    env,
  });
}

export const run = (...words) => runAfter("", ...words);

/** Runs the tool, asserts that it succeeds, and returns its `--json` output. */
export function report(...words) {
  const result = run(...words, "--json");
  assert.equal(result.status, 0, result.stderr);
  return JSON.parse(result.stdout);
}

/** Asserts that the tool exits with `status`, and prints only an error that matches `pattern`. */
export function refusedAfter(commands, status, pattern, ...words) {
  const result = runAfter(commands, ...words);
  assert.equal(result.status, status, `${words.join(" ")}: ${result.stderr}`);
  assert.match(result.stderr, pattern);
  assert.equal(result.stdout, "");
}

export const refused = (...args) => refusedAfter("", ...args);

/** Asserts a relative tolerance. */
export function close(actual, expected, fraction, what = "") {
  assert.ok(Math.abs(actual - expected) <= fraction * Math.abs(expected), `${what} is ${actual}, not ${expected}`);
}

export async function validate(path) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(path)), {
    maxIssues: 0,
    writeTimestamp: false,
  });
  assert.deepEqual(issues.messages.filter((issue) => issue.severity === 0).slice(0, 3), []);
}

export function jsonOf(path) {
  const file = readFileSync(path);
  return JSON.parse(file.subarray(20, 20 + file.readUInt32LE(12)));
}

export function binaryOf(path, view) {
  const file = readFileSync(path);
  const { byteOffset, byteLength } = jsonOf(path).bufferViews[view];
  return file.subarray(28 + file.readUInt32LE(12) + byteOffset).subarray(0, byteLength);
}

const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const areaOf = ([a, b, c]) => Math.hypot(...cross(minus(b, a), minus(c, a))) / 2;
/** Of the tetrahedron between a triangle and the origin. */
export const signedVolume = ([a, b, c]) => dot(a, cross(b, c)) / 6;
export const sum = (items, pick) => items.reduce((total, item) => total + pick(item), 0);
export const transformPoint = (m, [x, y, z]) =>
  [0, 1, 2].map((k) => m[k] * x + m[4 + k] * y + m[8 + k] * z + m[12 + k]);

export function trianglesOf(primitive) {
  const positions = primitive.getAttribute("POSITION");
  const points = Array.from({ length: positions.getCount() }, (_, i) => positions.getElement(i, []));
  const indices = primitive.getIndices()?.getArray() ?? points.map((_, i) => i);
  return Array.from({ length: indices.length / 3 }, (_, t) => [0, 1, 2].map((k) => points[indices[3 * t + k]]));
}

function measureChunk(node) {
  const ids = new Map();
  const balance = new Map();
  const chunk = {
    centre: node.getTranslation(),
    volume: 0,
    outerArea: 0,
    moment: [0, 0, 0],
    primitives: (node.getMesh() ?? node.listChildren()[0].getMesh()).listPrimitives(),
  };
  const idOf = (point) => (point.id ??= ids.get(point.join()) ?? ids.set(point.join(), ids.size).size - 1);
  for (const primitive of chunk.primitives) {
    for (const triangle of trianglesOf(primitive)) {
      const volume = signedVolume(triangle);
      chunk.volume += volume;
      chunk.outerArea += primitive.getMaterial().getName() === "interior" ? 0 : areaOf(triangle);
      for (let k = 0; k < 3; k++) {
        const [from, to] = [idOf(triangle[k]), idOf(triangle[(k + 1) % 3])];
        const edge = Math.min(from, to) * 2 ** 24 + Math.max(from, to);
        balance.set(edge, (balance.get(edge) ?? 0) + Math.sign(to - from));
        chunk.moment[k] += (volume * (triangle[0][k] + triangle[1][k] + triangle[2][k])) / 4;
      }
    }
  }
  assert.ok(
    [...balance.values()].every((count) => count === 0),
    `${node.getName()} is open`,
  );
  assert.ok(chunk.volume > 0, `${node.getName()} has no volume`);
  return chunk;
}

/** Fractures, and asserts that the file is valid and every chunk closed. */
export async function fracture(model, ...options) {
  const path = temporary("chunks.glb");
  const result = report("fracture", model, ...options, "-o", path);
  await validate(path);
  const nodes = (await io.read(path)).getRoot().getDefaultScene().listChildren();
  assert.deepEqual(
    nodes.map((node) => node.getName()),
    Array.from({ length: result.chunks }, (_, i) => `chunk_${i}`),
  );
  const chunks = nodes.map(measureChunk);
  return {
    path,
    report: result,
    chunks,
    volume: sum(chunks, (chunk) => chunk.volume),
    outerArea: sum(chunks, (chunk) => chunk.outerArea),
  };
}

export const CUBE = {
  positions: [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1],
  quads: [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
  ],
};
CUBE.indices = CUBE.quads.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);

/** Adds a buffer, a view and an accessor to a glTF's JSON. Returns the accessor's index. */
export function addAccessor(gltf, array, type, more = {}) {
  const bytes = Buffer.from(array.buffer);
  const components = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 }[type];
  const componentType = { Int8Array: 5120, Uint8Array: 5121, Int16Array: 5122, Uint16Array: 5123, Float32Array: 5126 }[
    array.constructor.name
  ];
  const buffer =
    gltf.buffers.push({
      byteLength: bytes.length,
      uri: `data:application/octet-stream;base64,${bytes.toString("base64")}`,
    }) - 1;
  const bufferView = gltf.bufferViews.push({ buffer, byteLength: bytes.length }) - 1;
  return gltf.accessors.push({ bufferView, componentType, type, count: array.length / components, ...more }) - 1;
}

/** A glTF with a unit cube for each of `nodes`. */
export function cubes(...nodes) {
  const gltf = { asset: { version: "2.0" }, buffers: [], bufferViews: [], accessors: [] };
  const POSITION = addAccessor(gltf, new Float32Array(CUBE.positions), "VEC3", { min: [0, 0, 0], max: [1, 1, 1] });
  const indices = addAccessor(gltf, new Uint8Array(CUBE.indices), "SCALAR");
  gltf.meshes = nodes.map(() => ({ primitives: [{ attributes: { POSITION }, indices }] }));
  gltf.nodes = nodes.map((node, mesh) => ({ mesh, ...node }));
  gltf.scenes = [{ nodes: nodes.map((_, i) => i) }];
  return gltf;
}

/** A Targa file of one red pixel. */
export const RED_PIXEL = new Uint8Array([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 0, 0, 255]);

/** Asserts that each chunk of a stress report is in equilibrium, to 1% of the mean chunk's weight. */
export function assertEquilibrium({ chunks, bonds }) {
  const sums = chunks.map(({ mass }) => [0, -9.81 * mass, 0, 0, 0, 0]);
  for (const { a, b, centroid, force, moment } of bonds)
    for (const chunk of b < 0 ? [a] : [a, b]) {
      const lever = cross(minus(centroid, chunks[chunk].centroid), force);
      [...force, ...moment.map((value, k) => value + lever[k])].forEach(
        (value, k) => (sums[chunk][k] += chunk === a ? value : -value),
      );
    }
  const weight = (9.81 * sum(chunks, ({ mass }) => mass)) / chunks.length;
  const width = Math.sqrt(sum(bonds, ({ area }) => area) / bonds.length);
  for (const [chunk, left] of sums.entries())
    assert.ok(
      Math.hypot(...left.slice(0, 3), ...left.slice(3).map((value) => value / width)) < 0.01 * weight,
      `chunk ${chunk} is left with ${left}`,
    );
}
