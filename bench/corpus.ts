// Adds real models to a benchmark, if the corpus and the tool that converts them are present.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readWelded, type Triangles } from "./models.js";

export const TOOL = "build/bin/sunder";
const CORPUS = "../shared/corpus/props";
const CORPUS_MODELS = ["goathead.obj", "spot.ply", "so101_base.stl", "goblet.stl", "boot.obj", "skull.obj"];

export async function withCorpus(...models: [string, Triangles][]): Promise<[string, Triangles][]> {
  const folder = mkdtempSync(join(tmpdir(), "sunder-corpus-"));
  try {
    for (const name of CORPUS_MODELS.filter((name) => existsSync(TOOL) && existsSync(join(CORPUS, name)))) {
      execFileSync(TOOL, ["convert", join(CORPUS, name), "--json", "-o", join(folder, "plain.glb")]);
      models.push([name, await readWelded(join(folder, "plain.glb"))]);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return models;
}
