// The real models, where ../shared/corpus or SUNDER_CORPUS has them.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import test from "node:test";

export const CORPUS = resolve(process.env.SUNDER_CORPUS ?? "../shared/corpus");
const index = join(CORPUS, "INDEX.tsv");
const [columns, ...rows] = existsSync(index)
  ? readFileSync(index, "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split("\t"))
  : [];
export const models = rows
  .map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])))
  .filter((model) => model.triangles);
if (!models.length) test("the corpus", { skip: `${index} is not there` }, () => {});

/** The options of a test that SUNDER_QUICK skips if `isSlow`. */
export const skipIfQuick = (isSlow) => ({ skip: isSlow && process.env.SUNDER_QUICK && "SUNDER_QUICK" });

/** The models with limbs, whose bones and walking clip the index names. */
export const characters = models
  .filter((model) => model.head && model.head !== "-")
  .map((model) => ({
    ...model,
    file: join(CORPUS, model.path),
    clip: model.walk_clip === "-" ? undefined : model.walk_clip.replace(/^\(.*/, "0"),
  }));
