// Runs `sunder simulate`, and reads its recording with an independent glTF reader.
import assert from "node:assert/strict";
import { io, transformPoint, report, run, temporary, trianglesOf, validate } from "./support.js";

export const BACKENDS = ["jolt", "bullet"].filter(
  (name) =>
    !/not built/.test(
      run("simulate", "tests/cli/wall.obj", "--backend", name, "--seconds", 0.1, "-o", temporary("probe.glb")).stderr,
    ),
);

/** Simulates, and returns each chunk's final bounds, its start and end, and its greatest distance from the start. */
export async function simulate(...words) {
  const path = temporary("recording.glb");
  const result = report("simulate", ...words, "-o", path);
  await validate(path);
  const root = (await io.read(path)).getRoot();
  assert.equal(root.listAnimations().length, 1);
  const chunks = new Map(
    root
      .listNodes()
      .filter((node) => node.getName() !== "cracks")
      .map((node) => [node, { name: node.getName(), start: node.getTranslation(), travel: 0 }]),
  );
  let duration = 0;
  for (const channel of root.listAnimations()[0].listChannels()) {
    const [node, keys] = [channel.getTargetNode(), channel.getSampler().getOutput()];
    const chunk = chunks.get(node); // None for cracks, which only change their scale.
    duration = Math.max(duration, channel.getSampler().getInput().getMax([])[0]);
    for (let i = 0; channel.getTargetPath() === "translation" && i < keys.getCount(); i++)
      chunk.travel = Math.max(
        chunk.travel,
        Math.hypot(...keys.getElement(i, []).map((value, k) => value - chunk.start[k])),
      );
    const setter = { translation: "setTranslation", rotation: "setRotation", scale: "setScale" }[
      channel.getTargetPath()
    ];
    node[setter](keys.getElement(keys.getCount() - 1, []));
  }
  for (const [node, chunk] of chunks) {
    const matrix = node.getWorldMatrix();
    const points = node
      .getMesh()
      .listPrimitives()
      .flatMap(trianglesOf)
      .flat()
      .map((point) => transformPoint(matrix, point));
    chunk.end = node.getTranslation();
    chunk.min = [0, 1, 2].map((k) => points.reduce((least, point) => Math.min(least, point[k]), Infinity));
    chunk.max = [0, 1, 2].map((k) => points.reduce((most, point) => Math.max(most, point[k]), -Infinity));
  }
  return { path, report: result, duration, root, chunks: [...chunks.values()] };
}

/** Asserts that each chunk is above the ground, and touches it directly or through other chunks. */
export function assertGrounded(chunks, ground, slack) {
  const held = chunks.filter(({ min }) => min[1] < ground + slack);
  const touches = (a, b) => [0, 1, 2].every((k) => a.min[k] < b.max[k] + slack && b.min[k] < a.max[k] + slack);
  for (const support of held) held.push(...chunks.filter((chunk) => !held.includes(chunk) && touches(chunk, support)));
  assert.deepEqual(
    chunks.filter((chunk) => !held.includes(chunk) || chunk.min[1] < ground - slack),
    [],
  );
}
