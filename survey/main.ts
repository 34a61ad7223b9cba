// Checks every model in a folder. Usage: main.js FOLDER PICTURE_FOLDER
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { PNG } from "pngjs";
import { characters } from "./characters.js";
import { type Failure, gltf, type Kind, runTool, ToolError } from "./model.js";
import { props } from "./props.js";

/** A model gets the checks of the first kind that accepts it. */
const KINDS: Kind[] = [characters, props];

const MODEL_NAME = /\.(glb|gltf|vrm|fbx|obj|stl|ply)$/i;

function listModels(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? listModels(path) : MODEL_NAME.test(path) ? [path] : [];
    })
    .sort();
}

async function checkModel(path: string, scratch: string): Promise<{ kind: string; failures: Failure[] }> {
  const result = { kind: "unread", failures: [] as Failure[] };
  try {
    const plain = join(scratch, "source.glb");
    runTool("convert", path, "--allow-outside", "-o", plain);
    const model = { path, source: await gltf.read(plain), scratch };
    const kind = KINDS.find((kind) => kind.accepts(model)) ?? props;
    result.kind = kind.name;
    for await (const failure of kind.check(model)) result.failures.push(failure);
  } catch (error) {
    const check = error instanceof ToolError ? error.verb : "exception";
    result.failures.push({ check, message: error instanceof Error ? error.message : String(error) });
  }
  return result;
}

/** Returns how many models failed. */
async function survey(folder: string, paths: string[], pictures: string, scratch: string): Promise<number> {
  const kinds = new Map<string, { models: number; failed: number }>();
  const checks = new Map<string, number>();
  for (const path of paths) {
    const name = relative(folder, path);
    const { kind, failures } = await checkModel(path, scratch);
    for (const [i, { check, message, picture }] of failures.entries()) {
      const file = join(pictures, `${name.replaceAll(sep, "_")}.${i}.png`);
      if (picture) {
        mkdirSync(pictures, { recursive: true });
        writeFileSync(file, PNG.sync.write(picture));
      }
      console.log(`${name}: ${check}: ${message}${picture ? ` (${file})` : ""}`);
    }
    for (const check of new Set(failures.map(({ check }) => check))) checks.set(check, (checks.get(check) ?? 0) + 1);
    const { models, failed } = kinds.get(kind) ?? { models: 0, failed: 0 };
    kinds.set(kind, { models: models + 1, failed: failed + Number(failures.length > 0) });
  }
  for (const [kind, { models, failed }] of kinds) console.log(`${kind}: ${models} checked, ${failed} failed`);
  for (const [check, count] of checks) console.log(`  ${check}: ${count}`);
  return [...kinds.values()].reduce((sum, { failed }) => sum + failed, 0);
}

const [folder = "", pictures = "build/survey-pictures"] = process.argv.slice(2);
const paths = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? listModels(folder) : [];
if (!paths.length) {
  console.error(`"${folder}" is not a folder with models in it.`);
  process.exit(2);
}
const scratch = mkdtempSync(join(tmpdir(), "sunder-survey-"));
try {
  process.exitCode = (await survey(folder, paths, pictures, scratch)) ? 1 : 0;
} finally {
  rmSync(scratch, { recursive: true });
}
