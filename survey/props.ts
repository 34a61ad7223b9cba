// The checks of a prop: it bakes, its chunks are real bodies, the bake runs, and unbroken it looks like its source.
import { join } from "node:path";
import type { JSONDocument } from "@gltf-transform/core";
import { Matrix3 } from "three";
import { type Failure, gltf, type Kind, type Model, runTool } from "./model.js";
import { compareWith } from "./pictures.js";

/** The share of a model's pixels that may differ from its source's. */
const MAX_MISMATCH = 0.02;

/** The bytes of a chunk's record in SUNDER_breakable, and where its inertia and mass begin. */
const [RECORD_BYTES, INERTIA_OFFSET, MASS_OFFSET] = [104, 24, 72];

/** A real body's second moments of mass, half the inertia's trace less the inertia, are positive definite. */
function isRealInertia([xx, yy, zz, xy, xz, yz]: number[]): boolean {
  const half = (xx + yy + zz) / 2;
  const [a, b, c] = [half - xx, half - yy, half - zz];
  return a > 0 && a * b > xy * xy && new Matrix3(a, -xy, -xz, -xy, b, -yz, -xz, -yz, c).determinant() > 0;
}

function countUnrealChunks({ json, resources }: JSONDocument): number {
  const { chunks } = json.extensions?.SUNDER_breakable as { chunks: { count: number; bufferView: number } };
  const [binary] = Object.values(resources);
  const start = binary.byteOffset + (json.bufferViews?.[chunks.bufferView].byteOffset ?? 0);
  return Array.from({ length: chunks.count }).filter((_, i) => {
    const record = new DataView(binary.buffer, start + i * RECORD_BYTES, RECORD_BYTES);
    const inertia = [0, 1, 2, 3, 4, 5].map((k) => record.getFloat64(INERTIA_OFFSET + 8 * k, true));
    return !(record.getFloat64(MASS_OFFSET, true) > 0 && isRealInertia(inertia));
  }).length;
}

async function* check({ path, source, scratch }: Model): AsyncIterable<Failure> {
  const [bake, recording] = [join(scratch, "bake.glb"), join(scratch, "recording.glb")];
  const { left_out } = runTool<{ left_out: { node: number }[] }>(
    "fracture",
    path,
    "--allow-outside",
    "--anchor",
    "bottom",
    "-o",
    bake,
  );
  const unreal = countUnrealChunks(await gltf.readAsJSON(bake));
  if (unreal) yield { check: "inertia", message: `${unreal} chunks have the mass or inertia of no real body` };

  // Lower levels of detail, collision proxies and hidden meshes are no part of the source's look.
  const nodes = source.getRoot().listNodes();
  for (const { node } of left_out) nodes[node].setMesh(null);
  const compare = await compareWith(source);
  async function* checkLook(check: string, file: string): AsyncIterable<Failure> {
    const { mismatch, picture } = await compare(await gltf.read(file));
    if (mismatch > MAX_MISMATCH)
      yield { check, message: `${(100 * mismatch).toFixed(1)}% of its pixels differ from the source's`, picture };
  }
  yield* checkLook("bake's picture", bake);
  runTool("simulate", bake, "--seconds", 0.1, "-o", recording);
  yield* checkLook("recording's picture", recording);
}

export const props: Kind = { name: "props", accepts: () => true, check };
