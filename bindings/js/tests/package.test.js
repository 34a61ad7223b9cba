import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { fracture, version } from "sunder";
import { box } from "./helpers.js";

const require = createRequire(import.meta.url);
const root = process.env.SUNDER_ROOT;
const wasm = readFileSync(require.resolve("sunder/sunder.wasm"));

test("each module is at most 300 KB gzipped, and has the package's version", () => {
  for (const bytes of [wasm, readFileSync(require.resolve("sunder/sunder-characters.wasm"))]) {
    const { length } = gzipSync(bytes, { level: 9 });
    assert.ok(length <= 300_000, `it is ${length} bytes`);
  }
  assert.equal(version(), require("sunder/package.json").version);
});

test("a worker fails before init, recovers from a failed one, and gives the same blob", async () => {
  const [mesh, options] = [box(1, 2, 3), { seed: 5 }];
  const workerData = { mesh, options, wasm: await WebAssembly.compile(wasm) };
  const [{ errors, blob }] = await once(new Worker("./worker.js", { workerData }), "message");
  assert.deepEqual(errors, ["SunderError", "CompileError"]);
  assert.deepEqual(blob, fracture(mesh, options).save());
});

test("the manual's samples pass a strict compiler, and run", async () => {
  const pages = [`${root}/docs/web.md`, "node_modules/sunder/README.md"].map((path) => readFileSync(path, "utf8"));
  const samples = [...pages.join("").matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
  assert.ok(samples.length >= 6);
  const given =
    'import { column } from "./helpers.js";\nconst [model, coat]: import("three").Object3D[] = [column(), column()];\n';
  const wrong =
    'import { fracture } from "sunder";\n// @ts-expect-error\nexport const wrong = () => fracture([], { pattern: "spiral" });';
  const files = [...samples.map((code) => given + code), wrong].map((code, i) => {
    writeFileSync(`sample${i}.ts`, code);
    return `sample${i}.ts`;
  });
  writeFileSync("helpers.d.ts", 'export function column(): import("three").Object3D;');
  const options = [
    "--strict",
    "--target",
    "es2022",
    "--module",
    "nodenext",
    "--skipDefaultLibCheck",
    "--types",
    "@webgpu/types",
  ];
  execFileSync(`${root}/node_modules/.bin/tsc`, [...options, ...files], { stdio: "inherit" });
  for (const file of files) await import(`./${file.replace(/ts$/, "js")}`);
});
