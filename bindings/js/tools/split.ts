// Splits the linked module in two, which share one memory and one table: the functions that only characters need,
// and the rest. Usage: split.js LINKED PRIMARY SECONDARY. Run it in bindings/js.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** No other folder of the web's core calls these, unless one of them has given it a callback. */
const CHARACTER_FOLDERS = ["character", "merge", "rig"].map((name) => `../../src/${name}`);

function listDefinedFunctions(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return listDefinedFunctions(path);
    const source = path.endsWith(".c") ? readFileSync(path, "utf8") : "";
    return [...source.matchAll(/^\w[\w ]* \**(\w+)\(/gm)].map(([, name]) => name);
  });
}

/** The functions that the other folders export or take the address of, and all that those call. */
function listPrimaryFunctions(linked: string): Set<string> {
  const graph = execFileSync("wasm-opt", [linked, "--print-call-graph", "--quiet"], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  const callees = new Map<string, string[]>();
  for (const [, caller, callee] of graph.matchAll(/^ {2}"(.+)" -> "(.+)";/gm))
    callees.set(caller, [...(callees.get(caller) ?? []), callee]);
  const ofCharacters = new Set(CHARACTER_FOLDERS.flatMap(listDefinedFunctions));
  // In Binaryen's graph an export is grey, and a function in the table is rounded.
  const entries = [...graph.matchAll(/^ {2}"([^"]+)" \[.*(?:gray|rounded)/gm)].map(([, name]) => name);
  const reached = new Set(entries.filter((name) => !ofCharacters.has(name)));
  for (const name of reached) for (const callee of callees.get(name) ?? []) reached.add(callee);
  return reached;
}

const [linked, primary, secondary] = process.argv.slice(2);
// Each half imports from a namespace that names this build, so halves of different builds cannot be joined.
const namespace = `build-${createHash("sha256").update(readFileSync(linked)).digest("hex").slice(0, 8)}`;
writeFileSync("build/primary.txt", [...listPrimaryFunctions(linked)].join("\n"));
execFileSync("wasm-split", [
  linked,
  "--enable-mutable-globals",
  "--keep-funcs=@build/primary.txt",
  `--import-namespace=${namespace}`,
  `--placeholder-namespace=${namespace}`,
  "--export-prefix=%",
  `--primary-output=${primary}`,
  `--secondary-output=${secondary}`,
]);
