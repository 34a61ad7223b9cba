// node wasi.js PROGRAM runs a WebAssembly program, with no access to files.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const wasi = new WASI({ version: "preview1", returnOnExit: true, env: process.env });
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
const { instance } = await globalThis.WebAssembly.instantiate(readFileSync(process.argv[2]), imports);
process.exitCode = wasi.start(instance);
